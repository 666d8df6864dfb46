//! HorizontalPodAutoscalers.

use serde::Deserialize;

use crate::kubernetes::{AUTOSCALER, Metric, MetricReading, ObjectMeta, ObjectReference};
use crate::{Dependency, Meta, Model, Purpose, ResourceType, Scalar, Time};

/// A HorizontalPodAutoscaler.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Autoscaler {
    pub metadata: ObjectMeta,
    pub spec: AutoscalerSpec,
    pub status: AutoscalerStatus,
}

/// The workload that an autoscaler scales, and its bounds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoscalerSpec {
    pub scale_target_ref: ObjectReference,
    pub min_replicas: Option<i64>,
    pub max_replicas: Option<i64>,
    metrics: Vec<Metric>,
    /// Of `autoscaling/v1`.
    #[serde(rename = "targetCPUUtilizationPercentage")]
    target_cpu: Option<i64>,
    pub behavior: ScalingBehavior,
}

/// How fast an autoscaler may scale in each direction.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScalingBehavior {
    pub scale_up: Option<ScalingRules>,
    pub scale_down: Option<ScalingRules>,
}

/// The limits on scaling in one direction.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScalingRules {
    pub stabilization_window_seconds: Option<i64>,
    /// `Max`, `Min` or `Disabled`.
    pub select_policy: String,
    pub policies: Vec<ScalingPolicy>,
    pub tolerance: Scalar,
}

/// The largest change that is allowed in a period.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScalingPolicy {
    /// `Pods` or `Percent`.
    #[serde(rename = "type")]
    pub unit: String,
    pub value: i64,
    pub period_seconds: i64,
}

/// What an autoscaler last saw.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoscalerStatus {
    pub current_replicas: Option<i64>,
    pub desired_replicas: Option<i64>,
    pub last_scale_time: Time,
    current_metrics: Vec<Metric>,
    /// Of `autoscaling/v1`.
    #[serde(rename = "currentCPUUtilizationPercentage")]
    current_cpu: Option<i64>,
}

impl Autoscaler {
    /// Each metric that it watches. With none stated, the server gives it a target of 80% of the CPU requested.
    pub fn metrics(&self) -> Vec<MetricReading> {
        // `autoscaling/v1` keeps in annotations the metrics that it has no fields for.
        let all = |stated: &[Metric], annotation: &str, cpu: Option<i64>| {
            let kept = self.metadata.annotations.get(annotation).filter(|_| stated.is_empty());
            let kept: Vec<Metric> = kept.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
            stated.iter().cloned().chain(kept).chain(cpu.map(Metric::cpu)).collect::<Vec<_>>()
        };
        let Self { spec, status, .. } = self;
        let mut targets = all(&spec.metrics, "autoscaling.alpha.kubernetes.io/metrics", spec.target_cpu);
        if targets.is_empty() {
            targets.push(Metric::cpu(80));
        }
        let readings =
            all(&status.current_metrics, "autoscaling.alpha.kubernetes.io/current-metrics", status.current_cpu);
        targets.iter().enumerate().filter_map(|(position, target)| target.beside(&readings, position)).collect()
    }
}

impl Model for Autoscaler {
    const TYPE: ResourceType =
        ResourceType::new(AUTOSCALER, "autoscaling/v2", "horizontalpodautoscalers", "Autoscalers").short_name("hpa");
    type Summary = AutoscalerSpec;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let target = self.spec.scale_target_ref.owner();
        target.and_then(|it| Dependency::on(&it.kind, &it.name, Purpose::ScaleTarget)).into_iter().collect()
    }

    fn summary(self) -> AutoscalerSpec {
        self.spec
    }
}
