//! What stays in a member that is removed. KubeAdmiral takes it out of every placement, and deletes nothing in it.

use qd_model::kubeadmiral::Cluster;
use qd_model::wording::counted;
use qd_model::{Cell, Health};

use super::bars::ReplicaBars;
use crate::fleet::FleetNote;

/// Corrects a workload's bars and warnings for a member that is removed, and says whether a copy stays there.
/// `drained` has the bars after a run that comes before the removal, if one does.
pub(super) fn keep_copy(
    member: &Cluster,
    drained: Option<&ReplicaBars>,
    replicas: &mut ReplicaBars,
    warnings: &mut Vec<FleetNote>,
) -> bool {
    let name = &member.name;
    let Some(bar) = replicas.bars.iter_mut().find(|bar| bar.cluster == *name) else { return false };
    // Nothing is removed from a member that is not ready.
    bar.previewed = match drained.filter(|_| member.ready) {
        _ if member.cascades => None,
        Some(drained) => drained.bars.iter().find(|bar| bar.cluster == *name).and_then(|bar| bar.previewed),
        None => bar.now,
    };
    let Some(count) = bar.previewed else { return false };
    bar.problem = Some(Cell::status(Health::Warning, "Unmanaged").view());
    let copy = match count {
        _ if !replicas.counted => "Its copy stays".to_owned(),
        1 => "1 replica keeps running".to_owned(),
        _ => format!("{} keep running", counted(count, "replica")),
    };
    warnings.retain(|warning| warning.id != "no-fit-evicts");
    let message = format!("{copy} in {name}, where KubeAdmiral no longer updates or removes anything.");
    warnings.push(FleetNote { id: "left-behind".to_owned(), health: Health::Warning, message });
    true
}
