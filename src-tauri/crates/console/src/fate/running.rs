//! A party in the cluster where it runs: opening its services, and why it is not up.

use qd_connect::{Capability, Query, ServiceApi, Target};
use qd_kinds::fate::running::{PartyCauses, PartyService};
use qd_model::fate::FATE_CLUSTER;
use qd_model::kubernetes::SERVICE;
use qd_model::{ConnectionId, Key, Reference, Snapshot};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::connection::{Connections, cause_queries};
use crate::dock::Dock;
use crate::view::ViewId;
use crate::{Error, ErrorCode, Result};

/// Where a party's pods are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PartySite {
    /// The connection to the Kubernetes cluster.
    pub connection: ConnectionId,
    pub namespace: String,
    pub name: String,
}

/// Where the party of this spec runs. It fails with [`ErrorCode::Unsupported`] for one that is only a file.
pub async fn party_site(connections: &Connections, party: &Reference) -> Result<PartySite> {
    let profile = connections.profile(&party.connection)?;
    let connection = match (profile.target.partner(), &profile.target) {
        (Some(cluster), _) => cluster.clone(),
        (None, Target::KubeFate { .. }) => {
            return Err(Error::invalid(format!(
                "{} is not paired with its Kubernetes cluster, so the party's pods cannot be reached. Connect to it \
                 from that cluster's Federation page.",
                profile.name
            )));
        }
        _ if party.kind == FATE_CLUSTER && connections.session(&profile.id).await?.can(Capability::Forward) => {
            profile.id.clone()
        }
        _ => {
            let message = format!("This party is a file in {}. Open it where it is installed.", profile.name);
            return Err(Error::new(ErrorCode::Unsupported, message));
        }
    };
    let (namespace, name) = party.key.split_once('/').unwrap_or(("default", &*party.key));
    Ok(PartySite { connection, namespace: namespace.to_owned(), name: name.to_owned() })
}

/// Follows which of its services a party has.
pub async fn watch_party_services(
    connections: &Connections,
    PartySite { connection, namespace, name }: PartySite,
    sink: impl Fn(Vec<PartyService>) + Send + 'static,
) -> Result<ViewId> {
    let queries = [Query::from(SERVICE).in_namespace(&namespace)];
    let compute = move |snapshot: &Snapshot| PartyService::of(snapshot, &namespace, &name);
    connections.watch(&connection, &queries, compute, sink).await
}

/// Follows why a party's modules are not ready.
pub async fn watch_party_causes(
    connections: &Connections,
    PartySite { connection, namespace, name }: PartySite,
    sink: impl Fn(PartyCauses) + Send + 'static,
) -> Result<ViewId> {
    let queries = cause_queries(&namespace);
    let compute = move |snapshot: &Snapshot| PartyCauses::of(snapshot, &namespace, &name);
    connections.watch(&connection, &queries, compute, sink).await
}

/// The connection to a party's FATE-Flow, added if need be.
pub async fn connect_flow(connections: &Connections, site: &PartySite) -> Result<ConnectionId> {
    let (title, (name, port)) = (format!("FATE-Flow of {}", site.name), PartyService::Flow.address());
    connections
        .add_forwarded(&title, &site.connection, (site.namespace.as_str(), name, port), ServiceApi::FateFlow)
        .await
}

/// The address of a party's web page on loopback. The forward is listed in the dock, and shared by later calls.
pub async fn forward_party_page(dock: &Dock, site: &PartySite, page: PartyService) -> Result<String> {
    let (name, port) = page.address();
    let key = Key::named(&site.namespace, name);
    let service = Reference { connection: site.connection.clone(), kind: SERVICE.into(), key };
    Ok(format!("http://{}", dock.ensure_forward(&service, port).await?.address))
}
