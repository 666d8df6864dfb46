//! The designer's settings for every new party: its images, storage, Ingress class and size.

use qd_manifest::{Edit, FieldPath};
use serde::Deserialize;
use serde_json::{Value, json};
use specta::Type;

use super::size::PartySize;
use crate::fate::party::{Chart, Dialect, KeyUsage, PartyDocument, V1_6, V1_6_1, V1_9, V2, Version, key_usage};
use crate::fate::release::{DEFAULT_CLASS, Release, ingress_rules, own_host};

/// Where a new party keeps its data.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PartyStorage {
    /// In its pods, with which it is lost.
    #[default]
    None,
    DefaultClass,
    Class {
        name: String,
    },
}

/// As entered in the designer. An empty text leaves the chart's default.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct PartySettings {
    pub registry: String,
    /// Names, with commas or spaces between them.
    pub pull_secrets: String,
    pub storage: PartyStorage,
    pub ingress_class: String,
    pub size: PartySize,
}

/// The image of each block of an Eggroll party in chart 2.0.
const EGGROLL_IMAGES: [(&str, &str); 7] = [
    ("python", "federatedai/fateflow"),
    ("mysql", "mysql"),
    ("clustermanager", "federatedai/eggroll"),
    ("nodemanager", "federatedai/eggroll"),
    ("osx", "federatedai/osx"),
    ("fateboard", "federatedai/fateboard"),
    ("client", "federatedai/client"),
];

fn set(keys: &str, value: impl Into<Value>) -> Edit {
    Edit::set(FieldPath::of(keys), value.into())
}

impl PartySettings {
    pub(super) fn registry(&self) -> &str {
        self.registry.trim().trim_end_matches('/')
    }

    pub(super) fn pull_secrets(&self) -> impl Iterator<Item = &str> {
        self.pull_secrets.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|name| !name.is_empty())
    }

    /// Writes them into the cluster.yaml of a new party or exchange.
    pub(super) fn apply(&self, document: &mut Value, version: Version) {
        let mut party = PartyDocument::new(document.clone());
        party = party.edited(&self.images(&party, version));
        if party.chart == Chart::Party {
            party = party.edited(&self.requests(&party, version));
            party = party.edited(&self.volumes(&party, version));
            party = party.edited(&self.ingresses(&party));
        }
        document.clone_from(party.document());
    }

    /// What these settings leave as it is in this chart version, for a party with these modules.
    pub fn caveats(&self, party: &PartyDocument) -> Vec<&'static str> {
        let is_before = |version| party.version.is_some_and(|own| own < version);
        let (has_registry, is_party) = (!self.registry().is_empty(), party.chart == Chart::Party);
        let caveats = [
            (
                has_registry && is_party && is_before(V1_6),
                "This chart pulls fluentd and RabbitMQ from Docker Hub, whatever the registry.",
            ),
            (
                has_registry && party.runs("hdfs") && party.cluster.persistence && !is_before(V1_6_1),
                "The chart pulls busybox for HDFS from Docker Hub, whatever the registry.",
            ),
            (
                self.pull_secrets().next().is_some() && !is_party && is_before(V1_6_1),
                "This version's exchange uses no pull secrets.",
            ),
            (
                self.size != PartySize::ChartDefault && party.dialect == Dialect::Resource,
                "The operator drops requests, so the size has no effect.",
            ),
            (
                self.size != PartySize::ChartDefault
                    && party.dialect == Dialect::File
                    && party.runs("nodemanager")
                    && is_before(V1_9),
                "Charts before v1.9 cannot give the node managers requests, so the size leaves them out.",
            ),
        ];
        caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect()
    }

    fn images(&self, party: &PartyDocument, version: Version) -> Vec<Edit> {
        let secrets: Vec<_> = self.pull_secrets().map(|name| json!({"name": name})).collect();
        let mut edits = Vec::from_iter((!secrets.is_empty()).then(|| set("imagePullSecrets", secrets)));
        match self.registry() {
            "" => {}
            registry if version < V2 || party.chart != Chart::Party => edits.push(set("registry", registry)),
            // Chart 2.0 puts no slash after the registry, except for the node managers' log collector.
            registry if !party.runs("nodemanager") => edits.push(set("registry", format!("{registry}/"))),
            registry => {
                edits.push(set("registry", registry));
                let images = EGGROLL_IMAGES.into_iter().filter(|(block, _)| party.runs(block));
                edits.extend(images.map(|(block, image)| set(&format!("{block}.image"), format!("/{image}"))));
            }
        }
        edits
    }

    fn requests(&self, party: &PartyDocument, version: Version) -> Vec<Edit> {
        let mut edits = Vec::new();
        for workload in Release::of(party).into_iter().flat_map(|release| release.workloads) {
            let (block, key) = (workload.block, |key: &str| format!("{}.{key}", workload.block));
            let Some((cpu, memory)) = self.size.requests(block) else { continue };
            let amounts = json!({"cpu": cpu, "memory": memory});
            if reads(version, &key("resources")) {
                // These charts' own limits would be below the requests.
                let limits = (block == "spark.worker" && version < V1_9).then(|| amounts.clone());
                edits.push(set(&key("resources.requests"), amounts));
                edits.extend(limits.map(|limits| set(&key("resources.limits"), limits)));
            } else if reads(version, &key("cpu")) {
                edits.push(set(&key("replicas"), workload.replicas));
                edits.extend([set(&key("cpu"), cpu), set(&key("memory"), memory)]);
            } else if block == "spark.master" {
                // The oldest charts do not render a worker's block without the master's.
                edits.push(set(&key("replicas"), workload.replicas));
            }
        }
        edits
    }

    fn volumes(&self, party: &PartyDocument, version: Version) -> Vec<Edit> {
        let class = match &self.storage {
            PartyStorage::None => return keep_default_class(party, version),
            PartyStorage::DefaultClass => DEFAULT_CLASS,
            PartyStorage::Class { name } => name.trim(),
        };
        let mut edits = vec![set("persistence", true)];
        for claim in Release::of(&party.edited(&edits)).into_iter().flat_map(|release| release.claims) {
            let key = |key: &str| format!("{}.{key}", claim.block);
            edits.push(set(&key("storageClass"), class));
            // A block that is written loses the defaults of the older charts.
            if reads(version, &key("size")) {
                edits.push(set(&key("size"), self.size.disk(claim.block).unwrap_or("1Gi")));
            }
            if version < V1_9 {
                edits.push(set(&key("accessMode"), "ReadWriteOnce"));
            }
        }
        edits
    }

    /// The charts give every party the same default hosts, which cannot be on one cluster twice.
    fn ingresses(&self, party: &PartyDocument) -> Vec<Edit> {
        let class = Some(self.ingress_class.trim()).filter(|class| !class.is_empty());
        let shared = ingress_rules(party).into_iter().filter(|rule| rule.is_default && party.version >= Some(V1_6_1));
        let hosts = shared.filter_map(|rule| {
            Some(set(&format!("ingress.{}.hosts", rule.module), json!([{"name": own_host(party, &rule)?}])))
        });
        class.map(|class| set("ingressClassName", class)).into_iter().chain(hosts).collect()
    }
}

/// A block that is written makes the chart ask for a class named after its module, once persistence is turned on.
fn keep_default_class(party: &PartyDocument, version: Version) -> Vec<Edit> {
    let release = Release::of(&party.edited(&[set("persistence", true)])).ok().filter(|_| version >= V1_9);
    let named = release.into_iter().flat_map(|release| release.claims).filter(|claim| claim.storage_class.is_some());
    named.map(|claim| set(&format!("{}.storageClass", claim.block), DEFAULT_CLASS)).collect()
}

fn reads(version: Version, keys: &str) -> bool {
    key_usage(Chart::Party, Some(version), keys) == KeyUsage::Read
}
