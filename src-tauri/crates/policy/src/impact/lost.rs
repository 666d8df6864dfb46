//! Those that lose an object, a key or a port that they refer to.

use std::collections::BTreeMap;

use qd_model::kubernetes::{
    CLAIM, CLUSTER_ROLE, GATEWAY, NAMESPACE, POD_KINDS, ROLE, ROUTES, SERVICE_ACCOUNT, STATEFUL_SET, Service,
};
use qd_model::{Dependency, Entry, Note, NoteLevel, Part, Purpose};

use super::edits::{Edit, Edits};
use super::effects::{Effect, has_part};
use super::graph::{Graph, is_built_in};
use super::users::{User, Users, gathered, referrers};
use super::wording::{distinct, note, part, unchecked};
use crate::{Consequence, Read};

pub(super) fn reads(edit: &Edit) -> Vec<Read> {
    match (&edit.before, &edit.after) {
        (Some(_), None) if edit.kind() == NAMESPACE => across_namespaces().map(Read::all).collect(),
        // The check of access tells who loses what with a role.
        (Some(_), None) if [ROLE, CLUSTER_ROLE].contains(&edit.kind()) => Vec::new(),
        (Some(_), None) => referrers(edit.kind(), edit.namespace()),
        (Some(before), Some(after)) if loses_part(before, after) => referrers(edit.kind(), edit.namespace()),
        _ => Vec::new(),
    }
}

/// The kinds that can need an object of another namespace.
fn across_namespaces() -> impl Iterator<Item = &'static str> {
    ROUTES.into_iter().chain([GATEWAY])
}

fn loses_part(before: &Entry, after: &Entry) -> bool {
    let keys = before.data_keys().into_iter().flat_map(|keys| &keys.0);
    let service = before.summary::<Service>();
    let ports = service
        .iter()
        .flat_map(|service| &service.ports)
        .flat_map(|port| port.port.map(Part::Port).into_iter().chain([Part::PortName(port.name.as_str().into())]));
    keys.cloned().map(Part::Key).chain(ports).any(|part| has_part(after, &part) == Some(false))
        || service.is_some_and(|service| service.is_alias)
}

pub(super) fn consequences(edits: &Edits, after: &Graph) -> Vec<Consequence> {
    let mut found = Vec::new();
    for edit in edits.all.iter().filter(|edit| !reads(edit).is_empty()) {
        let Some(old) = &edit.before else { continue };
        let (mut users, thing) = match &edit.after {
            None if edit.kind() == NAMESPACE => {
                (of_namespace(edit.name.2, after), "something in this namespace".into())
            }
            None => (Users::of(after, edit.name, |_| true), format!("this {}", old.kind.name())),
            Some(new) => {
                let is_lost = |it: &Dependency| {
                    it.part
                        .as_ref()
                        .is_some_and(|it| (has_part(old, it), has_part(new, it)) == (Some(true), Some(false)))
                };
                (Users::of(after, edit.name, is_lost), String::new())
            }
        };
        users.found.retain(|user| !moves_on(user, edits));
        let notes = if is_built_in(edit.kind(), edit.name.2) && edit.is_delete() {
            made_again(edit, &users.found).into_iter().collect()
        } else {
            notes(edit, &thing, users.found)
        };
        let what = if notes.is_empty() { "Whether anything uses it" } else { "Whether anything else uses it" };
        found.extend(notes.into_iter().chain(unchecked(what, &users.gaps)).map(|note| edit.says(note)));
    }
    found
}

fn of_namespace<'a>(namespace: &str, after: &Graph<'a>) -> Users<'a> {
    if !after.ended_namespaces.contains(namespace) {
        return Users::default();
    }
    let mut gaps = Vec::new();
    let lists = across_namespaces().map(|kind| after.snapshot.seen(kind).reporting(|gap| gaps.push(gap)));
    let entries = lists.flatten().map(|entry| &**entry);
    let found = gathered(after, entries, |_, it| it.namespace.as_deref() == Some(namespace));
    Users { found, gaps }
}

/// Whether only the old pods of a workload use it, and the same change replaces them.
fn moves_on(user: &User, edits: &Edits) -> bool {
    user.head.workload().is_some_and(|workload| !workload.rolls_by_hand)
        && edits.of_entry(user.head).is_some()
        && !user.head.dependencies.iter().any(|own| user.uses.contains(&own))
}

/// One note for each way in which users are hit. `thing` is empty where keys or ports are lost.
fn notes(edit: &Edit, thing: &str, users: Vec<User>) -> Vec<Note> {
    let mut by_effect: BTreeMap<Effect, Vec<User>> = BTreeMap::new();
    for user in users {
        // A reference that is needed decides, and a `subPath` mount has one beside it.
        let worst = user.uses.iter().map(|it| (it.optional, Effect::of(it))).min();
        let Some((_, mut effect)) = worst else { continue };
        if edit.kind() == CLAIM && user.head.kind == STATEFUL_SET && !names_claim(user.head, edit.name.2) {
            effect.lost = "It stays Terminating until its pod is gone. The next pod gets a new, empty claim.";
        }
        by_effect.entry(effect).or_default().push(user);
    }
    let said = |(effect, users): (Effect, Vec<User>)| {
        let parts = users.iter().flat_map(|user| &user.uses).filter_map(|it| it.part.as_ref());
        let thing = if thing.is_empty() { format!("the removed {}", distinct(parts.map(part))) } else { thing.into() };
        let text = format!("{} {thing}. {}", subject(&users, "uses", "use"), effect.lost);
        note(effect.level, text, users.iter().map(|user| user.row(edit.namespace())))
    };
    by_effect.into_iter().map(said).collect()
}

fn names_claim(workload: &Entry, claim: &str) -> bool {
    workload.dependencies.iter().any(|it| it.kind == CLAIM && it.name() == Some(claim))
}

fn made_again(edit: &Edit, users: &[User]) -> Option<Note> {
    let running =
        users.iter().filter(|user| user.pods > 0 && user.uses.iter().any(|it| it.purpose == Purpose::Account));
    let rows: Vec<_> = running.map(|user| user.row(edit.namespace())).collect();
    let text =
        "The cluster makes this account again, but refuses the tokens of its running pods until they are renewed.";
    (edit.kind() == SERVICE_ACCOUNT && !rows.is_empty())
        .then(|| note(NoteLevel::Warning, text.into(), rows.into_iter()))
}

/// "Deployment `web` uses" or "3 workloads use".
pub(super) fn subject(users: &[User], singular: &str, plural: &str) -> String {
    if let [user] = users {
        let (kind, _, name) = user.name();
        return format!("{} `{name}` {singular}", kind.split('.').next().unwrap_or(kind));
    }
    let are_workloads = users.iter().all(|user| POD_KINDS.contains(&&*user.head.kind));
    format!("{} {} {plural}", users.len(), if are_workloads { "workloads" } else { "objects" })
}
