//! The certificate in a Secret.

use std::net::IpAddr;

use x509_parser::extensions::GeneralName;
use x509_parser::pem::Pem;

/// What people ask of an X.509 certificate. Its signature and its chain are not checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    pub subject: String,
    pub issuer: String,
    /// The host names and addresses that it is for.
    pub names: Vec<String>,
    /// Seconds since 1970.
    pub starts: i64,
    pub ends: i64,
}

impl Certificate {
    /// Whether a client would accept it for this host. A wildcard stands for exactly one label.
    pub fn covers(&self, host: &str) -> bool {
        let parent = host.split_once('.').map(|(_, parent)| parent);
        self.names.iter().any(|name| match name.strip_prefix("*.") {
            Some(domain) => parent.is_some_and(|parent| parent.eq_ignore_ascii_case(domain)),
            None => name.eq_ignore_ascii_case(host),
        })
    }

    /// The first certificate in PEM text. In a chain, that is the holder's own.
    pub(super) fn first_in(pem: &[u8]) -> Option<Self> {
        let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem);
        let block = Pem::iter_from_buffer(pem).map_while(Result::ok).find(|block| block.label == "CERTIFICATE")?;
        let certificate = block.parse_x509().ok()?;
        let alternatives = certificate.subject_alternative_name().ok().flatten();
        Some(Self {
            subject: certificate.subject().to_string(),
            issuer: certificate.issuer().to_string(),
            names: alternatives.iter().flat_map(|it| &it.value.general_names).filter_map(host).collect(),
            starts: certificate.validity().not_before.timestamp(),
            ends: certificate.validity().not_after.timestamp(),
        })
    }
}

fn host(name: &GeneralName) -> Option<String> {
    match *name {
        GeneralName::DNSName(name) | GeneralName::URI(name) => Some(name.to_owned()),
        GeneralName::IPAddress(bytes) => {
            let address =
                <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from));
            address.ok().map(|address| address.to_string())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_covers_one_label() {
        let (subject, issuer) = Default::default();
        let names = vec!["*.shop.test".to_owned(), "Bank.test".to_owned()];
        let certificate = Certificate { subject, issuer, names, starts: 0, ends: 0 };
        let hosts = ["www.shop.test", "*.shop.test", "bank.test", "shop.test", "a.b.shop.test"];
        assert_eq!(hosts.map(|host| certificate.covers(host)), [true, true, true, false, false]);
    }
}
