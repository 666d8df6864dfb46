//! The pods that DaemonSets would start on new nodes, and on nodes that they newly select.

use std::sync::Arc;

use qd_model::kubernetes::{Admission, DAEMON_SET, Effect, PodShape, PodSummary, Toleration};
use qd_model::{Entry, Snapshot};

use super::controllers::{Controllers, is_daemon};
use crate::nodes::node::Node;
use crate::nodes::plugins::affinity_accepts;
use crate::nodes::snapshot::StoredPod;
use crate::nodes::workload::daemon_tolerations;

/// A DaemonSet, and the pod that it would create.
pub(super) struct Daemon<'s> {
    pub entry: &'s Entry,
    pub pod: PodSummary,
}

impl<'s> Daemon<'s> {
    /// Those of the snapshot whose pods admission accepts.
    pub fn all(snapshot: &'s Snapshot, controllers: &mut Controllers<'s>, admission: &mut dyn Admission) -> Vec<Self> {
        let daemon = |entry: &'s Arc<Entry>| {
            let mut pod = controllers.prepared(entry, admission)?.ok()?;
            let added = daemon_tolerations(entry.workload()?.template.as_ref()?.pod.spec.host_network);
            Arc::<PodShape>::make_mut(&mut pod.shape).tolerations.extend(added.filter_map(|it| Toleration::new(&it)));
            Some(Self { entry, pod })
        };
        snapshot.list(DAEMON_SET).into_iter().flatten().filter_map(daemon).collect()
    }

    /// Whether the controller would create a pod for this node.
    pub fn selects(&self, node: &Node) -> bool {
        let mut taints = node.summary.taints.iter().filter(|taint| taint.effect != Effect::PreferNoSchedule);
        self.pod.node.as_deref().is_none_or(|name| name == node.name)
            && affinity_accepts(&self.pod.shape, node)
            && taints.all(|taint| self.pod.shape.tolerates(taint))
    }

    /// Whether the pod is one of this DaemonSet's.
    pub fn owns(&self, pod: &Entry) -> bool {
        pod.meta.namespace == self.entry.meta.namespace
            && pod.meta.owner.as_ref().is_some_and(|it| it.kind == DAEMON_SET && it.name == self.entry.meta.name)
    }
}

/// The daemon and static pods of a new node. `on_model` are the pods on the node that it is a copy of. They are
/// preferred to templates, since they have whatever a webhook adds.
pub(super) fn on_new_node<'p>(node: &Node, on_model: &[StoredPod<'p>], daemons: &'p [Daemon]) -> Vec<&'p PodSummary> {
    let has_no_template = |pod: &Entry| is_daemon(pod) && !daemons.iter().any(|daemon| daemon.owns(pod));
    let copied = on_model.iter().filter(|(entry, _)| has_no_template(entry)).map(|(_, pod)| *pod);
    let created = daemons.iter().filter(|daemon| daemon.selects(node)).map(|daemon| {
        on_model.iter().find(|(entry, _)| daemon.owns(entry)).map_or(&daemon.pod, |(_, running)| running)
    });
    copied.chain(created).collect()
}

/// Whether the node has the resources and a free place for the pod.
pub(super) fn has_room(node: &Node, pod: &PodSummary) -> bool {
    node.pods < node.summary.max_pods && pod.requests.iter().all(|(resource, amount)| amount <= node.free(resource))
}
