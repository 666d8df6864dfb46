//! Workloads, and the other objects that select pods.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::{Json, Selector};

/// Where a workload keeps its pod template.
pub fn template_path(workload: &Value) -> &'static str {
    if workload.text("kind") == "CronJob" { "spec.jobTemplate.spec.template" } else { "spec.template" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct WorkloadSummary {
    /// `None` selects no pod.
    pub selector: Option<Selector>,
    /// How many pods it runs at once. For a DaemonSet, as its status last said.
    pub replicas: i64,
    pub ready: i64,
    /// Equal for equal pod templates: a change of it replaces the pods.
    pub template_hash: u64,
    /// Whether the template sets `nodeName`, so that its pods never move.
    pub names_node: bool,
}

impl WorkloadSummary {
    pub fn new(workload: &Value) -> Self {
        let at_once = |job: &Value| job.int("parallelism").unwrap_or(1).min(job.int("completions").unwrap_or(i64::MAX));
        let (replicas, ready) = match workload.text("kind") {
            "DaemonSet" => (workload.int("status.desiredNumberScheduled").unwrap_or(0), "status.numberReady"),
            "Job" => (at_once(workload.at("spec")), "status.ready"),
            "CronJob" => (at_once(workload.at("spec.jobTemplate.spec")), "status.ready"),
            _ => (workload.int("spec.replicas").unwrap_or(1), "status.readyReplicas"),
        };
        Self {
            selector: Selector::from_json(workload.at("spec.selector")),
            replicas: replicas.clamp(0, i32::MAX.into()),
            ready: workload.int(ready).unwrap_or(0),
            template_hash: fingerprint(workload.at(template_path(workload))),
            names_node: workload.at(template_path(workload)).stated("spec.nodeName").is_some(),
        }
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

/// How far a rolling update may go above and below the wanted number of pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rollout {
    pub surge: i64,
    pub unavailable: i64,
}

impl Rollout {
    /// `None` for a workload that stops old pods before it starts new ones.
    pub fn of(workload: &Value, replicas: i64) -> Option<Self> {
        let (strategy, surge, unavailable) = match workload.text("kind") {
            "Deployment" => (workload.at("spec.strategy"), Value::from("25%"), Value::from("25%")),
            "DaemonSet" => (workload.at("spec.updateStrategy"), Value::from(0), Value::from(1)),
            _ => return None,
        };
        let stated = |key, default| Some(strategy.at(key)).filter(|it| !it.is_null()).cloned().unwrap_or(default);
        let surge = share(&stated("rollingUpdate.maxSurge", surge), replicas, 99)?;
        let unavailable = share(&stated("rollingUpdate.maxUnavailable", unavailable), replicas, 0)?;
        let rolls = matches!(strategy.text("type"), "" | "RollingUpdate");
        (rolls && surge > 0).then_some(Self { surge, unavailable })
    }
}

/// A count, or a percentage of `whole` that is rounded up with a `rounding` of 99 and down with 0.
fn share(amount: &Value, whole: i64, rounding: i64) -> Option<i64> {
    let percent = || amount.as_str()?.strip_suffix('%')?.parse::<u16>().ok();
    amount.as_i64().or_else(|| Some((i64::from(percent()?) * whole + rounding) / 100))
}

#[derive(Clone, Debug, PartialEq)]
pub struct ServiceSummary {
    /// `None` for a Service whose endpoints are kept by other means.
    pub selector: Option<Selector>,
    pub node_ports: Vec<u16>,
}

impl ServiceSummary {
    pub fn new(service: &Value) -> Self {
        let node_ports = service.list("spec.ports").iter().filter_map(|port| port.int("nodePort"));
        let node_ports = node_ports.chain(service.int("spec.healthCheckNodePort"));
        Self {
            selector: Some(Selector::from_map(service.at("spec.selector"))).filter(|it| !it.is_empty()),
            node_ports: node_ports.filter_map(|port| port.try_into().ok()).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct IngressSummary {
    /// Of its first host that is not a wildcard.
    pub url: Option<String>,
}

impl IngressSummary {
    pub fn new(ingress: &Value) -> Self {
        let mut hosts = ingress.list("spec.rules").iter().filter_map(|rule| rule.stated("host"));
        let scheme = if ingress.list("spec.tls").is_empty() { "http" } else { "https" };
        Self { url: hosts.find(|host| !host.starts_with('*')).map(|host| format!("{scheme}://{host}")) }
    }
}

/// A PodDisruptionBudget.
#[derive(Clone, Debug, PartialEq)]
pub struct BudgetSummary {
    /// `None` selects no pod.
    pub selector: Option<Selector>,
    /// How many of its pods may be evicted now; `None` where no controller has said.
    pub disruptions_allowed: Option<i64>,
}

impl BudgetSummary {
    pub fn new(budget: &Value) -> Self {
        Self {
            selector: Selector::from_json(budget.at("spec.selector")),
            disruptions_allowed: budget.int("status.disruptionsAllowed"),
        }
    }
}
