//! Which objects are parties to preview, and on which cluster.

use std::sync::Arc;

use qd_kinds::fate::release::Release;
use qd_kinds::fate::{Party, PartyDocument};
use qd_model::Object;
use qd_model::fate::{CLUSTER, FATE_CLUSTER};
use qd_model::kubernetes::NODE;
use qd_policy::ObjectChange;

use crate::connection::Session;

pub(crate) fn party_of(object: &Object) -> Option<Party> {
    (object.kind == CLUSTER || object.kind == FATE_CLUSTER)
        .then(|| Party::clone(&PartyDocument::new(object.value.clone())))
}

/// The party that a change writes, unless its pods and claims stay as they are, as after a new route.
pub(crate) fn changed_party(change: &ObjectChange) -> Option<Party> {
    let (before, after) = (change.before.as_ref().and_then(party_of), party_of(change.after.as_ref()?)?);
    before.is_none_or(|before| Release::of(&before) != Release::of(&after)).then_some(after)
}

/// Where a connection's parties run: on the cluster that KubeFATE is paired with, or else on the connection itself.
pub(crate) fn cluster_of(session: &Arc<Session>) -> Option<Arc<Session>> {
    session.partner_for(NODE).or_else(|| session.site().has_policies().then(|| session.clone()))
}
