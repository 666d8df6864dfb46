//! A host's part of the overview: its members, their capacity, and how its workloads are doing.

use std::collections::HashMap;

use qd_kinds::registry;
use qd_model::kubeadmiral::{Cluster, FederatedCluster, Federation, OBJECT, Resource};
use qd_model::{Cell, CellView, Count, Entry, Health, Incomplete, Link, Seen, Snapshot, show_bytes, show_cpu};
use qd_scheduler::fleet::WORKLOAD_KINDS;
use serde::Serialize;
use specta::Type;

use crate::table::{HealthCount, count_health};

const MOST_LISTED: usize = 6;

/// One member. The numbers of one that is not ready are out of date, and left out.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct MemberLoad {
    pub link: Link,
    pub name: String,
    pub status: CellView,
    pub nodes: Option<u32>,
    pub cpu: Option<CellView>,
    pub memory: Option<CellView>,
    /// How many of the picked namespaces' workloads are placed there.
    pub workloads: Count,
}

/// A federated workload that is not healthy.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UnsettledWorkload {
    pub link: Link,
    pub name: String,
    pub status: CellView,
    /// Unless "Needs attention" gives it.
    pub cause: Option<String>,
}

/// The fleet of a host.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetOverview {
    /// The worst first.
    pub members: Vec<MemberLoad>,
    /// Why there may be other members.
    pub gap: Option<String>,
    /// Requests against what is allocatable, over the members that are ready. `None` unless all members are known.
    pub cpu: Option<CellView>,
    pub memory: Option<CellView>,
    pub workloads: Count,
    /// Empty unless all workloads are known.
    pub health: Vec<HealthCount>,
    pub unsettled: Vec<UnsettledWorkload>,
    pub unlisted: u32,
}

impl FleetOverview {
    /// `namespaces` is empty for all.
    pub(super) fn new(snapshot: &Snapshot, federation: &Federation, namespaces: &[String]) -> Self {
        let all = [String::new()];
        let picked = if namespaces.is_empty() { &all[..] } else { namespaces };
        let lists = WORKLOAD_KINDS.iter().flat_map(|kind| {
            picked.iter().map(move |name| {
                snapshot.seen_covering(kind, name).filter(move |it| name.is_empty() || *it.meta.namespace == **name)
            })
        });
        let mut gap = None;
        let entries = Seen::across(lists).reporting(|it| gap = Some(it));
        let mut workloads: Vec<_> = entries.filter_map(|entry| Some((entry, federation.health_of(entry)?))).collect();
        workloads.sort_by_key(|(_, fleet)| fleet.health);
        let mut placed = HashMap::<&str, usize>::new();
        for member in workloads.iter().flat_map(|(_, fleet)| &fleet.members) {
            *placed.entry(&member.cluster).or_default() += 1;
        }
        let placement_gap = gap.clone().or_else(|| snapshot.seen(OBJECT).last_whole().err());

        let mut member_gap = None;
        let clusters = snapshot.seen_summaries::<FederatedCluster>().sorted_by_key(|(_, it)| it.health().0);
        let clusters = clusters.reporting(|it| member_gap = Some(it).filter(|it| !it.is_stale()));
        let member = |(entry, cluster): &(&Entry, &Cluster)| {
            let (health, word) = cluster.health();
            MemberLoad {
                link: link(entry),
                name: cluster.name.clone(),
                status: Cell::status(health, word).view(),
                nodes: cluster.nodes.filter(|_| cluster.ready).and_then(|nodes| nodes.try_into().ok()),
                cpu: usage([*cluster], Resource::Cpu),
                memory: usage([*cluster], Resource::Memory),
                workloads: Count::new(placed.get(&*cluster.name).copied().unwrap_or(0), placement_gap.as_ref()),
            }
        };
        let total = |resource| usage(clusters.iter().map(|(_, it)| *it), resource).filter(|_| member_gap.is_none());
        let unsettled: Vec<_> = workloads.iter().filter(|(_, fleet)| fleet.health < Health::Healthy).collect();
        let listed = unsettled.iter().take(MOST_LISTED).map(|(entry, fleet)| UnsettledWorkload {
            link: link(entry),
            name: entry.named_key().to_string(),
            status: fleet.cell().view(),
            cause: fleet
                .explanation()
                .filter(|_| fleet.problem().is_none() || !registry::kind(&entry.kind).on_overview()),
        });
        Self {
            members: clusters.iter().map(member).collect(),
            cpu: total(Resource::Cpu),
            memory: total(Resource::Memory),
            gap: member_gap.as_ref().map(|gap| Incomplete::sentence(std::slice::from_ref(gap))),
            workloads: Count::new(workloads.len(), gap.as_ref()),
            health: count_health(workloads.iter().filter(|_| gap.is_none()).map(|(_, fleet)| fleet.health)),
            unsettled: listed.collect(),
            unlisted: unsettled.len().saturating_sub(MOST_LISTED) as u32,
        }
    }
}

fn link(entry: &Entry) -> Link {
    Link { kind: entry.kind.clone(), key: entry.key.clone() }
}

/// A bar over those of the clusters that are ready and report the resource.
fn usage<'a>(clusters: impl IntoIterator<Item = &'a Cluster>, resource: Resource) -> Option<CellView> {
    let supplies = clusters.into_iter().filter(|cluster| cluster.ready).map(|cluster| cluster.supply(resource));
    let amounts = supplies.filter_map(|supply| Some((supply.allocatable?, supply.available.unwrap_or(0))));
    let (total, free) = amounts.reduce(|sum, own| (sum.0.saturating_add(own.0), sum.1.saturating_add(own.1)))?;
    let used = total.saturating_sub(free).max(0);
    let show = |amount: i64| if resource == Resource::Cpu { show_cpu(amount) } else { show_bytes(amount) };
    Some(Cell::bar(used, total, format!("{} / {}", show(used), show(total))).view())
}
