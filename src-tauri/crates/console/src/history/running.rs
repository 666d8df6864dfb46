//! Which changes are being applied, by this instance of the app or by another.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::entry::ChangeId;
use crate::{Error, Result};

/// Each running change holds a lock on a file. Other instances see the lock, and the system releases it on a crash.
pub(crate) struct RunningChanges {
    folder: PathBuf,
    own: Mutex<HashMap<ChangeId, Running>>,
    /// Notified when a change stops.
    stopped: watch::Sender<()>,
}

struct Running {
    cancel: watch::Sender<bool>,
    _lock_file: File,
}

impl RunningChanges {
    pub(super) fn new(folder: PathBuf, stopped: watch::Sender<()>) -> Self {
        Self { folder, own: Mutex::default(), stopped }
    }

    /// Marks a change as running. The returned channel turns true if it is cancelled.
    pub fn insert(&self, id: &ChangeId) -> Result<watch::Receiver<bool>> {
        let path = self.lock_path(id);
        let lock = || -> io::Result<File> {
            fs::create_dir_all(&self.folder)?;
            let file = File::create(&path)?;
            // On a file system without locks, other instances see the change as stopped.
            file.lock().ok();
            Ok(file)
        };
        let file = lock()
            .map_err(|cause| Error::failed(format!("Cannot write {}: {cause}", path.display())).with_source(cause))?;
        let (cancel, cancelled) = watch::channel(false);
        self.own.lock().insert(id.clone(), Running { cancel, _lock_file: file });
        Ok(cancelled)
    }

    pub fn remove(&self, id: &ChangeId) {
        self.own.lock().remove(id);
        fs::remove_file(self.lock_path(id)).ok();
        self.stopped.send_replace(());
    }

    pub fn contains(&self, id: &ChangeId) -> bool {
        let is_locked = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        self.own.lock().contains_key(id) || File::open(self.lock_path(id)).is_ok_and(is_locked)
    }

    pub fn cancel(&self, id: &ChangeId) -> Result<()> {
        if let Some(running) = self.own.lock().get(id) {
            running.cancel.send_replace(true);
            return Ok(());
        }
        if self.contains(id) {
            return Err(Error::invalid("Another Quarterdeck window is applying this change. Cancel it there."));
        }
        Ok(())
    }

    /// Ids come back from the window, so only their hex digits go into the file name.
    fn lock_path(&self, id: &ChangeId) -> PathBuf {
        self.folder.join(format!("{}.lock", id.0.replace(|letter: char| !letter.is_ascii_hexdigit(), "")))
    }
}
