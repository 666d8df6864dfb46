//! The fields that both forms share. A form shows those of the chosen type, and any other that holds a value.

use qd_manifest::Json;
use qd_model::kubernetes::NODE;
use qd_model::storage::Driver::*;
use qd_model::storage::{DEFAULT_SIZE, Driver, export_path};
use qd_spec::form::*;

use super::from_host::{fields_from_host, retype};
use super::plan::left_undone;
use super::recorded::{RecordedStatus, in_brief};

pub(super) fn driver_choice() -> Field {
    let options = Driver::ALL.map(|driver| {
        (driver.id(), driver.title(), if driver.is_deployed() { "Deployed on apply" } else { "Stored, not deployed" })
    });
    choice("spec.type", "Type", options).required().fixed().reads(NODE).then(retype)
}

pub(super) fn image_help(driver: Option<Driver>) -> &'static str {
    match driver {
        Some(Nfs) => {
            "The default installs NFS-Ganesha from Debian at each start. Another image must export /exports itself."
        }
        _ => "The default is Quartermaster's, from 2018, and is untested. Name an image that your hosts can pull.",
    }
}

pub(super) fn image(driver: Option<Driver>) -> Field {
    text("image", "Image").placeholder(driver.map_or("", Driver::default_image)).help(image_help(driver))
}

pub(super) fn limits(driver: Option<Driver>) -> Option<Field> {
    left_undone(driver?).map(notice)
}

pub(super) fn heketi_id(path: &str, label: &str) -> Field {
    text(path, label).read_only().when(|scope| !scope.value.is_null())
}

/// A section for the recorded status, if there is one.
pub(super) fn recorded<'a>(status: Option<impl Into<RecordedStatus<'a>>>) -> Option<Field> {
    let status = status.map(in_brief).filter(|status| !status.is_empty())?;
    Some(section("Status", [notice(&format!("As last recorded: {status}"))]))
}

pub(super) fn node_fields(driver: Option<Driver>) -> Vec<Field> {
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
        let known = fields_from_host(name, scope).into_iter();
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
