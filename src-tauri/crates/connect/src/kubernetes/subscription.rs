//! List in pages, then watch; resume where that is safe, and list again where it is not.

use std::sync::Arc;

use futures::future::{OptionFuture, try_join_all};
use futures::stream::{self, BoxStream, StreamExt};
use qd_manifest::Json;
use qd_model::{KindId, Object, from_json};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::Cluster;
use super::api::{Answer, Reply};
use super::failure::Failure;
use super::page::{self, Change, Extent, PAGE, Page};
use super::resource::{Resource, escaped};
use crate::kubernetes::page::Header;
use crate::{Error, ErrorCode, Event};

/// Small, so that rows show at once. Later pages are larger, since each costs a round trip.
const FIRST_PAGE: u32 = 250;

pub(super) fn start(
    cluster: Arc<Cluster>,
    kind: KindId,
    extent: Extent,
    runtime: &Handle,
) -> BoxStream<'static, Event> {
    let (events, mut received) = mpsc::channel(2);
    runtime.spawn(async move {
        let mut subscription =
            Subscription { cluster, kind, extent, events: events.clone(), failures: 0, behind: false };
        tokio::select! {
            () = events.closed() => {}
            () = subscription.run() => {}
        }
    });
    stream::poll_fn(move |context| received.poll_recv(context)).boxed()
}

struct Subscription {
    cluster: Arc<Cluster>,
    kind: KindId,
    extent: Extent,
    events: mpsc::Sender<Event>,
    /// In a row; above zero, the subscriber has been told of an interruption.
    failures: u32,
    /// Whether changes were missed, because the server no longer has them.
    behind: bool,
}

/// How far one namespace, or with none the whole cluster, has been read.
struct Position {
    namespace: String,
    version: String,
}

impl Subscription {
    async fn run(&mut self) {
        loop {
            if let Err(failure) = self.list_and_follow().await {
                self.interrupted(failure).await;
            }
        }
    }

    /// Returns when a new list is due.
    async fn list_and_follow(&mut self) -> Answer<()> {
        let timing = self.cluster.api.timing;
        let resource = self.cluster.served(&self.kind)?;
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
        loop {
            let renewal = Instant::now() + timing.retry;
            match self.watch(&resource, &mut positions).await {
                Ok(()) => self.failures = 0,
                // The user may list but not watch, or may now do neither. The next list tells which.
                Err(failure) if matches!(failure.status, Some(403 | 405)) => break,
                Err(failure) if failure.status == Some(410) => {
                    self.behind = true;
                    sleep_until(listed + timing.retry).await;
                    return Ok(());
                }
                // With no uid to go by, the server that comes back may be a new one, to which our position means nothing.
                Err(failure) if failure.error.code == ErrorCode::Unreachable && self.cluster.identity.uid.is_none() => {
                    return Err(failure);
                }
                Err(failure) if can_resume(&failure) => self.interrupted(failure).await,
                Err(failure) => return Err(failure),
            }
            sleep_until(renewal).await;
        }
        sleep_until(listed + timing.poll).await;
        Ok(())
    }

    async fn send(&self, event: Event) {
        // With nobody listening, the task is about to end.
        let _ = self.events.send(event).await;
    }

    /// Tells the subscriber, and waits until it is worth trying again.
    async fn interrupted(&mut self, failure: Failure) {
        let timing = self.cluster.api.timing;
        self.failures += 1;
        if failure.status == Some(404) {
            self.cluster.kinds_changed.notify_one();
        }
        let refused = failure.error.code == ErrorCode::Forbidden;
        let pause = if refused { timing.poll * 2 } else { timing.backoff(self.failures) };
        let mut status = self.cluster.status.subscribe();
        // A request that was abandoned knows less about why than the probe does.
        let cause = status.borrow().trouble.clone().unwrap_or(failure.error);
        self.send(Event::Interrupted(cause)).await;
        match failure.retry_after {
            Some(asked) => sleep(asked.min(timing.request).max(timing.retry)).await,
            None => drop(timeout(pause, status.changed()).await),
        }
        // While the whole server is away, only the liveness probe keeps knocking.
        let _ = status.wait_for(|status| status.trouble.is_none()).await.map(drop);
    }

    /// Catching up goes unremarked only if it is over at once.
    async fn list_again(&self, resource: &Resource) -> Answer<Vec<Position>> {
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

    async fn list(&self, resource: &Resource) -> Answer<Vec<Position>> {
        let mut firsts = Vec::new();
        match self.page(resource, "", None).await {
            Ok(page) => firsts.push(("", page)),
            Err(refusal) if refusal.status == Some(403) && resource.info.namespaced => {
                for namespace in &self.cluster.namespaces {
                    match self.page(resource, namespace, None).await {
                        Ok(page) => firsts.push((namespace, page)),
                        Err(failure) if failure.status == Some(403) => {}
                        Err(failure) => return Err(failure),
                    }
                }
                if firsts.is_empty() {
                    return Err(refusal);
                }
            }
            Err(failure) => return Err(failure),
        }
        self.send(Event::Listing).await;
        let mut positions = Vec::new();
        for (namespace, first) in firsts {
            let version = self.deliver_pages(resource, namespace, first).await?;
            positions.push(Position { namespace: namespace.to_owned(), version });
        }
        let namespaces: Vec<_> = positions.iter().map(|position| position.namespace.clone()).collect();
        self.send(Event::Listed { namespaces: (namespaces != [""]).then_some(namespaces) }).await;
        Ok(positions)
    }

    async fn page(&self, resource: &Resource, namespace: &str, token: Option<&str>) -> Answer<Vec<u8>> {
        let collection = resource.collection_path(namespace);
        let path = match token {
            Some(token) => format!("{collection}?limit={PAGE}&continue={}", escaped(token)),
            None => format!("{collection}?limit={FIRST_PAGE}"),
        };
        let (api, call) = (&self.cluster.api, self.extent.request(path));
        // Half a list is worth waiting for; before it begins, the subscriber should hear of the delay.
        let reply = if token.is_some() { api.send_patiently(&call).await } else { api.send(&call).await };
        reply?.bytes().await
    }

    /// Returns the list's resource version. The server prepares each page while the one before is read.
    async fn deliver_pages(&self, resource: &Resource, namespace: &str, mut text: Vec<u8>) -> Answer<String> {
        loop {
            let Page { metadata, items } = page::parse(&text)?;
            let next = metadata.stated("continue").map(|token| self.page(resource, namespace, Some(token)));
            let items = items.unwrap_or_default();
            match tokio::join!(OptionFuture::from(next), self.deliver(resource, &items)) {
                (Some(next), ()) => text = next?,
                (None, ()) => return Ok(metadata.text("resourceVersion").to_owned()),
            }
        }
    }

    async fn deliver(&self, resource: &Resource, items: &[&RawValue]) {
        for batch in items.chunks(Event::BATCH) {
            tokio::task::yield_now().await;
            self.send(Event::Objects(batch.iter().filter_map(|raw| self.extent.item(raw, &resource.info)).collect()))
                .await;
        }
    }

    /// One round of watches. They are short, so that one whose socket died unnoticed is soon found out.
    async fn watch(&self, resource: &Resource, positions: &mut [Position]) -> Answer<()> {
        let (api, timing) = (&self.cluster.api, self.cluster.api.timing);
        if self.failures > 0 {
            self.cluster.confirm_identity().await?;
        }
        let seconds = timing.watch.as_secs().max(1);
        let open = |Position { namespace, version }: &Position| {
            let (collection, version) = (resource.collection_path(namespace), escaped(version));
            let query =
                format!("watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={version}");
            let call = self.extent.request(format!("{collection}?{query}")).within(timing.watch + timing.answer);
            async move { api.send(&call).await }
        };
        let replies = try_join_all(positions.iter().map(open).collect::<Vec<_>>()).await?;
        let mut watches = Vec::new();
        for (reply, position) in replies.into_iter().zip(positions) {
            watches.push(self.deliver_changes(resource, reply, position));
        }
        let mut watches = std::pin::pin!(try_join_all(watches));
        if self.failures > 0 {
            // A server that has forgotten our position says so in the body, just after agreeing to the watch.
            let early = timeout(timing.retry, &mut watches).await.ok().transpose()?;
            self.send(Event::Resumed).await;
            if early.is_some() {
                return Ok(());
            }
        }
        watches.await.map(drop)
    }

    async fn deliver_changes(&self, resource: &Resource, mut reply: Reply<'_>, position: &mut Position) -> Answer<()> {
        let (mut buffer, mut searched) = (Vec::new(), 0);
        while reply.read_into(&mut buffer).await? {
            if let Some(end) = buffer[searched..].iter().rposition(|byte| *byte == b'\n') {
                let rest = buffer.split_off(searched + end + 1);
                let (events, version) = changes(&std::mem::replace(&mut buffer, rest), resource, self.extent)?;
                for event in events {
                    self.send(event).await;
                }
                position.version = version.unwrap_or_else(|| position.version.clone());
            }
            searched = buffer.len();
        }
        Ok(())
    }
}

/// Whether the position is still good. It is not where the server lost its history or sent nonsense.
fn can_resume(failure: &Failure) -> bool {
    let passing = matches!(failure.error.code, ErrorCode::Unreachable | ErrorCode::SignIn | ErrorCode::TryLater);
    passing || matches!(failure.status, Some(502 | 503))
}

/// The events in some lines of a watch, and the resource version that they lead to.
fn changes(lines: &[u8], resource: &Resource, extent: Extent) -> Answer<(Vec<Event>, Option<String>)> {
    let (mut events, mut version) = (Vec::new(), None);
    for line in lines.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
        let change: Change = page::parse(line)?;
        if change.what == "ERROR" {
            let status: Value = page::parse(change.object.get().as_bytes())?;
            let code = status.int("code").and_then(|code| code.try_into().ok());
            return Err(Failure::of_answer(code.unwrap_or(500), status));
        }
        if change.what == "BOOKMARK" {
            let Page { metadata, .. } = page::parse(change.object.get().as_bytes())?;
            version = metadata.stated("resourceVersion").map(str::to_owned).or(version);
            continue;
        }
        let unreadable = || Error::failed("The server reported a change to an object that cannot be read.");
        let object = extent.changed(change.object, &resource.info).ok_or_else(unreadable)?;
        version = from_json::<Header>(&object.json).metadata.resource_version.or(version);
        match (change.what, events.last_mut()) {
            ("ADDED" | "MODIFIED", Some(Event::Objects(batch))) => batch.push(object),
            ("ADDED" | "MODIFIED", _) => events.push(Event::Objects(vec![object])),
            ("DELETED", _) => events.push(Event::Deleted(object.key)),
            _ => {}
        }
    }
    Ok((events, version))
}
