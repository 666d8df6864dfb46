//! Makes the writes that give parties certificates from the authority that the others trust.

use jiff::Timestamp;
use qd_model::kubernetes::{HeldCertificate, NAMESPACE, SECRET};
use qd_model::{Key, Object};
use qd_spec::plan::Intent;
use serde_json::{Value, json};

use super::authority::{AUTHORITY, Authority};
use super::needs::{Need, holds_secrets, read_secret};
use crate::connection::Session;
use crate::{Error, Result, blocking};

/// Writes new certificates for `wanted`, with the namespaces and the authority that they need. `others` keep theirs.
pub(crate) async fn issue(wanted: &[Need], others: &[Need]) -> Result<Vec<Intent>> {
    // A party joins through the exchange, so its connection is in every later change. A cluster guards a key better
    // than a folder does.
    let home = wanted.iter().min_by_key(|need| (!need.session.site().live, !need.secret.is_for_exchange));
    let Some(home) = home else { return Ok(Vec::new()) };
    for need in wanted {
        need.stored().await?;
    }
    let now = Timestamp::now();
    let found = find_authority(home, wanted, others, now).await?;
    let secrets: Vec<_> = wanted.iter().map(|need| need.secret.clone()).collect();
    let (created, signed) = blocking::run(move || {
        let is_new = found.is_none();
        let authority = found.map_or_else(|| Authority::create(now), Ok)?;
        let signed: Result<Vec<_>> = secrets.iter().map(|secret| authority.sign(secret, now)).collect();
        Ok::<_, Error>((is_new.then(|| authority.to_secret()), signed?))
    })
    .await?;

    let mut intents = Vec::new();
    if let Some(authority) = created {
        put(&home.session, AUTHORITY, authority, &mut intents).await;
    }
    for (need, secret) in wanted.iter().zip(signed) {
        put(&need.session, &need.secret.namespace, secret, &mut intents).await;
    }
    Ok(intents)
}

/// The authority that the others trust, or else any that these connections have.
async fn find_authority(home: &Need, wanted: &[Need], others: &[Need], now: Timestamp) -> Result<Option<Authority>> {
    let mut trusted = None;
    for other in others {
        if let Some(certificate) = other.stored().await?.and_then(|stored| other.authority_in(&stored)) {
            trusted = Some((other, certificate));
            break;
        }
    }
    let mut asked = Vec::new();
    for Need { session, .. } in [home].into_iter().chain(wanted).chain(others) {
        if asked.contains(&&session.id) || !holds_secrets(session) {
            continue;
        }
        asked.push(&session.id);
        let Some(stored) = read_secret(session, &Key::named(AUTHORITY, AUTHORITY)).await? else { continue };
        if trusted.as_ref().is_none_or(|(_, it)| stored.certificate() == HeldCertificate::Read(it.clone())) {
            return Authority::from_secret(&stored, now).map(Some);
        }
    }
    match trusted {
        None => Ok(None),
        Some((other, certificate)) => Err(Error::invalid(format!(
            "The certificates of {} come from “{}”, whose key is not on these connections. Add the connection that \
             has it on the Federation page, or generate all certificates anew there.",
            other.secret.holder, certificate.subject
        ))),
    }
}

async fn put(session: &Session, namespace: &str, mut secret: Value, intents: &mut Vec<Intent>) {
    if !session.site().live {
        // In a file, values written as text would win over the new ones.
        secret["stringData"] = Value::Null;
    } else if session.snapshot(&[NAMESPACE]).await.lacks(NAMESPACE, "", namespace) {
        let object = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}});
        let intent = Intent::put(&session.id, Object::named(NAMESPACE.into(), object));
        if !intents.contains(&intent) {
            intents.push(intent);
        }
    }
    intents.push(Intent::put(&session.id, Object::named(SECRET.into(), secret)));
}
