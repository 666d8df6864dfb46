//! The ends of connections that are not workloads: DNS, outside addresses, and pods that a snapshot does not hold.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::net::Ipv4Addr;
use std::sync::LazyLock;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use qd_model::kubernetes::{DeclaredPort, NAMESPACE_NAME_LABEL, NetworkPeer, PodNetwork, Protocol};
use qd_model::{Labels, Operator, Selector};

use super::endpoint::{Endpoint, Origin};
use super::network::{Doubt, Match, Network, Policy};
use super::ports::PortSet;

pub(super) const DNS_NAMESPACE: &str = "kube-system";

/// Where NodeLocal DNSCache listens by convention.
const NODE_CACHE: Ipv4Addr = Ipv4Addr::new(169, 254, 20, 10);

static USUAL_DNS_PORTS: LazyLock<PodNetwork> = LazyLock::new(|| {
    let port = |name: &str, protocol| DeclaredPort { name: name.into(), protocol, number: 53 };
    PodNetwork { ports: [port("dns", Protocol::Udp), port("dns-tcp", Protocol::Tcp)].into(), on_host: false }
});

/// Whether these are pods of the cluster's DNS server.
pub(super) fn is_dns(endpoint: &Endpoint) -> bool {
    match endpoint.namespace {
        DNS_NAMESPACE => matches!(endpoint.labels.get("k8s-app"), Some("kube-dns" | "coredns")),
        "openshift-dns" => endpoint.labels.get("dns.operator.openshift.io/daemonset-dns").is_some(),
        _ => false,
    }
}

/// The DNS servers that are not among `workloads`: the usual pods if it has none, and any cache on the nodes.
pub(super) fn other_dns(workloads: &[Endpoint]) -> Vec<Endpoint<'static>> {
    let usual = || {
        let words = format!("the usual DNS pods (k8s-app=kube-dns in {DNS_NAMESPACE})");
        let labels = Cow::Owned([("k8s-app", "kube-dns")].into_iter().collect());
        let bare = Endpoint::new(Origin::Supposed { words, namespace_labels: None }, DNS_NAMESPACE);
        Endpoint { labels, network: &USUAL_DNS_PORTS, ..bare }
    };
    let has_cache = workloads.iter().any(|it| it.labels.get("k8s-app") == Some("node-local-dns"));
    let cache = || Endpoint::outside(Ipv4Net::from(NODE_CACHE).into(), format!("the nodes' DNS cache at {NODE_CACHE}"));
    (!workloads.iter().any(is_dns)).then(usual).into_iter().chain(has_cache.then(cache)).collect()
}

/// The port on which a DNS server answers over one protocol.
pub(super) fn dns_port(server: &Endpoint, protocol: Protocol) -> PortSet {
    let declared = server.network.ports.iter().find(|port| &*port.name == "dns");
    PortSet::one(protocol, declared.map_or(53, |port| port.number))
}

/// The outside, split wherever one of these policies tells addresses apart. IPv6 counts once a policy names it.
pub(super) fn outside<'a>(policies: &[Policy]) -> Vec<Endpoint<'a>> {
    let mut ranges = BTreeSet::from([IpNet::V4(Ipv4Net::default())]);
    for peer in policies.iter().flat_map(|policy| policy.spec.peers()) {
        if let NetworkPeer::Addresses { cidr, except } = peer {
            ranges.extend(except.iter().chain([cidr]));
            ranges.extend(matches!(cidr, IpNet::V6(_)).then(|| IpNet::V6(Ipv6Net::default())));
        }
    }
    let class = |range: &IpNet| {
        let inner: Vec<_> = ranges.iter().filter(|other| *other != range && range.contains(*other)).copied().collect();
        let rest = if inner.is_empty() { "" } else { "other " };
        let words = match range {
            IpNet::V4(_) if range.prefix_len() == 0 => format!("{rest}outside addresses"),
            IpNet::V6(_) if range.prefix_len() == 0 => format!("{rest}IPv6 addresses"),
            _ if inner.is_empty() => range.to_string(),
            _ => format!("the rest of {range}"),
        };
        (IpNet::aggregate(&inner) != [*range]).then(|| Endpoint::outside(*range, words))
    };
    ranges.iter().filter_map(class).collect()
}

/// A pod without labels in a namespace without labels or policies.
pub(super) fn stranger() -> Endpoint<'static> {
    let words = "pods of other namespaces".to_owned();
    Endpoint::new(Origin::Supposed { words, namespace_labels: Some(Labels::default()) }, "")
}

/// A stand-in for each peer of these policies that takes in none of the `known` endpoints.
pub(super) fn stand_ins<'a>(network: &Network, policies: &[Policy<'a>], known: &[&Endpoint]) -> Vec<Endpoint<'a>> {
    let mut found: Vec<Endpoint> = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for policy in policies {
        let home = &*policy.entry.meta.namespace;
        for peer in policy.spec.peers().filter(|peer| seen.insert((home, *peer))) {
            let NetworkPeer::Pods { namespaces, pods } = peer else { continue };
            let matched = |endpoint: &Endpoint| network.matches(std::slice::from_ref(peer), home, endpoint);
            // A namespace whose labels are not known is no sign that the pods are there.
            let is_there = |endpoint: &Endpoint| {
                !matches!(
                    matched(endpoint),
                    Match::No | Match::Unlikely(Doubt::NamespaceMissing | Doubt::NamespaceUnread)
                )
            };
            if known.iter().copied().chain(&found).any(is_there) {
                continue;
            }
            let named = namespaces.as_ref().map_or(Some(home), |it| required(it, NAMESPACE_NAME_LABEL));
            let namespace_labels = namespaces.as_ref().filter(|_| named.is_none()).map(labels_for);
            let words = peer.to_string().replace("all pods", "pods").replace("this namespace", home);
            let bare = Endpoint::new(Origin::Supposed { words, namespace_labels }, named.unwrap_or_default());
            let stand_in = Endpoint { labels: Cow::Owned(labels_for(pods)), ..bare };
            found.extend((matched(&stand_in) != Match::No).then_some(stand_in));
        }
    }
    found
}

/// A value that a selector asks of a label.
fn required<'a>(selector: &'a Selector, key: &str) -> Option<&'a str> {
    let term = selector.0.iter().find(|term| &*term.key == key && term.operator == Operator::In)?;
    term.values.first().map(AsRef::as_ref)
}

/// The fewest labels that a selector matches, if any do.
fn labels_for(selector: &Selector) -> Labels {
    let wanted = selector.0.iter().filter(|term| matches!(term.operator, Operator::In | Operator::Exists));
    let keys: BTreeSet<&str> = wanted.map(|term| &*term.key).collect();
    keys.into_iter().map(|key| (key, required(selector, key).unwrap_or_default())).collect()
}
