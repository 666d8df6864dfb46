//! The Gateway API. HTTPRoute has a model; the other kinds are shown as any custom kind is, and read only for what they
//! refer to.

use serde::Deserialize;
use serde_json::Value;

use crate::kubernetes::{Conditions, ObjectMeta, SECRET, SERVICE};
use crate::{Dependency, KindId, Meta, Model, Part, Purpose, ResourceType, Stated, from_value};

const GROUP: &str = "gateway.networking.k8s.io";
/// The id of the Gateway kind.
pub const GATEWAY: &str = "Gateway.gateway.networking.k8s.io";
/// The id of the GatewayClass kind.
pub const GATEWAY_CLASS: &str = "GatewayClass.gateway.networking.k8s.io";
/// The id of the HTTPRoute kind.
pub const HTTP_ROUTE: &str = "HTTPRoute.gateway.networking.k8s.io";
/// The ids of the kinds of route.
pub const ROUTES: [&str; 5] = [
    HTTP_ROUTE,
    "GRPCRoute.gateway.networking.k8s.io",
    "TLSRoute.gateway.networking.k8s.io",
    "TCPRoute.gateway.networking.k8s.io",
    "UDPRoute.gateway.networking.k8s.io",
];

/// An HTTPRoute.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct HttpRoute {
    pub metadata: ObjectMeta,
    pub spec: HttpRouteSpec,
    pub status: RouteStatus,
}

/// Which requests a route takes, and where it sends them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HttpRouteSpec {
    pub parent_refs: Vec<GatewayReference>,
    pub hostnames: Vec<String>,
    pub rules: Vec<RouteRule>,
}

/// What the controller of each parent says of a route.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct RouteStatus {
    pub parents: Vec<RouteParentStatus>,
}

/// What one controller says of a route.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct RouteParentStatus {
    pub conditions: Conditions,
}

impl Model for HttpRoute {
    const TYPE: ResourceType =
        ResourceType::new(HTTP_ROUTE, "gateway.networking.k8s.io/v1", "httproutes", "HTTP routes");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}

/// A route or a Gateway. Each fills in only some of the fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Routing {
    metadata: ObjectMeta,
    spec: RoutingSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RoutingSpec {
    parent_refs: Vec<GatewayReference>,
    rules: Vec<RouteRule>,
    gateway_class_name: String,
    listeners: Vec<Listener>,
}

/// Sends the requests that it matches to its backends.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RouteRule {
    pub matches: Vec<RouteMatch>,
    pub backend_refs: Vec<GatewayReference>,
}

/// One kind of request that a rule takes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct RouteMatch {
    pub path: RoutePath,
}

/// The path of a [`RouteMatch`].
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct RoutePath {
    pub value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listener {
    tls: ListenerTls,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ListenerTls {
    certificate_refs: Vec<GatewayReference>,
}

/// A parent, a backend or a certificate.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct GatewayReference {
    pub group: Option<String>,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub port: Option<i64>,
    pub weight: Option<i64>,
}

impl GatewayReference {
    /// `usual` is the kind that it means where it states none.
    pub fn dependency(&self, usual: &str, purpose: Purpose) -> Option<Dependency> {
        let usual = KindId::from(usual);
        let (name, group) =
            (self.kind.stated().unwrap_or(usual.name()), self.group.as_deref().unwrap_or(usual.group()));
        let kind = if group.is_empty() { name.to_owned() } else { format!("{name}.{group}") };
        let on = Dependency::on(&kind, &self.name, purpose)?.in_namespace(&self.namespace);
        // A backend of weight 0 gets no traffic.
        Some(on.with_part(self.port.filter(|_| kind == SERVICE).map(Part::Port)).optional_if(self.weight == Some(0)))
    }
}

/// What a route or a Gateway refers to. `None` for any other kind, whose document is then not read.
pub(crate) fn gateway_dependencies<D: std::borrow::Borrow<Value>>(
    kind: &KindId,
    document: impl FnOnce() -> D,
) -> Option<Vec<Dependency>> {
    let Routing { metadata, spec } = (kind.group() == GROUP).then(|| from_value(document().borrow()))?;
    let parents = spec.parent_refs.iter().filter_map(|parent| parent.dependency(GATEWAY, Purpose::Parent));
    let backends = spec.rules.iter().flat_map(|rule| &rule.backend_refs);
    let backends = backends.filter_map(|backend| backend.dependency(SERVICE, Purpose::Backend));
    let certificates = spec.listeners.iter().flat_map(|listener| &listener.tls.certificate_refs);
    let certificates = certificates.filter_map(|secret| secret.dependency(SECRET, Purpose::Certificate));
    let certificates = certificates.map(|secret| secret.optional_if(metadata.has_certificates_issued()));
    let class = Dependency::on_cluster_wide(GATEWAY_CLASS, &spec.gateway_class_name, Purpose::Class);

    Some(parents.chain(backends).chain(certificates).chain(class).collect())
}
