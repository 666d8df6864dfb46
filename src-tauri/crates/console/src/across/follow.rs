//! Runs a view on each of several connections, and merges what they have sent so far. None waits for another.

use std::collections::{HashMap, HashSet};
use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::{join, join_all};
use qd_model::{ConnectionId, Incomplete};
use serde::Serialize;
use specta::Type;
use tokio::sync::watch;

use crate::blocking;
use crate::connection::{ConnectionState, ConnectionView, Connections, Session};
use crate::view::{Throttle, ViewId, deduplicated};

/// How long the first result waits for the connections that are open already.
const FIRST_REPORTS: Duration = Duration::from_secs(1);

/// Why a connection's share of a result is missing or incomplete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum GapCause {
    /// It is still connecting or listing.
    Waiting,
    /// It cannot be opened, or has stopped answering.
    Unavailable,
    /// It answers, but something could not be read.
    Incomplete,
    /// It does not serve the kind, so it has no objects to miss.
    NotServed,
}

/// A connection that has not given a whole and current answer.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ConnectionGap {
    pub connection: ConnectionId,
    pub name: String,
    pub cause: GapCause,
    pub why: String,
}

/// What a connection's own view last sent.
pub(super) struct Answer<T> {
    pub connection: ConnectionId,
    pub name: String,
    pub value: Arc<T>,
}

/// The answers so far, in the order of the list of connections, and the connections that are behind.
pub(super) struct Answers<T> {
    pub given: Vec<Answer<T>>,
    pub gaps: Gaps,
}

/// At most one for each connection.
#[derive(Default)]
pub(super) struct Gaps(pub Vec<ConnectionGap>);

/// Where a connection's own view sends its results.
pub(super) type Report<T> = Box<dyn Fn(T) + Send>;

/// Each connection's latest result, with the serial of the session that it is from.
type Latest<T> = HashMap<ConnectionId, (u32, Arc<T>)>;

impl Gaps {
    /// The first gap of a connection stands, since that its login has expired says more than that its lists are stale.
    pub fn add<T>(&mut self, answer: &Answer<T>, cause: GapCause, why: impl Into<String>) {
        if self.0.iter().all(|gap| gap.connection != answer.connection) {
            let (connection, name) = (answer.connection.clone(), answer.name.clone());
            self.0.push(ConnectionGap { connection, name, cause, why: why.into() });
        }
    }

    pub fn add_lists<T>(&mut self, answer: &Answer<T>, lists: &[Incomplete]) {
        if !lists.is_empty() {
            let cause = if lists.iter().all(Incomplete::is_loading) { GapCause::Waiting } else { GapCause::Incomplete };
            self.add(answer, cause, Incomplete::sentence(lists));
        }
    }

    /// How many there are, of which `seen` have arrived.
    pub fn count(&self, seen: usize) -> qd_model::Count {
        match self.0.iter().all(|gap| gap.cause == GapCause::NotServed) {
            true => qd_model::Count::Exactly(seen as u32),
            false => qd_model::Count::AtLeast(seen as u32),
        }
    }
}

/// Opens each connection, runs `view` on it for as long as it is open, and sends what `merge` makes of the answers.
pub(super) fn watch_all<T, V, F>(
    connections: &Arc<Connections>,
    mut ids: Vec<ConnectionId>,
    view: impl Fn(Arc<Session>, Report<T>) -> F + Send + Sync + 'static,
    merge: impl Fn(Answers<T>) -> V + Send + 'static,
    sink: impl Fn(V) + Send + 'static,
) -> ViewId
where
    T: Send + Sync + 'static,
    V: Clone + PartialEq + Send + 'static,
    F: Future<Output = ()> + Send + 'static,
{
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(id.clone()));
    let own = connections.clone();
    connections.views.start(None, async move {
        let (latest, received) = watch::channel(Latest::new());
        let each: Vec<_> = ids.iter().map(|id| follow(&own, id, &view, &latest)).collect();
        join(join_all(each), merge_on_change(own.clone(), ids.clone(), received, merge, sink)).await;
    })
}

async fn follow<T: Send + Sync + 'static, F: Future<Output = ()>>(
    connections: &Arc<Connections>,
    id: &ConnectionId,
    view: &impl Fn(Arc<Session>, Report<T>) -> F,
    latest: &watch::Sender<Latest<T>>,
) {
    let mut changes = connections.changes();
    loop {
        changes.mark_unchanged();
        let Some(session) = open(connections, id).await else {
            changes.changed().await.ok();
            continue;
        };
        let (serial, id, latest) = (session.serial, id.clone(), latest.clone());
        // A computation that is under way outlives its session, and must not overwrite the next one's result.
        let report = move |value| {
            latest.send_modify(|all| {
                if all.get(&id).is_none_or(|(other, _)| *other <= serial) {
                    all.insert(id.clone(), (serial, Arc::new(value)));
                }
            });
        };
        let running = view(session, Box::new(report));
        let closed = async {
            while connections.open_sessions().iter().any(|open| open.serial == serial) {
                changes.changed().await.ok();
            }
        };
        tokio::select! {
            _ = join(running, pending::<()>()) => {}
            () = closed => {}
        }
    }
}

/// Each keystroke closes a view and starts another, so the opening is a task that outlives them.
async fn open(connections: &Arc<Connections>, id: &ConnectionId) -> Option<Arc<Session>> {
    connections.profile(id).ok()?;
    let (connections, id) = (connections.clone(), id.clone());
    tokio::spawn(async move { connections.session(&id).await }).await.ok()?.ok()
}

async fn merge_on_change<T: Send + Sync + 'static, V: Clone + PartialEq + Send + 'static>(
    connections: Arc<Connections>,
    ids: Vec<ConnectionId>,
    mut latest: watch::Receiver<Latest<T>>,
    merge: impl Fn(Answers<T>) -> V + Send + 'static,
    sink: impl Fn(V) + Send + 'static,
) {
    let (mut changes, mut throttle, mut sink) = (connections.changes(), Throttle::default(), deduplicated(sink));
    // An open connection reports at once from its store. Waiting for that keeps a changed query from blanking the page.
    let open: Vec<_> =
        connections.open_sessions().iter().map(|it| it.id.clone()).filter(|id| ids.contains(id)).collect();
    let reported = async { latest.wait_for(|all| open.iter().all(|id| all.contains_key(id))).await.is_ok() };
    tokio::time::timeout(FIRST_REPORTS, reported).await.ok();
    let mut refresh = move |latest: Latest<T>| sink(merge(answers(connections.list(), &ids, latest)));
    loop {
        changes.mark_unchanged();
        let (now, started) = (latest.borrow_and_update().clone(), Instant::now());
        let work = move || {
            refresh(now);
            refresh
        };
        refresh = blocking::run(work).await;
        tokio::time::sleep(throttle.rest_after(started.elapsed())).await;
        tokio::select! {
            _ = changes.changed() => {}
            _ = latest.changed() => {}
        }
    }
}

fn answers<T>(listed: Vec<ConnectionView>, ids: &[ConnectionId], mut latest: Latest<T>) -> Answers<T> {
    let gone = ids.iter().filter(|id| listed.iter().all(|view| view.id != **id)).map(|id| ConnectionGap {
        connection: id.clone(),
        name: "A connection".to_owned(),
        cause: GapCause::Unavailable,
        why: "It is no longer listed.".to_owned(),
    });
    let (mut given, mut gaps) = (Vec::new(), Vec::from_iter(gone));
    for ConnectionView { id, settings, state, cause, open, .. } in listed.into_iter().filter(|it| ids.contains(&it.id))
    {
        // What a replaced cluster last sent would pass for the new one's.
        let serial = open.map(|open| open.session).filter(|_| state != ConnectionState::Replaced);
        let value = latest.remove(&id).filter(|(own, _)| Some(*own) == serial).map(|(_, value)| value);
        let gap = match (cause, &value) {
            (Some(why), Some(_)) => Some((GapCause::Unavailable, format!("{why} What is shown may be out of date."))),
            (Some(why), None) => Some((GapCause::Unavailable, why)),
            (None, None) => Some((GapCause::Waiting, "It has not answered yet.".to_owned())),
            (None, Some(_)) => None,
        };
        let name = settings.name;
        gaps.extend(gap.map(|(cause, why)| ConnectionGap { connection: id.clone(), name: name.clone(), cause, why }));
        given.extend(value.map(|value| Answer { connection: id, name, value }));
    }
    Answers { given, gaps: Gaps(gaps) }
}
