//! The reasons why a pod cannot run on a node.

use std::borrow::Cow;
use std::fmt;

use qd_model::Requirement;
use qd_model::kubernetes::{HostPort, PodTerm, Resources, Spread, Taint};
use qd_model::wording::counted;

/// Why a pod cannot run on a node, with the numbers behind it. `Display` words it for the user, and
/// [`Self::event_message`] as kube-scheduler does.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reason<'a> {
    SchedulingGate(&'a str),
    UnknownNode(&'a str),
    NodeAffinityConflict,
    ClaimNotFound(&'a str),
    ClaimTerminating(&'a str),
    ClaimUnbound(&'a str),
    VolumeNotFound { claim: &'a str, volume: &'a str, lost: bool },
    Cordoned,
    NodeNameMismatch(&'a str),
    UntoleratedTaint(&'a Taint),
    LabelMismatch { wanted: &'a Requirement, found: Option<&'a str> },
    EmptyNodeAffinity,
    HostPortInUse(&'a HostPort),
    TooManyPods(i64),
    Insufficient { resource: &'a str, needed: i64, free: i64 },
    DiskInUse(&'a str),
    ClaimInUse(&'a str),
    TooManyVolumes { driver: &'a str, needed: i64, free: i64 },
    VolumeNodeConflict { claim: &'a str, volume: &'a str },
    NoVolume { claim: &'a str, size: i64 },
    VolumeZoneConflict { volume: &'a str, zones: &'a str },
    MissingTopologyLabel(&'a Spread),
    MaxSkewExceeded { spread: &'a Spread, domain: &'a str, skew: i64 },
    PodAffinity { term: &'a PodTerm, domain: Option<&'a str> },
    PodAntiAffinity { term: &'a PodTerm, domain: &'a str, pods: i64 },
    ExistingPodAntiAffinity { term: &'a PodTerm, domain: &'a str },
}

impl Reason<'_> {
    /// kube-scheduler's wording of this reason in a FailedScheduling event.
    pub fn event_message(&self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::SchedulingGate(_) => "Scheduling is blocked due to non-empty scheduling gates",
            Self::UnknownNode(name) => return format!("node {name:?} not found").into(),
            Self::NodeAffinityConflict => "pod affinity terms conflict",
            Self::ClaimNotFound(claim) => return format!("persistentvolumeclaim {claim:?} not found").into(),
            Self::ClaimTerminating(claim) => return format!("persistentvolumeclaim {claim:?} is being deleted").into(),
            Self::ClaimUnbound(_) => "pod has unbound immediate PersistentVolumeClaims",
            Self::VolumeNotFound { claim, volume, lost: true } => {
                return format!("persistentvolumeclaim {claim:?} bound to non-existent persistentvolume {volume:?}")
                    .into();
            }
            Self::VolumeNotFound { volume, .. } => return format!("persistentvolume {volume:?} not found").into(),
            Self::Cordoned => "node(s) were unschedulable",
            Self::NodeNameMismatch(_) => "node(s) didn't match the requested node name",
            Self::UntoleratedTaint(_) => "node(s) had untolerated taint(s)",
            Self::LabelMismatch { .. } | Self::EmptyNodeAffinity => "node(s) didn't match Pod's node affinity/selector",
            Self::HostPortInUse(_) => "node(s) didn't have free ports for the requested pod ports",
            Self::TooManyPods(_) => "Too many pods",
            Self::Insufficient { resource, .. } => return format!("Insufficient {resource}").into(),
            Self::DiskInUse(_) => "node(s) had no available disk",
            Self::ClaimInUse(_) => {
                "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
            }
            Self::TooManyVolumes { .. } => "node(s) exceed max volume count",
            Self::VolumeNodeConflict { .. } => "node(s) didn't match PersistentVolume's node affinity",
            Self::NoVolume { .. } => "node(s) didn't find available persistent volumes to bind",
            Self::VolumeZoneConflict { .. } => "node(s) had no available volume zone",
            Self::MissingTopologyLabel(_) => {
                "node(s) didn't match pod topology spread constraints (missing required label)"
            }
            Self::MaxSkewExceeded { .. } => "node(s) didn't match pod topology spread constraints",
            Self::PodAffinity { .. } => "node(s) didn't match pod affinity rules",
            Self::PodAntiAffinity { .. } => "node(s) didn't match pod anti-affinity rules",
            Self::ExistingPodAntiAffinity { .. } => "node(s) didn't satisfy existing pods anti-affinity rules",
        })
    }
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SchedulingGate(gate) => write!(out, "waits for the scheduling gate {gate}"),
            Self::UnknownNode(name) => write!(out, "there is no node named {name}"),
            Self::NodeAffinityConflict => write!(out, "its node affinity names no node that could satisfy it"),
            Self::ClaimNotFound(claim) => write!(out, "the claim {claim} does not exist"),
            Self::ClaimTerminating(claim) => write!(out, "the claim {claim} is being deleted"),
            Self::ClaimUnbound(claim) => write!(out, "the claim {claim} has no volume"),
            Self::VolumeNotFound { claim, volume, .. } => {
                write!(out, "the volume {volume} of the claim {claim} is gone")
            }
            Self::Cordoned => write!(out, "is cordoned"),
            Self::NodeNameMismatch(name) => write!(out, "the pod names the node {name}"),
            Self::UntoleratedTaint(taint) => write!(out, "has the taint {taint}, which the pod does not tolerate"),
            Self::LabelMismatch { wanted, found: Some(found) } => write!(out, "needs {wanted}, has {found}"),
            Self::LabelMismatch { wanted, found: None } => write!(out, "needs {wanted}, has no such label"),
            Self::EmptyNodeAffinity => write!(out, "the required node affinity is empty, which matches no node"),
            Self::HostPortInUse(port) => write!(out, "host port {}/{} is taken", port.port, port.protocol),
            Self::TooManyPods(limit) => write!(out, "is at its limit of {}", counted(limit, "pod")),
            Self::Insufficient { resource, needed, free } => {
                let (needed, free) = (Resources::show(resource, needed), Resources::show(resource, free.max(0)));
                write!(out, "needs {needed} {}, {free} free", resource_name(resource))
            }
            Self::DiskInUse(disk) => write!(out, "another pod here uses the disk {disk}"),
            Self::ClaimInUse(claim) => write!(out, "the claim {claim} allows one pod, and another uses it"),
            Self::TooManyVolumes { driver, needed, free } => {
                write!(out, "needs to attach {} of {driver}, room for {}", counted(needed, "volume"), free.max(0))
            }
            Self::VolumeNodeConflict { claim, volume } => {
                write!(out, "cannot reach the volume {volume} of the claim {claim}")
            }
            Self::NoVolume { claim, size } => {
                write!(out, "has no volume of {} for the claim {claim}", Resources::show("memory", size))
            }
            Self::VolumeZoneConflict { volume, zones } => {
                write!(out, "the volume {volume} is in {}", zones.replace("__", ", "))
            }
            Self::MissingTopologyLabel(spread) => write!(out, "has no label {} to spread by", spread.topology_key),
            Self::MaxSkewExceeded { spread, domain, skew } => {
                write!(out, "would put {domain} ahead by {}, at most {} allowed", counted(skew, "pod"), spread.max_skew)
            }
            Self::PodAffinity { term, domain: Some(domain) } => {
                write!(out, "needs a pod with {} in {domain}, none there", selected(term))
            }
            Self::PodAffinity { term, domain: None } => {
                write!(out, "has no label {} for pod affinity", term.topology_key)
            }
            Self::PodAntiAffinity { term, domain, pods } => {
                write!(out, "avoids pods with {}, {pods} in {domain}", selected(term))
            }
            Self::ExistingPodAntiAffinity { term, domain } => {
                write!(out, "a pod in {domain} keeps away pods with {}", selected(term))
            }
        }
    }
}

pub(super) fn resource_name(resource: &str) -> &str {
    if resource == "cpu" { "CPU" } else { resource }
}

/// Describes the labels that a pod affinity term selects, for a message.
pub(super) fn selected(term: &PodTerm) -> String {
    match &term.selector {
        Some(selector) if selector.is_empty() => "any labels".to_owned(),
        Some(selector) => selector.to_string(),
        None => "a missing selector".to_owned(),
    }
}
