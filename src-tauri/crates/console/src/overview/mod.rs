//! The overview of a connection: health by kind, capacity, and what needs attention.

mod attention;
mod capacity;
mod certificates;
mod fleet;
mod kept;
mod survey;
mod tile;

use std::borrow::Cow;
use std::sync::Arc;

use qd_connect::{Capability, Extent, Query};

use qd_kinds::kubernetes::certificates::expiring;
use qd_kinds::registry;
use qd_model::kubeadmiral::{CLUSTER, Federation};
use qd_model::kubernetes::{EVENT, NODE, POD, REPLICA_SET};
use qd_model::{Availability, ConnectionId, Entry, Incomplete, Seen, Snapshot};
use qd_policy::impact::{NAMES_READ, Problems, problem_reads};
use qd_spec::AnyKind;
use serde::Serialize;
use specta::Type;

use crate::Result;
use crate::connection::{Connections, Session};
use crate::store::ListChanges;
use crate::table::{Table, count_health};
use crate::view::ViewId;
pub use attention::ProblemGroup;
use attention::groups;
pub use capacity::{Capacity, Gauge, NodeHeat};
use fleet::FleetOverview;
use kept::{Kept, KeptProblems, PodCensus};
use survey::Survey;
use tile::Tile;

const MAX_GROUPS: usize = 40;

/// The content of the overview page.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub tiles: Vec<Tile>,
    /// `None` where the connection has no nodes.
    pub capacity: Option<Known<Arc<Capacity>>>,
    /// `None` unless the connection is the host of a fleet.
    pub fleet: Option<FleetOverview>,
    pub groups: Vec<ProblemGroup>,
    pub group_count: u32,
    /// Whether `groups` are all there are.
    pub all_groups: Known<()>,
    /// Whether any of this is as it was last seen, before the connection was lost.
    pub stale: bool,
}

/// A result that needs whole lists, or why there is none.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Known<T> {
    Known { value: T },
    Loading { why: String },
    Unknown { why: String },
}

impl<T> Known<T> {
    fn lacking(gaps: &[Incomplete]) -> Self {
        let why = Incomplete::sentence(gaps);
        if gaps.iter().any(Incomplete::is_loading) { Self::Loading { why } } else { Self::Unknown { why } }
    }
}

fn overview_kinds() -> impl Iterator<Item = &'static dyn AnyKind> {
    registry::all().filter(|kind| kind.on_overview())
}

impl Overview {
    fn reads() -> Vec<&'static str> {
        overview_kinds().flat_map(|kind| Table::reads(kind.resource().id)).chain([EVENT, REPLICA_SET]).collect()
    }

    /// From this snapshot alone.
    #[cfg(test)]
    fn new(snapshot: &Snapshot, namespaces: &[String], survey: &Survey) -> Self {
        Self::updated(&mut Kept::default(), snapshot, &[], namespaces, survey)
    }

    /// `changes` lead to the snapshot from the one that `kept` was last used with. `namespaces` is empty for all;
    /// cluster-wide objects always count.
    fn updated(
        kept: &mut Kept,
        snapshot: &Snapshot,
        changes: &[ListChanges],
        namespaces: &[String],
        survey: &Survey,
    ) -> Self {
        let in_scope = |entry: &Entry| {
            namespaces.is_empty()
                || entry.meta.namespace.is_empty()
                || namespaces.iter().any(|name| **name == *entry.meta.namespace)
        };
        changes.iter().flat_map(ListChanges::iter).for_each(|(kind, changes)| kept.follow(kind, changes, in_scope));
        // The pods' tile reports the gap.
        let all_pods = snapshot.seen(POD).reporting(drop);
        let pods = &*kept.pods.get_or_insert_with(|| PodCensus::of(all_pods.iter().filter(|pod| in_scope(pod))));
        let gap_in = |kind: &str| match namespaces {
            [] => snapshot.list(kind).err(),
            _ => Seen::across(namespaces.iter().map(|name| snapshot.seen_covering(kind, name))).whole().err(),
        };
        let federation = Federation::new(snapshot);
        // The usual host has members in place of nodes and pods.
        let is_only_host = snapshot.serves(CLUSTER) && snapshot.seen(NODE).any(|_| true) == Ok(false);
        let always_shown: &[&str] = if is_only_host { &[CLUSTER] } else { &[POD, NODE] };
        let (mut tiles, mut unhealthy) = (Vec::new(), Vec::new());
        for definition in overview_kinds().filter(|kind| snapshot.serves(kind.resource().id)) {
            let kind = definition.resource().id;
            let mut gap = None;
            let entries = snapshot.seen(kind).reporting(|_| gap = gap_in(kind));
            let mut rows: Vec<_> = match kind {
                POD => pods.unhealthy.values().map(|pod| (&**pod, Cow::Borrowed(&pod.row))).collect(),
                // A node's joined row adds only its load.
                NODE => entries.iter().map(|node| (&**node, Cow::Borrowed(&node.row))).collect(),
                _ => definition.rows(entries, snapshot),
            };
            rows.retain(|(entry, _)| in_scope(entry));
            let counts =
                if kind == POD { pods.healths.listed() } else { count_health(rows.iter().map(|(_, row)| row.health)) };
            let is_unread = matches!(snapshot.availability(kind), Availability::Forbidden | Availability::Failed);
            if always_shown.contains(&kind) || is_unread || !counts.is_empty() {
                tiles.push(Tile::new(&definition.resource(), counts, gap));
            }
            unhealthy.extend(
                rows.into_iter().filter(|(_, row)| row.problem.is_some()).map(|(entry, row)| (&entry.kind, entry, row)),
            );
        }
        let problems = &*kept.problems.get_or_insert_with(|| {
            let mut problems = Problems::find(snapshot, survey.live, namespaces);
            // What a federated object refers to may exist in the members alone.
            problems.found.retain(|it| !federation.is_federated(&it.entry.kind, &it.entry.meta));
            KeptProblems::new(problems, snapshot)
        });
        let now = jiff::Timestamp::now().as_second();
        kept.groups.take_if(|(minute, ..)| *minute != now / 60);
        let (_, groups, group_count) = kept.groups.get_or_insert_with(|| {
            let expiring = expiring(snapshot, now).into_iter().filter(|problem| in_scope(problem.entry));
            let causes: Vec<_> = problems.found().chain(expiring).collect();
            let mut groups = groups(snapshot, survey.live, &unhealthy, &causes, in_scope);
            let count = groups.len() as u32;
            groups.truncate(MAX_GROUPS);
            (now / 60, groups, count)
        });
        let mut gaps: Vec<_> = Self::reads().into_iter().filter(|kind| snapshot.has(kind)).filter_map(gap_in).collect();
        // A kind that was not read belongs to a paired connection.
        for gap in problems.gaps.iter().chain(&survey.gaps).filter(|gap| gap.availability != Availability::Absent) {
            gaps.extend((!gaps.contains(gap)).then(|| gap.clone()));
        }
        let capacity = match kept.capacity.get_or_insert_with(|| Capacity::new(snapshot).map(Arc::new)).clone() {
            Ok(capacity) => (!capacity.nodes.is_empty()).then_some(Known::Known { value: capacity }),
            Err(gap) => snapshot.serves(NODE).then(|| Known::lacking(&[gap])),
        };
        Self {
            tiles,
            capacity,
            fleet: (is_only_host || snapshot.seen(CLUSTER).any(|_| true) == Ok(true))
                .then(|| FleetOverview::new(snapshot, &federation, namespaces)),
            groups: groups.clone(),
            group_count: *group_count,
            all_groups: if gaps.is_empty() { Known::Known { value: () } } else { Known::lacking(&gaps) },
            stale: snapshot.kinds().any(|kind| snapshot.availability(kind) == Availability::Stale),
        }
    }
}

/// Follows the overview of these namespaces, or of all if none is given.
pub async fn watch(
    connections: &Connections,
    connection: &ConnectionId,
    namespaces: Vec<String>,
    sink: impl Fn(Overview) + Send + 'static,
) -> Result<ViewId> {
    Ok(connections.start_view(connection, follow(connections.session(connection).await?, namespaces, sink)))
}

/// The work of [`watch`].
pub(crate) async fn follow(session: Arc<Session>, namespaces: Vec<String>, sink: impl Fn(Overview) + Send + 'static) {
    // Kinds that are read from a paired connection belong on that connection's overview.
    let reads = Overview::reads().into_iter().chain(problem_reads()).filter(|kind| session.partner_for(kind).is_none());
    let query = |kind| match kind == NAMES_READ && session.can(Capability::Live) {
        true => Query::from(kind).with_extent(Extent::Metadata),
        false => Query::from(kind),
    };
    let queries = reads.map(query).collect();
    let mut kept = Kept::default();
    let update = move |snapshot: &Snapshot, changes: &[ListChanges], survey: &Survey| {
        Overview::updated(&mut kept, snapshot, changes, &namespaces, survey)
    };
    survey::follow(session, queries, update, sink).await;
}

#[cfg(test)]
mod tests {
    use qd_model::{Count, Health, Object};
    use serde_json::json;

    use super::*;
    use crate::fleet::health_tests::Recorded;
    use crate::store::churn::{Churn, KINDS};

    #[tokio::test]
    async fn an_overview_that_follows_the_changes_equals_one_that_is_computed_afresh() {
        let mut reused = [0; 4];
        for seed in 0..6 {
            let mut churn = Churn::new(seed);
            let (mut lease, mut kept) = (churn.lease(KINDS.map(|(kind, _)| kind.into())), Kept::default());
            let (namespaces, mut survey) = (Vec::from_iter((seed % 3 == 0).then(|| "a".to_owned())), Survey::default());
            survey.live = seed > 0;
            for step in 0..300 {
                churn.step();
                let (snapshot, changes) = lease.take_changes();
                let mut left = kept.clone();
                changes.iter().for_each(|(kind, changes)| left.follow(kind, changes, |_| false));
                let parts =
                    [left.pods.is_some(), left.problems.is_some(), left.groups.is_some(), left.capacity.is_some()];
                reused.iter_mut().zip(parts).for_each(|(times, is_reused)| *times += u32::from(is_reused));

                let followed = Overview::updated(&mut kept, &snapshot, &[changes], &namespaces, &survey);
                assert_eq!(
                    followed,
                    Overview::new(&churn.snapshot(), &namespaces, &survey),
                    "seed {seed}, step {step}"
                );
            }
        }
        assert!(reused.iter().all(|times| *times > 100), "each part is kept at times: {reused:?}");
    }

    fn cluster(phases: &[&str]) -> Snapshot {
        let pod = |(number, phase): (usize, &&str)| {
            let metadata = json!({"namespace": "shop", "name": number.to_string()});
            let ready = json!([{"type": "Ready", "status": "True"}]);
            Object::named(POD.into(), json!({"metadata": metadata, "status": {"phase": phase, "conditions": ready}}))
        };
        let node = Object::named(NODE.into(), json!({"metadata": {"name": "n1"}}));
        registry::snapshot(&phases.iter().enumerate().map(pod).chain([node]).collect::<Vec<_>>())
    }

    fn pods(overview: &Overview) -> (Count, Health, &str) {
        let tile = overview.tiles.iter().find(|tile| tile.kind == POD).unwrap();
        (tile.total, tile.worst, &tile.status)
    }

    #[test]
    fn nothing_is_green_or_final_unless_the_pods_are_all_known() {
        let healthy = cluster(&["Running", "Running"]);
        let whole = Overview::new(&healthy, &[], &Survey::default());
        assert_eq!(pods(&whole), (Count::Exactly(2), Health::Healthy, "All healthy"));
        assert!(matches!((whole.all_groups, whole.capacity), (Known::Known { .. }, Some(Known::Known { .. }))));
        for (availability, total, status) in [
            (Availability::Loading, Count::AtLeast(2), "Loading"),
            (Availability::Partial, Count::AtLeast(2), "Some namespaces"),
            (Availability::Failed, Count::AtLeast(2), "Did not load"),
            (Availability::Forbidden, Count::AtLeast(2), "Not allowed"),
            (Availability::Stale, Count::Exactly(2), "As last seen"),
        ] {
            let overview = Overview::new(&healthy.marked(POD, availability), &[], &Survey::default());
            assert_eq!(pods(&overview), (total, Health::Neutral, status));
            assert!(!matches!(overview.all_groups, Known::Known { .. }));
            assert_eq!(matches!(overview.capacity, Some(Known::Known { .. })), overview.stale);
        }
    }

    #[test]
    fn a_host_shows_its_members_and_names_what_is_wrong_now() {
        let of = |situation| Overview::new(&Recorded::read(situation).snapshot(), &[], &Survey::default());
        let listed = |overview: &Overview| -> Vec<_> {
            overview.groups.iter().map(|group| format!("{} {}", group.name, group.problems[0].status)).collect()
        };
        let dead = of("dead-member-at-once");
        assert_eq!(listed(&dead), ["m2 Not ready", "api Degraded", "web Degraded"]);
        assert!(dead.tiles.iter().any(|tile| tile.kind == CLUSTER && tile.status == "1 failing"));
        assert!(dead.tiles.iter().all(|tile| tile.kind != POD && tile.kind != NODE));
        let members = dead.fleet.unwrap().members;
        let known: Vec<_> = members.iter().map(|it| (&*it.name, it.cpu.is_some(), it.workloads)).collect();
        assert_eq!(known, [("m2", false, Count::Exactly(2)), ("m1", true, Count::Exactly(2))]);
        assert!(listed(&of("failed-join")).contains(&"twice Join failed".to_owned()));

        // The events of an override that has since been mended are still there.
        let rolling = of("broken-image");
        assert_eq!(listed(&rolling), [""; 0]);
        assert!(rolling.fleet.unwrap().unsettled[0].cause.as_ref().unwrap().starts_with("m1: 2 of 4 replicas"));
    }

    #[test]
    fn trouble_shows_at_once_and_what_is_missing_is_named() {
        let loading = cluster(&["Running", "Failed"]).marked(POD, Availability::Loading);
        let overview = Overview::new(&loading.marked(EVENT, Availability::Forbidden), &[], &Survey::default());
        assert_eq!(pods(&overview), (Count::AtLeast(2), Health::Failing, "At least 1 failing"));
        let why = "Pods are still loading; you may not list events.".to_owned();
        assert_eq!(overview.all_groups, Known::Loading { why });
    }

    #[test]
    fn a_confined_user_gets_totals_for_the_namespaces_that_were_read() {
        let mut snapshot = cluster(&["Running", "Running"]).marked(POD, Availability::Partial);
        snapshot.set_namespaces(POD.into(), vec!["shop".into()]);
        assert_eq!(pods(&Overview::new(&snapshot, &["shop".into()], &Survey::default())).2, "All healthy");
        assert_eq!(
            pods(&Overview::new(&snapshot, &["shop".into(), "bank".into()], &Survey::default())).0,
            Count::AtLeast(2)
        );
    }
}
