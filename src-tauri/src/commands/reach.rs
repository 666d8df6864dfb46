//! Commands for the Reach page.

use qd_console::Result;
use qd_console::reach::{self, ReachView};
use qd_console::view::ViewId;
use qd_model::ConnectionId;
use qd_policy::reach::{MatrixQuery, ReachAnswer, ReachMatrix, ReachQuestion};
use tauri::ipc::Channel;

use super::support::{Shared, sink};

#[tauri::command]
#[specta::specta]
pub async fn watch_reach_matrix(
    console: Shared<'_>,
    connection: ConnectionId,
    query: MatrixQuery,
    channel: Channel<ReachView<ReachMatrix>>,
) -> Result<ViewId> {
    reach::watch_matrix(&console.connections, &connection, query, sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_reach_cell(
    console: Shared<'_>,
    connection: ConnectionId,
    namespace: String,
    from: String,
    to: String,
    channel: Channel<ReachView<ReachAnswer>>,
) -> Result<ViewId> {
    reach::watch_cell(&console.connections, &connection, namespace, [from, to], sink(channel)).await
}

#[tauri::command]
#[specta::specta]
pub async fn watch_reach_answer(
    console: Shared<'_>,
    connection: ConnectionId,
    question: ReachQuestion,
    channel: Channel<ReachView<ReachAnswer>>,
) -> Result<ViewId> {
    reach::watch_answer(&console.connections, &connection, question, sink(channel)).await
}
