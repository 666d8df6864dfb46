//! Whom a pod evicts, on which node, and what becomes of them.

use qd_model::{Health, Snapshot};
use qd_scheduler::nodes::{AdmitAll, NodeFit, NodePreview, preview};
use rand::Rng;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::generate::Dice;

fn urgent(cpu: &str) -> Value {
    pod("urgent", cpu).with("spec.priority", 1000)
}

/// A bare pod, labelled with the part of its name before the dash.
fn on(node: &str, name: &str, cpu: &str, priority: i64) -> Value {
    let app = name.split('-').next().unwrap();
    pod(name, cpu).with("metadata.labels.app", app).with("spec.nodeName", node).with("spec.priority", priority)
}

fn owned(pod: Value, kind: &str) -> Value {
    let name = pod["metadata"]["labels"]["app"].clone();
    pod.with("metadata.ownerReferences", json!([{"apiVersion": "apps/v1", "kind": kind, "name": name}]))
}

fn since(day: u32, pod: Value) -> Value {
    pod.with("status.startTime", format!("2025-01-{day:02}T00:00:00Z"))
}

fn budget(app: &str) -> Value {
    object("policy/v1", "PodDisruptionBudget", app).with("spec.selector.matchLabels.app", app)
}

fn peers(app: &str, key: &str) -> Value {
    json!({"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key})
}

/// Two nodes of 2 CPUs in one zone, and these objects.
fn two_nodes(rest: &[Value]) -> Vec<Value> {
    [&[node("a", "x", "2"), node("b", "x", "2")], rest].concat()
}

/// `web-1@a, web-2@a`
fn victims(preview: &NodePreview) -> String {
    preview.preemption.victims.iter().map(|it| format!("{}@{}", it.name, it.node)).collect::<Vec<_>>().join(", ")
}

/// `web-1 Moves b, db-1 Pending`
fn fates(preview: &NodePreview) -> String {
    let victims = preview.preemption.victims.iter();
    let fates = victims.map(|it| format!("{} {:?} {}", it.name, it.fate, it.to.as_deref().unwrap_or_default()));
    fates.map(|fate| fate.trim().to_owned()).collect::<Vec<_>>().join(", ")
}

fn says(preview: &NodePreview, words: &str) -> bool {
    preview.notes.iter().any(|note| note.text.contains(words))
}

#[test]
fn only_the_least_important_pods_that_are_in_the_way_go() {
    let pods = [on("a", "low", "1", 1), on("a", "mid", "1", 5), on("a", "tiny", "0", 0), on("b", "peer", "2", 1000)];
    let answer = preview_of(&urgent("1"), &two_nodes(&pods));
    assert_eq!((answer.health, &*answer.headline), (Health::Warning, "Would run on a by evicting 1 pod"));
    assert_eq!((&*fates(&answer), says(&answer, "may differ")), ("low Lost", false));
}

#[test]
fn the_node_is_chosen_by_each_tie_break_in_turn() {
    let chosen = |rest: &[Value]| victims(&preview_of(&urgent("2"), &two_nodes(rest)));
    let guarded = budget("db").with("status.disruptionsAllowed", 0);
    assert_eq!(chosen(&[on("a", "db", "2", 1), on("b", "web", "2", 9), guarded]), "web@b");
    assert_eq!(chosen(&[on("a", "db", "2", 9), on("b", "w-1", "1", 8), on("b", "w-2", "1", 7)]), "w-1@b, w-2@b");
    let pair = |node, low| [on(node, &format!("{node}-1"), "1", 9), on(node, &format!("{node}-2"), "1", low)];
    assert_eq!(chosen(&[pair("a", 5), pair("b", 4)].concat()), "b-1@b, b-2@b");
    assert_eq!(chosen(&[&pair("a", i32::MIN.into())[..], &[on("b", "one", "2", 9)]].concat()), "one@b");
    assert_eq!(chosen(&[since(1, on("a", "old", "2", 1)), since(2, on("b", "young", "2", 1))]), "young@b");
}

#[test]
fn chance_is_owned_up_to() {
    let full = |nodes: u32| -> Vec<_> {
        let names = (0..nodes).map(|number| format!("n{number}"));
        names.flat_map(|name| [node(&name, "x", "1"), on(&name, &name, "1", 0)]).collect()
    };
    assert!(says(&preview_of(&urgent("1"), &full(100)), "draws lots"));
    assert!(says(&preview_of(&urgent("1"), &full(101)), "random sample"));
}

#[test]
fn a_pod_under_a_budget_is_spared_first_and_a_budget_is_violated_only_if_it_must_be() {
    let cluster = |budget| [node("a", "x", "2"), on("a", "db", "1", 1), on("a", "web", "1", 5), budget];
    assert_eq!(victims(&preview_of(&urgent("1"), &cluster(budget("db").with("spec.minAvailable", "50%")))), "web@a");
    assert_eq!(victims(&preview_of(&urgent("1"), &cluster(budget("db").with("spec.maxUnavailable", "10%")))), "db@a");

    let answer = preview_of(&urgent("2"), &cluster(budget("db").with("spec.minAvailable", 1)));
    let violated = &answer.preemption.budgets[0];
    assert_eq!((&*violated.name, violated.allowed, violated.evicted), ("default/db", 0, 1));
    assert_eq!(answer.preemption.victims[1].violates, ["db"]);
}

#[test]
fn classes_give_saved_pods_their_priority_and_may_forbid_preemption() {
    let class = |name, value| object("scheduling.k8s.io/v1", "PriorityClass", name).with("value", value);
    let of_class = |name: &str, class| pod(name, "2").with("spec.priorityClassName", class);
    let cluster = two_nodes(&[
        class("gold", 100),
        class("silver", 50),
        class("polite", 100).with("preemptionPolicy", "Never"),
        of_class("rich", "gold").with("spec.nodeName", "a"),
        of_class("poor", "silver").with("spec.nodeName", "b"),
    ]);
    assert_eq!(victims(&admitted_preview_of(&of_class("new", "gold"), &cluster)), "poor@b");
    assert_eq!(admitted_preview_of(&of_class("new", "silver"), &cluster).headline, "Would stay pending");
    let polite = admitted_preview_of(&of_class("new", "polite"), &cluster);
    assert!(polite.pending == 1 && says(&polite, "preemption policy is Never"));
}

#[test]
fn the_dry_run_applies_every_filter() {
    let evicts = |subject: Value, rest: &[Value]| victims(&preview_of(&subject, &two_nodes(rest)));
    let port = |pod: Value| pod.with("spec.containers[0].ports", json!([{"containerPort": 80, "hostPort": 80}]));
    assert_eq!(evicts(port(urgent("0")), &[port(on("a", "p", "0", 1)), port(on("b", "q", "0", 0))]), "q@b");

    let apart = urgent("0").with(&format!("spec.affinity.podAntiAffinity.{REQUIRED}"), json!([peers("web", ZONE)]));
    assert_eq!(evicts(apart.clone(), &[on("b", "web", "0", 0)]), "web@b");
    assert_eq!(evicts(apart, &[on("a", "web-1", "0", 0), on("b", "web-2", "0", 0)]), "", "victims share a node");

    let beside = urgent("2").with(&format!("spec.affinity.podAffinity.{REQUIRED}"), json!([peers("db", HOST)]));
    assert_eq!(
        evicts(beside, &[on("a", "db", "0", 0), on("a", "web", "1", 0)]),
        "",
        "its affinity is to a possible victim"
    );

    let spread = peers("web", HOST).with("maxSkew", 1).with("whenUnsatisfiable", "DoNotSchedule");
    let even = urgent("1").with("metadata.labels.app", "web").with("spec.topologySpreadConstraints", json!([spread]));
    assert_eq!(evicts(even, &[on("a", "web", "0", 0), on("b", "peer", "2", 1000)]), "web@a");

    let single = |object: Value| object.with("spec.accessModes[0]", "ReadWriteOncePod");
    let using = |pod: Value| pod.with("spec.volumes", mounting("data"));
    let storage = [single(volume("v", "", "1Gi")), single(claim("data", "", "1Gi")).with("spec.volumeName", "v")];
    assert_eq!(evicts(using(urgent("0")), &[&storage[..], &[using(on("b", "user", "0", 0))]].concat()), "user@b");

    assert_eq!(evicts(urgent("2").with("spec.nodeSelector.gpu", "yes"), &[on("a", "web", "2", 0)]), "");
}

#[test]
fn victims_are_replaced_and_may_preempt_in_turn() {
    let cluster = two_nodes(&[
        node("c", "x", "1"),
        owned(on("a", "db", "2", 50), "StatefulSet"),
        owned(on("b", "web", "1", 10), "ReplicaSet"),
        owned(on("b", "agent", "1", 20), "DaemonSet"),
    ]);
    let answer = preview_of(&urgent("2").with("spec.nodeSelector", json!({HOST: "a"})), &cluster);
    assert_eq!(fates(&answer), "db Moves b, agent Pending, web Moves c");
    assert_eq!((answer.first_victims, answer.preemption.victims[2].evicted_by.as_deref()), (1, Some("db")));
}

#[test]
fn a_replacement_must_pass_admission() {
    let web = workload("Deployment", "web", 1, "2").with("spec.template.spec.hostNetwork", true);
    let subject =
        pod("urgent", "2").with("metadata.namespace", "ops").with("spec.priorityClassName", "system-cluster-critical");
    let fate = |rule: Value| {
        let cluster = two_nodes(&[web.clone(), replica(&web, 0, "a"), rule]);
        fates(&admitted_preview_of(&subject.clone().with("spec.nodeSelector", json!({HOST: "a"})), &cluster))
    };
    let quota = |pods| object("v1", "ResourceQuota", "few").with("spec.hard.pods", pods);
    assert_eq!([fate(quota(1)), fate(quota(0))], ["web-0 Moves b", "web-0 Refused"]);
    let strict = json!({"pod-security.kubernetes.io/enforce": "baseline"});
    assert_eq!(fate(object("v1", "Namespace", "default").with("metadata.labels", strict)), "web-0 Refused");
}

#[test]
fn each_replica_and_each_daemon_pod_makes_its_own_room() {
    let cluster = two_nodes(&[on("a", "big", "2", 1), on("b", "mid", "1", 2), on("b", "peer", "1", 1000)]);
    let answer = |kind| preview_of(&workload(kind, "new", 4, "1").with("spec.template.spec.priority", 1000), &cluster);
    assert_eq!(answer("Deployment").headline, "1 of 4 pods would stay pending; 2 pods would be evicted");
    assert_eq!(
        [victims(&answer("Deployment")), drawn(&answer("Deployment").by_node)],
        ["big@a, mid@b", "a 0>2, b 0>1"]
    );
    assert_eq!(answer("DaemonSet").headline, "2 pods would run by evicting 2 pods");
}

#[test]
fn the_surge_of_a_rollout_evicts_although_the_end_state_would_fit() {
    let web = workload("Deployment", "web", 1, "1").with("spec.template.spec.priority", 10);
    let cluster =
        [node("a", "x", "2"), web.clone(), replica(&web, 0, "a"), owned(on("a", "batch", "1", 0), "ReplicaSet")];
    let edited = web.with("spec.template.spec.containers[0].image", "app:2");
    assert_eq!(fates(&preview_of(&edited, &cluster)), "batch Moves a");
    assert_eq!(fates(&preview_of(&edited.with("spec.strategy.type", "Recreate"), &cluster)), "");
}

#[test]
fn a_nominated_pod_waits_for_its_victims_and_holds_their_room() {
    let nominated = urgent("2").with("status", json!({"phase": "Pending", "nominatedNodeName": "b"}));
    let condition = json!([{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]);
    let leaving = on("b", "going", "2", 5)
        .with("metadata.deletionTimestamp", "2025-01-01T00:00:00Z")
        .with("status.conditions", condition);
    let answer = preview_of(&nominated, &two_nodes(&[on("a", "cheaper", "2", 0), leaving, nominated.clone()]));
    assert_eq!(
        (answer.health, &*answer.headline),
        (Health::Working, "Would run on b, and waits for 1 pod there to stop")
    );

    let cluster = [node("b", "x", "2"), nominated];
    let rival = |priority| preview_of(&pod("rival", "1").with("spec.priority", priority), &cluster);
    assert_eq!([rival(1000).headline, rival(1001).headline], ["Would stay pending", "Would run on b"]);
    assert!(rival(0).first.nodes[0].reasons[1].contains("room is held"));
}

/// Replicas reuse the scores and the dry runs of those before them, and bare pods do not.
#[test]
fn replicas_go_where_as_many_single_pods_would() {
    let mut evictions = 0;
    for seed in 0..60 {
        let mut dice = Dice::new(seed);
        let mut world = dice.world(40);
        let template = world.pop().unwrap().with("spec.priority", 3);
        let template = template.with("spec.containers[0].resources.requests.cpu", dice.pick(&["300m", "2", "3"]));
        for pod in world.iter_mut().filter(|object| object["kind"] == "Pod") {
            let placed = pod.take().with("spec.nodeName", format!("n{}", dice.0.random_range(0..8)));
            *pod = since(dice.0.random_range(1..28), placed.with("spec.priority", dice.0.random_range(0..5)));
        }
        world.extend(["web", "db"].map(|app| budget(app).with("status.disruptionsAllowed", dice.0.random_range(0..3))));
        let snapshot = Snapshot::of(&objects(&world));

        let job =
            object("batch/v1", "Job", "copies").with("metadata.namespace", template["metadata"]["namespace"].clone());
        let job = job.with("spec", json!({"parallelism": 30, "template": template}));
        let together = preview(&snapshot, &objects(&[job]), &mut AdmitAll).remove(0);
        let pods: Vec<_> =
            (0..30).map(|number| template.clone().with("metadata.name", format!("copy-{number}"))).collect();
        let singly = preview(&snapshot, &objects(&pods), &mut AdmitAll);

        for one in singly.iter().filter(|one| one.first.fitting_count > 0) {
            assert_eq!(one.by_node[0].name, one.first.names(NodeFit::Best)[0], "seed {seed}");
        }
        let mut hosts: Vec<_> = singly.iter().flat_map(|one| &one.by_node).map(|share| &share.name).collect();
        hosts.sort();
        let copies = together.by_node.iter().flat_map(|share| vec![&share.name; share.previewed as usize]);
        assert_eq!(copies.collect::<Vec<_>>(), hosts, "seed {seed}");
        let evicted: Vec<_> = singly.iter().map(victims).filter(|victims| !victims.is_empty()).collect();
        assert_eq!(victims(&together), evicted.join(", "), "seed {seed}");
        assert!(evicted.is_empty() || together.health < Health::Working, "seed {seed}");
        evictions += evicted.len();
    }
    assert!(evictions > 30, "these seeds evict too little: {evictions}");
}
