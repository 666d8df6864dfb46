//! A node as preemption tries it out, with some of its pods taken off.

use super::filtering::passes;
use super::framework::{Cycle, Stage, State};
use super::node::Node;
use super::plugins::{Room, needs_only_room};

/// Pods are named by their positions among the real node's residents.
pub(super) struct Trial<'t, 'a> {
    cycle: &'t Cycle<'a>,
    node: &'t Node<'t>,
    stages: &'t [Stage],
    stand_in: StandIn<'t>,
}

enum StandIn<'t> {
    /// Preemption tries every pod on every node, and for most incoming pods three sums decide.
    Sums(Room),
    Copy(Box<Node<'t>>),
}

impl<'t, 'a> Trial<'t, 'a> {
    /// With all its pods on it. The incoming pod is to pass the filters of `stages`.
    pub fn new(cycle: &'t Cycle<'a>, state: &State, node: &'t Node<'t>, stages: &'t [Stage]) -> Self {
        let sums_decide = stages == [Stage::Room] && node.nominees.is_empty() && needs_only_room(cycle, state);
        let stand_in = if sums_decide { StandIn::Sums(Room::of(node)) } else { StandIn::Copy(Box::new(node.clone())) };
        Self { cycle, node, stages, stand_in }
    }

    /// Takes a pod off. Later positions must go first.
    pub fn take(&mut self, state: &mut State, position: usize) {
        self.take_from(state, position, position);
    }

    /// Puts a pod back, unless the incoming one would then no longer pass. Returns whether it did.
    pub fn put_back(&mut self, state: &mut State, position: usize) -> bool {
        let resident = &self.node.residents[position];
        let pod = &self.cycle.cluster.groups[resident.group].pod;
        let place = match &mut self.stand_in {
            StandIn::Sums(room) => {
                room.add(&pod.requests);
                position
            }
            StandIn::Copy(copy) => {
                copy.add(resident.clone(), pod);
                state.tallies.count(resident.group, copy.index, 1);
                copy.residents.len() - 1
            }
        };
        let stays = self.passes(state);
        if !stays {
            self.take_from(state, position, place);
        }
        stays
    }

    /// Whether the incoming pod passes with the pods that are on it now.
    pub fn passes(&self, state: &mut State) -> bool {
        match &self.stand_in {
            StandIn::Sums(room) => room.suffices(self.cycle, self.node),
            StandIn::Copy(copy) => passes(self.cycle, state, copy, self.stages),
        }
    }

    /// Counts a pod that is still off in the tallies again, as the trial ends.
    pub fn restore_tallies(&self, state: &mut State, position: usize) {
        if matches!(self.stand_in, StandIn::Copy(_)) {
            state.tallies.count(self.node.residents[position].group, self.node.index, 1);
        }
    }

    /// `place` is the pod's position on the copy.
    fn take_from(&mut self, state: &mut State, position: usize, place: usize) {
        let group = self.node.residents[position].group;
        let pod = &self.cycle.cluster.groups[group].pod;
        match &mut self.stand_in {
            StandIn::Sums(room) => room.take(&pod.requests),
            StandIn::Copy(copy) => {
                copy.take(place, pod);
                state.tallies.count(group, copy.index, -1);
            }
        }
    }
}
