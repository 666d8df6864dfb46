//! A volume that is labelled with zones or regions is mounted only there.

use qd_model::kubernetes::ZONE_LABEL;

use crate::nodes::claims::ClaimState;
use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Reason;

const REGION_LABEL: &str = "topology.kubernetes.io/region";

/// Each topology label of a volume, and the label to fall back to on a node that lacks it.
const LABELS: [(&str, &str); 4] = [
    ("failure-domain.beta.kubernetes.io/zone", ZONE_LABEL),
    ("failure-domain.beta.kubernetes.io/region", REGION_LABEL),
    (ZONE_LABEL, ZONE_LABEL),
    (REGION_LABEL, REGION_LABEL),
];

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let mut zone_labels = Vec::new();
    for claim in &cycle.claims {
        if let ClaimState::Bound((volume, _)) = claim.state {
            let stated =
                LABELS.iter().filter_map(|keys| Some((&*volume.meta.name, keys, volume.meta.labels.get(keys.0)?)));
            zone_labels.extend(stated.filter(|(_, _, zones)| !zones.split("__").any(str::is_empty)));
        }
    }
    (!zone_labels.is_empty()).then(|| -> Filter {
        Box::new(move |node, reasons| {
            // A node with none of these labels is taken to be in a cluster without zones.
            if LABELS.iter().any(|(key, _)| node.labels.get(key).is_some()) {
                let outside = zone_labels.iter().find(|(_, (key, successor), zones)| {
                    let own = node.labels.get(key).or(node.labels.get(successor));
                    !zones.split("__").any(|zone| Some(zone) == own)
                });
                reasons.extend(outside.map(|&(volume, _, zones)| Reason::VolumeZoneConflict { volume, zones }));
            }
        })
    })
}
