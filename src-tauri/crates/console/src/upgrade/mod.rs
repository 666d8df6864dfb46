//! The Upgrade check: what a later release of Kubernetes removes or deprecates, among all that a connection uses.

mod read;
mod report;
mod uses;

use qd_connect::Capability;
use qd_model::ConnectionId;
use qd_model::kubernetes::lifecycle::{NEWEST, OLDEST};
use qd_model::kubernetes::version::Minor;
use serde::{Deserialize, Serialize};
use specta::Type;

pub use self::report::{UpgradeItem, UpgradeReport};
use crate::connection::Connections;
use crate::view::{ViewId, Views};
use crate::{Error, Result};

/// What to check.
#[derive(Clone, Debug, Default, Deserialize, Type)]
pub struct UpgradeQuery {
    /// Such as `1.35`. By default the release after a cluster's own, or else the newest that is known.
    pub target: Option<String>,
    /// Whether to read the manifests of Helm releases, which are kept in Secrets.
    pub helm: bool,
    /// A new number only tells the window to ask again.
    pub round: u32,
}

/// One run of the check.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeCheck {
    /// The cluster's release. A folder has none.
    pub current: Option<String>,
    pub target: String,
    pub targets: Vec<String>,
    pub offers_helm: bool,
    /// `None` while the objects are being read.
    pub report: Option<UpgradeReport>,
}

/// Runs the check once. The sink gets the choices at once, and then the report. Closing the view stops the reading.
pub async fn watch(
    connections: &Connections,
    views: &Views,
    connection: &ConnectionId,
    query: UpgradeQuery,
    sink: impl Fn(UpgradeCheck) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(connection).await?;
    let current = session.status().kubernetes_version();
    let target = match &query.target {
        Some(text) => {
            Minor::parse(text).ok_or_else(|| Error::invalid(format!("“{text}” is not a release of Kubernetes.")))?
        }
        None => current.map_or(NEWEST, Minor::next),
    };
    let first = current.map_or(OLDEST, Minor::next);
    let mut targets: Vec<_> = (first.0..=NEWEST.0).map(Minor).chain([first, target]).collect();
    targets.sort();
    targets.dedup();
    let check = UpgradeCheck {
        current: current.map(|own| own.to_string()),
        target: target.to_string(),
        targets: targets.iter().map(Minor::to_string).collect(),
        offers_helm: session.connection.releases().is_some(),
        report: None,
    };
    sink(check.clone());
    let work = async move {
        let is_live = session.can(Capability::Live);
        let found = match is_live {
            true => read::cluster(&session, target, query.helm).await,
            false => read::folder(&session, target).await,
        };
        sink(UpgradeCheck { report: Some(UpgradeReport::new(found, current, target, is_live)), ..check });
    };
    Ok(views.start(Some(connection), work))
}
