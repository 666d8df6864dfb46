//! Keeps one kind's collection in step with the connection.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use qd_connect::{Connection, Event};
use qd_kinds::registry;
use qd_model::{KindId, KindInfo};
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::collection::Collection;
use crate::fault::internal_fault;

pub(super) struct Subscription {
    pub kind: KindId,
    pub collection: Arc<Mutex<Collection>>,
    pub changed: watch::Receiver<()>,
    task: AbortHandle,
}

impl Subscription {
    pub fn start(connection: Arc<dyn Connection>, kind: KindId, with_secrets: bool) -> Self {
        let collection = Arc::<Mutex<Collection>>::default();
        let (notify, changed) = watch::channel(());
        let (own_kind, own_collection) = (kind.clone(), collection.clone());
        let work = async move {
            let following = follow(connection, &own_kind, with_secrets, &own_collection, &notify);
            // It ends only by a panic, here or in the connection.
            AssertUnwindSafe(following).catch_unwind().await.ok();
            own_collection.lock().set_interruption(Some(internal_fault("This list")));
            notify.send_replace(());
        };
        let task = tokio::spawn(work).abort_handle();
        Self { kind, collection, changed, task }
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
    kind: &KindId,
    with_secrets: bool,
    collection: &Mutex<Collection>,
    notify: &watch::Sender<()>,
) {
    let mut status = connection.status();
    let mut served: Option<KindInfo> = None;
    let mut events: BoxStream<'static, Event> = stream::pending().boxed();
    status.mark_changed();
    loop {
        tokio::select! {
            Ok(()) = status.changed() => {
                let now = status.borrow_and_update().clone();
                let info = now.kinds.iter().find(|info| info.id == *kind);
                if info.is_none() || info != served.as_ref() {
                    served = info.cloned();
                    events = match info {
                        Some(_) if with_secrets => connection.subscribe_with_secrets(kind),
                        Some(_) => connection.subscribe(kind),
                        None => stream::pending().boxed(),
                    };
                    collection.lock().reset(info.is_some());
                }
                collection.lock().set_connection_trouble(now.trouble);
            }
            event = events.next() => match event {
                Some(event) => record(event, served.as_ref(), collection),
                None => return,
            },
        }
        notify.send_replace(());
    }
}

fn record(event: Event, served: Option<&KindInfo>, collection: &Mutex<Collection>) {
    match event {
        Event::Listing => collection.lock().begin_list(),
        Event::Objects(objects) => {
            let kind = registry::kind(served.map_or("", |info| &info.id));
            let entries = objects.into_iter().map(|object| Arc::new(kind.entry(&object, served))).collect();
            collection.lock().put(entries);
        }
        Event::Listed { namespaces } => collection.lock().end_list(namespaces),
        Event::Deleted(key) => collection.lock().remove(&key),
        Event::Interrupted(cause) => collection.lock().set_interruption(Some(cause)),
        Event::Resumed => collection.lock().set_interruption(None),
    }
}
