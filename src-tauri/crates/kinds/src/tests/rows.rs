//! The rows of built-in kinds, with the values that kubectl shows.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use qd_model::kubernetes::POD;
use qd_model::{Health, Object, Row, catalog};
use serde_json::json;

use crate::registry;

const DELETED: &str = "metadata: {uid: u, deletionTimestamp: '2025-01-01T00:00:00Z'}";

/// `kind` is the name of a kind without its group, and `fields` the inside of a flow map.
fn row(kind: &str, fields: &str) -> Row {
    let known = catalog::all().find(|known| known.id.split('.').next() == Some(kind)).unwrap();
    let document = qd_manifest::read_one(&format!("{{{fields}}}")).unwrap();
    registry::entry(&Object::named(known.id.into(), document)).row
}

fn shown(kind: &str, fields: &str) -> String {
    row(kind, fields).cells.iter().map(|cell| cell.as_text()).collect::<Vec<_>>().join(" | ")
}

#[test]
fn every_built_in_kind_has_columns() {
    for known in catalog::installed_with(POD) {
        assert!(!registry::kind(known.id).table_columns(None).is_empty(), "{}", known.id);
    }
}

#[test]
fn rows_say_what_kubectl_says() {
    let cases = [
        (
            "Endpoints",
            "subsets: [{addresses: [{ip: 10.0.0.1}, {ip: 'fd00::1'}], ports: [{port: 80}, {port: 81}]}, {addresses: [{ip: 10.0.0.2}]}]",
            "10.0.0.1:80,[fd00::1]:80,10.0.0.1:81 + 2 more...",
        ),
        ("Endpoints", "subsets: [{notReadyAddresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]", ""),
        (
            "EndpointSlice",
            "addressType: IPv4, ports: [{port: 53}, {name: dns}, {}], endpoints: [{addresses: [10.0.0.1]}]",
            "IPv4 | 53,dns,* | 10.0.0.1",
        ),
        (
            "ReplicationController",
            "spec: {template: {metadata: {labels: {b: x, a: z}}, spec: {containers: [{name: c, image: 'c:1'}]}}}, status: {replicas: 2}",
            "1 | 2 | 0 | Progressing | c | c:1 | a=z,b=x",
        ),
        (
            "ControllerRevision",
            "revision: 4, metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]}",
            "statefulset.apps/db | 4",
        ),
        (
            "CertificateSigningRequest",
            "spec: {signerName: a.test/b, username: ada, expirationSeconds: 7200}, status: {conditions: [{type: Approved}], certificate: eA==}",
            "a.test/b | ada | 120m | Approved,Issued",
        ),
        (
            "ResourceQuota",
            "status: {hard: {pods: 9, limits.cpu: 2, cpu: 1}, used: {pods: 3}}",
            "cpu: 0/1, pods: 3/9 | limits.cpu: 0/2",
        ),
        ("ResourceQuota", "spec: {hard: {pods: 9}}", "pods: 9 | "),
        (
            "CSIDriver",
            "spec: {tokenRequests: [{audience: a}, {audience: b}]}",
            "true | false | false | a,b | false | Persistent",
        ),
        (
            "VolumeAttachment",
            "spec: {attacher: d, nodeName: n1, source: {persistentVolumeName: v}}",
            "d | v | n1 | false",
        ),
        (
            "ValidatingAdmissionPolicy",
            "spec: {validations: [{}], paramKind: {apiVersion: v1, kind: Secret}}",
            "1 | v1/Secret",
        ),
        ("ValidatingAdmissionPolicyBinding", "spec: {policyName: p, paramRef: {name: limits}}", "p | */limits"),
        ("FlowSchema", "spec: {priorityLevelConfiguration: {name: low}}", "low | 1000 |  | ?"),
        (
            "PriorityLevelConfiguration",
            "spec: {type: Limited, limited: {limitResponse: {queuing: {queues: 4}}}}",
            "Limited | 30 | 4 | 8 | 50",
        ),
        ("PriorityLevelConfiguration", "spec: {type: Exempt}", "Exempt |  |  |  | "),
        ("ResourceClaim", "status: {allocation: {}, reservedFor: [{name: p}]}", "allocated,reserved"),
        ("ResourceClaim", DELETED, "deleted"),
        ("IPAddress", "spec: {parentRef: {resource: services, namespace: shop, name: web}}", "services/shop/web"),
        (
            "APIService",
            "spec: {service: {namespace: ops, name: api}}, status: {conditions: [{type: Available, status: 'False', reason: MissingEndpoints}]}",
            "ops/api | False (MissingEndpoints)",
        ),
    ];
    for (kind, fields, expected) in cases {
        assert_eq!(shown(kind, fields), expected, "{kind}");
    }
}

#[test]
fn an_autoscaler_shows_each_metric_beside_its_target_in_every_version() {
    let cases = [
        ("spec: {}", "cpu: <unknown>/80%"),
        ("spec: {targetCPUUtilizationPercentage: 50}, status: {currentCPUUtilizationPercentage: 7}", "cpu: 7%/50%"),
        (
            r#"metadata: {annotations: {
                autoscaling.alpha.kubernetes.io/metrics: '[{"pods": {"metricName": "hits", "targetAverageValue": "1k"}}]',
                autoscaling.alpha.kubernetes.io/current-metrics: '[{"pods": {"metricName": "hits", "currentAverageValue": "20"}}]'}}"#,
            "hits: 20/1k",
        ),
        (
            "spec: {metrics: [{object: {metricName: rate, target: {kind: Service, name: web}, targetValue: 9}}]},
             status: {currentMetrics: [{object: {metricName: rate, currentValue: 4}}]}",
            "rate: 4/9",
        ),
        (
            "spec: {metrics: [
                {resource: {name: memory, target: {averageValue: 1Gi}}},
                {containerResource: {name: cpu, container: app, target: {averageUtilization: 60}}},
                {external: {metric: {name: queue}, target: {averageValue: 30}}},
                {object: {metric: {name: rate}, target: {value: 2k}}}]},
             status: {currentMetrics: [
                {containerResource: {name: cpu, container: app, current: {averageUtilization: 93, averageValue: 1}}},
                {resource: {name: memory, current: {averageValue: 300Mi}}},
                {external: {metric: {name: queue}, current: {averageValue: 12}}},
                {type: ''}]}",
            "memory: 300Mi/1Gi, app/cpu: 93%/60%, queue: 12/30 (avg), rate: <unknown>/2k",
        ),
    ];
    for (fields, expected) in cases {
        assert_eq!(row("HorizontalPodAutoscaler", fields).cells[1].as_text(), expected);
    }
}

#[test]
fn what_is_being_deleted_is_never_healthy() {
    for kind in ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "Namespace"] {
        assert_eq!(row(kind, DELETED).status(), Some("Terminating"), "{kind}");
    }
    let node = row("Node", &format!("{DELETED}, status: {{conditions: [{{type: Ready, status: 'True'}}]}}"));
    assert_eq!((node.status(), node.health), (Some("Ready"), Health::Working));
}

#[test]
fn a_namespace_says_what_holds_it() {
    let status = "status: {phase: Terminating, conditions: [
        {type: NamespaceDeletionContentFailure, status: 'False', message: All deleted},
        {type: NamespaceDeletionDiscoveryFailure, status: 'True', message: An API is down},
        {type: NamespaceContentRemaining, status: 'True', message: 2 pods remain}]}";
    assert_eq!(shown("Namespace", status), "Terminating |  | An API is down; 2 pods remain");
    assert_eq!(row("Namespace", status).health, Health::Warning);
}

#[test]
fn a_pod_keeps_its_status_and_adds_a_resize_that_is_held_up() {
    let pod = |reason: &str| {
        let conditions = format!("[{{type: PodResizePending, status: 'True', reason: '{reason}', message: No room}}]");
        row("Pod", &format!("status: {{phase: Running, conditions: {conditions}}}"))
    };
    let refused = pod("Infeasible");
    assert_eq!((refused.status(), refused.health), (Some("Running"), Health::Warning));
    assert_eq!(refused.cells[5].as_text(), "Refused (Infeasible)");
    assert_eq!(refused.problem.as_deref(), Some("Its node refused the resize: No room"));
    assert_eq!(pod("Deferred").cells[5].as_text(), "Pending (Deferred)");
    assert_eq!(pod("").cells.len(), 5);
}

#[test]
fn a_secret_says_when_its_certificate_ends() {
    let pem = include_str!("../../../../../tests/fixtures/expired-certificate.pem");
    let expired = "Opaque | tls.crt | Expired 2021-06-30 | 2021-06-30T12:00:00Z";
    for text in
        [pem.to_owned(), format!("\u{feff}{}", pem.replace('\n', "\r\n")), format!("Bag Attributes\n{pem}{pem}")]
    {
        assert_eq!(shown("Secret", &format!("stringData: {{tls.crt: {}}}", json!(text))), expired);
        assert_eq!(shown("Secret", &format!("data: {{tls.crt: '{}'}}", BASE64_STANDARD.encode(text))), expired);
    }
    assert_eq!(shown("Secret", "data: {tls.crt: ''}"), "Opaque | tls.crt | Not read | ");
    assert_eq!(shown("Secret", "data: {tls.crt: '${CERTIFICATE}'}"), "Opaque | tls.crt | Not readable | ");
    assert_eq!(shown("Secret", "data: {word: eA==}"), "Opaque | word |  | ");
}
