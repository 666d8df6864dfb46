//! Notices a server that stopped answering, which a watch alone cannot tell from one with nothing to say.

use std::sync::Arc;

use qd_manifest::Json;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::Cluster;
use super::api::{Answer, Api, Call};
use crate::{ConnectionStatus, Error, ErrorCode};

/// The cheapest question there is. A refusal to tell is still a sign of life.
pub(super) async fn server_version(api: &Api) -> Answer<Option<String>> {
    let signing_in =
        |_| Error::new(ErrorCode::SignIn, "Waiting for the sign-in to finish. It may have opened a browser.");
    timeout(api.timing.answer, api.client()).await.map_err(signing_in)??;
    let asked = async { api.send(&Call::get("/version")).await?.json().await };
    match timeout(api.timing.answer, asked).await.unwrap_or_else(|_| Err(api.silence())) {
        Ok(version) => Ok(version.stated("gitVersion").map(str::to_owned)),
        Err(failure) if matches!(failure.status, Some(403 | 404 | 429)) => Ok(None),
        Err(failure) => Err(failure),
    }
}

/// Keeps [`ConnectionStatus::trouble`] true.
pub(super) async fn keep_watch(cluster: Arc<Cluster>) {
    let (api, timing) = (&cluster.api, cluster.api.timing);
    let (mut failures, mut asked) = (0, Instant::now());
    loop {
        if failures > 0 {
            sleep(timing.backoff(failures)).await;
        } else {
            sleep_until(asked + timing.retry).await;
            tokio::select! {
                () = gone_quiet(api, asked) => {}
                () = api.doubt.notified() => {}
                // Behind a load balancer, another cluster can take over without a moment's silence.
                () = sleep_until(asked + timing.watch.max(timing.quiet)) => {}
            }
        }
        asked = Instant::now();
        match probe(&cluster).await {
            // On a slow line the question may only be stuck behind a long list.
            Err(failure) if failure.error.code == ErrorCode::Unreachable && failures == 0 && api.heard() > asked => {}
            Err(failure) => {
                failures += 1;
                let code = failure.error.code;
                ConnectionStatus::update(&cluster.status, |status| status.trouble = Some(failure.error));
                // Logs that are already streaming outlive the credential that opened them.
                if code != ErrorCode::SignIn {
                    api.abandon();
                }
            }
            Ok(version) => {
                if std::mem::take(&mut failures) > 0 {
                    cluster.kinds_changed.notify_one();
                }
                ConnectionStatus::update(&cluster.status, |status| {
                    status.trouble = None;
                    status.version = version.or(status.version.take());
                });
            }
        }
    }
}

async fn probe(cluster: &Cluster) -> Answer<Option<String>> {
    let version = server_version(&cluster.api).await?;
    match cluster.confirm_identity().await {
        Err(failure) if failure.error.code == ErrorCode::OtherCluster => Err(failure),
        // The server has just answered, and whatever depends on its identity asks again.
        _ => Ok(version),
    }
}

async fn gone_quiet(api: &Api, asked: Instant) {
    let due = || api.heard().max(asked) + api.timing.quiet;
    while due() > Instant::now() {
        sleep_until(due()).await;
    }
}
