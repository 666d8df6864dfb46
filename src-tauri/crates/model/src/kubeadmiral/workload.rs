//! Any object, as the fleet's scheduler sees it.

use std::sync::Arc;

use qd_manifest::{Edit, FieldPath, Json};
use serde::Deserialize;
use serde_json::Value;

use super::annotations::{self, Overrides};
use super::{
    CLUSTER_OVERRIDE_POLICY, CLUSTER_POLICY, Following, OVERRIDE_POLICY, POLICY, Resource, TypeConfig, template,
    type_id,
};
use crate::kubernetes::{
    Container, DEPLOYMENT, ObjectMeta, PodSpec, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET,
};
use crate::{KindId, Labels, Pairs, Quantity, Readable, Stated, catalog, from_value};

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

/// An object of any kind, with what decides where it goes and what arrives there.
#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub kind: KindId,
    pub type_id: String,
    /// `default` where none is stated. It means nothing if the type is cluster-wide.
    pub namespace: String,
    pub name: String,
    pub generation: Option<i64>,
    pub labels: Labels,
    pub overrides: Overrides,
    /// The reason, where the kind should have a pod spec and it cannot be read.
    pub requests: Readable<Requests>,
    /// The object's maps and numbers, in which a type config's replica path is looked up.
    outline: Value,
    pub following: Following,
    /// What the clusters are sent, before overrides. It is kept as JSON, which is several times smaller than a `Value`.
    template: Option<Arc<str>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    api_version: String,
    kind: String,
    metadata: HeaderMeta,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HeaderMeta {
    name: String,
    namespace: String,
    generation: Option<i64>,
    labels: Pairs,
    /// As written, since [`Overrides`] reports the values that KubeAdmiral would ignore.
    annotations: Value,
}

impl Workload {
    /// Reads a document of any kind.
    pub fn read(document: &Value) -> Self {
        Self::new(from_value(document), document).with_template(document)
    }

    /// The source of a federated object. KubeAdmiral moves its own labels and annotations to that object's `metadata`.
    pub(super) fn from_template(template: &Value, metadata: &ObjectMeta) -> Self {
        let mut header: Header = from_value(template);
        let own = &mut header.metadata;
        own.namespace.clone_from(&metadata.namespace);
        metadata.labels.iter().for_each(|(key, value)| own.labels.insert(key, value));
        let kept = own.annotations.entries("").map(|(key, value)| (key, value.clone()));
        let moved = metadata.annotations.iter().map(|(key, value)| (key, Value::from(&**value)));
        own.annotations = kept.chain(moved).collect();
        let source = Self::new(header, template);
        // Every ConfigMap on a host has a federated object, and few of them name a policy.
        if names_policy(&source.labels) || names_override_policy(&source.labels) {
            source.with_template(template)
        } else {
            source
        }
    }

    fn with_template(self, document: &Value) -> Self {
        Self { template: Some(template::of(&self.kind, document).to_string().into()), ..self }
    }

    /// The object as KubeAdmiral takes it, with secret values masked. Null for a record's source that names no policy.
    pub fn template(&self) -> Value {
        self.template.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    fn new(Header { api_version, kind: name, metadata }: Header, document: &Value) -> Self {
        let kind = name.stated().map(|name| KindId::kubernetes(&api_version, name)).unwrap_or_default();
        let fields = document.entries("").filter(|(key, _)| !["metadata", "status"].contains(key));
        let mut workload = Self {
            type_id: type_id(&api_version, &name),
            namespace: metadata.namespace.stated().unwrap_or("default").to_owned(),
            name: metadata.name,
            generation: metadata.generation,
            labels: Labels::from(&metadata.labels),
            overrides: Overrides::read(&metadata.annotations),
            requests: pod_spec_path(&kind)
                .map_or(Ok(Requests::default()), |path| requests(&pod_spec(document, &path)?)),
            outline: fields.map(|(key, value)| (key, outline(value))).collect(),
            following: Following::read(&metadata.annotations),
            template: None,
            kind,
        };
        let defaults_to_one = [DEPLOYMENT, STATEFUL_SET, REPLICA_SET].contains(&&*workload.kind);
        if defaults_to_one && workload.replicas("spec.replicas") == Replicas::Absent {
            workload.set_replicas("spec.replicas", 1);
        }
        workload
    }

    /// The kind and name of the policy that applies.
    pub fn policy(&self, namespaced: bool) -> Option<(&'static str, &str)> {
        let own = self.labels.get(annotations::POLICY_LABEL).filter(|_| namespaced).map(|name| (POLICY, name));
        own.or_else(|| self.labels.get(annotations::CLUSTER_POLICY_LABEL).map(|name| (CLUSTER_POLICY, name)))
    }

    /// The kind and name of each override policy that applies, in order.
    pub fn override_policies(&self, namespaced: bool) -> impl Iterator<Item = (&'static str, &str)> {
        let shared = self.labels.get(annotations::CLUSTER_OVERRIDE_LABEL).map(|name| (CLUSTER_OVERRIDE_POLICY, name));
        let own = self.labels.get(annotations::OVERRIDE_LABEL).filter(|_| namespaced);
        shared.into_iter().chain(own.map(|name| (OVERRIDE_POLICY, name)))
    }

    /// What the object holds at a dotted path.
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

    /// Whether the two have the same kind, namespace and name.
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
        let mut template = self.template();
        if template.is_object() && Edit::set(FieldPath::of(path), count).apply_to(&mut template).is_ok() {
            self.template = Some(template.to_string().into());
        }
    }
}

/// Whether an object with these labels names a propagation policy.
pub fn names_policy(labels: &Labels) -> bool {
    labels.iter().any(|(key, _)| key == annotations::POLICY_LABEL || key == annotations::CLUSTER_POLICY_LABEL)
}

/// Whether an object with these labels names an override policy.
pub fn names_override_policy(labels: &Labels) -> bool {
    labels.iter().any(|(key, _)| key == annotations::OVERRIDE_LABEL || key == annotations::CLUSTER_OVERRIDE_LABEL)
}

/// Texts and lists become `false`, so that no secret is kept.
fn outline(value: &Value) -> Value {
    match value {
        Value::Object(map) => map.iter().map(|(key, value)| (key, outline(value))).collect(),
        Value::Null | Value::Number(_) => value.clone(),
        _ => false.into(),
    }
}

/// Where a kind keeps its pod spec, if KubeAdmiral reads its requests. It does not read those of a ReplicaSet
/// or a ReplicationController.
pub fn pod_spec_path(kind: &str) -> Option<String> {
    catalog::pod_spec_path(kind).filter(|_| kind != REPLICA_SET && kind != REPLICATION_CONTROLLER)
}

/// A workload's model gives an absent pod spec a default, but the scheduler refuses such a workload.
fn pod_spec(document: &Value, path: &str) -> Readable<PodSpec> {
    let spec = Some(document.at(path)).filter(|spec| spec.is_object());
    spec.map(from_value).ok_or_else(|| format!("It has no pod spec at {path}"))
}

/// Unlike kube-scheduler, KubeAdmiral counts neither sidecars nor pod-level resources.
fn requests(pod: &PodSpec) -> Readable<Requests> {
    let mut all = Requests::default();
    for resource in Resource::ALL {
        let stated = |list: &Pairs| {
            let amount = list.get(resource.name()).map(|text| text.trim().parse::<Quantity>());
            amount.transpose().map_err(|error| error.to_string())
        };
        let add = |sum: Option<Quantity>, more: Option<Quantity>| match (sum, more) {
            (Some(sum), Some(more)) => Some(sum + more),
            _ => sum.or(more),
        };
        let (mut sum, mut overlooked) = (None, None);
        for Container { resources, .. } in &pod.containers {
            sum = add(sum, stated(&resources.requests)?.or(stated(&resources.limits)?));
        }
        for Container { resources, .. } in &pod.init_containers {
            match stated(&resources.requests)? {
                None => overlooked = overlooked.max(stated(&resources.limits)?),
                request => sum = sum.max(request),
            }
        }
        let overhead = pod.overhead.as_ref().map_or(Ok(None), stated)?;
        all.counted[resource as usize] = add(sum, overhead).map(|sum| resource.amount(sum));
        all.init_limits[resource as usize] = overlooked.map(|limit| resource.amount(limit));
    }
    Ok(all)
}
