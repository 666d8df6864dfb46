//! KubeFATE's records as objects. Its replies repeat every password, so those are taken out here.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::future::join_all;
use qd_manifest::Json;
use qd_model::fate::{self, CHART, CLUSTER, JOB};
use qd_model::step::Body;
use qd_model::{Key, Object};
use reqwest::Method;
use serde_json::{Value, json};

use super::api::Api;
use crate::{Error, Result};

fn key_of(cluster: &Value) -> Key {
    Key::named(cluster.text("namespaces"), cluster.text("name"))
}

/// The cluster.yaml that the cluster was last given.
pub(super) fn spec_of(cluster: &Value) -> Body {
    match qd_manifest::read_one(cluster.text("values")) {
        Ok(value) if value.is_object() => Body { value, text: Some(cluster.text("values").to_owned()) },
        _ if cluster["Spec"].is_object() => cluster["Spec"].clone().into(),
        _ => json!({"chartName": cluster["chart_name"], "chartVersion": cluster["chart_version"]}).into(),
    }
}

impl Api {
    pub async fn cluster(&self, key: &Key) -> Result<Value> {
        let all = self.get(&["cluster", ""]).await?;
        let found = all.list("").iter().find(|cluster| key_of(cluster) == *key).cloned();
        found.ok_or_else(|| {
            Error::not_found(format!("KubeFATE has no cluster {key}. A failed install leaves only its job."))
        })
    }

    pub async fn clusters(&self) -> Result<Vec<Object>> {
        let listed = self.get(&["cluster", ""]).await?;
        // The service reports workloads only when asked for one cluster. That request can fail, as on a node with no
        // address, and then the listed record is used.
        let fresh = |stored: &Value| {
            let stored = stored.clone();
            async move { self.get(&["cluster", stored.text("uuid")]).await.unwrap_or(stored) }
        };
        let object = |cluster: Value| {
            let mut value = fate::masked(&spec_of(&cluster).value);
            (value["name"], value["namespace"]) = (cluster["name"].clone(), cluster["namespaces"].clone());
            value["status"] = json!({
                "uuid": cluster["uuid"],
                "status": cluster["status"],
                "revision": cluster["revision"],
                "created": cluster["CreatedAt"],
                "workloads": cluster.at("Info.status"),
            });
            Object { kind: CLUSTER.into(), key: key_of(&cluster), value }
        };
        Ok(join_all(listed.list("").iter().map(fresh)).await.into_iter().map(object).collect())
    }

    pub async fn jobs(&self) -> Result<Vec<Object>> {
        let listed = self.get(&["job", ""]).await?;
        let jobs = self.redacted_jobs(listed.list("")).await?;
        Ok(jobs.into_iter().map(|value| Object { kind: JOB.into(), key: value.text("uuid").into(), value }).collect())
    }

    pub async fn job(&self, key: &Key) -> Result<Value> {
        let job = self.get(&["job", key]).await?;
        Ok(self.redacted_jobs(&[job]).await?.pop().unwrap_or_default())
    }

    /// Removes each job's spec, which holds passwords, and adds its cluster's name, which an uninstall job lacks.
    async fn redacted_jobs(&self, jobs: &[Value]) -> Result<Vec<Value>> {
        let is_nameless = |job: &Value| job.stated("meta_data.name").is_none();
        let clusters = match jobs.iter().any(is_nameless) {
            true => self.call(Method::GET, &["cluster", ""], &|request| request.query(&[("all", "true")])).await?,
            false => Value::Null,
        };
        let clean = |job: &Value| {
            let mut clean = job.clone();
            let cluster = clusters.list("").iter().find(|cluster| cluster["uuid"] == job["cluster_id"]);
            let (name, namespace) = match cluster {
                Some(cluster) => (&cluster["name"], &cluster["namespaces"]),
                None => (job.at("meta_data.name"), job.at("meta_data.namespace")),
            };
            clean["meta_data"] = json!({
                "name": name,
                "namespace": namespace,
                "chart_name": job.at("meta_data.chart_name"),
                "chart_version": job.at("meta_data.chart_version"),
            });
            let text = BASE64_STANDARD.decode(job.text("meta_data.data")).unwrap_or_default();
            let spec = qd_manifest::read_one(&String::from_utf8_lossy(&text)).unwrap_or_default();
            clean["states"] = job.texts("states").map(|state| qd_model::redacted(state, CLUSTER, &spec)).collect();
            clean
        };
        Ok(jobs.iter().filter(|job| job.is_object()).map(clean).collect())
    }

    pub async fn charts(&self) -> Result<Vec<Object>> {
        let listed = self.get(&["chart", ""]).await?;
        let object = |chart: &Value| Object {
            kind: CHART.into(),
            key: chart.text("uuid").into(),
            value: without_templates(chart),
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
