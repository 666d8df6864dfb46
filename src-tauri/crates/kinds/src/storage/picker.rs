//! Building a cluster by ticking hosts: what is filled in from a host, and what is set for all nodes at once.

use std::collections::BTreeSet;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::{NODE, Node, ZONE_LABEL};
use qd_model::storage::{DEFAULT_SIZE, DEFAULT_ZONE, Driver, EXPORTS};
use qd_spec::form::{Field, Scope, custom, text};
use serde_json::{Value, json};

const LIST: &str = "spec.storageNodes";

fn driver(scope: &Scope) -> Option<Driver> {
    Driver::parse(scope.document.text("spec.type"))
}

fn entries<'a>(scope: &Scope<'a>) -> impl Iterator<Item = (FieldPath, &'a Value)> + use<'a> {
    scope.document.list(LIST).iter().enumerate().map(|(position, entry)| (FieldPath::of(LIST).index(position), entry))
}

/// The widget sends the name of the host that was ticked or unticked.
pub(super) fn hosts() -> Field {
    let describe = |scope: &Scope| {
        let ticked: BTreeSet<_> = entries(scope).map(|(_, entry)| entry.text("nodeName")).collect();
        let hosts = scope.snapshot.all::<Node>().map(|(host, summary)| {
            json!({
                "name": host.meta.name,
                "zone": host.meta.labels.get(ZONE_LABEL).unwrap_or_default(),
                "address": summary.internal_ip.as_deref().unwrap_or_default(),
                "down": summary.ready == Some(false),
                "ticked": ticked.contains(&*host.meta.name),
            })
        });
        hosts.collect()
    };
    custom("", "Run on", "storage-hosts", describe).reads(NODE).writes(|host, scope| {
        let ticked = entries(scope).filter(|(_, entry)| entry.text("nodeName") == host);
        let mut edits: Vec<_> = ticked.map(|(path, _)| Edit::Remove { path }).collect();
        edits.reverse();
        if edits.is_empty() {
            edits.push(Edit::set(FieldPath::of(LIST).index(entries(scope).count()), new_entry(scope, Some(host))));
        }
        Ok(edits)
    })
}

/// With the media of the first node, and the address and zone of its host.
pub(super) fn new_entry(scope: &Scope, host: Option<&str>) -> Value {
    let mut entry = match driver(scope) {
        Some(Driver::Nfs) => json!({"nodeName": host, "directories": [EXPORTS], "nfs": {"size": DEFAULT_SIZE}}),
        Some(Driver::Glusterfs) => json!({"nodeName": host, "glusterfs": {"zone": DEFAULT_ZONE}}),
        _ => json!({"nodeName": host}),
    };
    entry["nodeName"] = host.unwrap_or_default().into();
    for (_, first) in entries(scope).take(1) {
        ["devices", "directories"]
            .into_iter()
            .filter(|list| first.has(list))
            .for_each(|list| entry[list] = first[list].clone());
    }
    for (keys, value) in facts_of(host.unwrap_or_default(), scope) {
        *keys.split('.').fold(&mut entry, |inner, key| &mut inner[key]) = value;
    }
    entry
}

/// The fields of a node that follow from its host.
pub(super) fn facts_of(host: &str, scope: &Scope) -> Vec<(&'static str, Value)> {
    if driver(scope) == Some(Driver::Glusterfs) { gluster_facts(host, scope) } else { Vec::new() }
}

fn gluster_facts(host: &str, scope: &Scope) -> Vec<(&'static str, Value)> {
    let Some(node) = scope.snapshot.find(NODE, "", host) else { return Vec::new() };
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
        let host = scope.snapshot.find(NODE, "", entry.text("nodeName"))?;
        Some((host.meta.labels.get(ZONE_LABEL)?, entry.int("glusterfs.zone")?))
    });
    let numbered: Vec<_> = numbered.collect();
    let zones: BTreeSet<_> =
        scope.snapshot.entries(NODE).iter().filter_map(|it| it.meta.labels.get(ZONE_LABEL)).collect();
    let place = zones.iter().take_while(|other| **other != zone).count() as i64 + 1;
    let known = numbered.iter().find(|(own, _)| *own == zone).map(|(_, number)| *number);
    known.or_else(|| (place..).find(|free| numbered.iter().all(|(_, taken)| taken != free))).unwrap_or(place)
}

pub(super) fn media_of_all(driver: Option<Driver>) -> Field {
    let (list, label, example) = match driver {
        Some(Driver::Nfs | Driver::Mock) => ("directories", "Directories on every node", "/srv/share"),
        Some(Driver::Swift) => ("devices", "Devices on every node", "sdb1, sdc1"),
        _ => ("devices", "Devices on every node", "/dev/sdb, /dev/sdc"),
    };
    let shared = move |scope: &Scope| {
        let first = entries(scope).next()?.1;
        entries(scope)
            .all(|(_, entry)| entry[list] == first[list])
            .then(|| first.texts(list).collect::<Vec<_>>().join(", "))
    };
    text("", label)
        .wide()
        .placeholder(example)
        .help("Separate several with commas. This replaces each node's own list.")
        .when(|scope| entries(scope).next().is_some())
        .shown(move |scope| shared(scope).unwrap_or_default())
        .note(move |scope| shared(scope).is_none().then(|| "The nodes differ now.".to_owned()))
        .writes(move |typed, scope| {
            let media: Vec<_> = typed.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
            let edit = |(path, _): (FieldPath, _)| match media.is_empty() {
                true => Edit::Remove { path: path.key(list) },
                false => Edit::set(path.key(list), media.clone()),
            };
            Ok(entries(scope).map(edit).collect())
        })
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
                [vec![("glusterfs.zone", json!(DEFAULT_ZONE))], gluster_facts(node.text("nodeName"), scope)].concat()
            }
            _ => Vec::new(),
        };
        let missing = needed.into_iter().filter(|(keys, _)| !node.has(keys));
        edits.extend(missing.map(|(keys, value)| Edit::set(path.field(keys), value)));
    }
    edits
}
