//! What the clusters of a placement receive, once override policies have run.

use qd_model::kubeadmiral::{Delivery, OverrideRules, Placement, Workload};

use super::inventory::Subject;
use super::{Decision, Fleet};

impl<'a> Fleet<'a> {
    /// What each cluster would receive after this decision.
    pub fn delivery(&self, decision: &Decision) -> Delivery {
        match (&decision.overridden, &decision.subject) {
            (Some(delivery), _) => delivery.clone(),
            (None, Some(subject)) => self.deliver(subject, decision.outcome.as_ref().unwrap_or(&subject.current)),
            (None, None) => Delivery::default(),
        }
    }

    /// What each cluster receives if no scheduling run starts, as when only an override policy changes. A workload that
    /// has no record yet goes where a run would put it.
    pub fn delivery_as_placed(&self, workload: &'a Workload) -> Delivery {
        match self.subject(workload) {
            Ok(subject) if subject.record.is_some() => self.deliver(&subject, &subject.current),
            _ => self.delivery(&self.preview(workload)),
        }
    }

    /// The rules of the override policies that a workload names.
    pub fn override_rules(&self, workload: &'a Workload) -> OverrideRules<'a> {
        let namespace = self.subject(workload).map_or(workload.namespace.as_str(), |subject| subject.namespace);
        OverrideRules::of(self.snapshot, workload, namespace)
    }

    /// Whether any cluster is known to have joined.
    pub fn has_members(&self) -> bool {
        !self.members.is_empty()
    }

    /// The record of a workload that is held up takes in changes that are never sent, so the members know better.
    pub(super) fn count_as_reported(&self, subject: &mut Subject) {
        for member in self.federation.health_in(subject.namespace, subject.workload).members {
            if let Some(wanted) = member.report.and_then(|report| report.wanted).filter(|_| subject.whole().is_some()) {
                subject.sent.insert(member.cluster, Some(wanted));
            }
        }
    }

    pub(super) fn deliver(&self, subject: &Subject, placement: &Placement) -> Delivery {
        let mut all = placement.clone();
        for name in subject.record.into_iter().flat_map(|record| record.placed_by_others()) {
            all.entry(name.to_owned()).or_default();
        }
        let targets = all.iter().filter_map(|(name, count)| Some((self.member(name)?, *count)));
        OverrideRules::of(self.snapshot, subject.workload, subject.namespace)
            .deliver(subject.config.count_path(), targets)
    }
}
