//! What the kinds that run pods from a template have in common.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{ClaimSummary, Conditions, Pod, PodNetwork};
use crate::{Health, IntOrString, Labels, Selector, from_value};

/// The pod that a workload makes copies of.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct PodTemplate {
    pub pod: Pod,
    /// Covers every field, also those that the model leaves out.
    hash: u64,
}

impl From<Value> for PodTemplate {
    fn from(template: Value) -> Self {
        Self { pod: from_value(&template), hash: fingerprint(&template) }
    }
}

/// The order of keys and null fields make no difference.
fn fingerprint(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    match value {
        Value::Object(map) => {
            let mut fields: Vec<_> = map.iter().filter(|(_, field)| !field.is_null()).collect();
            fields.sort_by_key(|(key, _)| *key);
            fields.into_iter().for_each(|(key, field)| (key, fingerprint(field)).hash(&mut hasher));
        }
        Value::Array(items) => items.iter().for_each(|item| fingerprint(item).hash(&mut hasher)),
        scalar => scalar.hash(&mut hasher),
    }
    hasher.finish()
}

/// The status of a Deployment, a StatefulSet or a ReplicaSet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicaStatus {
    pub observed_generation: Option<i64>,
    pub replicas: i64,
    pub ready_replicas: i64,
    pub updated_replicas: i64,
    pub conditions: Conditions,
}

/// What a [`ReplicaStatus`] is judged against.
#[derive(Clone, Copy, Debug)]
pub struct ReplicaGoal {
    pub generation: Option<i64>,
    pub wanted: i64,
    pub paused: bool,
    /// Whether old pods stay until someone acts, so that they are no sign of a rollout under way.
    pub manual: bool,
}

impl ReplicaStatus {
    /// The workload's health, the word for it, and the problem if there is one.
    pub fn judge(&self, goal: ReplicaGoal) -> (Health, &'static str, Option<String>) {
        let (conditions, ready, wanted) = (&self.conditions, self.ready_replicas, goal.wanted);
        if let Some(stall) = conditions.holding("ReplicaFailure").or(conditions.failing("Progressing")) {
            return (Health::Failing, "Stalled", Some(stall.message.clone()));
        }
        let unseen = self.observed_generation < goal.generation;
        let updating = self.replicas != wanted || (self.updated_replicas < wanted && !goal.manual);
        let first_rollout = conditions.holding("Progressing").is_some_and(|it| it.reason != "NewReplicaSetAvailable");
        let shortfall = || Some(format!("{ready} of {wanted} replicas are ready"));
        match () {
            () if goal.paused => (Health::Neutral, "Paused", None),
            () if unseen || updating || (first_rollout && ready < wanted) => (Health::Working, "Progressing", None),
            () if wanted == 0 => (Health::Neutral, "Scaled to zero", None),
            () if ready == 0 => (Health::Failing, "Unavailable", shortfall()),
            () if ready < wanted => (Health::Warning, "Degraded", shortfall()),
            () => (Health::Healthy, "Available", None),
        }
    }
}

/// How a workload replaces its pods.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateStrategy {
    #[serde(rename = "type")]
    pub name: String,
    pub rolling_update: RollingUpdate,
}

/// The limits of a rolling update.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    pub max_surge: Option<IntOrString>,
    pub max_unavailable: Option<IntOrString>,
    /// Pods of a StatefulSet that are numbered below this are not updated.
    pub partition: i64,
}

impl UpdateStrategy {
    /// Whether a rolling update of `replicas` pods may stop none before it has started another. `defaults` are the
    /// kind's `maxSurge` and `maxUnavailable`, as percentages.
    pub(super) fn needs_surge(&self, replicas: i64, [surge, unavailable]: [i64; 2]) -> bool {
        let hundredths = |stated: &Option<IntOrString>, default: i64| match stated {
            Some(IntOrString::Int(count)) => count.saturating_mul(100),
            Some(IntOrString::String(text)) => replicas.saturating_mul(text.trim_end_matches('%').parse().unwrap_or(0)),
            None => replicas.saturating_mul(default),
        };
        let RollingUpdate { max_surge, max_unavailable, .. } = &self.rolling_update;
        matches!(&*self.name, "" | "RollingUpdate")
            && hundredths(max_surge, surge) > 0
            && hundredths(max_unavailable, unavailable) < 100
    }

    /// Whether old pods stay until someone acts.
    pub fn is_manual(&self) -> bool {
        self.name == "OnDelete" || self.rolling_update.partition > 0
    }
}

/// The labels that controllers add to those of a template.
pub const ADDED_LABELS: [&str; 4] = [
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
    "controller-revision-hash",
    "pod-template-hash",
];

/// What a workload will ask the API server to create.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkloadTemplate {
    pub pod: Pod,
    /// A StatefulSet's claim templates, by name.
    pub claims: Vec<(String, ClaimSummary)>,
    /// The number of a StatefulSet's first pod.
    pub first_ordinal: i64,
    /// Whether a rollout may stop no old pod until a new one runs.
    pub needs_surge: bool,
}

/// What previews and dashboards need to know of any workload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorkloadSummary {
    /// `None` selects no pod.
    pub selector: Option<Selector>,
    /// How many pods it runs at once. For a DaemonSet, as its status last said.
    pub replicas: i64,
    pub ready: i64,
    /// Equal for equal pod templates: a change of it replaces the pods.
    pub template_hash: u64,
    /// For a Deployment's ReplicaSet, the number of its revision.
    pub revision: Option<u32>,
    /// Whether the template sets `nodeName`, so that its pods never move.
    pub names_node: bool,
    /// Whether it is a Job that has completed or failed.
    pub has_ended: bool,
    /// Whether its pods stay as they are after a change to the template, until someone acts.
    pub rolls_by_hand: bool,
    /// The labels and the ports of the pods that it makes.
    pub pod_labels: Labels,
    pub network: PodNetwork,
    /// `None` where it will make no more pods, or where its owner has the same template.
    pub template: Option<Box<WorkloadTemplate>>,
}

impl WorkloadSummary {
    pub(super) fn with_template(mut self, edit: impl FnOnce(&mut WorkloadTemplate)) -> Self {
        self.template.as_deref_mut().map(edit);
        self
    }

    pub(super) fn without_template_if(self, is_redundant: bool) -> Self {
        Self { template: self.template.filter(|_| !is_redundant), ..self }
    }
    /// For a kind that replaces its pods when its template changes, unless it `is_held`.
    pub(super) fn rolling_unless(self, is_held: bool) -> Self {
        Self { rolls_by_hand: is_held, ..self }
    }

    pub(super) fn new(selector: Option<Selector>, template: &PodTemplate, replicas: i64, ready: i64) -> Self {
        Self {
            selector,
            replicas: replicas.clamp(0, i32::MAX.into()),
            ready,
            template_hash: template.hash,
            revision: None,
            names_node: !template.pod.spec.node_name.is_empty(),
            has_ended: false,
            rolls_by_hand: true,
            pod_labels: Labels::from(&template.pod.metadata.labels),
            network: PodNetwork::from(&template.pod.spec),
            template: Some(Box::new(WorkloadTemplate { pod: template.pod.clone(), ..WorkloadTemplate::default() })),
        }
    }
}
