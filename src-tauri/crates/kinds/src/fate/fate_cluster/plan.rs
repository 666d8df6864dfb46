//! What Review says, and adds, when a FateCluster is written.

use qd_model::fate::{FateCluster, KUBEFATE, Kubefate, NamespacedName};
use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT, INGRESS, SECRET, SERVICE};
use qd_model::{Cell, Entry, KindId, NoteLevel, Snapshot};
use qd_spec::plan::{Plan, Write};

use crate::fate::party::Party;
use crate::fate::plan::{ensure_namespace, warn_of_stale_routes};
use crate::fate::upgrade::explain_update;
use crate::fate::volumes::provision_volumes;

pub(super) fn plan(write: &Write<FateCluster>, plan: &mut Plan) {
    match (write.before, write.after) {
        (Some(resource), None) if write.is_delete() => {
            warn_of_stale_routes(&Party::from(resource), write.snapshot, plan);
            if write.live {
                explain_delete(resource, write.snapshot, plan);
            }
        }
        (None, Some(resource)) if write.live => ensure_namespace(&Party::from(resource), write.snapshot, plan),
        (Some(resource), Some(_)) => {
            explain_update(write, plan);
            if write.live && resource.status.status != "Running" {
                plan.note(NoteLevel::Warning, "The operator passes an edit on only while the FateCluster is Running.");
            }
        }
        _ => {}
    }
    provision_volumes(write, plan);
}

/// Where the operator cannot ask KubeFATE to uninstall, it empties the namespace itself.
fn explain_delete(FateCluster { metadata, spec, status }: &FateCluster, snapshot: &Snapshot, plan: &mut Plan) {
    let NamespacedName { namespace, name } = &spec.kubefate;
    let was_installed = !status.cluster_id.is_empty() && !matches!(&*status.status, "" | "Pending" | "Creating");
    let kubefate = snapshot.look_up(KUBEFATE, namespace, name).unwrap_or_default();
    let reason = match kubefate.and_then(Entry::summary::<Kubefate>) {
        None if snapshot.lacks(KUBEFATE, namespace, name) => format!("Its Kubefate, {namespace}/{name}, is missing"),
        None => format!("Its Kubefate, {namespace}/{name}, cannot be seen and may be missing"),
        Some(kubefate) if !kubefate.is_running => {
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
        let near = snapshot.seen_covering(kind, &metadata.namespace);
        let mut more = None;
        let here = near.filter(|entry| *entry.meta.namespace == metadata.namespace);
        let here =
            here.reporting(|gap| more = Some([label(), Cell::text(format!("Perhaps more: {gap}")), Cell::Empty]));
        at_risk.extend(here.map(|entry| {
            let is_own = entry.meta.labels.get("owner") == Some("kubefate");
            [
                label(),
                Cell::text(&*entry.meta.name),
                Cell::text(if is_own { "Part of FATE" } else { "Not part of FATE" }),
            ]
        }));
        at_risk.extend(more);
    }
    let text = format!(
        "{reason}, so the operator deletes every Deployment, Ingress, Service, Secret and ConfigMap in `{}`, whoever \
         owns them. On Kubernetes 1.22 or later it fails halfway and the FateCluster stays Terminating.",
        metadata.namespace
    );
    plan.note(NoteLevel::Danger, text).rows(at_risk);
    plan.confirm_by_typing(&metadata.name);
}
