//! What each object of a new service starts as.

use qd_manifest::Json;
use serde_json::{Value, json};

use crate::kubernetes::forms::{autoscaler, http_route};

/// The label by which the objects find the pods.
pub(super) const LABEL: &str = "app.kubernetes.io/name";

/// What a new object takes from those that are there already.
#[derive(Default)]
pub(super) struct Basics<'a> {
    name: &'a str,
    namespace: &'a str,
    /// Those that the Deployment selects its pods by.
    labels: Value,
    pod_port: Option<i64>,
    service_port: Option<i64>,
    replicas: i64,
    host: Option<&'a str>,
    path: &'a str,
    /// Whether requests come from outside the cluster.
    pub is_published: bool,
}

impl<'a> Basics<'a> {
    pub fn of(bundle: &'a Value) -> Self {
        let (deployment, rule) = (&bundle["deployment"], &bundle.at("ingress.spec.rules")[0]);
        let route = bundle.at("route.spec");
        let path = rule.at("http.paths")[0].stated("path").or(route["rules"][0]["matches"][0].stated("path.value"));
        Self {
            name: deployment.text("metadata.name"),
            namespace: deployment.text("metadata.namespace"),
            labels: deployment.at("spec.selector.matchLabels").clone(),
            pod_port: deployment.at("spec.template.spec.containers")[0]["ports"][0].int("containerPort"),
            service_port: bundle.at("service.spec.ports")[0].int("port"),
            replicas: deployment.int("spec.replicas").unwrap_or(1).max(1),
            host: rule.stated("host").or(route["hostnames"][0].stated("")),
            path: path.unwrap_or("/"),
            is_published: bundle.has("ingress") || bundle.has("route"),
        }
    }

    fn head(&self, api_version: &str, kind: &str) -> Value {
        let metadata = json!({"name": self.name, "namespace": self.namespace, "labels": {LABEL: self.name}});
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata})
    }

    fn object(&self, api_version: &str, kind: &str, spec: Value) -> Value {
        let mut object = self.head(api_version, kind);
        object["spec"] = spec;
        object
    }
}

/// The text that a new service starts as: a Deployment and its Service.
pub fn blank(namespace: &str) -> String {
    let (basics, labels) = (Basics { namespace, ..Basics::default() }, json!({LABEL: ""}));
    let container = json!({
        "name": "main",
        "image": "",
        "ports": [{"name": "http", "containerPort": 8080}],
        "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
        "readinessProbe": {"tcpSocket": {"port": "http"}},
    });
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    let deployment = json!({"replicas": 2, "selector": {"matchLabels": labels}, "template": template});
    let service = json!({"selector": labels, "ports": [{"name": "http", "port": 80, "targetPort": "http"}]});
    let objects = [basics.object("apps/v1", "Deployment", deployment), basics.object("v1", "Service", service)];
    objects.map(|object| qd_manifest::write(&object)).join("---\n")
}

pub(super) fn ingress(basics: &Basics) -> Value {
    let backend = json!({"service": {"name": basics.name, "port": {"number": basics.service_port}}});
    let mut rule = json!({"http": {"paths": [{"path": basics.path, "pathType": "Prefix", "backend": backend}]}});
    if let Some(host) = basics.host {
        rule["host"] = host.into();
    }
    basics.object("networking.k8s.io/v1", "Ingress", json!({"rules": [rule]}))
}

pub(super) fn route(basics: &Basics) -> Value {
    let mut spec =
        json!({"parentRefs": [{"name": ""}], "rules": [http_route::rule_to(basics.name, basics.service_port)]});
    spec["rules"][0]["matches"][0]["path"]["value"] = basics.path.into();
    if let Some(host) = basics.host {
        spec["hostnames"] = json!([host]);
    }
    basics.object(http_route::API_VERSION, "HTTPRoute", spec)
}

pub(super) fn config_map(basics: &Basics) -> Value {
    basics.head("v1", "ConfigMap")
}

pub(super) fn secret(basics: &Basics) -> Value {
    basics.head("v1", "Secret")
}

pub(super) fn autoscaler(basics: &Basics) -> Value {
    let spec = json!({
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": basics.name},
        "minReplicas": basics.replicas,
        "maxReplicas": basics.replicas.saturating_mul(2).max(5),
        "metrics": [autoscaler::cpu_metric()],
    });
    basics.object("autoscaling/v2", "HorizontalPodAutoscaler", spec)
}

pub(super) fn budget(basics: &Basics) -> Value {
    let spec = json!({"selector": {"matchLabels": basics.labels}, "maxUnavailable": 1});
    basics.object("policy/v1", "PodDisruptionBudget", spec)
}

/// A policy's peer for every pod of its namespace.
pub(super) fn own_namespace() -> Value {
    json!({"podSelector": {}})
}

pub(super) fn policy(basics: &Basics) -> Value {
    let mut rule = json!({"ports": [{"port": basics.pod_port, "protocol": "TCP"}]});
    // We do not know where the ingress controller runs, and it must get through.
    if !basics.is_published {
        rule["from"] = json!([own_namespace()]);
    }
    let spec = json!({"podSelector": {"matchLabels": basics.labels}, "policyTypes": ["Ingress"], "ingress": [rule]});
    basics.object("networking.k8s.io/v1", "NetworkPolicy", spec)
}
