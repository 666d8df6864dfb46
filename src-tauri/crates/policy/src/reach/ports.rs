//! Sets of ports, and how sure it is that they are open.

use std::fmt;
use std::sync::LazyLock;

use qd_model::kubernetes::{DeclaredPort, PortTarget, Protocol};
use serde::Serialize;
use specta::Type;

/// Ports of any protocol, as sorted ranges that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct PortSet(Vec<(Protocol, u16, u16)>);

/// Every port of every protocol.
pub(super) static ALL_PORTS: LazyLock<PortSet> =
    LazyLock::new(|| Protocol::ALL.map(|protocol| (protocol, 1, u16::MAX)).into_iter().collect());

impl FromIterator<(Protocol, u16, u16)> for PortSet {
    fn from_iter<I: IntoIterator<Item = (Protocol, u16, u16)>>(ranges: I) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 == kept.0 && next.1 <= kept.2.saturating_add(1);
            if joins {
                kept.2 = kept.2.max(next.2);
            }
            joins
        });
        Self(ranges)
    }
}

impl PortSet {
    pub fn one(protocol: Protocol, number: u16) -> Self {
        Self(vec![(protocol, number, number)])
    }

    /// The ports that `targets` mean on a pod that declares these. A name that it does not declare means none.
    pub fn of(targets: &[PortTarget], declared: &[DeclaredPort]) -> Self {
        let mut ranges = Vec::new();
        for target in targets {
            match target {
                PortTarget::Range(protocol, first, last) => ranges.push((*protocol, *first, *last)),
                PortTarget::Named(protocol, name) => {
                    let named = declared.iter().filter(|port| port.protocol == *protocol && port.name == *name);
                    ranges.extend(named.map(|port| (port.protocol, port.number, port.number)));
                }
            }
        }
        ranges.into_iter().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, other: &Self) {
        if !self.covers(other) {
            *self = self.0.iter().chain(&other.0).copied().collect();
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.common(other).collect())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.common(other).next().is_some()
    }

    fn common(&self, other: &Self) -> impl Iterator<Item = (Protocol, u16, u16)> {
        self.0.iter().flat_map(|&(protocol, first, last)| {
            let start = other.0.partition_point(|range| (range.0, range.2) < (protocol, first));
            let touching = other.0[start..].iter().take_while(move |range| (range.0, range.1) <= (protocol, last));
            touching.map(move |range| (protocol, first.max(range.1), last.min(range.2)))
        })
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.common(self).eq(other.0.iter().copied())
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut gaps = Vec::new();
        for protocol in Protocol::ALL {
            let mut next = Some(1);
            for (_, first, last) in other.0.iter().filter(|range| range.0 == protocol) {
                gaps.extend(next.filter(|next| next < first).map(|next| (protocol, next, first - 1)));
                next = last.checked_add(1);
            }
            gaps.extend(next.map(|next| (protocol, next, u16::MAX)));
        }
        self.intersection(&Self(gaps))
    }
}

/// Reads "TCP 80, UDP 53" or "all ports but TCP 22".
impl fmt::Display for PortSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_RANGES: usize = 8;
        let listed = |set: &Self| {
            let ranges = set.0.iter().map(|&(protocol, first, last)| PortTarget::Range(protocol, first, last));
            let shown = ranges.take(MOST_RANGES).map(|range| range.to_string()).collect::<Vec<_>>().join(", ");
            match set.0.len().saturating_sub(MOST_RANGES) {
                0 => shown,
                more => format!("{shown} and {more} more"),
            }
        };
        let rest = ALL_PORTS.without(self);
        match (self.0.len(), rest.0.len()) {
            (0, _) => out.write_str("no port"),
            (_, 0) => out.write_str("all ports"),
            (own, others) if others < own => write!(out, "all ports but {}", listed(&rest)),
            _ => out.write_str(&listed(self)),
        }
    }
}

/// The open ports of a connection. Each set holds the one before it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct OpenPorts {
    /// Open with every plugin that enforces policies.
    pub certain: PortSet,
    /// Open with most plugins, and if what the folder does not say makes no difference.
    pub likely: PortSet,
    pub possible: PortSet,
    /// Whether the doubt comes from something that could not be read, so that `likely` is no better than a guess.
    pub is_unknown: bool,
}

impl OpenPorts {
    pub fn all() -> Self {
        Self { certain: ALL_PORTS.clone(), likely: ALL_PORTS.clone(), possible: ALL_PORTS.clone(), is_unknown: false }
    }

    /// What is open at both ends.
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            certain: self.certain.intersection(&other.certain),
            likely: self.likely.intersection(&other.likely),
            possible: self.possible.intersection(&other.possible),
            is_unknown: self.is_unknown || other.is_unknown,
        }
    }

    /// The answer for these ports.
    pub fn on(&self, asked: &PortSet) -> Reachability {
        if self.certain.covers(asked) {
            Reachability::Allowed
        } else if self.certain.overlaps(asked) {
            Reachability::Partly
        } else if !self.possible.overlaps(asked) {
            Reachability::Blocked
        } else if self.is_unknown {
            Reachability::Unknown
        } else if self.likely.overlaps(asked) {
            Reachability::ProbablyAllowed
        } else {
            Reachability::ProbablyBlocked
        }
    }
}

/// Whether connections get through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Reachability {
    Allowed,
    /// On some of the ports, or between some of the pods.
    Partly,
    /// It depends on the network plugin, or on something that a folder does not say.
    ProbablyAllowed,
    /// A policy is misshapen, or a list could not be read.
    Unknown,
    ProbablyBlocked,
    Blocked,
}

impl Reachability {
    /// The answer for two groups of connections together.
    pub(super) fn merge(self, other: Self) -> Self {
        use Reachability::*;
        match (self.min(other), self.max(other)) {
            (one, other) if one == other => one,
            (Allowed, ProbablyAllowed) => ProbablyAllowed,
            (Allowed | Partly, _) => Partly,
            (ProbablyBlocked, Blocked) => ProbablyBlocked,
            (ProbablyAllowed, ProbablyBlocked | Blocked) => ProbablyBlocked,
            _ => Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Protocol::{Tcp, Udp};

    #[test]
    fn ranges_join_and_split_at_their_edges() {
        let web: PortSet = [(Tcp, 81, 90), (Udp, 53, 53), (Tcp, 80, 80), (Tcp, 65535, 65535)].into_iter().collect();
        assert_eq!(web.to_string(), "TCP 80–90, TCP 65535, UDP 53");
        assert_eq!(web.without(&PortSet::one(Tcp, 85)).to_string(), "TCP 80–84, TCP 86–90, TCP 65535, UDP 53");
        assert_eq!(ALL_PORTS.without(&web).to_string(), "all ports but TCP 80–90, TCP 65535, UDP 53");
        assert_eq!(web.intersection(&[(Tcp, 90, 100), (Udp, 54, 80)].into_iter().collect()), PortSet::one(Tcp, 90));
        assert!(ALL_PORTS.covers(&web) && !web.covers(&PortSet::one(Udp, 80)) && web.without(&web).is_empty());
    }
}
