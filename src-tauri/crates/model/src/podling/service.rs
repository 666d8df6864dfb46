//! Services.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::body::{or_default, without_empty};
use super::ids::SERVICE;
use super::metadata::{Strings, meta};
use crate::{Meta, Model, ResourceType, from_value_strict};

/// A service. The master sets the fields from `serviceId` on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Service {
    pub name: String,
    pub namespace: String,
    /// ClusterIP, NodePort or LoadBalancer.
    pub r#type: String,
    pub selector: Strings,
    pub ports: Vec<ServicePort>,
    pub labels: Strings,
    pub annotations: Strings,
    pub session_affinity: String,
    pub service_id: String,
    pub cluster_ip: String,
    pub created_at: String,
    pub updated_at: String,
}

/// One port of a service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServicePort {
    pub port: i64,
    pub target_port: i64,
    pub protocol: String,
    pub name: String,
    pub node_port: i64,
}

impl Service {
    /// The body of the request that creates it.
    pub(super) fn into_create(self) -> Value {
        without_empty(&Self {
            name: self.name,
            namespace: self.namespace,
            r#type: self.r#type,
            selector: self.selector,
            ports: self.ports.into_iter().map(ServicePort::with_defaults).collect(),
            labels: self.labels,
            annotations: self.annotations,
            session_affinity: self.session_affinity,
            ..Self::default()
        })
    }
}

impl ServicePort {
    /// Fills in the protocol and the target port. The master does so on create, but not on update.
    pub(super) fn with_defaults(mut self) -> Self {
        or_default(&mut self.protocol, "TCP");
        if self.target_port == 0 {
            self.target_port = self.port;
        }
        self
    }
}

impl Model for Service {
    const TYPE: ResourceType = ResourceType::new(SERVICE, "", "services", "Services").short_name("svc");
    type Summary = ();

    fn meta(&self) -> Meta {
        meta(&self.service_id, &self.namespace, &self.name, &self.labels, &self.created_at)
    }

    fn summary(self) {}

    fn portable(document: Value) -> Value {
        from_value_strict(&document).map_or(document, Self::into_create)
    }
}
