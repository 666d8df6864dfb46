//! A change that has been planned and checked, and waits for the user.

use std::collections::BTreeMap;

use qd_model::helm::Mask;
use qd_model::{ClusterIdentity, ConnectionId, Finding, Reference};
use qd_spec::plan::{Change, Choices, Intent};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::check::DryRun;
use super::consequences::Consequences;
use super::files::Files;
use crate::history::{ChangeId, Label};

/// Identifies an open review.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct ReviewId(String);

impl ReviewId {
    pub(super) fn new() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }
}

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Intents(Vec<Intent>),
    Files(Files),
    Undo(ChangeId),
    Continue(ChangeId),
}

/// A change that is planned and checked, and waits for the user.
pub(super) struct Proposal {
    pub id: ReviewId,
    pub title: Option<String>,
    pub subject: Subject,
    pub choices: Choices,
    pub change: Change,
    /// The cluster that each connection led to.
    pub clusters: BTreeMap<ConnectionId, ClusterIdentity>,
    /// One for each step, as are `checks` and `owners`.
    pub labels: Vec<Label>,
    pub checks: Vec<DryRun>,
    pub consequences: Consequences,
    /// The workload to edit instead of a pod that it controls.
    pub owners: Vec<Option<(Reference, String)>>,
    /// What our own rules find in the saved text.
    pub findings: Vec<Finding>,
    /// The values of a release that its objects must not show.
    pub mask: Mask,
}
