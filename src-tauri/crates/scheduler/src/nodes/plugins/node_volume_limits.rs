//! A CSI driver attaches only so many volumes to one node.

use std::collections::{HashMap, HashSet};

use qd_model::kubernetes::CsiNode;

use crate::nodes::framework::{Cycle, Filter};
use crate::nodes::reason::Reason;
use crate::nodes::snapshot::known;

/// A driver, and the namespace and name of a claim.
type Attachment<'a> = (&'a str, &'a str, &'a str);

pub(super) fn filter<'c, 'a>(cycle: &'c Cycle<'a>) -> Option<Filter<'c, 'a>> {
    let cluster = cycle.cluster;
    let wanted = cycle.claims.iter().filter_map(|claim| Some((claim.state.driver()?, claim.namespace, claim.name)));
    let wanted: HashSet<Attachment> = wanted.collect();
    if wanted.is_empty() {
        return None;
    }
    let limits = known::<CsiNode>(cluster.snapshot);
    let limits: HashMap<_, _> = limits.map(|(node, limits)| (&*node.meta.name, limits)).collect();
    let mut attached = vec![HashSet::<Attachment>::new(); cluster.nodes.len()];
    for group in &cluster.groups {
        for claim in &group.shape.claims {
            let Some(driver) = cluster.storage.driver_of(&group.shape.namespace, claim) else { continue };
            for node in &group.nodes {
                attached[*node].insert((driver, &group.shape.namespace, claim));
            }
        }
    }
    Some(Box::new(move |node, reasons| {
        let attached = &attached[node.index];
        for (driver, limit) in limits.get(node.name).into_iter().flat_map(|limits| &limits.0) {
            let of_driver = |attachment: &&Attachment| *attachment.0 == **driver;
            let needed = wanted.difference(attached).filter(of_driver).count() as i64;
            let free = limit.saturating_sub(attached.iter().filter(of_driver).count() as i64);
            if needed > free.max(0) {
                reasons.push(Reason::TooManyVolumes { driver, needed, free });
            }
        }
    }))
}
