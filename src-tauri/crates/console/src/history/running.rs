//! Which changes are being applied, by this instance of the app or by another.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use tokio::sync::watch;

use super::ChangeId;
use crate::{Console, Error, Result};

pub(super) struct Running {
    cancel: watch::Sender<bool>,
    /// Other instances see this lock, and the system lifts it however the app ends.
    _mark: File,
}

impl Console {
    /// Returns what tells of a cancellation.
    pub(super) fn mark_running(&self, id: &ChangeId) -> Result<watch::Receiver<bool>> {
        let path = self.mark_of(id);
        let mark = || -> io::Result<File> {
            fs::create_dir_all(self.marks())?;
            let file = File::create(&path)?;
            // On a file system without locks, other instances take the change for stopped.
            file.lock().ok();
            Ok(file)
        };
        let mark = mark().map_err(|cause| Error::failed(format!("Cannot write {}: {cause}", path.display())))?;
        let (cancel, cancelled) = watch::channel(false);
        self.changes.running.lock().insert(id.clone(), Running { cancel, _mark: mark });
        Ok(cancelled)
    }

    pub(super) fn mark_stopped(&self, id: &ChangeId) {
        self.changes.running.lock().remove(id);
        fs::remove_file(self.mark_of(id)).ok();
        self.changes.written.send_replace(());
    }

    pub(super) fn is_running(&self, id: &ChangeId) -> bool {
        let is_locked = |mark: File| matches!(mark.try_lock_shared(), Err(TryLockError::WouldBlock));
        self.changes.running.lock().contains_key(id) || File::open(self.mark_of(id)).is_ok_and(is_locked)
    }

    /// Sends no further step. One that is on its way is seen through.
    pub fn cancel_change(&self, change: &ChangeId) -> Result<()> {
        if let Some(running) = self.changes.running.lock().get(change) {
            running.cancel.send_replace(true);
            return Ok(());
        }
        if self.is_running(change) {
            return Err(Error::invalid("Another Quarterdeck window is applying this change. Cancel it there."));
        }
        Ok(())
    }

    fn marks(&self) -> PathBuf {
        self.config.data_dir.join("running")
    }

    /// Ids come back from the window, so only what a UUID holds may name a file.
    fn mark_of(&self, id: &ChangeId) -> PathBuf {
        self.marks().join(format!("{}.lock", id.0.replace(|letter: char| !letter.is_ascii_hexdigit(), "")))
    }
}
