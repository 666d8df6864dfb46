//! Routes: the entries of the tables through which parties find each other.

use std::net::IpAddr;

use qd_manifest::FieldPath;
use qd_model::fate::Module;
use qd_model::{Scalar, is_dns_name};

use super::{Dialect, SpecField, Version, has_one_nginx_port};

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A `partyList` entry, or one under a key of a `route_table`.
    Party(SpecField),
    /// The block's default route.
    Exchange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RoutePort {
    pub field: SpecField,
    /// The node port key that it must agree with on the other side.
    pub peer_key: &'static str,
    pub required: bool,
}

/// One route of a party's gateway or broker, with its place in the document.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub block: &'static str,
    pub path: FieldPath,
    pub destination: Destination,
    /// The blocks on the other side that may answer it.
    pub targets: &'static [&'static str],
    pub address: SpecField,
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
            self.ports.iter().filter(|port| port.field.is_stated()).map(|port| port.field.text()).collect();
        if ports.is_empty() { self.address.text() } else { format!("{}:{}", self.address.text(), ports.join(", ")) }
    }
}

pub(crate) fn is_gateway(block: &str) -> bool {
    matches!(block, "rollsite" | "osx")
}

/// The key of a block's table of routes.
pub(crate) fn table_key(block: &str) -> &'static str {
    if is_gateway(block) { "partyList" } else { "route_table" }
}

/// An IP address or a host name, with no scheme, port or path.
pub(crate) fn is_bare_address(text: &str) -> bool {
    let host = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase();
    let ends_in_number = host.rsplit('.').next().is_some_and(|label| label.bytes().all(|byte| byte.is_ascii_digit()));
    text.parse::<IpAddr>().is_ok() || is_dns_name(&host) && !ends_in_number
}

/// The routes of one module.
pub(super) fn read(block: &'static str, settings: &Module, dialect: Dialect, version: Option<Version>) -> Vec<Route> {
    let targets: &'static [&'static str] = match block {
        "rollsite" => &["rollsite"],
        "osx" => &["osx"],
        "rabbitmq" => &["rabbitmq"],
        "pulsar" => &["pulsar"],
        // The operator drops the ports of nginx routes, so there they are no routes at all.
        "nginx" if dialect == Dialect::File => &["nginx"],
        _ => return Vec::new(),
    };
    // The address and each port come with their key in the entry, and each port with its node port key at the peer.
    let route = |path: FieldPath,
                 destination,
                 targets,
                 (key, address): (&str, &Scalar),
                 ports: &[(&str, &Scalar, &'static str)]| {
        let ports = ports.iter().map(|&(key, port, peer_key)| RoutePort {
            field: SpecField::new(path.key(key), port),
            peer_key,
            required: key != "sslPort",
        });
        Route {
            block,
            destination,
            targets,
            address: SpecField::new(path.key(key), address),
            ports: ports.collect(),
            path,
        }
    };
    let table = dialect.path(block).key(table_key(block));
    let mut routes = Vec::new();

    for (index, entry) in settings.party_list.iter().enumerate().filter(|_| is_gateway(block)) {
        let path = table.index(index);
        let party = Destination::Party(SpecField::new(path.key("partyId"), &entry.party_id));
        routes.push(route(
            path,
            party,
            targets,
            ("partyIp", &entry.party_ip),
            &[("partyPort", &entry.party_port, "nodePort")],
        ));
    }

    for (id, entry) in settings.route_table.iter().filter(|(id, _)| !is_gateway(block) && id != "default") {
        let (path, entry) = (table.key(id), entry.clone().unwrap_or_default());
        let party = Destination::Party(SpecField { path: path.clone(), value: id.as_str().into() });
        match block {
            "nginx" => {
                let lists = [("proxy", &entry.proxy, targets), ("fateflow", &entry.fateflow, &["nginx", "python"][..])];
                for (key, addresses, targets) in lists {
                    routes.extend(addresses.iter().enumerate().map(|(index, it)| {
                        let ports: &[_] = match has_one_nginx_port(version) {
                            true => &[("port", &it.port, "grpcNodePort")],
                            false => &[
                                ("http_port", &it.http_port, "httpNodePort"),
                                ("grpc_port", &it.grpc_port, "grpcNodePort"),
                            ],
                        };
                        route(path.key(key).index(index), party.clone(), targets, ("host", &it.host), ports)
                    }));
                }
            }
            "pulsar" => {
                let ports = [("port", &entry.port, "httpNodePort"), ("sslPort", &entry.ssl_port, "httpsNodePort")];
                routes.push(route(path, party, targets, ("host", &entry.host), &ports));
            }
            _ => routes.push(route(path, party, targets, ("host", &entry.host), &[("port", &entry.port, "nodePort")])),
        }
    }

    if let Some(exchange) = settings.exchange.as_ref().filter(|_| block != "rabbitmq") {
        let targets = if block == "pulsar" { &["trafficServer"] } else { targets };
        let ports: &[_] = match block {
            "nginx" => {
                &[("httpPort", &exchange.http_port, "httpNodePort"), ("grpcPort", &exchange.grpc_port, "grpcNodePort")]
            }
            _ => &[("port", &exchange.port, "nodePort")],
        };
        routes.push(route(
            dialect.path(block).key("exchange"),
            Destination::Exchange,
            targets,
            ("ip", &exchange.ip),
            ports,
        ));
    }
    routes
}
