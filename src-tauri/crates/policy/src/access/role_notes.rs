//! What Review says of a role besides what its known holders gain and lose.

use std::collections::BTreeMap;

use qd_model::kubernetes::{CLUSTER_ROLE, Role};
use qd_model::wording::abridged;
use qd_model::{Cell, Labels, Note, NoteLevel, Object, from_value};

use super::difference_notes::{Holders, risk_notes};
use super::holders::holders;
use super::rbac::Rbac;
use super::risk::risks;
use super::wording::{self, MOST_ROWS, capped};
use crate::transition::ObjectChange;

/// Followed by the name of a built-in role, the label that adds a ClusterRole to it.
const AGGREGATE_TO: &str = "rbac.authorization.k8s.io/aggregate-to-";

/// A role that nobody holds grants nothing yet, but this is the moment to see what it would.
pub(super) fn unheld_note(change: &ObjectChange, before: &Rbac, after: &Rbac) -> Option<Note> {
    let (namespace, name) = (&*change.namespace, &*change.name);
    if holders(after, namespace, name).grants.subjects > 0 {
        return None;
    }
    let mut added = after.role((namespace, name))?.permissions_beyond(before.role((namespace, name)));
    added.retain(|permission| namespace.is_empty() || permission.applies_in_a_namespace());
    let mut dangers = risks(&added, !namespace.is_empty(), |_| false);
    dangers.retain(|risk| risk.level == NoteLevel::Danger);
    let actions = abridged(dangers.iter().map(|risk| &risk.action), 5);
    let nobody = if after.live { "Nobody holds this role yet" } else { "No binding in this folder gives this role" };
    let note = Note::new(NoteLevel::Warning, format!("{nobody}. Whoever is given it could {actions}."));
    (!dangers.is_empty()).then(|| note.with_rows(dangers.iter().map(|risk| [Cell::text(risk.why)])))
}

/// A label adds a ClusterRole to `view`, `edit` or `admin` even where the folder does not hold those.
pub(super) fn built_in_notes(change: &ObjectChange, before: &Rbac, after: &Rbac) -> Vec<Note> {
    let names = ["view", "edit", "admin"].into_iter();
    let absent: Vec<_> =
        names.filter(|name| !after.live && change.kind == CLUSTER_ROLE && after.role(("", name)).is_none()).collect();
    let added_to = |side: &Option<Object>, name: &str| {
        let role = side.as_ref().map(|object| from_value::<Role>(&object.value));
        let is_labelled =
            |role: &Role| Labels::from(&role.metadata.labels).get(&format!("{AGGREGATE_TO}{name}")) == Some("true");
        role.is_some_and(|role| is_labelled(&role))
    };
    let mut notes = Vec::new();
    for (own, other, is_gain) in [
        ((after, &change.after), (before, &change.before), true),
        ((before, &change.before), (after, &change.after), false),
    ] {
        let mut by_permissions = BTreeMap::<_, Vec<_>>::new();
        for name in absent.iter().filter(|name| added_to(own.1, name)) {
            let held = other.0.role(("", &change.name)).filter(|_| added_to(other.1, name));
            let permissions =
                own.0.role(("", &change.name)).map(|role| role.permissions_beyond(held)).unwrap_or_default();
            by_permissions.entry(permissions).or_default().push(*name);
        }
        for (permissions, names) in by_permissions.into_iter().filter(|(permissions, _)| !permissions.is_empty()) {
            let who = format!("Whoever holds the built-in role {}", abridged(names, 3).replace(" and ", " or "));
            let to = Holders { who, ending: "s", place: "where they hold it".into(), confined: true };
            let (level, verb) = if is_gain { (NoteLevel::Info, "gains") } else { (NoteLevel::Warning, "loses") };
            if is_gain {
                notes.extend(risk_notes(&to, &risks(&permissions, false, |_| false)));
            }

            let text = format!("{} {verb} these permissions, by aggregation.", to.who);
            notes.push(Note::new(level, text).with_rows(wording::permission_rows(&permissions)));
        }
    }
    notes
}

/// Rules that are written into an aggregated role do not last.
pub(super) fn overwritten_note(change: &ObjectChange, after: &Rbac) -> Option<Note> {
    let listed_before =
        change.before.as_ref().map(|object| from_value::<Role>(&object.value).rules).unwrap_or_default();
    let role = after.role((&change.namespace, &change.name))?;
    let added = role.overwritten.iter().filter(|it| !listed_before.contains(it.rule));
    let rows = capped(added.map(|it| vec![Cell::text(wording::rule(it.rule))]), MOST_ROWS);
    let text = "This role is aggregated, so the cluster replaces these rules with those of the roles that it selects.";
    (!rows.is_empty()).then(|| Note::new(NoteLevel::Warning, text).with_rows(rows))
}
