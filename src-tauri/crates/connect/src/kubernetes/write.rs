//! Sending one step to the server.

use http::Method;
use qd_spec::Json;
use qd_spec::step::{Operation, Step};
use serde_json::{Map, Value, json};

use super::api::Call;
use super::failure::Failure;
use super::resource::{key_of, split};
use super::{Cluster, refusal};
use crate::{Error, ErrorCode, Mode, Outcome, Result};

pub(super) async fn execute(cluster: &Cluster, step: &Step, mode: Mode) -> Result<Outcome> {
    let resource = cluster.resource(&step.kind).await?;
    let dry_run = if mode == Mode::DryRun { "&dryRun=All" } else { "" };
    let query = format!("?fieldManager=quarterdeck&fieldValidation=Strict{dry_run}");
    let (call, key, written) = match &step.operation {
        Operation::Create { body } => {
            let home = cluster.standing.borrow().default_namespace.clone().unwrap_or_default();
            let namespace = body.value.stated("metadata.namespace").unwrap_or(&home);
            let path = resource.in_version_of(&body.value).collection_path(namespace);
            (Call::write(Method::POST, path + &query, &body.value), None, Some(&body.value))
        }
        Operation::Update { key, before, body } => {
            let path = resource.in_version_of(&body.value).object_path(key)?;
            let patch = conditional_patch(&before.value, &body.value);
            (Call::write(Method::PATCH, path + &query, &patch), Some(key), Some(&body.value))
        }
        Operation::Delete { key, before } => {
            let options = delete_options(before.value.stated("metadata.uid"), mode);
            (Call::write(Method::DELETE, resource.object_path(key)?, &options), Some(key), None)
        }
        Operation::Action { name, key: Some(key), arguments } if name == "evict" => {
            let (namespace, name) = split(key);
            let eviction = json!({
                "apiVersion": "policy/v1",
                "kind": "Eviction",
                "metadata": { "namespace": namespace, "name": name },
                "deleteOptions": delete_options(arguments.stated("uid"), mode),
            });
            let path = format!("{}/eviction{query}", resource.object_path(key)?);
            (Call::write(Method::POST, path, &eviction), Some(key), None)
        }
        Operation::Action { name, .. } => return Err(Error::unsupported(&format!("the action {name}"))),
    };

    let sent = async {
        // Whoever evicts waits for a disruption budget itself, and shows that it does.
        let reply = match step.operation {
            Operation::Action { .. } => cluster.api.send(&call).await?,
            _ => cluster.api.send_patiently(&call).await?,
        };
        Ok((reply.warnings(), reply.json().await?))
    };
    let (warnings, answer) = sent.await.map_err(|failure| explained(failure, written, mode))?;
    let key = key.cloned().unwrap_or_else(|| key_of(&answer));
    Ok(Outcome { key: Some(key), after: written.map(|_| answer.into()), job: None, warnings })
}

fn explained(failure: Failure, written: Option<&Value>, mode: Mode) -> Error {
    let unanswered = failure.sent && matches!(failure.status, None | Some(502 | 504));
    if unanswered && mode == Mode::Apply {
        let cause = failure.error.message;
        return Error::new(ErrorCode::OutcomeUnknown, format!("{cause} The change may have been made: look first."));
    }
    refusal::explained(failure, written.unwrap_or(&Value::Null))
}

fn delete_options(uid: Option<&str>, mode: Mode) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "DeleteOptions",
        "propagationPolicy": "Background",
        "preconditions": { "uid": uid },
        "dryRun": if mode == Mode::DryRun { json!(["All"]) } else { Value::Null },
    })
}

/// A merge patch that the server accepts only while the object is still `before`.
fn conditional_patch(before: &Value, after: &Value) -> Value {
    let mut patch = difference(before, after);
    if !patch.is_object() {
        return patch;
    }
    let mut metadata = patch["metadata"].as_object().cloned().unwrap_or_default();
    metadata.remove("managedFields");
    for field in ["uid", "resourceVersion"] {
        metadata.insert(field.to_owned(), before["metadata"][field].clone());
    }
    patch["metadata"] = metadata.into();
    patch
}

/// RFC 7386: lists are replaced whole, and null removes.
fn difference(before: &Value, after: &Value) -> Value {
    let (Value::Object(before), Value::Object(after)) = (before, after) else { return after.clone() };
    let removed = before.keys().filter(|key| !after.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    let changed = after.iter().filter(|(key, value)| before.get(*key) != Some(value));
    let changed = changed.map(|(key, value)| (key.clone(), difference(before.get(key).unwrap_or(&Value::Null), value)));
    removed.chain(changed).collect::<Map<_, _>>().into()
}
