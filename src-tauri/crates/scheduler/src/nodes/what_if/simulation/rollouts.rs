//! Rolls out the workloads that a scenario scales or gives new requests.

use std::rc::Rc;

use qd_model::wording::counted;

use super::Simulation;
use crate::nodes::what_if::explanation::refused_by;
use crate::nodes::what_if::record::{Cause, PodFate, Pods, Record};
use crate::nodes::workload::Workload;
use crate::nodes::{notes, rollout, to_u32};

impl<'s> Simulation<'s> {
    pub(super) fn roll_out(&mut self, workload: &Workload<'s>) {
        self.keep_admission_doubts();
        let outcome = rollout::simulate(&mut self.cluster, workload, &mut *self.admission);
        // New pods are counted before old ones stop, since a rollout that runs short says so itself.
        let started = outcome.started.len() as i64;
        self.budgets.change(&workload.incoming_pod(0).pod.shape, started);
        if let Some(id) = self.id_of(workload) {
            self.availability.change(id, started, started, workload.replaces_pods);
        }
        let reason = if workload.replaces_pods { "The rollout replaces it." } else { "Scaled down." };
        for stored in outcome.stopped {
            self.count_loss(stored, false);
            self.record(stored, PodFate::Stops, Cause::Rollout, reason);
        }
        self.record_victims(&outcome.preemption);
        let mut hosts: Vec<_> = outcome.started.into_iter().map(|(_, node)| node).collect();
        hosts.sort_unstable();
        let mut rows: Vec<_> = hosts
            .chunk_by(PartialEq::eq)
            .map(|same| (same.len() as i64, PodFate::Starts, Some(same[0]), String::new()))
            .collect();
        if outcome.pending > 0 {
            let mut prepared = workload.clone();
            prepared.prepare(&mut *self.admission).ok();
            let incoming = prepared.incoming_pod(prepared.ordinals().start + workload.replicas - outcome.pending);
            rows.push((outcome.pending, PodFate::Pending, None, self.why_pending(&incoming)));
        }
        rows.extend(outcome.refusal.map(|refusal| (outcome.refused, PodFate::Refused, None, refused_by(&refusal))));
        let meta = Rc::new(workload.meta.clone());
        for (count, fate, to, reason) in rows.into_iter().filter(|(count, ..)| *count > 0) {
            let pods = Pods::New { workload: Rc::clone(&meta), count: to_u32(count) };
            self.records.push(Record { pods, fate, cause: Cause::Rollout, to, reason: reason.into() });
        }
        if outcome.not_replaced > 0 {
            let (name, old) = (&workload.meta.name, counted(outcome.not_replaced, "old pod"));
            self.notes.push(notes::warning(format!("The rollout of {name} would stall with {old} left.")));
        }
        self.notes.extend(outcome.notes);
    }
}
