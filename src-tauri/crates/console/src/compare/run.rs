//! Compares each document of a source with the cluster.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use futures::{StreamExt, stream};
use qd_connect::{Capability, Manifest};
use qd_model::{Key, KindId, Note, NoteLevel, Selector, catalog};
use qd_spec::plan::Site;
use qd_spec::schema::Schema;

use super::comparison::{Comparison, MOST_OBJECTS};
use super::extras::Search;
use super::item::Item;
use super::judge::judge;
use super::source::{fingerprint, obstacle, variable_in_name};
use super::view::{CompareRequest, Drift};
use crate::change::{SchemaCache, try_apply, with_definitions};
use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result};

const CONCURRENT_TRIALS: usize = 8;

/// `progress` is told what is being done, and how many of how many steps of it are done.
pub(super) async fn compare(
    connections: &Connections,
    request: CompareRequest,
    progress: impl Fn(&str, usize, usize),
) -> Result<Comparison> {
    let selector = request.selector.trim();
    let parsed = selector.parse::<Selector>();
    parsed.map_err(|cause| Error::invalid(format!("`{selector}` is not a label selector: {cause}")))?;
    let from = connections.session(&request.source).await?;
    let source = from.connection.manifests().await?;
    let session = connections.session(&request.target).await?;
    if !session.site().is_cluster() {
        return Err(Error::invalid("Files can be compared only with a Kubernetes cluster."));
    }
    session.connection.catch_up().await?;

    let asked = Some(request.namespace.trim().to_owned()).filter(|name| !name.is_empty());
    let documents = source.documents.iter().map(|document| (&document.kind, &document.body));
    let site = with_definitions(session.site(), documents, asked.or(source.namespace.clone()));
    let fingerprint = fingerprint(&source);
    let mut items: Vec<_> = source.documents.into_iter().map(|document| item_of(&site, document)).collect();
    let known: HashSet<_> = items.iter().map(|item| (item.kind.clone(), item.key())).collect();
    let is_within = |file: &Path| file.starts_with(&request.within);
    items.retain(|item| item.document.as_ref().is_some_and(|own| is_within(&own.file)));
    let mut gaps: Vec<_> = source
        .gaps
        .into_iter()
        .filter(|(path, _)| is_within(path) || Path::new(&request.within).starts_with(path))
        .map(|(_, text)| text)
        .collect();
    if items.len() > MOST_OBJECTS {
        let message = format!("The files hold more than {MOST_OBJECTS} objects. Compare one subfolder at a time.");
        return Err(Error::invalid(message));
    }
    if items.is_empty() {
        let cause = gaps.pop().unwrap_or_default();
        return Err(Error::invalid(format!("The files hold no object to compare. {cause}").trim_end()));
    }

    let search = Search::new(&site, &items, known, selector);
    let mut items = try_all(connections, &session, &site, items, &progress).await?;
    let (extras, unlisted) =
        search.run(&session, |done, total| progress("Looking for other objects", done, total)).await;
    // An object may be in a file that was not read, or in one whose object gets another name.
    let vague = items.iter().filter(|item| item.document.as_ref().and_then(variable_in_name).is_some());
    let vague: HashSet<_> = vague.map(|item| item.kind.clone()).collect();
    items.extend(extras.into_iter().map(|item| match gaps.is_empty() && !vague.contains(&item.kind) {
        true => item,
        false => item.unknown("No document has this name, but one that could not be compared may stand for it."),
    }));
    items.sort_by_cached_key(|item| (item.drift, item.namespace.clone(), item.kind.clone(), item.name.clone()));
    let notes = gaps.into_iter().map(|gap| Note::new(NoteLevel::Unchecked, gap)).chain(unlisted).collect();
    Ok(Comparison {
        scope: search.scope(),
        is_editable: !from.can(Capability::Rendered),
        cluster: session.cluster(),
        request: request.clone(),
        ends: None,
        fingerprint,
        site,
        items,
        notes,
    })
}

fn item_of(site: &Site, document: Manifest) -> Item {
    let (kind, value) = (&document.kind, &document.body.value);
    let item =
        Item::new(kind.clone(), site.namespace_of(kind, value), catalog::meta(kind, value).name.into(), Drift::Unknown);
    Item { document: Some(document), ..item }
}

async fn try_all(
    connections: &Connections,
    session: &Session,
    site: &Site,
    items: Vec<Item>,
    progress: &impl Fn(&str, usize, usize),
) -> Result<Vec<Item>> {
    let (total, schemas, mut copies) = (items.len(), SchemaCache::default(), HashMap::<(KindId, Key), usize>::new());
    for item in items.iter().filter(|item| item.document.as_ref().is_some_and(|own| own.obstacle.is_none())) {
        *copies.entry((item.kind.clone(), item.key())).or_default() += 1;
    }
    let trials: Vec<_> = (items.into_iter())
        .map(|item| {
            let copies = copies.get(&(item.kind.clone(), item.key())).copied().unwrap_or_default();
            try_one(connections, session, site, &schemas, item, copies)
        })
        .collect();
    let (mut trials, mut judged) = (stream::iter(trials).buffer_unordered(CONCURRENT_TRIALS), Vec::new());
    while let Some(item) = trials.next().await {
        judged.push(item?);
        progress("Asking the cluster about each object", judged.len(), total);
    }
    Ok(judged)
}

/// Fails only if the cluster cannot be asked at all.
async fn try_one(
    connections: &Connections,
    session: &Session,
    site: &Site,
    schemas: &SchemaCache,
    item: Item,
    copies: usize,
) -> Result<Item> {
    let Some(document) = &item.document else { return Ok(item) };
    let obstacle = match obstacle(document) {
        Some(obstacle) => Some(obstacle),
        None if item.name.is_empty() => Some("It has no name, so each apply creates another.".to_owned()),
        None if copies > 1 => {
            Some(format!("It is defined {copies} times. Compare one subfolder, or render one overlay."))
        }
        None if site.served(&item.kind).is_none() => {
            Some(format!("The cluster does not serve the kind {}.", item.kind))
        }
        None => None,
    };
    if let Some(obstacle) = obstacle {
        return Ok(item.unknown(obstacle));
    }
    let is_fatal =
        |cause: &Error| matches!(cause.code, ErrorCode::Unreachable | ErrorCode::SignIn | ErrorCode::OtherCluster);
    let trial = match try_apply(connections, session, site, &item.kind, &document.body).await {
        Ok(trial) => trial,
        Err(cause) if is_fatal(&cause) => return Err(cause),
        Err(cause) => return Ok(item.unknown(cause.message)),
    };
    let schema = match &trial {
        Some(trial) if trial.applied.is_err() => schemas.of(session, &item.kind, &trial.live).await,
        _ => None,
    };
    Ok(judge(item, trial, schema.as_deref().map(Schema::new)))
}
