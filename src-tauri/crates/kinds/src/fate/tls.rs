//! The Secrets with certificates that the charts mount. Their names, keys and subjects are those of KubeFATE's guides.

use qd_model::kubernetes::{HeldCertificate, Secret};
use qd_model::{Cell, Health};

use super::federation::Federation;
use super::party::{Chart, PULSAR_DOMAIN, Party, V1_9};
use crate::kubernetes::certificate_state;

/// The side of a TLS connection that a certificate is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TlsRole {
    Server,
    Client,
    Both,
}

/// One certificate of a Secret, with its private key.
#[derive(Clone, Debug, PartialEq)]
pub struct WantedCertificate {
    pub certificate_key: &'static str,
    pub private_key: &'static str,
    pub common_name: String,
    pub role: TlsRole,
}

/// A Secret without which one of a party's pods does not start.
#[derive(Clone, Debug, PartialEq)]
pub struct TlsSecret {
    /// The party, as messages name it.
    pub holder: String,
    pub is_for_exchange: bool,
    pub namespace: String,
    pub name: &'static str,
    /// The key that holds the authority's certificate.
    pub authority_key: &'static str,
    pub certificates: Vec<WantedCertificate>,
    /// The names and addresses at which the party is reached.
    pub hosts: Vec<String>,
}

impl TlsSecret {
    /// The names that the charts give these Secrets.
    pub const NAMES: [&str; 3] = ["eggroll-certs", "pulsar-cert", "traffic-server-cert"];

    /// What each of these parties needs, with its position among them. Their routes tell each other's addresses.
    pub fn of_all(parties: &[&Party]) -> Vec<(usize, Self)> {
        let federation = Federation::new(parties.iter().copied());
        let of_member = |member: usize| {
            Self::of(parties[member], federation.address(member)).into_iter().map(move |secret| (member, secret))
        };
        (0..parties.len()).flat_map(of_member).collect()
    }

    /// What a party that is reached at `address` needs.
    pub fn of(party: &Party, address: Option<String>) -> Vec<Self> {
        let [eggroll, pulsar, traffic_server] = Self::NAMES;
        let is_for_exchange = party.chart == Chart::Exchange;
        let id = party.party_id.unwrap_or_default();
        let wanted = |certificate_key, private_key, common_name, role| WantedCertificate {
            certificate_key,
            private_key,
            common_name,
            role,
        };
        let secret = |name, authority_key, service: &str, certificates| Self {
            holder: party.title(),
            is_for_exchange,
            namespace: party.namespace.clone(),
            name,
            authority_key,
            certificates,
            hosts: [service.to_owned(), format!("{service}.{}", party.namespace)]
                .into_iter()
                .chain(address.clone())
                .collect(),
        };
        let mut secrets = Vec::new();
        if let Some(gateway) = party.tls_gateway() {
            let stem = if is_for_exchange { "exchange".to_owned() } else { format!("party-{id}") };
            let certificates = vec![
                wanted("server.crt", "server.key", format!("{stem}-server.{PULSAR_DOMAIN}"), TlsRole::Server),
                wanted("client.crt", "client.key", format!("{stem}-client.{PULSAR_DOMAIN}"), TlsRole::Client),
            ];
            secrets.push(secret(eggroll, "ca.pem", gateway, certificates));
        }
        let exchange = party.settings("pulsar").and_then(|broker| broker.exchange.as_ref());
        if let Some(exchange) = exchange.filter(|_| party.runs("pulsar")) {
            // The exchange picks the tunnel by this name.
            let domain = if exchange.domain.is_empty() { PULSAR_DOMAIN } else { &*exchange.domain };
            let broker = wanted("broker.cert.pem", "broker.key-pk8.pem", format!("{id}.{domain}"), TlsRole::Both);
            secrets.push(secret(pulsar, "ca.cert.pem", "pulsar", vec![broker]));
        }
        if party.runs("trafficServer") {
            let proxy = wanted("proxy.cert.pem", "proxy.key.pem", format!("proxy.{PULSAR_DOMAIN}"), TlsRole::Server);
            secrets.push(secret(traffic_server, "ca.cert.pem", "traffic-server", vec![proxy]));
        }
        secrets
    }

    /// Every key that the Secret must have.
    pub fn keys(&self) -> Vec<&'static str> {
        let pairs = self.certificates.iter().flat_map(|it| [it.certificate_key, it.private_key]);
        pairs.chain([self.authority_key]).collect()
    }

    /// The state of the stored Secret at `now`: that of its certificate that ends first, the authority's included.
    pub fn state(&self, stored: &Secret, now: i64) -> Cell {
        let held = stored.keys().map_or_else(Vec::new, |keys| keys.0);
        if let Some(key) = self.keys().into_iter().find(|key| !held.iter().any(|own| **own == **key)) {
            return Cell::status(Health::Failing, format!("Lacks {key}"));
        }
        let keys = self.certificates.iter().map(|it| it.certificate_key).chain([self.authority_key]);
        let first = keys.map(|key| stored.certificate_at(key)).min_by_key(|held| match held {
            HeldCertificate::Read(certificate) if certificate.starts <= now => certificate.ends,
            _ => i64::MIN,
        });
        match first {
            Some(held @ HeldCertificate::Read(_)) => certificate_state(&held, now),
            _ => Cell::status(Health::Warning, "Not readable"),
        }
    }
}

impl Party {
    /// The gateway that runs with `enableTLS`.
    pub(crate) fn tls_gateway(&self) -> Option<&'static str> {
        let is_on = |gateway: &&str| self.runs(gateway) && self.settings(gateway).is_some_and(|it| it.enable_tls);
        ["rollsite", "osx"].into_iter().find(is_on).filter(|_| self.version >= Some(V1_9))
    }
}
