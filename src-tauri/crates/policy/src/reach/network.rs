//! The policies and namespaces of a snapshot, and what a NetworkPolicy means.

use std::sync::LazyLock;

use ipnet::IpNet;
use qd_model::kubernetes::{
    Direction, NAMESPACE, NAMESPACE_NAME_LABEL, NETWORK_POLICY, NetworkPeer, NetworkPolicy, NetworkPolicySpec,
    NetworkRule, PortTarget,
};
use qd_model::{Availability, Cell, Entry, Incomplete, KindId, Labels, Note, NoteLevel, Selector, Snapshot};
use rustc_hash::FxHashMap;

use super::endpoint::{Endpoint, Origin};
use super::ports::{ALL_PORTS, OpenPorts, PortSet};
use super::workloads::LabelKeys;

/// Kinds that also allow or deny traffic, and are not modelled.
pub(super) const FOREIGN_KINDS: &[&str] = &[
    "AdminNetworkPolicy.policy.networking.k8s.io",
    "BaselineAdminNetworkPolicy.policy.networking.k8s.io",
    "ClusterNetworkPolicy.policy.networking.k8s.io",
    "CiliumNetworkPolicy.cilium.io",
    "CiliumClusterwideNetworkPolicy.cilium.io",
    "NetworkPolicy.crd.projectcalico.org",
    "GlobalNetworkPolicy.crd.projectcalico.org",
    "NetworkPolicy.projectcalico.org",
    "GlobalNetworkPolicy.projectcalico.org",
    "NetworkPolicy.crd.antrea.io",
    "ClusterNetworkPolicy.crd.antrea.io",
];

/// Where the address of a pod that has none yet may lie.
static PRIVATE_RANGES: LazyLock<[IpNet; 5]> = LazyLock::new(|| {
    ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"]
        .map(|range| range.parse().unwrap_or_default())
});

#[derive(Clone, Copy)]
pub(super) struct Policy<'a> {
    pub entry: &'a Entry,
    pub spec: &'a NetworkPolicySpec,
}

impl<'a> Policy<'a> {
    pub fn of(entry: &'a Entry) -> Option<Self> {
        Some(Self { entry, spec: entry.summary::<NetworkPolicy>()? })
    }

    pub fn selects(&self, endpoint: &Endpoint) -> bool {
        *self.entry.meta.namespace == *endpoint.namespace && self.spec.pod_selector.matches(&endpoint.labels)
    }

    pub fn cell(&self) -> Cell {
        Cell::link(self.entry.named_key().to_string(), NETWORK_POLICY, self.entry.key.clone())
    }
}

/// Whether a rule's peer takes in an endpoint, from the least to the most certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Match {
    No,
    Unlikely(Doubt),
    Likely(Doubt),
    Yes,
}

/// Why a match is not certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// Most plugins apply an ipBlock only to traffic from or to the outside.
    PodAddress,
    /// Most plugins see a pod on the host's network as its node.
    HostNetwork,
    /// The snapshot has no such Namespace object, so only the label with its name is known.
    NamespaceMissing,
    /// The list of namespaces could not be read.
    NamespaceUnread,
}

/// The policies that govern one direction of an endpoint.
#[derive(Default)]
pub(super) struct Restriction<'a> {
    pub policies: Vec<Policy<'a>>,
    /// Those that select it and cannot be read.
    pub flawed: Vec<Policy<'a>>,
    /// For a stand-in, those that would restrict it if it had labels that are not known.
    pub undecided: Vec<Policy<'a>>,
    /// Why its namespace may have other policies.
    pub gap: Option<Incomplete>,
}

/// What decides one side of a connection besides the rules that match.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Isolation {
    is_isolated: bool,
    is_unknown: bool,
    is_on_host: bool,
}

impl Restriction<'_> {
    pub fn isolation(&self, endpoint: &Endpoint) -> Isolation {
        let is_unknown = !self.flawed.is_empty() || !self.undecided.is_empty() || self.gap.is_some();
        Isolation { is_isolated: !self.policies.is_empty(), is_unknown, is_on_host: endpoint.network.on_host }
    }
}

impl Isolation {
    /// What one side allows, given the ports of each rule and how that rule matches the peer.
    pub fn open_ports<'r>(
        self,
        rules: impl Iterator<Item = (&'r [PortTarget], Match)>,
        destination: &Endpoint,
        is_peer_on_host: bool,
    ) -> OpenPorts {
        let mut open = OpenPorts { is_unknown: self.is_unknown, ..OpenPorts::default() };
        if !self.is_isolated {
            // Policies only add to each other, so one that is not known matters most where there is no other.
            let certain = if self.is_unknown { PortSet::default() } else { ALL_PORTS.clone() };
            return OpenPorts { certain, is_unknown: self.is_unknown, ..OpenPorts::all() };
        }
        for (targets, matched) in rules.filter(|(_, matched)| *matched != Match::No) {
            let ports = rule_ports(targets, destination);
            match matched {
                Match::Yes => open.certain.add(&ports),
                Match::Likely(_) => open.likely.add(&ports),
                Match::Unlikely(_) | Match::No => open.possible.add(&ports),
            }
            open.possible.add(&unresolved_ports(targets, destination));
            open.is_unknown |=
                matches!(matched, Match::Likely(Doubt::NamespaceUnread) | Match::Unlikely(Doubt::NamespaceUnread));
        }
        open.likely.add(if self.is_on_host { &ALL_PORTS } else { &open.certain });
        // Traffic between a pod and its own node is always allowed.
        open.possible.add(if self.is_unknown || is_peer_on_host { &ALL_PORTS } else { &open.likely });
        open
    }
}

/// The ports that a rule's list means at a destination.
pub(super) fn rule_ports(targets: &[PortTarget], destination: &Endpoint) -> PortSet {
    if targets.is_empty() { ALL_PORTS.clone() } else { PortSet::of(targets, &destination.network.ports) }
}

/// A port's name may mean any number on pods that are only supposed to exist.
pub(super) fn unresolved_ports(targets: &[PortTarget], destination: &Endpoint) -> PortSet {
    let named = targets.iter().filter_map(|target| match target {
        PortTarget::Named(protocol, _) if destination.is_stand_in() => Some((*protocol, 1, u16::MAX)),
        _ => None,
    });
    named.collect()
}

/// The policies and the namespaces' labels, by namespace.
pub(super) struct Network<'a> {
    pub snapshot: &'a Snapshot,
    policies: FxHashMap<&'a str, Vec<Policy<'a>>>,
    has_all_policies: bool,
    namespaces: FxHashMap<&'a str, &'a Labels>,
    /// Why a namespace's labels are not known.
    missing_namespace: Doubt,
}

impl<'a> Network<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let (mut has_all_policies, mut missing_namespace) = (true, Doubt::NamespaceMissing);
        let entries = snapshot.seen(NETWORK_POLICY).reporting(|_| has_all_policies = false);
        let mut policies: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for policy in entries.iter().filter_map(|entry| Policy::of(entry)) {
            policies.entry(&*policy.entry.meta.namespace).or_default().push(policy);
        }
        let namespaces = snapshot.seen(NAMESPACE).reporting(|_| missing_namespace = Doubt::NamespaceUnread);
        Self {
            snapshot,
            policies,
            has_all_policies,
            namespaces: namespaces.iter().map(|entry| (&*entry.meta.name, &entry.meta.labels)).collect(),
            missing_namespace,
        }
    }

    /// Every policy that has arrived, in no order.
    pub fn all_policies(&self) -> impl Iterator<Item = &Policy<'a>> {
        self.policies.values().flatten()
    }

    /// Those that have arrived of one namespace; see [`Self::gap_in`].
    pub fn policies_in(&self, namespace: &str) -> &[Policy<'a>] {
        self.policies.get(namespace).map_or(&[], Vec::as_slice)
    }

    /// Why a namespace may have other policies.
    pub fn gap_in(&self, namespace: &str) -> Option<Incomplete> {
        let is_whole = self.has_all_policies || namespace.is_empty();
        if is_whole { None } else { self.snapshot.list_covering(NETWORK_POLICY, namespace).err() }
    }

    /// The names of the Namespace objects, in no order.
    pub fn namespaces(&self) -> impl Iterator<Item = &'a str> {
        self.namespaces.keys().copied()
    }

    pub fn label_keys(&self) -> LabelKeys<'a> {
        let selectors = self.all_policies().flat_map(|policy| {
            let of_peers = policy.spec.peers().filter_map(|peer| match peer {
                NetworkPeer::Pods { pods, .. } => Some(pods),
                NetworkPeer::Addresses { .. } => None,
            });
            of_peers.chain([&policy.spec.pod_selector])
        });
        selectors.flat_map(|selector| &selector.0).map(|term| &*term.key).collect()
    }

    /// Whether any rule depends on a label of a namespace other than its name.
    pub fn selects_namespaces_by_label(&self) -> bool {
        self.all_policies().flat_map(|policy| policy.spec.peers()).any(|peer| match peer {
            NetworkPeer::Pods { namespaces: Some(it), .. } => {
                it.0.iter().any(|term| &*term.key != NAMESPACE_NAME_LABEL)
            }
            _ => false,
        })
    }

    pub fn restriction(&self, endpoint: &Endpoint, direction: Direction) -> Restriction<'a> {
        let mut restriction = Restriction { gap: self.gap_in(endpoint.namespace), ..Restriction::default() };
        for policy in self.policies_in(endpoint.namespace).iter().filter(|policy| policy.selects(endpoint)) {
            if policy.spec.flaw.is_some() {
                restriction.flawed.push(*policy);
            } else if policy.spec.rules(direction).is_some() {
                restriction.policies.push(*policy);
            }
        }
        if endpoint.is_stand_in() {
            let may_select = |policy: &&Policy| {
                let mut terms = policy.spec.pod_selector.0.iter();
                !policy.selects(endpoint)
                    && terms.all(|term| endpoint.labels.get(&term.key).is_none_or(|value| term.holds_for(Some(value))))
            };
            // A policy that allows everything changes nothing for pods that no other restricts.
            let matters = |policy: &&Policy| {
                let is_isolated = !restriction.policies.is_empty();
                policy.spec.rules(direction).is_some_and(|rules| match is_isolated {
                    true => !rules.is_empty(),
                    false => !rules.contains(&NetworkRule::default()),
                })
            };
            restriction.undecided =
                self.policies_in(endpoint.namespace).iter().filter(may_select).filter(matters).copied().collect();
        }
        restriction
    }

    /// Whether the peers of a rule, in a policy of the namespace `home`, take in an endpoint.
    pub fn matches(&self, peers: &[NetworkPeer], home: &str, endpoint: &Endpoint) -> Match {
        peers.iter().map(|peer| self.matches_peer(peer, home, endpoint)).max().unwrap_or(Match::Yes)
    }

    /// False if the peers take in no pod of this endpoint's namespace, whatever its labels.
    pub fn may_match_beside(&self, peers: &[NetworkPeer], home: &str, endpoint: &Endpoint) -> bool {
        let may_match = |peer: &NetworkPeer| match peer {
            NetworkPeer::Pods { namespaces, .. } => {
                self.in_namespaces(namespaces.as_ref(), home, endpoint) != Match::No
            }
            NetworkPeer::Addresses { .. } => true,
        };
        peers.is_empty() || peers.iter().any(may_match)
    }

    fn matches_peer(&self, peer: &NetworkPeer, home: &str, endpoint: &Endpoint) -> Match {
        match (peer, &endpoint.origin) {
            (NetworkPeer::Pods { .. }, Origin::Outside { .. }) => Match::No,
            (NetworkPeer::Pods { pods, .. }, _) if !pods.matches(&endpoint.labels) => Match::No,
            (NetworkPeer::Pods { namespaces, .. }, _) => {
                let at_most = if endpoint.network.on_host { Match::Unlikely(Doubt::HostNetwork) } else { Match::Yes };
                self.in_namespaces(namespaces.as_ref(), home, endpoint).min(at_most)
            }
            (NetworkPeer::Addresses { cidr, except }, origin) => {
                let holds = |range: &IpNet| cidr.contains(range) && !except.iter().any(|inner| inner.contains(range));
                if let Origin::Outside { range, .. } = origin {
                    return if holds(range) { Match::Yes } else { Match::No };
                }
                let mut addresses = endpoint.pods.iter().flat_map(|pod| pod.addresses()).peekable();
                let may_hold = match addresses.peek() {
                    Some(_) => addresses.any(|address| holds(&address.into())),
                    None => PRIVATE_RANGES.iter().any(|range| holds(range) || range.contains(cidr)),
                };
                match (may_hold, endpoint.network.on_host) {
                    (false, _) => Match::No,
                    (true, false) => Match::Unlikely(Doubt::PodAddress),
                    (true, true) => Match::Likely(Doubt::HostNetwork),
                }
            }
        }
    }

    fn in_namespaces(&self, selector: Option<&Selector>, home: &str, endpoint: &Endpoint) -> Match {
        let certain = |holds| if holds { Match::Yes } else { Match::No };
        let Some(selector) = selector else { return certain(home == endpoint.namespace) };
        let labels = || match &endpoint.origin {
            Origin::Supposed { namespace_labels: Some(labels), .. } => Some(labels),
            _ => self.namespaces.get(endpoint.namespace).copied(),
        };
        let terms = selector.0.iter().map(|term| {
            if &*term.key == NAMESPACE_NAME_LABEL {
                return certain(term.holds_for(Some(endpoint.namespace)));
            }
            match labels() {
                Some(labels) => certain(term.holds_for(labels.get(&term.key))),
                None if term.holds_for(None) => Match::Likely(self.missing_namespace),
                None => Match::Unlikely(self.missing_namespace),
            }
        });
        terms.min().unwrap_or(Match::Yes)
    }

    /// Whether a policy of another kind may govern the pods of this namespace.
    pub fn may_have_foreign_policy(&self, namespace: &str) -> bool {
        FOREIGN_KINDS.iter().any(|kind| {
            // A folder may lack the definitions, which would tell the scope.
            let found = match matches!(KindId::from(*kind).name(), "NetworkPolicy" | "CiliumNetworkPolicy") {
                true => self.snapshot.seen_covering(kind, namespace).any(|it| *it.meta.namespace == *namespace),
                false => self.snapshot.seen(kind).any(|_| true),
            };
            found.unwrap_or_else(|gap| gap.availability != Availability::Absent)
        })
    }

    /// Says which other kinds of policy the connection holds, or may hold.
    pub fn foreign_policies(&self) -> Option<Note> {
        let mut rows = Vec::new();
        for kind in FOREIGN_KINDS {
            let count = match self.snapshot.seen(kind).any(|_| true) {
                Ok(true) => self.snapshot.seen(kind).count().to_string(),
                Err(gap) if gap.availability != Availability::Absent => "Could not be listed".to_owned(),
                _ => continue,
            };
            let kind = KindId::from(*kind);
            rows.push([Cell::text(format!("{} ({})", kind.name(), kind.group())), Cell::text(count)]);
        }
        let text = "Other kinds of network policy are not modelled, and may allow or deny more.";
        (!rows.is_empty()).then(|| Note::new(NoteLevel::Unchecked, text).with_rows(rows))
    }
}

/// Goes with every answer.
pub(super) fn assumption() -> Note {
    Note::new(NoteLevel::Info, "This assumes a network plugin that enforces network policies.")
}
