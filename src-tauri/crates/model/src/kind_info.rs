//! A kind as a connection serves it.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{KindId, PrinterColumn};

/// A write that a connection takes for a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Verb {
    Create,
    Update,
    Delete,
}

/// A kind as a connection serves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct KindInfo {
    pub id: KindId,
    /// Empty outside Kubernetes.
    pub api_version: String,
    /// Lower case, as on a command line: `deployments`.
    pub plural: String,
    pub short_names: Vec<String>,
    pub namespaced: bool,
    pub verbs: Vec<Verb>,
    /// Whether discovery or a definition gives it the `scale` subresource.
    #[serde(skip)]
    pub scalable: bool,
    /// From the kind's CustomResourceDefinition.
    #[serde(skip)]
    pub printer_columns: Vec<PrinterColumn>,
}

impl KindInfo {
    /// A kind that can be created, updated and deleted.
    pub fn new(id: impl Into<KindId>, api_version: &str, plural: &str, namespaced: bool) -> Self {
        Self {
            id: id.into(),
            api_version: api_version.to_owned(),
            plural: plural.to_owned(),
            short_names: Vec::new(),
            namespaced,
            verbs: vec![Verb::Create, Verb::Update, Verb::Delete],
            scalable: false,
            printer_columns: Vec::new(),
        }
    }

    /// Whether a word on a command line means this kind: `pods`, `pod`, `po`, `deployments.apps`.
    pub fn answers_to(&self, word: &str) -> bool {
        let (name, group) = word.split_once('.').unwrap_or((word, self.id.group()));
        let mut names = [&*self.plural, self.id.name()].into_iter().chain(self.short_names.iter().map(String::as_str));
        group == self.id.group() && names.any(|known| known.eq_ignore_ascii_case(name))
    }
}
