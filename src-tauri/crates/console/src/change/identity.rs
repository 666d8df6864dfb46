//! Keeps a change on the cluster that it was meant for, whatever its context has become since.

use std::collections::HashMap;
use std::sync::Arc;

use qd_model::{ClusterIdentity, ConnectionId, Note, NoteLevel};
use qd_spec::plan::{Change, Choices, Intent, Offer, Recorded, Untouched};

use crate::connection::{Connections, Profile, Session};
use crate::history::{ChangeId, Entry, Journal};
use crate::{Error, ErrorCode, Result};

const OTHER_CLUSTER: &str = "other-cluster";

/// The id of Review's question whether to undo or continue a change through this connection instead of its own.
pub fn route_question(connection: &ConnectionId) -> String {
    format!("{OTHER_CLUSTER}:{connection}")
}

/// The connection's session, provided that it leads to this cluster.
pub(super) async fn session_on(
    connections: &Connections,
    id: &ConnectionId,
    cluster: Option<&ClusterIdentity>,
) -> Result<Arc<Session>> {
    let (name, session) = (connections.profile(id)?.name, connections.session(id).await?);
    match cluster.zip(session.cluster()) {
        Some((meant, found)) if !meant.is_same(&found) => {
            let message = format!("{name} now leads to {}.", describe_mismatch(&found, meant));
            Err(Error::new(ErrorCode::OtherCluster, message).on(id))
        }
        _ => Ok(session),
    }
}

/// Refuses the drafts that were written for another cluster, until the user says that they are for this one.
pub(super) async fn check_drafts(
    connections: &Connections,
    intents: &[Intent],
    choices: &Choices,
    planned: &mut Change,
) -> Result<()> {
    for intent in intents {
        let Intent::Save { connection, cluster, .. } = intent else { continue };
        let Some(found) = connections.session(connection).await?.cluster() else { continue };
        let cause = match session_on(connections, connection, cluster.as_ref()).await {
            Ok(_) => continue,
            Err(cause) if cause.code == ErrorCode::OtherCluster => cause,
            Err(cause) => return Err(cause),
        };
        let question = format!("{OTHER_CLUSTER}:{connection}:{}:{}", found.server, found.uid.unwrap_or_default());
        let text = format!("This draft was written for another cluster. {cause}");
        if choices.contains_key(&question) {
            planned.notes.push(Note::new(NoteLevel::Warning, text));
        } else {
            planned.notes.push(Note::new(NoteLevel::Refusal, text));
            planned.offers.push(Offer::new(
                question,
                "Review it on this cluster",
                "Nothing has been sent to it, not even a dry run.",
            ));
        }
    }
    Ok(())
}

/// The steps of recorded changes, each on a connection that leads to its cluster. Where there is none,
/// `planned` gets a refusal.
pub(super) async fn routed_steps(
    connections: &Connections,
    journal: &Journal,
    parts: &[ChangeId],
    choices: &Choices,
    planned: &mut Change,
) -> Result<Vec<Recorded>> {
    let (mut steps, mut routes) = (Vec::new(), HashMap::new());
    for part in parts {
        for (entry, mut recorded) in journal.entries(part, false).await?.into_iter().zip(journal.recorded(part).await?)
        {
            if !routes.contains_key(&entry.connection) {
                routes.insert(entry.connection.clone(), route(connections, &entry, choices, planned).await?);
            }
            match &routes[&entry.connection] {
                Ok(connection) => recorded.step.connection = connection.clone(),
                Err(cause) => planned.untouched.push(refused(entry, cause)),
            }
            steps.push(recorded);
        }
    }
    Ok(steps)
}

/// The connection on which to undo or continue a recorded step, or why there is none.
async fn route(
    connections: &Connections,
    entry: &Entry,
    choices: &Choices,
    planned: &mut Change,
) -> Result<Result<ConnectionId, String>> {
    let Some(cluster) = &entry.cluster else {
        let session = connections.session(&entry.connection).await?;
        planned.notes.extend(missing_identity_note(entry, &session, &connections.profile(&entry.connection)?.name));
        return Ok(Ok(entry.connection.clone()));
    };
    let mut others = connections.profiles();
    let is_listed = others.extract_if(.., |own| own.id == entry.connection).count() > 0;
    if let Some(chosen) = others.iter().find(|own| choices.contains_key(&route_question(&own.id))) {
        return match session_on(connections, &chosen.id, Some(cluster)).await {
            Err(cause) if cause.code == ErrorCode::OtherCluster => {
                Ok(Err(format!("This change was made on another cluster. {cause}")))
            }
            opened => opened.map(|_| Ok(chosen.id.clone())),
        };
    }
    let cause = match session_on(connections, &entry.connection, Some(cluster)).await {
        Ok(_) => return Ok(Ok(entry.connection.clone())),
        Err(cause) if cause.code == ErrorCode::OtherCluster => {
            format!("This change was made on another cluster. {cause}")
        }
        Err(cause) if is_listed => return Err(cause),
        Err(_) => {
            format!("{}, through which this change was made on {}, is gone.", entry.connection_name, cluster.server)
        }
    };
    others.retain(|own| own.leads_to(cluster));
    // A renamed context is followed automatically. If the user differs, or the old name now leads to another
    // cluster, Review asks first.
    for renamed in others.iter().filter(|own| !is_listed && own.user.is_some() && own.user == entry.user) {
        if session_on(connections, &renamed.id, Some(cluster)).await.is_ok() {
            let text = format!(
                "{} is gone, so this goes through {}, with the same cluster and user.",
                entry.connection_name, renamed.name
            );
            planned.notes.push(Note::new(NoteLevel::Info, text));
            return Ok(Ok(renamed.id.clone()));
        }
    }
    let offer = |own: Profile| {
        Offer::new(route_question(&own.id), format!("Use {}", own.name), format!("{} leads to that cluster.", own.name))
    };
    planned.offers.extend(others.into_iter().map(offer));
    Ok(Err(cause))
}

/// The warning for a step stored in format 1, which did not record the identity of its cluster or file.
fn missing_identity_note(entry: &Entry, session: &Session, name: &str) -> Option<Note> {
    let text = match session.cluster() {
        Some(now) => format!(
            "This change was recorded without the identity of its cluster. Make sure that {name} led then where it leads now: to {}.",
            now.server
        ),
        None if !entry.live && entry.label.file.is_none() => {
            "This change was recorded without the identity of its file, so its objects are found by name. Check the file of each step.".to_owned()
        }
        None => return None,
    };
    Some(Note::new(NoteLevel::Warning, text))
}

fn refused(entry: Entry, cause: &str) -> Untouched {
    let notes = vec![Note::new(NoteLevel::Refusal, cause)];
    Untouched {
        position: 0,
        kind: entry.kind,
        namespace: entry.label.namespace,
        name: entry.label.name,
        document: None,
        notes,
    }
}

fn describe_mismatch(found: &ClusterIdentity, meant: &ClusterIdentity) -> String {
    match found.server == meant.server {
        true => format!("a new cluster at the same address, {}", found.server),
        false => format!("{}, and no longer to {}", found.server, meant.server),
    }
}
