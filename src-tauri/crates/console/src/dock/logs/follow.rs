//! Keeps a stream open to each container of a set of pods, as pods come and containers restart.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::future::join_all;
use jiff::Timestamp;
use parking_lot::Mutex;
use qd_connect::{LogLine, LogRequest, LogStart};
use qd_model::kubernetes::{Container, ContainerState, POD, Pod};
use qd_model::{Entry, Incomplete, Stated};
use serde::Deserialize;
use specta::Type;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::buffer::{Buffer, Source};
use crate::connection::Session;
use crate::dock::pods::{self, PodSet, containers};
use crate::{Error, ErrorCode};

/// Each container costs the API server a connection.
const MAX_PODS: usize = 50;
/// How far back to read, shared among the pods that are there at the start.
const BACKLOG: usize = 5000;
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// Which logs of the pods to read.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct LogChoice {
    /// All of them if absent.
    pub container: Option<String>,
    pub previous: bool,
}

/// The lines and errors collected from all containers.
#[derive(Default)]
pub(super) struct FeedState {
    pub buffer: Buffer,
    pub containers: BTreeSet<String>,
    /// The error of each source that sends no lines, by the source's number.
    pub errors: BTreeMap<u32, (Arc<Source>, String)>,
    /// About the set of pods as a whole.
    pub note: Option<String>,
    pub sources: u32,
    /// Whether any request for lines has been answered, or there is nothing to ask.
    pub answered: bool,
}

#[derive(Default)]
pub(super) struct Feed {
    pub state: Mutex<FeedState>,
    pub changed: Notify,
}

impl Feed {
    pub fn update<T>(&self, change: impl FnOnce(&mut FeedState) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_one();
        result
    }
}

#[derive(Clone)]
pub(super) struct Follower {
    pub session: Arc<Session>,
    pub feed: Arc<Feed>,
    pub choice: LogChoice,
}

impl Follower {
    pub async fn follow_set(&self, set: PodSet) {
        let mut lease = self.session.store.lease(&[set.query()]);
        lease.loaded().await;
        let (mut tasks, mut followed) = (JoinSet::new(), BTreeSet::<Box<str>>::new());
        loop {
            let snapshot = lease.snapshot();
            let mut gap = None;
            let members = set.members(&snapshot).sorted_by_key(|pod| std::cmp::Reverse(pod.meta.created));
            let members = members.reporting(|it| gap = Some(it));
            let present: BTreeSet<_> = members.iter().map(|pod| &pod.meta.uid).collect();
            followed.retain(|uid| present.contains(uid));
            while tasks.try_join_next().is_some() {}
            let tail = (BACKLOG / members.len().clamp(1, MAX_PODS)) as u32;
            for pod in &members {
                if followed.len() < MAX_PODS && followed.insert(pod.meta.uid.clone()) {
                    tasks.spawn(self.clone().follow_pod(Arc::clone(pod), tail));
                }
            }
            let note = match (members.len(), gap.filter(|gap| !gap.is_stale())) {
                (_, Some(gap)) => lease.freshness(POD).cause.or_else(|| Some(Incomplete::sentence(&[gap]))),
                (0, _) => Some("There is no pod just now. Lines will follow when one starts.".to_owned()),
                (count, _) => (count > MAX_PODS).then(|| format!("Following {MAX_PODS} of {count} pods.")),
            };
            self.feed.update(|state| {
                state.answered |= members.is_empty();
                state.note = note;
                state.errors.retain(|_, (source, _)| members.iter().any(|pod| *pod.meta.name == source.pod));
            });
            sleep(Duration::from_millis(250)).await;
            lease.changed().await;
        }
    }

    async fn follow_pod(self, pod: Arc<Entry>, tail: u32) {
        let Some(object) = self.current(&pod).await else { return };
        let mut names = pods::container_names(&object);
        self.feed.update(|state| state.containers.extend(names.iter().cloned()));
        names.retain(|name| self.choice.container.as_ref().is_none_or(|chosen| chosen == name));
        self.feed.update(|state| state.answered |= names.is_empty());
        join_all(names.into_iter().map(|name| self.follow_container(&pod, object.clone(), name, tail))).await;
    }

    /// `None` once the pod is gone, even if another has taken its name.
    async fn current(&self, pod: &Entry) -> Option<Pod> {
        loop {
            match pods::fetch_pod(&self.session, &pod.key).await {
                Ok(object) => return (*object.metadata.uid == *pod.meta.uid).then_some(object),
                Err(cause) if cause.code == ErrorCode::NotFound => return None,
                // Retry quietly: the connection's status already shows the failure.
                Err(cause) if cause.code != ErrorCode::Forbidden => {}
                Err(cause) => {
                    self.feed.update(|state| (state.note, state.answered) = (Some(cause.message), true));
                    return None;
                }
            }
            sleep(RETRY_DELAY).await;
        }
    }

    async fn follow_container(&self, pod: &Entry, mut object: Pod, container: String, tail: u32) {
        let source = self.feed.update(|state| {
            state.sources += 1;
            Arc::new(Source { pod: pod.meta.name.to_string(), container, number: state.sources - 1 })
        });
        let mut latest = None;
        loop {
            // Check before reading, so that a container's last lines are still read.
            let is_last_read = self.choice.previous || has_ended(&object, &source.container);
            let (opened, failure) = self.read(pod, &source, tail, &mut latest).await;
            // Proxies close idle streams, so report an error only if reconnecting fails.
            let failure = failure.filter(|_| is_last_read || !opened);
            let is_permanent =
                failure.as_ref().is_some_and(|it| matches!(it.code, ErrorCode::Forbidden | ErrorCode::Unsupported));
            let state = pods::container_state(&object, &source.container);
            self.report(&source, failure.map(|cause| self.describe(&cause, state)));
            if is_last_read || is_permanent {
                return;
            }
            sleep(RETRY_DELAY).await;
            match self.current(pod).await {
                Some(now) => object = now,
                None => return self.report(&source, None),
            }
        }
    }

    /// Reads the lines after `latest`, and advances it. Returns whether the stream opened, and the error that ended it.
    async fn read(
        &self,
        pod: &Entry,
        source: &Arc<Source>,
        tail: u32,
        latest: &mut Option<Timestamp>,
    ) -> (bool, Option<Error>) {
        let seen = *latest;
        let request = LogRequest {
            pod: pod.key.clone(),
            container: source.container.clone(),
            previous: self.choice.previous,
            start: seen.map_or(LogStart::Tail(tail), LogStart::Since),
        };
        let (latest, opened) = (Mutex::new(latest), AtomicBool::new(false));
        let add = |lines: Vec<LogLine>| {
            opened.store(true, Ordering::Relaxed);
            let mut latest = latest.lock();
            self.feed.update(|state| {
                state.answered = true;
                state.errors.remove(&source.number);
                // A line without a time comes from the kubelet, which repeats it on every read.
                for line in lines.iter().filter(|line| seen.is_none() || line.time > seen) {
                    // One container's lines keep their order, even if its clock steps back.
                    **latest = line.time.max(**latest);
                    state.buffer.add(source, latest.unwrap_or_else(Timestamp::now), &line.text);
                }
            });
        };
        let ended = async { containers(&self.session)?.logs(&request, &add).await }.await;
        (opened.into_inner(), ended.err())
    }

    fn describe(&self, cause: &Error, state: Option<&ContainerState>) -> String {
        match (cause.code, state.and_then(|state| state.waiting.reason.stated())) {
            (ErrorCode::Invalid, _) if self.choice.previous => {
                "It has not restarted, so there is no previous container.".to_owned()
            }
            (ErrorCode::Invalid, Some(reason)) => format!("It has not started: {reason}."),
            _ => cause.message.clone(),
        }
    }

    fn report(&self, source: &Arc<Source>, error: Option<String>) {
        self.feed.update(|state| {
            state.answered = true;
            match error {
                Some(message) => state.errors.insert(source.number, (source.clone(), message)),
                None => state.errors.remove(&source.number),
            }
        });
    }
}

/// Whether the container will not run again: its pod is over, or it is an init container that did its work.
fn has_ended(pod: &Pod, container: &str) -> bool {
    let runs_once = |init: &Container| init.name == container && init.restart_policy.is_empty();
    let ended = pods::container_state(pod, container).and_then(|state| state.terminated.as_ref());
    let succeeded = ended.is_some_and(|ended| ended.exit_code == 0);
    pod.status.is_finished() || (succeeded && pod.spec.init_containers.iter().any(runs_once))
}
