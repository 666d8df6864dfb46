//! Nodes, as the master lists them and as they are registered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ids::NODE;
use super::metadata::{Strings, meta};
use super::resources::Amounts;
use crate::{Meta, Model, Quantity, Readable, ResourceType, from_value, from_value_strict, show_bytes, show_cpu};

/// A worker that has registered with the master.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub node_id: String,
    pub hostname: String,
    pub port: i64,
    pub status: String,
    pub running_tasks: i64,
    pub last_heartbeat: String,
    pub resources: NodeResources,
    /// Task slots, on the early masters that know no resources.
    pub capacity: Option<i64>,
}

/// The size of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NodeResources {
    pub capacity: Amounts,
    pub allocatable: Amounts,
    /// The master never updates this.
    pub used: Amounts,
}

/// A node as it is registered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Registration {
    /// Where the master, and this app for logs, reach the worker.
    pub hostname: String,
    pub port: i64,
    /// A quantity in quotes, such as "2" or "500m".
    pub cpu: String,
    /// A quantity in quotes, such as "4Gi".
    pub memory: String,
}

impl Node {
    /// The host and port of its worker.
    pub fn address(&self) -> String {
        let is_ipv6 = self.hostname.parse::<std::net::Ipv6Addr>().is_ok();
        if is_ipv6 { format!("[{}]:{}", self.hostname, self.port) } else { format!("{}:{}", self.hostname, self.port) }
    }

    /// Why the master would pass it over. A task requests nothing, and its resources are not looked at.
    pub fn obstacle(&self, requests: Option<Amounts>) -> Option<String> {
        let (size, used) = (self.resources.allocatable, self.resources.used);
        let slots = self.capacity.unwrap_or(self.resources.capacity.slots());
        if self.status != "online" {
            return Some(format!("Is {}", if self.status.is_empty() { "not online" } else { &self.status }));
        }
        if slots <= 0 {
            return Some(format!(
                "Has {} CPU and {}, and under 1 core or 1 GiB gets no work",
                show_cpu(size.cpu),
                show_bytes(size.memory)
            ));
        }
        if self.running_tasks >= slots {
            return Some(format!("All {slots} of its slots are taken"));
        }
        let (wanted, cpu, memory) =
            (requests?, size.cpu.saturating_sub(used.cpu), size.memory.saturating_sub(used.memory));
        let short = [
            (wanted.cpu > cpu).then(|| format!("Needs {} CPU, has {}", show_cpu(wanted.cpu), show_cpu(cpu))),
            (wanted.memory > memory)
                .then(|| format!("Needs {}, has {}", show_bytes(wanted.memory), show_bytes(memory))),
        ];
        short.into_iter().flatten().reduce(|first, second| format!("{first}. {second}"))
    }
}

impl Registration {
    /// The body of the request, in millicores and bytes: the master rounds fractions, and knows few units.
    pub(super) fn into_create(self) -> Readable<Value> {
        let amount = |text: &str| text.trim().parse::<Quantity>().map_err(|error| error.to_string());
        let (cpu, memory) = (format!("{}m", amount(&self.cpu)?.millis()), amount(&self.memory)?.units().to_string());
        Ok(json!(Self { cpu, memory, ..self }))
    }
}

impl Model for Node {
    // It has no verbs, since registering is offered under Advanced and not as the table's New.
    const TYPE: ResourceType = ResourceType::new(NODE, "", "nodes", "Nodes").cluster_wide().verbs(&[]);
    type Summary = Self;

    fn meta(&self) -> Meta {
        meta(&self.node_id, "", &self.hostname, &Strings::new(), "")
    }

    fn summary(self) -> Self {
        self
    }

    fn portable(document: Value) -> Value {
        let Self { node_id, hostname, port, resources, .. } = from_value(&document);
        if node_id.is_empty() {
            return from_value_strict(&document).and_then(Registration::into_create).unwrap_or(document);
        }
        let (cpu, memory) = (format!("{}m", resources.capacity.cpu), resources.capacity.memory.to_string());
        json!(Registration { hostname, port, cpu, memory })
    }
}
