//! The operator's Kubefate and FateJob.

use qd_manifest::Json;
use qd_model::fate::{FATE_CLUSTER, is_secret_name};
use qd_model::kubernetes::{DEPLOYMENT, INGRESS, JOB, SERVICE, SERVICE_ACCOUNT};
use qd_model::{Cell, Column, Entry, Health, Key, Row, Snapshot, Time, from_value};
use qd_spec::detail::Detail;
use serde_json::Value;

use super::{Party, status};
use crate::legacy::KindDef;

const NEVER_STARTS: &str = "The operator has given it no status. On Kubernetes 1.22 or later it never does: it stops \
                            at an Ingress version that no longer exists. Edit it and choose Install as plain objects.";

pub(super) fn attach_kubefate(kind: &mut KindDef) {
    kind.columns = vec![Column::text("Status"), Column::wide("Address"), Column::wide("Image")];
    kind.row = |kubefate| {
        let word = kubefate.stated("status.status");
        let address = kubefate.stated("spec.ingressDomain").map(|host| Cell::Url(format!("http://{host}").into()));
        let state = word.map_or(Cell::status(Health::Warning, "No status"), status);
        Row::new([state, address.unwrap_or_default(), Cell::text(kubefate.text("spec.image"))])
            .with_problem(word.is_none().then_some(NEVER_STARTS))
    };
    kind.detail = kubefate_detail;
}

fn kubefate_detail(kubefate: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
    let (own, name) = (&*entry.meta.namespace, &*entry.meta.name);
    let namespace = kubefate.stated("status.namespace").unwrap_or(own);
    let volume = kubefate.entries("spec.volumeSource").map(|(kind, _)| kind);
    detail.summary([
        ("Service account", Cell::named(SERVICE_ACCOUNT, own, kubefate.text("spec.serviceAccountName"))),
        ("Database volume", Cell::joined(volume)),
        ("Runs in", Cell::text(kubefate.text("status.namespace"))),
    ]);
    let made = [
        ("KubeFATE deployment", DEPLOYMENT, "kubefateDeploy"),
        ("KubeFATE service", SERVICE, "kubefateService"),
        ("Database deployment", DEPLOYMENT, "mariadbDeploy"),
        ("Database service", SERVICE, "mariadbService"),
        ("Ingress", INGRESS, "ingress"),
    ];
    detail.facts(
        "Made by the operator",
        made.map(|(label, kind, key)| (label, Cell::named(kind, namespace, kubefate["status"].text(key)))),
    );
    let workloads =
        ["kubefate", "mariadb"].map(|part| snapshot.find(DEPLOYMENT, namespace, &format!("kubefate-{part}-{name}")));
    let workloads = workloads.into_iter().flatten().map(|it| {
        [
            Cell::link(&*it.meta.name, DEPLOYMENT, it.key.clone()),
            Cell::status(it.row.health, it.row.status().unwrap_or_default()),
        ]
    });
    detail.table("Workloads", ["Deployment", "Status"], workloads);

    let deployed =
        snapshot.legacy_summaries::<Party>(FATE_CLUSTER).filter(|(_, party)| party.is_deployed_by(own, name));
    let deployed = deployed.map(|(it, party)| {
        [Cell::link(&*it.named_key(), FATE_CLUSTER, it.key.clone()), status(party.status.text("status"))]
    });
    detail.table("Clusters", ["FateCluster", "Status"], deployed);
    let settings = kubefate.list("spec.config").iter().map(|setting| {
        let value = match setting.entries("valueFrom").next() {
            Some((_, source)) if source.has("key") => {
                format!("From {}, key {}", source.text("name"), source.text("key"))
            }
            Some((kind, _)) => format!("From {kind}"),
            None if is_secret_name(setting.text("name")) => "(hidden)".to_owned(),
            None => setting.shown("value"),
        };
        [Cell::text(setting.text("name")), Cell::text(value)]
    });
    detail.table("Settings", ["Name", "Value"], settings);
}

impl Party {
    pub fn is_deployed_by(&self, namespace: &str, name: &str) -> bool {
        let kubefate = self.spec.document().at("spec.kubefate");
        kubefate.text("namespace") == namespace && kubefate.text("name") == name
    }
}

pub(super) fn attach_job(kind: &mut KindDef) {
    kind.columns = vec![Column::text("Status"), Column::text("Cluster"), Column::wide("Image").optional()];
    kind.row = job_row;
    kind.detail = job_detail;
}

/// The operator leaves a failed job at `Running`; only the batch Job's conditions tell.
fn failure(job: &Value) -> Option<&Value> {
    job.list("status.jobStatus.conditions").iter().find(|it| it.text("type") == "Failed" && it.text("status") == "True")
}

fn job_row(job: &Value) -> Row {
    let state = match (failure(job), job.text("status.status")) {
        (Some(_), _) => status("Failed"),
        (None, "") => Cell::status(Health::Neutral, "No status"),
        (None, "Running") => Cell::status(Health::Working, "Running"),
        (None, word) => status(word),
    };
    let cluster = job.at("spec.fateClusterRef");
    let cause = failure(job).map(|it| it.stated("message").or(it.stated("reason")).unwrap_or("Its batch Job failed."));
    Row::new([
        state,
        Cell::named(FATE_CLUSTER, cluster.text("namespace"), cluster.text("name")),
        Cell::text(job.text("spec.image")),
    ])
    .with_problem(cause)
}

fn job_detail(job: &Value, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
    let (batch, word) = (job.at("status.jobStatus"), job.text("status.status"));
    if failure(job).is_some() && word == "Running" {
        detail.notice(Health::Neutral, "The operator still says Running: it never marks a job as failed.");
    } else if word == "Pending" {
        detail.notice(Health::Working, "It waits for its FateCluster to be Running.");
    }
    let key = Key::named(&entry.meta.namespace, &entry.meta.name);
    detail.summary([
        ("Batch job", if batch.has("startTime") { Cell::link(&*entry.meta.name, JOB, key) } else { Cell::Empty }),
        ("Started", Cell::time(from_value::<Time>(batch.at("startTime")).0)),
        ("Completed", Cell::time(from_value::<Time>(batch.at("completionTime")).0)),
        ("Active pods", Cell::number(batch.int("active"))),
        ("Succeeded pods", Cell::number(batch.int("succeeded"))),
        ("Failed pods", Cell::number(batch.int("failed"))),
    ]);
    let conditions = batch.list("conditions").iter().map(|it| {
        [
            Cell::text(format!("{}: {}", it.text("type"), it.text("status"))),
            Cell::joined([it.text("reason"), it.text("message")]),
            Cell::time(from_value::<Time>(it.at("lastTransitionTime")).0),
            Cell::time(from_value::<Time>(it.at("lastProbeTime")).0),
        ]
    });
    detail.table("Conditions of the batch job", ["Condition", "Reason", "Since", "Checked"], conditions);
    detail
        .code("Pipeline", job.text("spec.jobConf.pipeline"))
        .code("Module settings", job.text("spec.jobConf.modulesConf"));
}
