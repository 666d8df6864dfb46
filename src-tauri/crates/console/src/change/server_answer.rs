//! The server's dry run outranks our own rules, which model one release with its default settings.

use std::collections::{HashMap, HashSet};

use qd_kinds::registry;
use qd_model::kubernetes::{CRD, Crd};
use qd_model::{Cell, ConnectionId, Finding, KindId, Note, NoteLevel, Severity, from_value};
use qd_spec::CheckedBy;
use qd_spec::plan::{Change, note_on_dropped};
use qd_spec::validate::predicts_server;
use serde_json::Value;

use super::check::DryRun;
use crate::connection::Connections;

/// Where a document has passed its dry run, puts what the server did in the place of what our rules foretold.
/// `targets` are the connections that the documents go to.
pub(super) async fn settle(
    connections: &Connections,
    targets: &[ConnectionId],
    change: &mut Change,
    checks: &[DryRun],
    findings: &mut Vec<Finding>,
) {
    let mut accepted = HashMap::new();
    for (planned, checked) in change.steps.iter_mut().zip(checks) {
        let step = &planned.step;
        let (Some(body), Some(answer)) = (step.operation.body(), checked.after()) else { continue };
        if !is_cluster(connections, &step.connection).await {
            continue;
        }
        let sent = step.manifest.as_ref().map_or(&body.value, |manifest| &manifest.value);
        let before = step.operation.before().map_or(&Value::Null, |before| &before.value);
        planned.notes.extend(note_on_dropped(sent, before, answer));
        accepted.extend(planned.document.map(|document| (document, step.kind.clone())));
    }
    // A cluster holds these just as they are written.
    if let [only] = targets
        && is_cluster(connections, only).await
    {
        let stored = change.untouched.iter().filter(|it| it.notes.iter().all(|note| note.level != NoteLevel::Refusal));
        accepted.extend(stored.filter_map(|it| Some((it.document?, it.kind.clone()))));
    }

    let redefined = redefined_kinds(change);
    accepted.retain(|_, kind| is_checked_by_server(kind) && !redefined.contains(kind));
    let is_overruled = |it: &mut Finding| accepted.get(&it.document).is_some_and(|kind| predicts_server(it, kind));
    let errors = findings.extract_if(.., is_overruled).filter(|it| it.severity == Severity::Error);
    let rows: Vec<_> = errors.map(|it| [Cell::text(it.path.to_string()), Cell::text(it.message)]).collect();
    if !rows.is_empty() {
        let text = "This cluster accepts what Quarterdeck's own rules would refuse. Another cluster may not.";
        change.notes.push(Note::new(NoteLevel::Info, text).with_rows(rows));
    }
}

async fn is_cluster(connections: &Connections, id: &ConnectionId) -> bool {
    connections.session(id).await.is_ok_and(|session| session.site().is_cluster())
}

/// The server knows less than we do of a kind that its definition leaves open, such as a FATE cluster.
fn is_checked_by_server(kind: &KindId) -> bool {
    let kind = registry::kind(kind);
    kind.checked_by() != CheckedBy::Rules && kind.schema().is_none()
}

/// The dry run judged objects of these kinds by a definition that the change replaces.
fn redefined_kinds(change: &Change) -> HashSet<KindId> {
    let definitions = change.steps.iter().map(|planned| &planned.step).filter(|step| step.kind == CRD);
    definitions.filter_map(|step| Some(from_value::<Crd>(&step.operation.body()?.value).kind_info()?.id)).collect()
}
