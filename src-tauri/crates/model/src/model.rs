//! The trait that every typed object implements.

use qd_manifest::FieldPath;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::summary::AnySummary;
use crate::{Dependency, KindInfo, Meta, Verb, from_value};

/// The fields that we read of one kind's objects. Give every field a default, and read it with [`from_value`].
pub trait Model: DeserializeOwned + Default + 'static {
    const TYPE: ResourceType;
    /// The field that holds another whole object, whose secrets are this one's too.
    const TEMPLATE: Option<&str> = None;
    /// The field that holds the pod which the kind runs. It is empty for a Pod, which is its own template.
    const POD_TEMPLATE: Option<&str> = None;
    /// Whether the kind exists to hold secrets. kubectl's copy of such an object is hidden even if it holds none now.
    const IS_SECRET: bool = false;
    /// The field whose secrets are stored in base64, and decoded when they are revealed.
    const BASE64_SECRETS: Option<&str> = None;
    /// The fields of `spec` that the server assigns unless someone chooses them. [`Self::portable`] removes them.
    const ASSIGNED_UNLESS_CHOSEN: &[&str] = &[];
    /// What the store keeps of each object for rules, previews and dashboards: the model itself, less, or nothing.
    type Summary: Send + Sync + 'static;

    fn meta(&self) -> Meta;

    fn summary(self) -> Self::Summary;

    /// The other objects that it refers to. They make up the index behind [`crate::Entries::referring_to`].
    fn dependencies(&self) -> Vec<Dependency> {
        Vec::new()
    }

    /// The fields that hold secrets: hidden on screen, left out of snapshots, never stored plain.
    fn secret_fields(_document: &Value) -> Vec<FieldPath> {
        Vec::new()
    }

    /// Removes what the server assigned to this one object, such as a Service's address. Metadata is done already.
    fn portable(document: Value) -> Value {
        document
    }

    /// Makes a portable document consistent again, once the fields that someone chose have been put back.
    fn restorable(document: Value) -> Value {
        document
    }

    /// Whether a document without a uid has so many of the server's defaults that it must be a copy of a stored object.
    fn has_server_defaults(_document: &Value) -> bool {
        false
    }
}

/// How a kind is named and served, where no server says so.
#[derive(Clone, Copy, Debug)]
pub struct ResourceType {
    pub id: &'static str,
    /// Empty outside Kubernetes.
    pub api_version: &'static str,
    /// Lower case, as on a command line: `statefulsets`.
    pub plural: &'static str,
    /// Plural, for headings: `Stateful sets`.
    pub title: &'static str,
    pub namespaced: bool,
    short_name: Option<&'static str>,
    verbs: &'static [Verb],
}

impl ResourceType {
    /// A namespaced kind that can be created, updated and deleted.
    pub(crate) const fn new(
        id: &'static str,
        api_version: &'static str,
        plural: &'static str,
        title: &'static str,
    ) -> Self {
        let verbs = &[Verb::Create, Verb::Update, Verb::Delete];
        Self { id, api_version, plural, title, namespaced: true, short_name: None, verbs }
    }

    pub(crate) const fn cluster_wide(self) -> Self {
        Self { namespaced: false, ..self }
    }

    pub(crate) const fn short_name(self, name: &'static str) -> Self {
        Self { short_name: Some(name), ..self }
    }

    pub(crate) const fn verbs(self, verbs: &'static [Verb]) -> Self {
        Self { verbs, ..self }
    }

    /// The kind as a connection would serve it.
    pub fn info(&self) -> KindInfo {
        KindInfo {
            short_names: self.short_name.into_iter().map(str::to_owned).collect(),
            verbs: self.verbs.to_vec(),
            ..KindInfo::new(self.id, self.api_version, self.plural, self.namespaced)
        }
    }
}

/// A [`Model`] as the catalog lists it, for callers that have only a kind's id and a document.
pub(crate) struct KnownType {
    pub resource: ResourceType,
    pub template: Option<&'static str>,
    pub pod_template: Option<&'static str>,
    pub meta: fn(&Value) -> Meta,
    pub summary: fn(&Value) -> (Meta, Vec<Dependency>, AnySummary),
    pub secret_fields: fn(&Value) -> Vec<FieldPath>,
    pub is_secret: bool,
    pub base64_secrets: Option<&'static str>,
    pub assigned_unless_chosen: &'static [&'static str],
    pub portable: fn(Value) -> Value,
    pub restorable: fn(Value) -> Value,
    pub has_server_defaults: fn(&Value) -> bool,
}

impl KnownType {
    pub const fn of<M: Model>() -> Self {
        Self {
            resource: M::TYPE,
            template: M::TEMPLATE,
            pod_template: M::POD_TEMPLATE,
            meta: |document| from_value::<M>(document).meta(),
            summary: |document| {
                let model = from_value::<M>(document);
                (model.meta(), model.dependencies(), AnySummary::new(model.summary()))
            },
            secret_fields: M::secret_fields,
            is_secret: M::IS_SECRET,
            base64_secrets: M::BASE64_SECRETS,
            assigned_unless_chosen: M::ASSIGNED_UNLESS_CHOSEN,
            portable: M::portable,
            restorable: M::restorable,
            has_server_defaults: M::has_server_defaults,
        }
    }
}
