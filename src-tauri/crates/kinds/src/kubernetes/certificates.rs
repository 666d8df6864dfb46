//! The certificates in TLS Secrets, as the Ingresses that serve them and the overview show them.

use qd_model::kubernetes::{GATEWAY, HeldCertificate, INGRESS, IngressTls, SECRET, Secret};
use qd_model::{Cell, Entry, Health, Incomplete, Problem, Purpose, Snapshot, Stated, wording};
use qd_spec::detail::{Card, Detail};

use super::secret::{certificate_facts, certificate_state};

/// The Secrets, of those that were read, whose certificates have ended, end soon or have not begun at `now`, and the
/// objects that serve those.
#[expect(clippy::disallowed_methods, reason = "the overview names the lists that are incomplete")]
pub fn expiring(snapshot: &Snapshot, now: i64) -> Vec<Problem<'_>> {
    let mut found = Vec::new();
    for (secret, summary) in snapshot.seen_summaries::<Secret>().so_far().filter(|(it, _)| !it.meta.deleting) {
        let (HeldCertificate::Read(certificate), Cell::Status(health @ (Health::Failing | Health::Warning), status)) =
            (&summary.certificate, certificate_state(&summary.certificate, now))
        else {
            continue;
        };
        let (namespace, name) = (&*secret.meta.namespace, &*secret.meta.name);
        let holder = match &certificate.names[..] {
            [] => certificate.subject.clone(),
            names => wording::abridged(names, 3),
        };
        let message = format!("The certificate for {holder}, in Secret {name}.");
        let serves = |entry: &&Entry| {
            let mut served = entry.dependencies.iter().filter(|it| it.purpose == Purpose::Certificate);
            served.any(|it| it.names(&entry.meta.namespace, SECRET, namespace, name))
        };
        let users = [INGRESS, GATEWAY].map(|kind| snapshot.seen(kind).referring_to(SECRET, namespace, name).so_far());
        let expiring = |entry, health| Problem { entry, health, status: status.to_string(), message: message.clone() };
        found.extend(users.into_iter().flatten().filter(serves).map(|user| expiring(user, health)));
        // By itself an old Secret breaks nothing.
        found.push(expiring(secret, Health::Warning));
    }
    found
}

/// A card for each certificate that an Ingress serves. The snapshot should hold the namespace's TLS Secrets.
pub(super) fn section(all: &[IngressTls], namespace: &str, snapshot: &Snapshot, detail: &mut Detail) {
    let now = jiff::Timestamp::now().as_second();
    detail.cards("Certificates", all.iter().map(|tls| card(tls, namespace, snapshot, now)));
}

fn card(IngressTls { hosts, secret_name }: &IngressTls, namespace: &str, snapshot: &Snapshot, now: i64) -> Card {
    let mut facts = vec![("Hosts", Cell::joined(hosts)), ("Secret", Cell::named(SECRET, namespace, secret_name))];
    let Some(name) = secret_name.stated() else {
        return Card::new("The controller's default certificate", Cell::Empty, facts);
    };
    let found = snapshot.seen_as_asked(SECRET).find(|secret| secret.is_named(namespace, name));
    let state = match found.map(|secret| Some(&secret?.summary::<Secret>()?.certificate)) {
        Ok(Some(held @ HeldCertificate::Read(certificate))) => {
            facts.extend(certificate_facts(certificate));
            let uncovered: Vec<_> = hosts.iter().filter(|host| !certificate.covers(host)).collect();
            if !uncovered.is_empty() {
                facts.push(("Not valid for", Cell::status(Health::Warning, wording::listed(uncovered))));
            }
            certificate_state(held, now)
        }
        Ok(Some(_)) => Cell::status(Health::Neutral, "Not readable"),
        Ok(None) => Cell::status(Health::Warning, "No TLS Secret of this name"),
        Err(gap) => {
            facts.push(("Why", Cell::text(Incomplete::sentence(&[gap]))));
            Cell::status(Health::Neutral, "Not read")
        }
    };
    Card::new(name, state, facts)
}
