//! The metrics that an autoscaler watches, in the shapes of every version of its API.

use serde::Deserialize;

use crate::kubernetes::{LocalReference, ObjectReference};
use crate::{Scalar, Stated};

/// One entry of `spec.metrics` or `status.currentMetrics`. Only one of its fields is set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metric {
    resource: Option<MetricSource>,
    container_resource: Option<MetricSource>,
    pods: Option<MetricSource>,
    object: Option<MetricSource>,
    external: Option<MetricSource>,
}

/// A metric's name with its target or its reading. The fields from `metric_name` on are those of `v2beta1`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MetricSource {
    name: String,
    container: String,
    metric: LocalReference,
    described_object: ObjectReference,
    target: MetricAmounts,
    current: MetricAmounts,
    metric_name: String,
    target_average_utilization: Option<i64>,
    target_average_value: Scalar,
    target_value: Scalar,
    current_average_utilization: Option<i64>,
    current_average_value: Scalar,
    current_value: Scalar,
    average_value: Scalar,
}

/// A target or a reading, in each of the three measures.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MetricAmounts {
    average_utilization: Option<i64>,
    average_value: Scalar,
    value: Scalar,
}

/// A metric's last reading beside its target.
#[derive(Clone, Debug, PartialEq)]
pub struct MetricReading {
    /// Such as `cpu`, `app/memory` for one container's, or `queue_length`.
    pub name: String,
    pub current: Option<String>,
    pub target: Option<String>,
    /// Whether a metric of something other than the pods is divided by their number.
    pub is_averaged: bool,
    /// What is measured: `Pods`, `Ingress main` or `External`.
    pub measured_on: String,
}

impl Metric {
    /// The one metric that `autoscaling/v1` has fields for, as a target and as a reading.
    pub(super) fn cpu(percent: i64) -> Self {
        let target = MetricAmounts { average_utilization: Some(percent), ..MetricAmounts::default() };
        let source = MetricSource { name: "cpu".into(), current: target.clone(), target, ..MetricSource::default() };
        Self { resource: Some(source), ..Self::default() }
    }

    /// This target beside its reading. The controller reports in the order of the targets, but just after an edit the
    /// reading at `position` may be that of another metric.
    pub(super) fn beside(&self, readings: &[Self], position: usize) -> Option<MetricReading> {
        let (metric_type, source) = self.source()?;
        let (name, target) = (source.name(), source.target());
        let candidates = readings.get(position).into_iter().chain(readings.iter().take(MOST_SEARCHED));
        let reading = candidates.filter_map(Self::source).find(|(own, it)| *own == metric_type && it.name() == name);
        let measure = target.iter().position(Option::is_some);
        Some(MetricReading {
            name,
            current: reading.zip(measure).and_then(|((_, reading), measure)| reading.current()[measure].clone()),
            is_averaged: target[0].is_some() && (self.object.is_some() || self.external.is_some()),
            target: target.into_iter().flatten().next(),
            measured_on: match (&self.object, &self.external) {
                (Some(MetricSource { described_object: it, .. }), _) => format!("{} {}", it.kind, it.name),
                (None, Some(_)) => "External".to_owned(),
                (None, None) => "Pods".to_owned(),
            },
        })
    }

    fn source(&self) -> Option<(usize, &MetricSource)> {
        let sources = [&self.resource, &self.container_resource, &self.pods, &self.object, &self.external];
        sources.into_iter().enumerate().find_map(|(metric_type, source)| Some((metric_type, source.as_ref()?)))
    }
}

/// How many readings are searched for one that is out of place, which keeps a long list linear.
const MOST_SEARCHED: usize = 32;

/// An average value, a utilisation and a value. Of those that a target states, the first counts.
type Measures = [Option<String>; 3];

impl MetricSource {
    fn name(&self) -> String {
        let name = self.name.stated().or(self.metric.name.stated()).unwrap_or(&self.metric_name);
        self.container.stated().map_or_else(|| name.to_owned(), |container| format!("{container}/{name}"))
    }

    fn target(&self) -> Measures {
        self.measures(&self.target, &self.target_average_value, self.target_average_utilization, &self.target_value)
    }

    fn current(&self) -> Measures {
        self.measures(&self.current, &self.current_average_value, self.current_average_utilization, &self.current_value)
    }

    /// Those of `amounts`, or else those in the fields of `v2beta1`.
    fn measures(&self, amounts: &MetricAmounts, average: &str, utilization: Option<i64>, value: &str) -> Measures {
        [
            amounts.average_value.stated().or(average.stated()).or(self.average_value.stated()).map(str::to_owned),
            amounts.average_utilization.or(utilization).map(|percent| format!("{percent}%")),
            amounts.value.stated().or(value.stated()).map(str::to_owned),
        ]
    }
}
