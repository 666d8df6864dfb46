//! Why an answer may lack a grant: lists that could not be read, and roles that are not there.

use std::collections::BTreeSet;

use qd_model::kubernetes::{CLUSTER_ROLE_BINDING, ROLE_BINDING};
use qd_model::wording::abridged;
use qd_model::{Cell, Incomplete, Note, NoteLevel};

use super::permission::Permission;
use super::rbac::{Binding, Rbac, role_kind};
use super::wording::{self, MOST_ROWS, capped};

/// Which RoleBindings bear on a question. ClusterRoleBindings always do.
#[derive(Clone, Copy)]
pub(super) enum Extent<'a> {
    /// Those of one namespace, or none where it is empty.
    In(&'a str),
    Everywhere,
}

/// The lists of bindings that bear on a question and could not be read.
pub(super) fn unread_bindings(rbac: &Rbac, extent: Extent) -> Vec<Incomplete> {
    let namespaced = match extent {
        Extent::In("") => None,
        Extent::In(namespace) => rbac.unread(ROLE_BINDING, namespace),
        Extent::Everywhere => rbac.unread(ROLE_BINDING, ""),
    };
    rbac.unread(CLUSTER_ROLE_BINDING, "").into_iter().chain(namespaced).collect()
}

/// One note for all the lists that are missing. `what` reads as for [`Note::unchecked`].
pub(super) fn unread_note(what: &str, causes: &[Incomplete]) -> Option<Note> {
    let causes: BTreeSet<_> = causes.iter().map(ToString::to_string).collect();
    (!causes.is_empty())
        .then(|| Note::new(NoteLevel::Unchecked, format!("{what} is not known: {}.", abridged(causes, 4))))
}

/// What keeps these bindings' grants from being all there is, as unchecked notes. With `asked`, only what could
/// allow that counts.
pub(super) fn unchecked_notes<'a>(
    rbac: &'a Rbac<'a>,
    extent: Extent,
    bindings: impl IntoIterator<Item = &'a Binding<'a>>,
    asked: Option<Permission>,
) -> Vec<Note> {
    let (mut unread, mut missing, mut outdated) = (unread_bindings(rbac, extent), Vec::new(), BTreeSet::new());
    for binding in bindings.into_iter().filter(|binding| !binding.subjects.is_empty()) {
        match (rbac.role(binding.role), rbac.unread(role_kind(binding.role), binding.role.0)) {
            (None, Some(cause)) => unread.push(cause),
            (None, None) if rbac.live => {}
            (None, None) => missing.push(binding),
            (Some(role), _) => {
                // A role that a server has seen got its rules from somewhere, perhaps from a role that was not saved.
                let mut saved = role.overwritten.iter().filter(|it| !it.source.meta.uid.is_empty());
                if saved.any(|it| asked.is_none_or(|asked| asked.is_allowed_by(it.rule))) {
                    outdated.insert(binding.role);
                }
            }
        }
    }
    let outdated = outdated.into_iter().map(|role| {
        let role = wording::role(role);
        let text = format!("Whether {role} still has the rules that it was saved with is not known: no role in this folder gives it all of them.");
        Note::new(NoteLevel::Unchecked, text)
    });
    unread_note("What else is granted", &unread).into_iter().chain(missing_note(missing)).chain(outdated).collect()
}

fn missing_note(mut bindings: Vec<&Binding>) -> Option<Note> {
    bindings.sort_by_key(|binding| (binding.role, &binding.entry.key));
    bindings.dedup_by_key(|binding| std::ptr::from_ref(binding.entry));
    let roles: BTreeSet<_> = bindings.iter().map(|binding| wording::role(binding.role)).collect();
    let (allows, it_is) = if roles.len() == 1 { ("allows", "it is") } else { ("allow", "they are") };
    let text = format!("What {} {allows} is not known: {it_is} not in this folder.", abridged(roles, 3));
    let row = |binding: &&Binding| {
        let subjects = abridged(binding.subjects.iter().map(wording::subject), 3);
        vec![
            wording::entry_cell(binding.entry),
            Cell::text(format!("gives {} to {subjects}", wording::role(binding.role))),
        ]
    };
    (!bindings.is_empty())
        .then(|| Note::new(NoteLevel::Unchecked, text).with_rows(capped(bindings.iter().map(row), MOST_ROWS)))
}
