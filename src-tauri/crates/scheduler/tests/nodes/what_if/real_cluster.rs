//! Makes what-ifs real in the lab, and compares what its scheduler and controllers do with what was predicted.

use std::time::{Duration, Instant};

use qd_lab::{Lab, Options};
use qd_manifest::Json;
use qd_scheduler::nodes::PodFate;

use super::*;

const KINDS: &str = "nodes,pods,deployments,replicasets,daemonsets,poddisruptionbudgets";

fn everything(lab: &Lab) -> Vec<Value> {
    lab.get(&[KINDS, "--all-namespaces"]).unwrap().list("items").to_vec()
}

fn apply(lab: &Lab, objects: &[Value]) {
    lab.apply(&json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()).unwrap();
}

fn of_kind<'a>(all: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    all.iter().filter(move |object| object["kind"] == kind)
}

fn has_condition(pod: &Value, field: &str, word: &str, status: &str) -> bool {
    pod.list("status.conditions").iter().any(|it| it[field] == word && it["status"] == status)
}

/// Waits until an app has exactly this many ready pods and this many that the scheduler has found no node for.
fn settled(lab: &Lab, app: &str, expected: (usize, usize)) -> Vec<Value> {
    let deadline = Instant::now() + Duration::from_secs(180);
    loop {
        let all = everything(lab);
        let own = || of_kind(&all, "Pod").filter(|pod| pod.text("metadata.labels.app") == app);
        let ready = own().filter(|pod| has_condition(pod, "type", "Ready", "True")).count();
        let pending = own().filter(|pod| has_condition(pod, "reason", "Unschedulable", "False")).count();
        let budgets = of_kind(&all, "PodDisruptionBudget").filter(|budget| budget.text("metadata.name") == app);
        let is_counted = budgets.into_iter().all(|budget| budget.int("status.currentHealthy") == Some(ready as i64));
        if (ready, pending) == expected && own().count() == ready + pending && is_counted {
            return all;
        }
        assert!(Instant::now() < deadline, "{app} has {ready} ready and {pending} pending pods, not {expected:?}");
        std::thread::sleep(Duration::from_millis(250));
    }
}

fn count(answer: &NodeWhatIf, app: &str, fate: PodFate) -> usize {
    answer.moves.iter().filter(|row| row.name.starts_with(app) && row.fate == fate).map(|row| row.pods as usize).sum()
}

fn scale(lab: &Lab, app: &str, replicas: usize) {
    lab.kubectl(&["scale", &format!("deployment/{app}"), &format!("--replicas={replicas}")]).unwrap();
}

#[test]
fn what_ifs_come_true() {
    let lab = Lab::start(Options { nodes: 3, ..Options::default() }).unwrap();
    let agent = workload("DaemonSet", "agent", 0, "1500m");
    let agent = agent
        .clone()
        .with("spec", json!({"selector": agent["spec"]["selector"], "template": agent["spec"]["template"]}));
    let quorum = kept_apart(workload("Deployment", "quorum", 3, "500m"), HOST);
    apply(&lab, &[agent, quorum, budget("quorum", "maxUnavailable", 1), workload("Deployment", "web", 2, "1700m")]);
    settled(&lab, "agent", (3, 0));
    settled(&lab, "quorum", (3, 0));

    let fill = json!([{"type": "fill", "kind": "Deployment.apps", "key": "default/web"}]);
    let fitting = 2 + suppose(fill, &settled(&lab, "web", (2, 0))).answers[0].number as usize;
    scale(&lab, "web", fitting);
    settled(&lab, "web", (fitting, 0));
    scale(&lab, "web", fitting + 1);
    settled(&lab, "web", (fitting, 1));

    // Four pods fit on an empty node, and only three beside its daemon.
    scale(&lab, "web", fitting + 4);
    let cluster = settled(&lab, "web", (fitting, 4));
    let needed = suppose(json!([{"type": "addEnough", "like": "node-1"}]), &cluster).answers[0].number as usize;
    assert_eq!(needed, 2);
    let model = of_kind(&cluster, "Node").next().unwrap();
    for (number, expected) in [(1, (fitting + 3, 1)), (2, (fitting + 4, 0))] {
        // The node opens only once its daemon runs, which a real one ensures by not being ready at once.
        let name = format!("new-{number}");
        let node = object("v1", "Node", &name).with("metadata.labels", json!({HOST: name}));
        apply(&lab, &[node.with("spec.unschedulable", true).with("status", model["status"].clone())]);
        settled(&lab, "agent", (3 + number, 0));
        lab.kubectl(&["uncordon", &name]).unwrap();
        settled(&lab, "web", expected);
    }

    // With one new node closed, only one of the two displaced quorum pods finds a host, whichever goes first.
    lab.kubectl(&["cordon", "new-1"]).unwrap();
    let answer = suppose(drain(&["node-1", "node-2"]), &everything(&lab));
    let (web, quorum) = (count(&answer, "web", PodFate::Pending), count(&answer, "quorum", PodFate::Pending));
    assert_eq!((web, quorum, count(&answer, "quorum", PodFate::Held)), (4, 1, 0), "{answer:?}");
    lab.kubectl(&["drain", "node-1", "node-2", "--ignore-daemonsets", "--timeout=170s"]).unwrap();
    settled(&lab, "web", (fitting + 4 - web, web));
    let cluster = settled(&lab, "quorum", (3 - quorum, quorum));

    let held = suppose(drain(&["node-3"]), &cluster);
    let held = held.moves.iter().find(|row| row.fate == PodFate::Held).unwrap();
    let refusal =
        lab.kubectl(&["drain", "node-3", "--pod-selector=app=quorum", "--timeout=2s"]).unwrap_err().to_string();
    assert!(refusal.contains(&held.name) && refusal.contains("disruption budget"), "{refusal}");
}
