//! The parties of one or more connections, seen as one federation.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::{join_all, pending, select_all};
use parking_lot::Mutex;
use qd_connect::Capability;
use qd_kinds::fate::federation::{Federation, FederationGraph, PartyPair, StoredParty, export_card};
use qd_kinds::fate::{InstalledParty, ModuleHealth, Party, installed_parties};
use qd_manifest::Edit;
use qd_model::fate::{CLUSTER, Cluster, FATE_CLUSTER, UnreadableSpec};
use qd_model::kubernetes::{DEPLOYMENT, INGRESS, STATEFUL_SET};
use qd_model::{Availability, ConnectionId, Reference, Snapshot};
use qd_spec::plan::Intent;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::change::{Changes, Review};
use crate::connection::{Connections, Session};
use crate::view::{ViewId, compute_on_change};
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
    pub pairs: Vec<PartyPair>,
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
                    // A folder need not hold the workloads of its parties.
                    let health = Some(ModuleHealth::of(snapshot, &party, entry.row.health));
                    let health = health.filter(|health| live || health.cell.as_text().ends_with("ready"));
                    let ModuleHealth { cell: modules, missing } = health.unwrap_or_default();
                    all.push((StoredParty { reference, party, modules, missing }, live));
                }
            }
        }
    }
    all.sort_by_key(|(stored, _)| stored.party.party_id);
    all.into_iter().map(|(stored, _)| stored).collect()
}

/// Follows the parties of several connections as one graph.
pub(super) async fn watch_parties(
    connections: Arc<Connections>,
    scope: FederationScope,
    sink: impl Fn(FederationView) + Send + 'static,
) {
    let opened = join_all(scope.connections.iter().map(|id| connections.session(id))).await;
    let unopened = opened.iter().zip(&scope.connections).filter_map(|(session, id)| {
        session.as_ref().err().map(|cause| format!("The parties of {} are missing. {cause}", name_of(&connections, id)))
    });
    let unopened: Vec<_> = unopened.collect();
    let sessions: Vec<_> = opened.into_iter().flatten().collect();
    let watched = sessions.clone();
    let compute = move |snapshots: &[Snapshot]| {
        let sources: Vec<_> = sessions.iter().map(Arc::as_ref).zip(snapshots).collect();
        let is_loading =
            |snapshot: &Snapshot| SPECS.iter().any(|kind| snapshot.availability(kind) == Availability::Loading);
        let gaps = sources.iter().filter_map(|(session, snapshot)| gap(&connections, session, snapshot));
        let (graph, pairs) = draw(&sources, &scope);
        FederationView {
            graph: graph.with_unreadable(&unreadable_specs(&sessions)),
            pairs,
            loading: snapshots.iter().any(is_loading),
            gaps: unopened.iter().cloned().chain(gaps).collect(),
        }
    };
    let (compute, sink) = (Arc::new(compute), Arc::new(Mutex::new(sink)));
    // A file that cannot be read is no object, so no lease tells of it.
    loop {
        let (compute, sink, shown) = (compute.clone(), sink.clone(), unreadable_specs(&watched));
        let leases = watched.iter().map(|session| session.store.lease(READS)).collect();
        tokio::select! {
            () = compute_on_change(leases, move |snapshots| compute(snapshots), move |view| sink.lock()(view)) => return,
            () = other_specs_are_unreadable(&watched, &shown) => {}
        }
    }
}

/// Tells one installation of a party from the next. KubeFATE's revision goes from 0 to 1 as the first one finishes,
/// which a poll may see only after the party's pods are ready and its route has been tested.
fn installation(uid: &str, revision: Option<i64>) -> String {
    format!("{uid} {}", revision.map_or(0, |revision| revision.max(1)))
}

/// The graph of these parties, and the pairs in it whose routes can be tested.
fn draw(sources: &[(&Session, &Snapshot)], scope: &FederationScope) -> (FederationGraph, Vec<PartyPair>) {
    let revision = |party: &Reference| {
        let (_, snapshot) = sources.iter().find(|(session, _)| session.id == party.connection)?;
        let entry = snapshot.look_up_key(&party.kind, &party.key).ok()??;
        Some(installation(&entry.meta.uid, entry.summary::<Cluster>().and_then(|cluster| cluster.status.revision)))
    };
    let stored = stored_parties(sources);
    let graph = FederationGraph::of(&stored, &scope.addresses);
    let pairs = PartyPair::all(&graph, &stored, |party| revision(party).unwrap_or_default());
    (graph, pairs)
}

/// What [`watch_parties`] would draw now. It fails if some parties cannot be read.
pub(super) async fn read_federation(
    connections: &Connections,
    scope: &FederationScope,
) -> Result<(FederationGraph, Vec<PartyPair>)> {
    let read = read_specs(connections, &scope.connections).await?;
    Ok(draw(&read.iter().map(|(session, snapshot)| (&**session, snapshot)).collect::<Vec<_>>(), scope))
}

fn unreadable_specs(sessions: &[Arc<Session>]) -> Vec<UnreadableSpec> {
    sessions.iter().flat_map(|session| session.status().unreadable_specs).collect()
}

/// Waits until they are no longer the ones that are `shown`.
async fn other_specs_are_unreadable(sessions: &[Arc<Session>], shown: &[UnreadableSpec]) {
    let mut statuses: Vec<_> = sessions.iter().map(|session| session.connection.status()).collect();
    statuses.iter_mut().for_each(|status| status.mark_unchanged());
    while unreadable_specs(sessions) == shown {
        let changes: Vec<_> = statuses.iter_mut().map(|status| Box::pin(status.changed())).collect();
        if changes.is_empty() || select_all(changes).await.0.is_err() {
            pending::<()>().await;
        }
    }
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
    let read = read_specs(connections, ids).await?;
    Ok(stored_parties(&read.iter().map(|(session, snapshot)| (&**session, snapshot)).collect::<Vec<_>>()))
}

async fn read_specs(connections: &Connections, ids: &[ConnectionId]) -> Result<Vec<(Arc<Session>, Snapshot)>> {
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
    Ok(read)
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
    connections.watch(connection, &[DEPLOYMENT, STATEFUL_SET, INGRESS, FATE_CLUSTER], installed_parties, sink).await
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use qd_kinds::fate::federation::PartyRole;
    use tokio::sync::mpsc;

    use super::*;
    use crate::{Config, Console};

    #[tokio::test]
    async fn a_file_shows_as_a_broken_party_until_it_can_be_read() {
        let (data, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
        write("one.yaml", "name: one\nchartName: fate\npartyId: 1\nmodules: [\n");
        write("other.yaml", "replicas: [\n");
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: Vec::new() }).await.unwrap();
        let connections = vec![console.connections.add_folder(folder.path()).await.unwrap()];
        let (sender, mut views) = mpsc::unbounded_channel();
        let scope = FederationScope { connections, ..FederationScope::default() };
        console.route_tests.watch_federation(&console.views, scope, move |view| drop(sender.send(view)));
        let mut shows = async |expected: &[(u32, PartyRole)]| {
            let nodes = |view: FederationView| view.graph.nodes.into_iter().map(|it| (it.party_id.unwrap(), it.role));
            let shown = async { while !nodes(views.recv().await.unwrap()).eq(expected.iter().copied()) {} };
            tokio::time::timeout(Duration::from_secs(60), shown).await.unwrap();
        };

        shows(&[(1, PartyRole::Broken)]).await;
        write("two.yaml", "chartName: fate\npartyId: 2\n");
        shows(&[(1, PartyRole::Broken), (2, PartyRole::Broken)]).await;
        write("one.yaml", "name: one\nchartName: fate\npartyId: 1\n");
        shows(&[(1, PartyRole::Party), (2, PartyRole::Broken)]).await;
    }

    #[test]
    fn finishing_an_install_is_no_new_installation_and_an_update_is() {
        assert_eq!([None, Some(0), Some(1), Some(2)].map(|it| installation("a", it)), ["a 0", "a 1", "a 1", "a 2"]);
    }
}
