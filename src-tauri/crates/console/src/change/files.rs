//! Applying manifests that come from files, and pruning what earlier applies made and the files no longer hold.

use std::collections::{BTreeSet, HashMap, HashSet};

use futures::{StreamExt, stream};
use qd_model::kubernetes::{CRD, Crd, NAMESPACE, applying};
use qd_model::step::Body;
use qd_model::{ConnectionId, Key, KindId, Note, NoteLevel, RawObject, Reference, Selector, catalog, from_value};
use qd_spec::plan::{Intent, Site, rewritten};

use super::losses::is_collected;
use crate::connection::{Connections, Session};
use crate::history::{Journal, StepVerb};
use crate::{Error, ErrorCode, Result};

const CONCURRENT_LISTS: usize = 16;

/// Manifests to apply, as read from files.
#[derive(Clone, Debug)]
pub struct Files {
    pub connection: ConnectionId,
    pub documents: Vec<(KindId, Body)>,
    /// For the documents that state none, in place of the connection's own.
    pub namespace: Option<String>,
    /// A label selector.
    pub prune: Option<String>,
}

/// An object that an apply made, and that the selector matches.
struct Candidate {
    kind: KindId,
    key: Key,
    /// Its key by namespace and name alone.
    name: Key,
    uid: String,
    /// For a document: what we last wrote.
    written: Option<Body>,
    /// The kind that it defines, if it is a definition.
    defines: Option<KindId>,
}

/// The files' objects in the order in which a server takes them, and then what to prune.
pub(super) async fn intents_of(
    connections: &Connections,
    journal: &Journal,
    files: &Files,
    notes: &mut Vec<Note>,
) -> Result<Vec<Intent>> {
    if files.documents.is_empty() {
        return Err(Error::invalid("The files hold no object."));
    }
    let session = connections.session(&files.connection).await?;
    let site = with_definitions(
        session.site(),
        files.documents.iter().map(|(kind, body)| (kind, body)),
        files.namespace.clone(),
    );
    let mut documents: Vec<_> =
        files.documents.iter().map(|(kind, body)| (kind.clone(), placed(&site, files, kind, body))).collect();
    documents.sort_by_key(|(kind, _)| applying::rank(kind));
    let prunes = match &files.prune {
        Some(selector) => prunes(journal, &session, &site, &documents, selector, notes).await?,
        None => Vec::new(),
    };
    let apply = |(kind, body)| Intent::Apply { connection: files.connection.clone(), kind, body };
    Ok(documents.into_iter().map(apply).chain(prunes).collect())
}

/// As kubectl does, it looks among cluster-wide objects, and in the namespaces that the apply is about.
async fn prunes(
    journal: &Journal,
    session: &Session,
    site: &Site,
    documents: &[(KindId, Body)],
    selector: &str,
    notes: &mut Vec<Note>,
) -> Result<Vec<Intent>> {
    let parsed: Selector = selector
        .parse()
        .map_err(|cause| Error::invalid(format!("Cannot prune by `{selector}`: {cause}")).with_source(cause))?;
    if parsed.is_empty() {
        return Err(Error::invalid("Pruning needs a label selector, such as app=shop."));
    }
    let used: BTreeSet<_> = documents.iter().map(|(kind, body)| site.namespace_of(kind, &body.value)).collect();
    let defined = documents
        .iter()
        .filter(|(kind, _)| *kind == NAMESPACE)
        .map(|(_, body)| catalog::meta(NAMESPACE, &body.value).name.into());
    let namespaces: BTreeSet<_> =
        used.iter().cloned().chain(defined).chain(site.default_namespace.clone()).chain([String::new()]).collect();
    let mut candidates = match site.is_cluster() {
        true => made_on_cluster(session, &namespaces, selector, notes).await?,
        false => made_in_folder(journal, session, &namespaces, &parsed).await?,
    };
    let kept: HashSet<_> =
        documents.iter().filter_map(|(kind, body)| Some((kind, site.key_of(kind, &body.value)?))).collect();
    candidates.retain(|own| !kept.contains(&(&own.kind, own.name.clone())));
    candidates
        .sort_by_cached_key(|own| (std::cmp::Reverse(applying::rank(&own.kind)), own.kind.clone(), own.key.clone()));

    let mut intents = Vec::new();
    for Candidate { kind, key, name, uid, written, defines } in candidates {
        let holds_input = kind == NAMESPACE && used.contains(&*name)
            || documents.iter().any(|(own, _)| Some(own) == defines.as_ref());
        if holds_input && site.live {
            let text = format!("{} {name} is not pruned, since objects in the files would go with it.", kind.name());
            notes.push(Note::new(NoteLevel::Warning, text));
        } else {
            intents.push(Intent::Prune {
                reference: Reference { connection: session.id.clone(), kind, key },
                uid,
                written,
            });
        }
    }
    Ok(intents)
}

/// Files have no managers, so history tells which of them an apply made.
async fn made_in_folder(
    journal: &Journal,
    session: &Session,
    namespaces: &BTreeSet<String>,
    selector: &Selector,
) -> Result<Vec<Candidate>> {
    let mut made = HashMap::new();
    for (change, position, entry) in
        journal.entries_on(&session.id).await?.into_iter().filter(|(.., own)| own.state.is_done())
    {
        let Some(key) = entry.key else { continue };
        let object = (entry.kind, key);
        match entry.label.verb {
            StepVerb::Create if entry.from_files => made.insert(object, (change, position)),
            StepVerb::Update if made.contains_key(&object) => made.insert(object, (change, position)),
            _ => made.remove(&object),
        };
    }
    let kinds: Vec<_> = made.keys().map(|(kind, _)| kind.clone()).collect::<BTreeSet<_>>().into_iter().collect();
    let (snapshot, mut candidates) = (session.snapshot(&kinds).await, Vec::new());
    for kind in kinds {
        let listed =
            snapshot.list(&kind).map_err(|gap| Error::failed(format!("What to prune is not known: {gap}.")))?;
        for entry in listed {
            if let Some((change, position)) = made.get(&(kind.clone(), entry.key.clone()))
                && namespaces.contains(&*entry.meta.namespace)
                && selector.matches(&entry.meta.labels)
            {
                let written = journal.bodies(change, *position).await.ok().and_then(|bodies| bodies.after);
                let (kind, key, name) = (kind.clone(), entry.key.clone(), entry.named_key());
                candidates.push(Candidate { kind, key, name, uid: String::new(), written, defines: None });
            }
        }
    }
    Ok(candidates)
}

async fn made_on_cluster(
    session: &Session,
    namespaces: &BTreeSet<String>,
    selector: &str,
    notes: &mut Vec<Note>,
) -> Result<Vec<Candidate>> {
    let (kinds, mut lists) = (session.status().kinds, Vec::new());
    for info in kinds.iter().filter(|info| is_collected(info)) {
        let scopes = namespaces.iter().filter(|namespace| info.namespaced != namespace.is_empty());
        lists.extend(scopes.map(|namespace| made_in(session, &info.id, namespace, selector)));
    }
    let (mut candidates, mut unread) = (Vec::new(), BTreeSet::new());
    for (kind, listed) in stream::iter(lists).buffered(CONCURRENT_LISTS).collect::<Vec<_>>().await {
        match listed {
            Ok(found) => candidates.extend(found),
            Err(cause) if matches!(cause.code, ErrorCode::Invalid | ErrorCode::Unreachable) => return Err(cause),
            Err(_) => drop(unread.insert(kind.name())),
        }
    }
    if !unread.is_empty() {
        let text = format!(
            "These kinds could not be listed, so none of them is pruned: {}.",
            Vec::from_iter(unread).join(", ")
        );
        notes.push(Note::new(NoteLevel::Info, text));
    }
    Ok(candidates)
}

async fn made_in<'a>(
    session: &Session,
    kind: &'a KindId,
    namespace: &str,
    selector: &str,
) -> (&'a KindId, Result<Vec<Candidate>>) {
    let found = async {
        let mut marked = Vec::new();
        let mut keep = |object: RawObject| marked.extend(applying::is_marked(&object.value()).then_some(object.key));
        session.connection.list_metadata(kind, namespace, selector, &mut keep).await?;
        let mut candidates = Vec::new();
        for key in marked {
            let object = match session.connection.get(kind, &key).await {
                Err(cause) if cause.code == ErrorCode::NotFound => continue,
                read => read?.value,
            };
            let meta = catalog::meta(kind, &object);
            if applying::was_created_by_apply(&object) && !meta.deleting {
                let defines =
                    (*kind == CRD).then(|| from_value::<Crd>(&object).kind_info()).flatten().map(|info| info.id);
                candidates.push(Candidate {
                    kind: kind.clone(),
                    name: key.clone(),
                    key,
                    uid: meta.uid.into(),
                    written: None,
                    defines,
                });
            }
        }
        Ok(candidates)
    };
    (kind, found.await)
}

/// The site as it will be once the files' definitions are served, with the namespace that was asked for.
pub(crate) fn with_definitions<'a>(
    site: Site,
    documents: impl Iterator<Item = (&'a KindId, &'a Body)>,
    namespace: Option<String>,
) -> Site {
    let definitions = documents.filter(|(kind, _)| **kind == CRD);
    let defined = definitions.filter_map(|(_, body)| from_value::<Crd>(&body.value).kind_info());
    let kinds = site.kinds.iter().cloned().chain(defined).collect();
    Site { kinds, default_namespace: namespace.or(site.default_namespace), ..site }
}

/// Fills in a document's namespace. In a folder, that is done only if one was asked for.
fn placed(site: &Site, files: &Files, kind: &KindId, body: &Body) -> Body {
    let as_on_cluster = Site { live: site.live || files.namespace.is_some(), ..site.clone() };
    let value = as_on_cluster.placed(kind, body.value.clone());
    if site.live { value.into() } else { rewritten(body, value) }
}
