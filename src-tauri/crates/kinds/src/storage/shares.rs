//! The Service, volume and claims through which an NFS node is used.

use qd_model::kubernetes::{CLAIM, Claim, SERVICE, VOLUME, Volume, VolumeSummary};
use qd_model::storage::{Driver, EXPORTS, Member, NFS_PORTS, NODE_LABEL, StorageNode};
use qd_model::{Entry, Incomplete, Object, Seen, Snapshot};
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

pub(super) fn claims_on<'a>(member: &Member, snapshot: &'a Snapshot) -> Seen<Vec<&'a Entry>> {
    let volume = volume_name(member);
    let claims = snapshot.seen_summaries::<Claim>();
    claims.filter(|(_, claim)| claim.volume.as_deref() == Some(&volume)).map(|(claim, _)| claim).collect()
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
