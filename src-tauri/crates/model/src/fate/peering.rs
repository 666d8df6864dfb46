//! What a federation needs to know of a party and upstream has no field for. It travels in the party's own document:
//! under a key that the charts ignore, or in an annotation, since the operator erases keys that it does not know.

use qd_manifest::{Edit, FieldPath};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cluster::Dialect;
use super::federation::PeeringCard;

pub(super) const NOTES_KEY: &str = "quarterdeck";
const ANNOTATION: &str = "quarterdeck/federation";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Notes {
    /// Where other parties reach this one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub address: String,
    /// Parties reached through address translation, so that the route's port need not be their node port.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub nat_peers: Vec<u32>,
    /// Parties that other organisations run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub peers: Vec<PeeringCard>,
}

impl Notes {
    pub(super) fn read(document: &Value) -> Self {
        let notes = match Dialect::of(document) {
            Dialect::File => Self::deserialize(&document[NOTES_KEY]),
            Dialect::Resource => {
                serde_json::from_str(document["metadata"]["annotations"][ANNOTATION].as_str().unwrap_or_default())
            }
        };
        notes.unwrap_or_default()
    }

    pub fn write(&self, dialect: Dialect) -> Edit {
        let notes = serde_json::to_value(self).unwrap_or_default();
        match dialect {
            Dialect::File => Edit::set(FieldPath::of(NOTES_KEY), notes),
            Dialect::Resource => Edit::set(FieldPath::of("metadata.annotations").key(ANNOTATION), notes.to_string()),
        }
    }
}
