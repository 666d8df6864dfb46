//! What a placement preview asks of the API server's admission.

use serde::Serialize;
use specta::Type;

use crate::Note;
use crate::kubernetes::{Pod, PodSummary};

/// The admission plugins that are modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
pub enum AdmissionPlugin {
    LimitRanger,
    ServiceAccount,
    Priority,
    RuntimeClass,
    /// No plugin: the pod's own amounts contradict its containers', which a workload's template is not checked for.
    Validation,
    PodSecurity,
    ResourceQuota,
}

/// Why the API server would not create a pod.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Refusal {
    pub plugin: AdmissionPlugin,
    /// The rule that refuses, as an object of a sentence: "the quota `team-a`".
    pub rule: String,
    /// The facts behind it, with no full stop: "requests.cpu, 3.5 of 4 used".
    pub detail: String,
}

/// Admission over one preview, which creates and deletes pods one by one.
pub trait Admission {
    /// The pod as the server would store it, with defaults, priority and overhead. It is not charged to a quota yet.
    fn prepare(&mut self, pod: &Pod) -> Result<Pod, Refusal>;

    /// Counts a prepared pod against its namespace's quotas, unless it would exceed one.
    fn charge(&mut self, pod: &PodSummary) -> Result<(), Refusal>;

    /// Charges up to `count` copies of a pod. Returns how many were admitted, and why the next one was not.
    fn charge_many(&mut self, pod: &PodSummary, count: i64) -> (i64, Option<Refusal>);

    /// Gives back the share of a pod that is deleted.
    fn release(&mut self, pod: &PodSummary);

    /// What it had to say since the last call: defaults that it applied, warnings, and what it could not check.
    fn take_notes(&mut self) -> Vec<Note>;
}
