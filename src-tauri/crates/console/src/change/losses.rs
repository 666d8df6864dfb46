//! Looks for what a change's deletes take with them. Any kind can be owned, so every kind is listed.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use futures::{StreamExt, stream};
use qd_connect::Manifest;
use qd_kinds::kubernetes::dependents::{self, Inventory, Item};
use qd_model::kubernetes::{EVENT, NAMESPACE, POD};
use qd_model::step::Operation;
use qd_model::{KindId, KindInfo, Note, NoteLevel, Reference, Snapshot, Verb, catalog, wording};
use qd_spec::plan::{self, Change, Choices, Planned, ReviewChoice};
use tokio::time::{Instant, timeout_at};

use super::send::changed_since_review;
use crate::connection::{Connections, Session};
use crate::{ErrorCode, Result};

/// Most of these lists are empty, and cost only a round trip.
const CONCURRENT_LISTS: usize = 64;
/// How long to search. Review names the kinds that were not listed in time.
const SEARCH_TIMEOUT: Duration = Duration::from_secs(20);
/// With deletes in more namespaces than this, one list of each kind costs less.
const MAX_NAMESPACES: usize = 8;

pub(super) async fn explain_losses(connections: &Connections, change: &mut Change, choices: &Choices) -> Result<()> {
    let steps = &mut change.steps;
    for connection in steps.iter().map(|planned| planned.step.connection.clone()).collect::<BTreeSet<_>>() {
        let session = connections.session(&connection).await?;
        if !session.site().is_cluster() {
            warn_of_stranded_documents(&session, steps).await?;
            continue;
        }
        let own: Vec<_> =
            steps.iter().map(|planned| &planned.step).filter(|step| step.connection == connection).collect();
        let inventory = inventory(&session, own.iter().filter_map(|step| dependents::scope(step)).collect()).await;
        let snapshot = session.snapshot(&dependents::reads(&own, &inventory)).await;
        dependents::explain(steps, &connection, &inventory, &snapshot);
    }
    for position in (0..change.steps.len()).rev() {
        let planned = &mut change.steps[position];
        match plan::answer(choices, &dependents::contents_question(planned)) {
            _ if !planned.takes_others => {}
            None => dependents::ask_about_contents(planned),
            Some(ReviewChoice::Theirs) => {
                let text = format!(
                    "The {} stays, since objects that this change did not make would go with it.",
                    planned.step.kind.name()
                );
                change.skip(position, Note::new(NoteLevel::Warning, text));
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// Deleting a Namespace from a folder leaves the documents that are in it.
async fn warn_of_stranded_documents(session: &Session, steps: &mut [Planned]) -> Result<()> {
    let is_delete = |planned: &&mut Planned| {
        planned.step.connection == session.id && matches!(planned.step.operation, Operation::Delete { .. })
    };
    let deletes: Vec<_> = steps.iter_mut().filter(is_delete).collect();
    if deletes.iter().all(|planned| planned.step.kind != NAMESPACE) {
        return Ok(());
    }
    let (site, mut left) = (session.site(), session.connection.manifests().await?.documents);
    let deleted: HashSet<_> = deletes.iter().map(|it| (&it.step.kind, it.step.operation.key())).collect();
    left.retain(|document| !deleted.contains(&(&document.kind, Some(&document.key))));
    for planned in deletes.into_iter().filter(|planned| planned.step.kind == NAMESPACE) {
        let name = dependents::scope(&planned.step).unwrap_or_default();
        let defines = |it: &Manifest| it.kind == NAMESPACE && *catalog::meta(&it.kind, &it.body.value).name == *name;
        let inside = left.iter().filter(|it| site.namespace_of(&it.kind, &it.body.value) == name).count();
        if inside > 0 && !left.iter().any(defines) {
            let text = format!(
                "The files keep {} of this namespace. A cluster that loses the namespace loses all that is in it.",
                wording::counted(inside, "object")
            );
            planned.notes.push(Note::new(NoteLevel::Warning, text));
        }
    }
    Ok(())
}

/// Refuses to delete a namespace or a definition that has gained objects since its review, or may have.
pub(super) async fn ensure_no_new_contents(session: &Session, planned: &Planned) -> Result<()> {
    let scope = dependents::scope(&planned.step).filter(|_| dependents::has_contents(&planned.step));
    let inventory = inventory(session, scope.into_iter().collect()).await;
    let appeared = inventory.first_unreviewed(planned).map(|it| format!("{it} would go with it, and has appeared"));
    let unlisted = inventory.first_unlisted(planned).map(|kind| {
        format!("The kind {} cannot be listed now, so more that would go with it may have appeared", kind.name())
    });
    appeared.or(unlisted).map_or(Ok(()), |what| Err(changed_since_review(&what)))
}

/// What is still in a namespace, and which kinds could not be looked through.
pub async fn namespace_remains(connections: &Connections, namespace: &Reference) -> Result<Vec<Note>> {
    let session = connections.session(&namespace.connection).await?;
    let Inventory { items, unread } = inventory_beside(&session, [&*namespace.key].into(), &Snapshot::default()).await;
    let unread = (!unread.is_empty()).then(|| {
        let kinds = wording::abridged(unread.iter().map(KindId::name), 6);
        Note::new(NoteLevel::Unchecked, format!("More may be left, since these kinds could not be listed: {kinds}."))
    });
    let mut notes: Vec<_> = dependents::remains(&items).into_iter().chain(unread).collect();
    if notes.is_empty() {
        let text = "Nothing is left of the kinds that the server lists. If it stays, its conditions say why.";
        notes.push(Note::new(NoteLevel::Info, text));
    }
    Ok(notes)
}

/// An empty name among `namespaces` stands for the whole cluster.
async fn inventory(session: &Session, namespaces: BTreeSet<&str>) -> Inventory {
    // Pods are by far the longest list, and usually the window follows them already.
    inventory_beside(session, namespaces, &session.store.peek(POD)).await
}

/// Pods are not listed again if `known` has them all.
async fn inventory_beside(session: &Session, mut namespaces: BTreeSet<&str>, known: &Snapshot) -> Inventory {
    if namespaces.contains("") || namespaces.len() > MAX_NAMESPACES {
        namespaces = BTreeSet::from([""]);
    }
    let (kinds, deadline) = (session.status().kinds, Instant::now() + SEARCH_TIMEOUT);
    let mut lists = Vec::new();
    for info in kinds.iter().filter(|info| is_collected(info)) {
        let scopes = namespaces.iter().filter(|namespace| info.namespaced || namespace.is_empty());
        lists.extend(scopes.map(|namespace| list(session, known, &info.id, namespace, deadline)));
    }
    let mut inventory = Inventory::default();
    for listed in stream::iter(lists).buffer_unordered(CONCURRENT_LISTS).collect::<Vec<_>>().await {
        match listed {
            Ok(items) => inventory.items.extend(items),
            Err(kind) => inventory.unread.push(kind),
        }
    }
    inventory.unread.sort();
    inventory.unread.dedup();
    inventory
}

/// Whether the kind counts for pruning and cascading deletes: it can be deleted, and is not Event.
pub(crate) fn is_collected(info: &KindInfo) -> bool {
    info.verbs.contains(&Verb::Delete) && info.id != EVENT
}

async fn list(
    session: &Session,
    known: &Snapshot,
    kind: &KindId,
    namespace: &str,
    deadline: Instant,
) -> Result<Vec<Item>, KindId> {
    if *kind == POD
        && let Ok(pods) = known.list_covering(POD, namespace)
    {
        let near = pods.iter().filter(|pod| namespace.is_empty() || *pod.meta.namespace == *namespace);
        return Ok(near.map(|pod| Item::listed(POD, pod)).collect());
    }
    let mut items = Vec::new();
    let mut keep = |object| items.push(Item::of(&object));
    match timeout_at(deadline, session.connection.list_metadata(kind, namespace, "", &mut keep)).await {
        Ok(Ok(())) => Ok(items),
        // A kind whose definition has just been deleted has no objects.
        Ok(Err(cause)) if cause.code == ErrorCode::NotFound => Ok(Vec::new()),
        _ => Err(kind.clone()),
    }
}
