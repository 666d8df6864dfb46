//! Puts the server's refusal of a write on the fields that it is about.

use qd_manifest::{Edit, FieldPath, Json, Segment};
use qd_model::kubernetes::{CLUSTER_ROLE, NAMESPACE, PRIORITY_CLASS, ROLE, RUNTIME_CLASS, SERVICE_ACCOUNT};
use qd_model::{Key, KindId, Quantity, Report, Rule, Severity};
use serde_json::Value;

use super::failure::Failure;
use crate::{Error, ErrorCode, Missing};

const REFUSED: &Rule = &Rule { id: "server", severity: Severity::Error, summary: "The API server refused the field." };

pub(super) fn has_cause(failure: &Failure, reason: &str) -> bool {
    failure.answer.list("details.causes").iter().any(|cause| cause.text("reason") == reason)
}

/// What the refusal of `written`, an object of `kind`, says is missing.
pub(super) fn missing(failure: &Failure, kind: &KindId, written: &Value) -> Option<Missing> {
    let (answer, namespace) = (&*failure.answer, written.text("metadata.namespace"));
    let object = |kind: &str, namespace, name| Some(Missing::Object(kind.into(), Key::named(namespace, name)));
    // Admission plugins give no details, so their words have to do.
    let between = |start: &str, end: &str| Some(answer.text("message").split_once(start)?.1.split_once(end)?.0);
    match (failure.status?, answer.text("details.kind"), answer.text("details.name")) {
        (404, "namespaces", name) => object(NAMESPACE, "", name),
        (404, "roles", name) => object(ROLE, namespace, name),
        (404, "clusterroles", name) => object(CLUSTER_ROLE, "", name),
        (404, "", _) => Some(Missing::Kind(kind.clone())),
        (403, ..) => between(": serviceaccount \"", "\" not found")
            .and_then(|name| object(SERVICE_ACCOUNT, namespace, name))
            .or_else(|| object(PRIORITY_CLASS, "", between("no PriorityClass with name ", " was found")?))
            .or_else(|| object(RUNTIME_CLASS, "", between("pod rejected: RuntimeClass \"", "\" not found")?)),
        _ => {
            let applied = || answer.text("message").split_once(": field not declared in schema")?.0.rsplit(' ').next();
            let field = between("unknown field \"", "\"").or_else(applied)?;
            let outside_brackets = field.split(['[', ']']).step_by(2).flat_map(|part| part.split('.'));
            Some(Missing::Field(
                kind.clone(),
                outside_brackets.filter(|key| !key.is_empty()).map(str::to_owned).collect(),
            ))
        }
    }
}

/// A cause reads `conflict with "helm" using v1`, and its field `.spec.replicas`.
fn field_conflict(causes: &[Value]) -> Error {
    let told = causes.iter().map(|cause| {
        let manager = cause.text("message").split('"').nth(1).unwrap_or("another manager");
        format!("{} is owned by {manager}", cause.text("field").trim_start_matches('.'))
    });
    let message = format!("This conflicts with other field managers: {}.", told.collect::<Vec<_>>().join("; "));
    Error::new(ErrorCode::FieldConflict, message)
}

/// `written` is the object that was sent.
pub(super) fn explained(mut failure: Failure, written: &Value) -> Error {
    // A server-side apply that meets a wrong type prints the value in Go's notation, where no secret can be recognised.
    if let Some((cause, _)) = failure.answer.text("message").split_once(", got &") {
        failure = Failure::of_answer(400, serde_json::json!({"message": cause}));
    }
    if has_cause(&failure, "FieldManagerConflict") {
        return field_conflict(failure.answer.list("details.causes"));
    }
    let Failure { mut error, answer, status, .. } = failure;
    let causes = answer.list("details.causes");
    let mut report = Report::default();
    match status {
        Some(400 | 422) if !written.is_null() => {
            for cause in causes {
                match cause.text("field") {
                    "patch" => undecodable(after_quoted_value(cause.text("message")), written, &mut report),
                    field => drop(report.add(REFUSED, located(field, written), first_line(cause.text("message")))),
                }
            }
            if causes.is_empty() {
                undecodable(answer.text("message"), written, &mut report);
            }
            // The server's own summary may quote the whole object, secrets and all.
            let told = report.findings.iter().map(|finding| match finding.path.segments() {
                [] => finding.message.clone(),
                _ => format!("{}: {}", finding.path, finding.message),
            });
            error.message = format!("The server refused it. {}", told.collect::<Vec<_>>().join("; "));
            if causes.iter().any(|cause| cause.text("field") == "metadata.uid") {
                return Error::new(ErrorCode::Conflict, "Another object has taken this one's name since it was read.");
            }
        }
        Some(409) if answer.text("reason") == "AlreadyExists" => {
            report.add(REFUSED, FieldPath::of("metadata.name"), "This name is taken.");
        }
        Some(404) if answer.text("details.kind") == "namespaces" && written.has("metadata.namespace") => {
            report.add(REFUSED, FieldPath::of("metadata.namespace"), "There is no such namespace.");
        }
        Some(429) => error.message.extend(causes.iter().flat_map(|cause| [" ", cause.text("message")])),
        _ => {}
    }
    Error { findings: report.findings, ..error }
}

/// A refused change to a pod goes on with a diff of its whole spec.
fn first_line(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

/// What follows `Invalid value: "...": `.
fn after_quoted_value(message: &str) -> &str {
    let Some(quoted) = message.strip_prefix("Invalid value: \"") else { return message };
    let mut escaped = false;
    let end = quoted.find(|c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    });
    end.map_or("", |end| quoted[end + 1..].trim_start_matches([':', ' ']))
}

/// The decoder names fields in prose, or not at all, so they are looked for in what was sent.
fn undecodable(message: &str, written: &Value, report: &mut Report) {
    let before = report.findings.len();
    for named in message.split("unknown field \"").skip(1) {
        let path = located(named.split('"').next().unwrap_or_default(), written);
        let finding = report.add(REFUSED, path.clone(), "The server does not know this field.");
        finding.with_fix("Remove it", [Edit::Remove { path }]);
    }
    for (path, value) in fields_of(written, FieldPath::root()) {
        if let Some(complaint) = complaint(message, &path, value) {
            report.add(REFUSED, path, complaint);
        }
    }
    if report.findings.len() == before {
        report.add(REFUSED, FieldPath::root(), first_line(message));
    }
}

/// What the decoder's message holds against this field, if it is about it.
fn complaint(message: &str, path: &FieldPath, value: &Value) -> Option<String> {
    let keys = path.segments().iter().filter_map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        Segment::Index(_) => None,
    });
    let keys: Vec<_> = keys.collect();
    let holder = keys.iter().rev().nth(1).copied().unwrap_or_default();
    if message.contains("quantities must match") || message.contains("unable to parse quantity") {
        let is_quantity = ["requests", "limits", "hard", "capacity", "overhead", "default"].contains(&holder)
            || keys.last() == Some(&"sizeLimit");
        return Quantity::from_json(value).err().filter(|_| is_quantity).map(|error| format!("{error}."));
    }
    if message.contains("illegal base64 data") {
        let decodes =
            base64::Engine::decode(&base64::prelude::BASE64_STANDARD, value.text("").replace('\n', "")).is_ok();
        let encoded = holder == "data" || holder == "binaryData";
        return (encoded && !decodes).then(|| "This must be base64.".to_owned());
    }

    // cannot unmarshal string into Go struct field ContainerPort.spec.containers.ports.containerPort of type int32
    let (given, rest) = message.split_once("cannot unmarshal ")?.1.split_once(" into Go struct field ")?;
    let (field, wanted) = rest.split_once(" of type ")?;
    // Embedded structs appear by their Go names, and the keys of maps not at all.
    let named: Vec<_> = field.split('.').skip(1).filter(|key| !key.starts_with(char::is_uppercase)).collect();
    let here = keys == named || (keys.len() == named.len() + 1 && keys.starts_with(&named));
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

/// The server writes keys bare, dots and all: `metadata.labels.a.b/c`, `limits[nvidia.com/gpu]`.
fn located(field: &str, written: &Value) -> FieldPath {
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
    use serde_json::json;

    use super::*;

    /// The lab runs without the ServiceAccount admission plugin, so its refusal is given here.
    #[test]
    fn a_missing_account_is_named_and_a_pod_security_refusal_names_nothing() {
        let lacks = |cause: &str| {
            let answer = json!({"message": format!("pods \"web\" is forbidden: {cause}"), "details": {"kind": "pods"}});
            missing(&Failure::of_answer(403, answer), &"Pod".into(), &json!({"metadata": {"namespace": "shop"}}))
        };
        let account = Missing::Object(SERVICE_ACCOUNT.into(), "shop/robot".into());
        assert_eq!(
            lacks("error looking up service account shop/robot: serviceaccount \"robot\" not found"),
            Some(account)
        );
        assert_eq!(lacks("violates PodSecurity \"restricted:latest\": runAsNonRoot != true"), None);
    }
}
