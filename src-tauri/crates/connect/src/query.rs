//! What a subscription asks for: which objects of a kind, and how much of each.

use qd_model::kubernetes::{EVENT, Event, POD, Pod, SECRET, Secret, TLS_TYPE};
use qd_model::{ColumnPath, Entry, KindId, Selector, Subset};

/// How much of each object is needed. Each extent includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Names, labels and owners.
    Metadata,
    /// The whole object, except for the values of a cluster's Secrets.
    Usual,
    /// The whole object.
    WithSecrets,
}

/// A field that objects are selected by. Both an API server and [`Query::matches`] can read each of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Name,
    NodeName,
    InvolvedKind,
    InvolvedName,
    SecretType,
}

impl Field {
    /// Its name in a field selector.
    pub fn path(self) -> &'static str {
        match self {
            Self::Name => "metadata.name",
            Self::NodeName => "spec.nodeName",
            Self::InvolvedKind => "involvedObject.kind",
            Self::InvolvedName => "involvedObject.name",
            Self::SecretType => "type",
        }
    }

    fn value_in(self, entry: &Entry) -> Option<&str> {
        match self {
            Self::Name => Some(&entry.meta.name),
            Self::NodeName => Some(entry.summary::<Pod>()?.node.as_deref().unwrap_or_default()),
            Self::InvolvedKind => Some(entry.summary::<Event>()?.subject.kind.name()),
            Self::InvolvedName => Some(&entry.summary::<Event>()?.subject.name),
            Self::SecretType => Some(&entry.summary::<Secret>()?.secret_type),
        }
    }
}

/// Some objects of one kind. A kind's id converts into the query for all of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub kind: KindId,
    /// `None` for every namespace.
    pub namespace: Option<String>,
    pub extent: Extent,
    /// Whether each object should come with its row in the server's own table, where the server makes one.
    pub printed: bool,
    /// If there are any, the store keeps what these select as each object's row, in place of all that it usually keeps.
    pub paths: Vec<ColumnPath>,
    pub(crate) labels: Selector,
    /// Each field must have its value.
    pub(crate) fields: Vec<(Field, String)>,
}

impl<K: AsRef<str>> From<K> for Query {
    fn from(kind: K) -> Self {
        let kind = kind.as_ref().into();
        Self {
            kind,
            namespace: None,
            extent: Extent::Usual,
            printed: false,
            paths: Vec::new(),
            labels: Selector::default(),
            fields: Vec::new(),
        }
    }
}

impl Query {
    /// The pods that are bound to a node.
    pub fn pods_on(node: &str) -> Self {
        Self::from(POD).with_field(Field::NodeName, node)
    }

    /// The TLS Secrets, with their values. A server gives no certificate without its key.
    pub fn certificates() -> Self {
        Self::from(SECRET).with_field(Field::SecretType, TLS_TYPE).with_extent(Extent::WithSecrets)
    }

    /// The events of one object. As in kubectl, those of a namespaced object are looked for in its namespace.
    pub fn events_about(kind: &KindId, namespace: &str, name: &str) -> Self {
        let events = Self::from(EVENT).in_namespace(namespace);
        events.with_field(Field::InvolvedKind, kind.name()).with_field(Field::InvolvedName, name)
    }

    /// Only those in this namespace. An empty name stands for all.
    pub fn in_namespace(self, namespace: &str) -> Self {
        Self { namespace: (!namespace.is_empty()).then(|| namespace.to_owned()), ..self }
    }

    /// Only those with this name.
    pub fn named(self, name: &str) -> Self {
        self.with_field(Field::Name, name)
    }

    /// Only those whose labels the selector matches.
    pub fn matching(self, labels: Selector) -> Self {
        Self { labels, ..self }
    }

    /// The same objects, with more or less of each.
    pub fn with_extent(self, extent: Extent) -> Self {
        Self { extent, ..self }
    }

    /// The same objects, with or without the server's own rows.
    pub fn with_printed(self, printed: bool) -> Self {
        Self { printed, ..self }
    }

    /// The same objects, of which only these paths are kept.
    pub fn with_paths(self, paths: Vec<ColumnPath>) -> Self {
        Self { paths, ..self }
    }

    fn with_field(mut self, field: Field, value: &str) -> Self {
        self.fields.push((field, value.to_owned()));
        self
    }

    /// Whether it selects every object of its kind.
    pub fn selects_all(&self) -> bool {
        self.namespace.is_none() && self.labels.is_empty() && self.fields.is_empty()
    }

    /// Which objects of its kind it selects, in a snapshot's terms.
    pub fn subset(&self) -> Subset {
        match (&self.namespace, &self.fields[..]) {
            _ if !self.labels.is_empty() => Subset::Selection,
            (None, []) => Subset::All,
            (Some(namespace), []) => Subset::Namespace(namespace.as_str().into()),
            (None, [(Field::NodeName, node)]) => Subset::Node(node.as_str().into()),
            _ => Subset::Selection,
        }
    }

    /// Whether it selects this entry of its kind.
    pub fn matches(&self, entry: &Entry) -> bool {
        self.namespace.as_ref().is_none_or(|namespace| **namespace == *entry.meta.namespace)
            && self.labels.matches(&entry.meta.labels)
            && self.fields.iter().all(|(field, value)| field.value_in(entry) == Some(value))
    }

    /// Whether its answer is sure to contain the answer to `other`.
    pub fn covers(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.extent >= other.extent
            && self.paths == other.paths
            && (self.namespace.is_none() || self.namespace == other.namespace)
            && self.labels.0.iter().all(|term| other.labels.0.contains(term))
            && self.fields.iter().all(|term| other.fields.contains(term))
    }

    /// Drops the conditions that `other` does not share, so that it covers both. They must be of one kind.
    pub fn widen_to(&mut self, other: &Self) {
        self.extent = self.extent.max(other.extent);
        self.namespace.take_if(|own| other.namespace.as_ref() != Some(own));
        self.labels.0.retain(|term| other.labels.0.contains(term));
        self.fields.retain(|term| other.fields.contains(term));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_covers_those_that_ask_for_no_more() {
        let pods = |namespace, labels: &str| Query::from(POD).in_namespace(namespace).matching(labels.parse().unwrap());
        let widest_first = [
            Query::from(POD).with_extent(Extent::WithSecrets),
            Query::from(POD),
            pods("shop", ""),
            pods("shop", "app=web"),
            pods("shop", "tier,app=web"),
            pods("shop", "tier,app=web").named("web-0"),
            pods("shop", "tier,app=web").named("web-0").with_extent(Extent::Metadata),
        ];
        for (row, one) in widest_first.iter().enumerate() {
            for (column, other) in widest_first.iter().enumerate() {
                assert_eq!(one.covers(other), row <= column, "{one:?} {other:?}");
            }
        }
        assert!(!Query::from(EVENT).covers(&Query::from(POD)) && !pods("shop", "").covers(&pods("bank", "")));

        let mut both = pods("shop", "app=web,tier").named("web-0").with_extent(Extent::Metadata);
        both.widen_to(&pods("bank", "tier"));
        assert_eq!(both, pods("", "tier"));
    }
}
