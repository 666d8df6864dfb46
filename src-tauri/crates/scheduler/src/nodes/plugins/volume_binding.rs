//! A node must reach the volumes that are bound, and offer one for each claim that waits for its pod.

use qd_model::Key;
use qd_model::kubernetes::StorageClassSummary;

use crate::nodes::claims::{Backing, Claim, Reservation, Volume, reaches};
use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::node::Node;
use crate::nodes::reason::Obstacle;

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    (!cycle.claims.is_empty()).then(|| -> Filter {
        Box::new(|node, obstacles| obstacles.extend(settle(cycle, node).filter_map(|(_, outcome)| outcome.err())))
    })
}

pub(in crate::nodes) fn reservations(cycle: &Cycle, node: &Node) -> Vec<(Key, Reservation)> {
    let settled = settle(cycle, node);
    settled.filter_map(|(claim, outcome)| Some((Key::named(claim.namespace, claim.name), outcome.ok()??))).collect()
}

/// What would become of each claim on this node. Small claims choose first, as upstream's do.
fn settle<'c, 'a>(
    cycle: &'c Cycle<'a>,
    node: &'c Node,
) -> impl Iterator<Item = (&'c Claim<'a>, Result<Option<Reservation>, Obstacle<'a>>)> {
    let mut claims: Vec<_> = cycle.claims.iter().collect();
    claims.sort_by_key(|claim| (claim.summary.size, claim.name));
    claims.dedup_by_key(|claim| claim.name);
    let mut chosen: Vec<&str> = Vec::new();
    claims.into_iter().map(move |claim| {
        let provision = |class: &StorageClassSummary, possible: bool| {
            let allowed = class.topologies.is_empty() || class.topologies.iter().any(|it| it.matches(&node.labels));
            (possible && allowed && class.provisioner.is_some())
                .then(|| Some(Reservation::Node(node.name.into())))
                .ok_or(Obstacle::NoVolume { claim: claim.name, size: claim.summary.size })
        };
        let outcome = match claim.backing {
            Backing::Bound((entry, volume)) if reaches(volume, node) => {
                Ok(Some(Reservation::Volume(entry.meta.name.clone())))
            }
            Backing::Bound((entry, _)) => {
                Err(Obstacle::VolumeElsewhere { claim: claim.name, volume: &entry.meta.name })
            }
            Backing::Promised(_) => Ok(None),
            Backing::Following(selected, class) => provision(class, selected == node.name),
            Backing::Awaiting(class_name, class) => {
                let usable = |(entry, volume): Volume| reaches(volume, node) && !chosen.contains(&&*entry.meta.name);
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
