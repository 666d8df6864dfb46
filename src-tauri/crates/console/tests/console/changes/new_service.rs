//! The one form of a new service, driven as the editor drives it.

use qd_console::draft::{DraftChange, DraftId, DraftSource, DraftView};
use qd_model::Severity;
use qd_model::kubernetes::{AUTOSCALER, HTTP_ROUTE, ROLE};
use qd_spec::form::{FieldView, FormAction};
use serde_json::json;
use tokio::sync::watch;

use super::*;

struct Editor<'a> {
    desk: &'a Desk,
    id: DraftId,
    views: watch::Receiver<Option<DraftView>>,
    seen: u32,
}

/// The first field with this label or at this path.
fn field<'a>(fields: &'a [FieldView], name: &str) -> Option<&'a FieldView> {
    let is_it = |it: &&FieldView| it.label == name || it.path.to_string() == name;
    fields.iter().find_map(|it| field(&it.children, name).or(Some(it).filter(is_it)))
}

impl<'a> Editor<'a> {
    async fn open(desk: &'a Desk, source: DraftSource) -> Self {
        let id = desk.console.drafts.open(source).await.unwrap();
        let (sender, views) = watch::channel(None);
        desk.console.drafts.watch(&id, move |view| drop(sender.send(Some(view)))).await.unwrap();
        Self { desk, id, views, seen: 0 }
    }

    async fn new_service(desk: &'a Desk) -> Self {
        let (connection, namespace) = (desk.connection.clone(), Some(desk.namespace.clone()));
        Self::open(desk, DraftSource::NewService { connection, namespace }).await
    }

    async fn blank(desk: &'a Desk, kind: &str) -> Self {
        Self::open(desk, DraftSource::New { connection: desk.connection.clone(), kind: kind.into(), namespace: None })
            .await
    }

    async fn until(&mut self, test: impl Fn(&DraftView) -> bool) -> DraftView {
        let seen = self.seen;
        let wanted = self.views.wait_for(|view| view.as_ref().is_some_and(|it| it.revision >= seen && test(it)));
        tokio::time::timeout(TIMEOUT, wanted).await.unwrap().unwrap().clone().unwrap()
    }

    async fn field(&mut self, name: &str, test: impl Fn(&FieldView) -> bool) -> FieldView {
        let view = self.until(|view| field(&view.sections, name).is_some_and(&test)).await;
        field(&view.sections, name).unwrap().clone()
    }

    fn change(&mut self, change: DraftChange) {
        self.seen = self.desk.console.drafts.change(&self.id, self.seen, change).unwrap().revision;
    }

    async fn act(&mut self, name: &str, action: FormAction) {
        let field = self.field(name, |_| true).await.id;
        let change = match self.until(|_| true).await.bundle {
            Some(_) => DraftChange::BundleField { field, action },
            None => DraftChange::Field { document: 0, field, action },
        };
        self.change(change);
    }

    async fn enter(&mut self, entries: &[(&str, &str)]) {
        for (name, text) in entries {
            self.act(name, FormAction::Input { text: text.to_string() }).await;
        }
    }

    async fn documents(&mut self) -> Vec<Value> {
        qd_manifest::read(&self.until(|_| true).await.text).unwrap().into_iter().map(|it| it.value).collect()
    }

    async fn review(&self) -> Review {
        self.desk.console.changes.propose(vec![self.desk.console.drafts.intent(&self.id).unwrap()]).await.unwrap()
    }
}

const SWITCHES: [&str; 5] = [
    "Settings in a ConfigMap",
    "Secret values in a Secret",
    "Autoscaler",
    "Disruption budget",
    "Restrict incoming connections",
];

#[tokio::test]
async fn every_object_follows_the_name_and_the_ports_and_one_review_creates_them() {
    let desk = Desk::on_lab("new-service").await;
    let mut editor = Editor::new_service(&desk).await;
    editor
        .enter(&[("Published through", "ingress"), ("Certificate Secret", "tls"), ("Host", "shop.example.com")])
        .await;
    editor.enter(&SWITCHES.map(|switch| (switch, "true"))).await;
    editor.act("Settings", FormAction::Add).await;
    editor
        .enter(&[("Image", "example.com/shop/cart:1"), ("Name", "basket"), ("Image", "example.com/shop/cart:2")])
        .await;
    editor
        .enter(&[("Container port", ""), ("Container port", "9000"), ("Service port", "81"), ("Readiness path", "/up")])
        .await;
    editor
        .enter(&[
            ("Allowed from", "listed"),
            ("policy.spec.ingress[0].from[1].namespaceSelector.matchExpressions[0].values[0]", "edge"),
        ])
        .await;

    let review = editor.review().await;
    assert_eq!(review.steps.len(), 8);
    desk.apply(review).await;
    let deployment = desk.get("deployment/basket");
    let container = &deployment.list("spec.template.spec.containers")[0];
    assert_eq!(container["envFrom"], json!([{"configMapRef": {"name": "basket"}}, {"secretRef": {"name": "basket"}}]));
    assert_eq!(container.text("readinessProbe.httpGet.path"), "/up");
    let selector = json!({"app.kubernetes.io/name": "basket"});
    assert_eq!(*desk.get("service/basket").at("spec.selector"), selector);
    assert_eq!(*desk.get("pdb/basket").at("spec.selector.matchLabels"), selector);
    let (ingress, policy) = (desk.get("ingress/basket"), desk.get("networkpolicy/basket"));
    let backend = &ingress["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"];
    assert_eq!(*backend, json!({"name": "basket", "port": {"number": 81}}));
    assert_eq!(ingress["spec"]["tls"], json!([{"secretName": "tls", "hosts": ["shop.example.com"]}]));
    assert_eq!(*policy.at("spec.podSelector.matchLabels"), selector);
    assert_eq!(policy["spec"]["ingress"][0]["ports"][0]["port"], 9000);
    assert_eq!(desk.get("hpa/basket").text("spec.scaleTargetRef.name"), "basket");

    let mut second = Editor::new_service(&desk).await;
    second.enter(&[("Name", "basket")]).await;
    second
        .field("Name", |name| name.note.as_deref() == Some("This name is taken by an existing Deployment and Service."))
        .await;
    assert!(second.review().await.blocked.is_some());
}

#[tokio::test]
async fn a_folder_gets_a_route_and_keeps_what_was_typed_in_the_yaml() {
    let folder = tempfile::tempdir().unwrap();
    let desk = Desk::on_folder(folder.path()).await;
    let mut editor = Editor::new_service(&desk).await;
    editor.enter(&[("Image", "web:1")]).await;
    let plain = editor.until(|_| true).await.text.replace("image: web:1", "image: web:2 # pinned");
    editor.change(DraftChange::Text { text: plain.clone() });
    assert_eq!(editor.field("Image", |_| true).await.value, "web:2");

    let before = editor.documents().await;
    editor.enter(&SWITCHES.map(|switch| (switch, "true"))).await;
    assert!(!editor.documents().await[0].has("spec.replicas"));
    editor.enter(&SWITCHES.map(|switch| (switch, "false"))).await;
    assert_eq!(editor.documents().await, before);

    editor.enter(&[("Name", "9lives")]).await;
    let refused = editor.field("Name", |_| true).await.findings;
    assert_eq!(refused.iter().map(|it| (it.severity, it.document)).collect::<Vec<_>>(), [(Severity::Error, 1)]);

    editor
        .enter(&[("Published through", "ingress"), ("Host", "web.example.com"), ("Published through", "route")])
        .await;
    assert_eq!(editor.field("Gateway", |_| true).await.findings.len(), 1);
    editor.enter(&[("Gateway", "edge"), ("Name", "web"), ("Namespace", "shop")]).await;
    desk.apply(editor.review().await).await;
    let desk = Desk { namespace: "shop".into(), ..desk };
    assert!(desk.base("Deployment.apps", "web").await.text.contains("web:2 # pinned"));
    let route = qd_manifest::read_one(&desk.base(HTTP_ROUTE, "web").await.text).unwrap();
    assert_eq!(route["spec"]["hostnames"], json!(["web.example.com"]));
    assert_eq!(route["spec"]["rules"][0]["backendRefs"], json!([{"name": "web", "port": 80}]));
}

#[tokio::test]
async fn pickers_fill_in_what_goes_with_the_choice() {
    let folder = tempfile::tempdir().unwrap();
    let objects = "
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: edge, namespace: infra}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 8443}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {selector: {matchLabels: {app: web}}, template: {spec: {containers: [{name: main}]}}}
";
    std::fs::write(folder.path().join("all.yaml"), objects.trim_start()).unwrap();
    let desk = Desk::on_folder(folder.path()).await;
    let pick = async |editor: &mut Editor<'_>, name: &str, value: &str| {
        editor.field(name, |it| it.options.iter().any(|option| option.value == value)).await;
        editor.enter(&[(name, value)]).await;
        editor.documents().await.remove(0)
    };

    let mut route = Editor::blank(&desk, HTTP_ROUTE).await;
    pick(&mut route, "Gateway", "edge").await;
    let route = pick(&mut route, "Service", "web").await;
    assert_eq!(route["spec"]["parentRefs"], json!([{"name": "edge", "namespace": "infra"}]));
    assert_eq!(route["spec"]["rules"][0]["backendRefs"], json!([{"name": "web", "port": 8443}]));

    let mut budget = Editor::blank(&desk, "PodDisruptionBudget.policy").await;
    let budget = pick(&mut budget, "Workload", "Deployment web").await;
    assert_eq!(budget["spec"]["selector"], json!({"matchLabels": {"app": "web"}}));

    let mut autoscaler = Editor::blank(&desk, AUTOSCALER).await;
    pick(&mut autoscaler, "Target", "web").await;
    autoscaler
        .field("Utilization (%)", |it| it.note.as_ref().is_some_and(|note| note.contains("main requests no cpu")))
        .await;

    let mut role = Editor::blank(&desk, ROLE).await;
    assert_eq!(pick(&mut role, "rules[0].resources[0]", "deployments").await["rules"][0]["apiGroups"], json!(["apps"]));
    role.act("Resources", FormAction::Add).await;
    assert_eq!(pick(&mut role, "rules[0].resources[1]", "pods").await["rules"][0]["apiGroups"], json!(["apps", ""]));
}
