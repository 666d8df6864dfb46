//! Proposes an upgrade, a rollback or an uninstall.

use qd_model::checkout::{Package, PackageKind};
use qd_model::helm::{ChartSource, ROLL_BACK, Request, UNINSTALL, UPGRADE};
use qd_model::{ConnectionId, Reference};
use qd_spec::plan::Intent;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use specta::Type;

use super::revisions::record;
use crate::change::{Changes, Review};
use crate::connection::Connections;
use crate::{Error, Result, render};

/// Values are stored in the release's Secret, which holds no more than this.
const MOST_VALUES_BYTES: usize = 1 << 20;

/// What the user asks of a release. It may hold values, so it has no `Debug`.
#[derive(Clone, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ReleaseAction {
    /// `from` is the revision that the user started from. With no `values`, it keeps those of that revision.
    Upgrade {
        from: u32,
        values: Option<String>,
        chart: ChartChoice,
    },
    RollBack {
        revision: u32,
    },
    Uninstall,
}

/// Where an upgrade takes its chart from. The window names a folder's chart, and never a path.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ChartChoice {
    Stored,
    Published { reference: String, version: String },
    Folder { folder: ConnectionId, package: Package },
}

/// A chart in an open folder.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FolderChart {
    pub folder: ConnectionId,
    pub package: Package,
    pub title: String,
}

/// What an upgrade starts from, without the values.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeStart {
    pub revision: u32,
    pub chart: String,
    pub version: String,
    /// If so, the stored chart cannot be used.
    pub has_subcharts: bool,
    pub folder_charts: Vec<FolderChart>,
}

/// A revision's values as YAML.
#[derive(Clone, Serialize, Type)]
pub struct ReleaseValues {
    pub given: String,
    pub defaults: String,
}

/// What an upgrade of the release would start from.
pub async fn upgrade_start(connections: &Connections, release: &Reference) -> Result<UpgradeStart> {
    let latest = record(connections, release, None).await?;
    let mut folder_charts = Vec::new();
    for session in connections.open_sessions() {
        let (name, packages) = (connections.profile(&session.id)?.name, session.status().packages);
        for package in packages.iter().filter(|package| package.kind == PackageKind::Chart) {
            let title = format!("{name}/{}", package.folder.display()).trim_end_matches('/').to_owned();
            folder_charts.push(FolderChart { folder: session.id.clone(), package: package.clone(), title });
        }
    }
    folder_charts.sort_by(|one, other| one.title.cmp(&other.title));
    let (chart, has_subcharts) = (latest.chart.info(), latest.has_subcharts());
    Ok(UpgradeStart {
        revision: latest.number,
        chart: chart.name,
        version: chart.version,
        has_subcharts,
        folder_charts,
    })
}

/// The values of a revision, for a user who has asked to see them.
pub async fn values(connections: &Connections, release: &Reference, revision: u32) -> Result<ReleaseValues> {
    let record = record(connections, release, Some(revision)).await?;
    Ok(ReleaseValues { given: record.values_text(), defaults: record.defaults_text() })
}

/// Opens the review of an action on a release.
pub async fn propose(
    connections: &Connections,
    changes: &Changes,
    release: &Reference,
    action: ReleaseAction,
) -> Result<Review> {
    let subject = format!("Helm release {}", record(connections, release, None).await?.name);
    let (name, title, request) = match action {
        ReleaseAction::Upgrade { from, values, chart } => {
            let values = match values {
                Some(text) => read_values(&text)?,
                None => record(connections, release, Some(from)).await?.values,
            };
            let chart = match chart {
                ChartChoice::Stored => ChartSource::Stored,
                ChartChoice::Published { reference, version } => ChartSource::Published { reference, version },
                ChartChoice::Folder { folder, package } => {
                    ChartSource::Folder { path: render::listed(connections, &folder, &package).await? }
                }
            };
            (UPGRADE, format!("Upgrade {subject}"), Request { from: Some(from), values, chart, ..Request::default() })
        }
        ReleaseAction::RollBack { revision } => {
            let request = Request { to: revision, ..Request::default() };
            (ROLL_BACK, format!("Roll back {subject} to revision {revision}"), request)
        }
        ReleaseAction::Uninstall => (UNINSTALL, format!("Uninstall {subject}"), Request::default()),
    };
    let Reference { connection, kind, key } = release.clone();
    let intent = Intent::Action { connection, kind, key: Some(key), name: name.into(), arguments: request.arguments() };
    changes.propose_titled(title, vec![intent]).await
}

/// A failure gives the place, and quotes nothing.
fn read_values(text: &str) -> Result<Map<String, Value>> {
    if text.len() > MOST_VALUES_BYTES {
        return Err(Error::invalid("The values are larger than the 1 MiB that a release can hold."));
    }
    // Under a key, values are never taken for a List of objects, whatever their `kind`.
    let lines = text.trim_start_matches('\u{feff}').lines().enumerate();
    let indented = lines.map(|(at, line)| if at == 0 && line.trim_end() == "---" { "" } else { line });
    let nested: String = indented.map(|line| format!("  {line}\n")).collect();
    let mut document = qd_manifest::read_one(&format!("values:\n{nested}")).map_err(|error| {
        let place = error.position.map(|at| format!(" at line {}", at.line.saturating_sub(1))).unwrap_or_default();
        match error.kind {
            qd_manifest::ErrorKind::DuplicateKey { key, .. } => {
                Error::invalid(format!("The values set `{key}` a second time{place}. Remove one of the two."))
            }
            _ => Error::invalid(format!("The values are not valid YAML{place}.")),
        }
    })?;
    match document["values"].take() {
        Value::Object(values) => Ok(values),
        Value::Null => Ok(Map::new()),
        _ => Err(Error::invalid("The values must be keys with their values, as in `replicas: 2`.")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Value, String> {
        read_values(text).map(Value::Object).map_err(|error| error.message)
    }

    #[test]
    fn values_are_one_map_however_they_were_saved() {
        for text in ["a: 1", "\u{feff}---\r\n# why\r\na: 1\r\n", "{\"a\": 1}", "{\n\t\"a\": 1\n}"] {
            assert_eq!(read(text), Ok(json!({"a": 1})), "{text}");
        }
        assert_eq!((read(""), read("# none")), (Ok(json!({})), Ok(json!({}))));
        assert_eq!(read("kind: List\nitems: [{a: 1}]"), Ok(json!({"kind": "List", "items": [{"a": 1}]})));
        assert_eq!(read("key: |\n  one\n\n  two\n"), Ok(json!({"key": "one\n\ntwo\n"})));
    }

    #[test]
    fn bad_values_are_refused_with_their_line_and_never_quoted() {
        assert_eq!(read("a: 1\nb: *planted").unwrap_err(), "The values are not valid YAML at line 2.");
        assert_eq!(
            read("a: 1\na: 2").unwrap_err(),
            "The values set `a` a second time at line 2. Remove one of the two."
        );
        assert!(read("- planted").unwrap_err().starts_with("The values must be keys"));
        assert!(read("a: 1\n---\nb: 2").is_err() && read(&"#".repeat(2 << 20)).unwrap_err().contains("1 MiB"));
    }
}
