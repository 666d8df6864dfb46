//! FederatedTypeConfigs.

use qd_model::kubeadmiral::{FederatedTypeConfig, TypeConfigSpec};
use qd_model::{Cell, Column, Row};
use qd_spec::schema::crd::schema;
use qd_spec::{Area, Kind};
use serde_json::{Value, json};

use super::crd;
use crate::kubernetes::KubernetesApi;

pub(super) struct FederatedTypeConfigKind;

impl Kind for FederatedTypeConfigKind {
    type Model = FederatedTypeConfig;
    type Api = KubernetesApi;
    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::wide("Type"), Column::text("Replicas at")]
    }

    fn row(FederatedTypeConfig { spec, .. }: &FederatedTypeConfig) -> Row {
        Row::new([Cell::text(spec.source_type.id()), Cell::text(&*spec.path_definition.replicas_spec)])
    }

    fn crd() -> Option<Value> {
        Some(crd::of::<Self::Model>("spec", json!({"spec": schema::<TypeConfigSpec>()})))
    }
}
