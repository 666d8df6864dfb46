//! Bound volumes must be accessible from the node, and each unbound claim must be able to get a volume there.

use qd_model::Key;
use qd_model::kubernetes::StorageClassSummary;

use crate::nodes::claims::{Claim, ClaimState, Reservation, Volume, is_accessible_from};
use crate::nodes::framework::{Cycle, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

pub(super) fn filter<'a>(cycle: &Cycle<'a>, _: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    if !cycle.claims.is_empty() {
        reasons.extend(bind_claims(cycle, node).filter_map(|(_, outcome)| outcome.err()));
    }
}

/// The reservations that placing the pod on this node would make, by claim.
pub(in crate::nodes) fn reservations(cycle: &Cycle, node: &Node) -> Vec<(Key, Reservation)> {
    let outcomes = bind_claims(cycle, node);
    outcomes.filter_map(|(claim, outcome)| Some((Key::named(claim.namespace, claim.name), outcome.ok()??))).collect()
}

/// Finds each claim a volume on this node, or the reason why there is none. As in kube-scheduler, the smallest claims
/// go first.
fn bind_claims<'c, 'a>(
    cycle: &'c Cycle<'a>,
    node: &'c Node,
) -> impl Iterator<Item = (&'c Claim<'a>, Result<Option<Reservation>, Reason<'a>>)> {
    let mut claims: Vec<_> = cycle.claims.iter().collect();
    claims.sort_by_key(|claim| (claim.summary.size, claim.name));
    claims.dedup_by_key(|claim| claim.name);
    let mut chosen: Vec<&str> = Vec::new();
    claims.into_iter().map(move |claim| {
        let provision = |class: &StorageClassSummary, possible: bool| {
            let allowed = class.topologies.is_empty() || class.topologies.iter().any(|it| it.matches(&node.labels));
            (possible && allowed && class.provisioner.is_some())
                .then(|| Some(Reservation::Node(node.name.into())))
                .ok_or(Reason::NoVolume { claim: claim.name, size: claim.summary.size })
        };
        let outcome = match claim.state {
            ClaimState::Bound((entry, volume)) if is_accessible_from(volume, node) => {
                Ok(Some(Reservation::Volume(entry.meta.name.clone())))
            }
            ClaimState::Bound((entry, _)) => {
                Err(Reason::VolumeNodeConflict { claim: claim.name, volume: &entry.meta.name })
            }
            ClaimState::Immediate(_) => Ok(None),
            ClaimState::Provisioning(selected, class) => provision(class, selected == node.name),
            ClaimState::WaitForFirstConsumer(class_name, class) => {
                let usable =
                    |(entry, volume): Volume| is_accessible_from(volume, node) && !chosen.contains(&&*entry.meta.name);
                match cycle.cluster.storage.free_volume(
                    (claim.namespace, claim.name),
                    claim.summary,
                    class_name,
                    usable,
                ) {
                    Some((entry, _)) => {
                        chosen.push(&entry.meta.name);
                        Ok(Some(Reservation::Volume(entry.meta.name.clone())))
                    }
                    None => provision(class, true),
                }
            }
        };
        (claim, outcome)
    })
}
