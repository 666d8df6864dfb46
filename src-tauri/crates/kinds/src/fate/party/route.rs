//! Routes: the entries of the tables through which parties find each other.

use std::net::IpAddr;

use qd_manifest::{FieldPath, Json};
use qd_model::fate::is_stated;
use qd_model::is_dns_name;
use serde_json::Value;

use super::cluster::{Dialect, Slot};

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A `partyList` entry, or one under a key of a `route_table`.
    Party(Slot),
    /// The block's default route.
    Exchange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RoutePort {
    pub slot: Slot,
    /// The node port key that it must agree with on the other side.
    pub answers: &'static str,
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub block: &'static str,
    pub path: FieldPath,
    pub destination: Destination,
    /// The blocks on the other side that may answer it.
    pub targets: &'static [&'static str],
    pub address: Slot,
    pub ports: Vec<RoutePort>,
}

/// The Services that a route can name as `<service>.<namespace>`.
const SERVICES: &[&str] = &[
    "rollsite",
    "osx",
    "lbrollsite",
    "exchange",
    "nginx",
    "fateflow",
    "fateflow-client",
    "python",
    "rabbitmq",
    "pulsar",
    "pulsar-public-tls",
    "traffic-server",
];

impl Route {
    pub fn party_id(&self) -> Option<u32> {
        match &self.destination {
            Destination::Party(id) => id.party_id(),
            Destination::Exchange => None,
        }
    }

    pub fn is_gateway(&self) -> bool {
        is_gateway(self.block)
    }

    /// Whether it names a Service of that namespace, and so stays inside one Kubernetes cluster.
    pub fn is_in_cluster(&self, namespace: &str) -> bool {
        let address = self.address.text();
        let mut labels = address.split('.');
        labels.next().is_some_and(|service| SERVICES.contains(&service)) && labels.next() == Some(namespace)
    }

    /// `192.0.2.1:30101`, or with several ports `192.0.2.1:30103, 30108`.
    pub fn endpoint(&self) -> String {
        let ports: Vec<_> =
            self.ports.iter().filter(|port| port.slot.is_stated()).map(|port| port.slot.text()).collect();
        if ports.is_empty() { self.address.text() } else { format!("{}:{}", self.address.text(), ports.join(", ")) }
    }
}

pub fn is_gateway(block: &str) -> bool {
    matches!(block, "rollsite" | "osx")
}

/// The key of a block's table of routes.
pub fn table_key(block: &str) -> &'static str {
    if is_gateway(block) { "partyList" } else { "route_table" }
}

/// An IP address or a host name, with no scheme, port or path.
pub fn is_bare_address(text: &str) -> bool {
    let host = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase();
    let ends_in_number = host.rsplit('.').next().is_some_and(|label| label.bytes().all(|byte| byte.is_ascii_digit()));
    text.parse::<IpAddr>().is_ok() || is_dns_name(&host) && !ends_in_number
}

/// How one kind of entry is spelled: its address key, and each port key with the node port key it answers.
struct Spelling {
    targets: &'static [&'static str],
    address: &'static str,
    ports: &'static [(&'static str, &'static str)],
}

impl Spelling {
    fn read(&self, block: &'static str, destination: Destination, entry: &Value, path: FieldPath) -> Route {
        let ports = self.ports.iter().map(|(key, answers)| RoutePort {
            slot: Slot::of(entry, &path, key),
            answers,
            required: *key != "sslPort",
        });
        let (address, ports) = (Slot::of(entry, &path, self.address), ports.collect());
        Route { block, path, destination, targets: self.targets, address, ports }
    }
}

pub(super) fn read(block: &'static str, spec: &Value, dialect: Dialect) -> Vec<Route> {
    const NGINX_PORTS: &[(&str, &str)] = &[("http_port", "httpNodePort"), ("grpc_port", "grpcNodePort")];
    const ONE_PORT: &[(&str, &str)] = &[("port", "nodePort")];
    let targets: &'static [&'static str] = match block {
        "rollsite" => &["rollsite"],
        "osx" => &["osx"],
        "rabbitmq" => &["rabbitmq"],
        "pulsar" => &["pulsar"],
        // The operator drops the ports of nginx routes, so there they are no routes at all.
        "nginx" if dialect == Dialect::File => &["nginx"],
        _ => return Vec::new(),
    };
    let (value, table) = (spec.at(block), dialect.path(block).key(table_key(block)));
    let mut routes = Vec::new();

    let listed = Spelling { targets, address: "partyIp", ports: &[("partyPort", "nodePort")] };
    for (index, entry) in value.list("partyList").iter().enumerate().filter(|_| is_gateway(block)) {
        let path = table.index(index);
        routes.push(listed.read(block, Destination::Party(Slot::of(entry, &path, "partyId")), entry, path));
    }

    for (id, entry) in value.entries("route_table").filter(|(id, _)| !is_gateway(block) && *id != "default") {
        let path = table.key(id);
        let party = Destination::Party(Slot { path: path.clone(), value: id.into() });
        if block == "nginx" {
            for (lane, targets) in [("proxy", targets), ("fateflow", &["nginx", "python"][..])] {
                let spelling = Spelling { targets, address: "host", ports: NGINX_PORTS };
                let hops = entry.list(lane).iter().enumerate();
                routes.extend(hops.map(|(at, hop)| spelling.read(block, party.clone(), hop, path.key(lane).index(at))));
            }
        } else {
            let ports: &[_] =
                if block == "pulsar" { &[("port", "httpNodePort"), ("sslPort", "httpsNodePort")] } else { ONE_PORT };
            routes.push(Spelling { targets, address: "host", ports }.read(block, party, entry, path));
        }
    }

    if block != "rabbitmq" && value.entries("exchange").any(|(_, field)| is_stated(field)) {
        let spelling = match block {
            "nginx" => Spelling {
                targets,
                address: "ip",
                ports: &[("httpPort", "httpNodePort"), ("grpcPort", "grpcNodePort")],
            },
            "pulsar" => Spelling { targets: &["trafficServer"], address: "ip", ports: ONE_PORT },
            _ => Spelling { targets, address: "ip", ports: ONE_PORT },
        };
        routes.push(spelling.read(
            block,
            Destination::Exchange,
            &value["exchange"],
            dialect.path(block).key("exchange"),
        ));
    }
    routes
}
