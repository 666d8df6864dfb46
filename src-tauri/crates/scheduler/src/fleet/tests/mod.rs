//! The fleet that the tests schedule in.

mod decisions;
mod overrides;
mod properties;
mod views;

use qd_model::kubeadmiral::{API_VERSION, Workload, annotations, show_placement};
use qd_model::{Object, Snapshot};
use serde_json::{Value, json};

use super::{Fleet, Report, Settings};

const SETTINGS: Settings = Settings { now: 1_000, katalyst: true, default_types: true };

/// A Deployment `default/web` under policy `p`, among clusters that are alike unless a test edits them.
#[derive(Clone, Debug)]
struct Scenario {
    clusters: Vec<Value>,
    policy: Value,
    workload: Value,
    others: Vec<Value>,
}

fn own(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn cluster(name: &str) -> Value {
    let mut cluster = own("FederatedCluster", name, json!({}));
    cluster["status"] = json!({
        "conditions": [{"type": "Joined", "status": "True"}, {"type": "Ready", "status": "True"}],
        "apiResourceTypes": (["Deployment", "StatefulSet"].map(|kind| json!({"group": "apps", "version": "v1", "kind": kind}))),
        "resources": {"allocatable": {"cpu": 100, "memory": "400Gi"}, "available": {"cpu": 50, "memory": "200Gi"}},
    });
    cluster
}

impl Scenario {
    fn new(names: &str, replicas: i64, policy: Value) -> Self {
        let workload = json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": "web", "labels": {annotations::POLICY_LABEL: "p"}},
            "spec": {"replicas": replicas, "template": {"spec": {"containers": [{}]}}},
        });
        let clusters = names.split_whitespace().map(cluster).collect();
        Self { clusters, policy: own("PropagationPolicy", "p", policy), workload, others: Vec::new() }
    }

    /// Divides among the clusters that have preferences.
    fn dividing(replicas: i64, preferences: Value) -> Self {
        let all = preferences.as_object().unwrap();
        let placement: Value = all.iter().map(|(name, own)| json!({"cluster": name, "preferences": own})).collect();
        let names: Vec<_> = all.keys().map(String::as_str).collect();
        Self::new(&names.join(" "), replicas, json!({"schedulingMode": "Divide", "placement": placement}))
    }

    fn edit(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn with(self, field: &str, value: impl Into<Value>) -> Self {
        self.edit(|scenario| scenario.policy["spec"][field] = value.into())
    }

    fn disrupting(self) -> Self {
        self.with("reschedulePolicy", json!({"replicaRescheduling": {"avoidDisruption": false}, "rescheduleWhen": {}}))
    }

    fn annotated(self, key: &str, text: impl ToString) -> Self {
        self.edit(|scenario| scenario.workload["metadata"]["annotations"][key] = text.to_string().into())
    }

    fn requesting(self, requests: Value) -> Self {
        self.edit(|scenario| {
            scenario.workload["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"] = requests
        })
    }

    fn profiled(self, plugins: Value) -> Self {
        let profile = own("SchedulingProfile", "own", json!({"plugins": plugins}));
        self.with("schedulingProfile", "own").edit(|scenario| scenario.others.push(profile))
    }

    /// With a FederatedObject that records these counts.
    fn running(self, counts: Value) -> Self {
        let counts = counts.as_object().unwrap();
        let patches = |(name, count)| json!({"cluster": name, "patches": [{"path": "/spec/replicas", "value": count}]});
        let controller = "kubeadmiral.io/global-scheduler";
        let spec = json!({
            "template": self.workload,
            "placements": [{"controller": controller, "placement": counts.keys().map(|name| json!({"cluster": name})).collect::<Value>()}],
            "overrides": [{"controller": controller, "clusters": counts.iter().map(patches).collect::<Value>()}],
        });
        self.edit(|scenario| scenario.others.insert(0, own("FederatedObject", "web-deployments.apps", spec)))
    }

    /// After [`Self::running`], with what auto migration has found.
    fn auto_migrating(self, info: Value) -> Self {
        self.with("autoMigration", json!({})).edit(|scenario| {
            scenario.others[0]["metadata"]["annotations"][annotations::AUTO_MIGRATION] = info.to_string().into()
        })
    }

    fn snapshot(&self) -> Snapshot {
        let documents = self.clusters.iter().chain([&self.policy, &self.workload]).chain(&self.others);
        Snapshot::of(&documents.cloned().filter_map(Object::from_document).collect::<Vec<_>>())
    }

    fn report(&self) -> Report {
        let (snapshot, workload) = (self.snapshot(), Workload::read(&self.workload));
        Report::new(&Fleet::new(&snapshot, SETTINGS), &workload)
    }

    /// Checks the placement or error, and the ids of all warnings but the one that any scheduling annotation earns.
    #[track_caller]
    fn gives(&self, outcome: &str, warnings: &[&str]) {
        let report = self.report();
        let got = report.placement.as_ref().map_or_else(|| format!("{:?}", report.error.unwrap()), show_placement);
        let ids: Vec<_> = report
            .warnings
            .iter()
            .map(|warning| &*warning.id)
            .filter(|id| *id != super::warnings::OVERRIDES_POLICY)
            .collect();
        assert_eq!((&*got, &*ids), (outcome, warnings));
    }
}
