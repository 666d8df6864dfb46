//! What scheduling needs to know of a pod.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Arc, LazyLock};

use crate::interner::{Interner, shared_text};
use crate::kubernetes::{NodeTerm, PodNetwork, PodStatus, PodTerm, QuotaShare, Resources, Spread, Taint, Toleration};
use crate::{Labels, Selector};

static SHAPES: LazyLock<Interner<PodShape>> = LazyLock::new(Interner::default);

/// The compact form in which the store keeps a pod.
#[derive(Clone, Debug, PartialEq)]
pub struct PodSummary {
    pub node: Option<Arc<str>>,
    /// Succeeded or failed: it no longer takes up room.
    pub finished: bool,
    pub ready: bool,
    /// When its kubelet took it on, in seconds since 1970; `u32::MAX` until then.
    pub started: u32,
    pub requests: Resources,
    pub shape: Arc<PodShape>,
    pub ipv4: Option<Ipv4Addr>,
    /// Boxed, since most pods have none.
    pub ipv6: Option<Box<Ipv6Addr>>,
}

/// What the replicas of a workload have in common. Equal shapes share one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct PodShape {
    pub namespace: Box<str>,
    pub labels: Labels,
    pub terminating: bool,
    pub quota: QuotaShare,
    /// The requests as scoring counts them: a container that states none counts as 100m and 200 MiB.
    pub scored_cpu: i64,
    pub scored_memory: i64,
    /// CPU and memory as scored while the pod looks for a node, when upstream overlooks pod-level requests.
    pub scored_on_arrival: (i64, i64),
    pub node_selector: Selector,
    pub required_nodes: Option<Vec<NodeTerm>>,
    pub preferred_nodes: Vec<(i64, NodeTerm)>,
    pub pod_terms: Vec<PodTerm>,
    pub spreads: Vec<Spread>,
    pub tolerations: Vec<Toleration>,
    pub host_ports: Vec<HostPort>,
    pub network: PodNetwork,
    /// One for each container.
    pub images: Vec<Box<str>>,
    pub claims: Vec<Box<str>>,
    pub disks: Vec<Disk>,
    pub gates: Vec<Box<str>>,
    /// Whether it has resource claims, for dynamic resource allocation.
    pub claims_devices: bool,
    /// `None` for the default scheduler.
    pub scheduler: Option<Box<str>>,
    pub priority: i64,
    /// False for a manifest that no server has admitted, whose priority is that of its class.
    pub states_priority: bool,
    pub never_preempts: bool,
    /// The node on which the scheduler is making room for a pending pod.
    pub nominated_node: Option<Box<str>>,
    /// Whether it is terminating because the scheduler evicted it.
    pub preempted: bool,
}

/// A port that a pod takes on its node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostPort {
    pub port: i64,
    pub protocol: Box<str>,
    /// `None` for every address.
    pub address: Option<Box<str>>,
}

/// A disk named in the pod itself, which two pods on one node may not both write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Disk {
    pub id: Box<str>,
    pub shareable: bool,
}

impl PodSummary {
    /// Shares its shape and its node's name with other pods that have equal ones.
    pub(super) fn shared(
        node: Option<&str>,
        finished: bool,
        ready: bool,
        started: Option<i64>,
        requests: Resources,
        shape: PodShape,
    ) -> Self {
        Self {
            node: node.map(shared_text),
            finished,
            ready,
            started: started.and_then(|seconds| seconds.try_into().ok()).unwrap_or(u32::MAX),
            requests,
            shape: SHAPES.share(shape),
            ipv4: None,
            ipv6: None,
        }
    }

    /// The pod with the addresses that its status reports.
    pub(super) fn with_addresses(mut self, status: &PodStatus) -> Self {
        for address in status.pod_ips.iter().map(|it| &it.ip).chain([&status.pod_ip]) {
            match address.parse() {
                Ok(IpAddr::V4(address)) => self.ipv4 = Some(address),
                Ok(IpAddr::V6(address)) => self.ipv6 = Some(address.into()),
                Err(_) => {}
            }
        }
        self
    }

    /// Its addresses: none before it starts, and at most one of each family.
    pub fn addresses(&self) -> impl Iterator<Item = IpAddr> + use<> {
        self.ipv4.map(IpAddr::V4).into_iter().chain(self.ipv6.as_deref().copied().map(IpAddr::V6))
    }
}

impl PodShape {
    /// Whether any of its tolerations matches the taint.
    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    }
}
