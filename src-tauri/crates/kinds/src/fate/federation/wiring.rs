//! The edits that open a party's ports and point its routes at another.

use qd_manifest::{Edit, Json};
use serde_json::{Value, json};

use super::Ports;
use crate::fate::party::{
    PULSAR_DOMAIN, Party, PartyDocument, ServiceType, V1_6_1, has_one_nginx_port, is_gateway, node_port_keys, table_key,
};

/// Makes a block reachable from outside, on fixed ports. The node port keys in `skipped` are left to the caller.
pub fn expose(party: &Party, block: &str, skipped: &[&str], ports: &mut Ports) -> Vec<Edit> {
    let Some(exposure) = party.exposure(block).filter(|it| it.service_type != ServiceType::LoadBalancer) else {
        return Vec::new();
    };
    let mut edits = Vec::new();
    if exposure.service_type != ServiceType::NodePort {
        edits.push(Edit::set(party.path(block).key("type"), "NodePort"));
    }
    for key in node_port_keys(block, party.version)
        .iter()
        .filter(|key| exposure.node_port(key).is_none() && !skipped.contains(key))
    {
        edits.extend(ports.take().map(|port| Edit::set(party.path(block).key(*key), port)));
    }
    edits
}

/// A broker's table replaces the party's own entry, so that entry must be written out.
pub(crate) fn own_entry(party: &Party, broker: &str) -> Option<Edit> {
    let id = party.party_id.filter(|_| party.version.is_none_or(|version| version >= V1_6_1))?.to_string();
    let entry = match broker {
        "rabbitmq" => json!({"host": "rabbitmq", "port": 5672}),
        "pulsar" => json!({"host": "pulsar", "port": 6650, "sslPort": 6651, "proxy": ""}),
        _ => return None,
    };
    let mut table = party.settings(broker).into_iter().flat_map(|settings| &settings.route_table);
    let is_missing = !table.any(|(listed, route)| *listed == id && route.is_some());
    is_missing.then(|| Edit::set(party.path(broker).key("route_table").key(id), entry))
}

/// Points one block of `from` at `to`, in place of any route that it has there. `None` while `to` is not exposed.
pub fn route(from: &Party, block: &str, to: &Party, address: &str) -> Option<Vec<Edit>> {
    let (id, table) = (to.party_id?, from.path(block).key(table_key(block)));
    let port = |key| to.outside_port(block, key);
    let entry = match block {
        _ if is_gateway(block) => {
            let listed = from.routes.iter().find(|route| route.block == block && route.party_id() == Some(id));
            let end = || table.index(from.settings(block).map_or(0, |gateway| gateway.party_list.len()));
            let entry = json!({"partyId": id, "partyIp": address, "partyPort": port("nodePort")?});
            return Some(vec![Edit::set(listed.map_or_else(end, |route| route.path.clone()), entry)]);
        }
        "nginx" => {
            let hop = match has_one_nginx_port(from.version) {
                true => json!({"host": address, "port": port("grpcNodePort")?}),
                false => {
                    json!({"host": address, "http_port": port("httpNodePort")?, "grpc_port": port("grpcNodePort")?})
                }
            };
            json!({"proxy": [hop], "fateflow": [hop]})
        }
        "pulsar" => {
            json!({"host": address, "port": port("httpNodePort")?, "sslPort": port("httpsNodePort")?, "proxy": ""})
        }
        _ => json!({"host": address, "port": port("nodePort")?}),
    };
    Some(own_entry(from, block).into_iter().chain([Edit::set(table.key(id.to_string()), entry)]).collect())
}

/// The block of an exchange that relays for a block of a party.
pub(crate) fn relay_of(block: &str) -> &str {
    if block == "pulsar" { "trafficServer" } else { block }
}

/// Makes the exchange the default route of one block of a party.
pub(crate) fn default_route(party: &Party, block: &str, exchange: &Party, address: &str) -> Option<Vec<Edit>> {
    let port = |key| exchange.outside_port(relay_of(block), key);
    let entry: Value = match block {
        "nginx" => json!({"ip": address, "httpPort": port("httpNodePort")?, "grpcPort": port("grpcNodePort")?}),
        "pulsar" => json!({"ip": address, "port": port("nodePort")?, "domain": PULSAR_DOMAIN}),
        _ => json!({"ip": address, "port": port("nodePort")?}),
    };
    Some(vec![Edit::set(party.path(block).key("exchange"), entry)])
}

/// Lists one block of a party in the exchange.
pub fn register(exchange: &PartyDocument, block: &str, party: &Party, address: &str) -> Option<Vec<Edit>> {
    if block != "pulsar" {
        return route(exchange, block, party, address);
    }
    let name = format!("{}.{PULSAR_DOMAIN}", party.party_id?);
    let tunnel = format!("{address}:{}", party.outside_port(block, "httpsNodePort")?);
    let tunnels = exchange.spec().list("trafficServer.route_table.sni");
    let place = tunnels.iter().position(|known| known.text("fqdn") == name).unwrap_or(tunnels.len());
    let path = exchange.path("trafficServer.route_table.sni").index(place);
    Some(vec![Edit::set(path, json!({"fqdn": name, "tunnelRoute": tunnel}))])
}
