//! The ids of FATE's kinds and actions.

use qd_manifest::Json;
use serde_json::Value;

/// The `apiVersion` of fate-operator's resources.
pub const API_VERSION: &str = "app.kubefate.net/v1beta1";
/// A bare `cluster.yaml`, in a file or installed by KubeFATE.
pub const CLUSTER: &str = "fate/Cluster";
/// KubeFATE's record of an install, an update or an uninstall.
pub const JOB: &str = "fate/Job";
/// A Helm chart that KubeFATE holds.
pub const CHART: &str = "fate/Chart";
/// fate-operator's resource for a KubeFATE service.
pub const KUBEFATE: &str = "Kubefate.app.kubefate.net";
/// fate-operator's resource for a party.
pub const FATE_CLUSTER: &str = "FateCluster.app.kubefate.net";
/// fate-operator's resource for a training job.
pub const FATE_JOB: &str = "FateJob.app.kubefate.net";
/// The action on a [`JOB`].
pub const STOP: &str = "stop";
/// The action on [`CHART`], whose arguments are `fileName` and, in base64, `archive`.
pub const UPLOAD: &str = "upload";

/// A cluster.yaml states no kind, so it is recognised by its keys.
pub(crate) fn is_cluster_yaml(document: &Value) -> bool {
    !document.has("kind") && ["chartName", "partyId"].iter().any(|key| document.get(key).is_some())
}
