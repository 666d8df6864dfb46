//! Keeps one query's collection in step with the connection.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use qd_connect::{Connection, Encoded, Event, Extent, Query};
use qd_kinds::registry;
use qd_model::kubernetes::protobuf;
use qd_model::{Availability, KindInfo, kubeadmiral};
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::collection::Collection;
use super::decoding::{Decoded, decoded};
use crate::panic::panic_error;

pub(super) struct Subscription {
    /// What the connection delivers, which may be more than any reader asked for.
    pub query: Query,
    pub collection: Arc<Mutex<Collection>>,
    pub changed: watch::Receiver<()>,
    task: AbortHandle,
}

impl Subscription {
    pub fn start(connection: Arc<dyn Connection>, query: Query) -> Self {
        let collection = Arc::<Mutex<Collection>>::default();
        let (notify, changed) = watch::channel(());
        let (own_query, own_collection) = (query.clone(), collection.clone());
        let work = async move {
            let following = follow(connection, &own_query, &own_collection, &notify);
            // It ends only by a panic, here or in the connection.
            AssertUnwindSafe(following).catch_unwind().await.ok();
            own_collection.lock().set_interruption(Some(panic_error("This list")));
            notify.send_replace(());
        };
        let task = tokio::spawn(work).abort_handle();
        Self { query, collection, changed, task }
    }

    /// One that no connection feeds, for tests that fill its collection themselves.
    #[cfg(test)]
    pub fn unfed(query: Query) -> Self {
        let task = tokio::spawn(async {}).abort_handle();
        Self { query, collection: Arc::default(), changed: watch::channel(()).1, task }
    }

    pub fn is_loading(&self) -> bool {
        self.collection.lock().availability() == Availability::Loading
    }

    /// Whether it covers the query. One that was refused, in all or in the query's namespace, answers only its own
    /// query, since the user may be allowed a narrower one. So does one with secret values, which would otherwise go on
    /// arriving after their view has closed.
    pub fn can_answer(&self, query: &Query) -> bool {
        let is_refused = || {
            let freshness = self.collection.lock().freshness_in(query.namespace.as_ref());
            freshness.availability == Availability::Forbidden
                || (query.namespace.is_some() && !freshness.namespaces.is_empty())
        };
        let is_shared = || self.query.extent < Extent::WithSecrets && !is_refused();
        self.query.covers(query) && (query.covers(&self.query) || is_shared())
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Starts over whenever the kind appears, disappears or changes, as it does with its CRD.
async fn follow(
    connection: Arc<dyn Connection>,
    query: &Query,
    collection: &Mutex<Collection>,
    notify: &watch::Sender<()>,
) {
    let mut status = connection.status();
    let mut served: Option<KindInfo> = None;
    let mut reads_documents = false;
    let mut events: BoxStream<'static, Decoded> = stream::pending().boxed();
    status.mark_changed();
    loop {
        tokio::select! {
            Ok(()) = status.changed() => {
                let now = status.borrow_and_update().clone();
                let info = now.kinds.iter().find(|info| info.id == query.kind);
                let needs_documents = needs_documents(query, &now.kinds);
                if info.is_none() || info != served.as_ref() || needs_documents != reads_documents {
                    (served, reads_documents) = (info.cloned(), needs_documents);
                    events = match info {
                        Some(info) => {
                            let lacks_columns = registry::kind(&info.id).table_columns(Some(info)).is_empty();
                            let asked = query.clone().with_printed(lacks_columns);
                            decoded(subscribe(&*connection, &asked, reads_documents), query, info)
                        }
                        None => stream::pending().boxed(),
                    };
                    collection.lock().reset(info.is_some());
                }
                collection.lock().set_connection_error(now.error);
            }
            event = events.next() => match event {
                Some(event) => record(event, &mut collection.lock()),
                None => return,
            },
        }
        notify.send_replace(());
    }
}

/// Whether protobuf would not do: a path may lead to any field, and a fleet's host federates whole documents.
fn needs_documents(query: &Query, served: &[KindInfo]) -> bool {
    protobuf::KINDS.contains(&&*query.kind)
        && (!query.paths.is_empty() || served.iter().any(|kind| kind.id == kubeadmiral::CLUSTER))
}

fn subscribe(connection: &dyn Connection, query: &Query, documents: bool) -> BoxStream<'static, Event<Encoded>> {
    if documents { connection.subscribe(query).map(Event::from).boxed() } else { connection.subscribe_to_models(query) }
}

fn record(Decoded { event, columns }: Decoded, collection: &mut Collection) {
    if columns.is_some() {
        collection.printed_columns = columns;
    }
    match event {
        Event::Listing => collection.begin_list(),
        Event::Objects(entries) => collection.put(entries),
        Event::Listed { namespaces } => collection.end_list(namespaces),
        Event::Deleted(key) => collection.remove(&key),
        Event::Interrupted(cause) => collection.set_interruption(Some(cause)),
        Event::Resumed => collection.set_interruption(None),
    }
}
