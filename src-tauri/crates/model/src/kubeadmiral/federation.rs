//! Which objects of a host run in its members, and how they are doing there. Every view asks here.

use std::collections::HashMap;

use super::annotations::{CLUSTER_OVERRIDE_LABEL, CLUSTER_POLICY_LABEL, OVERRIDE_LABEL, POLICY_LABEL};
use super::member_health::{CopyFacts, Judgement};
use super::{
    CLUSTER, CLUSTER_COLLECTED, CLUSTER_OBJECT, CLUSTER_OVERRIDE_POLICY, CLUSTER_POLICY, COLLECTED, Cluster,
    ClusterCollectedStatus, ClusterFederatedObject, CollectedStatus, FederatedCluster, FederatedObject,
    FederatedSummary, FleetHealth, GROUP, HELD_UP, MemberHealth, MemberReports, OBJECT, OVERRIDE_POLICY, POLICY,
    Replicas, Workload, held_up, names_policy, pod_spec_path,
};
use crate::{Action, Entry, Health, Incomplete, KindId, Meta, Snapshot};

/// The kinds that a [`Federation`] reads.
pub const HEALTH_READS: &[&str] = &[
    CLUSTER,
    OBJECT,
    CLUSTER_OBJECT,
    COLLECTED,
    CLUSTER_COLLECTED,
    POLICY,
    CLUSTER_POLICY,
    OVERRIDE_POLICY,
    CLUSTER_OVERRIDE_POLICY,
];

const REPLICAS: &str = "spec.replicas";

/// What a connection knows as the host of a fleet, indexed for any number of workloads.
#[derive(Clone)]
pub struct Federation<'a> {
    snapshot: &'a Snapshot,
    /// In the order of their names.
    clusters: Vec<&'a Cluster>,
    /// By the kind, the namespace and the name of the source object.
    records: HashMap<(&'a str, &'a str, &'a str), &'a FederatedSummary>,
    /// By the namespace and the name of the record.
    reports: HashMap<(&'a str, &'a str), &'a MemberReports>,
}

impl<'a> Federation<'a> {
    /// It is empty on a connection that is no host.
    #[expect(clippy::disallowed_methods, reason = "`gap` is asked before anything is called missing")]
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut clusters: Vec<_> = snapshot.seen_summaries::<FederatedCluster>().so_far().map(|(_, it)| it).collect();
        clusters.sort_by_key(|cluster| &cluster.name);
        let records =
            snapshot.seen_summaries::<FederatedObject>().chain(snapshot.seen_summaries::<ClusterFederatedObject>());
        let reports =
            snapshot.seen_summaries::<CollectedStatus>().chain(snapshot.seen_summaries::<ClusterCollectedStatus>());
        Self {
            snapshot,
            clusters,
            records: records
                .so_far()
                .map(|(entry, it)| ((&*it.source.kind, &*entry.meta.namespace, &*it.source.name), it))
                .collect(),
            reports: reports.so_far().map(|(entry, it)| ((&*entry.meta.namespace, &*entry.meta.name), it)).collect(),
        }
    }

    /// Whether the object is the fleet's to run, and not this connection's own nodes': it is on a host, and either
    /// names a propagation policy or has pods and a record.
    pub fn is_federated(&self, kind: &KindId, meta: &Meta) -> bool {
        let has_record = || self.record(kind, &meta.namespace, &meta.name).is_some();
        self.snapshot.serves(CLUSTER)
            && kind.group() != GROUP
            && (names_policy(&meta.labels) || (has_record() && pod_spec_path(kind).is_some()))
    }

    /// What an object offers here. A host keeps no revisions of a federated workload, so there is none to roll back to.
    pub fn actions_of(&self, entry: &Entry) -> Vec<Action> {
        let applies = |action: &Action| *action != Action::RollBack || !self.is_federated(&entry.kind, &entry.meta);
        entry.actions.iter().copied().filter(applies).collect()
    }

    /// `None` unless the object [is federated](Self::is_federated). A manifest that no server has seen has no health.
    pub fn health_of(&self, entry: &Entry) -> Option<FleetHealth<'a>> {
        let Entry { kind, meta, .. } = entry;
        if !self.is_federated(kind, meta) {
            return None;
        }
        let record = self.record(kind, &meta.namespace, &meta.name);
        let workload = entry.federated.as_deref();
        (record.is_some() || !meta.uid.is_empty()).then(|| self.judge(&meta.namespace, workload, record))
    }

    /// The health of a workload that names a policy. `namespace` is empty for a cluster-wide one.
    pub fn health_in(&self, namespace: &str, workload: &Workload) -> FleetHealth<'a> {
        self.judge(namespace, Some(workload), self.record(&workload.kind, namespace, &workload.name))
    }

    fn cluster(&self, name: &str) -> Option<&'a Cluster> {
        let position = self.clusters.partition_point(|cluster| *cluster.name < *name);
        self.clusters.get(position).copied().filter(|cluster| cluster.name == name)
    }

    fn record(&self, kind: &str, namespace: &str, name: &str) -> Option<&'a FederatedSummary> {
        self.records.get(&(kind, namespace, name)).copied()
    }

    /// Why objects of a kind may be missing. The window itself says when a connection is out of date.
    fn gap(&self, kind: &str, namespace: &str) -> Option<Incomplete> {
        self.snapshot.seen_covering(kind, namespace).last_whole().err()
    }

    /// `workload` is `None` if it names no policy.
    fn judge(
        &self,
        namespace: &str,
        workload: Option<&Workload>,
        record: Option<&'a FederatedSummary>,
    ) -> FleetHealth<'a> {
        let Some(record) = record else {
            let judgement = match self.gap(if namespace.is_empty() { CLUSTER_OBJECT } else { OBJECT }, namespace) {
                Some(gap) => unknown("Where it runs", &gap),
                None => (Health::Working, "Not scheduled yet", Some("KubeAdmiral has no record of it".to_owned())),
            };
            return FleetHealth::new(judgement, Vec::new());
        };
        let is_sent = !record.pending && record.is_synced() && is_recorded(workload, &record.source);
        let members = self.members(namespace, record, is_sent);
        if let Some(judgement) = self.obstacle(namespace, record, is_sent) {
            return FleetHealth::new(judgement, members);
        }
        let all = FleetHealth::of_members(members);
        let doubt = match all.health {
            _ if all.members.is_empty() => Some(unplaced(record, is_sent)),
            Health::Healthy => shortfall(record)
                .or_else(|| self.gap(CLUSTER, "").map(|gap| unknown("Whether its members are ready", &gap))),
            _ => None,
        };
        match doubt {
            Some(judgement) => FleetHealth::new(judgement, all.members),
            None => all,
        }
    }

    /// What keeps changes from every member.
    fn obstacle(&self, namespace: &str, record: &FederatedSummary, is_sent: bool) -> Option<Judgement> {
        let missing_policy = || {
            let (kind, name) = record.source.policy(!namespace.is_empty()).filter(|_| !is_sent)?;
            let is_missing = self.snapshot.lacks(kind, if kind == POLICY { namespace } else { "" }, name);
            is_missing.then(|| format!("Its propagation policy {name} does not exist, so no change is sent"))
        };
        if let Some(cause) = held_up(self.snapshot, record, namespace).or_else(missing_policy) {
            return Some((Health::Failing, HELD_UP, Some(cause)));
        }
        if let Some(why) = &record.unreadable {
            return Some((Health::Failing, "Unreadable", Some(format!("Its record cannot be read: {why}"))));
        }
        if record.source.overrides.dry_run && record.status.clusters.is_empty() {
            return Some((Health::Neutral, "Dry run", Some("It is scheduled, but sent to no member".to_owned())));
        }
        let failure = record.status.conditions.iter().find(|it| it.r#type == "Propagated" && it.status == "False");
        let reason = &failure.filter(|it| is_sent && !["", "CheckClusters"].contains(&&*it.reason))?.reason;
        Some((Health::Failing, "Not delivered", Some(format!("KubeAdmiral reports {reason}"))))
    }

    fn members(&self, namespace: &str, record: &'a FederatedSummary, is_sent: bool) -> Vec<MemberHealth<'a>> {
        let mut placement = record.sent(REPLICAS);
        for cluster in record.placed_by_others() {
            placement.entry(cluster.to_owned()).or_default();
        }
        let unsettled = record.status.clusters.iter().filter(|sync| sync.health() != Health::Healthy);
        let mut names: Vec<_> = placement.keys().chain(unsettled.map(|sync| &sync.cluster)).collect();
        names.sort();
        names.dedup();
        let reports = self.reports.get(&(namespace, &*record.name)).copied();
        let cluster_gap = self.gap(CLUSTER, "");
        let report_gap = self.gap(if namespace.is_empty() { CLUSTER_COLLECTED } else { COLLECTED }, namespace);
        let judge = |name: &String| {
            let facts = CopyFacts {
                name,
                record,
                cluster: or_gap(self.cluster(name), &cluster_gap),
                report: or_gap(reports, &report_gap).map(|reports| reports?.get(name)),
                is_placed: placement.contains_key(name),
                replicas: placement.get(name).copied().flatten().or(own_replicas(record)),
                is_sent,
            };
            facts.health()
        };
        names.into_iter().map(judge).collect()
    }
}

/// What was found. Only a whole list shows that there is nothing.
fn or_gap<T>(found: Option<T>, gap: &Option<Incomplete>) -> Result<Option<T>, &Incomplete> {
    gap.as_ref().filter(|_| found.is_none()).map_or(Ok(found), Err)
}

/// Whether the record was made from the workload as it is now. A change of labels starts no new generation.
fn is_recorded(workload: Option<&Workload>, source: &Workload) -> bool {
    let Some(workload) = workload else { return !names_policy(&source.labels) };
    let labels = [POLICY_LABEL, CLUSTER_POLICY_LABEL, OVERRIDE_LABEL, CLUSTER_OVERRIDE_LABEL];
    workload.generation.zip(source.generation).is_none_or(|(own, recorded)| own <= recorded)
        && labels.iter().all(|label| workload.labels.get(label) == source.labels.get(label))
}

fn own_replicas(record: &FederatedSummary) -> Option<i64> {
    if let Replicas::Count(count) = record.source.replicas(REPLICAS) { Some(count) } else { None }
}

fn unplaced(record: &FederatedSummary, is_sent: bool) -> Judgement {
    let (health, status, cause) = match () {
        () if !is_sent => (Health::Working, "Not scheduled yet", "KubeAdmiral has not dealt with the latest change"),
        () if !names_policy(&record.source.labels) => {
            (Health::Neutral, "Not placed", "It names no propagation policy, so it runs in no member")
        }
        () if own_replicas(record) == Some(0) => (Health::Neutral, "Scaled to zero", "It runs in no member"),
        () => (Health::Failing, "Not placed", "KubeAdmiral found no member for it, so it runs nowhere"),
    };
    (health, status, Some(cause.to_owned()))
}

/// KubeAdmiral drops the replicas that no member may take, and reports no error.
fn shortfall(record: &FederatedSummary) -> Option<Judgement> {
    let counts: Option<Vec<i64>> = record.current(REPLICAS).into_values().collect();
    let placed = counts.filter(|counts| !counts.is_empty())?.into_iter().fold(0, i64::saturating_add);
    let asked = own_replicas(record).filter(|asked| placed < *asked)?;
    Some((Health::Warning, "Partly placed", Some(format!("Only {placed} of its {asked} replicas are placed"))))
}

fn unknown(what: &str, gap: &Incomplete) -> Judgement {
    match gap.is_loading() {
        true => (Health::Working, "Checking", None),
        false => (Health::Neutral, "Not known", Some(format!("{what} is not known: {gap}"))),
    }
}
