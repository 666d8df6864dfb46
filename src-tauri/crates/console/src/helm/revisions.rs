//! A release's revisions, and the difference between two.

use qd_model::helm::{Record, Release, Revision, compared, status};
use qd_model::{CellView, Reference, from_value, timestamp};
use serde::Serialize;
use specta::Type;

use crate::connection::Connections;
use crate::history::StepDiff;
use crate::{Error, Result, blocking};

/// A revision as the window lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseRevision {
    pub number: u32,
    pub status: CellView,
    pub time: Option<String>,
    pub chart: String,
    pub description: String,
    pub is_readable: bool,
    pub can_roll_back_to: bool,
    /// Whether it is the one to roll back to unless the user picks another: the newest that ran.
    pub is_suggested: bool,
}

/// Newest first.
pub async fn revisions(connections: &Connections, release: &Reference) -> Result<Vec<ReleaseRevision>> {
    let body = connections.session(&release.connection).await?.connection.get(&release.kind, &release.key).await?;
    let history = from_value::<Release>(&body.value).history;
    let current = history.first().filter(|latest| latest.status != status::UNINSTALLED).map(|latest| latest.number);
    let is_open = |revision: &Revision| revision.damage.is_none() && Some(revision.number) != current;
    let has_run = |revision: &Revision| revision.status != status::FAILED && !revision.is_under_way();
    let suggested = history.iter().find(|own| is_open(own) && has_run(own)).map(|revision| revision.number);
    let view = |revision: &Revision| ReleaseRevision {
        number: revision.number,
        status: revision.status_cell().view(),
        time: revision.time.map(timestamp),
        chart: revision.chart.clone(),
        description: revision.damage.clone().unwrap_or_else(|| revision.description.clone()),
        is_readable: revision.damage.is_none(),
        can_roll_back_to: is_open(revision),
        is_suggested: Some(revision.number) == suggested,
    };
    Ok(history.iter().map(view).collect())
}

/// The chart, values, notes and objects of two revisions. With no `from`, that side is empty.
pub async fn difference(
    connections: &Connections,
    release: &Reference,
    from: Option<u32>,
    to: u32,
    shows_secrets: bool,
) -> Result<StepDiff> {
    let old = match from {
        Some(_) => Some(record(connections, release, from).await?),
        None => None,
    };
    let new = record(connections, release, Some(to)).await?;
    let kinds = connections.session(&release.connection).await?.status().kinds;
    let [before, after] = blocking::run(move || compared([old.as_ref(), Some(&new)], &kinds, shows_secrets)).await;
    Ok(StepDiff { before, after })
}

/// One revision, or else the latest.
pub(super) async fn record(connections: &Connections, release: &Reference, revision: Option<u32>) -> Result<Record> {
    let session = connections.session(&release.connection).await?;
    let releases = session.connection.releases().ok_or_else(|| Error::unsupported("Helm releases"))?;
    releases.record(&release.key, revision).await.map_err(|cause| cause.on(&release.connection))
}
