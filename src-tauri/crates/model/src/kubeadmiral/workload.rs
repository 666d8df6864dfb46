//! Any object, as the fleet's scheduler sees it.

use qd_manifest::Json;
use serde_json::Value;

use super::annotations::{self, Overrides};
use super::{CLUSTER_POLICY, POLICY, Resource, TypeConfig, type_id};
use crate::kubernetes::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, POD, REPLICA_SET, STATEFUL_SET};
use crate::{KindId, Labels, Quantity};

/// What one pod asks for, indexed by [`Resource`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Requests {
    pub counted: [Option<i64>; 6],
    /// The largest limit of an init container that states no request. The scheduler overlooks it.
    pub init_limits: [Option<i64>; 6],
}

/// What lies at a type's replica path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replicas {
    Absent,
    Count(i64),
    NotAnInteger,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub kind: KindId,
    pub type_id: String,
    /// `default` where none is stated. It means nothing if the type is cluster-wide.
    pub namespace: String,
    pub name: String,
    pub labels: Labels,
    pub overrides: Overrides,
    /// The reason, where the kind should have a pod spec and it cannot be read.
    pub requests: Result<Requests, String>,
    /// The object's maps and numbers, in which a type config's replica path is looked up.
    outline: Value,
}

impl Workload {
    pub fn read(object: &Value) -> Self {
        let kind = KindId::stated_by(object).unwrap_or_default();
        let fields = object.entries("").filter(|(key, _)| !["metadata", "status"].contains(key));
        let mut workload = Self {
            type_id: type_id(object.text("apiVersion"), object.text("kind")),
            namespace: object.stated("metadata.namespace").unwrap_or("default").to_owned(),
            name: object.text("metadata.name").to_owned(),
            labels: Labels::from_json(object.at("metadata.labels")),
            overrides: Overrides::read(object.at("metadata.annotations")),
            requests: pod_spec_path(&kind).map_or(Ok(Requests::default()), |path| requests(object, path)),
            outline: fields.map(|(key, value)| (key, outline(value))).collect(),
            kind,
        };
        if [DEPLOYMENT, STATEFUL_SET, REPLICA_SET].contains(&&*workload.kind) && !object.has("spec.replicas") {
            workload.set_replicas("spec.replicas", 1);
        }
        workload
    }

    /// The kind and name of the policy that applies.
    pub fn policy(&self, namespaced: bool) -> Option<(&'static str, &str)> {
        let own = self.labels.get(annotations::POLICY_LABEL).filter(|_| namespaced).map(|name| (POLICY, name));
        own.or_else(|| self.labels.get(annotations::CLUSTER_POLICY_LABEL).map(|name| (CLUSTER_POLICY, name)))
    }

    pub fn replicas(&self, path: &str) -> Replicas {
        let mut value = &self.outline;
        for key in path.split('.') {
            if !value.is_object() && !value.is_null() {
                return Replicas::NotAnInteger;
            }
            value = &value[key];
        }
        if value.is_null() { Replicas::Absent } else { value.as_i64().map_or(Replicas::NotAnInteger, Replicas::Count) }
    }

    /// The replicas of a whole copy, for a kind that has any.
    pub fn own_replicas(&self, config: &TypeConfig) -> Option<i64> {
        if let Replicas::Count(count) = self.replicas(config.count_path()) { Some(count) } else { None }
    }

    pub fn is_same_object(&self, other: &Self) -> bool {
        (&self.kind, &self.namespace, &self.name) == (&other.kind, &other.namespace, &other.name)
    }

    /// Does nothing where the path leads through something other than a map.
    pub fn set_replicas(&mut self, path: &str, count: i64) {
        let mut value = &mut self.outline;
        for key in path.split('.') {
            if !value.is_object() && !value.is_null() {
                return;
            }
            value = &mut value[key];
        }
        *value = count.into();
    }
}

pub fn names_policy(labels: &Labels) -> bool {
    labels.iter().any(|(key, _)| key == annotations::POLICY_LABEL || key == annotations::CLUSTER_POLICY_LABEL)
}

/// Texts and lists become `false`, so that no secret is kept.
fn outline(value: &Value) -> Value {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key, outline(value))).collect(),
        Value::Null | Value::Number(_) => value.clone(),
        _ => false.into(),
    }
}

pub fn pod_spec_path(kind: &str) -> Option<&'static str> {
    match kind {
        DEPLOYMENT | STATEFUL_SET | DAEMON_SET | JOB => Some("spec.template.spec"),
        CRON_JOB => Some("spec.jobTemplate.spec.template.spec"),
        POD => Some("spec"),
        _ => None,
    }
}

fn requests(object: &Value, path: &str) -> Result<Requests, String> {
    let pod =
        Some(object.at(path)).filter(|pod| pod.is_object()).ok_or_else(|| format!("It has no pod spec at {path}"))?;
    let mut all = Requests::default();
    for resource in Resource::ALL {
        let stated = |holder: &Value, list: &str| match &holder.at(list)[resource.name()] {
            Value::Null => Ok(None),
            amount => Quantity::from_json(amount).map(Some).map_err(|error| error.to_string()),
        };
        let add = |sum: Option<Quantity>, more: Option<Quantity>| match (sum, more) {
            (Some(sum), Some(more)) => Some(sum + more),
            _ => sum.or(more),
        };
        let (mut sum, mut overlooked) = (None, None);
        for container in pod.list("containers") {
            sum = add(sum, stated(container, "resources.requests")?.or(stated(container, "resources.limits")?));
        }
        for container in pod.list("initContainers") {
            match stated(container, "resources.requests")? {
                None => overlooked = overlooked.max(stated(container, "resources.limits")?),
                request => sum = sum.max(request),
            }
        }
        all.counted[resource as usize] = add(sum, stated(pod, "overhead")?).map(|sum| resource.amount(sum));
        all.init_limits[resource as usize] = overlooked.map(|limit| resource.amount(limit));
    }
    Ok(all)
}
