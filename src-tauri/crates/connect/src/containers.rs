//! Reaching into running containers. Each call lasts as long as its stream does, and dropping it ends the stream.

use async_trait::async_trait;
use jiff::Timestamp;
use qd_model::Key;
use serde::Deserialize;
use specta::Type;
use tokio::net::TcpStream;
use tokio::sync::mpsc;

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogStart {
    /// This many of the latest lines.
    Tail(u32),
    /// From this time on. A few earlier lines may come too.
    Since(Timestamp),
}

#[derive(Clone, Debug)]
pub struct LogRequest {
    pub pod: Key,
    pub container: String,
    /// The log of the run before this one. Otherwise the log is followed until the container stops.
    pub previous: bool,
    pub start: LogStart,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogLine {
    pub time: Option<Timestamp>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TerminalInput {
    Keys { text: String },
    Resize { columns: u16, rows: u16 },
}

#[async_trait]
pub trait Containers: Send + Sync {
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
