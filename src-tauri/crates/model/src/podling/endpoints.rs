//! Endpoints, which the master computes for each service.

use serde::{Deserialize, Serialize};

use super::ids::ENDPOINTS;
use super::metadata::{Strings, meta};
use super::service::ServicePort;
use crate::{Meta, Model, ResourceType};

/// The pods behind a service. Its id is that of the service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Endpoints {
    pub service_id: String,
    pub service_name: String,
    pub namespace: String,
    pub updated_at: String,
    pub subsets: Vec<Subset>,
}

/// Addresses that share a set of ports.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Subset {
    pub addresses: Vec<Address>,
    pub not_ready_addresses: Vec<Address>,
    pub ports: Vec<ServicePort>,
}

/// The address of one pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Address {
    pub ip: String,
    pub pod_id: String,
    pub node_id: String,
}

impl Endpoints {
    /// Every address, and whether it is ready.
    pub fn addresses(&self) -> impl Iterator<Item = (&Address, bool)> {
        self.subsets.iter().flat_map(|subset| {
            let ready = subset.addresses.iter().map(|address| (address, true));
            ready.chain(subset.not_ready_addresses.iter().map(|address| (address, false)))
        })
    }
}

impl Model for Endpoints {
    const TYPE: ResourceType = ResourceType::new(ENDPOINTS, "", "endpoints", "Endpoints").verbs(&[]);
    type Summary = Self;

    fn meta(&self) -> Meta {
        meta(&self.service_id, &self.namespace, &self.service_name, &Strings::new(), "")
    }

    fn summary(self) -> Self {
        self
    }
}
