//! A comparison as the window asks for it and shows it.

use qd_model::{ConnectionId, KindId, Note, Reference};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Error;
use crate::history::StepDiff;

/// What to compare with what.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct CompareRequest {
    /// A folder or a rendering, unless `between` is given.
    pub source: ConnectionId,
    pub target: ConnectionId,
    /// A subfolder of the source. Empty for all of it.
    pub within: String,
    /// For the documents that state none. Empty for the target's own.
    pub namespace: String,
    /// A label selector for the objects that are only in the cluster. It may be empty.
    pub selector: String,
    /// Compares what the two connections hold, field by field. The three fields above are then not read.
    pub between: Option<Between>,
}

/// The namespace or the object that is compared between two connections.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Between {
    /// In the source. Empty for a cluster-wide object.
    pub namespace: String,
    /// Empty for the same as in the source.
    pub target_namespace: String,
    /// With `name`, the one object. `None` for the whole namespace.
    pub kind: Option<KindId>,
    pub name: String,
}

/// What a source can be compared with, and which parts of it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct CompareChoices {
    pub targets: Vec<ConnectionId>,
    pub subfolders: Vec<String>,
}

/// Identifies a finished comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ComparisonId(pub(super) u32);

/// How an object in the files stands to the cluster, in the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Drift {
    Differs,
    /// In the files, and not in the cluster.
    Missing,
    /// In the cluster, and not in the files.
    OnlyThere,
    /// It could not be compared.
    Unknown,
    Same,
}

/// The state of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum CompareView {
    Running { activity: String, percent: u32 },
    Failed { failure: Error },
    Done { summary: CompareSummary },
}

/// The outcome of a whole comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct CompareSummary {
    pub id: ComparisonId,
    pub time: String,
    pub health: qd_model::Health,
    pub headline: String,
    /// One for each [`Drift`], in its order.
    pub counts: Vec<(Drift, u32)>,
    /// Whether it is between two connections, as opposed to files and a cluster.
    pub between: bool,
    /// Where objects that are only in the cluster were looked for, or what is not compared.
    pub scope: String,
    /// What could not be read.
    pub notes: Vec<Note>,
}

/// One row of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ComparedObject {
    /// Its position in the comparison.
    pub id: u32,
    pub drift: Drift,
    pub kind: KindId,
    pub kind_name: String,
    pub namespace: String,
    pub name: String,
    pub file: Option<String>,
    /// The fields that differ, or why it was not compared.
    pub summary: String,
    /// Whether it can be applied, pruned if it is only in the cluster, or copied to the target.
    pub can_apply: bool,
    /// Whether the cluster's values can be written to the files, or it can be copied to the source.
    pub can_take: bool,
}

/// All that is shown of one compared object.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ComparedDetail {
    pub id: u32,
    /// From the cluster's object to the files', with secret values hidden.
    pub diff: StepDiff,
    pub notes: Vec<Note>,
    pub in_source: Option<Reference>,
    pub in_target: Option<Reference>,
}
