//! CollectedStatuses and ClusterCollectedStatuses.

use qd_model::kubeadmiral::{ClusterCollectedStatus, CollectedStatus, MemberFields};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, Kind};
use serde_json::{Value, json};

use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct CollectedStatusKind;

impl Kind for CollectedStatusKind {
    type Model = CollectedStatus;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("clusters", fields()))
    }
}

pub(super) struct ClusterCollectedStatusKind;

impl Kind for ClusterCollectedStatusKind {
    type Model = ClusterCollectedStatus;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("clusters", fields()))
    }
}

fn fields() -> Value {
    json!({"clusters": schema::<Vec<MemberFields>>(), "lastUpdateTime": {"type": "string"}})
}
