//! Resolves a pod's PersistentVolumeClaims, and tracks the volumes that pods placed earlier have reserved.

use std::collections::{HashMap, HashSet};

use qd_model::kubernetes::{
    self, CLAIM, ClaimSummary, StorageClass, StorageClassSummary, VolumeSummary, any_term_matches,
};
use qd_model::{Entry, Key, Snapshot};

use super::incoming_pod::IncomingPod;
use super::node::Node;
use super::reason::Reason;
use super::snapshot::{find, known, missing_storage};

pub(super) type Volume<'s> = (&'s Entry, &'s VolumeSummary);

/// One of the incoming pod's claims.
pub(super) struct Claim<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub summary: &'a ClaimSummary,
    pub state: ClaimState<'a>,
    /// True if it would be created along with the pod, for that pod alone.
    pub is_new: bool,
}

/// Whether a claim has a volume, or how it will get one.
#[derive(Clone, Copy)]
pub(super) enum ClaimState<'a> {
    Bound(Volume<'a>),
    /// A volume is bound or provisioned once the pod has a node. Holds the storage class and its name.
    WaitForFirstConsumer(&'a str, &'a StorageClassSummary),
    /// A volume is being provisioned for the named node.
    Provisioning(&'a str, &'a StorageClassSummary),
    /// The claim is new, and its class provisions a volume at once, in a zone that cannot be predicted.
    Immediate(&'a StorageClassSummary),
}

/// What a claim is tied to once its pod is placed: an existing volume, or the node to provision one for.
#[derive(Clone)]
pub(super) enum Reservation {
    Volume(Box<str>),
    Node(Box<str>),
}

/// The cluster's claims and volumes, and the reservations made so far in this preview.
#[derive(Clone)]
pub(super) struct Storage<'s> {
    snapshot: &'s Snapshot,
    claims: HashMap<(&'s str, &'s str), (&'s Entry, &'s ClaimSummary)>,
    volumes: HashMap<&'s str, Volume<'s>>,
    reserved: HashMap<Key, Reservation>,
    taken: HashSet<Box<str>>,
}

impl<'s> Storage<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        let claims = known::<kubernetes::Claim>(snapshot).map(|it| ((&*it.0.meta.namespace, &*it.0.meta.name), it));
        Self {
            snapshot,
            claims: claims.collect(),
            volumes: known::<kubernetes::Volume>(snapshot).map(|it| (&*it.0.meta.name, it)).collect(),
            reserved: HashMap::new(),
            taken: HashSet::new(),
        }
    }

    pub fn reserve(&mut self, claim: Key, reservation: Reservation) {
        if let Reservation::Volume(volume) = &reservation {
            self.taken.insert(volume.clone());
        }
        self.reserved.insert(claim, reservation);
    }

    /// Resolves the pod's claims. Fails if one of them makes the pod unschedulable on every node. Returns no claims if
    /// claims, volumes or storage classes could not be read.
    pub fn claims_of<'a>(&'a self, incoming: &'a IncomingPod) -> Result<Vec<Claim<'a>>, Reason<'a>> {
        let namespace = &*incoming.pod.shape.namespace;
        if incoming.pod.shape.claims.is_empty() || missing_storage(self.snapshot, namespace).is_some() {
            return Ok(Vec::new());
        }
        let resolve = |name: &'a str| {
            let stored = self.claim(namespace, name);
            let summary = match stored {
                Some((entry, _)) if entry.meta.deleting => return Err(Reason::ClaimTerminating(name)),
                Some((_, summary)) => summary,
                None => incoming.new_claims.get(name).ok_or(Reason::ClaimNotFound(name))?,
            };
            Ok(Claim {
                namespace,
                name,
                summary,
                state: self.state(namespace, name, summary)?,
                is_new: stored.is_none(),
            })
        };
        incoming.pod.shape.claims.iter().map(|name| resolve(name)).collect()
    }

    /// An existing claim. The index is empty for a user who may list claims in some namespaces only.
    pub fn claim<'a>(&'a self, namespace: &'a str, name: &'a str) -> Option<(&'a Entry, &'a ClaimSummary)> {
        if !self.claims.is_empty() {
            return self.claims.get(&(namespace, name)).copied();
        }
        let entry = find(self.snapshot, CLAIM, namespace, name)?;
        Some((entry, entry.summary::<kubernetes::Claim>()?))
    }

    /// How many existing volumes have been reserved.
    pub fn volumes_taken(&self) -> usize {
        self.taken.len()
    }

    /// The CSI driver that attaches the volume of an existing claim, or else of `new`.
    pub fn driver_of<'a>(
        &'a self,
        namespace: &'a str,
        name: &'a str,
        new: Option<&'a ClaimSummary>,
    ) -> Option<&'a str> {
        let claim = self.claims.get(&(namespace, name)).map(|(_, claim)| *claim).or(new)?;
        self.state(namespace, name, claim).ok()?.driver()
    }

    fn state<'a>(
        &'a self,
        namespace: &str,
        name: &'a str,
        claim: &'a ClaimSummary,
    ) -> Result<ClaimState<'a>, Reason<'a>> {
        let reserved = self.reserved.get(&Key::named(namespace, name));
        let volume = match reserved {
            Some(Reservation::Volume(volume)) => Some(&**volume),
            _ => claim.volume.as_deref(),
        };
        if let Some(volume) = volume {
            return match (&*claim.phase, self.volumes.get(volume)) {
                ("Pending", _) if claim.volume.is_some() => Err(Reason::ClaimUnbound(name)),
                ("Lost", _) | (_, None) => {
                    Err(Reason::VolumeNotFound { claim: name, volume, lost: &*claim.phase == "Lost" })
                }
                (_, Some(volume)) => Ok(ClaimState::Bound(*volume)),
            };
        }
        let mut classes = known::<StorageClass>(self.snapshot);
        let class = match &claim.class {
            Some(name) => classes.find(|(class, _)| class.meta.name == *name),
            None => classes.filter(|(_, class)| class.is_default).max_by_key(|(class, _)| class.meta.created),
        };
        let class_name = class.map(|(class, _)| &*class.meta.name).or(claim.class.as_deref()).unwrap_or_default();
        match class.map(|(_, class)| class) {
            Some(class) if class.waits_for_pod => Ok(match (reserved, &claim.selected_node) {
                (Some(Reservation::Node(node)), _) | (_, Some(node)) => ClaimState::Provisioning(node, class),
                _ => ClaimState::WaitForFirstConsumer(class_name, class),
            }),
            // A claim without a phase has not been applied yet, so predict how the volume controller will bind it.
            class if claim.phase.is_empty() => self
                .free_volume((namespace, name), claim, class_name, |_| true)
                .map(ClaimState::Bound)
                .or(class.filter(|class| class.provisioner.is_some()).map(ClaimState::Immediate))
                .ok_or(Reason::ClaimUnbound(name)),
            _ => Err(Reason::ClaimUnbound(name)),
        }
    }

    /// The volume that is pre-bound to the claim, or else the smallest available one that satisfies it.
    pub fn free_volume(
        &self,
        (namespace, name): (&str, &str),
        claim: &ClaimSummary,
        class: &str,
        usable: impl Fn(Volume) -> bool,
    ) -> Option<Volume<'s>> {
        let volumes = known::<kubernetes::Volume>(self.snapshot).filter(|(entry, volume)| {
            *volume.class == *class && volume.size >= claim.size && volume.block == claim.block && !entry.meta.deleting
        });
        let mut smallest: Option<Volume> = None;
        for (entry, volume) in volumes {
            match &volume.claim {
                Some(holder) if (&*holder.0, &*holder.1) == (namespace, name) => {
                    return Some((entry, volume)).filter(|volume| usable(*volume));
                }
                None if matches!(&*volume.phase, "" | "Available")
                    && smallest.is_none_or(|(_, smallest)| volume.size < smallest.size)
                    && claim.selector.as_ref().is_none_or(|selector| selector.matches(&entry.meta.labels))
                    && claim.access_modes.iter().all(|mode| volume.access_modes.contains(mode))
                    && usable((entry, volume))
                    && !self.taken.contains(&entry.meta.name) =>
                {
                    smallest = Some((entry, volume));
                }
                _ => {}
            }
        }
        smallest
    }
}

impl<'a> ClaimState<'a> {
    pub fn driver(self) -> Option<&'a str> {
        match self {
            Self::Bound((_, volume)) => volume.csi_driver.as_deref(),
            Self::WaitForFirstConsumer(_, class) | Self::Provisioning(_, class) | Self::Immediate(class) => {
                class.provisioner.as_deref()
            }
        }
    }
}

/// True if the node satisfies the volume's node affinity.
pub(super) fn is_accessible_from(volume: &VolumeSummary, node: &Node) -> bool {
    any_term_matches(volume.required_nodes.as_deref(), node.name, &node.labels)
}
