//! How requests travel: to a distant server compressed, and together on one HTTP/2 connection; to one on this machine
//! over plain HTTP/1.1, which costs it less processor time.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use futures::future::{self, BoxFuture, FutureExt};
use http::header::{ACCEPT_ENCODING, UPGRADE};
use http::{Method, Request, Uri};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::Connection;
use hyper_util::client::legacy::{Builder, Client, ResponseFuture};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::Body;
use parking_lot::Mutex;
use tokio::sync::{OnceCell, Semaphore};
use tower::util::BoxCloneSyncService;
use tower::{BoxError, Service, ServiceExt, service_fn};

use super::proxy::Dialer;
use super::tls::Connectors;
use crate::http::is_loopback;

/// A loopback address may be the near end of a tunnel. One that has ever answered this fast is not.
const LOCAL_ANSWER: Duration = Duration::from_millis(20);
/// An API server takes 100 requests at once on a connection. Any more would wait behind the watches.
const STREAMS: usize = 90;
/// As in client-go. The connection's window is so large that one unread response holds up no other.
const STREAM_WINDOW: u32 = 4 << 20;
const CONNECTION_WINDOW: u32 = 1 << 30;

type Socket = <HttpsConnector<Dialer> as Service<Uri>>::Response;
type Pool = Client<BoxCloneSyncService<Uri, Socket, BoxError>, Body>;
/// A socket that was opened ahead of the pool that will use it.
type Spare = Arc<Mutex<Option<Socket>>>;
type Answer = <ResponseFuture as Future>::Output;

/// The sockets to one server.
pub(super) struct Transport {
    url: Uri,
    negotiating: HttpsConnector<Dialer>,
    http1: Pool,
    spare: Spare,
    /// `None` where the server does not offer HTTP/2.
    http2: OnceCell<Option<Pool>>,
    streams: Arc<Semaphore>,
    is_local: AtomicBool,
}

impl Transport {
    pub fn new(url: Uri, Connectors { http1, negotiating }: Connectors<Dialer>) -> Self {
        let spare = Spare::default();
        Self {
            url,
            negotiating,
            http1: pool(&mut builder(), http1, spare.clone()),
            spare,
            http2: OnceCell::new(),
            streams: Arc::new(Semaphore::new(STREAMS)),
            is_local: AtomicBool::new(false),
        }
    }

    pub async fn send(self: Arc<Self>, mut request: Request<Body>) -> Answer {
        let http2 = self.http2.get_or_init(|| self.negotiate()).await;
        if self.is_local.load(Relaxed) {
            request.headers_mut().remove(ACCEPT_ENCODING);
            return self.http1.request(request).await;
        }
        let sent = Instant::now();
        // A WebSocket takes over its socket.
        let response = match http2.as_ref().filter(|_| !request.headers().contains_key(UPGRADE)) {
            Some(http2) => self.send_on(http2, request).await?,
            None => self.http1.request(request).await?,
        };
        if sent.elapsed() < LOCAL_ANSWER && is_loopback(self.url.host()) {
            self.is_local.store(true, Relaxed);
        }
        Ok(response)
    }

    async fn send_on(&self, http2: &Pool, request: Request<Body>) -> Answer {
        let Ok(stream) = self.streams.clone().try_acquire_owned() else { return self.http1.request(request).await };
        let (head, body) = request.into_parts();
        match http2.request(Request::from_parts(head.clone(), body)).await {
            Ok(mut response) => {
                response.extensions_mut().insert(Arc::new(stream));
                Ok(response)
            }
            // A server drops the requests on a connection that it winds down, as it does after a 401.
            Err(_) if head.method == Method::GET => self.http1.request(Request::from_parts(head, Body::empty())).await,
            Err(error) => Err(error),
        }
    }

    /// Opens the first socket. A pool would open one for each request, not knowing yet that they can share it.
    async fn negotiate(&self) -> Option<Pool> {
        // If this fails, so does the request, which then tells why.
        let socket = dial(&self.negotiating, self.url.clone()).await.ok()?;
        if !socket.connected().is_negotiated_h2() {
            *self.spare.lock() = Some(socket);
            return None;
        }
        let mut builder = builder();
        builder
            .http2_only(true)
            .http2_initial_stream_window_size(STREAM_WINDOW)
            .http2_initial_connection_window_size(CONNECTION_WINDOW);
        Some(pool(&mut builder, self.negotiating.clone(), Arc::new(Mutex::new(Some(socket)))))
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.pool_timer(TokioTimer::new());
    builder
}

fn pool(builder: &mut Builder, connector: HttpsConnector<Dialer>, spare: Spare) -> Pool {
    let connect = service_fn(move |url: Uri| match spare.lock().take() {
        Some(socket) => future::ok(socket).boxed(),
        None => dial(&connector, url),
    });
    builder.build(BoxCloneSyncService::new(connect))
}

fn dial(connector: &HttpsConnector<Dialer>, url: Uri) -> BoxFuture<'static, Result<Socket, BoxError>> {
    connector.clone().oneshot(url).boxed()
}
