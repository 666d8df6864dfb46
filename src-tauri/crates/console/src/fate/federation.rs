//! The parties of one or more connections, seen as one federation.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use qd_connect::Capability;
use qd_kinds::fate::federation::{Federation, FederationGraph, StoredParty, export_card};
use qd_kinds::fate::{InstalledParty, Party, installed_parties, module_health};
use qd_manifest::Edit;
use qd_model::fate::{CLUSTER, FATE_CLUSTER};
use qd_model::kubernetes::{DEPLOYMENT, INGRESS, STATEFUL_SET};
use qd_model::{Availability, Cell, ConnectionId, Reference, Snapshot};
use qd_spec::plan::Intent;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::change::{Changes, Review};
use crate::connection::{Connections, Session};
use crate::view::{ViewId, Views, compute_on_change};
use crate::{Error, Result};

const SPECS: [&str; 2] = [FATE_CLUSTER, CLUSTER];
const READS: &[&str] = &[FATE_CLUSTER, CLUSTER, DEPLOYMENT, STATEFUL_SET];

/// The connections whose parties make up a federation.
#[derive(Clone, Debug, Default, Deserialize, Type)]
pub struct FederationScope {
    pub connections: Vec<ConnectionId>,
    /// By party id, the addresses that the user has given for parties whose specs do not tell.
    pub addresses: BTreeMap<u32, String>,
}

/// A federation's graph, and how complete it is.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FederationView {
    pub graph: FederationGraph,
    pub loading: bool,
    /// Why some parties may be missing or out of date.
    pub gaps: Vec<String>,
}

/// A party that shows twice, as in a checkout and on the cluster that it was applied to, counts once.
fn stored_parties(sources: &[(&Session, &Snapshot)]) -> Vec<StoredParty> {
    let mut all: Vec<(StoredParty, bool)> = Vec::new();
    for kind in SPECS {
        for (session, snapshot) in sources {
            let live = session.can(Capability::Live);
            #[expect(clippy::disallowed_methods, reason = "both callers say which connections could not be read")]
            let parties = snapshot.seen(kind).filter_map(|entry| Some((entry, Party::of(entry)?))).so_far();
            for (entry, party) in parties {
                let is_copy = |(known, known_live): &(StoredParty, bool)| {
                    let are_separate =
                        known.reference.connection == session.id || *known_live && live && known.reference.kind == kind;
                    !are_separate
                        && (&known.party.name, &known.party.namespace, known.party.party_id)
                            == (&party.name, &party.namespace, party.party_id)
                };
                if !all.iter().any(is_copy) {
                    let reference =
                        Reference { connection: session.id.clone(), kind: kind.into(), key: entry.key.clone() };
                    let modules = module_health(snapshot, &party.namespace, &party.name);
                    let modules = if live || modules.as_text().ends_with("ready") { modules } else { Cell::Empty };
                    all.push((StoredParty { reference, party, modules }, live));
                }
            }
        }
    }
    all.sort_by_key(|(stored, _)| stored.party.party_id);
    all.into_iter().map(|(stored, _)| stored).collect()
}

/// Follows the parties of several connections as one graph.
pub fn watch_federation(
    connections: &Arc<Connections>,
    views: &Views,
    scope: FederationScope,
    sink: impl Fn(FederationView) + Send + 'static,
) -> ViewId {
    let connections = connections.clone();
    views.start(None, async move {
        let opened = join_all(scope.connections.iter().map(|id| connections.session(id))).await;
        let unopened = opened.iter().zip(&scope.connections).filter_map(|(session, id)| {
            session
                .as_ref()
                .err()
                .map(|cause| format!("The parties of {} are missing. {cause}", name_of(&connections, id)))
        });
        let unopened: Vec<_> = unopened.collect();
        let sessions: Vec<_> = opened.into_iter().flatten().collect();
        let leases = sessions.iter().map(|session| session.store.lease(READS)).collect();
        let compute = move |snapshots: &[Snapshot]| {
            let sources: Vec<_> = sessions.iter().map(Arc::as_ref).zip(snapshots).collect();
            let is_loading =
                |snapshot: &Snapshot| SPECS.iter().any(|kind| snapshot.availability(kind) == Availability::Loading);
            let gaps = sources.iter().filter_map(|(session, snapshot)| gap(&connections, session, snapshot));
            FederationView {
                graph: FederationGraph::of(&stored_parties(&sources), &scope.addresses),
                loading: snapshots.iter().any(is_loading),
                gaps: unopened.iter().cloned().chain(gaps).collect(),
            }
        };
        compute_on_change(leases, compute, sink).await;
    })
}

pub(super) fn name_of(connections: &Connections, connection: &ConnectionId) -> String {
    connections.profile(connection).map_or_else(|_| "a removed connection".to_owned(), |profile| profile.name)
}

fn gap(connections: &Connections, session: &Session, snapshot: &Snapshot) -> Option<String> {
    let gap = SPECS.iter().filter_map(|kind| snapshot.list(kind).err()).find(|gap| !gap.is_loading())?;
    Some(format!("Parties of {} may be missing: {gap}.", name_of(connections, &session.id)))
}

/// Every party of these connections. It fails if some cannot be read, since new ids and ports could clash with theirs.
pub(super) async fn parties(connections: &Connections, ids: &[ConnectionId]) -> Result<Vec<StoredParty>> {
    let mut read = Vec::new();
    for id in ids {
        let session = connections.session(id).await?;
        let snapshot = session.snapshot(&SPECS).await;
        let is_unread = |kind: &&str| {
            matches!(snapshot.availability(kind), Availability::Loading | Availability::Failed | Availability::Stale)
        };
        if SPECS.iter().any(is_unread) {
            return Err(
                Error::failed(format!("The parties of {} cannot be read just now.", name_of(connections, id))).on(id)
            );
        }
        read.push((session, snapshot));
    }
    Ok(stored_parties(&read.iter().map(|(session, snapshot)| (&**session, snapshot)).collect::<Vec<_>>()))
}

/// Proposes the edits that fix a problem shown in the graph.
pub async fn propose_repair(
    changes: &Changes,
    reference: Reference,
    title: String,
    edits: Vec<Edit>,
) -> Result<Review> {
    changes.propose_titled(title, vec![Intent::Edit { reference, edits }]).await
}

/// The text that another organisation needs in order to route to this party.
pub async fn peering_card(connections: &Connections, scope: &FederationScope, party: &Reference) -> Result<String> {
    let parties = parties(connections, &scope.connections).await?;
    let member = parties.iter().position(|stored| stored.reference == *party);
    let member = member.ok_or_else(|| Error::not_found("This party is no longer there."))?;
    let federation = Federation::new(parties.iter().map(|stored| &stored.party)).with_addresses(&scope.addresses);
    Ok(export_card(&federation.card(member).map_err(Error::invalid)?))
}

/// The parties whose workloads run on a Kubernetes cluster, however they were installed.
pub async fn watch_installed_parties(
    connections: &Connections,
    connection: &ConnectionId,
    sink: impl Fn(Vec<InstalledParty>) + Send + 'static,
) -> Result<ViewId> {
    connections.watch(connection, &[DEPLOYMENT, STATEFUL_SET, INGRESS], installed_parties, sink).await
}
