//! NetworkPolicies.

use qd_model::kubernetes::NetworkPolicy;
use qd_model::{Cell, Column, Row, Stated};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct NetworkPolicyKind;

impl Kind for NetworkPolicyKind {
    type Model = NetworkPolicy;
    type Api = KubernetesApi;

    const AREA: Area = Area::Network;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Pods"), Column::text("Restricts")]
    }

    fn row(NetworkPolicy { spec, .. }: &NetworkPolicy) -> Row {
        let pods = spec.pod_selector.to_string();
        let restricted = [spec.ingress.as_ref().map(|_| "Ingress"), spec.egress.as_ref().map(|_| "Egress")];
        Row::new([
            Cell::text(pods.stated().unwrap_or("All in the namespace")),
            Cell::joined(restricted.into_iter().flatten()),
        ])
    }
}
