//! Services.

use qd_manifest::Json;
use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{ObjectMeta, POD, PortTarget, Protocol, SERVICE, remove_fields};
use crate::scalars::Stated;
use crate::{Dependency, IntOrString, Meta, Model, Pairs, Purpose, ResourceType, Selector};

/// A Service.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Service {
    pub metadata: ObjectMeta,
    pub spec: ServiceSpec,
    pub status: ServiceStatus,
}

/// A Service's addresses and ports, and the pods behind them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    #[serde(rename = "type")]
    pub service_type: String,
    #[serde(rename = "clusterIP")]
    pub cluster_ip: String,
    #[serde(rename = "externalIPs")]
    pub external_ips: Vec<String>,
    pub external_name: String,
    pub health_check_node_port: Option<i64>,
    pub allocate_load_balancer_node_ports: Option<bool>,
    pub ports: Vec<ServicePort>,
    pub selector: Pairs,
    #[serde(rename = "clusterIPs")]
    pub cluster_ips: Vec<String>,
    pub ip_families: Vec<String>,
    pub ip_family_policy: String,
    #[serde(rename = "loadBalancerIP")]
    pub load_balancer_ip: String,
    pub load_balancer_class: String,
    pub load_balancer_source_ranges: Vec<String>,
    pub session_affinity: String,
    pub external_traffic_policy: String,
    pub internal_traffic_policy: String,
    pub traffic_distribution: String,
}

/// One port of a Service.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServicePort {
    pub name: String,
    pub protocol: String,
    pub port: Option<i64>,
    pub target_port: Option<IntOrString>,
    pub node_port: Option<i64>,
    pub app_protocol: String,
}

/// The status of a Service or of an Ingress.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceStatus {
    pub load_balancer: LoadBalancer,
}

/// The load balancer in front of a Service or an Ingress.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoadBalancer {
    pub ingress: Vec<LoadBalancerAddress>,
}

/// One address of a load balancer.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoadBalancerAddress {
    pub ip: String,
    pub hostname: String,
}

impl ServiceSpec {
    fn counted_node_ports(&self) -> usize {
        match (&*self.service_type, self.allocate_load_balancer_node_ports) {
            ("LoadBalancer", Some(false)) => self.ports.iter().filter(|port| port.node_port.unwrap_or(0) != 0).count(),
            ("LoadBalancer" | "NodePort", _) => self.ports.len(),
            _ => 0,
        }
    }
    /// Whether it is only a DNS name for another host, so that its selector and its ports count for nothing.
    pub fn is_alias(&self) -> bool {
        self.service_type == "ExternalName"
    }

    /// `None` for a Service whose endpoints are kept by other means.
    pub fn pod_selector(&self) -> Option<Selector> {
        Some(Selector::from(&self.selector)).filter(|selector| !selector.is_empty())
    }
}

impl ServicePort {
    /// The port of the pods. Without a `targetPort`, it is the Service's own.
    pub fn target(&self) -> Option<PortTarget> {
        let protocol = Protocol::named(&self.protocol)?;
        let number = match &self.target_port {
            Some(IntOrString::String(name)) if !name.is_empty() => {
                return Some(PortTarget::Named(protocol, name.as_str().into()));
            }
            Some(IntOrString::Int(number @ 1..)) => *number,
            _ => self.port?,
        };
        number.try_into().ok().map(|number| PortTarget::Range(protocol, number, number))
    }
}

impl LoadBalancer {
    /// Each an IP address or else a host name.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.ingress.iter().filter_map(|address| address.ip.stated().or(address.hostname.stated()))
    }
}

/// The pods that a Service selects, and the node ports that it holds.
#[derive(Clone, Debug, PartialEq)]
pub struct ServiceSummary {
    pub is_load_balancer: bool,
    /// How many node ports a quota counts for it, assigned yet or not.
    pub counted_node_ports: usize,
    /// `None` for a Service whose endpoints are kept by other means.
    pub selector: Option<Selector>,
    pub node_ports: Vec<u16>,
    pub ports: Vec<ServicePort>,
    /// See [`ServiceSpec::is_alias`].
    pub is_alias: bool,
}

impl Model for Service {
    const TYPE: ResourceType = ResourceType::new(SERVICE, "v1", "services", "Services").short_name("svc");
    const ASSIGNED_UNLESS_CHOSEN: &[&str] = &["clusterIP", "clusterIPs"];
    type Summary = ServiceSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> ServiceSummary {
        let node_ports =
            self.spec.ports.iter().filter_map(|port| port.node_port).chain(self.spec.health_check_node_port);
        ServiceSummary {
            is_load_balancer: self.spec.service_type == "LoadBalancer",
            counted_node_ports: self.spec.counted_node_ports(),
            selector: self.spec.pod_selector(),

            node_ports: node_ports.filter_map(|port| port.try_into().ok()).collect(),
            is_alias: self.spec.is_alias(),
            ports: self.spec.ports,
        }
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let selector = self.spec.pod_selector().filter(|_| !self.spec.is_alias());
        selector.map(|selector| Dependency::selecting(POD, selector, Purpose::Endpoints)).into_iter().collect()
    }

    fn portable(mut service: Value) -> Value {
        if service.text("spec.clusterIP") != "None" {
            remove_fields(&mut service, "/spec", &["clusterIP", "clusterIPs"]);
        }
        service
    }

    /// The first of `clusterIPs` must repeat `clusterIP`, and the server fills it in.
    fn restorable(mut service: Value) -> Value {
        if service.has("spec.clusterIP") && service["spec"]["clusterIPs"][0] != service["spec"]["clusterIP"] {
            remove_fields(&mut service, "/spec", &["clusterIPs"]);
        }
        service
    }

    /// Text that is copied from our editor has no uid, but it has these.
    fn has_server_defaults(service: &Value) -> bool {
        ["clusterIPs", "ipFamilyPolicy", "sessionAffinity"].iter().all(|key| service["spec"].has(key))
    }
}
