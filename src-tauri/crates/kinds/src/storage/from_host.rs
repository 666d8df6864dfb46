//! The fields of a draft's nodes that follow from their hosts and their type.

use std::collections::BTreeSet;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::{NODE, Node, ZONE_LABEL};
use qd_model::storage::{DEFAULT_ZONE, Driver, EXPORTS};
use qd_spec::form::Scope;
use serde_json::{Value, json};

pub(super) const LIST: &str = "spec.storageNodes";

pub(super) fn driver(scope: &Scope) -> Option<Driver> {
    Driver::parse(scope.document.text("spec.type"))
}

/// The entries of a cluster's list of nodes, each with its path.
pub(super) fn entries<'a>(scope: &Scope<'a>) -> impl Iterator<Item = (FieldPath, &'a Value)> + use<'a> {
    scope.document.list(LIST).iter().enumerate().map(|(position, entry)| (FieldPath::of(LIST).index(position), entry))
}

/// The fields of a node that follow from its host.
pub(super) fn fields_from_host(host: &str, scope: &Scope) -> Vec<(&'static str, Value)> {
    if driver(scope) == Some(Driver::Glusterfs) { gluster_fields(host, scope) } else { Vec::new() }
}

fn gluster_fields(host: &str, scope: &Scope) -> Vec<(&'static str, Value)> {
    let Ok(Some(node)) = scope.snapshot.look_up(NODE, "", host) else { return Vec::new() };
    let address = node.summary::<Node>().and_then(|node| node.internal_ip.as_deref());
    let address = address.map(|address| ("storageNetwork.ips", json!([address])));
    address
        .into_iter()
        .chain([("glusterfs.zone", zone_number(node.meta.labels.get(ZONE_LABEL), scope).into())])
        .collect()
}

/// The number that the cluster already gives this zone, or else the zone's place among all, unless that is taken.
fn zone_number(zone: Option<&str>, scope: &Scope) -> i64 {
    let Some(zone) = zone else { return DEFAULT_ZONE };
    let numbered = entries(scope).filter_map(|(_, entry)| {
        let host = scope.snapshot.look_up(NODE, "", entry.text("nodeName")).ok()??;
        Some((host.meta.labels.get(ZONE_LABEL)?, entry.int("glusterfs.zone")?))
    });
    let numbered: Vec<_> = numbered.collect();
    let zones = scope.snapshot.seen(NODE).filter_map(|it| it.meta.labels.get(ZONE_LABEL));
    #[expect(clippy::disallowed_methods, reason = "any number that this cluster has not taken will do")]
    let zones: BTreeSet<_> = zones.collect().so_far();
    let place = zones.iter().take_while(|other| **other != zone).count() as i64 + 1;
    let known = numbered.iter().find(|(own, _)| *own == zone).map(|(_, number)| *number);
    known.or_else(|| (place..).find(|free| numbered.iter().all(|(_, taken)| taken != free))).unwrap_or(place)
}

/// On a change of type: drops the fields that the new type has no use for, and fills in those that it needs.
pub(super) fn retype(chosen: &str, scope: &Scope) -> Vec<Edit> {
    let Some(driver) = Driver::parse(chosen) else { return Vec::new() };
    let unused: &[&str] = match driver {
        Driver::Nfs => &["devices", "glusterfs", "storageNetwork"],
        Driver::Glusterfs => &["directories", "nfs"],
        Driver::Swift => &["glusterfs", "nfs"],
        Driver::Mock => &["glusterfs", "nfs", "storageNetwork"],
    };
    let alone =
        (scope.document.text("kind") == "StorageNode").then(|| (FieldPath::of("spec"), scope.document.at("spec")));
    let mut edits = Vec::new();
    for (path, node) in entries(scope).chain(alone) {
        edits.extend(unused.iter().map(|field| Edit::Remove { path: path.key(*field) }));
        let needed = match driver {
            Driver::Nfs => vec![("directories", json!([EXPORTS]))],
            Driver::Glusterfs => {
                [vec![("glusterfs.zone", json!(DEFAULT_ZONE))], gluster_fields(node.text("nodeName"), scope)].concat()
            }
            _ => Vec::new(),
        };
        let missing = needed.into_iter().filter(|(keys, _)| !node.has(keys));
        edits.extend(missing.map(|(keys, value)| Edit::set(path.field(keys), value)));
    }
    edits
}
