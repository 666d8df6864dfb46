use qd_model::kubernetes::{CLUSTER_ROLE_BINDING, ROLE_BINDING};
use qd_model::{Availability, CellView};

use super::super::CHECK;
use super::*;
use crate::Transition;
use crate::testing::transition;

/// Each note as `POSITION LEVEL: TEXT [ROW] [ROW]`.
fn notes(transition: &Transition) -> Vec<String> {
    let row = |row: &Vec<CellView>| format!(" [{}]", row.iter().map(CellView::text).collect::<Vec<_>>().join(" | "));
    let all = (CHECK.consequences)(transition).into_iter();
    all.map(|it| {
        format!(
            "{} {:?}: {}{}",
            it.change,
            it.note.level,
            it.note.text,
            it.note.rows.iter().map(row).collect::<String>()
        )
    })
    .collect()
}

fn applying(stored: &[String], written: &[String]) -> Vec<String> {
    notes(&transition(&stored.concat(), &written.concat(), ""))
}

#[test]
fn gains_and_losses_are_net_of_other_bindings() {
    let stored = [
        role("shop/r", &["get,delete pods"]),
        binding("shop/b", "Role r", &["User ada", "ServiceAccount web"]),
        role("other", &["delete pods", "list services"]),
        binding("other", "ClusterRole other", &["Group system:serviceaccounts"]),
    ];
    assert_eq!(
        applying(&stored, &[role("shop/r", &["get pods", "list services"])]),
        [
            "0 Info: User ada gains these permissions in shop. [list | services] [User ada | RoleBinding shop/b]",
            "0 Warning: User ada loses these permissions in shop. [delete | pods] [User ada | RoleBinding shop/b]",
        ]
    );
}

#[test]
fn a_change_that_grants_the_same_is_silent() {
    let old = binding("shop/old", "Role r", &["User ada"]);
    let stored = role("shop/r", &["get,list secrets"]) + &old;
    let renamed = transition(&stored, &binding("shop/new", "Role r", &["User ada"]), &old);
    let reworded = transition(&stored, &role("shop/r", &["get secrets", "list secrets"]), "");
    assert_eq!([notes(&renamed), notes(&reworded)].concat(), [""; 0]);
    let relabelled = transition(&stored, &labelled("shop/r", "a: b", &["get,list secrets"]), "");
    assert_eq!((CHECK.reads)(&relabelled.changes[0]), []);
}

#[test]
fn grants_that_lead_to_full_control_are_dangers() {
    let rbac = "rbac.authorization.k8s.io";
    for (rule, name, start) in [
        ("* * *", "b", "Danger: User ada could do anything across the cluster, which leads to full control of it."),
        ("* * *", "shop/b", "Danger: User ada could do anything in shop, which leads to full control there."),
        ("watch secrets", "shop/b", "Danger: User ada could read Secrets in shop"),
        ("list *", "b", "Danger: User ada could read Secrets across"),
        ("delete * *", "b", "Danger: User ada could delete every resource across"),
        ("* * apps", "shop/b", "Danger: User ada could do anything to every resource in apps in shop"),
        ("* * example.org", "b", "Warning: User ada could do anything to every resource in example.org across"),
        ("create tokenreviews authentication.k8s.io", "b", "Info: User ada gains"),
        (&format!("escalate roles {rbac}"), "shop/b", "Danger: User ada could escalate roles in shop"),
        (&format!("bind clusterroles {rbac} admin"), "shop/b", "Danger: User ada could bind roles (only admin) in"),
        (&format!("* roles {rbac}"), "b", "Danger: User ada could escalate roles and bind roles across"),
        ("impersonate groups", "b", "Danger: User ada could impersonate others across"),
        ("get secrets - tls", "shop/b", "Warning: User ada could read Secrets (only tls) in shop."),
        ("* configmaps", "shop/b", "Warning: User ada could do anything to configmaps in shop."),
        ("create serviceaccounts/token", "shop/b", "Warning: User ada could create tokens"),
        ("patch pods/ephemeralcontainers", "shop/b", "Warning: User ada could add containers to running pods"),
        ("delete configmaps", "b", "Warning: User ada gains"),
        ("get secrets example.org", "b", "Info: User ada gains"),
        ("create secrets", "shop/b", "Info: User ada gains"),
    ] {
        let found = applying(&[], &[role("r", &[rule]), binding(name, "ClusterRole r", &["User ada"])]);
        assert!(found[0].starts_with(&format!("1 {start}")), "{rule}: {found:?}");
    }
    let cluster_wide_only = [role("r", &["impersonate users", "get nodes/proxy"])];
    assert_eq!(applying(&cluster_wide_only, &[binding("shop/b", "ClusterRole r", &["User ada"])]), [""; 0]);
}

#[test]
fn a_label_adds_a_role_to_an_aggregated_one_and_a_delete_takes_it_out() {
    let (holder, part) = (binding("shop/b", "ClusterRole sum", &["User ada"]), labelled("p", "in: sum", &["get pods"]));
    let rows = "these permissions in shop. [get | pods] [User ada | RoleBinding shop/b]";
    let empty = [aggregated("sum", "", "in: sum", &[]), holder.clone(), role("p", &["get pods"])];
    assert_eq!(applying(&empty, std::slice::from_ref(&part)), [format!("0 Info: User ada gains {rows}")]);
    let filled = [aggregated("sum", "", "in: sum", &["get pods"]), holder, part.clone()];
    let lost = [format!("0 Warning: User ada loses {rows}")];
    assert_eq!(applying(&filled, &[role("p", &["get pods"])]), lost);
    assert_eq!(notes(&transition(&filled.concat(), "", &part)), lost);
    assert_eq!(
        applying(&filled, &[aggregated("sum", "", "in: sum", &["get pods", "get nodes"])]),
        [
            "0 Warning: This role is aggregated, so the cluster replaces these rules with those of the roles that it selects. [get on nodes]"
        ]
    );
}

#[test]
fn narrowing_a_wildcard_says_that_a_part_is_kept() {
    let stored = [role("shop/r", &["* services"]), binding("shop/b", "Role r", &["User ada"])];
    let [loss] = &applying(&stored, &[role("shop/r", &["get services"])])[..] else { panic!() };
    assert!(loss.contains("in shop, except for the part that is still granted. [every verb | services]"), "{loss}");
}

#[test]
fn a_folder_without_the_built_in_roles_still_knows_their_danger() {
    let offline = |written: String| notes(&Transition { live: false, ..transition("", &written, "") }).remove(0);
    let given = |role: &str| binding("shop/b", &format!("ClusterRole {role}"), &["User ada"]);
    assert!(offline(given("cluster-admin")).starts_with("0 Danger: User ada gets ClusterRole cluster-admin in shop."));
    assert!(offline(given("view")).starts_with("0 Unchecked: User ada gets ClusterRole view in shop."));
    let part = labelled("p", "rbac.authorization.k8s.io/aggregate-to-view: 'true'", &["get secrets"]);
    assert!(offline(part).starts_with("0 Danger: Whoever holds the built-in role view could read Secrets"));
    assert!(applying(&[], &[given("viewer")])[0].starts_with("0 Warning: ClusterRole viewer does not exist"));
}

#[test]
fn a_role_that_nobody_holds_is_mentioned_only_if_it_is_dangerous() {
    assert_eq!(applying(&[], &[role("r", &["delete pods"])]), [""; 0]);
    let found = applying(&[], &[role("r", &["list secrets"])]);
    assert!(found[0].starts_with("0 Warning: Nobody holds this role yet. Whoever is given it could read Secrets."));
}

#[test]
fn unread_lists_are_owned_up_to() {
    let stored = role("shop/r", &["get pods"]) + &binding("shop/b", "Role r", &["User ada"]);
    let without = |kind| {
        let mut change = transition(&stored, &role("shop/r", &["get,list pods"]), "");
        [change.before, change.after] =
            [&change.before, &change.after].map(|it| it.marked(kind, Availability::Forbidden));
        notes(&change).pop().unwrap()
    };
    assert_eq!(
        without(ROLE_BINDING),
        "0 Unchecked: Who gains or loses access is not known: you may not list role bindings."
    );
    assert!(
        without(CLUSTER_ROLE_BINDING).starts_with("0 Unchecked: Whether other bindings grant the same is not known")
    );
}

#[test]
fn a_thousand_bindings_make_one_short_note() {
    let bindings = (0..1000).map(|at| binding(&format!("team-{at}/b"), "ClusterRole r", &["ServiceAccount web"]));
    let stored: Vec<_> = bindings.chain([role("r", &["get pods"])]).collect();
    let [note] = &applying(&stored, &[role("r", &["get,list pods"])])[..] else { panic!() };
    assert!(
        note.starts_with("0 Info: 1000 subjects gain these permissions in 1000 namespaces. [list | pods]"),
        "{note}"
    );
    assert!(note.ends_with("[and 993 more]"), "{note}");
}
