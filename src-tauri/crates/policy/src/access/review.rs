//! Review's check of a change to roles and bindings: who gains what, and who loses what.

use qd_model::kubernetes::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING, Role, RoleBinding};
use qd_model::{Incomplete, Object, from_value};

use super::aggregation::Aggregation;
use super::difference::{Changed, differences};
use super::difference_notes::{gain_notes, loss_notes, most_serious};
use super::rbac::{READS, Rbac};
use super::role_notes::{built_in_notes, overwritten_note, unheld_note};
use super::unchecked::{Extent, unread_bindings, unread_note};
use crate::transition::{Check, Consequence, ObjectChange, Read, Transition};

/// Says what a change to a role or a binding gives and takes away.
pub const CHECK: Check = Check { reads, consequences };

fn reads(change: &ObjectChange) -> Vec<Read> {
    if !affects_access(change) {
        return Vec::new();
    }
    let kinds = if change.kind == CLUSTER_ROLE_BINDING { &[CLUSTER_ROLE, CLUSTER_ROLE_BINDING] } else { READS };
    let read =
        |kind: &&str| if change.namespace.is_empty() { Read::all(kind) } else { Read::within(kind, &change.namespace) };
    kinds.iter().map(read).collect()
}

/// False for other kinds, and for an edit that leaves all that the authorizer reads as it was.
fn affects_access(change: &ObjectChange) -> bool {
    fn differs<T: PartialEq>(change: &ObjectChange, part: impl Fn(&Object) -> T) -> bool {
        change.before.as_ref().map(&part) != change.after.as_ref().map(&part)
    }
    match &*change.kind {
        ROLE => differs(change, |object| from_value::<Role>(&object.value).rules),
        CLUSTER_ROLE => differs(change, |object| {
            let role = from_value::<Role>(&object.value);
            (role.rules, role.aggregation_rule, role.metadata.labels)
        }),
        ROLE_BINDING | CLUSTER_ROLE_BINDING => differs(change, |object| {
            let binding = from_value::<RoleBinding>(&object.value);
            (binding.role_ref, binding.subjects)
        }),
        _ => false,
    }
}

fn consequences(transition: &Transition) -> Vec<Consequence> {
    let relevant: Vec<_> = transition.changes.iter().enumerate().filter(|(_, change)| affects_access(change)).collect();
    if relevant.is_empty() {
        return Vec::new();
    }
    let changed: Changed = relevant.iter().map(|(at, it)| ((&*it.kind, &*it.namespace, &*it.name), *at)).collect();

    let read = |snapshot, was_filled: &dyn Fn(&str) -> bool| {
        Rbac::with(snapshot, transition.live, Aggregation::Computed { was_filled })
    };
    let before = read(&transition.before, &|_| false);
    let after = read(&transition.after, &|name| before.role(("", name)).is_some_and(|role| role.is_filled));
    let (gains, losses) = (differences(&after, &before, &changed), differences(&before, &after, &changed));

    let mut consequences = Vec::new();
    for (at, change) in relevant {
        let [gains, losses] = [&gains, &losses].map(|all| all.iter().filter(|it| it.change == at).collect::<Vec<_>>());
        let mut notes = most_serious(&gains, "gain", |gain| gain_notes(gain, &after));
        notes.extend(most_serious(&losses, "lose", |loss| loss_notes(loss, &before)));
        let unread = unread_holders(change, &after);
        if let Some(note) = unread_note("Who gains or loses access", &unread) {
            notes.push(note);
        } else {
            let unread: Vec<_> = gains.iter().chain(&losses).flat_map(|it| it.unread.iter().cloned()).collect();
            notes.extend(unread_note("Whether other bindings grant the same", &unread));
        }
        if change.kind == ROLE || change.kind == CLUSTER_ROLE {
            notes.extend(built_in_notes(change, &before, &after));
            if notes.is_empty() {
                notes.extend(unheld_note(change, &before, &after));
            }
            notes.extend(overwritten_note(change, &after));
        }
        consequences.extend(notes.into_iter().map(|note| Consequence { change: at, note }));
    }
    consequences
}

/// The lists without which nobody can tell whom a changed object concerns.
fn unread_holders(change: &ObjectChange, rbac: &Rbac) -> Vec<Incomplete> {
    let others = match &*change.kind {
        ROLE => Vec::from_iter(rbac.unread(ROLE_BINDING, &change.namespace)),
        CLUSTER_ROLE => unread_bindings(rbac, Extent::Everywhere),
        _ => Vec::new(),
    };
    rbac.unread(&change.kind, &change.namespace).into_iter().chain(others).collect()
}
