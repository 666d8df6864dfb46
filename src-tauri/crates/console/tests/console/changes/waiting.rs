//! Steps that depend on a deletion. The tests play the controllers, so each finalizer lasts just as long as they need.

use qd_console::fleet::{JoinRequest, propose_join};
use qd_model::kubeadmiral::{self as ka, SYSTEM_NAMESPACE};
use qd_model::kubernetes::{CONFIG_MAP, SECRET};
use qd_spec::plan::StepState;
use serde_json::json;

use super::*;

fn set_finalizers(lab: &Lab, object: &str, finalizers: &[&str]) {
    let patch = json!({"metadata": {"finalizers": finalizers}}).to_string();
    lab.kubectl(&["patch", "--type=merge", "-p", &patch].into_iter().chain(object.split(' ')).collect::<Vec<_>>())
        .unwrap();
}

fn exists(lab: &Lab, object: &str) -> bool {
    lab.get(&object.split(' ').collect::<Vec<_>>()).is_ok()
}

fn titles(review: &Review) -> Vec<&str> {
    review.steps.iter().map(|step| &*step.title).collect()
}

impl Desk {
    /// Applies a review until a step waits for this.
    async fn until_waiting(&self, review: Review, awaited: &str) -> ChangeId {
        let id = self.console.changes.apply(&review.id, &review.names_to_type).await.unwrap();
        self.waits_for(&id, awaited).await;
        id
    }

    async fn waits_for(&self, id: &ChangeId, awaited: &str) {
        self.progress(id, |progress| {
            let mut waiting = progress.change.steps.iter().filter(|step| step.state == StepState::Waiting);
            waiting.any(|step| step.message.as_ref().is_some_and(|message| message.starts_with(awaited)))
        })
        .await;
    }

    async fn finishes(&self, id: &ChangeId) {
        let change = tokio::time::timeout(TIMEOUT, self.console.history.settled(id)).await.unwrap().unwrap();
        assert_eq!(change.state, ChangeState::Applied, "{change:#?}");
    }

    async fn cancel(&self, id: &ChangeId) {
        self.console.changes.cancel(id).unwrap();
        self.console.history.settled(id).await.unwrap();
    }
}

#[tokio::test]
async fn an_operator_outlives_the_object_that_it_finalizes() {
    let desk = Desk::on_lab("finalizing").await;
    let documents = [
        definition("Finalized", json!({"type": "object"})),
        desk.manifest("v1", "ConfigMap", "operator", ""),
        desk.manifest("changes.test/v1", "Finalized", "one", "spec: {}"),
    ];
    let made = desk.create(documents.join("---\n")).await;
    set_finalizers(&LAB, "finalized/one -n finalizing", &["changes.test/hold"]);
    let review = desk.console.changes.propose_undo(&made.id).await.unwrap();
    assert!(notes(&review).contains("waits until the deletion of Finalized finalizing/one"), "{}", notes(&review));
    assert!(offer(&review, "Do not wait").is_none());
    let undo = desk.until_waiting(review, "Finalized finalizing/one is still being deleted").await;

    desk.cancel(&undo).await;
    let rest = desk.console.changes.propose_continue(&undo).await.unwrap();
    assert!(notes(&desk.take(&rest, "Do not wait").await).contains("may then never end"));
    let rest = desk.until_waiting(rest, "Finalized finalizing/one").await;
    assert!(exists(&LAB, "configmap/operator -n finalizing"));
    set_finalizers(&LAB, "finalized/one -n finalizing", &[]);
    desk.finishes(&rest).await;
    assert!(!exists(&LAB, "configmap/operator -n finalizing"));
}

#[tokio::test]
async fn a_namespace_that_is_being_deleted_is_filled_again_once_it_has_gone() {
    let desk = Desk::on_lab("refilled").await;
    set_finalizers(&LAB, "namespace/refilled", &["changes.test/hold"]);
    desk.kubectl("delete namespace refilled --wait=false");
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: refilled}\n---\n".to_owned();
    let review = desk.save(namespace + &desk.manifest("v1", CONFIG_MAP, "app", ""), Vec::new()).await;
    let change = desk.until_waiting(review, "Namespace refilled is still being deleted").await;
    set_finalizers(&LAB, "namespace/refilled", &[]);
    desk.finishes(&change).await;
    assert!(exists(&LAB, "configmap/app -n refilled"));
}

#[tokio::test]
async fn a_member_leaves_before_its_secret_goes_and_joins_only_once_it_has_left() {
    const MEMBER: &str = "federatedcluster/west";
    const ITS_SECRET: &str = "secret/west -n kube-admiral-system";
    let host = Lab::start(Options::bare()).unwrap();
    let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let members = definition("FederatedCluster", anything).replace("changes.test", ka::GROUP);
    host.apply(&members.replace("Namespaced", "Cluster").replace("name: v1", "name: v1alpha1")).unwrap();
    host.kubectl(&["wait", "--for=condition=Established", "--all", "crd"]).unwrap();
    host.kubectl(&["create", "namespace", SYSTEM_NAMESPACE]).unwrap();

    let (data, kubeconfigs) = (tempfile::tempdir().unwrap(), vec![host.kubeconfig().into(), LAB.kubeconfig().into()]);
    let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs }).await.unwrap();
    let admin_of = |lab: &Lab| {
        let mut profiles =
            console.connections.list().into_iter().map(|it| console.connections.profile(&it.id).unwrap());
        profiles.find(|it| it.address == lab.server() && it.user.as_deref() == Some("admin")).unwrap().id
    };
    let (connection, context) = (admin_of(&host), admin_of(&LAB));
    let desk = Desk { connection, console, namespace: SYSTEM_NAMESPACE.into(), data };
    let Console { connections, changes, .. } = &desk.console;
    let join = async |name: &str| {
        // The host reaches the member at another address than the context does.
        let (context, name, endpoint) = (context.clone(), name.into(), "https://west.invalid".into());
        let request = JoinRequest { context, name, endpoint, labels: String::new(), taints: String::new() };
        propose_join(connections, changes, &desk.connection, request).await.unwrap()
    };
    let review = join("west").await;
    assert!(listed(&review).iter().any(|row| row.starts_with("ClusterRoleBinding kubeadmiral-controller-manager")));
    let joined = desk.apply(review).await;

    let set_token = |token: Value| {
        let patch = json!({"data": {ka::ACCOUNT_TOKEN_KEY: token}}).to_string();
        host.kubectl(&["patch", "secret/west", "-n", SYSTEM_NAMESPACE, "--type=merge", "-p", &patch]).unwrap();
    };
    set_token("dG9rZW4=".into());
    set_finalizers(&host, MEMBER, &["kubeadmiral.io/hold"]);
    let uid = host.get(&[MEMBER]).unwrap().shown("metadata.uid");
    let metadata = json!({"name": SYSTEM_NAMESPACE, "annotations": {ka::JOINED_AS: uid}, "finalizers": ["test/hold"]});
    LAB.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}).to_string()).unwrap();
    eventually("the member to be listed", async || notes(&join("twice").await).contains("already, as west")).await;
    assert!(notes(&desk.delete(SECRET, "west").await).contains("needs this Secret to reach the member west"));

    // Whichever is asked for first, the Secret goes last.
    let member = Reference { kind: ka::CLUSTER.into(), key: "west".into(), connection: desk.connection.clone() };
    for asked in [vec![member.clone()], vec![desk.reference(SECRET, "west"), member.clone()]] {
        let review = changes.propose_action(&asked, &AdminAction::Delete).await.unwrap();
        assert_eq!(titles(&review), ["Delete FederatedCluster west", "Delete Secret west"]);
    }

    let undo = desk.until_waiting(changes.propose_undo(&joined.id).await.unwrap(), "FederatedCluster west").await;
    assert!(exists(&host, ITS_SECRET));
    set_token(Value::Null);
    LAB.kubectl(&["delete", "namespace", SYSTEM_NAMESPACE, "--wait=false"]).unwrap();
    set_finalizers(&host, MEMBER, &[]);
    desk.finishes(&undo).await;
    assert!(!exists(&host, ITS_SECRET));

    let redo = desk.until_waiting(changes.propose_undo(&undo).await.unwrap(), "Namespace kube-admiral-system on").await;
    assert!(!exists(&host, MEMBER));
    set_finalizers(&LAB, "namespace/kube-admiral-system", &[]);
    desk.finishes(&redo).await;
    assert!(exists(&host, MEMBER) && exists(&host, ITS_SECRET));
}
