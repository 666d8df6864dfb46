//! The ids of Quartermaster's kinds, and the labels that tie its objects together.

pub const STORAGE_CLUSTER: &str = "StorageCluster.storage.coreos.com";
pub const STORAGE_NODE: &str = "StorageNode.storage.coreos.com";
/// The group and version of both kinds.
pub const API_VERSION: &str = "storage.coreos.com/v1alpha1";

/// Marks the nodes that were made from a cluster's list. Saved files have no owner references to say so.
pub const CLUSTER_LABEL: &str = "quarterdeck.dev/storage-cluster";
/// The provisioner of an NFS cluster's storage class. No controller answers to it: its volumes are steps of a change.
pub const PROVISIONER: &str = "quarterdeck.dev/storage";
/// The label of every object that serves a storage node. Its value is the node's name.
pub const NODE_LABEL: &str = "quartermaster";
