//! Building a cluster by ticking hosts, and setting the media of all its nodes at once.

use std::collections::BTreeSet;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::{NODE, Node, ZONE_LABEL};
use qd_model::storage::{DEFAULT_SIZE, DEFAULT_ZONE, Driver, EXPORTS};
use qd_spec::form::{Field, Scope, custom, text};
use serde_json::{Value, json};

use crate::storage::from_host::{LIST, driver, entries, fields_from_host};

/// The widget sends the name of the host that was ticked or unticked.
pub(super) fn hosts() -> Field {
    let describe = |scope: &Scope| {
        let ticked: BTreeSet<_> = entries(scope).map(|(_, entry)| entry.text("nodeName")).collect();
        let hosts = scope.snapshot.seen_summaries::<Node>().map(|(host, summary)| {
            json!({
                "name": host.meta.name,
                "zone": host.meta.labels.get(ZONE_LABEL).unwrap_or_default(),
                "address": summary.internal_ip.as_deref().unwrap_or_default(),
                "down": summary.ready == Some(false),
                "ticked": ticked.contains(&*host.meta.name),
            })
        });
        #[expect(clippy::disallowed_methods, reason = "the ticks are shortcuts, and any host can be typed")]
        hosts.collect().so_far()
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

/// An entry with the media of the first node, and the address and zone of its host.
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
    for (keys, value) in fields_from_host(host.unwrap_or_default(), scope) {
        *keys.split('.').fold(&mut entry, |inner, key| &mut inner[key]) = value;
    }
    entry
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
