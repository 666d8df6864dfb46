//! Probes the server, since a watch on a dead server looks the same as a watch with no changes.

use std::sync::Arc;

use qd_model::from_value;
use serde::Deserialize;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::api::{Api, Call, RequestResult};
use super::cluster::Cluster;
use crate::{ConnectionStatus, Error, ErrorCode};

/// Of the probes of a server that is well, one in so many reads its version, in case it has been upgraded.
const VERSION_EVERY: u32 = 30;

/// Reads `/version`, the cheapest request. A 403, 404 or 429 gives `None`, since it still shows that the server is up.
pub(super) async fn server_version(api: &Api) -> RequestResult<Option<String>> {
    let signing_in =
        |_| Error::new(ErrorCode::SignIn, "Waiting for the sign-in to finish. It may have opened a browser.");
    timeout(api.timing.answer, api.client()).await.map_err(signing_in)??;
    let asked = async { api.send(&Call::get("/version")).await?.json().await };
    match timeout(api.timing.answer, asked).await.unwrap_or_else(|_| Err(api.no_response())) {
        Ok(version) => Ok(from_value::<Version>(&version).git_version),
        Err(error) if matches!(error.status, Some(403 | 404 | 429)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Probes for as long as the connection is open, and keeps [`ConnectionStatus::error`] up to date.
pub(super) async fn probe_forever(cluster: Arc<Cluster>) {
    let (api, timing) = (&cluster.api, cluster.api.timing);
    let (mut failures, mut asked) = (0, Instant::now());
    for round in (1..=VERSION_EVERY).cycle() {
        let mut is_routine = failures == 0 && round < VERSION_EVERY;
        if failures > 0 {
            sleep(timing.backoff(failures)).await;
        } else {
            sleep_until(asked + timing.retry).await;
            tokio::select! {
                () = until_idle(api, asked) => {}
                () = api.probe_now.notified() => is_routine = false,
                // Probe a busy server too: behind a load balancer, another cluster can take over with no interruption.
                () = sleep_until(asked + timing.watch.max(timing.quiet)) => {}
            }
        }
        asked = Instant::now();
        // One request shows both that the server is up and that it is the same. Any other answer takes a full probe.
        if is_routine && matches!(timeout(timing.answer / 2, cluster.confirm_identity()).await, Ok(Ok(()))) {
            continue;
        }
        match probe(&cluster).await {
            // Other data arrived meanwhile, so the probe was probably just queued behind a long list.
            Err(error)
                if error.inner.code == ErrorCode::Unreachable && failures == 0 && api.last_received() > asked => {}
            Err(error) => {
                failures += 1;
                let code = error.inner.code;
                ConnectionStatus::update(&cluster.status, |status| status.error = Some(error.inner));
                // Open log streams keep working after their credential expires, so a 401 does not cancel them.
                if code != ErrorCode::SignIn {
                    api.abandon();
                }
            }
            Ok(version) => {
                if std::mem::take(&mut failures) > 0 {
                    cluster.kinds_changed.notify_one();
                }
                ConnectionStatus::update(&cluster.status, |status| {
                    status.error = None;
                    status.version = version.or(status.version.take());
                });
            }
        }
    }
}

async fn probe(cluster: &Cluster) -> RequestResult<Option<String>> {
    let version = server_version(&cluster.api).await?;
    match cluster.confirm_identity().await {
        Err(error) if error.inner.code == ErrorCode::OtherCluster => Err(error),
        // Other errors are ignored: the server has just answered, and writes check its identity again.
        _ => Ok(version),
    }
}

async fn until_idle(api: &Api, asked: Instant) {
    let due = || api.last_received().max(asked) + api.timing.quiet;
    while due() > Instant::now() {
        sleep_until(due()).await;
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: Option<String>,
}
