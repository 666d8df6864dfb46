//! The fleet's objects, indexed once for any number of previews.

use std::collections::HashMap;

use qd_model::kubeadmiral::{
    self as ka, Cluster, ClusterFederatedObject, ClusterPropagationPolicy, FederatedCluster, FederatedObject,
    FederatedSummary, FederatedTypeConfig, Federation, Placement, PolicySpec, PropagationPolicy, TypeConfig, Workload,
};
use qd_model::kubernetes::{CRON_JOB, DAEMON_SET, DEPLOYMENT, JOB, STATEFUL_SET};
use qd_model::{Incomplete, Model, Readable, Snapshot};

use super::{ErrorCode, SchedulingError};

/// The kinds that a preview reads.
pub const KINDS: &[&str] = &[
    ka::CLUSTER,
    ka::POLICY,
    ka::CLUSTER_POLICY,
    ka::PROFILE,
    ka::WEBHOOK,
    ka::TYPE_CONFIG,
    ka::OBJECT,
    ka::CLUSTER_OBJECT,
];

/// The kinds whose objects the list of workloads reads. It knows any other kind by its FederatedObjects.
pub const WORKLOAD_KINDS: &[&str] = &[DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB, CRON_JOB];

/// What a preview cannot learn from the snapshot.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Seconds since 1970.
    pub now: i64,
    /// The controller manager's `--enable-katalyst-support`.
    pub katalyst: bool,
    /// Whether KubeAdmiral's default type configs stand in for those that the snapshot lacks.
    pub default_types: bool,
}

type Named<'a, T> = HashMap<(&'a str, &'a str), &'a T>;

/// The member clusters, policies and records of one snapshot.
#[derive(Clone)]
pub struct Fleet<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) settings: Settings,
    /// The joined clusters, by name.
    pub(super) members: Vec<&'a Cluster>,
    /// By namespace and name; a cluster policy's namespace is empty.
    policies: Named<'a, Readable<PolicySpec>>,
    records: Named<'a, FederatedSummary>,
    pub(super) federation: Federation<'a>,
}

/// A workload with what KubeAdmiral knows about it.
#[derive(Clone)]
pub(super) struct Subject<'a> {
    pub workload: &'a Workload,
    pub config: &'a TypeConfig,
    /// Empty for a cluster-wide workload.
    pub namespace: &'a str,
    pub record: Option<&'a FederatedSummary>,
    pub current: Placement,
    /// The same with the counts after overrides.
    pub sent: Placement,
}

impl Subject<'_> {
    /// The replicas of a whole copy, for a kind that has any.
    pub fn whole(&self) -> Option<i64> {
        self.workload.own_replicas(self.config)
    }
}

impl<'a> Fleet<'a> {
    /// Why objects of these kinds may be missing, in one namespace or, for an empty name, in any.
    pub(super) fn gaps(&self, kinds: &[&str], namespace: &str) -> Vec<Incomplete> {
        let served = kinds.iter().filter(|kind| self.snapshot.serves(kind));
        served.filter_map(|kind| self.snapshot.list_covering(kind, namespace).err()).collect()
    }

    /// Indexes what has arrived of the kinds in [`KINDS`].
    pub fn new(snapshot: &'a Snapshot, settings: Settings) -> Self {
        let mut fleet = Self {
            snapshot,
            settings,
            members: Vec::new(),
            policies: index::<PropagationPolicy, ClusterPropagationPolicy>(snapshot),
            records: index::<FederatedObject, ClusterFederatedObject>(snapshot),
            federation: Federation::new(snapshot),
        };
        fleet.set_clusters(arrived(snapshot.seen_summaries::<FederatedCluster>()).map(|(_, cluster)| cluster));
        fleet
    }

    /// Of two clusters with one name, the first counts.
    pub(super) fn set_clusters(&mut self, clusters: impl Iterator<Item = &'a Cluster>) {
        self.members = clusters.filter(|cluster| cluster.joined).collect();
        self.members.sort_by_key(|cluster| &cluster.name);
        self.members.dedup_by_key(|cluster| &cluster.name);
    }

    pub(super) fn member(&self, name: &str) -> Option<&'a Cluster> {
        self.members.binary_search_by(|cluster| cluster.name.as_str().cmp(name)).ok().map(|index| self.members[index])
    }

    pub(super) fn subject(&self, workload: &'a Workload) -> Result<Subject<'a>, SchedulingError> {
        let mut gap = None;
        let given = self
            .snapshot
            .seen_summaries::<FederatedTypeConfig>()
            .map(|(_, config)| config)
            .reporting(|it| gap = Some(it));
        let defaults = if self.settings.default_types { TypeConfig::defaults() } else { &[] };
        let config = given.chain(defaults).find(|config| config.type_id == workload.type_id).ok_or_else(|| {
            let kind = &workload.type_id;
            let message = match gap {
                None => format!("KubeAdmiral has no FederatedTypeConfig for {kind}, so it ignores the kind."),
                Some(gap) => format!("Whether KubeAdmiral has a FederatedTypeConfig for {kind} is not known: {gap}."),
            };
            SchedulingError::new(ErrorCode::NoTypeConfig, message)
        })?;
        let namespace = if config.namespaced { &workload.namespace } else { "" };
        let record = self.record(workload, config, namespace);
        let current = record.map(|record| record.current(&config.replica_path)).unwrap_or_default();
        let sent = record.map(|record| record.sent(config.count_path())).unwrap_or_default();
        Ok(Subject { workload, config, namespace, record, current, sent })
    }

    fn record(&self, workload: &Workload, config: &TypeConfig, namespace: &str) -> Option<&'a FederatedSummary> {
        let name = format!("{}-{}", workload.name, config.name);
        if name.len() <= 253 && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-')) {
            return self.records.get(&(namespace, &*name)).copied();
        }
        // Any other name was rewritten and given a hash.
        let wraps =
            |record: &FederatedSummary| record.source.name == workload.name && record.source.kind == workload.kind;
        self.records.iter().find(|((own, _), record)| *own == namespace && wraps(record)).map(|(_, record)| *record)
    }

    /// `None` where the workload names no policy.
    pub(super) fn policy(&self, subject: &Subject<'a>) -> Result<Option<&'a PolicySpec>, SchedulingError> {
        let Some((kind, name)) = subject.workload.policy(subject.config.namespaced) else { return Ok(None) };
        let namespace = if kind == ka::POLICY { subject.namespace } else { "" };
        match self.policies.get(&(namespace, name)) {
            Some(Ok(policy)) => Ok(Some(policy)),
            Some(Err(why)) => {
                Err(SchedulingError::new(ErrorCode::InvalidPolicy, format!("Policy {name} cannot be read: {why}.")))
            }
            None if namespace.is_empty() => Err(SchedulingError::new(
                ErrorCode::PolicyNotFound,
                format!("There is no cluster policy named {name}."),
            )),
            None => Err(SchedulingError::new(
                ErrorCode::PolicyNotFound,
                format!("There is no policy named {name} in {namespace}."),
            )),
        }
    }
}

/// The objects of the fleet that are here.
#[expect(clippy::disallowed_methods, reason = "every decision and view warns of `Fleet::gaps`")]
pub(super) fn arrived<T>(seen: qd_model::Seen<T>) -> T {
    seen.so_far()
}

/// The summaries of a namespaced kind and of its cluster-wide counterpart.
fn index<N: Model, C: Model<Summary = N::Summary>>(snapshot: &Snapshot) -> Named<'_, N::Summary> {
    let all = arrived(snapshot.seen_summaries::<N>().chain(snapshot.seen_summaries::<C>()));
    all.map(|(entry, summary)| ((&*entry.meta.namespace, &*entry.meta.name), summary)).collect()
}
