//! A party together with its document, for the forms, the rules and the designer.

use std::ops::Deref;

use qd_manifest::{Edit, Json};
use qd_model::fate::{Cluster, Peering};
use qd_model::from_value;
use serde_json::Value;

use super::{Dialect, Party, SpecField};

/// A cluster.yaml or a FateCluster as it is written, passwords included. It dereferences to its [`Party`].
#[derive(Clone, Debug)]
pub struct PartyDocument {
    party: Party,
    document: Value,
}

impl PartyDocument {
    /// Reads any document, however incomplete.
    pub fn new(document: Value) -> Self {
        let dialect = Dialect::of(&document);
        let mut cluster: Cluster = from_value(document.at(dialect.root()));
        if dialect == Dialect::Resource {
            // Read as written, so that the rules can report a name that is not text.
            cluster.name = SpecField::of(&document, dialect.path("name")).value;
            cluster.namespace = SpecField::of(&document, dialect.path("namespace")).value;
            cluster.peering = Peering::from_annotation(&from_value(&document["metadata"]));
        }
        Self { party: Party::new(cluster, dialect), document }
    }

    /// The whole cluster.yaml or FateCluster.
    pub fn document(&self) -> &Value {
        &self.document
    }

    /// The part of the document that has the keys of a cluster.yaml.
    pub(crate) fn spec(&self) -> &Value {
        self.document.at(self.dialect.root())
    }

    /// The field at the dotted keys of a cluster.yaml.
    pub(crate) fn field(&self, keys: &str) -> SpecField {
        SpecField::of(&self.document, self.path(keys))
    }

    /// Whether the block at these keys has any. One that has loses most of the chart's defaults.
    pub(crate) fn has_block(&self, keys: &str) -> bool {
        self.spec().entries(keys).next().is_some()
    }

    /// As it would be after these edits. One that does not fit the document is left out.
    pub(crate) fn edited(&self, edits: &[Edit]) -> Self {
        let mut document = self.document.clone();
        for edit in edits {
            edit.apply_to(&mut document).ok();
        }
        Self::new(document)
    }
}

impl Deref for PartyDocument {
    type Target = Party;

    fn deref(&self) -> &Party {
        &self.party
    }
}
