//! Looks for what a change's deletes take with them. Any kind can be owned, so every kind is listed.

use std::collections::BTreeSet;
use std::time::Duration;

use futures::{StreamExt, stream};
use qd_kinds::kubernetes::dependents::{self, Inventory, Item};
use qd_model::kubernetes::{EVENT, POD};
use qd_model::{KindId, KindInfo, Note, NoteLevel, Reference, Snapshot, Verb, wording};
use qd_spec::plan::{self, Change, Choices, Planned, ReviewChoice};
use tokio::time::{Instant, timeout_at};

use super::send::changed_since_review;
use crate::Result;
use crate::connection::{Connections, Session};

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

/// Refuses to delete a namespace or a definition that has gained objects since its review.
pub(super) async fn ensure_no_new_contents(session: &Session, planned: &Planned) -> Result<()> {
    let scope = dependents::scope(&planned.step).filter(|_| dependents::has_contents(&planned.step));
    match inventory(session, scope.into_iter().collect()).await.first_unreviewed(planned) {
        Some(object) => Err(changed_since_review(&format!("{object} would go with it, and has appeared"))),
        None => Ok(()),
    }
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
        _ => Err(kind.clone()),
    }
}
