//! The [`Recorder`]: which watches run, and the limits that they share.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::StreamExt;
use parking_lot::{Mutex, MutexGuard};
use qd_connect::{Connection, ErrorCode, Event, Extent, Query};
use qd_model::kubernetes::{
    AUTOSCALER, CLAIM, CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CONFIG_MAP, CRON_JOB, DAEMON_SET, DEPLOYMENT,
    DISRUPTION_BUDGET, INGRESS, NAMESPACE, NETWORK_POLICY, NODE, RESOURCE_QUOTA, ROLE, ROLE_BINDING, SECRET, SERVICE,
    STATEFUL_SET,
};
use qd_model::wording::{counted, listed};
use qd_model::{Key, KindId, catalog, timestamp};
use serde::{Deserialize, Serialize};
use specta::Type;
use tokio::sync::{Semaphore, SemaphorePermit, watch};
use tokio::task::AbortHandle;
use tokio::time::{Instant, timeout_at};

use super::log::{Change, Log};
use super::tracker::Tracker;
use super::version::{Arrival, Version, Write};
use crate::store::Store;

/// The kinds that people change. Pods and ReplicaSets are many, and their events tell what happens to them.
const USUAL_KINDS: &[&str] = &[
    DEPLOYMENT,
    STATEFUL_SET,
    DAEMON_SET,
    CRON_JOB,
    SERVICE,
    INGRESS,
    NETWORK_POLICY,
    AUTOSCALER,
    DISRUPTION_BUDGET,
    RESOURCE_QUOTA,
    CLAIM,
    NAMESPACE,
    NODE,
    ROLE,
    ROLE_BINDING,
    CLUSTER_ROLE,
    CLUSTER_ROLE_BINDING,
    CONFIG_MAP,
    SECRET,
];

/// The room for the copies that changes are compared with. One kind may take half of it.
const MOST_COPIED_BYTES: usize = 16 << 20;
const MOST_OBJECTS: usize = 50_000;
const MOST_OBJECTS_OF_KIND: usize = 20_000;
/// Of objects that are watched by name. Past it, the oldest such watch ends.
const MOST_NAMED: usize = 20;
/// How many first lists are read at once, so that they leave the connection to the views.
const LISTS_AT_ONCE: usize = 2;
/// First lists wait for those of the views, but no longer than this, since no change is recorded meanwhile.
const LONGEST_WAIT: Duration = Duration::from_secs(15);

/// An object by its name, which outlives it.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
pub struct ObjectName {
    pub kind: KindId,
    /// Empty for a cluster-wide object.
    pub namespace: String,
    pub name: String,
}

/// A kind or an object whose changes are recorded, and how far an absence of them can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Watched {
    /// `None` for a single object.
    pub kind: Option<KindId>,
    pub title: String,
    /// `None` where nothing has been recorded.
    pub since: Option<String>,
    /// Why changes may be missing.
    pub gap: Option<String>,
}

struct Watch {
    id: u32,
    /// `None` for the whole kind.
    only: Option<ObjectName>,
    tracker: Tracker,
    interruption: Option<qd_connect::Error>,
    has_too_many: bool,
    task: AbortHandle,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Watch {
    fn is_of_whole(&self, kind: &KindId) -> bool {
        self.only.is_none() && self.tracker.kind == *kind
    }

    /// Whether it watches the object's whole kind, and may read the object.
    fn covers(&self, object: &ObjectName) -> bool {
        let is_refused = self.interruption.as_ref().is_some_and(|cause| cause.code == ErrorCode::Forbidden);
        let is_readable = self.tracker.namespaces.as_ref().is_none_or(|read| read.contains(&object.namespace));
        self.is_of_whole(&object.kind) && is_readable && !is_refused && !self.has_too_many
    }

    fn view(&self) -> Watched {
        let Tracker { kind, objects, since, namespaces, has_listed_again, .. } = &self.tracker;
        let uncopied = objects.values().filter(|object| object.copy.is_none()).count();
        let gaps = [
            self.has_too_many.then(|| "There are too many to watch.".to_owned()),
            self.interruption.as_ref().map(|cause| cause.message.clone()),
            (since.is_none() && self.interruption.is_none() && !self.has_too_many).then(|| "Still loading.".to_owned()),
            namespaces.as_ref().map(|read| format!("Only in {}.", listed(read))),
            has_listed_again.then(|| "They had to be listed again, so brief changes may be missing.".to_owned()),
            (uncopied > 0)
                .then(|| format!("There is no room to keep a difference for {}.", counted(uncopied, "object"))),
        ];
        let gaps: Vec<_> = gaps.into_iter().flatten().collect();
        Watched {
            kind: self.only.is_none().then(|| kind.clone()),
            title: match &self.only {
                Some(object) => format!("{} {}", kind.name(), Key::named(&object.namespace, &object.name)),
                None => catalog::find(kind).map_or(kind.name(), |known| known.title).to_owned(),
            },
            since: since.map(timestamp),
            gap: (!gaps.is_empty()).then(|| gaps.join(" ")),
        }
    }
}

/// What a recorder has seen.
#[derive(Default)]
pub(crate) struct Recording {
    pub is_on: bool,
    watches: Vec<Watch>,
    log: Log,
    last_watch: u32,
}

impl Recording {
    /// Oldest first.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.log.changes.iter()
    }

    /// The time up to which changes were dropped for lack of room.
    pub fn dropped_until(&self) -> Option<i64> {
        self.log.dropped_until
    }

    /// Each watched object, with the writes that it had when its watch began.
    pub fn earlier_writes(&self) -> impl Iterator<Item = (&KindId, &Key, &Version, &[Write])> {
        self.needed_watches().flat_map(|Watch { tracker, .. }| {
            tracker.objects.iter().map(move |(key, it)| (&tracker.kind, key, &it.version, &*it.earlier_writes))
        })
    }

    /// What is watched of one object, or of all.
    pub fn watched(&self, object: Option<&ObjectName>) -> Vec<Watched> {
        let concerns = |watch: &&Watch| object.is_none_or(|it| watch.covers(it) || watch.only.as_ref() == Some(it));
        self.needed_watches().filter(concerns).map(Watch::view).collect()
    }

    fn needed_watches(&self) -> impl Iterator<Item = &Watch> {
        self.watches.iter().filter(|watch| !self.is_covered(watch.only.as_ref()))
    }

    fn is_covered(&self, object: Option<&ObjectName>) -> bool {
        object.is_some_and(|object| self.watches.iter().any(|watch| watch.covers(object)))
    }

    /// `arrivals` are the objects of `event`. Returns whether there is news, or `None` if the watch is to end.
    fn apply(&mut self, id: u32, event: Event, arrivals: Vec<Arrival>) -> Option<bool> {
        let others = || self.watches.iter().filter(|watch| watch.id != id).map(|watch| &watch.tracker);
        let room = MOST_COPIED_BYTES.saturating_sub(others().map(|it| it.bytes).sum()).min(MOST_COPIED_BYTES / 2);
        let most = MOST_OBJECTS.saturating_sub(others().map(|it| it.objects.len()).sum()).min(MOST_OBJECTS_OF_KIND);
        let position = self.watches.iter().position(|watch| watch.id == id)?;
        let is_redundant = self.is_covered(self.watches[position].only.as_ref());
        let (watch, now) = (&mut self.watches[position], jiff::Timestamp::now().as_second());
        let is_about_watch = matches!(event, Event::Listed { .. } | Event::Interrupted(_) | Event::Resumed);
        let mut changes = Vec::new();
        match event {
            Event::Listing => watch.tracker.begin_list(),
            Event::Objects(_) => changes.extend(arrivals.into_iter().flat_map(|it| watch.tracker.put(it, room, now))),
            Event::Deleted(key) => changes.extend(watch.tracker.remove(&key, now)),
            Event::Listed { namespaces } => {
                (changes, watch.interruption) = (watch.tracker.end_list(namespaces, now), None)
            }
            Event::Interrupted(cause) => watch.interruption = Some(cause),
            Event::Resumed => watch.interruption = None,
        }
        if watch.only.is_none() && watch.tracker.objects.len() > most {
            (watch.tracker, watch.has_too_many) = (Tracker::new(watch.tracker.kind.clone()), true);
            return None;
        }
        let has_news = is_about_watch || !changes.is_empty();
        changes.into_iter().filter(|_| !is_redundant).for_each(|change| self.log.push(change));
        Some(has_news)
    }
}

/// Records one connection's changes, from [`Self::record`] until it is dropped.
pub(crate) struct Recorder {
    connection: Arc<dyn Connection>,
    store: Arc<Store>,
    recording: Mutex<Recording>,
    lists: Arc<Semaphore>,
    /// Notified whenever there is news.
    pub changed: watch::Sender<()>,
}

impl Recorder {
    pub fn new(connection: Arc<dyn Connection>, store: Arc<Store>) -> Self {
        let lists = Arc::new(Semaphore::new(LISTS_AT_ONCE));
        Self { connection, store, recording: Mutex::default(), lists, changed: watch::Sender::new(()) }
    }

    /// No change is recorded while this is held.
    pub fn recording(&self) -> MutexGuard<'_, Recording> {
        self.recording.lock()
    }

    /// Watches the usual kinds and these, and no other whole kind. Watches that run already go on.
    pub fn record(self: &Arc<Self>, more_kinds: &[KindId]) {
        let kinds: Vec<_> =
            USUAL_KINDS.iter().map(|kind| KindId::from(*kind)).chain(more_kinds.iter().cloned()).collect();
        let mut recording = self.recording();
        recording.is_on = true;
        recording.watches.retain(|watch| watch.only.is_some() || kinds.contains(&watch.tracker.kind));
        for kind in kinds {
            if !recording.watches.iter().any(|watch| watch.is_of_whole(&kind)) {
                self.start(&mut recording, kind, None);
            }
        }
        self.changed.send_replace(());
    }

    /// Ends every watch, and forgets what they saw.
    pub fn stop(&self) {
        let mut recording = self.recording();
        recording.is_on = false;
        recording.watches.clear();
        recording.log.clear();
        self.changed.send_replace(());
    }

    /// While recording, makes sure that this object is watched, whatever its kind.
    pub fn record_object(self: &Arc<Self>, object: &ObjectName) {
        let mut recording = self.recording();
        let is_watched = recording.watches.iter().any(|it| it.covers(object) || it.only.as_ref() == Some(object));
        if !recording.is_on || is_watched {
            return;
        }
        let named = recording.watches.iter().filter(|watch| watch.only.is_some()).map(|watch| watch.id);
        if let Some(oldest) = named.rev().nth(MOST_NAMED - 1) {
            recording.watches.retain(|watch| watch.id != oldest);
        }
        self.start(&mut recording, object.kind.clone(), Some(object.clone()));
    }

    /// Does nothing for a kind that the connection does not serve.
    fn start(self: &Arc<Self>, recording: &mut Recording, kind: KindId, only: Option<ObjectName>) {
        let kinds = self.connection.status().borrow().kinds.clone();
        let Some(info) = kinds.iter().find(|info| info.id == kind && !info.api_version.is_empty()) else { return };
        recording.last_watch += 1;
        let follower = Follower {
            recorder: Arc::downgrade(self),
            id: recording.last_watch,
            kind: kind.clone(),
            namespaced: info.namespaced,
            only: only.clone(),
            connection: self.connection.clone(),
            store: self.store.clone(),
            lists: self.lists.clone(),
        };
        recording.watches.push(Watch {
            id: follower.id,
            only,
            tracker: Tracker::new(kind),
            interruption: None,
            has_too_many: false,
            task: tokio::spawn(follower.run()).abort_handle(),
        });
    }
}

/// The task of one [`Watch`].
struct Follower {
    recorder: Weak<Recorder>,
    id: u32,
    kind: KindId,
    namespaced: bool,
    only: Option<ObjectName>,
    connection: Arc<dyn Connection>,
    store: Arc<Store>,
    lists: Arc<Semaphore>,
}

impl Follower {
    async fn run(self) {
        let extent = if catalog::is_secret(&self.kind) { Extent::Metadata } else { Extent::Usual };
        let query = Query::from(&self.kind).with_extent(extent);
        let (query, mut turn) = match &self.only {
            Some(object) => (query.in_namespace(&object.namespace).named(&object.name), None),
            None => (query, self.turn_to_list().await),
        };
        let mut events = self.connection.subscribe(&query);
        while let Some(event) = events.next().await {
            turn.take_if(|_| matches!(event, Event::Listed { .. } | Event::Interrupted(_)));
            let arrivals = self.arrivals(&event);
            let Some(recorder) = self.recorder.upgrade() else { return };
            let has_news = recorder.recording().apply(self.id, event, arrivals);
            if has_news != Some(false) {
                recorder.changed.send_replace(());
            }
            if has_news.is_none() {
                return;
            }
        }
    }

    /// Waits until a whole kind can be listed without holding up a view.
    async fn turn_to_list(&self) -> Option<SemaphorePermit<'_>> {
        let deadline = Instant::now() + LONGEST_WAIT;
        let turn = self.lists.acquire().await.ok();
        timeout_at(deadline, self.store.loaded()).await.ok();
        turn
    }

    /// A folder delivers the whole kind, whatever was asked for.
    fn arrivals(&self, event: &Event) -> Vec<Arrival> {
        let Event::Objects(objects) = event else { return Vec::new() };
        let is_wanted = |Arrival { version, .. }: &Arrival| {
            self.only.as_ref().is_none_or(|only| *only.name == *version.name && *only.namespace == *version.namespace)
        };
        objects.iter().map(|object| Arrival::new(object, self.namespaced)).filter(is_wanted).collect()
    }
}
