//! The [`History`] service.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, FutureExt, select_all};
use qd_model::ConnectionId;
use qd_spec::plan::StepState;

use super::diff::StepDiff;
use super::entry::ChangeId;
use super::journal::{Journal, PastStep};
use super::progress::{ChangeProgress, lease_for};
use super::retention::Retention;
use super::summary::{ChangeSummary, summarize};
use crate::connection::{Connections, Members};
use crate::view::{ViewId, Views, deduplicated};
use crate::{Error, Result};

/// Updates that come faster than this are sent as one.
const BATCH: Duration = Duration::from_millis(120);

/// Reads past and running changes, and decides how long they are kept.
pub struct History {
    journal: Arc<Journal>,
    connections: Arc<Connections>,
    views: Arc<Views>,
}

impl History {
    pub(crate) fn new(journal: Arc<Journal>, connections: Arc<Connections>, views: Arc<Views>) -> Self {
        Self { journal, connections, views }
    }

    /// The latest changes on a connection or its cluster, newest first. With no connection, those on any.
    pub async fn list(&self, connection: Option<&ConnectionId>, limit: u32) -> Result<Vec<ChangeSummary>> {
        let cluster = connection.and_then(|id| self.connections.profile(id).ok()?.cluster).unwrap_or_default();
        let mut changes = Vec::new();
        for id in self.journal.latest(connection, cluster, limit).await? {
            changes.push(self.get(&id).await?);
        }
        Ok(changes)
    }

    /// Sends [`Self::list`] now and whenever the journal changes.
    pub async fn watch_list(
        self: &Arc<Self>,
        connection: Option<ConnectionId>,
        limit: u32,
        sink: impl Fn(Vec<ChangeSummary>) + Send + 'static,
    ) -> Result<ViewId> {
        let (history, mut changed) = (self.clone(), self.journal.changed.subscribe());
        let first = self.list(connection.as_ref(), limit).await?;
        sink(first);
        Ok(self.views.start(None, async move {
            while changed.changed().await.is_ok() {
                match history.list(connection.as_ref(), limit).await {
                    Ok(changes) => sink(changes),
                    Err(cause) => tracing::warn!(%cause, "history could not be read"),
                }
                tokio::time::sleep(BATCH).await;
            }
        }))
    }

    /// The latest steps on the cluster that a connection leads to now, or else on the connection, newest first.
    pub(crate) async fn steps(&self, connection: &ConnectionId, limit: u32) -> Result<Vec<PastStep>> {
        let cluster = self.connections.profile(connection)?.cluster;
        let mut steps = self.journal.latest_steps(connection, cluster.clone().unwrap_or_default(), limit).await?;
        steps.retain(|step| step.entry.cluster.iter().zip(&cluster).all(|(then, now)| then.is_same(now)));
        Ok(steps)
    }

    /// Notified whenever the journal changes.
    pub(crate) fn changed(&self) -> tokio::sync::watch::Receiver<()> {
        self.journal.changed.subscribe()
    }

    /// Makes every view of history read it again, since another instance may have written to it.
    pub fn refresh(&self) {
        self.journal.changed.send_replace(());
    }

    /// One change, as it stands now.
    pub async fn get(&self, id: &ChangeId) -> Result<ChangeSummary> {
        Ok(summarize(&self.journal, &self.connections, id).await?.0)
    }

    /// The id of the only change whose id starts with `prefix`.
    pub async fn find(&self, prefix: &str) -> Result<ChangeId> {
        match &self.journal.ids_starting_with(prefix).await?[..] {
            [only] => Ok(only.clone()),
            [] => Err(Error::not_found(format!("History holds no change with the id {prefix}."))),
            _ => Err(Error::invalid(format!("The ids of several changes start with {prefix}. Give more of it."))),
        }
    }

    /// Waits until the change has stopped, and returns it.
    pub async fn settled(&self, id: &ChangeId) -> Result<ChangeSummary> {
        let mut changed = self.journal.changed.subscribe();
        while self.journal.running.contains(id) {
            // Poll as well, because another instance sends no notification.
            tokio::time::timeout(Duration::from_secs(1), changed.changed()).await.ok();
        }
        self.get(id).await
    }

    /// Follows a change's steps, and then the health of the objects that they wrote.
    pub async fn watch_progress(
        self: &Arc<Self>,
        id: ChangeId,
        sink: impl Fn(ChangeProgress) + Send + 'static,
    ) -> Result<ViewId> {
        self.get(&id).await?;
        let (history, mut changed) = (self.clone(), self.journal.changed.subscribe());
        Ok(self.views.start(None, async move {
            let mut sink = deduplicated(sink);
            let mut members = Members::among_open(&history.connections);
            while let Ok((change, entries)) = summarize(&history.journal, &history.connections, &id).await {
                let mut leases = lease_for(&history.connections, &entries);
                let snapshots = leases.iter_mut().map(|(id, lease)| (id.clone(), lease.snapshot())).collect();
                members.refresh();
                sink(ChangeProgress::new(change, &entries, &snapshots, &mut members));
                tokio::time::sleep(BATCH).await;
                let mut changes: Vec<BoxFuture<()>> =
                    leases.iter_mut().map(|(_, lease)| lease.changed().boxed()).collect();
                changes.push(changed.changed().map(drop).boxed());
                changes.push(members.changed().boxed());
                select_all(changes).await;
            }
        }))
    }

    /// The object before and after one step of a change.
    pub async fn diff(&self, id: &ChangeId, position: u32) -> Result<StepDiff> {
        let entry = self.journal.entries(id, false).await?.into_iter().nth(position as usize);
        let entry = entry.ok_or_else(|| Error::not_found("This step is not in the history."))?;
        let bodies = self.journal.bodies(id, position).await?;
        let answer = bodies.after.as_ref().filter(|_| entry.state == StepState::Applied);
        Ok(StepDiff::new(&bodies.step, answer.map(|body| &body.value), entry.live))
    }

    /// How long changes are kept.
    pub async fn retention(&self) -> Result<Retention> {
        self.journal.retention().await
    }

    /// Sets how long changes are kept, and deletes older ones at once.
    pub async fn set_retention(&self, retention: Retention) -> Result<()> {
        if retention.days == Some(0) {
            return Err(Error::invalid("History must be kept for at least a day."));
        }
        self.journal.set_retention(retention).await
    }

    /// How many changes this retention would delete now.
    pub async fn count_expired(&self, retention: Retention) -> Result<u32> {
        Ok(self.journal.expired(retention).await?.len() as u32)
    }
}
