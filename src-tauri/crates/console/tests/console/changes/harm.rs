//! Review says what a change destroys.

use qd_console::change::ServerCheck;
use qd_model::kubernetes::{CLAIM, DEPLOYMENT, NODE, STATEFUL_SET, VOLUME};
use qd_spec::plan::StepState;
use serde_json::json;

use super::*;

impl Desk {
    /// Two replicas, each with a bound volume that reclaims by deleting, and a claim retention of `Delete`.
    async fn database(&self) {
        let (class, storage) = (&self.namespace, json!({"storage": "1Gi"}));
        let volume = |number| {
            let spec = json!({
                "capacity": storage, "accessModes": ["ReadWriteOnce"], "storageClassName": class,
                "persistentVolumeReclaimPolicy": "Delete", "csi": {"driver": "test", "volumeHandle": format!("{class}-{number}")},
                "claimRef": {"namespace": class, "name": format!("data-db-{number}")},
            });
            json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": format!("{class}-{number}")}, "spec": spec})
        };
        let claim =
            json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": {"requests": storage}});
        let spec = json!({
            "replicas": 2,
            "selector": {"matchLabels": {"app": "db"}},
            "template": {"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [{"name": "db", "image": "db:1"}]}},
            "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}],
            "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete", "whenScaled": "Delete"},
        });
        let set = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db", "namespace": class}, "spec": spec});
        LAB.create(&[volume(0), volume(1), set]).unwrap();
        self.kubectl("wait --for=jsonpath={.status.readyReplicas}=2 statefulset/db --timeout=120s");
    }

    fn uids(&self, kinds: &str) -> String {
        self.kubectl(&format!("get {kinds} -o jsonpath={{.items[*].metadata['uid','deletionTimestamp']}}"))
    }
}

#[tokio::test]
async fn claims_and_volumes_that_a_stateful_set_takes_with_it_are_listed() {
    let desk = Desk::on_lab("retention").await;
    desk.database().await;
    let scaling = desk.act(STATEFUL_SET, "db", AdminAction::Scale { replicas: 1 }).await;
    assert!(scaling.destructive);
    assert_eq!(listed(&scaling), ["PersistentVolumeClaim retention/data-db-1", "PersistentVolume retention-1"]);
    assert!(!desk.act(STATEFUL_SET, "db", AdminAction::Scale { replicas: 3 }).await.destructive);
    assert_eq!(
        listed(&desk.delete(CLAIM, "data-db-0").await),
        ["PersistentVolume retention-0", "StatefulSet db volume, in 1 pod"]
    );

    let deletion = desk.delete(STATEFUL_SET, "db").await;
    for lost in ["PersistentVolumeClaim retention/data-db-0", "Pod retention/db-1", "PersistentVolume retention-0"] {
        assert!(listed(&deletion).iter().any(|row| row == lost), "{lost} in {deletion:#?}");
    }
    let (before, orphaning) = (desk.uids("pods,pvc"), desk.take(&deletion, "Orphan them").await);
    assert!(!notes(&orphaning).contains("erased"));
    desk.apply(orphaning).await;
    desk.kubectl("wait --for=delete statefulset/db --timeout=120s");
    assert_eq!(desk.uids("pods,pvc"), before);
}

#[tokio::test]
async fn recreating_a_stateful_set_and_undoing_that_keep_its_pods_and_claims() {
    let desk = Desk::on_lab("recreated-set").await;
    desk.database().await;
    let before = desk.uids("pods,pvc");
    let refused = desk.edit(&desk.base(STATEFUL_SET, "db").await, "OrderedReady", "Parallel").await;
    let recreation = desk.apply(desk.take(&refused, "Delete and recreate").await).await;
    desk.kubectl("wait --for=jsonpath={.status.readyReplicas}=2 statefulset/db --timeout=120s");
    desk.undo(&recreation).await;
    desk.kubectl("wait --for=jsonpath={.status.readyReplicas}=2 statefulset/db --timeout=120s");
    assert_eq!(
        (desk.get("statefulset/db").text("spec.podManagementPolicy"), desk.uids("pods,pvc")),
        ("OrderedReady", before)
    );
}

#[tokio::test]
async fn a_retention_that_turns_to_delete_after_the_review_stops_the_change() {
    let desk = Desk::on_lab("late-retention").await;
    desk.database().await;
    let policy = |policy: &str| {
        let patch =
            json!({"spec": {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": policy, "whenScaled": policy}}});
        desk.kubectl(&format!("patch statefulset db -p {patch}"))
    };
    policy("Retain");
    let reviews =
        [desk.act(STATEFUL_SET, "db", AdminAction::Scale { replicas: 1 }).await, desk.delete(STATEFUL_SET, "db").await];
    policy("Delete");
    for review in reviews {
        assert!(desk.attempt(review).await.steps[0].message.as_ref().unwrap().contains("would erase stored data"));
    }
    assert_eq!(desk.get("statefulset/db").int("spec.replicas"), Some(2));
}

#[tokio::test]
async fn a_delete_lists_owned_objects_a_namespaces_contents_and_a_definitions_objects() {
    let desk = Desk::on_lab("contents").await;
    desk.kubectl("create deployment web --image=app:1");
    desk.kubectl("rollout status deployment/web");
    let mast = desk.manifest("changes.test/v1", "Mast", "fore", "");
    desk.create([definition("Mast", json!({"type": "object"})), mast].join("---\n")).await;

    assert!(notes(&desk.delete(DEPLOYMENT, "web").await).contains("Pod (1), ReplicaSet (1)."));
    assert_eq!(listed(&desk.delete(CRD, "masts.changes.test").await), ["Mast contents/fore"]);
    let everything = desk.delete(NAMESPACE, "contents").await;
    for lost in ["Deployment contents/web", "Mast contents/fore"] {
        assert!(listed(&everything).iter().any(|row| row == lost), "{lost} in {everything:#?}");
    }
    assert_eq!(offer(&everything, "Orphan them"), None);
}

#[tokio::test]
async fn only_a_refusal_that_names_what_an_earlier_step_creates_is_deferred() {
    let desk = Desk::on_lab("deferral").await;
    desk.kubectl("label namespace deferral pod-security.kubernetes.io/enforce=baseline");
    let documents = [
        desk.manifest("v1", "ServiceAccount", "robot", ""),
        "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: deferral}\nvalue: 1\n".to_owned(),
        "apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: deferral}\nhandler: test\n".to_owned(),
        desk.pod("privileged", "app:1") + "  hostNetwork: true\n",
        desk.pod("misspelt", "app:1") + "  priorityClassName: deferal\n",
        desk.pod("classed", "app:1") + "  priorityClassName: deferral\n",
        desk.pod("sandboxed", "app:1") + "  runtimeClassName: deferral\n",
    ];
    let review = desk.save(documents.join("---\n"), Vec::new()).await;
    let checks: Vec<_> = review.steps[3..].iter().map(|step| step.check).collect();
    assert_eq!(checks, [ServerCheck::Refused, ServerCheck::Refused, ServerCheck::Deferred, ServerCheck::Deferred]);
    assert!(notes(&review).contains("violates PodSecurity"));
}

/// With no controllers, a terminating namespace keeps its pods for as long as the test needs.
#[tokio::test(flavor = "multi_thread")]
async fn a_drain_goes_on_past_pods_that_cannot_be_evicted() {
    let lab: &Lab = &crate::faults::LAB;
    let kubectl = |line: &str| lab.kubectl(&line.split(' ').collect::<Vec<_>>()).unwrap();
    let pod = |namespace: &str, name: &str| {
        let spec = json!({"nodeName": "awkward", "containers": [{"name": "app", "image": "app:1"}]});
        let metadata = json!({"name": name, "namespace": namespace, "labels": {"app": name}});
        lab.create(&[json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})]).unwrap();
        kubectl(&format!(
            r#"patch pod {name} -n {namespace} --subresource=status -p {{"status":{{"phase":"Running"}}}}"#
        ));
    };
    lab.create(&[json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "awkward"}})]).unwrap();
    for (namespace, names) in [("drain-a", &["leaving"][..]), ("drain-b", &["doubly-guarded", "replaced", "usual"])] {
        kubectl(&format!("create namespace {namespace}"));
        names.iter().for_each(|name| pod(namespace, name));
    }
    for budget in ["one", "two"] {
        kubectl(&format!(
            "create poddisruptionbudget {budget} -n drain-b --selector=app=doubly-guarded --min-available=0"
        ));
    }
    kubectl("delete namespace drain-a --wait=false");
    let data = tempfile::tempdir().unwrap();
    let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![lab.kubeconfig().into()] })
        .await
        .unwrap();
    let desk = Desk {
        connection: console.connections.context_named(ADMIN_CONTEXT).unwrap(),
        console,
        namespace: "".into(),
        data,
    };

    let mut review = desk.act(NODE, "awkward", AdminAction::Drain).await;
    eventually("admission to see the namespace terminate", async || {
        review = desk.act(NODE, "awkward", AdminAction::Drain).await;
        review.steps[1].check == ServerCheck::Held
    })
    .await;
    assert!(notes(&review).contains("more than one PodDisruptionBudget"));
    kubectl("delete pod replaced -n drain-b --force");
    pod("drain-b", "replaced");
    let drain = desk.start(review).await;
    let states = |change: &ChangeSummary| change.steps[1..].iter().map(|step| step.state).collect::<Vec<_>>();
    let others = [StepState::Failed, StepState::Applied, StepState::Applied];
    desk.progress(&drain, |progress| states(&progress.change) == [&[StepState::Waiting], &others[..]].concat()).await;
    kubectl("delete pod leaving -n drain-a --wait=false");
    assert_eq!(
        states(&desk.console.history.settled(&drain).await.unwrap()),
        [&[StepState::Applied], &others[..]].concat()
    );
    let stopping = kubectl("get pods -n drain-b -o jsonpath={.items[?(@.metadata.deletionTimestamp)].metadata.name}");
    assert_eq!(stopping, "usual");
}

#[tokio::test]
async fn a_retained_volume_is_not_erased_unannounced_and_takes_its_claim_back() {
    let desk = Desk::on_lab("retained").await;
    let volume = "apiVersion: v1\nkind: PersistentVolume\nmetadata: {name: retained}\nspec:\n  capacity: {storage: 1Gi}\n  \
                  accessModes: [ReadWriteOnce]\n  storageClassName: retained\n  csi: {driver: test, volumeHandle: retained}\n";
    let claim =
        "spec: {accessModes: [ReadWriteOnce], storageClassName: retained, resources: {requests: {storage: 1Gi}}}";
    LAB.apply(&format!("{volume}---\n{}", desk.manifest("v1", "PersistentVolumeClaim", "data", claim))).unwrap();
    let reaches = |object: &str, phase: &str| {
        desk.kubectl(&format!("wait --for=jsonpath={{.status.phase}}={phase} {object} --timeout=120s"))
    };
    reaches("pvc/data", "Bound");
    let deletion = desk.apply(desk.delete(CLAIM, "data").await).await;
    reaches("pv/retained", "Released");

    let erasing = desk.edit(&desk.base(VOLUME, "retained").await, ": Retain", ": Delete").await;
    assert!(erasing.destructive && notes(&erasing).contains("erased at once"));
    desk.undo(&deletion).await;
    reaches("pvc/data", "Bound");
    assert_eq!(desk.get("pvc/data").text("spec.volumeName"), "retained");
}

#[tokio::test]
async fn a_definition_that_gains_a_field_is_waited_for_and_one_that_loses_it_is_a_danger() {
    let (desk, name) = (Desk::on_lab("schema-change").await, "keels.changes.test");
    desk.create(definition("Keel", json!({"type": "object", "properties": {"depth": {"type": "string"}}}))).await;
    let base = desk.base(CRD, name).await;
    let path = "spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.width".parse().unwrap();
    let wider = qd_manifest::apply(&base.text, 0, &[qd_manifest::Edit::set(path, json!({"type": "string"}))]).unwrap();
    let keel = desk.manifest("changes.test/v1", "Keel", "main", "spec: {width: narrow}");
    let review = desk.save(format!("{wider}---\n{keel}"), vec![base]).await;
    assert_eq!(review.steps[1].check, ServerCheck::Deferred);
    let undoing = desk.console.changes.propose_undo(&desk.apply(review).await.id).await.unwrap();
    assert!(notes(&undoing).contains("no longer declares spec.width"));
}
