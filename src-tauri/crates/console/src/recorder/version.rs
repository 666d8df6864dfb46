//! One version of an object, reduced to what people write and with its secrets masked.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use qd_manifest::Json;
use qd_model::kubernetes::managers::ManagedFields;
use qd_model::kubernetes::{ObjectMeta, REVISION_ANNOTATION};
use qd_model::{Key, LAST_APPLIED, RawObject, catalog, editable, masked};
use serde_json::{Value, json};

/// A larger object is not copied, so its changes have no difference.
pub(super) const LARGEST_COPY: usize = 256 << 10;

/// Annotations that only repeat another change, or that are rewritten every few seconds.
const IGNORED_ANNOTATIONS: &[&str] = &[
    LAST_APPLIED,
    REVISION_ANNOTATION,
    "control-plane.alpha.kubernetes.io/leader",
    "deprecated.daemonset.template.generation",
];

/// Keyed at random for each run, so that a fingerprint cannot be used to guess a secret.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// A field manager's last write to an object, by the server's clock.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Write {
    pub manager: Box<str>,
    pub time: i64,
    pub owns_template: bool,
}

/// What is kept of an object until its next change.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub is_deleting: bool,
    /// Differs whenever the object does, in its secret values too.
    pub fingerprint: u64,
    pub writes: Box<[Write]>,
}

/// An object that has just arrived.
pub(super) struct Arrival {
    pub key: Key,
    pub version: Version,
    pub created: Option<i64>,
    /// The masked object.
    pub shown: Value,
    /// `shown` as JSON, unless that is over [`LARGEST_COPY`].
    pub copy: Option<Arc<str>>,
    /// Whether it has values that `shown` does not tell.
    pub hides_values: bool,
    managed: Vec<ManagedFields>,
}

impl Arrival {
    pub fn new(object: &RawObject, namespaced: bool) -> Self {
        let (document, is_secret) = (object.value(), catalog::is_secret(&object.kind));
        let (metadata, managed) = (ObjectMeta::of(&document), ManagedFields::of(&document));
        let written = written_part(&document);
        let mut shown = masked(&object.kind, &written, None);
        if is_secret {
            hide_annotations(&mut shown);
        }
        // A cluster's Secrets arrive without their values, so only the version tells that those have changed.
        let unread = if is_secret { document.text("metadata.resourceVersion") } else { "" };
        let write = |entry: &ManagedFields| {
            let time = entry.time.0.filter(|_| entry.subresource != "status")?;
            Some(Write { manager: entry.manager.as_str().into(), time, owns_template: entry.owns_template() })
        };
        let version = Version {
            namespace: if namespaced { metadata.namespace_or_default() } else { "" }.into(),
            name: metadata.name.as_str().into(),
            uid: metadata.uid.as_str().into(),
            is_deleting: metadata.is_deleting(),
            fingerprint: HASHER.hash_one((written.to_string(), unread, metadata.is_deleting())),
            writes: managed.iter().filter_map(write).collect(),
        };
        Self {
            key: object.key.clone(),
            version,
            created: metadata.creation_timestamp.0,
            hides_values: is_secret || shown != written,
            copy: Some(shown.to_string()).filter(|text| text.len() <= LARGEST_COPY).map(Arc::from),
            shown,
            managed,
        }
    }

    /// The writes that `earlier` did not have yet.
    pub fn writes_since<'a>(&'a self, earlier: &'a Version) -> impl Iterator<Item = &'a Write> {
        let is_known =
            |write: &Write| earlier.writes.iter().any(|it| it.manager == write.manager && it.time == write.time);
        self.version.writes.iter().filter(move |write| !is_known(write))
    }

    /// The managers that own the fields in which it differs from `before`.
    pub fn owners_of_change(&self, before: &Value) -> Vec<String> {
        // Whoever wrote an ignored annotation owns the map, and must not be blamed when its first other entry comes.
        let [before, after] = [before, &self.shown].map(|object| {
            let mut object = object.clone();
            if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
                metadata.entry("annotations").or_insert_with(|| json!({}));
            }
            object
        });
        let name = |entry: &ManagedFields| match &*entry.subresource {
            "" => entry.manager.clone(),
            subresource => format!("{} ({subresource})", entry.manager),
        };
        self.managed.iter().filter(|entry| entry.owns_change(&before, &after)).map(name).collect()
    }
}

fn written_part(document: &Value) -> Value {
    let mut written = editable(document);
    // A list and a watch give these two in different orders, which would show as a difference.
    if let Some(fields) = written.as_object_mut() {
        for key in ["kind", "apiVersion"] {
            if let Some(value) = fields.shift_remove(key) {
                fields.shift_insert(0, key.to_owned(), value);
            }
        }
    }
    if let Some(metadata) = written.get_mut("metadata").and_then(Value::as_object_mut) {
        if let Some(annotations) = metadata.get_mut("annotations").and_then(Value::as_object_mut) {
            annotations.retain(|key, _| !IGNORED_ANNOTATIONS.contains(&key.as_str()));
        }
        metadata.retain(|key, value| key != "annotations" || value.entries("").next().is_some());
    }
    written
}

/// Without a Secret's values, there is no telling which of its annotations repeat one.
fn hide_annotations(secret: &mut Value) {
    if let Some(annotations) = secret.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
        annotations.values_mut().for_each(|value| *value = "(hidden)".into());
    }
    // A list of metadata states these of itself, and not of the Secret.
    if let Some(fields) = secret.as_object_mut() {
        fields.retain(|key, _| key != "apiVersion" && key != "kind");
    }
}
