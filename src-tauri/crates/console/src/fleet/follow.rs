//! Live views that read a host and those of its members that are also connections.

use std::time::Instant;

use qd_connect::Query;
use qd_model::{ConnectionId, Snapshot};

use crate::connection::{Connections, Members};
use crate::view::{Throttle, ViewId, deduplicated};
use crate::{Result, blocking};

/// As [`Connections::watch`], but it also runs again after a change to whatever `compute` has read in a member. It
/// starts once the host's lists have loaded.
pub(super) async fn watch_with_members<T: Clone + PartialEq + Send + 'static>(
    connections: &Connections,
    host: &ConnectionId,
    queries: &[Query],
    mut compute: impl FnMut(&Snapshot, &mut Members) -> T + Send + 'static,
    sink: impl Fn(T) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(host).await?;
    let mut lease = session.loaded_lease(queries).await;
    let mut members = Members::of(connections, &session);
    let (mut throttle, mut sink) = (Throttle::default(), deduplicated(sink));
    let mut refresh = move |snapshot: &Snapshot, members: &mut Members| {
        members.refresh();
        sink(compute(snapshot, members));
    };
    Ok(connections.start_view(host, async move {
        loop {
            let (snapshot, started) = (lease.snapshot(), Instant::now());
            let work = move || {
                refresh(&snapshot, &mut members);
                (refresh, members)
            };
            (refresh, members) = blocking::run(work).await;
            tokio::time::sleep(throttle.rest_after(started.elapsed())).await;
            tokio::select! {
                () = lease.changed() => {}
                () = members.changed() => {}
            }
        }
    }))
}
