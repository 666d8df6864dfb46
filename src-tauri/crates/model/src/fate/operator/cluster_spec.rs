//! The fields of a cluster.yaml that fate-operator has types for.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A FateCluster's `spec.clusterSpec`. The operator erases every key that is not here.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSpec {
    pub bachostkend: Option<Hosts>,
    pub backend: Option<String>,
    pub chart_name: Option<String>,
    pub chart_version: Option<String>,
    pub external_mysql_database: Option<String>,
    pub external_mysql_ip: Option<String>,
    pub external_mysql_password: Option<String>,
    pub external_mysql_port: Option<String>,
    pub external_mysql_user: Option<String>,
    pub hdfs: Option<Hdfs>,
    pub image_pull_secrets: Option<Vec<PullSecret>>,
    pub image_tag: Option<String>,
    pub istio: Option<Istio>,
    pub lbrollsite: Option<LbRollsite>,
    pub modules: Option<Vec<String>>,
    pub mysql: Option<Mysql>,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub nginx: Option<Nginx>,
    pub nodemanager: Option<NodeManagers>,
    pub party_id: Option<i64>,
    pub persistence: Option<bool>,
    pub pull_policy: Option<String>,
    pub python: Option<Python>,
    pub rabbitmq: Option<RabbitMq>,
    pub registry: Option<String>,
    pub rollsite: Option<Rollsite>,
    pub serving_ip: Option<String>,
    pub serving_port: Option<i64>,
    pub spark: Option<Spark>,
}

/// Host names of the web pages. The operator misspells the key `host`, so no chart reads them.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hosts {
    pub client: Option<String>,
    pub fateboard: Option<String>,
    #[serde(rename = "rabbitmqUI")]
    pub rabbitmq_ui: Option<String>,
    #[serde(rename = "sparkUI")]
    pub spark_ui: Option<String>,
}

/// The `hdfs` module.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Hdfs {
    pub datanode: Option<HdfsNode>,
    pub namenode: Option<HdfsNode>,
}

/// HDFS's name node or data nodes.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HdfsNode {
    pub node_selector: Option<BTreeMap<String, String>>,
    pub r#type: Option<String>,
}

/// The name of an image pull Secret.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PullSecret {
    pub name: Option<String>,
}

/// Whether the party runs in an Istio mesh.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Istio {
    pub enabled: Option<bool>,
}

/// The `lbrollsite` module, a load-balanced gateway.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LbRollsite {
    pub exchange: Option<Exchange>,
    pub node_port: Option<i64>,
    pub node_selector: Option<BTreeMap<String, String>>,
    pub party_list: Option<Vec<PartyAddress>>,
    pub size: Option<String>,
    pub r#type: Option<String>,
}

/// A gateway's default route.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    pub id: Option<i64>,
    pub ip: Option<String>,
    pub port: Option<i64>,
}

/// A gateway's route to one party.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PartyAddress {
    pub party_id: Option<i64>,
    pub party_ip: Option<String>,
    pub party_port: Option<i64>,
}

/// The `mysql` module.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mysql {
    pub access_mode: Option<String>,
    pub database: Option<String>,
    pub existing_claim: Option<String>,
    pub ip: Option<String>,
    pub node_selector: Option<BTreeMap<String, String>>,
    pub password: Option<String>,
    pub port: Option<i64>,
    pub size: Option<String>,
    pub storage_class: Option<String>,
    pub sub_path: Option<String>,
    pub user: Option<String>,
}

/// The `nginx` module.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Nginx {
    pub grpc_node_port: Option<i64>,
    pub http_node_port: Option<i64>,
    pub node_selector: Option<BTreeMap<String, String>>,
    #[serde(rename = "route_table")]
    pub route_table: Option<BTreeMap<String, NginxRoute>>,
    pub r#type: Option<String>,
}

/// Nginx's route to one party.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NginxRoute {
    pub fateflow: Option<Vec<NginxAddress>>,
    pub proxy: Option<Vec<NginxAddress>>,
}

/// One address of an nginx route. The charts expect other names for its ports.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NginxAddress {
    pub grpc_node_port: Option<i64>,
    pub host: Option<String>,
    pub http_node_port: Option<i64>,
}

/// The `nodemanager` module.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeManagers {
    pub access_mode: Option<String>,
    pub count: Option<i64>,
    pub list: Option<Vec<NodeManager>>,
    pub session_processors_per_node: Option<i64>,
    pub storage_class: Option<String>,
}

/// One node manager with settings of its own.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeManager {
    pub access_mode: Option<String>,
    pub existing_claim: Option<String>,
    pub name: Option<String>,
    pub node_selector: Option<BTreeMap<String, String>>,
    pub session_processors_per_node: Option<i64>,
    pub size: Option<String>,
    pub storage_class: Option<String>,
    pub sub_path: Option<String>,
}

/// The `python` module, which runs FATE Flow.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Python {
    #[serde(rename = "enabledNN")]
    pub enabled_nn: Option<bool>,
    pub grpc_node_port: Option<i64>,
    pub hdfs: Option<ExternalHdfs>,
    pub http_node_port: Option<i64>,
    pub nginx: Option<ExternalNginx>,
    pub node_selector: Option<BTreeMap<String, String>>,
    pub rabbitmq: Option<ExternalRabbitMq>,
    pub spark: Option<ExternalSpark>,
    pub r#type: Option<String>,
}

/// An HDFS outside the party.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExternalHdfs {
    pub name_node: Option<String>,
    pub path_prefix: Option<String>,
}

/// An nginx outside the party.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExternalNginx {
    pub grpc_port: Option<String>,
    pub host: Option<String>,
    pub http_port: Option<String>,
}

/// A RabbitMQ outside the party.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExternalRabbitMq {
    pub host: Option<String>,
    pub mng_port: Option<String>,
    pub password: Option<String>,
    pub port: Option<String>,
    pub route_table: Option<String>,
    pub user: Option<String>,
}

/// A Spark outside the party.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ExternalSpark {
    pub cores_per_node: Option<String>,
    pub home: Option<String>,
    pub master: Option<String>,
    pub nodes: Option<String>,
}

/// The `rabbitmq` module.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RabbitMq {
    #[serde(rename = "default_pass")]
    pub default_pass: Option<String>,
    #[serde(rename = "default_user")]
    pub default_user: Option<String>,
    pub node_port: Option<i64>,
    pub node_selector: Option<BTreeMap<String, String>>,
    pub password: Option<String>,
    #[serde(rename = "route_table")]
    pub route_table: Option<BTreeMap<String, BrokerAddress>>,
    pub r#type: Option<String>,
    pub user: Option<String>,
}

/// A broker's route to one party.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct BrokerAddress {
    pub host: Option<String>,
    pub port: Option<i64>,
}

/// The `rollsite` module, Eggroll's gateway.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rollsite {
    pub exchange: Option<Exchange>,
    pub node_port: Option<i64>,
    pub node_selector: Option<BTreeMap<String, String>>,
    pub party_list: Option<Vec<PartyAddress>>,
    pub r#type: Option<String>,
}

/// The `spark` module. The operator capitalises its keys, and the charts do not.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Spark {
    #[serde(rename = "Master")]
    pub master: Option<SparkNode>,
    #[serde(rename = "Worker")]
    pub worker: Option<SparkNode>,
}

/// Spark's master or workers.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SparkNode {
    #[serde(rename = "Image")]
    pub image: Option<String>,
    #[serde(rename = "ImageTag")]
    pub image_tag: Option<String>,
    pub cpu: Option<String>,
    pub memory: Option<String>,
    pub node_selector: Option<BTreeMap<String, String>>,
    pub replicas: Option<i64>,
    pub r#type: Option<String>,
}
