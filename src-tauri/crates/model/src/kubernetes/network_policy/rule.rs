//! The rules of a NetworkPolicy, and how they read in words.

use std::fmt;

use ipnet::IpNet;

use crate::kubernetes::PortTarget;
use crate::{Operator, Selector};

/// The label that the API server gives every namespace, with its name as the value.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Allows connections with any of its peers on any of its ports.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetworkRule {
    /// With none, every pod and every address.
    pub peers: Vec<NetworkPeer>,
    /// With none, every port of every protocol.
    pub ports: Vec<PortTarget>,
}

/// The other end of the connections that a rule allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NetworkPeer {
    Pods {
        /// `None` for the policy's own namespace.
        namespaces: Option<Selector>,
        pods: Selector,
    },
    Addresses {
        cidr: IpNet,
        except: Vec<IpNet>,
    },
}

impl NetworkRule {
    /// Whom it allows: "pods with app=web in this namespace; 10.0.0.0/8".
    pub fn peers_in_words(&self) -> String {
        listed(&self.peers, "; ", "anywhere")
    }

    /// The ports that it allows: "TCP 80, UDP 53".
    pub fn ports_in_words(&self) -> String {
        listed(&self.ports, ", ", "all ports")
    }

    /// Whether a port is given by name, so that its number depends on the destination.
    pub fn names_a_port(&self) -> bool {
        self.ports.iter().any(|port| matches!(port, PortTarget::Named(..)))
    }
}

fn listed(items: &[impl ToString], separator: &str, if_none: &str) -> String {
    if items.is_empty() {
        return if_none.to_owned();
    }
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for NetworkPeer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (namespaces, pods) = match self {
            Self::Addresses { cidr, except } if except.is_empty() => return write!(out, "{cidr}"),
            Self::Addresses { cidr, except } => return write!(out, "{cidr} except {}", listed(except, ", ", "")),
            Self::Pods { namespaces, pods } => (namespaces, pods),
        };
        if pods.is_empty() { write!(out, "all pods") } else { write!(out, "pods with {pods}") }?;
        let Some(namespaces) = namespaces else { return write!(out, " in this namespace") };
        match &*namespaces.0 {
            [] => write!(out, " in any namespace"),
            [only] if &*only.key == NAMESPACE_NAME_LABEL && only.operator == Operator::In => {
                write!(out, " in {}", only.values.join(" or "))
            }
            _ => write!(out, " in namespaces with {namespaces}"),
        }
    }
}
