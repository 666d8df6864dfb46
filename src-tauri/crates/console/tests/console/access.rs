//! Answers about access, held against a real API server's, with the real controller manager aggregating roles.

use std::time::{Duration, Instant};

use qd_connect::{Options, Target};
use qd_console::connection::Session;
use qd_lab::{ADMIN_CONTEXT, Lab, USER_CONTEXT, USER_NAMESPACE};
use qd_manifest::Json;
use qd_model::{KindInfo, Object, Snapshot};
use qd_policy::access::{AccessQuestion, Identity, READS, Rbac, Request, can};
use rand::prelude::*;
use serde_json::{Value, json};

const GROUP: &str = "rbac.authorization.k8s.io";
const NAMESPACES: [&str; 2] = ["default", USER_NAMESPACE];
const VERBS: [&str; 4] = ["get", "list", "patch", "delete"];
const USERS: [&str; 5] =
    ["ada", "grace", "system:anonymous", "system:serviceaccount:default:web", "system:serviceaccount:team-a:web"];

fn pick<'a>(random: &mut StdRng, choices: &[&'a str]) -> &'a str {
    choices.choose(random).unwrap()
}

fn object(kind: &str, namespace: &str, name: &str, mut body: Value) -> Value {
    (body["apiVersion"], body["kind"]) = (format!("{GROUP}/v1").into(), kind.into());
    (body["metadata"]["namespace"], body["metadata"]["name"]) = (namespace.into(), name.into());
    body
}

fn rule(random: &mut StdRng) -> Value {
    let resources = ["pods", "pods/log", "pods/*", "secrets", "nodes", "deployments", "*/scale", "widgets", "*"];
    json!({
        "verbs": [pick(random, &VERBS), pick(random, &["get", "watch", "create", "*"])],
        "apiGroups": [pick(random, &["", "", "apps", "example.org", "*"])],
        "resources": [pick(random, &resources), pick(random, &resources[..7])],
        "resourceNames": Vec::from_iter(random.random_bool(0.25).then_some("web")),
    })
}

/// Plain roles, some of them added to the built-in ones; aggregated roles in a chain and in a cycle; and bindings.
fn generate(random: &mut StdRng) -> Vec<Value> {
    let (mut objects, mut roles) = (Vec::new(), vec!["view".to_owned(), "edit".into(), "absent".into()]);
    for number in 0..10 {
        let label = pick(random, &["to-a", "to-b", "to-c", "to-d", "rbac.authorization.k8s.io/aggregate-to-view"]);
        let paths = json!({"verbs": [pick(random, &VERBS)], "nonResourceURLs": [pick(random, &["/logs", "/logs/*"])]});
        let body = json!({"metadata": {"labels": {label: "true"}}, "rules": [rule(random), paths]});
        roles.push(format!("plain-{number}"));
        objects.push(object("ClusterRole", "", &format!("plain-{number}"), body));
    }
    for (name, part_of) in [("a", "to-none"), ("b", "to-a"), ("c", "to-d"), ("d", "to-c")] {
        let selector = json!({"matchExpressions": [{"key": format!("to-{name}"), "operator": "Exists"}]});
        let body =
            json!({"metadata": {"labels": {part_of: "true"}}, "aggregationRule": {"clusterRoleSelectors": [selector]}});
        roles.extend([name.to_owned(), name.to_owned()]);
        objects.push(object("ClusterRole", "", name, body));
    }
    objects.extend(
        NAMESPACES.map(|namespace| object("Role", namespace, "own", json!({"rules": [rule(random), rule(random)]}))),
    );
    for number in 0..20 {
        let namespace = if number < 4 { "" } else { pick(random, &NAMESPACES) };
        let groups = ["on-call", "system:serviceaccounts", "system:serviceaccounts:team-a", "system:unauthenticated"];
        let subject = match random.random_range(0..3) {
            0 => json!({"kind": "User", "name": pick(random, &USERS)}),
            1 => json!({"kind": "Group", "name": pick(random, &groups)}),
            _ => json!({"kind": "ServiceAccount", "name": "web", "namespace": if number < 8 { "default" } else { "" }}),
        };
        let (kind, role) =
            if number > 16 { ("Role", "own") } else { ("ClusterRole", &**roles.choose(random).unwrap()) };
        let body = json!({"roleRef": {"apiGroup": GROUP, "kind": kind, "name": role}, "subjects": [subject]});
        let kind = if namespace.is_empty() { "ClusterRoleBinding" } else { "RoleBinding" };
        objects.push(object(kind, namespace, &format!("binding-{number}"), body));
    }
    objects
}

fn question(random: &mut StdRng) -> AccessQuestion {
    let resources =
        "pods pods/log secrets nodes deployments.apps deployments.apps/scale widgets.example.org /logs /logs/a";
    let resource = pick(random, &resources.split(' ').collect::<Vec<_>>());
    AccessQuestion {
        verb: pick(random, &VERBS).into(),
        name: if resource.starts_with('/') { "" } else { pick(random, &["", "web", "db"]) }.into(),
        namespace: pick(random, &["", "default", USER_NAMESPACE]).into(),
        resource: resource.into(),
        subresource: String::new(),
    }
}

/// Most random requests are refused, so they are drawn until there are enough of each outcome.
fn cases(random: &mut StdRng, kinds: &[KindInfo], rbac: &Rbac) -> Vec<(Identity, Request)> {
    let (mut refused, mut granted, mut aggregated) = (250, 75, 75);
    let drawn = (0..50_000).filter_map(|_| {
        let groups = Vec::from_iter(random.random_bool(0.3).then(|| "on-call".to_owned()));
        let identity = Identity::impersonating(pick(random, &USERS), &groups);
        let request = Request::new(&question(random), kinds, true).unwrap();
        let wanted: &mut u32 = match can(rbac, &identity, &request) {
            answer if !answer.allowed => &mut refused,
            answer if answer.because[0].contains("aggregated from") => &mut aggregated,
            _ => &mut granted,
        };
        *wanted = wanted.checked_sub(1)?;
        Some((identity, request))
    });
    let cases: Vec<_> = drawn.take(400).collect();
    assert_eq!([refused, granted, aggregated], [0; 3]);
    cases
}

async fn open(lab: &Lab, context: &str) -> Session {
    let target = Target::Context { file: lab.kubeconfig().into(), name: context.into() };
    Session::new(context.into(), qd_connect::open(&target, &Options::default()).await.unwrap())
}

#[tokio::test(flavor = "multi_thread")]
async fn answers_are_those_of_the_api_server() {
    let lab = Lab::start(qd_lab::Options { controller_manager: true, ..qd_lab::Options::bare() }).unwrap();
    let random = &mut StdRng::seed_from_u64(1);
    lab.create(&generate(random)).unwrap();
    let admin = open(&lab, ADMIN_CONTEXT).await;
    let kinds = admin.status().kinds;

    // As in a folder of manifests, the aggregated roles list no rules, so those have to be computed.
    let mut saved = lab.get(&["clusterroles,clusterrolebindings,roles,rolebindings", "-A"]).unwrap()["items"].take();
    let saved = saved.as_array_mut().unwrap().iter_mut().map(|document| {
        if document.get("aggregationRule").is_some() {
            document["rules"] = json!([]);
        }
        Object::from_document(document.take()).unwrap()
    });
    let folder = Snapshot::of(&saved.collect::<Vec<_>>());
    let cases = cases(random, &kinds, &Rbac::new(&folder, false));
    let answers = |snapshot: &Snapshot, live| -> Vec<_> {
        let rbac = Rbac::new(snapshot, live);
        cases.iter().map(|(identity, request)| can(&rbac, identity, request)).collect()
    };
    let computed = answers(&folder, false);

    // The controller manager fills the roles in some time after it starts.
    let deadline = Instant::now() + Duration::from_secs(90);
    for (position, (identity, request)) in cases.iter().enumerate() {
        while admin.connection.review_access(&request.review_spec(identity)).await.unwrap()
            != computed[position].allowed
        {
            assert!(Instant::now() < deadline, "{identity:?} {request:?}: {:?}", computed[position]);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
    let allowed = |answers: &[qd_policy::access::AccessAnswer]| answers.iter().map(|it| it.allowed).collect::<Vec<_>>();
    while allowed(&answers(&admin.snapshot(READS).await, true)) != allowed(&computed) {
        assert!(Instant::now() < deadline, "the stored roles give other answers");
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    // A "no" may have agreed only because its role was not filled in yet, so all are asked once more.
    for ((identity, request), answer) in cases.iter().zip(&computed) {
        let reviewed = admin.connection.review_access(&request.review_spec(identity)).await.unwrap();
        assert_eq!(reviewed, answer.allowed, "{identity:?} {request:?}: {answer:?}");
    }

    for (user, groups) in USERS.into_iter().flat_map(|user| [(user, vec![]), (user, vec!["on-call".to_owned()])]) {
        let flags: Vec<_> = groups.iter().map(|group| format!("--as-group={group}")).collect();
        let spec = cases[0].1.review_spec(&Identity::impersonating(user, &groups));
        let whoami =
            ["auth", "whoami", "--output=json", "--as", user].into_iter().chain(flags.iter().map(String::as_str));
        // The anonymous user may not ask who they are.
        let Ok(text) = lab.kubectl(&whoami.collect::<Vec<_>>()) else {
            assert_eq!(user, "system:anonymous");
            continue;
        };
        let sorted = |list: &Value| {
            list.as_array().unwrap().iter().map(|it| it.shown("")).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(
            sorted(&serde_json::from_str::<Value>(&text).unwrap()["status"]["userInfo"]["groups"]),
            sorted(&spec["groups"])
        );
    }

    let question = AccessQuestion { verb: "delete".into(), resource: "nodes".into(), ..AccessQuestion::default() };
    let nobody = Identity::impersonating("nobody", &[]);
    let confirmed = qd_console::access::can(&admin, &nobody, &question).await.unwrap();
    assert_eq!(
        (confirmed.allowed, confirmed.known, &*confirmed.because[1]),
        (false, true, "The API server confirms this.")
    );
    let confined = qd_console::access::can(&open(&lab, USER_CONTEXT).await, &nobody, &question).await.unwrap();
    assert_eq!((confined.allowed, confined.known), (false, false));
    assert!(confined.because[1].contains("you may not list cluster role bindings"), "{confined:?}");
}
