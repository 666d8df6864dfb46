use qd_model::Availability;
use qd_model::kubernetes::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, RoleSubject};

use super::super::{AccessGrants, abilities, holders, who_can};
use super::*;

const WEB: &str = "system:serviceaccount:shop:web";

fn names(grants: &AccessGrants) -> Vec<&str> {
    grants.shown.iter().map(|grant| grant.who.text()).collect()
}

#[test]
fn rules_match_as_the_authorizer_matches_them() {
    for (rule, asked, allowed) in [
        ("get pods", "get pods", true),
        ("get pods", "get po web", true),
        ("get pods", "list pods", false),
        ("get pods", "get pods/log", false),
        ("get pods", "get pods.metrics.k8s.io", false),
        ("get pods", "* pods", false),
        ("* *", "create pods/exec", true),
        ("* *", "get deploy", false),
        ("* * *", "* *", true),
        ("* * *", "get /healthz", false),
        ("get pods/*", "get pods/log", false),
        ("get */*", "get pods/log", false),
        ("patch */scale apps", "patch deployments.apps/scale", true),
        ("patch */scale apps", "patch deployments.apps", false),
        ("get,list secrets - tls", "get secrets tls", true),
        ("get,list secrets - tls", "list secrets", false),
        ("get secrets - *", "get secrets tls", false),
        ("get /healthz", "get /healthz/etcd", false),
        ("get /healthz/*", "get /healthz/etcd", true),
        ("get /healthz/*", "get /healthz", false),
    ] {
        let folder = snapshot(&[role("r", &[rule]), binding("b", "ClusterRole r", &["User ada"])]);
        assert_eq!(ask(&folder, "ada", asked).allowed, allowed, "{rule}: {asked}");
    }
}

#[test]
fn a_role_binding_grants_only_what_is_in_its_namespace() {
    let folder = snapshot(&[role("all", &["* * *", "get /*"]), binding("shop/b", "ClusterRole all", &["User ada"])]);
    let allowed = ["get pods @shop", "get namespaces shop", "bind clusterroles.rbac.authorization.k8s.io view @shop"];
    let refused =
        ["get pods", "get pods @bank", "get nodes @shop", "list ns @shop", "get ns bank @shop", "get /x @shop"];
    assert_eq!(allowed.map(|asked| ask(&folder, "ada", asked).allowed), [true; 3]);
    assert_eq!(refused.map(|asked| ask(&folder, "ada", asked).allowed), [false; 6]);
}

#[test]
fn subjects_and_implied_groups_are_those_of_impersonation() {
    for (subject, user, groups, allowed) in [
        ("ServiceAccount web", WEB, &[][..], true),
        ("ServiceAccount web bank", WEB, &[], false),
        ("User system:serviceaccount:shop:web", WEB, &[], true),
        ("User web", WEB, &[], false),
        ("User *", "ada", &[], false),
        ("Group ada", "ada", &[], false),
        ("Group system:serviceaccounts:shop", WEB, &[], true),
        ("Group system:serviceaccounts", WEB, &["on-call"], false),
        ("Group system:authenticated", "ada", &["on-call"], true),
        ("Group system:authenticated", "ada", &["system:unauthenticated"], false),
        ("Group system:authenticated", "system:anonymous", &[], false),
        ("Group system:unauthenticated", "system:anonymous", &[], true),
        ("User grace", "ada", &["system:masters"], true),
    ] {
        let folder = snapshot(&[role("shop/r", &["get pods"]), binding("shop/b", "Role r", &[subject])]);
        let identity = Identity::impersonating(user, &groups.iter().map(|it| it.to_string()).collect::<Vec<_>>());
        let answer = can(&Rbac::new(&folder, false), &identity, &request("get pods @shop"));
        assert_eq!(answer.allowed, allowed, "{subject}: {user} {groups:?}");
    }
}

#[test]
fn aggregation_goes_through_cycles_and_names_the_source() {
    let folder = snapshot(&[
        aggregated("outer", "in: inner", "in: outer", &[]),
        aggregated("inner", "in: outer", "in: inner", &[]),
        labelled("logs", "in: inner", &["get pods/log"]),
        binding("shop/b", "ClusterRole outer", &["Group system:authenticated"]),
    ]);
    let because = "RoleBinding shop/b gives Group system:authenticated (everyone who can log in) the ClusterRole outer, \
                   which allows get on pods/log, aggregated from ClusterRole logs.";
    assert_eq!(ask(&folder, "ada", "get pods/log @shop").because, [because]);
    let rbac = Rbac::new(&folder, false);
    assert_eq!(holders(&rbac, "", "logs").grants.shown[0].role.text(), "ClusterRole outer");
    // A server goes by the rules that the role lists, and no controller has written any.
    assert_eq!(who_can(&Rbac::new(&folder, true), &request("get pods/log @shop")).allowed.subjects, 0);
}

#[test]
fn an_aggregated_role_keeps_its_own_rules_only_until_it_selects_some() {
    let alone = [aggregated("sum", "", "in: sum", &["get secrets"]), binding("b", "ClusterRole sum", &["User ada"])];
    assert!(ask(&snapshot(&alone), "ada", "get secrets").allowed);
    let filled = alone.concat() + &labelled("part", "in: sum", &["get pods"]);
    let answer = |yaml: String| ask(&snapshot(&[yaml]), "ada", "get secrets");
    let (written, saved) = (answer(filled.clone()), answer(filled.replace("{name: sum,", "{name: sum, uid: u,")));
    assert_eq!([(written.allowed, written.known), (saved.allowed, saved.known)], [(false, true), (false, false)]);
}

#[test]
fn a_missing_role_leaves_a_no_unknown_in_a_folder_and_not_in_a_cluster() {
    let stored = snapshot(&[binding("shop/b", "ClusterRole view", &["User ada"])]);
    let offline = ask(&stored, "ada", "get pods @shop");
    assert_eq!((offline.allowed, offline.known), (false, false));
    assert_eq!(
        offline.because[1],
        "What ClusterRole view allows is not known: it is not in this folder. \
         RoleBinding shop/b gives ClusterRole view to User ada."
    );
    assert!(ask(&stored, "grace", "get pods @shop").known && ask(&stored, "ada", "get pods @bank").known);
    let live = can(&Rbac::new(&stored, true), &Identity::impersonating("ada", &[]), &request("get pods @shop"));
    assert!(live.known);
    assert_eq!(live.because[1], "RoleBinding shop/b refers to ClusterRole view, which does not exist.");
}

#[test]
fn an_unread_list_leaves_only_a_no_unknown() {
    let stored = snapshot(&[role("shop/r", &["get pods"]), binding("shop/b", "Role r", &["User ada"])]);
    assert!(ask(&stored.marked(CLUSTER_ROLE, Availability::Forbidden), "ada", "list pods @shop").known);
    let confined = stored.marked(CLUSTER_ROLE_BINDING, Availability::Forbidden);
    let [yes, no] = ["get pods @shop", "list pods @shop"].map(|asked| ask(&confined, "ada", asked));
    assert_eq!([(yes.allowed, yes.known), (no.allowed, no.known)], [(true, true), (false, false)]);
    assert_eq!(no.because[1], "What else is granted is not known: you may not list cluster role bindings.");
    assert!(!who_can(&Rbac::new(&confined, true), &request("get pods @shop")).complete);
}

#[test]
fn who_can_sets_apart_those_limited_to_namespaces_or_names() {
    let folder = snapshot(&[
        role("all", &["get secrets"]),
        role("one", &["get secrets - tls"]),
        binding("all", "ClusterRole all", &["User ada"]),
        binding("one", "ClusterRole one", &["User grace"]),
        binding("shop/all", "ClusterRole all", &["User ada", "ServiceAccount web"]),
    ]);
    let rbac = Rbac::new(&folder, false);
    let [anywhere, one] = ["get secrets", "get secrets tls @bank"].map(|asked| who_can(&rbac, &request(asked)));
    assert_eq!(names(&anywhere.allowed), ["User ada"]);
    assert_eq!(names(&anywhere.limited), ["User grace", "ServiceAccount shop/web"]);
    assert_eq!((names(&one.allowed), one.limited.subjects), (vec!["User ada", "User grace"], 0));
    assert_eq!(one.request, "get secrets named tls in bank");
}

#[test]
fn abilities_count_wildcards_and_groups_in_each_row() {
    let folder = snapshot(&[
        role("lister", &["list *"]),
        binding("lister", "ClusterRole lister", &["Group system:serviceaccounts"]),
        role("deployer", &["get,delete pods,nodes"]),
        binding("shop/deployer", "ClusterRole deployer", &["ServiceAccount web"]),
    ]);
    let found = abilities(&Rbac::new(&folder, false), &RoleSubject::user(WEB), "");
    let [everywhere, shop] = &found.scopes[..] else { panic!("{found:?}") };
    assert_eq!((&*everywhere.rows[0].resource, &*everywhere.risks[0].action), ("every core resource", "read Secrets"));
    let [pods] = &shop.rows[..] else { panic!("{shop:?}") };
    assert_eq!(pods.allowed, [true, true, false, false, false, false, true, false]);
    let bindings: Vec<_> = pods.grants.iter().map(|at| shop.grants[*at as usize].binding.text()).collect();
    assert_eq!(bindings, ["RoleBinding shop/deployer", "ClusterRoleBinding lister"]);
}

#[test]
fn what_every_account_has_by_default_is_set_apart_unless_it_is_a_risk() {
    let given = binding("basics", "ClusterRole basics", &["Group system:authenticated"])
        .replace("labels: {}", "labels: {kubernetes.io/bootstrapping: rbac-defaults}");
    let placed = |rule| {
        let stored = snapshot(&[role("basics", &[rule]), given.clone()]);
        let found = abilities(&Rbac::new(&stored, true), &RoleSubject::user(WEB), "");
        (found.scopes.len(), found.defaults.is_some())
    };
    assert_eq!([placed("get /healthz"), placed("get secrets")], [(0, true), (1, false)]);
}
