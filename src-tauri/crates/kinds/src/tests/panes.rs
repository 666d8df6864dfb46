//! The detail panes of RBAC, network, autoscaling and storage kinds hold what `kubectl describe` prints of them.

use qd_model::{Availability, CellView, Object};
use qd_spec::detail::{Block, Detail, Fact};

use crate::kubernetes::detail::common_sections;
use crate::registry;

/// Checks the lines of the first document's pane, in a cluster that holds all the documents.
#[track_caller]
fn assert_shows(documents: &str, expected: &[&str]) {
    let documents = qd_manifest::read(documents).unwrap();
    let objects: Vec<_> = documents.iter().map(|it| Object::from_document(it.value.clone()).unwrap()).collect();
    let snapshot = registry::snapshot(&objects).marked("Service", Availability::Complete);
    let (object, mut detail) = (&objects[0], Detail::default());
    let entry = registry::entry(object);
    registry::kind(&object.kind).detail(&object.value, &entry, &snapshot, &mut detail);
    common_sections(&object.value, &entry, &snapshot, &mut detail);

    let fact = |fact: &Fact| format!("{}: {}", fact.label, fact.value.text());
    let cell = |cell: &CellView| match cell {
        CellView::Status { text, health } => format!("{text} ({health:?})"),
        other => other.text().to_owned(),
    };
    let mut lines: Vec<_> = detail.summary.iter().map(fact).collect();
    for section in &detail.sections {
        let own: Vec<String> = match &section.block {
            Block::Notice { text, .. } => vec![text.clone()],
            Block::Facts { facts } => facts.iter().map(fact).collect(),
            Block::Cards { cards } => cards.iter().flat_map(|card| &card.facts).map(fact).collect(),
            Block::Table { rows, .. } => {
                rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join("|")).collect()
            }
            _ => Vec::new(),
        };
        lines.extend(own.iter().map(|line| format!("{} > {line}", section.title)));
    }
    for line in expected {
        assert!(lines.iter().any(|own| own == line), "{line} is not among {lines:#?}");
    }
}

#[test]
fn a_binding_shows_its_subjects_and_what_its_role_allows() {
    let binding = "
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers, namespace: shop}
roleRef: {kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, name: web}, {kind: Group, name: staff}]
";
    let role = "---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]
";
    let lines = ["Subjects > ServiceAccount|web|shop", "Subjects > Group|staff|", "Allows > get|pods|core"];
    assert_shows(&format!("{binding}{role}"), &lines);
    assert_shows(binding, &[" > ClusterRole reader is not here, so what it allows cannot be shown."]);
    assert_shows(
        "{apiVersion: v1, kind: ServiceAccount, imagePullSecrets: [{name: hub}], automountServiceAccountToken: false}",
        &["Mounts its token: No", "Image pull secrets > hub"],
    );
}

#[test]
fn a_service_shows_the_endpoints_of_each_port() {
    let service = "
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {sessionAffinity: ClientIP, ports: [{name: http, port: 80}, {name: admin, port: 90}]}
";
    let slice = "
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: web-1, labels: {kubernetes.io/service-name: web}}
ports: [{name: http, port: 8080}]
endpoints:
- {addresses: [10.0.0.1], targetRef: {kind: Pod, name: web-a}, nodeName: n1, zone: z1}
- {addresses: [10.0.0.2], conditions: {ready: false}}
";
    let lines =
        ["Endpoints > 80|10.0.0.1:8080|1", "Endpoints > 90|None (Warning)|0", "Traffic > Session affinity: ClientIP"];
    assert_shows(&format!("{service}---{slice}"), &lines);
    assert_shows(slice, &["Addresses > 10.0.0.1|Ready (Healthy)|web-a|n1|z1", "Ports > http|8080|TCP"]);
    assert_shows(
        "{apiVersion: v1, kind: Endpoints, subsets: [{notReadyAddresses: [{ip: 10.0.0.2}]}]}",
        &["Addresses > 10.0.0.2|Not ready (Warning)||"],
    );
}

#[test]
fn an_ingress_marks_a_service_that_does_not_exist() {
    let ingress = "
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, uid: '1'}
spec:
  defaultBackend: {resource: {kind: Bucket, name: pages}}
  rules: [{host: a.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
";
    let lines = ["Routes > a.test/|Prefix|web (not found) (Warning)|80", "Routes > Anything else||Bucket pages|"];
    assert_shows(ingress, &lines);
}

#[test]
fn an_autoscaler_shows_its_metrics_and_behavior_and_is_healthy_when_not_limited() {
    let autoscaler = "
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
spec:
  metrics:
  - resource: {name: cpu, target: {averageUtilization: 60}}
  - object: {metric: {name: hits}, describedObject: {kind: Ingress, name: main}, target: {averageValue: 2k}}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 300
      policies: [{type: Percent, value: 10, periodSeconds: 60}, {type: Pods, value: 1, periodSeconds: 15}]
status:
  desiredReplicas: 4
  currentMetrics: [{resource: {name: cpu, current: {averageUtilization: 93}}}]
  conditions: [{type: ScalingLimited, status: 'False'}]
";
    let lines = [
        "Desired replicas: 4",
        "Metrics > cpu|Pods|93%|60% of requests",
        "Metrics > hits|Ingress main|Unknown|2k per pod",
        "Scaling down > Stabilization window: 300 seconds",
        "Scaling down > Policies: 10% in 60 seconds, 1 pod in 15 seconds",
        "Conditions > ScalingLimited|False (Healthy)||",
    ];
    assert_shows(autoscaler, &lines);
    assert_shows(
        "{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {selector: {}}, status: {desiredHealthy: 2}}",
        &["Selector: All pods in the namespace", "Must be healthy: 2"],
    );
}

#[test]
fn storage_shows_its_source_its_nodes_and_its_parameters() {
    let volume = "
apiVersion: v1
kind: PersistentVolume
spec:
  csi: {driver: disks.test, volumeHandle: vol-1, volumeAttributes: {tier: fast}}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a, b]}]}]}}
";
    let lines = ["Source > Volume handle: vol-1", "Volume attributes > tier: fast", "Node affinity > zone in (a,b)"];
    assert_shows(volume, &lines);
    assert_shows(
        "{apiVersion: v1, kind: PersistentVolume, spec: {iscsi: {lun: 3}}}",
        &["Source > Type: iSCSI", "Source > lun: 3"],
    );
    assert_shows(
        "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {dataSource: {kind: VolumeSnapshot, name: monday}}}",
        &["Data source: VolumeSnapshot monday", "Volume mode: Filesystem"],
    );
    let class = "
apiVersion: storage.k8s.io/v1
kind: StorageClass
allowVolumeExpansion: true
parameters: {type: ssd}
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
";
    assert_shows(class, &["Allows expansion: Yes", "Parameters > type: ssd", "Allowed topologies > zone=a"]);
}
