//! What the journal stores about each step of a change.

use qd_model::step::{Body, Operation, Step};
use qd_model::{ClusterIdentity, ConnectionId, Finding, Key, KindId, Link, catalog, may_hold_secret, secret_fields};
use qd_spec::plan::{Planned, StepState};
use rusqlite::types::Type as SqlType;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use crate::{Error, Result};

/// Identifies a change in the journal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct ChangeId(pub(super) String);

impl ChangeId {
    pub(crate) fn new() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }
}

impl std::fmt::Display for ChangeId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// What a step does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum StepVerb {
    Create,
    Update,
    Delete,
    Action,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Label {
    pub verb: StepVerb,
    pub title: String,
    pub namespace: String,
    #[serde(default)]
    pub name: String,
    /// The file that the step writes, in a folder.
    #[serde(default)]
    pub file: Option<String>,
}

impl Label {
    pub fn of(planned: &Planned, file: Option<String>) -> Self {
        let Step { kind, operation, .. } = &planned.step;
        let (verb, word) = match operation {
            Operation::Create { .. } => (StepVerb::Create, "create"),
            Operation::Update { .. } => (StepVerb::Update, "update"),
            Operation::Delete { .. } => (StepVerb::Delete, "delete"),
            Operation::Action { name, .. } => (StepVerb::Action, name.as_str()),
        };
        let object = operation.body().or(operation.before()).map(|body| &body.value).or(planned.target.as_ref());
        let meta = object.map(|value| catalog::meta(kind, value)).unwrap_or_default();
        let word: String = word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
        // Podling's prune is about every kind, though its step must name one.
        let is_prune = matches!(operation, Operation::Action { name, .. } if name == qd_model::podling::PRUNE);
        let subject = if is_prune { String::new() } else { format!("{} {}", kind.name(), meta.name) };
        let title = format!("{} {subject}", word.replace('-', " ")).trim_end().to_owned();
        Self { verb, title, namespace: meta.namespace.to_string(), name: meta.name.into(), file }
    }
}

/// The part of a step that lists show. It holds names and no values, and is stored plain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub connection: ConnectionId,
    /// For when the connection is no longer listed.
    pub connection_name: String,
    /// Steps of format 1 have none, and neither do those outside Kubernetes.
    #[serde(default)]
    pub cluster: Option<ClusterIdentity>,
    /// The kubeconfig user that the step was sent as.
    #[serde(default)]
    pub user: Option<String>,
    pub live: bool,
    pub kind: KindId,
    pub key: Option<Key>,
    pub uid: String,
    /// For a step that creates an object again, the uid that it had before.
    #[serde(default)]
    pub former_uid: Option<String>,
    /// Whether the step comes from applying files.
    #[serde(default)]
    pub from_files: bool,
    pub label: Label,
    pub state: StepState,
    /// Whether the step deletes or evicts its object.
    pub removes: bool,
    /// Whether it takes a finalizer off an object that is being deleted. The server accepts no new one then.
    #[serde(default)]
    pub lets_go: bool,
    /// Whether someone else had removed the object already.
    #[serde(default)]
    pub was_gone: bool,
    /// Whether it is an action that failed after it had begun to write.
    #[serde(default)]
    pub is_partial: bool,
    /// Whether the connection noted how to reverse it. Without that, an action cannot be undone.
    #[serde(default)]
    pub has_receipt: bool,
    /// The workloads that an action writes, whose health is the step's too.
    #[serde(default)]
    pub workloads: Vec<Link>,
    pub job: Option<Link>,
    pub message: Option<String>,
    pub refusals: Vec<Finding>,
}

impl Entry {
    /// The object's namespace. In a folder, a document that states none is in `default`.
    pub fn namespace(&self) -> &str {
        let is_implied = self.label.namespace.is_empty() && !self.live && catalog::is_namespaced(&self.kind);
        if is_implied { "default" } else { &self.label.namespace }
    }
}

/// The part that is sealed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bodies {
    pub step: Step,
    pub after: Option<Body>,
    /// See [`qd_connect::Outcome::receipt`].
    #[serde(default)]
    pub receipt: Option<Value>,
}

impl Bodies {
    /// Looks only at contents. Keys are left out, since a file path such as `secrets/` makes nothing secret.
    pub(super) fn may_hold_secret(&self) -> Result<bool> {
        let Self { step, after, receipt } = self;
        let objects: Vec<_> = step.operation.before().into_iter().chain(step.operation.body()).chain(after).collect();
        let arguments = if let Operation::Action { arguments, .. } = &step.operation { Some(arguments) } else { None };
        let reversed = step.restores.as_ref().map(|restored| &restored.receipt);
        let text = encode(&(&objects, &step.manifest, arguments, receipt, reversed))?;
        Ok(catalog::is_secret(&step.kind)
            || may_hold_secret(&text)
            || objects.iter().any(|body| !secret_fields(&step.kind, &body.value).is_empty()))
    }
}

pub(super) fn encode(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|cause| Error::failed(format!("Cannot record the change: {cause}")).with_source(cause))
}

pub(super) fn decode<T: DeserializeOwned>(json: &str) -> rusqlite::Result<T> {
    serde_json::from_str(json)
        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(0, SqlType::Text, cause.into()))
}
