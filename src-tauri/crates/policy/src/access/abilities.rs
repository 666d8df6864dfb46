//! What one subject can do, as a table of resources and verbs for each namespace.

use std::collections::{BTreeMap, BTreeSet};

use qd_model::kubernetes::RoleSubject;
use qd_model::{CellView, Note, NoteLevel};
use serde::Serialize;
use specta::Type;

use super::grant::{AccessGrant, Found};
use super::identity::{Identity, MASTERS, crowd};
use super::permission::{Permission, Target, VERBS};
use super::rbac::Rbac;
use super::risk::{AccessRisk, risks};
use super::unchecked::{Extent, unchecked_notes};
use super::wording;

/// The most namespaces that are shown at once.
const MOST_SCOPES: usize = 20;

/// All that a subject can do.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Abilities {
    /// The groups whose grants are counted as well.
    pub groups: Vec<String>,
    /// The columns of each row.
    pub verbs: Vec<&'static str>,
    /// What holds across the cluster, and then what each namespace adds.
    pub scopes: Vec<AbilityScope>,
    /// What Kubernetes' own bindings give to every account, such as discovery. It is kept out of `scopes`.
    pub defaults: Option<AbilityScope>,
    /// False where it may be able to do more. The notes say why.
    pub complete: bool,
    pub notes: Vec<Note>,
}

/// What the bindings of one namespace grant, or the ClusterRoleBindings.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AbilityScope {
    /// Empty across the cluster.
    pub namespace: String,
    pub risks: Vec<AccessRisk>,
    pub rows: Vec<AbilityRow>,
    /// The rows in short: verbs, and the resources that have just those.
    pub summary: Vec<[String; 2]>,
    pub bindings: Vec<CellView>,
    /// Each binding and rule once, with the cluster-wide ones. Rows refer to them.
    pub grants: Vec<AccessGrant>,
}

/// What a subject can do with one resource.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct AbilityRow {
    pub resource: String,
    /// One for each of [`Abilities::verbs`]. Wildcards and cluster-wide grants count too.
    pub allowed: Vec<bool>,
    /// Such as `bind`, or `*`.
    pub other_verbs: Vec<String>,
    /// Positions in [`AbilityScope::grants`].
    pub grants: Vec<u32>,
}

/// Lists what a subject can do: everywhere, or only across the cluster and in `namespace`.
pub fn abilities(rbac: &Rbac, subject: &RoleSubject, namespace: &str) -> Abilities {
    let identity = Identity::of(subject);
    let is_in_sight = |own: &str| namespace.is_empty() || own.is_empty() || own == namespace;
    let mut by_place = BTreeMap::<_, Vec<Found>>::new();
    let mut bindings = Vec::new();
    for binding in rbac.bindings.iter().filter(|binding| is_in_sight(binding.namespace)) {
        let Some(subject) = identity.0.iter().find(|subject| binding.subjects.contains(subject)) else { continue };
        let found = rbac.rules(binding).iter().map(|rule| (subject, binding, Some(rule)));
        by_place.entry(binding.namespace).or_default().extend(found);
        bindings.push(binding);
    }
    let extent = if namespace.is_empty() { Extent::Everywhere } else { Extent::In(namespace) };
    let mut notes = unchecked_notes(rbac, extent, bindings, None);
    let complete = notes.is_empty();
    if identity.is_unrestricted() {
        notes.push(Note::new(
            NoteLevel::Danger,
            format!("The group {MASTERS} may do anything, whatever the roles say."),
        ));
    }
    if by_place.len() > MOST_SCOPES {
        let text =
            format!("{} more namespaces are left out. Choose a namespace to see it.", by_place.len() - MOST_SCOPES);
        notes.push(Note::new(NoteLevel::Info, text));
    }
    let cluster_wide = by_place.get("").cloned().unwrap_or_default();
    let (defaults, others): (Vec<Found>, Vec<Found>) = cluster_wide.iter().partition(|it| is_default(it, subject));
    // Default roles can be edited, and a risk must stay in sight.
    let apart = Some(scope("", &defaults, &[])).filter(|it| !it.rows.is_empty() && it.risks.is_empty());
    let scopes = by_place.iter().take(MOST_SCOPES).map(|(place, own)| match *place {
        "" if apart.is_some() => scope("", &others, &defaults),
        "" => scope("", own, &[]),
        _ => scope(place, own, &cluster_wide),
    });
    Abilities {
        groups: identity.groups().skip(usize::from(identity.user_name().is_none())).map(str::to_owned).collect(),
        verbs: VERBS.into(),
        scopes: scopes.filter(|scope| !scope.rows.is_empty()).collect(),
        defaults: apart,
        complete,
        notes,
    }
}

/// Whether one of Kubernetes' own bindings gives this to a crowd that `asked` is only a part of.
fn is_default((subject, binding, _): &Found, asked: &RoleSubject) -> bool {
    let is_built_in = binding.entry.meta.labels.get("kubernetes.io/bootstrapping") == Some("rbac-defaults");
    is_built_in && *subject != asked && crowd(subject).is_some()
}

fn scope(namespace: &str, own: &[Found], cluster_wide: &[Found]) -> AbilityScope {
    let applies = |permission: &Permission| namespace.is_empty() || permission.applies_in_a_namespace();
    let stated = own.iter().filter_map(|(.., rule)| *rule).flat_map(|it| Permission::all_in(it.rule));
    let permissions: Vec<_> = stated.collect::<BTreeSet<_>>().into_iter().filter(applies).collect();
    let found = [own, cluster_wide].concat();
    let allowing = |permission: Permission| -> Vec<u32> {
        let allows = |(.., rule): &Found| rule.is_some_and(|it| permission.is_allowed_by(it.rule));
        let positions =
            (0..).zip(&found).filter(|(at, it)| allows(it) && (*at as usize >= own.len() || applies(&permission)));
        positions.map(|(at, _)| at).collect()
    };
    let row = |stated: &[Permission]| {
        let target = stated[0].target;
        let by_verb = VERBS.map(|verb| allowing(Permission { target, verb }));
        let others = stated.iter().filter(|permission| !VERBS.contains(&permission.verb));
        let grants: BTreeSet<_> =
            by_verb.concat().into_iter().chain(others.clone().flat_map(|it| allowing(*it))).collect();
        let row = AbilityRow {
            resource: wording::target(&target),
            allowed: by_verb.iter().map(|grants| !grants.is_empty()).collect(),
            other_verbs: others.map(|permission| permission.verb.to_owned()).collect(),
            grants: grants.into_iter().collect(),
        };
        let has_wildcard = matches!(target, Target::Resource { resource: "*", .. });
        (matches!(target, Target::Url(_)), !has_wildcard, row)
    };
    let mut rows: Vec<_> = permissions.chunk_by(|a, b| a.target == b.target).map(row).collect();
    rows.sort_by(|a, b| (a.0, a.1, &a.2.resource).cmp(&(b.0, b.1, &b.2.resource)));
    let bindings = own.chunk_by(|a, b| std::ptr::eq(a.1, b.1));
    AbilityScope {
        namespace: namespace.into(),
        risks: risks(&permissions, !namespace.is_empty(), |_| false),
        rows: rows.into_iter().map(|(.., row)| row).collect(),
        summary: wording::lines(permissions.iter().copied()),
        bindings: bindings.map(|same| wording::entry_cell(same[0].1.entry).view()).collect(),
        grants: found.iter().map(|(subject, binding, rule)| AccessGrant::new(subject, binding, *rule)).collect(),
    }
}

/// Everyone whom a binding names, in order.
pub fn subjects(rbac: &Rbac) -> BTreeSet<RoleSubject> {
    rbac.bindings.iter().flat_map(|binding| binding.subjects).cloned().collect()
}
