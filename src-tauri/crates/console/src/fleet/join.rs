//! Joining a cluster from a kubeconfig context. Its credentials go from the file to the host, never to the window.

use base64::prelude::{BASE64_STANDARD, Engine};
use qd_connect::kubernetes::{LastingCredentials, lasting_credentials};
use qd_connect::{Capability, Target};
use qd_model::kubeadmiral::{
    API_VERSION, AUTHORITY_KEY, CLUSTER, EFFECTS, JOINED_FROM, SYSTEM_AUTHORITIES, SYSTEM_NAMESPACE,
};
use qd_model::kubernetes::{NAMESPACE, SECRET};
use qd_model::{ConnectionId, Object};
use qd_spec::plan::Intent;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use specta::Type;

use crate::change::{Changes, Review};
use crate::connection::Connections;
use crate::{Error, Result, blocking};

/// The values of the form that joins a cluster to a fleet.
#[derive(Clone, Debug, Deserialize, Type)]
pub struct JoinRequest {
    /// The connection that stands for the kubeconfig context.
    pub context: ConnectionId,
    pub name: String,
    /// Empty for the context's own server.
    pub endpoint: String,
    /// `key=value`, separated by commas.
    pub labels: String,
    /// `key=value:Effect`, separated by commas.
    pub taints: String,
}

/// Proposes the Secret and the FederatedCluster that join a context's cluster to the fleet on `host`.
pub async fn propose_join(
    connections: &Connections,
    changes: &Changes,
    host: &ConnectionId,
    request: JoinRequest,
) -> Result<Review> {
    let Target::Context { file, name: context } = connections.profile(&request.context)?.target else {
        return Err(Error::invalid("Only a kubeconfig context can join a fleet."));
    };
    let session = connections.session(host).await?;
    if !session.can(Capability::Live) {
        return Err(Error::invalid(
            "Joining would write the context's credentials into this folder. Join on the live host.",
        ));
    }
    let (name, snapshot) = (request.name.trim(), session.snapshot(&[CLUSTER, NAMESPACE]).await);
    let member = snapshot.look_up(CLUSTER, "", name);
    let member =
        member.map_err(|gap| Error::failed(format!("Whether {name} is a member already is not known: {gap}.")))?;
    if let Some(member) = member {
        return Err(Error::invalid(match member.meta.deleting {
            true => format!("{name} is still leaving the fleet. Join it again once it has gone."),
            false => format!("The fleet already has a member named {name}."),
        }));
    }
    let kubeconfigs = connections.kubeconfigs_for(&connections.profile(&request.context)?.target);
    let credentials = blocking::run(move || lasting_credentials(&file, &context, &kubeconfigs)).await?;
    let lacks_namespace =
        snapshot.look_up(NAMESPACE, "", SYSTEM_NAMESPACE).is_ok_and(|found| found.is_none_or(|it| it.meta.deleting));
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": SYSTEM_NAMESPACE}});
    let objects = lacks_namespace
        .then_some((NAMESPACE, namespace))
        .into_iter()
        .chain([(SECRET, secret(name, &credentials)), (CLUSTER, cluster(name, &request, &credentials)?)]);
    let intents = objects.map(|(kind, value)| Intent::put(host, Object::named(kind.into(), value))).collect();
    changes.propose_titled(format!("Join {name} to the fleet"), intents).await
}

fn secret(name: &str, credentials: &LastingCredentials) -> Value {
    let parts = [
        (AUTHORITY_KEY, &credentials.authority),
        ("client-certificate-data", &credentials.certificate),
        ("client-key-data", &credentials.key),
        ("bootstrap-token-data", &credentials.token),
    ];
    let data: Value =
        parts.iter().filter_map(|(key, bytes)| Some((*key, BASE64_STANDARD.encode(bytes.as_ref()?)))).collect();
    let mut metadata = json!({"name": name, "namespace": SYSTEM_NAMESPACE});
    if credentials.trusts_system {
        metadata["annotations"] = json!({SYSTEM_AUTHORITIES: "true"});
    }
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
}

fn cluster(name: &str, request: &JoinRequest, credentials: &LastingCredentials) -> Result<Value> {
    let endpoint = Some(request.endpoint.trim()).filter(|typed| !typed.is_empty()).unwrap_or(&credentials.server);
    let mut cluster = json!({
        "apiVersion": API_VERSION,
        "kind": "FederatedCluster",
        "metadata": {"name": name},
        "spec": {"apiEndpoint": endpoint, "secretRef": {"name": name}, "useServiceAccount": true},
    });
    let labels: Map<_, _> = items(&request.labels).map(label).collect::<Result<_>>()?;
    let taints: Vec<_> = items(&request.taints).map(taint).collect::<Result<_>>()?;
    if endpoint != credentials.server {
        cluster["metadata"]["annotations"] = json!({JOINED_FROM: credentials.server});
    }
    if !labels.is_empty() {
        cluster["metadata"]["labels"] = labels.into();
    }
    if !taints.is_empty() {
        cluster["spec"]["taints"] = taints.into();
    }
    if credentials.insecure {
        cluster["spec"]["insecure"] = true.into();
    }
    Ok(cluster)
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn label(text: &str) -> Result<(String, Value)> {
    let (key, value) =
        text.split_once('=').ok_or_else(|| Error::invalid(format!("Write the label `{text}` as key=value.")))?;
    Ok((key.trim().to_owned(), value.trim().into()))
}

fn taint(text: &str) -> Result<Value> {
    let parts = text.rsplit_once(':').filter(|(pair, effect)| !pair.is_empty() && EFFECTS.contains(effect));
    let (pair, effect) = parts.ok_or_else(|| {
        Error::invalid(format!("Write the taint `{text}` as key=value:Effect, with {}.", EFFECTS.join(" or ")))
    })?;
    Ok(match pair.split_once('=') {
        Some((key, value)) => json!({"key": key, "value": value, "effect": effect}),
        None => json!({"key": pair, "effect": effect}),
    })
}
