//! One kind's events, made by comparing each index of the folder with the one before.

use std::sync::Arc;

use futures::stream::{self, BoxStream, StreamExt};
use qd_model::{Key, KindId, RawObject};
use tokio::sync::watch;

use super::file::Place;
use super::index::{Index, Places};
use crate::{Error, Event};

pub(super) fn start(mut index: watch::Receiver<Arc<Index>>, kind: KindId) -> BoxStream<'static, Event> {
    let (first, error) = read(&mut index, &kind);
    let list = stream::iter([Event::Listing]).chain(difference(&kind, &Places::new(), &first)).chain(stream::iter(
        [Event::Listed { namespaces: None }].into_iter().chain(error.clone().map(Event::Interrupted)),
    ));
    let changes = stream::unfold((index, first, error, kind), async |(mut index, before, old_error, kind)| {
        index.changed().await.ok()?;
        let (now, error) = read(&mut index, &kind);
        let news = (error != old_error).then(|| error.clone().map_or(Event::Resumed, Event::Interrupted));
        Some((difference(&kind, &before, &now).chain(stream::iter(news)), (index, now, error, kind)))
    });
    list.chain(changes.flatten()).boxed()
}

fn read(index: &mut watch::Receiver<Arc<Index>>, kind: &KindId) -> (Arc<Places>, Option<Error>) {
    let index = index.borrow_and_update();
    (index.places(kind), index.stale_error(kind))
}

/// Objects are copied only as their batch is taken.
fn difference(kind: &KindId, before: &Places, now: &Places) -> BoxStream<'static, Event> {
    let deleted: Vec<_> = before.keys().filter(|key| !now.contains_key(*key)).cloned().map(Event::Deleted).collect();
    let changed = now.iter().filter(|(key, place)| !before.get(*key).is_some_and(|old| old.has_value_of(place)));
    let changed: Vec<_> = changed.map(|(key, place)| (key.clone(), place.clone())).collect();
    let kind = kind.clone();
    let batches = stream::iter(changed).chunks(Event::BATCH).then(move |batch: Vec<(Key, Place)>| {
        let kind = kind.clone();
        async move {
            tokio::task::yield_now().await;
            let object = |(key, place): (Key, Place)| RawObject {
                kind: kind.clone(),
                key,
                printed: None,
                json: place.json().into_owned(),
            };
            Event::Objects(batch.into_iter().map(object).collect())
        }
    });
    stream::iter(deleted).chain(batches).boxed()
}
