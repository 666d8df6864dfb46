//! Evicts and places pods until the cluster settles, and follows those that are preempted.

use std::cmp::Reverse;

use qd_model::Entry;
use qd_model::kubernetes::Pod;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulation;
use super::waiting::Waiting;
use crate::nodes::eviction_notes;
use crate::nodes::placer::Eviction;
use crate::nodes::resident::{NewPod, is_up};
use crate::nodes::snapshot::known;
use crate::nodes::victims::{self, Preemption, Victim, VictimFate};
use crate::nodes::what_if::explanation::joined;
use crate::nodes::what_if::record::{Cause, PodFate, Pods, Record};

impl<'s> Simulation<'s> {
    /// Evicts and schedules until nothing more happens. A budget that holds the drain lets go as replacements start.
    pub(super) fn settle(&mut self) {
        loop {
            for stored in std::mem::take(&mut self.evictions) {
                if self.is_gone(stored.0) {
                    continue;
                }
                if self.budgets.try_eviction(&stored.1.shape, is_up(stored)) {
                    self.take_off(stored);
                    self.replace(stored, Cause::Evicted);
                } else {
                    self.evictions.push(stored);
                }
            }
            self.queue.extend(self.unplaced.extract_if(.., |pod| pod.depends_on_others()));
            if !self.schedule() {
                return;
            }
        }
    }

    /// Tries every queued pod, in the scheduler's order. Returns whether any was placed.
    fn schedule(&mut self) -> bool {
        let mut queue = std::mem::take(&mut self.queue);
        queue.sort_by_cached_key(|Waiting { stored: (entry, pod), .. }| {
            (Reverse(pod.shape.priority), pod.node.is_some(), entry.meta.created)
        });
        // Where the pods are too many to score one by one, those that are alike go together.
        let (mut batches, mut positions) = (Vec::<Vec<_>>::new(), FxHashMap::default());
        let keeps_order = queue.len() <= self.scored_sorts;
        for pod in queue {
            let position =
                if keeps_order { None } else { Some(*positions.entry(pod.likeness()).or_insert(batches.len())) };
            match position.and_then(|position| batches.get_mut(position)) {
                Some(batch) => batch.push(pod),
                None => batches.push(vec![pod]),
            }
        }
        let (recorded, mut evicted) = (self.records.len(), Vec::new());
        batches.into_iter().for_each(|batch| self.schedule_alike(batch, &mut evicted));
        let has_placed = self.records.len() > recorded;
        if !evicted.is_empty() {
            let preemption = victims::follow(&mut self.cluster, &mut *self.admission, evicted, |_| true);
            self.notes.extend(eviction_notes::all(self.cluster.snapshot, &preemption, self.placer.chance));
            self.record_victims(&preemption);
        }
        has_placed
    }

    /// Places pods that the scheduler cannot tell apart, and adds the pods that they preempt to `evicted`.
    fn schedule_alike(&mut self, mut pods: Vec<Waiting<'s>>, evicted: &mut Vec<Eviction<'s>>) {
        if self.scored_sorts > 0 && !self.placer.is_exhausted() {
            self.scored_sorts -= 1;
        } else {
            let hosts = self.dealer.deal(&mut self.cluster, pods.iter().map(|waiting| &waiting.pod));
            pods.drain(..hosts.len()).zip(hosts).for_each(|(pod, node)| self.record_start(pod, node));
            if !pods.first().is_some_and(|next| self.may_preempt(&next.pod)) {
                return self.unplaced.extend(pods);
            }
        }
        let mut pods = pods.into_iter();
        while let Some(waiting) = pods.next() {
            if self.placer.is_exhausted() {
                // Counting it as started keeps its workload from being called down on no evidence.
                self.untried += 1;
                self.count_start(waiting.stored);
            } else if let Some(placed) = self.placer.place(&mut self.cluster, &waiting.pod) {
                evicted.extend(placed.evicted);
                self.record_start(waiting, placed.node);
            } else {
                return self.unplaced.extend([waiting].into_iter().chain(pods));
            }
        }
    }

    fn may_preempt(&self, pod: &NewPod) -> bool {
        let priority = self.cluster.priority_of(&pod.incoming.pod.shape);
        !priority.never_preempts && self.cluster.groups.iter().any(|group| group.priority < priority.value)
    }

    /// Records the pods that were preempted. One that this simulation had placed loses its earlier record.
    pub(super) fn record_victims(&mut self, preemption: &Preemption) {
        let victims: Vec<_> = preemption.victims.iter().filter(|victim| victim.fate != VictimFate::Stops).collect();
        if victims.is_empty() {
            return;
        }
        let names: FxHashSet<_> = victims.iter().map(|victim| (&*victim.namespace, &*victim.name)).collect();
        let name_of = |entry: &'s Entry| (&*entry.meta.namespace, &*entry.meta.name);
        let stored = known::<Pod>(self.cluster.snapshot).filter(|(entry, _)| names.contains(&name_of(entry)));
        let stored: FxHashMap<_, _> = stored.map(|pod| (name_of(pod.0), pod)).collect();
        let is_overtaken = |record: &Record<'s>| {
            record.to.is_some() && record.entry().is_some_and(|entry| names.contains(&name_of(entry)))
        };
        self.records.retain(|record| !is_overtaken(record));
        for Victim { namespace, name, node, fate, to, reason, link, .. } in victims {
            let (to, reason) = (to.as_deref(), joined(&format!("Preempted on {node}."), reason).trim_end().into());
            let fate = match fate {
                VictimFate::Lost => PodFate::Lost,
                VictimFate::Refused => PodFate::Refused,
                VictimFate::Pending => PodFate::Pending,
                VictimFate::Moves => PodFate::Moves,
                VictimFate::Unknown | VictimFate::Stops => PodFate::Stops,
            };
            // Any other is a pod that a rollout has just started, and the notes on preemption name it.
            let Some(&pod) = stored.get(&(&**namespace, &**name)) else { continue };
            if link.is_some() {
                self.count_loss(pod, true)
            } else {
                self.count_replacement(pod, -1)
            }
            if to.is_some() {
                self.count_start(pod);
            }
            let to = to.and_then(|name| self.cluster.node_named(name));
            self.records.push(Record { pods: Pods::Stored(pod), fate, cause: Cause::Preempted, to, reason });
        }
    }

    fn record_start(&mut self, Waiting { stored, cause, reason, pod }: Waiting<'s>, node: usize) {
        let name = self.cluster.nodes[node].name;
        let (fate, reason) = match stored.1.node.as_deref() {
            _ if self.scenario.lost.contains(name) => {
                (PodFate::Stuck, "A new pod would be sent to a lost node, which it tolerates.".into())
            }
            None => (PodFate::Starts, reason),
            Some(_) if pod.incoming.pod.node.is_some() && cause == Cause::Evicted => {
                (PodFate::Returns, "Its template names the node, which a cordon does not stop.".into())
            }
            Some(old) if old == name && cause == Cause::Evicted => {
                (PodFate::Returns, "It tolerates the cordon.".into())
            }
            Some(old) if old == name => (PodFate::Returns, reason),
            Some(_) => (PodFate::Moves, reason),
        };
        if fate != PodFate::Stuck {
            self.count_start(stored);
        }
        self.records.push(Record { pods: Pods::Stored(stored), fate, cause, to: Some(node), reason });
    }
}
