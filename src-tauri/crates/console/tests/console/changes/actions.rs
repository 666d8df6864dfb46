//! Actions on objects, through the change pipeline.

use qd_console::change::ServerCheck;
use qd_manifest::Json;
use qd_model::kubernetes::{CRON_JOB, DEPLOYMENT, NODE, STATEFUL_SET};
use qd_spec::plan::StepState;

use super::*;

#[tokio::test]
async fn a_deployment_is_scaled_restarted_and_paused() {
    let desk = Desk::on_lab("rollout").await;
    desk.kubectl("create deployment web --image=app:1");
    desk.kubectl("autoscale deployment web --min=1 --max=5");
    let scaling = desk.act(DEPLOYMENT, "web", AdminAction::Scale { replicas: 3 }).await;
    assert!(notes(&scaling).contains("between 1 and 5"));
    desk.apply(scaling).await;
    desk.apply(desk.act(DEPLOYMENT, "web", AdminAction::Restart).await).await;
    desk.kubectl("rollout status deployment/web");
    assert_eq!(desk.kubectl("get replicasets -o name").lines().count(), 2);
    assert_eq!(desk.get("deployment/web").int("status.readyReplicas"), Some(3));

    desk.apply(desk.act(DEPLOYMENT, "web", AdminAction::Pause { paused: true }).await).await;
    let refused =
        desk.console.changes.propose_action(&[desk.reference(DEPLOYMENT, "web")], &AdminAction::Restart).await;
    assert!(refused.unwrap_err().message.contains("paused"));
}

#[tokio::test]
async fn workloads_roll_back_to_an_earlier_template() {
    let desk = Desk::on_lab("roll-back").await;
    let spec = "spec:\n  selector: {matchLabels: {app: KIND}}\n  template:\n    metadata: {labels: {app: KIND}}\n    \
                spec: {containers: [{name: app, image: 'app:1'}]}";
    for (id, kind) in [(DEPLOYMENT, "Deployment"), (STATEFUL_SET, "StatefulSet")] {
        LAB.apply(&desk.manifest("apps/v1", kind, "web", &spec.replace("KIND", kind))).unwrap();
        desk.kubectl(&format!("rollout status {kind}/web"));
        desk.kubectl(&format!("set image {kind}/web app=app:2"));
        desk.kubectl(&format!("rollout status {kind}/web"));
        let revisions =
            qd_console::change::revisions(&desk.console.connections, &desk.reference(id, "web")).await.unwrap();
        let listed: Vec<_> = revisions.iter().map(|one| (one.number, &*one.images[0], one.current)).collect();
        assert_eq!(listed, [(2, "app:2", true), (1, "app:1", false)]);

        desk.apply(desk.act(id, "web", AdminAction::RollBack { revision: 1 }).await).await;
        assert_eq!(desk.kubectl(&format!("get {kind}/web -o jsonpath={{.spec.template..image}}")), "app:1");
    }
}

#[tokio::test]
async fn a_cron_job_is_run_and_suspended() {
    let desk = Desk::on_lab("cron").await;
    desk.kubectl("create cronjob report --image=app:1 --schedule=@yearly");
    let run = desk.apply(desk.act(CRON_JOB, "report", AdminAction::RunNow).await).await;
    desk.progress(&run.id, |progress| progress.objects[0].as_ref().is_some_and(|job| job.status == "Complete")).await;
    desk.apply(desk.act(CRON_JOB, "report", AdminAction::Suspend { suspended: true }).await).await;
    assert!(desk.get("cronjob/report").flag("spec.suspend"));
}

#[tokio::test]
async fn several_objects_are_labelled_and_deleted_in_one_change() {
    let desk = Desk::on_lab("several").await;
    let objects = ["a", "b"].map(|name| {
        desk.kubectl(&format!("create configmap {name}"));
        desk.reference("ConfigMap", name)
    });
    let label = AdminAction::Label { key: "example.com/tier".into(), value: Some("gold".into()) };
    let change = desk.apply(desk.console.changes.propose_action(&objects, &label).await.unwrap()).await;
    let labelled = || desk.kubectl("get configmaps -l example.com/tier=gold -o name").lines().count();
    assert_eq!((&*change.title, labelled()), ("Label 2 config maps", 2));
    desk.apply(desk.console.changes.propose_action(&objects, &AdminAction::Delete).await.unwrap()).await;
    assert_eq!(labelled(), 0);
}

#[tokio::test]
async fn a_drain_waits_for_a_budget_and_can_be_cancelled_and_continued() {
    let desk = Desk::on_lab("drain").await;
    // The taint keeps the pods of other tests away.
    let mut node = LAB.get(&["node/node-1"]).unwrap();
    node["metadata"] = serde_json::json!({"name": "drained"});
    node["spec"] = serde_json::json!({"taints": [{"key": "drain-test", "effect": "NoSchedule"}]});
    LAB.create(&[node]).unwrap();
    for name in ["guarded", "loose"] {
        LAB.apply(&format!("{}  nodeName: drained\n", desk.pod(name, "app:1"))).unwrap();
    }
    desk.kubectl("label pod guarded app=guarded");
    desk.kubectl("create poddisruptionbudget keep --selector=app=guarded --min-available=1");
    desk.kubectl("wait --for=jsonpath={.status.currentHealthy}=1 poddisruptionbudget/keep --timeout=120s");

    let review = desk.act(NODE, "drained", AdminAction::Drain).await;
    let checks: Vec<_> = review.steps.iter().map(|step| step.check).collect();
    assert_eq!(checks, [ServerCheck::Passed, ServerCheck::Held, ServerCheck::Passed]);
    assert!(notes(&review).contains("No controller replaces this pod"));
    let drain = desk.start(review).await;
    let states = |change: &ChangeSummary| change.steps.iter().map(|step| step.state).collect::<Vec<_>>();
    let held = [StepState::Applied, StepState::Waiting, StepState::Applied];
    desk.progress(&drain, |progress| states(&progress.change) == held).await;
    let second_instance = open(desk.data.path()).await;
    assert_eq!(second_instance.history.get(&drain).await.unwrap().state, ChangeState::Running);
    assert!(
        second_instance.changes.propose_continue(&drain).await.unwrap_err().message.contains("still being applied")
    );
    assert!(second_instance.changes.cancel(&drain).unwrap_err().message.contains("Another Quarterdeck window"));
    desk.console.changes.cancel(&drain).unwrap();
    assert_eq!(second_instance.history.settled(&drain).await.unwrap().state, ChangeState::Partial);
    assert_eq!(desk.console.history.settled(&drain).await.unwrap().state, ChangeState::Partial);
    assert!(
        desk.get("node/drained").flag("spec.unschedulable")
            && !desk.get("pod/guarded").has("metadata.deletionTimestamp")
    );

    let rest = desk.start(desk.console.changes.propose_continue(&drain).await.unwrap()).await;
    desk.kubectl("delete poddisruptionbudget keep");
    assert_eq!(desk.console.history.settled(&rest).await.unwrap().state, ChangeState::Applied);
    let undoing = desk.console.changes.propose_undo(&rest).await.unwrap();
    assert!(notes(&undoing).contains("cannot be undone"));
    desk.apply(undoing).await;
    assert!(desk.console.history.get(&drain).await.unwrap().undone);
    assert!(!desk.get("node/drained").flag("spec.unschedulable"));
}
