//! The blocks that other parties connect to, with their route tables.

use std::collections::BTreeSet;

use qd_manifest::Edit;
use qd_model::fate::{CLUSTER, FATE_CLUSTER, Peering};
use qd_spec::form::*;
use serde_json::json;

use super::builder::{FormBuilder, KeyedField};
use super::modules::exposure;
use crate::fate::federation::{Federation, wiring};
use crate::fate::party::{Chart, Party, PartyDocument, Route, has_one_nginx_port};

pub(super) fn fields(builder: &FormBuilder) -> Vec<Field> {
    let blocks = [
        ("rollsite", "Rollsite gateway"),
        ("osx", "OSX gateway"),
        ("lbrollsite", "Load-balanced rollsite"),
        ("nginx", "Nginx"),
        ("rabbitmq", "RabbitMQ routes"),
        ("pulsar", "Pulsar routes"),
        ("trafficServer", "Traffic server"),
        ("servingProxy", "Serving proxy"),
        ("servingServer", "Serving server"),
    ];
    let running = blocks.into_iter().filter(|(block, _)| builder.party.runs(block));
    let groups = running.filter_map(|(block, label)| {
        builder.group(label, block, exposure(builder, block).into_iter().chain(tables(builder, block)))
    });
    let mut fields: Vec<_> = groups.collect();
    if !fields.is_empty() {
        fields.push(computed(unrouted_parties).reads(CLUSTER).reads(FATE_CLUSTER));
        fields.extend(peering(&builder.party));
    }
    fields
}

/// A FateCluster keeps its peering as JSON text, so each field writes the whole of it.
fn peering(party: &Party) -> Vec<Field> {
    fn rewrite(scope: &Scope, change: impl FnOnce(&mut Peering)) -> Result<Vec<Edit>, String> {
        let party = PartyDocument::new(scope.document.clone());
        let mut peering = party.cluster.peering.clone();
        change(&mut peering);
        Ok(vec![party.dialect.set_peering(&peering)])
    }
    let place = party.dialect.set_peering(&party.cluster.peering).path().to_string();
    let address = party.cluster.peering.address.clone();
    let address = text(&place, "Own address")
        .help("Where other parties reach this one. It goes on its peering card and into routes that are added later.")
        .shown(move |_| address.clone())
        .writes(|text, scope| rewrite(scope, |peering| text.trim().clone_into(&mut peering.address)));
    let peers: BTreeSet<u32> =
        party.routes.iter().filter_map(Route::party_id).filter(|id| party.party_id != Some(*id)).collect();
    let behind_nat = peers.into_iter().map(|id| {
        let is_on = party.cluster.peering.nat_peers.contains(&id);
        let switch = move |text: &str, scope: &Scope| {
            rewrite(scope, |peering| {
                peering.nat_peers.retain(|peer| *peer != id);
                peering.nat_peers.extend((text == "true").then_some(id));
            })
        };
        let help = "Its route's port then need not be its node port.";
        toggle(&place, &format!("Party {id} is behind NAT"))
            .help(help)
            .shown(move |_| is_on.to_string())
            .writes(switch)
            .rare()
    });
    [address].into_iter().chain(behind_nat).collect()
}

fn party_list() -> KeyedField {
    let entry = [number("partyId", "Party id"), text("partyIp", "Address"), number("partyPort", "Port")];
    let help = "Each party's address and the node port of its gateway.";
    ("partyList", rows("", "Routes", entry.map(Field::required)).noun("route").help(help))
}

fn exchange(fields: impl IntoIterator<Item = Field>) -> KeyedField {
    let fields = [text("ip", "Address")].into_iter().chain(fields);
    ("exchange", optional("", "Exchange", fields).help("The default route, for parties that are not listed."))
}

fn tables(builder: &FormBuilder, block: &str) -> Vec<KeyedField> {
    let port = || number("port", "Port");
    let gateway_exchange =
        || exchange([port()].into_iter().chain(builder.is_resource().then(|| number("id", "Id").rare())));
    let table = |entry: Vec<Field>| ("route_table", map("", "Routes by party id", entry).noun("party"));
    match block {
        "rollsite" | "osx" => vec![
            party_list(),
            gateway_exchange(),
            (
                "enableTLS",
                toggle("", "Mount TLS certificates").help("Review generates them if they are missing.").rare(),
            ),
            ("polling.enabled", toggle("", "Polling").help("For a party that can only connect outwards.").rare()),
            ("polling.type", choice("", "Polling side", ["server", "client"]).rare()),
            ("polling.server.ip", text("", "Polling server").rare()),
            ("polling.server.port", number("", "Polling port").rare()),
            ("polling.concurrency", number("", "Polling concurrency").rare()),
            ("polling.clientList", rows("", "Polling clients", [number("partID", "Party id")]).noun("client").rare()),
        ],
        "lbrollsite" => vec![
            ("size", text("", "Message size").placeholder("2M").narrow()),
            (
                "exchangeList",
                rows("", "Exchanges", [number("id", "Id"), text("ip", "Address"), port()]).noun("exchange"),
            ),
            party_list(),
            gateway_exchange(),
        ],
        "nginx" => {
            let (http, grpc) =
                if builder.is_resource() { ("httpNodePort", "grpcNodePort") } else { ("http_port", "grpc_port") };
            let hop = || match has_one_nginx_port(builder.party.version) && !builder.is_resource() {
                true => vec![text("host", "Address"), port()],
                false => vec![text("host", "Address"), number(http, "HTTP port"), number(grpc, "gRPC port")],
            };
            let lanes = vec![
                rows("fateflow", "FATE Flow", hop()).noun("address"),
                rows("proxy", "Proxy", hop()).noun("address"),
            ];
            let (key, routes) = table(lanes);
            vec![
                (key, routes.initial(json!({"fateflow": [{"host": ""}]}))),
                exchange([number("httpPort", "HTTP port"), number("grpcPort", "gRPC port")]),
            ]
        }
        "rabbitmq" => vec![table(vec![text("host", "Address"), port()])],
        "pulsar" => vec![
            table(vec![text("host", "Address"), port(), number("sslPort", "TLS port"), text("proxy", "Proxy").rare()]),
            exchange([port(), text("domain", "Domain").placeholder("fate.org")]),
            ("publicLB.enabled", toggle("", "Public load balancer").rare()),
        ],
        "trafficServer" => {
            let tunnel = [text("fqdn", "TLS name"), text("tunnelRoute", "Address and port")];
            vec![("route_table.sni", rows("", "Tunnels", tunnel).noun("tunnel"))]
        }
        "servingProxy" => vec![party_list()],
        _ => Vec::new(),
    }
}

/// A button for each party of the connection that this one could route to and does not.
fn unrouted_parties(scope: &Scope) -> Vec<Field> {
    let party = PartyDocument::new(scope.document.clone());
    let Some(transport) = party.valid_engine().map(|engine| engine.transport) else { return Vec::new() };
    #[expect(clippy::disallowed_methods, reason = "the buttons are shortcuts, and any route can be typed")]
    let others: Vec<_> = Party::all(scope.snapshot).map(|(_, other)| other).collect().so_far();
    let federation = Federation::new(&others);
    let offer = |(member, other): (usize, &Party)| {
        let is_routed = party.routes.iter().any(|route| route.party_id() == other.party_id);
        let is_alike = other.chart == Chart::Party && other.valid_engine()?.transport == transport;
        let address =
            federation.address(member).filter(|_| is_alike && !is_routed && other.party_id != party.party_id)?;
        let blocks = transport.blocks().into_iter().map(|block| wiring::route(&party, block, other, &address));
        let edits = blocks.collect::<Option<Vec<_>>>()?.concat();
        Some(button(&format!("Route to {}", other.title()), move |_| edits.clone()))
    };
    others.iter().enumerate().filter_map(offer).collect()
}
