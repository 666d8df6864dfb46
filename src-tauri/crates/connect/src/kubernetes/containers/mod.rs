//! A pod's `log`, `exec` and `portforward` subresources.

mod channels;
mod error;
mod logs;

use async_trait::async_trait;
use qd_model::kubernetes::POD;
use qd_model::{Key, from_value};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;

use self::channels::Channels;
use self::error::stream_error;
use super::cluster::Cluster;
use super::resource::with_query;
use super::status::Status;
use super::wording;
use crate::{Containers, Error, LogLine, LogRequest, Result, TerminalInput};

const SHELL: &str = "export TERM=xterm-256color; command -v bash >/dev/null && exec bash; exec sh";

mod exec {
    pub const INPUT: u8 = 0;
    pub const OUTPUT: u8 = 1;
    pub const STATUS: u8 = 3;
    pub const RESIZE: u8 = 4;
}

mod port {
    pub const DATA: u8 = 0;
    pub const ERROR: u8 = 1;
}

#[async_trait]
impl Containers for Cluster {
    async fn logs(&self, request: &LogRequest, sink: &(dyn Fn(Vec<LogLine>) + Sync)) -> Result<()> {
        logs::read(&self.api, &self.pod_path(&request.pod).await?, request, sink).await.map_err(stream_error)
    }

    async fn terminal(
        &self,
        pod: &Key,
        container: &str,
        mut input: mpsc::Receiver<TerminalInput>,
        output: mpsc::Sender<Vec<u8>>,
    ) -> Result<i32> {
        let streams = [("container", container), ("stdin", "true"), ("stdout", "true"), ("tty", "true")];
        let command = ["sh", "-c", SHELL].map(|word| ("command", word));
        let path = with_query(&format!("{}/exec", self.pod_path(pod).await?), &[&streams[..], &command].concat());
        let channels = Channels::open(&self.api, &path).await?;
        let typing = async {
            while let Some(input) = input.recv().await {
                match input {
                    TerminalInput::Keys { text } => channels.send(exec::INPUT, text.as_bytes()).await?,
                    TerminalInput::Resize { columns, rows } => {
                        let size = json!({"Width": columns, "Height": rows});
                        channels.send(exec::RESIZE, size.to_string().as_bytes()).await?;
                    }
                }
            }
            Err(Error::failed("The terminal was closed."))
        };
        let showing = async {
            output.send(Vec::new()).await.ok();
            while let Some((channel, data)) = channels.receive().await? {
                match channel {
                    exec::OUTPUT => drop(output.send(data).await),
                    exec::STATUS if !data.is_empty() => return exit_status(&data),
                    _ => {}
                }
            }
            Err(Error::failed("The server closed the terminal."))
        };
        tokio::select! {
            ended = showing => ended,
            ended = typing => ended,
            lost = channels.keep_alive() => Err(lost),
        }
    }

    async fn forward(&self, pod: &Key, port: u16, mut local: TcpStream) -> Result<()> {
        let path = format!("{}/portforward?ports={port}", self.pod_path(pod).await?);
        let channels = Channels::open(&self.api, &path).await?;
        let (mut reader, mut writer) = local.split();
        let sending = async {
            let mut buffer = vec![0; 32 * 1024];
            while let Ok(length @ 1..) = reader.read(&mut buffer).await {
                channels.send(port::DATA, &buffer[..length]).await?;
            }
            // The protocol cannot close one direction, and a client that has finished sending may await its answer.
            channels.idle_for(self.api.timing.quiet).await;
            Ok(())
        };
        let receiving = async {
            // Each channel's first message only repeats the port's number.
            let mut greeted = [false; 2];
            while let Some((channel, data)) = channels.receive().await? {
                if greeted.get_mut(usize::from(channel)).is_none_or(|seen| !std::mem::replace(seen, true)) {
                    continue;
                }
                if channel == port::ERROR {
                    return Err(forwarding_error(port, &String::from_utf8_lossy(&data)));
                }
                if writer.write_all(&data).await.is_err() {
                    break;
                }
            }
            Ok(())
        };
        tokio::select! {
            ended = receiving => ended,
            ended = sending => ended,
            lost = channels.keep_alive() => Err(lost),
        }
    }
}

impl Cluster {
    async fn pod_path(&self, pod: &Key) -> Result<String> {
        self.resource(POD).await?.object_path(pod)
    }
}

fn forwarding_error(port: u16, message: &str) -> Error {
    if wording::is_connection_refused(message) {
        return Error::failed(format!("Nothing in the pod listens on port {port}."));
    }
    Error::failed(format!("The pod's node could not forward: {}", message.trim()))
}

fn exit_status(status: &[u8]) -> Result<i32> {
    let status: Value =
        serde_json::from_slice(status).unwrap_or_else(|_| json!({"message": status.escape_ascii().to_string()}));
    let status: Status = from_value(&status);
    match (status.cause("ExitCode").and_then(|cause| cause.message.parse().ok()), &*status.message) {
        (Some(code), _) => Ok(code),
        _ if status.status == "Success" => Ok(0),
        (_, message) if wording::is_missing_executable(message) => {
            Err(Error::failed("This container's image has no shell. Choose Debug among the pod's actions."))
        }
        (_, message) => Err(Error::failed(format!("The shell did not start: {message}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_an_exit_code_or_a_cause() {
        assert_eq!(exit_status(br#"{"status":"Success"}"#), Ok(0));
        let exited = br#"{"status":"Failure","details":{"causes":[{"reason":"ExitCode","message":"7"}]}}"#;
        assert_eq!(exit_status(exited), Ok(7));
        let no_shell = br#"{"status":"Failure","message":"exec: \"sh\": executable file not found in $PATH"}"#;
        assert_eq!(
            exit_status(no_shell).unwrap_err().message,
            "This container's image has no shell. Choose Debug among the pod's actions."
        );
        assert_eq!(exit_status(b"not json").unwrap_err().message, "The shell did not start: not json");
    }
}
