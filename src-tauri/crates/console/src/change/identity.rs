//! Keeps a change on the cluster that it was meant for, whatever its context has become since.

use std::collections::HashMap;
use std::sync::Arc;

use qd_spec::plan::{Change, Choices, Intent, Note, NoteLevel, Offer, Recorded, Untouched};
use qd_spec::{ClusterIdentity, ConnectionId};

use super::ChangeId;
use super::journal::Entry;
use crate::{Console, Error, ErrorCode, Result, Session};

const OTHER_CLUSTER: &str = "other-cluster";

impl Console {
    /// The connection's session, provided that it leads to this cluster.
    pub(super) async fn session_on(
        &self,
        id: &ConnectionId,
        cluster: Option<&ClusterIdentity>,
    ) -> Result<Arc<Session>> {
        let (name, session) = (self.profile(id)?.name, self.session(id).await?);
        match cluster.zip(session.cluster()) {
            Some((meant, found)) if !meant.is_same(&found) => {
                let message = format!("{name} now leads to {}.", contrasted(&found, meant));
                Err(Error::new(ErrorCode::OtherCluster, message).on(id))
            }
            _ => Ok(session),
        }
    }

    /// Refuses the drafts that were written for another cluster, until the user says that they are for this one.
    pub(super) async fn check_drafts(&self, intents: &[Intent], choices: &Choices, remarks: &mut Change) -> Result<()> {
        for intent in intents {
            let Intent::Save { connection, cluster, .. } = intent else { continue };
            let Some(found) = self.session(connection).await?.cluster() else { continue };
            let cause = match self.session_on(connection, cluster.as_ref()).await {
                Ok(_) => continue,
                Err(cause) if cause.code == ErrorCode::OtherCluster => cause,
                Err(cause) => return Err(cause),
            };
            let question = format!("{OTHER_CLUSTER}:{connection}:{}:{}", found.server, found.uid.unwrap_or_default());
            let text = format!("This draft was written for another cluster. {cause}");
            if choices.contains_key(&question) {
                remarks.notes.push(Note::new(NoteLevel::Warning, text));
            } else {
                remarks.notes.push(Note::new(NoteLevel::Refusal, text));
                remarks.offers.push(Offer::new(
                    question,
                    "Review it on this cluster",
                    "Nothing has been sent to it, not even a dry run.",
                ));
            }
        }
        Ok(())
    }

    /// The steps of recorded changes, each on a connection that leads to its cluster. Where there is none,
    /// `remarks` gets a refusal.
    pub(super) async fn recorded_here(
        &self,
        parts: &[ChangeId],
        choices: &Choices,
        remarks: &mut Change,
    ) -> Result<Vec<Recorded>> {
        let (mut steps, mut routes) = (Vec::new(), HashMap::new());
        for part in parts {
            for (entry, mut recorded) in self.entries(part, false)?.into_iter().zip(self.recorded(part).await?) {
                if !routes.contains_key(&entry.connection) {
                    routes.insert(entry.connection.clone(), self.route(&entry, choices, remarks).await?);
                }
                match &routes[&entry.connection] {
                    Ok(connection) => recorded.step.connection = connection.clone(),
                    Err(cause) => remarks.untouched.push(refused(entry, cause)),
                }
                steps.push(recorded);
            }
        }
        Ok(steps)
    }

    /// The connection on which to take up a recorded step, or why there is none.
    async fn route(
        &self,
        entry: &Entry,
        choices: &Choices,
        remarks: &mut Change,
    ) -> Result<Result<ConnectionId, String>> {
        let Some(cluster) = &entry.cluster else {
            let session = self.session(&entry.connection).await?;
            remarks.notes.extend(lack_of_identity(entry, &session, &self.profile(&entry.connection)?.name));
            return Ok(Ok(entry.connection.clone()));
        };
        let is_listed = self.profile(&entry.connection).is_ok();
        let cause = match self.session_on(&entry.connection, Some(cluster)).await {
            Ok(_) => return Ok(Ok(entry.connection.clone())),
            Err(cause) if cause.code == ErrorCode::OtherCluster => {
                format!("This change was made on another cluster. {cause}")
            }
            Err(cause) if is_listed => return Err(cause),
            Err(_) => {
                format!("No connection leads to the cluster at {} on which this change was made.", cluster.server)
            }
        };
        // A renamed context is followed. Where the old name now means another cluster, the user decides.
        for other in self.profiles().into_iter().filter(|own| own.id != entry.connection && own.leads_to(cluster)) {
            let question = format!("{OTHER_CLUSTER}:{}", other.id);
            if is_listed && !choices.contains_key(&question) {
                remarks.offers.push(Offer::new(
                    question,
                    format!("Use {}", other.name),
                    format!("{} leads to that cluster.", other.name),
                ));
            } else if self.session_on(&other.id, Some(cluster)).await.is_ok() {
                return Ok(Ok(other.id));
            }
        }
        Ok(Err(cause))
    }
}

/// What to say of a step that format 1 recorded, which names its cluster or file only by a name.
fn lack_of_identity(entry: &Entry, session: &Session, name: &str) -> Option<Note> {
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

fn contrasted(found: &ClusterIdentity, meant: &ClusterIdentity) -> String {
    match found.server == meant.server {
        true => format!("a new cluster at the same address, {}", found.server),
        false => format!("{}, and no longer to {}", found.server, meant.server),
    }
}
