//! Scaling, and where an object keeps its number of replicas.

use qd_connect::Capability;
use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::{CRD, Crd, SERVED_VERSIONS, SUBRESOURCES};
use qd_model::{Key, Reference, catalog, from_value};
use qd_spec::plan::Intent;
use qd_spec::schema::is_builtin;
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result};

const USUAL_PATH: &str = "spec.replicas";

/// What the Scale dialog starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Replicas {
    /// `None` where a custom object states no number, which leaves it to its controller.
    pub count: Option<u32>,
    /// Whether its pods are known, so that their placement can be previewed.
    pub has_template: bool,
}

/// How many replicas an object asks for now.
pub async fn replicas(connections: &Connections, reference: &Reference) -> Result<Replicas> {
    let (object, path) = object_and_path(connections, reference).await?;
    let stated = path.get(&object).and_then(Value::as_u64);
    Ok(Replicas {
        count: stated.and_then(|count| count.try_into().ok()).or(is_builtin(&reference.kind).then_some(1)),
        has_template: catalog::pod_template_path(&reference.kind).is_some(),
    })
}

pub(super) async fn scaling(connections: &Connections, reference: &Reference, replicas: u32) -> Result<Intent> {
    let (_, path) = object_and_path(connections, reference).await?;
    Ok(Intent::Scale { reference: reference.clone(), path, replicas })
}

async fn object_and_path(connections: &Connections, reference: &Reference) -> Result<(Value, FieldPath)> {
    let session = connections.session(&reference.connection).await?;
    let read = async {
        let object = session.connection.get(&reference.kind, &reference.key).await?.value;
        path_in(&session, reference, &object).await.map(|path| (object, path))
    };
    read.await.map_err(|cause| cause.on(&session.id))
}

async fn path_in(session: &Session, Reference { kind, key, .. }: &Reference, object: &Value) -> Result<FieldPath> {
    if is_builtin(kind) {
        return Ok(FieldPath::of(USUAL_PATH));
    }
    let name = kind.name();
    let unscalable = || Error::invalid(format!("{name} has no scale subresource. Edit the object instead."));
    let info = session.served(kind).filter(|info| info.scalable).ok_or_else(unscalable)?;
    if !session.can(Capability::Live) {
        return session.connection.schema(kind).await?.and_then(|it| declared(&it, object)).ok_or_else(unscalable);
    }
    let definition = Key::named("", &format!("{}.{}", info.plural, kind.group()));
    match session.connection.get(&CRD.into(), &definition).await {
        Ok(crd) => {
            from_value::<Crd>(&crd.value).schema(None).and_then(|it| declared(&it, object)).ok_or_else(unscalable)
        }
        // A role that is limited to scaling may not read definitions, and an aggregated API has none.
        Err(cause) if matches!(cause.code, ErrorCode::Forbidden | ErrorCode::NotFound) => {
            holding(object, session.connection.replicas(kind, key).await?).ok_or_else(|| {
                Error::failed(format!(
                    "Which field of {key} holds its replicas cannot be told without the definition of {name}. {cause}"
                ))
            })
        }
        Err(cause) => Err(cause),
    }
}

/// The `specReplicasPath` of the object's own version, given the schema that its definition makes.
fn declared(schema: &Value, object: &Value) -> Option<FieldPath> {
    let version = object.text("apiVersion").rsplit('/').next()?;
    let own = schema[SERVED_VERSIONS].get(version).filter(|own| own.is_object()).unwrap_or(schema);
    Some(FieldPath::of(own[SUBRESOURCES].text("scale.specReplicasPath").strip_prefix('.')?))
}

/// The field that holds `count`: the usual one, or else the only one. Such a field is in the spec, and in no list.
fn holding(object: &Value, count: i64) -> Option<FieldPath> {
    if object.int(USUAL_PATH) == Some(count) {
        return Some(FieldPath::of(USUAL_PATH));
    }
    let (mut open, mut found) = (vec![(FieldPath::of("spec"), object.at("spec"))], Vec::new());
    while let Some((path, value)) = open.pop() {
        open.extend(value.entries("").map(|(key, inner)| (path.key(key), inner)));
        found.extend((*value == count).then_some(path));
    }
    found.pop().filter(|_| found.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn without_a_definition_the_field_is_the_usual_one_or_the_only_one() {
        let field = |spec: Value| holding(&json!({"spec": spec}), 2).map(|path| path.to_string());
        assert_eq!(field(json!({"limit": 2, "replicas": 2})).as_deref(), Some("spec.replicas"));
        assert_eq!(field(json!({"pool": {"size": 2}, "ports": [2], "replicas": 5})).as_deref(), Some("spec.pool.size"));
        assert_eq!(field(json!({"size": 2, "limit": 2})), None);
        assert_eq!(field(json!({"size": "2"})), None);
    }
}
