//! Kubernetes' numbered channels over one WebSocket.
//!
//! kube's own exec pings only once a minute, which is when common load balancers give up, and its port forward never
//! does. This pings every few seconds, has no read timeout, and notices a peer that has gone.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{Sink, SinkExt, StreamExt};
use serde_json::json;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::{self, Message};

use super::error::stream_error;
use crate::kubernetes::api::Api;
use crate::kubernetes::client::Client;
use crate::kubernetes::error::RequestError;
use crate::{Error, ErrorCode, Result};

pub(super) struct Channels<'a> {
    api: &'a Api,
    client: Arc<Client>,
    outgoing: Mutex<Pin<Box<dyn Sink<Message, Error = tungstenite::Error> + Send>>>,
    incoming: Mutex<BoxStream<'static, Result<Message, tungstenite::Error>>>,
    last_data: parking_lot::Mutex<Instant>,
}

impl<'a> Channels<'a> {
    pub async fn open(api: &'a Api, path: &str) -> Result<Self> {
        let client = api.client().await?;
        let request = http::Request::get(path)
            .body(Vec::new())
            .map_err(|cause| Error::invalid(cause.to_string()).with_source(cause))?;
        let connected =
            timeout(api.timing.request, client.http.connect(request)).await.map_err(|_| api.no_response())?;
        let connection = connected.map_err(|error| match error {
            kube::Error::Api(status) => {
                stream_error(RequestError::from_response(status.code, json!({"message": status.message})))
            }
            other => Error::new(ErrorCode::Unreachable, format!("The server did not open the stream: {other}."))
                .with_source(other),
        })?;
        let (outgoing, incoming) = connection.into_stream().split();
        Ok(Self {
            api,
            client,
            outgoing: Mutex::new(Box::pin(outgoing)),
            incoming: Mutex::new(incoming.boxed()),
            last_data: parking_lot::Mutex::new(Instant::now()),
        })
    }

    pub async fn send(&self, channel: u8, data: &[u8]) -> Result<()> {
        *self.last_data.lock() = Instant::now();
        self.outgoing.lock().await.send(Message::binary([&[channel], data].concat())).await.map_err(broken)
    }

    /// `None` once the server has closed the socket.
    pub async fn receive(&self) -> Result<Option<(u8, Vec<u8>)>> {
        let mut incoming = self.incoming.lock().await;
        loop {
            match incoming.next().await {
                Some(Ok(Message::Binary(frame))) if !frame.is_empty() => {
                    *self.last_data.lock() = Instant::now();
                    return Ok(Some((frame[0], frame[1..].to_vec())));
                }
                None
                | Some(
                    Ok(Message::Close(_))
                    | Err(tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)),
                ) => return Ok(None),
                Some(Ok(_)) => {}
                Some(Err(cause)) => return Err(broken(cause)),
            }
        }
    }

    /// Returns once no data has passed for this long.
    pub async fn idle_for(&self, quiet: Duration) {
        *self.last_data.lock() = Instant::now();
        loop {
            let deadline = *self.last_data.lock() + quiet;
            if deadline <= Instant::now() {
                return;
            }
            sleep_until(deadline).await;
        }
    }

    /// Pings until the liveness probe abandons the client, and then returns the error.
    pub async fn keep_alive(&self) -> Error {
        let pinging = async {
            loop {
                sleep(self.api.timing.quiet).await;
                // A failure here also reaches `receive`, after the data that arrived before it.
                self.outgoing.lock().await.send(Message::Ping(Default::default())).await.ok();
            }
        };
        self.client.abandoned.run_until_cancelled(pinging).await;
        self.api.no_response().inner
    }
}

fn broken(cause: tungstenite::Error) -> Error {
    Error::new(ErrorCode::Unreachable, format!("The connection broke: {cause}.")).with_source(cause)
}
