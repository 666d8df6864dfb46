//! A server whose release or settings differ from what the rules model, and the Upgrade check.

use qd_console::change::Files;
use qd_console::upgrade::{self, UpgradeQuery, UpgradeReport};
use qd_lab::USER_CONTEXT;
use qd_model::kubernetes::version::Minor;
use qd_model::{Health, NoteLevel};

use super::*;

impl Desk {
    /// On a lab of its own, whose API server has these flags.
    async fn on_server(flags: impl Fn(Minor) -> &'static str) -> (Lab, Self) {
        let lab = Lab::start(Options::bare()).unwrap();
        lab.reconfigure_api_server(flags(release_of(&lab)).split(' ').map(str::to_owned).collect()).unwrap();
        let data = tempfile::tempdir().unwrap();
        let config = Config { data_dir: data.path().into(), kubeconfigs: vec![lab.kubeconfig().into()] };
        let console = Console::open(config).await.unwrap();
        let connection = console.connections.context_named(ADMIN_CONTEXT).unwrap();
        (lab, Self { connection, console, namespace: "default".into(), data })
    }

    async fn upgrade_check(&self, target: &str) -> UpgradeReport {
        let (sender, mut checks) = tokio::sync::mpsc::unbounded_channel();
        let query = UpgradeQuery { target: Some(target.to_owned()), helm: true, round: 0 };
        let (console, sink) = (&self.console, move |check| drop(sender.send(check)));
        upgrade::watch(&console.connections, &console.views, &self.connection, query, sink).await.unwrap();
        loop {
            if let Some(report) = tokio::time::timeout(TIMEOUT, checks.recv()).await.unwrap().unwrap().report {
                return report;
            }
        }
    }
}

fn release_of(lab: &Lab) -> Minor {
    let version: Value = serde_json::from_str(&lab.kubectl(&["get", "--raw", "/version"]).unwrap()).unwrap();
    Minor::parse(version.text("gitVersion")).unwrap()
}

fn rows(report: &UpgradeReport) -> Vec<String> {
    let all = report.items.iter().flat_map(|item| item.rows.iter().map(move |row| (item, row)));
    all.map(|(item, row)| {
        format!("{}: {}", item.stage, Vec::from_iter(row.iter().take(3).map(|it| it.text())).join(", "))
    })
    .collect()
}

fn deployment(desk: &Desk, pod_fields: &str) -> String {
    let template = format!(
        "{{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: app, image: 'web:1'}}], {pod_fields}}}}}"
    );
    desk.manifest(
        "apps/v1",
        "Deployment",
        "web",
        &format!("spec: {{selector: {{matchLabels: {{app: web}}}}, template: {template}}}"),
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn a_name_that_the_server_takes_is_not_our_error() {
    let (_lab, desk) = Desk::on_server(|_| "--feature-gates=RelaxedServiceNameValidation=true").await;
    let service = |name| desk.manifest("v1", "Service", name, "spec: {ports: [{port: 80}]}");
    let review = desk.save(service("1st"), Vec::new()).await;
    assert!(review.findings.is_empty() && notes(&review).contains("This cluster accepts"), "{review:#?}");
    assert_eq!(review.verdict.health, Health::Healthy);
    desk.apply(review).await;
    let review = desk.save(service("Not_a_name"), Vec::new()).await;
    assert!(review.blocked.is_some() && !review.findings.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_field_that_the_server_drops_is_named_each_time_that_it_is_applied() {
    let desk = Desk::on_lab("versions-dropped").await;
    let (field, value) = if release_of(&LAB) < Minor(33) { ("hostUsers", "false") } else { ("hostnameOverride", "a") };
    let text = deployment(&desk, &format!("hostNetwork: false, {field}: {value}"));
    let said = format!("The server would drop spec.template.spec.{field}, so");
    let review = desk.save(text.clone(), Vec::new()).await;
    assert!(notes(&review).contains(&said) && review.findings.is_empty(), "{review:#?}");
    assert_eq!(review.verdict.health, Health::Warning);
    assert_eq!(notes(&review).contains("models the scheduler of 1.34"), release_of(&LAB) != Minor::MODELLED);
    for _ in 0..2 {
        let documents = vec![(qd_model::kubernetes::DEPLOYMENT.into(), qd_manifest::read_one(&text).unwrap().into())];
        let files = Files { connection: desk.connection.clone(), documents, namespace: None, prune: None };
        let review = desk.console.changes.propose_files(files, Default::default()).await.unwrap();
        assert!(notes(&review).contains(&said), "{review:#?}");
        if !review.steps.is_empty() {
            desk.apply(review).await;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_preview_follows_a_server_that_admits_what_the_model_refuses() {
    // The lab runs without the ServiceAccount plugin.
    let desk = Desk::on_lab("versions-admitted").await;
    let review = desk.save(deployment(&desk, "serviceAccountName: absent"), Vec::new()).await;
    assert!(notes(&review).contains("The preview follows the server."), "{review:#?}");
    assert_eq!(review.previews[0].placements.workloads[0].refusal, None);
    assert!(review.verdict.notes.iter().all(|own| own.note.level != NoteLevel::Danger), "{review:#?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_trial_pod_that_gets_past_pod_security_does_not_speak_for_the_controllers_pods() {
    let (lab, desk) = Desk::on_server(|_| "--disable-admission-plugins=PodSecurity").await;
    lab.kubectl(&["label", "namespace", "default", "pod-security.kubernetes.io/enforce=baseline"]).unwrap();
    let review = desk.save(deployment(&desk, "hostPID: true"), Vec::new()).await;
    assert!(review.previews[0].placements.workloads[0].refusal.is_some(), "{review:#?}");
    assert_ne!(review.verdict.health, Health::Healthy);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_upgrade_check_names_the_manager_that_wrote_in_a_retired_version() {
    let (lab, mut desk) = Desk::on_server(|own| match own < Minor(32) {
        true => "--runtime-config=flowcontrol.apiserver.k8s.io/v1beta3=true",
        false => "--runtime-config=storage.k8s.io/v1beta1=true",
    })
    .await;
    let next = release_of(&lab).next().to_string();
    assert_eq!(desk.upgrade_check(&next).await.health, Health::Healthy);
    let unknown = desk.upgrade_check("1.99").await;
    assert!(unknown.health != Health::Healthy && unknown.notes[0].text.contains("knows Kubernetes up to"));

    let (version, kind, fields, target) = match release_of(&lab) < Minor(32) {
        true => (
            "flowcontrol.apiserver.k8s.io/v1beta3",
            "FlowSchema",
            "spec: {priorityLevelConfiguration: {name: exempt}}",
            "1.32",
        ),
        false => ("storage.k8s.io/v1beta1", "VolumeAttributesClass", "driverName: a.test, parameters: {a: b}", "1.37"),
    };
    let manifest = format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: old}}, {fields}}}");
    lab.kubectl_with_input(
        &["apply", "--server-side", "--field-manager=pipeline", "-f", "-"],
        &format!("---\n{manifest}"),
    )
    .unwrap();
    let report = desk.upgrade_check(target).await;
    assert_eq!(report.health, Health::Failing);
    let (found, stage) = (rows(&report), format!("Removed in {target}"));
    assert!(found.contains(&format!("{stage}: {kind} old, Managed fields, pipeline")), "{found:#?}");
    assert!(found.iter().any(|row| row.starts_with(&format!("{stage}: Requests for"))), "{found:#?}");
    assert_eq!(found.len(), 2, "{found:#?}");

    desk.connection = desk.console.connections.context_named(USER_CONTEXT).unwrap();
    let confined = desk.upgrade_check(&next).await;
    assert!(confined.health == Health::Neutral && !confined.notes[0].rows.is_empty(), "{confined:#?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_upgrade_check_reads_a_folders_files_and_names_those_that_it_cannot() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("job.yaml"), "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n")
        .unwrap();
    let desk = Desk::on_folder(folder.path()).await;
    assert_eq!(desk.upgrade_check("1.20").await.health, Health::Healthy);
    let found = rows(&desk.upgrade_check("1.25").await);
    assert!(
        matches!(&found[..], [row] if row.starts_with("Removed in 1.25") && row.ends_with("job.yaml: apiVersion")),
        "{found:?}"
    );
    std::fs::write(folder.path().join("broken.yaml"), "apiVersion: v1\nkind: Pod\nmetadata:\n\tname: a\n").unwrap();
    assert_eq!(desk.upgrade_check("1.20").await.health, Health::Neutral);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dump_without_the_owners_or_the_managers_is_not_green() {
    let folder = tempfile::tempdir().unwrap();
    let stored = "uid: u1, resourceVersion: '1', creationTimestamp: '2024-01-01T00:00:00Z'";
    let owner = "{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u0, controller: true}";
    let pod = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: a, {stored}, ownerReferences: [{owner}]}}\n\
         spec: {{volumes: [{{name: data, cephfs: {{monitors: [a]}}}}]}}\n"
    );
    std::fs::write(folder.path().join("pod.yaml"), pod).unwrap();
    let job = format!("apiVersion: batch/v1\nkind: CronJob\nmetadata: {{name: b, {}}}\n", stored.replace("u1", "u2"));
    std::fs::write(folder.path().join("job.yaml"), job).unwrap();
    let desk = Desk::on_folder(folder.path()).await;
    assert_eq!(desk.upgrade_check("1.31").await.health, Health::Failing);
    let report = desk.upgrade_check("1.25").await;
    assert!(format!("{:?}", report.notes).contains("1 CronJob object came is not recorded"), "{report:#?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dry_run_does_not_clear_the_pods_of_a_stateful_set() {
    let desk = Desk::on_lab("versions-stateful").await;
    let pod = "{containers: [{name: app, image: 'db:1', volumeMounts: [{name: absent, mountPath: /data}]}]}";
    let template = format!("{{metadata: {{labels: {{app: db}}}}, spec: {pod}}}");
    let spec = format!("spec: {{replicas: 0, selector: {{matchLabels: {{app: db}}}}, template: {template}}}");
    let review = desk.save(desk.manifest("apps/v1", "StatefulSet", "db", &spec), Vec::new()).await;
    assert!(review.blocked.is_some(), "{review:#?}");
}
