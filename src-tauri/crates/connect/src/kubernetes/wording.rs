//! The one place that reads the text of Kubernetes' messages.
//!
//! Each fact here is one for which a Status has no reason, cause or field of its own. If a release words it
//! differently, the user still sees the server's message and loses only our help with it.

use qd_model::Key;
use qd_model::kubernetes::{PRIORITY_CLASS, RUNTIME_CLASS, SERVICE_ACCOUNT};

use crate::{Missing, Reason};

/// The path of a custom kind's column, which a table gives where the definition has no description of it.
pub(super) fn column_path(description: &str) -> Option<&str> {
    description.strip_prefix("Custom resource definition column (in JSONPath format): ")
}

/// Validation reports its reasons like any other bad value, and a quota's refusal is a plain `Forbidden`.
pub(super) fn reason(message: &str) -> Option<Reason> {
    const IMMUTABLE: [&str; 7] = [
        "immutable",
        "may not change",
        "may not be changed",
        "cannot change roleRef",
        "updates to statefulset spec",
        "updates to parameters",
        "updates to provisioner",
    ];
    if message.contains("already allocated") {
        Some(Reason::AlreadyAllocated)
    } else if ["exceeded quota", "failed quota"].iter().any(|it| message.contains(&format!("is forbidden: {it}: "))) {
        Some(Reason::Quota)
    } else {
        IMMUTABLE.iter().any(|phrase| message.contains(phrase)).then_some(Reason::ImmutableField)
    }
}

/// The object that an admission plugin looked for. Its Status names only the pod that it refused.
pub(super) fn missing_for_admission(message: &str, namespace: &str) -> Option<Missing> {
    let named = |kind: &str, namespace, start, end| {
        between(message, start, end).map(|name| Missing::Object(kind.into(), Key::named(namespace, name)))
    };
    named(SERVICE_ACCOUNT, namespace, ": serviceaccount \"", "\" not found")
        .or_else(|| named(PRIORITY_CLASS, "", "no PriorityClass with name ", " was found"))
        .or_else(|| named(RUNTIME_CLASS, "", "pod rejected: RuntimeClass \"", "\" not found"))
}

/// The paths that strict decoding did not recognise.
pub(super) fn unknown_fields(message: &str) -> impl Iterator<Item = &str> {
    message.split("unknown field \"").skip(1).filter_map(|rest| rest.split('"').next())
}

/// The path that a server-side apply did not find in the schema.
pub(super) fn undeclared_field(message: &str) -> Option<&str> {
    message.split_once(": field not declared in schema")?.0.rsplit(' ').next()
}

/// The manager in a cause such as `conflict with "helm" using v1`.
pub(super) fn conflicting_manager(message: &str) -> Option<&str> {
    message.split('"').nth(1)
}

/// The text before the value that a server-side apply prints, in Go's notation, when it meets a wrong type.
pub(super) fn before_go_value(message: &str) -> Option<&str> {
    Some(message.split_once(", got &")?.0)
}

/// What follows `Invalid value: "...": `.
pub(super) fn after_quoted_value(message: &str) -> &str {
    let Some(quoted) = message.strip_prefix("Invalid value: \"") else { return message };
    let mut escaped = false;
    let end = quoted.find(|c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    });
    end.map_or("", |end| quoted[end + 1..].trim_start_matches([':', ' ']))
}

/// A value that the server could not decode. It comes as a plain `BadRequest`, with no causes.
pub(super) enum DecodeError<'a> {
    Quantity,
    Base64,
    /// The field at the path of `keys` holds the JSON type `given` where the Go type `wanted` belongs.
    Type {
        keys: Vec<&'a str>,
        given: &'a str,
        wanted: &'a str,
    },
}

pub(super) fn decode_error(message: &str) -> Option<DecodeError<'_>> {
    if message.contains("quantities must match") || message.contains("unable to parse quantity") {
        return Some(DecodeError::Quantity);
    }
    if message.contains("illegal base64 data") {
        return Some(DecodeError::Base64);
    }
    // cannot unmarshal string into Go struct field ContainerPort.spec.containers.ports.containerPort of type int32
    let (given, rest) = message.split_once("cannot unmarshal ")?.1.split_once(" into Go struct field ")?;
    let (field, wanted) = rest.split_once(" of type ")?;
    // Embedded structs appear by their Go names, and the keys of maps not at all.
    let keys = field.split('.').skip(1).filter(|key| !key.starts_with(char::is_uppercase)).collect();
    Some(DecodeError::Type { keys, given, wanted })
}

/// Whether the API server has no address at which to reach a node's kubelet.
pub(super) fn is_node_without_address(message: &str) -> bool {
    message.contains("no preferred addresses found")
}

/// For the error channel of a port forward, which carries the container runtime's text and no Status.
pub(super) fn is_connection_refused(message: &str) -> bool {
    message.contains("connection refused")
}

/// For a failed exec, whose Status is an `InternalError` around the container runtime's text.
pub(super) fn is_missing_executable(message: &str) -> bool {
    message.contains("executable file not found")
}

fn between<'a>(message: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(message.split_once(start)?.1.split_once(end)?.0)
}
