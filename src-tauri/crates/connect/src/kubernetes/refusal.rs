//! Turns the server's refusal of a write into findings on the fields that it concerns.

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_manifest::{Edit, FieldPath, Json, Segment};
use qd_model::kubernetes::{CLUSTER_ROLE, NAMESPACE, ObjectMeta, ROLE};
use qd_model::{Key, KindId, Quantity, Report, Rule, Severity};
use serde_json::Value;

use super::error::RequestError;
use super::status::{Cause, Status};
use super::wording::{self, DecodeError};
use crate::{Error, ErrorCode, Missing};

const REFUSED: &Rule = &Rule { id: "server", severity: Severity::Error, summary: "The API server refused the field." };

pub(super) fn has_cause(error: &RequestError, reason: &str) -> bool {
    error.body.cause(reason).is_some()
}

/// What the refusal of `written`, an object of `kind`, says is missing.
pub(super) fn missing(error: &RequestError, kind: &KindId, written: &Value) -> Option<Missing> {
    let (Status { message, details, .. }, namespace) = (&*error.body, &*ObjectMeta::of(written).namespace);
    let object = |kind: &str, namespace, name| Some(Missing::Object(kind.into(), Key::named(namespace, name)));
    match (error.status?, &*details.kind, &*details.name) {
        (404, "namespaces", name) => object(NAMESPACE, "", name),
        (404, "roles", name) => object(ROLE, namespace, name),
        (404, "clusterroles", name) => object(CLUSTER_ROLE, "", name),
        (404, "", _) => Some(Missing::Kind(kind.clone())),
        (403, ..) => wording::missing_for_admission(message, namespace),
        _ => {
            let field = wording::unknown_fields(message).next().or_else(|| wording::undeclared_field(message))?;
            let outside_brackets = field.split(['[', ']']).step_by(2).flat_map(|part| part.split('.'));
            Some(Missing::Field(
                kind.clone(),
                outside_brackets.filter(|key| !key.is_empty()).map(str::to_owned).collect(),
            ))
        }
    }
}

/// Names each field of an apply conflict and the manager that owns it.
fn field_conflict(causes: &[Cause]) -> Error {
    let lines = causes.iter().map(|cause| {
        let manager = wording::conflicting_manager(&cause.message).unwrap_or("another manager");
        format!("{} is owned by {manager}", cause.field.trim_start_matches('.'))
    });
    let message = format!("This conflicts with other field managers: {}.", lines.collect::<Vec<_>>().join("; "));
    Error::new(ErrorCode::FieldConflict, message)
}

/// The error to show for a refused write, with its findings. `written` is the object that was sent.
pub(super) fn into_error(mut error: RequestError, written: &Value) -> Error {
    // Cut off a value in Go's notation, since secrets cannot be found and redacted in that form.
    if let Some(cause) = wording::before_go_value(&error.body.message) {
        error = RequestError::from_response(400, serde_json::json!({"message": cause}));
    }
    if has_cause(&error, "FieldManagerConflict") {
        return field_conflict(&error.body.details.causes);
    }
    let RequestError { inner: mut error, body, status, .. } = error;
    let causes = &body.details.causes;
    let mut report = Report::default();
    match status {
        Some(400 | 422) if !written.is_null() => {
            for cause in causes {
                match &*cause.field {
                    "patch" => report_decode_error(wording::after_quoted_value(&cause.message), written, &mut report),
                    field => drop(report.add(REFUSED, parse_path(field, written), first_line(&cause.message))),
                }
            }
            if causes.is_empty() {
                report_decode_error(&body.message, written, &mut report);
            }
            // The server's own summary may quote the whole object, secrets and all.
            let lines = report.findings.iter().map(|finding| match finding.path.segments() {
                [] => finding.message.clone(),
                _ => format!("{}: {}", finding.path, finding.message),
            });
            error.message = format!("The server refused it. {}", lines.collect::<Vec<_>>().join("; "));
            if causes.iter().any(|cause| cause.field == "metadata.uid") {
                return Error::new(ErrorCode::Conflict, "Another object has taken this one's name since it was read.");
            }
        }
        Some(409) if body.reason == "AlreadyExists" => {
            report.add(REFUSED, FieldPath::of("metadata.name"), "This name is taken.");
        }
        Some(404) if body.details.kind == "namespaces" && !ObjectMeta::of(written).namespace.is_empty() => {
            report.add(REFUSED, FieldPath::of("metadata.namespace"), "There is no such namespace.");
        }
        Some(429) => error.message.extend(causes.iter().flat_map(|cause| [" ", &cause.message])),
        _ => {}
    }
    Error { findings: report.findings, reason: wording::reason(&error.message), ..error }
}

/// Drops further lines: the refusal of a pod update goes on with a diff of the whole spec.
fn first_line(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

/// Reports a body that the server could not decode. It gives no field paths, so the fields are searched for in
/// `written`.
fn report_decode_error(message: &str, written: &Value, report: &mut Report) {
    let before = report.findings.len();
    for field in wording::unknown_fields(message) {
        let path = parse_path(field, written);
        let finding = report.add(REFUSED, path.clone(), "The server does not know this field.");
        finding.with_fix("Remove it", [Edit::Remove { path }]);
    }
    if let Some(error) = wording::decode_error(message) {
        for (path, value) in fields_of(written, FieldPath::root()) {
            if let Some(message) = message_for_field(&error, &path, value) {
                report.add(REFUSED, path, message);
            }
        }
    }
    if report.findings.len() == before {
        report.add(REFUSED, FieldPath::root(), first_line(message));
    }
}

/// The message for a finding on this field, if it is one that causes `error`.
fn message_for_field(error: &DecodeError<'_>, path: &FieldPath, value: &Value) -> Option<String> {
    let keys = path.segments().iter().filter_map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        Segment::Index(_) => None,
    });
    let keys: Vec<_> = keys.collect();
    let holder = keys.iter().rev().nth(1).copied().unwrap_or_default();
    let (named, given, wanted) = match error {
        DecodeError::Quantity => {
            let is_quantity = ["requests", "limits", "hard", "capacity", "overhead", "default"].contains(&holder)
                || keys.last() == Some(&"sizeLimit");
            return Quantity::from_json(value).err().filter(|_| is_quantity).map(|error| format!("{error}."));
        }
        DecodeError::Base64 => {
            let decodes = BASE64_STANDARD.decode(value.text("").replace('\n', "")).is_ok();
            let encoded = holder == "data" || holder == "binaryData";
            return (encoded && !decodes).then(|| "This must be base64.".to_owned());
        }
        DecodeError::Type { keys, given, wanted } => (keys, *given, *wanted),
    };
    let here = keys == *named || (keys.len() == named.len() + 1 && keys.starts_with(named));
    let found = match value {
        Value::String(_) => "string".to_owned(),
        Value::Bool(_) => "bool".to_owned(),
        Value::Array(_) => "array".to_owned(),
        Value::Object(_) => "object".to_owned(),
        Value::Number(number) if given.contains(' ') => format!("number {number}"),
        Value::Number(_) => "number".to_owned(),
        Value::Null => return None,
    };
    let wanted = match wanted {
        "string" => "text; put it in quotes",
        "bool" => "true or false",
        _ if wanted.starts_with("int") => "a whole number within range",
        _ if wanted.starts_with("[]") => "a list",
        _ => "a map",
    };
    // Where a list or a map is wanted, the field itself is wrong and not something inside it.
    let is_inside = keys.len() > named.len() || matches!(path.segments().last(), Some(Segment::Index(_)));
    let misplaced = is_inside && wanted == "a list";
    (here && found == given && !misplaced).then(|| format!("This must be {wanted}."))
}

fn fields_of(value: &Value, path: FieldPath) -> Vec<(FieldPath, &Value)> {
    let entries = value.entries("").map(|(key, field)| (path.key(key), field));
    let items = value.list("").iter().enumerate().map(|(index, item)| (path.index(index), item));
    let inside: Vec<_> = entries.chain(items).flat_map(|(path, field)| fields_of(field, path)).collect();
    [(path, value)].into_iter().chain(inside).collect()
}

/// Parses a field path of the server's. It does not quote keys that hold dots, as in `metadata.labels.a.b/c`, so the
/// keys of `written` decide where each one ends.
fn parse_path(field: &str, written: &Value) -> FieldPath {
    let (mut path, mut value) = (FieldPath::root(), written);
    let mut rest = if field == "<nil>" { "" } else { field };
    while !rest.is_empty() {
        let (name, after) = match rest.strip_prefix('[') {
            Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
            None => {
                let ends_here = |key: &&str| {
                    rest.strip_prefix(key).is_some_and(|after| after.is_empty() || after.starts_with(['.', '[']))
                };
                let present = value.entries("").map(|(key, _)| key).filter(ends_here).map(str::len).max();
                rest.split_at(present.filter(|length| *length > 0).or(rest.find(['.', '['])).unwrap_or(rest.len()))
            }
        };
        (path, value) = match name.parse::<usize>() {
            Ok(index) if rest.starts_with('[') && !value.is_object() => (path.index(index), &value[index]),
            _ => (path.key(name), &value[name]),
        };
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    path
}

#[cfg(test)]
mod tests {
    use qd_model::kubernetes::SERVICE_ACCOUNT;
    use serde_json::json;

    use super::*;

    /// The lab runs without the ServiceAccount admission plugin, so its refusal is given here.
    #[test]
    fn a_missing_account_is_named_and_a_pod_security_refusal_names_nothing() {
        let lacks = |cause: &str| {
            let body = json!({"message": format!("pods \"web\" is forbidden: {cause}"), "details": {"kind": "pods"}});
            missing(&RequestError::from_response(403, body), &"Pod".into(), &json!({"metadata": {"namespace": "shop"}}))
        };
        let account = Missing::Object(SERVICE_ACCOUNT.into(), "shop/robot".into());
        assert_eq!(
            lacks("error looking up service account shop/robot: serviceaccount \"robot\" not found"),
            Some(account)
        );
        assert_eq!(lacks("violates PodSecurity \"restricted:latest\": runAsNonRoot != true"), None);
    }
}
