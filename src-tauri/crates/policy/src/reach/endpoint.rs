//! One end of a connection: pods that no policy tells apart, or addresses outside the cluster.

use std::borrow::Cow;
use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;
use qd_model::kubernetes::{POD, Pod, PodNetwork, PodSummary};
use qd_model::{Cell, Entry, Key, Labels, Link};

static NO_PORTS: LazyLock<PodNetwork> = LazyLock::new(PodNetwork::default);

/// What an endpoint stands for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin<'a> {
    /// A pod, or the workload that its pods belong to.
    Object { kind: &'a str, name: &'a str },
    /// Pods that are not in the snapshot, such as those that a rule speaks of.
    Supposed {
        words: String,
        /// For a namespace that is known only by its labels.
        namespace_labels: Option<Labels>,
    },
    /// The addresses of a range, less those of any smaller range that a policy names.
    Outside { range: IpNet, words: String },
}

#[derive(Clone, Debug)]
pub(super) struct Endpoint<'a> {
    pub origin: Origin<'a>,
    /// Empty for the outside, and for a namespace that is known only by its labels.
    pub namespace: &'a str,
    pub labels: Cow<'a, Labels>,
    pub network: &'a PodNetwork,
    /// None for a template.
    pub pods: Vec<&'a PodSummary>,
    pub has_replicas: bool,
    /// What sets it apart from other pods of the same workload, where policies treat them differently.
    pub variant: String,
}

impl<'a> Endpoint<'a> {
    /// An endpoint with no labels, ports or pods.
    pub fn new(origin: Origin<'a>, namespace: &'a str) -> Self {
        let (labels, variant) = Default::default();
        Self { origin, namespace, labels, network: &NO_PORTS, pods: Vec::new(), has_replicas: false, variant }
    }

    /// A pod, or the template of a workload. `None` for any other kind.
    pub fn of(entry: &'a Entry) -> Option<Self> {
        let bare = Self::new(Origin::Object { kind: &entry.kind, name: &entry.meta.name }, &entry.meta.namespace);
        if let Some(pod) = entry.summary::<Pod>() {
            let labels = Cow::Borrowed(&entry.meta.labels);
            return Some(Self { labels, network: &pod.shape.network, pods: vec![pod], ..bare });
        }
        let workload = entry.workload()?;
        let labels = Cow::Borrowed(&workload.pod_labels);
        Some(Self { labels, network: &workload.network, has_replicas: workload.replicas > 1, ..bare })
    }

    pub fn outside(range: IpNet, words: String) -> Self {
        Self::new(Origin::Outside { range, words }, "")
    }

    pub fn address(address: IpAddr) -> Self {
        Self::outside(address.into(), address.to_string())
    }

    pub fn is_outside(&self) -> bool {
        matches!(self.origin, Origin::Outside { .. })
    }

    /// Whether it stands for pods of which only some labels are known, and no ports.
    pub fn is_stand_in(&self) -> bool {
        matches!(self.origin, Origin::Supposed { .. }) && self.network.ports.is_empty()
    }

    /// The namespace, kind and name of the pod or workload.
    pub fn object(&self) -> Option<(&'a str, &'a str, &'a str)> {
        let Origin::Object { kind, name } = self.origin else { return None };
        Some((self.namespace, kind, name))
    }

    /// Whether both are one and the same pod, as opposed to replicas of a workload.
    pub fn is_same_pod(&self, other: &Self) -> bool {
        self.object().is_some_and(|(_, kind, _)| kind == POD) && self.object() == other.object()
    }

    /// What it is called within its namespace.
    pub fn name(&self) -> String {
        match &self.origin {
            Origin::Object { name, .. } if self.variant.is_empty() => (*name).to_owned(),
            Origin::Object { name, .. } => format!("{name} ({})", self.variant),
            Origin::Supposed { words, .. } | Origin::Outside { words, .. } => words.clone(),
        }
    }

    /// What it is called anywhere: `shop/web`.
    pub fn title(&self) -> String {
        if self.object().is_some() { format!("{}/{}", self.namespace, self.name()) } else { self.name() }
    }

    pub fn link(&self) -> Option<Link> {
        self.object().map(|(namespace, kind, name)| Link { kind: kind.into(), key: Key::named(namespace, name) })
    }

    /// Its title, as a link where it is an object.
    pub fn cell(&self) -> Cell {
        self.link().map_or_else(|| Cell::text(self.title()), |link| Cell::link(self.title(), link.kind, link.key))
    }
}
