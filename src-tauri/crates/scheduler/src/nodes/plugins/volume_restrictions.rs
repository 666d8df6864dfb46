//! Disks that one node cannot mount twice, and claims that allow a single pod.

use std::sync::Arc;

use qd_model::kubernetes::Disk;

use crate::nodes::domains::Domains;
use crate::nodes::framework::{Cycle, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;
use crate::nodes::tally::{Purpose, Tally};

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    let conflicts = |one: &Disk, other: &Disk| one.id == other.id && !(one.shareable && other.shareable);
    for disk in &cycle.shape.disks {
        let tally = Tally::per_node(cycle.cluster);
        let users = state.tally(cycle, tally, |other| other.disks.iter().any(|used| conflicts(disk, used)));
        state.disks.push(users);
    }
    for (position, claim) in cycle.claims.iter().enumerate() {
        if !claim.is_new && claim.summary.access_modes.iter().any(|mode| &**mode == "ReadWriteOncePod") {
            let everywhere = Arc::new(Domains::of(cycle.cluster.nodes.iter().map(|_| Some(()))));
            let users = state.tally(cycle, Tally::new(Purpose::Topology, everywhere), |other| {
                *other.namespace == *claim.namespace && other.claims.iter().any(|name| **name == *claim.name)
            });
            state.exclusive_claims.push((position, users));
        }
    }
}

pub(super) fn filter_disks<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    let mut disks = cycle.shape.disks.iter().zip(&state.disks);
    let taken = disks.find(|(_, users)| state.tallies[**users].at(node.index) > Some(0));
    reasons.extend(taken.map(|(disk, _)| Reason::DiskInUse(&disk.id)));
}

pub(super) fn filter_claims<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    let taken = state.exclusive_claims.iter().find(|(_, users)| state.tallies[*users].at(node.index) > Some(0));
    reasons.extend(taken.map(|(position, _)| Reason::ClaimInUse(cycle.claims[*position].name)));
}
