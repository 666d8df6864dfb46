//! Runs blocking work off the async threads: SQLite, the keychain, large files and long computations.

use std::panic::resume_unwind;

use tokio::sync::oneshot;
use tokio::task::{JoinError, JoinHandle, spawn_blocking};

/// Runs `work` on the runtime's blocking pool. If it panics, so does the caller.
pub(crate) async fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    joined(spawn_blocking(work)).await
}

/// A task's result. If it panics, so does the caller.
pub(crate) async fn joined<T>(task: JoinHandle<T>) -> T {
    match task.await.map_err(JoinError::try_into_panic) {
        Ok(result) => result,
        Err(Ok(panic)) => resume_unwind(panic),
        // The runtime is shutting down, and is about to drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Like [`run`], for a caller that reports a panic as an error.
pub(crate) async fn try_run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
    spawn_blocking(work).await
}

/// Runs work that may never end on a thread of its own, because the runtime waits for its pool at exit.
/// Returns `None` if it panics.
pub(crate) async fn run_detached<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (sender, result) = oneshot::channel();
    std::thread::spawn(move || sender.send(work()).ok());
    result.await.ok()
}
