//! A release as a connection serves it: its latest revision, and its history.

use qd_manifest::FieldPath;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cell, Health, Link, Meta, Model, ResourceType};

pub const RELEASE: &str = "helm/Release";

/// Helm's words for how a revision stands.
pub mod status {
    pub const DEPLOYED: &str = "deployed";
    pub const SUPERSEDED: &str = "superseded";
    pub const FAILED: &str = "failed";
    pub const UNINSTALLED: &str = "uninstalled";
}

/// A subscription leaves out the secret fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Release {
    pub name: String,
    pub namespace: String,
    #[serde(with = "rfc3339")]
    pub installed: Option<i64>,
    pub chart: ChartInfo,
    /// The values that the user gave, as YAML.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub values: String,
    /// Those values laid over the chart's own.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub computed_values: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub notes: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub manifest: String,
    pub objects: Vec<Link>,
    /// Newest first.
    pub history: Vec<Revision>,
}

/// What a chart's `Chart.yaml` says of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ChartInfo {
    pub name: String,
    pub version: String,
    pub app_version: String,
    pub description: String,
}

/// One install, upgrade or rollback. Until its Secret has been read, it has no chart and no description.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Revision {
    pub number: u32,
    pub status: String,
    #[serde(with = "rfc3339")]
    pub time: Option<i64>,
    /// Its name and version, as in `web-1.2.0`.
    pub chart: String,
    /// Without the values that it quotes.
    pub description: String,
    /// Why its Secret cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub damage: Option<String>,
}

/// What the store keeps of a release.
#[derive(Debug)]
pub struct ReleaseSummary {
    /// Newest first.
    pub history: Vec<Revision>,
    pub objects: Vec<Link>,
}

impl ChartInfo {
    /// As `helm list` writes it.
    pub fn label(&self) -> String {
        if self.name.is_empty() { String::new() } else { format!("{}-{}", self.name, self.version) }
    }
}

impl Revision {
    /// Whether Helm began it and has not recorded its end.
    pub fn is_under_way(&self) -> bool {
        self.status.starts_with("pending-") || self.status == "uninstalling"
    }

    pub fn status_cell(&self) -> Cell {
        let health = match &*self.status {
            _ if self.damage.is_some() => return Cell::status(Health::Warning, "unreadable"),
            status::FAILED => Health::Failing,
            // That Helm finished says nothing of the pods, so `deployed` is not green.
            status::DEPLOYED | status::SUPERSEDED | status::UNINSTALLED => Health::Neutral,
            _ if self.is_under_way() => Health::Working,
            _ => Health::Warning,
        };
        Cell::status(health, &*self.status)
    }
}

impl Model for Release {
    const TYPE: ResourceType = ResourceType::new(RELEASE, "", "releases", "Helm releases").verbs(&[]);
    const IS_SECRET: bool = true;
    type Summary = ReleaseSummary;

    fn meta(&self) -> Meta {
        Meta {
            name: self.name.as_str().into(),
            namespace: self.namespace.as_str().into(),
            created: self.installed,
            ..Meta::default()
        }
    }

    fn summary(self) -> ReleaseSummary {
        ReleaseSummary { history: self.history, objects: self.objects }
    }

    fn secret_fields(_: &Value) -> Vec<FieldPath> {
        ["values", "computedValues", "notes", "manifest"].into_iter().map(FieldPath::of).collect()
    }
}

/// Seconds since 1970, written so that people can read them.
mod rfc3339 {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(seconds: &Option<i64>, serializer: S) -> Result<S::Ok, S::Error> {
        seconds.map(crate::timestamp).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
        Ok(crate::Time::deserialize(deserializer)?.0)
    }
}
