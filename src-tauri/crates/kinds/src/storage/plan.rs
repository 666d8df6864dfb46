//! The operator's work as steps of one change: a cluster makes its nodes, and a node the objects that serve it.

use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::{CLAIM, DEPLOYMENT, SERVICE, VOLUME};
use qd_model::storage::{
    Driver, Member, NODE_LABEL, NodeSpec, STORAGE_NODE, claims_on, deployment, made_by, members, namespace_of, service,
    storage_node, stored_volume, volume, volume_name,
};
use qd_model::{Availability, Cell, Entry, Key, Snapshot};
use qd_spec::plan::{NoteLevel, Plan, Write};
use serde_json::Value;

pub(super) fn cluster(write: &Write, plan: &mut Plan) {
    let Some(cluster) = subject(write, plan) else { return };
    let wanted = write.after.map(|cluster| members(cluster, write.snapshot)).unwrap_or_default();
    let stored = made_by(cluster, write.snapshot);
    let stays = |node: &Entry| wanted.iter().any(|member| member.name == *node.meta.name);
    for (node, _) in stored.iter().filter(|(node, _)| !stays(node)) {
        // Left to the garbage collector, a node would go without its volume.
        let deletion = plan.delete(STORAGE_NODE, node.key.clone());
        plan.first(deletion);
    }
    for member in &wanted {
        let before = stored.iter().find(|(node, _)| *node.meta.name == member.name).map(|(_, node)| &node.spec);
        plan.put_owned(write, storage_node(member, cluster, before));
    }
    if write.before.is_none() {
        explain_limits(cluster, plan);
    }
}

pub(super) fn node(write: &Write, plan: &mut Plan) {
    let Some(node) = subject(write, plan) else { return };
    let member = Member::of_node(node, write.snapshot);
    let before = write.before.map(|before| NodeSpec::read(before.at("spec")));
    if write.before.is_none() && !node.has("spec.clusterRef") {
        explain_limits(node, plan);
    }
    match member.spec.driver {
        Some(driver) if !driver.is_deployed() => {}
        _ if write.is_delete() => take_down(&member, write.snapshot, plan),
        Some(driver) => {
            refuse_strangers(&member, write.snapshot, plan);
            plan.put_owned(write, deployment(&member, before.as_ref()));
            match driver {
                Driver::Nfs => share(write, &member, before.as_ref(), plan),
                _ => name_devices(&member, before.as_ref(), plan),
            }
        }
        None => {}
    }
}

/// The object that is written or deleted, unless the write is refused.
fn subject<'a>(write: &Write<'a>, plan: &mut Plan) -> Option<&'a Value> {
    let object = write.after.or(write.before).filter(|_| write.action.is_none())?;
    let was = write.before.and_then(|before| Driver::parse(before.text("spec.type")));
    if was.is_some_and(|was| was.id() != object.text("spec.type")) {
        plan.note(NoteLevel::Refusal, "The type of storage cannot change. Create new storage and move the data over.");
        return None;
    }
    let is_unknown = |kind| {
        matches!(
            write.snapshot.availability(kind),
            Availability::Loading | Availability::Failed | Availability::Forbidden
        )
    };
    if is_unknown(STORAGE_NODE) {
        let text =
            format!("The storage nodes of {} cannot be read, so the steps cannot be planned.", namespace_of(object));
        plan.note(NoteLevel::Refusal, text);
        return None;
    }
    if is_unknown(VOLUME) && object.text("spec.type") == "nfs" && write.is_delete() {
        plan.note(NoteLevel::Warning, "The volumes cannot be read, so its volume may be left behind.");
    }
    Some(object)
}

fn explain_limits(object: &Value, plan: &mut Plan) {
    if let Some(limits) = Driver::parse(object.text("spec.type")).and_then(Driver::limits) {
        plan.note(NoteLevel::Info, limits);
    }
}

/// What stands under the names that the node's objects take, and whether it is the node's own.
fn namesakes<'a>(member: &Member, snapshot: &'a Snapshot) -> impl Iterator<Item = (&'static str, &'a Entry, bool)> {
    let shared = [(VOLUME, "", volume_name(member)), (SERVICE, &*member.namespace, member.name.clone())];
    let shared = shared.into_iter().filter(|_| member.spec.driver == Some(Driver::Nfs));
    shared.chain([(DEPLOYMENT, &*member.namespace, member.name.clone())]).filter_map(move |(kind, namespace, name)| {
        let entry = snapshot.find(kind, namespace, &name)?;
        Some((kind, entry, entry.meta.labels.get(NODE_LABEL) == Some(&member.name)))
    })
}

fn refuse_strangers(member: &Member, snapshot: &Snapshot, plan: &mut Plan) {
    for (kind, entry, _) in namesakes(member, snapshot).filter(|(_, _, is_own)| !is_own) {
        let kind = kind.split('.').next().unwrap_or(kind);
        let text = format!(
            "The {kind} {} exists and does not belong to this storage node. Choose another name.",
            entry.named_key()
        );
        plan.note(NoteLevel::Refusal, text);
    }
}

fn take_down(member: &Member, snapshot: &Snapshot, plan: &mut Plan) {
    for (kind, entry, _) in namesakes(member, snapshot).filter(|(_, _, is_own)| *is_own) {
        let deletion = plan.delete(kind, entry.key.clone());
        plan.first(deletion);
    }
    let claims = claims_on(member, snapshot);
    if !claims.is_empty() {
        let text = "Its volume is still claimed. Pods that mount it lose their storage, and the volume stays until the claim is deleted.";
        plan.note(NoteLevel::Danger, text)
            .rows(claims.iter().map(|claim| [Cell::link(&*claim.named_key(), CLAIM, claim.key.clone())]));
        plan.confirm_by_typing(&member.name);
    }
    let media = member.spec.media().collect::<Vec<_>>().join(", ");
    plan.note(NoteLevel::Info, format!("The data in {media} stays on the host."));
}

fn share(write: &Write, member: &Member, before: Option<&NodeSpec>, plan: &mut Plan) {
    let service = plan.put_owned(write, service(member));
    let mut exists = stored_volume(member, write.snapshot).is_some();
    if exists && write.live && before.is_some_and(|before| before.is_read_only() != member.spec.is_read_only()) {
        if let [claim, ..] = claims_on(member, write.snapshot)[..] {
            let text = format!(
                "Changing read-only replaces the volume, which {} still claims. Delete the claim first.",
                claim.key
            );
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
