//! Simulates applying a workload: removes the pods that would stop, and places the new ones one by one.

use qd_model::kubernetes::{DAEMON_SET, POD};

use super::cluster::Cluster;
use super::decision::Decision;
use super::notes::{self, PlacementNote};
use super::reason::Reason;
use super::snapshot::StoredPod;
use super::workload::Workload;
use super::{NodeRanking, counted};

/// What applying a workload would do to its pods.
#[derive(Default)]
pub(super) struct Outcome<'a> {
    pub wanted: i64,
    pub stopped: Vec<StoredPod<'a>>,
    /// The ordinal and the node index of each new pod.
    pub started: Vec<(i64, usize)>,
    pub pending: i64,
    /// The ranking for the first new pod. If no pod would be created, it is for one extra replica.
    pub first: NodeRanking,
    /// The ranking for the first unschedulable pod, unless `first` already shows that pod.
    pub stuck: Option<NodeRanking>,
    pub notes: Vec<PlacementNote>,
}

/// Applies the workload to `cluster`, and reports what happens to its pods.
pub(super) fn simulate<'a>(cluster: &mut Cluster, workload: &Workload<'a>) -> Outcome<'a> {
    let surge = surge_note(cluster, workload);
    let mut outcome = if workload.object.kind == DAEMON_SET {
        place_daemon_pods(cluster, workload)
    } else {
        place_replicas(cluster, workload)
    };
    // If pods stay pending anyway, a warning about surge capacity adds nothing.
    outcome.notes.splice(..0, surge.filter(|_| outcome.pending == 0));
    outcome
}

fn place_replicas<'a>(cluster: &mut Cluster, workload: &Workload<'a>) -> Outcome<'a> {
    let (stopped, mut ordinals) = workload.pods_to_stop_and_start();
    stopped.iter().for_each(|(_, pod)| cluster.remove(pod));
    let wanted = workload.replicas;
    let kept = (workload.running.len() - stopped.len()) as i64;
    let mut outcome = Outcome { wanted, stopped, ..Outcome::default() };
    let spec = workload.pod_spec();
    // The pods of a parallel StatefulSet have different claims, so each is tried. For other workloads, once one pod is
    // unschedulable the rest stay pending too.
    let is_parallel =
        workload.manifest.stateful_set.as_ref().is_some_and(|set| set.pod_management_policy == "Parallel");

    let (max_pods, mut tried) = (cluster.max_pods_to_place() as i64, 0);
    while kept + tried < wanted || tried == 0 {
        let ordinal = ordinals.next();
        let incoming = workload.incoming_pod(ordinal.unwrap_or(wanted));
        let decision = Decision::new(cluster, &incoming);
        let subject = || match ordinal {
            _ if workload.object.kind == POD => "The pod".to_owned(),
            Some(_) => format!("Pod {} of {wanted}", kept + tried + 1),
            None => "One more pod".to_owned(),
        };
        if tried == 0 {
            outcome.first = NodeRanking::new(subject(), &decision);
            outcome.notes = notes::for_pod(&decision, spec);
        }
        let Some(ordinal) = ordinal else { break };
        match decision.binding() {
            Some(binding) => outcome.started.push((ordinal, cluster.bind(&incoming, binding))),
            None => {
                if outcome.pending == 0 {
                    outcome.stuck = (tried > 0).then(|| NodeRanking::new(subject(), &decision));
                    outcome.notes.extend(notes::for_preemption(&decision, spec));
                }
                if !is_parallel {
                    outcome.pending = wanted - kept - tried;
                    break;
                }
                outcome.pending += 1;
            }
        }
        tried += 1;
        if tried == max_pods && kept + tried < wanted {
            let rest = counted(wanted - kept - tried, "more pod");
            outcome
                .notes
                .push(PlacementNote::warning(format!("The preview stops after {tried} pods; {rest} may not fit.")));
            break;
        }
    }
    outcome
}

fn place_daemon_pods<'a>(cluster: &mut Cluster, workload: &Workload<'a>) -> Outcome<'a> {
    workload.running.iter().for_each(|(_, pod)| cluster.remove(pod));
    let incoming = workload.incoming_pod(0);
    let mut decision = Decision::new(cluster, &incoming);
    decision.scores.clear();
    let mut outcome = Outcome {
        first: NodeRanking::new("Each node's pod".to_owned(), &decision),
        notes: notes::for_pod(&decision, workload.pod_spec()),
        ..Outcome::default()
    };
    let mut staying = vec![None; cluster.nodes.len()];
    for &(entry, pod) in &workload.running {
        match cluster.node_of(pod).filter(|node| !workload.replaces_pods && staying[*node].is_none()) {
            Some(node) => staying[node] = Some(pod),
            None => outcome.stopped.push((entry, pod)),
        }
    }
    let mut bindings = Vec::new();
    for (node, verdict) in
        cluster.nodes.iter().zip(&decision.verdicts).filter(|(node, _)| staying[node.index].is_none())
    {
        if decision.pod_reason.is_none() && verdict.reasons.is_empty() {
            bindings.push(decision.binding_to(node));
        } else if !verdict.reasons.iter().any(excludes_daemon_pod) {
            outcome.pending += 1;
        }
    }
    outcome.started = (0..).zip(bindings).map(|(number, binding)| (number, cluster.bind(&incoming, binding))).collect();
    staying.iter().enumerate().for_each(|(node, pod)| pod.iter().for_each(|pod| cluster.add(pod, node)));
    outcome.wanted = (staying.iter().flatten().count() + outcome.started.len()) as i64 + outcome.pending;
    outcome
}

/// True if this reason makes a DaemonSet skip the node, rather than create a pod that stays pending.
fn excludes_daemon_pod(reason: &Reason) -> bool {
    matches!(
        reason,
        Reason::UntoleratedTaint(_)
            | Reason::LabelMismatch { .. }
            | Reason::EmptyNodeAffinity
            | Reason::NodeNameMismatch(_)
    )
}

/// Warns if a rolling update has no room to start new pods while the old ones are still running.
fn surge_note(cluster: &Cluster, workload: &Workload) -> Option<PlacementNote> {
    let rolling_update = workload.manifest.rolling_update?;
    if !workload.replaces_pods || workload.running.is_empty() || workload.running.len() as i64 > workload.replicas {
        return None;
    }
    let incoming = workload.incoming_pod(0);
    let decision = Decision::new(cluster, &incoming);
    if workload.object.kind == DAEMON_SET {
        let hosts = workload.running.iter().filter_map(|(_, pod)| cluster.node_of(pod));
        let reasons = hosts.map(|node| &decision.verdicts[node].reasons);
        let full = reasons.filter(|it| !it.is_empty() && !it.iter().any(excludes_daemon_pod)).count();
        return (full > 0).then(|| {
            let full = counted(full, "node");
            PlacementNote::warning(format!(
                "No room to surge: on {full} the new pod does not fit beside the old, so the rollout would stall."
            ))
        });
    }
    decision.feasible.is_empty().then(|| {
        let consequence = match rolling_update.unavailable {
            ..=0 => "and none may stop first, so the rollout would stall. Allow one unavailable pod, or make room"
                .to_owned(),
            pods => format!("so the rollout runs up to {} short while it lasts", counted(pods, "pod")),
        };
        PlacementNote::warning(format!("No room to surge: no new pod fits beside the old ones, {consequence}."))
    })
}
