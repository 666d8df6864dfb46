//! NetworkPolicies.

use std::net::IpAddr;

use qd_manifest::Json;
use qd_spec::validate::fixes::quoted;

use super::selectors::label_selector;
use super::syntax::{PORTS, PROTOCOLS, Syntax, decimal, parse_cidr, parse_ip};
use super::{CONFLICT, FORMAT, Field, RANGE, REQUIRED};

pub(crate) fn check(policy: &Field) {
    let spec = policy.get("spec");
    label_selector(&spec, "podSelector");
    spec.at_most_items("policyTypes", 2);
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.items(direction) {
            rule.items("ports").iter().for_each(port);
            rule.items(peers).iter().for_each(peer);
        }
    }
}

fn port(entry: &Field) {
    entry.given_choice("protocol", PROTOCOLS);
    let port = entry.get("port");
    if let Some(first) = port.as_i64() {
        port.within(PORTS);
        entry.optional_number("endPort", first.clamp(1, *PORTS.end())..=*PORTS.end());
        return;
    }
    entry.forbid("endPort", "unless `port` is a number");
    if let Some(message) = port.as_str().and_then(|name| Syntax::PortName.error(name)) {
        port.correct(FORMAT, message, decimal(port.str()));
    }
}

fn peer(peer: &Field) {
    label_selector(peer, "podSelector");
    label_selector(peer, "namespaceSelector");
    match (peer.given("ipBlock"), peer.has("podSelector") || peer.has("namespaceSelector")) {
        (Some(block), true) => {
            block.report(CONFLICT, "An `ipBlock` cannot share an item with a selector. Give it an item of its own.");
        }
        (Some(block), false) => ip_block(&block),
        (None, true) => {}
        (None, false) => {
            peer.report(REQUIRED, "A peer needs a `podSelector`, a `namespaceSelector` or an `ipBlock`.");
        }
    }
}

fn ip_block(block: &Field) {
    let Some(cidr) = block.required("cidr") else { return };
    let Some((network, bits)) = range(&cidr) else { return };
    for except in block.items("except") {
        if range(&except).is_some_and(|(own, own_bits)| own_bits <= bits || !shares_prefix(own, network, bits)) {
            except.report(RANGE, format!("An exception must be a smaller range inside {}.", quoted(cidr.str())));
        }
    }
}

/// The field's address and prefix length. Reports it if it has none.
fn range(field: &Field) -> Option<(IpAddr, u32)> {
    if let Some(message) = Syntax::Cidr.error(field.str()) {
        let one_address = |address: IpAddr| format!("{address}/{}", if address.is_ipv4() { 32 } else { 128 });
        field.correct(FORMAT, message, parse_ip(field.str()).map(one_address));
    }
    parse_cidr(field.str())
}

fn shares_prefix(one: IpAddr, other: IpAddr, bits: u32) -> bool {
    match (one, other) {
        (IpAddr::V4(one), IpAddr::V4(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros() >= bits.min(32),
        (IpAddr::V6(one), IpAddr::V6(other)) => (one.to_bits() ^ other.to_bits()).leading_zeros() >= bits,
        _ => false,
    }
}
