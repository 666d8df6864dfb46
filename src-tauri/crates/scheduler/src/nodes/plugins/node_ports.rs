//! Two pods on a node cannot listen on the same host port.

use qd_model::kubernetes::HostPort;

use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Reason;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let users = |port| cycle.cluster.count_per_node(|other| other.host_ports.iter().any(|used| conflicts(port, used)));
    let ports: Vec<_> = cycle.shape.host_ports.iter().map(|port| (port, users(port))).collect();
    Some(Box::new(move |node, reasons| {
        reasons.extend(
            ports.iter().filter(|(_, users)| users[node.index] > 0).map(|(port, _)| Reason::HostPortInUse(port)),
        );
    }))
}

fn conflicts(one: &HostPort, other: &HostPort) -> bool {
    let same_address = one.address.is_none() || other.address.is_none() || one.address == other.address;
    one.port == other.port && one.protocol == other.protocol && same_address
}
