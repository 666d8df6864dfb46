//! KubeFATE's records as objects. Its replies repeat every password, so those are taken out here.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::future::join_all;
use qd_manifest::Json;
use qd_model::fate::{self, CHART, CLUSTER, DeployJob, JOB, StoredChart};
use qd_model::step::Body;
use qd_model::{Key, Object, from_value};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::api::Api;
use crate::{Error, Result};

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

impl Api {
    pub async fn cluster(&self, key: &Key) -> Result<ClusterRecord> {
        let listed = cluster_records(&self.get(&["cluster", ""]).await?);
        listed.into_iter().find(|cluster| cluster.key() == *key).ok_or_else(|| {
            Error::not_found(format!("KubeFATE has no cluster {key}. A failed install leaves only its job."))
        })
    }

    pub async fn clusters(&self) -> Result<Vec<Object>> {
        let listed = cluster_records(&self.get(&["cluster", ""]).await?);
        // The service reports workloads only when asked for one cluster. That request can fail, as on a node with no
        // address, and then the listed record is used.
        let with_workloads = |listed: ClusterRecord| async move {
            let reply = self.get(&["cluster", &listed.uuid]).await;
            reply.map_or(listed, |reply| from_value(&reply)).object()
        };
        Ok(join_all(listed.into_iter().map(with_workloads)).await)
    }

    pub async fn jobs(&self) -> Result<Vec<Object>> {
        self.job_objects(self.get(&["job", ""]).await?.list("")).await
    }

    pub async fn job(&self, key: &Key) -> Result<Value> {
        let job = self.get(&["job", key]).await?;
        Ok(self.job_objects(&[job]).await?.pop().map(|job| job.value).unwrap_or_default())
    }

    /// Removes each job's spec, which holds passwords, and adds its cluster's name, which an uninstall job lacks.
    async fn job_objects(&self, records: &[Value]) -> Result<Vec<Object>> {
        let records = records.iter().filter(|record| record.is_object());
        let jobs: Vec<(&Value, DeployJob)> = records.map(|record| (record, from_value(record))).collect();
        let clusters = match jobs.iter().any(|(_, job)| job.meta_data.name.is_empty()) {
            true => cluster_records(
                &self.call(Method::GET, &["cluster", ""], &|request| request.query(&[("all", "true")])).await?,
            ),
            false => Vec::new(),
        };
        let object = |(record, mut job): (&Value, DeployJob)| {
            if let Some(cluster) = clusters.iter().find(|cluster| cluster.uuid == job.cluster_id) {
                (job.meta_data.name, job.meta_data.namespace) = (cluster.name.clone(), cluster.namespace.clone());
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

    pub async fn charts(&self) -> Result<Vec<Object>> {
        let listed = self.get(&["chart", ""]).await?;
        let object = |record: &Value| {
            let value = without_templates(record);
            Object { kind: CHART.into(), key: from_value::<StoredChart>(&value).uuid.as_str().into(), value }
        };
        Ok(listed.list("").iter().map(object).collect())
    }

    pub async fn chart(&self, key: &Key) -> Result<Value> {
        Ok(without_templates(&self.get(&["chart", key]).await?))
    }
}

/// A chart without its templates, which are most of its 200 kB.
fn without_templates(chart: &Value) -> Value {
    let keys = ["uuid", "name", "version", "app_version", "CreatedAt", "values_template_example"];
    keys.into_iter().map(|key| (key, chart[key].clone())).collect()
}
