//! The CustomResourceDefinitions to install.

use serde_json::Value;

use super::{cluster, node};

/// The definitions of both kinds, made from their models.
pub fn crds() -> Vec<Value> {
    vec![cluster::crd(), node::crd()]
}
