//! The checks that fate-operator's three resources share.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::fate::is_stated;
use qd_model::{Finding, Object, Report};
use qd_spec::NameSyntax;
use qd_spec::schema::{Schema, Type};
use serde_json::Value;

use super::ids::*;
use crate::fate::crds::OperatorResource;
use crate::fate::party::SpecField;
use crate::kubernetes;

/// A FateCluster's name has a rule of its own; the other two follow Kubernetes'.
pub(crate) fn check_metadata(resource: &Value, report: &mut Report) {
    if let Some(object) = Object::from_document(resource.clone()) {
        kubernetes::rules::metadata::check(&object, NameSyntax::Subdomain, report);
    }
}

/// Reports the outermost field that is missing on the way to each of the `needed` keys of the `spec`.
pub fn required(resource: &Value, needed: &[&str], report: &mut Report) {
    let mut missing: Vec<FieldPath> = Vec::new();
    for keys in needed {
        let mut path = FieldPath::root();
        let is_missing = ["spec"].into_iter().chain(keys.split('.')).any(|key| {
            path = path.key(key);
            !path.get(resource).is_some_and(is_stated)
        });
        if is_missing && !missing.contains(&path) {
            missing.push(path);
        }
    }
    for path in missing {
        let message = format!("A {} needs `{path}`.", resource.text("kind"));
        let start = match &*path.to_string() {
            "spec.clusterSpec.nodemanager" => Some(path.key("sessionProcessorsPerNode")),
            "spec.clusterSpec.nodemanager.sessionProcessorsPerNode" => Some(path.clone()),
            _ => None,
        };
        let finding = report.add(CR_REQUIRED, path, message);
        if let Some(path) = start {
            finding.with_fix("Use 4 processors per node", [Edit::set(path, 4)]);
        }
    }
}

/// Checks each value's type against the operator's schema. Call it last: a wrong type replaces the other findings on
/// that field.
pub(crate) fn check_types<R: OperatorResource>(resource: &Value, report: &mut Report) {
    types(&resource["spec"], Schema::new(R::spec_schema()), &FieldPath::of("spec"), report);
}

/// What the value should be, if it has another type.
fn wanted_type(schema: Schema, value: &Value) -> Option<&'static str> {
    let (fits, wanted) = match schema.kind() {
        Type::Text => (value.is_string(), "text"),
        Type::Integer => (value.is_i64() || value.is_u64(), "a whole number"),
        Type::Boolean => (value.is_boolean(), "true or false"),
        Type::List => (value.is_array(), "a list"),
        Type::Object => (value.is_object(), "a map"),
        Type::Number | Type::IntOrString | Type::Quantity | Type::Any => return None,
    };
    (!fits).then_some(wanted)
}

fn types(value: &Value, schema: Schema, path: &FieldPath, report: &mut Report) {
    if !is_stated(value) {
        return;
    }
    if let Some(wanted) = wanted_type(schema, value) {
        let document = report.document;
        let is_hidden = |found: &Finding| found.document == document && found.path.starts_with(path);
        report.findings.retain(|found| !is_hidden(found) || !found.rule.starts_with("fate."));
        let finding = report.add(CR_TYPE, path.clone(), format!("The operator's schema wants {wanted} here."));
        match (schema.kind(), SpecField::new(path.clone(), &value.clone().into()).whole_number()) {
            (Type::Text, _) if !value.is_array() && !value.is_object() => {
                finding.with_fix("Put it in quotes", [Edit::set(path.clone(), value.shown(""))]);
            }
            (Type::Integer, Some(number)) => {
                finding.with_fix("Remove the quotes", [Edit::set(path.clone(), number)]);
            }
            _ => {}
        }
        return;
    }
    if let Some(schema) = schema.item() {
        for (index, item) in value.list("").iter().enumerate() {
            types(item, schema, &path.index(index), report);
        }
    }
    for (key, inner) in value.entries("") {
        if let Some(schema) = schema.field(key) {
            types(inner, schema, &path.key(key), report);
        }
    }
}
