//! ServiceCIDRs and IPAddresses: the ranges that Services' addresses come from, and those that are taken.

use serde::Deserialize;

use crate::kubernetes::{IP_ADDRESS, ObjectMeta, SERVICE_CIDR};
use crate::{Meta, Model, ResourceType};

const API_VERSION: &str = "networking.k8s.io/v1";

/// A ServiceCIDR.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceCidr {
    pub metadata: ObjectMeta,
    pub spec: ServiceCidrSpec,
}

/// One range for each family of addresses.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceCidrSpec {
    pub cidrs: Vec<String>,
}

/// An IPAddress. Its name is the address.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IpAddress {
    pub metadata: ObjectMeta,
    pub spec: IpAddressSpec,
}

/// Who has an address.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IpAddressSpec {
    pub parent_ref: Option<AddressHolder>,
}

/// The object that has an address.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AddressHolder {
    pub group: String,
    pub resource: String,
    pub namespace: String,
    pub name: String,
}

impl Model for ServiceCidr {
    const TYPE: ResourceType =
        ResourceType::new(SERVICE_CIDR, API_VERSION, "servicecidrs", "Service CIDRs").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

impl Model for IpAddress {
    const TYPE: ResourceType =
        ResourceType::new(IP_ADDRESS, API_VERSION, "ipaddresses", "IP addresses").cluster_wide().short_name("ip");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
