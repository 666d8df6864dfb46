//! Comparing a folder with the cluster, and removing the differences in either direction.

use std::fs;

use qd_console::compare::{CompareRequest, CompareSummary, ComparedObject, Drift};
use qd_console::connection::ConnectionSettings;
use qd_model::{ConnectionId, Health};

use super::{Desk, LAB};

const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1 # enough for now
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: web:1
        resources: {limits: {cpu: 0.5}}
";

fn object(kind: &str, name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: '{name}'}}\n{rest}\n")
}

/// A folder, and a namespace of the lab that its first files were applied to with kubectl.
struct Pair {
    desk: Desk,
    folder: tempfile::TempDir,
    source: ConnectionId,
}

impl Pair {
    async fn applied(namespace: &str, files: &[(&str, &str)]) -> Self {
        let (desk, folder) = (Desk::on_lab(namespace).await, tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        LAB.kubectl(&["apply", "-n", namespace, "-f", folder.path().to_str().unwrap()]).unwrap();
        let source = desk.console.connections.add_folder(folder.path()).await.unwrap();
        Self { desk, folder, source }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    async fn compare(&self) -> (CompareSummary, Vec<ComparedObject>) {
        let (source, target, namespace) =
            (self.source.clone(), self.desk.connection.clone(), self.desk.namespace.clone());
        let request = CompareRequest { source, target, namespace, ..CompareRequest::default() };
        let summary = self.desk.console.comparisons.compare(request, |_, _| {}).await.unwrap();
        let rows = self.desk.console.comparisons.rows(summary.id, None, "").unwrap();
        (summary, rows)
    }
}

fn lines(rows: &[ComparedObject]) -> Vec<String> {
    rows.iter().map(|row| format!("{:?} {} {}", row.drift, row.name, row.summary).trim_end().to_owned()).collect()
}

#[tokio::test]
async fn only_stated_fields_differ_and_applying_with_prune_removes_every_difference() {
    let secret = object("Secret", "login", "stringData: {word: hunter2-old}");
    let pair = Pair::applied("compare-apply", &[("web.yaml", WEB), ("login.yaml", &secret)]).await;
    let (desk, comparisons) = (&pair.desk, &pair.desk.console.comparisons);
    desk.kubectl("set env deployment/web ADDED=by-another");
    let (summary, rows) = pair.compare().await;
    assert_eq!((summary.health, lines(&rows)), (Health::Healthy, vec!["Same web".into(), "Same login".into()]));

    desk.kubectl("scale deployment/web --replicas=2");
    desk.kubectl("create configmap stray");
    pair.write("login.yaml", &secret.replace("old", "new"));
    pair.write("new.yaml", &object("ConfigMap", "new", ""));
    let (summary, rows) = pair.compare().await;
    assert_eq!(
        lines(&rows),
        ["Differs web spec.replicas", "Differs login data.word", "Missing new", "OnlyThere stray"]
    );
    let shown = format!("{:?}", comparisons.detail(summary.id, 1).await.unwrap());
    assert!(
        shown.contains("(hidden, changed)") && !shown.contains("hunter2") && !shown.contains("aHVudGVy"),
        "{shown}"
    );
    assert!(comparisons.propose_take(summary.id, &[1]).await.is_err());

    assert!(comparisons.propose_apply(summary.id, &[0], false).await.unwrap().blocked.is_some());
    desk.apply(comparisons.propose_apply(summary.id, &[3, 2, 1, 0], true).await.unwrap()).await;
    assert_eq!(lines(&pair.compare().await.1), ["Same new", "Same web", "Same login"]);
}

#[tokio::test]
async fn a_file_takes_the_clusters_values_and_keeps_its_comments() {
    let service = object("Service", "front", "spec:\n  ports:\n  - {name: http, port: 80, targetPort: 8080}");
    let pair = Pair::applied("compare-take", &[("web.yaml", WEB), ("front.yaml", &service)]).await;
    let (desk, comparisons) = (&pair.desk, &pair.desk.console.comparisons);
    desk.kubectl("scale deployment/web --replicas=2");
    desk.kubectl(r#"patch service front --type=json -p [{"op":"replace","path":"/spec/ports/0/port","value":81}]"#);
    desk.kubectl("create configmap stray --from-literal=a=b");
    let (summary, rows) = pair.compare().await;
    assert_eq!(
        rows.iter().map(|row| row.drift).collect::<Vec<_>>(),
        [Drift::Differs, Drift::Differs, Drift::OnlyThere]
    );

    desk.apply(comparisons.propose_take(summary.id, &[0, 1, 2]).await.unwrap()).await;
    let read = |name| fs::read_to_string(pair.folder.path().join(name)).unwrap();
    assert_eq!(read("web.yaml"), WEB.replace("replicas: 1", "replicas: 2"));
    assert!(read("front.yaml").contains("port: 81"), "{}", read("front.yaml"));
    let outdated = comparisons.propose_apply(summary.id, &[2], false).await.unwrap_err();
    assert_eq!(outdated.message, "The files have changed since the comparison. Compare again.");
    assert_eq!(pair.compare().await.0.health, Health::Healthy);
}

#[tokio::test]
async fn a_definition_and_its_objects_get_a_dry_run_like_any_other() {
    let definition = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dials.compare.example.org}
spec:
  group: compare.example.org
  scope: Namespaced
  names: {kind: Dial, plural: dials}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";
    let pair = Pair::applied("compare-custom", &[("dials.yaml", definition)]).await;
    pair.desk.kubectl("wait --for=condition=Established crd/dials.compare.example.org");
    let dial = |rest| {
        format!(
            "apiVersion: compare.example.org/v1\nkind: Dial\nmetadata: {{name: volume}}\nspec: {{level: 1{rest}}}\n"
        )
    };
    pair.write("volume.yaml", &dial(", muted: true"));
    let (summary, rows) = pair.compare().await;
    assert_eq!(lines(&rows), ["Missing volume", "Same dials.compare.example.org"]);
    pair.desk.apply(pair.desk.console.comparisons.propose_apply(summary.id, &[0], false).await.unwrap()).await;
    pair.write("volume.yaml", &dial(""));
    assert_eq!(lines(&pair.compare().await.1)[0], "Differs volume spec.muted");
}

#[tokio::test]
async fn what_cannot_be_compared_says_why_and_is_never_the_same() {
    let map = |name: &str, value: &str| object("ConfigMap", name, &format!("data: {{a: '{value}'}}"));
    let (script, twice) = (map("script", "cd ${HOME}"), map("twice", "b"));
    let files = [("script.yaml", &*script), ("twice.yaml", &twice), ("domain.yaml", &map("domain", "example.org"))];
    let pair = Pair::applied("compare-unknown", &files).await;
    pair.write("again.yaml", &twice);
    pair.write("domain.yaml", &map("domain", "${DOMAIN}"));
    pair.write(
        "sealed.yaml",
        &object("Secret", "sealed", "data: {a: 'ENC[AES256_GCM,data:x]'}\nsops: {mac: 'ENC[x]'}"),
    );
    pair.write("widget.yaml", "apiVersion: example.org/v1\nkind: Gizmo\nmetadata: {name: widget}\n");
    let twice = "Unknown twice It is defined 2 times. Compare one subfolder, or render one overlay.";
    let (summary, rows) = pair.compare().await;
    let expected = [
        "Unknown widget The cluster does not serve the kind Gizmo.example.org.",
        "Unknown domain The value of `${DOMAIN}` is not known.",
        twice,
        twice,
        "Unknown sealed It is encrypted with SOPS.",
        "Same script",
    ];
    assert_eq!((summary.health, lines(&rows)), (Health::Neutral, expected.map(String::from).into()));

    pair.desk.kubectl("create configmap unread");
    pair.write("unread.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: unread\n");
    let connections = &pair.desk.console.connections;
    let settings =
        ConnectionSettings { read_only: true, ..connections.profile(&pair.desk.connection).unwrap().settings() };
    connections.configure(&pair.desk.connection, settings).await.unwrap();
    let (summary, rows) = pair.compare().await;
    assert_eq!((rows.len(), summary.notes.len()), (7, 1));
    assert!(rows.iter().all(|row| row.drift == Drift::Unknown && !row.can_apply), "{rows:#?}");
}
