//! The map of an application, from objects with the rows that their kinds give them.

use qd_kinds::registry;
use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT, POD};
use qd_model::{Availability, Health, Object, Snapshot};
use qd_policy::impact::{ApplicationMap, MapQuery};
use serde_json::{Value, json};

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}, "spec": spec})
}

fn ingress(services: &[String]) -> Value {
    let path = |name| json!({"backend": {"service": {"name": name, "port": {"number": 80}}}});
    let paths: Vec<_> = services.iter().map(path).collect();
    object("networking.k8s.io/v1", "Ingress", "front", json!({"rules": [{"http": {"paths": paths}}]}))
}

/// A Service, and a Deployment whose pods are ready or crashing.
fn application(name: &str, ready: usize, crashing: usize, pod: &Value) -> Vec<Value> {
    let (labels, replicas) = (json!({"app": name}), ready + crashing);
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let mut deployment = object("apps/v1", "Deployment", name, json!({"replicas": replicas, "template": template}));
    deployment["status"] = json!({"replicas": replicas, "readyReplicas": ready, "updatedReplicas": replicas});
    let pods = (0..replicas).map(|number| {
        let (mut pod, is_ready) = (object("v1", "Pod", &format!("{name}-{number}"), pod.clone()), number < ready);
        let state = if is_ready { json!({"running": {}}) } else { json!({"waiting": {"reason": "CrashLoopBackOff"}}) };
        pod["metadata"]["labels"] = labels.clone();
        pod["metadata"]["ownerReferences"] = json!([{"apiVersion": "apps/v1", "kind": "Deployment", "name": name}]);
        pod["status"] = json!({
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": if is_ready { "True" } else { "False" }}],
            "containerStatuses": [{"name": "main", "ready": is_ready, "state": state}],
        });
        pod
    });
    let service = object("v1", "Service", name, json!({"selector": labels, "ports": [{"port": 80}]}));
    [service, deployment].into_iter().chain(pods).collect()
}

fn snapshot(documents: Vec<Value>) -> Snapshot {
    registry::snapshot(&documents.into_iter().map(|it| Object::read(it, None)).collect::<Vec<_>>())
}

fn map(snapshot: &Snapshot, live: bool, around: Option<(&str, &str)>) -> ApplicationMap {
    let around = around.map(|(kind, name)| (kind.into(), name.to_owned()));
    ApplicationMap::of(snapshot, live, &MapQuery { namespace: "shop".into(), around })
}

fn state<'a>(map: &'a ApplicationMap, kind: &str, name: &str) -> (Health, &'a str) {
    let node = map.nodes.iter().find(|node| node.kind.name() == kind && node.name == name);
    node.map(|node| (node.health, &*node.status)).unwrap_or_else(|| panic!("no {kind} {name} in {:#?}", map.nodes))
}

fn shop() -> Snapshot {
    let sources = json!([{"configMapRef": {"name": "settings"}}, {"secretRef": {"name": "extra", "optional": true}}]);
    let pod = json!({
        "containers": [{"name": "main", "envFrom": sources}],
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}],
    });
    let target = json!({"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}});
    let mut documents = application("web", 8, 1, &pod);
    documents.extend([
        ingress(&["web".to_owned(), "gone".to_owned()]),
        object("v1", "PersistentVolumeClaim", "data", json!({"volumeName": "disk"})),
        object("v1", "PersistentVolume", "disk", json!({})),
        object("autoscaling/v2", "HorizontalPodAutoscaler", "web", target),
        object("networking.k8s.io/v1", "NetworkPolicy", "all", json!({"podSelector": {}})),
    ]);
    snapshot(documents)
}

#[test]
fn it_runs_from_the_entry_point_to_the_volume_and_shows_what_is_missing() {
    let map = map(&shop(), true, None);
    assert_eq!(
        map.applications.iter().map(|it| (&*it.name, it.health)).collect::<Vec<_>>(),
        [("front", Health::Failing)]
    );
    assert_eq!(state(&map, "Ingress", "front"), (Health::Warning, "Missing reference"));
    assert_eq!(state(&map, "Service", "gone"), (Health::Failing, "Missing"));
    assert_eq!(state(&map, "Service", "web"), (Health::Warning, "8 of 9 ready"));
    assert_eq!(state(&map, "Pod", "web-8"), (Health::Failing, "CrashLoopBackOff"));
    assert_eq!(state(&map, "Pod", "5 more"), (Health::Healthy, "All Running"));
    assert_eq!(state(&map, "ConfigMap", "settings"), (Health::Failing, "Missing"));
    assert_eq!(state(&map, "Secret", "extra"), (Health::Neutral, "Missing, optional"));
    let joins =
        |from: &str, to: &str| map.edges.iter().any(|edge| edge.from.starts_with(from) && edge.to.starts_with(to));
    assert!(
        joins("PersistentVolumeClaim", "PersistentVolume ")
            && joins("Horizontal", "Deployment")
            && joins("NetworkPolicy", "Deployment")
    );
    assert_eq!((map.edges.iter().filter(|edge| edge.broken).count(), map.gaps.len()), (2, 0));
}

#[test]
fn a_workloads_map_has_what_leads_to_it_but_not_its_neighbours() {
    let around = map(&shop(), true, Some((DEPLOYMENT, "web")));
    let has = |name: &str| around.nodes.iter().any(|node| node.name == name);
    assert!(around.nodes[0].kind == DEPLOYMENT && has("front") && !has("gone"));
    assert!(map(&shop(), true, Some((DEPLOYMENT, "other"))).nodes.is_empty());
}

#[test]
fn nothing_is_called_missing_or_ready_from_a_folder_or_an_unread_list() {
    let saved = map(&shop(), false, None);
    assert_eq!(state(&saved, "ConfigMap", "settings"), (Health::Neutral, "Not in this folder"));
    let manifests = map(&shop().without(POD, |_| true), false, None);
    assert_eq!(state(&manifests, "Service", "web"), (Health::Neutral, "Saved"));

    let refused =
        map(&shop().marked(CONFIG_MAP, Availability::Forbidden).marked(POD, Availability::Forbidden), true, None);
    assert_eq!(state(&refused, "ConfigMap", "settings"), (Health::Neutral, "Not known"));
    assert_eq!(state(&refused, "Service", "web"), (Health::Neutral, "Not known"));
    assert_eq!(refused.gaps, ["The map may be incomplete. You may not list pods and config maps."]);
}

#[test]
fn of_a_large_application_the_failing_part_is_drawn_and_the_rest_is_counted() {
    let (names, pod) =
        (Vec::from_iter((0..200).map(|number| format!("app{number}"))), json!({"containers": [{"name": "main"}]}));
    let applications = names.iter().flat_map(|name| application(name, 1, usize::from(name == "app199"), &pod));
    let map = map(&snapshot(applications.chain([ingress(&names)]).collect()), true, None);
    assert_eq!((map.nodes.len(), state(&map, "Pod", "app199-1").0), (60, Health::Failing));
    assert!(map.gaps[0].starts_with("Not drawn: 542 more objects, none of them failing"), "{:?}", map.gaps);
}
