//! List in pages, then watch; resume where that is safe, and list again where it is not.

use std::sync::Arc;

use futures::future::{OptionFuture, try_join_all};
use futures::stream::{self, BoxStream, StreamExt};
use qd_manifest::Json;
use qd_model::Stated;
use qd_model::kubernetes::EVENT;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::api::RequestResult;
use super::cluster::Cluster;
use super::error::RequestError;
use super::page::{self, Change, Changes, Format, PAGE, Page, Versioned};
use super::printed::Layout;
use super::protobuf::{self, Download, Items};
use super::renewal::{self, Watch};
use super::resource::{Resource, with_query};
use super::selection;
use crate::{Encoded, Error, ErrorCode, Event, Query};

/// Small, so that rows show at once. Later pages are larger, since each costs a round trip.
const FIRST_PAGE: u32 = 250;

pub(super) fn start(cluster: Arc<Cluster>, query: &Query, runtime: &Handle) -> BoxStream<'static, Event> {
    let as_json = |object: Encoded| if let Encoded::Json(object) = object { Some(object) } else { None };
    spawn(cluster, query, false, runtime).map(move |event| event.convert(as_json)).boxed()
}

/// As [`start`], but asks the server for protobuf.
pub(super) fn start_with_protobuf(
    cluster: Arc<Cluster>,
    query: &Query,
    runtime: &Handle,
) -> BoxStream<'static, Event<Encoded>> {
    spawn(cluster, query, true, runtime)
}

fn spawn(cluster: Arc<Cluster>, query: &Query, protobuf: bool, runtime: &Handle) -> BoxStream<'static, Event<Encoded>> {
    let query = selection::served(query);
    let format = Format::of(&query);
    let (events, mut received) = mpsc::channel(2);
    runtime.spawn(async move {
        let mut subscription =
            Subscription { cluster, query, format, protobuf, events: events.clone(), failures: 0, behind: false };
        tokio::select! {
            () = events.closed() => {}
            () = subscription.run() => {}
        }
    });
    stream::poll_fn(move |context| received.poll_recv(context)).boxed()
}

struct Subscription {
    cluster: Arc<Cluster>,
    query: Query,
    format: Format,
    /// Whether the subscriber can read protobuf.
    protobuf: bool,
    events: mpsc::Sender<Event<Encoded>>,
    /// Consecutive failed attempts. Above zero, the subscriber has been sent `Interrupted`.
    failures: u32,
    /// Whether changes were missed, because the server no longer has them.
    behind: bool,
}

/// The resource version reached in one namespace. An empty namespace stands for the whole cluster.
struct Position {
    namespace: String,
    version: String,
    /// The columns of the list, which the rows of its watch do not repeat.
    layout: Layout,
}

fn versions(positions: &[Position]) -> Vec<String> {
    positions.iter().map(|position| position.version.clone()).collect()
}

impl Subscription {
    async fn run(&mut self) {
        loop {
            if let Err(error) = self.list_and_follow().await {
                self.interrupted(error).await;
            }
        }
    }

    /// Returns when a new list is due.
    async fn list_and_follow(&mut self) -> RequestResult<()> {
        let timing = self.cluster.api.timing;
        let resource = self.cluster.served(&self.query.kind)?;
        if self.failures > 0 || self.behind {
            self.cluster.confirm_identity().await?;
        }
        let mut positions = self.list_again(&resource).await?;
        self.behind = false;
        let listed = Instant::now();
        self.failures = 0;
        if !resource.watchable {
            sleep(timing.poll).await;
            return Ok(());
        }
        let mut is_first = true;
        loop {
            let (renewal, before) = (Instant::now() + timing.retry, versions(&positions));
            match self.watch(&resource, &mut positions, std::mem::take(&mut is_first)).await {
                Ok(()) => {
                    self.failures = 0;
                    // A busy server ends a watch that falls behind. After a pause, the next would be further behind.
                    if versions(&positions) != before {
                        continue;
                    }
                }
                // The user may list but not watch, or may now do neither. The next list tells which.
                Err(error) if matches!(error.status, Some(403 | 405)) => break,
                Err(error) if error.status == Some(410) => {
                    self.behind = true;
                    sleep_until(listed + timing.retry).await;
                    return Ok(());
                }
                // Without a uid we cannot tell whether the same cluster came back, so the resource version may be
                // invalid.
                Err(error) if error.inner.code == ErrorCode::Unreachable && self.cluster.identity.uid.is_none() => {
                    return Err(error);
                }
                Err(error) if can_resume(&error) => self.interrupted(error).await,
                Err(error) => return Err(error),
            }
            sleep_until(renewal).await;
        }
        sleep_until(listed + timing.poll).await;
        Ok(())
    }

    async fn send(&self, event: Event<Encoded>) {
        // This fails only if the subscriber has gone, which also ends this task.
        let _ = self.events.send(event).await;
    }

    /// Tells the subscriber, and waits until it is worth trying again.
    async fn interrupted(&mut self, error: RequestError) {
        let timing = self.cluster.api.timing;
        self.failures += 1;
        if error.status == Some(404) {
            self.cluster.kinds_changed.notify_one();
        }
        let refused = error.inner.code == ErrorCode::Forbidden;
        let mut status = self.cluster.status.subscribe();
        // Prefer the probe's error: a request that it cancelled does not know why.
        let cause = status.borrow().error.clone().unwrap_or(error.inner);
        self.send(Event::Interrupted(cause)).await;
        match error.retry_after {
            Some(asked) => sleep(asked.min(timing.request).max(timing.retry)).await,
            None if refused => tokio::select! {
                () = renewal::rest(&self.cluster, &self.query.kind, timing.poll * 2) => {}
                _ = status.changed() => {}
            },
            None => drop(timeout(timing.backoff(self.failures), status.changed()).await),
        }
        // While the server is unreachable, only the liveness probe retries.
        let _ = status.wait_for(|status| status.error.is_none()).await.map(drop);
    }

    /// Lists. If changes were missed and the list is slow, the subscriber is told that its data is stale.
    async fn list_again(&self, resource: &Resource) -> RequestResult<Vec<Position>> {
        let mut listing = std::pin::pin!(self.list(resource));
        if self.behind {
            if let Ok(listed) = timeout(self.cluster.api.timing.retry, &mut listing).await {
                return listed;
            }
            let notice = Error::new(ErrorCode::TryLater, "Some changes were missed, so the list is being read again.");
            self.send(Event::Interrupted(notice)).await;
        }
        listing.await
    }

    async fn list(&self, resource: &Resource) -> RequestResult<Vec<Position>> {
        let mut firsts = Vec::new();
        let asked = self.query.namespace.as_deref().unwrap_or_default();
        match self.page(resource, asked, None).await {
            Ok(page) if self.suits_cache(&page) => match self.list_from_cache(resource, asked, page).await {
                Ok(position) => return Ok(vec![position]),
                // Pages can do what one long reply could not, and their error is the one to report.
                Err(_) => firsts.push((asked, self.page(resource, asked, None).await?)),
            },
            Ok(page) => firsts.push((asked, page)),
            Err(forbidden) if forbidden.status == Some(403) && resource.info.namespaced && asked.is_empty() => {
                for namespace in &self.cluster.namespaces {
                    match self.page(resource, namespace, None).await {
                        Ok(page) => firsts.push((namespace, page)),
                        Err(error) if error.status == Some(403) => {}
                        Err(error) => return Err(error),
                    }
                }
                if firsts.is_empty() {
                    return Err(forbidden);
                }
            }
            Err(error) => return Err(error),
        }
        self.send(Event::Listing).await;
        let mut positions = Vec::new();
        for (namespace, first) in firsts {
            positions.push(self.deliver_pages(resource, namespace, first).await?);
        }
        let namespaces: Vec<_> = positions.iter().map(|position| position.namespace.clone()).collect();
        self.send(Event::Listed { namespaces: (namespaces != [asked]).then_some(namespaces) }).await;
        Ok(positions)
    }

    /// Whether the list that starts with this page is better read from the server's cache.
    ///
    /// Before 1.34, or with an old etcd, the server reads and decodes every page from etcd, which is most of its work.
    /// Its cache has the objects ready, but sends them in one reply, which must end before the request times out.
    fn suits_cache(&self, first: &Download<'_>) -> bool {
        let Download::Protobuf(metadata, items) = first else { return false };
        let remaining = metadata.remaining.and_then(|count| u32::try_from(count).ok()).unwrap_or_default();
        let transfer = items.transfer.saturating_mul(remaining / FIRST_PAGE);
        // The server keeps no cache of events.
        self.query.kind != EVENT && remaining > PAGE && transfer < self.cluster.api.timing.request
    }

    /// Shows the first page, and then starts over with all that the cache has.
    async fn list_from_cache(
        &self,
        resource: &Resource,
        namespace: &str,
        first: Download<'_>,
    ) -> RequestResult<Position> {
        self.send(Event::Listing).await;
        let mut version = String::new();
        if let Download::Protobuf(metadata, mut items) = first {
            version = metadata.resource_version;
            self.deliver_items(&mut items).await?;
        }
        // One server of several may have a cache that lags, so it must be as new as the first page.
        let as_new = [("resourceVersion", &*version), ("resourceVersionMatch", "NotOlderThan")];
        let path = self.path(resource, namespace, &as_new);
        let all = Download::start(self.cluster.api.send(&protobuf::list(self.format, path)).await?).await?;
        self.send(Event::Listing).await;
        let position = self.deliver_pages(resource, namespace, all).await?;
        self.send(Event::Listed { namespaces: None }).await;
        Ok(position)
    }

    /// The path of a list or a watch, with the query's selectors after `parameters`.
    fn path(&self, resource: &Resource, namespace: &str, parameters: &[(&str, &str)]) -> String {
        let selectors = selection::parameters(&self.query);
        let selectors: Vec<_> = selectors.iter().map(|(name, selector)| (*name, &**selector)).collect();
        with_query(&resource.collection_path(namespace), &[parameters, &selectors].concat())
    }

    async fn page(&self, resource: &Resource, namespace: &str, token: Option<&str>) -> RequestResult<Download<'_>> {
        let path = match token {
            Some(token) => self.path(resource, namespace, &[("limit", &PAGE.to_string()), ("continue", token)]),
            None => self.path(resource, namespace, &[("limit", &FIRST_PAGE.to_string())]),
        };
        let api = &self.cluster.api;
        let call = if self.protobuf { protobuf::list(self.format, path) } else { self.format.list(path) };
        // Retry a 429 in the middle of a list. On the first page, fail so that the subscriber is told.
        let reply = if token.is_some() { api.send_with_retries(&call).await } else { api.send(&call).await };
        Download::start(reply?).await
    }

    /// Returns where the list ended. The server prepares each page while the one before is read.
    async fn deliver_pages<'a>(
        &'a self,
        resource: &Resource,
        namespace: &str,
        mut download: Download<'a>,
    ) -> RequestResult<Position> {
        let mut layout = Layout::default();
        let page_at = |token: Option<&str>| {
            let token = token.map(str::to_owned);
            OptionFuture::from(token.map(|token| async move { self.page(resource, namespace, Some(&token)).await }))
        };
        loop {
            let (next, version) = match download {
                Download::Json(text) => {
                    let Page { metadata, items, headings, .. } = page::parse(&text)?;
                    if layout.is_absent() {
                        layout = Layout::new(headings.unwrap_or_default());
                    }
                    let (next, items) = (page_at(metadata.stated("continue")), items.unwrap_or_default());
                    let (next, ()) = tokio::join!(next, self.deliver(resource, &items, &layout));
                    (next, metadata.text("resourceVersion").to_owned())
                }
                Download::Protobuf(metadata, mut items) => {
                    let next = page_at(metadata.continue_token.stated());
                    let (next, delivered) = tokio::join!(next, self.deliver_items(&mut items));
                    delivered?;
                    (next, metadata.resource_version)
                }
            };
            match next {
                Some(next) => download = next?,
                None => return Ok(Position { namespace: namespace.to_owned(), version, layout }),
            }
        }
    }

    async fn deliver_items(&self, items: &mut Items<'_>) -> RequestResult<()> {
        loop {
            let batch = items.batch().await?;
            if batch.is_empty() {
                return Ok(());
            }
            self.send(Event::Objects(batch)).await;
        }
    }

    async fn deliver(&self, resource: &Resource, items: &[&RawValue], layout: &Layout) {
        for batch in items.chunks(Event::BATCH) {
            tokio::task::yield_now().await;
            let objects = batch.iter().filter_map(|raw| self.format.item(raw, &resource.info, layout));
            self.send(Event::Objects(objects.map(Encoded::Json).collect())).await;
        }
    }

    /// Runs one watch request for each position.
    async fn watch(&self, resource: &Resource, positions: &mut [Position], is_first: bool) -> RequestResult<()> {
        let timing = self.cluster.api.timing;
        if self.failures > 0 {
            self.cluster.confirm_identity().await?;
        }
        let mut opening = Vec::new();
        for Position { namespace, version, .. } in positions.iter() {
            opening.push(Watch::open(&self.cluster, &self.query.kind, is_first, move |seconds| {
                let query = [
                    ("watch", "true"),
                    ("allowWatchBookmarks", "true"),
                    ("timeoutSeconds", seconds),
                    ("resourceVersion", version),
                ];
                let path = self.path(resource, namespace, &query);
                if self.protobuf { protobuf::watch(self.format, path) } else { self.format.watch(path) }
            }));
        }
        let replies = try_join_all(opening).await?;
        let mut watches = Vec::new();
        for (reply, position) in replies.into_iter().zip(positions) {
            watches.push(self.deliver_changes(resource, reply, position));
        }
        let mut watches = std::pin::pin!(try_join_all(watches));
        if self.failures > 0 {
            // A resource version that is too old is reported in the body of a 200, so wait briefly before `Resumed`.
            let early = timeout(timing.retry, &mut watches).await.ok().transpose()?;
            self.send(Event::Resumed).await;
            if early.is_some() {
                return Ok(());
            }
        }
        watches.await.map(drop)
    }

    async fn deliver_changes(
        &self,
        resource: &Resource,
        mut reply: Watch<'_>,
        position: &mut Position,
    ) -> RequestResult<()> {
        let (mut buffer, mut searched) = (Vec::new(), 0);
        while reply.read_into(&mut buffer).await? {
            let Changes { events, version } = if protobuf::starts_event(&buffer) {
                protobuf::take_changes(&mut buffer)?
            } else if let Some(end) = buffer[searched..].iter().rposition(|byte| *byte == b'\n') {
                let rest = buffer.split_off(searched + end + 1);
                changes(&std::mem::replace(&mut buffer, rest), resource, self.format, &position.layout)?
            } else {
                Changes::default()
            };
            for event in events {
                self.send(event).await;
            }
            if let Some(version) = version {
                position.version = version;
            }
            searched = buffer.len();
        }
        Ok(())
    }
}

/// True if the watch can resume from its resource version after this error, without a new list.
fn can_resume(error: &RequestError) -> bool {
    let is_transient = matches!(error.inner.code, ErrorCode::Unreachable | ErrorCode::SignIn | ErrorCode::TryLater);
    is_transient || matches!(error.status, Some(502 | 503))
}

/// Reads some lines of a watch in JSON.
fn changes(lines: &[u8], resource: &Resource, format: Format, layout: &Layout) -> RequestResult<Changes> {
    let mut changes = Changes::default();
    for line in lines.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
        let change: Change = page::parse(line)?;
        if change.what == "ERROR" {
            return Err(Changes::error(page::parse(change.object.get().as_bytes())?));
        }
        if format.changes_columns(change.object, layout) {
            // Every row must be read again, as after missed changes.
            return Err(RequestError::from_response(410, Value::Null));
        }
        if change.what == "BOOKMARK" {
            let Page { metadata, .. } = page::parse(change.object.get().as_bytes())?;
            changes.reach(metadata.stated("resourceVersion").map(str::to_owned));
            continue;
        }
        let changed = format.changed(change.object, &resource.info, layout);
        changes.add(change.what, changed.map(|Versioned { object, version }| (Encoded::Json(object), version)))?;
    }
    Ok(changes)
}
