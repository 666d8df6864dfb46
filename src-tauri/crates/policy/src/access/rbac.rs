//! A connection's roles and bindings, indexed by name and by subject.

use qd_model::kubernetes::{
    BindingSummary, CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ClusterRole, ClusterRoleBinding, ROLE, ROLE_BINDING, Role,
    RoleBinding, RoleSubject,
};
use qd_model::{Entry, Incomplete, Model, Snapshot};
use rustc_hash::FxHashMap;

use super::aggregation::{self, Aggregation, ResolvedRole, Rule};
use super::identity::Identity;

/// The kinds that every question about access reads.
pub const READS: &[&str] = &[CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING];

/// A role's namespace and name. A ClusterRole's namespace is empty.
pub(super) type RoleName<'a> = (&'a str, &'a str);

/// A RoleBinding or a ClusterRoleBinding that refers to a role.
#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub entry: &'a Entry,
    /// Where it grants. Empty across the cluster.
    pub namespace: &'a str,
    pub role: RoleName<'a>,
    pub subjects: &'a [RoleSubject],
}

impl<'a> Binding<'a> {
    fn new((entry, summary): (&'a Entry, &'a BindingSummary)) -> Option<Self> {
        let namespace = &*entry.meta.namespace;
        let role = (if summary.role_kind? == ROLE { namespace } else { "" }, &*summary.role_name);
        Some(Self { entry, namespace, role, subjects: &summary.subjects })
    }
}

/// The kind of the role with this name.
pub(super) fn role_kind((namespace, _): RoleName) -> &'static str {
    if namespace.is_empty() { CLUSTER_ROLE } else { ROLE }
}

/// The roles and bindings that could be read.
pub struct Rbac<'a> {
    snapshot: &'a Snapshot,
    /// Whether it is a running cluster, where a role that is not listed does not exist.
    pub(super) live: bool,
    /// ClusterRoleBindings first.
    pub(super) bindings: Vec<Binding<'a>>,
    roles: FxHashMap<RoleName<'a>, ResolvedRole<'a>>,
    /// Positions in `bindings`, by subject and by the namespace where they grant.
    given: FxHashMap<(&'a RoleSubject, &'a str), Vec<usize>>,
}

impl<'a> Rbac<'a> {
    /// Access as it is now. A folder has no controller, so its aggregated roles are filled in here.
    pub fn new(snapshot: &'a Snapshot, live: bool) -> Self {
        let aggregation = if live { Aggregation::Stored } else { Aggregation::Computed { was_filled: &|_| false } };
        Self::with(snapshot, live, aggregation)
    }

    pub(super) fn with(snapshot: &'a Snapshot, live: bool, aggregation: Aggregation) -> Self {
        let cluster_roles: Vec<_> = readable::<ClusterRole>(snapshot).collect();
        let resolved =
            cluster_roles.iter().map(|(entry, _)| *entry).zip(aggregation::resolve(&cluster_roles, aggregation));
        let plain = readable::<Role>(snapshot).map(|(entry, role)| (entry, ResolvedRole::plain(entry, role)));
        let mut roles = FxHashMap::<_, ResolvedRole>::default();
        for (entry, role) in resolved.chain(plain) {
            // Several files of a folder may define the same role, and any of them may be the one that is applied.
            let merged = roles.entry((&*entry.meta.namespace, &*entry.meta.name)).or_default();
            merged.rules.extend(role.rules);
            merged.parts.extend(role.parts);
            merged.overwritten.extend(role.overwritten);
            merged.is_filled |= role.is_filled;
        }

        let cluster_wide = readable::<ClusterRoleBinding>(snapshot);
        let bindings: Vec<_> = cluster_wide.chain(readable::<RoleBinding>(snapshot)).filter_map(Binding::new).collect();
        let mut given = FxHashMap::<_, Vec<_>>::default();
        for (position, binding) in bindings.iter().enumerate() {
            for subject in binding.subjects {
                let positions = given.entry((subject, binding.namespace)).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        Self { snapshot, live, bindings, roles, given }
    }

    /// `None` if it does not exist, or could not be read.
    pub(super) fn role<'s>(&'s self, name: RoleName<'s>) -> Option<&'s ResolvedRole<'s>> {
        let roles: &'s FxHashMap<RoleName<'s>, ResolvedRole<'s>> = &self.roles;
        roles.get(&name)
    }

    /// The rules that a binding gives.
    pub(super) fn rules(&self, binding: &Binding<'a>) -> &[Rule<'a>] {
        self.roles.get(&binding.role).map_or(&[], |role| &role.rules)
    }

    /// The bindings that count for a request in `namespace`, each with the subject by which it applies to `identity`.
    pub(super) fn bindings_of<'i>(
        &self,
        identity: &'i Identity,
        namespace: &'i str,
    ) -> Vec<(&'i RoleSubject, &Binding<'a>)> {
        let places = [""].into_iter().chain((!namespace.is_empty()).then_some(namespace));
        let keys = places.flat_map(|place| identity.0.iter().map(move |subject| (subject, place)));
        let positions = keys.flat_map(|key| self.given.get(&key).into_iter().flatten().map(move |at| (key.0, *at)));
        positions.map(|(subject, at)| (subject, &self.bindings[at])).collect()
    }

    /// Why a kind is not all known in one namespace, or with an empty `namespace` in all of them.
    pub(super) fn unread(&self, kind: &str, namespace: &str) -> Option<Incomplete> {
        if namespace.is_empty() { self.snapshot.list(kind) } else { self.snapshot.list_covering(kind, namespace) }.err()
    }
}

#[expect(clippy::disallowed_methods, reason = "every answer asks `Rbac::unread` whether this is all")]
fn readable<M: Model>(snapshot: &Snapshot) -> impl Iterator<Item = (&Entry, &M::Summary)> {
    snapshot.seen_summaries::<M>().so_far()
}
