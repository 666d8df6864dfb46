//! The open ports between many sources and many destinations.
//!
//! Endpoints that the rules treat alike form a class, and each pair of classes is decided once.

use std::hash::Hash;

use indexmap::IndexSet;
use qd_model::kubernetes::{DeclaredPort, Direction, NetworkPeer, NetworkRule, PortTarget};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::endpoint::{Endpoint, Origin};
use super::network::{Match, Network};
use super::ports::OpenPorts;

/// Numbers values from zero, giving equal ones the same number.
type Numbered<T> = IndexSet<T, FxBuildHasher>;

/// Equal for endpoints that are treated alike towards all of the other axis.
pub(super) type Class = (usize, usize);

/// Equal for pairs whose open ports are equal. The reverse need not hold.
pub(super) type Outcome = (usize, usize);

/// Sources by destinations. It does not know that a pod always reaches itself.
pub(super) struct Grid {
    egress: Side,
    ingress: Side,
}

impl Grid {
    /// Quickest where the endpoints of a namespace stand together.
    pub fn new(network: &Network, sources: &[&Endpoint], destinations: &[&Endpoint]) -> Self {
        Self {
            egress: Side::new(network, Direction::Egress, sources, destinations),
            ingress: Side::new(network, Direction::Ingress, destinations, sources),
        }
    }

    pub fn source_class(&self, source: usize) -> Class {
        (self.egress.owners.of[source], self.ingress.peers.of[source])
    }

    pub fn destination_class(&self, destination: usize) -> Class {
        (self.egress.peers.of[destination], self.ingress.owners.of[destination])
    }

    pub fn outcome(&self, source: usize, destination: usize) -> Outcome {
        (self.egress.outcome(source, destination), self.ingress.outcome(destination, source))
    }

    pub fn open_ports(&self, (egress, ingress): Outcome) -> OpenPorts {
        self.egress.outcomes[egress].intersection(&self.ingress.outcomes[ingress])
    }
}

/// One direction: what the policies of each owner allow it with each peer.
struct Side {
    owners: Classes,
    peers: Classes,
    /// For each class of owners, then each class of peers, a position in `outcomes`.
    table: Vec<usize>,
    outcomes: Numbered<OpenPorts>,
}

/// The class of each endpoint, and the first endpoint of each class.
struct Classes {
    of: Vec<usize>,
    firsts: Vec<usize>,
}

impl Classes {
    /// The classes of endpoints with these keys, and the key of each class.
    fn by<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> (Self, Numbered<K>) {
        let (mut classes, mut numbered) = (Self { of: Vec::new(), firsts: Vec::new() }, Numbered::default());
        for (position, key) in keys.enumerate() {
            let (class, is_new) = numbered.insert_full(key);
            classes.of.push(class);
            classes.firsts.extend(is_new.then_some(position));
        }
        (classes, numbered)
    }
}

impl Side {
    fn new(network: &Network, direction: Direction, owners: &[&Endpoint], peers: &[&Endpoint]) -> Self {
        let mut rules = Rules::new(network, peers);
        let mut of_policy = FxHashMap::default();
        let (owner_classes, owner_keys) = Classes::by(owners.iter().map(|owner| {
            let restriction = network.restriction(owner, direction);
            let mut own: Vec<usize> = Vec::new();
            for policy in &restriction.policies {
                own.extend(&*of_policy.entry(std::ptr::from_ref(policy.spec)).or_insert_with(|| {
                    let all = policy.spec.rules(direction).unwrap_or_default().iter();
                    all.filter_map(|rule| rules.number(rule, &policy.entry.meta.namespace)).collect::<Vec<_>>()
                }));
            }
            own.sort_unstable();
            own.dedup();
            let is_named = direction == Direction::Ingress && own.iter().any(|rule| rules.distinct[*rule].2);
            (restriction.isolation(owner), own, is_named.then(|| port_names(owner)))
        }));

        let mut memberships = vec![Vec::new(); peers.len()];
        for (audience, members) in rules.audiences.iter().enumerate() {
            members.iter().for_each(|(peer, matched)| memberships[*peer].push((audience, *matched)));
        }
        let is_named = direction == Direction::Egress && rules.distinct.iter().any(|rule| rule.2);
        let (peer_classes, peer_keys) = Classes::by(
            peers
                .iter()
                .zip(memberships)
                .map(|(peer, own)| (own, peer.network.on_host, is_named.then(|| port_names(peer)))),
        );

        let (mut table, mut outcomes) = (vec![0; owner_keys.len() * peer_keys.len()], Numbered::default());
        let (mut known, mut hits) = (FxHashMap::default(), Vec::new());
        for (peer_class, (own, is_on_host, peer_names)) in peer_keys.iter().enumerate() {
            let mut matches = vec![Match::No; rules.audiences.len()];
            own.iter().for_each(|(audience, matched)| matches[*audience] = *matched);
            for (owner_class, (isolation, own_rules, owner_names)) in owner_keys.iter().enumerate() {
                let matched = own_rules.iter().map(|rule| (*rule, matches[rules.distinct[*rule].0]));
                hits.clear();
                hits.extend(matched.filter(|(_, matched)| *matched != Match::No));
                let names = owner_names.or(*peer_names).filter(|_| hits.iter().any(|hit| rules.distinct[hit.0].2));
                let key = (*isolation, *is_on_host, names, hits.clone());
                table[owner_class * peer_keys.len() + peer_class] = *known.entry(key).or_insert_with(|| {
                    let destination = match direction {
                        Direction::Ingress => owners[owner_classes.firsts[owner_class]],
                        Direction::Egress => peers[peer_classes.firsts[peer_class]],
                    };
                    let ports = hits.iter().map(|(rule, matched)| (rules.distinct[*rule].1, *matched));
                    outcomes.insert_full(isolation.open_ports(ports, destination, *is_on_host)).0
                });
            }
        }
        Self { owners: owner_classes, peers: peer_classes, table, outcomes }
    }

    fn outcome(&self, owner: usize, peer: usize) -> usize {
        self.table[self.owners.of[owner] * self.peers.firsts.len() + self.peers.of[peer]]
    }
}

/// All that decides what a port's name means at a destination.
fn port_names<'a>(destination: &Endpoint<'a>) -> (&'a [DeclaredPort], bool) {
    (&destination.network.ports, matches!(destination.origin, Origin::Supposed { .. }))
}

/// The rules of one side, reduced to whom they take in and on which ports.
struct Rules<'a> {
    network: &'a Network<'a>,
    /// The peers by namespace, each run with the position of its first.
    runs: Vec<(usize, &'a [&'a Endpoint<'a>])>,
    /// Sets of peers, by position, that some rule takes in.
    audiences: Numbered<Vec<(usize, Match)>>,
    /// The audience of a list of peers in a namespace. `None` if it takes in nobody.
    audience_of: FxHashMap<(&'a [NetworkPeer], &'a str), Option<usize>>,
    /// Each rule's audience, its ports, and whether one of those is a name.
    distinct: Numbered<(usize, &'a [PortTarget], bool)>,
}

impl<'a> Rules<'a> {
    fn new(network: &'a Network<'a>, peers: &'a [&'a Endpoint<'a>]) -> Self {
        let mut next = 0;
        let runs =
            peers.chunk_by(|one, other| !one.namespace.is_empty() && one.namespace == other.namespace).map(|run| {
                next += run.len();
                (next - run.len(), run)
            });
        let (audiences, audience_of, distinct) = Default::default();
        Self { network, runs: runs.collect(), audiences, audience_of, distinct }
    }

    /// The rule's position in `distinct`, unless it takes in none of the peers.
    fn number(&mut self, rule: &'a NetworkRule, home: &'a str) -> Option<usize> {
        let Self { network, runs, audiences, audience_of, distinct } = self;
        let is_local = rule.peers.iter().any(|peer| matches!(peer, NetworkPeer::Pods { namespaces: None, .. }));
        let audience = audience_of.entry((&rule.peers, if is_local { home } else { "" })).or_insert_with(|| {
            let near = runs.iter().filter(|(_, run)| network.may_match_beside(&rule.peers, home, run[0]));
            let peers = near.flat_map(|(first, run)| (*first..).zip(*run));
            let matched = peers.map(|(position, peer)| (position, network.matches(&rule.peers, home, peer)));
            let members: Vec<_> = matched.filter(|(_, matched)| *matched != Match::No).collect();
            (!members.is_empty()).then(|| audiences.insert_full(members).0)
        });
        Some(distinct.insert_full(((*audience)?, &rule.ports, rule.names_a_port())).0)
    }
}
