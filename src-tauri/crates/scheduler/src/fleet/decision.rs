//! The result of a preview.

use qd_model::kubeadmiral::Placement;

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
}
