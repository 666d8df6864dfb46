//! Takes pods off the changed nodes, and lets their controllers replace them.

use std::cmp::Reverse;
use std::rc::Rc;

use qd_model::kubernetes::{Effect, STATEFUL_SET};

use super::Simulation;
use super::waiting::Waiting;
use crate::nodes::cluster::Cluster;
use crate::nodes::snapshot::StoredPod;
use crate::nodes::what_if::controllers::{is_daemon, is_owned_by};
use crate::nodes::what_if::displacement::{evicts_after, why_displaced, why_unwelcome};
use crate::nodes::what_if::explanation::{joined, refused_by};
use crate::nodes::what_if::record::{Cause, PodFate};
use crate::nodes::what_if::scenario::unreachable;

impl<'s> Simulation<'s> {
    /// Takes off their nodes the pods that must go, and lists those that the drain is to evict.
    pub(super) fn apply_node_changes(&mut self, before: &Cluster<'s>, mut touched: Vec<StoredPod<'s>>) {
        // The least important pods are the first to leave a node that shrinks.
        touched.sort_by_cached_key(|(entry, pod)| (is_daemon(entry), pod.shape.priority, Reverse(entry.meta.created)));
        touched.retain(|(entry, _)| !self.is_gone(entry));
        let (unreachable, mut displaced) = (unreachable(Effect::NoExecute), Vec::new());
        for stored @ (entry, pod) in touched {
            let Some(old) = before.node_of(pod).map(|node| &before.nodes[node]) else { continue };
            let is_evicted = self.scenario.evicted.contains(&entry.key)
                || self.scenario.drained.contains(old.name) && !is_daemon(entry);
            let cause = match self.cluster.node_of(pod).map(|node| &self.cluster.nodes[node]) {
                None => Cause::NodeRemoved,
                Some(_) if self.scenario.lost.contains(old.name) => Cause::NodeLost,
                Some(new) => match why_displaced(old, new, stored) {
                    Some(cause) => cause,
                    None if is_evicted => {
                        self.evictions.push(stored);
                        continue;
                    }
                    None => {
                        let is_cordoned = new.summary.unschedulable && !old.summary.unschedulable && !is_daemon(entry);
                        let reason = why_unwelcome(old, new, pod);
                        self.unwelcome.extend((is_cordoned || reason.is_some()).then_some((stored, reason)));
                        continue;
                    }
                },
            };
            if cause == Cause::NodeLost && !is_daemon(entry) && evicts_after(&pod.shape, &unreachable).is_none() {
                self.count_loss(stored, true);
                self.record(stored, PodFate::Stuck, cause, "It tolerates an unreachable node for good.");
            } else {
                self.take_off(stored);
                displaced.push((stored, cause));
            }
        }
        displaced.into_iter().for_each(|(stored, cause)| self.replace(stored, cause));
    }

    pub(super) fn take_off(&mut self, stored: StoredPod<'s>) {
        self.cluster.remove(stored.1);
        self.admission.release(stored.1);
        self.count_loss(stored, true);
    }

    /// Lets the controller of a pod that has gone create another, and queues that.
    pub(super) fn replace(&mut self, stored @ (entry, _): StoredPod<'s>, cause: Cause) {
        let reason: Rc<str> = match cause {
            Cause::Tainted(seconds @ 1..) => format!("It tolerates the taint for {seconds} s.").into(),
            _ => Rc::default(),
        };
        if is_daemon(entry) {
            let why = match cause {
                Cause::Unselected => "Its daemon set would no longer select the node.",
                _ => "It belongs to its node.",
            };
            self.record(stored, PodFate::Stops, cause, joined(&reason, why));
        } else if entry.meta.owner.is_none() {
            self.record(stored, PodFate::Lost, cause, joined(&reason, "No controller would replace it."));
        } else if cause == Cause::NodeLost && is_owned_by(entry, STATEFUL_SET) {
            self.awaited.push(stored);
        } else {
            match self.controllers.replace(stored, &mut *self.admission) {
                Ok(incoming) => self.queue.push(Waiting::new(stored, cause, reason, incoming)),
                Err(refusal) => self.record(stored, PodFate::Refused, cause, refused_by(&refusal)),
            }
        }
    }
}
