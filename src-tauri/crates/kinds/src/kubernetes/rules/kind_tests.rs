//! The rules of the kinds that run no pods, and of updates. The lab's `rules` test holds both against a real server.

use qd_manifest::{Edit, Json};
use qd_model::{Object, Severity};
use serde_json::{Value, json};

use super::pattern;

use crate::validate::{self, Context};

/// An object from `apiVersion kind` and its other fields.
fn object(head: &str, fields: &str) -> Value {
    let (version, kind) = head.split_once(' ').unwrap();
    let name = if fields.contains("metadata: {name") { "" } else { "metadata: {name: a}, " };
    qd_manifest::read_one(&format!("{{apiVersion: {version}, kind: {kind}, {name}{fields}}}")).unwrap()
}

/// The object with each path of `changes` set to its value.
fn with(mut object: Value, changes: Value) -> Value {
    for (path, value) in changes.entries("") {
        Edit::set(path.parse().unwrap(), value.clone()).apply_to(&mut object).unwrap();
    }
    object
}

/// Each finding as `rule path`.
fn findings(new: &Value, old: Option<&Value>, is_live: bool) -> Vec<String> {
    let found = validate::updates(&[Object::read(new.clone(), None)], &[old.cloned()], is_live, Context::default());
    let warnings = ["kubernetes.immutable-if-applied", "kubernetes.gated", "schema.tolerated"];
    assert!(found.iter().all(|it| warnings.contains(&&*it.rule) == (it.severity == Severity::Warning)), "{found:?}");
    found.iter().map(|it| format!("{} {}", it.rule.trim_start_matches("kubernetes."), it.path)).collect()
}

fn definition(schema: &str) -> Value {
    let version = format!("{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {schema}}}}}");
    let spec = format!("group: a.io, scope: Cluster, names: {{kind: B, plural: bs}}, versions: [{version}]");
    object(
        "apiextensions.k8s.io/v1 CustomResourceDefinition",
        &format!("metadata: {{name: bs.a.io}}, spec: {{{spec}}}"),
    )
}

fn job() -> Value {
    object(
        "batch/v1 Job",
        "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, args: [x]}]}}}",
    )
}

#[test]
fn one_mistake_gives_one_error_at_its_field() {
    let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}";
    let autoscaler = object("autoscaling/v2 HorizontalPodAutoscaler", &format!("spec: {{{target}, maxReplicas: 2}}"));
    let budget = object("policy/v1 PodDisruptionBudget", "spec: {minAvailable: 1}");
    let policy =
        object("networking.k8s.io/v1 NetworkPolicy", "spec: {ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}");
    let subject = "subjects: [{kind: ServiceAccount, name: a, namespace: a}], roleRef: {kind: ClusterRole, name: view}";
    let binding = object("rbac.authorization.k8s.io/v1 ClusterRoleBinding", subject);
    let volume = object(
        "v1 PersistentVolume",
        "spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}",
    );
    let quota = object("v1 ResourceQuota", "spec: {hard: {requests.cpu: 1}, scopes: [Terminating]}");
    let range = object("v1 LimitRange", "spec: {limits: [{type: Container, min: {cpu: 1}, max: {cpu: 2}}]}");
    let controller = "spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}";
    let controller = object("v1 ReplicationController", controller);
    let crd = definition("{type: object, properties: {spec: {type: string}}}");
    let field = "spec.versions[0].schema.openAPIV3Schema.properties.spec";
    let cases = [
        (&autoscaler, "spec.minReplicas", json!(5), "range spec.maxReplicas"),
        (&autoscaler, "spec.scaleTargetRef.apiVersion", json!("v1"), "format spec.scaleTargetRef.apiVersion"),
        (&budget, "spec.maxUnavailable", json!(1), "conflict spec.maxUnavailable"),
        (
            &policy,
            "spec.ingress[0].from[0].ipBlock.cidr",
            json!("192.0.2.1"),
            "format spec.ingress[0].from[0].ipBlock.cidr",
        ),
        (
            &policy,
            "spec.ingress[0].from[0].ipBlock.except",
            json!(["11.0.0.0/16"]),
            "range spec.ingress[0].from[0].ipBlock.except[0]",
        ),
        (&binding, "subjects[0].namespace", json!(null), "required subjects[0].namespace"),
        (&binding, "roleRef.kind", json!("Role"), "unsupported roleRef.kind"),
        (&volume, "spec.hostPath", json!(null), "required spec"),
        (&quota, "spec.scopes[0]", json!("BestEffort"), "conflict spec.scopes[0]"),
        (&range, "spec.limits[0].min.cpu", json!(3), "over-limit spec.limits[0].min.cpu"),
        (&controller, "spec.template.metadata", json!(null), "required spec.selector"),
        (&crd, "metadata.name", json!("b.a.io"), "conflict metadata.name"),
        (&crd, "spec.versions[0].storage", json!(false), "conflict spec.versions"),
        (&crd, &format!("{field}.type"), json!("array"), &format!("required {field}.items")),
        (&crd, &format!("{field}.default"), json!(1), &format!("conflict {field}.default")),
        (&crd, &format!("{field}.anyOf"), json!([{"type": "string"}]), &format!("conflict {field}.anyOf[0].type")),
    ];
    for (valid, path, value, expected) in cases {
        assert_eq!(findings(valid, None, false), [""; 0]);
        assert_eq!(findings(&with(valid.clone(), json!({path: value})), None, false), [expected]);
    }
}

#[test]
fn a_pattern_is_refused_only_where_go_refuses_it() {
    for sound in
        ["", "^[a-z]{1,3}$", "a{", r"[]()[]", r"\(\[", r"[[:alpha:](]+", r"(?i)a*?", r"\Q(\E", r"[\]]é\é", r"\012"]
    {
        assert_eq!(pattern::fault(sound), None, "{sound}");
    }
    for broken in ["(a", "a)", "[a", "*a", "(?!a)b", r"(a)\1", "a\\", "a|+"] {
        assert!(pattern::fault(broken).is_some(), "{broken}");
    }
}

#[test]
fn an_immutable_field_is_an_error_on_a_cluster_and_a_warning_in_a_folder() {
    let claim = object(
        "v1 PersistentVolumeClaim",
        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}",
    );
    let service = object("v1 Service", "spec: {clusterIP: 10.0.0.1, ports: [{port: 80}]}");
    let frozen = object("v1 ConfigMap", "immutable: true, data: {a: b}");
    let secret = object("v1 Secret", "immutable: true, stringData: {a: b}");
    let binding = object("rbac.authorization.k8s.io/v1 RoleBinding", "roleRef: {kind: Role, name: a}");
    let class = object("storage.k8s.io/v1 StorageClass", "provisioner: a, parameters: {a: b}");
    let cases = [
        (&job(), "spec.template.spec.containers[0].image", json!("b")),
        (&job(), "spec.template.spec.containers[0].args", json!(null)),
        (&job(), "spec.completions", json!(2)),
        (&claim, "spec.resources.requests.storage", json!("1Gi")),
        (&claim, "spec.volumeMode", json!("Block")),
        (&service, "spec.clusterIP", json!("None")),
        (&frozen, "data.a", json!("c")),
        (&frozen, "immutable", json!(false)),
        (&secret, "stringData.b", json!("")),
        (&secret, "type", json!("example.com/a")),
        (&binding, "roleRef.name", json!("b")),
        (&class, "parameters.c", json!("")),
        (&definition("{type: object}"), "spec.scope", json!("Namespaced")),
    ];
    for (old, path, value) in cases {
        let new = with(old.clone(), json!({path: value}));
        assert_eq!(findings(&new, Some(old), true), [format!("immutable {path}")]);
        assert_eq!(findings(&new, Some(old), false), [format!("immutable-if-applied {path}")]);
        assert_eq!(findings(&new, None, true), [""; 0]);
    }
    let renamed = with(job(), json!({"metadata.name": "b", "spec.completions": 2}));
    assert_eq!(findings(&renamed, Some(&job()), false), [""; 0]);
}

#[test]
fn defaults_assigned_values_and_other_spellings_are_no_change() {
    let pod = object("v1 Pod", "spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 0.5}}}]}");
    let token = json!([{"name": "kube-api-access-x7", "mountPath": "/token"}]);
    let admitted = json!({
        "spec.nodeName": "n", "spec.dnsPolicy": "ClusterFirst", "spec.serviceAccountName": "default", "spec.priority": 0,
        "spec.containers[0].resources": {"limits": {"cpu": "500m"}, "requests": {"cpu": "500m"}},
        "spec.containers[0].image": "earlier", "spec.containers[0].imagePullPolicy": "Always",
        "spec.containers[0].volumeMounts": token, "spec.volumes": [{"name": "kube-api-access-x7", "projected": {}}],
        "spec.tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists"}],
    });
    let service = object("v1 Service", "spec: {ports: [{port: 80, nodePort: 30080}], clusterIPs: [10.0.0.1]}");
    let secret = object("v1 Secret", "immutable: true, stringData: {a: hi}");
    let cases = [
        (pod, admitted),
        (
            job(),
            json!({"spec.completions": 1, "spec.parallelism": 1, "spec.template.metadata.labels": {"job-name": "a"}}),
        ),
        (service, json!({"spec.type": "NodePort", "spec.clusterIP": "10.0.0.1"})),
        (secret, json!({"stringData": null, "data.a": "aGk=", "type": "Opaque"})),
    ];
    for (draft, stored) in cases {
        assert_eq!(findings(&draft, Some(&with(draft.clone(), stored)), true), [""; 0]);
    }
}

#[test]
fn a_live_job_may_have_the_labels_that_a_new_one_may_not() {
    let opened = with(job(), json!({"spec.template.metadata.labels": {"controller-uid": "1"}}));
    assert_eq!(findings(&opened, Some(&opened), true), [""; 0]);
    assert_eq!(findings(&opened, None, true), ["conflict spec.template.metadata.labels.controller-uid"]);
}

#[test]
fn what_an_earlier_server_stored_is_tolerated_until_it_is_touched() {
    let target = "scaleTargetRef: {kind: Deployment, name: a}";
    let old = object("autoscaling/v2 HorizontalPodAutoscaler", &format!("spec: {{{target}, maxReplicas: 2}}"));
    let error = ["format spec.scaleTargetRef.apiVersion"];
    assert_eq!(
        findings(&with(old.clone(), json!({"spec.maxReplicas": 3})), Some(&old), true),
        ["schema.tolerated spec.scaleTargetRef.apiVersion"]
    );
    assert_eq!(findings(&with(old.clone(), json!({"spec.scaleTargetRef.apiVersion": "v1"})), Some(&old), true), error);
    assert_eq!(findings(&old, Some(&old), false), error);
}

#[test]
fn scaling_to_zero_takes_a_gate_and_a_metric_from_elsewhere() {
    let with_metrics = |metrics: &str| {
        let target = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}";
        let spec = format!("spec: {{{target}, minReplicas: 0, maxReplicas: 2, metrics: [{metrics}]}}");
        findings(&object("autoscaling/v2 HorizontalPodAutoscaler", &spec), None, false)
    };
    assert_eq!(with_metrics(""), ["range spec.minReplicas"]);
    let queue = "{type: External, external: {metric: {name: queue}, target: {type: Value, value: 1}}}";
    assert_eq!(with_metrics(queue), ["gated spec.minReplicas"]);
}
