//! Reads the folder again when its files change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, RecommendedWatcher, RecursiveMode, Watcher};
use qd_model::checkout::SETTINGS_FILE;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::tree::Tree;
use crate::Timing;

/// Editors and git write in bursts.
const DEBOUNCE: Duration = Duration::from_millis(50);

pub(super) async fn changes(tree: Arc<Tree>, timing: Timing) {
    loop {
        let (sender, mut touched) = mpsc::unbounded_channel();
        let watcher = tree.with_lock({
            let watched = tree.clone();
            move |_| Ok(watch(watched, sender))
        });
        match watcher.await {
            Ok(Ok(_watcher)) if follow(&tree, &mut touched).await => continue,
            Ok(Err(error)) => {
                tracing::debug!(%error, "the folder cannot be watched, so it is polled");
                // `refresh` reports its own error in the connection's status.
                let _ = tree.with_lock(|tree| tree.refresh(&HashSet::new())).await;
            }
            _ => {}
        }
        sleep(timing.retry * 4).await;
    }
}

/// Refreshes on each change. Returns true if the watcher must be recreated, and false if the folder cannot be read.
async fn follow(tree: &Arc<Tree>, touched: &mut mpsc::UnboundedReceiver<PathBuf>) -> bool {
    let mut paths = HashSet::new();
    loop {
        let renew = paths.contains(&PathBuf::new());
        if tree.with_lock(move |tree| tree.refresh(&paths)).await.is_err() {
            return false;
        }
        if renew {
            return true;
        }
        let Some(first) = touched.recv().await else { return false };
        sleep(DEBOUNCE).await;
        paths = std::iter::from_fn(|| touched.try_recv().ok()).chain([first]).collect();
    }
}

/// Sends changed paths, relative to the folder. An empty path means that the folder itself changed or events were lost.
fn watch(tree: Arc<Tree>, touched: mpsc::UnboundedSender<PathBuf>) -> notify::Result<RecommendedWatcher> {
    let root = tree.disk.root.clone();
    let mode = if tree.disk.only.is_some() { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
    let report = move |event: notify::Result<notify::Event>| {
        let paths = match event {
            Ok(event) if event.kind.is_access() => return,
            Ok(event) if !event.need_rescan() => event.paths,
            _ => vec![tree.disk.root.clone()],
        };
        for path in paths.iter().filter_map(|path| path.strip_prefix(&tree.disk.root).ok()) {
            if path.as_os_str().is_empty() || tree.disk.covers(path) || path == Path::new(SETTINGS_FILE) {
                let _ = touched.send(path.to_owned());
            }
        }
    };
    let mut watcher = RecommendedWatcher::new(report, Config::default().with_follow_symlinks(false))?;
    watcher.watch(&root, mode)?;
    Ok(watcher)
}
