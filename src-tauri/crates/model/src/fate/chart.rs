//! The Helm charts that KubeFATE holds.

use serde::Deserialize;

use super::CHART;
use crate::{Meta, Model, ResourceType, Time, Verb};

/// A chart that was uploaded to KubeFATE, or that it has downloaded.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct StoredChart {
    pub uuid: String,
    pub name: String,
    pub version: String,
    pub app_version: String,
    #[serde(rename = "CreatedAt")]
    pub created_at: Time,
    /// An example cluster.yaml.
    pub values_template_example: String,
}

/// What the store keeps of a chart.
#[derive(Debug)]
pub struct ChartSummary {
    pub name: String,
    pub version: String,
}

impl Model for StoredChart {
    const TYPE: ResourceType = ResourceType::new(CHART, "", "charts", "Charts").cluster_wide().verbs(&[Verb::Delete]);
    type Summary = ChartSummary;

    fn meta(&self) -> Meta {
        Meta {
            name: format!("{}-{}", self.name, self.version).into(),
            uid: self.uuid.as_str().into(),
            created: self.created_at.0,
            ..Meta::default()
        }
    }

    fn summary(self) -> ChartSummary {
        ChartSummary { name: self.name, version: self.version }
    }
}
