//! Simulates applying a workload: its controller creates and stops pods, and each new one is admitted and scheduled.

use std::collections::HashSet;
use std::iter::Peekable;
use std::sync::Arc;
use std::{mem, ptr};

use qd_model::Entry;
use qd_model::kubernetes::{Admission, DAEMON_SET, POD, PodSummary, Refusal};

use super::cluster::Cluster;
use super::decision::Decision;
use super::manifest::RollingUpdateLimits;
use super::outcome::Outcome;
use super::placer::{Eviction, Placed, Placer};
use super::reason::Reason;
use super::resident::NewPod;
use super::snapshot::StoredPod;
use super::workload::Workload;
use super::{NodeRanking, eviction_notes, notes, victims};

/// Applies the workload to `cluster`, and reports what happens to its pods. Without nodes, only admission is asked.
pub(super) fn simulate<'a>(
    cluster: &mut Cluster,
    workload: &Workload<'a>,
    admission: &mut dyn Admission,
) -> Outcome<'a> {
    let mut workload = workload.clone();
    let invalid = workload.prepare(admission).err();
    let admission_notes = admission.take_notes();
    // The pods that wait now are placed with the new ones, and so must not be counted twice.
    for (_, pod) in &workload.waiting {
        cluster.end_nomination(pod);
        if !workload.is_admitted {
            admission.release(pod);
        }
    }
    let mut rollout = Rollout {
        cluster,
        admission,
        workload: &workload,
        invalid,
        placer: Placer::default(),
        old: Vec::new(),
        evicted: Vec::new(),
        outcome: Outcome::default(),
    };
    if workload.object.kind == DAEMON_SET {
        rollout.place_daemon_pods();
    } else {
        rollout.place_replicas();
    }
    let Rollout { mut outcome, invalid, evicted, placer, .. } = rollout;
    if !evicted.is_empty() {
        let stopped: HashSet<_> = outcome.stopped.iter().map(|(entry, _)| ptr::from_ref(*entry)).collect();
        outcome.preemption = victims::follow(cluster, admission, evicted, |it| !stopped.contains(&ptr::from_ref(it)));
        outcome.notes.splice(..0, eviction_notes::all(cluster.snapshot, &outcome.preemption, placer.chance));
        // What admission says of the victims' templates is not about this workload.
        admission.take_notes();
    }
    outcome.notes.extend((outcome.untried > 0).then(|| notes::for_untried(outcome.started.len(), outcome.untried)));
    outcome.notes.extend(invalid.filter(|_| outcome.refused == 0).as_ref().map(notes::for_later_refusal));
    outcome.notes.extend(admission_notes);
    outcome
}

struct Rollout<'r, 's, 'a> {
    cluster: &'r mut Cluster<'s>,
    admission: &'r mut dyn Admission,
    workload: &'r Workload<'a>,
    /// Why no pod of the template can be created, whatever the quotas.
    invalid: Option<Refusal>,
    placer: Placer,
    /// The pods that are still to be replaced, the next one last.
    old: Vec<StoredPod<'a>>,
    evicted: Vec<Eviction<'s>>,
    outcome: Outcome<'a>,
}

/// How far the new pods of a rollout have come.
struct Progress<I: Iterator> {
    ordinals: Peekable<I>,
    /// The pods that stay as they are.
    kept: i64,
    created: i64,
    placed: i64,
    /// Pending pods of a parallel StatefulSet, which do not hold up those after them.
    passed_over: i64,
    /// The latest pod, which stands for the next one too unless each has claims of its own.
    latest: Option<Arc<NewPod>>,
    /// The first pod that is still pending, and how many were tried before it.
    stuck: Option<(Arc<NewPod>, i64)>,
}

impl<'s, 'a> Rollout<'_, 's, 'a> {
    fn place_replicas(&mut self) {
        let (workload, wanted) = (self.workload, self.workload.replicas);
        let (old, ordinals) = workload.pods_to_stop_and_start();
        let kept = (workload.running.len() - old.len()) as i64;
        let limits = workload.manifest.rolling_update.filter(|_| workload.replaces_pods);
        let at_once = if limits.is_some() { workload.surplus(&old) } else { old.len() };
        (self.outcome.wanted, self.old) = (wanted, old);
        self.stop_old(at_once);

        let RollingUpdateLimits { surge, unavailable } = limits.unwrap_or_default();
        let ordinals = ordinals.peekable();
        let mut progress =
            Progress { ordinals, kept, created: 0, placed: 0, passed_over: 0, latest: None, stuck: None };
        let mut slowed = None;
        while !self.placer.is_exhausted() {
            let old = self.old.len() as i64;
            let allowed = wanted.min(wanted + surge - old) - kept;
            self.start_pods(&mut progress, allowed);
            let spare =
                (self.old.len() as i64 + progress.placed - (wanted - unavailable)).clamp(0, self.old.len() as i64);
            if spare == 0 && old == self.old.len() as i64 {
                break;
            }
            if progress.placed == 0 && allowed > 0 && surge > 0 {
                slowed = Some(notes::for_no_surge(self.outcome.refusal.as_ref(), unavailable));
            }
            self.stop_old(spare as usize);
        }
        self.finish(&mut progress);
        if progress.placed == wanted - kept {
            self.outcome.notes.splice(..0, slowed);
        }
    }

    /// Creates pods until there are `allowed` new ones or one is refused, and places them until one finds no node.
    fn start_pods(&mut self, progress: &mut Progress<impl Iterator<Item = i64>>, allowed: i64) {
        let (workload, nodes) = (self.workload, self.cluster.nodes.len() as i64);
        self.outcome.refusal = None;
        progress.stuck.take_if(|_| progress.passed_over == 0);
        let mut may_fill = true;
        while progress.placed + progress.passed_over < allowed && !self.placer.is_exhausted() {
            let tried = progress.placed + progress.passed_over;
            let Some(&ordinal) = progress.ordinals.peek() else { return };
            progress.latest.take_if(|pod| !pod.incoming.new_claims.is_empty());
            let pod = progress.latest.get_or_insert_with(|| workload.new_pod(ordinal)).clone();
            let batch = if workload.is_ordered() && nodes > 0 { tried + 1 } else { allowed };
            if progress.created < batch && self.outcome.refusal.is_none() {
                progress.created += self.create(&pod.incoming.pod, batch - progress.created);
            }
            if nodes == 0 {
                progress.placed = progress.created;
                return;
            }
            if tried == progress.created {
                return;
            }
            if tried == 0 {
                self.explain_first(subject(workload, progress.kept), &pod);
            }
            if mem::take(&mut may_fill) && progress.created - tried > nodes {
                let hosts = self.placer.fill(self.cluster, &pod, progress.created - tried);
                progress.placed += hosts.len() as i64;
                self.outcome.started.extend(hosts.into_iter().zip(&mut progress.ordinals).map(|(node, it)| (it, node)));
                continue;
            }
            if let Some(placed) = self.placer.place(self.cluster, &pod) {
                self.record(ordinal, placed);
                progress.placed += 1;
            } else {
                progress.stuck.get_or_insert((pod.clone(), tried));
                if workload.is_ordered() || !workload.has_own_claims(&pod.incoming, &self.cluster.storage) {
                    return;
                }
                progress.passed_over += 1;
            }
            progress.ordinals.next();
        }
    }

    /// Counts the pods that do not run in the end.
    fn finish(&mut self, progress: &mut Progress<impl Iterator<Item = i64>>) {
        let (workload, outcome) = (self.workload, &mut self.outcome);
        let Progress { kept, created, placed, .. } = *progress;
        let uncreated = outcome.wanted - kept - created;
        outcome.refused = if outcome.refusal.is_some() { uncreated } else { 0 };
        if self.placer.is_exhausted() && progress.stuck.is_none() {
            outcome.untried = outcome.wanted - kept - placed - outcome.refused;
        } else {
            outcome.not_replaced = self.old.len() as i64;
            // An ordered StatefulSet creates no more pods while one waits, so the rest wait with it.
            let held_up = if self.old.is_empty() { uncreated - outcome.refused } else { 0 };
            outcome.pending = created - placed + held_up;
        }
        if let Some((pod, tried @ 1..)) = &progress.stuck {
            let decision = Decision::new(self.cluster, &pod.incoming);
            outcome.stuck = Some(NodeRanking::new(subject(workload, kept + tried), &decision));
        }
        outcome
            .notes
            .extend(progress.stuck.as_ref().and_then(|(pod, _)| notes::for_no_eviction(self.cluster, &pod.incoming)));
        if created == 0 || self.cluster.nodes.is_empty() {
            let ordinal = progress.ordinals.next();
            let subject = ordinal.map_or_else(|| "One more pod".to_owned(), |_| subject(workload, kept));
            self.explain_first(subject, &workload.new_pod(ordinal.unwrap_or(workload.replicas)));
        }
    }

    fn explain_first(&mut self, subject: String, pod: &NewPod) {
        let decision = Decision::new(self.cluster, &pod.incoming);
        self.outcome.first = NodeRanking::new(subject, &decision);
        self.outcome.notes = notes::for_pod(&decision, self.workload.pod_spec());
    }

    fn place_daemon_pods(&mut self) {
        let (workload, pod) = (self.workload, self.workload.new_pod(0));
        let is_wanted = self.explain_daemon_pod(&pod);
        let mut current = vec![None; is_wanted.len()];
        for &stored in &workload.running {
            let node = self.cluster.node_of(stored.1).filter(|node| is_wanted[*node] || !workload.replaces_pods);
            match node.filter(|node| current[*node].is_none()) {
                Some(node) => current[node] = Some(stored),
                None => self.stop(stored),
            }
        }
        let limits = workload.manifest.rolling_update;
        let surges = limits.is_some_and(|limits| limits.surge > 0);
        // The rollout stalls once this many replacements have failed.
        let mut tolerance = limits.map_or(i64::MAX, |it| if surges { it.surge } else { it.unavailable });
        for (node, old) in current.into_iter().enumerate().filter(|(node, old)| is_wanted[*node] || old.is_some()) {
            self.outcome.wanted += 1;
            if old.is_some() && (!workload.replaces_pods || tolerance == 0) {
                self.outcome.not_replaced += i64::from(workload.replaces_pods);
                continue;
            }
            self.old.extend(old);
            self.stop_old(if surges { 0 } else { self.old.len() });
            let runs = self.start_daemon_pod(&pod, node);
            self.stop_old(if runs { self.old.len() } else { 0 });
            self.outcome.not_replaced += mem::take(&mut self.old).len() as i64;
            tolerance -= i64::from(old.is_some() && !runs);
        }
    }

    /// Ranks the nodes as they would be without the DaemonSet's pods. Returns for each whether it should have one.
    fn explain_daemon_pod(&mut self, pod: &NewPod) -> Vec<bool> {
        let own: Vec<_> = self.workload.running.iter().filter_map(|(_, pod)| self.cluster.take_stored(pod)).collect();
        let mut decision = Decision::new(self.cluster, &pod.incoming);
        decision.scores.clear();
        self.outcome.first = NodeRanking::new("Each node's pod".to_owned(), &decision);
        self.outcome.notes = notes::for_pod(&decision, self.workload.pod_spec());
        let is_wanted = decision.verdicts.iter().map(|it| !it.reasons.iter().any(excludes_daemon_pod)).collect();
        own.into_iter().for_each(|(resident, node)| self.cluster.put(resident, node));
        is_wanted
    }

    /// True if the pod runs.
    fn start_daemon_pod(&mut self, pod: &Arc<NewPod>, node: usize) -> bool {
        if self.create(&pod.incoming.pod, 1) == 0 {
            self.outcome.refused += 1;
            return false;
        }
        let placed = self.placer.place_on(self.cluster, pod, node);
        self.outcome.pending += i64::from(placed.is_none());
        placed.map(|placed| self.record(self.outcome.started.len() as i64, placed)).is_some()
    }

    /// Asks admission for more pods, and records a refusal. Returns how many were created.
    fn create(&mut self, pod: &PodSummary, count: i64) -> i64 {
        let (created, refusal) = match &self.invalid {
            _ if self.workload.is_admitted => (count, None),
            Some(refusal) => (0, Some(refusal.clone())),
            None => self.admission.charge_many(pod, count),
        };
        self.outcome.refusal = refusal.or(self.outcome.refusal.take());
        created
    }

    fn record(&mut self, ordinal: i64, Placed { node, evicted }: Placed<'s>) {
        self.outcome.started.push((ordinal, node));
        if self.evicted.is_empty() {
            self.outcome.first_victims = evicted.len();
        }
        // A template with a higher priority can evict the very pods that it is to replace.
        for victim in evicted.iter().filter_map(|it| it.resident.entry()).filter(|it| self.workload.owns(&it.meta)) {
            if let Some(position) = self.old.iter().position(|(old, _)| ptr::eq::<Entry>(*old, victim)) {
                let old = self.old.remove(position);
                self.stop(old);
            }
        }
        self.evicted.extend(evicted);
    }

    fn stop_old(&mut self, count: usize) {
        self.old.split_off(self.old.len() - count).into_iter().rev().for_each(|pod| self.stop(pod));
    }

    fn stop(&mut self, (entry, pod): StoredPod<'a>) {
        self.cluster.remove(pod);
        if !self.workload.is_admitted {
            self.admission.release(pod);
        }
        self.outcome.stopped.push((entry, pod));
    }
}

/// Names the pod that comes after `earlier` others.
fn subject(workload: &Workload, earlier: i64) -> String {
    if workload.object.kind == POD {
        "The pod".to_owned()
    } else {
        format!("Pod {} of {}", earlier + 1, workload.replicas)
    }
}

/// True if this reason makes a DaemonSet skip the node, rather than create a pod that stays pending.
fn excludes_daemon_pod(reason: &Reason) -> bool {
    matches!(
        reason,
        Reason::UntoleratedTaint(_)
            | Reason::LabelMismatch { .. }
            | Reason::EmptyNodeAffinity
            | Reason::NodeNameMismatch(_)
    )
}
