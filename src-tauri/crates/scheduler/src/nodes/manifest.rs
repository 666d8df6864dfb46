//! Reads what a preview needs from the manifest of a pod or of any kind of workload.

use qd_model::kubernetes::*;
use qd_model::{IntOrString, Model, Object, from_value};

/// The fields of a pod or a workload that affect placement, in one form for all kinds.
#[derive(Clone)]
pub(super) struct WorkloadManifest {
    pub metadata: ObjectMeta,
    /// The pod itself, or the workload's pod template.
    pub pod: Pod,
    pub summary: WorkloadSummary,
    /// `None` for a workload that stops all old pods before it starts new ones.
    pub rolling_update: Option<RollingUpdateLimits>,
    pub stateful_set: Option<StatefulSetSpec>,
    /// True for a pod that has a node, and for a pod or Job that has finished.
    pub needs_no_placement: bool,
}

impl WorkloadManifest {
    /// `None` for a kind that runs no pods.
    pub fn read(Object { kind, value, .. }: &Object) -> Option<Self> {
        Some(match &**kind {
            POD => {
                let pod: Pod = from_value(value);
                let summary = WorkloadSummary { replicas: 1, ..WorkloadSummary::default() };
                let needs_no_placement = !pod.spec.node_name.is_empty() || pod.status.is_finished();
                Self {
                    metadata: pod.metadata.clone(),
                    pod,
                    summary,
                    rolling_update: None,
                    stateful_set: None,
                    needs_no_placement,
                }
            }
            DEPLOYMENT => {
                let deployment: Deployment = from_value(value);
                let Deployment { metadata, spec, .. } = deployment.clone();
                let manifest = Self::new(metadata, spec.template, deployment.summary());
                let quarter = || IntOrString::String("25%".to_owned());
                Self {
                    rolling_update: RollingUpdateLimits::of(
                        spec.strategy,
                        [quarter(), quarter()],
                        manifest.summary.replicas,
                    ),
                    ..manifest
                }
            }
            DAEMON_SET => {
                let set: DaemonSet = from_value(value);
                let DaemonSet { metadata, spec, .. } = set.clone();
                let manifest = Self::new(metadata, spec.template, set.summary());
                Self {
                    rolling_update: RollingUpdateLimits::of(
                        spec.update_strategy,
                        [0, 1].map(IntOrString::Int),
                        manifest.summary.replicas,
                    ),
                    ..manifest
                }
            }
            STATEFUL_SET => {
                let set: StatefulSet = from_value(value);
                Self {
                    stateful_set: Some(set.spec.clone()),
                    rolling_update: (!set.spec.update_strategy.is_manual())
                        .then_some(RollingUpdateLimits { surge: 0, unavailable: 1 }),
                    ..Self::new(set.metadata.clone(), set.spec.template.clone(), set.summary())
                }
            }
            REPLICA_SET => {
                let set: ReplicaSet = from_value(value);
                Self::new(set.metadata.clone(), set.spec.template.clone(), set.summary())
            }
            REPLICATION_CONTROLLER => {
                let controller: ReplicationController = from_value(value);
                Self::new(controller.metadata.clone(), controller.spec.template.clone(), controller.summary())
            }
            JOB => {
                let job: Job = from_value(value);
                Self {
                    needs_no_placement: job.status.completion_time.0.is_some(),
                    ..Self::new(job.metadata.clone(), job.spec.template.clone(), job.summary())
                }
            }
            CRON_JOB => {
                let cron_job: CronJob = from_value(value);
                Self::new(
                    cron_job.metadata.clone(),
                    cron_job.spec.job_template.spec.template.clone(),
                    cron_job.summary(),
                )
            }
            _ => return None,
        })
    }

    fn new(metadata: ObjectMeta, template: PodTemplate, summary: WorkloadSummary) -> Self {
        Self {
            metadata,
            pod: template.pod,
            summary,
            rolling_update: None,
            stateful_set: None,
            needs_no_placement: false,
        }
    }
}

/// How far a rolling update may go above and below the wanted number of pods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RollingUpdateLimits {
    pub surge: i64,
    pub unavailable: i64,
}

impl RollingUpdateLimits {
    /// Reads an update strategy, with `[surge, unavailable]` as the kind's defaults. `None` if it does not roll.
    fn of(strategy: UpdateStrategy, [surge, unavailable]: [IntOrString; 2], replicas: i64) -> Option<Self> {
        let surge = resolve_int_or_percent(strategy.rolling_update.max_surge.unwrap_or(surge), replicas, 99)?;
        let unavailable =
            resolve_int_or_percent(strategy.rolling_update.max_unavailable.unwrap_or(unavailable), replicas, 0)?;
        // Where percentages round both down to nothing, the controller still stops one pod at a time.
        let unavailable = unavailable.max(i64::from(surge == 0));
        matches!(&*strategy.name, "" | "RollingUpdate").then_some(Self { surge, unavailable })
    }
}

/// Resolves a count or a percentage of `whole`. A `rounding` of 99 rounds a percentage up, and 0 rounds it down.
fn resolve_int_or_percent(amount: IntOrString, whole: i64, rounding: i64) -> Option<i64> {
    match amount {
        IntOrString::Int(count) => Some(count.clamp(0, i32::MAX.into())),
        IntOrString::String(text) => {
            Some((i64::from(text.strip_suffix('%')?.parse::<u16>().ok()?) * whole + rounding) / 100)
        }
    }
}
