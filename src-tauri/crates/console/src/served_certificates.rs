//! The certificates in an Ingress's pane. Only the Secrets that the Ingress names are read with their values.

use std::sync::Arc;

use qd_connect::{Connection, Extent, Query};
use qd_kinds::registry;
use qd_model::kubernetes::{HeldCertificate, Ingress, SECRET, Secret};
use qd_model::{Entry, Object, Snapshot};

/// Each Secret that has been read: as it was listed, and with its certificate.
#[derive(Default)]
pub(crate) struct ServedCertificates(Vec<(Arc<Entry>, Arc<Entry>)>);

impl ServedCertificates {
    /// The list that tells when to read one again. It has no values.
    pub fn query(namespace: &str) -> Query {
        Query::certificates().in_namespace(namespace).with_extent(Extent::Usual)
    }

    /// The snapshot with the certificates that `ingress` serves. A Secret that cannot be read stays as it was listed.
    #[expect(clippy::disallowed_methods, reason = "the result keeps the list's gap")]
    pub async fn add_to(&mut self, snapshot: &Snapshot, ingress: &Ingress, connection: &dyn Connection) -> Snapshot {
        let (earlier, mut secrets) = (std::mem::take(&mut self.0), Vec::new());
        for listed in snapshot.seen_as_asked(SECRET).so_far().iter() {
            let is_served = ingress.spec.tls.iter().any(|tls| *tls.secret_name == *listed.meta.name);
            let is_withheld = listed.summary::<Secret>().is_some_and(|it| it.certificate == HeldCertificate::Withheld);
            let read = match earlier.iter().find(|(known, _)| Arc::ptr_eq(known, listed)) {
                Some((_, read)) => Some(read.clone()),
                None if is_served && is_withheld => whole(listed, connection).await,
                None => None,
            };
            self.0.extend(read.clone().map(|read| (listed.clone(), read)));
            secrets.push(read.unwrap_or_else(|| listed.clone()));
        }
        snapshot.clone().with_list(&SECRET.into(), secrets.into_iter().collect())
    }
}

async fn whole(Entry { kind, key, .. }: &Entry, connection: &dyn Connection) -> Option<Arc<Entry>> {
    let value = connection.get(kind, key).await.ok()?.value;
    Some(Arc::new(registry::entry(&Object { kind: kind.clone(), key: key.clone(), value })))
}
