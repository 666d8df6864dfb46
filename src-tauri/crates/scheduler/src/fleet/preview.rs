//! Scheduling one workload, from its policy to the warnings about the result.

use qd_model::kubeadmiral::{CLUSTER, Federation, Placement, Workload, names_override_policy, pod_spec_path};
use qd_model::kubernetes::NODE;
use qd_model::{Object, Snapshot, catalog};

use super::run::Trace;
use super::unit::Unit;
use super::variation::Variation;
use super::{Decision, Fleet, warnings};

/// Whether the fleet, rather than the connection's own nodes, is where the object would run. On a host with no nodes,
/// KubeAdmiral makes a record of every new workload.
pub fn gets_fleet_preview(object: &Object, snapshot: &Snapshot) -> bool {
    // A user of a fleet's host is often not allowed to list its nodes.
    let nodeless = snapshot.seen(NODE).any(|_| true).map_or_else(|gap| !gap.is_loading(), |has_nodes| !has_nodes);
    let is_federated =
        || Federation::new(snapshot).is_federated(&object.kind, &catalog::meta(&object.kind, &object.value));
    snapshot.serves(CLUSTER) && ((nodeless && pod_spec_path(&object.kind).is_some()) || is_federated())
}

impl<'a> Fleet<'a> {
    /// What a scheduling run would decide for the workload now.
    pub fn preview(&self, workload: &'a Workload) -> Decision<'a> {
        let (mut subject, unit) = match self.subject(workload) {
            Ok(subject) => {
                let unit = Unit::new(self, &subject);
                (Some(subject), unit)
            }
            Err(error) => (None, Err(error)),
        };
        let (outcome, run) = match unit {
            Ok(Some(unit)) => {
                let trace = Trace::of(self, &unit, Variation::default());
                (trace.placement(&unit), Some((unit, trace)))
            }
            Ok(None) => (Ok(Placement::new()), None),
            Err(error) => (Err(error), None),
        };
        let overridden = subject
            .as_ref()
            .filter(|_| names_override_policy(&workload.labels))
            .map(|subject| self.deliver(subject, outcome.as_ref().unwrap_or(&subject.current)));
        if let Some(subject) = subject.as_mut().filter(|_| overridden.as_ref().is_some_and(|it| it.held_up().is_some()))
        {
            self.count_as_reported(subject);
        }
        let decision = Decision { outcome, warnings: Vec::new(), subject, run, overridden };
        Decision { warnings: warnings::about(self, workload, &decision), ..decision }
    }
}
