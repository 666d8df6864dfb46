//! Simulates applying a workload: its controller creates and stops pods, and each new one is admitted and scheduled.

use std::iter::Peekable;

use qd_model::kubernetes::{Admission, DAEMON_SET, POD, PodSummary, Refusal};

use super::cluster::Cluster;
use super::decision::Decision;
use super::manifest::RollingUpdateLimits;
use super::notes;
use super::outcome::Outcome;
use super::reason::Reason;
use super::snapshot::StoredPod;
use super::workload::Workload;
use super::{NodeRanking, counted};

/// Applies the workload to `cluster`, and reports what happens to its pods. Without nodes, only admission is asked.
pub(super) fn simulate<'a>(
    cluster: &mut Cluster,
    workload: &Workload<'a>,
    admission: &mut dyn Admission,
) -> Outcome<'a> {
    let mut workload = workload.clone();
    let invalid = workload.prepare(admission).err();
    // The pods that wait now are placed with the new ones, and so must not be counted twice.
    workload.waiting.iter().filter(|_| !workload.is_admitted()).for_each(|(_, pod)| admission.release(pod));
    let mut rollout = Rollout { cluster, admission, workload: &workload, invalid, outcome: Outcome::default() };
    if workload.object.kind == DAEMON_SET {
        rollout.place_daemon_pods();
    } else {
        rollout.place_replicas();
    }
    let Rollout { mut outcome, invalid, .. } = rollout;
    outcome.notes.extend(invalid.filter(|_| outcome.refused == 0).as_ref().map(notes::for_later_refusal));
    outcome.notes.extend(admission.take_notes());
    outcome
}

struct Rollout<'r, 's, 'a> {
    cluster: &'r mut Cluster<'s>,
    admission: &'r mut dyn Admission,
    workload: &'r Workload<'a>,
    /// Why no pod of the template can be created, whatever the quotas.
    invalid: Option<Refusal>,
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
}

impl<'a> Rollout<'_, '_, 'a> {
    fn place_replicas(&mut self) {
        let (workload, wanted) = (self.workload, self.workload.replicas);
        let (mut old, ordinals) = workload.pods_to_stop_and_start();
        let kept = (workload.running.len() - old.len()) as i64;
        self.outcome.wanted = wanted;
        let limits = workload.manifest.rolling_update.filter(|_| workload.replaces_pods);
        let at_once = if limits.is_some() { workload.surplus(&old) } else { old.len() };
        old.split_off(old.len() - at_once).into_iter().for_each(|pod| self.stop(pod));

        let RollingUpdateLimits { surge, unavailable } = limits.unwrap_or_default();
        let mut progress = Progress { ordinals: ordinals.peekable(), kept, created: 0, placed: 0, passed_over: 0 };
        let mut slowed = None;
        loop {
            let allowed = wanted.min(wanted + surge - old.len() as i64) - kept;
            self.start_pods(&mut progress, allowed);
            let spare = old.len() as i64 + progress.placed - (wanted - unavailable);
            if old.is_empty() || spare <= 0 {
                break;
            }
            if progress.placed == 0 && allowed > 0 && surge > 0 {
                slowed = Some(notes::for_no_surge(self.outcome.refusal.as_ref(), unavailable));
            }
            old.split_off(old.len().saturating_sub(spare as usize)).into_iter().rev().for_each(|pod| self.stop(pod));
        }
        self.finish(&mut progress, old.len() as i64);
        if progress.placed == wanted - kept {
            self.outcome.notes.splice(..0, slowed);
        }
    }

    /// Creates and places pods until there are `allowed` new ones, or one is refused.
    fn start_pods(&mut self, progress: &mut Progress<impl Iterator<Item = i64>>, allowed: i64) {
        self.outcome.refusal = None;
        let max_pods = self.cluster.max_pods_to_place() as i64;
        while progress.placed + progress.passed_over < allowed.min(max_pods) {
            let Some(&ordinal) = progress.ordinals.peek() else { return };
            let tried = progress.placed + progress.passed_over;
            let incoming = self.workload.incoming_pod(ordinal);
            if progress.created == tried {
                if !self.create(&incoming.pod) {
                    return;
                }
                progress.created += 1;
            }
            let decision = Decision::new(self.cluster, &incoming);
            if tried == 0 {
                self.outcome.first = NodeRanking::new(subject(self.workload, progress.kept), &decision);
                self.outcome.notes = notes::for_pod(&decision, self.workload.pod_spec());
            }
            match decision.binding() {
                Some(binding) => self.outcome.started.push((ordinal, self.cluster.bind(&incoming, binding))),
                None if self.cluster.nodes.is_empty() => {}
                None => {
                    if progress.passed_over == 0 {
                        let subject = subject(self.workload, progress.kept + tried);
                        self.outcome.stuck = (tried > 0).then(|| NodeRanking::new(subject, &decision));
                    }
                    if self.workload.is_ordered() {
                        return;
                    }
                    if !self.workload.has_own_claims(&incoming) {
                        while progress.created < allowed.min(max_pods) && self.create(&incoming.pod) {
                            progress.created += 1;
                        }
                        return;
                    }
                    progress.passed_over += 1;
                    progress.ordinals.next();
                    continue;
                }
            }
            progress.placed += 1;
            progress.ordinals.next();
        }
    }

    /// Counts the pods that do not run in the end.
    fn finish(&mut self, progress: &mut Progress<impl Iterator<Item = i64>>, not_replaced: i64) {
        let (workload, outcome) = (self.workload, &mut self.outcome);
        let Progress { kept, created, placed, .. } = *progress;
        let uncreated = outcome.wanted - kept - created;
        outcome.not_replaced = not_replaced;
        outcome.pending = created - placed;
        if outcome.refusal.is_some() {
            outcome.refused = uncreated;
        } else if outcome.pending > 0 && not_replaced == 0 {
            outcome.pending += uncreated;
        } else if outcome.pending == 0 && uncreated > 0 {
            let rest = counted(uncreated, "more pod");
            outcome.notes.push(notes::unchecked(format!("The preview stops after {placed} pods; {rest} may not fit.")));
        }
        if outcome.pending == 0 {
            outcome.stuck = None;
        }
        if created == 0 {
            let ordinal = progress.ordinals.next();
            let incoming = workload.incoming_pod(ordinal.unwrap_or(outcome.wanted));
            let decision = Decision::new(self.cluster, &incoming);
            let subject = ordinal.map_or_else(|| "One more pod".to_owned(), |_| subject(workload, kept));
            outcome.first = NodeRanking::new(subject, &decision);
            outcome.notes = notes::for_pod(&decision, workload.pod_spec());
        }
    }

    fn place_daemon_pods(&mut self) {
        let workload = self.workload;
        let mut staying = vec![None; self.cluster.nodes.len()];
        for &(entry, pod) in &workload.running {
            match self.cluster.node_of(pod).filter(|node| !workload.replaces_pods && staying[*node].is_none()) {
                Some(node) => staying[node] = Some(pod),
                None => self.stop((entry, pod)),
            }
        }
        let incoming = workload.incoming_pod(0);
        let mut decision = Decision::new(self.cluster, &incoming);
        decision.scores.clear();
        self.outcome.first = NodeRanking::new("Each node's pod".to_owned(), &decision);
        self.outcome.notes = notes::for_pod(&decision, workload.pod_spec());
        let mut bindings = Vec::new();
        for (node, verdict) in decision.cycle.cluster.nodes.iter().zip(&decision.verdicts) {
            if staying[node.index].is_none() && !verdict.reasons.iter().any(excludes_daemon_pod) {
                let fits = decision.pod_reason.is_none() && verdict.reasons.is_empty();
                bindings.push(fits.then(|| decision.binding_to(node)));
            }
        }
        self.outcome.wanted = (staying.iter().flatten().count() + bindings.len()) as i64;
        for (number, binding) in (0..).zip(bindings) {
            match (self.create(&incoming.pod), binding) {
                (false, _) => self.outcome.refused += 1,
                (true, None) => self.outcome.pending += 1,
                (true, Some(binding)) => self.outcome.started.push((number, self.cluster.bind(&incoming, binding))),
            }
        }
    }

    /// Asks admission for one more pod, and records a refusal.
    fn create(&mut self, pod: &PodSummary) -> bool {
        let refusal = match &self.invalid {
            _ if self.workload.is_admitted() => None,
            Some(refusal) => Some(refusal.clone()),
            None => self.admission.charge(pod).err(),
        };
        refusal.map(|refusal| self.outcome.refusal = Some(refusal)).is_none()
    }

    fn stop(&mut self, (entry, pod): StoredPod<'a>) {
        self.cluster.remove(pod);
        if !self.workload.is_admitted() {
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
