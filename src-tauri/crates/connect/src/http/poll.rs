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
        let round = Round::new(self.clone());
        let rounds =
            stream::unfold((round, self.wake.subscribe(), list), move |(mut round, mut wake, list)| async move {
                round.rest(every, &mut wake).await;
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
    /// In a row, since the last refresh. Otherwise a few refreshes during an outage would earn the longest pause.
    failures: u32,
    is_interrupted: bool,
}

impl Round {
    fn new(poller: Poller) -> Self {
        Self { poller, known: None, hasher: RandomState::new(), failures: 0, is_interrupted: false }
    }

    async fn rest(&mut self, every: Duration, wake: &mut watch::Receiver<()>) {
        if let Some(pause) = self.pause(every)
            && tokio::time::timeout(pause, wake.changed()).await.is_ok()
        {
            self.failures = 0;
        }
    }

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
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[tokio::test]
    async fn a_refresh_starts_the_pauses_over_and_still_resumes() {
        let poller = Poller::new(ConnectionStatus::default(), Timing::default());
        let (mut round, mut wake, every) = (Round::new(poller.clone()), poller.wake.subscribe(), poller.brisk());
        round.events(Ok(Vec::new()));
        for _ in 0..4 {
            round.events(Err(Error::failed("It is down.")));
            assert_eq!(round.pause(every), Some(every));
            poller.refresh();
            round.rest(every, &mut wake).await;
        }
        assert!(matches!(round.events(Ok(Vec::new()))[..], [Event::Resumed]));
    }
}
