//! FATE's rules.

use std::collections::BTreeSet;

use qd_model::Severity;
use qd_model::fate::{API_VERSION, CLUSTER};
use serde_json::{Value, json};

use super::ids;
use crate::fate::testing::*;
use crate::registry;
use crate::validate::{self, Context};

fn one(changes: Value) -> Vec<Value> {
    vec![with(party(1, 31001, &[(2, "192.0.2.2", 31002)]), changes)]
}

fn pair(first: Value, second: Value) -> Vec<Value> {
    [one(first), vec![with(party(2, 31002, &[(1, "192.0.2.1", 31001)]), second)]].concat()
}

fn operated(changes: Value) -> Vec<Value> {
    vec![with(resource(), changes)]
}

fn notebook(settings: Value) -> Vec<Value> {
    one(json!({"modules[5]": "client", "client": settings}))
}

const TOY: &str = r#"{"components": {"add": {"module": "SecureAddExample"}}}"#;

fn job(pipeline: &str) -> Vec<Value> {
    let settings = json!({"initiator": {"role": "guest", "party_id": 1}, "role": {"guest": [1], "host": [2]}});
    let conf = json!({"pipeline": pipeline, "modulesConf": settings.to_string()});
    let spec = json!({"image": "job", "fateClusterRef": {"name": "a", "namespace": "b"}, "jobConf": conf});
    vec![json!({"apiVersion": API_VERSION, "kind": "FateJob", "metadata": {"name": "job"}, "spec": spec})]
}

fn spark(routes: Value) -> Value {
    let mut changes = json!({
        "computing": "Spark_local", "federation": "Pulsar", "storage": "LocalFS", "rollsite": null,
        "modules": ["python", "mysql", "nginx", "pulsar"],
    });
    changes.as_object_mut().unwrap().extend(routes.as_object().unwrap().clone());
    changes
}

/// Each input has one fault.
fn faulty() -> Vec<(Vec<Value>, &'static str)> {
    let none = || json!({});
    let exchange = json!({"chartName": "fate-exchange", "modules": ["rollsite"], "rollsite.partyList": [],
        "computing": null, "federation": null, "storage": null, "mysql": null});
    let via_exchange = json!({"rollsite.partyList": [], "rollsite.exchange": {"ip": "192.0.2.9", "port": 31002}});
    let on_2 = json!({"chartVersion": "v2.0.0", "federation": "OSX", "modules[2]": "osx", "rollsite": null});
    let own = json!({"host": "pulsar", "port": 6650});
    let hop = json!({"fateflow": [{"host": "192.0.2.2", "http_port": 31003, "grpc_port": 31004}]});
    let kubefate = json!({"apiVersion": API_VERSION, "kind": "Kubefate", "metadata": {"name": "k"}});
    let board = || json!({"modules[5]": "fateboard", "ingress.fateboard.hosts": [{"name": "board.example"}]});
    vec![
        (pair(none(), json!({"chartVersion": "v1.10.0"})), "1 version.mismatch chartVersion"),
        (pair(board(), board()), "1 ingress-host.shared ingress.fateboard.hosts[0].name"),
        (one(json!({"storage": ""})), "0 field.required storage"),
        (one(json!({"namespace": "My_Space"})), "0 name.invalid namespace"),
        (one(json!({"chartVersion": "1.11.2"})), "0 chart-version.format chartVersion"),
        (one(json!({"rollsite.partyList[0].partyId": -2})), "0 party-id.invalid rollsite.partyList[0].partyId"),
        (one(json!({"partyId": "99999999999999999999"})), "0 party-id.too-large partyId"),
        (one(json!({"chartVersion": "v1.10.0", "device": "GPU"})), "0 engine.unknown device"),
        (one(json!({"chartVersion": "v2.0.0", "partyId": 9999})), "0 engine.unknown federation"),
        (one(json!({"storage": "HDFS"})), "0 engine.mismatch storage"),
        (one(json!({"modules[0]": "client"})), "0 module.required modules"),
        (one(json!({"rollsite.type": "nodeport"})), "0 service-type.invalid rollsite.type"),
        (one(json!({"rollsite.nodePort": 32768})), "0 node-port.range rollsite.nodePort"),
        (
            one(json!({"python": {"type": "LoadBalancer", "grpcNodePort": 31005, "httpNodePort": "31005"}})),
            "0 node-port.duplicate python.httpNodePort",
        ),
        (pair(json!({"rollsite.partyList[0].partyPort": 0}), none()), "0 port.range rollsite.partyList[0].partyPort"),
        (one(json!({"pullPolicy": "always"})), "0 pull-policy.invalid pullPolicy"),
        (one(json!({"python.size": "10GB"})), "0 quantity.invalid python.size"),
        (
            one(json!({"modules[5]": "client", "ingress.client.hosts": [{"name": "https://Lab.example/"}]})),
            "0 ingress-host.invalid ingress.client.hosts[0].name",
        ),
        (one(json!({"rollsite.exchange": {"ip": "relay"}})), "0 route.incomplete rollsite.exchange.port"),
        (one(json!({"rollsite.partyList[0].partyIp": "a.example:1"})), "0 route.address rollsite.partyList[0].partyIp"),
        (
            one(json!({"rollsite.partyList[1]": {"partyId": "2", "partyIp": "::1", "partyPort": 1}})),
            "0 route.duplicate rollsite.partyList[1].partyId",
        ),
        (operated(json!({"spec.kubefate": null})), "0 cr.required spec.kubefate"),
        (operated(json!({"spec.clusterSpec.nodemanager": null})), "0 cr.required spec.clusterSpec.nodemanager"),
        (operated(json!({"spec.clusterSpec.partyId": "1"})), "0 cr.type spec.clusterSpec.partyId"),
        (operated(json!({"spec.clusterSpec.modules": "python"})), "0 cr.type spec.clusterSpec.modules"),
        (
            operated(json!({"spec.clusterSpec.chartVersion": "v1.9.0"})),
            "0 cr.chart-unsupported spec.clusterSpec.chartVersion",
        ),
        (
            operated(json!({"spec.clusterSpec.chartVersion": "v1.6.0", "spec.clusterSpec.spark": {}})),
            "0 cr.spark-block spec.clusterSpec.spark",
        ),
        (job("[]"), "0 job.json spec.jobConf.pipeline"),
        (job(r#"{"it's": 1}"#), "0 job.quote spec.jobConf.pipeline"),
        (pair(none(), json!({"partyId": 1, "rollsite.partyList": []})), "1 party-id.duplicate partyId"),
        (pair(none(), json!({"rollsite.nodePort": 31009})), "0 route.port-mismatch rollsite.partyList[0].partyPort"),
        (pair(none(), json!({"rollsite": {"polling": {"enabled": true}}})), "1 route.unexposed rollsite.type"),
        (
            pair(json!({"quarterdeck.address": "a"}), json!({"rollsite.partyList": []})),
            "1 route.one-way rollsite.partyList",
        ),
        (pair(via_exchange, exchange), "1 route.one-way rollsite.partyList"),
        (pair(none(), spark(none())), "1 federation.mismatch federation"),
        (
            pair(
                json!({"python": {"type": "LoadBalancer", "httpNodePort": 31007}}),
                json!({"rollsite.partyList[0].partyIp": "rollsite.ns1.svc", "python": {"type": "LoadBalancer", "httpNodePort": 31007}}),
            ),
            "1 node-port.collision python.httpNodePort",
        ),
        (
            pair(none(), json!({"rollsite.partyList[0].partyIp": "192.0.2.2", "namespace": "ns1"})),
            "1 namespace.shared namespace",
        ),
        (
            pair(json!({"rollsite.partyList[0].partyPort": 31001}), json!({"rollsite.nodePort": 31001})),
            "1 node-port.reused rollsite.nodePort",
        ),
        (one(json!({"rollsite.nodePort": null})), "0 node-port.unpinned rollsite.nodePort"),
        (one(json!({"modules[5]": "osx"})), "0 module.unknown modules[5]"),
        (one(json!({"nodemanager.count": 3})), "0 field.ignored nodemanager.count"),
        (operated(json!({"spec.clusterSpec.host.client": "a"})), "0 cr.field-dropped spec.clusterSpec.host"),
        (vec![kubefate], "0 cr.operator-obsolete kind"),
        (one(json!({"rollsite.partyList[0].partyId": 1})), "0 route.own-entry rollsite.partyList[0].partyId"),
        (
            one(spark(json!({"nginx.route_table.2": hop, "pulsar.route_table.2": own}))),
            "0 route.own-entry pulsar.route_table",
        ),
        (one(spark(json!({"nginx.route_table.2": hop}))), "0 route.half-wired pulsar.route_table"),
        (one(on_2), "0 osx.limits partyId"),
        (one(json!({"podSecurityPolicy.enabled": true})), "0 chart.removed-api podSecurityPolicy.enabled"),
        (one(json!({"chartVersion": "v1.11.9"})), "0 chart.unavailable chartVersion"),
        (
            one(json!({"externalMysqlIp": "db", "externalMysqlPassword": "x"})),
            "0 mysql.external-schema externalMysqlIp",
        ),
        (one(json!({"persistence": false})), "0 persistence.off persistence"),
        (one(json!({"mysql.password": "fate_dev"})), "0 password.default mysql.password"),
        (one(json!({"modules[5]": "fateboard"})), "0 password.default fateboard.password"),
        (one(json!({"modules[5]": "client"})), "0 notebook.open client.notebookPassword"),
        (one(json!({"modules[5]": "client", "chartVersion": "v1.9.2"})), "0 notebook.open modules[5]"),
        (notebook(json!({"notebookPassword": "x"})), "0 notebook.open client.notebook_hashed_password"),
        (notebook(json!({"notebook_hashed_password": "plain"})), "0 login.broken client.notebook_hashed_password"),
        (
            notebook(json!({"notebookPassword": "x", "notebook_hashed_password": "sha256:0:0"})),
            "0 login.broken client.notebook_hashed_password",
        ),
        (one(json!({"modules[5]": "fateboard", "fateboard.password": "x"})), "0 login.broken fateboard.username"),
        (one(json!({"modules[5]": "fateboard", "fateboard.username": "x"})), "0 login.broken fateboard.password"),
        (one(json!({"mysql.password": "#hash"})), "0 login.broken mysql.password"),
        (one(json!({"mysql.password": "12345678"})), "0 login.broken mysql.password"),
        (one(json!({"modules[5]": "rabbitmq"})), "0 login.fixed modules"),
        (one(json!({"modules[5]": "rabbitmq", "rabbitmq.password": "x"})), "0 field.ignored rabbitmq.password"),
        (
            one(json!({"modules[5]": "rabbitmq", "python.rabbitmq": {"host": "rabbitmq", "password": "x"}})),
            "0 login.broken python.rabbitmq.password",
        ),
        (operated(json!({"spec.clusterSpec.modules[5]": "fateboard"})), "0 login.fixed spec.clusterSpec.modules"),
        (one(json!({"mysql.type": "NodePort"})), "0 mysql.exposed mysql.type"),
        (one(json!({"python.logLevel": "INFO"})), "0 storage-class.implied python.storageClass"),
        (one(json!({"rollsite.enableTLS": true})), "0 tls.unused rollsite.enableTLS"),
    ]
}

#[test]
fn sound_specs_have_no_findings() {
    let behind_nat = json!({"quarterdeck.natPeers": [2], "rollsite.partyList[0].partyPort": 443});
    for documents in [pair(json!({}), json!({})), pair(behind_nat, json!({})), operated(json!({})), job(TOY)] {
        assert_eq!(brief(&findings(&documents)), [""; 0]);
    }
}

#[test]
fn one_fault_gives_one_error_and_its_fix_mends_it() {
    for (mut documents, expected) in faulty() {
        let found = findings(&documents);
        let position = brief(&found).iter().position(|line| line == expected);
        let finding = &found[position.unwrap_or_else(|| panic!("{expected} is not among {:?}", brief(&found)))];
        let wanted = Vec::from_iter((finding.severity == Severity::Error).then_some(expected));
        assert_eq!(errors(&documents), wanted);
        if let Some(fix) = &finding.fix {
            let reported = finding.document as usize;
            documents[reported] = edited(documents[reported].clone(), &fix.edits);
            assert!(!brief(&findings(&documents)).contains(&expected.to_owned()), "{expected} outlasts its fix");
        }
    }
}

#[test]
fn an_exchange_may_have_the_id_zero_and_a_party_may_not() {
    let exchange = |id| one(json!({"chartName": "fate-exchange", "modules": ["rollsite"], "partyId": id}));
    assert_eq!(errors(&exchange(0)), [""; 0]);
    assert_eq!(errors(&exchange(-1)), ["0 party-id.invalid partyId"]);
    assert_eq!(errors(&one(json!({"partyId": 0}))), ["0 party-id.invalid partyId"]);
}

#[test]
fn nginx_has_one_port_before_chart_1_5_1() {
    let party = |version: &str, id: u16, peer: u16, port: u16| {
        let hop = json!([{"host": format!("192.0.2.{peer}"), "port": port}]);
        json!({
            "name": "a", "namespace": format!("ns{id}"), "chartName": "fate", "chartVersion": version, "partyId": id,
            "backend": "spark", "modules": ["python", "mysql", "spark", "hdfs", "nginx", "rabbitmq"],
            "nginx": {"type": "NodePort", "nodePort": 31000 + id, "route_table": {peer.to_string(): {"proxy": hop}}},
        })
    };
    let of_nginx = |documents: &[Value]| {
        brief(&findings(documents)).into_iter().filter(|it| it.contains(" nginx.")).collect::<Vec<_>>()
    };
    assert_eq!(of_nginx(&[party("v1.5.0", 1, 2, 31002), party("v1.5.0", 2, 1, 31001)]), [""; 0]);
    assert_eq!(
        of_nginx(&[party("v1.5.0", 1, 2, 31009), party("v1.5.0", 2, 1, 31001)]),
        ["0 route.port-mismatch nginx.route_table.2.proxy[0].port"]
    );
    let newer = of_nginx(&[party("v1.5.1", 1, 2, 31002)]);
    for expected in ["0 route.incomplete nginx.route_table.2.proxy[0].grpc_port", "0 field.ignored nginx.nodePort"] {
        assert!(newer.iter().any(|it| it == expected), "{newer:?}");
    }
}

#[test]
fn a_connection_brings_its_other_parties_and_its_cluster() {
    let cluster = [
        party(2, 31009, &[(1, "192.0.2.1", 31001)]),
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "other"}}),
        json!({"apiVersion": "networking.k8s.io/v1", "kind": "IngressClass", "metadata": {"name": "traefik"}}),
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"nodePort": 31001}]}}),
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}, "status": {"nodeInfo": {"kubeletVersion": "v1.24.1"}}}),
    ];
    let draft = one(json!({"modules[5]": "client", "ingressClassName": "nginx", "podSecurityPolicy.enabled": true}));
    let snapshot = registry::snapshot(&objects(&cluster));
    assert_eq!(snapshot.list(CLUSTER).unwrap().len(), 1);
    let found = validate::objects(&objects(&draft), Context { snapshot: Some(&snapshot), ..Default::default() });
    let expected = [
        "0 notebook.open client.notebookPassword",
        "0 namespace.absent namespace",
        "0 node-port.collision rollsite.nodePort",
        "0 ingress.unserved ingressClassName",
        "0 route.port-mismatch rollsite.partyList[0].partyPort",
    ];
    assert_eq!(brief(&found), expected);
}

#[test]
fn every_rule_has_a_case() {
    let mut covered: BTreeSet<_> = faulty().iter().map(|(_, line)| line.split(' ').nth(1).unwrap()).collect();
    covered.extend(["namespace.absent", "ingress.unserved"]);
    assert_eq!(covered, ids::ALL.iter().map(|rule| rule.id.trim_start_matches("fate.")).collect());
}

#[test]
fn misshapen_documents_get_findings_and_no_panic() {
    let keys = [
        "modules",
        "rollsite",
        "rollsite.partyList",
        "rollsite.partyList[0]",
        "rollsite.exchange",
        "ingress",
        "quarterdeck",
    ];
    for (key, odd) in
        keys.iter().flat_map(|key| [json!(7), json!("é"), json!([[]]), json!({"é": []})].map(|odd| (key, odd)))
    {
        let documents = pair(json!({ *key: odd, "name": "É" }), json!({}));
        assert!(errors(&documents).contains(&"0 name.invalid name".to_owned()));
    }
}

#[test]
#[ignore = "needs KubeFATE's examples in ../shared"]
fn upstreams_examples_pass_but_for_the_stale_one() {
    let examples = crate::reference_material("fate/examples/kubefate");
    for set in std::fs::read_dir(examples).unwrap().map(|entry| entry.unwrap().path()) {
        let read = |file| qd_manifest::read_one(&std::fs::read_to_string(file).unwrap()).unwrap();
        let documents: Vec<_> = files_below(&set).into_iter().map(read).collect();
        let together = if set.ends_with("single") { 1 } else { documents.len() };
        let found: Vec<_> = documents.chunks(together).flat_map(errors).collect();
        let stale = ["0 engine.unknown federation", "1 engine.unknown federation"];
        assert_eq!(found, if set.ends_with("v2.0.0-eggroll-stale") { &stale[..] } else { &[] }, "{set:?}");
    }
}

#[test]
fn a_job_needs_a_name_that_kubernetes_takes() {
    let unnamed = with(job(TOY).remove(0), json!({"metadata.name": ""}));
    let paths: Vec<_> = findings(&[unnamed]).iter().map(|finding| finding.path.to_string()).collect();
    assert_eq!(paths, ["metadata.name"]);
}
