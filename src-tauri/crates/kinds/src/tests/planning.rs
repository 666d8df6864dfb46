//! The planner with real kinds.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::{AUTOSCALER, CONFIG_MAP, DEPLOYMENT, POD};
use qd_model::step::{Body, Operation};
use qd_model::{NoteLevel, Object, Reference};
use qd_spec::plan::*;
use serde_json::{Value, json};

use crate::registry;

/// Plans against these objects, as a cluster or, where they have text, as a folder.
pub(super) fn plan(mut planner: Planner, world: &[Body]) -> Change {
    let site = Site { live: world.iter().all(|body| body.text.is_none()), keyed_by_name: true, ..Site::default() };
    let objects: Vec<_> = world.iter().filter_map(|body| Object::from_document(body.value.clone())).collect();
    while let Some(mut request) = planner.next_request() {
        let kind = registry::kind(&request.kind);
        let lookup = request.locate(&site);
        let found = objects
            .iter()
            .zip(world)
            .find(|(own, _)| own.kind == request.kind && lookup == Lookup::Key(own.key.clone()));
        let live = found.map(|(object, body)| (object.key.clone(), body.clone()));
        planner
            .answer(
                request,
                kind,
                Facts { site: site.clone(), live, snapshot: registry::snapshot(&objects), ..Facts::default() },
            )
            .unwrap();
    }
    planner.finish()
}

fn settings(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app", "namespace": "default"}, "data": data})
}

fn saving(base: Option<&str>, draft: &str, choices: Choices) -> Planner {
    let base = base.map(|text| Base {
        kind: CONFIG_MAP.into(),
        key: "default/app".into(),
        text: text.to_owned(),
        uid: String::new(),
    });
    let intent = Intent::Save {
        connection: "c".into(),
        text: draft.to_owned(),
        bases: base.into_iter().collect(),
        kind: None,
        cluster: None,
    };
    Planner::new(vec![intent], choices).unwrap()
}

fn text(data: Value) -> String {
    qd_manifest::write(&settings(data))
}

fn body(change: &Change, step: usize) -> &Body {
    change.steps[step].step.operation.body().unwrap()
}

fn accepting(question: &str, choice: ReviewChoice) -> Choices {
    Choices::from([(question.to_owned(), choice)])
}

#[test]
fn an_untouched_draft_comes_to_no_step_even_if_the_object_moved_on() {
    let opened = text(json!({"a": "1"}));
    assert!(
        plan(saving(Some(&opened), &opened, Choices::new()), &[settings(json!({"a": "2"})).into()]).steps.is_empty()
    );
}

#[test]
fn an_answer_to_a_clash_holds_only_for_the_value_that_was_shown() {
    let (base, draft) = (text(json!({"a": "1"})), text(json!({"a": "mine", "b": "new"})));
    let against =
        |live: &str, choices| plan(saving(Some(&base), &draft, choices), &[settings(json!({"a": live})).into()]);
    let asked = against("theirs", Choices::new()).steps[0].clashes[0].clone();
    assert_eq!(
        (asked.path.to_string(), asked.theirs.as_deref(), asked.choice),
        ("data.a".into(), Some("theirs"), None)
    );

    let choices = accepting(&asked.question, ReviewChoice::Theirs);
    assert_eq!(body(&against("theirs", choices.clone()), 0).value["data"], json!({"a": "theirs", "b": "new"}));
    assert_eq!(against("changed again", choices).steps[0].clashes[0].choice, None);
}

#[test]
fn a_taken_name_is_overwritten_only_on_request() {
    let (draft, world) = (text(json!({"a": "1"})), [settings(json!({"b": "2"})).into()]);
    let question = plan(saving(None, &draft, Choices::new()), &world).steps[0].offers[0].question.clone();
    let change = plan(saving(None, &draft, accepting(&question, ReviewChoice::Accept)), &world);
    assert_eq!(body(&change, 0).value["data"], json!({"a": "1", "b": "2"}));
}

#[test]
fn a_renamed_draft_creates_a_new_object_and_says_so() {
    let base = text(json!({}));
    let change =
        plan(saving(Some(&base), &base.replace("app", "other"), Choices::new()), &[settings(json!({})).into()]);
    assert!(matches!(change.steps[0].step.operation, Operation::Create { .. }));
    assert!(change.steps[0].notes[0].text.contains("default/app stays"));
}

#[test]
fn the_same_object_twice_is_refused() {
    let change = plan(saving(None, &[text(json!({})), text(json!({}))].join("---\n"), Choices::new()), &[]);
    assert_eq!((change.steps.len(), change.untouched[0].notes[0].level), (1, NoteLevel::Refusal));
}

#[test]
fn recreating_deletes_first_and_waits() {
    let (base, draft) = (text(json!({"a": "1"})), text(json!({"a": "2"})));
    let world = [settings(json!({"a": "1"})).into()];
    let question = plan(saving(Some(&base), &draft, Choices::new()), &world).steps[0].offer_to_recreate().question;
    let change = plan(saving(Some(&base), &draft, accepting(&question, ReviewChoice::Accept)), &world);
    assert!(matches!(change.steps[0].step.operation, Operation::Delete { .. }));
    assert!(change.steps[1].awaits_namesake());
    assert_eq!(body(&change, 1).value, settings(json!({"a": "2"})));
}

#[test]
fn an_object_that_is_being_deleted_is_created_again_once_it_has_gone() {
    let (wanted, mut going) = (settings(json!({"a": "1"})), settings(json!({"a": "1"})));
    going["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z".into();
    for intent in [
        Intent::create("c".into(), qd_manifest::write(&wanted)),
        Intent::Put { connection: "c".into(), kind: CONFIG_MAP.into(), value: wanted.clone() },
        Intent::Apply { connection: "c".into(), kind: CONFIG_MAP.into(), body: wanted.clone().into() },
    ] {
        let change = plan(Planner::new(vec![intent], Choices::new()).unwrap(), &[going.clone().into()]);
        assert!(change.steps[0].awaits_namesake() && !change.steps[0].name_taken, "{change:#?}");
    }
}

#[test]
fn a_file_keeps_the_comments_of_whoever_wrote_some() {
    let base = text(json!({"a": "x", "b": "x"}));
    let file = |text: String| Body { value: qd_manifest::read(&text).unwrap().remove(0).value, text: Some(text) };
    let saved = |draft: String, disk: String| {
        body(&plan(saving(Some(&base), &draft, Choices::new()), &[file(disk)]), 0).text.clone().unwrap()
    };
    let both = base.replace("a: x", "a: mine").replace("b: x", "b: theirs");
    let mine = saved(base.replace("a: x", "a: mine # why"), base.replace("b: x", "b: theirs"));
    assert_eq!(mine, both.replace("mine", "mine # why"));
    let theirs = saved(base.replace("a: x", "a: mine"), base.replace("b: x", "b: theirs # why"));
    assert_eq!(theirs, both.replace("theirs", "theirs # why"));
    let each = saved(base.replace("a: x", "a: mine # why"), base.replace("b: x", "b: theirs # because"));
    assert_eq!(each, both.replace("mine", "mine # why").replace("theirs", "theirs # because"));
}

#[test]
fn review_warns_of_whatever_will_overwrite_the_change() {
    let warnings = |metadata: Value| {
        let workload = overlay(
            &json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "namespace": "a"}}),
            &json!({"metadata": metadata}),
            None,
        );
        let autoscaler = json!({
            "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "h", "namespace": "a"},
            "spec": {"maxReplicas": 9, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}},
        });
        let reference = Reference { connection: "c".into(), kind: DEPLOYMENT.into(), key: "a/web".into() };
        let scale = Intent::Edit { reference, edits: vec![Edit::set(FieldPath::of("spec.replicas"), 3)] };
        let change = plan(Planner::new(vec![scale], Choices::new()).unwrap(), &[workload.into(), autoscaler.into()]);
        change.steps[0].notes.iter().map(|note| &*note.text).collect::<Vec<_>>().join("\n")
    };
    assert!(registry::kind(DEPLOYMENT).plan_reads().contains(&AUTOSCALER));
    assert!(warnings(json!({})).starts_with("An autoscaler keeps the replicas between 1 and 9"));
    for (key, value, expected) in [
        ("meta.helm.sh/release-name", "shop", "Helm manages this object (shop)"),
        ("argocd.argoproj.io/tracking-id", "shop:apps/Deployment:a/web", "Argo CD manages this object (shop)"),
        ("kustomize.toolkit.fluxcd.io/name", "shop", "Flux manages this object (shop)"),
    ] {
        assert!(warnings(json!({"annotations": {key: value}})).starts_with(expected), "{key}");
    }
}

fn applied(kind: &str, operation: Operation, after: Option<Value>) -> Recorded {
    let step = qd_model::step::Step::new("c".into(), kind.into(), operation);
    Recorded {
        kind: registry::kind(kind),
        step,
        state: StepState::Applied,
        live: true,
        key: Some("default/app".into()),
        after: after.map(Into::into),
        receipt: None,
        was_gone: false,
        other_receipts: Vec::new(),
    }
}

#[test]
fn undoing_an_edit_keeps_what_others_changed_since() {
    let (before, after) = (settings(json!({"a": "1"})), settings(json!({"a": "2", "added": "x"})));
    let update = Operation::Update { key: "default/app".into(), before: before.into(), body: after.clone().into() };
    let live = settings(json!({"a": "2", "added": "x", "later": "y"}));
    let change = plan(Planner::undoing(&[applied(CONFIG_MAP, update, Some(after))], Choices::new()), &[live.into()]);
    assert_eq!(body(&change, 0).value.at("data"), &json!({"a": "1", "later": "y"}));
}

#[test]
fn undoing_a_create_spares_a_successor_of_the_same_name() {
    let with_uid = |uid: &str| overlay(&settings(json!({})), &json!({"metadata": {"uid": uid}}), None);
    let record = [applied(CONFIG_MAP, Operation::Create { body: settings(json!({})).into() }, Some(with_uid("1")))];
    let steps = |uid| plan(Planner::undoing(&record, Choices::new()), &[with_uid(uid).into()]).steps.len();
    assert_eq!((steps("1"), steps("2")), (1, 0));
}

#[test]
fn a_controllers_pod_is_not_brought_back() {
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-1", "controller": true});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "app", "ownerReferences": [owner]}});
    let delete = Operation::delete("default/app".into(), pod.into());
    let change = plan(Planner::undoing(&[applied(POD, delete, None)], Choices::new()), &[]);
    assert!(change.steps.is_empty());
    assert!(change.untouched[0].notes[0].text.contains("ReplicaSet web-1 has made a new one"));
}

#[test]
fn continuing_takes_assigned_fields_from_the_steps_that_went_through() {
    let create = |value: Value| Operation::Create { body: value.into() };
    let first = applied(POD, create(json!({})), Some(json!({"metadata": {"uid": "u-1"}})));
    let mut second =
        Recorded { state: StepState::Failed, key: None, ..applied(CONFIG_MAP, create(settings(json!({}))), None) };
    let (from, to) = (FieldPath::of("metadata.uid"), FieldPath::of("data.owner"));
    second.step.assigned.push(qd_model::step::Assignment { from_step: 0, from, to });
    let change = plan(Planner::continuing(&[first, second], Choices::new()), &[]);
    assert_eq!((change.steps.len(), body(&change, 0).value.text("data.owner")), (1, "u-1"));
}
