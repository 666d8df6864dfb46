//! The state of an open folder: its files as last read, and the lock on reading and writing them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::disk::Disk;
use super::index::Index;
use crate::{ConnectionStatus, Error, Result};

/// What a connection shares with its background work.
pub(super) struct Tree {
    pub disk: Disk,
    pub index: watch::Sender<Arc<Index>>,
    pub status: watch::Sender<ConnectionStatus>,
    /// Held while scanning or writing, so that the two never overlap.
    pub lock: Mutex<()>,
}

impl Tree {
    /// Runs `work` on a blocking thread, with the lock held.
    pub async fn with_lock<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let tree = self.clone();
        let done = tokio::task::spawn_blocking(move || {
            let _guard = tree.lock.lock();
            work(&tree)
        });
        done.await
            .map_err(|error| Error::failed(format!("The folder could not be read: {error}.")).with_source(error))?
    }

    pub fn current(&self) -> Arc<Index> {
        self.index.borrow().clone()
    }

    /// Reads the files whose time or length changed, and those in `touched` in any case.
    pub fn refresh(&self, touched: &HashSet<PathBuf>) -> Result<Arc<Index>> {
        let before = self.current();
        let scanned = self.disk.scan(&before.files, touched);
        let index =
            scanned.map(|files| if before.is_built_from(&files) { before.clone() } else { Arc::new(Index::of(files)) });
        if let Ok(index) = &index
            && !Arc::ptr_eq(index, &before)
        {
            self.index.send_replace(index.clone());
        }
        let (current, error) = (self.current(), index.as_ref().err().cloned());
        ConnectionStatus::update(&self.status, |status| {
            (status.kinds, status.notes) = (current.kinds.clone(), current.notes.clone());
            (status.packages, status.error) = (current.packages.clone(), error);
            status.unreadable_specs.clone_from(&current.unreadable_specs);
        });
        index
    }
}
