//! Subjects, roles and permissions in words and links.

use std::collections::{BTreeMap, BTreeSet};

use qd_model::kubernetes::{PolicyRule, RoleSubject, SERVICE_ACCOUNT};
use qd_model::wording::listed;
use qd_model::{Cell, Entry, Key, KindId};

use super::identity::crowd;
use super::permission::{Permission, Target, VERBS};
use super::rbac::{RoleName, role_kind};

/// The most rows of one sort under a note.
pub(super) const MOST_ROWS: usize = 8;
/// The most lines of permissions under a note.
const MOST_LINES: usize = 24;
const TARGETS_PER_LINE: usize = 8;

/// The first rows, and then one that says how many more there are.
pub(super) fn capped(rows: impl IntoIterator<Item = Vec<Cell>>, most: usize) -> Vec<Vec<Cell>> {
    let mut rows: Vec<_> = rows.into_iter().collect();
    if rows.len() > most {
        let more = rows.split_off(most - 1).len();
        rows.push(vec![Cell::text(format!("and {more} more"))]);
    }
    rows
}

/// `in shop`, or `across the cluster`.
pub(super) fn place(namespace: &str) -> String {
    if namespace.is_empty() { "across the cluster".into() } else { format!("in {namespace}") }
}

/// `ServiceAccount shop/web`.
pub(super) fn subject_name(subject: &RoleSubject) -> String {
    match subject {
        RoleSubject::Group { name } => format!("Group {name}"),
        RoleSubject::User { name } => format!("User {name}"),
        RoleSubject::ServiceAccount { namespace, name } => format!("ServiceAccount {namespace}/{name}"),
    }
}

/// As [`subject_name`], saying whom it stands for where that is a crowd.
pub(super) fn subject(subject: &RoleSubject) -> String {
    let name = subject_name(subject);
    crowd(subject).map_or_else(|| name.clone(), |crowd| format!("{name} ({crowd})"))
}

/// A link where the subject is an object.
pub(super) fn subject_cell(own: &RoleSubject) -> Cell {
    match own {
        RoleSubject::ServiceAccount { namespace, name } => {
            Cell::link(subject(own), SERVICE_ACCOUNT, Key::named(namespace, name))
        }
        _ => Cell::text(subject(own)),
    }
}

/// `RoleBinding shop/readers`, as a link.
pub(super) fn entry_cell(entry: &Entry) -> Cell {
    Cell::link(format!("{} {}", entry.kind.name(), entry.named_key()), entry.kind.clone(), entry.key.clone())
}

/// `ClusterRole view`.
pub(super) fn role(role: RoleName) -> String {
    format!("{} {}", KindId::from(role_kind(role)).name(), Key::named(role.0, role.1))
}

/// As [`role`], as a link.
pub(super) fn role_cell(name: RoleName) -> Cell {
    Cell::link(role(name), role_kind(name), Key::named(name.0, name.1))
}

/// `deployments.apps/scale`, as `qdeck can` takes it.
pub(super) fn resource(group: &str, resource: &str) -> String {
    let (plural, part) = resource.split_at(resource.find('/').unwrap_or(resource.len()));
    match (group, resource) {
        ("*", "*") => "every resource".into(),
        ("", "*") => "every core resource".into(),
        (_, "*") => format!("every resource in {group}"),
        ("", _) => resource.into(),
        _ => format!("{plural}.{group}{part}"),
    }
}

/// `secrets named tls`.
pub(super) fn target(target: &Target) -> String {
    match *target {
        Target::Resource { group, resource: own, name: None } => resource(group, own),
        Target::Resource { group, resource: own, name: Some(name) } => format!("{} named {name}", resource(group, own)),
        Target::Url(url) => url.into(),
    }
}

/// `get, list on pods, services`.
pub(super) fn rule(rule: &PolicyRule) -> String {
    let resources = rule.api_groups.iter().flat_map(|group| rule.resources.iter().map(|own| resource(group, own)));
    let targets = listed(resources.chain(rule.non_resource_urls.iter().cloned()));
    let names = listed(&rule.resource_names);
    let named = if names.is_empty() { names } else { format!(" named {names}") };
    format!("{} on {targets}{named}", verbs(rule.verbs.iter().map(String::as_str)))
}

fn verbs<'a>(verbs: impl IntoIterator<Item = &'a str>) -> String {
    let mut verbs: Vec<_> = verbs.into_iter().collect();
    verbs.sort_by_key(|verb| VERBS.iter().position(|own| own == verb).unwrap_or(VERBS.len()));
    if verbs.contains(&"*") { "every verb".into() } else { verbs.join(", ") }
}

/// Permissions as lines of verbs and targets. Targets with the same verbs share a line, and writes come first.
pub(super) fn lines<'a>(permissions: impl IntoIterator<Item = Permission<'a>>) -> Vec<[String; 2]> {
    let mut by_target = BTreeMap::<_, BTreeSet<_>>::new();
    for permission in permissions {
        by_target.entry(permission.target).or_default().insert(permission.verb);
    }
    let mut by_verbs = BTreeMap::<_, Vec<_>>::new();
    for (own, all) in by_target {
        let only_reads = all.iter().all(|verb| Permission { target: own, verb }.only_reads());
        by_verbs.entry((only_reads, verbs(all))).or_default().push(target(&own));
    }
    let lines = by_verbs.iter().flat_map(|((_, verbs), targets)| {
        targets.chunks(TARGETS_PER_LINE).map(|some| [verbs.clone(), some.join(", ")])
    });
    lines.collect()
}

/// As [`lines`], as the rows of a note.
pub(super) fn permission_rows(permissions: &[Permission]) -> Vec<Vec<Cell>> {
    capped(lines(permissions.iter().copied()).into_iter().map(|line| line.map(Cell::text).into()), MOST_LINES)
}
