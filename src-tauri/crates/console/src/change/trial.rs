//! What applying one document would do to a cluster. It asks what the planner asks, so a plan gives the same answer.

use qd_manifest::Json;
use qd_model::step::Body;
use qd_model::{KindId, redacted};
use qd_spec::plan::{Choices, Intent, Planner, Site};
use serde_json::Value;

use super::facts::{forced_dry_run, live_object};
use crate::connection::{Connections, Session};
use crate::{Error, Result};

/// How often to look again at an object that changes between the read and the dry run.
const ATTEMPTS: usize = 4;

/// A document that was tried on the live object of its name.
pub(crate) struct Trial {
    pub live: Value,
    /// What an apply sends.
    pub manifest: Value,
    /// The object as the apply would leave it, or why the server did not say.
    pub applied: Result<Value>,
}

/// `None` if the cluster has no such object. Nothing is written, and a locked cluster gets no dry run.
pub(crate) async fn try_apply(
    connections: &Connections,
    session: &Session,
    site: &Site,
    kind: &KindId,
    body: &Body,
) -> Result<Option<Trial>> {
    let intent = Intent::Apply { connection: session.id.clone(), kind: kind.clone(), body: body.clone() };
    let request = Planner::new(vec![intent], Choices::new()).ok().and_then(|mut planner| planner.next_request());
    let mut request = request.ok_or_else(|| Error::invalid("This document cannot be applied."))?;
    for _ in 0..ATTEMPTS {
        let Some((key, live)) = live_object(session, &mut request, site).await? else { return Ok(None) };
        let manifest = request.manifest(site, Some(&live)).ok_or_else(|| Error::unsupported("dry runs"))?;
        let applied = match connections.ensure_writable(&session.id) {
            Ok(()) => forced_dry_run(session, &request, &key, &live, manifest.clone()).await,
            Err(locked) => Err(locked),
        };
        let version = |object: &Value| object.shown("metadata.resourceVersion");
        if applied.as_ref().is_ok_and(|applied| version(applied) != version(&live.value)) {
            continue;
        }
        let applied = applied.map_err(|mut cause| {
            cause.message = redacted(&redacted(&cause.message, kind, &manifest), kind, &live.value);
            cause
        });
        return Ok(Some(Trial { live: live.value, manifest, applied }));
    }
    Err(Error::failed("It kept changing while it was compared."))
}
