//! The job that tests a route, and the FATE-Flow that it goes to.

use std::sync::Arc;

use futures::future::join_all;
use qd_connect::Target;
use qd_kinds::fate::federation::{PartyNode, PartyPair};
use qd_kinds::fate::submission::{Server, route_test};
use qd_model::ConnectionId;
use qd_model::fate::flow::{FLOW_JOB, FLOW_SITE};
use qd_model::wording::listed;
use qd_spec::plan::Intent;

use super::federation::{FederationScope, name_of, read_federation};
use super::running::{connect_flow, party_site};
use crate::connection::Connections;
use crate::{Error, Result};

pub(super) struct TestJob {
    pub title: String,
    pub intent: Intent,
    pub pair: PartyPair,
}

/// The guest is the first of the two whose FATE-Flow can be reached.
pub(super) async fn test_job(
    connections: &Arc<Connections>,
    scope: &FederationScope,
    ends: [&str; 2],
) -> Result<TestJob> {
    let (graph, pairs) = read_federation(connections, scope).await?;
    let node = |id: &str| graph.nodes.iter().find_map(|node| Some((node, node.party_id?)).filter(|_| node.id == id));
    let pair = pairs.into_iter().find(|pair| pair.nodes.iter().all(|id| ends.contains(&&**id)));
    let (Some(pair), Some(one), Some(other)) = (pair, node(ends[0]), node(ends[1])) else {
        return Err(Error::not_found("This route is no longer there."));
    };
    let mut obstacles = Vec::new();
    for ((node, guest), (_, host)) in [(one, other), (other, one)] {
        match flow_of(connections, scope, node, guest).await {
            Ok((connection, server)) => {
                let job = route_test(&server, guest, host).ok_or_else(|| {
                    Error::failed(format!("The FATE-Flow of party {guest} does not say which version it is."))
                        .on(&connection)
                })?;
                let (text, kind) = (qd_manifest::write(&job), Some(FLOW_JOB.into()));
                let intent = Intent::Save { connection, text, bases: Vec::new(), kind, cluster: None };
                return Ok(TestJob {
                    title: format!("Test the route between parties {guest} and {host}"),
                    intent,
                    pair,
                });
            }
            Err(cause) => obstacles.push(format!("Party {guest}: {}", cause.message)),
        }
    }
    Err(Error::invalid(format!(
        "The test needs the FATE-Flow of one of the two parties. Add it by its URL, under Add connection. {}",
        obstacles.join(" ")
    )))
}

/// A party's own FATE-Flow through its cluster, or else one added by URL that has its id.
async fn flow_of(
    connections: &Arc<Connections>,
    scope: &FederationScope,
    node: &PartyNode,
    party_id: u32,
) -> Result<(ConnectionId, Server)> {
    let forwarded = async {
        let party = node.reference.as_ref().ok_or_else(|| Error::invalid("Its spec is not here."))?;
        let connection = connect_flow(connections, &party_site(connections, party).await?).await?;
        let server = server_of(connections, &connection).await?;
        Ok((connection, server))
    };
    let obstacle = match forwarded.await {
        Ok(found) => return Ok(found),
        Err(cause) => cause,
    };
    let by_url = connections.profiles().into_iter().filter(|profile| matches!(profile.target, Target::FateFlow { .. }));
    let asked = by_url
        .map(|profile| async move { Some((profile.id.clone(), server_of(connections, &profile.id).await.ok()?)) });
    let mut found: Vec<_> = join_all(asked).await.into_iter().flatten().collect();
    found.retain(|(_, server)| server.party_id == Some(party_id.to_string()));
    // Upstream's sample ids are in use in many federations.
    if found.iter().any(|(id, _)| scope.connections.contains(id)) {
        found.retain(|(id, _)| scope.connections.contains(id));
    }
    if found.len() > 1 {
        let names = listed(found.iter().map(|(id, _)| name_of(connections, id)));
        return Err(Error::invalid(format!(
            "{names} all have its id. Tick the right one among this page's connections."
        )));
    }
    found.pop().ok_or(obstacle)
}

async fn server_of(connections: &Connections, connection: &ConnectionId) -> Result<Server> {
    Ok(Server::of(&connections.session(connection).await?.snapshot(&[FLOW_SITE]).await))
}
