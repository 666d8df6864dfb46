//! The KubeFATE services that a cluster runs, whoever installed them.

use qd_model::kubernetes::{DEPLOYMENT, SERVICE, Service, ServiceSummary};
use qd_model::{Cell, CellView, Entry, Snapshot};
use serde::{Deserialize, Serialize};
use specta::Type;

/// The kinds that [`installed`] reads.
pub const READS: &[&str] = &[DEPLOYMENT, SERVICE];
/// The port of KubeFATE's REST service in upstream's manifest, the operator's and ours.
pub const PORT: u16 = 8080;

/// The Service in front of a KubeFATE.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct KubeFateService {
    pub namespace: String,
    pub name: String,
    pub port: u16,
}

/// Each KubeFATE's Service, with the status of its Deployment.
#[expect(clippy::disallowed_methods, reason = "it offers those that it finds, and never says that there is none")]
pub fn installed(snapshot: &Snapshot) -> Vec<(KubeFateService, CellView)> {
    let servers = snapshot.seen(DEPLOYMENT).so_far().iter().filter(|entry| runs_kubefate(entry));
    let describe = |server: &Entry| {
        let (namespace, labels) = (&*server.meta.namespace, &server.workload()?.pod_labels);
        let mut services = snapshot.seen_summaries_in::<Service>(namespace).so_far();
        let (entry, service) = services.find(|(_, it)| it.selector.as_ref().is_some_and(|own| own.matches(labels)))?;
        let service = KubeFateService {
            namespace: namespace.to_owned(),
            name: entry.meta.name.to_string(),
            port: port(service)?,
        };
        Some((service, Cell::status(server.row.health, server.row.status()?).view()))
    };
    servers.filter_map(|server| describe(server)).collect()
}

/// It is known by its image's name. Our own install may be given any image, so its label counts too.
fn runs_kubefate(deployment: &Entry) -> bool {
    let Some(workload) = deployment.workload() else { return false };
    let is_ours = deployment.meta.labels.get("app.kubernetes.io/part-of") == Some("kubefate")
        && workload.network.ports.iter().any(|port| port.number == PORT);
    let mut containers = workload.template.iter().flat_map(|template| &template.pod.spec.containers);
    is_ours
        || containers
            .any(|it| it.image.rsplit('/').next().and_then(|it| it.split([':', '@']).next()) == Some("kubefate"))
}

fn port(service: &ServiceSummary) -> Option<u16> {
    let ports = service.ports.iter().filter_map(|it| u16::try_from(it.port?).ok());
    ports.min_by_key(|port| *port != PORT)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fate::{install, testing};
    use crate::registry;

    fn found(snapshot: &Snapshot) -> Vec<KubeFateService> {
        installed(snapshot).into_iter().map(|(service, _)| service).collect()
    }

    #[test]
    fn our_install_is_found_whatever_its_image_and_its_database_is_not() {
        let document = json!({"metadata": {"name": "deployer"}, "spec": {"image": "mirror.example/own:1"}});
        let objects = install::objects(&document, &Snapshot::closed([]), &mut || "secret".to_owned()).unwrap();
        assert_eq!(found(&registry::snapshot(&objects)), [install::service_of(&document)]);
    }

    #[test]
    fn another_install_is_found_by_its_image() {
        let cases = [
            ("hub.example:5000/federatedai/kubefate:v1.4.5", true),
            ("kubefate@sha256:1", true),
            ("kubefate/ui:1", false),
        ];
        for (image, is_found) in cases {
            let (metadata, labels) = (json!({"name": "api", "namespace": "ns"}), json!({"fate": "kubefate"}));
            let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"image": image}]}});
            let ports = json!({"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]});
            let objects = testing::objects(&[
                json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": template}}),
                json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": ports}),
            ]);
            let expected = is_found.then(|| KubeFateService { namespace: "ns".into(), name: "api".into(), port: 80 });
            assert_eq!(found(&registry::snapshot(&objects)).pop(), expected, "{image}");
        }
    }
}
