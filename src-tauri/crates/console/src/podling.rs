//! Adding Podling masters and pod agents, and what Podling offers besides tables and forms.

use qd_connect::http::Http;
use qd_connect::{Options, Secret, Target};
use qd_model::podling::request::Prune;
use qd_model::podling::{DEREGISTER, NODE, PRUNE};
use qd_model::{ConnectionId, Object, Reference, Snapshot};
use qd_scheduler::podling::{PodlingPreview, READS, preview};
use qd_spec::plan::Intent;
use serde_json::{Value, json};

use crate::change::{Changes, Review};
use crate::connection::{Connections, Profile};
use crate::draft::{DraftId, Drafts};
use crate::view::ViewId;
use crate::{Error, Result};

const LOG_LINES: u32 = 500;

fn previews(snapshot: &Snapshot, objects: &[Object]) -> Vec<PodlingPreview> {
    objects.iter().filter_map(|object| preview(snapshot, object, jiff::Timestamp::now().as_second())).collect()
}

fn name_or(typed: &str, otherwise: String) -> String {
    if typed.trim().is_empty() { otherwise } else { typed.trim().to_owned() }
}

/// Adds a Podling master, if it answers. Adding the same one again replaces its token.
pub async fn add_master(connections: &Connections, name: &str, address: &str, token: &str) -> Result<ConnectionId> {
    let url = Http::address(address)?;
    let target = Target::Podling { url: url.to_string() };
    let token = Some(token.trim().trim_start_matches("Bearer ")).filter(|token| !token.is_empty()).map(Secret::new);
    let name = name_or(name, format!("Podling on {}", url.host_str().unwrap_or_default()));
    connections.add_with_credential(Profile::new(name, url, target), token).await
}

/// Adds pod agents as one connection, if at least one answers. `addresses` are separated by white space or commas.
pub async fn add_pod_agents(connections: &Connections, name: &str, addresses: &str) -> Result<ConnectionId> {
    let typed = addresses.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|part| !part.is_empty());
    let mut urls = typed.map(|address| Ok(Http::address(address)?.to_string())).collect::<Result<Vec<_>>>()?;
    urls.sort();
    urls.dedup();
    let (usual_name, address) = match &urls[..] {
        [] => return Err(Error::invalid("Give the address of at least one pod agent.")),
        [only] => ("Pod agent", only.clone()),
        [first, rest @ ..] => ("Pod agents", format!("{first} and {} more", rest.len())),
    };
    let target = Target::PodAgents { urls };
    qd_connect::open(&target, &Options::default()).await?;
    connections.add(Profile::new(name_or(name, usual_name.to_owned()), address, target)).await
}

/// Follows where a draft's pods and tasks would run.
pub async fn watch_draft(
    connections: &Connections,
    drafts: &Drafts,
    draft: &DraftId,
    sink: impl Fn(Vec<PodlingPreview>) + Send + 'static,
) -> Result<ViewId> {
    let (connection, objects) = drafts.objects(draft).await?;
    let _loaded = connections.session(&connection).await?.snapshot(READS).await;
    connections.watch(&connection, READS, move |snapshot| previews(snapshot, &objects), sink).await
}

/// Proposes the master's prune action.
pub async fn propose_prune(changes: &Changes, connection: ConnectionId, all: bool) -> Result<Review> {
    let prune = Intent::Action {
        connection,
        kind: NODE.into(),
        key: None,
        name: PRUNE.to_owned(),
        arguments: json!(Prune { all }),
    };
    changes.propose_titled(if all { "Prune everything" } else { "Prune" }, vec![prune]).await
}

/// Proposes to mark a node as offline, until its next heartbeat.
pub async fn propose_deregister(changes: &Changes, Reference { connection, kind, key }: Reference) -> Result<Review> {
    changes
        .propose(vec![Intent::Action {
            connection,
            kind,
            key: Some(key),
            name: DEREGISTER.to_owned(),
            arguments: Value::Null,
        }])
        .await
}

/// The last lines of an object's log, as its worker has it.
pub async fn worker_log(connections: &Connections, Reference { connection, kind, key }: &Reference) -> Result<String> {
    let log = connections.session(connection).await?.connection.read_log(kind, key, "", LOG_LINES).await?;
    Ok(qd_model::invisible::without_escapes(&log).into_owned())
}
