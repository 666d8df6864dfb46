//! What is broken now, though no object's own status says so.

use qd_model::kubernetes::{
    AUTOSCALER, AnyObject, CLAIM, CONFIG_MAP, DAEMON_SET, GATEWAY, GATEWAY_CLASS, INGRESS, INGRESS_CLASS, NODE, POD,
    POD_KINDS, PRIORITY_CLASS, Pod, RESOURCE_QUOTA, ROUTES, RUNTIME_CLASS, ResourceQuota, SECRET, SERVICE,
    SERVICE_ACCOUNT, STORAGE_CLASS, VOLUME, WORKLOADS,
};
use qd_model::{Dependency, Entry, EntryChange, Health, Incomplete, Problem, Purpose, Snapshot, Stated};
use rustc_hash::FxHashSet;

use super::effects::Effect;
use super::graph::Graph;
use super::missing::{Resolution, absence, is_needed, resolve};
use super::services::{Backing, no_port};
use crate::admission::full_quota;

/// The kind among [`problem_reads`] that can be large, and whose names alone are enough.
pub const NAMES_READ: &str = CONFIG_MAP;

/// The kinds whose references are followed.
fn referrers() -> impl Iterator<Item = &'static str> {
    POD_KINDS.into_iter().chain([INGRESS, GATEWAY, AUTOSCALER, CLAIM]).chain(ROUTES)
}

/// The kinds that [`Problems::find`] reads. It also looks at every custom kind that its snapshot holds.
pub fn problem_reads() -> impl Iterator<Item = &'static str> {
    let classes = [PRIORITY_CLASS, RUNTIME_CLASS, STORAGE_CLASS, INGRESS_CLASS, GATEWAY_CLASS];
    referrers().chain([SERVICE, CONFIG_MAP, SECRET, SERVICE_ACCOUNT, VOLUME, RESOURCE_QUOTA]).chain(classes)
}

/// What some [`Problems`] rest on, which tells the changes that leave them as they are.
#[derive(Clone, Debug, Default)]
pub struct ProblemBasis {
    /// The namespaces in which the workloads' templates did not settle a question, so that the pods were read.
    pods_read: FxHashSet<Box<str>>,
}

impl ProblemBasis {
    /// False only if the same problems would be found after this change.
    pub fn is_touched_by(&self, EntryChange { old, new }: &EntryChange) -> bool {
        let was_read =
            |entry: &Entry| entry.kind != POD || runs_alone(entry) || self.pods_read.contains(&*entry.meta.namespace);
        let is_alike = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| differs_in_status_only(old, new));
        !is_alike && old.iter().chain(new).any(|entry| was_read(entry))
    }
}

/// Whether two versions of a pod, a workload or a node agree in all that is read of them here.
fn differs_in_status_only<'e>(old: &'e Entry, new: &'e Entry) -> bool {
    let read = |entry: &'e Entry| {
        let workload = entry.workload().map(|it| (it.replicas, it.has_ended, &it.pod_labels, &it.network));
        let pod = entry.summary::<Pod>().map(|it| (it.finished, &it.shape.network));
        (&entry.meta, &entry.dependencies, workload, pod)
    };
    (POD_KINDS.contains(&&*old.kind) || old.kind == NODE) && read(old) == read(new)
}

/// What needs attention, and the lists in which more may hide.
#[derive(Debug, Default)]
pub struct Problems<'a> {
    pub found: Vec<Problem<'a>>,
    pub gaps: Vec<Incomplete>,
    pub basis: ProblemBasis,
}

impl<'a> Problems<'a> {
    /// Services with no pods, missing references, full quotas, and custom resources that are not ready. `namespaces` is
    /// empty for all, and cluster-wide objects always count. Unless it is `live`, the snapshot may be a part of a
    /// cluster.
    pub fn find(snapshot: &'a Snapshot, live: bool, namespaces: &[String]) -> Self {
        let (graph, mut problems) = (Graph::new(snapshot, live), Self::default());
        let mut gap = None;
        let names = snapshot.metadata(NAMES_READ).reporting(|it| gap = Some(it));
        let names = Names { known: names.iter().map(|meta| (&*meta.namespace, &*meta.name)).collect(), gap };
        for kind in referrers() {
            for entry in problems.list(snapshot, kind, namespaces).filter(|entry| is_in_use(&graph, entry)) {
                problems.references(&graph, &names, entry);
            }
        }
        for service in problems.list(snapshot, SERVICE, namespaces) {
            let judged = problems.service(&graph, service);
            problems.note_gap(judged.err());
        }
        for quota in problems.list(snapshot, RESOURCE_QUOTA, namespaces) {
            if let Some(message) = quota.summary::<ResourceQuota>().and_then(full_quota) {
                problems.add(quota, "Full", message);
            }
        }
        let mut custom: Vec<_> = snapshot.kinds().filter(|kind| qd_model::catalog::find(kind).is_none()).collect();
        custom.sort();
        for kind in custom {
            for entry in problems.list(snapshot, kind, namespaces) {
                if let Some(Some(ready)) = entry.summary::<AnyObject>() {
                    let why =
                        ready.message.stated().or(ready.reason.stated()).unwrap_or("Its Ready condition is false.");
                    problems.add(entry, "Not ready", why.to_owned());
                }
            }
        }
        problems.basis = ProblemBasis { pods_read: graph.pods_read.take() };
        problems
    }

    /// What has arrived of a kind in these namespaces, less what is being deleted.
    fn list<'n>(
        &mut self,
        snapshot: &'a Snapshot,
        kind: &str,
        namespaces: &'n [String],
    ) -> impl Iterator<Item = &'a Entry> + use<'a, 'n> {
        let in_picked = || namespaces.iter().find_map(|name| snapshot.list_covering(kind, name).err());
        let entries = snapshot
            .seen(kind)
            .reporting(|gap| self.note_gap(if namespaces.is_empty() { Some(gap) } else { in_picked() }));
        let is_picked =
            |own: &str| namespaces.is_empty() || own.is_empty() || namespaces.iter().any(|name| name == own);
        entries.iter().map(|entry| &**entry).filter(move |it| is_picked(&it.meta.namespace) && !it.meta.deleting)
    }

    fn note_gap(&mut self, gap: Option<Incomplete>) {
        self.gaps.extend(gap.filter(|gap| !self.gaps.contains(gap)));
    }

    fn add(&mut self, entry: &'a Entry, status: &str, message: String) {
        self.found.push(Problem { entry, health: Health::Warning, status: status.to_owned(), message });
    }

    fn references(&mut self, graph: &Graph, names: &Names, entry: &'a Entry) {
        let (mut broken, mut worst) = (Vec::new(), None);
        // A StatefulSet has to name a Service, and many that need none name one that never existed.
        for dependency in entry.dependencies.iter().filter(|it| is_needed(it) && it.purpose != Purpose::PodNames) {
            let resolved = match graph.snapshot.has(&dependency.kind) {
                true => resolve(graph, entry, dependency),
                false if dependency.kind == NAMES_READ => names.resolve(entry, dependency),
                false => continue,
            };
            match resolved {
                Ok(Resolution::Broken(what)) if !broken.contains(&what) => {
                    broken.push(what);
                    worst = worst.into_iter().chain([Effect::of(dependency)]).min();
                }
                other => self.note_gap(other.err()),
            }
        }
        if let Some(effect) = worst {
            self.add(entry, "Missing reference", format!("{} {}", broken.join(" "), effect.missing));
        }
    }

    fn service(&mut self, graph: &Graph<'a>, service: &'a Entry) -> Result<(), Incomplete> {
        let Some(Backing { selector, sources, dead_ports }) = Backing::of(graph, None, service)? else { return Ok(()) };
        let (namespace, name) = (&*service.meta.namespace, &*service.meta.name);
        // In a folder, a workload of the same name shows that the pods were meant to come from the folder.
        let has_namesake = || WORKLOADS.iter().any(|kind| matches!(graph.find((kind, namespace, name)), Ok(Some(_))));
        if sources.is_empty() && (graph.would_hold(service, POD, namespace) || has_namesake()) {
            self.add(service, "No pods", format!("No pod has the labels `{selector}`, so nothing answers."));
        } else if let Some(port) = dead_ports.first() {
            self.add(service, "No target port", no_port(port));
        }
        Ok(())
    }
}

/// Whether its references matter now. Pods are judged by their workload's template, where they have one.
fn is_in_use(graph: &Graph, entry: &Entry) -> bool {
    if entry.kind == POD {
        return runs_alone(entry);
    }
    entry.workload().is_none_or(|workload| {
        (workload.replicas > 0 || entry.kind == DAEMON_SET)
            && !workload.has_ended
            && std::ptr::eq(graph.head(entry), entry)
    })
}

/// Whether a pod is unfinished, and no template stands for it.
fn runs_alone(pod: &Entry) -> bool {
    let owner = pod.meta.owner.as_ref().map(|owner| &*owner.kind);
    !owner.is_some_and(|kind| kind == NODE || WORKLOADS.contains(&kind))
        && pod.summary::<Pod>().is_none_or(|pod| !pod.finished)
}

/// The namespaces and names of a kind that was read as metadata only.
struct Names<'a> {
    known: FxHashSet<(&'a str, &'a str)>,
    gap: Option<Incomplete>,
}

impl Names<'_> {
    fn resolve(&self, referrer: &Entry, dependency: &Dependency) -> Result<Resolution, Incomplete> {
        if self.known.contains(&(&*referrer.meta.namespace, dependency.name().unwrap_or_default())) {
            return Ok(Resolution::Found);
        }
        self.gap.clone().map_or_else(|| Ok(Resolution::Broken(absence(referrer, dependency))), Err)
    }
}
