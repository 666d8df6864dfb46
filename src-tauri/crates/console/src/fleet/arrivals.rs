//! The final objects that reach each member: of a stored workload, or after a change.

use std::collections::BTreeMap;

use qd_kinds::registry;
use qd_model::kubeadmiral::{CLUSTER, CLUSTER_POLICY, Delivery, POLICY, PropagationPolicy, Workload};
use qd_model::{Entry, Incomplete, Object, Seen, Snapshot};
use qd_scheduler::fleet::{Fleet, WORKLOAD_KINDS};
use qd_scheduler::nodes;

use super::outlook;
use super::override_impact::is_override_policy;

/// The most workloads that are previewed for an edit of the policies that they name.
const MOST_USERS: usize = 20;

/// Workloads with pods, as the members receive them.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    pub by_cluster: BTreeMap<String, Vec<Object>>,
    /// Whether they are anything but the copies of the one workload that was asked about.
    pub need_names: bool,
    /// A sentence on any that are left out.
    pub left_out: Option<String>,
}

/// Whether an edit of this kind can change what members receive of the workloads that name it.
pub(crate) fn is_policy(kind: &str) -> bool {
    is_override_policy(kind) || [POLICY, CLUSTER_POLICY].contains(&kind)
}

/// The host once these objects are saved, but for its workloads and its members.
pub(super) fn with_saved(host: &Snapshot, saved: &[Object]) -> Snapshot {
    host.with(saved.iter().filter(|it| it.kind != CLUSTER && !nodes::has_pods(&it.kind)).map(registry::entry))
}

fn fleet_of(host: &Snapshot) -> Fleet<'_> {
    Fleet::new(host, outlook::settings(host, true))
}

impl Arrivals {
    /// Of a stored workload, where KubeAdmiral has placed it.
    pub fn as_placed(host: &Snapshot, workload: &Workload) -> Self {
        let mut all = Self::default();
        all.add(workload, fleet_of(host).delivery_as_placed(workload));
        all
    }

    /// Of these workloads, and of the stored ones whose copies a policy among `saved` changes.
    pub fn after_saving(before: &Snapshot, after: &Snapshot, workloads: &[Workload], saved: &[Object]) -> Self {
        let (mut all, fleet) = (Self::default(), fleet_of(after));
        for workload in workloads {
            all.add(workload, fleet.delivery(&fleet.preview(workload)));
        }
        let policies: Vec<_> = saved.iter().filter(|it| is_policy(&it.kind)).map(registry::entry).collect();
        let mut users = 0;
        if !policies.is_empty() {
            let earlier = fleet_of(before);
            let lists = WORKLOAD_KINDS.iter().map(|kind| before.seen(kind));
            let stored = Seen::across(lists).filter_map(|entry| entry.federated.as_deref());
            let stored = stored.reporting(|gap| all.left_out = Some(Incomplete::sentence(&[gap])));
            for user in stored.filter(|user| !workloads.iter().any(|own| own.is_same_object(user))) {
                let named: Vec<_> = policies.iter().filter(|policy| names(user, policy)).collect();
                let mut delivery = match named.iter().any(|policy| starts_a_run(policy, before)) {
                    _ if named.is_empty() => continue,
                    true => fleet.delivery(&fleet.preview(user)),
                    false => fleet.delivery_as_placed(user),
                };
                let old = earlier.delivery_as_placed(user).copies;
                delivery.copies.retain(|cluster, new| old.get(cluster).is_none_or(|old| old.object != new.object));
                users += usize::from(!delivery.copies.is_empty());
                if users <= MOST_USERS {
                    all.add(user, delivery);
                }
            }
        }
        if users > MOST_USERS {
            all.left_out = Some(format!("Only {MOST_USERS} of the {users} changed workloads are previewed on nodes."));
        }
        Self { need_names: users > 0 || workloads.len() > 1, ..all }
    }

    fn add(&mut self, workload: &Workload, delivery: Delivery) {
        for (cluster, received) in delivery.copies.into_iter().filter(|_| nodes::has_pods(&workload.kind)) {
            let object = Object::named(workload.kind.clone(), received.object.clone());
            self.by_cluster.entry(cluster).or_default().push(object);
        }
    }
}

fn names(workload: &Workload, policy: &Entry) -> bool {
    let is_in_reach = policy.meta.namespace.is_empty() || *policy.meta.namespace == *workload.namespace;
    let mut named = workload.policy(true).into_iter().chain(workload.override_policies(true));
    is_in_reach && named.any(|(kind, name)| policy.kind == kind && *policy.meta.name == *name)
}

/// Whether saving the policy makes KubeAdmiral schedule its workloads again.
fn starts_a_run(policy: &Entry, before: &Snapshot) -> bool {
    let Some(Ok(new)) = policy.summary::<PropagationPolicy>() else { return false };
    let stored = before.look_up(&policy.kind, &policy.meta.namespace, &policy.meta.name).ok().flatten();
    match stored.and_then(Entry::summary::<PropagationPolicy>) {
        Some(Ok(old)) => old != new && new.triggers().is_some_and(|when| when.policy_content_changed),
        _ => true,
    }
}
