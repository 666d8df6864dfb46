//! What keeps a pod from a node: in the user's terms with its numbers, and in the scheduler's own words.

use std::borrow::Cow;
use std::fmt;

use qd_model::Requirement;
use qd_model::kubernetes::{HostPort, PodTerm, Resources, Spread, Taint};

use super::counted;

#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle<'a> {
    Gate(&'a str),
    UnknownNode(&'a str),
    NamesConflict,
    ClaimMissing(&'a str),
    ClaimDeleted(&'a str),
    ClaimUnbound(&'a str),
    VolumeMissing { claim: &'a str, volume: &'a str, lost: bool },
    Cordoned,
    OtherNodeNamed(&'a str),
    Taint(&'a Taint),
    Label { wanted: &'a Requirement, found: Option<&'a str> },
    EmptyNodeAffinity,
    PortTaken(&'a HostPort),
    TooManyPods(i64),
    Short { resource: &'a str, needed: i64, free: i64 },
    DiskInUse(&'a str),
    ClaimInUse(&'a str),
    TooManyVolumes { driver: &'a str, needed: i64, free: i64 },
    VolumeElsewhere { claim: &'a str, volume: &'a str },
    NoVolume { claim: &'a str, size: i64 },
    VolumeZone { volume: &'a str, zones: &'a str },
    SpreadLabel(&'a Spread),
    Skew { spread: &'a Spread, domain: &'a str, skew: i64 },
    NoCompanion { term: &'a PodTerm, domain: Option<&'a str> },
    Avoids { term: &'a PodTerm, domain: &'a str, pods: i64 },
    Avoided { term: &'a PodTerm, domain: &'a str },
}

impl Obstacle<'_> {
    /// As it stands in a FailedScheduling event.
    pub fn upstream(&self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::Gate(_) => "Scheduling is blocked due to non-empty scheduling gates",
            Self::UnknownNode(name) => return format!("node {name:?} not found").into(),
            Self::NamesConflict => "pod affinity terms conflict",
            Self::ClaimMissing(claim) => return format!("persistentvolumeclaim {claim:?} not found").into(),
            Self::ClaimDeleted(claim) => return format!("persistentvolumeclaim {claim:?} is being deleted").into(),
            Self::ClaimUnbound(_) => "pod has unbound immediate PersistentVolumeClaims",
            Self::VolumeMissing { claim, volume, lost: true } => {
                return format!("persistentvolumeclaim {claim:?} bound to non-existent persistentvolume {volume:?}")
                    .into();
            }
            Self::VolumeMissing { volume, .. } => return format!("persistentvolume {volume:?} not found").into(),
            Self::Cordoned => "node(s) were unschedulable",
            Self::OtherNodeNamed(_) => "node(s) didn't match the requested node name",
            Self::Taint(_) => "node(s) had untolerated taint(s)",
            Self::Label { .. } | Self::EmptyNodeAffinity => "node(s) didn't match Pod's node affinity/selector",
            Self::PortTaken(_) => "node(s) didn't have free ports for the requested pod ports",
            Self::TooManyPods(_) => "Too many pods",
            Self::Short { resource, .. } => return format!("Insufficient {resource}").into(),
            Self::DiskInUse(_) => "node(s) had no available disk",
            Self::ClaimInUse(_) => {
                "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
            }
            Self::TooManyVolumes { .. } => "node(s) exceed max volume count",
            Self::VolumeElsewhere { .. } => "node(s) didn't match PersistentVolume's node affinity",
            Self::NoVolume { .. } => "node(s) didn't find available persistent volumes to bind",
            Self::VolumeZone { .. } => "node(s) had no available volume zone",
            Self::SpreadLabel(_) => "node(s) didn't match pod topology spread constraints (missing required label)",
            Self::Skew { .. } => "node(s) didn't match pod topology spread constraints",
            Self::NoCompanion { .. } => "node(s) didn't match pod affinity rules",
            Self::Avoids { .. } => "node(s) didn't match pod anti-affinity rules",
            Self::Avoided { .. } => "node(s) didn't satisfy existing pods anti-affinity rules",
        })
    }
}

impl fmt::Display for Obstacle<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Gate(gate) => write!(out, "waits for the scheduling gate {gate}"),
            Self::UnknownNode(name) => write!(out, "there is no node named {name}"),
            Self::NamesConflict => write!(out, "its node affinity names no node that could satisfy it"),
            Self::ClaimMissing(claim) => write!(out, "the claim {claim} does not exist"),
            Self::ClaimDeleted(claim) => write!(out, "the claim {claim} is being deleted"),
            Self::ClaimUnbound(claim) => write!(out, "the claim {claim} has no volume"),
            Self::VolumeMissing { claim, volume, .. } => {
                write!(out, "the volume {volume} of the claim {claim} is gone")
            }
            Self::Cordoned => write!(out, "is cordoned"),
            Self::OtherNodeNamed(name) => write!(out, "the pod names the node {name}"),
            Self::Taint(taint) => write!(out, "has the taint {taint}, which the pod does not tolerate"),
            Self::Label { wanted, found: Some(found) } => write!(out, "needs {wanted}, has {found}"),
            Self::Label { wanted, found: None } => write!(out, "needs {wanted}, has no such label"),
            Self::EmptyNodeAffinity => write!(out, "the required node affinity is empty, which matches no node"),
            Self::PortTaken(port) => write!(out, "host port {}/{} is taken", port.port, port.protocol),
            Self::TooManyPods(limit) => write!(out, "is at its limit of {}", counted(limit, "pod")),
            Self::Short { resource, needed, free } => {
                let (needed, free) = (Resources::show(resource, needed), Resources::show(resource, free.max(0)));
                write!(out, "needs {needed} {}, {free} free", resource_name(resource))
            }
            Self::DiskInUse(disk) => write!(out, "another pod here uses the disk {disk}"),
            Self::ClaimInUse(claim) => write!(out, "the claim {claim} allows one pod, and another uses it"),
            Self::TooManyVolumes { driver, needed, free } => {
                write!(out, "needs to attach {} of {driver}, room for {}", counted(needed, "volume"), free.max(0))
            }
            Self::VolumeElsewhere { claim, volume } => {
                write!(out, "cannot reach the volume {volume} of the claim {claim}")
            }
            Self::NoVolume { claim, size } => {
                write!(out, "has no volume of {} for the claim {claim}", Resources::show("memory", size))
            }
            Self::VolumeZone { volume, zones } => {
                write!(out, "the volume {volume} is in {}", zones.replace("__", ", "))
            }
            Self::SpreadLabel(spread) => write!(out, "has no label {} to spread by", spread.topology_key),
            Self::Skew { spread, domain, skew } => {
                write!(out, "would put {domain} ahead by {}, at most {} allowed", counted(skew, "pod"), spread.max_skew)
            }
            Self::NoCompanion { term, domain: Some(domain) } => {
                write!(out, "needs a pod with {} in {domain}, none there", selected(term))
            }
            Self::NoCompanion { term, domain: None } => {
                write!(out, "has no label {} for pod affinity", term.topology_key)
            }
            Self::Avoids { term, domain, pods } => {
                write!(out, "avoids pods with {}, {pods} in {domain}", selected(term))
            }
            Self::Avoided { term, domain } => write!(out, "a pod in {domain} keeps away pods with {}", selected(term)),
        }
    }
}

pub(super) fn resource_name(resource: &str) -> &str {
    if resource == "cpu" { "CPU" } else { resource }
}

pub(super) fn selected(term: &PodTerm) -> String {
    match &term.selector {
        Some(selector) if selector.is_empty() => "any labels".to_owned(),
        Some(selector) => selector.to_string(),
        None => "a missing selector".to_owned(),
    }
}
