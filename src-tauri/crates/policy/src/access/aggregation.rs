//! The rules of aggregated ClusterRoles, as the controller manager fills them in.

use std::collections::BTreeSet;

use qd_model::Entry;
use qd_model::kubernetes::{PolicyRule, RoleSummary};
use rustc_hash::FxHashSet;

use super::permission::Permission;

/// A rule, and the role in which it is written.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub rule: &'a PolicyRule,
    pub source: &'a Entry,
}

/// A role with the rules that it really has.
#[derive(Default)]
pub(super) struct ResolvedRole<'a> {
    pub rules: Vec<Rule<'a>>,
    /// The roles that it aggregates, directly or through others.
    pub parts: Vec<&'a Entry>,
    /// Whether those give it any rule.
    pub is_filled: bool,
    /// Rules that it lists and that the controller would replace.
    pub overwritten: Vec<Rule<'a>>,
}

impl<'a> ResolvedRole<'a> {
    /// A role with just the rules that it lists.
    pub fn plain(source: &'a Entry, role: &'a RoleSummary) -> Self {
        Self { rules: role.rules.iter().map(|rule| Rule { rule, source }).collect(), ..Self::default() }
    }

    /// What it allows and `other` does not, in order.
    pub fn permissions_beyond(&self, other: Option<&ResolvedRole>) -> Vec<Permission<'a>> {
        let all: BTreeSet<_> = self.rules.iter().flat_map(|it| Permission::all_in(it.rule)).collect();
        let held = other.map_or(&[][..], |role| &role.rules);
        all.into_iter().filter(|permission| !held.iter().any(|it| permission.is_allowed_by(it.rule))).collect()
    }

    fn has(&self, rule: &PolicyRule) -> bool {
        self.rules.iter().any(|own| own.rule == rule)
    }
}

/// Where an aggregated role's rules come from.
#[derive(Clone, Copy)]
pub(super) enum Aggregation<'a> {
    /// What the role lists, which is all that a running server goes by.
    Stored,
    /// What the controller would make of it. `was_filled` says, by name, whether it wrote a role's present rules.
    Computed { was_filled: &'a dyn Fn(&str) -> bool },
}

/// Resolves each of the ClusterRoles, in order.
pub(super) fn resolve<'a>(roles: &[(&'a Entry, &'a RoleSummary)], aggregation: Aggregation) -> Vec<ResolvedRole<'a>> {
    let selected: Vec<_> = roles.iter().map(|(entry, role)| selected_by(entry, role, roles)).collect();
    let reached: Vec<_> = (0..roles.len()).map(|start| reachable(start, &selected)).collect();
    let is_aggregated = |at: usize| roles[at].1.aggregation_rule.is_some();
    let is_filled = |at: usize| reached[at].iter().any(|part| *part != at && !roles[*part].1.rules.is_empty());
    let listed = |at: usize| ResolvedRole::plain(roles[at].0, roles[at].1).rules;

    let resolve_one = |at: usize| {
        if !is_aggregated(at) {
            return ResolvedRole::plain(roles[at].0, roles[at].1);
        }
        let written: Vec<_> =
            reached[at].iter().filter(|part| !is_aggregated(**part)).flat_map(|part| listed(*part)).collect();
        let rules = match aggregation {
            Aggregation::Stored => {
                let with_source = |own: Rule<'a>| written.iter().copied().find(|it| it.rule == own.rule).unwrap_or(own);
                listed(at).into_iter().map(with_source).collect()
            }
            Aggregation::Computed { was_filled } => {
                // Roles in a cycle copy their rules from each other for good. And where the controller finds no rule,
                // it takes back only those that it wrote itself.
                let keeps_own = |part: &usize| {
                    reached[*part].contains(part) || !(is_filled(*part) || was_filled(&roles[*part].0.meta.name))
                };
                let mut seen: FxHashSet<_> = written.iter().map(|it| it.rule).collect();
                let aggregated = [at].into_iter().chain(reached[at].iter().copied().filter(|it| is_aggregated(*it)));
                let kept = aggregated.filter(keeps_own).flat_map(listed).filter(|it| seen.insert(it.rule));
                written.iter().copied().chain(kept).collect::<Vec<_>>()
            }
        };
        let parts = reached[at].iter().filter(|part| **part != at).map(|part| roles[*part].0).collect();
        let mut resolved = ResolvedRole { rules, parts, is_filled: is_filled(at), overwritten: Vec::new() };
        resolved.overwritten = listed(at).into_iter().filter(|own| !resolved.has(own.rule)).collect();
        resolved
    };
    (0..roles.len()).map(resolve_one).collect()
}

/// The positions of the roles that one of a role's selectors matches. A role never selects itself.
fn selected_by(entry: &Entry, role: &RoleSummary, roles: &[(&Entry, &RoleSummary)]) -> Vec<usize> {
    let Some(rule) = &role.aggregation_rule else { return Vec::new() };
    let is_selected = |other: &Entry| {
        other.meta.name != entry.meta.name
            && rule.cluster_role_selectors.iter().any(|it| it.matches(&other.meta.labels))
    };
    (0..roles.len()).filter(|at| is_selected(roles[*at].0)).collect()
}

/// It holds `start` only if that is in a cycle.
fn reachable(start: usize, selected: &[Vec<usize>]) -> BTreeSet<usize> {
    let (mut reached, mut waiting) = (BTreeSet::new(), selected[start].clone());
    while let Some(next) = waiting.pop() {
        if reached.insert(next) {
            waiting.extend(&selected[next]);
        }
    }
    reached
}
