//! The forms of both kinds. Each shows the fields of the chosen type, and any other that holds a value.

use qd_manifest::Json;
use qd_model::kubernetes::NODE;
use qd_model::storage::Driver::*;
use qd_model::storage::{API_VERSION, DEFAULT_SIZE, Driver, Member, STORAGE_CLUSTER, Status, export_path};
use qd_spec::form::*;
use serde_json::Value;

use super::picker;
use crate::kubernetes::forms::{blank, identity, labels_and_annotations};

pub(super) fn blank_cluster(namespace: &str) -> String {
    blank(API_VERSION, "StorageCluster", namespace, "spec:\n  type: nfs\n")
}

pub(super) fn blank_node(namespace: &str) -> String {
    blank(API_VERSION, "StorageNode", namespace, "spec:\n  type: nfs\n  directories:\n    - /exports\n")
}

pub(super) fn cluster(document: &Value) -> Form {
    let driver = Driver::parse(document.text("spec.type"));
    let heketi = [
        text("spec.glusterfs.heketiImage", "Heketi image")
            .help("Recorded for Quartermaster's operator. Heketi is not deployed.")
            .rare(),
        heketi_id("spec.glusterfs.cluster", "Heketi cluster id"),
    ];
    let general =
        [identity(true), driver_choice(), image(driver).under("spec").help(format!("For every node. {IMAGE_HELP}"))];
    let inherited = document.stated("spec.image").or(driver.map(Driver::default_image)).unwrap_or_default();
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
        .chain(recorded(document)),
    )
}

pub(super) fn node(document: &Value) -> Form {
    let driver = Driver::parse(document.text("spec.type"));
    let inherited = image(driver).under("spec").reads(STORAGE_CLUSTER).note(|scope| {
        let image = Member::of_node(scope.document, scope.snapshot).spec.image.filter(|_| scope.value.is_null())?;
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
        .chain(recorded(document)),
    )
}

fn driver_choice() -> Field {
    let options = Driver::ALL.map(|driver| {
        (driver.id(), driver.title(), if driver.is_deployed() { "Deployed on apply" } else { "Stored, not deployed" })
    });
    choice("spec.type", "Type", options).required().fixed().reads(NODE).then(picker::retype)
}

const IMAGE_HELP: &str =
    "The default is Quartermaster's, from 2018, and is untested. Name an image that your hosts can pull.";

fn image(driver: Option<Driver>) -> Field {
    text("image", "Image").placeholder(driver.map_or("", Driver::default_image)).help(IMAGE_HELP)
}

fn limits(driver: Option<Driver>) -> Option<Field> {
    driver?.limits().map(notice)
}

fn heketi_id(path: &str, label: &str) -> Field {
    text(path, label).read_only().when(|scope| !scope.value.is_null())
}

fn recorded(document: &Value) -> Option<Field> {
    let status = Some(Status::read(document.at("status")).in_brief()).filter(|status| !status.is_empty())?;
    Some(section("Status", [notice(&format!("As last recorded: {status}"))]))
}

fn node_fields(driver: Option<Driver>) -> Vec<Field> {
    let only = |drivers: &[Driver], field: Field| {
        let applies = driver.is_some_and(|driver| drivers.contains(&driver));
        field.when(move |scope| applies || !scope.value.is_null())
    };
    let directories = strings("directories", "Directories").noun("directory").note(move |scope| {
        let exports =
            scope.value.texts("").enumerate().filter(|(_, directory)| driver == Some(Nfs) && !directory.is_empty());
        let exports: Vec<_> =
            exports.map(|(position, it)| format!("{it} is exported as {}.", export_path(position, it))).collect();
        (!exports.is_empty()).then(|| exports.join(" "))
    });
    let host = reference("nodeName", "Host", NODE).then(|name, scope| {
        let known = picker::facts_of(name, scope).into_iter();
        known.map(|(keys, value)| scope.set(keys, value)).collect()
    });
    vec![
        host,
        only(
            &[Glusterfs],
            number("glusterfs.zone", "Zone").placeholder("1").help("The failure domain. Copies go to different zones."),
        ),
        only(
            &[Nfs],
            bytes("nfs.size", "Size").placeholder(DEFAULT_SIZE).help("What the volume states. It is not a quota."),
        ),
        only(&[Nfs], toggle("nfs.readOnly", "Read-only").narrow()),
        only(&[Glusterfs, Swift], strings("storageNetwork.ips", "Storage network addresses").noun("address")),
        only(&[Glusterfs, Swift, Mock], strings("devices", "Devices").noun("device")),
        only(&[Nfs, Swift, Mock], directories),
        only(
            &[Nfs, Swift, Mock],
            selector("nodeSelector", "Node selector", NODE).help("Lets the scheduler pick the host.").rare(),
        ),
        heketi_id("glusterfs.cluster", "Heketi cluster id"),
        heketi_id("glusterfs.node", "Heketi node id"),
    ]
}
