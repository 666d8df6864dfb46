//! Records the pods that are still waiting when nothing more can happen.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Simulation;
use crate::nodes::incoming_pod::IncomingPod;
use crate::nodes::what_if::controllers::is_daemon;
use crate::nodes::what_if::dealer::fits_somewhere;
use crate::nodes::what_if::explanation::{NO_NODE_FITS, joined};
use crate::nodes::what_if::record::{Cause, PodFate};

/// How many nodes may be looked at in all to say why pods stay pending.
const EXPLANATION_WORK: usize = 200_000;

impl<'s> Simulation<'s> {
    /// Records the pods that are left waiting, now that nothing more can happen to them.
    pub(super) fn record_the_rest(&mut self) {
        let explainable = (EXPLANATION_WORK / self.cluster.nodes.len().max(1)).max(20);
        let mut explanations = explainable;
        let mut explain = |simulation: &Self, incoming: &IncomingPod| {
            explanations = explanations.saturating_sub(1);
            if explanations > 0 { simulation.why_pending(incoming) } else { NO_NODE_FITS.to_owned() }
        };
        let mut unplaced = std::mem::take(&mut self.unplaced);
        // The first rows of the report are the ones to explain.
        unplaced
            .sort_by_key(|pod| (pod.cause == Cause::Waiting, &pod.stored.0.meta.namespace, &pod.stored.0.meta.name));
        let mut explained = FxHashMap::<_, Rc<str>>::default();
        for pod in unplaced {
            let why = explained.entry(pod.likeness()).or_insert_with(|| explain(self, &pod.pod.incoming).into());
            let reason = Rc::clone(why);
            self.record(pod.stored, PodFate::Pending, pod.cause, reason);
        }
        self.awaited.sort_by_key(|(entry, _)| (&entry.meta.namespace, &entry.meta.name));
        for (position, stored) in std::mem::take(&mut self.awaited).into_iter().enumerate() {
            let (incoming, waits) =
                (self.controllers.like(stored), "Its stateful set waits until the node is deleted.");
            let reason = match position < explainable && !fits_somewhere(&self.cluster, &incoming) {
                true => joined(&self.why_pending(&incoming), waits),
                false => waits.to_owned(),
            };
            self.record(stored, PodFate::Stuck, Cause::NodeLost, reason);
        }
        for stored in std::mem::take(&mut self.evictions) {
            let reason = self.budgets.hold(&stored.1.shape);
            self.record(stored, PodFate::Held, Cause::Evicted, reason);
        }
        for (stored @ (entry, pod), reason) in std::mem::take(&mut self.unwelcome) {
            let Some((resident, node)) = self.cluster.take_stored(pod) else { continue };
            let mut nowhere = None;
            if entry.meta.owner.is_some() && !is_daemon(entry) {
                let incoming = self.controllers.like(stored);
                nowhere = (!fits_somewhere(&self.cluster, &incoming)).then(|| explain(self, &incoming));
            }
            self.cluster.put(resident, node);
            match (nowhere, reason) {
                (Some(why), _) => {
                    self.record(stored, PodFate::Stranded, Cause::Cornered, format!("If replaced: {why}"))
                }
                (None, Some(reason)) => self.record(stored, PodFate::Stranded, Cause::Unwelcome, reason),
                (None, None) => {}
            }
        }
    }
}
