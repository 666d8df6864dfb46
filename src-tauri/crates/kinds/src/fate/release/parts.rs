//! The parts of the charts that run pods.

use crate::fate::party::Party;

/// One workload of a chart. Before 1.9, the node managers are several.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The block of the spec that configures it. Its first key is the module.
    pub block: &'static str,
    pub name: &'static str,
    /// The name of the volume that holds its data, if it keeps any.
    pub volume: Option<&'static str>,
}

const fn stateless(block: &'static str, name: &'static str) -> Part {
    Part { block, name, volume: None }
}

const fn stateful(block: &'static str, name: &'static str, volume: &'static str) -> Part {
    Part { block, name, volume: Some(volume) }
}

/// In the order in which Helm installs them from 1.9 on: Deployments first.
const PARTS: &[Part] = &[
    stateless("clustermanager", "clustermanager"),
    stateless("fateboard", "fateboard"),
    stateless("nginx", "nginx"),
    stateless("osx", "osx"),
    stateless("rabbitmq", "rabbitmq"),
    stateless("rollsite", "rollsite"),
    stateless("lbrollsite", "rollsite"),
    stateless("spark.master", "spark-master"),
    stateless("spark.worker", "spark-worker"),
    stateless("trafficServer", "traffic-server"),
    stateful("client", "client", "persistence"),
    stateful("hdfs.datanode", "datanode", "dfs"),
    stateful("mysql", "mysql", "data"),
    stateful("hdfs.namenode", "namenode", "dfs"),
    stateful("nodemanager", "nodemanager", "data-dir"),
    stateful("pulsar", "pulsar", "pulsar-data"),
    stateful("python", "python", "python-data"),
];

impl Part {
    /// Those of the modules that a party runs.
    pub fn of(party: &Party) -> impl Iterator<Item = Self> {
        let running = party.running();
        PARTS.iter().copied().filter(move |part| running.contains(&part.module()))
    }

    pub fn module(self) -> &'static str {
        self.block.split('.').next().unwrap_or(self.block)
    }
}
