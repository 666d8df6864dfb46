//! What subjects hold on one side of a change and not on the other, and which of its objects is the cause.

use std::collections::{BTreeMap, BTreeSet};

use qd_model::kubernetes::RoleSubject;
use qd_model::{Entry, Incomplete};
use rustc_hash::FxHashMap;

use super::aggregation::{ResolvedRole, Rule};
use super::identity::Identity;
use super::permission::Permission;
use super::rbac::{Binding, Rbac, RoleName, role_kind};
use super::risk::{AccessRisk, risks};
use super::unchecked::{Extent, unread_bindings};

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
    let changed_bindings = other.bindings.iter().filter_map(|it| Some((position(changed, it.entry)?, it)));
    let counterparts: FxHashMap<_, _> = changed_bindings.collect();
    let mut changed_roles = FxHashMap::default();
    // Thousands of subjects may be in the same situation, so each situation is worked out once.
    let mut situations = BTreeMap::<_, Vec<_>>::new();
    for binding in &own.bindings {
        let (role, confined, change) = (binding.role, !binding.namespace.is_empty(), position(changed, binding.entry));
        let counterpart = change.and_then(|change| counterparts.get(&change)).filter(|it| it.role == role);
        let of_role = || role_difference(own, other, role, confined, changed);
        let role_differs = !changed_roles.entry((role, confined)).or_insert_with(of_role).is_empty();
        for subject in binding.subjects {
            let given_by = change.filter(|_| !counterpart.is_some_and(|it| it.subjects.contains(subject)));
            let Some(identity) = (given_by.is_some() || role_differs).then(|| Identity::of(subject)) else { continue };
            if !identity.is_unrestricted() {
                let held = other.bindings_of(&identity, binding.namespace).into_iter().map(|(_, it)| it.role);
                let situation = (role, confined, given_by, held.collect::<BTreeSet<_>>());
                situations.entry(situation).or_default().push((subject, binding));
            }
        }
    }

    let mut grouped = BTreeMap::<_, Difference>::new();
    for ((role, confined, given_by, held), holders) in situations {
        let candidates = match given_by {
            Some(change) => ByCause::from([(change, permissions_in(own.rules(holders[0].1), confined))]),
            None => changed_roles[&(role, confined)].clone(),
        };
        let unknown_role = (own.role(role).is_none() && !held.contains(&role)).then_some(role);
        let rules: Vec<_> = held.iter().filter_map(|name| other.role(*name)).flat_map(|it| &it.rules).collect();
        let namespaces: BTreeSet<_> = holders.iter().map(|(_, binding)| binding.namespace).collect();
        let unread = namespaces.into_iter().flat_map(|namespace| unread_bindings(other, Extent::In(namespace)));
        let unread: Vec<_> = unread.chain(held.iter().filter_map(|it| other.unread(role_kind(*it), it.0))).collect();
        for (change, candidates) in candidates {
            let found = net(change, candidates, &rules, confined);
            if found.permissions.is_empty() && unknown_role.is_none() {
                continue;
            }
            let actions: Vec<_> = found.risks.iter().map(|risk| risk.action.clone()).collect();
            let alike = (change, confined, unknown_role, found.overlaps, actions, found.permissions.clone());
            let difference = grouped.entry(alike).or_insert(found);
            difference.holders.extend(&holders);
            difference.unread.extend(unread.iter().cloned());
        }
    }
    grouped.into_values().collect()
}

/// What is left of `permissions` without what the `held` rules allow. It has no holders yet.
fn net<'a>(change: usize, mut permissions: Vec<Permission<'a>>, held: &[&Rule], confined: bool) -> Difference<'a> {
    let is_held = |permission: &Permission| held.iter().any(|it| permission.is_allowed_by(it.rule));
    permissions.retain(|permission| !is_held(permission));
    // Everyone may ask about their own access, so keeping that is not worth a mention.
    let mut parts = held.iter().flat_map(|it| Permission::all_in(it.rule)).filter(|part| !part.is_review());
    Difference {
        change,
        risks: risks(&permissions, confined, is_held),
        overlaps: parts.any(|part| permissions.iter().any(|permission| permission.includes(&part))),
        permissions,
        holders: Vec::new(),
        unread: Vec::new(),
    }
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
