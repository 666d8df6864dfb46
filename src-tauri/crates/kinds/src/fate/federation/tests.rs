//! Federations: their graph, findings and designer.

use std::collections::{BTreeMap, BTreeSet};

use qd_manifest::Json;
use qd_model::fate::UnreadableSpec;
use qd_model::{Cell, Object, Reference};
use serde_json::{Value, json};

use super::*;
use super::{DesignField, Federation, FederationDesign, NewExchange, Ports, SpecFormat, import_card};
use crate::fate::party::{OFFERED_VERSIONS, Party, PartyDocument, Stack, Version};
use crate::fate::testing::*;
use crate::registry;

fn stored(documents: &[Value]) -> Vec<StoredParty> {
    let place = |object: Object| StoredParty {
        party: Party::of(&registry::entry(&object)).unwrap(),
        reference: Reference { connection: "here".into(), kind: object.kind, key: object.key },
        modules: Cell::Empty,
        missing: Vec::new(),
    };
    objects(documents).into_iter().map(place).collect()
}

fn design(version: &str, stack: Stack, ids: &[u32]) -> FederationDesign {
    let party =
        |id: &u32| NewParty { id: id.to_string(), address: "192.0.2.1".into(), stack, connection: "here".into() };
    FederationDesign { version: version.to_owned(), parties: ids.iter().map(party).collect(), ..Default::default() }
}

fn through_exchange(design: FederationDesign) -> FederationDesign {
    let exchange = Some(NewExchange { address: "relay.example".into(), connection: "here".into() });
    FederationDesign { through_exchange: true, exchange, ..design }
}

/// Every document afterwards. Existing ones go through their edits, as they would on a connection.
fn carry_out(
    design: &FederationDesign,
    existing: &[Value],
    format: SpecFormat,
) -> Result<Vec<Value>, Vec<DesignField>> {
    let references = stored(existing).into_iter().map(|stored| stored.reference);
    let parties: Vec<_> = references.zip(existing.iter().cloned().map(PartyDocument::new)).collect();
    let designed = design.resolve(&parties, &|_| Ok(format.clone()), Ports::besides([30001]), &mut || "new".into());
    let designed = designed.map_err(|problems| problems.iter().map(|problem| problem.field).collect::<Vec<_>>())?;
    let document = |(at, member): (usize, &DesignedParty)| match existing.get(at) {
        Some(before) => edited(before.clone(), &member.edits),
        None => member.party.document().clone(),
    };
    Ok(designed.iter().enumerate().map(document).collect())
}

fn graph(documents: &[Value]) -> FederationGraph {
    FederationGraph::of(&stored(documents), &BTreeMap::new())
}

fn states(graph: &FederationGraph) -> Vec<LinkState> {
    graph.links.iter().map(|link| link.state).collect()
}

fn assert_sound(documents: &[Value], links: usize) {
    let graph = graph(documents);
    assert_eq!(errors(documents), [""; 0], "{documents:?}");
    assert_eq!(states(&graph), vec![LinkState::Matching; links], "{documents:?}");
    let expected = ["chart.", "persistence.off", "login.fixed", "osx.limits"];
    let mut warnings = brief(&findings(documents));
    warnings.retain(|line| !expected.iter().any(|rule| line.contains(rule)));
    assert_eq!(warnings, [""; 0], "{documents:?}");
}

#[test]
fn every_version_and_engine_gives_a_sound_mesh_that_can_grow() {
    for text in OFFERED_VERSIONS {
        for stack in Stack::available(Version::parse(text).unwrap()) {
            let first = FederationDesign {
                domain: "fl.example".into(),
                settings: PartySettings {
                    registry: "registry.example:5000/fate".into(),
                    storage: PartyStorage::Class { name: "fast".into() },
                    size: PartySize::Medium,
                    ..PartySettings::default()
                },
                ..design(text, stack, &[7, 8])
            };
            let two = carry_out(&first, &[], SpecFormat::File).unwrap();
            assert_sound(&two, 2);
            assert_sound(&carry_out(&design(text, stack, &[9]), &two, SpecFormat::File).unwrap(), 6);
        }
    }
}

#[test]
fn ports_in_use_are_left_alone() {
    let parties = carry_out(&design("v1.11.2", Stack::Eggroll, &[7, 8]), &[], SpecFormat::File).unwrap();
    let ports: BTreeSet<_> = parties.iter().map(|party| party.int("rollsite.nodePort").unwrap()).collect();
    assert_eq!(ports, [30002, 30003].into());
}

#[test]
fn an_exchange_lists_everyone_and_only_it_changes_for_a_newcomer() {
    for stack in [Stack::Eggroll, Stack::LocalSparkPulsar] {
        let star = carry_out(&through_exchange(design("v1.11.2", stack, &[1, 2])), &[], SpecFormat::File).unwrap();
        assert_sound(&star, 4);
        let grown = carry_out(&through_exchange(design("v1.11.2", stack, &[4])), &star, SpecFormat::File).unwrap();
        assert_sound(&grown, 6);
        assert_eq!(grown[..2], star[..2]);
    }
}

#[test]
fn the_operator_gets_fate_clusters_in_its_own_spelling() {
    let format = SpecFormat::Operator { name: "deployer".into(), namespace: "system".into() };
    let mut apart = design("v1.8.0", Stack::Eggroll, &[7, 8]);
    (apart.parties[1].address, apart.settings.size) = ("192.0.2.8".into(), PartySize::Small);
    let clusters = carry_out(&apart, &[], format.clone()).unwrap();
    assert_sound(&clusters, 2);
    assert_eq!(clusters[0].list("spec.clusterSpec.rollsite.partyList")[0]["partyId"], 8);
    assert_eq!(carry_out(&design("v1.9.0", Stack::Eggroll, &[7]), &[], format), Err(vec![DesignField::Connection(0)]));
}

#[test]
fn a_design_that_cannot_work_says_where() {
    let lone = [party(1, 31001, &[])];
    let mut mixed = design("v1.11.2", Stack::SparkPulsar, &[1, 1_000_000]);
    mixed.parties[0].stack = Stack::Eggroll;
    mixed.parties[0].address = "http://a".into();
    use DesignField::*;
    assert_eq!(
        carry_out(&mixed, &lone, SpecFormat::File),
        Err(vec![Id(0), Address(0), Id(1), Engine(1), KnownAddress(1)])
    );
    assert_eq!(
        carry_out(&through_exchange(design("v2.0.0", Stack::Eggroll, &[7])), &[], SpecFormat::File),
        Err(vec![Topology])
    );
}

#[test]
fn the_graph_marks_each_fault_and_its_repairs_end_it() {
    let mut documents = vec![
        party(1, 31001, &[(2, "192.0.2.2", 31099), (3, "192.0.2.3", 31003), (4, "192.0.2.4", 31004)]),
        party(2, 31002, &[(1, "192.0.2.1", 31001)]),
        party(3, 31003, &[]),
    ];
    use LinkState::*;
    let before = graph(&documents);
    assert_eq!(states(&before), [Broken, OneWay, Unverified, Matching]);
    assert_eq!(before.nodes[3].role, PartyRole::Unknown);
    for problem in &before.problems {
        let at = before.nodes.iter().position(|node| node.id == problem.node).unwrap();
        documents[at] = edited(documents[at].clone(), &problem.repairs[0].edits);
    }
    assert_eq!(states(&graph(&documents)), [Matching, Matching, Unverified, Matching, Matching]);
}

#[test]
fn a_route_back_waits_for_an_address_that_nobody_knows() {
    let documents = [party(1, 31001, &[(2, "192.0.2.2", 31002)]), party(2, 31002, &[])];
    let parties = stored(&documents);
    let problem = &FederationGraph::of(&parties, &BTreeMap::new()).problems[0];
    assert_eq!((problem.needs_address_of, problem.repairs.len()), (Some(1), 0));
    let told = FederationGraph::of(&parties, &[(1, "one.example".to_owned())].into());
    let repaired = PartyDocument::new(documents[1].clone()).edited(&told.problems[0].repairs[0].edits);
    assert_eq!(repaired.routes[0].endpoint(), "one.example:31001");
}

#[test]
fn two_organisations_meet_through_their_cards() {
    for stack in [Stack::Eggroll, Stack::SparkRabbitMq] {
        let side = |id, address: &str| {
            let mut design = design("v1.11.2", stack, &[id]);
            design.parties[0].address = address.to_owned();
            carry_out(&design, &[], SpecFormat::File).unwrap()
        };
        let card = |side: &[Value]| export_card(&Federation::new([&stored(side)[0].party]).card(0).unwrap());
        let meet = |own: &[Value], other: &[Value]| {
            carry_out(
                &FederationDesign { cards: vec![card(other)], ..design("v1.11.2", stack, &[]) },
                own,
                SpecFormat::File,
            )
            .unwrap()
        };
        let (ours, theirs) = (side(7, "ours.example"), side(8, "theirs.example"));
        assert!(!card(&ours).contains("new"), "a card holds no password");
        let (ours, theirs) = (meet(&ours, &theirs), meet(&theirs, &ours));
        assert_eq!((graph(&ours).nodes[1].role, states(&graph(&ours))), (PartyRole::Peer, vec![LinkState::Unverified]));
        assert_eq!(states(&graph(&[ours, theirs].concat())), [LinkState::Matching; 2]);
    }
}

#[test]
fn a_bad_card_is_refused_with_its_reason() {
    let card =
        json!({"partyId": 8, "engine": "Eggroll", "version": "v1.11.2", "address": "a", "ports": {"rollsite": 1}});
    let import = |changes| import_card(&json!({"fatePeeringCard": with(card.clone(), changes)}).to_string());
    assert!(import(json!({})).is_ok());
    for (changes, words) in [
        (json!({"ports": {}}), "lacks the port `rollsite`"),
        (json!({"address": "a\", \"b"}), "not an IP address"),
        (json!({"engine": "Carrier pigeon"}), "damaged"),
        (json!({"partyId": 0}), "from 1 to"),
    ] {
        assert!(import(changes).unwrap_err().contains(words), "{words}");
    }
    assert!(import_card("partyId: 8").unwrap_err().contains("not a peering card"));
}

#[test]
fn a_setting_that_is_malformed_or_would_have_no_effect_is_refused() {
    use DesignField::*;
    let problems = |version, settings: &PartySettings, format| {
        let design = FederationDesign { settings: settings.clone(), ..design(version, Stack::Eggroll, &[7]) };
        carry_out(&design, &[], format).err().unwrap_or_default()
    };
    let settings = |registry: &str, names: &str| PartySettings {
        registry: registry.into(),
        pull_secrets: names.into(),
        storage: PartyStorage::Class { name: names.into() },
        ingress_class: names.into(),
        size: PartySize::Large,
    };
    let good = settings("registry.example:5000/fate/", "fast");
    assert_eq!(problems("v1.8.0", &good, SpecFormat::File), []);
    assert_eq!(problems("v1.7.2", &good, SpecFormat::File), [IngressClass]);
    let operator = SpecFormat::Operator { name: "deployer".into(), namespace: "system".into() };
    assert_eq!(problems("v1.8.0", &good, operator), [Storage, IngressClass]);
    for registry in ["https://registry.example", "Registry.example", "a//b", "a:port", "a\nb: c"] {
        let found = problems("v1.11.2", &settings(registry, "No_Name"), SpecFormat::File);
        assert_eq!(found, [Registry, PullSecrets, Storage, IngressClass], "{registry}");
    }
}

#[test]
fn a_size_gives_its_totals_before_the_parties_have_ids() {
    let mut design = design("v1.11.2", Stack::Eggroll, &[0, 0]);
    (design.settings.size, design.settings.storage) = (PartySize::Small, PartyStorage::DefaultClass);
    let [(_, totals)] = &design.totals(&|_| Ok(SpecFormat::File))[..] else { panic!("expected one engine") };
    assert_eq!((&*totals.cpu, &*totals.memory, totals.disk.as_deref()), ("3", "8 GiB", Some("35 GiB")));
}

#[test]
fn a_sized_party_without_storage_gets_the_default_class_once_persistence_is_turned_on() {
    let mut design = design("v1.11.2", Stack::Eggroll, &[7]);
    design.settings.size = PartySize::Small;
    let spec = with(carry_out(&design, &[], SpecFormat::File).unwrap().remove(0), json!({"persistence": true}));
    let claims = crate::fate::release::Release::of(&PartyDocument::new(spec)).unwrap().claims;
    assert_eq!(claims.into_iter().map(|claim| claim.storage_class).collect::<Vec<_>>(), vec![None; 5]);
}

fn routed_pair(first: Value, second: Value) -> [Value; 2] {
    [
        with(party(1, 31001, &[(2, "192.0.2.2", 31002)]), first),
        with(party(2, 31002, &[(1, "192.0.2.1", 31001)]), second),
    ]
}

fn warned(documents: &[Value], rule: &str) -> Vec<String> {
    brief(&findings(documents)).into_iter().filter(|line| line.contains(rule)).collect()
}

#[test]
fn a_party_without_a_gateway_breaks_the_routes_to_it() {
    let [first, second] =
        routed_pair(json!({}), json!({"modules": ["python", "mysql", "clustermanager", "nodemanager"]}));
    let broken = graph(&[first.clone(), second.clone()]);
    let [problem] = &broken.problems[..] else { panic!("{:?}", broken.problems) };
    assert_eq!(states(&broken), [LinkState::Broken]);
    assert!(problem.message.starts_with("Party 2 has no gateway"));
    assert_sound(&[first, edited(second, &problem.repairs[0].edits)], 2);

    // Chart 2.0 has no rollsite, so this installs with no gateway and no routes.
    let stale = graph(&routed_pair(json!({"chartVersion": "v2.0.0"}), json!({"chartVersion": "v2.0.0"})));
    assert_eq!(stale.problems.iter().filter(|problem| problem.message.contains("does not list `osx`")).count(), 2);
}

#[test]
fn a_workload_that_the_cluster_lacks_is_a_problem_of_the_federation() {
    let mut parties = stored(&routed_pair(json!({}), json!({})));
    for (name, state) in [("rollsite", LinkState::Broken), ("mysql", LinkState::Matching)] {
        parties[1].missing = vec![name.into()];
        let graph = FederationGraph::of(&parties, &BTreeMap::new());
        assert!(
            matches!(&graph.problems[..], [only] if only.message.starts_with(&format!("Party 2 is missing `{name}`")))
        );
        assert_eq!(states(&graph), [state; 2]);
    }
}

#[test]
fn a_spec_that_cannot_be_read_is_a_broken_party() {
    let [first, second] = routed_pair(json!({}), json!({}));
    let spec =
        |party_id, is_listed| UnreadableSpec { file: "two.yaml".into(), cause: "line 3".into(), party_id, is_listed };
    let roles = |graph: &FederationGraph| graph.nodes.iter().map(|node| node.role).collect::<Vec<_>>();
    let beside_a_copy = graph(&[first.clone(), second.clone()]).with_unreadable(&[spec(Some(2), false)]);
    assert_eq!(roles(&beside_a_copy), [PartyRole::Party, PartyRole::Party, PartyRole::Broken]);
    for (graph, links) in [
        (graph(std::slice::from_ref(&first)).with_unreadable(&[spec(Some(2), false)]), 1),
        (graph(&[first.clone(), second.clone()]).with_unreadable(&[spec(Some(2), true)]), 2),
        (graph(&[first.clone(), with(second, json!({"chartName": "fat"}))]), 1),
        (graph(&[party(1, 31001, &[])]).with_unreadable(&[spec(None, false)]), 0),
    ] {
        assert_eq!(roles(&graph), [PartyRole::Party, PartyRole::Broken]);
        assert_eq!((states(&graph), graph.problems.len()), (vec![LinkState::Broken; links], 1));
    }
}

#[test]
fn connected_parties_need_versions_that_work_together() {
    for (one, other, works) in [
        ("v1.11.1", "v1.11.2", true),
        ("v1.7.0", "v1.7.1", true),
        ("v1.7.1", "v1.7.2", false),
        ("v1.8.0", "v1.9.0", false),
        ("v1.10.0", "v1.11.2", false),
    ] {
        let pair = routed_pair(json!({"chartVersion": one}), json!({"chartVersion": other}));
        assert_eq!(warned(&pair, "version.mismatch"), vec!["1 version.mismatch chartVersion"; usize::from(!works)]);
        assert_eq!(states(&graph(&pair)), [if works { LinkState::Matching } else { LinkState::Broken }; 2]);
    }
    let old = json!({"chartVersion": "v1.10.0"});
    assert_eq!(warned(&[party(1, 31001, &[]), with(party(2, 31002, &[]), old.clone())], "version.mismatch"), [""; 0]);

    let mut star =
        carry_out(&through_exchange(design("v1.11.2", Stack::Eggroll, &[7, 8])), &[], SpecFormat::File).unwrap();
    star[1] = with(star[1].clone(), old);
    assert_eq!(warned(&star, "version.mismatch"), ["1 version.mismatch chartVersion"]);

    let card = json!({"partyId": 2, "engine": "Eggroll", "version": "v1.8.0", "address": "192.0.2.2", "ports": {"rollsite": 31002}});
    let [ours, _] = routed_pair(json!({"quarterdeck.peers": [card]}), json!({}));
    assert_eq!(warned(&[ours], "version.mismatch"), ["0 version.mismatch chartVersion"]);
}

#[test]
fn two_parties_may_not_share_an_ingress_host() {
    let board = |hosts: Value| json!({"modules[5]": "fateboard", "ingress.fateboard.hosts": hosts});
    let shared = ["1 ingress-host.shared ingress.fateboard.hosts[0].name"];
    let same = routed_pair(board(json!([{"name": "a.example"}])), board(json!([{"name": "a.example"}])));
    assert_eq!(warned(&same, "host.shared"), shared);
    let fixed = edited(same[1].clone(), &graph(&same).problems[0].repairs[0].edits);
    assert_eq!(fixed.list("ingress.fateboard.hosts"), [json!({"name": "party2.a.example"})]);
    let paths = routed_pair(board(json!([{"name": "a.example"}])), board(json!([{"name": "a.example", "path": "/b"}])));
    assert_eq!(warned(&paths, "host.shared"), [""; 0]);

    let mut defaults = routed_pair(board(Value::Null), board(Value::Null));
    assert_eq!(warned(&defaults, "host.shared"), [""; 0]);
    defaults[0]["rollsite"]["partyList"][0]["partyIp"] = "192.0.2.1".into();
    assert_eq!(warned(&defaults, "host.shared"), shared);
    let fixed = edited(defaults[1].clone(), &graph(&defaults).problems[0].repairs[0].edits);
    assert_eq!(fixed.list("ingress.fateboard.hosts"), [json!({"name": "party2.fateboard.example.com"})]);
}
