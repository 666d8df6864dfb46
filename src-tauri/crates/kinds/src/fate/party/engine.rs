//! Engines: what computes, what carries messages between parties, what stores, and the modules that each needs.

use qd_model::fate::{Cluster, Transport};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{V1_6, V1_6_1, V1_7, V1_9, V1_11, V2, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Computing {
    Eggroll,
    Spark,
    SparkLocal,
}

/// Where a party keeps its tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Eggroll,
    Hdfs,
    LocalFs,
}

/// The three engines of a party.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Engine {
    pub computing: Computing,
    pub transport: Transport,
    pub storage: Storage,
}

pub(crate) const ENGINE_KEYS: [&str; 6] = ["backend", "computing", "federation", "storage", "algorithm", "device"];

/// The values that a chart version accepts for an engine key; none if it does not read the key.
pub(crate) fn engine_values(key: &str, version: Version) -> &'static [&'static str] {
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

/// The value of one of [`ENGINE_KEYS`].
pub(super) fn engine_key<'a>(cluster: &'a Cluster, key: &str) -> Option<&'a str> {
    let Cluster { backend, computing, federation, storage, algorithm, device, .. } = cluster;
    let values = [backend, computing, federation, storage, algorithm, device];
    values[ENGINE_KEYS.iter().position(|known| *known == key)?].as_deref()
}

impl Engine {
    /// `None` where a key is missing, or has a value that this version does not know.
    pub(super) fn read(cluster: &Cluster, version: Version) -> Option<Self> {
        let known = |key| engine_key(cluster, key).filter(|value| engine_values(key, version).contains(value));
        if version < V1_9 {
            let is_default = cluster.backend.as_deref().is_none_or(str::is_empty);
            let backend = if is_default { "eggroll" } else { known("backend")? };
            let lists_pulsar = version >= V1_6 && cluster.modules.iter().any(|module| module == "pulsar");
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

    /// The modules that these engines need.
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

    /// Its name on screen, such as `Spark with Pulsar`.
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
pub(crate) fn outside_key(module: &str, version: Version) -> Option<&'static str> {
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
    /// The stacks that a chart version has.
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

    /// The engines that it stands for in a chart version.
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
}
