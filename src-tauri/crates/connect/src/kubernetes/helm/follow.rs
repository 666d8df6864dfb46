//! Follows releases. It watches only the metadata of Helm's Secrets, and fetches the revisions that are needed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::take;
use std::sync::Arc;

use futures::stream::{self, BoxStream, StreamExt};
use qd_manifest::Json;
use qd_model::helm::{RELEASE, Release, Revision};
use qd_model::kubernetes::SECRET;
use qd_model::{Key, RawObject};
use serde_json::json;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::read::{CONCURRENT_READS, MOST_READ, OWNER, as_of, labelled, revision_in, unreadable};
use crate::kubernetes::cluster::Cluster;
use crate::kubernetes::{selection, subscription};
use crate::{ErrorCode, Event, Extent, Query};

/// Releases are selected by namespace alone. Only [`Extent::WithSecrets`] reads their older revisions too.
pub(in crate::kubernetes) fn served(query: &Query) -> Query {
    let namespace = selection::served(query).namespace;
    Query { namespace, extent: query.extent.max(Extent::Usual), ..Query::from(RELEASE) }
}

pub(in crate::kubernetes) fn subscribe(
    cluster: Arc<Cluster>,
    query: &Query,
    runtime: &Handle,
) -> BoxStream<'static, Event> {
    let secrets = Query { namespace: query.namespace.clone(), extent: Extent::Metadata, ..Query::from(SECRET) };
    let secrets = subscription::start(cluster.clone(), &secrets.matching(OWNER.parse().unwrap_or_default()), runtime);
    let depth = if query.extent == Extent::WithSecrets { MOST_READ } else { 1 };
    let (events, mut received) = mpsc::channel(2);
    runtime.spawn(async move {
        let mut follower = Follower { cluster, events: events.clone(), releases: HashMap::new(), due: BTreeSet::new() };
        tokio::select! {
            () = events.closed() => {}
            () = follower.run(secrets, depth) => {}
        }
    });
    stream::poll_fn(move |context| received.poll_recv(context)).boxed()
}

/// One Secret of Helm's.
struct Stored {
    resource_version: String,
    labelled: Revision,
    /// What it holds, once that was fetched.
    read: Option<Release>,
}

type Revisions = BTreeMap<u32, Stored>;

struct Follower {
    cluster: Arc<Cluster>,
    events: mpsc::Sender<Event>,
    releases: HashMap<Key, Revisions>,
    /// The releases to deliver: they have changed, or a read of them failed.
    due: BTreeSet<Key>,
}

impl Follower {
    /// `depth` is how many revisions of each release are fetched.
    async fn run(&mut self, mut secrets: BoxStream<'static, Event>, depth: usize) {
        // During a list, what was known before it.
        let mut earlier: Option<HashMap<Key, Revisions>> = None;
        loop {
            match timeout(self.cluster.api.timing.poll, secrets.next()).await {
                Ok(None) => return,
                Ok(Some(Event::Listing)) => {
                    earlier = Some(take(&mut self.releases));
                    self.due.clear();
                    self.send(Event::Listing).await;
                }
                Ok(Some(Event::Objects(changed))) => {
                    changed.iter().for_each(|secret| self.note(secret, earlier.as_mut()));
                }
                Ok(Some(Event::Deleted(secret))) => self.forget(&secret),
                Ok(Some(listed @ Event::Listed { .. })) => {
                    earlier = None;
                    // The rows do not wait for older revisions.
                    self.deliver(1).await;
                    self.send(listed).await;
                    self.due.extend(self.releases.keys().filter(|_| depth > 1).cloned());
                }
                Ok(Some(other)) => self.send(other).await,
                // It is time to try failed reads again.
                Err(_) => {}
            }
            if earlier.is_none() {
                self.deliver(depth).await;
            }
        }
    }

    fn note(&mut self, secret: &RawObject, earlier: Option<&mut HashMap<Key, Revisions>>) {
        let Some((release, labelled)) = labelled(secret) else { return };
        let (number, resource_version) = (labelled.number, secret.value().shown("metadata.resourceVersion"));
        let known = earlier.and_then(|earlier| earlier.get_mut(&release)?.remove(&number));
        let read = known.filter(|known| known.resource_version == resource_version).and_then(|known| known.read);
        self.releases.entry(release.clone()).or_default().insert(number, Stored { resource_version, labelled, read });
        self.due.insert(release);
    }

    fn forget(&mut self, secret: &Key) {
        if let Some((release, number)) = revision_in(secret)
            && let Some(revisions) = self.releases.get_mut(&release)
        {
            revisions.remove(&number);
            self.due.insert(release);
        }
    }

    async fn deliver(&mut self, depth: usize) {
        let mut reads = Vec::new();
        for key in take(&mut self.due) {
            let revisions = self.releases.remove(&key).unwrap_or_default();
            reads.push(complete(self.cluster.clone(), key, revisions, depth));
        }
        let mut reads = stream::iter(reads).buffer_unordered(CONCURRENT_READS);
        while let Some(Completed { key, revisions, release, has_failed }) = reads.next().await {
            let Some(release) = release else {
                self.send(Event::Deleted(key)).await;
                continue;
            };
            self.due.extend(has_failed.then(|| key.clone()));
            self.releases.insert(key.clone(), revisions);
            let object = RawObject { kind: RELEASE.into(), key, json: json!(release).to_string(), printed: None };
            self.send(Event::Objects(vec![object])).await;
        }
    }

    async fn send(&self, event: Event) {
        // This fails only if the subscriber has gone, which also ends this task.
        let _ = self.events.send(event).await;
    }
}

struct Completed {
    key: Key,
    revisions: Revisions,
    /// `None` once it has no revision left.
    release: Option<Release>,
    /// Whether a read failed that may succeed later.
    has_failed: bool,
}

/// Fetches those of the latest `depth` revisions that have not been read.
async fn complete(cluster: Arc<Cluster>, key: Key, mut revisions: Revisions, depth: usize) -> Completed {
    let (mut release, mut history, mut has_failed) = (None, Vec::new(), false);
    for stored in revisions.values_mut().rev() {
        let mut failed = None;
        if stored.read.is_none() && history.len() < depth {
            match as_of(&cluster, &key, stored.labelled.number, false).await {
                Ok(read) => stored.read = Some(read),
                // It has just been deleted, as the watch will say.
                Err(cause) if cause.code == ErrorCode::NotFound => continue,
                Err(cause) if cause.code == ErrorCode::Invalid => {
                    stored.read = Some(unreadable(&key, stored.labelled.clone(), &cause));
                }
                Err(cause) => (has_failed, failed) = (true, Some(unreadable(&key, stored.labelled.clone(), &cause))),
            }
        }
        let read = stored.read.as_ref().or(failed.as_ref());
        history.push(read.and_then(|read| read.history.first()).unwrap_or(&stored.labelled).clone());
        release = release.or_else(|| read.cloned());
    }
    Completed { key, revisions, release: release.map(|release| Release { history, ..release }), has_failed }
}
