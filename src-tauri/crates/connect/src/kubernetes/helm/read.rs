//! Reads releases from the Secrets in which Helm keeps their revisions.

use std::cmp::Reverse;

use futures::{StreamExt, stream};
use qd_manifest::Json;
use qd_model::helm::{Record, Release, Revision};
use qd_model::kubernetes::{AnyObject, SECRET};
use qd_model::step::Body;
use qd_model::{Key, RawObject, from_json, is_label_name};
use serde_json::json;

use super::decode::decode;
use crate::kubernetes::api::Call;
use crate::kubernetes::cluster::Cluster;
use crate::kubernetes::page::list_metadata;
use crate::kubernetes::resource::split;
use crate::{Error, ErrorCode, Result};

/// The label of every Secret of Helm's.
pub(super) const OWNER: &str = "owner=helm";
pub(super) const CONCURRENT_READS: usize = 8;

const PREFIX: &str = "sh.helm.release.v1.";
/// Of revisions older than these, only the labels are read.
pub(super) const MOST_READ: usize = 50;

/// The release and the revision that a Secret of this key holds.
pub(super) fn revision_in(secret: &Key) -> Option<(Key, u32)> {
    let (namespace, name) = split(secret);
    let (release, number) = name.strip_prefix(PREFIX)?.rsplit_once(".v")?;
    Some((Key::named(namespace, release), number.parse().ok()?))
}

/// A revision as the metadata of its Secret tells it.
pub(super) fn labelled(secret: &RawObject) -> Option<(Key, Revision)> {
    let (release, number) = revision_in(&secret.key)?;
    let metadata = from_json::<AnyObject>(&secret.json).metadata;
    let status = metadata.labels.get("status").unwrap_or("unknown").to_owned();
    Some((release, Revision { number, status, time: metadata.creation_timestamp.0, ..Revision::default() }))
}

/// A release of which only this revision's labels are known, because of `cause`.
pub(super) fn unreadable(release: &Key, revision: Revision, cause: &Error) -> Release {
    let (namespace, name) = split(release);
    let history = vec![Revision { damage: Some(cause.message.clone()), ..revision }];
    Release { name: name.to_owned(), namespace: namespace.to_owned(), history, ..Release::default() }
}

/// A release's revisions by their labels, newest first. There is at least one.
pub(super) async fn revisions(cluster: &Cluster, release: &Key) -> Result<Vec<Revision>> {
    let ((namespace, name), mut found) = (split(release), Vec::new());
    if !namespace.is_empty() && is_label_name(name) {
        let mut keep = |secret: RawObject| found.extend(labelled(&secret).filter(|(own, _)| own == release));
        let selector = format!("{OWNER},name={name}");
        list_metadata(&cluster.api, &cluster.served(SECRET)?, namespace, &selector, &mut keep).await?;
    }
    if found.is_empty() {
        return Err(Error::not_found(format!("There is no Helm release {release}.")));
    }
    found.sort_by_key(|(_, revision)| Reverse(revision.number));
    Ok(found.into_iter().map(|(_, revision)| revision).collect())
}

/// One revision. A Secret that is damaged fails as [`ErrorCode::Invalid`].
pub(super) async fn record(cluster: &Cluster, release: &Key, number: u32) -> Result<Record> {
    let (namespace, name) = split(release);
    let secret_name = format!("{PREFIX}{name}.v{number}");
    let path = cluster.served(SECRET)?.object_path(&Key::named(namespace, &secret_name))?;
    let secret = cluster.api.json(&Call::get(path)).await.map_err(|error| match error.status {
        Some(404) => Error::not_found(format!("Helm does not keep a revision {number} of {name}.")),
        _ => error.inner,
    })?;
    let uid = secret.shown("metadata.uid");
    let decoded = blocking(move || decode(secret.text("data.release"))).await?;
    let mut record =
        decoded.map_err(|cause| Error::invalid(format!("The Secret {secret_name} cannot be read: {cause}.")))?;
    // What the Secret holds must not pass for another release or revision than its name says.
    (record.namespace, record.name, record.number, record.uid) = (namespace.to_owned(), name.to_owned(), number, uid);
    Ok(record)
}

/// The release as one revision shows it. Its secret fields are filled in only `with_secrets`.
pub(super) async fn as_of(cluster: &Cluster, release: &Key, number: u32, with_secrets: bool) -> Result<Release> {
    let record = record(cluster, release, number).await?;
    let kinds = cluster.status.borrow().kinds.clone();
    blocking(move || {
        let release = record.release(&kinds);
        if with_secrets { record.with_secrets(release) } else { release }
    })
    .await
}

/// A whole release. A revision that cannot be read says so in the history.
pub(in crate::kubernetes) async fn get(cluster: &Cluster, key: &Key) -> Result<Body> {
    let mut recent = revisions(cluster, key).await?;
    let older = recent.split_off(recent.len().min(MOST_READ));
    let mut reads = Vec::new();
    for (position, revision) in recent.into_iter().enumerate() {
        reads.push(async move {
            match as_of(cluster, key, revision.number, position == 0).await {
                Err(cause) if position > 0 || cause.code == ErrorCode::Invalid => Ok(unreadable(key, revision, &cause)),
                read => read,
            }
        });
    }
    let mut all = stream::iter(reads).buffered(CONCURRENT_READS).collect::<Vec<_>>().await.into_iter();
    let mut release = all.next().transpose()?.unwrap_or_default();
    release.history.extend(all.flatten().flat_map(|earlier| earlier.history).chain(older));
    Ok(json!(release).into())
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::failed("Reading the release stopped unexpectedly."))
}
