//! The form of a party, which a cluster.yaml and a FateCluster share.

mod builder;
mod cluster;
mod modules;
mod routes;
#[cfg(test)]
mod tests;

pub(super) use cluster::form;
