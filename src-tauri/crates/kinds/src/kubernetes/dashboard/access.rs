//! Roles and their bindings.

use serde_json::Value;

use crate::kubernetes::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING};
use crate::registry::KindDef;
use crate::{Cell, Column, Json, Row};

pub(super) fn attach(kind: &mut KindDef) {
    match &*kind.info.id {
        ROLE | CLUSTER_ROLE => {
            kind.columns = vec![Column::number("Rules")];
            kind.row = |role| Row::new([Cell::Number(role.list("rules").len() as i64)]);
            kind.detail = |role, _, _, detail| {
                let rule = |rule: &Value| {
                    let targets = Cell::joined(rule.texts("resources").chain(rule.texts("nonResourceURLs")));
                    [Cell::joined(rule.texts("verbs")), targets, Cell::joined(rule.texts("apiGroups"))]
                };
                detail.table("Allows", ["Verbs", "Resources", "Groups"], role.list("rules").iter().map(rule));
            };
        }
        ROLE_BINDING | CLUSTER_ROLE_BINDING => {
            kind.columns = vec![Column::wide("Role"), Column::wide("Subjects")];
            kind.row = |binding| {
                let role = match binding.text("roleRef.kind") {
                    "Role" => Cell::named(ROLE, binding.text("metadata.namespace"), binding.text("roleRef.name")),
                    _ => Cell::named(CLUSTER_ROLE, "", binding.text("roleRef.name")),
                };
                let subject = |subject: &Value| format!("{} {}", subject.text("kind"), subject.text("name"));
                Row::new([role, Cell::joined(binding.list("subjects").iter().map(subject))])
            };
        }
        _ => {}
    }
}
