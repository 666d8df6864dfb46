//! What follows from a write to a running cluster, as far as the object itself tells.

use serde_json::Value;

use super::placement::VolumeSummary;
use super::*;
use crate::plan::{NoteLevel, Plan, Write};
use crate::registry::KindDef;
use crate::schema::Schema;
use crate::snapshot::{Meta, Owner};
use crate::step::{Operation, Step};
use crate::{Cell, Edit, FieldPath, Json, KindId};

/// The workload whose replicas an autoscaler sets.
struct Autoscaled {
    kind: Option<KindId>,
    name: String,
    range: (i64, i64),
}

pub(super) fn attach(kind: &mut KindDef) {
    if kind.info.id == AUTOSCALER {
        kind.summary = Some(|autoscaler| {
            let spec = autoscaler.at("spec");
            Box::new(Autoscaled {
                kind: KindId::stated_by(spec.at("scaleTargetRef")),
                name: spec.text("scaleTargetRef.name").to_owned(),
                range: (spec.int("minReplicas").unwrap_or(1), spec.int("maxReplicas").unwrap_or(1)),
            })
        });
    }
}

/// Custom kinds can be autoscaled too.
pub(crate) fn reads(kind: &KindId) -> &'static [&'static str] {
    let scalable = [DEPLOYMENT, STATEFUL_SET, REPLICA_SET].contains(&&**kind) || crate::registry::known(kind).is_none();
    match &**kind {
        CLAIM => &[VOLUME],
        _ if scalable => &[AUTOSCALER],
        _ => &[],
    }
}

pub(crate) fn explain(write: &Write, step: &Step, plan: &mut Plan) {
    if let (CLAIM, None, Some(claim), Some(_)) = (&**write.kind, write.before, write.after, &step.restores) {
        return rebind(claim, write, plan);
    }
    let Some(before) = write.before.filter(|_| write.live) else { return };
    match write.action {
        Some((actions::EVICT, _)) => return explain_eviction(before, plan),
        Some(_) => return,
        None => {}
    }
    super::ownership::explain(before, write.after, step, plan);
    let controller =
        replacing_controller(write.kind, before).map(|owner| format!("{} {}", owner.kind.name(), owner.name));
    let holds_data = [NAMESPACE, CLAIM, VOLUME, CRD].contains(&&**write.kind);
    match (write.after, controller) {
        (Some(_), Some(owner)) => {
            plan.note(
                NoteLevel::Warning,
                format!("{owner} controls this object. The change lasts only until it is replaced."),
            );
        }
        (None, Some(owner)) => {
            plan.note(NoteLevel::Info, format!("{owner} makes a new one if it still needs it."));
        }
        (None, None) if matches!(step.operation, Operation::Delete { orphan: true, .. }) && !holds_data => {}
        (None, None) if !lost_with(write.kind).is_empty() => {
            plan.note(if holds_data { NoteLevel::Danger } else { NoteLevel::Info }, lost_with(write.kind));
        }
        _ => {}
    }
    let finalizers = before.texts("metadata.finalizers").collect::<Vec<_>>().join(", ");
    let Some(after) = write.after else {
        if !finalizers.is_empty() {
            plan.note(NoteLevel::Info, format!("It stays until its finalizers are removed: {finalizers}."));
        }
        return;
    };
    if before.has("metadata.deletionTimestamp") {
        plan.note(NoteLevel::Warning, "It is being deleted, and the change goes with it.");
    }
    if after.at("spec.replicas") != before.at("spec.replicas") {
        warn_of_autoscaler(write, before, plan);
    }
    match &**write.kind {
        VOLUME if retention::turns_to_deleting(before, after) && retention::is_released(before) => {
            plan.note(
                NoteLevel::Danger,
                "This volume has lost its claim, so with the reclaim policy Delete it is erased at once.",
            );
        }
        VOLUME if retention::turns_to_deleting(before, after) => {
            plan.note(NoteLevel::Warning, "From now on, deleting its claim erases this volume.");
        }
        CRD => warn_of_pruning(before, after, plan),
        _ => {}
    }
}

/// A retained volume stays reserved for the uid of its deleted claim, and would never bind to the restored one.
fn rebind(claim: &Value, write: &Write, plan: &mut Plan) {
    let (namespace, name) = (claim.text("metadata.namespace"), claim.text("metadata.name"));
    let was_its =
        |volume: &VolumeSummary| volume.claim.as_ref().is_some_and(|own| (&*own.0, &*own.1) == (namespace, name));
    let mut retained =
        write.snapshot.summaries::<VolumeSummary>(VOLUME).filter(|(_, volume)| !volume.deleted_on_release);
    if let Some((entry, _)) = retained.find(|(_, volume)| was_its(volume)).filter(|_| write.live) {
        let edits =
            ["uid", "resourceVersion"].map(|field| Edit::Remove { path: FieldPath::of("spec.claimRef").key(field) });
        let release = plan.edit(VOLUME, entry.key.clone(), edits.into());
        plan.first(release);
        plan.note(NoteLevel::Info, format!("Its volume, {}, was retained, and is bound to it again.", entry.meta.name));
    }
}

/// The server drops from every object the fields that its definition no longer declares.
fn warn_of_pruning(before: &Value, after: &Value, plan: &mut Plan) {
    fn dropped(old: Schema, new: Schema, path: &FieldPath, found: &mut Vec<FieldPath>) {
        for (name, field) in old.fields() {
            match new.field(name) {
                Some(kept) => dropped(field, kept, &path.key(name), found),
                None if new.is_open() => {}
                None => found.push(path.key(name)),
            }
        }
        for (old, new) in old.item().zip(new.item()).into_iter().chain(old.values().zip(new.values())) {
            dropped(old, new, path, found);
        }
    }
    for version in before.list("spec.versions") {
        let Some(kept) = after.list("spec.versions").iter().find(|own| own["name"] == version["name"]) else {
            continue;
        };
        let ([old, new], mut found) =
            ([version, kept].map(|own| Schema::new(own.at("schema.openAPIV3Schema"))), Vec::new());
        dropped(old, new, &FieldPath::root(), &mut found);
        if !found.is_empty() {
            let (version, fields) = (version.text("name"), FieldPath::listed(&found));
            plan.note(
                NoteLevel::Danger,
                format!("Version {version} no longer declares {fields}. Existing objects lose what they hold there."),
            );
        }
    }
}

fn explain_eviction(pod: &Value, plan: &mut Plan) {
    if ["Succeeded", "Failed"].contains(&pod.text("status.phase")) {
        return;
    }
    if replacing_controller(POD, pod).is_none() {
        plan.note(NoteLevel::Danger, "No controller replaces this pod, and Undo cannot bring it back.");
    }
    if pod.list("spec.volumes").iter().any(|volume| volume.has("emptyDir")) {
        plan.note(NoteLevel::Danger, "The files in its emptyDir volumes are lost.");
    }
}

fn warn_of_autoscaler(write: &Write, workload: &Value, plan: &mut Plan) {
    let meta = Meta::kubernetes(workload);
    for (entry, target) in write.snapshot.summaries::<Autoscaled>(AUTOSCALER) {
        if entry.meta.namespace == meta.namespace
            && *target.name == *meta.name
            && target.kind.as_ref() == Some(write.kind)
        {
            let (least, most) = target.range;
            let text =
                format!("An autoscaler keeps the replicas between {least} and {most}, and will overwrite this number.");
            plan.note(NoteLevel::Warning, text).rows([[Cell::link(&*entry.meta.name, AUTOSCALER, entry.key.clone())]]);
        }
    }
}

/// The controller that stamps out objects like this one from a template.
pub fn replacing_controller(kind: &str, object: &Value) -> Option<Owner> {
    let controlled = object.list("metadata.ownerReferences").iter().any(|owner| owner.flag("controller"));
    Meta::kubernetes(object).owner.filter(|_| controlled && [POD, REPLICA_SET].contains(&kind))
}

/// What deleting an object of the kind takes with it, beyond the reach of Undo.
pub(crate) fn lost_with(kind: &str) -> &'static str {
    match kind {
        NAMESPACE => "Everything in the namespace goes with it, and Undo brings back only the empty namespace.",
        CRD => "Every object of this kind goes with it, and Undo brings back only the definition.",
        CLAIM | VOLUME => "The data on the volume may be erased, and Undo cannot bring it back.",
        POD => "The pod's identity, IP address, logs and local files do not come back.",
        DEPLOYMENT | STATEFUL_SET | DAEMON_SET | REPLICA_SET => "Its pods and its rollout history do not come back.",
        JOB => "Its pods and their logs do not come back, and a job that is created again runs again.",
        CRON_JOB => "Its jobs and their logs do not come back.",
        SERVICE => "Its cluster IP and any load balancer address do not come back.",
        SERVICE_ACCOUNT => "The tokens issued for it stop working, and do not come back.",
        NODE => "The pods on it do not come back.",
        _ => "",
    }
}

/// Whether the API server's refusal of an update says that the field cannot change once it is set.
pub fn is_immutable(refusal: &str) -> bool {
    const PHRASES: &[&str] = &[
        "immutable",
        "may not change",
        "cannot change roleRef",
        "updates to statefulset spec",
        "updates to parameters",
        "updates to provisioner",
        "may not be changed",
    ];
    PHRASES.iter().any(|phrase| refusal.contains(phrase))
}
