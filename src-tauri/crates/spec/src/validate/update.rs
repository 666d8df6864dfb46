//! What an update changes in the checks: the server lets a value that breaks the schema stay while it is unchanged.

use std::collections::{HashMap, HashSet};

use qd_model::{Finding, Object, Report, Severity};
use serde_json::Value;

use super::ids::TOLERATED;
use super::walk::{identity, identity_keys};
use crate::schema::Schema;
use crate::{AnyKind, RuleContext};

/// Turns an error into a warning. It is still told, since a file may never have been applied.
pub(super) fn tolerate(finding: &mut Finding) {
    (finding.rule, finding.severity) = (TOLERATED.id.to_owned(), TOLERATED.severity);
    finding.message += " The server lets an unchanged value stay, but would refuse it in a new object.";
}

/// Tolerates the errors that a built-in kind's rules also find in the object as a cluster stores it. The server goes on
/// accepting much that it stored under an earlier release or with another feature gate.
pub(super) fn tolerate_stored(object: &Object, kind: &dyn AnyKind, context: &RuleContext, findings: &mut [Finding]) {
    let has_errors = findings.iter().any(|finding| finding.severity == Severity::Error);
    let Some(old) = context.previous.filter(|_| context.previous_is_live && has_errors) else { return };
    let (stored, mut report) = (Object::named(object.kind.clone(), old.clone()), Report::default());
    kind.rules(&stored, true, &RuleContext { previous: None, ..*context }, &mut report);
    let known: HashSet<_> = report.findings.iter().map(|it| (&it.path, &it.message)).collect();
    let is_known =
        |it: &Finding| known.contains(&(&it.path, &it.message)) && it.path.get(old) == it.path.get(&object.value);
    findings.iter_mut().filter(|it| it.severity == Severity::Error && is_known(it)).for_each(tolerate);
}

/// Puts the items of the old value's sets and keyed lists in the order of the new, so that plain equality ignores it.
pub(super) fn align(old: &mut Value, new: &Value, schema: Schema) {
    match (old, new) {
        (Value::Object(fields), _) => {
            for (key, value) in fields {
                schema.field(key).into_iter().for_each(|field| align(value, &new[key], field));
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            let Some(each) = schema.item() else { return };
            let Some(keys) = identity_keys(schema) else {
                return old.iter_mut().zip(new).for_each(|(old, new)| align(old, new, each));
            };
            let positions: HashMap<_, _> = new.iter().map(|item| identity(item, &keys)).zip(0..).collect();
            let position = |item: &Value| positions.get(&identity(item, &keys)).copied().unwrap_or(new.len());
            old.sort_by_cached_key(position);
            for item in old {
                new.get(position(item)).into_iter().for_each(|new| align(item, new, each));
            }
        }
        _ => {}
    }
}
