//! A context's name, or an object's, never stands in for the cluster or the object itself.

use std::fs;

use qd_console::ErrorCode;
use qd_console::connection::ConnectionSettings;
use qd_console::draft::{DraftChange, DraftId, DraftSource};
use qd_model::kubernetes::{CONFIG_MAP, POD};
use serde_json::json;

use super::*;
use crate::faults::LAB as OTHER_LAB;
use crate::faults::proxy::Proxy;

/// A context's `cluster` and `user` entries.
type Route = (Value, Value);

fn admin_of(lab: &Lab) -> Route {
    (
        json!({"server": lab.server(), "certificate-authority": lab.certificate_authority()}),
        json!({"token": lab.admin_token()}),
    )
}

fn through(proxy: &Proxy) -> Route {
    (json!({"server": proxy.address}), json!({}))
}

/// Contexts with the same credentials share a user entry, as a renamed one does with its former self.
fn user_name(user: &Value) -> String {
    format!("user-{}", user.text("token"))
}

fn confined() -> Route {
    let kubeconfig = qd_manifest::read_one(&fs::read_to_string(LAB.kubeconfig()).unwrap()).unwrap();
    (admin_of(&LAB).0, kubeconfig["users"][1]["user"].clone())
}

impl Desk {
    /// A fresh start of the app on the same data, with a kubeconfig of these contexts. The first is the one in use.
    async fn with_contexts(self, contexts: &[(&str, Route)]) -> Self {
        let file = self.write_kubeconfig(contexts);
        let console =
            Console::open(Config { data_dir: self.data.path().into(), kubeconfigs: vec![file] }).await.unwrap();
        Self { connection: console.connections.context_named(contexts[0].0).unwrap(), console, ..self }
    }

    fn write_kubeconfig(&self, contexts: &[(&str, Route)]) -> std::path::PathBuf {
        let each = |entry: &dyn Fn(&str, &Route) -> Value| {
            contexts.iter().map(|(name, route)| entry(name, route)).collect::<Value>()
        };
        let content = json!({
            "clusters": each(&|name, (cluster, _)| json!({"name": name, "cluster": cluster})),
            "users": each(&|_, (_, user)| json!({"name": user_name(user), "user": user})),
            "contexts": each(&|name, (_, user)| json!({"name": name, "context": {"cluster": name, "user": user_name(user), "namespace": self.namespace}})),
        });
        let file = self.data.path().join("kubeconfig");
        fs::write(&file, content.to_string()).unwrap();
        file
    }

    fn marks(&self, context: &str) -> (bool, bool) {
        let profile =
            self.console.connections.profile(&self.console.connections.context_named(context).unwrap()).unwrap();
        (profile.read_only, profile.production)
    }

    async fn mark(&self, context: &str, on: bool) {
        let id = self.console.connections.context_named(context).unwrap();
        let settings = ConnectionSettings {
            read_only: on,
            production: on,
            ..self.console.connections.profile(&id).unwrap().settings()
        };
        self.console.connections.configure(&id, settings).await.unwrap();
    }

    async fn draft_of(&self, name: &str, from: &str, to: &str) -> DraftId {
        let draft =
            self.console.drafts.open(DraftSource::Edit { reference: self.reference(CONFIG_MAP, name) }).await.unwrap();
        let text = self.base(CONFIG_MAP, name).await.text.replace(from, to);
        self.console.drafts.change(&draft, 0, DraftChange::Text { text }).unwrap();
        draft
    }

    async fn review_draft(&self, draft: &DraftId) -> Review {
        self.console.changes.propose(vec![self.console.drafts.intent(draft).unwrap()]).await.unwrap()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_undo_does_not_follow_its_context_to_another_cluster() {
    let desk = Desk::on_lab("repointed").await.with_contexts(&[("prod", admin_of(&LAB))]).await;
    OTHER_LAB.kubectl(&["create", "namespace", "repointed"]).unwrap();
    desk.kubectl("create configmap app");
    let deletion = desk.apply(desk.delete(CONFIG_MAP, "app").await).await;

    let desk = desk.with_contexts(&[("prod", admin_of(&OTHER_LAB)), ("former", admin_of(&LAB))]).await;
    let review = desk.console.changes.propose_undo(&deletion.id).await.unwrap();
    assert!(review.steps.is_empty() && review.blocked.is_some() && notes(&review).contains("made on another cluster"));
    assert!(desk.console.history.get(&deletion.id).await.unwrap().on_other_cluster);
    desk.apply(desk.take(&review, "Use former").await).await;
    assert_eq!(desk.get("configmap/app").text("metadata.name"), "app");
    assert_eq!(OTHER_LAB.kubectl(&["get", "configmaps", "-n", "repointed", "-o", "name"]).unwrap(), "");
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_reviewed_or_drafted_reaches_a_cluster_that_took_the_address_since() {
    let proxy = Proxy::before(&LAB).await;
    let desk = Desk::on_lab("rebuilt").await.with_contexts(&[("prod", through(&proxy))]).await;
    OTHER_LAB.kubectl(&["create", "namespace", "rebuilt"]).unwrap();
    desk.kubectl("create configmap app --from-literal=a=old");
    let draft = desk.draft_of("app", "a: old", "a: new").await;
    let create = async |name| desk.save(desk.manifest("v1", "ConfigMap", name, ""), Vec::new()).await;
    let (first, second) = (create("first").await, create("second").await);

    proxy.switch_to(&OTHER_LAB);
    let failed = desk.attempt(first).await;
    assert!(
        failed.state == ChangeState::Failed
            && failed.steps[0].message.as_ref().unwrap().contains("rebuilt or replaced")
    );
    desk.console.connections.reconnect(&desk.connection).await.unwrap();
    assert_eq!(desk.console.changes.apply(&second.id, &[]).await.unwrap_err().code, ErrorCode::OtherCluster);
    assert!(desk.console.changes.propose_continue(&failed.id).await.unwrap().steps.is_empty());
    let (writes, review) = (proxy.arrivals("dryRun").len(), desk.review_draft(&draft).await);
    assert!(review.blocked.is_some() && notes(&review).contains("written for another cluster"));
    assert_eq!(proxy.arrivals("dryRun").len(), writes);
    assert_eq!(OTHER_LAB.kubectl(&["get", "configmaps", "-n", "rebuilt", "-o", "name"]).unwrap(), "");
    assert_eq!(desk.take(&review, "Review it on this cluster").await.steps.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn marks_history_and_drafts_follow_a_renamed_context() {
    let desk = Desk::on_lab("renamed").await.with_contexts(&[("prod", admin_of(&LAB))]).await;
    let change = desk.create(desk.manifest("v1", "ConfigMap", "app", "data: {a: old}")).await;
    let draft = desk.draft_of("app", "a: old", "a: new").await;
    desk.mark("prod", true).await;

    desk.write_kubeconfig(&[("live", admin_of(&LAB)), ("elsewhere", admin_of(&OTHER_LAB))]);
    desk.console.connections.reload().await.unwrap();
    let desk = Desk { connection: desk.console.connections.context_named("live").unwrap(), ..desk };
    assert_eq!([desk.marks("live"), desk.marks("elsewhere")], [(true, true), (false, false)]);
    desk.mark("live", false).await;
    let reopened = desk.console.drafts.open(DraftSource::Edit { reference: desk.reference(CONFIG_MAP, "app") }).await;
    assert_eq!((reopened.unwrap(), desk.review_draft(&draft).await.blocked), (draft, None));
    assert_eq!(desk.console.history.list(Some(&desk.connection), 9).await.unwrap()[0].id, change.id);
    desk.undo(&change).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_context_for_a_marked_cluster_is_marked_at_any_address() {
    let proxy = Proxy::before(&LAB).await;
    let contexts = [("tunnel", through(&proxy)), ("prod", admin_of(&LAB)), ("confined", confined())];
    let desk = Desk::on_lab("second-context").await.with_contexts(&contexts).await;
    desk.console.connections.session(&desk.console.connections.context_named("prod").unwrap()).await.unwrap();
    desk.mark("prod", true).await;

    // This user may not read kube-system, so the server and its authority decide.
    let confined =
        desk.console.connections.session(&desk.console.connections.context_named("confined").unwrap()).await.unwrap();
    assert_eq!((confined.cluster().unwrap().uid, desk.marks("confined")), (None, (true, true)));
    let review = desk.save(desk.manifest("v1", "ConfigMap", "app", ""), Vec::new()).await;
    assert!(review.blocked.unwrap().contains("tunnel is locked"));

    let desk = desk.with_contexts(&contexts).await;
    assert_eq!(desk.marks("tunnel"), (true, true));
    desk.mark("tunnel", false).await;
    assert_eq!([desk.marks("prod"), desk.marks("confined")], [(false, false); 2]);
}

#[tokio::test]
async fn a_draft_is_not_merged_into_an_object_that_replaced_its_own() {
    let desk = Desk::on_lab("successor").await;
    desk.kubectl("create configmap app --from-literal=a=old");
    let draft = desk.draft_of("app", "a: old", "a: new").await;
    desk.kubectl("delete configmap app");
    desk.kubectl("create configmap app --from-literal=a=old --from-literal=b=theirs");
    let review = desk.review_draft(&draft).await;
    assert!(review.blocked.is_some() && notes(&review).contains("deleted and created again"));
    desk.apply(desk.take(&review, "Change the new one").await).await;
    assert_eq!(desk.get("configmap/app")["data"], json!({"a": "new", "b": "theirs"}));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_draft_without_a_namespace_is_checked_in_the_contexts_own() {
    let desk = Desk::on_lab("implied").await.with_contexts(&[("team", admin_of(&LAB))]).await;
    desk.kubectl("create configmap present");
    let text = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - name: app\n    image: app:1\n    \
                envFrom: [{configMapRef: {name: present}}, {configMapRef: {name: absent}}]\n";
    let source = DraftSource::Text { connection: desk.connection.clone(), text: text.into(), kind: None };
    let draft = desk.console.drafts.open(source).await.unwrap();
    let expected = ["There is no ConfigMap `absent` in namespace `implied`."];
    let messages = |findings: &[qd_model::Finding]| findings.iter().map(|own| own.message.clone()).collect::<Vec<_>>();
    assert_eq!(messages(&desk.review_draft(&draft).await.findings), expected);

    let (sender, mut views) = tokio::sync::mpsc::unbounded_channel();
    desk.console.drafts.watch(&draft, move |view| drop(sender.send(view))).await.unwrap();
    while messages(&tokio::time::timeout(TIMEOUT, views.recv()).await.unwrap().unwrap().findings) != expected {}
    let (_, objects) = desk.console.drafts.objects(&draft).await.unwrap();
    assert_eq!((&objects[0].kind, &objects[0].key), (&POD.into(), &"implied/web".into()));
}

#[tokio::test]
async fn an_undo_is_not_sent_as_another_user_unasked() {
    let desk = Desk::on_lab("other-user").await.with_contexts(&[("prod", admin_of(&LAB))]).await;
    let change = desk.create(desk.manifest("v1", "ConfigMap", "app", "")).await;
    let desk = desk.with_contexts(&[("confined", confined())]).await;
    let review = desk.console.changes.propose_undo(&change.id).await.unwrap();
    assert!(review.steps.is_empty() && offer(&review, "Use confined").is_some());
    let desk = desk.with_contexts(&[("confined", confined()), ("renamed", admin_of(&LAB))]).await;
    assert_eq!(desk.undo(&change).await.connections[0].name, "renamed");
}
