//! The ids of Quartermaster's kinds.

pub const STORAGE_CLUSTER: &str = "StorageCluster.storage.coreos.com";
pub const STORAGE_NODE: &str = "StorageNode.storage.coreos.com";
pub const API_VERSION: &str = "storage.coreos.com/v1alpha1";
