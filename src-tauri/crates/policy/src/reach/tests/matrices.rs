//! The matrix, and its agreement with single questions.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::reach::endpoint::Endpoint;
use crate::reach::grid::Grid;
use crate::reach::network::Network;
use crate::reach::ports::ALL_PORTS;
use crate::reach::{
    MatrixQuery, ReachQuestion, Reachability, ask, explain, explain_cell, matrix, other_ends, workloads,
};

fn query() -> MatrixQuery {
    MatrixQuery { namespace: "shop".to_owned(), search: String::new() }
}

/// A line for each source: `+` for all ports, `~` for some, `-` for none, `?` for doubt.
fn drawn(yaml: &str, live: bool) -> Vec<String> {
    let matrix = matrix(&snapshot(yaml), &query(), live).unwrap();
    let sign = |cell: &Option<_>| match cell {
        None => ' ',
        Some(Reachability::Allowed) => '+',
        Some(Reachability::Partly) => '~',
        Some(Reachability::Blocked) => '-',
        Some(_) => '?',
    };
    let line = |(party, row): (&crate::reach::ReachParty, &Vec<_>)| {
        format!("{} {}", row.iter().map(sign).collect::<String>(), party.label)
    };
    matrix.sources.iter().zip(&matrix.cells).map(line).collect()
}

#[test]
fn the_columns_are_dns_other_namespaces_the_outside_and_the_workloads() {
    let db = "{podSelector: {matchLabels: {app: db}}, policyTypes: [Ingress, Egress], ingress: [
        {from: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: http}]},
        {from: [{namespaceSelector: {matchLabels: {team: audit}}}, {podSelector: {matchLabels: {app: backup}}}]}]}";
    let yaml = estate() + &policy("shop", "db", db);
    assert_eq!(drawn(&yaml, true), ["   ~+ Other namespaces", "   -+ Outside", "----- db", "+++~+ web"]);
    assert_eq!(drawn(&yaml, false)[4], "++++++ backup pods");
    let narrower = policy("shop", "nightly", "{podSelector: {matchLabels: {app: backup, run: nightly}}}");
    assert_eq!(drawn(&(yaml + &narrower), false)[3], "+++~+? web");
}

fn selector(key: &'static str) -> impl Strategy<Value = String> {
    prop_oneof![
        Just("{}".to_owned()),
        (0..3).prop_map(move |value| format!("{{matchLabels: {{{key}: v{value}}}}}")),
        (0..3).prop_map(move |value| format!(
            "{{matchExpressions: [{{key: {key}, operator: NotIn, values: [v{value}]}}]}}"
        )),
    ]
}

fn list(item: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    prop::collection::vec(item, 0..3).prop_map(|items| format!("[{}]", items.join(", ")))
}

fn rules(key: &'static str) -> impl Strategy<Value = String> {
    let blocks = ["{cidr: 0.0.0.0/0, except: [10.0.0.0/8]}", "{cidr: 10.0.0.0/30}", "{cidr: 192.0.2.0/24}"];
    let peer = prop_oneof![
        selector("app").prop_map(|pods| format!("{{podSelector: {pods}}}")),
        (selector("team"), selector("app"))
            .prop_map(|(it, pods)| format!("{{namespaceSelector: {it}, podSelector: {pods}}}")),
        select(blocks.to_vec()).prop_map(|block| format!("{{ipBlock: {block}}}")),
    ];
    let ports = select(vec!["{port: 80}", "{port: 80, endPort: 81}", "{port: http}", "{protocol: UDP}"]);
    list(
        (list(peer), list(ports.prop_map(str::to_owned)))
            .prop_map(move |(it, ports)| format!("{{{key}: {it}, ports: {ports}}}")),
    )
}

/// Pods and policies in three namespaces, of which one has no object.
fn cluster() -> impl Strategy<Value = String> {
    let home = || select(vec!["shop", "shop", "ops", "lab"]);
    let types = select(vec!["[]", "[]", "[Ingress]", "[Egress]", "[Egress]", "[Ingress, Egress]", "[Misspelt]"]);
    let pods = prop::collection::vec((home(), 0..3, 80..83, prop::bool::weighted(0.1)), 2..7);
    let policies = prop::collection::vec((home(), selector("app"), types, rules("from"), rules("to")), 0..5);
    (pods, policies).prop_map(|(pods, policies)| {
        let mut yaml = namespace("shop", "{team: v0}") + &namespace("ops", "{team: v1}");
        for (number, (home, app, port, on_host)) in pods.into_iter().enumerate() {
            let spec =
                format!("{{hostNetwork: {on_host}, containers: [{{ports: [{{name: http, containerPort: {port}}}]}}]}}");
            let rest = format!("spec: {spec}\nstatus: {{podIP: 10.0.0.{number}}}");
            yaml += &pod(home, &format!("p{number}"), &format!("{{app: v{app}}}"), &rest);
        }
        for (number, (home, pods, types, ingress, egress)) in policies.into_iter().enumerate() {
            let spec = format!("{{podSelector: {pods}, policyTypes: {types}, ingress: {ingress}, egress: {egress}}}");
            yaml += &policy(home, &format!("n{number}"), &spec);
        }
        yaml
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_grid_opens_the_ports_that_the_rules_do_one_by_one(yaml in cluster()) {
        let snapshot = snapshot(&yaml);
        let network = Network::new(&snapshot);
        let mut all = workloads::endpoints(&snapshot, &network.label_keys(), &Default::default());
        all.extend(other_ends::outside(network.policies_in("shop")).into_iter().chain([other_ends::stranger()]));
        let all: Vec<&Endpoint> = all.iter().collect();
        let grid = Grid::new(&network, &all, &all);
        for (row, source) in all.iter().enumerate() {
            for (column, destination) in all.iter().enumerate().filter(|(column, _)| *column != row) {
                let (open, _) = explain::decide(&network, source, destination, &ALL_PORTS);
                prop_assert!(open.possible.covers(&open.likely) && open.likely.covers(&open.certain));
                prop_assert_eq!(grid.open_ports(grid.outcome(row, column)), open);
            }
        }
    }

    #[test]
    fn the_matrix_agrees_with_single_questions(yaml in cluster()) {
        let snapshot = snapshot(&yaml);
        let matrix = matrix(&snapshot, &query(), true).unwrap();
        for (source, row) in matrix.sources.iter().zip(&matrix.cells) {
            for (destination, cell) in matrix.destinations.iter().zip(row) {
                let explained = explain_cell(&snapshot, "shop", [&source.id, &destination.id], true);
                prop_assert_eq!(explained.map(|answer| answer.verdict), *cell);
                if source.is_beyond || destination.is_beyond {
                    continue;
                }
                let on = |port: &str| {
                    let (from, to) = (source.label.clone(), destination.label.clone());
                    let question = ReachQuestion { from, to, port: port.to_owned(), namespace: "shop".to_owned() };
                    ask(&snapshot, &question).unwrap().verdict
                };
                let ports = ["80", "81", "82", "53/UDP", "9/SCTP"].map(on);
                let count = |verdict| ports.iter().filter(|own| **own == verdict).count();
                prop_assert_eq!(*cell, Some(on("")));
                prop_assert_eq!(*cell == Some(Reachability::Allowed), count(Reachability::Allowed) == 5);
                prop_assert_eq!(*cell == Some(Reachability::Blocked), count(Reachability::Blocked) == 5);
            }
        }
    }
}
