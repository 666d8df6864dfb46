//! The live view of a draft: drawn again when its text changes, or what it looks up on the connection does.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use qd_connect::{Capability, Extent, Query};
use qd_model::KindId;
use qd_model::kubernetes::CRD;
use qd_spec::schema;
use tokio::sync::watch;

use super::open::Viewer;
use super::state::Draft;
use super::view::{DraftCopy, DraftView, Needs};
use crate::blocking;
use crate::connection::{Connections, Session};
use crate::view::deduplicated;

/// The least time between redraws that the user's own edits did not cause.
pub(super) const REDRAW_INTERVAL: Duration = Duration::from_millis(300);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(15);

/// Draws the draft for as long as it is viewed. The first view is sent whether or not the connection answers.
pub(super) async fn follow(connections: Arc<Connections>, viewer: Viewer, sink: impl FnMut(DraftView)) {
    let draft = viewer.draft();
    let (needs, needed) = watch::channel(Needs::default());
    let connection = draft.lock().body.connection.clone();
    let load = async {
        if let Ok(session) = connections.session(&connection).await {
            load_lookups(&session, draft, needed).await;
        }
    };
    tokio::join!(draw(draft, needs, sink), load);
}

async fn draw(draft: &Mutex<Draft>, needs: watch::Sender<Needs>, sink: impl FnMut(DraftView)) {
    let mut changed = draft.lock().changed.subscribe();
    let mut sink = deduplicated(sink);
    loop {
        let copy = DraftCopy::of(&draft.lock());
        let (view, needed) = blocking::run(move || copy.draw()).await;
        needs.send_if_modified(|needs| std::mem::replace(needs, needed.clone()) != needed);
        sink(view);
        if changed.changed().await.is_err() {
            return;
        }
    }
}

async fn load_lookups(session: &Session, draft: &Mutex<Draft>, mut needed: watch::Receiver<Needs>) {
    let mut loaded = Vec::new();
    loop {
        let needs = needed.borrow_and_update().clone();
        // Definitions are large, and forms offer only their names.
        let extent = |kind: &KindId| if *kind == CRD { Extent::Metadata } else { Extent::Usual };
        let queries: Vec<_> = needs.objects.iter().map(|kind| Query::from(kind).with_extent(extent(kind))).collect();
        let mut lease = session.store.lease(&queries);
        let objects = async {
            loop {
                let snapshot = lease.snapshot();
                let site = session.site();
                draft.lock().update_lookups(|lookups| {
                    (lookups.snapshot, lookups.site, lookups.connected) = (snapshot, site, true);
                    lookups.layout = session.connection.layout();
                });
                tokio::join!(lease.changed(), tokio::time::sleep(REDRAW_INTERVAL));
            }
        };
        tokio::select! {
            _ = async { tokio::join!(objects, load_schemas(session, draft, &needs.schemas, &mut loaded)) } => {}
            next = needed.changed() => if next.is_err() { return },
        }
    }
}

/// A server publishes a new kind's schema some time after it starts to serve the kind, so we ask again.
async fn load_schemas(session: &Session, draft: &Mutex<Draft>, kinds: &[KindId], loaded: &mut Vec<KindId>) {
    if !session.can(Capability::Schemas) {
        return;
    }
    let mut missing: Vec<_> = kinds.iter().filter(|kind| !loaded.contains(kind)).cloned().collect();
    let mut pause = REDRAW_INTERVAL;
    while !missing.is_empty() {
        for kind in std::mem::take(&mut missing) {
            match session.schema(&kind).await {
                Some(schema) => {
                    loaded.push(kind.clone());
                    draft.lock().update_lookups(|lookups| drop(lookups.schemas.insert(kind, schema)));
                }
                _ if !schema::is_builtin(&kind) => missing.push(kind),
                _ => {}
            }
        }
        tokio::time::sleep(pause).await;
        pause = MAX_RETRY_DELAY.min(pause * 2);
    }
}
