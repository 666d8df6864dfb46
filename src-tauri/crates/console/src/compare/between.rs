//! Compares an object or a namespace between two connections. Both are only read, so either may be locked.

use futures::future::{join, try_join};
use futures::{StreamExt, stream};
use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::NAMESPACE;
use qd_model::{Key, KindId, Note, NoteLevel, changed_fields, is_dns_label};

use super::comparable::moved;
use super::comparison::{Comparison, End, MOST_OBJECTS};
use super::item::Item;
use super::side::Side;
use super::view::{Between, CompareRequest, Drift};
use crate::connection::Connections;
use crate::{Error, ErrorCode, Result};

const CONCURRENT_READS: usize = 8;

/// `progress` is told what is being done, and how many of how many steps of it are done.
pub(super) async fn compare(
    connections: &Connections,
    request: CompareRequest,
    between: &Between,
    progress: impl Fn(&str, usize, usize),
) -> Result<Comparison> {
    let [here, there] = namespaces(between)?;
    if request.source == request.target && here == there {
        return Err(Error::invalid("Both sides are the same. Choose another connection or another namespace."));
    }
    let (source, target) =
        try_join(Side::open(connections, &request.source, here), Side::open(connections, &request.target, there))
            .await?;
    progress("Listing the objects", 0, 1);
    let (mut names, mut gaps) = (Vec::new(), Vec::new());
    if let Some(kind) = &between.kind {
        names.push((kind.clone(), between.name.clone()));
    } else {
        let ((mut own, own_gaps), (others, other_gaps)) = join(source.names(), target.names()).await;
        own.extend(others);
        names.extend(own.into_iter().chain([(KindId::from(NAMESPACE), here.to_owned())]));
        gaps.extend(own_gaps.into_iter().chain(other_gaps));
    }
    if names.len() > MOST_OBJECTS {
        return Err(Error::invalid(format!("The namespaces hold more than {MOST_OBJECTS} objects.")));
    }

    let reads: Vec<_> = names.iter().map(|(kind, name)| compare_one([&source, &target], between, kind, name)).collect();
    let (mut reads, mut items) = (stream::iter(reads).buffer_unordered(CONCURRENT_READS).enumerate(), Vec::new());
    while let Some((done, item)) = reads.next().await {
        items.extend(item?);
        progress("Reading each object", done + 1, names.len());
    }
    if items.is_empty() {
        let what = between.kind.as_ref().map_or("such a namespace", |_| "this object");
        return Err(Error::not_found(format!("Neither {} nor {} has {what}.", source.name, target.name)));
    }
    items.sort_by_cached_key(|item| (item.drift, item.kind.clone(), item.name.clone()));
    let end = |side: &Side| End {
        connection: side.session.id.clone(),
        namespace: side.namespace.clone(),
        cluster: side.session.cluster(),
        is_files: !side.site.live,
    };
    Ok(Comparison {
        scope: scope(&source, &target, between),
        ends: Some([end(&source), end(&target)]),
        notes: gaps.into_iter().map(|gap| Note::new(NoteLevel::Unchecked, gap)).collect(),
        cluster: target.session.cluster(),
        site: target.site.clone(),
        is_editable: false,
        fingerprint: 0,
        request,
        items,
    })
}

/// The source's and the target's. Both are empty for a cluster-wide object.
fn namespaces(between: &Between) -> Result<[&str; 2]> {
    let (here, there) = (between.namespace.trim(), between.target_namespace.trim());
    if here.is_empty() {
        return between.kind.as_ref().map(|_| [""; 2]).ok_or_else(|| Error::invalid("Name the namespace to compare."));
    }
    let both = [here, if there.is_empty() { here } else { there }];
    match both.iter().find(|name| !is_dns_label(name)) {
        Some(name) => Err(Error::invalid(format!("`{name}` cannot be the name of a namespace."))),
        None => Ok(both),
    }
}

/// `None` if neither side has it. Fails only if a side cannot be asked at all.
async fn compare_one(sides: [&Side; 2], between: &Between, kind: &KindId, name: &str) -> Result<Option<Item>> {
    let is_home = between.kind.is_none() && *kind == NAMESPACE;
    let key = |side: &Side| if is_home { Key::named("", &side.namespace) } else { Key::named(&side.namespace, name) };
    let namespace = if is_home { "" } else { &sides[0].namespace };
    let mut item = Item::new(kind.clone(), namespace.to_owned(), name.to_owned(), Drift::Same);
    for (position, side) in sides.into_iter().enumerate() {
        let version = item.held[0].as_ref().and_then(|held| held.value.stated("apiVersion")).map(str::to_owned);
        item.held[position] = match side.read(kind, key(side), version.as_deref()).await {
            Ok(held) => held,
            Err(cause)
                if matches!(cause.code, ErrorCode::Unreachable | ErrorCode::SignIn | ErrorCode::OtherCluster) =>
            {
                return Err(Error::new(cause.code, format!("{} cannot be read. {cause}", side.name)));
            }
            Err(cause) => return Ok(Some(item.unknown(format!("In {}: {cause}", side.name)))),
        };
        if item.held[position].as_ref().is_some_and(|held| held.is_controlled) && *kind != NAMESPACE {
            let text = format!("In {}, a controller or the cluster itself made it, and may change it.", side.name);
            item.notes.push(Note::new(NoteLevel::Info, text));
        }
    }
    match &item.held {
        [None, None] => return Ok(None),
        [Some(_), None] => item.drift = Drift::Missing,
        [None, Some(_)] if is_home => item.drift = Drift::OnlyThere,
        [None, Some(_)] => (item.drift, item.namespace) = (Drift::OnlyThere, sides[1].namespace.clone()),
        [Some(own), Some(other)] => {
            let placed = |value: &serde_json::Value| moved(kind, value.clone(), &sides[1].namespace);
            let changed = changed_fields(&placed(&other.value), &placed(&own.value));
            if !changed.is_empty() {
                (item.drift, item.summary) = (Drift::Differs, FieldPath::listed(&changed));
            }
        }
    }
    Ok(Some(item))
}

/// Says what is left out.
fn scope(source: &Side, target: &Side, between: &Between) -> String {
    let is_one_cluster = source.session.cluster().zip(target.session.cluster()).is_some_and(|(a, b)| a.is_same(&b));
    let sentences = [
        (true, "Status, and what each cluster assigns, are not compared."),
        (between.kind.is_none(), "Nor are the objects that controllers make."),
        (source.site.live != target.site.live, "A default that the files leave out counts as a difference."),
        (is_one_cluster, "Both sides are in one cluster."),
    ];
    sentences.into_iter().filter_map(|(holds, text)| holds.then_some(text)).collect::<Vec<_>>().join(" ")
}
