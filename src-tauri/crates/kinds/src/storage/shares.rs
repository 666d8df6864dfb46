//! The Service, volume and claims through which an NFS node is used.

use std::collections::HashSet;
use std::net::IpAddr;

use qd_model::kubernetes::{CLAIM, Claim, ClaimSummary, SERVICE, VOLUME, Volume, VolumeSummary};
use qd_model::storage::{Driver, EXPORTS, Member, NFS_PORTS, NODE_LABEL, StorageNode};
use qd_model::{Entry, Incomplete, Object, Seen, Snapshot, from_value};
use serde_json::{Value, json};

pub(super) fn service(member: &Member) -> Object {
    let ports: Value = NFS_PORTS.iter().map(|(name, port)| json!({"name": name, "port": port})).collect();
    member.object(SERVICE, "v1", json!({"selector": {NODE_LABEL: member.name}, "ports": ports}))
}

/// Volumes have no namespace, so the name includes the node's. Neither part can hold a dot, which keeps it unique.
pub(super) fn volume_name(member: &Member) -> String {
    format!("{}.{}", member.namespace, member.name)
}

/// The volume, without `spec.nfs.server`, which is filled in from the Service's address.
pub(super) fn volume(member: &Member) -> Object {
    let spec = json!({
        "capacity": {"storage": member.spec.size()},
        "accessModes": ["ReadWriteMany"],
        "persistentVolumeReclaimPolicy": "Retain",
        "nfs": {"path": EXPORTS, "readOnly": member.spec.is_read_only().then_some(true)},
    });
    let mut volume = member.object(VOLUME, "v1", spec).value;
    volume["metadata"] = json!({"name": volume_name(member), "labels": {NODE_LABEL: member.name}});
    Object::named(VOLUME.into(), volume)
}

pub(super) fn stored_volume<'a>(
    member: &Member,
    snapshot: &'a Snapshot,
) -> Result<Option<(&'a Entry, &'a VolumeSummary)>, Incomplete> {
    let name = volume_name(member);
    snapshot.seen_summaries::<Volume>().find(|(entry, _)| entry.is_named("", &name))
}

/// Whether a volume is the node's own, or that of a directory on it.
fn is_on(member: &Member, name: &str, node_label: Option<&str>) -> bool {
    node_label == Some(&member.name) && name.split_once('.').is_some_and(|(namespace, _)| namespace == member.namespace)
}

pub(super) fn volumes_of<'a>(member: &Member, snapshot: &'a Snapshot) -> Seen<Vec<(&'a Entry, &'a VolumeSummary)>> {
    let volumes = snapshot.seen_summaries::<Volume>();
    volumes.filter(|(entry, _)| is_on(member, &entry.meta.name, entry.meta.labels.get(NODE_LABEL))).collect()
}

/// The node's volumes among the objects of a change.
pub(super) fn written_volumes(member: &Member, objects: &[Object]) -> impl Iterator<Item = Volume> {
    let volumes = objects.iter().filter(|it| it.kind == VOLUME).map(|it| from_value::<Volume>(&it.value));
    volumes.filter(|it| is_on(member, &it.metadata.name, it.metadata.labels.get(NODE_LABEL)))
}

/// The address that the node's volumes name, be they stored or written in the same change. A volume cannot change it.
pub(super) fn promised_address(member: &Member, snapshot: &Snapshot, alongside: &[Object]) -> Option<IpAddr> {
    let stored = volumes_of(member, snapshot).filter_map(|(_, volume)| volume.nfs_server.as_deref()?.parse().ok());
    let written = || written_volumes(member, alongside).find_map(|volume| volume.spec.nfs.server.parse().ok());
    stored.find(|_| true).unwrap_or_default().or_else(written)
}

/// The claims that are bound to any of the node's volumes.
pub(super) fn claims_on<'a>(member: &Member, snapshot: &'a Snapshot) -> Seen<Vec<(&'a Entry, &'a ClaimSummary)>> {
    #[expect(clippy::disallowed_methods, reason = "the volume of the whole export is known by its name alone")]
    let stored = volumes_of(member, snapshot).so_far();
    let whole = volume_name(member);
    let volumes: HashSet<_> = stored.iter().map(|(entry, _)| &*entry.meta.name).chain([&*whole]).collect();
    let claims = snapshot.seen_summaries::<Claim>();
    claims.filter(|(_, claim)| claim.volume.as_deref().is_some_and(|volume| volumes.contains(volume))).collect()
}

/// The claim on the volume of the whole export.
pub(super) fn claim_on_export<'a>(member: &Member, snapshot: &'a Snapshot) -> Result<Option<&'a Entry>, Incomplete> {
    let volume = volume_name(member);
    let found = snapshot.seen_summaries::<Claim>().find(|(_, claim)| claim.volume.as_deref() == Some(&volume))?;
    Ok(found.map(|(entry, _)| entry))
}

/// The claim that binds an NFS node's volume, and no other. `None` for a node of another type.
pub fn claim_for(node: &StorageNode) -> Option<Object> {
    let member = Member::of_node(node, &Snapshot::default());
    let spec = json!({
        "accessModes": ["ReadWriteMany"],
        "storageClassName": "",
        "volumeName": volume_name(&member),
        "resources": {"requests": {"storage": member.spec.size()}},
    });
    (member.spec.driver == Some(Driver::Nfs)).then(|| member.object(CLAIM, "v1", spec))
}
