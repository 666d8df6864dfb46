//! Engines: what computes, what carries messages between parties, what stores, and the modules that each needs.

use qd_manifest::{Edit, Json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::chart::{V1_6, V1_6_1, V1_7, V1_9, V1_11, V2, Version};
use super::cluster::ClusterSpec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Computing {
    Eggroll,
    Spark,
    SparkLocal,
}

/// The federation engine. Parties can talk only if theirs is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub enum Transport {
    Eggroll,
    #[serde(rename = "OSX")]
    Osx,
    #[serde(rename = "RabbitMQ")]
    RabbitMq,
    Pulsar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Eggroll,
    Hdfs,
    LocalFs,
}

impl Transport {
    pub fn name(self) -> &'static str {
        match self {
            Self::Eggroll => "Eggroll",
            Self::Osx => "OSX",
            Self::RabbitMq => "RabbitMQ",
            Self::Pulsar => "Pulsar",
        }
    }

    /// The gateway or broker that carries it.
    pub fn module(self) -> &'static str {
        match self {
            Self::Eggroll => "rollsite",
            Self::Osx => "osx",
            Self::RabbitMq => "rabbitmq",
            Self::Pulsar => "pulsar",
        }
    }

    pub fn is_broker(self) -> bool {
        matches!(self, Self::RabbitMq | Self::Pulsar)
    }

    /// The blocks that other parties must reach.
    pub fn blocks(self) -> Vec<&'static str> {
        if self.is_broker() { vec!["nginx", self.module()] } else { vec![self.module()] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Engine {
    pub computing: Computing,
    pub transport: Transport,
    pub storage: Storage,
}

pub const ENGINE_KEYS: [&str; 6] = ["backend", "computing", "federation", "storage", "algorithm", "device"];

/// The values that a chart version accepts for an engine key; none if it does not read the key.
pub fn engine_values(key: &str, version: Version) -> &'static [&'static str] {
    match key {
        "backend" if version < V1_7 => &["eggroll", "spark"],
        "backend" if version == V1_7 => &["eggroll", "spark_rabbitmq", "spark_pulsar"],
        "backend" if version < V1_9 => &["eggroll", "spark_rabbitmq", "spark_pulsar", "spark_local_pulsar"],
        _ if version < V1_9 => &[],
        "computing" => &["Eggroll", "Spark", "Spark_local"],
        "federation" if version < V2 => &["Eggroll", "RabbitMQ", "Pulsar"],
        "federation" => &["OSX", "RabbitMQ", "Pulsar"],
        "storage" => &["Eggroll", "HDFS", "LocalFS"],
        "algorithm" if version < V1_11 => &["Basic", "NN"],
        "algorithm" => &["Basic", "NN", "ALL"],
        "device" if version < V1_11 => &["CPU", "IPCL"],
        "device" => &["CPU", "IPCL", "GPU"],
        _ => &[],
    }
}

impl Engine {
    /// `None` where a key is missing, or has a value that this version does not know.
    pub(super) fn read(spec: &Value, version: Version) -> Option<Self> {
        let known = |key| engine_values(key, version).iter().copied().find(|value| *value == spec.text(key));
        if version < V1_9 {
            let backend = if spec.shown("backend").is_empty() { "eggroll" } else { known("backend")? };
            let lists_pulsar = version >= V1_6 && spec.texts("modules").any(|module| module == "pulsar");
            let stack = match backend {
                "eggroll" => Stack::Eggroll,
                "spark_local_pulsar" => Stack::LocalSparkPulsar,
                "spark_pulsar" => Stack::SparkPulsar,
                "spark" if lists_pulsar => Stack::SparkPulsar,
                _ => Stack::SparkRabbitMq,
            };
            return Some(stack.engine(version));
        }
        Some(Self {
            computing: match known("computing")? {
                "Eggroll" => Computing::Eggroll,
                "Spark" => Computing::Spark,
                _ => Computing::SparkLocal,
            },
            transport: match known("federation")? {
                "Eggroll" => Transport::Eggroll,
                "OSX" => Transport::Osx,
                "RabbitMQ" => Transport::RabbitMq,
                _ => Transport::Pulsar,
            },
            storage: match known("storage")? {
                "Eggroll" => Storage::Eggroll,
                "HDFS" => Storage::Hdfs,
                _ => Storage::LocalFs,
            },
        })
    }

    /// The key whose value does not go with `computing`.
    pub fn misfit(self) -> Option<&'static str> {
        let storage_fits = match self.computing {
            Computing::Eggroll => self.storage == Storage::Eggroll,
            Computing::Spark => self.storage == Storage::Hdfs,
            Computing::SparkLocal => self.storage != Storage::Eggroll,
        };
        if self.transport.is_broker() == (self.computing == Computing::Eggroll) {
            Some("federation")
        } else {
            (!storage_fits).then_some("storage")
        }
    }

    pub fn modules(self) -> Vec<&'static str> {
        let mut modules = vec!["python", "mysql"];
        modules.extend(match self.computing {
            Computing::Eggroll => &["clustermanager", "nodemanager"][..],
            Computing::Spark => &["nginx", "spark"],
            Computing::SparkLocal => &["nginx"],
        });
        modules.extend((self.storage == Storage::Hdfs).then_some("hdfs"));
        modules.push(self.transport.module());
        modules
    }

    pub fn label(self) -> String {
        let computing = match self.computing {
            Computing::Eggroll if self.transport == Transport::Eggroll => return "Eggroll".to_owned(),
            Computing::Eggroll => "Eggroll",
            Computing::Spark => "Spark",
            Computing::SparkLocal => "Local Spark",
        };
        format!("{computing} with {}", self.transport.name())
    }
}

/// The key that points at a service outside the cluster, in place of this module.
pub fn outside_key(module: &str, version: Version) -> Option<&'static str> {
    match module {
        "mysql" if version >= V1_6_1 => Some("externalMysqlIp"),
        "nginx" => Some("python.nginx.host"),
        "spark" => Some("python.spark.master"),
        "hdfs" => Some("python.hdfs.name_node"),
        "rabbitmq" => Some("python.rabbitmq.host"),
        "pulsar" => Some("python.pulsar.host"),
        _ => None,
    }
}

/// The combinations of engines that upstream documents. Each chart version spells them its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Stack {
    Eggroll,
    SparkRabbitMq,
    SparkPulsar,
    LocalSparkPulsar,
}

impl Stack {
    pub fn available(version: Version) -> Vec<Self> {
        let all = [
            (Self::Eggroll, true),
            (Self::SparkRabbitMq, true),
            (Self::SparkPulsar, version >= V1_6),
            (Self::LocalSparkPulsar, version > V1_7),
        ];
        all.into_iter().filter(|(_, exists)| *exists).map(|(stack, _)| stack).collect()
    }

    /// The stack closest to an engine.
    pub fn of(engine: Engine) -> Self {
        match (engine.computing, engine.transport) {
            (Computing::Eggroll, _) => Self::Eggroll,
            (_, Transport::RabbitMq) => Self::SparkRabbitMq,
            (Computing::Spark, _) => Self::SparkPulsar,
            (Computing::SparkLocal, _) => Self::LocalSparkPulsar,
        }
    }

    pub fn engine(self, version: Version) -> Engine {
        let (computing, transport, storage) = match self {
            Self::Eggroll if version >= V2 => (Computing::Eggroll, Transport::Osx, Storage::Eggroll),
            Self::Eggroll => (Computing::Eggroll, Transport::Eggroll, Storage::Eggroll),
            Self::SparkRabbitMq => (Computing::Spark, Transport::RabbitMq, Storage::Hdfs),
            Self::SparkPulsar => (Computing::Spark, Transport::Pulsar, Storage::Hdfs),
            Self::LocalSparkPulsar => (Computing::SparkLocal, Transport::Pulsar, Storage::LocalFs),
        };
        Engine { computing, transport, storage }
    }

    /// The engine keys that choose this stack in a chart version.
    pub fn keys(self, version: Version) -> Vec<(&'static str, &'static str)> {
        let (backend, computing, storage) = match self {
            Self::Eggroll => ("eggroll", "Eggroll", "Eggroll"),
            Self::SparkRabbitMq => ("spark_rabbitmq", "Spark", "HDFS"),
            Self::SparkPulsar => ("spark_pulsar", "Spark", "HDFS"),
            Self::LocalSparkPulsar => ("spark_local_pulsar", "Spark_local", "LocalFS"),
        };
        if version >= V1_9 {
            vec![("computing", computing), ("federation", self.engine(version).transport.name()), ("storage", storage)]
        } else {
            vec![("backend", if version < V1_7 && self != Self::Eggroll { "spark" } else { backend })]
        }
    }

    /// The edits that put a party on this stack in `version`: its engine keys, its modules and its gateway's name.
    pub fn adopt(self, party: &ClusterSpec, version: Version) -> Vec<Edit> {
        let keys = self.keys(version);
        let mut edits: Vec<_> = keys.iter().map(|(key, value)| Edit::set(party.path(key), *value)).collect();
        for key in ENGINE_KEYS.into_iter().filter(|key| keys.iter().all(|(set, _)| set != key)) {
            match engine_values(key, version) {
                [] if party.spec().has(key) => edits.push(Edit::Remove { path: party.path(key) }),
                values @ [first, ..] if !values.contains(&party.spec().text(key)) => {
                    edits.push(Edit::set(party.path(key), *first));
                }
                _ => {}
            }
        }

        let (gateway, other) = if version >= V2 { ("osx", "rollsite") } else { ("rollsite", "osx") };
        if party.spec().has(other) && party.spec().get(gateway).is_none() {
            edits.push(Edit::Rename { path: party.path(other), key: gateway.to_owned() });
        }

        let needed = self.engine(version).modules();
        let optional =
            |module: &str| ["fateboard", "client"].contains(&module) || module == "lbrollsite" && self == Self::Eggroll;
        let mut modules: Vec<&str> =
            party.modules.iter().map(String::as_str).filter(|name| needed.contains(name) || optional(name)).collect();
        let missing: Vec<_> =
            needed.iter().filter(|name| !modules.contains(name) && !party.runs_outside(name)).copied().collect();
        modules.extend(missing);
        if modules != party.modules {
            edits.push(Edit::set(party.path("modules"), modules));
        }
        edits
    }
}
