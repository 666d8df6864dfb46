//! The workloads of a namespace, as sources of new pods.

use std::collections::HashSet;

use qd_model::kubernetes::{
    DAEMON_SET, DEPLOYMENT, ObjectMeta, POD, Pod, PodSummary, REPLICA_SET, REPLICATION_CONTROLLER, STATEFUL_SET,
    WorkloadSummary, WorkloadTemplate,
};
use qd_model::{Entry, Incomplete, Snapshot};

/// The workloads whose pods keep running.
pub(super) const STEADY_KINDS: &[&str] = &[DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, REPLICATION_CONTROLLER];

/// A stored workload that may make more pods.
#[derive(Clone, Copy)]
pub(super) struct Workload<'a> {
    pub entry: &'a Entry,
    pub summary: &'a WorkloadSummary,
    pub template: &'a WorkloadTemplate,
}

impl<'a> Workload<'a> {
    /// `None` also for one that is being deleted, and for one that only a fleet's member clusters run.
    pub fn of(entry: &'a Entry) -> Option<Self> {
        let summary = entry.workload().filter(|_| !entry.meta.deleting && entry.federated.is_none())?;
        Some(Self { entry, summary, template: summary.template.as_deref()? })
    }

    /// Those of these kinds in a namespace. A folder's patches and repeats of a workload are left out.
    pub fn all(snapshot: &'a Snapshot, kinds: &[&str], namespace: &str) -> Result<Vec<Self>, Incomplete> {
        let mut all = Vec::new();
        for kind in kinds {
            let own = snapshot.list_covering(kind, namespace)?.iter().filter(|it| *it.meta.namespace == *namespace);
            let mut names = HashSet::new();
            all.extend(
                own.filter_map(|it| Self::of(it)).filter(|it| it.is_whole() && names.insert(&it.entry.meta.name)),
            );
        }
        Ok(all)
    }

    fn is_whole(&self) -> bool {
        let containers = &self.template.pod.spec.containers;
        !containers.is_empty() && containers.iter().all(|container| !container.image.is_empty())
    }

    /// The pod that it would create next.
    pub fn pod(&self) -> Pod {
        let Pod { metadata, spec, .. } = self.template.pod.clone();
        let metadata = ObjectMeta { namespace: self.entry.meta.namespace.to_string(), uid: String::new(), ..metadata };
        Pod { metadata, spec, ..Pod::default() }
    }

    /// One of its unfinished pods, if the snapshot shows any.
    pub fn one_pod<'s>(&self, snapshot: &'s Snapshot) -> Option<&'s PodSummary> {
        let namespace = &self.entry.meta.namespace;
        let selector = self.summary.selector.as_ref().filter(|selector| !selector.is_empty())?;
        let pods = snapshot.list_covering(POD, namespace).ok()?.matching(namespace, selector);
        pods.into_iter().filter_map(Entry::summary::<Pod>).find(|pod| !pod.finished && pod.shape.quota.exists)
    }
}
