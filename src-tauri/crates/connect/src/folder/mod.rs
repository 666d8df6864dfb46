//! Manifests on disk: a checkout, a dump or a snapshot. Applying a change edits the files.

mod disk;
mod file;
mod follow;
mod index;
mod key;
mod kinds;
mod receipt;
mod subscription;
mod write;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use qd_model::step::{Body, Step};
use qd_model::{Key, KindId};
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::JoinSet;

use self::disk::Disk;
use self::index::Index;
use crate::{Capability, Connection, ConnectionStatus, Error, Event, Mode, Outcome, Result, Timing};

/// What a connection shares with its background work.
struct Tree {
    disk: Disk,
    index: watch::Sender<Arc<Index>>,
    status: watch::Sender<ConnectionStatus>,
    /// Held while scanning or writing, so that the two never overlap.
    lock: Mutex<()>,
}

struct Folder {
    tree: Arc<Tree>,
    _background: JoinSet<()>,
}

pub(crate) async fn open(path: &Path, timing: Timing) -> Result<Arc<dyn Connection>> {
    let tree = Arc::new(Tree {
        disk: Disk::at(path)?,
        index: watch::Sender::default(),
        status: watch::Sender::new(ConnectionStatus {
            default_namespace: Some("default".to_owned()),
            ..ConnectionStatus::default()
        }),
        lock: Mutex::default(),
    });
    tree.with_lock(|tree| tree.refresh(&HashSet::new())).await?;
    let mut background = JoinSet::new();
    background.spawn(follow::changes(tree.clone(), timing));
    Ok(Arc::new(Folder { tree, _background: background }))
}

impl Tree {
    /// Runs `work` on a blocking thread, with the lock held.
    async fn with_lock<T: Send + 'static>(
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

    fn current(&self) -> Arc<Index> {
        self.index.borrow().clone()
    }

    /// Reads the files whose time or length changed, and those in `touched` in any case.
    fn refresh(&self, touched: &HashSet<PathBuf>) -> Result<Arc<Index>> {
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
            (status.kinds, status.remarks) = (current.kinds.clone(), current.remarks.clone());
            status.trouble = error;
        });
        index
    }
}

#[async_trait]
impl Connection for Folder {
    fn capabilities(&self) -> Vec<Capability> {
        vec![Capability::Versions, Capability::KeepsText, Capability::Schemas]
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.tree.status.subscribe()
    }

    fn subscribe(&self, kind: &KindId) -> BoxStream<'static, Event> {
        subscription::start(self.tree.index.subscribe(), kind.clone())
    }

    async fn catch_up(&self) -> Result<()> {
        self.tree.with_lock(|tree| tree.refresh(&HashSet::new())).await.map(drop)
    }

    fn locate(&self, kind: &KindId, key: &Key, like: Option<&Value>) -> Result<Key> {
        Ok(self.tree.current().find(kind, key, like)?.0)
    }

    fn file_of(&self, step: &Step) -> Option<String> {
        write::destination(&self.tree, step).ok().map(|path| path.display().to_string())
    }

    async fn get(&self, kind: &KindId, key: &Key) -> Result<Body> {
        Ok(self.tree.current().find(kind, key, None)?.1.body())
    }

    async fn execute(&self, step: &Step, mode: Mode) -> Result<Outcome> {
        if mode == Mode::DryRun {
            return Err(Error::unsupported("dry runs"));
        }
        let step = step.clone();
        self.tree.with_lock(move |tree| write::execute(tree, &step)).await
    }

    async fn schema(&self, kind: &KindId) -> Result<Option<Value>> {
        Ok(self.tree.current().schema(kind))
    }
}
