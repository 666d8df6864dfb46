//! Whether someone may make a request, and who may.

use qd_model::wording::listed;
use qd_model::{CellView, Note};
use rustc_hash::FxHashSet;
use serde::Serialize;
use specta::Type;

use super::aggregation::Rule;
use super::grant::{AccessGrant, AccessGrants};
use super::identity::{Identity, MASTERS};
use super::permission::{Permission, Target};
use super::rbac::Rbac;
use super::request::Request;
use super::unchecked::{Extent, unchecked_notes};
use super::wording;

/// Whether RBAC allows one request.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AccessAnswer {
    pub allowed: bool,
    /// False for a "no" that a role or binding which could not be read might overturn.
    pub known: bool,
    /// Sentences: each grant, or why there is none.
    pub because: Vec<String>,
}

/// Decides a request as the RBAC authorizer would.
pub fn can(rbac: &Rbac, identity: &Identity, request: &Request) -> AccessAnswer {
    let asked = request.permission();
    let bindings = rbac.bindings_of(identity, &request.namespace);
    let grants = bindings.iter().filter_map(|(subject, binding)| {
        let rule = rbac.rules(binding).iter().find(|it| asked.is_allowed_by(it.rule))?;
        Some(AccessGrant::new(subject, binding, Some(rule)).describe())
    });
    let unrestricted = identity.is_unrestricted().then(|| format!("The group {MASTERS} may do anything."));
    let mut because: Vec<_> = unrestricted.into_iter().chain(grants).collect();
    let (allowed, mut known) = (!because.is_empty(), true);
    if !allowed {
        let unchecked =
            unchecked_notes(rbac, Extent::In(&request.namespace), bindings.iter().map(|it| it.1), Some(asked));
        known = unchecked.is_empty();
        let subjects = listed(identity.0.iter().map(wording::subject_name));
        let rule = if known { "No rule" } else { "No known rule" };
        because.push(format!("{rule} given to {subjects} allows {}.", request.describe()));
        because.extend(unchecked.iter().map(sentence));
        let dangling = bindings.iter().filter(|(_, binding)| known && rbac.role(binding.role).is_none());
        because.extend(dangling.map(|(_, binding)| {
            let name = wording::entry_cell(binding.entry);
            format!("{} refers to {}, which does not exist.", name.as_text(), wording::role(binding.role))
        }));
    }
    because.extend(request.remarks.iter().map(sentence));
    AccessAnswer { allowed, known, because }
}

fn sentence(note: &Note) -> String {
    let rows =
        note.rows.iter().map(|row| format!(" {}.", row.iter().map(CellView::text).collect::<Vec<_>>().join(" ")));
    note.text.clone() + &rows.collect::<String>()
}

/// Everyone whom a binding allows a request.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct WhoCan {
    /// The request as it was understood: `get secrets in shop`.
    pub request: String,
    pub allowed: AccessGrants,
    /// Others, who may do it only in some namespaces or to some objects, where the request names none.
    pub limited: AccessGrants,
    /// False where there may be more than are listed. The notes say why.
    pub complete: bool,
    pub notes: Vec<Note>,
}

/// Finds who may make a request, each with the binding and rule behind it.
pub fn who_can(rbac: &Rbac, request: &Request) -> WhoCan {
    let asked = request.permission();
    let is_anywhere = request.has_namespaces && request.namespace.is_empty();
    let bindings = rbac.bindings.iter().filter(|it| is_anywhere || ["", &request.namespace].contains(&it.namespace));
    let (mut allowed, mut limited) = (Vec::new(), Vec::new());
    for binding in bindings.clone() {
        let rules = rbac.rules(binding);
        let whole = rules.iter().find(|it| asked.is_allowed_by(it.rule));
        let Some(rule) = whole.or_else(|| rules.iter().find(|it| allows_for_some_names(it, asked))) else { continue };
        let is_whole = whole.is_some() && (!is_anywhere || binding.namespace.is_empty());
        let list = if is_whole { &mut allowed } else { &mut limited };
        list.extend(binding.subjects.iter().map(|subject| (subject, binding, Some(rule))));
    }
    let unlimited: FxHashSet<_> = allowed.iter().map(|(subject, ..)| *subject).collect();
    limited.retain(|(subject, ..)| !unlimited.contains(subject));

    let extent = if is_anywhere { Extent::Everywhere } else { Extent::In(&request.namespace) };
    let unchecked = unchecked_notes(rbac, extent, bindings, Some(asked));
    WhoCan {
        request: request.describe(),
        allowed: AccessGrants::new(allowed),
        limited: AccessGrants::new(limited),
        complete: unchecked.is_empty(),
        notes: [unchecked, request.remarks.clone()].concat(),
    }
}

fn allows_for_some_names(Rule { rule, .. }: &Rule, asked: Permission) -> bool {
    let (Target::Resource { group, resource, name: None }, Some(name)) = (asked.target, rule.resource_names.first())
    else {
        return false;
    };
    Permission { target: Target::Resource { group, resource, name: Some(name) }, ..asked }.is_allowed_by(rule)
}
