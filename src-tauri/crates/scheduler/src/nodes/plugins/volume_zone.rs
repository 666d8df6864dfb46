//! A volume that is labelled with zones or regions is mounted only there.

use qd_model::kubernetes::ZONE_LABEL;

use crate::nodes::claims::ClaimState;
use crate::nodes::framework::{Cycle, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;

const REGION_LABEL: &str = "topology.kubernetes.io/region";

/// Each topology label of a volume, and the label to fall back to on a node that lacks it.
const LABELS: [(&str, &str); 4] = [
    ("failure-domain.beta.kubernetes.io/zone", ZONE_LABEL),
    ("failure-domain.beta.kubernetes.io/region", REGION_LABEL),
    (ZONE_LABEL, ZONE_LABEL),
    (REGION_LABEL, REGION_LABEL),
];

pub(super) fn filter<'a>(cycle: &Cycle<'a>, _: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    // A node with none of these labels is taken to be in a cluster without zones.
    if cycle.claims.is_empty() || LABELS.iter().all(|(key, _)| node.labels.get(key).is_none()) {
        return;
    }
    reasons.extend(cycle.claims.iter().find_map(|claim| {
        let ClaimState::Bound((volume, _)) = claim.state else { return None };
        LABELS.iter().find_map(|(key, successor)| {
            let zones = volume.meta.labels.get(key).filter(|zones| !zones.split("__").any(str::is_empty))?;
            let own = node.labels.get(key).or(node.labels.get(successor));
            let is_outside = !zones.split("__").any(|zone| Some(zone) == own);
            is_outside.then_some(Reason::VolumeZoneConflict { volume: &volume.meta.name, zones })
        })
    }));
}
