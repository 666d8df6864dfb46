//! What makes an object reachable: a Service for pods, and an Ingress for a Service.

use std::collections::HashSet;

use qd_manifest::Json;
use qd_model::kubernetes::{ObjectMeta, Pod, SERVICE, Service};
use qd_model::{Object, Pairs, Stated, from_value};

use serde_json::{Value, json};

/// Labels that change with every rollout, and so would lose the next pods.
const PASSING_LABELS: [&str; 3] = ["pod-template-hash", "controller-revision-hash", "pod-template-generation"];
/// Stands in where no port is declared.
const USUAL_PORT: i64 = 80;

/// The object to put in front of this one, or why there can be none.
pub fn front_for(object: &Object) -> Result<Value, String> {
    let Object { kind, value, .. } = object;
    let metadata = ObjectMeta::of(value);
    let metadata = json!({"name": metadata.name.replace('.', "-"), "namespace": metadata.namespace_or_default()});
    if *kind == SERVICE {
        let routes = routes(&from_value(value));
        return Ok(
            json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": routes}),
        );
    }
    // A Service can select by plain labels only.
    let selected = from_value(value.at("spec.selector.matchLabels"));
    let spec = service(&selected, &object.pod_template().unwrap_or_default())?;
    Ok(json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}))
}

fn service(selected: &Pairs, pod: &Pod) -> Result<Value, String> {
    let lasting = |labels: &Pairs| -> Vec<(String, String)> {
        let kept = labels.iter().filter(|(key, _)| !PASSING_LABELS.contains(key));
        kept.map(|(key, value)| (key.to_owned(), value.to_string())).collect()
    };
    let selector = [selected, &pod.metadata.labels].into_iter().map(lasting).find(|labels| !labels.is_empty());
    let selector =
        selector.ok_or("A Service finds its pods by their labels, and there are none. Add a label first.")?;

    let (mut ports, mut names, mut numbers) = (Vec::new(), HashSet::new(), HashSet::new());
    for declared in pod.spec.containers.iter().flat_map(|container| &container.ports) {
        let protocol = declared.protocol.stated().unwrap_or("TCP");
        let Some(number) = declared.container_port.filter(|number| numbers.insert((*number, protocol))) else {
            continue;
        };
        let name = declared.name.stated().filter(|name| !names.contains(*name));
        let name = name.map_or_else(|| format!("{}-{number}", protocol.to_lowercase()), str::to_owned);
        ports.push(json!({"name": name, "port": number, "targetPort": number, "protocol": protocol}));
        names.insert(name);
    }
    if ports.is_empty() {
        ports.push(json!({"port": USUAL_PORT}));
    }
    Ok(json!({"selector": Value::from_iter(selector), "ports": ports}))
}

fn routes(Service { metadata, spec, .. }: &Service) -> Value {
    let mut ports = spec.ports.iter().filter(|port| matches!(&*port.protocol, "" | "TCP"));
    let port = ports.find_map(|port| port.port).unwrap_or(USUAL_PORT);
    let backend = json!({"service": {"name": metadata.name, "port": {"number": port}}});
    json!({"rules": [{"http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]}}]})
}

#[cfg(test)]
mod tests {
    use qd_model::Severity;

    use super::*;
    use crate::validate;

    fn front(document: Value) -> Result<Value, String> {
        let front = front_for(&Object::from_document(document).unwrap())?;
        let findings = validate::text(&front.to_string(), None, validate::Context::default());
        assert!(findings.iter().all(|finding| finding.severity != Severity::Error), "{findings:?}");
        Ok(front)
    }

    #[test]
    fn a_workload_gets_a_service_for_each_port_and_that_an_ingress() {
        let containers = json!([
            {"ports": [{"containerPort": 53, "protocol": "UDP"}, {"name": "http", "containerPort": 8080}]},
            {"ports": [{"name": "http", "containerPort": 9090}, {"containerPort": 8080}]},
        ]);
        let template =
            json!({"metadata": {"labels": {"app": "web", "version": "2"}}, "spec": {"containers": containers}});
        let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template});
        let metadata = json!({"name": "web.v2", "namespace": "shop"});
        let service = front(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}));
        let service = service.unwrap();
        assert_eq!(service["metadata"], json!({"name": "web-v2", "namespace": "shop"}));
        assert_eq!(service["spec"]["selector"], json!({"app": "web"}));
        let names: Vec<_> = service.list("spec.ports").iter().map(|port| port.text("name")).collect();
        assert_eq!(names, ["udp-53", "http", "tcp-9090"]);

        let backend = &front(service).unwrap()["spec"]["rules"][0]["http"]["paths"][0]["backend"];
        assert_eq!(*backend, json!({"service": {"name": "web-v2", "port": {"number": 8080}}}));
    }

    #[test]
    fn a_pod_is_selected_by_the_labels_that_outlast_a_rollout() {
        let pod = |labels| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "labels": labels}});
        let service = front(pod(json!({"app": "web", "pod-template-hash": "7d9f"}))).unwrap();
        assert_eq!(service["spec"], json!({"selector": {"app": "web"}, "ports": [{"port": 80}]}));
        assert!(front(pod(json!({"pod-template-hash": "7d9f"}))).unwrap_err().contains("Add a label"));
    }
}
