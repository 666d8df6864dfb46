//! What would move, and what would no longer fit, if nodes or replica counts changed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use qd_model::kubernetes::{DAEMON_SET, DisruptionBudget, Effect, NODE, Pod, PodSummary};
use qd_model::{Entry, Health, Key, Note, NoteLevel, Object, Snapshot};
use serde::Serialize;
use specta::Type;

use super::changes::{ChangeError, ChangedNodes, NodeChange};
use super::cluster::Cluster;
use super::decision::Decision;
use super::incoming_pod::IncomingPod;
use super::loads::NodeLoad;
use super::node::Node;
use super::reason::Reason;
use super::snapshot::StoredPod;
use super::workload::{Workload, controller_selector_of, template_names_node};
use super::{AdmitAll, counted, notes, plugins, ranking, remedy, rollout, to_u32};

/// What a what-if does to a pod, from most to least serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum PodFate {
    Pending,
    /// Evicted, with no controller to replace it.
    Lost,
    /// Keeps running, but could not be scheduled on its node again.
    Stranded,
    /// Evicted, and started again on the same node.
    Returns,
    Moves,
    Starts,
    Stops,
}

/// One row of a what-if: an existing pod that is affected, or a group of new ones.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PodMove {
    pub namespace: String,
    pub name: String,
    /// `None` for pods that do not exist yet.
    pub key: Option<Key>,
    /// How many pods the row stands for.
    pub pods: u32,
    pub fate: PodFate,
    pub from: Option<String>,
    pub to: Option<String>,
    pub reason: String,
}

/// The effect of a list of changes on pods and nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct NodeWhatIf {
    pub headline: String,
    pub health: Health,
    pub moves: Vec<PodMove>,
    pub nodes: Vec<NodeLoad>,
    pub notes: Vec<Note>,
    pub unlisted_moves: u32,
    pub unlisted_nodes: u32,
}

impl NodeWhatIf {
    /// Truncates the lists of pods and nodes for display. The headline still counts every pod.
    pub fn shortened(mut self) -> Self {
        self.unlisted_moves = to_u32(self.moves.drain(self.moves.len().min(200)..).count());
        self.unlisted_nodes = to_u32(self.nodes.drain(self.nodes.len().min(120)..).count());
        self
    }
}

/// Simulates `changes` on a snapshot. `workloads` must hold the full object of each workload that a change scales.
pub fn what_if(snapshot: &Snapshot, changes: &[NodeChange], workloads: &[Object]) -> Result<NodeWhatIf, ChangeError> {
    let before = Cluster::new(snapshot);
    let ChangedNodes { nodes, drained, added } = ChangedNodes::new(Node::all_of(snapshot), changes)?;
    let scaled = scaled(changes, workloads)?;
    let scaled: Vec<_> = scaled.iter().filter_map(|object| Workload::new(snapshot, object)).collect();
    let after = Cluster::with_nodes(snapshot, nodes);
    let mut simulation = Simulation { after, moves: Vec::new(), notes: notes::for_cluster(snapshot) };

    let mut pods: Vec<StoredPod> = snapshot.all::<Pod>().collect();
    pods.retain(|(entry, pod)| !pod.finished && !entry.meta.deleting);
    // The least important pods are the first to be evicted and the last to be placed.
    pods.sort_by_key(|(entry, pod)| (is_daemon(entry), pod.shape.priority, Reverse(entry.meta.created)));
    for (name, like) in &added {
        let Some(node) = simulation.after.node_named(name) else { continue };
        let daemons = pods.iter().filter(|(entry, pod)| is_daemon(entry) && pod.node.as_deref() == Some(like));
        daemons.for_each(|(_, pod)| simulation.after.add(pod, node));
    }
    for workload in &scaled {
        let stopping: HashSet<_> = workload.pods_to_stop_and_start().0.iter().map(|(entry, _)| &entry.key).collect();
        // Leave out the workload's pending pods too: scaling it creates every replica that is missing.
        pods.retain(|(entry, pod)| {
            !(stopping.contains(&entry.key) || pod.node.is_none() && workload.owns(&entry.meta))
        });
    }
    let shrinks = |workload: &&Workload| workload.replicas < workload.running.len() as i64;
    scaled.iter().filter(shrinks).for_each(|workload| simulation.scale(workload));

    let evicted = simulation.evict(&before, &pods, &drained);
    let is_drained = |pod: &&StoredPod| pod.1.node.as_deref().is_some_and(|node| drained.contains(&node));
    simulation.notes.extend(budget_notes(snapshot, &evicted.iter().filter(is_drained).collect::<Vec<_>>()));
    let mut to_schedule: Vec<_> =
        pods.iter().filter(|(_, pod)| pod.node.is_none() && !changes.is_empty()).chain(&evicted).collect();
    to_schedule.sort_by_key(|(entry, pod)| (Reverse(pod.shape.priority), pod.node.is_some(), entry.meta.created));
    let max_pods = simulation.after.max_pods_to_place();
    if to_schedule.len() > max_pods {
        let rest = counted(to_schedule.len() - max_pods, "more pod");
        simulation.notes.push(notes::warning(format!("The preview stops after {max_pods} pods; {rest} may not fit.")));
    }
    to_schedule.into_iter().take(max_pods).for_each(|pod| simulation.reschedule(*pod));
    scaled.iter().filter(|workload| !shrinks(workload)).for_each(|workload| simulation.scale(workload));

    simulation.moves.sort_by(|a, b| (a.fate, &a.namespace, &a.name).cmp(&(b.fate, &b.namespace, &b.name)));
    simulation.notes.push(notes::not_modelled());
    let (health, headline) = headline(&simulation.moves);
    Ok(NodeWhatIf {
        headline,
        health,
        nodes: NodeLoad::all(&before, &simulation.after),
        moves: simulation.moves,
        notes: simulation.notes,
        unlisted_moves: 0,
        unlisted_nodes: 0,
    })
}

/// The scaled workloads, with their new replica counts. If one is scaled twice, the last change wins.
fn scaled(changes: &[NodeChange], workloads: &[Object]) -> Result<Vec<Object>, ChangeError> {
    let mut scaled: Vec<Object> = Vec::new();
    for change in changes {
        let NodeChange::Scale { kind, key, replicas } = change else { continue };
        let is_it = |object: &Object| object.kind == *kind && object.key == *key;
        let unknown = || ChangeError::UnknownWorkload(key.clone());
        let mut object = workloads.iter().find(|object| is_it(object)).ok_or_else(unknown)?.clone();
        let spec = object.value.get_mut("spec").and_then(|spec| spec.as_object_mut()).ok_or_else(unknown)?;
        spec.insert("replicas".to_owned(), (*replicas).into());
        scaled.retain(|earlier| !is_it(earlier));
        scaled.push(object);
    }
    Ok(scaled)
}

/// True for a DaemonSet's pod or a static pod. Neither can move to another node.
fn is_daemon(pod: &Entry) -> bool {
    pod.meta.owner.as_ref().is_some_and(|owner| owner.kind == DAEMON_SET || owner.kind == NODE)
}

/// The changed cluster, and what has happened to pods so far.
struct Simulation<'s> {
    after: Cluster<'s>,
    moves: Vec<PodMove>,
    notes: Vec<Note>,
}

impl Simulation<'_> {
    fn record(&mut self, (entry, pod): StoredPod, fate: PodFate, to: Option<usize>, reason: impl Into<String>) {
        self.moves.push(PodMove {
            namespace: entry.meta.namespace.to_string(),
            name: entry.meta.name.to_string(),
            key: Some(entry.key.clone()),
            pods: 1,
            fate,
            from: pod.node.as_deref().map(str::to_owned),
            to: to.map(|node| self.after.nodes[node].name.to_owned()),
            reason: reason.into(),
        });
    }

    /// Removes and returns the pods that the changes evict. Also records pods that stay but no longer match their node.
    fn evict<'p>(&mut self, before: &Cluster, pods: &[StoredPod<'p>], drained: &[&str]) -> Vec<StoredPod<'p>> {
        let mut evicted = Vec::new();
        for &(entry, pod) in pods {
            let Some(old) = before.node_of(pod).map(|node| &before.nodes[node]) else { continue };
            let new = self.after.node_of(pod).map(|node| &self.after.nodes[node]);
            let is_drained = drained.contains(&old.name) && !is_daemon(entry);
            if is_drained || new.is_none_or(|new| must_evict(old, new, pod)) {
                self.after.remove(pod);
                evicted.push((entry, pod));
            } else if let Some(reason) = new.and_then(|new| why_unschedulable(old, new, pod)) {
                self.record((entry, pod), PodFate::Stranded, None, reason);
            }
        }
        evicted
    }

    /// Schedules a pending pod, or the replacement of an evicted one, and records the result.
    fn reschedule(&mut self, (entry, pod): StoredPod) {
        let was_running = pod.node.is_some();
        if was_running && is_daemon(entry) {
            return self.record((entry, pod), PodFate::Stops, None, "It belongs to its node.");
        }
        if was_running && entry.meta.owner.is_none() {
            return self.record((entry, pod), PodFate::Lost, None, "No controller would replace it.");
        }
        let controller_selector = controller_selector_of(self.after.snapshot, &entry.meta);
        let node = pod.node.clone().filter(|_| template_names_node(self.after.snapshot, &entry.meta));
        let incoming =
            IncomingPod { pod: PodSummary { node, ..pod.clone() }, controller_selector, new_claims: HashMap::new() };
        let decision = Decision::new(&self.after, &incoming);
        match decision.binding() {
            Some(binding) => {
                let node = self.after.bind(&incoming, binding);
                let (fate, reason) = match (was_running, &incoming.pod.node) {
                    (false, _) => (PodFate::Starts, "It is pending now."),
                    (true, None) => (PodFate::Moves, ""),
                    (true, Some(_)) => (PodFate::Returns, "Its template names the node, which a cordon does not stop."),
                };
                self.record((entry, pod), fate, Some(node), reason);
            }
            None if was_running => {
                let reason = pending_message(Some(ranking::summary(&decision)), remedy::suggest(&decision));
                self.record((entry, pod), PodFate::Pending, None, reason);
            }
            None => {}
        }
    }

    fn scale(&mut self, workload: &Workload) {
        let outcome = rollout::simulate(&mut self.after, workload, &mut AdmitAll);
        outcome.stopped.into_iter().for_each(|pod| self.record(pod, PodFate::Stops, None, "Scaled down."));
        let row = |pods, fate, to, reason| PodMove {
            namespace: workload.meta.namespace.to_string(),
            name: format!("{} ({})", workload.meta.name, counted(pods, "new pod")),
            key: None,
            pods,
            fate,
            from: None,
            to,
            reason,
        };
        let mut hosts: Vec<_> = outcome.started.into_iter().map(|(_, node)| self.after.nodes[node].name).collect();
        hosts.sort_unstable();
        for same in hosts.chunk_by(PartialEq::eq) {
            self.moves.push(row(to_u32(same.len()), PodFate::Starts, Some(same[0].to_owned()), String::new()));
        }
        if outcome.pending > 0 {
            let stuck = outcome.stuck.unwrap_or(outcome.first);
            let reason = pending_message(stuck.summary, stuck.remedies);
            self.moves.push(row(to_u32(outcome.pending), PodFate::Pending, None, reason));
        }
        self.notes.extend(outcome.notes.into_iter().filter(|note| note.level < NoteLevel::Info));
    }
}

/// The scheduler's message, followed by the first remedy.
fn pending_message(summary: Option<String>, remedies: Vec<String>) -> String {
    summary.into_iter().chain(remedies.into_iter().take(1)).collect::<Vec<_>>().join(" ")
}

/// True if the node has a new NoExecute taint that the pod does not tolerate, or has shrunk below its pods' requests.
fn must_evict(old: &Node, new: &Node, pod: &PodSummary) -> bool {
    let mut taints = new.summary.taints.iter().filter(|taint| !old.summary.taints.contains(taint));
    let has_shrunk = |resource| new.summary.allocatable.get(resource) < old.summary.allocatable.get(resource);
    taints.any(|taint| taint.effect == Effect::NoExecute && !pod.shape.tolerates(taint))
        || pod.requests.iter().any(|(resource, _)| has_shrunk(resource) && new.free(resource) < 0)
        || (new.summary.max_pods < old.summary.max_pods && new.pods > new.summary.max_pods)
}

/// Why the changed node would no longer accept this running pod. Labels and NoSchedule taints are checked only at
/// scheduling, so the pod is not evicted.
fn why_unschedulable(old: &Node, new: &Node, pod: &PodSummary) -> Option<String> {
    if old.labels != new.labels
        && plugins::affinity_accepts(&pod.shape, old)
        && !plugins::affinity_accepts(&pod.shape, new)
    {
        return Some("The node would no longer match its node selector or affinity.".to_owned());
    }
    let mut taints = new.summary.taints.iter().filter(|taint| !old.summary.taints.contains(taint));
    let taint = taints.find(|taint| taint.effect == Effect::NoSchedule && !pod.shape.tolerates(taint))?;
    Some(format!("The node {}.", Reason::UntoleratedTaint(taint)))
}

/// Warns of each PodDisruptionBudget that allows fewer evictions than the drain needs.
fn budget_notes(snapshot: &Snapshot, evicted: &[&StoredPod]) -> Vec<Note> {
    let exceeded = snapshot.all::<DisruptionBudget>().filter_map(|(entry, budget)| {
        let (selector, allowed) = (budget.selector.as_ref()?, budget.disruptions_allowed?);
        let covered = |pod: &Entry| pod.meta.namespace == entry.meta.namespace && selector.matches(&pod.meta.labels);
        let covered = evicted.iter().filter(|(pod, _)| covered(pod)).count();
        (covered as i64 > allowed).then(|| {
            let allowed = counted(allowed.max(0), "eviction");
            notes::warning(format!(
                "The disruption budget {} allows {allowed} now and the drain needs {covered}, so the drain would wait.",
                entry.key
            ))
        })
    });
    exceeded.collect()
}

fn headline(moves: &[PodMove]) -> (Health, String) {
    let parts = moves.chunk_by(|a, b| a.fate == b.fate).map(|same| {
        let what = match same[0].fate {
            PodFate::Pending => "would not fit",
            PodFate::Lost => "would be lost",
            PodFate::Stranded => "could not restart in place",
            PodFate::Returns => "would start again in place",
            PodFate::Moves => "would move",
            PodFate::Starts => "would start",
            PodFate::Stops => "would stop",
        };
        format!("{} {what}", counted(same.iter().map(|row| u64::from(row.pods)).sum::<u64>(), "pod"))
    });
    let health = match moves.first().map(|row| row.fate) {
        None => return (Health::Healthy, "No pod would move".to_owned()),
        Some(PodFate::Pending | PodFate::Lost) => Health::Failing,
        Some(PodFate::Stranded | PodFate::Returns) => Health::Warning,
        Some(_) => Health::Healthy,
    };
    (health, parts.collect::<Vec<_>>().join(", "))
}
