//! Finds the objects that are in the cluster and not in the files.

use std::collections::{BTreeSet, HashSet};

use futures::{StreamExt, stream};
use qd_model::kubernetes::generated::{is_system_namespace, needs_no_file};
use qd_model::kubernetes::{CRD, NAMESPACE};
use qd_model::wording::{abridged, listed};
use qd_model::{Key, KindId, Note, NoteLevel, RawObject, catalog};
use qd_spec::plan::Site;

use super::item::Item;
use super::view::Drift;
use crate::change::is_collected;
use crate::connection::Session;
use crate::{ErrorCode, Result};

const CONCURRENT_LISTS: usize = 16;
/// With more namespaces than this, one list of a kind across the cluster is tried first.
const MAX_NAMESPACES: usize = 4;
const MOST_NAMED: usize = 12;

/// Where to look, and what to pass over.
pub(super) struct Search<'a> {
    /// An empty name stands for the cluster-wide objects.
    namespaces: BTreeSet<String>,
    selector: &'a str,
    known: HashSet<(KindId, Key)>,
}

impl<'a> Search<'a> {
    /// Looks in the namespaces that `compared` uses or defines, and passes over everything in `known`. What is
    /// cluster-wide or in Kubernetes' own namespaces is shared by all, so only a selector can say what belongs here.
    pub fn new(site: &Site, compared: &[Item], mut known: HashSet<(KindId, Key)>, selector: &'a str) -> Self {
        let home = |item: &Item| if item.kind == NAMESPACE { item.name.clone() } else { item.namespace.clone() };
        let mut namespaces: BTreeSet<_> = compared.iter().map(home).chain([String::new()]).collect();
        // Pruning a namespace or a definition that the files need would take their objects with it.
        known.extend(namespaces.iter().map(|name| (NAMESPACE.into(), Key::named("", name))));
        let kinds: HashSet<_> = compared.iter().map(|item| &item.kind).collect();
        let definitions = kinds.into_iter().filter_map(|kind| site.served(kind));
        known.extend(definitions.map(|info| (CRD.into(), format!("{}.{}", info.plural, info.id.group()).into())));
        namespaces.retain(|name| !name.contains('$'));
        if selector.is_empty() {
            namespaces.retain(|name| !name.is_empty() && !is_system_namespace(name));
        }
        Self { namespaces, selector, known }
    }

    /// Says where it looks.
    pub fn scope(&self) -> String {
        let named: Vec<_> = self.namespaces.iter().filter(|name| !name.is_empty()).map(String::as_str).collect();
        let place = match named[..] {
            [] => "no namespace".to_owned(),
            [only] => format!("the namespace {only}"),
            _ if named.len() <= MAX_NAMESPACES => format!("the namespaces {}", listed(&named)),
            _ => format!("the {} namespaces of the files", named.len()),
        };
        match self.selector {
            "" => format!("Looked for other objects in {place}. A label selector takes in cluster-wide ones too."),
            selector => format!("Looked for other objects with {selector}, cluster-wide and in {place}."),
        }
    }

    /// The objects found, and a note if some kinds could not be listed. `progress` is told the lists done, of all.
    pub async fn run(&self, session: &Session, progress: impl Fn(usize, usize)) -> (Vec<Item>, Option<Note>) {
        let kinds = session.status().kinds;
        let lists: Vec<_> = (kinds.iter().filter(|info| is_collected(info)))
            .map(|info| async move { (info.id.name(), self.of_kind(session, &info.id, info.namespaced).await) })
            .collect();
        let (total, mut found, mut unread) = (lists.len(), Vec::new(), BTreeSet::new());
        let mut lists = stream::iter(lists).buffer_unordered(CONCURRENT_LISTS).enumerate();
        while let Some((done, (kind, (items, is_whole)))) = lists.next().await {
            found.extend(items);
            unread.extend((!is_whole).then_some(kind));
            progress(done + 1, total);
        }
        let text = || {
            format!(
                "There may be more in the cluster. These kinds could not be listed: {}.",
                abridged(&unread, MOST_NAMED)
            )
        };
        (found, (!unread.is_empty()).then(|| Note::new(NoteLevel::Unchecked, text())))
    }

    /// The objects of one kind, and whether every list of it was read.
    async fn of_kind(&self, session: &Session, kind: &KindId, namespaced: bool) -> (Vec<Item>, bool) {
        let scopes: Vec<_> = self.namespaces.iter().filter(|name| namespaced != name.is_empty()).collect();
        if scopes.len() > MAX_NAMESPACES
            && let Ok(items) = self.list(session, kind, "").await
        {
            return (items, true);
        }
        let (mut found, mut is_whole) = (Vec::new(), true);
        for namespace in scopes {
            match self.list(session, kind, namespace).await {
                Ok(items) => found.extend(items),
                // A kind whose definition has just been deleted has no objects.
                Err(cause) => is_whole &= cause.code == ErrorCode::NotFound,
            }
        }
        (found, is_whole)
    }

    async fn list(&self, session: &Session, kind: &KindId, namespace: &str) -> Result<Vec<Item>> {
        let mut found = Vec::new();
        let mut visit = |object: RawObject| {
            if self.known.contains(&(kind.clone(), object.key.clone())) {
                return;
            }
            let value = object.value();
            let meta = catalog::meta(kind, &value);
            if self.namespaces.contains(&*meta.namespace) && !meta.deleting && !needs_no_file(kind, &value) {
                let item = Item::new(kind.clone(), meta.namespace.to_string(), meta.name.into(), Drift::OnlyThere);
                found.push(Item { uid: Some(meta.uid.into()), ..item });
            }
        };
        session.connection.list_metadata(kind, namespace, self.selector, &mut visit).await?;
        Ok(found)
    }
}
