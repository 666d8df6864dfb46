//! A cluster leaving the fleet: what stays in it, its Secret, and the drain that can come first.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubeadmiral::{CLUSTER, Cluster, FederatedCluster, Replicas, SYSTEM_NAMESPACE, Taint, propagated_to};
use qd_model::kubernetes::SECRET;
use qd_model::wording::{counted, listed};
use qd_model::{Cell, Key, NoteLevel, Object, Reference, from_value};
use qd_spec::plan::{DRAIN_FIRST, Intent, Offer, Plan, Write};
use serde_json::{Value, json};

use crate::kubeadmiral::cells::{REPLICAS, source_link};

/// Taints a member so that KubeAdmiral moves its workloads away. `document` is the member as it is now.
pub fn draining_member(member: &Reference, document: &Value) -> Intent {
    let (Taint { key, effect, .. }, mut taints) = (Taint::drain(), document.list("spec.taints").to_vec());
    if !is_drained(&from_value(document)) {
        taints.push(json!({"key": key, "effect": effect}));
    }
    Intent::Edit {
        reference: member.clone(),
        edits: vec![Edit::set(FieldPath::of("spec.taints"), Value::from(taints))],
    }
}

fn is_drained(member: &FederatedCluster) -> bool {
    member.spec.value.taints.iter().any(Taint::is_drain)
}

pub(super) fn explain(write: &Write<FederatedCluster>, plan: &mut Plan) {
    let Some(before) = write.before.filter(|_| write.live) else { return };
    let (member, name) = (Cluster::from(before), &before.metadata.name);
    if write.after.is_some_and(is_drained) && !is_drained(before) {
        let text =
            format!("{name} stays a member. Delete it once it is drained, or remove this taint to use it again.");
        plan.note(NoteLevel::Info, text);
    }
    if !write.is_delete() {
        return;
    }
    explain_copies(write, &member, is_drained(before), plan);
    if before.status.as_ref().is_some_and(|status| status.value.join_performed) {
        explain_cleanup(&member, plan);
    }
    // An undo takes back only what its change made.
    if write.step.restores.is_none() {
        delete_secret(write, &member, plan);
    }
    plan.confirm_by_typing(name);
}

fn explain_copies(write: &Write<FederatedCluster>, member: &Cluster, drained: bool, plan: &mut Plan) {
    let name = &member.name;
    let copies = propagated_to(write.snapshot, name);
    let is_empty = copies.gap().is_none();
    let copies = plan.seen(&format!("What was propagated to {name}"), copies);
    let rows = copies.iter().map(|(entry, record)| {
        let whole = if let Replicas::Count(count) = record.source.replicas(REPLICAS) { Some(count) } else { None };
        let count = record.sent(REPLICAS).remove(name).flatten().or(whole);
        let count = count.map_or(Cell::Empty, |count| Cell::text(counted(count, "replica")));
        [Cell::text(record.source.kind.name()), source_link(record, entry), Cell::text(&*entry.meta.namespace), count]
    });
    if member.cascades {
        let text = format!("{name} leaves the fleet, and everything propagated to it is deleted there.");
        plan.note(NoteLevel::Danger, text).rows(rows);
        return;
    }
    if is_empty && copies.is_empty() {
        plan.note(NoteLevel::Info, format!("{name} leaves the fleet. No workload is placed in it."));
        return;
    }
    let despite = if drained { " The drain has not moved these." } else { "" };
    let text = format!("{name} leaves the fleet. What was propagated to it keeps running there, unmanaged.{despite}");
    plan.note(NoteLevel::Warning, text).rows(rows);
    if member.ready && !member.terminating && !drained {
        let text = format!("A drain moves the workloads out of {name}. It stays a member until you delete it again.");
        plan.offers.push(Offer::new(DRAIN_FIRST, "Drain it first", text));
    }
}

fn explain_cleanup(member: &Cluster, plan: &mut Plan) {
    let name = &member.name;
    if member.ready {
        let text = format!("KubeAdmiral deletes {SYSTEM_NAMESPACE} in {name}, and with it its own account and role.");
        plan.note(NoteLevel::Info, text);
    } else {
        let text = format!(
            "{name} is not ready. If KubeAdmiral cannot delete {SYSTEM_NAMESPACE} there at its first attempt, {name} \
             stays Leaving until you remove its finalizer, and KubeAdmiral's account stays in it."
        );
        plan.note(NoteLevel::Warning, text);
    }
}

fn delete_secret(write: &Write<FederatedCluster>, member: &Cluster, plan: &mut Plan) {
    let Cluster { name, secret, .. } = member;
    let key = Key::named(SYSTEM_NAMESPACE, secret);
    let keeps = |object: &Object| match &*object.kind {
        SECRET => object.key == key,
        CLUSTER => from_value::<FederatedCluster>(&object.value).spec.value.secret_ref.name == *secret,
        _ => false,
    };
    if secret.is_empty() || write.alongside.iter().any(keeps) {
        return;
    }
    let others = write.snapshot.summaries::<FederatedCluster>().map(|all| {
        let others = all.map(|(_, other)| other).filter(|other| other.secret == *secret && other.name != *name);
        others.map(|other| &other.name).collect::<Vec<_>>()
    });
    match (write.snapshot.look_up(SECRET, SYSTEM_NAMESPACE, secret), others) {
        (Ok(None), _) => {}
        (Ok(Some(_)), Ok(others)) if others.is_empty() => {
            plan.delete(SECRET, key);
        }
        (Ok(Some(_)), Ok(others)) => {
            plan.note(NoteLevel::Info, format!("Its Secret {secret} stays, for {}.", listed(others)));
        }
        (Err(gap), _) | (_, Err(gap)) => {
            plan.note(NoteLevel::Warning, format!("Its Secret {secret} stays, with its credentials, since {gap}."));
        }
    }
}
