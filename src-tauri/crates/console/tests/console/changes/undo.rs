//! Undo on a cluster puts back what was there, and no more.

use qd_model::kubernetes::{CONFIG_MAP, DEPLOYMENT};
use serde_json::json;

use super::*;

impl Desk {
    fn own(&self, dependent: &str, owner: &str) {
        let uid = self.get(&format!("configmap/{owner}")).shown("metadata.uid");
        let owners = json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": owner, "uid": uid}]);
        self.kubectl(&format!("patch configmap {dependent} -p {}", json!({"metadata": {"ownerReferences": owners}})));
    }

    fn owner_of(&self, dependent: &str) -> Value {
        self.get(&format!("configmap/{dependent}"))["metadata"]["ownerReferences"][0]["uid"].clone()
    }
}

#[tokio::test]
async fn a_delete_is_undone_as_the_object_was_when_it_went() {
    let desk = Desk::on_lab("latest").await;
    desk.kubectl("create configmap app --from-literal=a=reviewed");
    let review = desk.delete(CONFIG_MAP, "app").await;
    desk.kubectl(r#"patch configmap app -p {"data":{"a":"later"}}"#);
    desk.undo(&desk.apply(review).await).await;
    assert_eq!(desk.get("configmap/app").text("data.a"), "later");
}

#[tokio::test]
async fn an_object_comes_back_with_the_owners_that_exist() {
    let desk = Desk::on_lab("owners").await;
    for name in ["owner", "kept", "together", "orphan"] {
        desk.kubectl(&format!("create configmap {name}"));
    }
    let uid = || desk.get("configmap/owner")["metadata"]["uid"].clone();
    for dependent in ["kept", "together", "orphan"] {
        desk.own(dependent, "owner");
    }
    let (kept, orphan) = (desk.delete(CONFIG_MAP, "kept").await, desk.delete(CONFIG_MAP, "orphan").await);
    let (kept, orphan) = (desk.apply(kept).await, desk.apply(orphan).await);

    let both = [desk.reference(CONFIG_MAP, "together"), desk.reference(CONFIG_MAP, "owner")];
    desk.undo(&desk.apply(desk.console.changes.propose_action(&both, &AdminAction::Delete).await.unwrap()).await).await;
    desk.undo(&kept).await;
    assert_eq!([desk.owner_of("together"), desk.owner_of("kept")], [uid(), uid()]);

    desk.kubectl("delete configmap owner");
    let review = desk.console.changes.propose_undo(&orphan.id).await.unwrap();
    assert!(notes(&review).contains("Its owner, ConfigMap owner, is gone"));
    desk.apply(review).await;
    assert_eq!(desk.owner_of("orphan"), Value::Null);
}

#[tokio::test]
async fn a_rollback_leaves_the_annotations_that_kubectls_does() {
    let desk = Desk::on_lab("annotations").await;
    for name in ["ours", "kubectl"] {
        let template =
            json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}});
        let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": template});
        let metadata = json!({"name": name, "namespace": desk.namespace, "annotations": {"kubernetes.io/change-cause": "first", "gone": "x"}});
        LAB.create(&[json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})])
            .unwrap();
        desk.kubectl(&format!("rollout status deployment/{name}"));
        let second = json!({
            "metadata": {"annotations": {"kubernetes.io/change-cause": "second", "gone": null, "added": "x"}},
            "spec": {"template": {"spec": {"containers": [{"name": "app", "image": "app:2"}]}}},
        });
        desk.kubectl(&format!("patch deployment {name} -p {second}"));
        desk.kubectl(&format!("rollout status deployment/{name}"));
    }
    desk.apply(desk.act(DEPLOYMENT, "ours", AdminAction::RollBack { revision: 1 }).await).await;
    desk.kubectl("rollout undo deployment/kubectl");
    let annotations = |name: &str| {
        desk.kubectl(&format!("rollout status deployment/{name}"));
        desk.get(&format!("deployment/{name}"))["metadata"]["annotations"].clone()
    };
    assert_eq!(annotations("ours"), annotations("kubectl"));
    assert_eq!(annotations("ours")["kubernetes.io/change-cause"], "first");
}

#[tokio::test]
async fn review_names_the_owner_of_a_field_and_undo_hands_it_back() {
    let desk = Desk::on_lab("managers").await;
    // Helm 4 applies on the server under this name.
    let upgrade = |value: &str| {
        let text = desk.manifest("v1", "ConfigMap", "app", &format!("data: {{a: {value}, b: {value}}}"));
        LAB.kubectl_with_input(&["apply", "--server-side", "--field-manager=helm", "--filename=-"], &text)
    };
    upgrade("first").unwrap();
    let unowned = desk.edit(&desk.base(CONFIG_MAP, "app").await, "  b:", "  c: mine\n  b:").await;
    assert_eq!(notes(&unowned), "");
    let review = desk.edit(&desk.base(CONFIG_MAP, "app").await, "a: first", "a: mine").await;
    assert!(
        notes(&review).starts_with("Helm owns data.a. The next `helm upgrade` fails with a conflict"),
        "{review:#?}"
    );
    let edit = desk.apply(review).await;
    assert!(upgrade("second").unwrap_err().to_string().contains("conflict"));
    desk.undo(&edit).await;
    upgrade("second").unwrap();

    desk.undo(&desk.apply(desk.delete(CONFIG_MAP, "app").await).await).await;
    upgrade("third").unwrap();
}

#[tokio::test]
async fn undoing_a_create_asks_before_it_takes_what_others_have_added() {
    let desk = Desk::on_lab("added-since").await;
    let creation = desk.create(desk.manifest("v1", "ConfigMap", "app", "data: {a: ours}")).await;
    let early = desk.console.changes.propose_undo(&creation.id).await.unwrap();
    desk.kubectl(r#"patch configmap app -p {"data":{"b":"theirs"}}"#);
    assert_eq!(desk.attempt(early).await.state, ChangeState::Failed);
    let review = desk.console.changes.propose_undo(&creation.id).await.unwrap();
    assert!(review.blocked.is_some() && notes(&review).contains("data.b"));
    assert!(desk.take(&review, "Leave it").await.steps.is_empty());
    desk.apply(desk.take(&review, "Delete it anyway").await).await;
}

#[tokio::test]
async fn an_object_that_someone_else_deleted_first_does_not_come_back() {
    let desk = Desk::on_lab("gone-first").await;
    desk.kubectl("create configmap app");
    let review = desk.delete(CONFIG_MAP, "app").await;
    desk.kubectl("delete configmap app");
    let deletion = desk.apply(review).await;
    assert!(!deletion.can_undo && desk.console.changes.propose_undo(&deletion.id).await.unwrap().steps.is_empty());
}

#[tokio::test]
async fn a_namespace_does_not_take_others_objects_with_it_unasked() {
    let desk = Desk { namespace: "shared-since".into(), ..Desk::on_lab("shared-since-home").await };
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shared-since}\n";
    let creation = desk.create(format!("{namespace}---\n{}", desk.manifest("v1", "ConfigMap", "ours", ""))).await;
    let early = desk.delete(NAMESPACE, "shared-since").await;
    desk.kubectl("create configmap theirs");
    assert!(desk.attempt(early).await.steps[0].message.as_ref().unwrap().contains("ConfigMap shared-since/theirs"));

    let review = desk.console.changes.propose_undo(&creation.id).await.unwrap();
    assert!(review.blocked.is_some());
    desk.apply(desk.take(&review, "Leave it").await).await;
    assert_eq!(desk.kubectl("get configmaps ours theirs --ignore-not-found -o name").trim(), "configmap/theirs");
}

#[tokio::test]
async fn a_status_that_a_manifest_states_is_shown_and_restored() {
    let (desk, kind) = (Desk::on_lab("own-status").await, "Log.changes.test");
    let open = definition("Log", json!({"type": "object"}))
        .replace("  properties:", "  x-kubernetes-preserve-unknown-fields: true\n          properties:");
    desk.create(format!("{open}---\n{}", desk.manifest("changes.test/v1", "Log", "day", "status: {phase: one}"))).await;
    let review = desk.edit(&desk.base(kind, "day").await, "phase: one", "phase: two").await;
    assert!(review.steps[0].diff.after.contains("phase: two"));
    desk.undo(&desk.apply(review).await).await;
    desk.undo(&desk.apply(desk.delete(kind, "day").await).await).await;
    assert_eq!(desk.get("logs.changes.test/day").text("status.phase"), "one");
}
