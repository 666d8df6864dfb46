//! Which keys of a cluster.yaml each chart version reads. Charts ignore all others without a word.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use super::{Chart, V1_5_1, V1_6, V1_6_1, V1_7, V1_8, V1_9, V1_10, V1_11, V1_11_2, V2, Version};

const FIRST: Version = Version(0, 0, 0);

const NEVER: Version = Version(u32::MAX, 0, 0);

/// From this version, until before that one, each of these blocks has each of these keys. `.` is the top level.
type Span = (Version, Version, &'static str, &'static str);

const COMMON: &str = "name namespace chartName chartVersion partyId registry pullPolicy imagePullSecrets persistence \
                      istio.enabled modules skippedKeys quarterdeck";
const VOLUME: &str = "existingClaim storageClass accessMode size";
const PLACED: &str = "rollsite osx lbrollsite python mysql nginx rabbitmq pulsar spark.master spark.worker \
                      hdfs.namenode hdfs.datanode";

const PARTY: &[Span] = &[
    (FIRST, NEVER, ".", COMMON),
    (FIRST, NEVER, ".", "servingIp servingPort"),
    (FIRST, V1_9, ".", "backend imageTag"),
    (V1_9, NEVER, ".", "computing federation storage algorithm device"),
    (V1_6_1, NEVER, ".", "podSecurityPolicy.enabled serving.zookeeper"),
    (V1_6_1, V2, ".", "serving.useRegistry"),
    (V1_6_1, NEVER, ".", "externalMysqlIp externalMysqlPort externalMysqlDatabase externalMysqlUser"),
    (V1_6_1, NEVER, ".", "externalMysqlPassword"),
    (V1_8, NEVER, ".", "ingressClassName"),
    (V1_5_1, V1_6_1, "host", "fateboard client sparkUI rabbitmqUI"),
    (V1_6, V1_6_1, "host", "pulsarUI"),
    (V1_6_1, NEVER, "ingress.fateboard ingress.client ingress.spark", "hosts annotations tls"),
    (V1_6_1, NEVER, "ingress.rabbitmq ingress.pulsar", "hosts annotations tls"),
    (FIRST, NEVER, PLACED, "nodeSelector"),
    (V1_6_1, NEVER, PLACED, "tolerations affinity"),
    (V1_6_1, NEVER, "clustermanager nodemanager client", "nodeSelector tolerations affinity"),
    (V1_10, NEVER, "fateboard", "nodeSelector tolerations affinity"),
    (V2, NEVER, "osx lbrollsite clustermanager nodemanager python client fateboard mysql", "image imageTag"),
    (V2, NEVER, "nginx rabbitmq pulsar hdfs spark.master spark.worker", "image imageTag"),
    (V1_6_1, NEVER, "python spark.master spark.worker", "resources"),
    (V1_9, NEVER, "rollsite osx lbrollsite clustermanager nodemanager rabbitmq pulsar", "resources"),
    (V1_6_1, NEVER, "rollsite osx lbrollsite python nginx rabbitmq pulsar", "loadBalancerIP"),
    (FIRST, NEVER, "mysql", VOLUME),
    (V1_6_1, NEVER, "client pulsar hdfs.namenode hdfs.datanode", VOLUME),
    (V1_6_1, NEVER, "python", "existingClaim storageClass accessMode"),
    // The charts in between size this volume by `mysql.size`.
    (V1_6_1, V1_9, "python", "size"),
    (V1_11, NEVER, "python", "size"),
    (FIRST, NEVER, "rollsite osx", "type nodePort partyList exchange.ip exchange.port"),
    (V1_6_1, NEVER, "rollsite.polling", "enabled type server.ip server.port clientList concurrency"),
    (V1_9, NEVER, "rollsite osx", "enableTLS"),
    (V1_5_1, NEVER, "lbrollsite", "type nodePort size exchangeList"),
    (V1_11_2, NEVER, "clustermanager", "mysqlServerTimezone"),
    (FIRST, NEVER, "nodemanager", "sessionProcessorsPerNode storageClass accessMode size"),
    (FIRST, V1_9, "nodemanager", "count"),
    (FIRST, V1_6_1, "nodemanager", "list"),
    (V1_9, NEVER, "nodemanager", "replicas subPath"),
    (V1_10, NEVER, "nodemanager", "existingClaim"),
    (FIRST, NEVER, "python", "type httpNodePort grpcNodePort spark hdfs.name_node"),
    (FIRST, V2, "python", "hdfs.path_prefix"),
    (FIRST, NEVER, "python.nginx", "host"),
    (FIRST, V1_5_1, "python.nginx", "port"),
    (V1_5_1, NEVER, "python.nginx", "http_port grpc_port"),
    (FIRST, NEVER, "python.rabbitmq", "host port mng_port user password"),
    (FIRST, V1_6_1, "python.rabbitmq python.pulsar", "route_table"),
    (V1_6, NEVER, "python.pulsar", "host port mng_port"),
    (V1_10, NEVER, "python.pulsar", "cluster tenant topic_ttl"),
    (V1_6, V1_9, "python", "enabledNN"),
    (V1_6_1, NEVER, "python", "serviceAccountName"),
    (V1_6_1, V2, "python", "clustermanager.cores_per_node clustermanager.nodes"),
    (Version(1, 7, 1), NEVER, "python", "logLevel"),
    (V1_10, NEVER, "python", "replicas"),
    (V1_10, V2, "python", "dependent_distribution"),
    (V1_10, V1_11, "python", "failedTaskAutoRetryTimes failedTaskAutoRetryDelay"),
    (V1_10, V2, "python.hive", "host port auth_mechanism username password"),
    (FIRST, V1_6_1, "client", "type"),
    (V1_6_1, NEVER, "client", "subPath"),
    // We keep the password itself beside its hash.
    (V1_10, NEVER, "client", "notebook_hashed_password notebookPassword"),
    (V1_6_1, NEVER, "fateboard", "type username password"),
    (FIRST, NEVER, "mysql", "type ip port database user password subPath"),
    (FIRST, V1_7, "spark", "type"),
    (FIRST, NEVER, "spark.master spark.worker", "replicas"),
    (FIRST, V2, "spark.master spark.worker", "Image ImageTag"),
    (FIRST, V1_6_1, "spark.worker", "cpu memory"),
    (V1_6_1, NEVER, "spark.master spark.worker hdfs.namenode hdfs.datanode", "type"),
    (V1_9, NEVER, ".", "spark.master.nodePort hdfs.datanode.replicas pulsar.confs pulsar.env"),
    (V1_6_1, NEVER, "hdfs.namenode", "nodePort"),
    (FIRST, NEVER, "nginx", "type route_table"),
    (FIRST, V1_5_1, "nginx", "nodePort"),
    (V1_5_1, NEVER, "nginx", "httpNodePort grpcNodePort"),
    (V1_6_1, NEVER, "nginx.exchange", "ip httpPort grpcPort"),
    (FIRST, NEVER, "rabbitmq", "type nodePort route_table"),
    (V1_6, NEVER, "pulsar", "type httpNodePort httpsNodePort route_table exchange.ip exchange.port"),
    (V1_6_1, NEVER, "pulsar", "exchange.domain publicLB.enabled"),
];

const EXCHANGE: &[Span] = &[
    (FIRST, NEVER, ".", COMMON),
    (FIRST, V1_9, ".", "imageTag"),
    (V1_6_1, NEVER, ".", "podSecurityPolicy.enabled"),
    (FIRST, NEVER, "rollsite trafficServer", "type nodePort nodeSelector"),
    (FIRST, NEVER, ".", "rollsite.partyList rollsite.exchange.ip rollsite.exchange.port trafficServer.route_table.sni"),
    (V1_9, NEVER, "rollsite", "enableTLS"),
    (V1_6_1, NEVER, "nginx", "type httpNodePort grpcNodePort nodeSelector route_table"),
    (V1_6_1, NEVER, "nginx trafficServer", "replicas"),
    (V1_6_1, NEVER, "rollsite nginx trafficServer", "tolerations affinity"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyUsage {
    /// The chart takes the value, with all that is inside it.
    Read,
    /// The chart reads some keys inside it.
    Inside,
    Ignored,
}

/// Each key and each key above one, with the versions that read it.
type Index = HashMap<String, Vec<(Range<Version>, KeyUsage)>>;

fn indexed(spans: &[Span]) -> Index {
    let mut index = Index::new();
    for (from, until, blocks, names) in spans {
        for (block, name) in
            blocks.split_whitespace().flat_map(|block| names.split_whitespace().map(move |name| (block, name)))
        {
            let key = format!("{block}.{name}").trim_start_matches('.').to_owned();
            for outer in above(&key) {
                index.entry(outer.to_owned()).or_default().push((*from..*until, KeyUsage::Inside));
            }
            index.entry(key).or_default().push((*from..*until, KeyUsage::Read));
        }
    }
    index
}

fn above(keys: &str) -> impl Iterator<Item = &str> {
    keys.match_indices('.').map(|(dot, _)| &keys[..dot])
}

/// What a chart does with dotted `keys`. Of charts that we do not model, every key counts as read; of an unknown
/// version, every key that some version reads.
pub(crate) fn key_usage(chart: Chart, version: Option<Version>, keys: &str) -> KeyUsage {
    static KEYS: LazyLock<[Index; 2]> = LazyLock::new(|| [PARTY, EXCHANGE].map(indexed));
    let index = match chart {
        Chart::Party => &KEYS[0],
        Chart::Exchange => &KEYS[1],
        Chart::Serving | Chart::Other => return KeyUsage::Read,
    };
    let is = |keys: &str, wanted| {
        let mut known = index.get(keys).into_iter().flatten();
        known.any(|(versions, key_usage)| *key_usage == wanted && version.is_none_or(|at| versions.contains(&at)))
    };
    if above(keys).chain([keys]).any(|keys| is(keys, KeyUsage::Read)) {
        KeyUsage::Read
    } else if is(keys, KeyUsage::Inside) {
        KeyUsage::Inside
    } else {
        KeyUsage::Ignored
    }
}
