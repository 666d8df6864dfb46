//! The [`Comparisons`] service.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use qd_connect::Target;
use qd_model::kubernetes::applying;
use qd_model::kubernetes::generated::needs_no_file;
use qd_model::{ConnectionId, Reference, catalog, secret_fields};
use qd_spec::plan::{Base, CONFLICT, Choices, Intent, ReviewChoice, new_document, rewritten, with_live_values};
use qd_spec::schema::Schema;
use serde_json::Value;

use super::comparison::{Comparison, End, SOURCE, TARGET};
use super::item::{Item, Versions};
use super::run::compare;
use super::source::{fingerprint, subfolders};
use super::view::{
    CompareChoices, CompareRequest, CompareSummary, CompareView, ComparedDetail, ComparedObject, ComparisonId, Drift,
};
use super::{between, copy};
use crate::change::{Changes, Review, SchemaCache};
use crate::connection::{Connections, Session};
use crate::view::{ViewId, deduplicated};
use crate::{Error, Result};

/// The latest comparison of each source and sort is kept, up to this many.
const KEPT: usize = 8;

/// Runs comparisons, holds their results, and proposes the changes that remove a difference.
pub struct Comparisons {
    connections: Arc<Connections>,
    changes: Arc<Changes>,
    next: AtomicU32,
    finished: Mutex<VecDeque<(ComparisonId, Arc<Comparison>)>>,
}

impl Comparisons {
    pub(crate) fn new(connections: Arc<Connections>, changes: Arc<Changes>) -> Self {
        Self { connections, changes, next: AtomicU32::new(0), finished: Mutex::default() }
    }

    /// The clusters that are listed, and the source's subfolders. This connects to no cluster.
    pub async fn choices(&self, source: &ConnectionId) -> Result<CompareChoices> {
        let mut clusters = self.connections.profiles();
        clusters.retain(|profile| matches!(profile.target, Target::Context { .. } | Target::Server { .. }));
        let subfolders = subfolders(&self.connections.session(source).await?.connection.manifests().await?);
        Ok(CompareChoices { targets: clusters.into_iter().map(|profile| profile.id).collect(), subfolders })
    }

    /// Compares, and writes nothing. `progress` is told what is being done, and how many percent of it.
    pub async fn compare(&self, request: CompareRequest, progress: impl Fn(&str, u32)) -> Result<CompareSummary> {
        let percent =
            |activity: &str, done: usize, total: usize| progress(activity, (100 * done / total.max(1)) as u32);
        let comparison = match request.between.clone() {
            Some(asked) => between::compare(&self.connections, request, &asked, percent).await?,
            None => compare(&self.connections, request, percent).await?,
        };
        let id = ComparisonId(self.next.fetch_add(1, Ordering::Relaxed));
        let (summary, mut finished) = (comparison.summary(id), self.finished.lock());
        let sort = |own: &Comparison| (own.request.source.clone(), own.ends.is_some());
        finished.retain(|(_, earlier)| sort(earlier) != sort(&comparison));
        finished.push_front((id, Arc::new(comparison)));
        finished.truncate(KEPT);
        Ok(summary)
    }

    /// Runs [`Self::compare`] as a view, which closing cancels.
    pub fn watch(self: &Arc<Self>, request: CompareRequest, sink: impl Fn(CompareView) + Send + 'static) -> ViewId {
        let (comparisons, source, sink) = (self.clone(), request.source.clone(), Mutex::new(deduplicated(sink)));
        self.connections.start_view(&source, async move {
            let send = |view: CompareView| (*sink.lock())(view);
            let progress =
                |activity: &str, percent| send(CompareView::Running { activity: activity.to_owned(), percent });
            send(match comparisons.compare(request, progress).await {
                Ok(summary) => CompareView::Done { summary },
                Err(failure) => CompareView::Failed { failure },
            });
        })
    }

    /// The objects in one state, or in all, that match the words of `search`.
    pub fn rows(&self, id: ComparisonId, drift: Option<Drift>, search: &str) -> Result<Vec<ComparedObject>> {
        Ok(self.get(id)?.rows(drift, search))
    }

    /// One object's difference and notes.
    pub async fn detail(&self, id: ComparisonId, object: u32) -> Result<ComparedDetail> {
        let comparison = self.get(id)?;
        let item = comparison.item(object)?;
        let fetched = match item.document.is_some() || comparison.ends.is_some() {
            true => None,
            false => Some(fetch(&*self.connections.session(&comparison.request.target).await?, item).await?),
        };
        comparison.detail(object, fetched.as_ref())
    }

    /// Proposes to apply the chosen objects, and to prune those of them that are only in the cluster.
    /// With `force`, fields are taken from other managers without asking. Between two connections, it proposes to copy
    /// them to the target.
    pub async fn propose_apply(&self, id: ComparisonId, chosen: &[u32], force: bool) -> Result<Review> {
        let comparison = self.get(id)?;
        if let Some(ends) = &comparison.ends {
            let items = chosen_items(&comparison, chosen, |item| comparison.can_apply(item))?;
            return self.propose_copy(&comparison, ends, TARGET, items).await;
        }
        let session = self.target_if_current(&comparison).await?;
        let mut items = chosen_items(&comparison, chosen, Item::can_apply)?;
        // Prunes come last, and in the reverse of the order in which kinds are applied.
        let order = |item: &&Item| {
            if item.document.is_some() { applying::rank(&item.kind) } else { u8::MAX - applying::rank(&item.kind) }
        };
        items.sort_by_key(order);
        let mut intents = Vec::new();
        for item in items {
            let (connection, kind) = (session.id.clone(), item.kind.clone());
            intents.push(match &item.document {
                Some(document) => {
                    let body = comparison.site.placed(&kind, document.body.value.clone()).into();
                    Intent::Apply { connection, kind, body }
                }
                None if needs_no_file(&kind, &fetch(&session, item).await?) => {
                    return Err(outdated(&format!("A controller has taken over {} {}", kind.name(), item.key())));
                }
                None => {
                    let reference = Reference { connection, kind, key: item.key() };
                    Intent::Prune { reference, uid: item.uid.clone().unwrap_or_default(), written: None }
                }
            });
        }
        let choices = force.then(|| (CONFLICT.to_owned(), ReviewChoice::Mine)).into_iter().collect();
        let source = self.connections.profile(&comparison.request.source)?.name;
        let only_prunes = intents.iter().all(|intent| matches!(intent, Intent::Prune { .. }));
        let title = if only_prunes { format!("Prune what {source} lacks") } else { format!("Apply from {source}") };
        self.changes.propose_with(title, intents, choices).await
    }

    /// Proposes to write the cluster's values into the chosen objects' files. One that no file holds gets a new file.
    /// Between two connections, it proposes to copy them to the source.
    pub async fn propose_take(&self, id: ComparisonId, chosen: &[u32]) -> Result<Review> {
        let comparison = self.get(id)?;
        if let Some(ends) = &comparison.ends {
            let items = chosen_items(&comparison, chosen, |item| comparison.can_take(item))?;
            return self.propose_copy(&comparison, ends, SOURCE, items).await;
        }
        let (session, folder) = (self.target_if_current(&comparison).await?, &comparison.request.source);
        self.connections.ensure_writable(folder)?;
        let (mut intents, schemas) = (Vec::new(), SchemaCache::default());
        for item in chosen_items(&comparison, chosen, |item| comparison.can_take(item))? {
            let Some((document, Versions { live, applied })) = item.document.as_ref().zip(item.versions.as_ref())
            else {
                let value = new_document(&item.kind, &fetch(&session, item).await?);
                if !secret_fields(&item.kind, &value).is_empty() {
                    let name = format!("{} {}", item.kind.name(), item.key());
                    return Err(Error::invalid(format!(
                        "{name} holds secret values, which are never taken into files."
                    )));
                }
                intents.push(Intent::create(folder.clone(), qd_manifest::write(&value)));
                continue;
            };
            let schema = schemas.of(&session, &item.kind, live).await;
            let value = with_live_values(&document.body.value, applied, live, schema.as_deref().map(Schema::new));
            let [before, after] = [document.body.clone(), rewritten(&document.body, value)]
                .map(|body| body.text.unwrap_or_else(|| qd_manifest::write(&body.value)));
            let base = Base { kind: item.kind.clone(), key: document.key.clone(), text: before, uid: String::new() };
            intents.push(Intent::Save {
                connection: folder.clone(),
                text: after,
                bases: vec![base],
                kind: None,
                cluster: None,
            });
        }
        let title = format!("Take values from {}", self.connections.profile(&session.id)?.name);
        self.changes.propose_with(title, intents, Choices::new()).await
    }

    async fn propose_copy(
        &self,
        comparison: &Comparison,
        ends: &[End; 2],
        to: usize,
        items: Vec<&Item>,
    ) -> Result<Review> {
        let session = self.connections.session(&ends[to].connection).await?;
        if session.cluster().zip(ends[to].cluster.as_ref()).is_some_and(|(now, then)| !now.is_same(then)) {
            return Err(outdated("The connection has come to lead to another cluster"));
        }
        let what = match &items[..] {
            [only] => format!("{} {}", only.kind.name(), only.name),
            all => qd_model::wording::counted(all.len(), "object"),
        };
        let title = format!("Copy {what} from {}", self.connections.profile(&ends[1 - to].connection)?.name);
        let intents = copy::intents(&session, &ends[to], to, items, &comparison.items).await;
        self.changes.propose_titled(title, intents).await
    }

    /// The cluster's session, unless the comparison is of other files or of another cluster than there are now.
    async fn target_if_current(&self, comparison: &Comparison) -> Result<Arc<Session>> {
        let CompareRequest { source, target, .. } = &comparison.request;
        if fingerprint(&self.connections.session(source).await?.connection.manifests().await?) != comparison.fingerprint
        {
            return Err(outdated("The files have changed"));
        }
        let session = self.connections.session(target).await?;
        match session.cluster().zip(comparison.cluster.as_ref()) {
            Some((now, then)) if !now.is_same(then) => {
                Err(outdated("The connection has come to lead to another cluster"))
            }
            _ => Ok(session),
        }
    }

    fn get(&self, id: ComparisonId) -> Result<Arc<Comparison>> {
        let found = self.finished.lock().iter().find(|(own, _)| *own == id).map(|(_, found)| found.clone());
        found.ok_or_else(|| Error::not_found("This comparison is no longer kept. Compare again."))
    }
}

fn chosen_items<'a>(
    comparison: &'a Comparison,
    chosen: &[u32],
    allowed: impl Fn(&Item) -> bool,
) -> Result<Vec<&'a Item>> {
    let item = |id: &u32| match comparison.item(*id)? {
        item if allowed(item) => Ok(item),
        item => Err(Error::invalid(format!("This cannot be done with {} {}.", item.kind.name(), item.key()))),
    };
    BTreeSet::from_iter(chosen).into_iter().map(item).collect()
}

/// The very object that was listed.
async fn fetch(session: &Session, item: &Item) -> Result<Value> {
    let live = session.connection.get(&item.kind, &item.key()).await?.value;
    match item.uid.as_deref() == Some(&*catalog::meta(&item.kind, &live).uid) {
        true => Ok(live),
        false => Err(outdated(&format!("{} {} was replaced", item.kind.name(), item.key()))),
    }
}

fn outdated(what: &str) -> Error {
    Error::invalid(format!("{what} since the comparison. Compare again."))
}
