//! A CSI driver attaches only so many volumes to one node.

use std::collections::HashSet;

use qd_model::kubernetes::{CSI_NODE, CsiNode};

use crate::nodes::framework::{Cycle, State};
use crate::nodes::node::Node;
use crate::nodes::reason::Reason;
use crate::nodes::resident::{Identity, Resident};

/// The namespace and name of a claim.
type Attachment<'a> = (&'a str, &'a str);

pub(super) fn prepare(cycle: &Cycle, state: &mut State) {
    let cluster = cycle.cluster;
    let attaches = cycle.claims.iter().any(|claim| claim.state.driver().is_some());
    let Some(limits) = cluster.snapshot.list(CSI_NODE).ok().filter(|_| attaches) else { return };
    state.attach_limits = vec![None; cluster.nodes.len()];
    for (position, entry) in limits.iter().enumerate() {
        if let Some(node) = cluster.node_named(&entry.meta.name) {
            state.attach_limits[node] = Some(position);
        }
    }
}

pub(super) fn filter<'a>(cycle: &Cycle<'a>, state: &State, node: &Node, reasons: &mut Vec<Reason<'a>>) {
    let Some(&Some(position)) = state.attach_limits.get(node.index) else { return };
    let limits = cycle.cluster.snapshot.list(CSI_NODE).ok().and_then(|all| all[position].summary::<CsiNode>());
    let claims = |resident: &Resident| cycle.cluster.groups[resident.group].pod.shape.claims.len();
    let at_most = node.residents.iter().map(claims).sum::<usize>() + cycle.claims.len();
    for (driver, limit) in limits.into_iter().flat_map(|limits| &limits.0).filter(|(_, limit)| at_most as i64 > *limit)
    {
        let wanted = cycle.claims.iter().filter(|claim| claim.state.driver() == Some(driver));
        let wanted: HashSet<_> = wanted.map(|claim| (claim.namespace, claim.name)).collect();
        let attached: HashSet<_> = node.residents.iter().flat_map(|it| attachments(cycle, it, driver)).collect();
        let (needed, free) = (wanted.difference(&attached).count() as i64, limit.saturating_sub(attached.len() as i64));
        if needed > free.max(0) {
            reasons.push(Reason::TooManyVolumes { driver, needed, free });
        }
    }
}

/// The claims of a pod whose volumes this driver attaches.
fn attachments<'a>(cycle: &Cycle<'a>, resident: &'a Resident, driver: &'a str) -> impl Iterator<Item = Attachment<'a>> {
    let (storage, shape) = (&cycle.cluster.storage, &cycle.cluster.groups[resident.group].pod.shape);
    let new_claim = move |name: &str| match &resident.identity {
        Identity::New(pod) => pod.incoming.new_claims.get(name),
        _ => None,
    };
    let claims = shape.claims.iter().map(|name| (&*shape.namespace, &**name));
    claims.filter(move |(namespace, name)| storage.driver_of(namespace, name, new_claim(name)) == Some(driver))
}
