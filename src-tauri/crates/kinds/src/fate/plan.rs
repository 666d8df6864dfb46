//! What Review says, and adds, when a party is created or deleted, be it a cluster.yaml or a FateCluster.

use qd_model::kubernetes::NAMESPACE;
use qd_model::{Cell, NoteLevel, Object, Snapshot};
use qd_spec::plan::Plan;
use serde_json::json;

use super::party::Party;

/// Creates the party's namespace first if it is missing, since neither KubeFATE nor the operator does.
pub(super) fn ensure_namespace(party: &Party, snapshot: &Snapshot, plan: &mut Plan) {
    let name = &party.namespace;
    if !snapshot.serves(NAMESPACE) || snapshot.look_up(NAMESPACE, "", name).is_err() {
        plan.note(
            NoteLevel::Unchecked,
            format!("The namespace `{name}` must exist already. Whether it does cannot be seen from here."),
        );
    } else if snapshot.lacks(NAMESPACE, "", name) {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        let added = plan.put(Object::named(NAMESPACE.into(), namespace));
        plan.first(added);
    }
}

/// Lists the parties that still route to one that is deleted.
pub(super) fn warn_of_stale_routes(party: &Party, snapshot: &Snapshot, plan: &mut Plan) {
    let routes_here = |other: &Party| {
        let is_other = other.party_id != party.party_id && party.party_id.is_some();
        is_other && other.routes.iter().any(|route| route.party_id() == party.party_id)
    };
    let rows = Party::all(snapshot)
        .filter(|(_, other)| routes_here(other))
        .map(|(entry, other)| [Cell::text(other.title()), Cell::text(&*entry.named_key())]);
    let rows: Vec<_> = plan.seen("Which parties still route to it", rows.collect());
    if !rows.is_empty() {
        plan.note(NoteLevel::Warning, format!("These keep their routes to {}:", party.title())).rows(rows);
    }
}
