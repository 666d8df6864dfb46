//! Releases with the `helm` on PATH. Run them once with Helm 3 and once with Helm 4. `HELM_CHARTS` lists the folders of
//! other charts to try, as PATH does.

use std::path::PathBuf;
use std::process::Command;

use qd_console::change::ServerCheck;
use qd_console::helm::{self, ChartChoice, ReleaseAction};
use qd_model::Health;
use qd_model::helm::RELEASE;
use serde_json::json;

use super::*;

const FIRST: &str = "database: {password: first-planted-word}";

fn own_chart() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures/helm/chart")
}

impl Desk {
    /// A desk with the release `web` of this chart.
    async fn with_release(namespace: &str, chart: &Path, values: &str) -> Self {
        let desk = Self::on_lab(namespace).await;
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, values).unwrap();
        desk.helm(&["install", "web", "--no-hooks", chart.to_str().unwrap(), "-f", file.path().to_str().unwrap()]);
        desk
    }

    fn helm(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("helm");
        let output = command.args(arguments).args(["-n", &self.namespace]).env("KUBECONFIG", LAB.kubeconfig()).output();
        let output = output.expect("helm is on PATH");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn values(&self) -> Value {
        serde_json::from_str(&self.helm(&["get", "values", "web", "-o", "json"])).unwrap()
    }

    async fn ask(&self, action: ReleaseAction) -> Review {
        let Console { connections, changes, .. } = &self.console;
        let review = helm::propose(connections, changes, &self.reference(RELEASE, "web"), action).await.unwrap();
        assert!(!format!("{review:?}").contains("planted"), "{review:#?}");
        review
    }

    async fn upgrade_from(&self, chart: ChartChoice, values: &str) -> Review {
        let start = helm::upgrade_start(&self.console.connections, &self.reference(RELEASE, "web")).await.unwrap();
        self.ask(ReleaseAction::Upgrade { from: start.revision, values: Some(values.to_owned()), chart }).await
    }

    async fn upgrade(&self, values: &str) -> Review {
        self.upgrade_from(ChartChoice::Stored, values).await
    }

    async fn confirm(&self, review: Review) {
        let id = self.console.changes.apply(&review.id, &review.names_to_type).await.unwrap();
        let change = self.console.history.settled(&id).await.unwrap();
        assert_eq!(change.state, ChangeState::Applied, "{change:#?}");
    }
}

fn titles(review: &Review) -> Vec<&str> {
    review.steps.iter().map(|step| &*step.title).collect()
}

#[tokio::test]
#[ignore = "needs Helm"]
async fn an_upgrade_is_previewed_applied_kept_secret_and_undone() {
    let desk = Desk::with_release("helm-upgrade", &own_chart(), FIRST).await;
    let values = "database: {password: other-planted-word}\nreplicas: 2\nservice: {enabled: false}\nledger: true\n\
                  migrate: true\ngreeting: null";
    let review = desk.upgrade(values).await;
    let expected = [
        "Upgrade Release web",
        "Update Secret web-database",
        "Update ConfigMap web-settings",
        "Create ConfigMap web-ledger",
        "Update Deployment web",
        "Delete Service web",
    ];
    assert_eq!(titles(&review), expected, "{}", notes(&review));
    assert!(review.steps.iter().all(|step| step.check == ServerCheck::Passed));
    assert_eq!((review.steps[4].lines, review.previews[0].placements.workloads.len()), ((1, 1), 1));
    assert!(notes(&review).contains("Helm also runs 1 hook") && !notes(&review).contains("in the source too"));
    assert!(!desk.console.changes.can_undo_after_restart(&review.id).await.unwrap());
    assert_eq!(desk.get("deploy/web")["spec"]["replicas"], 1);

    let change = desk.apply(review).await;
    assert_eq!((change.steps.len(), change.can_undo), (1, true));
    assert_eq!(desk.values(), qd_manifest::read_one(values).unwrap());
    desk.progress(&change.id, |progress| progress.health == Health::Healthy).await;
    assert_eq!(desk.get("deploy/web")["status"]["readyReplicas"], 2);
    let diff = desk.console.history.diff(&change.id, 0).await.unwrap();
    assert!(diff.after.contains("password: (hidden, changed)") && !format!("{diff:?}").contains("planted"));

    let undo = desk.console.changes.propose_undo(&change.id).await.unwrap();
    assert!(titles(&undo).contains(&"Create Service web") && listed(&undo).contains(&"ConfigMap web-ledger".into()));
    desk.apply(undo).await;
    assert_eq!(desk.values(), qd_manifest::read_one(FIRST).unwrap());
    desk.apply(desk.upgrade("").await).await;
    assert!(desk.values().entries("").next().is_none());
    for file in std::fs::read_dir(desk.data.path()).unwrap().filter_map(|file| std::fs::read(file.ok()?.path()).ok()) {
        assert!(!String::from_utf8_lossy(&file).contains("planted"));
    }
}

#[tokio::test]
#[ignore = "needs Helm"]
async fn what_helm_would_fail_at_is_refused_and_a_failure_midway_says_so() {
    let desk = Desk::with_release("helm-failure", &own_chart(), FIRST).await;
    let unrendered = desk.upgrade("image: null").await;
    assert!(unrendered.blocked.is_some() && notes(&unrendered).contains("image is required"));

    let immutable = desk.upgrade(&format!("{FIRST}\nselector: other-tier")).await;
    assert!(immutable.blocked.is_some() && notes(&immutable).contains("immutable"), "{}", notes(&immutable));
    assert!(offer(&immutable, "Delete and recreate").is_none());
    let failed = desk.attempt(desk.take(&immutable, "Run Helm anyway").await).await;
    let message = failed.steps[0].message.clone().unwrap();
    assert_eq!(failed.state, ChangeState::Partial);
    assert!(message.ends_with("left revision 2 as failed.") && !message.contains("other-tier"), "{message}");
    desk.apply(desk.ask(ReleaseAction::RollBack { revision: 1 }).await).await;
    assert!(notes(&desk.ask(ReleaseAction::RollBack { revision: 9 }).await).contains("does not keep a revision 9"));
}

#[tokio::test]
#[ignore = "needs Helm"]
async fn only_what_was_reviewed_is_applied_and_never_under_a_lock() {
    let desk = Desk::with_release("helm-guards", &own_chart(), FIRST).await;
    let overtaken = desk.upgrade("replicas: 3").await;
    desk.helm(&["rollback", "web", "1"]);
    let change = desk.attempt(overtaken).await;
    assert_eq!(change.state, ChangeState::Failed);
    assert!(change.steps[0].message.as_ref().unwrap().contains("now at revision 2"));

    let random = desk.upgrade("randomKey: true").await;
    assert!(notes(&random).contains("renders Secret helm-guards/web-database differently each time"));
    desk.apply(random).await;

    let review = desk.upgrade("replicas: 3").await;
    let mut settings = desk.console.connections.profile(&desk.connection).unwrap().settings();
    settings.read_only = true;
    desk.console.connections.configure(&desk.connection, settings).await.unwrap();
    assert!(desk.console.changes.apply(&review.id, &[]).await.is_err());
    assert!(desk.ask(ReleaseAction::Uninstall).await.blocked.is_some());
    assert_eq!(desk.get("deploy/web")["spec"]["replicas"], 1);
}

#[tokio::test]
#[ignore = "needs Helm"]
async fn a_field_that_someone_else_set_is_overwritten_by_helm_3_and_stops_helm_4() {
    let desk = Desk::with_release("helm-drift", &own_chart(), FIRST).await;
    desk.kubectl("set image deploy/web web=storefront:patched");
    desk.kubectl("set env deploy/web THEIRS=1");
    let mut review = desk.upgrade(FIRST).await;
    assert_eq!(review.blocked.is_some(), !desk.helm(&["version", "--short"]).starts_with("v3"), "{}", notes(&review));
    if review.blocked.is_some() {
        review = desk.take(&review, "Force the conflicts").await;
    }
    assert!(notes(&review).contains("Helm overwrites spec.template.spec.containers[0].image, which kubectl-set set."));
    assert_eq!(review.steps[1].lines, (1, 1));
    desk.apply(review).await;
    let container = &desk.get("deploy/web")["spec"]["template"]["spec"]["containers"][0];
    assert_eq!((&container["image"], &container["env"][0]["name"]), (&json!("storefront:3.4"), &json!("THEIRS")));
}

#[tokio::test]
#[ignore = "needs Helm"]
async fn an_uninstall_lists_what_goes_and_can_be_undone_only_with_its_history() {
    let desk = Desk::with_release("helm-uninstall", &own_chart(), &format!("{FIRST}\nledger: true")).await;
    let review = desk.ask(ReleaseAction::Uninstall).await;
    assert_eq!((review.steps.len(), &review.names_to_type[..]), (5, &["web".to_owned()][..]));
    assert!(listed(&review).contains(&"ConfigMap web-ledger".into()));
    let kept = desk.apply(desk.take(&review, "Keep its history").await).await;
    assert_eq!(desk.kubectl("get deploy,svc -o name"), "");
    desk.undo(&kept).await;
    assert_eq!(desk.get("deploy/web")["spec"]["replicas"], 1);

    desk.confirm(desk.ask(ReleaseAction::Uninstall).await).await;
    assert_eq!(desk.kubectl("get deploy,secret -o name"), "");
    desk.get("configmap/web-ledger");
    assert!(!desk.console.history.list(None, 1).await.unwrap()[0].can_undo);
}

#[tokio::test]
#[ignore = "needs Helm"]
async fn a_chart_with_a_subchart_comes_from_a_folder_or_an_address() {
    let chart = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let file = chart.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    };
    let template =
        |size: u32| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: cache}}, data: {{size: '{size}'}}}}");
    write("Chart.yaml", "apiVersion: v2\nname: outer\nversion: 1.0.0");
    write("charts/cache/Chart.yaml", "apiVersion: v2\nname: cache\nversion: 1.0.0");
    write("charts/cache/templates/a.yaml", &template(1));
    let desk = Desk::with_release("helm-sources", chart.path(), "").await;
    assert!(notes(&desk.upgrade("").await).contains("This chart has subcharts"));

    let connections = &desk.console.connections;
    let folder = connections.add_folder(chart.path()).await.unwrap();
    connections.session(&folder).await.unwrap();
    let start = helm::upgrade_start(connections, &desk.reference(RELEASE, "web")).await.unwrap();
    write("charts/cache/templates/a.yaml", &template(2));
    let package = start.folder_charts[0].package.clone();
    let review = desk.upgrade_from(ChartChoice::Folder { folder, package }, "").await;
    assert_eq!(titles(&review), ["Upgrade Release web", "Update ConfigMap cache"], "{}", notes(&review));
    write("charts/cache/templates/a.yaml", &template(3));
    let overtaken = desk.attempt(review).await;
    assert!(overtaken.steps[0].message.as_ref().unwrap().starts_with("What the chart renders to has changed"));

    let packed = tempfile::tempdir().unwrap();
    let [from, to] = [chart.path(), packed.path()].map(|path| path.to_str().unwrap());
    desk.helm(&["package", from, "--version=2.0.0", "--destination", to]);
    let archive = std::fs::read(packed.path().join("outer-2.0.0.tgz")).unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let reference = format!("http://{}/outer-2.0.0.tgz", listener.local_addr().unwrap());
    let server = axum::Router::new().fallback(move || std::future::ready(archive.clone()));
    tokio::spawn(axum::serve(listener, server).into_future());
    desk.apply(desk.upgrade_from(ChartChoice::Published { reference, version: "2.0.0".into() }, "").await).await;
    assert_eq!(desk.get("configmap/cache")["data"]["size"], "3");
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "needs Helm"]
async fn helm_signs_in_through_the_contexts_login_plugin() {
    let desk = Desk::with_release("helm-login", &own_chart(), FIRST).await;
    let version = "client.authentication.k8s.io/v1";
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": LAB.admin_token()}});
    let mut config = qd_manifest::read_one(&std::fs::read_to_string(LAB.kubeconfig()).unwrap()).unwrap();
    config["users"][0]["user"] =
        json!({"exec": {"apiVersion": version, "command": "echo", "args": [credential.to_string()]}});
    let file = desk.data.path().join("kubeconfig");
    std::fs::write(&file, config.to_string()).unwrap();
    let console = Console::open(Config { data_dir: desk.data.path().join("other"), kubeconfigs: vec![file] });
    let console = console.await.unwrap();
    let desk = Desk { connection: console.connections.context_named(ADMIN_CONTEXT).unwrap(), console, ..desk };
    desk.apply(desk.upgrade("replicas: 2").await).await;
    assert_eq!(desk.values(), json!({"replicas": 2}));
}

/// Review must name exactly the objects that Helm then writes.
#[tokio::test]
#[ignore = "needs Helm and other charts"]
async fn other_charts_change_as_review_says() {
    let charts = std::env::var_os("HELM_CHARTS").expect("HELM_CHARTS lists the folders of charts");
    for (number, chart) in std::env::split_paths(&charts).enumerate() {
        // The lab runs no container, so a hook that is a Job would never end.
        let base = "controller: {admissionWebhooks: {enabled: false}}\nadminPassword: planted-word";
        let desk = Desk::with_release(&format!("helm-chart-{number}"), &chart, base).await;
        let (connections, release) = (&desk.console.connections, desk.reference(RELEASE, "web"));
        let folder = connections.add_folder(&chart).await.unwrap();
        connections.session(&folder).await.unwrap();
        let start = helm::upgrade_start(connections, &release).await.unwrap();
        let package = start.folder_charts[0].package.clone();
        let source = if start.has_subcharts { ChartChoice::Folder { folder, package } } else { ChartChoice::Stored };

        let objects = || {
            let all = LAB.get(&["deploy,sts,ds,svc,cm,sa,role,rolebinding,pdb", "-n", &desk.namespace]).unwrap();
            let named = |it: &Value| (format!("{} {}", it.text("kind"), it.text("metadata.name")), editable(it));
            let mut objects: std::collections::BTreeMap<_, _> = all.list("items").iter().map(named).collect();
            objects.values_mut().for_each(|object| object["metadata"]["annotations"] = Value::Null);
            objects.values_mut().for_each(|object| object["status"] = Value::Null);
            objects
        };
        let more = "replicas: 2\nreplicaCount: 2\ncontroller: {replicaCount: 2, admissionWebhooks: {enabled: false}}";
        for values in [format!("{more}\nadminPassword: planted-word"), base.to_owned()] {
            let (before, review) = (objects(), desk.upgrade_from(source.clone(), &values).await);
            let said = review.steps[1..].iter().map(|step| format!("{} {}", step.kind.name(), step.name));
            let said: std::collections::BTreeSet<_> = said.collect();
            println!("{}: {said:?}\n{}", chart.display(), notes(&review));
            desk.apply(review).await;
            let after = objects();
            let changed = before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name));
            assert!(!said.is_empty());
            assert_eq!(said, changed.cloned().collect());
        }
        desk.apply(desk.ask(ReleaseAction::RollBack { revision: 2 }).await).await;
        assert!(helm::difference(connections, &release, Some(2), 4, true).await.is_ok_and(|it| it.before == it.after));
        desk.confirm(desk.ask(ReleaseAction::Uninstall).await).await;
    }
}
