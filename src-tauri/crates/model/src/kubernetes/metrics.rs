//! What pods and nodes use, from the metrics API.

use serde::Deserialize;

use crate::kubernetes::{NODE_METRICS, ObjectMeta, POD_METRICS, Resources};
use crate::{Entry, Meta, Model, Pairs, Quantity, ResourceType, Time};

const API_VERSION: &str = "metrics.k8s.io/v1beta1";

/// What the pod of the same name uses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodMetrics {
    pub metadata: ObjectMeta,
    pub timestamp: Time,
    pub containers: Vec<ContainerMetrics>,
}

/// What one container uses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerMetrics {
    pub name: String,
    pub usage: Pairs,
}

/// What the node of the same name uses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeMetrics {
    pub metadata: ObjectMeta,
    pub timestamp: Time,
    pub usage: Pairs,
}

/// One measurement: seconds since 1970, millicores and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub time: i64,
    pub cpu: i64,
    pub memory: i64,
}

/// What a pod uses in all, and what each of its containers does.
#[derive(Debug)]
pub struct PodReading {
    pub total: Reading,
    pub containers: Box<[(Box<str>, Reading)]>,
}

impl Reading {
    /// The reading in an entry of NodeMetrics or of PodMetrics. A pod is listed with no containers when their counters
    /// went back, which is no reading of zero.
    pub fn of(entry: &Entry) -> Option<&Self> {
        let of_pod = || entry.summary::<PodMetrics>().filter(|pod| !pod.containers.is_empty()).map(|pod| &pod.total);
        entry.summary::<NodeMetrics>().or_else(of_pod)
    }

    /// CPU comes in billionths of a core. As in `kubectl top`, it is added up first and then rounded up.
    fn new<'a>(time: Time, usages: impl IntoIterator<Item = &'a Pairs> + Clone) -> Self {
        let sum = |name: &str| {
            let amounts = usages.clone().into_iter().filter_map(|usage| usage.quantity(name));
            Resources::amount(name, amounts.fold(Quantity::ZERO, |sum, amount| sum + amount))
        };
        Self { time: time.0.unwrap_or_default(), cpu: sum("cpu"), memory: sum("memory") }
    }

    /// The sum, with the time of the latest reading.
    pub fn total(readings: impl Iterator<Item = Self>) -> Option<Self> {
        readings.reduce(|a, b| Self {
            time: a.time.max(b.time),
            cpu: a.cpu.saturating_add(b.cpu),
            memory: a.memory.saturating_add(b.memory),
        })
    }
}

impl PodMetrics {
    /// The sum over its containers.
    pub fn reading(&self) -> Reading {
        Reading::new(self.timestamp, self.containers.iter().map(|container| &container.usage))
    }
}

impl NodeMetrics {
    /// Its usage in millicores and bytes.
    pub fn reading(&self) -> Reading {
        Reading::new(self.timestamp, [&self.usage])
    }
}

impl Model for PodMetrics {
    const TYPE: ResourceType = ResourceType::new(POD_METRICS, API_VERSION, "pods", "Pod metrics").verbs(&[]);
    type Summary = PodReading;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> PodReading {
        let each = |container: &ContainerMetrics| {
            (container.name.as_str().into(), Reading::new(self.timestamp, [&container.usage]))
        };
        PodReading { total: self.reading(), containers: self.containers.iter().map(each).collect() }
    }
}

impl Model for NodeMetrics {
    const TYPE: ResourceType =
        ResourceType::new(NODE_METRICS, API_VERSION, "nodes", "Node metrics").cluster_wide().verbs(&[]);
    type Summary = Reading;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Reading {
        self.reading()
    }
}
