//! The names that an authority may vouch for (RFC 5280, section 4.2.1.10).

use std::mem::discriminant;

use rustls::pki_types::DnsName;
use x509_cert::ext::pkix::NameConstraints;
use x509_cert::ext::pkix::constraints::name::GeneralSubtrees;
use x509_cert::ext::pkix::name::GeneralName;

/// How many of the hosts that a name stands for lie in a subtree. Only a wildcard can lie partly in one.
#[derive(PartialEq)]
enum Overlap {
    None,
    Partial,
    Full,
}

/// As in webpki, only DNS names and IP addresses are compared. Any other name is refused if its type is constrained.
pub(super) fn allow(constraints: &NameConstraints, name: &GeneralName) -> bool {
    let overlaps = |subtrees: &Option<GeneralSubtrees>| -> Option<Vec<Overlap>> {
        let bases = subtrees.iter().flatten().map(|subtree| &subtree.base);
        bases.filter(|base| discriminant(*base) == discriminant(name)).map(|base| overlap(name, base)).collect()
    };
    let permitted = overlaps(&constraints.permitted_subtrees);
    let excluded = overlaps(&constraints.excluded_subtrees);
    permitted.is_some_and(|all| all.is_empty() || all.contains(&Overlap::Full))
        && excluded.is_some_and(|all| all.iter().all(|overlap| *overlap == Overlap::None))
}

/// Returns `None` if the two cannot be compared.
fn overlap(name: &GeneralName, base: &GeneralName) -> Option<Overlap> {
    match (name, base) {
        (GeneralName::DnsName(name), GeneralName::DnsName(base)) => {
            dns_overlap(&name.as_str().to_ascii_lowercase(), &base.as_str().to_ascii_lowercase())
        }
        (GeneralName::IpAddress(address), GeneralName::IpAddress(base)) => {
            ip_overlap(address.as_bytes(), base.as_bytes())
        }
        _ => None,
    }
}

/// The base `a.test` holds itself and its subdomains, `.a.test` only the subdomains, and an empty base every name.
fn dns_overlap(name: &str, base: &str) -> Option<Overlap> {
    let is_valid = |host: &str| DnsName::try_from(host).is_ok() && !host.ends_with('.');
    let (wildcard_parent, domain) = (name.strip_prefix("*."), base.strip_prefix('.').unwrap_or(base));
    if !is_valid(wildcard_parent.unwrap_or(name)) || !(base.is_empty() || is_valid(domain)) {
        return None;
    }
    Some(if base.is_empty() || name == base || name.ends_with(&format!(".{domain}")) {
        Overlap::Full
    } else if base.split_once('.').is_some_and(|(label, parent)| !label.is_empty() && wildcard_parent == Some(parent)) {
        Overlap::Partial
    } else {
        Overlap::None
    })
}

/// The base is a network's address followed by its mask.
fn ip_overlap(address: &[u8], base: &[u8]) -> Option<Overlap> {
    match (address.len(), base.len()) {
        (4, 8) | (16, 32) => {
            let (network, mask) = base.split_at(address.len());
            let inside =
                address.iter().zip(network).zip(mask).all(|((own, network), mask)| (own ^ network) & mask == 0);
            Some(if inside { Overlap::Full } else { Overlap::None })
        }
        (4, 32) | (16, 8) => Some(Overlap::None),
        _ => None,
    }
}
