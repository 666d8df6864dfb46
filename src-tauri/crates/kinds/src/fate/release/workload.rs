//! The Deployments and StatefulSets of a release, and their pods.

use serde_json::{Value, json};

use super::block::Block;
use super::parts::Part;
use crate::fate::party::{V1_6_1, V1_7, V1_9, V1_10, V1_11, V1_11_2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkloadKind {
    Deployment,
    StatefulSet,
}

/// A Deployment or StatefulSet that a chart makes.
#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub module: &'static str,
    /// The block of the spec that configures it, such as `spark.worker`.
    pub block: &'static str,
    pub kind: WorkloadKind,
    pub name: String,
    pub replicas: u32,
    /// The name of the volume that holds its data.
    pub(super) volume: Option<&'static str>,
    /// Its pods' spec, without images and volumes.
    pub(super) pod: Value,
}

impl Workload {
    pub(super) fn new(part: Part, block: Block, name: String, replicas: u32) -> Self {
        let is_stateful = part.volume.is_some() && block.version >= V1_9;
        Self {
            module: part.module(),
            block: part.block,
            kind: if is_stateful { WorkloadKind::StatefulSet } else { WorkloadKind::Deployment },
            volume: part.volume,
            pod: pod(block, &name),
            name,
            replicas,
        }
    }
}

/// Whether a module is only a container in the pod of `python`.
pub(super) fn is_beside_flow(block: Block) -> bool {
    match block.path {
        "client" => block.version < V1_6_1,
        "fateboard" => block.version < V1_10,
        _ => false,
    }
}

fn pod(block: Block, name: &str) -> Value {
    let cluster = &block.party.cluster;
    let mut pod = json!({"containers": containers(block, name)});
    let init = match block.path {
        "python" if !cluster.istio.enabled => Some("ping-mysql"),
        "hdfs.namenode" if cluster.persistence && block.version >= V1_6_1 => Some("delete-lost-found"),
        _ => None,
    };
    // The oldest charts give the cluster manager the database's nodes.
    let selects = if block.path == "clustermanager" && block.version < V1_6_1 { block.sibling("mysql") } else { block };
    let optional = [
        ("initContainers", init.map(|name| json!([{"name": name}]))),
        ("nodeSelector", selects.value("nodeSelector", |it| &it.node_selector).cloned()),
        ("tolerations", block.value("tolerations", |it| &it.tolerations).cloned()),
        ("affinity", block.value("affinity", |it| &it.affinity).cloned()),
        ("serviceAccountName", block.text("serviceAccountName", |it| &it.service_account_name).map(Value::from)),
    ];
    for (key, value) in optional.into_iter().filter_map(|(key, value)| Some((key, value?))) {
        pod[key] = value;
    }
    pod
}

fn containers(block: Block, name: &str) -> Vec<Value> {
    let mut main = json!({"name": if block.path == "python" && block.version >= V1_9 { "fateflow" } else { name }});
    if let Some(resources) = resources(block) {
        main["resources"] = resources;
    }
    match block.path {
        "mysql" if block.version >= V1_11_2 => main["securityContext"] = json!({"capabilities": {"add": ["SYS_NICE"]}}),
        "nodemanager" if block.version >= V1_11_2 => {
            main["securityContext"] = json!({"capabilities": {"add": ["SYS_PTRACE"]}});
        }
        _ => {}
    }
    let plain = |name: &str| json!({"name": name});
    match block.path {
        "nodemanager" => vec![plain(&format!("{name}-eggrollpair")), main],
        "lbrollsite" => vec![plain("exchange"), main],
        "python" => {
            let is_here = |module: &&'static str| block.party.runs(module) && is_beside_flow(block.sibling(module));
            [main].into_iter().chain(["client", "fateboard"].into_iter().filter(is_here).map(plain)).collect()
        }
        _ => vec![main],
    }
}

fn resources(block: Block) -> Option<Value> {
    let (version, amounts) = (block.version, |cpu: &str, memory: &str| json!({"cpu": cpu, "memory": memory}));
    let mut resources = match block.path {
        // The master asks for what the workers do.
        "spark.master" | "spark.worker" if version < V1_6_1 => {
            let worker = block.sibling("spark.worker");
            let (cpu, memory) = if worker.is_written() { ("", "") } else { ("1000m", "512Mi") };
            let (cpu, memory) = (
                worker.text("cpu", |it| &it.cpu).unwrap_or(cpu),
                worker.text("memory", |it| &it.memory).unwrap_or(memory),
            );
            json!({"requests": amounts(cpu, memory)})
        }
        "spark.worker" if version < V1_7 => json!({"requests": amounts("1", "2Gi"), "limits": amounts("2", "4Gi")}),
        "spark.worker" if version < V1_9 => json!({"requests": amounts("2", "4Gi"), "limits": amounts("4", "8Gi")}),
        "spark.worker" if version < V1_11 => json!({"requests": amounts("2", "4Gi")}),
        "spark.worker" => json!({"requests": amounts("4", "8Gi")}),
        "nodemanager" if version >= V1_11_2 => json!({"requests": amounts("4", "4Gi")}),
        "nodemanager" if version >= V1_9 => json!({"requests": amounts("2", "4Gi")}),
        _ => Value::Null,
    };
    if let Some(stated) = block.value("resources", |it| &it.resources) {
        coalesce(&mut resources, stated);
    }
    (!resources.is_null()).then_some(resources)
}

/// Lays values over a chart's defaults as Helm does: maps are merged, and null removes a default.
fn coalesce(defaults: &mut Value, stated: &Value) {
    match (defaults, stated) {
        (Value::Object(defaults), Value::Object(stated)) => {
            for (key, value) in stated {
                if value.is_null() {
                    defaults.shift_remove(key);
                } else {
                    coalesce(defaults.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (defaults, _) => defaults.clone_from(stated),
    }
}
