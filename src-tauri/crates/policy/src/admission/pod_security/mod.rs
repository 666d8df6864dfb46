//! The PodSecurity plugin: the standard that a namespace's labels ask for, and the controls that a pod violates.

mod baseline;
mod control;
mod restricted;

use std::fmt;

use control::{Subject, Violation};

use qd_model::Labels;
use qd_model::kubernetes::{AdmissionPlugin, Pod, Refusal};

const PREFIX: &str = "pod-security.kubernetes.io";

/// A level of the Pod Security Standards, the most permissive first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Privileged,
    Baseline,
    Restricted,
}

/// A level as of one version of Kubernetes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Standard {
    pub level: Level,
    /// The minor version. `None` is the latest.
    version: Option<u32>,
}

impl Standard {
    pub fn latest(level: Level) -> Self {
        Self { level, version: None }
    }

    /// What a namespace enforces, if it says. A level that is misspelt counts as restricted.
    pub fn enforced(labels: &Labels) -> Option<Self> {
        Self::labelled(labels, "enforce", Level::Restricted)
    }

    /// What a namespace warns about, if it says. A level that is misspelt warns of nothing.
    pub fn warned(labels: &Labels) -> Option<Self> {
        Self::labelled(labels, "warn", Level::Privileged)
    }

    fn labelled(labels: &Labels, mode: &str, misspelt: Level) -> Option<Self> {
        let level = match labels.get(&format!("{PREFIX}/{mode}"))? {
            "privileged" => Level::Privileged,
            "baseline" => Level::Baseline,
            "restricted" => Level::Restricted,
            _ => misspelt,
        };
        let minor = labels.get(&format!("{PREFIX}/{mode}-version")).and_then(|version| version.strip_prefix("v1."));
        let version = minor.and_then(|minor| minor.parse::<u32>().ok().filter(|number| number.to_string() == minor));
        Some(Self { level, version })
    }

    /// The names of the controls that the pod violates, if there are any: "Host ports, Capabilities".
    pub fn violated_controls(self, pod: &Pod) -> Option<String> {
        let mut controls: Vec<_> = self.violations(pod).into_iter().map(|violation| violation.control).collect();
        controls.dedup();
        (!controls.is_empty()).then(|| controls.join(", "))
    }

    fn violations(self, pod: &Pod) -> Vec<Violation> {
        let subject = Subject::new(pod, self.version.unwrap_or(u32::MAX));
        let mut found = if self.level >= Level::Baseline { baseline::violations(&subject) } else { Vec::new() };
        if self.level == Level::Restricted {
            found.retain(|violation| !restricted::replaces(&subject, violation.control));
            found.extend(restricted::violations(&subject));
        }
        found
    }

    /// Refuses a pod that violates any control.
    pub fn check(self, pod: &Pod) -> Result<(), Refusal> {
        let violations = self.violations(pod);
        if violations.is_empty() {
            return Ok(());
        }
        let clauses: Vec<_> = violations.into_iter().map(|violation| violation.clause).collect();
        Err(Refusal { plugin: AdmissionPlugin::PodSecurity, rule: self.to_string(), detail: clauses.join("; ") })
    }
}

/// "the Pod Security level `baseline`"
impl fmt::Display for Standard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = format!("{:?}", self.level).to_lowercase();
        let version = self.version.map(|minor| format!(":v1.{minor}")).unwrap_or_default();
        write!(out, "the Pod Security level `{level}{version}`")
    }
}
