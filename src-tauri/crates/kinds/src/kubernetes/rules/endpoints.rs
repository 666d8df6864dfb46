//! Endpoints and EndpointSlices.

use std::collections::HashSet;

use qd_manifest::Json;

use super::syntax::{PORTS, PROTOCOLS, Syntax, is_special, parse_ip};
use super::{CONFLICT, FORMAT, Field, REQUIRED};

pub(crate) fn endpoints(endpoints: &Field) {
    for subset in endpoints.items("subsets") {
        let addresses = [subset.items("addresses"), subset.items("notReadyAddresses")].concat();
        if addresses.is_empty() {
            subset.report(REQUIRED, "A subset needs `addresses` or `notReadyAddresses`.");
        }
        for address in addresses {
            address.required("ip").inspect(reachable_address);
            address.optional_text("hostname", Syntax::Label);
            address.given_text("nodeName", Syntax::Subdomain);
        }
        let ports = subset.items("ports");
        for port in &ports {
            if ports.len() > 1 {
                port.require(&["name"]);
            }
            port.optional_text("name", Syntax::Label);
            port.get("port").within(PORTS);
            port.given_text("appProtocol", Syntax::QualifiedName);
        }
    }
}

pub(crate) fn slice(slice: &Field) {
    slice.required_choice("addressType", &["IPv4", "IPv6", "FQDN"]);
    slice.at_most_items("endpoints", 1000);
    slice.items("endpoints").iter().for_each(|it| slice_endpoint(it, slice.text("addressType")));
    slice.at_most_items("ports", 20_000);
    let mut names = HashSet::new();
    for port in slice.items("ports") {
        port.optional_text("name", Syntax::Label);
        port.get("name").unique_text(&mut names);
        port.given_choice("protocol", PROTOCOLS);
        port.given_text("appProtocol", Syntax::QualifiedName);
    }
}

fn slice_endpoint(endpoint: &Field, family: &str) {
    endpoint.require(&["addresses"]);
    endpoint.at_most_items("addresses", 100);
    for address in endpoint.items("addresses") {
        match (family, parse_ip(address.str())) {
            ("FQDN", _) => {
                let name = address.str().strip_suffix('.').unwrap_or(address.str());
                if !name.contains('.') || name.len() > 253 || !name.split('.').all(|part| Syntax::Label.holds(part)) {
                    address.report(FORMAT, "Write a full domain name in lower case, like db.example.com.");
                }
            }
            ("IPv4" | "IPv6", Some(ip)) if ip.is_ipv4() != (family == "IPv4") => {
                address.report(CONFLICT, format!("`addressType` calls for an {family} address here."));
            }
            ("IPv6", Some(ip)) if ip.to_string() != address.str() => {
                address.correct(FORMAT, "Write the address in its shortest form.", Some(ip.to_string()));
            }
            ("IPv4" | "IPv6", _) => reachable_address(&address),
            _ => {}
        }
    }
    endpoint.given_text("nodeName", Syntax::Subdomain);
    endpoint.given_text("hostname", Syntax::Label);
    for (hints, syntax) in [("hints.forZones", Syntax::LabelValue), ("hints.forNodes", Syntax::Subdomain)] {
        endpoint.at_most_items(hints, 8);
        let mut seen = HashSet::new();
        for name in endpoint.items(hints).iter().map(|hint| hint.get("name")) {
            name.is(syntax);
            name.unique_text(&mut seen);
        }
    }
}

fn reachable_address(address: &Field) {
    address.is(Syntax::Ip);
    if parse_ip(address.str()).is_some_and(is_special) {
        address.report(FORMAT, "An endpoint cannot have a loopback, link-local or unspecified address.");
    }
}
