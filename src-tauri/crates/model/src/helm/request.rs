//! What Helm is asked to do with a release.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// The names of a release's actions.
pub const UPGRADE: &str = "upgrade";
pub const ROLL_BACK: &str = "roll-back";
pub const UNINSTALL: &str = "uninstall";

/// The arguments of an action on a release. It holds values, so it has no `Debug`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    /// The revision that was the latest when the user asked.
    pub from: Option<u32>,
    /// For a rollback, the revision to go back to.
    pub to: u32,
    /// For an upgrade, all the values that the release is to have.
    pub values: Map<String, Value>,
    pub chart: ChartSource,
    pub keeps_history: bool,
    pub forces_conflicts: bool,
    /// The uid of the latest revision's Secret at the review. Helm is not run once another has taken its place.
    pub reviewed_uid: String,
    /// The digests of the objects that the review rendered, but for those that differ at each rendering.
    pub digests: BTreeSet<String>,
    /// How many objects it rendered.
    pub object_count: usize,
    /// The release before and after as Review showed it, with its secrets masked.
    pub difference: [String; 2],
}

/// Where an upgrade takes its chart from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ChartSource {
    /// The copy in the latest revision.
    #[default]
    Stored,
    /// `REPOSITORY/CHART` or an address. With no version, Helm takes the newest.
    Published {
        reference: String,
        version: String,
    },
    Folder {
        path: PathBuf,
    },
}

impl Request {
    /// As the arguments of a step.
    pub fn arguments(&self) -> Value {
        serde_json::to_value(self).unwrap_or_else(|_| json!({}))
    }
}
