//! What the checks of a finished run look at.

use qd_model::kubeadmiral::Placement;

use crate::fleet::inventory::Subject;
use crate::fleet::run::Trace;
use crate::fleet::unit::Unit;
use crate::fleet::variation::Variation;
use crate::fleet::{Fleet, SchedulingError};

/// A run that reached the scheduler's stages.
pub(super) struct Run<'r> {
    pub fleet: &'r Fleet<'r>,
    pub subject: &'r Subject<'r>,
    pub unit: &'r Unit<'r>,
    pub trace: &'r Trace<'r>,
    pub outcome: &'r Result<Placement, SchedulingError>,
}

impl Run<'_> {
    /// The outcome with a variation, if it differs from this run's.
    pub fn varied(&self, variation: Variation) -> Option<Result<Placement, SchedulingError>> {
        Some(Trace::of(self.fleet, self.unit, variation).placement(self.unit)).filter(|other| other != self.outcome)
    }
}
