//! Changes to a cluster.

use qd_console::change::ServerCheck;
use qd_manifest::Json;
use qd_model::Health;
use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT, POD, SERVICE};
use qd_spec::plan::StepState;
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_pod_is_dry_run_created_followed_until_ready_and_undone() {
    let desk = Desk::on_lab("create").await;
    let review = desk.save(format!("# ours\n{}", desk.pod("web", "app:1")), Vec::new()).await;
    let step = &review.steps[0];
    assert_eq!((&*review.title, step.check), ("Create Pod web", ServerCheck::Passed));
    assert!(step.diff.after.contains("restartPolicy: Always") && !step.diff.after.contains("kube-api-access"));
    assert!(notes(&review).contains("stores no comments"));
    assert_eq!(desk.kubectl("get pods -o name"), "");

    let change = desk.apply(review).await;
    desk.progress(&change.id, |progress| progress.headline == "Applied and ready").await;
    let undoing = desk.undo(&change).await;
    desk.progress(&undoing.id, |progress| progress.objects[0].as_ref().is_some_and(|pod| pod.status == "Gone")).await;
    assert!(desk.console.history.get(&change.id).await.unwrap().undone);
}

#[tokio::test]
async fn a_stalled_rollout_names_the_pod_and_its_cause() {
    let desk = Desk::on_lab("stall").await;
    let text = desk.kubectl("create deployment web --image=app:missing --dry-run=client -o yaml");
    let change = desk.create(text).await;
    let stalled = desk.progress(&change.id, |progress| progress.health == Health::Failing).await;
    let cause = &stalled.objects[0].as_ref().unwrap().causes[0];
    assert!(cause.name.starts_with("Pod web-") && cause.text.contains("app:missing"), "{cause:?}");
}

#[tokio::test]
async fn a_refusal_comes_back_on_its_field_and_document() {
    let desk = Desk::on_lab("refusal").await;
    let review = desk.save([desk.pod("good", "app:1"), desk.pod("Bad_Name", "app:1")].join("---\n"), Vec::new()).await;
    let refusal = &review.refusals[0];
    assert_eq!((refusal.document, &*refusal.path.to_string()), (1, "metadata.name"));
    assert!(desk.console.changes.apply(&review.id, &[]).await.is_err());
    assert_eq!(desk.kubectl("get pods -o name"), "");
}

#[tokio::test]
async fn others_changes_are_merged_and_only_a_real_clash_is_asked() {
    let desk = Desk::on_lab("merge").await;
    desk.kubectl("create configmap app --from-literal=a=old --from-literal=b=old --from-literal=gone=x");
    let base = desk.base(CONFIG_MAP, "app").await;
    desk.kubectl(r#"patch configmap app -p {"data":{"a":"theirs","c":"theirs"}}"#);
    let review = desk.save(base.text.replace(": old", ": mine").replace("  gone: x\n", ""), vec![base]).await;
    let [clash] = &review.steps[0].clashes[..] else { panic!("{review:#?}") };
    assert!(desk.console.changes.apply(&review.id, &[]).await.is_err());

    let settled = desk.console.changes.answer_review(&review.id, &clash.question, ReviewChoice::Theirs).await.unwrap();
    let change = desk.apply(settled).await;
    assert_eq!(desk.get("configmap/app")["data"], json!({"a": "theirs", "b": "mine", "c": "theirs"}));
    desk.undo(&change).await;
    assert_eq!(desk.get("configmap/app")["data"], json!({"a": "theirs", "b": "old", "c": "theirs", "gone": "x"}));
}

#[tokio::test]
async fn a_change_after_the_review_is_kept_and_never_overwritten() {
    let desk = Desk::on_lab("late").await;
    desk.kubectl("create configmap app --from-literal=a=first");
    let review = desk.edit(&desk.base(CONFIG_MAP, "app").await, "a: first", "a: second").await;
    desk.kubectl("label configmap app late=too");
    desk.apply(review).await;
    assert_eq!(desk.get("configmap/app").text("metadata.labels.late"), "too");

    let review = desk.edit(&desk.base(CONFIG_MAP, "app").await, "a: second", "a: third").await;
    desk.kubectl(r#"patch configmap app -p {"data":{"a":"theirs"}}"#);
    let failed = desk.attempt(review).await;
    assert_eq!((failed.state, desk.get("configmap/app").text("data.a")), (ChangeState::Failed, "theirs"));
    assert_eq!(desk.console.changes.propose_continue(&failed.id).await.unwrap().steps[0].clashes.len(), 1);
}

#[tokio::test]
async fn an_immutable_field_offers_to_recreate_and_that_can_be_undone() {
    let desk = Desk::on_lab("immutable").await;
    desk.create(desk.pod("web", "app:1")).await;
    desk.kubectl("wait --for=condition=Ready pod/web --timeout=120s");
    let review = desk.edit(&desk.base(POD, "web").await, "restartPolicy: Always", "restartPolicy: Never").await;
    let recreating = desk.accept(&review).await;
    assert!(recreating.destructive && notes(&recreating).contains("identity"));
    let change = desk.apply(recreating).await;
    assert_eq!(desk.get("pod/web").text("spec.restartPolicy"), "Never");
    desk.undo(&change).await;
    assert_eq!(desk.get("pod/web").text("spec.restartPolicy"), "Always");
}

#[tokio::test]
async fn a_controllers_pod_offers_its_deployment() {
    let desk = Desk::on_lab("owned").await;
    desk.kubectl("create deployment web --image=app:1");
    desk.kubectl("rollout status deployment/web");
    let pod = desk.kubectl("get pods -o jsonpath={.items[0].metadata.name}");
    let review = desk.edit(&desk.base(POD, &pod).await, "restartPolicy: Always", "restartPolicy: Never").await;
    let [ReviewOffer::EditOwner { reference, .. }] = &review.steps[0].offers[..] else { panic!("{review:#?}") };
    assert_eq!(*reference, desk.reference(DEPLOYMENT, "web"));
}

#[tokio::test]
async fn deleted_objects_come_back_less_what_the_server_assigned() {
    let desk = Desk::on_lab("restore").await;
    desk.kubectl("create service clusterip web --tcp=80");
    desk.kubectl("create job once --image=app:1");
    for (kind, name, says) in [(SERVICE, "web", "cluster IP"), ("Job.batch", "once", "runs again")] {
        let uid = || desk.get(&format!("{kind}/{name}")).shown("metadata.uid");
        let first = uid();
        let deletion = desk.apply(desk.act(kind, name, AdminAction::Delete).await).await;
        let undoing = desk.console.changes.propose_undo(&deletion.id).await.unwrap();
        assert!(notes(&undoing).contains(says), "{undoing:#?}");
        desk.apply(undoing).await;
        assert_ne!(uid(), first);
    }
}

#[tokio::test]
async fn a_change_that_fails_midway_can_be_continued_or_undone() {
    let desk = Desk::on_lab("midway").await;
    let stop_at_second = async |names: [&str; 3]| {
        let review =
            desk.save(names.map(|name| desk.manifest("v1", "ConfigMap", name, "")).join("---\n"), Vec::new()).await;
        desk.kubectl(&format!("create configmap {}", names[1]));
        let change = desk.attempt(review).await;
        let states: Vec<_> = change.steps.iter().map(|step| step.state).collect();
        assert_eq!(states, [StepState::Applied, StepState::Failed, StepState::Pending]);
        assert_eq!((change.refusals[0].document, &*change.refusals[0].path.to_string()), (1, "metadata.name"));
        assert!(change.state == ChangeState::Partial && change.can_continue && change.can_undo);
        change
    };
    let first = stop_at_second(["a", "b", "c"]).await;
    desk.kubectl("delete configmap b");
    desk.apply(desk.console.changes.propose_continue(&first.id).await.unwrap()).await;
    desk.undo(&stop_at_second(["d", "e", "f"]).await).await;
    let names =
        desk.kubectl("get configmaps --field-selector=metadata.name!=kube-root-ca.crt -o jsonpath={..metadata.name}");
    assert_eq!(names, "a b c e");
}

#[tokio::test]
async fn objects_wait_for_the_namespace_and_the_kind_that_come_before_them() {
    let desk = Desk { namespace: "made-here".into(), ..Desk::on_lab("prerequisites").await };
    let documents = [
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: made-here}\n".to_owned(),
        definition("Buoy", json!({"type": "object"})),
        desk.manifest("changes.test/v1", "Buoy", "north", ""),
        desk.pod("web", "app:1"),
    ];
    let review = desk.save(documents.join("---\n"), Vec::new()).await;
    assert_eq!([review.steps[2].check, review.steps[3].check], [ServerCheck::Deferred; 2]);
    desk.apply(review).await;
    assert_eq!(desk.get("buoys.changes.test/north").text("kind"), "Buoy");
}

#[tokio::test]
async fn one_change_spans_a_cluster_and_a_folder() {
    let (desk, folder) = (Desk::on_lab("spanning").await, tempfile::tempdir().unwrap());
    let saved = desk.console.connections.add_folder(folder.path()).await.unwrap();
    let text = desk.manifest("v1", "ConfigMap", "both", "");
    let save = |connection: &ConnectionId| Intent::create(connection.clone(), text.clone());
    let change =
        desk.apply(desk.console.changes.propose(vec![save(&desk.connection), save(&saved)]).await.unwrap()).await;
    assert_eq!(change.connections.len(), 2);
    assert_eq!(desk.console.history.list(Some(&saved), 10).await.unwrap(), [change]);
    assert_eq!(desk.get("configmap/both").text("metadata.name"), "both");
}

#[tokio::test]
async fn a_custom_list_is_merged_by_the_key_that_its_definition_states() {
    let desk = Desk::on_lab("keyed").await;
    let fields = json!({"name": {"type": "string"}, "port": {"type": "integer"}, "host": {"type": "string"}});
    let item = json!({"type": "object", "required": ["name"], "properties": fields});
    let list = json!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"], "items": item});
    LAB.apply(&definition("Gate", json!({"type": "object", "properties": {"listeners": list}}))).unwrap();
    let (kind, session) = ("Gate.changes.test", desk.console.connections.session(&desk.connection).await.unwrap());
    eventually("the schema", async || matches!(session.connection.schema(&kind.into()).await, Ok(Some(_)))).await;
    desk.create(desk.manifest(
        "changes.test/v1",
        "Gate",
        "main",
        "spec: {listeners: [{name: web, port: 80, host: a}]}",
    ))
    .await;

    let review = desk.edit(&desk.base(kind, "main").await, "port: 80", "port: 81").await;
    desk.kubectl(r#"patch gates.changes.test main --type=json -p [{"op":"replace","path":"/spec/listeners/0/host","value":"b"}]"#);
    desk.apply(review).await;
    assert_eq!(
        desk.get("gates.changes.test/main")["spec"]["listeners"],
        json!([{"name": "web", "port": 81, "host": "b"}])
    );
}

#[tokio::test]
async fn updating_instead_drops_the_strategy_that_is_replaced() {
    let desk = Desk::on_lab("retain").await;
    let text = desk.kubectl("create deployment web --image=app:1 --dry-run=client -o yaml");
    desk.create(text.clone()).await;
    let taken = desk.save(text.replace("strategy: {}", "strategy: {type: Recreate}"), Vec::new()).await;
    desk.apply(desk.take(&taken, "Update it instead").await).await;
    assert_eq!(desk.get("deployment/web")["spec"]["strategy"], json!({"type": "Recreate"}));
}

#[tokio::test]
async fn a_pasted_service_gets_an_address_of_its_own() {
    let desk = Desk::on_lab("pasted").await;
    desk.kubectl("create service clusterip web --tcp=80");
    let copies = [("dump", desk.kubectl("get service web -o yaml")), ("editor", desk.base(SERVICE, "web").await.text)];
    for (name, text) in copies {
        let review = desk.save(text.replace("  name: web\n", &format!("  name: {name}\n")), Vec::new()).await;
        assert!(offer(&review, "Keep these fields").unwrap().text.contains("spec.clusterIP"));
        desk.apply(review).await;
        assert_ne!(
            desk.get(&format!("service/{name}"))["spec"]["clusterIP"],
            desk.get("service/web")["spec"]["clusterIP"]
        );
    }
    desk.create(desk.manifest("v1", "Service", "pinned", "spec: {clusterIP: 10.96.0.77, ports: [{port: 80}]}")).await;
    desk.undo(&desk.apply(desk.delete(SERVICE, "pinned").await).await).await;
    assert_eq!(desk.get("service/pinned").text("spec.clusterIP"), "10.96.0.77");
}
