//! The pod's requests must fit, and the node with the most left over scores best.

use qd_model::kubernetes::Resources;

use crate::nodes::framework::{Cycle, MAX_SCORE, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

/// The pods on a node, and the CPU and memory that they request: all that [`filter`] reads for most pods.
pub(in crate::nodes) struct Room {
    pods: i64,
    cpu: i64,
    memory: i64,
}

impl Room {
    pub fn of(node: &Node) -> Self {
        Self { pods: node.pods, cpu: node.requested.cpu, memory: node.requested.memory }
    }

    pub fn add(&mut self, requests: &Resources) {
        self.pods += 1;
        self.cpu = self.cpu.saturating_add(requests.cpu);
        self.memory = self.memory.saturating_add(requests.memory);
    }

    pub fn take(&mut self, requests: &Resources) {
        self.pods -= 1;
        self.cpu = (self.cpu - requests.cpu).max(0);
        self.memory = (self.memory - requests.memory).max(0);
    }

    /// Whether the incoming pod would pass [`filter`] on the node, if it were this full.
    pub fn suffices(&self, cycle: &Cycle, node: &Node) -> bool {
        let (needed, all) = (&cycle.incoming.pod.requests, &node.summary.allocatable);
        self.pods < node.summary.max_pods
            && !is_short(needed.cpu, all.cpu - self.cpu)
            && !is_short(needed.memory, all.memory - self.memory)
    }
}

fn is_short(needed: i64, free: i64) -> bool {
    needed > 0 && needed > free
}

pub(super) fn filter<'a>(cycle: &Cycle<'a>, _: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    if node.pods >= node.summary.max_pods {
        reasons.push(Reason::TooManyPods(node.summary.max_pods));
    }
    let mut check = |resource, needed, free| {
        if is_short(needed, free) {
            reasons.push(Reason::Insufficient { resource, needed, free });
        }
    };
    // This runs for every node, so the usual two are not looked up by name.
    let (needed, room, used) = (&cycle.incoming.pod.requests, &node.summary.allocatable, &node.requested);
    check("cpu", needed.cpu, room.cpu - used.cpu);
    check("memory", needed.memory, room.memory - used.memory);
    for &(resource, needed) in &cycle.other_requests {
        check(resource, needed, node.free(resource));
    }
}

pub(super) fn score(cycle: &Cycle, _: &State, node: &Node) -> Option<i64> {
    let (cpu, memory) = cycle.shape.scored_on_arrival;
    let allocatable = &node.summary.allocatable;
    let resources = [
        (allocatable.cpu, node.scored_cpu.saturating_add(cpu)),
        (allocatable.memory, node.scored_memory.saturating_add(memory)),
    ];
    let (mut sum, mut present) = (0, 0);
    for (capacity, requested) in resources.into_iter().filter(|(capacity, _)| *capacity > 0) {
        // Dividing 128 bits is slow, and only a node with petabytes needs it.
        let free = (capacity - requested).max(0);
        let wide = || (i128::from(free) * i128::from(MAX_SCORE) / i128::from(capacity)) as i64;
        sum += free.checked_mul(MAX_SCORE).map_or_else(wide, |scaled| scaled / capacity);
        present += 1;
    }
    Some(sum / present.max(1))
}
