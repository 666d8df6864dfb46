//! A volume that is labelled with zones or regions is mounted only there.

use qd_model::kubernetes::ZONE_LABEL;

use crate::nodes::claims::Backing;
use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Obstacle;

const REGION_LABEL: &str = "topology.kubernetes.io/region";

/// Each label, and the one that stands in for it on a node that lacks it.
const LABELS: [(&str, &str); 4] = [
    ("failure-domain.beta.kubernetes.io/zone", ZONE_LABEL),
    ("failure-domain.beta.kubernetes.io/region", REGION_LABEL),
    (ZONE_LABEL, ZONE_LABEL),
    (REGION_LABEL, REGION_LABEL),
];

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let mut confined = Vec::new();
    for claim in &cycle.claims {
        if let Backing::Bound((volume, _)) = claim.backing {
            let stated =
                LABELS.iter().filter_map(|keys| Some((&*volume.meta.name, keys, volume.meta.labels.get(keys.0)?)));
            confined.extend(stated.filter(|(_, _, zones)| !zones.split("__").any(str::is_empty)));
        }
    }
    (!confined.is_empty()).then(|| -> Filter {
        Box::new(move |node, obstacles| {
            // A node with none of these labels is taken to be in a cluster without zones.
            if LABELS.iter().any(|(key, _)| node.labels.get(key).is_some()) {
                let outside = confined.iter().find(|(_, (key, successor), zones)| {
                    let own = node.labels.get(key).or(node.labels.get(successor));
                    !zones.split("__").any(|zone| Some(zone) == own)
                });
                obstacles.extend(outside.map(|&(volume, _, zones)| Obstacle::VolumeZone { volume, zones }));
            }
        })
    })
}
