//! Disks that one node cannot mount twice, and claims that allow a single pod.

use qd_model::kubernetes::Disk;

use crate::nodes::claims::Claim;
use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Reason;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let conflicts = |one: &Disk, other: &Disk| one.id == other.id && !(one.shareable && other.shareable);
    let users = |disk| cycle.cluster.count_per_node(|other| other.disks.iter().any(|used| conflicts(disk, used)));
    let disks: Vec<_> = cycle.shape.disks.iter().map(|disk| (disk, users(disk))).collect();

    let is_taken = |claim: &&Claim| {
        let mut users = cycle.cluster.groups.iter().filter(|group| !group.nodes.is_empty()).map(|group| &group.shape);
        claim.summary.access_modes.iter().any(|mode| &**mode == "ReadWriteOncePod")
            && users.any(|user| *user.namespace == *claim.namespace && user.claims.iter().any(|it| **it == *claim.name))
    };
    let taken = cycle.claims.iter().find(is_taken).map(|claim| Reason::ClaimInUse(claim.name));
    Some(Box::new(move |node, reasons| {
        let disk = disks.iter().find(|(_, users)| users[node.index] > 0);
        reasons.extend(disk.map(|(disk, _)| Reason::DiskInUse(&disk.id)).or(taken));
    }))
}
