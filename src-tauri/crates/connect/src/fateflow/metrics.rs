//! Turns what a task measured into curves and single values.

use qd_manifest::Json;
use qd_model::fate::flow::{Generation, Metrics, TaskId};
use qd_model::{Scalar, Stated, from_value};
use serde::Deserialize;
use serde_json::Value;

use super::api::{Api, Route};
use crate::Result;

const METRICS: Route = Route { v1: "tracking/component/metric/all", v2: "output/metric/query" };
const ROC: (&str, &str) = ("ROC", "false positive rate");

impl Api {
    pub async fn metrics(&self, job: &str, task: &TaskId) -> Result<Metrics> {
        let data = match self.find(METRICS, self.task_parameters(job, task)).await {
            // The database table of a job's metrics is made with the first of them.
            Err(error) if ["no such table", "doesn't exist"].iter().any(|it| error.message.contains(it)) => Value::Null,
            found => found?,
        };
        Ok(if self.generation == Generation::V1 { read_v1(&data) } else { read_v2(&data) })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MetricV1 {
    /// Pairs of a step or a name, and a value.
    data: Vec<(Value, Value)>,
    meta: MetaV1,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MetaV1 {
    metric_type: Scalar,
    unit_name: Scalar,
    curve_name: Scalar,
}

/// 1.x keeps metrics by data set (`train`, `validate`) and name.
fn read_v1(data: &Value) -> Metrics {
    let mut metrics = Metrics::default();
    for (set, named) in fields(data) {
        for (name, metric) in fields(named) {
            let MetricV1 { data, meta } = from_value(metric);
            let mut points = Vec::new();
            for (key, value) in &data {
                match (key.as_f64(), key.as_str()) {
                    (Some(step), _) => points.push((step, value.as_f64())),
                    (_, Some(key)) if value.is_number() => metrics.add_value(&joined([name, set]), key, value.as_f64()),
                    _ => {}
                }
            }
            let (title, axis) = match meta.metric_type.strip_suffix("_EVALUATION") {
                Some("ROC") => ROC,
                Some(title) => (title, &*meta.unit_name),
                None => (name, &*meta.unit_name),
            };
            metrics.add_curve(title, axis, &joined([&meta.curve_name, set]), points);
        }
    }
    metrics
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MetricV2 {
    name: Scalar,
    groups: Vec<Group>,
    /// Stated where `data` is a list of steps.
    step_axis: Scalar,
    data: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    name: Scalar,
    index: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    step: f64,
    /// A number, or a list of one.
    metric: Value,
}

/// 2.x stores a curve in as many records as it was reported in.
fn read_v2(data: &Value) -> Metrics {
    let mut metrics = Metrics::default();
    let mut curves: Vec<([String; 3], Vec<Step>)> = Vec::new();
    for metric in from_value::<Vec<MetricV2>>(data) {
        let groups = metric.groups.iter().filter(|group| &*group.name != "default");
        let groups: Vec<_> =
            groups.map(|Group { name, index }| index.map_or(name.to_string(), |at| format!("{name} {at}"))).collect();
        let of = groups.join(", ");
        let Some(axis) = metric.step_axis.stated() else {
            add_results(&mut metrics, &of, &metric.name, &metric.data, true);
            continue;
        };
        let (id, steps) = ([metric.name.to_string(), axis.to_owned(), of], from_value::<Vec<Step>>(&metric.data));
        match curves.iter_mut().find(|(known, _)| *known == id) {
            Some((_, known)) => known.extend(steps),
            None => curves.push((id, steps)),
        }
    }
    let point = |Step { step, metric }: Step| (step, metric.get(0).unwrap_or(&metric).as_f64());
    for ([title, axis, name], steps) in curves {
        metrics.add_curve(&title, &axis, &name, steps.into_iter().map(point).collect());
    }
    metrics
}

/// Finds the numbers in nested results. An evaluation lists each of its own as `{metric, val}`.
fn add_results(metrics: &mut Metrics, of: &str, name: &str, value: &Value, is_top: bool) {
    let within = if is_top { of.to_owned() } else { joined([of, name]) };
    match value {
        Value::Number(number) => metrics.add_value(of, name, number.as_f64()),
        Value::Array(items) => {
            for item in items {
                match (item.stated("metric"), item.at("val")) {
                    (Some("ks_table"), table) => {
                        let rates = table.list("fpr").iter().zip(table.list("tpr"));
                        let points = rates.filter_map(|(fpr, tpr)| Some((fpr.as_f64()?, tpr.as_f64())));
                        metrics.add_curve(ROC.0, ROC.1, &within, points.collect());
                    }
                    (Some(name), value @ (Value::Number(_) | Value::Null)) => {
                        metrics.add_value(&within, name, value.as_f64());
                    }
                    _ if item.is_array() => add_results(metrics, of, name, item, is_top),
                    _ => {}
                }
            }
        }
        _ => fields(value).for_each(|(key, field)| add_results(metrics, &within, key, field, false)),
    }
}

fn fields(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn joined(parts: [&str; 2]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn steps_from_several_records_make_one_curve_for_each_fold() {
        let record = |fold: u8, step: u8, metric: Value| {
            let groups = json!([{"name": "default", "index": null}, {"name": "fold", "index": fold}]);
            json!({"name": "loss", "step_axis": "epochs", "groups": groups, "data": [{"step": step, "metric": metric}]})
        };
        let records = [(0, 1, json!([0.5])), (0, 0, json!([0.7])), (1, 0, json!(0.8)), (1, 1, json!([null]))];
        let charts = read_v2(&json!(records.map(|(fold, step, metric)| record(fold, step, metric)))).charts;
        let curves: Vec<_> = charts[0].curves.iter().map(|curve| (&*curve.name, curve.values.clone())).collect();
        assert_eq!(curves, [("fold 0", vec![Some(0.7), Some(0.5)]), ("fold 1", vec![Some(0.8), None])]);
        assert_eq!((charts.len(), &charts[0].steps), (1, &vec![0.0, 1.0]));
    }

    #[test]
    fn results_are_found_however_deep_and_are_rounded() {
        let evaluation =
            json!({"lr_0": {"test_set": [{"metric": "auc", "val": 0.94383}, [{"metric": "ks", "val": null}]]}});
        let summary = json!({"count": 600, "rate": 0.00002, "method": "ecdh"});
        let values =
            read_v2(&json!([{"name": "evaluation", "data": evaluation}, {"name": "summary", "data": summary}])).values;
        let shown: Vec<_> = values.iter().map(|it| format!("{}|{}|{}", it.of, it.name, it.value)).collect();
        assert_eq!(
            shown,
            ["lr_0, test_set|auc|0.9438", "lr_0, test_set|ks|Not a number", "|count|600", "|rate|2.000e-5"]
        );
    }
}
