//! The result of a preview.

use qd_model::kubeadmiral::{Delivery, OverrideFailure, Placement};

use super::inventory::Subject;
use super::run::Trace;
use super::unit::Unit;
use super::{FleetNote, SchedulingError};

/// A decision with its trace.
pub struct Decision<'a> {
    /// After an error, KubeAdmiral leaves the recorded placement as it is.
    pub outcome: Result<Placement, SchedulingError>,
    pub warnings: Vec<FleetNote>,
    pub(super) subject: Option<Subject<'a>>,
    /// Absent where the run ended before the scheduler saw the workload.
    pub(super) run: Option<(Unit<'a>, Trace<'a>)>,
    /// Absent where the workload names no override policy.
    pub(super) overridden: Option<Delivery>,
}

impl Decision<'_> {
    /// The failed override that keeps every cluster from being sent anything.
    pub fn held_up(&self) -> Option<&OverrideFailure> {
        self.overridden.as_ref()?.held_up()
    }

    /// The placement with the counts that the clusters end up with: those after overrides, and the recorded ones
    /// wherever nothing new is sent.
    pub fn sent(&self) -> Placement {
        let Some(subject) = &self.subject else { return Placement::new() };
        let Some(delivery) = &self.overridden else { return self.outcome.as_ref().unwrap_or(&subject.current).clone() };
        let recorded_whole = subject.record.and_then(|record| record.source.own_replicas(subject.config));
        let kept = |name: &String| Some((name.clone(), subject.sent.get(name)?.or(recorded_whole)));
        if delivery.held_up().is_some() {
            return subject.sent.keys().filter_map(kept).collect();
        }
        let sent = |(name, count): (&String, &Option<i64>)| match delivery.copies.get(name) {
            Some(copy) if copy.replicas != count.or(subject.whole()) => Some((name.clone(), copy.replicas)),
            None if delivery.failures.iter().any(|failure| failure.clusters.contains(name)) => kept(name),
            _ => Some((name.clone(), *count)),
        };
        self.outcome.as_ref().unwrap_or(&subject.current).iter().filter_map(sent).collect()
    }
}
