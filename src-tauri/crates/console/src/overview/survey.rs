//! Finds the custom kinds that report readiness, so that the overview follows those and not every kind there is.

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use qd_connect::{Capability, Event, Query};
use qd_model::kubernetes::{AnyObject, SECRET};
use qd_model::{Availability, Incomplete, KindId, Snapshot, catalog, from_json};
use qd_spec::schema::is_builtin;

use super::certificates::with_certificates;
use crate::ErrorCode;
use crate::connection::Session;
use crate::store::ListChanges;
use crate::view::update_on_change;

/// If none of a kind's first objects has a `Ready` condition, the rest are not read. This is one page of a list.
const SAMPLE: usize = 250;
/// How many kinds with few objects and no `Ready` condition are followed all the same, in case one appears.
const MOST_IDLE: usize = 32;
const AT_ONCE: usize = 4;
const PROBE_TIMEOUT: Duration = Duration::from_secs(15);
/// How often the kinds that are not followed are looked at again.
const INTERVAL: Duration = Duration::from_secs(300);

/// The custom kinds to follow, and those about which nothing is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Survey {
    /// Whether the connection is a running cluster.
    pub live: bool,
    pub gaps: Vec<Incomplete>,
    followed: Vec<KindId>,
    /// Those of `followed` in which no `Ready` condition was seen.
    idle: Vec<KindId>,
    /// The kinds that it covers. `None` before the first survey.
    served: Option<Vec<KindId>>,
}

enum Probe {
    ReportsReadiness,
    /// All its objects were read, and none has the condition yet.
    Idle,
    Silent,
    Unreadable(Availability),
}

/// Runs a view of `queries` and of the custom kinds that report readiness. Those are looked for once the rest is shown.
/// Each survey gets a fresh copy of `update`.
pub(super) async fn follow<T: Clone + PartialEq + Send + 'static>(
    session: Arc<Session>,
    queries: Vec<Query>,
    update: impl FnMut(&Snapshot, &[ListChanges], &Survey) -> T + Clone + Send + 'static,
    sink: impl Fn(T) + Send + 'static,
) {
    let output = Arc::new(Mutex::new((0_u32, sink)));
    let mut survey = Survey::first(&session);
    loop {
        let all: Vec<_> = queries.iter().cloned().chain(survey.followed.iter().map(Query::from)).collect();
        let (mut update, own, shared, round) = (update.clone(), survey.clone(), output.clone(), output.lock().0);
        // A computation that is under way outlives its round, and must not overwrite the next one's result.
        let send = move |value| {
            let (current, sink) = &*shared.lock();
            if *current == round {
                sink(value);
            }
        };
        let leases = [all, vec![Query::certificates()]].map(|it| session.store.lease(&it).in_background()).into();
        let mut secrets = None;
        let with_secrets = move |snapshots: &[Snapshot], changes: &[ListChanges]| {
            secrets.take_if(|_| changes.iter().flat_map(ListChanges::iter).any(|(kind, _)| *kind == SECRET));
            update(&with_certificates(&snapshots[0], &snapshots[1], &mut secrets), changes, &own)
        };
        let view = update_on_change(leases, with_secrets, send);
        survey = tokio::select! {
            () = view => return,
            next = survey.next(&session, &queries) => next,
        };
        output.lock().0 += 1;
    }
}

fn custom_kinds(session: &Session) -> Vec<KindId> {
    let kinds = session.status().kinds;
    kinds.iter().map(|info| info.id.clone()).filter(|kind| catalog::find(kind).is_none() && !is_builtin(kind)).collect()
}

impl Survey {
    /// What is known without asking. A folder's kinds are in memory already, so all of them are followed.
    fn first(session: &Session) -> Self {
        let (live, kinds) = (session.can(Capability::Live), custom_kinds(session));
        if !live || kinds.is_empty() {
            return Self { live, followed: kinds.clone(), served: Some(kinds), ..Self::default() };
        }
        let gap = Incomplete { kind: "custom".into(), availability: Availability::Loading };
        Self { live, gaps: vec![gap], ..Self::default() }
    }

    /// Waits until a survey comes out differently.
    async fn next(&self, session: &Session, first: &[Query]) -> Self {
        tokio::time::timeout(PROBE_TIMEOUT, session.store.lease(first).in_background().loaded()).await.ok();
        let mut status = session.connection.status();
        loop {
            let other_kinds = async {
                while self.served.as_ref() == Some(&custom_kinds(session)) {
                    if status.changed().await.is_err() {
                        std::future::pending::<()>().await;
                    }
                }
            };
            tokio::time::timeout(INTERVAL, other_kinds).await.ok();
            let next = if self.live { self.again(session).await } else { Self::first(session) };
            if next != *self {
                return next;
            }
        }
    }

    async fn again(&self, session: &Session) -> Self {
        let served = custom_kinds(session);
        let probes = stream::iter(served.clone()).map(|kind| async move {
            if let Some(known) = self.known(session, &kind) {
                return (kind, known);
            }
            let probe = tokio::time::timeout(PROBE_TIMEOUT, probe(session, &kind)).await;
            (kind, probe.unwrap_or(Probe::Unreadable(Availability::Failed)))
        });
        let (mut next, mut idle) = (Self { live: true, served: Some(served), ..Self::default() }, 0);
        for (kind, probe) in probes.buffered(AT_ONCE).collect::<Vec<_>>().await {
            idle += usize::from(matches!(probe, Probe::Idle));
            match probe {
                Probe::ReportsReadiness => next.followed.push(kind),
                Probe::Idle if idle <= MOST_IDLE => {
                    next.idle.push(kind.clone());
                    next.followed.push(kind);
                }
                // The store says what is wrong with a kind that it follows, and recovers by itself.
                Probe::Unreadable(_) if self.followed.contains(&kind) => next.followed.push(kind),
                Probe::Unreadable(availability) => next.gaps.push(Incomplete { kind, availability }),
                Probe::Idle | Probe::Silent => {}
            }
        }
        next
    }

    /// What a probe would find of a kind that is followed, where the store can tell without a request.
    fn known(&self, session: &Session, kind: &KindId) -> Option<Probe> {
        let count = self.followed.contains(kind).then(|| session.store.peek(kind))?.list(kind).ok()?.len();
        if self.idle.contains(kind) { (count < SAMPLE).then_some(Probe::Idle) } else { Some(Probe::ReportsReadiness) }
    }
}

async fn probe(session: &Session, kind: &KindId) -> Probe {
    let (mut events, mut read) = (session.connection.subscribe(&Query::from(kind)), 0);
    while let Some(event) = events.next().await {
        match event {
            Event::Objects(objects) => {
                if objects.iter().any(|it| from_json::<AnyObject>(&it.json).status.conditions.get("Ready").is_some()) {
                    return Probe::ReportsReadiness;
                }
                read += objects.len();
                if read >= SAMPLE {
                    return Probe::Silent;
                }
            }
            Event::Listed { .. } => return Probe::Idle,
            Event::Interrupted(cause) if cause.code == ErrorCode::Forbidden => {
                return Probe::Unreadable(Availability::Forbidden);
            }
            Event::Interrupted(_) => break,
            Event::Listing | Event::Deleted(_) | Event::Resumed => {}
        }
    }
    Probe::Unreadable(Availability::Failed)
}
