//! What subjects hold on one side of a change and not on the other, and which of its objects is the cause.

use std::collections::{BTreeMap, BTreeSet};

use qd_model::kubernetes::{PolicyRule, RoleSubject};
use qd_model::{Entry, Incomplete};
use rustc_hash::FxHashMap;

use super::aggregation::{ResolvedRole, Rule};
use super::doubts::{Extent, unread_bindings};
use super::identity::Identity;
use super::permission::Permission;
use super::rbac::{Binding, Rbac, RoleName, role_kind};
use super::risk::{AccessRisk, risks};

/// The position in a transition of each role and binding that it changes, by kind, namespace and name.
pub(super) type Changed<'a> = FxHashMap<(&'a str, &'a str, &'a str), usize>;

/// Subjects that have the same permissions on one side only, because of the same object.
pub(super) struct Difference<'a> {
    /// The object's position in the transition.
    pub change: usize,
    /// Empty where the role is not known.
    pub permissions: Vec<Permission<'a>>,
    pub risks: Vec<AccessRisk>,
    /// Their bindings are all cluster-wide, or none is.
    pub holders: Vec<(&'a RoleSubject, &'a Binding<'a>)>,
    /// Whether a part of a wildcard among the permissions is held on the other side too.
    pub overlaps: bool,
    /// Lists that might show the other side to hold these permissions after all.
    pub unread: Vec<Incomplete>,
}

/// Permissions by the position of the object that they are due to.
type ByCause<'a> = BTreeMap<usize, Vec<Permission<'a>>>;

/// What is held in `own` and not in `other`: the gains if `own` is after the change, and the losses if it is before.
pub(super) fn differences<'a>(own: &'a Rbac<'a>, other: &'a Rbac<'a>, changed: &Changed) -> Vec<Difference<'a>> {
    let changed_bindings =
        other.bindings.iter().filter_map(|binding| Some((position(changed, binding.entry)?, binding)));
    let counterparts: FxHashMap<_, _> = changed_bindings.collect();
    // Thousands of bindings may share a role, so each role is taken apart once.
    let (mut whole_roles, mut changed_roles) = (FxHashMap::default(), FxHashMap::default());
    let mut grouped = BTreeMap::<_, Difference>::new();
    for binding in &own.bindings {
        let (change, confined) = (position(changed, binding.entry), !binding.namespace.is_empty());
        let counterpart = change.and_then(|change| counterparts.get(&change)).filter(|it| it.role == binding.role);
        for subject in binding.subjects {
            let candidates: Vec<(usize, &Vec<_>)> = match change {
                Some(change) if !counterpart.is_some_and(|it| it.subjects.contains(subject)) => {
                    let whole = || permissions_in(own.rules(binding), confined);
                    vec![(change, whole_roles.entry((binding.role, confined)).or_insert_with(whole))]
                }
                _ => {
                    let extra = || role_difference(own, other, binding.role, confined, changed);
                    let by_cause = changed_roles.entry((binding.role, confined)).or_insert_with(extra);
                    by_cause.iter().map(|(change, permissions)| (*change, permissions)).collect()
                }
            };
            for (change, candidates) in candidates {
                let Some(found) = net(own, other, subject, binding, change, candidates) else { continue };
                let unknown_role = found.permissions.is_empty().then_some(binding.role);
                let actions: Vec<_> = found.risks.iter().map(|risk| risk.action.clone()).collect();
                let key = (change, confined, unknown_role, found.overlaps, actions, found.permissions.clone());
                grouped.entry(key).or_insert(found).holders.push((subject, binding));
            }
        }
    }
    grouped.into_values().collect()
}

/// What is left of `candidates` without what the subject holds in `other`, by any binding. `None` if nothing is.
fn net<'a>(
    own: &Rbac,
    other: &Rbac,
    subject: &RoleSubject,
    binding: &Binding,
    change: usize,
    candidates: &[Permission<'a>],
) -> Option<Difference<'a>> {
    let identity = Identity::of(subject);
    let bindings: Vec<_> = other.bindings_of(&identity, binding.namespace).map(|(_, binding)| binding).collect();
    let held: Vec<&PolicyRule> = bindings.iter().flat_map(|binding| other.rules(binding)).map(|it| it.rule).collect();
    let is_held = |permission: &Permission| held.iter().any(|rule| permission.is_allowed_by(rule));
    let permissions: Vec<_> = candidates.iter().copied().filter(|permission| !is_held(permission)).collect();
    let is_unknown = own.role(binding.role).is_none() && !bindings.iter().any(|it| it.role == binding.role);
    if identity.is_unrestricted() || (permissions.is_empty() && !is_unknown) {
        return None;
    }
    let mut parts = held.iter().flat_map(|rule| Permission::all_in(rule));
    let unread_roles = bindings.iter().filter_map(|it| other.unread(role_kind(it.role), it.role.0));
    Some(Difference {
        change,
        risks: risks(&permissions, !binding.namespace.is_empty(), is_held),
        overlaps: parts.any(|part| permissions.iter().any(|permission| permission.includes(&part))),
        unread: unread_bindings(other, Extent::In(binding.namespace)).into_iter().chain(unread_roles).collect(),
        permissions,
        holders: Vec::new(),
    })
}

/// What a role allows in `own` and not in `other`.
fn role_difference<'a>(
    own: &'a Rbac<'a>,
    other: &'a Rbac<'a>,
    name: RoleName<'a>,
    confined: bool,
    changed: &Changed,
) -> ByCause<'a> {
    let Some(role) = own.role(name) else { return ByCause::new() };
    let (itself, counterpart) = (changed.get(&(role_kind(name), name.0, name.1)).copied(), other.role(name));
    let changed_part = |role: &ResolvedRole| role.parts.iter().find_map(|part| position(changed, part));
    let Some(fallback) = itself.or_else(|| changed_part(role)).or_else(|| changed_part(counterpart?)) else {
        return ByCause::new();
    };
    let held = counterpart.map_or(&[][..], |role| &role.rules);
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for rule in &role.rules {
        by_cause.entry(position(changed, rule.source).unwrap_or(fallback)).or_default().push(*rule);
    }
    let extra = by_cause.into_iter().map(|(change, rules)| {
        let mut permissions = permissions_in(&rules, confined);
        permissions.retain(|permission| !held.iter().any(|it| permission.is_allowed_by(it.rule)));
        (change, permissions)
    });
    extra.filter(|(_, permissions)| !permissions.is_empty()).collect()
}

/// In order, and without those that a RoleBinding cannot grant if they are `confined` to one.
fn permissions_in<'a>(rules: &[Rule<'a>], confined: bool) -> Vec<Permission<'a>> {
    let all: BTreeSet<_> = rules.iter().flat_map(|it| Permission::all_in(it.rule)).collect();
    all.into_iter().filter(|permission| !confined || permission.applies_in_a_namespace()).collect()
}

fn position(changed: &Changed, entry: &Entry) -> Option<usize> {
    changed.get(&(&*entry.kind, &*entry.meta.namespace, &*entry.meta.name)).copied()
}
