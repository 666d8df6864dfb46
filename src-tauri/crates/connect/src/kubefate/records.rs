//! KubeFATE's records as objects. Its replies repeat every password, so those are taken out here.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::future::join_all;
use parking_lot::Mutex;
use qd_manifest::Json;
use qd_model::fate::{self, CHART, CLUSTER, DeployJob, JOB, StoredChart};
use qd_model::step::Body;
use qd_model::{Key, Object, from_value};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::api::Api;
use crate::http::Polled;
use crate::{Error, Result};

/// Reads the records, and remembers what is costly to ask again.
pub(super) struct Records {
    pub api: Api,
    /// By the cluster's id.
    inspections: Mutex<HashMap<String, Inspection>>,
    /// How long the inspection of a settled cluster holds.
    lifetime: Duration,
    /// The namespace and name of each cluster by its id, deleted ones too. `None` for one that has no record.
    names: Mutex<HashMap<String, Option<(String, String)>>>,
}

/// What the service finds when it is asked for one cluster, which costs it six requests to Kubernetes.
#[derive(Clone)]
pub(super) struct Inspection {
    asked: Instant,
    status: String,
    revision: Option<i64>,
    workloads: Value,
}

impl Inspection {
    pub fn containers(&self) -> Vec<String> {
        self.workloads.entries("containers").map(|(name, _)| name.to_owned()).collect()
    }
}

/// KubeFATE's record of an installed cluster. It holds passwords.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ClusterRecord {
    pub uuid: String,
    name: String,
    #[serde(rename = "namespaces")]
    namespace: String,
    chart_name: String,
    chart_version: String,
    /// The cluster.yaml as it was sent.
    values: String,
    /// The same, parsed by the service.
    #[serde(rename = "Spec")]
    parsed: Option<Map<String, Value>>,
    status: String,
    revision: Option<i64>,
    #[serde(rename = "CreatedAt")]
    created_at: Option<String>,
    #[serde(rename = "Info")]
    info: ClusterInfo,
}

/// What the service finds in Kubernetes when it is asked for one cluster.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ClusterInfo {
    status: Value,
}

impl ClusterRecord {
    fn key(&self) -> Key {
        Key::named(&self.namespace, &self.name)
    }

    fn is_under_way(&self) -> bool {
        matches!(&*self.status, "Pending" | "Creating" | "Updating" | "Deleting")
    }

    /// The cluster.yaml that the cluster was last given.
    pub fn spec(&self) -> Body {
        match (qd_manifest::read_one(&self.values), &self.parsed) {
            (Ok(value), _) if value.is_object() => Body { value, text: Some(self.values.clone()) },
            (_, Some(parsed)) => Value::from(parsed.clone()).into(),
            _ => json!({"chartName": self.chart_name, "chartVersion": self.chart_version}).into(),
        }
    }

    /// The cluster.yaml without its passwords, and with a [`fate::ClusterStatus`].
    fn object(self) -> Object {
        let (key, mut value) = (self.key(), fate::masked(&self.spec().value));
        (value["name"], value["namespace"]) = (self.name.into(), self.namespace.into());
        value["status"] = json!({
            "uuid": self.uuid,
            "status": self.status,
            "revision": self.revision,
            "created": self.created_at,
            "workloads": self.info.status,
        });
        Object { kind: CLUSTER.into(), key, value }
    }
}

fn cluster_records(listed: &Value) -> Vec<ClusterRecord> {
    listed.list("").iter().map(from_value).collect()
}

impl Records {
    pub fn new(api: Api, lifetime: Duration) -> Self {
        Self { api, inspections: Mutex::default(), lifetime, names: Mutex::default() }
    }

    pub async fn cluster(&self, key: &Key) -> Result<ClusterRecord> {
        let listed = cluster_records(&self.api.get(&["cluster", ""]).await?);
        listed.into_iter().find(|cluster| cluster.key() == *key).ok_or_else(|| {
            Error::not_found(format!("KubeFATE has no cluster {key}. A failed install leaves only its job."))
        })
    }

    /// Asks for one cluster, unless it is settled, is listed as it last was, and was asked for a moment ago.
    pub async fn inspect(&self, listed: &ClusterRecord) -> Result<Inspection> {
        let holds = |known: &Inspection| {
            let is_same = known.status == listed.status && known.revision == listed.revision;
            is_same && !listed.is_under_way() && known.asked.elapsed() < self.lifetime
        };
        let known = self.inspections.lock().get(&listed.uuid).cloned();
        if let Some(known) = known.filter(holds) {
            return Ok(known);
        }
        let asked = Instant::now();
        let ClusterRecord { status, revision, info, .. } = from_value(&self.api.get(&["cluster", &listed.uuid]).await?);
        let inspection = Inspection { asked, status, revision, workloads: info.status };
        self.inspections.lock().insert(listed.uuid.clone(), inspection.clone());
        Ok(inspection)
    }

    pub async fn clusters(&self) -> Result<Polled> {
        let listed = cluster_records(&self.api.get(&["cluster", ""]).await?);
        let is_busy = listed.iter().any(ClusterRecord::is_under_way);
        self.inspections.lock().retain(|uuid, _| listed.iter().any(|cluster| cluster.uuid == *uuid));
        // Only an inspection gives the workloads and brings the status up to date. It can fail, as on a node with no
        // address, and then the listed record is used.
        let inspected = |mut cluster: ClusterRecord| async move {
            if let Ok(Inspection { status, revision, workloads, .. }) = self.inspect(&cluster).await {
                (cluster.status, cluster.revision, cluster.info.status) = (status, revision, workloads);
            }
            cluster.object()
        };
        Ok(Polled { objects: join_all(listed.into_iter().map(inspected)).await, is_busy })
    }

    pub async fn jobs(&self) -> Result<Polled> {
        let objects = self.job_objects(self.api.get(&["job", ""]).await?.list("")).await?;
        let is_under_way =
            |job: &Object| matches!(&*from_value::<DeployJob>(&job.value).status, "Pending" | "Running" | "Stopping");
        Ok(Polled { is_busy: objects.iter().any(is_under_way), objects })
    }

    pub async fn job(&self, key: &Key) -> Result<Value> {
        let job = self.api.get(&["job", key]).await?;
        Ok(self.job_objects(&[job]).await?.pop().map(|job| job.value).unwrap_or_default())
    }

    /// Removes each job's spec, which holds passwords, and adds its cluster's name, which an uninstall job lacks.
    async fn job_objects(&self, records: &[Value]) -> Result<Vec<Object>> {
        let records = records.iter().filter(|record| record.is_object());
        let jobs: Vec<(&Value, DeployJob)> = records.map(|record| (record, from_value(record))).collect();
        let nameless = jobs.iter().filter(|(_, job)| job.meta_data.name.is_empty() && !job.cluster_id.is_empty());
        let ids: Vec<_> = nameless.map(|(_, job)| job.cluster_id.clone()).collect();
        self.learn_names(ids).await?;
        let names = self.names.lock();
        let object = |(record, mut job): (&Value, DeployJob)| {
            if let Some(Some(name)) = names.get(&job.cluster_id) {
                (job.meta_data.namespace, job.meta_data.name) = name.clone();
            }
            // The model has no field for the spec, so that writing its arguments back drops it.
            let text = BASE64_STANDARD.decode(record.text("meta_data.data")).unwrap_or_default();
            let spec = qd_manifest::read_one(&String::from_utf8_lossy(&text)).unwrap_or_default();
            let mut value = record.clone();
            value["meta_data"] = json!(job.meta_data);
            value["states"] = job.states.iter().map(|state| qd_model::redacted(state, CLUSTER, &spec)).collect();
            Object { kind: JOB.into(), key: job.uuid.as_str().into(), value }
        };
        Ok(jobs.into_iter().map(object).collect())
    }

    /// Lists every cluster that there ever was, if one of these ids is new.
    async fn learn_names(&self, ids: Vec<String>) -> Result<()> {
        if ids.iter().all(|id| self.names.lock().contains_key(id)) {
            return Ok(());
        }
        let all = self.api.call(Method::GET, &["cluster", ""], &|request| request.query(&[("all", "true")])).await?;
        let mut names = self.names.lock();
        names.extend(ids.into_iter().map(|id| (id, None)));
        names.extend(cluster_records(&all).into_iter().map(|it| (it.uuid, Some((it.namespace, it.name)))));
        Ok(())
    }

    pub async fn charts(&self) -> Result<Vec<Object>> {
        let listed = self.api.get(&["chart", ""]).await?;
        let object = |record: &Value| {
            let value = without_templates(record);
            Object { kind: CHART.into(), key: from_value::<StoredChart>(&value).uuid.as_str().into(), value }
        };
        Ok(listed.list("").iter().map(object).collect())
    }

    pub async fn chart(&self, key: &Key) -> Result<Value> {
        Ok(without_templates(&self.api.get(&["chart", key]).await?))
    }
}

/// A chart without its templates, which are most of its 200 kB.
fn without_templates(chart: &Value) -> Value {
    let keys = ["uuid", "name", "version", "app_version", "CreatedAt", "values_template_example"];
    keys.into_iter().map(|key| (key, chart[key].clone())).collect()
}
