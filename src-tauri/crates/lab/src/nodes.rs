//! Node objects with no kubelet.

use serde_json::{Value, json};

/// A ready Node named `node-{number}`, with 8 CPUs and 32 GiB. Nodes 1, 2, 3 and so on cycle through the zones `lab-a`
/// to `lab-c`.
pub(crate) fn simulated_node(number: usize, release: &str) -> Value {
    let name = format!("node-{number}");
    let zone = ["lab-c", "lab-a", "lab-b"][number % 3];
    let now = crate::simulator::now();
    let condition = |kind: &str, status: &str, reason: &str| json!({"type": kind, "status": status, "reason": reason, "lastHeartbeatTime": now, "lastTransitionTime": now});
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {
                "kubernetes.io/hostname": name,
                "kubernetes.io/os": "linux",
                "kubernetes.io/arch": "amd64",
                "node-role.kubernetes.io/worker": "",
                "node.kubernetes.io/instance-type": "simulated",
                "topology.kubernetes.io/region": "lab",
                "topology.kubernetes.io/zone": zone,
            },
        },
        "status": {
            "capacity": {"cpu": "8", "memory": "32Gi", "ephemeral-storage": "200Gi", "pods": "110"},
            "allocatable": {"cpu": "7800m", "memory": "30Gi", "ephemeral-storage": "180Gi", "pods": "110"},
            "conditions": [
                condition("MemoryPressure", "False", "KubeletHasSufficientMemory"),
                condition("DiskPressure", "False", "KubeletHasNoDiskPressure"),
                condition("PIDPressure", "False", "KubeletHasSufficientPID"),
                condition("Ready", "True", "KubeletReady"),
            ],
            "nodeInfo": {
                "kubeletVersion": format!("v{release}"),
                "osImage": "Simulated node",
                "containerRuntimeVersion": "simulated://1",
                "operatingSystem": "linux",
                "architecture": "amd64",
            },
        },
    })
}
