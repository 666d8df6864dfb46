//! Deals pods out to the nodes that fit, in turn and without scores.
//!
//! The `Placer` ranks every node once for each sort of pod. That is too slow for the thousands of sorts that a lost
//! zone displaces, and of little worth there, since the real scheduler then scores only a sample of the nodes.

use std::sync::Arc;

use crate::nodes::cluster::{Binding, Cluster};
use crate::nodes::filtering::{self, ALL_STAGES, passes};
use crate::nodes::framework::{Cycle, State};
use crate::nodes::incoming_pod::IncomingPod;
use crate::nodes::node::Node;
use crate::nodes::plugins;
use crate::nodes::resident::{Identity, NewPod};

/// Remembers whose turn it is.
#[derive(Default)]
pub(super) struct Dealer {
    next_node: usize,
    /// Whether it has placed any pod.
    pub has_dealt: bool,
}

impl Dealer {
    /// Places pods that the scheduler cannot tell apart, until one finds no node. Returns the node of each before that.
    pub fn deal<'p>(&mut self, cluster: &mut Cluster, pods: impl Iterator<Item = &'p Arc<NewPod>>) -> Vec<usize> {
        let (mut kept, mut hosts) = (None, Vec::new());
        for pod in pods {
            let group = cluster.group_of(&pod.incoming.pod);
            let (cycle, None) = filtering::begin(cluster, &pod.incoming) else { break };
            let state = kept.get_or_insert_with(|| plugins::prepare_filters(&cycle));
            let Some(node) = first_fit(&cycle, state, self.next_node) else { break };
            let binding = Binding { node: node.index, reservations: plugins::reservations(&cycle, node) };
            let host = cluster.bind_as(Identity::New(Arc::clone(pod)), &pod.incoming.pod, binding);
            state.tallies.count(group, host, 1);
            (self.next_node, self.has_dealt) = (host + 1, true);
            hosts.push(host);
        }
        hosts
    }
}

/// Whether any node would take the pod as things stand.
pub(super) fn fits_somewhere(cluster: &Cluster, incoming: &IncomingPod) -> bool {
    let (cycle, None) = filtering::begin(cluster, incoming) else { return false };
    first_fit(&cycle, &mut plugins::prepare_filters(&cycle), 0).is_some()
}

/// The first node that passes every filter, searched from `start` and round to it again.
fn first_fit<'a>(cycle: &Cycle<'a>, state: &mut State, start: usize) -> Option<&'a Node<'a>> {
    let (nodes, requests) = (&cycle.cluster.nodes, &cycle.incoming.pod.requests);
    let (before, after) = nodes.split_at(start.min(nodes.len()));
    // On a full cluster most nodes fail this, which costs far less than the filters.
    let has_room = |node: &Node| {
        let fits = |asked: i64, offered: i64, used: i64| asked == 0 || asked <= offered - used;
        let (offered, used) = (&node.summary.allocatable, &node.requested);
        fits(requests.cpu, offered.cpu, used.cpu) && fits(requests.memory, offered.memory, used.memory)
    };
    after.iter().chain(before).find(|node| has_room(node) && passes(cycle, state, node, ALL_STAGES))
}
