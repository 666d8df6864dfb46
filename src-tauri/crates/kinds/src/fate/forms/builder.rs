//! Puts fields at the keys of a cluster spec, and leaves out those that would have no effect there.

use qd_spec::form::{Field, group, number, number_as_string};

use crate::fate::crds::operator_schema;
use crate::fate::party::{Dialect, KeyUsage, PartyDocument, key_usage};

/// A key below some block, and its field. The field's own path is empty.
pub(super) type KeyedField = (&'static str, Field);

/// Builds the fields of one party's form.
pub(super) struct FormBuilder {
    pub party: PartyDocument,
}

impl FormBuilder {
    pub fn is_resource(&self) -> bool {
        self.party.dialect == Dialect::Resource
    }

    /// The operator's schema wants some numbers as text.
    pub fn number_or_text(&self, label: &str) -> Field {
        if self.is_resource() { number_as_string("", label) } else { number("", label) }
    }

    /// The fields that apply. A key that is set stays visible, so that it can be cleared; one that only the operator's
    /// schema has is folded away.
    pub fn fields(&self, block: &str, entries: impl IntoIterator<Item = KeyedField>) -> Vec<Field> {
        let placed = entries.into_iter().filter_map(|(key, field)| {
            let keys = format!("{block}.{key}").trim_matches('.').to_owned();
            let is_read = key_usage(self.party.chart, self.party.version, &keys) != KeyUsage::Ignored;
            let in_schema = self.is_resource() && operator_schema(&keys).is_some();
            let field = match (is_read, in_schema) {
                (true, true) => field,
                (true, false) if !self.is_resource() => field,
                (false, true) => field.rare(),
                _ if self.party.field(&keys).is_stated() => field,
                _ => return None,
            };
            Some(field.under(&self.party.path(&keys).to_string()))
        });
        placed.collect()
    }

    pub fn group(&self, label: &str, block: &str, entries: impl IntoIterator<Item = KeyedField>) -> Option<Field> {
        titled(label, self.fields(block, entries))
    }
}

/// A section or group, unless it would be empty.
pub(super) fn titled(title: &str, fields: Vec<Field>) -> Option<Field> {
    (!fields.is_empty()).then(|| group("", title, fields))
}
