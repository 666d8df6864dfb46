//! What a job's tasks leave behind: logs and metrics.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::TaskId;

/// Components such as binning report numbers for every feature. Their model is the place to read those.
const MOST_VALUES: usize = 200;

/// One of a job's logs.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LogSource {
    /// With none, the scheduler's log of the job.
    pub task: Option<TaskId>,
    pub errors_only: bool,
}

/// The end of a log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct LogTail {
    pub text: String,
    pub earlier_lines: u32,
}

/// What one task measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct Metrics {
    pub charts: Vec<MetricChart>,
    pub values: Vec<MetricValue>,
}

/// Curves over the same steps.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct MetricChart {
    pub title: String,
    /// What the steps count: `epochs`.
    pub axis: String,
    /// Ascending.
    pub steps: Vec<f64>,
    pub curves: Vec<MetricCurve>,
}

/// One line of a chart.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct MetricCurve {
    /// What sets it apart, such as a fold or `validate`. It may be empty.
    pub name: String,
    /// One for each step; none where it was not a finite number.
    pub values: Vec<Option<f64>>,
}

/// A single result, such as an AUC.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct MetricValue {
    /// What it was measured on. It may be empty.
    pub of: String,
    pub name: String,
    pub value: String,
}

impl Metrics {
    /// Whether there is nothing to show.
    pub fn is_empty(&self) -> bool {
        self.charts.is_empty() && self.values.is_empty()
    }

    /// Adds a curve to the chart that has its title and steps, or else as a new chart.
    pub fn add_curve(&mut self, title: &str, axis: &str, name: &str, mut points: Vec<(f64, Option<f64>)>) {
        if points.is_empty() {
            return;
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.unwrap_or_default().total_cmp(&b.1.unwrap_or_default())));
        let (steps, values): (Vec<_>, Vec<_>) = points.into_iter().unzip();
        let curve = MetricCurve { name: name.to_owned(), values };
        match self.charts.iter_mut().find(|chart| chart.title == title && chart.axis == axis && chart.steps == steps) {
            Some(chart) => chart.curves.push(curve),
            None => {
                self.charts.push(MetricChart { title: title.into(), axis: axis.into(), steps, curves: vec![curve] })
            }
        }
    }

    /// Adds a single result. `None` stands for NaN or an infinity.
    pub fn add_value(&mut self, of: &str, name: &str, value: Option<f64>) {
        let value = match value {
            None => "Not a number".to_owned(),
            Some(small) if small != 0.0 && small.abs() < 0.001 => format!("{small:.3e}"),
            Some(number) => format!("{number:.4}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        };
        // Some components report one result under two headings.
        let result = MetricValue { of: of.to_owned(), name: name.to_owned(), value };
        if self.values.len() < MOST_VALUES && !self.values.contains(&result) {
            self.values.push(result);
        }
    }
}
