//! The settings of a cluster.yaml's modules: their Services, routes and pods.

use qd_manifest::Json;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::is_stated;
use super::lenient::{entries, items, or_default};
use super::pod_settings::{PodSettings, Toggle};
use crate::{Scalar, from_value};

/// The modules of every chart and version.
const MODULES: &[&str] = &[
    "python",
    "mysql",
    "rollsite",
    "osx",
    "lbrollsite",
    "clustermanager",
    "nodemanager",
    "spark",
    "hdfs",
    "nginx",
    "rabbitmq",
    "pulsar",
    "fateboard",
    "client",
    "trafficServer",
    "servingProxy",
    "servingServer",
    "servingRedis",
    "servingZookeeper",
    "servingAdmin",
];

/// The top-level blocks that configure a module, in written order. A block that is null or empty is `None`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct Modules(Vec<(String, Option<Module>)>);

impl From<Value> for Modules {
    fn from(cluster: Value) -> Self {
        let mut blocks = entries(&cluster, |key| MODULES.contains(&key));
        for (name, block) in &mut blocks {
            block.take_if(|_| cluster.entries(name).next().is_none());
        }
        Self(blocks)
    }
}

impl Modules {
    /// The settings of a module, unless its block is absent or empty, which the charts treat alike.
    pub fn get(&self, module: &str) -> Option<&Module> {
        self.0[self.position(module)?].1.as_ref()
    }

    /// Where a module's block is among the others, even if it is null.
    pub fn position(&self, module: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name == module)
    }
}

/// The block of a module, or of one part of it. Each module uses only some of the fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Module {
    #[serde(rename = "type")]
    pub service_type: Scalar,
    /// A gateway's routes.
    #[serde(rename = "partyList", deserialize_with = "items")]
    pub party_list: Vec<GatewayRoute>,
    /// The routes of nginx or a broker, by party id. An entry that is null is `None`.
    #[serde(deserialize_with = "route_table")]
    pub route_table: Vec<(String, Option<TableRoute>)>,
    /// `None` if the block is empty, as it is in upstream's examples.
    #[serde(deserialize_with = "exchange")]
    pub exchange: Option<ExchangeRoute>,
    /// Lets a gateway talk to a party that can only connect outwards.
    #[serde(deserialize_with = "or_default")]
    pub polling: Toggle,
    #[serde(rename = "enableTLS", deserialize_with = "or_default")]
    pub enable_tls: bool,

    // The parts of `spark`, in the charts' spelling and in the operator's, and those of `hdfs`.
    #[serde(deserialize_with = "or_default")]
    pub master: Option<Box<Module>>,
    #[serde(deserialize_with = "or_default")]
    pub worker: Option<Box<Module>>,
    #[serde(rename = "Master", deserialize_with = "or_default")]
    pub operator_master: Option<Box<Module>>,
    #[serde(rename = "Worker", deserialize_with = "or_default")]
    pub operator_worker: Option<Box<Module>>,
    #[serde(deserialize_with = "or_default")]
    pub namenode: Option<Box<Module>>,
    #[serde(deserialize_with = "or_default")]
    pub datanode: Option<Box<Module>>,

    // The services that `python` uses in place of modules.
    #[serde(deserialize_with = "or_default")]
    pub nginx: Option<Box<ExternalService>>,
    #[serde(deserialize_with = "or_default")]
    pub spark: Option<Box<ExternalService>>,
    #[serde(deserialize_with = "or_default")]
    pub hdfs: Option<Box<ExternalService>>,
    #[serde(deserialize_with = "or_default")]
    pub rabbitmq: Option<Box<ExternalService>>,
    #[serde(deserialize_with = "or_default")]
    pub pulsar: Option<Box<ExternalService>>,

    #[serde(flatten)]
    pub pods: PodSettings,
    #[serde(flatten)]
    pub node_ports: NodePorts,
}

fn route_table<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<(String, Option<TableRoute>)>, D::Error> {
    Value::deserialize(field).map(|table| entries(&table, |_| true))
}

fn exchange<'de, D: Deserializer<'de>>(field: D) -> Result<Option<ExchangeRoute>, D::Error> {
    let block = Value::deserialize(field)?;
    Ok(block.entries("").any(|(_, value)| is_stated(value)).then(|| from_value(&block)))
}

/// A block's node ports by key, in written order: of two that clash, the later one is reported.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct NodePorts(pub Vec<(String, Scalar)>);

impl From<Value> for NodePorts {
    fn from(block: Value) -> Self {
        let ports = block.entries("").filter(|(key, _)| *key == "nodePort" || key.ends_with("NodePort"));
        Self(ports.map(|(key, port)| (key.to_owned(), port.clone().into())).collect())
    }
}

/// One entry of a gateway's `partyList`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GatewayRoute {
    pub party_id: Scalar,
    pub party_ip: Scalar,
    pub party_port: Scalar,
}

/// One entry of a `route_table`. A broker's has a host and ports, and nginx's has two lists of addresses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TableRoute {
    pub host: Scalar,
    pub port: Scalar,
    pub ssl_port: Scalar,
    #[serde(deserialize_with = "items")]
    pub proxy: Vec<NginxAddress>,
    #[serde(deserialize_with = "items")]
    pub fateflow: Vec<NginxAddress>,
}

/// One address of an nginx route.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NginxAddress {
    pub host: Scalar,
    pub http_port: Scalar,
    pub grpc_port: Scalar,
    /// The one port of chart 1.5.0.
    pub port: Scalar,
}

/// A module's default route. Nginx's has an HTTP and a gRPC port, and the others have one port.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExchangeRoute {
    pub ip: Scalar,
    pub port: Scalar,
    pub http_port: Scalar,
    pub grpc_port: Scalar,
    /// The suffix of the brokers' TLS names, for Pulsar.
    pub domain: Scalar,
}

/// The address of a service outside the party: `master` for Spark, `name_node` for HDFS, and otherwise `host`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ExternalService {
    pub host: Scalar,
    pub master: Scalar,
    pub name_node: Scalar,
}
