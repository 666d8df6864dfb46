//! Turns the objects that a connection delivers into entries.

use std::sync::Arc;
use std::task::{Poll, ready};

use futures::stream::{self, BoxStream, FuturesOrdered};
use futures::{FutureExt, StreamExt};
use qd_connect::{Encoded, Event, Extent, Query};
use qd_kinds::registry;
use qd_model::kubernetes::{AnyObject, protobuf};
use qd_model::{ColumnPath, Entry, KindInfo, PrinterColumn, RawObject, Row, from_json};

use crate::blocking;

/// How many batches of a list are decoded at once. More cores than this would outrun any server.
const AT_ONCE: usize = 4;
/// Fewer objects, as a watch delivers them, would not repay a task of their own.
const LEAST_FOR_A_TASK: usize = 16;

/// An event with entries for its objects.
pub(super) struct Decoded {
    pub event: Event<Arc<Entry>>,
    /// The columns of the entries' rows, where the server printed those.
    pub columns: Option<Arc<[PrinterColumn]>>,
}

/// Decodes the events of one query, in their order. It reads ahead only within a list, to use several cores: otherwise a
/// connection takes the request for an event as proof that the last one is in the store.
pub(super) fn decoded(
    events: BoxStream<'static, Event<Encoded>>,
    query: &Query,
    kind: &KindInfo,
) -> BoxStream<'static, Decoded> {
    let decoder = Arc::new(Decoder { query: query.clone(), kind: kind.clone() });
    let decode = move |event: Event<Encoded>| {
        if !matches!(&event, Event::Objects(objects) if objects.len() >= LEAST_FOR_A_TASK) {
            return std::future::ready(decoder.decode(event)).boxed();
        }
        let decoder = decoder.clone();
        blocking::joined(tokio::spawn(async move { decoder.decode(event) })).boxed()
    };
    let (mut events, mut decoding, mut is_listing) = (events.fuse(), FuturesOrdered::new(), false);
    let next = stream::poll_fn(move |context| {
        while decoding.len() < if is_listing { AT_ONCE } else { 1 }
            && let Poll::Ready(Some(event)) = events.poll_next_unpin(context)
        {
            is_listing = matches!(event, Event::Listing) || (is_listing && matches!(event, Event::Objects(_)));
            decoding.push_back(decode(event));
        }
        match ready!(decoding.poll_next_unpin(context)) {
            None if !events.is_done() => Poll::Pending,
            next => Poll::Ready(next),
        }
    });
    next.boxed()
}

struct Decoder {
    query: Query,
    kind: KindInfo,
}

impl Decoder {
    fn decode(&self, event: Event<Encoded>) -> Decoded {
        let mut columns = None;
        let event = event.convert(|object| {
            if let Encoded::Json(RawObject { printed: Some(row), .. }) = &object {
                columns = Some(row.columns.clone());
            }
            Some(Arc::new(self.entry(object)))
        });
        Decoded { event, columns }
    }

    fn entry(&self, object: Encoded) -> Entry {
        let Self { query, kind } = self;
        match (object, query.extent) {
            (Encoded::Json(object), _) if !query.paths.is_empty() => self.paths_entry(&object),
            (Encoded::Json(object), Extent::Metadata) => self.metadata_entry(&object),
            (Encoded::Json(object), _) => registry::kind(&kind.id).entry(&object, Some(kind)),
            (Encoded::Protobuf { key, message }, Extent::Metadata) => {
                let model: AnyObject = protobuf::read(&message);
                Entry::without_document(&kind.id, &key, model, kind.namespaced, Row::default(), &[])
            }
            (Encoded::Protobuf { key, message }, _) => {
                registry::kind(&kind.id).entry_from_protobuf(&key, &message, kind)
            }
        }
    }

    /// An entry with no row. A kind's own code would judge the object by a spec and a status that were never read.
    fn metadata_entry(&self, object: &RawObject) -> Entry {
        Entry::new(object, from_json::<AnyObject>(&object.json), self.kind.namespaced, Row::default(), &[])
    }

    /// An entry whose row is what the paths select. Its labels are in the entry that a table joins it to.
    fn paths_entry(&self, object: &RawObject) -> Entry {
        let mut entry = self.metadata_entry(object);
        entry.row = Row::new(ColumnPath::cells(&self.query.paths, &object.kind, object.value()));
        (entry.meta.labels, entry.meta.owner) = Default::default();
        entry
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use qd_model::kubernetes::POD;
    use qd_model::{Key, Object};
    use serde_json::json;

    use super::*;

    fn batch(size: usize) -> Event<Encoded> {
        let pod = Object::named(POD.into(), json!({"metadata": {"name": "web"}}));
        Event::Objects((0..size).map(|_| Encoded::Json(RawObject::from(&pod))).collect())
    }

    fn of_pods(events: BoxStream<'static, Event<Encoded>>) -> BoxStream<'static, Decoded> {
        decoded(events, &Query::from(POD), &registry::kind(POD).resource().info())
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn a_short_event_never_overtakes_the_long_batch_before_it() {
        let events = [Event::Listing, batch(500), batch(LEAST_FOR_A_TASK), batch(1), Event::Deleted(Key::from("web"))];
        let sizes = of_pods(stream::iter(events).boxed())
            .map(|decoded| if let Event::Objects(entries) = decoded.event { entries.len() } else { 0 });
        assert_eq!(sizes.collect::<Vec<_>>().await, [0, 500, LEAST_FOR_A_TASK, 1, 0]);
    }

    #[tokio::test]
    async fn past_a_list_no_event_is_asked_for_until_the_last_has_been_taken() {
        let events = [Event::Listing, batch(20), Event::Listed { namespaces: None }, batch(20), batch(1), batch(1)];
        let asked = Arc::new(AtomicUsize::new(0));
        let counter = asked.clone();
        let counted = stream::iter(events).inspect(move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
        let asked_by_then = of_pods(counted.boxed()).map(|_| asked.load(Ordering::Relaxed));
        assert_eq!(asked_by_then.collect::<Vec<_>>().await, [3, 3, 3, 4, 5, 6]);
    }
}
