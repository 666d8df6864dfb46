//! The agent's two replies. Every field may be missing or null, and then reads as zero or empty.

use std::collections::BTreeMap;
use std::net::IpAddr;

use qd_manifest::Json;
use serde::Deserialize;
use serde_json::Value;

/// What one endpoint answered, or why it did not.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Agent {
    pub endpoint: String,
    pub attributes: Attributes,
    pub status: Status,
    pub failure: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Status {
    pub boxes: Vec<Part>,
    pub workloads: Vec<Part>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Part {
    pub id: String,
    pub revision: u32,
    /// Only some agents send it, and what its numbers mean is not known.
    pub state: Option<i32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Attributes {
    pub node_meta: NodeMeta,
    pub metadata: Metadata,
    pub resource_requirements: Requirements,
    pub box_resource_requirements: BTreeMap<String, Requirements>,
    pub ip6_address_allocations: Vec<Allocation>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct NodeMeta {
    pub dc: String,
    pub cluster: String,
    pub fqdn: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub pod_id: String,
    pub pod_set_id: String,
    pub annotations: Value,
    pub labels: Value,
}

/// 0 cannot be told from absent.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Requirements {
    pub cpu: Cpu,
    pub memory: Memory,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Cpu {
    pub cpu_guarantee_millicores: f64,
    pub cpu_limit_millicores: f64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub memory_guarantee_bytes: u64,
    pub memory_limit_bytes: u64,
}

#[derive(Debug, Default, Deserialize)]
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

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct InternetAddress {
    pub ip4_address: Address,
    pub id: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct VirtualService {
    pub ip4_addresses: Vec<Address>,
    pub ip6_addresses: Vec<Address>,
}

/// An IP of either family, or empty for none.
#[derive(Debug, Default, Deserialize)]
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

/// Labels and annotations can be any JSON. Nested keys are joined with dots.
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
