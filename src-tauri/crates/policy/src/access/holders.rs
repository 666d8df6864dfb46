//! Who holds a role.

use qd_model::kubernetes::ROLE_BINDING;
use qd_model::{CellView, Note};
use serde::Serialize;
use specta::Type;

use super::grant::AccessGrants;
use super::permission::Permission;
use super::rbac::{Rbac, role_kind};
use super::risk::{AccessRisk, risks};
use super::unchecked::{Extent, unread_bindings, unread_note};
use super::wording;

/// Who holds a role, and what comes with it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct RoleHolders {
    /// Where a grant's role is one that aggregates this one, this one is its source.
    pub grants: AccessGrants,
    pub risks: Vec<AccessRisk>,
    /// The roles that it aggregates.
    pub parts: Vec<CellView>,
    /// Why there may be more holders.
    pub notes: Vec<Note>,
}

/// Finds who holds the Role in `namespace`, or with an empty one the ClusterRole, that has this name.
pub fn holders(rbac: &Rbac, namespace: &str, name: &str) -> RoleHolders {
    let own = (namespace, name);
    let aggregates =
        |role| rbac.role(role).is_some_and(|it| it.parts.iter().any(|part| part.is_named(namespace, name)));
    let bindings = rbac.bindings.iter().filter(|binding| binding.role == own || aggregates(binding.role));
    let found = bindings.flat_map(|binding| binding.subjects.iter().map(move |subject| (subject, binding, None)));
    let unread = match namespace {
        "" => [unread_bindings(rbac, Extent::Everywhere), Vec::from_iter(rbac.unread(role_kind(own), ""))].concat(),
        _ => Vec::from_iter(rbac.unread(ROLE_BINDING, namespace)),
    };
    let role = rbac.role(own);
    let permissions = role.iter().flat_map(|role| &role.rules).flat_map(|it| Permission::all_in(it.rule));
    let permissions: Vec<_> = permissions.filter(|it| namespace.is_empty() || it.applies_in_a_namespace()).collect();
    let (mut grants, itself) = (AccessGrants::new(found.collect()), wording::role_cell(own).view());
    for grant in grants.shown.iter_mut().filter(|grant| grant.role != itself) {
        grant.source = Some(itself.clone());
    }
    RoleHolders {
        grants,
        risks: risks(&permissions, !namespace.is_empty(), |_| false),
        parts: role.iter().flat_map(|role| &role.parts).map(|part| wording::entry_cell(part).view()).collect(),
        notes: Vec::from_iter(unread_note("Who else holds it", &unread)),
    }
}
