//! Cells that several of KubeAdmiral's kinds show.

use std::collections::BTreeMap;

use qd_model::kubeadmiral::{Expression, FederatedSummary, Term};
use qd_model::{Cell, Entry, Key};

/// The replica path to show counts for. Rows cannot look up a type config, and no default one has another path.
pub(super) const REPLICAS: &str = "spec.replicas";

/// A link to the object that a federated object was made from.
pub(super) fn source_link(federated: &FederatedSummary, entry: &Entry) -> Cell {
    let source = &federated.source;
    Cell::link(&source.name, source.kind.clone(), Key::named(&entry.meta.namespace, &source.name))
}

pub(super) fn yes_or_no(flag: bool) -> Cell {
    Cell::text(if flag { "Yes" } else { "No" })
}

/// The clusters that names, labels and affinity let by, in words.
pub(super) fn clusters<'a>(
    names: impl Iterator<Item = &'a String>,
    selector: &BTreeMap<String, String>,
    affinity: &[Term],
) -> String {
    let labels = selector.iter().map(|(key, value)| format!("{key}={value}"));
    let terms: Vec<_> = affinity.iter().map(term).collect();
    let parts: Vec<_> = names.cloned().chain(labels).chain((!terms.is_empty()).then(|| terms.join(" or "))).collect();
    if parts.is_empty() { "All".to_owned() } else { parts.join(", ") }
}

fn term(term: &Term) -> String {
    let labels = term.match_expressions.iter().map(Expression::on_labels);
    let all = labels.chain(term.match_fields.iter().map(Expression::on_fields));
    all.map(|part| part.map_or("(invalid)".to_owned(), |part| part.to_string())).collect::<Vec<_>>().join(" and ")
}
