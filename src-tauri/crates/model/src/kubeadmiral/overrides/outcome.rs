//! The copies that clusters receive, the rule behind each change, and why a cluster may receive nothing.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use qd_manifest::FieldPath;
use serde_json::Value;

use super::json_patch;
use crate::kubeadmiral::{Patch, template};
use crate::wording::abridged;
use crate::{Cell, Key, KindId};

/// A place in an override policy.
#[derive(Clone, Debug, PartialEq)]
pub struct OverrideOrigin {
    pub kind: &'static str,
    /// Empty for a cluster-wide policy.
    pub namespace: String,
    pub name: String,
    /// From 0. `None` for the policy as a whole.
    pub rule: Option<usize>,
    pub path: FieldPath,
}

impl OverrideOrigin {
    pub(super) fn at(&self, field: &FieldPath) -> Self {
        Self { path: self.path.join(field), ..self.clone() }
    }

    /// The policy's key.
    pub fn key(&self) -> Key {
        Key::named(&self.namespace, &self.name)
    }

    /// A link to the policy that names the rule.
    pub fn link(&self) -> Cell {
        Cell::link(self.to_string(), self.kind, self.key())
    }
}

impl fmt::Display for OverrideOrigin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", KindId::from(self.kind).name(), self.name)?;
        self.rule.map_or(Ok(()), |rule| write!(out, ", rule {}", rule + 1))
    }
}

/// One change on the way to a cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct OverrideStep {
    /// `None` for the scheduler's replica count.
    pub origin: Option<OverrideOrigin>,
    pub patch: Patch,
}

/// The object that a cluster is sent.
#[derive(Debug, PartialEq)]
pub struct Received {
    pub object: Value,
    /// After overrides. `None` for a kind that has no replicas.
    pub replicas: Option<i64>,
    pub steps: Vec<OverrideStep>,
    /// The entries that reach the cluster and find nothing to change, each with the reason.
    pub skipped: Vec<(OverrideOrigin, String)>,
}

impl Received {
    /// The object after each of its steps.
    pub fn stages(&self, kind: &str, start: &Value) -> Vec<(&OverrideStep, Value)> {
        let mut object = start.clone();
        let applied = self.steps.iter().filter_map(|step| {
            json_patch::apply(kind, &mut object, &step.patch).ok()?;
            Some((step, template::stored(kind, object.clone())))
        });
        applied.collect()
    }
}

/// How far a failure reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverrideFault {
    /// The policy does not exist, which holds up every cluster.
    Missing,
    /// The override controller gives up, which holds up every cluster.
    Rejected,
    /// The patches cannot be applied as the object is sent, which holds up only the clusters concerned.
    NotApplied,
    /// The list of policies is incomplete, so nothing can be said.
    Unknown,
}

/// Why some clusters, or all, are sent nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct OverrideFailure {
    pub fault: OverrideFault,
    pub origin: OverrideOrigin,
    /// Those for which it arises. Empty where it does not depend on the cluster.
    pub clusters: Vec<String>,
    /// A clause: "container app already has the variable MODE".
    pub why: String,
}

impl OverrideFailure {
    /// Whether no cluster at all is sent anything.
    pub fn holds_all(&self) -> bool {
        matches!(self.fault, OverrideFault::Missing | OverrideFault::Rejected)
    }
}

impl fmt::Display for OverrideFailure {
    /// The cause, and what follows from it.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HELD: &str = "Until that is mended, no change to the workload reaches";
        let Self { origin, why, .. } = self;
        let names = abridged(&self.clusters, 4);
        match self.fault {
            OverrideFault::Unknown => write!(out, "What {origin} changes is not known: {why}."),
            OverrideFault::Missing => write!(out, "{origin} does not exist. {HELD} any cluster."),
            _ if self.clusters.is_empty() => write!(out, "{origin} fails: {why}. {HELD} any cluster."),
            OverrideFault::Rejected => write!(out, "{origin} fails for {names}: {why}. {HELD} any cluster."),
            OverrideFault::NotApplied => write!(out, "{origin} fails for {names}: {why}. {HELD} {names}."),
        }
    }
}

/// What a workload's clusters are sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Delivery {
    /// The object before scheduling and overrides.
    pub template: Value,
    /// By cluster. Clusters that are treated alike share one, and a cluster that is held up has none.
    pub copies: BTreeMap<String, Arc<Received>>,
    pub failures: Vec<OverrideFailure>,
}

impl Delivery {
    /// The first failure that keeps every cluster from being sent anything.
    pub fn held_up(&self) -> Option<&OverrideFailure> {
        self.failures.iter().find(|failure| failure.holds_all())
    }

    /// Each copy once, with the clusters that receive it.
    pub fn groups(&self) -> Vec<(Vec<&str>, &Received)> {
        let mut groups: Vec<(Vec<&str>, &Received)> = Vec::new();
        for (cluster, copy) in &self.copies {
            match groups.iter_mut().find(|(_, own)| std::ptr::eq(*own, Arc::as_ptr(copy))) {
                Some((clusters, _)) => clusters.push(cluster),
                None => groups.push((vec![cluster.as_str()], &**copy)),
            }
        }
        groups
    }
}
