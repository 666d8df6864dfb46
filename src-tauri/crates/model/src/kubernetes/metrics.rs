//! What pods and nodes use, from the metrics API.

use serde::Deserialize;

use crate::kubernetes::{NODE_METRICS, ObjectMeta, POD_METRICS, Resources};
use crate::{Entry, Meta, Model, Pairs, ResourceType, Time};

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
    /// The reading in an entry of NodeMetrics or of PodMetrics.
    pub fn of(entry: &Entry) -> Option<&Self> {
        entry.summary::<NodeMetrics>().or_else(|| Some(&entry.summary::<PodMetrics>()?.total))
    }
    fn new(time: Time, usage: &Pairs) -> Self {
        let used = Resources::from(usage);
        Self { time: time.0.unwrap_or_default(), cpu: used.cpu, memory: used.memory }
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
        let each = self.containers.iter().map(|container| Reading::new(self.timestamp, &container.usage));
        Reading::total(each).unwrap_or_else(|| Reading::new(self.timestamp, &Pairs::default()))
    }
}

impl NodeMetrics {
    /// Its usage in millicores and bytes.
    pub fn reading(&self) -> Reading {
        Reading::new(self.timestamp, &self.usage)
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
            (container.name.as_str().into(), Reading::new(self.timestamp, &container.usage))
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
