//! Cells that several of KubeAdmiral's kinds show.

use qd_model::kubeadmiral::FederatedSummary;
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
