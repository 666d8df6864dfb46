//! Which Secrets with certificates the parties of some connections need, and what is stored under their names.

use std::sync::Arc;

use qd_kinds::fate::{Party, TlsSecret};
use qd_model::fate::{CLUSTER, FATE_CLUSTER};
use qd_model::kubernetes::{Certificate, HeldCertificate, SECRET, Secret};
use qd_model::{ConnectionId, Key, KindId, Reference, from_value};

use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result};

/// A Secret that a party needs.
#[derive(Clone)]
pub(crate) struct Need {
    /// Where the party's spec is stored. `None` for a spec that a change is about to write.
    pub party: Option<Reference>,
    /// Where the Secret belongs: for a party in KubeFATE, the cluster that is paired with it.
    pub session: Arc<Session>,
    pub secret: TlsSecret,
}

impl Need {
    /// `fate-9999/eggroll-certs`.
    pub fn key(&self) -> Key {
        Key::named(&self.secret.namespace, self.secret.name)
    }

    pub async fn stored(&self) -> Result<Option<Secret>> {
        read_secret(&self.session, &self.key()).await
    }

    /// The certificate of the authority that a stored Secret trusts.
    pub fn authority_in(&self, stored: &Secret) -> Option<Certificate> {
        match stored.certificate_at(self.secret.authority_key) {
            HeldCertificate::Read(certificate) => Some(certificate),
            _ => None,
        }
    }
}

/// Whether Secrets can be written there. A KubeFATE connection has them only through its paired cluster.
pub(super) fn holds_secrets(session: &Session) -> bool {
    session.served(SECRET).is_some() || !session.site().live
}

pub(super) async fn read_secret(session: &Session, key: &Key) -> Result<Option<Secret>> {
    if !holds_secrets(session) {
        return Err(Error::invalid("KubeFATE has no Secrets. Pair it with its Kubernetes cluster, and open that."));
    }
    let kind = KindId::from(SECRET);
    let read = async {
        session.connection.catch_up().await?;
        session.connection.get(&kind, &session.connection.locate(&kind, key, None)?).await
    };
    match read.await {
        Ok(body) => Ok(Some(from_value(&body.value))),
        Err(cause) if matches!(cause.code, ErrorCode::NotFound | ErrorCode::Unsupported) => Ok(None),
        Err(cause) => Err(cause),
    }
}

/// The needs of the `written` parties, then those of the other parties on these connections.
pub(crate) async fn needs_among(
    connections: &Connections,
    ids: &[ConnectionId],
    written: &[(ConnectionId, Party)],
) -> Result<Vec<Need>> {
    let mut parties: Vec<_> = written.iter().map(|(id, party)| (id.clone(), None, party.clone())).collect();
    for id in ids {
        let snapshot = connections.session(id).await?.snapshot(&[CLUSTER, FATE_CLUSTER]).await;
        for kind in [CLUSTER, FATE_CLUSTER] {
            let entries = snapshot.list(kind);
            let entries = entries.map_err(|gap| Error::failed(format!("Not every party is known: {gap}.")))?;
            for (entry, party) in entries.iter().filter_map(|entry| Some((entry, Party::of(entry)?))) {
                let is_same = |(own, it): &(ConnectionId, Party)| {
                    (own, &it.namespace, &it.name) == (id, &party.namespace, &party.name)
                };
                if !written.iter().any(is_same) {
                    let reference = Reference { connection: id.clone(), kind: kind.into(), key: entry.key.clone() };
                    parties.push((id.clone(), Some(reference), party));
                }
            }
        }
    }
    let mut needs: Vec<Need> = Vec::new();
    for (position, secret) in TlsSecret::of_all(&parties.iter().map(|(.., party)| party).collect::<Vec<_>>()) {
        let (id, reference, _) = &parties[position];
        let session = connections.session(id).await?;
        let need = Need { party: reference.clone(), session: session.partner_for(SECRET).unwrap_or(session), secret };
        // A FateCluster and KubeFATE's record of it are one party.
        if !needs.iter().any(|known| known.session.id == need.session.id && known.key() == need.key()) {
            needs.push(need);
        }
    }
    Ok(needs)
}
