//! What an object's annotations say about following: which objects go wherever a workload goes.

use qd_manifest::Json;
use serde::Deserialize;
use serde_json::Value;

use super::annotations::{DISABLE_FOLLOWING, FOLLOWERS};
use crate::{KindId, Readable};

/// An object's part in following, besides what its pods refer to.
#[derive(Clone, Debug, PartialEq)]
pub struct Following {
    /// The kinds and names in its followers annotation, or why that cannot be read.
    pub named: Readable<Vec<(KindId, String)>>,
    /// Whether it refuses to follow any workload.
    pub disabled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    group: String,
    kind: String,
    name: String,
}

impl Following {
    /// Parses an object's `metadata.annotations`.
    pub fn read(annotations: &Value) -> Self {
        let named = |Named { group, kind, name }| {
            (KindId::from(if group.is_empty() { kind } else { format!("{kind}.{group}") }), name)
        };
        let listed = serde_json::from_str::<Option<Vec<Named>>>(annotations[FOLLOWERS].stated("").unwrap_or("null"));
        Self {
            named: listed.map(|all| all.into_iter().flatten().map(named).collect()).map_err(|error| error.to_string()),
            disabled: annotations[DISABLE_FOLLOWING] == "true",
        }
    }
}
