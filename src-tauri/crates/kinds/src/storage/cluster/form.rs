//! The form of a StorageCluster, and the text that a new one starts as.

use qd_model::from_value;
use qd_model::storage::Driver::Glusterfs;
use qd_model::storage::{API_VERSION, Driver, StorageCluster};
use qd_spec::form::*;
use serde_json::Value;

use super::picker;
use crate::kubernetes::forms::{self, identity, labels_and_annotations};
use crate::storage::forms::{driver_choice, heketi_id, image, image_help, limits, node_fields, recorded};

pub(super) fn blank(namespace: &str) -> String {
    forms::blank(API_VERSION, "StorageCluster", namespace, "spec:\n  type: nfs\n")
}

pub(super) fn form(document: &Value) -> Form {
    let StorageCluster { spec, status, .. } = from_value(document);
    let driver = spec.driver;
    let heketi = [
        text("spec.glusterfs.heketiImage", "Heketi image")
            .help("Recorded for Quartermaster's operator. Heketi is not deployed.")
            .rare(),
        heketi_id("spec.glusterfs.cluster", "Heketi cluster id"),
    ];
    let general = [
        identity(true),
        driver_choice(),
        image(driver).under("spec").help(format!("For every node. {}", image_help(driver))),
    ];
    let inherited = spec.image.as_deref().or(driver.map(Driver::default_image)).unwrap_or_default();
    let own_image = image(driver).placeholder(inherited).help("In place of the cluster's image, for this node.").rare();
    let nodes = list("spec.storageNodes", "Storage nodes", node_fields(driver).into_iter().chain([own_image]))
        .noun("node")
        .titled_by("nodeName")
        .initial_from(|scope| picker::new_entry(scope, None));
    Form::new(
        [
            section(
                "General",
                general
                    .into_iter()
                    .chain(heketi.into_iter().filter(|_| driver == Some(Glusterfs)))
                    .chain(limits(driver)),
            ),
            section("Hosts", [picker::hosts(), picker::media_of_all(driver)]),
            section("Nodes", [nodes]),
            labels_and_annotations(),
        ]
        .into_iter()
        .chain(recorded(status.as_ref())),
    )
}
