//! Runs the planner: finds out what it asks about each object.

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use qd_connect::Mode;
use qd_kinds::registry;
use qd_manifest::Json;
use qd_model::step::{Body, Manifest, Operation, Step};
use qd_model::{ConnectionId, Key, catalog};
use qd_spec::plan::{Facts, Lookup, OwnerState, Owners, Planner, Request, Site};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::checking::{Checking, overlapped};
use super::progress::Stage;
use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result};

/// How many of the planner's queued requests have their facts gathered ahead of their turn.
const AHEAD: usize = 256;

/// A request as it was located, with its facts or the reason to refuse it.
type Gathered = (Request, Result<Facts, String>);

/// Answers all the planner's requests, in their order. Planning writes nothing, so no fact depends on an earlier
/// answer, and those of many requests are gathered at once.
pub(super) async fn plan(connections: &Connections, planner: &mut Planner, checking: &Checking) -> Result<()> {
    let gatherer = Gatherer { connections, checking, caught_up: Mutex::default() };
    let (mut ready, mut done) = (Vec::<(Request, Gathered)>::new(), 0);
    while let Some(asked) = planner.next_request() {
        let position = match ready.iter().position(|(own, _)| *own == asked) {
            Some(position) => position,
            None => {
                let position = ready.len();
                let ahead = planner.upcoming().take(AHEAD).filter(|next| ready.iter().all(|(own, _)| own != *next));
                let batch: Vec<_> = [asked].into_iter().chain(ahead.cloned()).collect();
                let total = done + batch.len().max(1 + planner.upcoming().count().saturating_sub(position));
                checking.progress.report(Stage::Reading { done, total });
                let mut answers = overlapped(batch.iter().map(|request| gatherer.gather(request.clone())).collect());
                for request in batch {
                    let Some(gathered) = answers.next().await else { break };
                    ready.push((request, gathered?));
                    done += 1;
                    checking.progress.report(Stage::Reading { done, total });
                }
                position
            }
        };
        match ready.remove(position).1 {
            (request, Ok(facts)) => {
                let kind = registry::kind(&request.kind);
                planner.answer(request, kind, facts).map_err(|cause| Error::invalid(cause.to_string()))?;
            }
            (request, Err(cause)) => planner.refuse(&request, &cause),
        }
    }
    Ok(())
}

struct Gatherer<'a> {
    connections: &'a Connections,
    checking: &'a Checking,
    caught_up: Mutex<HashMap<ConnectionId, Arc<OnceCell<Result<()>>>>>,
}

impl Gatherer<'_> {
    async fn gather(&self, mut request: Request) -> Result<Gathered> {
        let session = self.connections.session(&request.connection).await?;
        let session = session.partner_for(&request.kind).unwrap_or(session);
        // A folder must have read its changed files first. A cluster may be read while it proves its identity, but is
        // sent nothing until it has.
        if !session.site().is_cluster() {
            self.catch_up(&session).await?;
        }
        request.connection = session.id.clone();
        let (site, kind) = (session.site(), registry::kind(&request.kind));
        let reads =
            async { Ok(tokio::join!(live_object(&session, &mut request, &site), session.snapshot(kind.plan_reads()))) };
        let ((), (live, snapshot)) = tokio::try_join!(self.catch_up(&session), reads)?;
        let live = match live {
            Ok(live) => live,
            Err(cause) if matches!(cause.code, ErrorCode::Conflict | ErrorCode::Forbidden | ErrorCode::Invalid) => {
                return Ok((request, Err(cause.message)));
            }
            Err(cause) => return Err(cause.on(&session.id)),
        };
        let mut facts = Facts { snapshot, ..Facts::default() };
        if let Some((key, body)) = &live {
            if request.merges() {
                facts.schema = self.checking.schemas.of(&session, &request.kind, &body.value).await;
            }
            if let Some(manifest) =
                request.manifest(&site, Some(body)).filter(|_| self.connections.ensure_writable(&session.id).is_ok())
            {
                facts.applied = self.applied(&session, &request, key, body, manifest).await;
            }
        }
        if live.is_none() || request.creates_again() {
            facts.owners = owners(&session, &request, &site).await;
        }
        Ok((request, Ok(Facts { site, live, ..facts })))
    }

    /// Once for each connection.
    async fn catch_up(&self, session: &Session) -> Result<()> {
        let once = self.caught_up.lock().entry(session.id.clone()).or_default().clone();
        once.get_or_init(|| session.connection.catch_up()).await.clone().map_err(|cause| cause.on(&session.id))
    }

    /// As [`forced_dry_run`]. Most applies meet no conflict, and then one dry run serves as the step's check too.
    async fn applied(
        &self,
        session: &Session,
        request: &Request,
        key: &Key,
        live: &Body,
        value: Value,
    ) -> Option<Value> {
        let operation = Operation::Update { key: key.clone(), body: live.clone(), before: live.clone() };
        let manifest = Some(Manifest { value: value.clone(), force: false });
        let step = Step { manifest, ..Step::new(session.id.clone(), request.kind.clone(), operation) };
        let Ok(outcome) = session.connection.execute(&step, Mode::DryRun).await else {
            return forced_dry_run(session, request, key, live, value).await.ok();
        };
        let applied = outcome.after.clone().map(|body| body.value);
        self.checking.note_passed(step, outcome);
        applied
    }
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
