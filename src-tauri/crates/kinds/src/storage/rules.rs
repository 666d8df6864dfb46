//! The rules of both kinds, and the checks that they share. Those that need a connection are in `hosts`.

use std::net::IpAddr;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::storage::{DEFAULT_ZONE, Driver, EXPORTS};
use qd_model::{Quantity, Report, is_dns_label, is_dns_name};
use serde_json::Value;

qd_model::rules! {
    TYPE_UNKNOWN: Error "storage.type.unknown" "The type is missing, or is not `glusterfs`, `nfs`, `swift` or `mock`.";
    NAME_INVALID: Error "storage.name.invalid" "The name is not a DNS label, or is over 52 characters (cluster) or 63 (node).";
    NODES_EMPTY: Error "storage.nodes.empty" "The cluster has no nodes.";
    PLACEMENT: Error "storage.node.placement" "The node has neither a `nodeName` nor a `nodeSelector`.";
    MEDIA: Error "storage.node.media" "GlusterFS has no device, NFS no directory, or Swift or mock has neither.";
    NODE_DUPLICATE: Error "storage.node.duplicate" "A GlusterFS or NFS cluster names a host twice.";
    PATH_INVALID: Error "storage.path.invalid" "A directory is not absolute, or a GlusterFS device is not below `/dev/`.";
    DEVICE_DUPLICATE: Error "storage.device.duplicate" "The node lists a device twice.";
    NETWORK_REQUIRED: Error "storage.network.required" "A GlusterFS or Swift node has no address.";
    IP_INVALID: Error "storage.ip.invalid" "The entry is not an IP address or, except for Swift, a host name.";
    IP_DUPLICATE: Error "storage.ip.duplicate" "Two nodes of the cluster share an address.";
    MIN_NODES: Error "storage.glusterfs.min-nodes" "A GlusterFS cluster has fewer than three nodes.";
    NODE_NAME: Error "storage.glusterfs.node-name" "A GlusterFS node has only a `nodeSelector`.";
    ZONE: Error "storage.glusterfs.zone" "The zone is not a whole number of at least 1.";
    NFS_DEVICES: Error "storage.nfs.devices" "An NFS node lists devices.";
    NFS_SIZE: Error "storage.nfs.size" "The size is not a positive quantity.";
    MEDIA_IN_USE: Error "storage.media.in-use" "On a connection: another storage node on that host uses the device or directory.";
    POD_SECURITY: Error "storage.namespace.pod-security" "On a connection: the namespace's Pod Security level refuses privileged pods.";
    NODE_UNKNOWN: Warning "storage.node.unknown" "On a connection: no node has that name, or none matches the selector.";
    ZONE_DEFAULT: Warning "storage.glusterfs.zone-default" "A GlusterFS node states no zone.";
    SINGLE_ZONE: Warning "storage.glusterfs.single-zone" "All nodes of a GlusterFS cluster are in one zone.";
    DESTRUCTIVE: Warning "storage.device.destructive" "GlusterFS erases the device.";
    SIZE_UNIT: Warning "storage.nfs.size-unit" "The size has no unit, so it counts bytes.";
    EXPORT_PATH: Warning "storage.nfs.export-path" "No directory is `/exports` or below it.";
    VOLUME_NAME: Warning "storage.nfs.volume-name" "A directory has capitals, `_`, `.` or a trailing `/`.";
}

const SYSTEM_DISKS: [&str; 4] = ["sda", "vda", "xvda", "nvme0n1"];

/// The path and the text of a node's spec.
pub(super) type NodeDraft<'a> = (FieldPath, &'a Value);

/// `longest` is the most characters that the name may have.
pub(super) fn check_name(object: &Value, longest: usize, report: &mut Report) {
    let name = object.text("metadata.name");
    if !is_dns_label(name) || name.len() > longest {
        let message =
            format!("Use up to {longest} lower-case letters, digits and hyphens, with no hyphen at either end.");
        report.add(NAME_INVALID, FieldPath::of("metadata.name"), message);
    }
}

/// Checks the type, and each node against it.
pub(super) fn check_nodes(object: &Value, nodes: &[NodeDraft], report: &mut Report) {
    let (stated, path) = (object.text("spec.type"), FieldPath::of("spec.type"));
    let driver = Driver::parse(stated);
    if driver.is_none() {
        let finding = report.add(TYPE_UNKNOWN, path.clone(), "Choose a type: glusterfs, nfs, swift or mock.");
        if let Some(meant) = Driver::parse(&stated.to_lowercase()) {
            finding.with_fix(format!("Use {}", meant.id()), [Edit::set(path, meant.id())]);
        }
    }
    for (path, spec) in nodes {
        placement(path, spec, driver, report);
        media(path, spec, driver, report);
        network(path, spec, driver, report);
        match driver {
            Some(Driver::Glusterfs) => gluster(path, spec, report),
            Some(Driver::Nfs) => nfs(path, spec, report),
            _ => {}
        }
    }
}

/// The texts of a list in a spec, each with its path.
pub(super) fn items<'a>(
    path: &FieldPath,
    spec: &'a Value,
    keys: &str,
) -> impl Iterator<Item = (FieldPath, &'a str)> + use<'a> {
    let path = path.field(keys);
    spec.list(keys).iter().enumerate().map(move |(position, item)| (path.index(position), item.text("")))
}

fn placement(path: &FieldPath, spec: &Value, driver: Option<Driver>, report: &mut Report) {
    if spec.stated("nodeName").is_some() {
        return;
    }
    if spec.entries("nodeSelector").next().is_none() {
        report.add(PLACEMENT, path.key("nodeName"), "Name a host, or give a node selector.");
    } else if driver == Some(Driver::Glusterfs) {
        report.add(NODE_NAME, path.key("nodeName"), "GlusterFS needs a named host: its devices are that host's.");
    }
}

fn media(path: &FieldPath, spec: &Value, driver: Option<Driver>, report: &mut Report) {
    let missing = match (driver, spec.list("devices"), spec.list("directories")) {
        (Some(Driver::Glusterfs), [], _) => Some(("devices", "Add a device for GlusterFS to store on.")),
        (Some(Driver::Nfs), _, []) => Some(("directories", "Add a directory to share.")),
        (Some(Driver::Swift | Driver::Mock), [], []) => Some(("devices", "Add a device or a directory.")),
        _ => None,
    };
    if let Some((field, message)) = missing {
        report.add(MEDIA, path.key(field), message);
    }
    for (path, _) in items(path, spec, "directories").filter(|(_, directory)| !directory.starts_with('/')) {
        report.add(PATH_INVALID, path, "Write the directory's whole path on the host, starting with /.");
    }
    let mut seen = Vec::new();
    for (path, device) in items(path, spec, "devices") {
        if seen.contains(&device) {
            let finding = report.add(DEVICE_DUPLICATE, path.clone(), format!("{device} is listed twice."));
            finding.with_fix("Remove it", [Edit::Remove { path }]);
        }
        seen.push(device);
    }
}

fn network(path: &FieldPath, spec: &Value, driver: Option<Driver>, report: &mut Report) {
    if matches!(driver, Some(Driver::Glusterfs | Driver::Swift)) && spec.list("storageNetwork.ips").is_empty() {
        report.add(
            NETWORK_REQUIRED,
            path.field("storageNetwork.ips"),
            "Add the address at which peers reach this node.",
        );
    }
    for (path, address) in items(path, spec, "storageNetwork.ips").filter(|(_, it)| it.parse::<IpAddr>().is_err()) {
        if driver == Some(Driver::Swift) {
            report.add(IP_INVALID, path, "Write an IPv4 or IPv6 address: it becomes a Service's cluster IP.");
        } else if !is_dns_name(&address.to_lowercase()) || address.bytes().all(|it| it.is_ascii_digit() || it == b'.') {
            report.add(IP_INVALID, path, "Write an IPv4 address, an IPv6 address or a host name.");
        }
    }
}

fn gluster(path: &FieldPath, spec: &Value, report: &mut Report) {
    let zone = path.field("glusterfs.zone");
    let finding = match spec.at("glusterfs.zone") {
        Value::Null => {
            Some(report.add(ZONE_DEFAULT, zone.clone(), "Write the zone out. Heketi refuses a node without one."))
        }
        stated if stated.as_i64().is_none_or(|zone| zone < 1) => {
            Some(report.add(ZONE, zone.clone(), "Use a whole number from 1."))
        }
        _ => None,
    };
    if let Some(finding) = finding {
        finding.with_fix("Use zone 1", [Edit::set(zone, DEFAULT_ZONE)]);
    }
    for (path, device) in items(path, spec, "devices") {
        match device.strip_prefix("/dev/").filter(|name| !name.is_empty() && !name.split('/').any(|part| part == ".."))
        {
            None => report.add(PATH_INVALID, path, "Write the device's path below /dev/, such as /dev/sdb."),
            Some(name) if SYSTEM_DISKS.iter().any(|disk| is_on_disk(name, disk)) => report.add(
                DESTRUCTIVE,
                path,
                format!("{device} is usually the system disk. Erasing it destroys the host."),
            ),
            Some(_) => {
                report.add(DESTRUCTIVE, path, format!("All that is on {device} is erased when it is first used."))
            }
        };
    }
}

/// Whether a device is the disk or one of its partitions: `sda1` of `sda`, `nvme0n1p2` of `nvme0n1`.
pub(super) fn is_on_disk(device: &str, disk: &str) -> bool {
    let Some(rest) = device.strip_prefix(disk) else { return false };
    let number = if disk.ends_with(|last: char| last.is_ascii_digit()) { rest.strip_prefix('p') } else { Some(rest) };
    rest.is_empty() || number.is_some_and(|number| number.parse::<u16>().is_ok())
}

fn nfs(path: &FieldPath, spec: &Value, report: &mut Report) {
    if !spec.list("devices").is_empty() {
        let finding = report.add(NFS_DEVICES, path.key("devices"), "NFS shares directories, not devices.");
        finding.with_fix("Remove the devices", [Edit::Remove { path: path.key("devices") }]);
    }
    let (size, size_path) = (spec.shown("nfs.size"), path.field("nfs.size"));
    let in_gibibytes =
        |amount: &str| (format!("Use {amount}Gi"), [Edit::set(size_path.clone(), format!("{amount}Gi"))]);
    if spec.has("nfs.size") && Quantity::stated(spec.at("nfs.size")).is_none_or(|size| size <= Quantity::ZERO) {
        let finding =
            report.add(NFS_SIZE, size_path.clone(), "Write a positive size with a Kubernetes unit, such as 10Gi.");
        if let Some((label, edits)) = size.strip_suffix("GB").map(str::trim).map(in_gibibytes) {
            finding.with_fix(label, edits);
        }
    } else if size.parse::<f64>().is_ok() {
        let (label, edits) = in_gibibytes(&size);
        report.add(SIZE_UNIT, size_path, format!("With no unit, this is {size} bytes.")).with_fix(label, edits);
    }

    let directories: Vec<_> = items(path, spec, "directories").collect();
    if !directories.is_empty() && !directories.iter().any(|(_, directory)| lies_within(directory, EXPORTS)) {
        let message = "Quarterdeck mounts the first directory at /exports. Under Quartermaster's own operator, \
            data outside /exports would stay in the container.";
        report.add(EXPORT_PATH, path.key("directories"), message);
    }
    let is_awkward =
        |it: &str| it.ends_with('/') || it.contains(|letter: char| letter.is_uppercase() || "_.".contains(letter));
    for (path, _) in directories.into_iter().filter(|(_, directory)| is_awkward(directory)) {
        let message = "This works here, but Quartermaster's own operator fails on capitals, _, . or a trailing /.";
        report.add(VOLUME_NAME, path, message);
    }
}

/// Whether a directory is `outer` or below it.
pub(super) fn lies_within(directory: &str, outer: &str) -> bool {
    directory.strip_prefix(outer.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
