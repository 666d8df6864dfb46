//! Applies seeded workloads to the lab, and checks that its controllers, admission and scheduler do as previewed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use qd_lab::{Lab, Options};
use qd_manifest::Json;
use qd_model::Snapshot;
use qd_model::kubernetes::AdmissionPlugin;
use qd_policy::admission::Admitter;
use qd_scheduler::nodes::{NodePreview, preview};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::generate::Dice;
use crate::real_scheduler::{eventually, list};
use crate::scenario::{IMAGE, NEIGHBOURS, Scenario, classes};

const SCENARIOS: usize = 30;
const EVERYTHING: &str = "nodes,ns,priorityclasses,runtimeclasses,limits,quota,pdb,deploy,sts,rs,pods,events";

/// What becomes of one workload's pods, and of their neighbours.
#[derive(Debug, PartialEq)]
struct Fate {
    running: usize,
    /// Pods that are neither scheduled nor refused.
    waiting: usize,
    refused_by: Option<AdmissionPlugin>,
    /// Whether every replica runs the workload's present image.
    is_whole: bool,
    evicted: BTreeSet<String>,
}

impl Fate {
    fn predicted(preview: &NodePreview) -> Self {
        Self {
            running: preview.by_node.iter().map(|share| share.previewed as usize).sum(),
            waiting: preview.pending as usize,
            refused_by: preview.refusal.as_ref().map(|refusal| refusal.plugin),
            is_whole: preview.pending == 0 && preview.refusal.is_none(),
            evicted: preview.preemption.victims.iter().map(|victim| victim.name.clone()).collect(),
        }
    }

    /// `None` while a pod is on its way. A wait or a refusal counts only once the cluster has said so.
    fn observed(workload: &Value, before: &[Value], now: &[Value]) -> Option<Self> {
        let (namespace, replicas) =
            (workload.text("metadata.namespace"), workload.int("spec.replicas").unwrap() as usize);
        let pods: Vec<_> = within(now, "Pod", namespace).collect();
        let is_waiting = |pod: &Value| {
            pod.list("status.conditions").iter().any(|it| it["reason"] == "Unschedulable")
                && !pod.has("status.nominatedNodeName")
        };
        let running = pods.iter().filter(|pod| pod["status"]["phase"] == "Running").count();
        let mut waiting = pods.iter().filter(|pod| is_waiting(pod)).count();
        if running + waiting < pods.len() || pods.iter().any(|pod| pod.has("metadata.deletionTimestamp")) {
            return None;
        }
        let image = IMAGE.parse::<qd_manifest::FieldPath>().unwrap().get(workload).unwrap();
        let current = pods.iter().filter(|pod| pod["spec"]["containers"][0]["image"] == *image).count();
        // A StatefulSet's later pods wait for the one that is stuck, and a rollout's for room to surge.
        if workload["kind"] == "StatefulSet" && waiting > 0 {
            waiting = replicas - running;
        }
        let is_held_up = waiting > 0 && (workload["kind"] == "StatefulSet" || current < pods.len());
        let mut failures = within(now, "Event", namespace).filter(|event| event["reason"] == "FailedCreate");
        let refusal = failures.next().filter(|_| current < replicas && !is_held_up);
        let neighbours = |cluster| -> BTreeSet<_> {
            let own = within(cluster, "Pod", NEIGHBOURS).filter(|pod| pod.text("spec.nodeName").starts_with(namespace));
            own.map(|pod| pod.shown("metadata.name")).collect()
        };
        Some(Self {
            running,
            waiting,
            refused_by: refusal.map(|event| plugin_of(event.text("message"))),
            is_whole: [running, current, pods.len()] == [replicas; 3],
            evicted: &neighbours(before) - &neighbours(now),
        })
    }
}

fn within<'a>(cluster: &'a [Value], kind: &'a str, namespace: &'a str) -> impl Iterator<Item = &'a Value> {
    cluster.iter().filter(move |it| it["kind"] == kind && it.text("metadata.namespace") == namespace)
}

fn plugin_of(message: &str) -> AdmissionPlugin {
    let phrases = [
        (" quota: ", AdmissionPlugin::ResourceQuota),
        ("violates PodSecurity", AdmissionPlugin::PodSecurity),
        ("no PriorityClass", AdmissionPlugin::Priority),
        (" per Container ", AdmissionPlugin::LimitRanger),
        (" per Pod ", AdmissionPlugin::LimitRanger),
        ("must be less than or equal to", AdmissionPlugin::LimitRanger),
    ];
    phrases.iter().find(|(phrase, _)| message.contains(phrase)).unwrap_or_else(|| panic!("who says {message}?")).1
}

/// Whether the controllers have counted every quota and budget, and every neighbour runs.
fn is_ready(object: &Value) -> bool {
    match object.text("kind") {
        "ResourceQuota" => object.has("status.used"),
        "PodDisruptionBudget" => object.has("status.observedGeneration"),
        "Pod" => object["status"]["phase"] == "Running",
        _ => true,
    }
}

/// Previews the workloads, sends them with a kubectl verb, and waits for the cluster to bear the previews out.
fn apply(lab: &Lab, verb: &str, workloads: &[Value], before: &[Value]) -> (Vec<NodePreview>, Vec<Value>) {
    let snapshot = Snapshot::of(&objects(before));
    let previews = preview(&snapshot, &objects(workloads), &mut Admitter::new(&snapshot, true));
    let all = json!({"apiVersion": "v1", "kind": "List", "items": workloads});
    lab.kubectl_with_input(&[verb, "--validate=false", "--filename=-"], &all.to_string()).unwrap();
    let deadline = Instant::now() + Duration::from_secs(150);
    let after = eventually("the cluster does as previewed", || {
        let now = list(lab, EVERYTHING);
        let wrong = workloads.iter().zip(&previews).filter_map(|(workload, preview)| {
            let (predicted, observed) = (Fate::predicted(preview), Fate::observed(workload, before, &now));
            let context =
                || format!("{}\npredicted {predicted:?}\nobserved {observed:?}\n{workload}\n", preview.headline);
            (observed.as_ref() != Some(&predicted)).then(context)
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty() || Instant::now() < deadline, "{}", wrong.join("\n"));
        wrong.is_empty().then_some(now)
    });
    (previews, after)
}

/// Returns every preview that the lab bore out.
fn compare(seed: u64) -> Vec<NodePreview> {
    let (lab, mut dice) = (Lab::start(Options { nodes: 0, ..Options::default() }).unwrap(), Dice::new(seed));
    let scenarios: Vec<_> = (0..SCENARIOS).map(|at| Scenario::new(&mut dice, format!("s{seed}-{at:02}"))).collect();
    lab.create(&classes()).unwrap();
    // The server reads classes from a cache, which takes a moment to fill.
    let probe = ["run", "probe", "--image=app", "--dry-run=server", "--output=jsonpath={.spec.priorityClassName}"];
    let last = json!({"spec": {"priorityClassName": "rank-200"}});
    eventually("the classes are in force", || {
        lab.kubectl(&[&probe[..], &[&format!("--overrides={last}")]].concat()).ok()
    });
    lab.create(&scenarios.iter().flat_map(|scenario| scenario.world.clone()).collect::<Vec<_>>()).unwrap();
    let empty = eventually("the controllers have settled", || {
        Some(list(&lab, EVERYTHING)).filter(|all| all.iter().all(is_ready))
    });

    let workloads: Vec<_> = scenarios.iter().map(|scenario| scenario.workload.clone()).collect();
    let (first, filled) = apply(&lab, "create", &workloads, &empty);

    let edits = scenarios.iter().zip(&first).filter_map(|(scenario, preview)| {
        let stored = within(&filled, scenario.workload.text("kind"), &scenario.name).next()?;
        scenario.edit(&mut dice, stored, Fate::predicted(preview).is_whole)
    });
    let (second, _) = apply(&lab, "replace", &edits.collect::<Vec<_>>(), &filled);
    [first, second].concat()
}

#[test]
fn the_pods_that_run_wait_are_refused_and_are_evicted_are_those_previewed() {
    let seeds = std::env::var("QD_CLUSTER_SEEDS").unwrap_or_else(|_| "1".to_owned());
    let previews: Vec<_> = seeds.split(',').flat_map(|seed| compare(seed.parse().unwrap())).collect();
    let headlines: Vec<_> = previews.iter().map(|preview| &*preview.headline).collect();

    let expected =
        ["would run", "stay pending", "fit the quota", "limit range", "Pod Security", "evict", "would stall"];
    let missed: Vec<_> = expected.iter().filter(|it| !headlines.iter().any(|seen| seen.contains(*it))).collect();
    assert!(missed.is_empty(), "these seeds never exercise {missed:?}: {headlines:#?}");
}
