//! The part of a log that is on screen, and pausing, searching and saving it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use qd_connect::LogRounds;
use qd_model::{Health, Reference};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::buffer::{Buffer, Line};
use super::follow::{Feed, FeedState, Follower, LogChoice};
use super::polled;
use crate::Result;
use crate::connection::Session;
use crate::dock::pods::PodSet;
use crate::view::{ViewId, deduplicated};

/// However fast lines arrive, the window is redrawn at most this often.
const REDRAW_INTERVAL: Duration = Duration::from_millis(60);
const MAX_ROWS: u32 = 500;

/// Which lines the window wants to see.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LogWindow {
    pub search: String,
    /// Holds the lines still, and gives the position of the first one wanted. Without it, the latest are sent.
    pub paused_at: Option<u32>,
    pub rows: u32,
}

/// One line of a log.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct LogRow {
    pub pod: String,
    pub container: String,
    /// The same for all lines of one container.
    pub source: u32,
    pub time: String,
    /// The text, with matches of the search at the odd positions.
    pub pieces: Vec<String>,
    pub record: Option<LogRecord>,
}

/// What a JSON line says. Its message and its other fields are cut like [`LogRow::pieces`].
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct LogRecord {
    pub level: String,
    pub health: Health,
    pub time: String,
    pub message: Vec<String>,
    pub fields: Vec<String>,
}

/// The visible lines of a log, and counts of the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct LogView {
    pub id: ViewId,
    pub loading: bool,
    /// The position of the first row among the matching lines.
    pub first: u32,
    pub rows: Vec<LogRow>,
    pub matching: u32,
    pub kept: u32,
    /// Whether older lines were dropped.
    pub trimmed: bool,
    /// Lines that have arrived since the pause began.
    pub waiting: u32,
    pub sources: u32,
    pub containers: Vec<String>,
    pub notes: Vec<String>,
}

/// Where a view's lines come from.
pub(in crate::dock) enum LogOrigin {
    Pods(Arc<Session>, Box<PodSet>, LogChoice),
    /// The object's name, and its logs.
    Polled(String, LogRounds),
}

impl LogOrigin {
    pub async fn of(session: Arc<Session>, reference: &Reference, choice: LogChoice) -> Result<Self> {
        let key = &reference.key;
        if let Some(rounds) = session.connection.poll_logs(key, choice.container.as_deref(), choice.previous) {
            return Ok(Self::Polled(key.rsplit('/').next().unwrap_or_default().to_owned(), rounds));
        }
        let set = PodSet::of(&session, reference).await?;
        Ok(Self::Pods(session, Box::new(set), choice))
    }

    async fn follow(self, feed: Arc<Feed>) {
        match self {
            Self::Pods(session, set, choice) => Follower { session, feed, choice }.follow_set(*set).await,
            Self::Polled(name, rounds) => polled::follow(&feed, &name, rounds).await,
        }
    }
}

/// The state of one log view, which later commands change.
pub(in crate::dock) struct LogControl {
    feed: Arc<Feed>,
    window: Mutex<LogWindow>,
    /// The lines as they were when the user paused.
    paused: Mutex<Option<Buffer>>,
}

impl LogControl {
    pub fn new() -> Self {
        let window = LogWindow { search: String::new(), paused_at: None, rows: 100 };
        Self { feed: Arc::default(), window: Mutex::new(window), paused: Mutex::default() }
    }

    /// Follows the logs and sends the visible lines, until the future is dropped.
    pub async fn run(self: Arc<Self>, id: ViewId, origin: LogOrigin, sink: impl Fn(LogView)) {
        let (following, mut sink) = (origin.follow(self.feed.clone()), deduplicated(sink));
        let draw = async move {
            loop {
                sink(self.view(id));
                tokio::time::sleep(REDRAW_INTERVAL).await;
                self.feed.changed.notified().await;
            }
        };
        tokio::join!(following, draw);
    }

    pub fn move_window(&self, window: LogWindow) {
        *self.window.lock() = window;
        self.feed.changed.notify_one();
    }

    /// Every line that the window could scroll to, each with its time and source.
    pub fn to_text(&self) -> String {
        let paused = self.paused.lock().clone();
        paused.unwrap_or_else(|| self.feed.state.lock().buffer.clone()).to_text()
    }

    fn view(&self, id: ViewId) -> LogView {
        let window = self.window.lock().clone();
        let (mut paused, mut state) = (self.paused.lock(), self.feed.state.lock());
        let (notes, received) = (notes(&state), state.buffer.received);
        let (loading, sources) = (!state.answered, state.sources);
        let containers = state.containers.iter().cloned().collect();
        paused.take_if(|_| window.paused_at.is_none());
        let buffer = match window.paused_at {
            Some(_) => paused.get_or_insert_with(|| state.buffer.clone()),
            None => &mut state.buffer,
        };
        buffer.search(&window.search);

        let count = (window.rows.min(MAX_ROWS) as usize).min(buffer.matching);
        let first = window.paused_at.map_or(usize::MAX, |first| first as usize).min(buffer.matching - count);
        // Count from the end, because the window nearly always shows the latest lines.
        let lines = buffer.shown().rev().skip(buffer.matching - first - count).take(count);
        let row = |line: &Line| LogRow {
            pod: line.source.pod.clone(),
            container: line.source.container.clone(),
            source: line.source.number,
            time: format!("{:.3}", line.time),
            pieces: buffer.pieces(&line.text),
            record: line.record.as_ref().map(|record| LogRecord {
                level: record.level.clone(),
                health: record.health(),
                time: record.time.clone(),
                message: buffer.pieces(&record.message),
                fields: buffer.pieces(&record.fields),
            }),
        };
        let mut rows: Vec<_> = lines.map(row).collect();
        rows.reverse();
        LogView {
            id,
            loading,
            first: first as u32,
            rows,
            matching: buffer.matching as u32,
            kept: buffer.kept() as u32,
            trimmed: buffer.received > buffer.kept() as u64,
            waiting: (received - buffer.received).try_into().unwrap_or(u32::MAX),
            sources,
            containers,
            notes,
        }
    }
}

/// Sources with the same error share one note.
fn notes(state: &FeedState) -> Vec<String> {
    let mut groups: Vec<(&str, String, usize)> = Vec::new();
    for (source, message) in state.errors.values() {
        match groups.iter_mut().find(|(own, ..)| own == message) {
            Some((.., others)) => *others += 1,
            None => groups.push((message, format!("{}/{}", source.pod, source.container), 0)),
        }
    }
    let errors = groups.into_iter().map(|(message, first, others)| match others {
        0 => format!("{first}: {message}"),
        _ => format!("{first} and {others} more: {message}"),
    });
    state.note.iter().cloned().chain(errors).take(3).collect()
}
