use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use qd_model::kubernetes::RoleSubject;

use super::super::aggregation::Aggregation;
use super::super::difference::{Changed, differences};
use super::super::who_can;
use super::*;
use crate::testing::transition;

const USERS: [&str; 2] = ["ada", "system:serviceaccount:shop:web"];
const ASKED: [&str; 5] = ["get pods", "delete pods", "get pods/log", "get secrets", "get secrets tls"];

/// One of six objects, in one of its forms.
fn object(slot: usize) -> BoxedStrategy<String> {
    let rules = vec!["get pods", "* pods", "get *", "get */log", "get secrets - tls", "delete pods,secrets"];
    let subjects =
        vec!["User ada", "ServiceAccount web shop", "Group system:serviceaccounts", "Group system:authenticated"];
    let (labels, roles) =
        (select(vec!["", "in: sum"]), select(vec!["ClusterRole a", "ClusterRole b", "ClusterRole sum"]));
    match ["a", "b", "sum", "everywhere", "shop/one", "shop/two"][slot] {
        name @ ("a" | "b") => {
            (labels, subsequence(rules, 0..3)).prop_map(move |(labels, rules)| labelled(name, labels, &rules)).boxed()
        }
        "sum" => select(vec!["in: sum", "in: none"]).prop_map(|selects| aggregated("sum", "", selects, &[])).boxed(),
        name => (roles, subsequence(subjects, 0..3))
            .prop_map(move |(role, subjects)| binding(name, role, &subjects))
            .boxed(),
    }
}

fn requests() -> impl Iterator<Item = Request> {
    ASKED.into_iter().flat_map(|asked| [request(asked), request(&format!("{asked} @shop"))])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn who_can_lists_just_those_who_can(stored in [0, 1, 2, 3, 4, 5].map(object)) {
        let stored = snapshot(&stored);
        let rbac = Rbac::new(&stored, false);
        for request in requests() {
            let listed = who_can(&rbac, &request).allowed.shown;
            for identity in USERS.map(|user| Identity::impersonating(user, &[])) {
                let is_listed = listed.iter().any(|grant| identity.0.contains(&grant.subject));
                prop_assert_eq!(is_listed, can(&rbac, &identity, &request).allowed);
            }
        }
    }

    #[test]
    fn every_answer_that_a_change_turns_is_among_its_differences(
        stored in [0, 1, 2, 3, 4, 5].map(object),
        written in [0, 1, 2, 3, 4, 5].map(|slot| prop::option::weighted(0.3, object(slot))),
    ) {
        let change = transition(&stored.concat(), &written.into_iter().flatten().collect::<String>(), "");
        let changed: Changed = change.changes.iter().zip(0..).map(|(it, at)| ((&*it.kind, &*it.namespace, &*it.name), at)).collect();
        let computed = Aggregation::Computed { was_filled: &|_| false };
        let [before, after] = [&change.before, &change.after].map(|side| Rbac::with(side, true, computed));
        for (own, other) in [(&before, &after), (&after, &before)] {
            let found = differences(own, other, &changed);
            for (request, user) in requests().flat_map(|request| USERS.map(|user| (request.clone(), user))) {
                let identity = Identity::of(&RoleSubject::user(user));
                let is_reported = found.iter().any(|difference| {
                    let mut holders = difference.holders.iter();
                    holders.any(|(subject, binding)| identity.0.contains(subject) && ["", &request.namespace].contains(&binding.namespace))
                        && difference.permissions.iter().any(|permission| permission.includes(&request.permission()))
                });
                let [here, there] = [own, other].map(|side| can(side, &identity, &request).allowed);
                prop_assert!(if is_reported { here } else { !here || there }, "{user}: {request:?}");
            }
        }
    }
}
