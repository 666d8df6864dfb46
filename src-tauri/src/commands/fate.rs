//! Commands for FATE federations and the KubeFATE service.

use qd_console::change::Review;
use qd_console::draft::DraftId;
use qd_console::fate::{
    self, DesignChoices, DesignPreview, FederationScope, FederationView, KubeFateLogin, ServiceRecord,
};
use qd_console::view::ViewId;
use qd_console::{Error, Result};
use qd_kinds::fate::InstalledParty;
use qd_kinds::fate::federation::FederationDesign;
use qd_manifest::Edit;
use qd_model::{ConnectionId, Reference};
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::support::{Shared, chosen_path, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_federation(
    console: Shared<'_>,
    scope: FederationScope,
    channel: Channel<FederationView>,
) -> Result<ViewId> {
    Ok(console.route_tests.watch_federation(&console.views, scope, sink(channel)))
}

/// `from` and `to` are the ids of two nodes of the federation's graph.
#[tauri::command]
#[specta::specta]
pub async fn propose_route_test(
    console: Shared<'_>,
    scope: FederationScope,
    from: String,
    to: String,
) -> Result<Review> {
    console.route_tests.propose(&scope, &from, &to).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_installed_parties(
    console: Shared<'_>,
    connection: ConnectionId,
    channel: Channel<Vec<InstalledParty>>,
) -> Result<ViewId> {
    fate::watch_installed_parties(&console.connections, &connection, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_repair(
    console: Shared<'_>,
    reference: Reference,
    title: String,
    edits: Vec<Edit>,
) -> Result<Review> {
    fate::propose_repair(&console.changes, reference, title, edits).await
}

#[tauri::command]
#[specta::specta]
pub async fn peering_card(console: Shared<'_>, scope: FederationScope, party: Reference) -> Result<String> {
    fate::peering_card(&console.connections, &scope, &party).await
}

/// False if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn save_peering_card(
    app: AppHandle,
    console: Shared<'_>,
    scope: FederationScope,
    party: Reference,
) -> Result<bool> {
    let card = fate::peering_card(&console.connections, &scope, &party).await?;
    let dialog = app.dialog().file().set_title("Save the peering card").set_file_name("peering-card.yaml");
    let Some(file) = chosen_path(|done| dialog.save_file(done)).await else { return Ok(false) };
    tokio::fs::write(&file, card)
        .await
        .map_err(|cause| Error::failed(format!("{} was not saved: {cause}.", file.display())).with_source(cause))?;
    Ok(true)
}

#[tauri::command]
#[specta::specta]
pub async fn design_choices() -> Result<DesignChoices> {
    Ok(DesignChoices::offered())
}

#[tauri::command]
#[specta::specta]
pub async fn preview_design(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    design: FederationDesign,
) -> Result<DesignPreview> {
    fate::preview_design(&console.connections, &console.party_documents, &connections, &design).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_design(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    design: FederationDesign,
) -> Result<Review> {
    fate::propose_design(&console.connections, &console.changes, &connections, &design).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_kubefate(console: Shared<'_>, login: KubeFateLogin) -> Result<ConnectionId> {
    fate::add_kubefate(&console.connections, login).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_kubefate_install(console: Shared<'_>, draft: DraftId) -> Result<Review> {
    let (connection, objects) = console.drafts.objects(&draft).await?;
    fate::propose_kubefate_install(&console.connections, &console.changes, &connection, &objects).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_stop_job(console: Shared<'_>, job: Reference) -> Result<Review> {
    fate::propose_stop_job(&console.changes, job).await
}

/// Null if the user cancels.
#[tauri::command]
#[specta::specta]
pub async fn propose_chart_upload(
    app: AppHandle,
    console: Shared<'_>,
    connection: ConnectionId,
) -> Result<Option<Review>> {
    let dialog = app.dialog().file().set_title("Upload a chart").add_filter("Chart archive", &["tgz", "gz"]);
    let Some(file) = chosen_path(|done| dialog.pick_file(done)).await else { return Ok(None) };
    fate::propose_chart_upload(&console.changes, connection, &file).await.map(Some)
}

#[tauri::command]
#[specta::specta]
pub async fn service_records(console: Shared<'_>, cluster: Reference) -> Result<Vec<ServiceRecord>> {
    fate::service_records(&console.connections, &cluster).await
}
