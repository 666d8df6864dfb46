//! How objects are named: a connection, a kind and a key.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use qd_manifest::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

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
    /// The id for a manifest's `apiVersion` and `kind`.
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

/// One object of one connection.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct Reference {
    pub connection: ConnectionId,
    pub kind: KindId,
    pub key: Key,
}
