use qd_console::change::Review;
use qd_console::draft::DraftId;
use qd_console::fate::{DesignChoices, DesignPreview, FederationScope, FederationView, KubeFateLogin, ServiceRecord};
use qd_console::{Error, Result, ViewId};
use qd_spec::fate::dashboard::InstalledParty;
use qd_spec::fate::federation::FederationDesign;
use qd_spec::{ConnectionId, Edit, Reference};
use tauri::AppHandle;
use tauri::ipc::Channel;
use tauri_plugin_dialog::DialogExt;

use super::window::chosen_path;
use super::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_federation(
    console: Shared<'_>,
    scope: FederationScope,
    channel: Channel<FederationView>,
) -> Result<ViewId> {
    Ok(console.watch_federation(scope, sink(channel)))
}

#[tauri::command]
#[specta::specta]
pub async fn watch_installed_parties(
    console: Shared<'_>,
    connection: ConnectionId,
    channel: Channel<Vec<InstalledParty>>,
) -> Result<ViewId> {
    console.watch_installed_parties(&connection, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_repair(
    console: Shared<'_>,
    reference: Reference,
    title: String,
    edits: Vec<Edit>,
) -> Result<Review> {
    console.propose_repair(reference, title, edits).await
}

#[tauri::command]
#[specta::specta]
pub async fn peering_card(console: Shared<'_>, scope: FederationScope, party: Reference) -> Result<String> {
    console.peering_card(&scope, &party).await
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
    let card = console.peering_card(&scope, &party).await?;
    let dialog = app.dialog().file().set_title("Save the peering card").set_file_name("peering-card.yaml");
    let Some(file) = chosen_path(|done| dialog.save_file(done)).await else { return Ok(false) };
    std::fs::write(&file, card)
        .map_err(|cause| Error::failed(format!("{} was not saved: {cause}.", file.display())))?;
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
    console.preview_design(&connections, &design).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_design(
    console: Shared<'_>,
    connections: Vec<ConnectionId>,
    design: FederationDesign,
) -> Result<Review> {
    console.propose_design(&connections, &design).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_kubefate(console: Shared<'_>, login: KubeFateLogin) -> Result<ConnectionId> {
    console.add_kubefate(login).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_kubefate_install(console: Shared<'_>, draft: DraftId) -> Result<Review> {
    let (connection, objects) = console.draft_objects(&draft).await?;
    console.propose_kubefate_install(&connection, &objects).await
}

#[tauri::command]
#[specta::specta]
pub async fn propose_stop_job(console: Shared<'_>, job: Reference) -> Result<Review> {
    console.propose_stop_job(job).await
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
    console.propose_chart_upload(connection, &file).await.map(Some)
}

#[tauri::command]
#[specta::specta]
pub async fn party_containers(console: Shared<'_>, party: Reference) -> Result<Vec<String>> {
    console.party_containers(&party).await
}

#[tauri::command]
#[specta::specta]
pub async fn party_log(console: Shared<'_>, party: Reference, container: String) -> Result<String> {
    console.party_log(&party, &container).await
}

#[tauri::command]
#[specta::specta]
pub async fn service_records(console: Shared<'_>, cluster: Reference) -> Result<Vec<ServiceRecord>> {
    console.service_records(&cluster).await
}
