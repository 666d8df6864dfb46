//! The operator's work for a StorageNode: the Deployment that serves it and, for NFS, a Service and a volume.

use qd_manifest::FieldPath;
use qd_model::kubernetes::{CLAIM, DEPLOYMENT, SERVICE, VOLUME};
use qd_model::storage::{Driver, Member, NODE_LABEL, NodeSpec, StorageNode, deployment};
use qd_model::{Cell, Entry, Incomplete, Key, NoteLevel, Snapshot};
use qd_spec::plan::{Plan, Write};

use crate::storage::plan::{note_left_undone, subject};
use crate::storage::shares::{
    claim_on_export, claims_on, promised_address, service, stored_volume, volume, volume_name, volumes_of,
};

pub(super) fn plan(write: &Write<StorageNode>, plan: &mut Plan) {
    let Some(node) = subject(write, |node| (&node.metadata, node.spec.driver), plan) else { return };
    let member = Member::of_node(node, write.snapshot);
    let before = write.before.map(|before| &before.spec);
    if before.is_none() && node.spec.cluster_ref.is_none() {
        note_left_undone(node.spec.driver, plan);
    }
    match member.spec.driver {
        Some(driver) if !driver.is_deployed() => {}
        _ if write.is_delete() => take_down(&member, write.snapshot, plan),
        Some(driver) => {
            refuse_name_clashes(&member, write.snapshot, plan);
            plan.put_owned(write, deployment(&member, before));
            match driver {
                Driver::Nfs => share(write, &member, before, plan),
                _ => name_devices(&member, before, plan),
            }
        }
        None => {}
    }
}

/// The stored objects that have the names of the node's objects, and whether each belongs to the node. The
/// plan is told of those that cannot be looked up.
fn namesakes<'a>(member: &Member, snapshot: &'a Snapshot, plan: &mut Plan) -> Vec<(&'static str, &'a Entry, bool)> {
    let shared = [(VOLUME, "", volume_name(member)), (SERVICE, &*member.namespace, member.name.clone())];
    let shared = shared.into_iter().filter(|_| member.spec.driver == Some(Driver::Nfs));
    shared
        .chain([(DEPLOYMENT, &*member.namespace, member.name.clone())])
        .filter_map(move |(kind, namespace, name)| {
            let unchecked =
                |gap: &Incomplete| plan.unchecked(&format!("Whether a {} {name} exists", gap.kind.name()), gap);
            let entry = snapshot.look_up(kind, namespace, &name).inspect_err(unchecked).ok()??;
            Some((kind, entry, entry.meta.labels.get(NODE_LABEL) == Some(&member.name)))
        })
        .collect()
}

fn refuse_name_clashes(member: &Member, snapshot: &Snapshot, plan: &mut Plan) {
    for (kind, entry, _) in namesakes(member, snapshot, plan).into_iter().filter(|(_, _, is_own)| !is_own) {
        let kind = kind.split('.').next().unwrap_or(kind);
        let text = format!(
            "The {kind} {} exists and does not belong to this storage node. Choose another name.",
            entry.named_key()
        );
        plan.note(NoteLevel::Refusal, text);
    }
}

fn take_down(member: &Member, snapshot: &Snapshot, plan: &mut Plan) {
    if member.spec.driver == Some(Driver::Nfs) {
        delete_unclaimed_volumes(member, snapshot, plan);
    }
    for (kind, entry, is_own) in namesakes(member, snapshot, plan) {
        if is_own && kind != VOLUME {
            let deletion = plan.delete(kind, entry.key.clone());
            plan.first(deletion);
        }
    }
    let media = member.spec.media().collect::<Vec<_>>().join(", ");
    plan.note(NoteLevel::Info, format!("The data in {media} stays on the host."));
}

/// A claimed volume is left alone: Kubernetes would only mark it as deleted, and that mark cannot be taken back.
fn delete_unclaimed_volumes(member: &Member, snapshot: &Snapshot, plan: &mut Plan) {
    let claims = claims_on(member, snapshot);
    let sees_all_claims = claims.gap().is_none();
    let claims = plan.seen("Whether its volumes are still claimed", claims);
    for (entry, volume) in plan.seen("Which volumes it has", volumes_of(member, snapshot)) {
        let is_claimed = claims.iter().any(|(_, claim)| claim.volume.as_deref() == Some(&entry.meta.name));
        if !is_claimed && (sees_all_claims || &*volume.phase != "Bound") {
            let deletion = plan.delete(VOLUME, entry.key.clone());
            plan.first(deletion);
        }
    }
    if !claims.is_empty() {
        let text = "Its storage is still claimed. Pods that mount it hang until the node is back. These claims keep \
            their volumes, which you can delete after them.";
        plan.note(NoteLevel::Danger, text)
            .rows(claims.iter().map(|(claim, _)| [Cell::link(&*claim.named_key(), CLAIM, claim.key.clone())]));
        plan.confirm_by_typing(&member.name);
    }
}

fn share(write: &Write<StorageNode>, member: &Member, before: Option<&NodeSpec>, plan: &mut Plan) {
    let mut service = service(member);
    if write.live
        && write.snapshot.lacks(SERVICE, &member.namespace, &member.name)
        && let Some(address) = promised_address(member, write.snapshot, write.alongside)
    {
        service.value["spec"]["clusterIP"] = address.to_string().into();
        plan.note(NoteLevel::Info, format!("Its Service takes the address {address}, which its volumes name."));
    }
    let service = plan.put_owned(write, service);
    let mut exists = matches!(stored_volume(member, write.snapshot), Ok(Some(_)));
    if exists && write.live && before.is_some_and(|before| before.is_read_only() != member.spec.is_read_only()) {
        let obstacle = match claim_on_export(member, write.snapshot) {
            Ok(claim) => claim.map(|claim| format!(", which {} still claims. Delete the claim first.", claim.key)),
            Err(gap) => Some(format!(". Whether it is claimed is not known: {gap}.")),
        };
        if let Some(obstacle) = obstacle {
            let text = format!("Changing read-only replaces the volume{obstacle}");
            plan.note(NoteLevel::Refusal, text);
            return;
        }
        plan.delete(VOLUME, Key::named("", &volume_name(member)));
        exists = false;
    }
    let mut volume = volume(member);
    if !exists {
        volume.value["spec"]["nfs"]["server"] =
            format!("{}.{}.svc.cluster.local", member.name, member.namespace).into();
    }
    if !exists && !write.live {
        let text = "Saved files have no cluster IP, so the volume names its Service, which most hosts cannot resolve. \
            Put the Service's IP in spec.nfs.server before the volume is created on a cluster.";
        plan.note(NoteLevel::Warning, text);
    }
    let volume = plan.put(volume);
    plan.assign(service, FieldPath::of("spec.clusterIP"), volume, FieldPath::of("spec.nfs.server"));
}

fn name_devices(member: &Member, before: Option<&NodeSpec>, plan: &mut Plan) {
    let host = member.spec.place();
    let is_new =
        |device: &String| before.is_none_or(|before| before.place() != host || !before.devices.contains(device));
    let level = if member.spec.devices.iter().any(is_new) { NoteLevel::Danger } else { NoteLevel::Info };
    let text = "These raw devices are given to GlusterFS. Heketi erases each one when it takes it.";
    plan.note(level, text).rows(member.spec.devices.iter().map(|device| [Cell::text(&*host), Cell::text(&**device)]));
}
