//! How long a watch request lasts.
//!
//! A proxy can stall one watch while the server answers all else, and only a watch that overstays gives that away. So
//! those of a kind in sight are short. The others last as long as client-go's, since most watches are of that sort.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use qd_model::KindId;
use tokio::time::{Instant, sleep, timeout};

use super::api::{Call, Reply, RequestResult};
use super::cluster::Cluster;

/// How many times longer a watch lasts, or a refused list rests, while its kind is out of sight.
const OUT_OF_SIGHT: u32 = 15;

/// The response to one watch request.
pub(super) struct Watch<'a> {
    cluster: &'a Cluster,
    reply: Reply<'a>,
    opened: Instant,
    /// For a long watch: done once its kind has come into sight.
    cut_short: Option<BoxFuture<'a, ()>>,
}

impl<'a> Watch<'a> {
    /// `call` makes the request, given its `timeoutSeconds`.
    pub async fn open(
        cluster: &'a Cluster,
        kind: &'a KindId,
        is_first: bool,
        call: impl FnOnce(&str) -> Call,
    ) -> RequestResult<Self> {
        let (api, timing, is_long) = (&cluster.api, cluster.api.timing, !cluster.sight.has(kind));
        let length = if is_long { timing.watch * OUT_OF_SIGHT } else { timing.watch };
        let call = call(&length.as_secs().max(1).to_string()).within(length + timing.answer);
        // A server fills a custom kind's cache on first use, and answers a watch with 429 until it has. The list that
        // was just read is not stale for that.
        let sent = async { if is_first { api.send_with_retries(&call).await } else { api.send(&call).await } };
        let reply = match is_long {
            true => timeout(timing.request, sent).await.unwrap_or_else(|_| Err(api.no_response()))?,
            false => sent.await?,
        };
        let cut_short = is_long.then(|| stays_in_sight(cluster, kind).boxed());
        Ok(Self { cluster, reply, opened: Instant::now(), cut_short })
    }

    /// Appends the next piece of the body; false once the watch is to be renewed.
    pub async fn read_into(&mut self, buffer: &mut Vec<u8>) -> RequestResult<bool> {
        let Some(cut_short) = &mut self.cut_short else { return self.reply.read_into(buffer).await };
        let read = tokio::select! {
            read = self.reply.read_into(buffer) => read,
            () = cut_short => Ok(false),
        };
        match read {
            // Load balancers cut a response that has been quiet for a minute. If the same cluster still answers, the
            // next watch brings whatever was missed.
            Err(_) if self.opened.elapsed() > self.cluster.api.timing.watch => {
                self.cluster.confirm_identity().await.map(|()| false)
            }
            read => read,
        }
    }
}

/// Passes over a kind that is read for a moment, as by a review.
async fn stays_in_sight(cluster: &Cluster, kind: &KindId) {
    loop {
        cluster.sight.wait_for(kind).await;
        sleep(cluster.api.timing.quiet).await;
        if cluster.sight.has(kind) {
            return;
        }
    }
}

/// Waits before a kind that was refused is asked for again: for `pause`, and longer while it is out of sight.
pub(super) async fn rest(cluster: &Cluster, kind: &KindId, pause: Duration) {
    sleep(pause).await;
    timeout(pause * (OUT_OF_SIGHT - 1), cluster.sight.wait_for(kind)).await.ok();
}
