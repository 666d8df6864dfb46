//! Seeded clusters and pods that an API server accepts, with every feature that the default profile reads.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use crate::fixtures::*;

const NODES: [&str; 8] = ["n0", "n1", "n2", "n3", "n4", "n5", "n6", "n7"];
const ZONES: [&str; 3] = ["a", "b", "c"];
const APPS: [&str; 3] = ["web", "db", "cache"];
const NAMESPACES: [&str; 3] = ["default", "red", "blue"];
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub struct Dice(pub StdRng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(StdRng::seed_from_u64(seed))
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.0).unwrap()
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.0.random_ratio(1, chances)
    }

    /// Nodes and what surrounds them, then `pods` pods, each after the claim and the volume that it needs.
    pub fn world(&mut self, pods: usize) -> Vec<Value> {
        let namespace = |name| object("v1", "Namespace", name).with("metadata.labels.team", name);
        let zonal = json!([{"matchLabelExpressions": [{"key": ZONE, "values": ["a", "b"]}]}]);
        let mut world = vec![
            namespace("red"),
            namespace("blue"),
            object("v1", "Service", "web").with("spec", json!({"selector": {"app": "web"}, "ports": [{"port": 80}]})),
            object("node.k8s.io/v1", "RuntimeClass", "sandbox")
                .with("handler", "sandbox")
                .with("overhead.podFixed.cpu", "250m"),
            class("local", "kubernetes.io/no-provisioner"),
            class("zonal", "disk.example.org").with("allowedTopologies", zonal),
        ];
        for name in NODES {
            let driver =
                json!({"name": "disk.example.org", "nodeID": name, "allocatable": {"count": self.pick(&[1, 2, 9])}});
            world.extend([
                self.node(name),
                object("storage.k8s.io/v1", "CSINode", name).with("spec.drivers", json!([driver])),
            ]);
        }
        for number in 0..5 {
            let local = volume(&format!("local-{number}"), "local", &format!("{}Gi", number + 1));
            // Whether the scheduler counts a volume that it has only just chosen is a race, so these have no limit.
            let local = local.with("spec.csi.driver", "local.example.org");
            world.push(local.with("spec.nodeAffinity.required", only_where(HOST, self.pick(&NODES))));
        }
        for number in 0..pods {
            let mut pod = self.pod(&format!("pod-{number:03}"));
            if self.one_in(3) {
                let claim = self.storage(&format!("data-{number}"), &pod, &mut world);
                pod = pod.with("spec.volumes", mounting(&claim));
            }
            world.push(pod);
        }
        world
    }

    fn node(&mut self, name: &str) -> Value {
        let mut node = node(name, self.pick(&ZONES), self.pick(&["4", "8", "15500m"]));
        node = node.with("metadata.labels.disk", self.pick(&["ssd", "hdd"]));
        if self.one_in(8) {
            node["metadata"]["labels"].as_object_mut().unwrap().remove(ZONE);
        }
        if self.one_in(4) {
            node = node.with(
                "spec.taints",
                json!([{"key": "spot", "effect": self.pick(&["NoSchedule", "PreferNoSchedule"])}]),
            );
        }
        if self.one_in(3) {
            node = node.with("status.images", json!([{"names": ["app:1"], "sizeBytes": 600 << 20}]));
        }
        node.with("spec.unschedulable", self.one_in(12))
    }

    fn pod(&mut self, name: &str) -> Value {
        let mut pod = pod(name, self.pick(&["0", "50m", "100m", "300m", "1"]))
            .with("metadata.namespace", self.pick(&NAMESPACES))
            .with("metadata.labels", json!({"app": self.pick(&APPS), "release": self.pick(&["1", "2"])}));
        for _ in 0..self.pick(&[0, 1, 1, 2, 3]) {
            let (path, value) = self.feature();
            pod = pod.with(&format!("spec.{path}"), value);
        }
        if pod["spec"].get("overhead").is_some() { pod.with("spec.runtimeClassName", "sandbox") } else { pod }
    }

    fn feature(&mut self) -> (String, Value) {
        let direction = self.pick(&["podAffinity", "podAntiAffinity"]);
        let (path, value) = match self.0.random_range(0..16) {
            0 => ("overhead", json!({"cpu": "250m"})),
            1 => ("resources", json!({"requests": {"cpu": "1200m", "memory": "2Gi"}})),
            2 => ("tolerations", json!([{"operator": "Exists"}])),
            3 => ("nodeSelector", json!({"disk": "ssd"})),
            4 => ("containers[0].ports", json!([{"containerPort": 80, "hostPort": 80}])),
            5 => (
                "volumes",
                json!([{"name": "disk", "iscsi": {"targetPortal": "10.0.0.1", "iqn": "iqn.2020-01.org.example:a", "lun": 0}}]),
            ),
            6 => {
                let named = json!({"key": "metadata.name", "operator": "In", "values": [self.pick(&NODES)]});
                return (
                    format!("affinity.nodeAffinity.{REQUIRED}"),
                    json!({"nodeSelectorTerms": [{"matchFields": [named]}]}),
                );
            }
            7 => {
                let preference = &only_where(ZONE, self.pick(&ZONES))["nodeSelectorTerms"][0];
                return (
                    format!("affinity.nodeAffinity.{PREFERRED}"),
                    json!([{"weight": 30, "preference": preference}]),
                );
            }
            8 | 9 => return (format!("affinity.{direction}.{REQUIRED}"), json!([self.pod_term()])),
            10 | 11 => {
                let weighted = json!([{"weight": self.pick(&[1, 40, 100]), "podAffinityTerm": self.pod_term()}]);
                return (format!("affinity.{direction}.{PREFERRED}"), weighted);
            }
            _ => ("topologySpreadConstraints", json!([self.spread()])),
        };
        (path.to_owned(), value)
    }

    fn peers(&mut self) -> Value {
        json!({"labelSelector": {"matchLabels": {"app": self.pick(&APPS)}}, "topologyKey": self.pick(&[HOST, HOST, ZONE])})
    }

    fn pod_term(&mut self) -> Value {
        let term = match self.0.random_range(0..4) {
            0 => self.peers().with("namespaceSelector", json!({})),
            1 => self.peers().with("namespaceSelector.matchLabels.team", self.pick(&NAMESPACES)),
            2 => self.peers().with("namespaces", json!([self.pick(&NAMESPACES)])),
            _ => self.peers(),
        };
        if self.one_in(2) {
            term.with(self.pick(&["matchLabelKeys", "mismatchLabelKeys"]), json!(["release"]))
        } else {
            term
        }
    }

    fn spread(&mut self) -> Value {
        let spread = self
            .peers()
            .with("maxSkew", self.pick(&[1, 1, 2]))
            .with("nodeAffinityPolicy", self.pick(&["Honor", "Ignore"]))
            .with("nodeTaintsPolicy", self.pick(&["Honor", "Ignore"]));
        let spread = if self.one_in(2) { spread.with("matchLabelKeys", json!(["release"])) } else { spread };
        match self.one_in(2) {
            true => spread.with("whenUnsatisfiable", "ScheduleAnyway"),
            false => spread.with("whenUnsatisfiable", "DoNotSchedule").with("minDomains", self.pick(&[1, 4, 20])),
        }
    }

    /// Adds storage for the pod to the world, and returns the name of the claim to mount.
    fn storage(&mut self, name: &str, pod: &Value, world: &mut Vec<Value>) -> String {
        let namespace = &pod["metadata"]["namespace"];
        let claim = |class, size| claim(name, class, size).with("metadata.namespace", namespace.clone());
        let bound = claim("", "1Gi").with("spec.volumeName", name);
        let volume = volume(name, "", "1Gi");
        let is_exclusive = |it: &&Value| {
            it["spec"]["accessModes"][0] == "ReadWriteOncePod" && it["metadata"]["namespace"] == *namespace
        };
        match self.0.random_range(0..9) {
            0 | 1 => {
                world.extend([volume.with("spec.nodeAffinity.required", only_where(ZONE, self.pick(&ZONES))), bound])
            }
            2 => world.extend([volume.with("metadata.labels", json!({ZONE: self.pick(&["a", "b__c"])})), bound]),
            3 | 4 => world.push(claim("local", self.pick(&["1Gi", "3Gi"]))),
            5 => world.push(claim("zonal", "1Gi")),
            6 | 7 => match world.iter().find(is_exclusive) {
                Some(taken) => return taken["metadata"]["name"].as_str().unwrap().to_owned(),
                None => world.extend([volume, bound].map(|it| it.with("spec.accessModes[0]", "ReadWriteOncePod"))),
            },
            _ if self.one_in(2) => world.push(claim("nowhere", "1Gi")),
            _ => {}
        }
        name.to_owned()
    }
}
