//! Endpoints and EndpointSlices: the addresses behind a Service.

use serde::Deserialize;

use crate::kubernetes::{ENDPOINT_SLICE, ENDPOINTS, ObjectMeta, ObjectReference};
use crate::{Meta, Model, ResourceType};

/// An Endpoints object. It has the name of its Service.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Endpoints {
    pub metadata: ObjectMeta,
    pub subsets: Vec<EndpointSubset>,
}

/// Addresses that offer the same ports.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointSubset {
    /// Only those that are ready.
    pub addresses: Vec<EndpointAddress>,
    pub not_ready_addresses: Vec<EndpointAddress>,
    pub ports: Vec<EndpointPort>,
}

/// One address of a subset.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointAddress {
    pub ip: String,
    pub node_name: String,
    pub target_ref: ObjectReference,
}

/// A port of a subset or a slice. In a slice, one without a number stands for all.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointPort {
    pub name: Option<String>,
    pub port: Option<i64>,
    pub protocol: String,
}

/// An EndpointSlice.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointSlice {
    pub metadata: ObjectMeta,
    /// `IPv4`, `IPv6` or `FQDN`.
    pub address_type: String,
    pub endpoints: Vec<SliceEndpoint>,
    pub ports: Vec<EndpointPort>,
}

/// One backend of a slice.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SliceEndpoint {
    pub addresses: Vec<String>,
    pub conditions: EndpointConditions,
    pub hostname: String,
    pub node_name: String,
    pub target_ref: ObjectReference,
    pub zone: String,
}

/// Whether a backend takes traffic.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointConditions {
    pub ready: Option<bool>,
    pub terminating: bool,
}

impl SliceEndpoint {
    /// One that does not say counts as ready, as it does for kube-proxy.
    pub fn is_ready(&self) -> bool {
        self.conditions.ready.unwrap_or(true)
    }
}

/// What the store keeps of a slice. It does not grow with the number of backends.
#[derive(Clone, Debug, PartialEq)]
pub struct SliceSummary {
    pub ports: Vec<EndpointPort>,
    /// The addresses of the first [`Self::NAMED`] backends that are ready.
    pub first_ready: Vec<String>,
    pub ready: usize,
    pub not_ready: usize,
}

impl SliceSummary {
    pub const NAMED: usize = 3;
}

impl Model for Endpoints {
    const TYPE: ResourceType = ResourceType::new(ENDPOINTS, "v1", "endpoints", "Endpoints").short_name("ep");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for EndpointSlice {
    const TYPE: ResourceType =
        ResourceType::new(ENDPOINT_SLICE, "discovery.k8s.io/v1", "endpointslices", "Endpoint slices");
    type Summary = SliceSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> SliceSummary {
        let (ready, not_ready): (Vec<_>, Vec<_>) = self.endpoints.into_iter().partition(SliceEndpoint::is_ready);
        let addresses = ready.iter().filter_map(|endpoint| endpoint.addresses.first());
        SliceSummary {
            ports: self.ports,
            first_ready: addresses.take(SliceSummary::NAMED).cloned().collect(),
            ready: ready.len(),
            not_ready: not_ready.len(),
        }
    }
}
