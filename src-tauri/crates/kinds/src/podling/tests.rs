//! Podling's kinds.

use qd_manifest::Json;
use qd_model::podling::{
    Endpoints, NODE, Node, POD, PRUNE, Pod, SERVICE, Service, TASK, Task, request, without_stream_headers,
};
use qd_model::step::{Operation, Step};
use qd_model::{ConnectionId, KindId, NoteLevel, Object, Snapshot, catalog};
use qd_spec::form::{Context, FieldView, FormAction};
use qd_spec::plan::{Plan, Write};
use serde_json::{Value, json};

use crate::tests::examples::assert_round_trip;
use crate::{registry, validate};

fn stored(kind: &str, value: Value) -> Object {
    Object { kind: kind.into(), key: (*catalog::meta(kind, &value).uid).into(), value }
}

fn cluster() -> Snapshot {
    let size = json!({"cpu": 2000, "memory": 2_i64 << 30});
    let node = |id: &str, status: &str| {
        stored(
            NODE,
            json!({"nodeId": id, "hostname": id, "port": 8081, "status": status, "resources": {"capacity": size, "allocatable": size}}),
        )
    };
    let pod = |id: &str, status: &str| {
        let container =
            json!({"resources": {"requests": {"cpu": 1500}}, "ports": [{"containerPort": 80, "hostPort": 8080}]});
        stored(POD, json!({"podId": id, "name": id, "status": status, "nodeId": "up", "containers": [container]}))
    };
    let service = stored(SERVICE, json!({"serviceId": "s", "name": "taken", "namespace": "default"}));
    registry::snapshot(&[
        node("up", "online"),
        node("down", "offline"),
        pod("a", "running"),
        pod("b", "scheduled"),
        pod("c", "failed"),
        service,
    ])
}

fn findings(kind: &str, document: Value) -> Vec<String> {
    let context = validate::Context { snapshot: Some(&cluster()), ..Default::default() };
    let found = validate::objects(&[Object::named(kind.into(), document)], context);
    found.iter().map(|finding| format!("{} {}", finding.rule.trim_start_matches("podling."), finding.path)).collect()
}

#[test]
fn what_the_master_accepts_and_fails_on_is_caught_in_a_container() {
    let http = |path: &str| json!({"type": "http", "httpPath": path, "port": 80});
    for (field, value, expected) in [
        ("image", json!("example.com:5000/a/b:1.0"), &[][..]),
        ("image", json!("Nginx latest"), &["image .image"]),
        ("command", json!(["sh"]), &["dropped .command"]),
        ("env", json!({"": "x"}), &[r#"required .env[""]"#]),
        ("readinessProbe", http("/"), &["never-ready .readinessProbe"]),
        ("livenessProbe", http("/a/../b"), &["probe .livenessProbe.httpPath", "liveness .livenessProbe"]),
        ("livenessProbe", json!({"type": "HTTP"}), &["spelling .livenessProbe.type", "liveness .livenessProbe"]),
        (
            "ports",
            json!([{"containerPort": 0, "protocol": "SCTP"}]),
            &["port .ports[0].containerPort", "spelling .ports[0].protocol", "published .ports[0].hostPort"],
        ),
        (
            "ports",
            json!([{"containerPort": 1, "hostPort": 8080}, {"containerPort": 2, "hostPort": 8080}]),
            &["node-refuses .ports[0].hostPort", "repeated .ports[1].hostPort"],
        ),
        (
            "resources",
            json!({"requests": {"cpu": -1}, "limits": {"memory": 5}}),
            &["amount .resources.requests.cpu", "amount .resources.limits.memory"],
        ),
        ("resources", json!({"requests": {"cpu": 900}, "limits": {"cpu": 100}}), &["low-limit .resources.limits.cpu"]),
        ("resources", json!({"limits": {"cpu": 4000}}), &["node-refuses .resources.limits.cpu"]),
        ("resources", json!({"requests": {"cpu": 2001}}), &["unplaceable containers"]),
        ("resources", json!({"requests": {"cpu": "500m"}}), &["schema.type .resources.requests.cpu"]),
    ] {
        let mut container = json!({"name": "c", "image": "app"});
        container[field] = value;
        let found = findings(POD, json!({"name": "p", "containers": [container]}));
        assert_eq!(found.iter().map(|text| text.replace("containers[0]", "")).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn and_in_tasks_services_and_nodes() {
    let probe = json!({"type": "exec", "periodSeconds": -1});
    assert_eq!(
        findings(
            TASK,
            json!({"name": " ", "image": "a", "labels": {}, "restartPolicy": "Always", "readinessProbe": probe})
        ),
        [
            "schema.unknown-field labels",
            "required name",
            "dropped restartPolicy",
            "probe readinessProbe.command",
            "probe readinessProbe.periodSeconds"
        ]
    );
    assert_eq!(
        findings(
            SERVICE,
            json!({"name": "taken", "type": "clusterip", "ports": [{"port": 1, "name": "a"}, {"port": 70000, "name": "a"}]})
        ),
        ["spelling type", "required selector", "port ports[1].port", "repeated ports[1].name", "name-taken name"]
    );
    assert_eq!(findings(SERVICE, json!({"serviceId": "s", "name": "taken"})), ["cleared selector", "cleared ports"]);
    assert_eq!(
        findings(NODE, json!({"hostname": "up", "port": 8081, "cpu": "2", "memory": "1G"})),
        ["idle-node memory", "name-taken hostname"]
    );
}

#[test]
fn a_create_carries_what_the_quirks_need_and_no_runtime_state() {
    let container = json!({"name": "c", "image": "a", "exitCode": 1, "env": {"EMPTY": ""}});
    assert_eq!(
        request::create(POD, &json!({"name": "p", "status": "failed", "containers": [container]})).unwrap(),
        json!({"name": "p", "containers": [{"name": "c", "image": "a", "env": {"EMPTY": ""}}], "restartPolicy": "Never", "annotations": {}})
    );
    let task = request::create(TASK, &json!({"livenessProbe": {"type": "tcp", "port": 1}})).unwrap();
    assert_eq!(task["livenessProbe"], json!({"type": "tcp", "port": 1, "successThreshold": 1, "failureThreshold": 3}));
    let node = request::create(NODE, &json!({"hostname": "h", "port": 1, "cpu": "2.01", "memory": "1Pi"})).unwrap();
    assert_eq!((node.text("cpu"), node.text("memory")), ("2010m", "1125899906842624"));
}

#[test]
fn an_update_leaves_out_what_stays_and_empties_what_goes() {
    let before =
        json!({"selector": {"a": "b"}, "labels": {"c": "d"}, "ports": [{"port": 1}], "sessionAffinity": "ClientIP"});
    let after = json!({"selector": {"a": "b"}, "labels": null, "ports": [{"port": 2}]});
    assert_eq!(
        request::update(SERVICE, &before, &after).unwrap(),
        json!({"ports": [{"port": 2, "targetPort": 2, "protocol": "TCP"}], "labels": {}, "sessionAffinity": ""})
    );
    let pod = |status: &str| json!({"status": status, "message": "kept", "containers": []});
    assert_eq!(
        request::update(POD, &pod("running"), &pod("failed")).unwrap(),
        json!({"status": "failed", "message": "kept"})
    );
}

#[test]
fn quantities_are_typed_with_units_and_stored_as_integers() {
    let document = json!({"containers": [{"resources": {"limits": {"memory": 3 << 20}}}]});
    let snapshot = cluster();
    let (form, context) = (registry::kind(POD).form(&document).unwrap(), Context::new(&document, &snapshot));
    let view = form.view(&context, &[]);
    let field = |path: &str| FieldView::find(&view, &format!("containers[0].resources.{path}")).unwrap();
    let typed = |path, text: &str| form.edits(&context, &field(path).id, &FormAction::Input { text: text.to_owned() });
    assert_eq!(field("limits.memory").value, "3Mi");
    assert_eq!(
        typed("requests.cpu", "500m").unwrap(),
        [qd_manifest::Edit::set(field("requests.cpu").path.clone(), 500)]
    );
    assert_eq!(
        typed("limits.memory", "1Gi").unwrap(),
        [qd_manifest::Edit::set(field("limits.memory").path.clone(), 1 << 30)]
    );
    assert!(typed("limits.memory", "1GB").is_err());
}

#[test]
fn node_usage_is_summed_from_unfinished_pods() {
    let snapshot = cluster();
    let (_, row) = &registry::kind(NODE).rows(snapshot.list(NODE).unwrap(), &snapshot)[0];
    assert_eq!(
        (&*row.cells[2].as_text(), row.problem.as_deref()),
        ("3 / 2", Some("Its pods request more than it has"))
    );
    let loading = snapshot.marked(POD, qd_model::Availability::Loading);
    let (_, row) = &registry::kind(NODE).rows(snapshot.list(NODE).unwrap(), &loading)[0];
    assert!(row.cells[2..6].iter().all(|cell| *cell == qd_model::Cell::Empty));
}

#[test]
fn review_lists_what_prune_removes() {
    let pruned = |all: bool| {
        let (connection, arguments) = (ConnectionId::from("c"), json!({"all": all}));
        let (kind, snapshot) = (&KindId::from(NODE), &cluster());
        let action = Some((PRUNE, &arguments));
        let operation = Operation::Action { name: String::new(), key: None, arguments: Value::Null };
        let write = Write {
            step: &Step::new(connection.clone(), kind.clone(), operation),
            connection: &connection,
            kind,
            key: None,
            before: None,
            after: None,
            action,
            snapshot,
            alongside: &[],
            live: true,
        };
        let mut plan = Plan::new(&connection);
        registry::kind(NODE).plan(&write, &mut plan);
        (plan.notes[0].rows.len(), plan.confirmation.is_some())
    };
    assert_eq!([pruned(false), pruned(true)], [(2, false), (6, true)]);
}

#[test]
fn stream_headers_go_whatever_their_length_became() {
    let log = "\u{1}\0\0\0\0\0\0\nten bytes\n\u{2}\0\0\0\0\0\0Aerr\n\u{1}\0\0\0\0\0\0\u{FFFD}long\n\u{1}\0\0\0\0\0éfused\nplain é";
    assert_eq!(without_stream_headers(log), "ten bytes\nerr\nlong\nfused\nplain é");
}

#[test]
fn a_misshapen_field_costs_only_itself() {
    let containers = json!([{"status": "running", "restartCount": "many"}, {"restartCount": 2}]);
    let pod = json!({"podId": "p", "status": "running", "nodeId": "up", "labels": 7, "containers": containers});
    let (entries, snapshot) = ([registry::entry(&stored(POD, pod)).into()], cluster());
    let (_, row) = &registry::kind(POD).rows(&entries, &snapshot)[0];
    let texts: Vec<_> = row.cells[..4].iter().map(|cell| cell.as_text()).collect();
    assert_eq!(texts, ["running", "1/2", "2", "up:8081"]);
}

#[test]
fn review_refuses_an_update_of_a_field_that_the_request_lacks() {
    let refusals = |kind: &str, before: Value, after: Value| {
        let (connection, kind, snapshot) = (&ConnectionId::from("c"), &KindId::from(kind), &cluster());
        let operation =
            Operation::Update { key: "k".into(), before: before.clone().into(), body: after.clone().into() };
        let write = Write {
            step: &Step::new(connection.clone(), kind.clone(), operation),
            connection,
            kind,
            key: None,
            before: Some(&before),
            after: Some(&after),
            action: None,
            snapshot,
            alongside: &[],
            live: true,
        };
        let mut plan = Plan::new(connection);
        registry::kind(kind).plan(&write, &mut plan);
        plan.notes.into_iter().filter(|note| note.level == NoteLevel::Refusal).map(|note| note.text).collect::<Vec<_>>()
    };
    let after = json!({"name": "b", "colour": "red", "status": "failed", "sessionAffinity": "ClientIP"});
    for (kind, fixed) in [(POD, "sessionAffinity"), (TASK, "sessionAffinity"), (SERVICE, "status")] {
        assert_eq!(
            refusals(kind, json!({"name": "a"}), after.clone()),
            [format!("Podling cannot change colour, name, {fixed}. Clone the object instead.")]
        );
    }
}

#[test]
#[ignore = "needs Podling's recorded exchanges in ../shared"]
fn every_recorded_reply_round_trips() {
    let text = std::fs::read_to_string(crate::reference_material("podling/exchanges.jsonl")).unwrap();
    let mut decoded = 0;
    for exchange in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let Some(body) = exchange.stated("response_body") else { continue };
        let (name, body) = (exchange.text("name"), serde_json::from_str::<Value>(body).unwrap());
        for log in body.entries("logs").map(|(_, log)| log.text("")).chain(body.stated("logs")) {
            assert!(!without_stream_headers(log).contains(['\0', '\u{1}', '\u{2}', '\u{FFFD}']), "{name}");
        }
        for object in body.as_array().map_or(std::slice::from_ref(&body), Vec::as_slice) {
            let models = [
                ("serviceName", assert_round_trip::<Endpoints> as fn(&Value, &str)),
                ("containers", assert_round_trip::<Pod>),
                ("image", assert_round_trip::<Task>),
                ("type", assert_round_trip::<Service>),
                ("hostname", assert_round_trip::<Node>),
            ];
            let Some((_, check)) = models.into_iter().find(|(field, _)| object.get(field).is_some()) else { continue };
            check(object, name);
            decoded += 1;
        }
    }
    assert!(decoded > 300, "only {decoded} objects were recognised");
}
