//! Places pods one after another as kube-scheduler would, evicting others where it would.

use std::mem;
use std::sync::Arc;

use qd_model::kubernetes::PodShape;

use super::claims::{Claim, ClaimState};
use super::cluster::{Binding, Cluster};
use super::filtering::{self, ALL_STAGES, passes};
use super::framework::{Cycle, Stage, State};
use super::incoming_pod::IncomingPod;
use super::plugins;
use super::preemption::{self, Candidates, Chance, Choice};
use super::resident::{Identity, NewPod, Resident};
use super::shortlist::Shortlist;

/// How many nodes and pods a placer may look at, which takes in the order of a second. It keeps a preview from running
/// on for a replica count that no cluster holds, and being a count, it gives the same answer on every machine.
const MAX_EFFORT: usize = 10_000_000;

/// What placing one pod costs besides looking at nodes.
const EFFORT_PER_POD: usize = 60;

/// A pod that preemption takes off its node.
pub(super) struct Eviction<'s> {
    pub resident: Resident<'s>,
    pub node: usize,
    /// The budgets that this violates, as positions in `Cluster::disruptions`.
    pub violated: Vec<usize>,
}

/// The node that a pod got.
pub(super) struct Placed<'s> {
    pub node: usize,
    /// The pods that had to make room, the most important first.
    pub evicted: Vec<Eviction<'s>>,
}

/// Schedules pods on one cluster. It keeps its work while the pods are alike, so give it replicas in a row. The cluster
/// may be changed between calls.
#[derive(Default)]
pub(super) struct Placer {
    prepared: Option<Prepared>,
    effort: usize,
    /// Where chance had a part in any eviction so far.
    pub chance: Chance,
}

impl Placer {
    /// True once it has done as much as a preview may. It still answers, but the caller should stop and say so.
    pub fn is_exhausted(&self) -> bool {
        self.effort > MAX_EFFORT
    }

    /// Puts the pod on the best node, or else on the best one to evict pods from. `None` if it stays pending.
    pub fn place<'s>(&mut self, cluster: &mut Cluster<'s>, pod: &Arc<NewPod>) -> Option<Placed<'s>> {
        self.schedule(cluster, pod, None)
    }

    /// As [`Self::place`], for a DaemonSet's pod, which may go to one node only.
    pub fn place_on<'s>(&mut self, cluster: &mut Cluster<'s>, pod: &Arc<NewPod>, node: usize) -> Option<Placed<'s>> {
        self.schedule(cluster, pod, Some(node))
    }

    /// Fills every node at once if `count` copies of the pod would, since their order then makes no difference. Returns
    /// the node of each; none where the pods must be placed one by one.
    pub fn fill(&mut self, cluster: &mut Cluster, pod: &Arc<NewPod>, count: i64) -> Vec<usize> {
        let (cycle, None) = filtering::begin(cluster, &pod.incoming) else { return Vec::new() };
        let Prepared { state, shortlist, .. } = Prepared::for_pod(&mut self.prepared, &cycle, &mut self.effort);
        let is_reserved = cluster.nodes.iter().any(|node| !node.nominees.is_empty());
        if state.tallies.filters_its_copies() || !cycle.claims.is_empty() || is_reserved {
            return Vec::new();
        }
        let room = |node: usize| {
            let node = &cluster.nodes[node];
            let by_resource = pod.incoming.pod.requests.iter().map(|(resource, needed)| node.free(resource) / needed);
            by_resource.fold(node.summary.max_pods - node.pods, i64::min)
        };
        let rooms: Vec<_> = shortlist.nodes(&cycle, state).into_iter().map(|node| (node, room(node))).collect();
        let total = rooms.iter().map(|(_, room)| *room).fold(0, i64::saturating_add);
        if total > count || total as usize > MAX_EFFORT / 5 {
            return Vec::new();
        }
        let group = cluster.group_of(&pod.incoming.pod);
        state.tallies.adopt(group);
        self.effort += total as usize;
        let hosts: Vec<_> = rooms.into_iter().flat_map(|(node, room)| (0..room).map(move |_| node)).collect();
        for node in &hosts {
            cluster.put(Resident { identity: Identity::New(pod.clone()), group, started: u32::MAX }, *node);
        }
        hosts
    }

    fn schedule<'s>(
        &mut self,
        cluster: &mut Cluster<'s>,
        pod: &Arc<NewPod>,
        only: Option<usize>,
    ) -> Option<Placed<'s>> {
        let (cycle, None) = filtering::begin(cluster, &pod.incoming) else { return None };
        let prepared = Prepared::for_pod(&mut self.prepared, &cycle, &mut self.effort);
        self.effort += EFFORT_PER_POD + prepared.shortlist.classes();
        if let Some(leaving) = prepared.awaited_victims(&cycle, only) {
            let mut evicted = evict(cluster, leaving.node, &leaving.victims);
            let mut placed = self.schedule(cluster, pod, only)?;
            evicted.append(&mut placed.evicted);
            return Some(Placed { evicted, ..placed });
        }
        let Choice { node, victims, chance } = match prepared.free_node(&cycle, only) {
            Some(node) => Choice { node, victims: Vec::new(), chance: Chance::default() },
            None => prepared.preempt(&cycle, only, &mut self.effort)?,
        };
        self.chance = Chance { tied: self.chance.tied || chance.tied, sampled: self.chance.sampled || chance.sampled };
        let binding = Binding { node, reservations: plugins::reservations(&cycle, &cluster.nodes[node]) };
        let evicted = evict(cluster, node, &victims);
        cluster.bind_as(Identity::New(pod.clone()), &pod.incoming.pod, binding);
        prepared.state.tallies.adopt(cluster.group_of(&pod.incoming.pod));
        Some(Placed { node, evicted })
    }
}

/// Takes the residents at these positions off a node, and counts them against their budgets.
fn evict<'s>(cluster: &mut Cluster<'s>, node: usize, victims: &[usize]) -> Vec<Eviction<'s>> {
    let mut evicted = Vec::new();
    for position in victims {
        let resident = cluster.nodes[node].residents[*position].clone();
        let is_running = !cluster.groups[resident.group].pod.shape.terminating;
        let mut violated = cluster.budgets_of(resident.group).to_vec();
        violated.retain(|budget| is_running && cluster.disruptions.evict(*budget));
        evicted.push(Eviction { resident, node, violated });
    }
    let mut positions = victims.to_vec();
    positions.sort_unstable();
    positions.into_iter().rev().for_each(|position| drop(cluster.take(node, position)));
    evicted
}

/// All that the filters read of a claim. A new one is like that of the next replica, whatever its name.
#[derive(PartialEq)]
struct ClaimKey {
    name: Option<Box<str>>,
    is_unbound: bool,
}

/// The work that is kept from one replica to the next.
struct Prepared {
    pod: IncomingPod,
    claims: Vec<ClaimKey>,
    volumes_taken: usize,
    state: State,
    /// By node: whether it passes the filters of [`Stage::Node`].
    suits: Vec<bool>,
    shortlist: Shortlist,
    /// Made when a pod first finds no room.
    candidates: Option<Candidates>,
    /// How much of `Cluster::changes` has been taken into account.
    changes_seen: usize,
}

impl Prepared {
    /// Brings `kept` up to date, or replaces it if it is for another sort of pod.
    fn for_pod<'k>(kept: &'k mut Option<Self>, cycle: &Cycle, effort: &mut usize) -> &'k mut Self {
        let cluster = cycle.cluster;
        kept.take_if(|kept| !kept.serves(cycle));
        let prepared = kept.get_or_insert_with(|| {
            *effort += 2 * cluster.nodes.len() + cluster.groups.len();
            Self::new(cycle)
        });
        prepared.catch_up(cycle);
        prepared
    }

    fn new(cycle: &Cycle) -> Self {
        let (cluster, mut state) = (cycle.cluster, plugins::prepare(cycle));
        let suits: Vec<_> = cluster.nodes.iter().map(|node| passes(cycle, &mut state, node, &[Stage::Node])).collect();
        let mut shortlist = Shortlist::new(cluster.nodes.len());
        (0..suits.len()).filter(|node| suits[*node]).for_each(|node| shortlist.update(cycle, &mut state, node));
        Self {
            pod: cycle.incoming.clone(),
            claims: claim_keys(cycle),
            volumes_taken: cluster.storage.volumes_taken(),
            state,
            suits,
            shortlist,
            candidates: None,
            changes_seen: cluster.changes.len(),
        }
    }

    fn serves(&self, cycle: &Cycle) -> bool {
        let (own, other) = (&self.pod, cycle.incoming);
        let without_claims = |shape: &PodShape| PodShape { claims: Vec::new(), ..shape.clone() };
        self.state.tallies.groups() == cycle.cluster.groups.len()
            && (&own.pod.node, &own.pod.requests) == (&other.pod.node, &other.pod.requests)
            && own.controller_selector == other.controller_selector
            && (cycle.claims.is_empty() || self.volumes_taken == cycle.cluster.storage.volumes_taken())
            && self.claims == claim_keys(cycle)
            && (Arc::ptr_eq(&own.pod.shape, &other.pod.shape)
                || without_claims(&own.pod.shape) == without_claims(&other.pod.shape))
            && cycle.claims.iter().filter(|it| it.is_new).all(|it| own.new_claims.values().any(|own| own == it.summary))
    }

    fn catch_up(&mut self, cycle: &Cycle) {
        let changes = &cycle.cluster.changes[mem::replace(&mut self.changes_seen, cycle.cluster.changes.len())..];
        for same_node in changes.chunk_by(|one, other| one.node == other.node) {
            same_node.iter().for_each(|change| self.state.tallies.count(change.group, change.node, change.pods));
            let node = same_node[0].node;
            if self.suits[node] {
                self.shortlist.update(cycle, &mut self.state, node);
                self.candidates.iter_mut().for_each(|candidates| candidates.forget(node));
            }
        }
    }

    /// A node that takes the pod as it is. The scheduler tries a nominated node before all others.
    fn free_node(&mut self, cycle: &Cycle, only: Option<usize>) -> Option<usize> {
        let preferred = only.or(cycle.cluster.nominated_node(&cycle.incoming.pod));
        match preferred.filter(|node| passes(cycle, &mut self.state, &cycle.cluster.nodes[*node], ALL_STAGES)) {
            None if only.is_none() => self.shortlist.best(cycle, &mut self.state),
            node => node,
        }
    }

    /// For a pod that has already preempted and still has no room: its victims that have yet to stop. It evicts no
    /// others until they have.
    fn awaited_victims(&mut self, cycle: &Cycle, only: Option<usize>) -> Option<Choice> {
        let cluster = cycle.cluster;
        let node = &cluster.nodes[cluster.nominated_node(&cycle.incoming.pod)?];
        let groups = node.residents.iter().map(|resident| &cluster.groups[resident.group]).enumerate();
        let leaving = groups.filter(|(_, group)| group.pod.shape.preempted && group.priority < self.state.priority);
        let victims: Vec<_> = leaving.map(|(position, _)| position).collect();
        let waits = !victims.is_empty()
            && self.free_node(cycle, only).is_none()
            && filtering::verdict(cycle, &mut self.state, node, ALL_STAGES).is_resolvable(node);
        waits.then_some(Choice { node: node.index, victims, chance: Chance::default() })
    }

    fn preempt(&mut self, cycle: &Cycle, only: Option<usize>, effort: &mut usize) -> Option<Choice> {
        let Self { state, suits, candidates, .. } = self;
        if !state.may_preempt {
            return None;
        }
        if let Some(node) = only {
            return preemption::on_node(cycle, state, &cycle.cluster.nodes[node]);
        }
        let suitable = || (0..suits.len()).filter(|node| suits[*node]).collect();
        candidates
            .get_or_insert_with(|| Candidates::new(cycle.cluster, state.priority, suitable()))
            .choose(cycle, state, effort)
    }
}

fn claim_keys(cycle: &Cycle) -> Vec<ClaimKey> {
    let key = |claim: &Claim| {
        let is_unbound = matches!(claim.state, ClaimState::WaitForFirstConsumer(..) | ClaimState::Immediate(_));
        ClaimKey { name: (!claim.is_new || !is_unbound).then(|| claim.name.into()), is_unbound }
    };
    cycle.claims.iter().map(key).collect()
}
