//! Adds to a change the certificates that its FATE parties come to need. A kind's plan hook cannot, since it neither
//! reads a Secret's values nor makes keys.

use qd_kinds::fate::{Party, PartyDocument, TlsSecret};
use qd_model::fate::{CLUSTER, FATE_CLUSTER};
use qd_model::kubernetes::SECRET;
use qd_model::step::Body;
use qd_model::wording::listed;
use qd_model::{ConnectionId, Key, Note, NoteLevel, Object};
use qd_spec::plan::{Change, Intent, Planned};

use crate::Result;
use crate::connection::Connections;
use crate::fate::certificates::{AUTHORITY, Need, issue, needs_among};

/// The Secrets that a change calls for and does not bring.
#[derive(Default)]
pub(super) struct Missing {
    wanted: Vec<Need>,
    /// Those of the other parties on the change's connections.
    others: Vec<Need>,
    pub notes: Vec<Note>,
}

impl Missing {
    pub async fn in_change(connections: &Connections, change: &Change) -> Self {
        let (mut written, mut added) = (Vec::<(ConnectionId, Party)>::new(), Vec::new());
        for Planned { step, .. } in change.steps.iter().filter(|it| [CLUSTER, FATE_CLUSTER].contains(&&*it.step.kind)) {
            let party = |body: &Body| (*PartyDocument::new(body.value.clone())).clone();
            let Some(after) = step.operation.body().map(party) else { continue };
            let had: Vec<_> = step.operation.before().into_iter().flat_map(|body| keys(&party(body))).collect();
            added.extend(keys(&after).into_iter().filter(|key| !had.contains(key)));
            written.push((step.connection.clone(), after));
        }
        let mut missing = Self::default();
        if added.is_empty() {
            return missing;
        }
        let mut ids: Vec<_> = written.iter().map(|(id, _)| id.clone()).collect();
        ids.sort();
        ids.dedup();
        let needs = needs_among(connections, &ids, &written).await.unwrap_or_else(|cause| {
            let text = format!("Whether {} exists is not known. {cause}", listed(&added));
            missing.notes.push(Note::new(NoteLevel::Unchecked, text));
            Vec::new()
        });
        for need in needs {
            let brings = |it: &Planned| it.step.connection == need.session.id && secret_key(it) == Some(need.key());
            if change.steps.iter().any(brings) {
                continue;
            }
            if need.party.is_some() || !added.contains(&need.key()) {
                missing.others.push(need);
                continue;
            }
            match need.stored().await {
                Ok(Some(_)) => missing.others.push(need),
                Ok(None) => missing.wanted.push(need),
                Err(cause) => missing.notes.push(unmet(&need, &cause.message)),
            }
        }
        missing
    }

    /// The writes that make them. Where they cannot be made, a note says why.
    pub async fn generate(&mut self) -> Vec<Intent> {
        issue(&self.wanted, &self.others).await.unwrap_or_else(|cause| {
            self.report(&cause.message);
            Vec::new()
        })
    }

    /// Says of each that it is missing, and what to do.
    pub fn report(&mut self, advice: &str) {
        self.notes.extend(self.wanted.iter().map(|need| unmet(need, advice)));
    }
}

fn keys(party: &Party) -> Vec<Key> {
    TlsSecret::of(party, None).iter().map(|secret| Key::named(&secret.namespace, secret.name)).collect()
}

/// The namespace and name of the Secret that a step writes.
fn secret_key(Planned { step, .. }: &Planned) -> Option<Key> {
    let body = step.operation.body().filter(|_| step.kind == SECRET)?;
    Some(Object::named(step.kind.clone(), body.value.clone()).key)
}

fn unmet(need: &Need, advice: &str) -> Note {
    let (holder, keys) = (&need.secret.holder, listed(need.secret.keys()));
    let text = format!("A pod of {holder} does not start without the Secret {}, with {keys}. {advice}", need.key());
    Note::new(NoteLevel::Warning, text)
}

/// Says where generated keys go.
pub(super) async fn explain_keys(connections: &Connections, change: &mut Change) -> Result<()> {
    let (mut has_new_authority, mut is_in_files) = (false, false);
    for planned in &change.steps {
        let Some(key) = secret_key(planned).filter(|_| planned.document.is_none()) else { continue };
        let is_authority = key == Key::named(AUTHORITY, AUTHORITY);
        has_new_authority |= is_authority && planned.step.operation.before().is_none();
        if is_authority || key.split_once('/').is_some_and(|(_, name)| TlsSecret::NAMES.contains(&name)) {
            is_in_files |= !connections.session(&planned.step.connection).await?.site().live;
        }
    }
    if has_new_authority {
        let text = format!(
            "A new authority signs these certificates. Its key stays in the Secret {AUTHORITY}/{AUTHORITY}, for parties \
             that join later. Parties elsewhere that have certificates from another authority will not trust them."
        );
        change.notes.push(Note::new(NoteLevel::Info, text));
    }
    if is_in_files {
        let text =
            "This writes private keys into the folder. Encrypt those files, or keep them out of version control.";
        change.notes.push(Note::new(NoteLevel::Warning, text));
    }
    Ok(())
}
