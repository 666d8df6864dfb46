//! Where a kind's objects are on the server.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use qd_manifest::Json;
use qd_model::{Key, KindInfo};
use serde_json::Value;
use url::form_urlencoded;

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Resource {
    pub info: KindInfo,
    pub watchable: bool,
}

impl Resource {
    /// The same kind in the version that a document is written in, if it states one.
    pub fn in_version(mut self, api_version: Option<&str>) -> Self {
        if let Some(version) = api_version {
            self.info.api_version = version.to_owned();
        }
        self
    }

    pub fn prefix(&self) -> String {
        prefix(&self.info.api_version)
    }

    /// With no namespace, the objects of all.
    pub fn collection_path(&self, namespace: &str) -> String {
        if self.info.namespaced && !namespace.is_empty() {
            format!("{}/namespaces/{}/{}", self.prefix(), escaped(namespace), self.info.plural)
        } else {
            format!("{}/{}", self.prefix(), self.info.plural)
        }
    }

    pub fn object_path(&self, key: &Key) -> Result<String> {
        let (namespace, name) = split(key);
        // Without a name the path would be the collection's, and a delete there removes every object.
        if ["", ".", ".."].contains(&name) || self.info.namespaced == namespace.is_empty() {
            return Err(Error::not_found(format!("\"{key}\" does not name a {}.", self.info.id.name())));
        }
        Ok(format!("{}/{}", self.collection_path(namespace), escaped(name)))
    }
}

pub(super) fn prefix(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escaped(group), escaped(version)),
        None => format!("/api/{}", escaped(api_version)),
    }
}

pub(super) fn key_of(object: &Value) -> Key {
    let metadata = object.at("metadata");
    Key::named(metadata.text("namespace"), metadata.text("name"))
}

/// A key's namespace and name.
pub(super) fn split(key: &Key) -> (&str, &str) {
    key.split_once('/').unwrap_or(("", key))
}

/// `path` with these parameters as its query.
pub(super) fn with_query(path: &str, parameters: &[(&str, &str)]) -> String {
    format!("{path}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish())
}

/// Percent-encodes one segment of a path.
pub(super) fn escaped(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED)
}
