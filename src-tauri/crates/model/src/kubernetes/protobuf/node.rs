//! The messages of a node.

use super::common::{conditions, object_meta};
use super::wire::{list, messages, quantity_map, some, texts};
use crate::kubernetes::{Node, NodeAddress, NodeImage, NodeInfo, NodeSpec, NodeStatus, TaintSpec};

messages! {
    node: Node { 1 metadata: object_meta, 2 spec: node_spec, 3 status: node_status }
    node_spec: NodeSpec { 4 unschedulable, 5 taints: list(taint) }
    taint: TaintSpec { 1 key, 2 value, 3 effect }
    node_status: NodeStatus {
        1 capacity: quantity_map, 2 allocatable: some(quantity_map), 4 conditions: conditions,
        5 addresses: list(node_address), 7 node_info: node_system_info, 8 images: list(container_image)
    }
    node_address: NodeAddress { 1 address_type, 2 address }
    node_system_info: NodeInfo { 5 os_image, 6 container_runtime_version, 7 kubelet_version, 10 architecture }
    container_image: NodeImage { 1 names: texts, 2 size_bytes }
}
