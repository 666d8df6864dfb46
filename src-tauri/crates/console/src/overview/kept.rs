//! What an overview keeps from one redraw to the next, and which changes outdate each part of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use qd_model::kubernetes::{EVENT, Event, NODE, Node, POD};
use qd_model::{Entry, EntryChange, Health, Incomplete, Key, KindId, NodeRequests, Problem, Snapshot};
use qd_policy::impact::{ProblemBasis, Problems};

use super::attention::ProblemGroup;
use super::capacity::Capacity;
use crate::table::Healths;

/// A part that is `None` is computed again.
#[derive(Clone, Default)]
pub(super) struct Kept {
    pub pods: Option<PodCensus>,
    pub problems: Option<KeptProblems>,
    /// With the minute in which they were made, since certificates end while nothing changes.
    pub groups: Option<(i64, Vec<ProblemGroup>, u32)>,
    pub capacity: Option<Result<Arc<Capacity>, Incomplete>>,
}

/// The pods of the picked namespaces by health, and those that have a problem.
#[derive(Clone, Default)]
pub(super) struct PodCensus {
    pub healths: Healths,
    pub unhealthy: BTreeMap<Key, Arc<Entry>>,
}

/// [`Problems`] that outlive their snapshot.
#[derive(Clone)]
pub(super) struct KeptProblems {
    found: Vec<(Arc<Entry>, Health, String, String)>,
    pub gaps: Vec<Incomplete>,
    basis: ProblemBasis,
}

impl Kept {
    /// Takes in one kind's changes. `None` stands for any change at all.
    pub fn follow(&mut self, kind: &KindId, changes: Option<&[EntryChange]>, in_scope: impl Fn(&Entry) -> bool) {
        let is_pod = *kind == POD;
        let Some(changes) = changes else {
            self.pods.take_if(|_| is_pod);
            self.capacity.take_if(|_| is_pod || *kind == NODE);
            self.problems.take_if(|_| *kind != EVENT);
            self.groups = None;
            return;
        };
        for change @ EntryChange { old, new } in changes {
            if let Some(pods) = self.pods.as_mut().filter(|_| is_pod) {
                old.iter().filter(|pod| in_scope(pod)).for_each(|pod| pods.remove(pod));
                new.iter().filter(|pod| in_scope(pod)).for_each(|pod| pods.add(pod));
            }
            self.capacity.take_if(|_| bears_on_capacity(kind, change));
            self.problems.take_if(|problems| *kind != EVENT && problems.basis.is_touched_by(change));
            if self.problems.is_none() || bears_on_groups(kind, change) {
                self.groups = None;
            }
        }
    }
}

fn bears_on_capacity(kind: &str, EntryChange { old, new }: &EntryChange) -> bool {
    let (old, new) = (old.as_deref(), new.as_deref());
    let room = |node: &Entry| node.summary::<Node>().map(|node| (node.allocatable.cpu, node.allocatable.memory));
    match kind {
        POD => old.and_then(NodeRequests::share_of) != new.and_then(NodeRequests::share_of),
        NODE => !old.zip(new).is_some_and(|(old, new)| is_in_same_state(old, new) && room(old) == room(new)),
        _ => false,
    }
}

fn bears_on_groups(kind: &str, EntryChange { old, new }: &EntryChange) -> bool {
    match kind {
        EVENT => old.iter().chain(new).any(|event| event.summary::<Event>().is_some_and(|event| event.warning)),
        POD | NODE => !old.as_deref().zip(new.as_deref()).is_some_and(|(old, new)| is_in_same_state(old, new)),
        _ => true,
    }
}

fn is_in_same_state(old: &Entry, new: &Entry) -> bool {
    (&old.meta, old.row.health, &old.row.problem, old.row.status())
        == (&new.meta, new.row.health, &new.row.problem, new.row.status())
}

impl PodCensus {
    pub fn of<'a>(pods: impl Iterator<Item = &'a Arc<Entry>>) -> Self {
        let mut census = Self::default();
        pods.for_each(|pod| census.add(pod));
        census
    }

    fn add(&mut self, pod: &Arc<Entry>) {
        self.healths.count(pod.row.health, 1);
        if pod.row.problem.is_some() {
            self.unhealthy.insert(pod.key.clone(), pod.clone());
        }
    }

    fn remove(&mut self, pod: &Entry) {
        self.healths.count(pod.row.health, -1);
        self.unhealthy.remove(&pod.key);
    }
}

impl KeptProblems {
    /// `snapshot` is the one that they were found in.
    pub fn new(Problems { found, gaps, basis }: Problems, snapshot: &Snapshot) -> Self {
        let kept = |Problem { entry, health, status, message }: Problem| {
            Some((snapshot.look_up_key(&entry.kind, &entry.key).ok()??.clone(), health, status, message))
        };
        Self { found: found.into_iter().filter_map(kept).collect(), gaps, basis }
    }

    pub fn found(&self) -> impl Iterator<Item = Problem<'_>> {
        self.found.iter().map(|(entry, health, status, message)| Problem {
            entry,
            health: *health,
            status: status.clone(),
            message: message.clone(),
        })
    }
}
