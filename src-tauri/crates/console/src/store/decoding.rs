//! Turns the objects that a connection delivers into entries.

use std::sync::Arc;

use futures::stream::BoxStream;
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

/// Decodes the events of one query, on several cores and in their order.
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
    events.map(decode).buffered(AT_ONCE).boxed()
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
    use futures::stream;
    use qd_model::kubernetes::POD;
    use qd_model::{Key, Object};
    use serde_json::json;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn a_short_event_never_overtakes_the_long_batch_before_it() {
        let batch = |size: usize| {
            let pod = Object::named(POD.into(), json!({"metadata": {"name": "web"}}));
            Event::Objects((0..size).map(|_| Encoded::Json(RawObject::from(&pod))).collect())
        };
        let events = [batch(500), batch(LEAST_FOR_A_TASK), Event::Deleted(Key::from("web")), batch(1), batch(100)];
        let kind = registry::kind(POD).resource().info();
        let sizes = decoded(stream::iter(events).boxed(), &Query::from(POD), &kind)
            .map(|decoded| if let Event::Objects(entries) = decoded.event { entries.len() } else { 0 });
        assert_eq!(sizes.collect::<Vec<_>>().await, [500, LEAST_FOR_A_TASK, 0, 1, 100]);
    }
}
