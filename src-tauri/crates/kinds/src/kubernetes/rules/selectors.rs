//! Label selectors and node selectors.

use qd_manifest::Json;

use super::syntax::Syntax;
use super::{Field, RANGE, metadata};

pub(crate) fn label_selector<'a>(holder: &Field<'a>, keys: &'a str) {
    holder.given(keys).inspect(labels_and_expressions);
}

pub(crate) fn labels_and_expressions(selector: &Field) {
    metadata::labels(selector, "matchLabels");
    for expression in selector.items("matchExpressions") {
        requirement(&expression);
        expression.each("values", Syntax::LabelValue);
    }
}

/// Only a `binding` term's values must be valid label values.
pub(crate) fn node_term(term: &Field, binding: bool) {
    for expression in term.items("matchExpressions") {
        requirement(&expression);
        if binding {
            expression.each("values", Syntax::LabelValue);
        }
    }
    for expression in term.items("matchFields") {
        expression.get("key").among(&["metadata.name"]);
        expression.get("operator").among(&["In", "NotIn"]);
        single_value(&expression);
        expression.each("values", Syntax::Subdomain);
    }
}

fn requirement(expression: &Field) {
    expression.required_text("key", Syntax::QualifiedName);
    expression.require(&["operator"]);
    values_of_operator(expression);
}

/// Checks that there are as many values as the operator takes.
pub(crate) fn values_of_operator(expression: &Field) {
    match expression.stated("operator") {
        Some("In" | "NotIn") => expression.require(&["values"]),
        Some(operator @ ("Exists" | "DoesNotExist")) => {
            expression.filled("values").inspect(|values| values.refuse(&format!("with the operator `{operator}`")));
        }
        Some("Gt" | "Lt") => single_value(expression),
        _ => {}
    }
}

fn single_value(expression: &Field) {
    if expression.list("values").len() != 1 {
        expression.get("values").report(RANGE, "Exactly one value is needed here.");
    }
}
