//! Two pods on a node cannot listen on the same host port.

use qd_model::kubernetes::HostPort;

use crate::nodes::framework::{Cycle, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;
use crate::nodes::tally::Tally;

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    for port in &cycle.shape.host_ports {
        let tally = Tally::per_node(cycle.cluster);
        let users = state.tally(cycle, tally, |other| other.host_ports.iter().any(|used| conflicts(port, used)));
        state.ports.push(users);
    }
}

pub(super) fn filter<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    let ports = cycle.shape.host_ports.iter().zip(&state.ports);
    let taken = ports.filter(|(_, users)| state.tallies[**users].at(node.index) > Some(0));
    reasons.extend(taken.map(|(port, _)| Reason::HostPortInUse(port)));
}

fn conflicts(one: &HostPort, other: &HostPort) -> bool {
    let same_address = one.address.is_none() || other.address.is_none() || one.address == other.address;
    one.port == other.port && one.protocol == other.protocol && same_address
}
