//! Scheduling one workload, from its policy to the warnings about the result.

use qd_model::kubeadmiral::{CLUSTER, GROUP, Placement, Workload, names_override_policy, names_policy, pod_spec_path};
use qd_model::kubernetes::{AnyObject, NODE};
use qd_model::{Labels, Object, Snapshot, from_value};

use super::run::Trace;
use super::unit::Unit;
use super::variation::Variation;
use super::{Decision, Fleet, warnings};

/// Whether the fleet, rather than the connection's own nodes, is where the object would run.
pub fn gets_fleet_preview(object: &Object, snapshot: &Snapshot) -> bool {
    // A user of a fleet's host is often not allowed to list its nodes.
    let nodeless = snapshot.seen(NODE).any(|_| true).map_or_else(|gap| !gap.is_loading(), |has_nodes| !has_nodes);
    snapshot.serves(CLUSTER)
        && object.kind.group() != GROUP
        && (names_policy(&Labels::from(&from_value::<AnyObject>(&object.value).metadata.labels))
            || (nodeless && pod_spec_path(&object.kind).is_some()))
}

impl<'a> Fleet<'a> {
    /// What a scheduling run would decide for the workload now.
    pub fn preview(&self, workload: &'a Workload) -> Decision<'a> {
        let (subject, unit) = match self.subject(workload) {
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
        let decision = Decision { outcome, warnings: Vec::new(), subject, run, overridden };
        Decision { warnings: warnings::about(self, workload, &decision), ..decision }
    }
}
