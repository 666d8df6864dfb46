//! Subscriptions for services that have no watch: the list is read repeatedly, and differences become events.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use qd_model::{Key, Object, RawObject};
use tokio::sync::{broadcast, mpsc, watch};
use tokio::time::timeout;

use crate::target::backoff;
use crate::{ConnectionStatus, Error, ErrorCode, Event, Result, Timing};

/// After this many rounds in which nothing happened, polling slows down. A change takes a moment to have effects.
pub(crate) const CALM_ROUNDS: u32 = 3;

/// Asks for a round. A subscription drops it once that round's events have been taken.
type Wake = mpsc::Sender<()>;

/// One reading of a list.
pub struct Polled {
    pub objects: Vec<Object>,
    /// Whether work is under way that will change the list.
    pub is_busy: bool,
}

impl From<Vec<Object>> for Polled {
    fn from(objects: Vec<Object>) -> Self {
        Self { objects, is_busy: false }
    }
}

/// Polls while a subscription is held, and keeps [`ConnectionStatus::error`] up to date.
#[derive(Clone, Debug)]
pub struct Poller {
    status: watch::Sender<ConnectionStatus>,
    wake: broadcast::Sender<Wake>,
    timing: Timing,
}

impl Poller {
    /// A poller for a connection that starts with this status.
    pub fn new(status: ConnectionStatus, timing: Timing) -> Self {
        Self { status: watch::Sender::new(status), wake: broadcast::Sender::new(16), timing }
    }

    /// The connection's status.
    pub fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.status.subscribe()
    }

    /// Reads every list now, as after a write.
    pub fn refresh(&self) {
        self.wake.send(mpsc::channel(1).0).ok();
    }

    /// As [`Self::refresh`], and waits until the subscribers have the result. Fails after [`Timing::answer`].
    pub(crate) async fn catch_up(&self) -> Result<()> {
        let (wake, mut all_dropped) = mpsc::channel(1);
        self.wake.send(wake).ok();
        let late = |_| Error::new(ErrorCode::Unreachable, "The server did not send its lists in time. Try again.");
        timeout(self.timing.answer, all_dropped.recv()).await.map(drop).map_err(late)
    }

    /// The interval for lists that change while people watch: a fifth of [`Timing::poll`].
    pub fn brisk(&self) -> Duration {
        self.timing.poll / 5
    }

    /// Calls `list` at this interval while the list is busy or has just changed, and otherwise no more often than
    /// [`Timing::poll`]. After each failure in a row it waits twice as long, up to twice [`Timing::poll`].
    pub fn subscribe<F, P>(&self, every: Duration, list: impl Fn() -> F + Send + 'static) -> BoxStream<'static, Event>
    where
        F: Future<Output = Result<P>> + Send + 'static,
        P: Into<Polled> + Send + 'static,
    {
        let rounds = stream::unfold((Round::new(self.clone()), list), move |(mut round, list)| async move {
            round.rest(every).await;
            let listing = list();
            let events = round.events(listing.await.map(Into::into));
            Some((stream::iter(events), (round, list)))
        });
        stream::iter([Event::Listing]).chain(rounds.flatten()).boxed()
    }
}

struct Round {
    poller: Poller,
    wake: broadcast::Receiver<Wake>,
    /// The requests that this round answers.
    woken_by: Vec<Wake>,
    /// Rounds in a row without a change, a refresh or work under way.
    calm: u32,
    /// A hash of each object as it was last sent. `None` until a list has been read.
    known: Option<HashMap<Key, u64>>,
    hasher: RandomState,
    /// In a row, since the last refresh. Otherwise a few refreshes during an outage would earn the longest pause.
    failures: u32,
    is_interrupted: bool,
}

impl Round {
    fn new(poller: Poller) -> Self {
        Self {
            wake: poller.wake.subscribe(),
            poller,
            woken_by: Vec::new(),
            calm: 0,
            known: None,
            hasher: RandomState::new(),
            failures: 0,
            is_interrupted: false,
        }
    }

    async fn rest(&mut self, every: Duration) {
        self.woken_by.clear();
        if let Some(pause) = self.pause(every)
            && let Ok(wake) = timeout(pause, self.wake.recv()).await
        {
            self.woken_by.extend(wake);
            self.woken_by.extend(std::iter::from_fn(|| self.wake.try_recv().ok()));
            (self.failures, self.calm) = (0, 0);
        }
    }

    fn pause(&self, every: Duration) -> Option<Duration> {
        let poll = self.poller.timing.poll;
        match self.failures {
            0 if self.known.is_none() && !self.is_interrupted => None,
            0 if self.calm >= CALM_ROUNDS => Some(every.max(poll)),
            failures => Some(backoff(every, every.max(poll * 2), failures)),
        }
    }

    fn events(&mut self, listed: Result<Polled>) -> Vec<Event> {
        let error = listed.as_ref().err().filter(|it| matches!(it.code, ErrorCode::Unreachable | ErrorCode::SignIn));
        ConnectionStatus::update(&self.poller.status, |status| status.error = error.cloned());
        let (mut objects, is_busy): (Vec<_>, _) = match listed {
            Ok(Polled { objects, is_busy }) => (objects.iter().map(RawObject::from).collect(), is_busy),
            Err(error) => {
                (self.failures, self.is_interrupted) = (self.failures + 1, true);
                return vec![Event::Interrupted(error)];
            }
        };
        self.failures = 0;
        let was_interrupted = std::mem::take(&mut self.is_interrupted);
        let now: HashMap<_, _> =
            objects.iter().map(|object| (object.key.clone(), self.hasher.hash_one(&object.json))).collect();
        let events = match self.known.take() {
            None => vec![Event::Objects(objects), Event::Listed { namespaces: None }],
            Some(before) => {
                objects.retain(|object| before.get(&object.key) != now.get(&object.key));
                let gone = before.into_keys().filter(|key| !now.contains_key(key)).map(Event::Deleted);
                let changed = (!objects.is_empty()).then_some(Event::Objects(objects));
                changed.into_iter().chain(gone).chain(was_interrupted.then_some(Event::Resumed)).collect()
            }
        };
        self.known = Some(now);
        self.calm = if is_busy || !events.is_empty() { 0 } else { self.calm.saturating_add(1) };
        events
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering};

    use serde_json::json;

    use super::*;
    use crate::Error;

    fn round() -> (Poller, Round) {
        let poller = Poller::new(ConnectionStatus::default(), Timing::default());
        (poller.clone(), Round::new(poller))
    }

    fn polled(version: u32, is_busy: bool) -> Result<Polled> {
        Ok(Polled { objects: vec![Object { kind: "Job".into(), key: "a".into(), value: json!(version) }], is_busy })
    }

    /// How many times the same list is read in the next five minutes.
    fn requests(round: &mut Round, version: u32, is_busy: bool) -> u32 {
        let (mut count, mut time) = (0, Duration::ZERO);
        while time < Duration::from_secs(300) {
            round.events(polled(version, is_busy));
            (count, time) = (count + 1, time + round.pause(round.poller.brisk()).unwrap());
        }
        count
    }

    #[tokio::test]
    async fn a_list_is_read_briskly_only_while_it_is_busy_or_after_a_change_or_a_refresh() {
        let (poller, mut round) = round();
        assert_eq!(requests(&mut round, 1, true), 100);
        assert_eq!(requests(&mut round, 1, false), 22);
        assert_eq!(requests(&mut round, 1, false), 20);
        assert_eq!(requests(&mut round, 2, false), 23);
        poller.refresh();
        round.rest(poller.brisk()).await;
        assert_eq!(requests(&mut round, 2, false), 22);
    }

    #[tokio::test]
    async fn a_refresh_starts_the_pauses_over_and_still_resumes() {
        let (poller, mut round) = round();
        round.events(polled(1, false));
        for _ in 0..4 {
            round.events(Err(Error::failed("It is down.")));
            assert_eq!(round.pause(poller.brisk()), Some(poller.brisk()));
            poller.refresh();
            round.rest(poller.brisk()).await;
        }
        assert!(matches!(round.events(polled(1, false))[..], [Event::Resumed]));
    }

    #[tokio::test]
    async fn catching_up_ends_once_the_subscriber_has_a_new_list_and_asks_nothing_without_one() {
        let hour = Duration::from_secs(3600);
        let poller = Poller::new(ConnectionStatus::default(), Timing { answer: hour, ..Timing::default() });
        let reads = Arc::new(AtomicU32::new(0));
        let counted = reads.clone();
        let list = move || std::future::ready(polled(counted.fetch_add(1, Ordering::Relaxed), false));
        let mut events = poller.subscribe(hour, list);
        assert_eq!(events.by_ref().take(3).count().await, 3);

        let mut taken = 0;
        tokio::select! {
            caught_up = poller.catch_up() => caught_up.unwrap(),
            () = async { while events.next().await.is_some() { taken += 1 } } => {}
        }
        assert_eq!((taken, reads.load(Ordering::Relaxed)), (1, 2));
        drop(events);
        poller.catch_up().await.unwrap();
        assert_eq!(reads.load(Ordering::Relaxed), 2);
    }

    #[tokio::test]
    async fn catching_up_fails_if_a_list_never_comes() {
        let poller = Poller::new(ConnectionStatus::default(), Timing { answer: Duration::ZERO, ..Timing::default() });
        let _events = poller.subscribe(poller.brisk(), std::future::pending::<Result<Polled>>);
        assert_eq!(poller.catch_up().await.unwrap_err().code, ErrorCode::Unreachable);
    }
}
