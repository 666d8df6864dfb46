//! Sending one step to the server.

use http::Method;
use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::managers::{self, MANAGER};
use qd_model::kubernetes::{DEBUG, EVICT, FORCE_DELETE, NAMESPACE, Namespace, POD, is_resize};
use qd_model::step::{Manifest, Operation, Restoration, Step};
use qd_model::{Key, catalog, from_value};
use serde_json::{Map, Value, json};

use super::api::{Call, RequestResult};
use super::cluster::Cluster;
use super::error::RequestError;
use super::refusal;
use super::resource::{Resource, key_of, split};
use crate::{Error, ErrorCode, Mode, Outcome, Result};

/// How often to try after a conflict. A busy controller can write an object's status several times in a row.
const ATTEMPTS: usize = 8;

pub(super) async fn execute(cluster: &Cluster, step: &Step, mode: Mode) -> Result<Outcome> {
    let written =
        step.manifest.as_ref().map(|manifest| &manifest.value).or(step.operation.body().map(|body| &body.value));
    let resource = cluster.resource(&step.kind).await?.in_version(written.and_then(|it| it.stated("apiVersion")));
    let dry_run = if mode == Mode::DryRun { "&dryRun=All" } else { "" };
    let query = format!("?fieldManager={MANAGER}&fieldValidation=Strict{dry_run}");
    let call = match (&step.operation, &step.manifest) {
        (Operation::Create { body }, Some(manifest)) => {
            // No object has this version, so the server refuses the apply if one of that name has appeared.
            let preconditions = json!({"resourceVersion": "1"});
            server_apply(resource.object_path(&key_of(&body.value))? + &query, manifest, &preconditions)
        }
        (Operation::Update { key, before, .. }, Some(manifest)) => {
            server_apply(resource.object_path(key)? + &query, manifest, &preconditions(&before.value))
        }
        (Operation::Create { body }, None) => {
            let home = cluster.status.borrow().default_namespace.clone().unwrap_or_default();
            let namespace = body.value.stated("metadata.namespace").unwrap_or(&home);
            Call::write(Method::POST, resource.collection_path(namespace) + &query, &body.value)
        }
        (Operation::Update { key, before, body }, None) if let Some(field) = &step.scales => {
            let patch = json!({"metadata": preconditions(&before.value), "spec": {"replicas": field.get(&body.value)}});
            Call::write(Method::PATCH, format!("{}/scale{query}", resource.object_path(key)?), &patch)
        }
        (Operation::Update { key, body, .. }, None) if finalizes(step) => {
            Call::write(Method::PUT, format!("{}/finalize{query}", resource.object_path(key)?), &body.value)
        }
        (Operation::Update { key, before, body }, None) => Call::write(
            Method::PATCH,
            resource.object_path(key)? + if resizes(step) { "/resize" } else { "" } + &query,
            &conditional_patch(&before.value, &body.value),
        ),
        (Operation::Delete { key, before, orphan }, _) => {
            let options = delete_options(preconditions(&before.value), *orphan, mode);
            Call::write(Method::DELETE, resource.object_path(key)?, &options)
        }
        (Operation::Action { name, key: Some(key), arguments }, _) if name == EVICT => {
            return evict(cluster, &resource, key, arguments.stated("uid"), &query, mode).await;
        }
        (Operation::Action { name, key: Some(key), arguments }, _) if name == FORCE_DELETE => {
            let mut options = delete_options(json!({"uid": arguments["uid"]}), false, mode);
            options["gracePeriodSeconds"] = 0.into();
            Call::write(Method::DELETE, resource.object_path(key)?, &options)
        }
        (Operation::Action { name, key: Some(key), arguments }, _) if name == DEBUG => {
            // A uid cannot change, so the server refuses this for another pod of the same name.
            let patch = json!({
                "metadata": {"uid": arguments["uid"]},
                "spec": {"ephemeralContainers": [arguments["container"]]},
            });
            Call::strategic_merge(format!("{}/ephemeralcontainers{query}", resource.object_path(key)?), &patch)
        }
        (Operation::Action { name, .. }, _) => return Err(Error::unsupported(&format!("the action {name}"))),
    };

    let sent = async {
        let reply = cluster.api.send_with_retries(&call).await?;
        Ok((reply.warnings(), reply.json().await?))
    };
    let (mut warnings, answer) = sent.await.map_err(|error| write_error(error, step, written, mode))?;
    let answer = match step.scales.as_ref().zip(written) {
        Some((field, written)) => scaled(written, field, &answer),
        None => answer,
    };
    let key = step.operation.key().cloned().unwrap_or_else(|| key_of(&answer));
    if let Some(restored) = step.restores.as_ref().filter(|_| mode == Mode::Apply && written.is_some()) {
        let cause = match restore_managers(cluster, &resource.object_path(&key)?, step, restored, &answer).await {
            Err(error) if error.status == Some(403) && step.scales.is_some() => {
                Some("That takes the right to patch the object itself.".to_owned())
            }
            result => result.err().map(|error| error.inner.to_string()),
        };
        warnings.extend(cause.map(|it| format!("Its fields could not be handed back to their former managers. {it}")));
    }
    Ok(Outcome { key: Some(key), after: written.map(|_| answer.into()), warnings, ..Outcome::default() })
}

/// The object as the server's `Scale` says that it now is. Reading it again could bring in what others have written
/// since, which an undo would then take back.
fn scaled(written: &Value, field: &FieldPath, scale: &Value) -> Value {
    let mut object = written.clone();
    let version = Edit::set(FieldPath::of("metadata.resourceVersion"), scale.text("metadata.resourceVersion"));
    // A `Scale` leaves out a zero.
    for edit in [version, Edit::set(field.clone(), scale.int("spec.replicas").unwrap_or(0))] {
        edit.apply_to(&mut object).ok();
    }
    object
}

fn resizes(step: &Step) -> bool {
    matches!(&step.operation, Operation::Update { before, body, .. }
        if step.kind == POD && is_resize(&before.value, &body.value))
}

/// Whether it lets go of a deleted namespace. Any other update leaves the finalizers of its spec as they are.
fn finalizes(step: &Step) -> bool {
    let Operation::Update { before, body, .. } = &step.operation else { return false };
    step.kind == NAMESPACE && {
        let [old, new] = [before, body].map(|side| from_value::<Namespace>(&side.value));
        old.metadata.is_deleting() && old.spec != new.spec
    }
}

fn server_apply(path: String, Manifest { value, force }: &Manifest, preconditions: &Value) -> Call {
    let mut value = value.clone();
    if let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut) {
        // A null would remove the version, and a custom kind refuses an update that has none.
        let stated = preconditions.entries("").filter(|(_, value)| !value.is_null());
        metadata.extend(stated.map(|(field, value)| (field.to_owned(), value.clone())));
    }
    Call::apply(format!("{path}&force={force}"), &value)
}

/// Gives fields back to their former managers after an undo. A write takes over every field that it changes, so this
/// needs a second write that changes only `managedFields`.
async fn restore_managers(
    cluster: &Cluster,
    path: &str,
    step: &Step,
    restored: &Restoration,
    after: &Value,
) -> RequestResult<()> {
    let before = step.operation.before().map_or(&Value::Null, |before| &before.value);
    // A `Scale` does not tell who owns what.
    let mut current = if step.scales.is_some() { cluster.api.json(&Call::get(path)).await? } else { after.clone() };
    let mut attempts = 1..ATTEMPTS;
    while let Some(managed) = managers::handed_back(restored, before, after, &current) {
        let mut metadata = preconditions(&current);
        (metadata["uid"], metadata["managedFields"]) = (after["metadata"]["uid"].clone(), managed);
        let call = Call::write(Method::PATCH, format!("{path}?fieldManager={MANAGER}"), &json!({"metadata": metadata}));
        match cluster.api.json(&call).await {
            Err(error) if error.status == Some(409) && attempts.next().is_some() => {
                current = cluster.api.json(&Call::get(path)).await?;
            }
            answer => return answer.map(drop),
        }
    }
    Ok(())
}

/// Evicts a pod. One that has gone or was replaced is `NotFound`, and one in a terminating namespace is `TryLater`.
async fn evict(
    cluster: &Cluster,
    pods: &Resource,
    key: &Key,
    uid: Option<&str>,
    query: &str,
    mode: Mode,
) -> Result<Outcome> {
    let path = pods.object_path(key)?;
    // Compare uids here: the server charges the disruption budget before it does, even for a replaced pod.
    let pod = catalog::meta(POD, &cluster.api.json(&Call::get(&path)).await?);
    if uid.is_some_and(|uid| *uid != *pod.uid) {
        return Err(Error::not_found("Another pod has taken this one's name."));
    }
    let (namespace, name) = split(key);
    let eviction = json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": { "namespace": namespace, "name": name },
        "deleteOptions": delete_options(json!({"uid": uid}), false, mode),
    });
    let call = Call::write(Method::POST, format!("{path}/eviction{query}"), &eviction);
    // A 429 is not retried here, since the caller waits for the disruption budget and shows that it does.
    let sent = async {
        let reply = cluster.api.send(&call).await?;
        Ok((reply.warnings(), reply.json().await?))
    };
    let warnings = match sent.await {
        Ok((warnings, _)) => warnings,
        Err(error) if refusal::has_cause(&error, "NamespaceTerminating") => match pod.deleting {
            true => vec!["Its namespace is being deleted, and the pod with it.".to_owned()],
            false => {
                return Err(Error::new(
                    ErrorCode::TryLater,
                    "Its namespace is being deleted, which will stop the pod.",
                ));
            }
        },
        // The pod or its budget changed just now. The next attempt tells which.
        Err(RequestError { status: Some(409), inner: error, .. }) => {
            return Err(Error { code: ErrorCode::TryLater, ..error });
        }
        Err(error) => {
            return Err(unknown_outcome(&error, mode).unwrap_or_else(|| refusal::into_error(error, &Value::Null)));
        }
    };
    Ok(Outcome { key: Some(key.clone()), warnings, ..Outcome::default() })
}

/// An `OutcomeUnknown` error, if a real write was sent and its response was lost.
fn unknown_outcome(error: &RequestError, mode: Mode) -> Option<Error> {
    let is_lost = error.sent && matches!(error.status, None | Some(502 | 504)) && mode == Mode::Apply;
    let message = || format!("{} The change may have been made: look first.", error.inner);
    is_lost.then(|| Error { code: ErrorCode::OutcomeUnknown, message: message(), ..error.inner.clone() })
}

fn write_error(error: RequestError, step: &Step, written: Option<&Value>, mode: Mode) -> Error {
    if let Some(unknown) = unknown_outcome(&error, mode) {
        return unknown;
    }
    let missing = written.and_then(|written| refusal::missing(&error, &step.kind, written));
    let mut error = refusal::into_error(error, written.unwrap_or(&Value::Null));
    if error.code == ErrorCode::Conflict && step.manifest.is_some() && step.operation.before().is_none() {
        error.message = "An object of this name has appeared since the review. Review it again.".to_owned();
    }
    if error.code == ErrorCode::NotFound && resizes(step) {
        error.message =
            "The pod has gone, or this cluster cannot resize a running pod. Kubernetes 1.33 and later can.".to_owned();
    }
    Error { missing: missing.map(Box::new), ..error }
}

fn preconditions(before: &Value) -> Value {
    json!({"uid": before["metadata"]["uid"], "resourceVersion": before["metadata"]["resourceVersion"]})
}

fn delete_options(preconditions: Value, orphan: bool, mode: Mode) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "DeleteOptions",
        "propagationPolicy": if orphan { "Orphan" } else { "Background" },
        "preconditions": preconditions,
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
