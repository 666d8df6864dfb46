//! Ingresses and their classes.

use serde::Deserialize;

use crate::kubernetes::{INGRESS, INGRESS_CLASS, ObjectMeta, ObjectReference, SECRET, SERVICE, ServiceStatus};
use crate::scalars::Stated;
use crate::{Dependency, Meta, Model, Part, Purpose, ResourceType, Scalar};

/// An Ingress.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ingress {
    pub metadata: ObjectMeta,
    pub spec: IngressSpec,
    pub status: ServiceStatus,
}

/// Where an Ingress sends requests.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressSpec {
    pub ingress_class_name: String,
    pub default_backend: Option<IngressBackend>,
    pub rules: Vec<IngressRule>,
    pub tls: Vec<IngressTls>,
}

/// The hosts that one certificate serves.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressTls {
    pub hosts: Vec<String>,
    pub secret_name: String,
}

/// The routes of one host. An empty host stands for any.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressRule {
    pub host: String,
    pub http: IngressPaths,
}

/// A rule's `http`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressPaths {
    pub paths: Vec<IngressPath>,
}

/// One route.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressPath {
    pub path: String,
    pub path_type: String,
    pub backend: IngressBackend,
}

/// Where a route leads.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressBackend {
    pub service: BackendService,
    /// An object of another kind, in place of a Service.
    pub resource: Option<ObjectReference>,
}

/// The Service that a route leads to.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BackendService {
    pub name: String,
    pub port: BackendPort,
}

impl BackendService {
    fn dependency(&self) -> Option<Dependency> {
        let port = match self.port.name.stated() {
            // For AWS's controller, this says that the name is that of an annotation and not of a Service.
            Some("use-annotation") => return None,
            Some(name) => Some(Part::PortName(name.into())),
            None => self.port.number.parse().ok().map(Part::Port),
        };
        Some(Dependency::on(SERVICE, &self.name, Purpose::Backend)?.with_part(port))
    }
}

/// A Service's port, by number or by name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BackendPort {
    pub number: Scalar,
    pub name: Scalar,
}

/// Where an Ingress can be opened.
#[derive(Clone, Debug, PartialEq)]
pub struct IngressSummary {
    /// Of its first host that is not a wildcard.
    pub url: Option<String>,
    /// Whether a controller has given it an address.
    pub has_address: bool,
}

impl Model for Ingress {
    const TYPE: ResourceType =
        ResourceType::new(INGRESS, "networking.k8s.io/v1", "ingresses", "Ingresses").short_name("ing");
    type Summary = IngressSummary;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn dependencies(&self) -> Vec<Dependency> {
        let Self { metadata, spec, .. } = self;
        let backends = spec.rules.iter().flat_map(|rule| &rule.http.paths).map(|path| &path.backend);
        let backends = backends.chain(&spec.default_backend).filter_map(|backend| backend.service.dependency());
        let certificates =
            spec.tls.iter().filter_map(|tls| Dependency::on(SECRET, &tls.secret_name, Purpose::Certificate));
        let certificates = certificates.map(|secret| secret.optional_if(metadata.has_certificates_issued()));
        backends
            .chain(certificates)
            .chain(Dependency::on_cluster_wide(INGRESS_CLASS, &spec.ingress_class_name, Purpose::Class))
            .collect()
    }

    fn summary(self) -> IngressSummary {
        let mut hosts = self.spec.rules.iter().filter_map(|rule| rule.host.stated());
        let scheme = if self.spec.tls.is_empty() { "http" } else { "https" };
        IngressSummary {
            url: hosts.find(|host| !host.starts_with('*')).map(|host| format!("{scheme}://{host}")),
            has_address: self.status.load_balancer.addresses().next().is_some(),
        }
    }
}

/// An IngressClass.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressClass {
    pub metadata: ObjectMeta,
    pub spec: IngressClassSpec,
}

/// The controller that serves a class.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IngressClassSpec {
    pub controller: String,
    /// The object that holds the controller's settings for this class.
    pub parameters: ObjectReference,
}

impl Model for IngressClass {
    const TYPE: ResourceType =
        ResourceType::new(INGRESS_CLASS, "networking.k8s.io/v1", "ingressclasses", "Ingress classes").cluster_wide();
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
