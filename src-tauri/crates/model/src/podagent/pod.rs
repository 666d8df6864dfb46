//! The agent's two replies. Every field may be missing or null, and then reads as zero or empty.

use std::collections::BTreeMap;
use std::net::IpAddr;

use qd_manifest::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Meta, Model, Readable, ResourceType, Stated, from_value, from_value_strict};

/// The id of the kind. A pod's key is its agent's endpoint.
pub const POD: &str = "podagent/Pod";

/// What one agent says of its pod, or why it said nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Replies")]
pub struct Pod {
    pub endpoint: String,
    pub attributes: Attributes,
    pub status: Status,
    /// Empty if the agent answered and its replies can be read.
    pub error: String,
}

/// A pod as the connection delivers it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Replies {
    endpoint: String,
    attributes: Value,
    status: Value,
    failure: String,
}

/// The Go client that programs in the pod use rejects a whole reply for one misshapen field, so that is an error here.
impl From<Replies> for Pod {
    fn from(Replies { endpoint, attributes, status, failure }: Replies) -> Self {
        let read = || -> Readable<_> { Ok((from_value_strict(&attributes)?, from_value_strict(&status)?)) };
        match read() {
            Ok((attributes, status)) => Self { endpoint, attributes, status, error: failure },
            Err(why) => {
                // The pod keeps its name and labels, so that it can still be found.
                let Metadata { pod_id, labels, .. } = from_value::<Attributes>(&attributes).metadata;
                let metadata = Metadata { pod_id, labels, ..Metadata::default() };
                let attributes = Attributes { metadata, ..Attributes::default() };
                let error = format!("The agent's reply cannot be read: {why}.");
                Self { endpoint, attributes, status: Status::default(), error }
            }
        }
    }
}

impl Model for Pod {
    const TYPE: ResourceType = ResourceType::new(POD, "", "pods", "Pods").cluster_wide().verbs(&[]);
    type Summary = ();

    fn meta(&self) -> Meta {
        let metadata = &self.attributes.metadata;
        Meta {
            name: metadata.pod_id.stated().unwrap_or(&self.endpoint).into(),
            labels: flattened(&metadata.labels).into_iter().collect(),
            ..Meta::default()
        }
    }

    fn summary(self) {}
}

/// The reply to `/pod_status`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    pub boxes: Vec<Part>,
    pub workloads: Vec<Part>,
}

/// A box or a workload.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Part {
    pub id: String,
    pub revision: u32,
    /// Only some agents send it, and what its numbers mean is not known.
    pub state: Option<i32>,
}

/// The reply to `/pod_attributes`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attributes {
    pub node_meta: NodeMeta,
    pub metadata: Metadata,
    pub resource_requirements: Requirements,
    pub box_resource_requirements: BTreeMap<String, Requirements>,
    pub ip6_address_allocations: Vec<Allocation>,
}

/// The node that the pod runs on.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeMeta {
    pub dc: String,
    pub cluster: String,
    pub fqdn: String,
}

/// The pod's identity.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub pod_id: String,
    pub pod_set_id: String,
    pub annotations: Value,
    pub labels: Value,
}

/// The resources of the pod or of a box. An amount of 0 is one that is not set.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Requirements {
    pub cpu: Cpu,
    pub memory: Memory,
}

/// The CPU that is guaranteed, and the limit.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cpu {
    pub cpu_guarantee_millicores: f64,
    pub cpu_limit_millicores: f64,
}

/// The memory that is guaranteed, and the limit.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub memory_guarantee_bytes: u64,
    pub memory_limit_bytes: u64,
}

/// One of the pod's IPv6 addresses.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Allocation {
    pub address: Address,
    pub vlan_id: String,
    pub persistent_fqdn: String,
    pub transient_fqdn: String,
    pub labels: BTreeMap<String, String>,
    pub internet_address: InternetAddress,
    pub virtual_services: Vec<VirtualService>,
}

/// The public IPv4 address that goes with an allocation.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InternetAddress {
    pub ip4_address: Address,
    pub id: String,
}

/// The addresses of a load balancer in front of an allocation.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct VirtualService {
    pub ip4_addresses: Vec<Address>,
    pub ip6_addresses: Vec<Address>,
}

/// An IP of either family, or empty for none.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Option<String>")]
pub struct Address(pub String);

impl TryFrom<Option<String>> for Address {
    type Error = String;

    fn try_from(text: Option<String>) -> Result<Self, String> {
        match text.unwrap_or_default() {
            text if text.is_empty() || text.parse::<IpAddr>().is_ok() => Ok(Self(text)),
            text => Err(format!("`{text}` is not an IP address")),
        }
    }
}

/// Labels or annotations as pairs. They can be any JSON, so nested keys are joined with dots.
pub fn flattened(value: &Value) -> Vec<(String, String)> {
    if !value.is_object() {
        return Vec::from_iter(value.has("").then(|| ("value".to_owned(), value.shown(""))));
    }
    let each = value.entries("").flat_map(|(key, inner)| match inner {
        Value::Object(map) if !map.is_empty() => {
            flattened(inner).into_iter().map(|(rest, text)| (format!("{key}.{rest}"), text)).collect()
        }
        _ => vec![(key.to_owned(), inner.shown(""))],
    });
    each.collect()
}
