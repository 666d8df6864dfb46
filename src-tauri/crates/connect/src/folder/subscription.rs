//! One kind's events, from the difference between one reading of the folder and the next.

use std::sync::Arc;

use futures::stream::{self, BoxStream, StreamExt};
use qd_spec::{Key, KindId, Object};
use tokio::sync::watch;

use super::file::Place;
use super::index::{Index, Places};
use crate::Event;

pub(super) fn start(mut index: watch::Receiver<Arc<Index>>, kind: KindId) -> BoxStream<'static, Event> {
    let first = index.borrow_and_update().places(&kind);
    let list = stream::iter([Event::Listing])
        .chain(difference(&kind, &Places::new(), &first))
        .chain(stream::iter([Event::Listed { namespaces: None }]));
    let changes = stream::unfold((index, first, kind), async |(mut index, before, kind)| {
        index.changed().await.ok()?;
        let now = index.borrow_and_update().places(&kind);
        Some((difference(&kind, &before, &now), (index, now, kind)))
    });
    list.chain(changes.flatten()).boxed()
}

/// Objects become values only as their batch is taken.
fn difference(kind: &KindId, before: &Places, now: &Places) -> BoxStream<'static, Event> {
    let deleted: Vec<_> = before.keys().filter(|key| !now.contains_key(*key)).cloned().map(Event::Deleted).collect();
    let changed = now.iter().filter(|(key, place)| !before.get(*key).is_some_and(|old| old.has_value_of(place)));
    let changed: Vec<_> = changed.map(|(key, place)| (key.clone(), place.clone())).collect();
    let kind = kind.clone();
    let batches = stream::iter(changed).chunks(Event::BATCH).then(move |batch: Vec<(Key, Place)>| {
        let kind = kind.clone();
        async move {
            tokio::task::yield_now().await;
            let object = |(key, place): (Key, Place)| Object { kind: kind.clone(), key, value: place.value() };
            Event::Objects(batch.into_iter().map(object).collect())
        }
    });
    stream::iter(deleted).chain(batches).boxed()
}
