//! What each node really holds. The master does not count it.

use std::collections::HashMap;

use super::container::HostPort;
use super::pod::Pod;
use super::resources::Amounts;
use super::task::Task;
use crate::{Incomplete, Snapshot};

/// The unfinished work on one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Load {
    pub requested: Amounts,
    pub pods: i64,
    pub tasks: i64,
    pub host_ports: Vec<HostPort>,
}

/// The load of each node that has any, by node id, as last seen. It needs every pod and task.
pub fn loads(snapshot: &Snapshot) -> Result<HashMap<&str, Load>, Incomplete> {
    let mut all = HashMap::<_, Load>::new();
    for (_, pod) in snapshot.seen_summaries::<Pod>().last_whole()?.filter(|(_, pod)| !pod.is_finished()) {
        let load = all.entry(&*pod.node_id).or_default();
        (load.requested, load.pods) = (load.requested + pod.requests, load.pods + 1);
        load.host_ports.extend(&pod.host_ports);
    }
    for (_, task) in snapshot.seen_summaries::<Task>().last_whole()?.filter(|(_, task)| !task.is_finished()) {
        let load = all.entry(&*task.node_id).or_default();
        load.tasks += 1;
        load.host_ports.extend(&task.host_ports);
    }
    Ok(all)
}
