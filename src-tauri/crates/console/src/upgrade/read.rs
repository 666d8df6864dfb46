//! Reads what the Upgrade check needs, once. The store is not used, since it keeps no record of managers.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::{StreamExt, stream};
use qd_connect::{DeprecatedRequest, Event, Extent, Query};
use qd_manifest::{FieldPath, Json};
use qd_model::helm::{RELEASE, Release, status};
use qd_model::kubernetes::lifecycle::{self, Part, Retirement};
use qd_model::kubernetes::version::Minor;
use qd_model::kubernetes::{COMPONENT_STATUS, JOB, POD, REPLICA_SET};
use qd_model::wording::{counted, listed};
use qd_model::{Cell, Key, KindId, KindInfo, Object, RawObject, from_json};

use super::uses::{Found, Use, has_checked_controller, title};
use crate::blocking;
use crate::connection::Session;

const CONCURRENT_READS: usize = 4;
/// How long to wait for each page of a list.
const PAGE_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) async fn folder(session: &Session, target: Minor) -> Found {
    let manifests = match session.connection.manifests().await {
        Ok(manifests) => manifests,
        Err(cause) => return Found { gaps: vec![cause.message], ..Found::default() },
    };
    let packages = session.status().packages;
    blocking::run(move || {
        let mut found = Found::default();
        for (path, gap) in manifests.gaps {
            let place = if path.as_os_str().is_empty() { "This folder".into() } else { path.to_string_lossy() };
            found.gaps.push(match packages.iter().any(|package| package.folder == path) {
                true => format!("{place} is a chart or a kustomization. Render it to check what it makes."),
                false => gap,
            });
        }
        let uids = manifests.documents.iter().filter_map(|it| it.body.value.stated("metadata.uid").map(str::to_owned));
        let (uids, mut unrecorded) = (uids.collect(), BTreeMap::<KindId, usize>::new());
        for document in manifests.documents {
            let object = Object { kind: document.kind, key: document.key, value: document.body.value };
            found.in_file(&object, &document.file.to_string_lossy(), &uids, target);
            *unrecorded.entry(object.kind).or_default() += std::mem::take(&mut found.unrecorded);
        }
        // A dump does not tell its cluster's release, so only the target's own removals are known to lie ahead.
        let loses_version = |kind| lifecycle::of_kind(kind, target).any(|it| it.removed == Some(target));
        let at_stake = unrecorded.iter().filter(|(kind, count)| **count > 0 && loses_version(kind));
        found.gaps.extend(at_stake.map(|(kind, count)| unrecorded_gap(kind, *count)));
        found
    })
    .await
}

pub(super) async fn cluster(session: &Session, target: Minor, helm: bool) -> Found {
    let status = session.status();
    let current = status.kubernetes_version();
    // First, since our own lists may be of deprecated kinds.
    let mut found = requests(session, &status.kinds, target).await;
    // Nobody can be writing in a version that the cluster has lost already.
    let is_at_stake = |it: &Retirement| it.concerns(target) && !current.is_some_and(|own| it.is_removed_in(own));
    let mut lists = Vec::new();
    for kind in status.kinds.iter().map(|info| &info.id).filter(|kind| **kind != COMPONENT_STATUS) {
        let versions: Vec<_> = lifecycle::of_kind(kind, target).filter(is_at_stake).collect();
        let loses_version = versions.iter().any(|it| it.is_removed_in(target));
        let part = lifecycle::part_with_fields(kind).or((!versions.is_empty()).then_some(Part::Metadata));
        lists.extend(part.map(|part| of_kind(session, kind, part, loses_version, target)));
    }
    let each: Vec<_> = stream::iter(lists).buffered(CONCURRENT_READS).collect().await;
    each.into_iter().for_each(|own| found.merge(own));
    if helm {
        found.merge(releases(session, &status.kinds, target).await);
    }
    found
}

async fn of_kind(session: &Session, kind: &KindId, part: Part, loses_version: bool, target: Minor) -> Found {
    let whole = Query::from(kind);
    let mut found = match part {
        Part::Metadata => scan(session, whole.with_extent(Extent::Metadata), target).await,
        Part::Whole if [POD, REPLICA_SET, JOB].contains(&&**kind) && !loses_version => {
            uncontrolled(session, whole, target).await
        }
        Part::Whole => scan(session, whole, target).await,
    };
    if loses_version && found.unrecorded > 0 {
        found.gaps.push(unrecorded_gap(kind, found.unrecorded));
    }
    found
}

fn unrecorded_gap(kind: &KindId, count: usize) -> String {
    format!("The version in which {} came is not recorded.", counted(count, &format!("{} object", kind.name())))
}

/// For the kinds that are mostly made from a workload's template: reads them whole only in the namespaces that hold
/// any other.
async fn uncontrolled(session: &Session, query: Query, target: Minor) -> Found {
    let note = |namespaces: &mut BTreeSet<String>, raw: RawObject| {
        let object = raw.value();
        if !has_checked_controller(&object) {
            namespaces.insert(object.text("metadata.namespace").to_owned());
        }
    };
    let (namespaces, gap) = list(session, query.clone().with_extent(Extent::Metadata), note).await;
    let mut found = Found { gaps: Vec::from_iter(gap), ..Found::default() };
    let scans: Vec<_> = namespaces.iter().map(|own| scan(session, query.clone().in_namespace(own), target)).collect();
    let each: Vec<_> = stream::iter(scans).buffered(CONCURRENT_READS).collect().await;
    each.into_iter().for_each(|own| found.merge(own));
    found
}

async fn scan(session: &Session, query: Query, target: Minor) -> Found {
    let look = move |found: &mut Found, raw: RawObject| {
        let object = Object { value: raw.value(), kind: raw.kind, key: raw.key };
        found.in_stored(&object, has_checked_controller(&object.value), target);
    };
    let (mut found, gap) = list(session, query, look).await;
    found.gaps.extend(gap);
    found
}

/// Folds one list into a result, and says why it may not be whole.
async fn list<T: Default + Send + 'static>(
    session: &Session,
    query: Query,
    visit: impl Fn(&mut T, RawObject) + Copy + Send + 'static,
) -> (T, Option<String>) {
    let (mut events, mut result) = (session.connection.subscribe(&query), T::default());
    let gap = loop {
        match tokio::time::timeout(PAGE_TIMEOUT, events.next()).await {
            Ok(Some(Event::Listing)) => result = T::default(),
            Ok(Some(Event::Objects(objects))) => {
                let fold = move || {
                    objects.into_iter().for_each(|object| visit(&mut result, object));
                    result
                };
                result = blocking::run(fold).await;
            }
            Ok(Some(Event::Listed { namespaces })) => {
                break namespaces.map(|only| format!("You may list them only in {}.", listed(only)));
            }
            Ok(Some(Event::Interrupted(cause))) => break Some(cause.message),
            Ok(Some(Event::Deleted(_) | Event::Resumed)) => {}
            Ok(None) | Err(_) => break Some("The server stopped answering.".to_owned()),
        }
    };
    (result, gap.map(|gap| format!("{} objects: {gap}", query.kind.name())))
}

/// Clients that only read leave no trace on any object, so only the server's metric tells of them.
async fn requests(session: &Session, kinds: &[KindInfo], target: Minor) -> Found {
    let mut found = Found::default();
    let requests = session.connection.deprecated_requests().await.unwrap_or_else(|cause| {
        found.gaps.push(format!("The server's record of deprecated requests: {}", cause.message));
        Vec::new()
    });
    for DeprecatedRequest { api_version, resource, removed } in requests {
        // The control plane itself asks for the APIs that no release is to remove, such as Endpoints.
        let Some(removed) = removed else { continue };
        let named = kinds.iter().filter(|info| info.plural == resource);
        let known = named.filter_map(|info| lifecycle::of_api(&api_version, info.id.name(), target)).next();
        let retirement = known.unwrap_or_else(|| Retirement {
            removed: Some(removed),
            deprecated: removed.min(target),
            subject: format!("{resource} in `{api_version}`"),
            advice: "Use a later version of the API.".to_owned(),
        });
        let evidence = "The server's metrics. Its audit log names the client.".to_owned();
        let object = Cell::text(format!("Requests for {resource}"));
        found.add(retirement, Use { object, manager: String::new(), time: None, evidence });
    }
    found
}

/// Helm cannot upgrade a release whose installed manifest has a version that the cluster no longer serves.
async fn releases(session: &Session, kinds: &[KindInfo], target: Minor) -> Found {
    let note = |installed: &mut Vec<(Key, u32)>, raw: RawObject| {
        let history = from_json::<Release>(&raw.json).history;
        let deployed = history.iter().find(|revision| revision.status == status::DEPLOYED);
        let revision = deployed.or(history.first()).filter(|revision| revision.status != status::UNINSTALLED);
        installed.retain(|(key, _)| *key != raw.key);
        installed.extend(revision.map(|revision| (raw.key, revision.number)));
    };
    let (installed, gap) = list(session, Query::from(RELEASE), note).await;
    let mut found = Found { gaps: Vec::from_iter(gap), ..Found::default() };
    let reads: Vec<_> =
        installed.into_iter().map(|(key, number)| release(session, key, number, kinds, target)).collect();
    let each: Vec<_> = stream::iter(reads).buffered(CONCURRENT_READS).collect().await;
    each.into_iter().for_each(|own| found.merge(own));
    found
}

async fn release(session: &Session, key: Key, number: u32, kinds: &[KindInfo], target: Minor) -> Found {
    let (mut found, kinds) = (Found::default(), kinds.to_vec());
    let Some(helm) = session.connection.releases() else { return found };
    let record = match helm.record(&key, Some(number)).await {
        Ok(record) => record,
        Err(cause) => return Found { gaps: vec![format!("Release {key}: {}", cause.message)], ..found },
    };
    blocking::run(move || {
        let manifest = record.objects_and_hooks(&kinds);
        if manifest.unreadable > 0 {
            found.gaps.push(format!("Release {key}: {} cannot be read.", counted(manifest.unreadable, "document")));
        }
        for object in &manifest.objects {
            let place = |path: &FieldPath| Use {
                object: Cell::link(format!("Release {key}"), RELEASE, key.clone()),
                manager: "helm".to_owned(),
                time: None,
                evidence: format!("Revision {number}, {}: {path}", title(object)),
            };
            found.in_manifest(object, target, place);
        }
        found
    })
    .await
}
