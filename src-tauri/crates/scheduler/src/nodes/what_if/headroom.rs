//! How many more replicas of a workload fit, and what limits them.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_model::Health;
use qd_model::kubernetes::Refusal;
use qd_model::wording::counted;

use super::changes::NodeChange;
use super::report::WhatIfAnswer;
use super::simulation::Simulation;
use crate::nodes::cluster::Cluster;
use crate::nodes::decision::Decision;
use crate::nodes::placer::Placer;
use crate::nodes::reason::{Reason, resource_name};
use crate::nodes::resident::NewPod;
use crate::nodes::workload::Workload;
use crate::nodes::{notes, to_u32};

/// Adds replicas to the simulation until the nodes or a quota take no more. None of them preempts.
pub(super) fn fill<'s>(simulation: &mut Simulation<'s>, mut workload: Workload<'s>) -> WhatIfAnswer {
    let placed = simulation.placed_pods_of(&workload);
    let invalid = workload.prepare(&mut *simulation.admission).err();
    simulation.notes.extend(simulation.admission.take_notes());
    let first = workload.ordinals().start + placed;
    let mut filled = simulation.cluster.clone();
    let Room { nodes, next, is_whole } = Room::fill(&mut filled, &workload, first);
    let sample = workload.incoming_pod(first);
    let caveats = notes::for_pod(&Decision::new(&simulation.cluster, &sample), workload.pod_spec());
    simulation.notes.extend(caveats);

    // Its pods that are pending now have been counted against the quota already.
    let created = simulation.pending_pods_of(&workload).min(nodes.len());
    let (charged, refusal) = match invalid {
        None => simulation.admission.charge_many(&sample.pod, (nodes.len() - created) as i64),
        refusal => (0, refusal),
    };
    let admitted = created + charged as usize;
    let priority = filled.priority_of(&sample.pod.shape);
    let may_preempt = !priority.never_preempts && filled.groups.iter().any(|group| group.priority < priority.value);
    let mut details = Vec::new();
    match refusal {
        Some(Refusal { rule, detail, .. }) => {
            details.push(format!("Limited by {rule}: {detail}."));
            let least = if is_whole { "" } else { "at least " };
            details.push(format!("The nodes have room for {least}{} more.", nodes.len()));
        }
        None if is_whole => details.extend(limits(&Decision::new(&filled, &next.incoming), may_preempt)),
        None => details.push("Counting stops there, to keep the answer quick.".to_owned()),
    }
    let is_whole = is_whole || admitted < nodes.len();
    if admitted == nodes.len() {
        simulation.cluster = filled;
    } else {
        nodes[..admitted].iter().for_each(|node| simulation.cluster.add(&sample.pod, *node));
    }

    let (now, total) = (workload.replicas, placed + admitted as i64);
    let name = format!("{}/{}", workload.meta.namespace, workload.meta.name);
    let (health, headline) = match total - now {
        ..0 => {
            (Health::Failing, format!("There is room for only {total} of the {} of {name}", counted(now, "replica")))
        }
        0 => (Health::Warning, format!("No more replicas of {name} fit")),
        1 => (Health::Healthy, format!("1 more replica of {name} fits, {total} in all")),
        more if is_whole => (Health::Healthy, format!("{more} more replicas of {name} fit, {total} in all")),
        more => (Health::Healthy, format!("At least {more} more replicas of {name} fit")),
    };
    let (kind, key) = (workload.object.kind.clone(), workload.object.key.clone());
    let change = (total > now).then(|| NodeChange::Scale { kind, key, replicas: to_u32(total) });
    WhatIfAnswer { number: to_u32((total - now).max(0)), health, headline, details, change }
}

/// The replicas that the nodes alone would take.
struct Room {
    /// The node of each.
    nodes: Vec<usize>,
    /// The first that was not placed.
    next: Arc<NewPod>,
    /// False if counting stopped before the nodes were full.
    is_whole: bool,
}

impl Room {
    fn fill(cluster: &mut Cluster, workload: &Workload, first_ordinal: i64) -> Self {
        let harmless = |ordinal| {
            let mut incoming = workload.incoming_pod(ordinal);
            Arc::make_mut(&mut incoming.pod.shape).never_preempts = true;
            Arc::new(NewPod { incoming, name: format!("a new pod of {}", workload.meta.name), owner: None })
        };
        let (mut placer, mut next) = (Placer::default(), harmless(first_ordinal));
        let mut nodes = placer.fill(cluster, &next, i64::MAX);
        while !placer.is_exhausted() {
            let Some(placed) = placer.place(cluster, &next) else { return Self { nodes, next, is_whole: true } };
            nodes.push(placed.node);
            if !next.incoming.new_claims.is_empty() {
                next = harmless(first_ordinal + nodes.len() as i64);
            }
        }
        Self { nodes, next, is_whole: false }
    }
}

/// Sentences on why no node takes one more pod.
fn limits(decision: &Decision, may_preempt: bool) -> Vec<String> {
    if let Some(reason) = decision.pod_reason {
        return vec![format!("No node takes a new pod: {reason}.")];
    }
    let (mut full, mut barred) = (BTreeMap::new(), BTreeMap::new());
    for verdict in &decision.verdicts {
        let limits: Vec<_> = verdict.reasons.iter().map(limit).collect();
        let Some((is_lasting, what)) = limits.iter().find(|(is_lasting, _)| *is_lasting).or(limits.first()) else {
            continue;
        };
        *(if *is_lasting { &mut barred } else { &mut full }).entry(what.clone()).or_insert(0) += 1;
    }
    let listed = |tally: BTreeMap<String, usize>| {
        let mut parts: Vec<_> = tally.into_iter().collect();
        parts.sort_by_key(|(_, nodes)| std::cmp::Reverse(*nodes));
        let parts: Vec<_> =
            parts.iter().map(|(what, nodes)| format!("{what} on {}", counted(*nodes, "node"))).collect();
        Some(parts.join(", ")).filter(|text| !text.is_empty())
    };
    let preempts =
        (may_preempt && !full.is_empty()).then(|| "More may run by preempting pods of lower priority.".into());
    let full = listed(full).map(|parts| format!("Limited by {parts}."));
    full.into_iter().chain(listed(barred).map(|parts| format!("Kept away by {parts}."))).chain(preempts).collect()
}

/// Whether the reason would hold on an empty node too, and what to call it.
fn limit(reason: &Reason) -> (bool, String) {
    let (is_lasting, what) = match reason {
        Reason::Insufficient { resource, .. } => (false, resource_name(resource)),
        Reason::TooManyPods(_) => (false, "the number of pods"),
        Reason::HostPortInUse(_) => (false, "a host port"),
        Reason::MaxSkewExceeded { .. } => (false, "topology spread"),
        Reason::PodAntiAffinity { .. } | Reason::ExistingPodAntiAffinity { .. } => (false, "pod anti-affinity"),
        Reason::PodAffinity { .. } => (false, "pod affinity"),
        Reason::Cordoned => (true, "a cordon"),
        Reason::UntoleratedTaint(_) => (true, "a taint"),
        Reason::LabelMismatch { .. } | Reason::EmptyNodeAffinity => (true, "its node selector or affinity"),
        Reason::MissingTopologyLabel(_) => (true, "a missing topology label"),
        Reason::NodeNameMismatch(_) => (true, "its node name"),
        Reason::VolumeNodeConflict { .. } | Reason::VolumeZoneConflict { .. } => (true, "the place of its volume"),
        _ => (false, "volumes"),
    };
    (is_lasting, what.to_owned())
}
