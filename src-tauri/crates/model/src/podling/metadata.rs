//! Names, labels and times, which Podling keeps at the top level of an object.

use std::collections::BTreeMap;

use crate::Meta;

/// Labels, annotations, a selector or an environment.
pub type Strings = BTreeMap<String, String>;

/// An RFC 3339 time as seconds since 1970.
pub fn parse_time(text: &str) -> Option<i64> {
    text.parse().ok().map(jiff::Timestamp::as_second)
}

/// The id stands in for a uid, since names repeat.
pub(super) fn meta(id: &str, namespace: &str, name: &str, labels: &Strings, created_at: &str) -> Meta {
    Meta {
        name: name.into(),
        namespace: namespace.into(),
        uid: id.into(),
        labels: labels.iter().map(|(key, value)| (&**key, &**value)).collect(),
        created: parse_time(created_at),
        ..Meta::default()
    }
}
