//! What Review says and does as a member joins or leaves a fleet.

use qd_model::kubeadmiral::{API_VERSION, AUTHORITY_KEY, CLUSTER, SYSTEM_NAMESPACE};
use qd_model::step::Body;
use qd_model::{Object, Reference};
use qd_spec::plan::{Change, Choices, Intent, Planner};
use serde_json::{Value, json};

use super::planning::plan;

fn member(name: &str, secret: &str) -> Value {
    let spec =
        json!({"apiEndpoint": "https://member.example", "secretRef": {"name": secret}, "useServiceAccount": true});
    json!({"apiVersion": API_VERSION, "kind": "FederatedCluster", "metadata": {"name": name}, "spec": spec})
}

fn secret(key: &str) -> Value {
    let metadata = json!({"name": "west", "namespace": SYSTEM_NAMESPACE});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {key: "eA=="}})
}

fn planned(intent: Intent, world: &[Value]) -> Change {
    plan(
        Planner::new(vec![intent], Choices::new()).unwrap(),
        &world.iter().cloned().map(Body::from).collect::<Vec<_>>(),
    )
}

fn says(change: &Change, words: &str) -> bool {
    change.steps[0].notes.iter().any(|note| note.text.contains(words))
}

#[test]
fn a_join_warns_of_unverified_tls_and_of_a_secret_with_no_authority() {
    let joining = |field: &str, value: Value, key: &str| {
        let mut west = member("west", "west");
        west["spec"][field] = value;
        let change = planned(Intent::put(&"c".into(), Object::from_document(west).unwrap()), &[secret(key)]);
        ["full control", "TLS is not verified", "will never join"].map(|words| says(&change, words))
    };
    assert_eq!(joining("insecure", false.into(), AUTHORITY_KEY), [true, false, false]);
    assert_eq!(joining("insecure", false.into(), "other"), [true, false, true]);
    assert_eq!(joining("insecure", true.into(), "other"), [true, true, false]);
    assert_eq!(joining("apiEndpoint", "http://member.example".into(), AUTHORITY_KEY), [true, true, false]);
    assert_eq!(joining("useServiceAccount", false.into(), AUTHORITY_KEY), [false, false, false]);
}

#[test]
fn a_member_takes_its_secret_with_it_unless_another_uses_it() {
    let deleting = |others: &[Value]| {
        let reference = Reference { connection: "c".into(), kind: CLUSTER.into(), key: "west".into() };
        planned(Intent::Delete { reference }, &[&[member("west", "west"), secret(AUTHORITY_KEY)][..], others].concat())
    };
    assert_eq!(deleting(&[member("east", "east")]).steps[1].step.kind, "Secret");
    let shared = deleting(&[member("east", "west")]);
    assert!(shared.steps.len() == 1 && says(&shared, "Its Secret west stays, for east."));
}

#[test]
fn a_drain_is_offered_only_where_it_can_move_something() {
    let deleting = |ready: &str, placed_in: &str| {
        let mut west = member("west", "west");
        west["status"] = json!({"joinPerformed": true, "conditions": [{"type": "Ready", "status": ready}]});
        let record = json!({
            "apiVersion": API_VERSION, "kind": "FederatedObject", "metadata": {"name": "web-deployments.apps"},
            "spec": {
                "template": {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}},
                "placements": [{"controller": "kubeadmiral.io/global-scheduler", "placement": [{"cluster": placed_in}]}],
            },
        });
        let reference = Reference { connection: "c".into(), kind: CLUSTER.into(), key: "west".into() };
        let change = planned(Intent::Delete { reference }, &[west, record]);
        (says(&change, "keeps running there"), change.steps[0].offers.len(), says(&change, "stays Leaving"))
    };
    assert_eq!(deleting("True", "west"), (true, 1, false));
    assert_eq!(deleting("True", "east"), (false, 0, false));
    assert_eq!(deleting("Unknown", "west"), (true, 0, true));
}
