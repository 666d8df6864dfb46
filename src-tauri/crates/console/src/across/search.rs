//! Finds objects on several connections by name, label, image or address.

use std::sync::Arc;

use qd_kinds::registry;
use qd_model::kubeadmiral::{Federation, HEALTH_READS};
use qd_model::kubernetes::Pod;
use qd_model::{Column, ConnectionId, Count, Entry, Incomplete, Snapshot};
use serde::Serialize;
use specta::Type;

use super::follow::{Answers, ConnectionGap, Report, watch_all};
use crate::connection::{Connections, Session};
use crate::find::{FoundObject, keep_best, searched_kinds};
use crate::table::Search;
use crate::view::{ViewId, compute_on_change};
use crate::{Error, Result};

const MOST_SHOWN: usize = 200;

/// An object that a search has found.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct SearchMatch {
    pub connection: ConnectionId,
    pub object: FoundObject,
    /// Where the words were found, if not in its name: `Image: web:1.4`.
    pub place: Option<String>,
}

/// The best matches on several connections.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AcrossSearch {
    pub matches: Vec<SearchMatch>,
    pub total: Count,
    pub gaps: Vec<ConnectionGap>,
}

/// Lower is better: whether no field is the very text, whether the name lacks it, and the name's length, which puts a
/// workload before its pods.
type Rank = (bool, bool, usize);

/// One connection's best matches.
#[derive(Clone, PartialEq)]
struct Found {
    best: Vec<(Rank, FoundObject, Option<String>)>,
    total: usize,
    gaps: Vec<Incomplete>,
}

/// Follows the matches of words and label selectors on these connections.
pub fn watch(
    connections: &Arc<Connections>,
    ids: Vec<ConnectionId>,
    text: &str,
    sink: impl Fn(AcrossSearch) + Send + 'static,
) -> Result<ViewId> {
    let search = Search::parse(text).map_err(|cause| Error::invalid(cause.to_string()).with_source(cause))?;
    let asked = Arc::new((search, text.trim().to_owned()));
    let view = move |session: Arc<Session>, report: Report<Found>| {
        let (asked, lease) = (asked.clone(), session.store.lease(&[&searched_kinds()[..], HEALTH_READS].concat()));
        compute_on_change(vec![lease], move |own| find(&own[0], &asked.0, &asked.1), report)
    };
    Ok(watch_all(connections, ids, view, merge, sink))
}

fn merge(Answers { given, mut gaps }: Answers<Found>) -> AcrossSearch {
    given.iter().for_each(|answer| gaps.add_lists(answer, &answer.value.gaps));
    let mut all: Vec<_> = given.iter().flat_map(|it| it.value.best.iter().map(move |found| (it, found))).collect();
    all.sort_by_key(|&(_, (rank, object, _))| (*rank, &object.name, &object.kind_name));
    let matches = all.into_iter().take(MOST_SHOWN).map(|(answer, (_, object, place))| SearchMatch {
        connection: answer.connection.clone(),
        object: object.clone(),
        place: place.clone(),
    });
    let total = gaps.count(given.iter().map(|answer| answer.value.total).sum());
    AcrossSearch { matches: matches.collect(), total, gaps: gaps.0 }
}

fn find(snapshot: &Snapshot, search: &Search, text: &str) -> Found {
    let (searched, federation) = (searched_kinds(), Federation::new(snapshot));
    let kinds = snapshot.kinds().filter(|kind| searched.iter().any(|own| *kind == own));
    let columns: Vec<_> = kinds.map(|kind| (kind, registry::kind(kind).table_columns(None))).collect();
    let (mut found, mut gaps) = (Vec::new(), Vec::new());
    for (kind, columns) in &columns {
        for entry in snapshot.seen(kind).reporting(|gap| gaps.push(gap)).iter() {
            let ipv6 = ipv6_of(entry);
            let own = || fields(entry, columns, ipv6.as_deref());
            if !search.matches_in(entry, || own().map(|(_, text)| text)) {
                continue;
            }
            let (is_exact, place) = place_of(own, search, text);
            found.push(((!is_exact, place.is_some(), entry.meta.name.len()), entry, columns));
        }
    }
    let total = found.len();
    keep_best(&mut found, MOST_SHOWN, |&(rank, entry, _)| (rank, &entry.meta.name, &entry.kind, &entry.key));
    gaps.sort_by(|one, other| one.kind.cmp(&other.kind));
    let best = found.into_iter().map(|(rank, entry, columns)| {
        let ipv6 = ipv6_of(entry);
        let (_, place) = place_of(|| fields(entry, columns, ipv6.as_deref()), search, text);
        (rank, FoundObject::of(entry, &federation), place.map(|(title, own)| format!("{title}: {own}")))
    });
    Found { best: best.collect(), total, gaps }
}

const NAME: &str = "Name";

/// A title, and the text that is searched.
type Field<'a> = (&'a str, &'a str);

/// Whether a field is the very text, and the field in which the search finds the object, unless that is its name.
fn place_of<'a, F: Iterator<Item = Field<'a>>>(
    fields: impl Fn() -> F,
    search: &Search,
    text: &str,
) -> (bool, Option<Field<'a>>) {
    let exact = fields().find(|(_, own)| own.eq_ignore_ascii_case(text));
    let place = exact.or_else(|| fields().find(|(_, own)| search.is_in(own)));
    (exact.is_some(), place.filter(|(title, _)| *title != NAME))
}

fn ipv6_of(entry: &Entry) -> Option<String> {
    entry.summary::<Pod>()?.ipv6.as_ref().map(ToString::to_string)
}

/// The texts that are searched, each with its title. Addresses and hosts are among the table's cells.
fn fields<'a>(entry: &'a Entry, columns: &'a [Column], ipv6: Option<&'a str>) -> impl Iterator<Item = Field<'a>> {
    let running = entry.summary::<Pod>().into_iter().flat_map(|pod| pod.shape.images.iter().map(|image| &**image));
    let template = entry.workload().and_then(|workload| workload.template.as_deref()).map(|own| &own.pod.spec);
    let containers = template.into_iter().flat_map(|spec| spec.containers.iter().chain(&spec.init_containers));
    let images = running.chain(containers.map(|container| &*container.image));
    let cells = columns.iter().zip(&entry.row.cells).map(|(column, cell)| (column.title.as_str(), cell.words()));
    let labels = entry.meta.labels.iter().flat_map(|(key, value)| [(key, value), ("Label", key)]);
    std::iter::once((NAME, &*entry.meta.name))
        .chain(images.map(|image| ("Image", image)))
        .chain(ipv6.map(|address| ("IP", address)))
        .chain(cells)
        .chain(labels)
        .chain([("Namespace", &*entry.meta.namespace)])
}

#[cfg(test)]
mod tests {
    use qd_model::Object;
    use serde_json::json;

    use super::*;

    fn found(text: &str) -> Vec<String> {
        let spec = |image: &str| json!({"containers": [{"name": "app", "image": image}]});
        let pod = |name: &str, address: &str| {
            let metadata = json!({"name": name, "namespace": "shop", "labels": {"team": "payments"}});
            let status =
                json!({"podIP": address, "podIPs": [{"ip": address}, {"ip": format!("fd00::{}", name.len())}]});
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec("nginx:1.27"), "status": status})
        };
        let job = json!({"jobTemplate": {"spec": {"template": {"spec": spec("restic:0.17")}}}});
        let rules = json!({"rules": [{"host": "shop.example"}]});
        let documents = [
            pod("a", "10.0.0.12"),
            pod("web", "10.0.0.1"),
            json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "backup"}, "spec": job}),
            json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": "door"}, "spec": rules}),
        ];
        let snapshot = registry::snapshot(&documents.into_iter().filter_map(Object::from_document).collect::<Vec<_>>());
        let best = find(&snapshot, &Search::parse(text).unwrap(), text).best.into_iter();
        best.map(|(_, object, place)| format!("{} {}", object.name, place.unwrap_or_default()).trim().into()).collect()
    }

    #[test]
    fn objects_are_found_by_name_label_image_and_address() {
        assert_eq!(found("web"), ["web"]);
        assert_eq!(found("team=payments"), ["a", "web"]);
        assert_eq!(found("payments web"), ["web"]);
        assert_eq!(found("payments"), ["a team: payments", "web team: payments"]);
        assert_eq!(found("nginx"), ["a Image: nginx:1.27", "web Image: nginx:1.27"]);
        assert_eq!(found("restic"), ["backup Image: restic:0.17"]);
        assert_eq!(found("10.0.0.1"), ["web IP: 10.0.0.1", "a IP: 10.0.0.12"]);
        assert_eq!(found("fd00::3"), ["web IP: fd00::3"]);
        assert_eq!(found("shop.example"), ["door Hosts: shop.example"]);
    }
}
