//! Which nodes the master would use, and what they really hold.

use std::collections::HashMap;

use super::{Amounts, Node, POD, Pod, Process, TASK, Task};
use crate::{Snapshot, show_bytes, show_cpu};

const GIB: i64 = 1 << 30;

/// What is unfinished on one node. The master reports none of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Load {
    pub requested: Amounts,
    pub pods: i64,
    pub tasks: i64,
    /// Each with whether it is UDP.
    pub host_ports: Vec<(i64, bool)>,
}

/// By node id.
pub fn loads(snapshot: &Snapshot) -> HashMap<&str, Load> {
    let mut all = HashMap::<_, Load>::new();
    for (_, pod) in snapshot.legacy_summaries::<Pod>(POD).filter(|(_, pod)| !pod.state.run.is_finished()) {
        let load = all.entry(&*pod.state.run.node_id).or_default();
        (load.requested, load.pods) = (load.requested + pod.requests(), load.pods + 1);
        load.host_ports.extend(pod.containers.iter().flat_map(|container| container.process.host_ports()));
    }
    for (_, task) in snapshot.legacy_summaries::<Task>(TASK).filter(|(_, task)| !task.state.run.is_finished()) {
        let load = all.entry(&*task.state.run.node_id).or_default();
        load.tasks += 1;
        load.host_ports.extend(task.process.host_ports());
    }
    all
}

impl Process {
    fn host_ports(&self) -> impl Iterator<Item = (i64, bool)> {
        self.ports.iter().filter(|port| port.host_port != 0).map(super::ContainerPort::on_host)
    }
}

impl super::ContainerPort {
    pub fn on_host(&self) -> (i64, bool) {
        (self.host_port, self.protocol.eq_ignore_ascii_case("udp"))
    }
}

impl Amounts {
    /// The smaller of the whole cores and the whole GiB.
    pub fn slots(self) -> i64 {
        (self.cpu / 1000).min(self.memory / GIB)
    }
}

impl Node {
    pub fn address(&self) -> String {
        let is_ipv6 = self.hostname.parse::<std::net::Ipv6Addr>().is_ok();
        if is_ipv6 { format!("[{}]:{}", self.hostname, self.port) } else { format!("{}:{}", self.hostname, self.port) }
    }

    /// Why the master would pass it over. A task requests nothing, and its resources are not looked at.
    pub fn obstacle(&self, requests: Option<Amounts>) -> Option<String> {
        let (size, used) = (self.resources.allocatable, self.resources.used);
        let slots = self.capacity.unwrap_or(self.resources.capacity.slots());
        if self.status != "online" {
            return Some(format!("Is {}", if self.status.is_empty() { "not online" } else { &self.status }));
        }
        if slots <= 0 {
            return Some(format!(
                "Has {} CPU and {}, and under 1 core or 1 GiB gets no work",
                show_cpu(size.cpu),
                show_bytes(size.memory)
            ));
        }
        if self.running_tasks >= slots {
            return Some(format!("All {slots} of its slots are taken"));
        }
        let (wanted, cpu, memory) =
            (requests?, size.cpu.saturating_sub(used.cpu), size.memory.saturating_sub(used.memory));
        let short = [
            (wanted.cpu > cpu).then(|| format!("Needs {} CPU, has {}", show_cpu(wanted.cpu), show_cpu(cpu))),
            (wanted.memory > memory)
                .then(|| format!("Needs {}, has {}", show_bytes(wanted.memory), show_bytes(memory))),
        ];
        short.into_iter().flatten().reduce(|first, second| format!("{first}. {second}"))
    }
}
