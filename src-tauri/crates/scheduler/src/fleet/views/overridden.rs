//! The objects that name an override policy.

use qd_model::Incomplete;
use qd_model::kubeadmiral::{ClusterFederatedObject, FederatedObject, Workload, names_override_policy, names_policy};

use super::subject::FleetSubject;
use crate::fleet::Fleet;
use crate::fleet::inventory::arrived;

impl<'a> Fleet<'a> {
    /// Those that have arrived, followers included, and why there may be more.
    pub fn overridden(&self) -> (Vec<&'a Workload>, Option<Incomplete>) {
        let snapshot = self.snapshot;
        let records =
            snapshot.seen_summaries::<FederatedObject>().chain(snapshot.seen_summaries::<ClusterFederatedObject>());
        let followers = arrived(records).map(|(_, record)| &record.source).filter(|it| !names_policy(&it.labels));
        let all = self.workloads().into_iter().chain(followers);
        (all.filter(|workload| names_override_policy(&workload.labels)).collect(), self.gap())
    }

    /// A workload's names and link.
    pub fn named(&self, workload: &'a Workload) -> FleetSubject {
        FleetSubject::new(workload, self.subject(workload).ok().as_ref())
    }
}
