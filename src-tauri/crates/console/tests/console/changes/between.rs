//! Comparing a namespace between two clusters, and copying it across.

use std::fs;

use qd_console::compare::{Between, CompareRequest, CompareSummary};
use qd_console::connection::ConnectionSettings;
use qd_lab::Lab;
use qd_manifest::Json;
use qd_model::{ConnectionId, Health};

use super::{Desk, LAB};
use crate::faults::LAB as OTHER_LAB;

fn run(lab: &Lab, namespace: &str, lines: &[&str]) {
    for line in lines {
        lab.kubectl(&line.split(' ').chain(["-n", namespace]).collect::<Vec<_>>()).unwrap();
    }
}

impl Desk {
    /// Adds the other lab's kubeconfig, whose contexts have the same names as the first's.
    async fn other_cluster(&self) -> ConnectionId {
        self.console.connections.add_kubeconfig(OTHER_LAB.kubeconfig()).await.unwrap();
        let is_it = |view: &qd_console::connection::ConnectionView| {
            view.id != self.connection && view.context.as_deref() == Some(qd_lab::ADMIN_CONTEXT)
        };
        self.console.connections.list().into_iter().find(is_it).unwrap().id
    }

    async fn compare_with(&self, target: &ConnectionId, between: Between) -> (CompareSummary, Vec<String>) {
        let between = Some(Between { namespace: self.namespace.clone(), ..between });
        let (source, target) = (self.connection.clone(), target.clone());
        let request = CompareRequest { source, target, between, ..CompareRequest::default() };
        let summary = self.console.comparisons.compare(request, |_, _| {}).await.unwrap();
        let rows = self.console.comparisons.rows(summary.id, None, "").unwrap();
        let line = |row: &qd_console::compare::ComparedObject| {
            format!("{:?} {} {} {}", row.drift, row.kind_name, row.name, row.summary).trim_end().to_owned()
        };
        (summary, rows.iter().map(line).collect())
    }
}

#[tokio::test]
async fn what_each_cluster_assigns_is_no_difference_and_a_copy_makes_the_rest_equal() {
    let desk = Desk::on_lab("between-both").await;
    let (other, comparisons) = (desk.other_cluster().await, &desk.console.comparisons);
    OTHER_LAB.kubectl(&["create", "namespace", "between-both"]).unwrap();
    let both = ["create deployment web --image=web:1", "create service nodeport web --tcp=80"];
    run(&LAB, "between-both", &both);
    run(&OTHER_LAB, "between-both", &both);
    run(&LAB, "between-both", &["rollout restart deployment/web"]);
    let (summary, rows) = desk.compare_with(&other, Between::default()).await;
    assert_eq!(rows, ["Same Deployment web", "Same Namespace between-both", "Same Service web"]);
    assert_eq!((summary.health, &*summary.headline), (Health::Healthy, "The two sides match"));

    let port = r#"patch service web --type=json -p [{"op":"replace","path":"/spec/ports/0/targetPort","value":81}]"#;
    run(&LAB, "between-both", &[port, "create secret generic login --from-literal=word=hunter2"]);
    run(&OTHER_LAB, "between-both", &["set env deployment/web ONLY=there", "create configmap extra"]);
    let assigned = || {
        let service = OTHER_LAB.get(&["service/web", "-n", "between-both"]).unwrap();
        (service.shown("spec.clusterIP"), service["spec"]["ports"][0]["nodePort"].clone())
    };
    let ((summary, rows), before) = (desk.compare_with(&other, Between::default()).await, assigned());
    let expected = [
        "Differs Deployment web spec.template.spec.containers[0].env",
        "Differs Service web spec.ports[0].targetPort",
        "Missing Secret login",
        "OnlyThere ConfigMap extra",
    ];
    assert_eq!(rows[..4], expected);
    let secret = format!("{:?}", comparisons.detail(summary.id, 2).await.unwrap());
    assert!(secret.contains("(hidden") && !secret.contains("aHVudGVy"), "{secret}");
    assert!(comparisons.propose_apply(summary.id, &[3], false).await.is_err());

    let change = desk.apply(comparisons.propose_apply(summary.id, &[0, 1, 2], false).await.unwrap()).await;
    desk.apply(comparisons.propose_take(summary.id, &[3]).await.unwrap()).await;
    assert_eq!(desk.compare_with(&other, Between::default()).await.0.health, Health::Healthy);
    assert_eq!(assigned(), before);
    desk.undo(&change).await;
    assert_eq!(desk.compare_with(&other, Between::default()).await.1[..3], expected[..3]);
}

#[tokio::test]
async fn a_copy_brings_its_namespace_asks_about_later_changes_and_respects_the_lock() {
    let desk = Desk::on_lab("between-one").await;
    let (other, comparisons, connections) =
        (desk.other_cluster().await, &desk.console.comparisons, &desk.console.connections);
    desk.kubectl("create configmap theme --from-literal=colour=blue");
    let theme = Between {
        kind: Some("ConfigMap".into()),
        name: "theme".into(),
        target_namespace: "between-new".into(),
        ..Between::default()
    };
    let (summary, rows) = desk.compare_with(&other, theme.clone()).await;
    assert_eq!(rows, ["Missing ConfigMap theme"]);
    desk.apply(comparisons.propose_apply(summary.id, &[0], false).await.unwrap()).await;
    assert_eq!(desk.compare_with(&other, theme.clone()).await.1, ["Same ConfigMap theme"]);

    let recolour = |colour: &str| {
        run(&OTHER_LAB, "between-new", &[&format!(r#"patch cm theme -p {{"data":{{"colour":"{colour}"}}}}"#)])
    };
    run(&OTHER_LAB, "between-new", &["create configmap extra"]);
    let extra = desk.compare_with(&other, Between { name: "extra".into(), ..theme.clone() }).await.0;
    assert_eq!(comparisons.rows(extra.id, None, "").unwrap()[0].namespace, "between-new");
    recolour("red");
    let (summary, _) = desk.compare_with(&other, theme.clone()).await;
    recolour("green");
    let review = comparisons.propose_apply(summary.id, &[0], false).await.unwrap();
    assert!(review.blocked.is_some() && review.steps[0].clashes.len() == 1, "{review:#?}");

    let locked = ConnectionSettings { read_only: true, ..connections.profile(&other).unwrap().settings() };
    connections.configure(&other, locked).await.unwrap();
    let (summary, rows) = desk.compare_with(&other, theme).await;
    assert_eq!(rows, ["Differs ConfigMap theme data.colour"]);
    assert!(comparisons.propose_apply(summary.id, &[0], false).await.unwrap().blocked.unwrap().contains("locked"));
}

#[tokio::test]
async fn a_folder_takes_a_copy_but_no_secret_and_an_unread_file_keeps_it_from_matching() {
    let (desk, folder) = (Desk::on_lab("between-files").await, tempfile::tempdir().unwrap());
    desk.kubectl("create configmap theme --from-literal=colour=blue");
    desk.kubectl("create secret generic login --from-literal=word=hunter2");
    let (files, comparisons) =
        (desk.console.connections.add_folder(folder.path()).await.unwrap(), &desk.console.comparisons);
    let (summary, rows) = desk.compare_with(&files, Between::default()).await;
    assert_eq!(rows, ["Missing ConfigMap theme", "Missing Namespace between-files", "Missing Secret login"]);
    assert!(comparisons.propose_apply(summary.id, &[2], false).await.is_err());
    desk.apply(comparisons.propose_apply(summary.id, &[0, 1], false).await.unwrap()).await;

    fs::write(folder.path().join("broken.yaml"), "apiVersion: v1\nkind: Secret\nmetadata: {name: [").unwrap();
    let (summary, rows) = desk.compare_with(&files, Between::default()).await;
    assert_eq!(summary.health, Health::Neutral);
    assert!(rows[0].starts_with("Unknown Secret login") && rows[1] == "Same ConfigMap theme", "{rows:?}");
}
