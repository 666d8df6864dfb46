//! Commands for a FATE party's upgrade and its certificates.

use qd_console::Result;
use qd_console::change::Review;
use qd_console::fate::{self, CertificateOverview};
use qd_kinds::fate::upgrade::UpgradeGuide;
use qd_model::{ConnectionId, Reference};

use super::support::Shared;

#[tauri::command]
#[specta::specta]
pub async fn upgrade_guide(console: Shared<'_>, party: Reference) -> Result<UpgradeGuide> {
    fate::upgrade_guide(&console.connections, &party).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_upgrade(console: Shared<'_>, party: Reference, version: String) -> Result<Review> {
    fate::propose_upgrade(&console.connections, &console.changes, party, &version).await
}

#[tauri::command]
#[specta::specta]
pub async fn certificate_overview(console: Shared<'_>, connections: Vec<ConnectionId>) -> Result<CertificateOverview> {
    fate::certificate_overview(&console.connections, &connections).await
}

/// For every party if `party` is null.
#[tauri::command]
#[specta::specta]
pub async fn propose_certificates(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    party: Option<Reference>,
) -> Result<Review> {
    fate::propose_certificates(&console.connections, &console.changes, &connections, party).await
}
