//! Scaling through the `scale` subresource, and in a folder.

use qd_connect::{Access, Permission};
use qd_console::change::{ServerCheck, replicas};
use qd_model::Action;
use qd_model::kubernetes::DEPLOYMENT;
use serde_json::json;

use super::*;

/// A definition of `KIND.changes.test` that keeps its replicas in `spec.pool.size`.
fn scalable(kind: &str) -> String {
    let spec = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let mut crd = qd_manifest::read(&definition(kind, spec)).unwrap().remove(0).value;
    let scale = json!({"specReplicasPath": ".spec.pool.size", "statusReplicasPath": ".status.size"});
    crd["spec"]["versions"][0]["subresources"] = json!({"scale": scale});
    qd_manifest::write(&crd)
}

impl Desk {
    /// A second desk in the namespace, whose user may read `resource` and write only to its `scale`.
    async fn limited_to_scaling(&self, resource: &str) -> Self {
        let user = format!("{}-scaler", self.namespace);
        self.kubectl(&format!("create role reader --verb=get,list,watch --resource={resource}"));
        self.kubectl(&format!("create role scaler --verb=get,patch,update --resource={resource}/scale"));
        for role in ["reader", "scaler"] {
            self.kubectl(&format!("create rolebinding {role} --role={role} --user={user}"));
        }
        let asked = ["auth", "can-i", "patch", resource, "--subresource=scale", "--as", &user, "-n", &self.namespace];
        eventually("the role", async || LAB.kubectl(&asked).is_ok()).await;

        let cluster = json!({"server": LAB.server(), "certificate-authority": LAB.certificate_authority()});
        let kubeconfig = json!({
            "clusters": [{"name": "it", "cluster": cluster}],
            "users": [{"name": "it", "user": {"token": LAB.admin_token(), "as": user}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it", "namespace": self.namespace}}],
        });
        let (data, file) = (tempfile::tempdir().unwrap(), self.data.path().join("scaler.kubeconfig"));
        std::fs::write(&file, kubeconfig.to_string()).unwrap();
        let console = Console::open(Config { data_dir: data.path().into(), kubeconfigs: vec![file] }).await.unwrap();
        let connection = console.connections.context_named("it").unwrap();
        Self { console, connection, namespace: self.namespace.clone(), data }
    }

    async fn offers_scale(&self, kind: &str) -> bool {
        let snapshot = self.console.connections.session(&self.connection).await.unwrap().snapshot(&[kind]).await;
        snapshot.list_covering(kind, &self.namespace).unwrap().iter().next().unwrap().actions.contains(&Action::Scale)
    }

    /// The managers of an object's `spec.replicas`, each with its subresource.
    fn replica_managers(&self, object: &str) -> Vec<String> {
        let object = LAB.get(&[object, "-n", &self.namespace, "--show-managed-fields"]).unwrap();
        let owners = object.list("metadata.managedFields").iter().filter(|it| it.has("fieldsV1.f:spec.f:replicas"));
        owners.map(|it| format!("{}/{}", it.text("manager"), it.text("subresource"))).collect()
    }
}

fn assert_only_changes(review: &Review, from: &str, to: &str) {
    let [step] = &review.steps[..] else { panic!("{review:#?}") };
    assert!(step.diff.before.contains(from), "{step:#?}");
    assert_eq!(step.diff.after, step.diff.before.replace(from, to));
}

#[tokio::test]
async fn a_role_that_may_only_scale_scales_and_undoes() {
    let admin = Desk::on_lab("scale-role").await;
    admin.kubectl("create deployment web --image=app:1 --replicas=2");
    let desk = admin.limited_to_scaling("deployments.apps").await;
    let connection = desk.console.connections.session(&desk.connection).await.unwrap().connection.clone();
    for (subresource, is_denied) in [(None, true), (Some("scale".to_owned()), false)] {
        let permission = Permission { access: Access::Update, kind: DEPLOYMENT.into(), subresource };
        assert_eq!(connection.denial(&permission, &desk.namespace, "web").await.unwrap().is_some(), is_denied);
    }

    for count in [0, 5] {
        let review = desk.act(DEPLOYMENT, "web", AdminAction::Scale { replicas: count }).await;
        assert_only_changes(&review, "replicas: 2", &format!("replicas: {count}"));
        assert_eq!(review.steps[0].check, ServerCheck::Passed);
        // The reviewed version is out of date by the time that it is applied, and again by the undo.
        admin.kubectl(&format!("label deployment web before-{count}=kept"));
        let change = desk.apply(review).await;
        assert_eq!(admin.get("deployment/web").int("spec.replicas"), Some(count.into()));
        admin.kubectl(&format!("label deployment web after-{count}=kept"));
        desk.undo(&change).await;
        let now = admin.get("deployment/web");
        assert_eq!(now.int("spec.replicas"), Some(2));
        assert!(["before", "after"].iter().all(|label| now.has(&format!("metadata.labels.{label}-{count}"))));
    }

    // An edit is not a scale, even of that one field.
    let edit = desk.edit(&desk.base(DEPLOYMENT, "web").await, "replicas: 2", "replicas: 3").await;
    assert_eq!(edit.steps[0].check, ServerCheck::Refused);
}

#[tokio::test]
async fn a_scale_is_placed_and_its_undo_hands_the_replicas_back() {
    let desk = Desk::on_lab("scale-back").await;
    desk.kubectl("create deployment web --image=app:1");
    let review = desk.act(DEPLOYMENT, "web", AdminAction::Scale { replicas: 3 }).await;
    let edit = desk.edit(&desk.base(DEPLOYMENT, "web").await, "replicas: 1", "replicas: 3").await;
    assert_eq!(review.steps[0].diff, edit.steps[0].diff);
    assert!(format!("{:?}", review.previews[0].placements).contains("node-"), "{review:#?}");
    let change = desk.apply(review).await;
    assert_eq!(desk.replica_managers("deployment/web"), ["quarterdeck/scale"]);
    desk.undo(&change).await;
    assert_eq!(desk.replica_managers("deployment/web"), ["kubectl-create/"]);
}

#[tokio::test]
async fn a_custom_kind_is_scaled_at_the_field_that_its_definition_names() {
    let admin = Desk::on_lab("scale-custom").await;
    LAB.apply(&[scalable("Crew"), definition("Hull", json!({"type": "object"}))].join("---\n")).unwrap();
    admin.kubectl("wait --for=condition=Established crd/crews.changes.test crd/hulls.changes.test --timeout=120s");
    let objects = [
        ("Crew", "deck", "spec: {pool: {size: 2}, replicas: 9}"),
        ("Crew", "twins", "spec: {pool: {size: 2}, shifts: 2}"),
        ("Crew", "unset", "spec: {}"),
        ("Hull", "oak", "spec: {}"),
    ];
    let objects = objects.map(|(kind, name, spec)| admin.manifest("changes.test/v1", kind, name, spec)).join("---\n");
    eventually("the kinds", async || LAB.apply(&objects).is_ok()).await;
    let (crew, limited) = ("Crew.changes.test", admin.limited_to_scaling("crews.changes.test").await);
    assert!(limited.offers_scale(crew).await && !admin.offers_scale("Hull.changes.test").await);

    // The limited user may not read the definition.
    for (desk, name) in [(&admin, "twins"), (&limited, "deck")] {
        let size = || admin.get(&format!("crew/{name}")).int("spec.pool.size");
        let now = replicas(&desk.console.connections, &desk.reference(crew, name)).await.unwrap();
        assert_eq!((now.count, now.has_template), (Some(2), false));
        let review = desk.act(crew, name, AdminAction::Scale { replicas: 4 }).await;
        assert_only_changes(&review, "size: 2", "size: 4");
        assert!(!review.destructive && desk.act(crew, name, AdminAction::Scale { replicas: 0 }).await.destructive);
        let change = desk.apply(review).await;
        assert_eq!(size(), Some(4));
        desk.undo(&change).await;
        assert_eq!(size(), Some(2));
    }
    let unclear = replicas(&limited.console.connections, &limited.reference(crew, "twins")).await;
    assert!(unclear.unwrap_err().message.contains("cannot be told"));

    let first = admin.apply(admin.act(crew, "unset", AdminAction::Scale { replicas: 1 }).await).await;
    assert_eq!(admin.get("crew/unset").int("spec.pool.size"), Some(1));
    admin.undo(&first).await;
    assert!(!admin.get("crew/unset").has("spec.pool.size"));
}

#[tokio::test]
async fn a_folder_scales_by_editing_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let text =
        "apiVersion: changes.test/v1\nkind: Crew\nmetadata:\n  name: deck\nspec:\n  pool:\n    size: 2 # hands\n";
    let file = folder.path().join("deck.yaml");
    std::fs::write(&file, text).unwrap();
    std::fs::write(folder.path().join("crd.yaml"), scalable("Crew")).unwrap();
    let desk = Desk::on_folder(folder.path()).await;
    assert!(desk.offers_scale("Crew.changes.test").await);
    let change = desk.apply(desk.act("Crew.changes.test", "deck", AdminAction::Scale { replicas: 4 }).await).await;
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text.replace("size: 2", "size: 4"));
    desk.undo(&change).await;
    assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
}
