//! What Review says, and adds, when FATE's objects are written.

use qd_manifest::Json;
use qd_model::fate::{CLUSTER, FATE_CLUSTER, KUBEFATE, STOP};
use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT, INGRESS, NAMESPACE, SECRET, SERVICE};
use qd_model::{Cell, KindId, Object};
use qd_spec::plan::{NoteLevel, Plan, Write};
use serde_json::json;

use super::Party;
use super::chart::Version;
use super::cluster::ClusterSpec;
use super::dashboard::is_stoppable;

pub(super) fn cluster(write: &Write, plan: &mut Plan) {
    let (before, after) = (write.before.map(ClusterSpec::read), write.after.map(ClusterSpec::read));
    match (&before, &after) {
        (Some(party), None) if write.is_delete() => {
            stranded_routes(party, write, plan);
            if write.live {
                let text = format!(
                    "KubeFATE uninstalls {}. Datasets and models that are not on a retained volume are lost.",
                    party.title()
                );
                plan.note(NoteLevel::Danger, text);
            }
        }
        (None, Some(party)) if write.live => ensure_namespace(party, write, plan),
        (Some(old), Some(new)) if write.live && old != new => update(old, new, plan),
        _ => {}
    }
}

fn update(old: &ClusterSpec, new: &ClusterSpec, plan: &mut Plan) {
    match old.version.zip(new.version) {
        Some((from, to)) if to < from => {
            plan.note(NoteLevel::Refusal, format!("KubeFATE does not downgrade from {from} to {to}."));
        }
        Some((from, to)) if to > from && from <= Version(1, 7, 1) => {
            plan.note(
                NoteLevel::Refusal,
                format!("KubeFATE does not upgrade from {from}. Install a new party instead."),
            );
        }
        _ => {
            let text =
                "If this update fails, KubeFATE can roll back past the last good update, as far as the first install.";
            plan.note(NoteLevel::Warning, text);
        }
    }
}

fn ensure_namespace(party: &ClusterSpec, write: &Write, plan: &mut Plan) {
    let name = &party.namespace;
    if !write.snapshot.is_complete(NAMESPACE) {
        plan.note(
            NoteLevel::Info,
            format!("The namespace `{name}` must exist already. Whether it does cannot be seen from here."),
        );
    } else if write.snapshot.find(NAMESPACE, "", name).is_none() {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        let added = plan.put(Object::named(NAMESPACE.into(), namespace));
        plan.first(added);
    }
}

fn stranded_routes(party: &ClusterSpec, write: &Write, plan: &mut Plan) {
    let others = [CLUSTER, FATE_CLUSTER].into_iter().flat_map(|kind| write.snapshot.legacy_summaries::<Party>(kind));
    let routes_here = |other: &ClusterSpec| {
        let is_other = other.party_id != party.party_id && party.party_id.is_some();
        is_other && other.routes.iter().any(|route| route.party_id() == party.party_id)
    };
    let rows: Vec<_> = (others.filter(|(_, other)| routes_here(&other.spec)))
        .map(|(entry, other)| [Cell::text(other.spec.title()), Cell::text(&*entry.named_key())])
        .collect();
    if !rows.is_empty() {
        plan.note(NoteLevel::Warning, format!("These keep their routes to {}:", party.title())).rows(rows);
    }
}

pub(super) fn fate_cluster(write: &Write, plan: &mut Plan) {
    match (write.before, write.after) {
        (Some(cluster), None) if write.is_delete() => {
            let party = ClusterSpec::read(cluster);
            stranded_routes(&party, write, plan);
            if write.live {
                deletion(&party, write, plan);
            }
        }
        (None, Some(cluster)) if write.live => ensure_namespace(&ClusterSpec::read(cluster), write, plan),
        (Some(cluster), Some(_)) if write.live && cluster.text("status.status") != "Running" => {
            plan.note(NoteLevel::Warning, "The operator passes an edit on only while the FateCluster is Running.");
        }
        _ => {}
    }
}

/// Where the operator cannot ask KubeFATE to uninstall, it empties the namespace itself.
fn deletion(party: &ClusterSpec, write: &Write, plan: &mut Plan) {
    let (cluster, snapshot) = (party.document(), write.snapshot);
    let (namespace, name) = (cluster.text("spec.kubefate.namespace"), cluster.text("spec.kubefate.name"));
    let was_installed = cluster.stated("status.clusterId").is_some()
        && !matches!(cluster.text("status.status"), "" | "Pending" | "Creating");
    let reason = match snapshot.find(KUBEFATE, namespace, name) {
        None if snapshot.is_complete(KUBEFATE) => format!("Its Kubefate, {namespace}/{name}, is missing"),
        None => format!("Its Kubefate, {namespace}/{name}, cannot be seen and may be missing"),
        Some(kubefate) if kubefate.row.status() != Some("Running") => {
            format!("Its Kubefate, {namespace}/{name}, is not running")
        }
        Some(_) if !was_installed => "Its install never succeeded".to_owned(),
        Some(_) => {
            let text = "KubeFATE uninstalls the party. Should KubeFATE not answer, the operator instead deletes every \
                        Deployment, Ingress, Service, Secret and ConfigMap in the namespace.";
            plan.note(NoteLevel::Danger, text);
            return;
        }
    };
    let mut at_risk = Vec::new();
    for kind in [DEPLOYMENT, INGRESS, SERVICE, SECRET, CONFIG_MAP] {
        let label = || Cell::text(KindId::from(kind).name());
        let here = snapshot.entries(kind).iter().filter(|entry| *entry.meta.namespace == party.namespace);
        at_risk.extend(here.map(|entry| {
            let is_own = entry.meta.labels.get("owner") == Some("kubefate");
            [
                label(),
                Cell::text(&*entry.meta.name),
                Cell::text(if is_own { "Part of FATE" } else { "Not part of FATE" }),
            ]
        }));
        if !snapshot.is_complete(kind) {
            at_risk.push([label(), Cell::text("Perhaps more: these could not all be listed"), Cell::Empty]);
        }
    }
    let text = format!(
        "{reason}, so the operator deletes every Deployment, Ingress, Service, Secret and ConfigMap in `{}`, whoever \
         owns them. On Kubernetes 1.22 or later it fails halfway and the FateCluster stays Terminating.",
        party.namespace
    );
    plan.note(NoteLevel::Danger, text).rows(at_risk);
    plan.confirm_by_typing(&party.name);
}

pub(super) fn kubefate(write: &Write, plan: &mut Plan) {
    let Some(kubefate) = write.before.filter(|_| write.is_delete() && write.live) else { return };
    let (namespace, name) = (kubefate.text("metadata.namespace"), kubefate.text("metadata.name"));
    let clusters =
        write.snapshot.legacy_summaries::<Party>(FATE_CLUSTER).filter(|(_, it)| it.is_deployed_by(namespace, name));
    let rows: Vec<_> = clusters.map(|(entry, _)| [Cell::text(&*entry.named_key())]).collect();
    if !rows.is_empty() {
        let text =
            "Without this Kubefate, deleting one of these FateClusters can wipe its namespace. Delete them first.";
        plan.note(NoteLevel::Danger, text).rows(rows);
    }
}

pub(super) fn job(write: &Write, plan: &mut Plan) {
    let Some(job) = write.before else { return };
    match (write.action, is_stoppable(job)) {
        (Some((STOP, _)), true) => {
            plan.note(NoteLevel::Danger, "Stopping the job uninstalls what it has installed so far.")
        }
        (Some((STOP, _)), false) => plan.note(NoteLevel::Refusal, "KubeFATE can stop only an install that is running."),
        (None, true) => {
            plan.note(NoteLevel::Danger, "Deleting the job of a running install abandons it. Stop it instead.")
        }
        _ => return,
    };
}
