//! How objects are named: a connection, a kind and a key.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use crate::Json;
use crate::printer::PrinterColumn;

macro_rules! identifier {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Type)]
        #[serde(transparent)]
        pub struct $name(#[specta(type = String)] Arc<str>);

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.into())
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                *self.0 == **other
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(&self.0)
            }
        }
    };
}

identifier! {
    /// Stays the same from one run to the next.
    ConnectionId
}
identifier! {
    /// `Pod` or `Deployment.apps` for Kubernetes kinds, `system/Kind` for the rest.
    KindId
}
identifier! {
    /// Chosen by the connection; only it may take a key apart.
    Key
}

impl KindId {
    pub fn kubernetes(api_version: &str, kind: &str) -> Self {
        match api_version.split_once('/') {
            Some((group, _)) => format!("{kind}.{group}").into(),
            None => kind.into(),
        }
    }

    /// The kind that a Kubernetes document, or a reference with `apiVersion` and `kind`, states.
    pub fn stated_by(document: &Value) -> Option<Self> {
        document.stated("kind").map(|kind| Self::kubernetes(document.text("apiVersion"), kind))
    }

    /// The kind without its group or system: `Deployment`.
    pub fn name(&self) -> &str {
        let local = self.rsplit('/').next().unwrap_or_default();
        local.split('.').next().unwrap_or_default()
    }

    /// The API group; empty for the core group.
    pub fn group(&self) -> &str {
        self.split_once('.').map_or("", |(_, group)| group)
    }
}

impl Key {
    /// The key of an object that is known by namespace and name.
    pub fn named(namespace: &str, name: &str) -> Self {
        if namespace.is_empty() { name.into() } else { format!("{namespace}/{name}").into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct Reference {
    pub connection: ConnectionId,
    pub kind: KindId,
    pub key: Key,
}

/// A whole object, as a connection delivers it.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub kind: KindId,
    pub key: Key,
    pub value: Value,
}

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
            printer_columns: Vec::new(),
        }
    }

    /// The kind that a CustomResourceDefinition declares, in its stored version.
    pub fn from_crd(crd: &Value) -> Option<Self> {
        let versions = crd.list("spec.versions");
        let version = versions.iter().find(|version| version.flag("storage")).or(versions.first())?;
        let api_version = format!("{}/{}", crd.stated("spec.group")?, version.stated("name")?);
        let id = KindId::kubernetes(&api_version, crd.stated("spec.names.kind")?);
        Some(Self {
            short_names: crd.texts("spec.names.shortNames").map(str::to_owned).collect(),
            printer_columns: version.list("additionalPrinterColumns").iter().map(PrinterColumn::from_crd).collect(),
            ..Self::new(id, &api_version, crd.text("spec.names.plural"), crd.text("spec.scope") != "Cluster")
        })
    }

    /// Whether a word on a command line means this kind: `pods`, `pod`, `po`, `deployments.apps`.
    pub fn answers_to(&self, word: &str) -> bool {
        let (name, group) = word.split_once('.').unwrap_or((word, self.id.group()));
        let mut names = [&*self.plural, self.id.name()].into_iter().chain(self.short_names.iter().map(String::as_str));
        group == self.id.group() && names.any(|known| known.eq_ignore_ascii_case(name))
    }
}
