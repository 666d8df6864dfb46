//! Reads the objects of one side of a comparison between two connections.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::{StreamExt, stream};
use qd_connect::Manifest;
use qd_manifest::Json;
use qd_model::kubernetes::generated::{is_generated, needs_no_file};
use qd_model::wording::abridged;
use qd_model::{ConnectionId, Key, KindId, RawObject, catalog};
use qd_spec::plan::Site;

use super::comparable::comparable;
use super::item::Held;
use super::source::obstacle;
use crate::change::is_collected;
use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result};

const CONCURRENT_LISTS: usize = 16;
const MOST_NAMED: usize = 12;

/// A namespace of a cluster or of saved files.
pub(super) struct Side {
    pub name: String,
    pub namespace: String,
    pub session: Arc<Session>,
    pub site: Site,
    /// A folder's documents, by kind, namespace and name.
    documents: HashMap<(KindId, Key), Vec<Manifest>>,
    /// Why a folder may hold more than its documents.
    gaps: Vec<String>,
}

impl Side {
    pub async fn open(connections: &Connections, id: &ConnectionId, namespace: &str) -> Result<Self> {
        let name = connections.profile(id)?.name;
        let failed = |cause: Error| Error::new(cause.code, format!("{name} cannot be read. {cause}")).on(id);
        let session = connections.session(id).await.map_err(failed)?;
        session.connection.catch_up().await.map_err(failed)?;
        let (mut site, mut documents, mut gaps) = (session.site(), HashMap::<_, Vec<_>>::new(), Vec::new());
        if !site.live {
            let files = session.connection.manifests().await.map_err(failed)?;
            site.default_namespace = files.namespace.or(site.default_namespace);
            gaps.extend(files.gaps.into_iter().map(|(_, text)| text));
            for document in files.documents {
                let (kind, value) = (&document.kind, &document.body.value);
                let key = Key::named(&site.namespace_of(kind, value), &catalog::meta(kind, value).name);
                documents.entry((kind.clone(), key)).or_default().push(document);
            }
        } else if !site.is_cluster() {
            return Err(Error::invalid(format!("{name} is neither a Kubernetes cluster nor a folder.")));
        }
        Ok(Self { name, namespace: namespace.to_owned(), session, site, documents, gaps })
    }

    /// The kinds and names of what people have put in the namespace, and why there may be more.
    pub async fn names(&self) -> (BTreeSet<(KindId, String)>, Vec<String>) {
        let (mut names, mut gaps, mut unread) = (BTreeSet::new(), self.gaps.clone(), BTreeSet::new());
        for Manifest { kind, body, .. } in self.documents.values().flatten() {
            let is_here = self.site.namespace_of(kind, &body.value) == self.namespace;
            if is_here && body.value.has("apiVersion") && !is_generated(kind, &body.value) {
                names.insert((kind.clone(), String::from(catalog::meta(kind, &body.value).name)));
            }
        }
        let kinds = self.site.kinds.iter().filter(|info| self.site.live && info.namespaced && is_collected(info));
        let lists: Vec<_> = kinds.map(|info| self.list(&info.id)).collect();
        for (kind, listed) in stream::iter(lists).buffer_unordered(CONCURRENT_LISTS).collect::<Vec<_>>().await {
            match listed {
                Ok(found) => names.extend(found.into_iter().map(|name| (kind.clone(), name))),
                // A kind whose definition has just been deleted has no objects.
                Err(cause) => unread.extend((cause.code != ErrorCode::NotFound).then(|| kind.name())),
            }
        }
        if !unread.is_empty() {
            gaps.push(format!("These kinds could not be listed: {}.", abridged(&unread, MOST_NAMED)));
        }
        (names, gaps.into_iter().map(|gap| format!("There may be more in {}. {gap}", self.name)).collect())
    }

    async fn list<'a>(&self, kind: &'a KindId) -> (&'a KindId, Result<Vec<String>>) {
        let mut names = Vec::new();
        let mut visit = |object: RawObject| {
            let value = object.value();
            names.extend((!is_generated(kind, &value)).then(|| String::from(catalog::meta(kind, &value).name)));
        };
        let listed = self.session.connection.list_metadata(kind, &self.namespace, "", &mut visit).await;
        (kind, listed.map(|()| names))
    }

    /// `None` only where the object is known not to be there. `version` is the one that it should be read in.
    pub async fn read(&self, kind: &KindId, key: Key, version: Option<&str>) -> Result<Option<Held>> {
        let unknown = |why: &str| Err(Error::failed(why));
        let (key, stored) = match self.documents.get(&(kind.clone(), key.clone())).map(Vec::as_slice) {
            Some([only]) => match obstacle(only) {
                Some(obstacle) => return unknown(&obstacle),
                None => (only.key.clone(), only.body.value.clone()),
            },
            Some(all) => return unknown(&format!("It is defined {} times.", all.len())),
            None if !self.gaps.is_empty() => return unknown("A file that could not be compared may hold it."),
            None if !self.site.live => return Ok(None),
            None if self.site.served(kind).is_none() => return unknown(&format!("The kind {kind} is not served.")),
            None => match self.session.connection.get_in_version(kind, &key, version).await {
                Ok(body) => (key, body.value),
                Err(cause) if cause.code == ErrorCode::NotFound => return Ok(None),
                Err(cause) => return Err(cause),
            },
        };
        let meta = catalog::meta(kind, &stored);
        if meta.deleting {
            return unknown("It is being deleted.");
        }
        let (is_controlled, value) = (needs_no_file(kind, &stored), comparable(kind, &stored));
        Ok(Some(Held { key, uid: meta.uid.into(), is_controlled, value }))
    }
}
