//! A party's data on one storage class, and the volumes for it where that class is a storage cluster's.

use qd_manifest::Edit;
use qd_model::Quantity;
use qd_model::kubernetes::ClaimSummary;
use qd_spec::plan::{Plan, Write};

use super::party::PartyDocument;
use super::release::{Claim, ClaimSource, Release};
use crate::storage::{WantedClaim, provision};

/// The claims that the chart or its StatefulSets make.
pub(super) fn own_claims(party: &PartyDocument) -> Vec<Claim> {
    let claims = Release::of(party).into_iter().flat_map(|release| release.claims);
    claims.filter(|claim| claim.source != ClaimSource::Existing).collect()
}

/// Puts every module's claims on this class.
pub(super) fn on_class(party: &PartyDocument, class: &str) -> Vec<Edit> {
    let set = |claim: &Claim, key: &str, value: &str| Edit::set(party.path(&format!("{}.{key}", claim.block)), value);
    let before = own_claims(party);
    let mut edits: Vec<_> = before.iter().map(|claim| set(claim, "storageClass", class)).collect();
    // The older charts drop a block's defaults once it is written.
    for (old, new) in before.iter().zip(own_claims(&party.edited(&edits))) {
        edits.extend((old.size != new.size).then(|| set(old, "size", &old.size)));
        edits.extend((old.access_mode != new.access_mode).then(|| set(old, "accessMode", &old.access_mode)));
    }
    edits
}

/// Makes the volumes that the party's claims will be bound to, for those that choose a storage cluster.
pub(super) fn provision_volumes<M>(write: &Write<M>, plan: &mut Plan) {
    let Some(party) = write.document().map(|document| PartyDocument::new(document.clone())) else { return };
    let wanted = own_claims(&party).into_iter().filter_map(|claim| {
        let spec = ClaimSummary {
            size: claim.size.parse().ok().map(Quantity::units)?,
            class: claim.storage_class.map(Into::into),
            access_modes: vec![claim.access_mode.into()],
            ..ClaimSummary::default()
        };
        Some(WantedClaim { namespace: party.namespace.clone(), name: claim.name, spec })
    });
    provision(wanted, write.snapshot, write.alongside, plan);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_choice_moves_every_claim_and_keeps_its_size() {
        for version in ["v1.8.0", "v1.11.2"] {
            let modules = ["rollsite", "clustermanager", "nodemanager", "mysql", "python"];
            let party = PartyDocument::new(json!({
                "name": "a", "namespace": "a", "chartName": "fate", "chartVersion": version, "partyId": 1,
                "persistence": true, "modules": modules, "mysql": {"size": "7Gi"},
            }));
            let on_ours = |claim| Claim { storage_class: Some("storage.shares".to_owned()), ..claim };
            let expected: Vec<_> = own_claims(&party).into_iter().map(on_ours).collect();
            assert!(expected.len() > 2, "{version}");
            assert_eq!(own_claims(&party.edited(&on_class(&party, "storage.shares"))), expected, "{version}");
        }
    }
}
