//! The KubeFATE service: installing it, connecting to it, and what only it can do.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use qd_connect::http::Http;
use qd_connect::{Secret, ServiceApi, Target};
use qd_kinds::fate::installed::{self, KubeFateService};
use qd_kinds::fate::{install, new_password};
use qd_kinds::validate::{self, Context};
use qd_model::fate::{CHART, CLUSTER, FateCluster, JOB, KUBEFATE, STOP, UPLOAD};
use qd_model::{CellView, ConnectionId, Key, Object, Reference, Severity, Snapshot, from_value};
use qd_spec::plan::Intent;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;

use crate::change::{Changes, Review};
use crate::connection::{Connections, Profile};
use crate::view::ViewId;
use crate::{Error, Result};

/// FATE's own charts are about 30 kB.
const MAX_CHART_BYTES: u64 = 4 << 20;

/// The values of the form that adds a KubeFATE service.
#[derive(Deserialize, Type)]
pub struct KubeFateLogin {
    pub name: String,
    pub address: String,
    pub username: String,
    pub password: String,
    /// The Kubernetes connection that it installs into.
    pub cluster: Option<ConnectionId>,
}

/// An id in a FateCluster's status, and the record that it names where a KubeFATE connection is paired.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ServiceRecord {
    pub label: String,
    pub id: String,
    pub reference: Option<Reference>,
}

/// A KubeFATE that runs in a cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct InstalledKubeFate {
    pub service: KubeFateService,
    pub status: CellView,
}

/// Follows the KubeFATE services of a Kubernetes connection.
pub async fn watch_installed_kubefates(
    connections: &Connections,
    cluster: &ConnectionId,
    sink: impl Fn(Vec<InstalledKubeFate>) + Send + 'static,
) -> Result<ViewId> {
    let compute = |snapshot: &Snapshot| {
        let found = installed::installed(snapshot).into_iter();
        found.map(|(service, status)| InstalledKubeFate { service, status }).collect::<Vec<_>>()
    };
    connections.watch(cluster, installed::READS, compute, sink).await
}

/// The connection to a KubeFATE through its cluster, added if need be.
pub async fn connect_kubefate(
    connections: &Connections,
    cluster: &ConnectionId,
    KubeFateService { namespace, name, port }: &KubeFateService,
) -> Result<ConnectionId> {
    let title = if name == "kubefate" && namespace == "kube-fate" {
        "KubeFATE".to_owned()
    } else {
        format!("KubeFATE {namespace}/{name}")
    };
    connections.add_forwarded(&title, cluster, (namespace.as_str(), name.as_str(), *port), ServiceApi::KubeFate).await
}

/// The connection to the KubeFATE that [`propose_kubefate_install`] makes of this draft.
pub async fn connect_kubefate_install(
    connections: &Connections,
    cluster: &ConnectionId,
    objects: &[Object],
) -> Result<ConnectionId> {
    connect_kubefate(connections, cluster, &install::service_of(&objects[kubefate_in(objects)?].value)).await
}

fn kubefate_in(objects: &[Object]) -> Result<usize> {
    let position = objects.iter().position(|object| object.kind == KUBEFATE);
    position.ok_or_else(|| Error::invalid("This draft holds no Kubefate."))
}

/// Adds a KubeFATE service, if the login works. Adding it again replaces its password.
pub async fn add_kubefate(connections: &Connections, login: KubeFateLogin) -> Result<ConnectionId> {
    let url = Http::address(&login.address)?;
    let name = match login.name.trim() {
        "" => format!("KubeFATE {}", url.host_str().unwrap_or_default()),
        given => given.to_owned(),
    };
    let target =
        Target::KubeFate { url: url.to_string(), username: login.username.trim().to_owned(), cluster: login.cluster };
    connections.add_with_credential(Profile::new(name, url.as_str(), target), Some(Secret::new(login.password))).await
}

/// Proposes the objects that a draft's Kubefate describes. The Kubefate itself is not applied.
pub async fn propose_kubefate_install(
    connections: &Connections,
    changes: &Changes,
    connection: &ConnectionId,
    objects: &[Object],
) -> Result<Review> {
    let position = kubefate_in(objects)?;
    let findings = validate::objects(&objects[position..=position], Context::default());
    if let Some(error) = findings.iter().find(|finding| finding.severity == Severity::Error) {
        return Err(Error::invalid(format!("Put {} right first. {}", error.path, error.message)));
    }
    let snapshot = connections.session(connection).await?.snapshot(install::READS).await;
    let mut made = install::objects(&objects[position].value, &snapshot, &mut new_password)
        .map_err(|gap| Error::failed(format!("Whether an earlier install stored passwords is not known: {gap}.")))?;
    // The rest of the draft, such as a Secret that the settings refer to, goes in after the namespace.
    made.splice(1..1, objects.iter().filter(|object| object.kind != KUBEFATE).cloned());
    changes
        .propose_titled("Install KubeFATE", made.into_iter().map(|object| Intent::put(connection, object)).collect())
        .await
}

/// Proposes to stop a KubeFATE install job.
pub async fn propose_stop_job(changes: &Changes, Reference { connection, kind, key }: Reference) -> Result<Review> {
    let stop = Intent::Action { connection, kind, key: Some(key), name: STOP.to_owned(), arguments: Value::Null };
    changes.propose_titled("Stop the install", vec![stop]).await
}

/// Proposes to upload a chart archive to KubeFATE.
pub async fn propose_chart_upload(changes: &Changes, connection: ConnectionId, file: &Path) -> Result<Review> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let unreadable = |cause: std::io::Error| Error::invalid(format!("{name} cannot be read: {cause}."));
    if tokio::fs::metadata(file).await.map_err(unreadable)?.len() > MAX_CHART_BYTES {
        return Err(Error::invalid(format!("{name} is over 4 MiB, far more than any FATE chart.")));
    }
    let archive = tokio::fs::read(file).await.map_err(unreadable)?;
    if !archive.starts_with(&[0x1f, 0x8b]) {
        return Err(Error::invalid(format!(
            "{name} is not a chart archive. Choose the .tgz that `helm package` makes."
        )));
    }
    let arguments = json!({"fileName": name, "archive": BASE64_STANDARD.encode(archive)});
    let upload = Intent::Action { connection, kind: CHART.into(), key: None, name: UPLOAD.to_owned(), arguments };
    changes.propose_titled(format!("Upload {name}"), vec![upload]).await
}

/// The KubeFATE cluster and job that a FateCluster's status names.
pub async fn service_records(connections: &Connections, cluster: &Reference) -> Result<Vec<ServiceRecord>> {
    let body = connections.session(&cluster.connection).await?.connection.get(&cluster.kind, &cluster.key).await?;
    let is_paired = |profile: &Profile| profile.target.partner() == Some(&cluster.connection);
    let service = connections.profiles().into_iter().find(is_paired).map(|profile| profile.id);
    let FateCluster { metadata, status, .. } = from_value(&body.value);
    let ids = [
        ("Cluster id", &*status.cluster_id, CLUSTER, Key::named(&metadata.namespace, &metadata.name)),
        ("Job id", &*status.job_id, JOB, status.job_id.as_str().into()),
    ];
    let record = |(label, id, kind, key): (&str, &str, &str, Key)| ServiceRecord {
        label: label.to_owned(),
        id: id.to_owned(),
        reference: service.clone().map(|connection| Reference { connection, kind: kind.into(), key }),
    };
    Ok(ids.into_iter().filter(|(_, id, ..)| !id.is_empty()).map(record).collect())
}
