//! A party's data on one storage class, and the volumes for it where that class is a storage cluster's.

use qd_manifest::Edit;
use qd_model::Quantity;
use qd_model::kubernetes::ClaimSummary;
use qd_spec::plan::{Plan, Write};
use serde_json::json;

use super::party::{KeyUsage, PartyDocument, V1_9, key_usage};
use super::release::{Claim, ClaimSource, Release};
use crate::storage::{WantedClaim, provision};

/// The claims that the chart or its StatefulSets make.
pub(super) fn own_claims(party: &PartyDocument) -> Vec<Claim> {
    let claims = Release::of(party).into_iter().flat_map(|release| release.claims);
    claims.filter(|claim| claim.source != ClaimSource::Existing).collect()
}

/// Puts every module's claims on this class.
pub(super) fn on_class(party: &PartyDocument, class: &str) -> Vec<Edit> {
    let (claims, mut edits) = (own_claims(party), Vec::new());
    for (position, claim) in claims.iter().enumerate() {
        if claims[..position].iter().any(|earlier| earlier.block == claim.block) {
            continue;
        }
        let mut settings = vec![("storageClass", json!(class))];
        // A block loses the chart's defaults once it is written.
        if !party.has_block(claim.block) {
            settings.extend([("size", json!(claim.size)), ("accessMode", json!(claim.access_mode))]);
            settings.extend(match claim.block {
                "nodemanager" if party.version < Some(V1_9) => {
                    vec![("count", json!(2)), ("sessionProcessorsPerNode", json!(4))]
                }
                "mysql" | "client" | "nodemanager" => vec![("subPath", json!(claim.block))],
                _ => Vec::new(),
            });
        }
        for (key, value) in settings {
            let keys = format!("{}.{key}", claim.block);
            if key_usage(party.chart, party.version, &keys) != KeyUsage::Ignored {
                edits.push(Edit::set(party.path(&keys), value));
            }
        }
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
