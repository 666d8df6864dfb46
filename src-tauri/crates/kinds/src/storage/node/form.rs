//! The form of a StorageNode, and the text that a new one starts as.

use qd_model::from_value;
use qd_model::storage::{API_VERSION, Member, STORAGE_CLUSTER, StorageNode};
use qd_spec::form::*;
use serde_json::Value;

use crate::kubernetes::forms::{self, identity, labels_and_annotations};
use crate::storage::forms::{driver_choice, image, limits, node_fields, recorded};

pub(super) fn blank(namespace: &str) -> String {
    forms::blank(API_VERSION, "StorageNode", namespace, "spec:\n  type: nfs\n  directories:\n    - /exports\n")
}

pub(super) fn form(document: &Value) -> Form {
    let StorageNode { spec, status, .. } = from_value(document);
    let driver = spec.driver;
    let inherited = image(driver).under("spec").reads(STORAGE_CLUSTER).note(|scope| {
        let image = Member::of_node(&from_value(scope.document), scope.snapshot)
            .spec
            .image
            .filter(|_| scope.value.is_null())?;
        Some(format!("Its cluster's image applies: {image}"))
    });
    let cluster = reference("spec.clusterRef.name", "Cluster", STORAGE_CLUSTER).help(
        "Shows the node with that cluster. Edit a node that a cluster's list made in that list, which overwrites it.",
    );
    Form::new(
        [
            section("General", [identity(true), driver_choice(), inherited, cluster].into_iter().chain(limits(driver))),
            section("Storage", node_fields(driver)).under("spec"),
            labels_and_annotations(),
        ]
        .into_iter()
        .chain(recorded(status.as_ref())),
    )
}
