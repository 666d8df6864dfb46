//! Logs of a pod or of all pods of a workload. The lines stay here, and the window gets those on screen.

mod buffer;
mod follow;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use qd_spec::Reference;
use serde::{Deserialize, Serialize};
use specta::Type;

use self::buffer::{Buffer, Line};
use self::follow::{Feed, Follower, Gathered};
use super::pods::PodSet;
use crate::{Console, Error, Result, ViewId};

/// However fast lines arrive, the window is redrawn at most this often.
const FRAME: Duration = Duration::from_millis(60);
const MOST_ROWS: u32 = 500;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
pub struct LogChoice {
    /// All of them if absent.
    pub container: Option<String>,
    pub previous: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LogWindow {
    pub search: String,
    /// Holds the lines still, and gives the position of the first one wanted. Without it, the latest are sent.
    pub paused_at: Option<u32>,
    pub rows: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct LogRow {
    pub pod: String,
    pub container: String,
    /// The same for all lines of one container.
    pub source: u32,
    pub time: String,
    /// The text, with matches of the search at the odd positions.
    pub pieces: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct LogView {
    pub id: ViewId,
    pub loading: bool,
    /// The position of the first row among the matching lines.
    pub first: u32,
    pub rows: Vec<LogRow>,
    pub matching: u32,
    pub kept: u32,
    /// Whether older lines were let go.
    pub trimmed: bool,
    /// Lines that have arrived since the pause began.
    pub waiting: u32,
    pub sources: u32,
    pub containers: Vec<String>,
    pub notes: Vec<String>,
}

pub(super) struct Control {
    feed: Arc<Feed>,
    window: Mutex<LogWindow>,
    /// The lines as they were when the user paused.
    held: Mutex<Option<Buffer>>,
}

impl Console {
    pub async fn watch_logs(
        &self,
        reference: &Reference,
        choice: LogChoice,
        sink: impl Fn(LogView) + Send + 'static,
    ) -> Result<ViewId> {
        let session = self.session(&reference.connection).await?;
        let set = PodSet::of(&session, reference).await?;
        let follower = Follower { session, feed: Arc::default(), choice };
        let window = Mutex::new(LogWindow { search: String::new(), paused_at: None, rows: 100 });
        let control = Arc::new(Control { feed: follower.feed.clone(), window, held: Mutex::default() });
        let handle = Arc::downgrade(&control);
        let work = async move |id| {
            tokio::join!(follower.follow_set(set), draw(id, control, sink));
        };
        Ok(self.start_steered_view(&reference.connection, |id| self.dock.logs.add(id, handle), work))
    }

    pub fn move_log_window(&self, logs: ViewId, window: LogWindow) {
        if let Some(control) = self.dock.logs.get(logs) {
            *control.window.lock() = window;
            control.feed.changed.notify_one();
        }
    }

    /// Writes every line that the window could scroll to, each with its time and source.
    pub async fn save_logs(&self, logs: ViewId, file: &Path) -> Result<()> {
        let control = self.dock.logs.get(logs).ok_or_else(|| Error::not_found("These logs have been closed."))?;
        let held = control.held.lock().clone();
        let buffer = held.unwrap_or_else(|| control.feed.gathered.lock().buffer.clone());
        tokio::fs::write(file, buffer.to_text())
            .await
            .map_err(|cause| Error::failed(format!("{} was not written: {cause}.", file.display())))
    }
}

async fn draw(id: ViewId, control: Arc<Control>, sink: impl Fn(LogView)) {
    let mut sent = None;
    loop {
        let view = control.view(id);
        if sent.as_ref() != Some(&view) {
            sent = Some(view.clone());
            sink(view);
        }
        tokio::time::sleep(FRAME).await;
        control.feed.changed.notified().await;
    }
}

impl Control {
    fn view(&self, id: ViewId) -> LogView {
        let window = self.window.lock().clone();
        let (mut held, mut gathered) = (self.held.lock(), self.feed.gathered.lock());
        let (notes, received) = (notes(&gathered), gathered.buffer.received);
        let (loading, sources) = (!gathered.answered, gathered.sources);
        let containers = gathered.containers.iter().cloned().collect();
        held.take_if(|_| window.paused_at.is_none());
        let buffer = match window.paused_at {
            Some(_) => held.get_or_insert_with(|| gathered.buffer.clone()),
            None => &mut gathered.buffer,
        };
        buffer.search(&window.search);

        let count = (window.rows.min(MOST_ROWS) as usize).min(buffer.matching);
        let first = window.paused_at.map_or(usize::MAX, |first| first as usize).min(buffer.matching - count);
        // From the end, where the window nearly always is.
        let lines = buffer.shown().rev().skip(buffer.matching - first - count).take(count);
        let row = |line: &Line| LogRow {
            pod: line.source.pod.clone(),
            container: line.source.container.clone(),
            source: line.source.number,
            time: format!("{:.3}", line.time),
            pieces: buffer.pieces(&line.text),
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

/// Sources with the same trouble share one note.
fn notes(gathered: &Gathered) -> Vec<String> {
    let mut groups: Vec<(&str, String, usize)> = Vec::new();
    for (source, message) in gathered.troubles.values() {
        match groups.iter_mut().find(|(own, ..)| own == message) {
            Some((.., others)) => *others += 1,
            None => groups.push((message, format!("{}/{}", source.pod, source.container), 0)),
        }
    }
    let troubles = groups.into_iter().map(|(message, first, others)| match others {
        0 => format!("{first}: {message}"),
        _ => format!("{first} and {others} more: {message}"),
    });
    gathered.note.iter().cloned().chain(troubles).take(3).collect()
}
