//! Rules about one party's own route tables.

use qd_manifest::Edit;
use qd_model::Report;
use qd_model::fate::TableRoute;

use super::fields::{bare_host, party_id, port};
use super::ids::*;
use crate::fate::federation::wiring;
use crate::fate::party::{Chart, Destination, Dialect, Party, Route, is_bare_address, table_key};

pub fn check(party: &Party, report: &mut Report) {
    for (position, route) in party.routes.iter().enumerate() {
        entry(route, report);
        let remove = [Edit::Remove { path: route.path.clone() }];
        match &route.destination {
            Destination::Party(id) if route.is_gateway() => {
                party_id(id, report);
                let is_same = |earlier: &Route| earlier.block == route.block && earlier.party_id() == route.party_id();
                if route.party_id().is_some() && party.routes[..position].iter().any(is_same) {
                    let message = format!("Party {} is listed twice, and only one entry takes effect.", id.text());
                    report.add(ROUTE_DUPLICATE, id.path.clone(), message).with_fix("Remove this entry", remove);
                } else if party.chart == Chart::Party && party.party_id.is_some() && route.party_id() == party.party_id
                {
                    let message = "The chart adds the party's own route itself, so this entry clashes with it.";
                    report.add(ROUTE_OWN_ENTRY, id.path.clone(), message).with_fix("Remove this entry", remove);
                }
            }
            Destination::Exchange if route.block == "osx" => {
                let message = "Chart 2.0 ignores `osx.exchange`. List each party under `partyList` instead.";
                report.add(OSX_LIMITS, route.path.clone(), message).with_fix("Remove the exchange", remove);
            }
            _ => {}
        }
    }
    if party.runs("nginx") && party.dialect == Dialect::File {
        let entries = party.settings("nginx").into_iter().flat_map(|nginx| &nginx.route_table);
        let is_empty = |route: &TableRoute| route.proxy.is_empty() && route.fateflow.is_empty();
        for (id, _) in entries.filter(|(_, route)| route.as_ref().is_none_or(is_empty)) {
            let path = party.path("nginx.route_table").key(id).key("fateflow");
            report.add(ROUTE_INCOMPLETE, path, format!("The nginx route to party {id} has no address."));
        }
    }
    if let Some(broker) = party.valid_engine().map(|engine| engine.transport).filter(|it| it.is_broker()) {
        brokered(party, broker.module(), report);
    }
}

fn entry(route: &Route, report: &mut Report) {
    let mut needed = vec![(&route.address, "address")];
    needed.extend(route.ports.iter().filter(|port| port.required).map(|port| (&port.field, "port")));
    let subject = match &route.destination {
        Destination::Party(id) if id.is_stated() => format!("The {} route to party {}", route.block, id.text()),
        Destination::Party(id) => {
            needed.insert(0, (id, "party id"));
            format!("A {} route", route.block)
        }
        Destination::Exchange => {
            needed.retain(|_| route.is_gateway());
            "The route to the exchange".to_owned()
        }
    };
    for (field, what) in needed.into_iter().filter(|(field, _)| !field.is_stated()) {
        report.add(ROUTE_INCOMPLETE, field.path.clone(), format!("{subject} has no {what}."));
    }
    let address = route.address.text();
    if route.address.is_stated() && !is_bare_address(&address) {
        let message = format!("{subject} needs a bare IP address or host name, not `{address}`.");
        let finding = report.add(ROUTE_ADDRESS, route.address.path.clone(), message);
        let bare = bare_host(&address);
        if is_bare_address(bare) {
            finding.with_fix(format!("Use {bare}"), [Edit::set(route.address.path.clone(), bare)]);
        }
    }
    route.ports.iter().for_each(|it| port(&it.field, report));
}

/// A Spark party reaches each peer twice: through nginx and through its broker.
fn brokered(party: &Party, broker: &str, report: &mut Report) {
    let routes = |block| party.routes.iter().filter(move |route: &&Route| route.block == block);
    if let Some(edit) = wiring::own_entry(party, broker).filter(|_| routes(broker).any(|it| it.party_id().is_some())) {
        let message = format!("This table replaces the party's own {broker} entry, so it must list the party itself.");
        let path = party.path(broker).key("route_table");
        report.add(ROUTE_OWN_ENTRY, path, message).with_fix("Add its own entry", [edit]);
    }
    if !party.runs("nginx") || !party.runs(broker) || party.dialect == Dialect::Resource {
        return;
    }
    for (has, lacks) in [("nginx", broker), (broker, "nginx")] {
        let mut peers: Vec<_> =
            routes(has).filter_map(Route::party_id).filter(|id| party.party_id != Some(*id)).collect();
        peers.dedup();
        for id in peers {
            if !routes(lacks).any(|route| route.destination == Destination::Exchange || route.party_id() == Some(id)) {
                let message = format!("Party {id} has a route in {has} but none in {lacks}. Spark needs both.");
                report.add(ROUTE_HALF_WIRED, party.path(lacks).key(table_key(lacks)), message);
            }
        }
    }
}
