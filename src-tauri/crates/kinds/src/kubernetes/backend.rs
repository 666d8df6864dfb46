//! The pod that takes a connection to a Service's port.

use qd_model::kubernetes::{DEPLOYMENT, POD, Pod, PortTarget, Protocol, SERVICE, STATEFUL_SET, Service};
use qd_model::{Entry, Incomplete, Key, Selector, Snapshot};

use super::causes::{self, Cause};

/// Why no pod takes a connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoBackend {
    Unread(Incomplete),
    /// What is waited for, in sentences.
    Waiting(String),
}

/// A ready pod behind a Service's TCP port, and the pod's own port. The `current` one is kept while it is ready.
///
/// The snapshot needs the namespace's Services and pods. With what [`causes`] reads, it also tells why none is ready.
pub fn backend<'a>(
    snapshot: &'a Snapshot,
    (namespace, name, port): (&str, &str, u16),
    current: Option<&Key>,
) -> Result<(&'a Entry, u16), NoBackend> {
    let waiting = |text: &str| NoBackend::Waiting(format!("The Service {namespace}/{name} {text}"));
    let services = snapshot.seen_covering(SERVICE, namespace).last_whole().map_err(NoBackend::Unread)?;
    let service = services.iter().find(|it| it.is_named(namespace, name)).and_then(|it| it.summary::<Service>());
    let service = service.ok_or_else(|| waiting("does not exist."))?;
    let selector = service.selector.as_ref().ok_or_else(|| waiting("has no selector, so it has no pods."))?;
    let is_it =
        |protocol: &str, number| Protocol::named(protocol) == Some(Protocol::Tcp) && number == Some(i64::from(port));
    let target = service.ports.iter().find(|it| is_it(&it.protocol, it.port)).and_then(|it| it.target());
    let target = target.ok_or_else(|| waiting(&format!("has no TCP port {port}.")))?;

    let pods = snapshot.seen_covering(POD, namespace).matching(namespace, selector);
    let pods = pods.last_whole().map_err(NoBackend::Unread)?;
    let ready = pods.iter().filter(|pod| !pod.meta.deleting && pod.summary::<Pod>().is_some_and(|it| it.ready));
    let Some(pod) = ready.min_by_key(|pod| Some(&pod.key) != current) else {
        let cause = worst_cause(snapshot, namespace, selector, &pods);
        let cause = cause.map(|Cause { title, text, .. }| format!(" {title}: {text}")).unwrap_or_default();
        return Err(waiting(&format!("has no ready pod.{cause}")));
    };
    let number = match &target {
        PortTarget::Range(_, number, _) => Some(*number),
        PortTarget::Named(_, name) => {
            let declared = pod.summary::<Pod>().into_iter().flat_map(|it| it.shape.network.ports.iter());
            declared.filter(|it| it.name == *name).map(|it| it.number).next()
        }
    };
    Ok((*pod, number.ok_or_else(|| waiting(&format!("leads to {target}, which its pod does not have.")))?))
}

fn worst_cause(snapshot: &Snapshot, namespace: &str, selector: &Selector, pods: &[&Entry]) -> Option<Cause> {
    let workloads =
        [DEPLOYMENT, STATEFUL_SET].into_iter().filter_map(|kind| snapshot.list_covering(kind, namespace).ok());
    let owners = workloads.flatten().filter(|entry| {
        *entry.meta.namespace == *namespace && entry.workload().is_some_and(|it| selector.matches(&it.pod_labels))
    });
    let of_pods = pods
        .iter()
        .filter(|pod| pod.summary::<Pod>().is_some_and(|it| !it.finished))
        .flat_map(|pod| causes::of_pod(snapshot, pod));
    of_pods.chain(owners.flat_map(|entry| causes::of_workload(snapshot, entry))).min_by_key(|cause| cause.health)
}

#[cfg(test)]
mod tests {
    use qd_model::{Availability, Object};
    use serde_json::{Value, json};

    use super::*;
    use crate::registry;

    fn service(target: Value) -> Value {
        let spec = json!({"selector": {"app": "api"}, "ports": [{"port": 80, "targetPort": target}]});
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "api", "namespace": "ns"}, "spec": spec})
    }

    fn pod(name: &str, ready: &str) -> Value {
        json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": name, "namespace": "ns", "uid": name, "labels": {"app": "api"}},
            "spec": {"nodeName": "n1", "containers": [{"ports": [{"name": "http", "containerPort": 8080}]}]},
            "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": ready, "message": "Not yet"}]},
        })
    }

    fn snapshot(documents: &[Value]) -> Snapshot {
        registry::snapshot(&documents.iter().map(|it| Object::read(it.clone(), None)).collect::<Vec<_>>())
    }

    fn told(documents: &[Value], port: u16, current: &str) -> String {
        match backend(&snapshot(documents), ("ns", "api", port), Some(&Key::named("ns", current))) {
            Ok((pod, port)) => format!("{}:{port}", pod.meta.name),
            Err(NoBackend::Waiting(text)) => text.replace("The Service ns/api ", ""),
            Err(NoBackend::Unread(gap)) => gap.to_string(),
        }
    }

    #[test]
    fn a_ready_pod_is_kept_and_its_port_found() {
        let pods = [pod("a", "False"), pod("b", "True"), pod("c", "True")];
        let behind = |target: Value| [&[service(target)][..], &pods[..]].concat();
        assert_eq!(told(&behind(json!(9000)), 80, "c"), "c:9000");
        assert_eq!(told(&behind(json!("http")), 80, "a"), "b:8080");
        assert_eq!(
            told(&behind(json!("rpc")), 80, ""),
            "leads to the TCP port named rpc, which its pod does not have."
        );
        assert_eq!(told(&behind(json!(9000)), 81, ""), "has no TCP port 81.");
    }

    #[test]
    fn without_a_pod_it_says_what_it_waits_for() {
        assert_eq!(told(&[], 80, ""), "does not exist.");
        assert_eq!(told(&[service(json!(80))], 80, ""), "has no ready pod.");
        let unready = told(&[service(json!(80)), pod("a", "False")], 80, "");
        assert_eq!(unready, "has no ready pod. Running, but not ready: Not yet.");
        let loading = snapshot(&[]).marked(SERVICE, Availability::Loading);
        assert!(matches!(backend(&loading, ("ns", "api", 80), None), Err(NoBackend::Unread(_))));
    }
}
