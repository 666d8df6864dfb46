//! Whether each claim of a party would get a volume.

use std::collections::HashSet;

use qd_kinds::fate::release::{Claim, ClaimSource};
use qd_model::kubernetes::{self, CLAIM, StorageClass, Volume, VolumeSummary};
use qd_model::{Entry, Incomplete, Quantity, Snapshot};

/// What becomes of a claim.
#[derive(Debug, PartialEq)]
pub(super) enum Binding {
    /// It is on the cluster already, and has a volume or waits for one.
    Exists { is_bound: bool },
    /// It takes the volume of this name.
    Volume(String),
    /// The class of this name makes a volume for it.
    Provisioned(String),
    /// The cluster lacks what it needs, as this sentence says.
    Unmet(String),
    /// Kubernetes refuses it on any cluster, for the reason in this sentence.
    Invalid(String),
}

/// Gives each free volume to one claim only.
pub(super) struct Binder<'a> {
    snapshot: &'a Snapshot,
    taken: HashSet<&'a str>,
}

impl<'a> Binder<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, taken: HashSet::new() }
    }

    pub fn bind(&mut self, namespace: &str, claim: &Claim) -> Result<Binding, Incomplete> {
        let Claim { name, block, .. } = claim;
        if let Some(stored) = self.snapshot.look_up(CLAIM, namespace, name)? {
            let is_bound = stored.summary::<kubernetes::Claim>().is_some_and(|claim| claim.volume.is_some());
            return Ok(Binding::Exists { is_bound });
        }
        if claim.source == ClaimSource::Existing {
            return Ok(Binding::Unmet(format!(
                "`{block}.existingClaim` names `{name}`, which is not in `{namespace}`."
            )));
        }
        let Some(size) = claim.size.parse().ok().map(Quantity::units).filter(|_| !claim.access_mode.is_empty()) else {
            let text = format!("Kubernetes refuses the claim of `{block}` without a valid `size` and `accessMode`.");
            return Ok(Binding::Invalid(text));
        };
        let mut classes = self.snapshot.summaries::<StorageClass>()?;
        let class = match &claim.storage_class {
            Some(named) => classes.find(|(entry, _)| *entry.meta.name == **named),
            None => classes.filter(|(_, class)| class.is_default).max_by_key(|(entry, _)| entry.meta.created),
        };
        let class_name =
            class.map(|(entry, _)| &*entry.meta.name).or(claim.storage_class.as_deref()).unwrap_or_default();

        let is_reserved = |volume: &VolumeSummary| {
            volume.claim.as_ref().is_some_and(|holder| (&*holder.0, &*holder.1) == (namespace, name.as_str()))
        };
        let suits = |(entry, volume): &(&Entry, &VolumeSummary)| {
            let is_free =
                volume.claim.is_none() && *volume.class == *class_name && !self.taken.contains(&*entry.meta.name);
            (is_free || is_reserved(volume))
                && matches!(&*volume.phase, "" | "Available")
                && volume.size >= size
                && !volume.block
                && volume.access_modes.iter().any(|mode| **mode == *claim.access_mode)
        };
        let volumes = self.snapshot.summaries::<Volume>()?.filter(suits);
        if let Some((entry, _)) = volumes.min_by_key(|(_, volume)| (!is_reserved(volume), volume.size)) {
            self.taken.insert(&entry.meta.name);
            return Ok(Binding::Volume(entry.meta.name.to_string()));
        }
        let remedy = format!("Set `{block}.storageClass` to one that it has.");
        Ok(match (class, &claim.storage_class) {
            (Some((_, class)), _) if class.provisioner.is_some() => Binding::Provisioned(class_name.to_owned()),
            (None, None) => Binding::Unmet(format!("The cluster has no default storage class. {remedy}")),
            (None, Some(named)) if !named.is_empty() => {
                Binding::Unmet(format!("The cluster has no storage class `{named}`. {remedy}"))
            }
            _ => Binding::Unmet(format!("No free volume of its class has {} for `{name}`.", claim.size)),
        })
    }
}
