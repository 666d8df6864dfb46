//! The fields, volume plugins, annotations and node labels that Kubernetes has retired.
//!
//! The facts are the API server's own warnings, the comments in `k8s.io/api` and Kubernetes' page on volumes.

use qd_manifest::{FieldPath, Json};
use serde_json::Value;

use super::retirement::Retirement;
use crate::KindId;
use crate::kubernetes::ids::*;
use crate::kubernetes::version::Minor;

/// The releases that deprecated and removed something, and what to do instead.
type Fate = (u16, Option<u16>, &'static str);

const USE_CSI: &str = "Move to a CSI driver.";

/// Each plugin's field in a volume, and its name as a storage class's provisioner. Those with no removal have lost
/// their code too, but the field goes on working through a CSI driver.
const PLUGINS: &[(&str, &str, Fate)] = &[
    ("awsElasticBlockStore", "aws-ebs", (19, None, "It needs the CSI driver `ebs.csi.aws.com`. Use that directly.")),
    ("azureDisk", "azure-disk", (19, None, "It needs the CSI driver `disk.csi.azure.com`. Use that directly.")),
    ("azureFile", "azure-file", (21, None, "It needs the CSI driver `file.csi.azure.com`. Use that directly.")),
    ("cephfs", "", (28, Some(31), "Move to the CSI driver `cephfs.csi.ceph.com`.")),
    ("cinder", "cinder", (11, None, "It needs the CSI driver `cinder.csi.openstack.org`. Use that directly.")),
    ("flexVolume", "", (23, None, USE_CSI)),
    ("flocker", "flocker", (22, Some(25), USE_CSI)),
    ("gcePersistentDisk", "gce-pd", (17, None, "It needs the CSI driver `pd.csi.storage.gke.io`. Use that directly.")),
    ("gitRepo", "", (11, Some(33), "Clone in an init container. A feature gate brings the plugin back until 1.35.")),
    ("glusterfs", "glusterfs", (25, Some(26), USE_CSI)),
    ("photonPersistentDisk", "photon-pd", (11, Some(16), USE_CSI)),
    ("portworxVolume", "portworx-volume", (25, None, "It needs the CSI driver `pxd.portworx.com`. Use that directly.")),
    ("quobyte", "quobyte", (22, Some(25), USE_CSI)),
    ("rbd", "rbd", (28, Some(31), "Move to the CSI driver `rbd.csi.ceph.com`.")),
    ("scaleIO", "scaleio", (16, Some(22), USE_CSI)),
    ("storageos", "storageos", (22, Some(25), USE_CSI)),
    (
        "vsphereVolume",
        "vsphere-volume",
        (19, None, "It needs the CSI driver `csi.vsphere.vmware.com`. Use that directly."),
    ),
];

const NODE_LABELS: &[(&str, Fate)] = &[
    ("beta.kubernetes.io/arch", (14, None, "Use `kubernetes.io/arch`.")),
    ("beta.kubernetes.io/instance-type", (17, None, "Use `node.kubernetes.io/instance-type`.")),
    ("beta.kubernetes.io/os", (14, None, "Use `kubernetes.io/os`.")),
    ("failure-domain.beta.kubernetes.io/region", (17, None, "Use `topology.kubernetes.io/region`.")),
    ("failure-domain.beta.kubernetes.io/zone", (17, None, "Use `topology.kubernetes.io/zone`.")),
];

const SECCOMP: Fate = (19, Some(27), "Use `securityContext.seccompProfile`.");
const SYSCTLS: Fate = (11, Some(11), "Use `securityContext.sysctls`.");
const CLASS_NAME: Fate = (8, None, "Use `spec.storageClassName`.");

/// By the kind that carries them. A key that ends in a slash is followed by a container's name.
const ANNOTATIONS: &[(&str, &str, Fate)] = &[
    (CLAIM, "volume.beta.kubernetes.io/storage-class", CLASS_NAME),
    (INGRESS, "kubernetes.io/ingress.class", (18, None, "Use `spec.ingressClassName`.")),
    (POD, "container.apparmor.security.beta.kubernetes.io/", (30, None, "Use `securityContext.appArmorProfile`.")),
    (POD, "container.seccomp.security.alpha.kubernetes.io/", SECCOMP),
    (POD, "scheduler.alpha.kubernetes.io/critical-pod", (13, Some(16), "Use `priorityClassName`.")),
    (POD, "seccomp.security.alpha.kubernetes.io/pod", SECCOMP),
    (POD, "security.alpha.kubernetes.io/sysctls", SYSCTLS),
    (POD, "security.alpha.kubernetes.io/unsafe-sysctls", SYSCTLS),
    (SERVICE, "service.kubernetes.io/topology-aware-hints", (27, None, "Use `service.kubernetes.io/topology-mode`.")),
    (SERVICE_ACCOUNT, "kubernetes.io/enforce-mountable-secrets", (32, None, "Keep Secrets apart by namespace.")),
    (VOLUME, "volume.beta.kubernetes.io/mount-options", (31, None, "Use `spec.mountOptions`.")),
    (VOLUME, "volume.beta.kubernetes.io/storage-class", CLASS_NAME),
];

const SERVICE_FIELDS: &[(&str, Fate)] = &[
    ("externalIPs", (36, None, "Use a Service of type LoadBalancer, or a Gateway.")),
    ("ipFamily", (20, Some(20), "Use `ipFamilies`.")),
    ("loadBalancerIP", (24, None, "Use your load balancer's own annotation.")),
    ("topologyKeys", (21, Some(22), "Use `trafficDistribution` or `internalTrafficPolicy`.")),
];

/// The part of an object that must be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Metadata,
    Whole,
}

/// Where [`fields_in`] looks in objects of a kind, if anywhere.
pub fn part_with_fields(kind: &str) -> Option<Part> {
    match kind {
        SERVICE | VOLUME | STORAGE_CLASS => Some(Part::Whole),
        _ if template_path(kind).is_some() => Some(Part::Whole),
        _ => ANNOTATIONS.iter().any(|(own, ..)| *own == kind).then_some(Part::Metadata),
    }
}

/// Each retired field, value and annotation in a document, whatever the release.
pub fn fields_in(kind: &KindId, document: &Value) -> Vec<(FieldPath, Retirement)> {
    let kind = match &**kind {
        "DaemonSet.extensions" => DAEMON_SET,
        "Deployment.extensions" => DEPLOYMENT,
        "Ingress.extensions" => INGRESS,
        "ReplicaSet.extensions" => REPLICA_SET,
        other => other,
    };
    let (mut found, spec) = (Found::default(), FieldPath::of("spec"));
    match template_path(kind) {
        Some(path) => found.pod(&FieldPath::of(path), document.at(path)),
        None => found.annotations(kind, &FieldPath::root(), document),
    }
    match kind {
        SERVICE => found.service(&spec, document.at("spec")),
        VOLUME => found.volume(&spec, document.at("spec")),
        STORAGE_CLASS => {
            let name = document.text("provisioner").strip_prefix("kubernetes.io/").filter(|name| !name.is_empty());
            if let Some((field, _, fate)) = PLUGINS.iter().find(|(_, own, _)| Some(*own) == name) {
                found.plugin(FieldPath::of("provisioner"), field, *fate);
            }
        }
        _ => {}
    }
    found.0
}

fn template_path(kind: &str) -> Option<&'static str> {
    match kind {
        POD => Some(""),
        POD_TEMPLATE => Some("template"),
        CRON_JOB => Some("spec.jobTemplate.spec.template"),
        DAEMON_SET | DEPLOYMENT | JOB | REPLICA_SET | REPLICATION_CONTROLLER | STATEFUL_SET => Some("spec.template"),
        _ => None,
    }
}

/// Whether a pod has the field that does a security annotation's job, which makes the annotation harmless.
fn is_superseded(annotation: &str, spec: &Value) -> bool {
    let field = match annotation {
        _ if annotation.contains("seccomp.") => "securityContext.seccompProfile",
        _ if annotation.contains("apparmor.") => "securityContext.appArmorProfile",
        _ => return false,
    };
    let name = annotation.strip_prefix("container.").and_then(|rest| rest.split_once('/')).map(|(_, name)| name);
    let mut containers = spec.list("containers").iter().chain(spec.list("initContainers"));
    spec.has(field) || containers.any(|container| Some(container.text("name")) == name && container.has(field))
}

/// The items of the list at these keys, each with its path.
fn items<'a>(at: &FieldPath, parent: &'a Value, keys: &str) -> Vec<(FieldPath, &'a Value)> {
    parent.list(keys).iter().enumerate().map(|(index, item)| (at.field(keys).index(index), item)).collect()
}

#[derive(Default)]
struct Found(Vec<(FieldPath, Retirement)>);

impl Found {
    fn add(&mut self, path: FieldPath, subject: String, (deprecated, removed, advice): Fate) {
        let (deprecated, removed) = (Minor(deprecated), removed.map(Minor));
        self.0.push((path, Retirement { removed, deprecated, subject, advice: advice.to_owned() }));
    }

    fn plugin(&mut self, path: FieldPath, field: &str, fate: Fate) {
        self.add(path, format!("the `{field}` volume plugin"), fate);
    }

    fn volume(&mut self, at: &FieldPath, volume: &Value) {
        for (field, _, fate) in PLUGINS.iter().filter(|(field, ..)| volume.has(field)) {
            self.plugin(at.key(*field), field, *fate);
        }
    }

    fn annotations(&mut self, kind: &str, at: &FieldPath, object: &Value) {
        for (key, _) in object.entries("metadata.annotations") {
            let is_meant = |own: &str| own == key || own.ends_with('/') && key.starts_with(own);
            let known = ANNOTATIONS.iter().find(|(carrier, own, _)| *carrier == kind && is_meant(own));
            if let Some((_, own, fate)) = known.filter(|_| !is_superseded(key, object.at("spec"))) {
                self.add(at.field("metadata.annotations").key(key), format!("the annotation `{own}`"), *fate);
            }
        }
    }

    fn node_label(&mut self, path: FieldPath, label: &str) {
        if let Some((_, fate)) = NODE_LABELS.iter().find(|(own, _)| *own == label) {
            self.add(path, format!("the node label `{label}`"), *fate);
        }
    }

    fn service(&mut self, at: &FieldPath, spec: &Value) {
        let is_set = |value: &Value| !value.is_null() && *value != "" && !value.as_array().is_some_and(Vec::is_empty);
        for (field, fate) in SERVICE_FIELDS.iter().filter(|(field, _)| is_set(spec.at(field))) {
            self.add(at.key(*field), format!("a Service's `{field}`"), *fate);
        }
        if spec.text("trafficDistribution") == "PreferClose" {
            let subject = "the traffic distribution `PreferClose`".to_owned();
            self.add(at.key("trafficDistribution"), subject, (35, None, "Use `PreferSameZone`."));
        }
    }

    fn pod(&mut self, at: &FieldPath, pod: &Value) {
        self.annotations(POD, at, pod);
        let (at, spec) = (at.key("spec"), pod.at("spec"));
        for (path, volume) in items(&at, spec, "volumes") {
            self.volume(&path, volume);
        }
        for (path, _) in items(&at, spec, "resourceClaims").into_iter().filter(|(_, claim)| claim.has("source")) {
            let fate = (31, Some(31), "Move its fields up, beside `name`.");
            self.add(path.key("source"), "a resource claim's `source`".to_owned(), fate);
        }
        if spec.has("workloadRef") {
            self.add(
                at.key("workloadRef"),
                "a pod's `workloadRef`".to_owned(),
                (36, Some(36), "Use `schedulingGroup`."),
            );
        }
        for (label, _) in spec.entries("nodeSelector") {
            self.node_label(at.key("nodeSelector").key(label), label);
        }
        for (path, constraint) in items(&at, spec, "topologySpreadConstraints") {
            self.node_label(path.key("topologyKey"), constraint.text("topologyKey"));
        }
        let (at, affinity) = (at.field("affinity.nodeAffinity"), spec.at("affinity.nodeAffinity"));
        let required = items(&at, affinity, "requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
        let preferred = items(&at, affinity, "preferredDuringSchedulingIgnoredDuringExecution");
        let preferred = preferred.into_iter().map(|(path, term)| (path.key("preference"), term.at("preference")));
        for (path, term) in required.into_iter().chain(preferred) {
            for (path, expression) in items(&path, term, "matchExpressions") {
                self.node_label(path.key("key"), expression.text("key"));
            }
        }
    }
}
