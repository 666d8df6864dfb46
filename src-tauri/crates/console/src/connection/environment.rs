//! The value of a pod's environment variable, from its spec and from the Secrets and ConfigMaps that it names.

use qd_model::fate::operator::EnvVar;
use qd_model::kubernetes::{CONFIG_MAP, ConfigMap, DataReference, POD, SECRET, Secret};
use qd_model::{Key, Stated, from_value};
use serde::Deserialize;

use super::session::Session;
use crate::{Error, ErrorCode, Result};

/// The pod's usual model leaves out the names and values of variables, so that the store never holds them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Pod {
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    env: Vec<EnvVar>,
    env_from: Vec<EnvFrom>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EnvFrom {
    prefix: String,
    config_map_ref: Option<DataReference>,
    secret_ref: Option<DataReference>,
}

/// The variable's value in the first container that has it. As in the kubelet, `env` outranks `envFrom`, and a later
/// entry an earlier one.
pub(super) async fn variable(cluster: &Session, namespace: &str, pod: &Key, name: &str) -> Result<Option<String>> {
    let Pod { spec } = from_value(&cluster.connection.get(&POD.into(), pod).await?.value);
    for Container { env, env_from } in &spec.containers {
        // The kind and name of each object that may hold it, and the key there.
        let mut sources: Vec<(&str, &str, &str)> = Vec::new();
        for EnvFrom { prefix, config_map_ref, secret_ref } in env_from {
            let Some(key) = name.strip_prefix(prefix.as_str()) else { continue };
            sources.extend(config_map_ref.as_ref().map(|it| (CONFIG_MAP, it.name.as_str(), key)));
            sources.extend(secret_ref.as_ref().map(|it| (SECRET, it.name.as_str(), key)));
        }
        if let Some(EnvVar { value, value_from: from, .. }) = env.iter().rfind(|it| it.name == name) {
            if let Some(value) = value.stated() {
                return Ok(Some(value.to_owned()));
            }
            sources.extend(from.config_map_key_ref.as_ref().map(|it| (CONFIG_MAP, it.name.as_str(), it.key.as_str())));
            sources.extend(from.secret_key_ref.as_ref().map(|it| (SECRET, it.name.as_str(), it.key.as_str())));
        }
        while let Some((kind, object, key)) = sources.pop() {
            if let Some(value) = stored(cluster, kind, &Key::named(namespace, object), key).await? {
                return Ok(Some(value));
            }
        }
    }
    Ok(None)
}

async fn stored(cluster: &Session, kind: &str, object: &Key, key: &str) -> Result<Option<String>> {
    match cluster.connection.get(&kind.into(), object).await {
        Ok(body) if kind == SECRET => Ok(from_value::<Secret>(&body.value).text(key)),
        Ok(body) => Ok(from_value::<ConfigMap>(&body.value).data.get(key).map(str::to_owned)),
        Err(cause) if cause.code == ErrorCode::NotFound => Ok(None),
        Err(cause) => Err(Error::new(cause.code, format!("Its login is in the {kind} {object}. {cause}"))),
    }
}
