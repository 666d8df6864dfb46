//! What a NetworkPolicy means, one question at a time.

use qd_model::Availability;
use qd_model::kubernetes::{NAMESPACE, NETWORK_POLICY};

use super::*;
use crate::reach::Reachability::{self, *};
use crate::reach::{QuestionError, ReachAnswer, ReachQuestion, ask};

fn asked(snapshot: &Snapshot, words: &str) -> Result<ReachAnswer, QuestionError> {
    let mut words = words.split(' ').map(str::to_owned);
    let [from, to, port] = [(); 3].map(|()| words.next().unwrap_or_default());
    ask(snapshot, &ReachQuestion { from, to, port, namespace: "shop".to_owned() })
}

#[track_caller]
fn check(snapshot: &Snapshot, cases: &[(&str, Reachability)]) {
    for (words, expected) in cases {
        let answer = asked(snapshot, words).unwrap();
        assert_eq!(answer.verdict, *expected, "{words}: {:#?}", answer.because());
    }
}

fn under(spec: &str) -> Snapshot {
    snapshot(&(estate() + &policy("shop", "one", spec)))
}

#[test]
fn both_ends_must_allow_a_connection() {
    let out = policy("shop", "out", "{policyTypes: [Egress], egress: [{ports: [{port: 80, endPort: 90}]}]}");
    let into = policy("ops", "in", "{ingress: [{ports: [{port: 85, endPort: 95}, {protocol: SCTP}]}]}");
    let snapshot = snapshot(&(estate() + &out + &into));
    check(&snapshot, &[("web ops/probe 90", Allowed), ("web ops/probe 84", Blocked), ("web ops/probe 91", Blocked)]);
    check(&snapshot, &[("web ops/probe 85/UDP", Blocked), ("192.0.2.1 ops/probe 7/SCTP", Allowed)]);
    assert_eq!(asked(&snapshot, "web ops/probe").unwrap().headline, "shop/web can reach ops/probe on TCP 85–90.");
    assert_eq!(
        asked(&snapshot, "web ops/probe 84").unwrap().because(),
        [
            "Egress rule 1 of shop/out allows TCP 80–90 to anywhere.",
            "Ingress rule 1 of ops/in allows only TCP 85–95, all SCTP ports from anywhere.",
            "This assumes a network plugin that enforces network policies."
        ]
    );
}

#[test]
fn selectors_in_one_peer_must_both_hold_and_in_two_peers_either() {
    let (ops, web) = ("namespaceSelector: {matchLabels: {team: ops}}", "podSelector: {matchLabels: {app: web}}");
    check(
        &under(&format!("{{ingress: [{{from: [{{{ops}, {web}}}]}}]}}")),
        &[("web db 1", Blocked), ("ops/probe db 1", Blocked)],
    );
    check(
        &under(&format!("{{ingress: [{{from: [{{{ops}}}, {{{web}}}]}}]}}")),
        &[("web db 1", Allowed), ("ops/probe db 1", Allowed), ("db web 1", Blocked), ("192.0.2.1 db 1", Blocked)],
    );
}

#[test]
fn a_namespace_has_its_name_as_a_label_even_without_an_object() {
    let from = |labels| format!("{{ingress: [{{from: [{{namespaceSelector: {{matchLabels: {labels}}}}}]}}]}}");
    let with = |labels| snapshot(&(estate() + &deployment("lab", "x") + &policy("shop", "one", &from(labels))));
    check(&with("{kubernetes.io/metadata.name: lab}"), &[("lab/x db 1", Allowed), ("ops/probe db 1", Blocked)]);
    check(&with("{team: ops}"), &[("lab/x db 1", ProbablyBlocked), ("web db 1", Blocked)]);
    check(&with("{team: ops}").marked(NAMESPACE, Availability::Forbidden), &[("lab/x db 1", Unknown)]);
}

#[test]
fn a_block_takes_in_its_own_family_less_its_exceptions() {
    let snapshot = under(
        "{egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [192.0.2.0/25]}},
            {ipBlock: {cidr: '2001:db8::/32', except: ['2001:db8:1::/48']}}]}]}",
    );
    check(&snapshot, &[("web 192.0.2.127 1", Blocked), ("web 192.0.2.128 1", Allowed), ("web 2001:db8::1 1", Allowed)]);
    check(&snapshot, &[("web 2001:db8:1::1 1", Blocked), ("web 2001:db9::1 1", Blocked)]);
}

#[test]
fn a_named_port_is_the_destinations_own() {
    let other = pod("ops", "other", "{}", "spec: {containers: [{ports: [{name: http, containerPort: 80}]}]}");
    let snapshot = snapshot(&(estate() + &other + &policy("shop", "one", "{egress: [{ports: [{port: http}]}]}")));
    check(
        &snapshot,
        &[("web ops/probe 8080", Allowed), ("web ops/other 8080", Blocked), ("web ops/other 80", Allowed)],
    );
    check(&snapshot, &[("web ops/probe 8080/UDP", Blocked), ("web 192.0.2.1 8080", Blocked)]);
}

#[test]
fn what_depends_on_the_plugin_is_not_certain() {
    let pods = pod("ops", "near", "{}", "status: {podIP: 10.1.0.5, podIPs: [{ip: 10.1.0.5}, {ip: 'fd00::5'}]}")
        + &pod("ops", "far", "{}", "status: {podIP: 10.2.0.5}")
        + &pod("shop", "agent", "{}", "spec: {hostNetwork: true}\nstatus: {podIP: 172.16.0.1}");
    let spec = "{ingress: [{from: [{ipBlock: {cidr: 10.1.0.0/16}}, {podSelector: {}}]}]}";
    let snapshot = snapshot(&(estate() + &pods + &policy("shop", "one", spec)));
    check(
        &snapshot,
        &[("ops/near db 1", ProbablyBlocked), ("ops/far db 1", Blocked), ("fd00::5 db 1", ProbablyBlocked)],
    );
    check(
        &snapshot,
        &[("agent db 1", ProbablyBlocked), ("ops/far agent 1", ProbablyAllowed), ("web agent 1", Allowed)],
    );
    assert!(asked(&snapshot, "ops/near db 1").unwrap().because()[1].ends_with("depends on the network plugin."));
}

#[test]
fn a_pod_reaches_itself_but_not_its_replicas() {
    let snapshot = snapshot(&(estate() + &pod("shop", "solo", "{}", "") + &policy("shop", "deny", "{}")));
    check(&snapshot, &[("solo solo 1", Allowed), ("web web 1", Blocked)]);
}

#[test]
fn a_misshapen_policy_leaves_unknown_only_what_it_could_change() {
    let flawed = policy("shop", "bad", "{podSelector: {matchLabels: {app: db}}, ingress: [{from: {podSelector: {}}}]}");
    check(&snapshot(&(estate() + &flawed)), &[("web db 80", Unknown), ("ops/probe web 80", Allowed)]);
    let sound = policy("shop", "good", "{ingress: [{ports: [{port: 80}]}]}");
    check(&snapshot(&(estate() + &flawed + &sound)), &[("web db 80", Allowed), ("web db 81", Unknown)]);
}

#[test]
fn policies_that_were_not_read_or_are_not_modelled_take_away_certainty() {
    let mut confined = under("{}").marked(NETWORK_POLICY, Availability::Partial);
    confined.set_namespaces(NETWORK_POLICY.into(), vec!["shop".to_owned()]);
    check(&confined, &[("web db 1", Blocked), ("web ops/probe 1", Unknown), ("ops/probe web 1", Blocked)]);

    let cilium = "---\napiVersion: cilium.io/v2\nkind: CiliumNetworkPolicy\nmetadata: {name: a, namespace: shop}\n";
    let answer = asked(&snapshot(&(estate() + cilium)), "web db 1").unwrap();
    assert_eq!(answer.verdict, ProbablyAllowed);
    assert!(answer.because()[2].ends_with("may allow or deny more. CiliumNetworkPolicy (cilium.io): 1."));
}

#[test]
fn a_workload_stands_for_its_pods_as_they_are_labelled() {
    let owned = |name, role| {
        let owner = "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: db-5f, controller: true}]";
        pod("shop", name, &format!("{{app: db, role: {role}, pod-template-hash: 5f}}, {owner}"), "")
    };
    let pods = owned("db-5f-a", "primary") + &owned("db-5f-b", "standby") + &owned("db-5f-c", "standby");
    let snapshot =
        snapshot(&(estate() + &pods + &policy("shop", "one", "{podSelector: {matchLabels: {role: standby}}}")));
    let titles: Vec<_> = asked(&snapshot, "web db 1").unwrap().routes.into_iter().map(|route| route.title).collect();
    assert_eq!(titles, ["shop/web to shop/db (role=primary): TCP 1", "shop/web to shop/db (role=standby): blocked"]);
    check(&snapshot, &[("web db 1", Partly), ("web db-5f-a 1", Allowed)]);
}

#[test]
fn an_address_is_taken_for_an_outside_one_only_when_all_pods_are_in_sight() {
    let whole = under("{ingress: [{from: [{podSelector: {}}]}]}");
    let loading = whole.marked(qd_model::kubernetes::POD, Availability::Loading);
    check(&whole, &[("10.1.0.5 db 80", Blocked)]);
    check(&loading, &[("10.1.0.5 db 80", ProbablyBlocked)]);
    assert_eq!(asked(&whole, "10.1.0.5 10.1.0.6").unwrap_err(), QuestionError::NoPod);
    assert_eq!(
        asked(&loading, "10.1.0.5 10.1.0.6").unwrap_err().to_string(),
        "Whether a pod with the address 10.1.0.5 or 10.1.0.6 exists is not known: pods are still loading."
    );
}
