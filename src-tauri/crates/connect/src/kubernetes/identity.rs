//! Which cluster an address leads to. A context can be edited, and a cluster rebuilt, while a connection is open.

use qd_model::kubernetes::ObjectMeta;
use qd_model::{ClusterIdentity, Stated};

use super::api::{Api, Call, RequestResult};
use super::cluster::Cluster;
use crate::{ConnectionStatus, Error, ErrorCode};

/// This namespace is created with the cluster and cannot be deleted, so its uid identifies the cluster.
const KUBE_SYSTEM: &str = "/api/v1/namespaces/kube-system";

/// Reads the cluster's identity. If the uid cannot be read, the HTTP status says why: 403 or 404.
pub(super) async fn read(api: &Api) -> RequestResult<(ClusterIdentity, Option<u16>)> {
    let (uid, declined) = match api.json(&Call::get(KUBE_SYSTEM).within(api.timing.answer)).await {
        Ok(namespace) => (ObjectMeta::of(&namespace).uid.stated().map(str::to_owned), None),
        Err(error) if matches!(error.status, Some(403 | 404)) => (None, error.status),
        Err(error) => return Err(error),
    };
    Ok((ClusterIdentity { uid, ..api.client().await?.identity.clone() }, declined))
}

impl Cluster {
    /// Fails where another cluster answers, and from then on the connection sends nothing.
    pub(super) async fn confirm_identity(&self) -> RequestResult<()> {
        let (now, declined) = read(&self.api).await?;
        let has_lost_its_namespace = self.identity.uid.is_some() && declined == Some(404);
        if self.identity.is_same(&now) && !has_lost_its_namespace {
            return Ok(());
        }
        let message =
            format!("Another cluster now answers at {}: it was rebuilt or replaced. Connect again.", now.server);
        let cause = Error::new(ErrorCode::OtherCluster, message);
        ConnectionStatus::update(&self.status, |status| status.error = Some(cause.clone()));
        self.api.close(cause.clone());
        Err(cause.into())
    }
}
