//! Before any pod moves: counts the pods, and starts the daemons of new and relabelled nodes.

use std::rc::Rc;

use qd_model::kubernetes::Pod;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Simulation;
use crate::nodes::cluster::Cluster;
use crate::nodes::resident::is_up;
use crate::nodes::snapshot::{StoredPod, known};
use crate::nodes::what_if::controllers::is_daemon;
use crate::nodes::what_if::daemons::{self, Daemon};
use crate::nodes::what_if::displacement::has_changed;
use crate::nodes::what_if::record::{Cause, PodFate, Pods, Record};
use crate::nodes::what_if::scenario::Scenario;
use crate::nodes::workload::Workload;

impl<'s> Simulation<'s> {
    /// Counts every pod for its workload and its budgets. Returns the pods that the scenario touches, and the pending.
    pub(super) fn survey(
        &mut self,
        before: &Cluster<'s>,
        changed: &[Workload<'s>],
    ) -> (Vec<StoredPod<'s>>, Vec<StoredPod<'s>>) {
        let Scenario { drained, evicted, lost, added, .. } = &self.scenario;
        let differs = before.nodes.iter().filter(|old| {
            self.cluster.node_named(old.name).is_none_or(|new| has_changed(old, &self.cluster.nodes[new]))
        });
        let models = added.iter().map(|(_, like)| *like);
        let nodes: FxHashSet<_> =
            differs.map(|node| node.name).chain(models).chain(drained.union(lost).copied()).collect();
        let (mut touched, mut pending) = (Vec::new(), Vec::new());
        for stored @ (entry, pod) in
            known::<Pod>(before.snapshot).filter(|(it, pod)| !pod.finished && !it.meta.deleting)
        {
            let workload = self.controllers.workload_of(&entry.meta);
            self.budgets.count(&pod.shape, workload, is_up(stored));
            let Some(node) = pod.node.as_deref() else {
                pending.push(stored);
                continue;
            };
            workload.into_iter().for_each(|workload| self.availability.count(workload, is_up(stored)));
            if nodes.contains(node) || !evicted.is_empty() && evicted.contains(&entry.key) {
                touched.push(stored);
            }
        }
        let rescaled: FxHashMap<_, _> = changed.iter().filter_map(|it| Some((self.id_of(it)?, it.replicas))).collect();
        self.budgets.settle(|id| {
            let stored = self.controllers.get(id)?.workload()?.replicas;
            Some(rescaled.get(&id).map_or((stored, false), |replicas| (*replicas, *replicas != stored)))
        });
        (touched, pending)
    }

    /// Puts daemon pods on the added nodes, and on those that a DaemonSet selects only after the change.
    pub(super) fn start_daemons(&mut self, before: &Cluster<'s>, touched: &[StoredPod<'s>]) {
        let mut changed = self.cluster.nodes.iter().filter(|new| !self.scenario.lost.contains(new.name));
        if !changed.any(|new| before.node_named(new.name).is_none_or(|old| has_changed(&before.nodes[old], new))) {
            return;
        }
        let all = Daemon::all(before.snapshot, &mut self.controllers, &mut *self.admission);
        self.admission.take_notes();
        let mut on_node = FxHashMap::<_, Vec<_>>::default();
        for stored in touched.iter().filter(|(entry, _)| is_daemon(entry)) {
            on_node.entry(stored.1.node.as_deref()).or_default().push(*stored);
        }
        let daemons_on = |name: &'s str| on_node.get(&Some(name)).map_or(&[][..], Vec::as_slice);
        for (name, like) in &self.scenario.added {
            let Some(index) = self.cluster.node_named(name) else { continue };
            for pod in daemons::on_new_node(&self.cluster.nodes[index], daemons_on(like), &all) {
                if daemons::has_room(&self.cluster.nodes[index], pod) {
                    self.cluster.add(pod, index);
                }
            }
            let node = &self.cluster.nodes[index];
            self.daemon_loads.insert(index, (node.pods, node.requested.clone()));
        }
        for old in &before.nodes {
            let Some(index) = self.cluster.node_named(old.name) else { continue };
            if !has_changed(old, &self.cluster.nodes[index]) {
                continue;
            }
            for daemon in &all {
                let (node, runs) =
                    (&self.cluster.nodes[index], daemons_on(old.name).iter().any(|it| daemon.owns(it.0)));
                if runs || daemon.selects(old) || !daemon.selects(node) {
                    continue;
                }
                let (fate, to, reason) = match daemons::has_room(node, &daemon.pod) {
                    true => (PodFate::Starts, Some(index), format!("Its daemon set now selects {}.", old.name)),
                    false => {
                        (PodFate::Pending, None, format!("Its daemon set now selects {}, which is full.", old.name))
                    }
                };
                to.into_iter().for_each(|node| self.cluster.add(&daemon.pod, node));
                let pods = Pods::New { workload: Rc::new(daemon.entry.meta.clone()), count: 1 };
                self.records.push(Record { pods, fate, cause: Cause::NewNode, to, reason: reason.into() });
            }
        }
    }
}
