//! Subscriptions for services that have no watch: the list is read repeatedly, and differences become events.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use qd_model::{Key, Object, RawObject};
use tokio::sync::watch;

use crate::target::backoff;
use crate::{ConnectionStatus, ErrorCode, Event, Result, Timing};

/// Polls while a subscription is held, and keeps [`ConnectionStatus::error`] up to date.
#[derive(Clone, Debug)]
pub struct Poller {
    status: watch::Sender<ConnectionStatus>,
    wake: watch::Sender<()>,
    timing: Timing,
}

impl Poller {
    /// A poller for a connection that starts with this status.
    pub fn new(status: ConnectionStatus, timing: Timing) -> Self {
        Self { status: watch::Sender::new(status), wake: watch::Sender::new(()), timing }
    }

    /// The connection's status.
    pub fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.status.subscribe()
    }

    /// Reads every list now, as after a write.
    pub fn refresh(&self) {
        self.wake.send_replace(());
    }

    /// The interval for lists that change while people watch: a fifth of [`Timing::poll`].
    pub fn brisk(&self) -> Duration {
        self.timing.poll / 5
    }

    /// Calls `list` every so often. After each failure in a row it waits twice as long, up to twice [`Timing::poll`].
    pub fn subscribe<F>(&self, every: Duration, list: impl Fn() -> F + Send + 'static) -> BoxStream<'static, Event>
    where
        F: Future<Output = Result<Vec<Object>>> + Send + 'static,
    {
        let round = Round { poller: self.clone(), known: None, hasher: RandomState::new(), failures: 0 };
        let rounds =
            stream::unfold((round, self.wake.subscribe(), list), move |(mut round, mut wake, list)| async move {
                if let Some(pause) = round.pause(every) {
                    tokio::time::timeout(pause, wake.changed()).await.ok();
                }
                let listing = list();
                let events = round.events(listing.await);
                Some((stream::iter(events), (round, wake, list)))
            });
        stream::iter([Event::Listing]).chain(rounds.flatten()).boxed()
    }
}

struct Round {
    poller: Poller,
    /// A hash of each object as it was last sent. `None` until a list has been read.
    known: Option<HashMap<Key, u64>>,
    hasher: RandomState,
    failures: u32,
}

impl Round {
    fn pause(&self, every: Duration) -> Option<Duration> {
        let longest = every.max(self.poller.timing.poll * 2);
        (self.known.is_some() || self.failures > 0).then(|| backoff(every, longest, self.failures))
    }

    fn events(&mut self, listed: Result<Vec<Object>>) -> Vec<Event> {
        let error = listed.as_ref().err().filter(|it| matches!(it.code, ErrorCode::Unreachable | ErrorCode::SignIn));
        ConnectionStatus::update(&self.poller.status, |status| status.error = error.cloned());
        let mut objects: Vec<_> = match listed {
            Ok(objects) => objects.iter().map(RawObject::from).collect(),
            Err(error) => {
                self.failures += 1;
                return vec![Event::Interrupted(error)];
            }
        };
        let was_interrupted = std::mem::take(&mut self.failures) > 0;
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
        events
    }
}
