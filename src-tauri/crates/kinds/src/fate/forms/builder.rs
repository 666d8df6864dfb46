//! Puts fields at the keys of a cluster spec, and leaves out those that would have no effect there.

use qd_spec::form::{Field, group, number, number_as_string};

use crate::fate::cluster::{ClusterSpec, Dialect};
use crate::fate::keys::{Reading, reading};
use crate::fate::shape;

/// A key below some block, and its field. The field's own path is empty.
pub(super) type Line = (&'static str, Field);

pub(super) struct Sheet {
    pub party: ClusterSpec,
}

impl Sheet {
    pub fn is_resource(&self) -> bool {
        self.party.dialect == Dialect::Resource
    }

    /// The operator's schema wants some numbers as text.
    pub fn number_or_text(&self, label: &str) -> Field {
        if self.is_resource() { number_as_string("", label) } else { number("", label) }
    }

    /// The lines that apply. A key that is set stays in sight, so that it can be cleared; one that only the operator's
    /// schema has is folded away.
    pub fn fields(&self, block: &str, lines: impl IntoIterator<Item = Line>) -> Vec<Field> {
        let placed = lines.into_iter().filter_map(|(key, field)| {
            let keys = format!("{block}.{key}").trim_matches('.').to_owned();
            let is_read = reading(self.party.chart, self.party.version, &keys) != Reading::Ignored;
            let in_schema = self.is_resource() && !shape::in_cluster_spec(&keys).is_null();
            let field = match (is_read, in_schema) {
                (true, true) => field,
                (true, false) if !self.is_resource() => field,
                (false, true) => field.rare(),
                _ if self.party.slot(&keys).is_stated() => field,
                _ => return None,
            };
            Some(field.under(&self.party.path(&keys).to_string()))
        });
        placed.collect()
    }

    pub fn group(&self, label: &str, block: &str, lines: impl IntoIterator<Item = Line>) -> Option<Field> {
        titled(label, self.fields(block, lines))
    }
}

/// A section or group, unless it would be empty.
pub(super) fn titled(title: &str, fields: Vec<Field>) -> Option<Field> {
    (!fields.is_empty()).then(|| group("", title, fields))
}
