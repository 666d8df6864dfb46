//! The progress of a federated workload, from its members.

use qd_model::kubeadmiral::{FleetHealth, MemberHealth};
use qd_model::{Entry, Health, Link, Snapshot};

use crate::connection::{Members, Reach};
use crate::fleet::copies::{member_link, pod_causes};

/// Why the workload is not ready, each cause with the object that it is about, the worst first. Events are no
/// cause: KubeAdmiral's outlive what they speak of.
pub(super) fn causes(
    entry: &Entry,
    fleet: &FleetHealth,
    host: &Snapshot,
    members: &mut Members,
) -> Vec<(Health, Link, String, String)> {
    if let Some(cause) = &fleet.cause {
        let link = Link { kind: entry.kind.clone(), key: entry.key.clone() };
        return vec![(fleet.health, link, format!("{} {}", entry.kind.name(), entry.meta.name), cause.clone())];
    }
    let of_member = |member: &MemberHealth| {
        let (mut health, mut text) = (member.health.max(fleet.health), member.cause.clone()?);
        if let Reach::Reached(session) = members.reach(host, &member.cluster) {
            for cause in pod_causes(&session, entry, member, members) {
                health = health.min(cause.health);
                text += &format!(" {}: {}", cause.title, cause.text);
            }
        }
        Some((health, member_link(&member.cluster), member.cluster.clone(), text))
    };
    let mut all: Vec<_> = fleet.members.iter().filter_map(of_member).collect();
    all.sort_by_key(|(health, ..)| *health);
    all
}
