//! Manifests on disk: a checkout, a dump or a snapshot. Applying a change edits the files.

mod disk;
mod file;
mod follow;
mod index;
mod key;
mod kinds;
mod layout;
mod manifests;
mod part;
mod receipt;
mod rendered;
mod subscription;
mod text;
mod tree;
mod write;

use std::collections::HashSet;
use std::path::Path;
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
pub use self::layout::{Layout, Source};
pub(crate) use self::rendered::open as open_rendered;
use self::tree::Tree;
use crate::{Capability, Connection, ConnectionStatus, Error, Event, Manifests, Mode, Outcome, Query, Result, Timing};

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

#[async_trait]
impl Connection for Folder {
    fn capabilities(&self) -> Vec<Capability> {
        let packages = (!self.tree.current().packages.is_empty()).then_some(Capability::Packages);
        [Capability::Versions, Capability::KeepsText, Capability::Schemas].into_iter().chain(packages).collect()
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.tree.status.subscribe()
    }

    fn subscribe(&self, Query { kind, .. }: &Query) -> BoxStream<'static, Event> {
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

    async fn manifests(&self) -> Result<Manifests> {
        self.tree.with_lock(|tree| Ok(manifests::of(&*tree.refresh(&HashSet::new())?))).await
    }

    fn layout(&self) -> Option<Layout> {
        Some(Layout(self.tree.current()))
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
