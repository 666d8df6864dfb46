//! Finds the connections that lead to a fleet's members, and reads from them.
//!
//! Names prove nothing. When a cluster joins, KubeAdmiral writes the uid of its FederatedCluster on a namespace there,
//! and that decides. As for any cluster's identity, the server's address stands in where the user may not read it.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use futures::future::{FutureExt, select_all};
use qd_connect::{Capability, Query};
use qd_model::kubeadmiral::{CLUSTER, Cluster, FederatedCluster, SYSTEM_NAMESPACE};
use qd_model::kubernetes::{NAMESPACE, Namespace};
use qd_model::{Availability, ConnectionId, Entry, Snapshot};
use tokio::sync::watch;

use super::service::Connections;
use super::session::Session;
use crate::store::Lease;

/// Whether one of the user's connections leads to a member.
pub(crate) enum Reach {
    Reached(Arc<Session>),
    /// A connection that may lead there is still opening or loading.
    Searching,
    /// Why none does, as a clause.
    Unreached(String),
}

/// What one view reads in the members. It keeps each list up to date for as long as it lives.
pub(crate) struct Members {
    connections: Weak<Connections>,
    changed: watch::Receiver<()>,
    /// Whether it opens a closed connection to a member's address.
    opens: bool,
    /// Those that it has opened. If the user closes one, it stays closed.
    opened: HashSet<ConnectionId>,
    reads: Vec<Read>,
}

struct Read {
    session: Arc<Session>,
    queries: Vec<Query>,
    lease: Lease,
    /// As of the last [`Members::refresh`].
    snapshot: Snapshot,
}

impl Members {
    /// Looks only at the connections that are open.
    pub fn among_open(connections: &Connections) -> Self {
        let (changed, connections) = (connections.changed.subscribe(), connections.own.clone());
        Self { connections, changed, opens: false, opened: HashSet::new(), reads: Vec::new() }
    }

    /// Also opens connections, unless the host is a folder, which may be a stranger's.
    pub fn of(connections: &Connections, host: &Session) -> Self {
        Self { opens: host.can(Capability::Live), ..Self::among_open(connections) }
    }

    /// Catches up with the members, and lets go of the connections that have been closed.
    pub fn refresh(&mut self) {
        self.changed.mark_unchanged();
        let open = self.connections.upgrade().map(|all| all.open_sessions()).unwrap_or_default();
        self.reads.retain(|read| open.iter().any(|session| Arc::ptr_eq(session, &read.session)));
        self.reads.iter_mut().for_each(|read| read.snapshot = read.lease.snapshot());
    }

    /// Waits until something may have changed since [`Self::refresh`].
    pub async fn changed(&mut self) {
        let connections = &mut self.changed;
        let any_connection = async move {
            if connections.changed().await.is_err() {
                std::future::pending::<()>().await;
            }
        };
        let lists = self.reads.iter_mut().map(|read| read.lease.changed().boxed());
        select_all(lists.chain([any_connection.boxed()])).await;
    }

    /// What has arrived in answer to these queries.
    pub fn read(&mut self, session: &Arc<Session>, queries: &[Query]) -> Snapshot {
        if let Some(read) = self.reads.iter().find(|it| Arc::ptr_eq(&it.session, session) && it.queries == queries) {
            return read.snapshot.clone();
        }
        let mut lease = session.store.lease(queries);
        let snapshot = lease.snapshot();
        self.reads.push(Read {
            session: session.clone(),
            queries: queries.to_vec(),
            lease,
            snapshot: snapshot.clone(),
        });
        snapshot
    }

    /// The connection to the member with this name. `host` holds the fleet's clusters.
    pub fn reach(&mut self, host: &Snapshot, member: &str) -> Reach {
        let entry = match host.look_up(CLUSTER, "", member) {
            Ok(entry) => entry,
            Err(gap) if gap.is_loading() => return Reach::Searching,
            Err(gap) => return Reach::Unreached(gap.to_string()),
        };
        let cluster = entry.and_then(Entry::summary::<FederatedCluster>);
        let (Some(entry), Some(cluster), Some(connections)) = (entry, cluster, self.connections.upgrade()) else {
            return Reach::Unreached("it is not a member of the fleet".to_owned());
        };
        let mut sessions = connections.open_sessions();
        sessions.retain(|session| session.can(Capability::Live) && session.served(NAMESPACE).is_some());
        sessions.sort_by_key(|session| session.serial);
        let (mut is_searching, mut by_address) = (false, None);
        for session in sessions {
            let namespaces = self.read(&session, &[Query::from(NAMESPACE)]);
            match namespaces.look_up(NAMESPACE, "", SYSTEM_NAMESPACE) {
                Ok(found) => {
                    let uid = found.and_then(Entry::summary::<Namespace>).and_then(|it| it.fleet_member.as_ref());
                    if uid == Some(&entry.meta.uid) {
                        return Reach::Reached(session);
                    }
                }
                Err(gap) if gap.is_loading() => is_searching |= session.status().error.is_none(),
                Err(gap) => {
                    let is_there = session.cluster().is_some_and(|own| is_address_of(cluster, &own.server));
                    if is_there && gap.availability == Availability::Forbidden {
                        by_address.get_or_insert(session);
                    }
                }
            }
        }
        match by_address {
            _ if is_searching => Reach::Searching,
            Some(session) => Reach::Reached(session),
            None => self.open(connections, cluster),
        }
    }

    /// Opens the first connection to the member's address. One is enough, and each may ask the user to sign in.
    fn open(&mut self, connections: Arc<Connections>, member: &Cluster) -> Reach {
        let mut profiles = connections.profiles();
        profiles.retain(|profile| profile.problem.is_none() && is_address_of(member, &profile.address));
        let attempts = connections.sessions.lock().clone();
        let tried = profiles.iter().find_map(|profile| Some((&profile.name, attempts.get(&profile.id)?.get())));
        let why = match (tried, profiles.first()) {
            (Some((_, None)), _) => return Reach::Searching,
            (Some((name, Some(Err(_)))), _) => format!("the connection {name} could not be opened"),
            (Some((name, Some(Ok(_)))), _) => format!("the connection {name} does not show that it leads there"),
            (None, Some(first)) if self.opens && member.ready && self.opened.insert(first.id.clone()) => {
                let id = first.id.clone();
                // From here on it counts as opening, even before the task has started.
                connections.sessions.lock().entry(id.clone()).or_default();
                tokio::spawn(async move { connections.session(&id).await.ok() });
                return Reach::Searching;
            }
            (None, _) => "no open connection leads there".to_owned(),
        };
        Reach::Unreached(why)
    }
}

pub(crate) fn is_address_of(member: &Cluster, server: &str) -> bool {
    fn bare(url: &str) -> &str {
        url.trim_start_matches("https://").trim_end_matches('/').trim_end_matches(":443")
    }
    let mut addresses = member.joined_from.iter().chain([&member.endpoint]);
    !server.is_empty() && addresses.any(|own| bare(own).eq_ignore_ascii_case(bare(server)))
}
