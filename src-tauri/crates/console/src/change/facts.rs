//! Runs the planner: finds out what it asks about each object.

use std::collections::HashSet;

use qd_connect::Mode;
use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::step::{Body, Manifest, Operation, Step};
use qd_model::{Key, catalog};
use qd_spec::plan::{Change, Facts, Lookup, OwnerState, Owners, Planner, Request, Site};
use serde_json::Value;

use super::schemas::SchemaCache;
use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result};

pub(super) async fn plan(connections: &Connections, mut planner: Planner, schemas: &mut SchemaCache) -> Result<Change> {
    let mut caught_up = HashSet::new();
    while let Some(mut request) = planner.next_request() {
        let session = connections.session(&request.connection).await?;
        let session = session.partner_for(&request.kind).unwrap_or(session);
        if caught_up.insert(session.id.clone()) {
            session.connection.catch_up().await.map_err(|cause| cause.on(&session.id))?;
        }
        request.connection = session.id.clone();
        let site = session.site();
        let live = match live_object(&session, &mut request, &site).await {
            Ok(live) => live,
            Err(cause) if matches!(cause.code, ErrorCode::Conflict | ErrorCode::Forbidden | ErrorCode::Invalid) => {
                planner.refuse(&request, &cause.message);
                continue;
            }
            Err(cause) => return Err(cause.on(&session.id)),
        };
        let kind = registry::kind(&request.kind);
        let mut facts = Facts { snapshot: session.snapshot(kind.plan_reads()).await, ..Facts::default() };
        if let Some((key, body)) = &live {
            if request.merges() {
                facts.schema = schemas.of(&session, &request.kind, &body.value).await;
            }
            if let Some(manifest) =
                request.manifest(&site, Some(body)).filter(|_| connections.ensure_writable(&session.id).is_ok())
            {
                facts.applied = forced_dry_run(&session, &request, key, body, manifest).await.ok();
            }
        }
        if live.is_none() || request.creates_again() {
            facts.owners = owners(&session, &request, &site).await;
        }
        planner
            .answer(request, kind, Facts { site, live, ..facts })
            .map_err(|cause| Error::invalid(cause.to_string()))?;
    }
    Ok(planner.finish())
}

pub(super) async fn live_object(session: &Session, request: &mut Request, site: &Site) -> Result<Option<(Key, Body)>> {
    let key = match request.locate(site) {
        Lookup::Key(key) => Some(key),
        Lookup::Named { namespace, name } => {
            let listed = session.snapshot(&[&*request.kind]).await;
            let found = listed.look_up(&request.kind, &namespace, &name);
            let found = found.map_err(|gap| Error::failed(format!("Whether {name} exists is not known: {gap}.")))?;
            found.map(|entry| entry.key.clone())
        }
        Lookup::Nothing => None,
    };
    let Some(key) = key else { return Ok(None) };
    let read = async {
        let key = session.connection.locate(&request.kind, &key, request.base())?;
        let body = session.connection.get_in_version(&request.kind, &key, request.api_version()).await?;
        Ok::<_, Error>((key, body))
    };
    match read.await {
        Ok(found) => Ok(Some(found)),
        Err(cause) if matches!(cause.code, ErrorCode::NotFound | ErrorCode::Unsupported) => Ok(None),
        Err(cause) if cause.code == ErrorCode::Conflict && request.restores_in_place() => Ok(None),
        // If the name is invalid or may not be read, plan a create and let the dry run decide.
        Err(cause)
            if matches!(cause.code, ErrorCode::Forbidden | ErrorCode::Invalid) && request.is_create() && site.live =>
        {
            Ok(None)
        }
        Err(cause) => Err(cause),
    }
}

/// What a server-side apply would leave, conflicts aside. The step's own dry run reports those, and any refusal.
pub(super) async fn forced_dry_run(
    session: &Session,
    request: &Request,
    key: &Key,
    live: &Body,
    value: Value,
) -> Result<Value> {
    // Leave out the resourceVersion, so that a status update in between causes no conflict.
    let before = Body::from(serde_json::json!({"metadata": {"uid": live.value.at("metadata.uid")}}));
    let operation = Operation::Update { key: key.clone(), body: before.clone(), before };
    let manifest = Some(Manifest { value, force: true });
    let step = Step { manifest, ..Step::new(session.id.clone(), request.kind.clone(), operation) };
    let after = session.connection.execute(&step, Mode::DryRun).await?.after;
    after.map(|body| body.value).ok_or_else(|| Error::failed("The server's dry run gave no object."))
}

async fn owners(session: &Session, request: &Request, site: &Site) -> Owners {
    let mut owners = Owners::new();
    for (uid, kind, key) in request.owners(site) {
        let state = match session.connection.get(&kind, &key).await.map(|owner| catalog::meta(&kind, &owner.value)) {
            Ok(owner) if owner.deleting => OwnerState::Gone,
            Ok(owner) => OwnerState::Present { uid: owner.uid.into() },
            Err(cause) if cause.code == ErrorCode::NotFound => OwnerState::Gone,
            Err(_) => OwnerState::Unreadable,
        };
        owners.insert(uid, state);
    }
    owners
}
