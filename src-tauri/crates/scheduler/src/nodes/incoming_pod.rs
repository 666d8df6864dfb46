//! The pod that is being scheduled.

use std::collections::HashMap;

use qd_model::Selector;
use qd_model::kubernetes::{ClaimSummary, PodSummary};

/// A pod that needs a node, with what the scheduler would look up about it.
#[derive(Clone)]
pub(super) struct IncomingPod {
    pub pod: PodSummary,
    /// The selector of the pod's controller, for the default topology spread.
    pub controller_selector: Option<Selector>,
    /// Claims that would be created along with the pod, by name.
    pub new_claims: HashMap<Box<str>, ClaimSummary>,
}
