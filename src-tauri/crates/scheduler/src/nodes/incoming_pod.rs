//! The pod that is being scheduled.

use std::collections::HashMap;

use qd_model::Selector;
use qd_model::kubernetes::{ClaimSummary, PodSummary};

/// A pod that looks for a node.
#[derive(Clone)]
pub(super) struct IncomingPod {
    pub pod: PodSummary,
    /// What its ReplicaSet or StatefulSet selects.
    pub controller_selector: Option<Selector>,
    /// The claims that are made with the pod, by name.
    pub new_claims: HashMap<Box<str>, ClaimSummary>,
}
