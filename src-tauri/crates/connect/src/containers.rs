//! Logs, terminals and port forwards. Each call runs until its stream ends; dropping the future closes the stream.

use async_trait::async_trait;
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    pub time: Option<Timestamp>,
    pub text: String,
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
