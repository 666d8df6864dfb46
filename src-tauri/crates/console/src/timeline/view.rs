//! The live view of a timeline.

use std::sync::Arc;
use std::time::{Duration, Instant};

use qd_connect::{Extent, Query};
use qd_kinds::kubernetes::rollout::RolloutRevision;
use qd_model::helm::RELEASE;
use qd_model::kubernetes::EVENT;
use qd_model::{ConnectionId, Incomplete, KindId, Snapshot, timestamp};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::item::{Items, TimelineItem, TimelineSource};
use super::scope::{OWNED_KINDS, Scope};
use super::{changes, events, releases, rollouts};
use crate::connection::Connections;
use crate::history::{History, PastStep};
use crate::recorder::{ObjectName, Recording, Watched};
use crate::view::{ViewId, deduplicated};
use crate::{Result, blocking};

/// The most lines in one answer.
const MOST_ITEMS: u32 = 2000;
/// How many of history's latest steps are looked through.
const MOST_STEPS: u32 = 2000;
/// The least time between two answers.
const BATCH: Duration = Duration::from_millis(250);

/// What a timeline is about, and which of its lines are wanted.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct TimelineQuery {
    pub object: Option<ObjectName>,
    /// Without an object. Empty for the whole cluster.
    pub namespaces: Vec<String>,
    /// Empty for all.
    pub sources: Vec<TimelineSource>,
    pub search: String,
    pub count: u32,
}

/// The newest lines of a timeline, and what may be missing from it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Timeline {
    /// Newest first.
    pub items: Vec<TimelineItem>,
    pub has_older: bool,
    pub is_recording: bool,
    pub watched: Vec<Watched>,
    /// The time up to which recorded changes were dropped for lack of room.
    pub dropped_until: Option<String>,
    /// Sentences on the other sources that are not whole.
    pub gaps: Vec<String>,
}

/// Records a connection's changes to the usual kinds and to `more_kinds` for as long as it is open. With `None`, stops
/// and forgets them.
pub async fn record(connections: &Connections, connection: &ConnectionId, more_kinds: Option<&[KindId]>) -> Result<()> {
    let session = connections.session(connection).await?;
    match more_kinds {
        Some(kinds) => session.recorder.record(kinds),
        None => session.recorder.stop(),
    }
    Ok(())
}

/// Follows a timeline.
pub async fn watch(
    connections: &Connections,
    history: &Arc<History>,
    connection: &ConnectionId,
    query: TimelineQuery,
    sink: impl Fn(Timeline) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(connection).await?;
    let merger = Arc::new(Merger { scope: Scope::new(query.object.clone(), query.namespaces.clone()), query });
    let (mut lease, recorder) = (session.store.lease(&merger.queries()), session.recorder.clone());
    let (mut recorded, mut journalled) = (recorder.changed.subscribe(), history.changed());
    let (history, id) = (history.clone(), connection.clone());
    Ok(connections.start_view(connection, async move {
        let mut sink = deduplicated(sink);
        let mut steps = Arc::new(history.steps(&id, MOST_STEPS).await);
        loop {
            recorded.mark_unchanged();
            if let Some(object) = merger.scope.object() {
                recorder.record_object(object);
            }
            let (started, snapshot) = (Instant::now(), lease.snapshot());
            let (merger, recorder, known) = (merger.clone(), recorder.clone(), steps.clone());
            let timeline = blocking::run(move || merger.merge(&snapshot, &recorder.recording(), &known)).await;
            sink(timeline);
            tokio::time::sleep(BATCH.max(started.elapsed() * 3)).await;
            tokio::select! {
                biased;
                Ok(()) = journalled.changed() => steps = Arc::new(history.steps(&id, MOST_STEPS).await),
                Ok(()) = recorded.changed() => {}
                () = lease.changed() => {}
            }
        }
    }))
}

struct Merger {
    query: TimelineQuery,
    scope: Scope,
}

impl Merger {
    fn shows(&self, source: TimelineSource) -> bool {
        self.query.sources.is_empty() || self.query.sources.contains(&source)
    }

    fn queries(&self) -> Vec<Query> {
        let near = |kind: &str| Query::from(kind).in_namespace(self.scope.namespace());
        let (events, records, owned) = match (self.scope.object(), self.scope.workload()) {
            (_, Some(workload)) => (near(EVENT), vec![RolloutRevision::kept_in(&workload.kind)], &OWNED_KINDS[..]),
            (Some(it), None) => (Query::events_about(&it.kind, &it.namespace, &it.name), Vec::new(), &[][..]),
            (None, None) => (near(EVENT), rollouts::RECORD_KINDS.to_vec(), &[][..]),
        };
        let mut queries: Vec<_> = owned.iter().copied().map(near).collect();
        queries.extend(Some(events).filter(|_| self.shows(TimelineSource::Event)));
        queries.extend(records.into_iter().filter(|_| self.shows(TimelineSource::Rollout)).map(near));
        // The charts of older revisions take a download of each, so they are read only when Helm is the subject.
        let is_of_release = self.scope.object().is_some_and(|object| object.kind == RELEASE);
        let is_of_helm = is_of_release || self.query.sources == [TimelineSource::Helm];
        let releases = near(RELEASE).with_extent(if is_of_helm { Extent::WithSecrets } else { Extent::Usual });
        queries.extend(Some(releases).filter(|_| self.shows(TimelineSource::Helm)));
        queries
    }

    fn merge(&self, snapshot: &Snapshot, recording: &Recording, steps: &Result<Vec<PastStep>>) -> Timeline {
        let mut items = Items::new(self.query.count.min(MOST_ITEMS) as usize, &self.query.search);
        let (mut unread, mut gaps) = (Vec::new(), Vec::new());
        let scope = self.scope.with_owned(snapshot, &mut unread);
        let steps = match steps {
            _ if !self.shows(TimelineSource::History) => &[][..],
            Ok(steps) => &steps[..],
            Err(cause) => {
                gaps.push(format!("History could not be read. {}", cause.message));
                &[][..]
            }
        };
        if steps.len() == MOST_STEPS as usize {
            gaps.push(format!("Only the latest {MOST_STEPS} steps of history were looked through."));
        }
        changes::add_history(steps, &scope, &mut items);
        if self.shows(TimelineSource::Event) {
            events::add(snapshot, &scope, &mut items, &mut unread);
        }
        if self.shows(TimelineSource::Change) {
            changes::add_recorded(recording, steps, &scope, &mut items);
        }
        if self.shows(TimelineSource::Rollout) {
            rollouts::add(snapshot, recording, &scope, &mut items, &mut unread);
        }
        if self.shows(TimelineSource::Helm) {
            releases::add(snapshot, &scope, &mut items, &mut unread);
        }
        gaps.extend((!unread.is_empty()).then(|| Incomplete::sentence(&unread)));
        let (items, has_older) = items.finish();
        Timeline {
            items,
            has_older,
            is_recording: recording.is_on,
            watched: recording.watched(scope.object()),
            dropped_until: recording.dropped_until().map(timestamp),
            gaps,
        }
    }
}
