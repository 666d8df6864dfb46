//! What Review says of a change.

use qd_model::kubernetes::POD;
use qd_model::{Availability, CellView};

use super::*;
use crate::Transition;
use crate::reach::CHECK;
use crate::testing::transition;

const ASSUMPTION: &str = "Info: This assumes a network plugin that enforces network policies.";
const DENY_ALL: &str = "{policyTypes: [Ingress, Egress]}";
const DB_FROM_WEB: &str =
    "{podSelector: {matchLabels: {app: db}}, ingress: [{from: [{podSelector: {matchLabels: {app: web}}}]}]}";

/// Each note, followed by its rows.
fn said(change: &Transition) -> Vec<String> {
    let lines = (CHECK.consequences)(change).into_iter().flat_map(|it| {
        let rows = it.note.rows.iter().map(|row| row.iter().map(CellView::text).collect::<Vec<_>>().join(": "));
        [format!("{:?}: {}", it.note.level, it.note.text)].into_iter().chain(rows).collect::<Vec<_>>()
    });
    lines.collect()
}

fn coredns() -> String {
    deployment("kube-system", "coredns").replace("app: coredns", "k8s-app: kube-dns")
}

/// The Service `web`, whose ports from 80 on lead to these targets.
fn service(targets: &str) -> String {
    let ports: Vec<_> =
        targets.split(' ').zip(80..).map(|(target, port)| format!("{{port: {port}, targetPort: {target}}}")).collect();
    let head = "---\napiVersion: v1\nkind: Service\nmetadata: {name: web, namespace: shop}";
    format!("{head}\nspec: {{selector: {{app: web}}, ports: [{}]}}\n", ports.join(", "))
}

#[test]
fn a_deny_all_says_dns_first_and_then_what_closes() {
    assert_eq!(
        said(&transition(&(estate() + &coredns() + &service("http")), &policy("shop", "deny", DENY_ALL), "")),
        [
            "Danger: 2 workloads would lose DNS: nothing allows UDP 53 to kube-system/coredns.",
            "shop/db",
            "shop/web",
            "Danger: 1 workload behind a Service would accept no connection on its ports.",
            "shop/web: TCP 8080 from anywhere",
            "Warning: Connections to 1 workload would close on ports in use.",
            "shop/db: TCP 8080 from anywhere",
            "Warning: Connections from 2 workloads would close.",
            "shop/db: all ports to anywhere",
            "shop/web: all ports to anywhere",
            ASSUMPTION,
        ]
    );
}

#[test]
fn a_deny_all_over_many_workloads_stays_short() {
    let many: String = (0..200).map(|number| deployment("shop", &format!("app-{number}"))).collect();
    let lines = said(&transition(&many, &policy("shop", "deny", DENY_ALL), ""));
    assert!(lines[0].starts_with("Danger: 200 workloads would lose DNS: nothing allows UDP 53 to the usual DNS pods"));
    assert_eq!((lines.len(), &*lines[13]), (43, "and 188 more"));
}

#[test]
fn policies_of_one_change_count_together() {
    let dns = |ports| policy("shop", "dns", &format!("{{policyTypes: [Egress], egress: [{{ports: {ports}}}]}}"));
    let with = |ports| said(&transition(&estate(), &(policy("shop", "deny", DENY_ALL) + &dns(ports)), ""));
    assert!(with("[{port: 53}, {port: 53, protocol: UDP}]").iter().all(|line| !line.contains("DNS")));
    assert_eq!(
        with("[{port: 53, protocol: UDP}]")[0],
        "Warning: 2 workloads would lose DNS over TCP 53, which long answers need."
    );
    assert!(with("[{port: 53}]")[0].starts_with("Danger: 2 workloads would lose DNS"));
}

#[test]
fn dns_is_also_lost_at_the_server_and_in_doubt_behind_a_block() {
    let stored = estate() + &coredns();
    assert!(said(&transition(&stored, &policy("kube-system", "deny", "{}"), ""))[0].starts_with("Danger: 3 workloads"));
    let internet = policy("shop", "out", "{policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0}}]}]}");
    assert!(
        said(&transition(&stored, &internet, ""))[0]
            .starts_with("Warning: 2 workloads would probably lose DNS. Egress")
    );
}

#[test]
fn deleting_the_last_policy_opens_everything() {
    let db = policy("shop", "db", DB_FROM_WEB);
    assert_eq!(
        said(&transition(&(estate() + &db), "", &db)),
        [
            "Warning: No policy would restrict connections to 1 workload any longer, so these open.",
            "shop/db: all ports from ops/probe and the outside",
            ASSUMPTION
        ]
    );
}

#[test]
fn a_label_of_a_template_or_a_namespace_closes_what_it_selected() {
    let renamed = deployment("shop", "web").replace("app: web", "app: site");
    assert_eq!(
        said(&transition(&(estate() + &policy("shop", "db", DB_FROM_WEB)), &renamed, "")),
        ["Warning: Connections from 1 workload would close.", "shop/web: all ports to db", ASSUMPTION]
    );
    let from_ops = policy("shop", "ops", "{ingress: [{from: [{namespaceSelector: {matchLabels: {team: ops}}}]}]}");
    assert_eq!(
        said(&transition(&(estate() + &from_ops), &namespace("ops", "{team: sre}"), "")),
        [
            "Warning: Connections from 1 workload would close.",
            "ops/probe: all ports to shop/db and shop/web",
            ASSUMPTION
        ]
    );
}

#[test]
fn one_relabelled_pod_is_judged_apart_from_its_replicas() {
    let owner = "ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, controller: true}]";
    let replica = |name, app| pod("shop", name, &format!("{{app: {app}}}, {owner}"), "");
    let stored =
        estate() + &replica("cache-0", "cache") + &replica("cache-1", "cache") + &policy("shop", "db", DB_FROM_WEB);
    let lines = said(&transition(&stored, &replica("cache-1", "web"), ""));
    assert_eq!(lines[..2], ["Info: Connections from 1 workload would open.", "shop/cache-1: all ports to db"]);
}

#[test]
fn a_folder_speaks_of_peers_that_it_does_not_hold() {
    let scrape = policy("shop", "scrape", "{ingress: [{from: [{namespaceSelector: {matchLabels: {team: audit}}}]}]}");
    let mut change = transition(&(estate() + &policy("shop", "deny", "{}") + &scrape), "", &scrape);
    assert_eq!(said(&change), [""; 0]);
    change.live = false;
    assert!(said(&change).contains(&"shop/db: TCP 8080 from pods in namespaces with team=audit".to_owned()));
}

#[test]
fn a_new_workload_without_dns_is_told_which_policy_cuts_it_off() {
    let lines = said(&transition(&(coredns() + &policy("shop", "deny", DENY_ALL)), &deployment("shop", "new"), ""));
    let text = "Warning: Its pods would have no DNS: these policies do not allow UDP 53 to kube-system/coredns.";
    assert_eq!(lines, [text, "shop/deny", ASSUMPTION]);
}

const CLOSED: &str = "The Service `web` would lead to ports that no NetworkPolicy opens.";

#[test]
fn a_new_service_or_workload_that_nothing_can_reach_is_told_once() {
    let (deny, web, service) = (policy("shop", "deny", "{}"), deployment("shop", "web"), service("http"));
    let parts = [&*deny, &*web, &*service];
    for new in [&[1][..], &[2], &[1, 2], &[0, 1, 2]] {
        let text = |is_new| (0..3).filter(|it| new.contains(it) == is_new).map(|it| parts[it]).collect::<String>();
        let lines = said(&transition(&text(false), &text(true), ""));
        assert_eq!(
            lines,
            [
                &format!("Warning: {CLOSED} Nothing gets through on them."),
                "shop/web: TCP 8080, closed by deny",
                ASSUMPTION
            ],
            "{new:?}"
        );
    }
}

#[test]
fn a_port_that_moves_out_of_what_the_policy_opens_is_a_danger() {
    let open = policy("shop", "open", "{ingress: [{ports: [{port: 8080}]}]}");
    let with = |written: String| said(&transition(&(estate() + &open + &service("http")), &written, ""));
    let on_9090 = |name| deployment("shop", name).replace("8080", "9090");
    let stops = format!("Danger: {CLOSED} It would stop answering there.");
    for written in [service("9090"), service("9090 http"), on_9090("web")] {
        assert_eq!(with(written), [&stops, "shop/web: TCP 9090, closed by open", ASSUMPTION]);
    }
    let to_green = service("http").replace("app: web", "app: green") + &on_9090("green");
    assert_eq!(with(to_green), [&stops, "shop/green: TCP 9090, closed by open", ASSUMPTION]);
    assert!(with(service("http 9090"))[0].starts_with("Warning"));
    assert_eq!(with(service("8080")), [""; 0]);
}

#[test]
fn a_closed_port_is_found_beside_an_open_one_and_behind_one_pods_name() {
    let open = policy("shop", "open", "{ingress: [{ports: [{port: 9090}]}]}");
    let metrics = service("9090").replace("name: web", "name: metrics");
    let lines = said(&transition(&(open.clone() + &metrics + &service("http")), &deployment("shop", "web"), ""));
    assert_eq!(lines[1..], ["shop/web: TCP 8080, closed by open", ASSUMPTION]);
    let set = deployment("shop", "db").replace("Deployment", "StatefulSet");
    let first = service("http").replace("app: web", "statefulset.kubernetes.io/pod-name: db-0");
    assert_eq!(said(&transition(&(open + &set), &first, ""))[1..], ["shop/db: TCP 8080, closed by open", ASSUMPTION]);
}

#[test]
fn what_was_closed_already_or_serves_nothing_is_no_alarm() {
    let stored = estate() + &policy("shop", "deny", "{}") + &service("8080");
    let job = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: shop},
        spec: {template: {metadata: {labels: {app: web}}}}}\n";
    let alias = service("9090").replace("spec: {", "spec: {type: ExternalName, ");
    for written in [job, &alias, &service("http")] {
        assert_eq!(said(&transition(&stored, written, "")), [""; 0], "{written}");
    }
}

#[test]
fn a_policy_of_another_kind_leaves_unchecked_whatever_it_may_select() {
    let cilium = |kind, metadata| format!("---\n{{apiVersion: cilium.io/v2, kind: {kind}, metadata: {metadata}}}\n");
    let in_shop = cilium("CiliumNetworkPolicy", "{name: a, namespace: shop}");
    let everywhere = cilium("CiliumClusterwideNetworkPolicy", "{name: a}");
    let is_unchecked = |policy: &str, written: &str| {
        let lines = said(&transition(&(estate() + policy), written, ""));
        lines.first().is_some_and(|line| line.starts_with("Unchecked: Other kinds of network policy"))
    };
    let relabelled = deployment("ops", "probe").replace("app: probe", "app: other");
    for written in [relabelled, namespace("ops", "{}"), deployment("shop", "new"), service("http")] {
        assert!(is_unchecked(&in_shop, &written), "{written}");
    }
    let elsewhere = deployment("ops", "new");
    assert!(!is_unchecked(&in_shop, &elsewhere) && is_unchecked(&everywhere, &elsewhere));
}

#[test]
fn it_is_silent_where_no_policy_is_involved() {
    let stored = estate() + &policy("shop", "db", DB_FROM_WEB);
    let versioned = deployment("shop", "web").replace("app: web", "app: web, version: v2");
    for written in [deployment("shop", "new"), versioned, namespace("ops", "{}"), policy("shop", "db", DB_FROM_WEB)] {
        assert_eq!(said(&transition(&stored, &written, "")), [""; 0], "{written}");
    }
    let scaled = transition(&stored, &deployment("shop", "web").replace("spec:\n", "spec:\n  replicas: 3\n"), "");
    assert_eq!((CHECK.reads)(&scaled.changes[0]), []);
}

#[test]
fn what_cannot_be_read_is_unchecked() {
    let lines = said(&transition(&estate(), &policy("shop", "typo", "{podSelector: {app: db}}"), ""));
    assert!(
        matches!(&lines[..], [only] if only.starts_with("Unchecked: Which connections open or close is not known"))
    );

    let mut change = transition(&estate(), &policy("shop", "db", DB_FROM_WEB), "");
    [&mut change.before, &mut change.after].into_iter().for_each(|it| *it = it.marked(POD, Availability::Loading));
    let loading = "Unchecked: Whether other connections open or close is not known: pods are still loading.";
    assert!(said(&change).contains(&loading.to_owned()));
}
