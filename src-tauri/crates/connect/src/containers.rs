//! Logs, terminals and port forwards. Each call runs until its stream ends; dropping the future closes the stream.

use async_trait::async_trait;
use futures::stream::BoxStream;
use jiff::Timestamp;
use qd_model::Key;
use serde::Deserialize;
use specta::Type;
use tokio::net::TcpStream;
use tokio::sync::mpsc;

use crate::Result;

/// Where in a log to start reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogStart {
    /// This many of the latest lines.
    Tail(u32),
    /// From this time on. A few earlier lines may come too.
    Since(Timestamp),
}

/// Which container's log to read.
#[derive(Clone, Debug)]
pub struct LogRequest {
    pub pod: Key,
    pub container: String,
    /// Read the log of the container's previous run. If false, the log is followed until the container stops.
    pub previous: bool,
    pub start: LogStart,
}

/// One line of a log, with the time that the kubelet gave it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LogLine {
    pub time: Option<Timestamp>,
    pub text: String,
}

impl LogLine {
    /// A line as a kubelet gives it: its time, a space and its text. The kubelet's own messages have no time.
    pub(crate) fn stamped(line: &str) -> Self {
        let stamped = line.split_once(' ').and_then(|(time, text)| Some((Some(time.parse().ok()?), text)));
        let (time, text) = stamped.unwrap_or((None, line));
        Self { time, text: text.to_owned() }
    }
}

/// Logs that are read by polling. Each item is one round.
pub type LogRounds = BoxStream<'static, Result<LogRound>>;

/// What one round of polling found.
#[derive(Debug, Default)]
pub struct LogRound {
    /// Every container that could be asked.
    pub containers: Vec<String>,
    /// For each that was, the lines that no earlier round gave.
    pub lines: Vec<(String, Result<Vec<LogLine>>)>,
}

/// What the user does in a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TerminalInput {
    Keys { text: String },
    Resize { columns: u16, rows: u16 },
}

/// Streams to and from the containers of a connection's pods.
#[async_trait]
pub trait Containers: Send + Sync {
    /// Passes lines to `sink` as they arrive. The first batch is empty, and means that the stream is open.
    async fn logs(&self, request: &LogRequest, sink: &(dyn Fn(Vec<LogLine>) + Sync)) -> Result<()>;

    /// Runs a shell and returns its exit status. The first output, which may be empty, says that it is connected.
    async fn terminal(
        &self,
        pod: &Key,
        container: &str,
        input: mpsc::Receiver<TerminalInput>,
        output: mpsc::Sender<Vec<u8>>,
    ) -> Result<i32>;

    /// Carries one TCP connection to a pod's port.
    async fn forward(&self, pod: &Key, port: u16, local: TcpStream) -> Result<()>;
}
