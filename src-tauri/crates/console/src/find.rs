//! Finding objects by name across kinds, for the command palette.

use qd_connect::{Extent, Query};
use qd_kinds::registry;
use qd_model::kubeadmiral::{Federation, HEALTH_READS};
use qd_model::kubernetes::{CONFIG_MAP, CRON_JOB, INGRESS, NAMESPACE, SECRET, SERVICE};
use qd_model::{ConnectionId, Entry, Health, Link, Seen, Snapshot};
use serde::Serialize;
use specta::Type;

use crate::Result;
use crate::connection::Connections;
use crate::table::Search;
use crate::view::ViewId;

const MAX_MATCHES: usize = 12;

/// An object that matches the palette's text.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FoundObject {
    pub link: Link,
    pub kind_name: String,
    pub name: String,
    pub namespace: String,
    pub health: Health,
    pub status: Option<String>,
}

impl FoundObject {
    pub(crate) fn of(entry: &Entry, federation: &Federation) -> Self {
        let in_fleet = federation.health_of(entry).map(|fleet| (fleet.health, Some(fleet.status)));
        let (health, status) = in_fleet.unwrap_or((entry.row.health, entry.row.status()));
        Self {
            link: Link { kind: entry.kind.clone(), key: entry.key.clone() },
            kind_name: entry.kind.name().to_owned(),
            name: entry.meta.name.to_string(),
            namespace: entry.meta.namespace.to_string(),
            health,
            status: status.map(str::to_owned),
        }
    }
}

/// The best matches for the palette's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct FoundObjects {
    pub objects: Vec<FoundObject>,
    /// Why there may be others.
    pub gap: Option<String>,
}

/// The kinds that people look for by name. Listing every served kind would burden the server.
pub(crate) fn searched_kinds() -> Vec<&'static str> {
    let prominent = registry::all().filter(|kind| kind.on_overview());
    prominent
        .map(|kind| kind.resource().id)
        .chain([CRON_JOB, SERVICE, INGRESS, CONFIG_MAP, SECRET, NAMESPACE])
        .collect()
}

/// Keeps the `most` items with the lowest ranks, in order, without sorting the rest.
pub(crate) fn keep_best<T, R: Ord>(items: &mut Vec<T>, most: usize, rank: impl Fn(&T) -> R) {
    if items.len() > most {
        items.select_nth_unstable_by_key(most, &rank);
        items.truncate(most);
    }
    items.sort_unstable_by_key(rank);
}

/// Shorter names first, which puts a workload before its pods.
fn find(snapshot: &Snapshot, search: &Search) -> FoundObjects {
    let mut gaps = Vec::new();
    let (searched, federation) = (searched_kinds(), Federation::new(snapshot));
    let kinds = snapshot.kinds().filter(|kind| searched.iter().any(|own| *kind == own));
    let lists = kinds.map(|kind| snapshot.seen(kind).map(move |entry| (kind, entry)));
    let all = lists.flat_map(|list| list.reporting(|gap| gaps.push(gap)));
    let mut found: Vec<_> = all.filter(|(_, entry)| search.matches(entry, &qd_model::Row::default())).collect();
    keep_best(&mut found, MAX_MATCHES, |&(kind, entry)| (entry.meta.name.len(), &entry.key, kind));
    let found = found.into_iter().map(|(_, entry)| FoundObject::of(entry, &federation));
    gaps.sort_by(|one, other| one.kind.cmp(&other.kind));
    FoundObjects { objects: found.collect(), gap: (!gaps.is_empty()).then(|| qd_model::Incomplete::sentence(&gaps)) }
}

/// Follows the best matches for the text typed in the palette.
pub async fn watch_objects(
    connections: &Connections,
    connection: &ConnectionId,
    text: &str,
    sink: impl Fn(FoundObjects) + Send + 'static,
) -> Result<ViewId> {
    let search = Search::parse(text).ok();
    let compute = move |snapshot: &Snapshot| search.as_ref().map(|search| find(snapshot, search)).unwrap_or_default();
    connections.watch(connection, &[&searched_kinds(), HEALTH_READS].concat(), compute, sink).await
}

/// The names that the namespace picker offers: the listed ones, or those that a confined user can read.
pub async fn watch_namespaces(
    connections: &Connections,
    connection: &ConnectionId,
    sink: impl Fn(Vec<String>) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(connection).await?;
    let status = session.status();
    let mut named = connections.profile(connection)?.namespaces;
    named.extend(status.default_namespace);
    // Saved files and other systems may use namespaces that no object declares.
    let undeclared = !session.can(qd_connect::Capability::DryRun);
    let users = status.kinds.iter().filter(|info| undeclared && info.namespaced).map(|info| &info.id);
    let users: Vec<_> = users.cloned().collect();
    let kinds = users.iter().map(Query::from).chain([Query::from(NAMESPACE)]);
    let queries: Vec<_> = kinds.map(|kind| kind.with_extent(Extent::Metadata)).collect();
    let compute = move |snapshot: &Snapshot| {
        let declared = snapshot.metadata(NAMESPACE).map(|meta| &*meta.name);
        let used = Seen::across(users.iter().map(|kind| snapshot.metadata(kind))).map(|meta| &*meta.namespace);
        #[expect(clippy::disallowed_methods, reason = "the picker takes any name, so a short list rules nothing out")]
        let seen = declared.chain(used).so_far();
        let names: std::collections::BTreeSet<_> = seen.chain(named.iter().map(String::as_str)).collect();
        names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect()
    };
    connections.watch(connection, &queries, compute, sink).await
}

#[cfg(test)]
mod tests {
    use qd_model::Availability;

    use super::*;

    #[test]
    fn the_best_are_kept_in_order() {
        for (most, expected) in [(2, &[1, 2][..]), (4, &[1, 2, 3, 4]), (9, &[1, 2, 3, 4])] {
            let mut items = vec![3, 1, 4, 2];
            keep_best(&mut items, most, |item| *item);
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn no_match_in_a_list_that_is_loading_is_no_answer() {
        let (search, whole) = (Search::parse("web").unwrap(), Snapshot::closed([]));
        assert_eq!(find(&whole, &search), FoundObjects::default());
        let loading = find(&whole.marked(SERVICE, Availability::Loading), &search);
        assert_eq!(loading.gap.as_deref(), Some("Services are still loading."));
    }
}
