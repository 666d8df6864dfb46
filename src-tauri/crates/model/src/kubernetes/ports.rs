//! Ports as pods declare them, and as Services and network policies refer to them.

use std::fmt;

use crate::kubernetes::{ContainerPort, PodSpec};

/// The protocols that Kubernetes routes and filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Protocol {
    Tcp,
    Udp,
    Sctp,
}

impl Protocol {
    pub const ALL: [Self; 3] = [Self::Tcp, Self::Udp, Self::Sctp];

    /// A protocol as a manifest spells it. An absent one is TCP.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "" | "TCP" => Some(Self::Tcp),
            "UDP" => Some(Self::Udp),
            "SCTP" => Some(Self::Sctp),
            _ => None,
        }
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["TCP", "UDP", "SCTP"][*self as usize])
    }
}

/// Some ports of a destination.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PortTarget {
    /// From the first number to the last, both included.
    Range(Protocol, u16, u16),
    /// Whichever port the destination pod declares under this name.
    Named(Protocol, Box<str>),
}

impl PortTarget {
    /// Every port of one protocol.
    pub fn all_of(protocol: Protocol) -> Self {
        Self::Range(protocol, 1, u16::MAX)
    }
}

impl fmt::Display for PortTarget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Range(protocol, 1, u16::MAX) => write!(out, "all {protocol} ports"),
            Self::Range(protocol, first, last) if first == last => write!(out, "{protocol} {first}"),
            Self::Range(protocol, first, last) => write!(out, "{protocol} {first}–{last}"),
            Self::Named(protocol, name) => write!(out, "the {protocol} port named {name}"),
        }
    }
}

/// A port that one of a pod's containers declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DeclaredPort {
    /// Empty for a port without a name.
    pub name: Box<str>,
    pub protocol: Protocol,
    pub number: u16,
}

/// How a pod appears on the network, apart from its labels and addresses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PodNetwork {
    /// Those of its containers, then those of its sidecars.
    pub ports: Box<[DeclaredPort]>,
    /// Whether it shares its node's network.
    pub on_host: bool,
}

impl From<&PodSpec> for PodNetwork {
    fn from(spec: &PodSpec) -> Self {
        let declared = |port: &ContainerPort| {
            Some(DeclaredPort {
                name: port.name.as_str().into(),
                protocol: Protocol::named(&port.protocol)?,
                number: port.container_port?.try_into().ok().filter(|number| *number > 0)?,
            })
        };
        let sidecars = spec.init_containers.iter().filter(|container| container.is_sidecar());
        let ports = spec.containers.iter().chain(sidecars).flat_map(|container| &container.ports);
        Self { ports: ports.filter_map(declared).collect(), on_host: spec.host_network }
    }
}
