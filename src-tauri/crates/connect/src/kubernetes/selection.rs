//! A [`Query`] in the terms of the API server's lists and watches.

use qd_model::kubernetes::SECRET;
use qd_model::{Operator, Requirement, is_dns_label, is_label_key, is_label_name};

use crate::query::Field;
use crate::{Extent, Query};

/// The part of `query` that is sent. Label selectors have no escapes, so a condition that their syntax cannot express
/// is left out, and the subscriber gets more than it asked for.
pub(super) fn served(query: &Query) -> Query {
    let mut query = query.clone();
    query.namespace.take_if(|namespace| !is_dns_label(namespace));
    query.labels.0.retain(is_expressible);
    query.extent = match query.extent {
        Extent::WithSecrets if query.kind != SECRET => Extent::Usual,
        // Subscribers check what they are sent against the query, so they need the fields that it reads.
        Extent::Metadata if query.fields.iter().any(|(field, _)| *field != Field::Name) => Extent::Usual,
        extent => extent,
    };
    query
}

/// The `labelSelector` and `fieldSelector` parameters of a [`served`] query, where they are not empty.
pub(super) fn parameters(query: &Query) -> Vec<(&'static str, String)> {
    let fields: Vec<_> =
        query.fields.iter().map(|(field, value)| format!("{}={}", field.path(), escaped(value))).collect();
    let both = [("labelSelector", query.labels.to_string()), ("fieldSelector", fields.join(","))];
    both.into_iter().filter(|(_, selector)| !selector.is_empty()).collect()
}

fn is_expressible(Requirement { key, operator, values }: &Requirement) -> bool {
    is_label_key(key)
        && match operator {
            Operator::In | Operator::NotIn => !values.is_empty() && values.iter().all(|value| is_label_name(value)),
            Operator::Exists | Operator::DoesNotExist => true,
            Operator::Gt | Operator::Lt | Operator::Unknown => false,
        }
}

/// As `EscapeValue` in apimachinery's `fields` package.
fn escaped(value: &str) -> String {
    value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=")
}
