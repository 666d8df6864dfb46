//! Tests of routes: which parties can run one, what it speaks for, and when it stops counting.

use std::collections::BTreeSet;

use qd_model::{Reference, timestamp};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::graph::{FederationGraph, LinkState, PartyNode, PartyRole, StoredParty};

/// Two parties whose routes lead to each other, directly or through an exchange.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PartyPair {
    /// The ids of their nodes, the lower party id first.
    pub nodes: [String; 2],
    /// The positions of the links that a job between them uses.
    #[serde(skip)]
    links: BTreeSet<usize>,
    pub test: Option<RouteTestView>,
    /// What a test of them is a test of.
    #[serde(skip)]
    pub setup: Vec<String>,
}

/// The latest test between two parties, as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RouteTest {
    pub nodes: [String; 2],
    pub setup: Vec<String>,
    pub outcome: TestOutcome,
    /// When it ended, or else began, in seconds since 1970.
    pub time: i64,
    pub job: Option<Reference>,
}

/// How a test stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum TestOutcome {
    Running,
    Passed {
        seconds: Option<u32>,
    },
    Failed {
        cause: String,
    },
    /// It says nothing of the route.
    Inconclusive {
        cause: String,
    },
    /// The route or one of its parties has changed since.
    Outdated,
}

/// A test as the window shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct RouteTestView {
    pub outcome: TestOutcome,
    pub time: String,
    pub job: Option<Reference>,
}

impl PartyPair {
    /// The pairs of a graph. `revision` tells one installation of a stored party from the next.
    pub fn all(graph: &FederationGraph, stored: &[StoredParty], revision: impl Fn(&Reference) -> String) -> Vec<Self> {
        let mut parties: Vec<_> =
            graph.nodes.iter().filter(|node| !is_relay(node) && node.party_id.is_some()).collect();
        parties.sort_by_key(|node| node.party_id);
        let pairs =
            parties.iter().enumerate().flat_map(|(at, one)| parties[at + 1..].iter().map(move |other| (*one, *other)));
        let pair = |(one, other): (&PartyNode, &PartyNode)| {
            let links = BTreeSet::from_iter([way(graph, one, other), way(graph, other, one)].concat());
            let on_the_way = links.iter().flat_map(|at| [&graph.links[*at].from, &graph.links[*at].to]);
            let ids: BTreeSet<_> = on_the_way.chain([&one.id, &other.id]).collect();
            let describe = |node: &PartyNode| {
                let spec = stored.iter().find(|it| Some(&it.reference) == node.reference.as_ref());
                let known = spec.map(|spec| format!("{} {}", revision(&spec.reference), wiring(spec)));
                format!("{} {} {} {}", node.id, node.version, node.engine, known.unwrap_or_default())
            };
            let mut setup: Vec<_> = graph.nodes.iter().filter(|node| ids.contains(&node.id)).map(describe).collect();
            setup.sort();
            let nodes = [one.id.clone(), other.id.clone()];
            (!links.is_empty() && one.party_id != other.party_id).then_some(Self { nodes, links, test: None, setup })
        };
        pairs.filter_map(pair).collect()
    }
}

fn is_relay(node: &PartyNode) -> bool {
    node.role == PartyRole::Exchange || node.role == PartyRole::Unknown && node.party_id.is_none()
}

/// The links by which one party's traffic goes to another. An exchange is used only where there is no direct route.
fn way(graph: &FederationGraph, from: &PartyNode, to: &PartyNode) -> Vec<usize> {
    let link =
        |from: &PartyNode, to: &PartyNode| graph.links.iter().position(|it| it.from == from.id && it.to == to.id);
    let relayed = || {
        graph.nodes.iter().filter(|node| is_relay(node)).find_map(|relay| {
            let (first, second) = (link(from, relay)?, link(relay, to));
            second.or_else(|| link(to, relay)).map(|_| [first].into_iter().chain(second).collect())
        })
    };
    link(from, to).map(|direct| vec![direct]).or_else(relayed).unwrap_or_default()
}

/// What a spec says of how its party is reached and reaches others.
fn wiring(StoredParty { party, .. }: &StoredParty) -> String {
    let routes =
        party.routes.iter().map(|it| format!("{} {} {}", it.block, it.party_id().unwrap_or_default(), it.endpoint()));
    let services = party.exposures.iter().map(|exposure| {
        let ports = exposure.node_ports.iter().map(|(_, field)| field.text());
        format!("{} {:?} {}", exposure.block, exposure.service_type, Vec::from_iter(ports).join(" "))
    });
    let own = format!(
        "{}/{} {} {}",
        party.namespace,
        party.name,
        party.party_id.unwrap_or_default(),
        party.cluster.peering.address
    );
    Vec::from_iter([own].into_iter().chain(routes).chain(services)).join("; ")
}

/// Gives each pair its test, and each link the state that the tests which still count give it.
pub fn mark_tested(graph: &mut FederationGraph, pairs: &mut [PartyPair], tests: &[RouteTest]) {
    for pair in pairs.iter_mut() {
        pair.test = tests.iter().find(|test| test.nodes == pair.nodes).map(|test| RouteTestView {
            outcome: if test.setup == pair.setup { test.outcome.clone() } else { TestOutcome::Outdated },
            time: timestamp(test.time),
            job: test.job.clone(),
        });
    }
    // A fault in the specs stays in sight, whatever a test says.
    let sound = |state: LinkState| matches!(state, LinkState::Matching | LinkState::Unverified);
    for (at, link) in graph.links.iter_mut().enumerate().filter(|(_, link)| sound(link.state)) {
        let outcomes = || {
            pairs.iter().filter(|pair| pair.links.contains(&at)).filter_map(|pair| Some(&pair.test.as_ref()?.outcome))
        };
        if outcomes().any(|outcome| matches!(outcome, TestOutcome::Failed { .. })) {
            link.state = LinkState::TestFailed;
        } else if outcomes().any(|outcome| matches!(outcome, TestOutcome::Passed { .. })) {
            link.state = LinkState::Tested;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use qd_model::{Cell, Object};
    use serde_json::{Value, json};

    use super::*;
    use crate::fate::Party;
    use crate::fate::testing::*;
    use crate::registry;

    const PASSED: TestOutcome = TestOutcome::Passed { seconds: Some(9) };

    fn drawn(documents: &[Value], revision: &str) -> (FederationGraph, Vec<PartyPair>) {
        let place = |object: Object| StoredParty {
            party: Party::of(&registry::entry(&object)).unwrap(),
            reference: Reference { connection: "here".into(), kind: object.kind, key: object.key },
            modules: Cell::Empty,
            missing: Vec::new(),
        };
        let stored: Vec<_> = objects(documents).into_iter().map(place).collect();
        let graph = FederationGraph::of(&stored, &BTreeMap::new());
        let pairs = PartyPair::all(&graph, &stored, |_| revision.to_owned());
        (graph, pairs)
    }

    /// The links' states and the first pair's outcome, where that pair was tested on `then`.
    fn marked(then: &[Value], outcome: TestOutcome, now: &[Value], revision: &str) -> (Vec<LinkState>, TestOutcome) {
        let PartyPair { nodes, setup, .. } = drawn(then, "first").1.remove(0);
        let (mut graph, mut pairs) = drawn(now, revision);
        mark_tested(&mut graph, &mut pairs, &[RouteTest { nodes, setup, outcome, time: 0, job: None }]);
        (graph.links.iter().map(|link| link.state).collect(), pairs.remove(0).test.unwrap().outcome)
    }

    fn two() -> Vec<Value> {
        vec![party(1, 31001, &[(2, "192.0.2.2", 31002)]), party(2, 31002, &[(1, "192.0.2.1", 31001)])]
    }

    #[test]
    fn only_a_test_that_ended_marks_both_directions() {
        let cause = || "no answer".to_owned();
        let cases = [
            (PASSED, LinkState::Tested),
            (TestOutcome::Failed { cause: cause() }, LinkState::TestFailed),
            (TestOutcome::Inconclusive { cause: cause() }, LinkState::Matching),
            (TestOutcome::Running, LinkState::Matching),
        ];
        for (outcome, state) in cases {
            assert_eq!(marked(&two(), outcome.clone(), &two(), "first"), (vec![state; 2], outcome));
        }
    }

    #[test]
    fn a_test_stops_counting_once_its_route_or_a_party_changes() {
        let outdated = (vec![LinkState::Matching; 2], TestOutcome::Outdated);
        assert_eq!(marked(&two(), PASSED, &two(), "second"), outdated);
        let changes = [
            json!({"rollsite.partyList[0].partyIp": "192.0.2.7"}),
            json!({"chartVersion": "v1.11.1"}),
            json!({"python": {"type": "NodePort", "httpNodePort": 31500, "grpcNodePort": 31501}}),
        ];
        for change in changes {
            assert_eq!(marked(&two(), PASSED, &[two().remove(0), with(two().remove(1), change)], "first"), outdated);
        }
    }

    #[test]
    fn a_passed_test_verifies_an_unknown_party_but_hides_no_fault() {
        let alone = [party(1, 31001, &[(2, "192.0.2.2", 31002)])];
        assert_eq!(marked(&alone, PASSED, &alone, "first").0, [LinkState::Tested]);
        let wrong_port = [party(1, 31001, &[(2, "192.0.2.2", 9370)]), two().remove(1)];
        assert_eq!(marked(&wrong_port, PASSED, &wrong_port, "first").0, [LinkState::Broken, LinkState::Tested]);
    }

    #[test]
    fn through_an_exchange_a_test_marks_the_links_of_its_two_parties_only() {
        let relayed = json!({"rollsite.exchange": {"ip": "192.0.2.9", "port": 31009}});
        let mut all = Vec::from([1, 2, 3].map(|id| with(party(id, 31000 + id as u16, &[]), relayed.clone())));
        let routes = [(1, "192.0.2.1", 31001), (2, "192.0.2.2", 31002), (3, "192.0.2.3", 31003)];
        all.push(with(party(9, 31009, &routes), json!({"chartName": "fate-exchange", "modules": ["rollsite"]})));
        assert_eq!(drawn(&all, "first").1.len(), 3);
        let [tested, matching] = [LinkState::Tested, LinkState::Matching];
        assert_eq!(marked(&all, PASSED, &all, "first").0, [tested, tested, matching, tested, tested, matching]);
    }
}
