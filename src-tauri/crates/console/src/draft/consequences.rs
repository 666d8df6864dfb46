//! What a draft would break or open up, kept current as the user types and as the connection changes.

use std::sync::Arc;

use parking_lot::Mutex;
use qd_model::{Note, Snapshot};
use qd_policy::ObjectChange;
use qd_spec::plan::Site;

use super::state::{Draft, placed};
use super::watching::REDRAW_INTERVAL;
use crate::checks;
use crate::connection::Session;
use crate::view::compute_on_change;

/// Sends the notes of Review's checks, the most serious first, for as long as it runs.
pub(super) async fn follow(
    session: Arc<Session>,
    draft: Arc<Mutex<Draft>>,
    sink: impl Fn(Vec<Note>) + Send + Sync + 'static,
) {
    let (sink, mut changed) = (Arc::new(sink), draft.lock().changed.subscribe());
    // Held from one revision to the next, so that a keystroke lists nothing again.
    let mut _held = None;
    loop {
        let site = session.site();
        let (revision, changes) = changes_of(&draft.lock(), &site);
        let queries = checks::queries(&changes);
        _held = Some(session.store.lease(&queries));
        let notes = move |snapshots: &[Snapshot]| {
            let mut notes = Vec::new();
            for found in checks::consequences(&snapshots[0], changes.clone(), site.live) {
                if !notes.contains(&found.note) {
                    notes.push(found.note);
                }
            }
            notes
        };
        // Work on an earlier revision may end after the next has begun.
        let (sink, current) = (sink.clone(), draft.clone());
        let send = move |notes| {
            if current.lock().revision == revision {
                sink(notes);
            }
        };
        let edited = async {
            tokio::time::sleep(REDRAW_INTERVAL).await;
            while draft.lock().revision == revision && changed.changed().await.is_ok() {}
        };
        tokio::select! {
            () = compute_on_change(vec![session.store.lease(&queries)], notes, send) => return,
            () = edited => {}
        }
    }
}

/// The draft's revision, and each document that differs from the one that it was opened as.
fn changes_of(draft: &Draft, site: &Site) -> (u32, Vec<ObjectChange>) {
    if !site.has_policies() {
        return (draft.revision, Vec::new());
    }
    let opened = placed(&draft.body.opened_objects().collect::<Vec<_>>(), site);
    let changes = placed(&draft.objects, site).into_iter().filter_map(|after| {
        let before = opened.iter().find(|own| own.kind == after.kind && own.key == after.key);
        (before != Some(&after)).then(|| ObjectChange::new(before.cloned(), Some(after)))?
    });
    (draft.revision, changes.collect())
}
