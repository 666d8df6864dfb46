//! Which cluster an address leads to. A context can be edited, and a cluster rebuilt, while a connection is open.

use qd_manifest::Json;
use qd_model::ClusterIdentity;

use super::Cluster;
use super::api::{Answer, Api, Call};
use super::client::pem_of;
use super::kubeconfig::Context;
use crate::digest::hex_digest;
use crate::{ConnectionStatus, Error, ErrorCode};

/// It is made with the cluster, and cannot be deleted.
const KUBE_SYSTEM: &str = "/api/v1/namespaces/kube-system";

impl Context {
    /// What can be told without connecting.
    pub fn identity(&self) -> ClusterIdentity {
        let mut authority = pem_of(&self.cluster, "certificate-authority").ok().flatten().unwrap_or_default();
        authority.retain(|byte| !byte.is_ascii_whitespace());
        ClusterIdentity { uid: None, server: self.server(), authority: Some(hex_digest(&authority)) }
    }
}

/// Also gives the status with which the server declined to tell its uid, if it did.
pub(super) async fn read(api: &Api) -> Answer<(ClusterIdentity, Option<u16>)> {
    let (uid, declined) = match api.json(&Call::get(KUBE_SYSTEM).within(api.timing.answer)).await {
        Ok(namespace) => (namespace.stated("metadata.uid").map(str::to_owned), None),
        Err(failure) if matches!(failure.status, Some(403 | 404)) => (None, failure.status),
        Err(failure) => return Err(failure),
    };
    Ok((ClusterIdentity { uid, ..api.client().await?.identity.clone() }, declined))
}

impl Cluster {
    /// Fails where another cluster answers, and from then on the connection sends nothing.
    pub(super) async fn confirm_identity(&self) -> Answer<()> {
        let (now, declined) = read(&self.api).await?;
        let has_lost_its_namespace = self.identity.uid.is_some() && declined == Some(404);
        if self.identity.is_same(&now) && !has_lost_its_namespace {
            return Ok(());
        }
        let message =
            format!("Another cluster now answers at {}: it was rebuilt or replaced. Connect again.", now.server);
        let cause = Error::new(ErrorCode::OtherCluster, message);
        ConnectionStatus::update(&self.status, |status| status.trouble = Some(cause.clone()));
        self.api.close(cause.clone());
        Err(cause.into())
    }
}
