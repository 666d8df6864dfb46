//! What a kustomization or a chart rendered to, served like a folder. It is held in memory and takes no writes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use qd_manifest::Encoding;
use qd_model::checkout::Settings;
use qd_model::step::{Body, Step};
use qd_model::{Key, KindId};
use serde_json::Value;
use tokio::sync::watch;

use super::disk::{Files, is_listed};
use super::file::File;
use super::index::Index;
use super::layout::Layout;
use super::{manifests, subscription};
use crate::render::{HOOK, Recipe, Rendering, is_hook, render};
use crate::{
    Capability, Connection, ConnectionNote, ConnectionStatus, Error, Event, Manifests, Mode, Outcome, Query, Result,
};

struct Rendered {
    rendering: Rendering,
    /// A chart's.
    namespace: Option<String>,
    index: watch::Sender<Arc<Index>>,
    status: watch::Sender<ConnectionStatus>,
}

/// Runs the recipe's program. Files are named from `root`.
pub(crate) async fn open(root: &Path, recipe: &Recipe) -> Result<Arc<dyn Connection>> {
    let rendering = render(recipe).await?;
    let index = Index::of(files(root, &rendering));
    let warnings = Some(rendering.warnings.clone()).filter(|text| !text.is_empty());
    let warnings = warnings.map(|message| ConnectionNote { subject: rendering.program.to_owned(), message });
    let namespace = recipe.release.as_ref().map(|release| release.namespace.clone());
    let status = ConnectionStatus {
        kinds: index.kinds.clone(),
        notes: warnings.into_iter().chain(index.notes.iter().cloned()).collect(),
        default_namespace: namespace.clone().or(Some("default".to_owned())),
        ..ConnectionStatus::default()
    };
    let (index, status) = (watch::Sender::new(Arc::new(index)), watch::Sender::new(status));
    Ok(Arc::new(Rendered { rendering, namespace, index, status }))
}

/// The objects of each source as one file. Its name says that it is rendered, so it never passes for the source.
fn files(root: &Path, rendering: &Rendering) -> Files {
    let mut texts = BTreeMap::<PathBuf, String>::new();
    for object in &rendering.objects {
        // A folder passes over hidden files, and takes those under `patches` for fragments.
        let is_plain =
            |file: &&Path| is_listed(file, &Settings::default()) && file.iter().all(|part| part != "patches");
        let source = object.source.as_deref().and_then(|file| file.strip_prefix(root).ok()).filter(is_plain);
        let name = source.map_or_else(|| "(rendered)".to_owned(), |file| format!("{} (rendered)", file.display()));
        let own = object.body.text.as_deref().filter(|text| text.ends_with('\n'));
        let text = texts.entry(name.into()).or_default();
        text.push_str("---\n");
        text.push_str(&own.map_or_else(|| qd_manifest::write(&object.body.value), str::to_owned));
    }
    let file = |(path, text): (PathBuf, String)| {
        (path.clone(), (None, Arc::new(File::parse(path, Encoding::default(), text))))
    };
    texts.into_iter().map(file).collect()
}

impl Rendered {
    fn index(&self) -> Arc<Index> {
        self.index.borrow().clone()
    }
}

#[async_trait]
impl Connection for Rendered {
    fn capabilities(&self) -> Vec<Capability> {
        vec![Capability::Versions, Capability::KeepsText, Capability::Schemas, Capability::Rendered]
    }

    fn status(&self) -> watch::Receiver<ConnectionStatus> {
        self.status.subscribe()
    }

    fn subscribe(&self, Query { kind, .. }: &Query) -> BoxStream<'static, Event> {
        subscription::start(self.index.subscribe(), kind.clone())
    }

    fn locate(&self, kind: &KindId, key: &Key, like: Option<&Value>) -> Result<Key> {
        Ok(self.index().find(kind, key, like)?.0)
    }

    async fn manifests(&self) -> Result<Manifests> {
        let mut all = manifests::of(&self.index());
        for document in &mut all.documents {
            document.obstacle = is_hook(&document.body.value).then(|| format!("It is {HOOK}."));
        }
        Ok(Manifests { namespace: self.namespace.clone(), ..all })
    }

    fn layout(&self) -> Option<Layout> {
        Some(Layout(self.index()))
    }

    fn rendering(&self) -> Option<&Rendering> {
        Some(&self.rendering)
    }

    async fn get(&self, kind: &KindId, key: &Key) -> Result<Body> {
        Ok(self.index().find(kind, key, None)?.1.body())
    }

    async fn execute(&self, _: &Step, _: Mode) -> Result<Outcome> {
        Err(Error::unsupported("writes"))
    }

    async fn schema(&self, kind: &KindId) -> Result<Option<Value>> {
        Ok(self.index().schema(kind))
    }
}
