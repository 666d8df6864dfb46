//! The tables that jobs read.

use serde::{Deserialize, Serialize};

use super::FLOW_TABLE;
use crate::{Meta, Model, ResourceType};

/// What is known of a table. Its rows are never fetched.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FlowTable {
    pub namespace: String,
    pub name: String,
    pub rows: Option<i64>,
    /// The label and the features.
    pub columns: Vec<String>,
    /// The column on which parties match their rows.
    pub id_column: String,
    /// Empty in 1.x, where each job names the label.
    pub label: String,
    /// In 2.x: `dataframe`, which components read, or `table`, which must be transformed first.
    pub data_type: String,
}

impl Model for FlowTable {
    const TYPE: ResourceType = ResourceType::new(FLOW_TABLE, "", "tables", "Tables").verbs(&[]);
    type Summary = Self;

    fn meta(&self) -> Meta {
        Meta { name: self.name.as_str().into(), namespace: self.namespace.as_str().into(), ..Meta::default() }
    }

    fn summary(self) -> Self {
        self
    }
}

/// The arguments of [`UPLOAD`](crate::fate::UPLOAD) on a table. They name the file, so that history holds none of its rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TableUpload {
    pub namespace: String,
    pub name: String,
    pub file: String,
    /// Of the file as it was reviewed.
    pub sha256: String,
    pub id_column: String,
    /// Empty for none.
    pub label: String,
    pub rows: u32,
    pub features: u32,
    /// Columns that hold only words.
    pub left_out: Vec<String>,
    pub missing_values: u32,
    /// Whether a table of this name was there at the review.
    pub replaces: bool,
}
