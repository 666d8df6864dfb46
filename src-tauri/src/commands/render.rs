//! Commands for rendering a folder's kustomizations and charts.

use qd_console::Result;
use qd_console::render::{self, ChartOptions, PackageView, RenderedSource, RenderingView};
use qd_model::checkout::Package;
use qd_model::{ConnectionId, Reference};

use super::support::Shared;

#[tauri::command]
#[specta::specta]
pub async fn packages(console: Shared<'_>, folder: ConnectionId) -> Result<Vec<PackageView>> {
    render::packages(&console.connections, &folder).await
}

#[tauri::command]
#[specta::specta]
pub async fn chart_choices(console: Shared<'_>, folder: ConnectionId, chart: Package) -> Result<ChartOptions> {
    render::chart_choices(&console.connections, &folder, &chart).await
}

#[tauri::command]
#[specta::specta]
pub async fn render_package(
    console: Shared<'_>,
    folder: ConnectionId,
    chosen: Package,
    chart: Option<ChartOptions>,
) -> Result<ConnectionId> {
    render::render(&console.connections, &folder, &chosen, chart).await
}

#[tauri::command]
#[specta::specta]
pub async fn rendering(console: Shared<'_>, connection: ConnectionId) -> Result<RenderingView> {
    render::rendering(&console.connections, &connection).await
}

#[tauri::command]
#[specta::specta]
pub async fn rendered_source(console: Shared<'_>, reference: Reference) -> Result<Option<RenderedSource>> {
    render::source(&console.connections, &reference).await
}
