//! What KubeAdmiral's scheduler would decide for a workload, oddities included.

mod filter;
mod inventory;
mod matching;
mod replicas;
mod report;
mod run;
mod score;
mod select;
#[cfg(test)]
mod tests;
mod unit;
mod views;
mod warnings;

pub use inventory::{Fleet, KINDS, Settings};
pub use report::Report;
pub use unit::{Failure, FailureCode};
pub use views::*;
pub use warnings::FleetWarning;

use qd_model::kubeadmiral::{Placement, Workload};

use inventory::Subject;
use run::{Trace, Variation};
use unit::Unit;

/// A decision with its trace.
pub struct Decision<'a> {
    /// After a failure, KubeAdmiral leaves the recorded placement as it is.
    pub outcome: Result<Placement, Failure>,
    pub warnings: Vec<FleetWarning>,
    subject: Option<Subject<'a>>,
    /// Absent where the run ended before the scheduler saw the workload.
    run: Option<(Unit<'a>, Trace<'a>)>,
}

impl<'a> Fleet<'a> {
    pub fn preview(&self, workload: &'a Workload) -> Decision<'a> {
        let (subject, unit) = match self.subject(workload) {
            Ok(subject) => {
                let unit = Unit::new(self, &subject);
                (Some(subject), unit)
            }
            Err(failure) => (None, Err(failure)),
        };
        let (outcome, run) = match unit {
            Ok(Some(unit)) => {
                let trace = Trace::of(self, &unit, Variation::default());
                (trace.placement(&unit), Some((unit, trace)))
            }
            Ok(None) => (Ok(Placement::new()), None),
            Err(failure) => (Err(failure), None),
        };
        let decision = Decision { outcome, warnings: Vec::new(), subject, run };
        Decision { warnings: warnings::about(self, workload, &decision), ..decision }
    }
}
