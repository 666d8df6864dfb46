//! Commands for what FATE runs in a cluster: KubeFATE, and the services and pods of parties.

use qd_console::Result;
use qd_console::draft::DraftId;
use qd_console::fate::{self, InstalledKubeFate, PartySite};
use qd_console::view::ViewId;
use qd_kinds::fate::installed::KubeFateService;
use qd_kinds::fate::running::{PartyCauses, PartyService};
use qd_model::{ConnectionId, Reference};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_installed_kubefates(
    console: Shared<'_>,
    cluster: ConnectionId,
    channel: Channel<Vec<InstalledKubeFate>>,
) -> Result<ViewId> {
    fate::watch_installed_kubefates(&console.connections, &cluster, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn connect_kubefate(
    console: Shared<'_>,
    cluster: ConnectionId,
    service: KubeFateService,
) -> Result<ConnectionId> {
    fate::connect_kubefate(&console.connections, &cluster, &service).await
}

#[tauri::command]
#[specta::specta]
pub async fn connect_kubefate_install(console: Shared<'_>, draft: DraftId) -> Result<ConnectionId> {
    let (cluster, objects) = console.drafts.objects(&draft).await?;
    fate::connect_kubefate_install(&console.connections, &cluster, &objects).await
}

#[tauri::command]
#[specta::specta]
pub async fn party_site(console: Shared<'_>, party: Reference) -> Result<PartySite> {
    fate::party_site(&console.connections, &party).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_party_services(
    console: Shared<'_>,
    site: PartySite,
    channel: Channel<Vec<PartyService>>,
) -> Result<ViewId> {
    fate::watch_party_services(&console.connections, site, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_party_causes(console: Shared<'_>, site: PartySite, channel: Channel<PartyCauses>) -> Result<ViewId> {
    fate::watch_party_causes(&console.connections, site, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn forward_party_page(console: Shared<'_>, site: PartySite, page: PartyService) -> Result<String> {
    fate::forward_party_page(&console.dock, &site, page).await
}

#[tauri::command]
#[specta::specta]
pub async fn connect_party_flow(console: Shared<'_>, site: PartySite) -> Result<ConnectionId> {
    fate::connect_flow(&console.connections, &site).await
}
