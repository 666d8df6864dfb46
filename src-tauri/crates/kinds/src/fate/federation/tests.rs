//! Federations: their graph, findings and designer.

use std::collections::{BTreeMap, BTreeSet};

use qd_manifest::Json;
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
    let expected = ["chart.", "persistence.off", "password.default", "osx.limits"];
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
                storage_class: "fast".into(),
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
    let clusters = carry_out(&design("v1.8.0", Stack::Eggroll, &[7, 8]), &[], format.clone()).unwrap();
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
