//! The Services through which a party can be reached.

use qd_model::fate::Module;

use super::{Dialect, SpecField, Version, node_port_keys, service_port};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceType {
    ClusterIp,
    NodePort,
    LoadBalancer,
    Invalid,
}

/// The Service of one block.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    pub block: String,
    pub service_type: ServiceType,
    /// Each of the block's node port keys, stated or not.
    pub node_ports: Vec<(&'static str, SpecField)>,
}

impl Exposure {
    pub(super) fn new(block: String, settings: Option<&Module>, dialect: Dialect, version: Option<Version>) -> Self {
        let service_type = match settings.map_or("", |settings| &settings.service_type) {
            "" | "ClusterIP" => ServiceType::ClusterIp,
            "NodePort" => ServiceType::NodePort,
            "LoadBalancer" => ServiceType::LoadBalancer,
            _ => ServiceType::Invalid,
        };
        let written = settings.map_or(&[][..], |settings| &settings.node_ports.0);
        let position = |key: &str| written.iter().position(|(name, _)| name == key);
        let field = |key: &str| SpecField {
            path: dialect.path(&block).key(key),
            value: position(key).map(|at| written[at].1.clone()).unwrap_or_default(),
        };
        let mut node_ports: Vec<_> = node_port_keys(&block, version).iter().map(|key| (*key, field(key))).collect();
        node_ports.sort_by_key(|(key, _)| position(key).unwrap_or(usize::MAX));
        Self { block, service_type, node_ports }
    }

    /// The block's own name for a node port key. An nginx with one port answers every route on that.
    pub fn own_key<'k>(&self, key: &'k str) -> &'k str {
        match self.node_ports[..] {
            [(only, _)] if self.block == "nginx" => only,
            _ => key,
        }
    }

    /// The port at which the block is reached from outside its Kubernetes cluster, for one of its node port keys.
    pub fn outside_port(&self, key: &str) -> Option<u16> {
        let key = self.own_key(key);
        match self.service_type {
            ServiceType::NodePort => self.node_ports.iter().find(|(name, _)| *name == key)?.1.port(),
            ServiceType::LoadBalancer => Some(service_port(&self.block, key)),
            ServiceType::ClusterIp | ServiceType::Invalid => None,
        }
    }

    pub fn has_node_ports(&self) -> bool {
        matches!(self.service_type, ServiceType::NodePort | ServiceType::LoadBalancer)
    }

    pub fn node_port(&self, key: &str) -> Option<u16> {
        self.node_ports.iter().find(|(name, _)| *name == self.own_key(key)).and_then(|(_, field)| field.node_port())
    }
}
