//! The difference that a line of a timeline made, and that between two revisions of a workload.

use qd_kinds::kubernetes::rollout::RolloutRevision;
use qd_model::helm::RELEASE;
use qd_model::{ConnectionId, Key, KindId, Reference};
use serde_json::Value;

use super::item::TimelineDifference;
use crate::change::revisions;
use crate::connection::{Connections, Session};
use crate::history::{History, StepDiff};
use crate::{Error, Result, helm};

/// The object before and after, with its secrets masked.
pub async fn difference(
    connections: &Connections,
    history: &History,
    connection: &ConnectionId,
    wanted: TimelineDifference,
) -> Result<StepDiff> {
    let session = connections.session(connection).await?;
    match wanted {
        TimelineDifference::Seen { id } => seen(&session, id),
        TimelineDifference::Step { change, position } => history.diff(&change, position).await,
        TimelineDifference::Rollout { kind, before, after } => Ok(StepDiff {
            before: match before {
                Some(before) => template(&session, &kind, &before).await?,
                None => String::new(),
            },
            after: template(&session, &kind, &after).await?,
        }),
        TimelineDifference::Release { key, before, after } => {
            let release = Reference { connection: connection.clone(), kind: RELEASE.into(), key };
            helm::difference(connections, &release, before, after, false).await
        }
    }
}

fn seen(session: &Session, id: u32) -> Result<StepDiff> {
    let versions = session.recorder.recording().changes().find(|it| it.id == id).and_then(|it| it.versions.clone());
    let versions = versions.ok_or_else(|| Error::not_found("This change is no longer kept."))?;
    let [before, after] = versions.map(|json| {
        let object = json.and_then(|json| serde_json::from_str::<Value>(&json).ok());
        object.map(|object| qd_manifest::write(&object)).unwrap_or_default()
    });
    Ok(StepDiff { before, after })
}

async fn template(session: &Session, kind: &KindId, key: &Key) -> Result<String> {
    let record = session.connection.get(kind, key).await?;
    let revision = RolloutRevision::new(&record.value, &Value::Null);
    Ok(revision.ok_or_else(|| Error::not_found(format!("{key} no longer holds a revision.")))?.template_text())
}

/// The pod templates of any two revisions that a workload still keeps.
pub async fn compare_revisions(
    connections: &Connections,
    workload: &Reference,
    from: u32,
    to: u32,
) -> Result<StepDiff> {
    let revisions = revisions(connections, workload).await?;
    let text = |number: u32| {
        let revision = revisions.iter().find(|revision| revision.number == number);
        let text = revision.map(RolloutRevision::template_text);
        text.ok_or_else(|| Error::not_found(format!("Revision {number} is no longer kept.")))
    };
    Ok(StepDiff { before: text(from)?, after: text(to)? })
}
