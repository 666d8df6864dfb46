//! The Priority plugin: a pod's priority and preemption policy come from its class.

use qd_model::kubernetes::{AdmissionPlugin, PodSpec, PriorityClass, Refusal};
use qd_model::{Incomplete, Snapshot, Stated};

use super::wording::refusal;

/// The classes that every cluster has.
const BUILT_IN: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

/// What a class gives its pods. The default is that of a pod without one.
#[derive(Default)]
pub(super) struct Priority {
    /// Empty for no class.
    pub class: String,
    pub value: i64,
    pub never_preempts: bool,
}

impl Priority {
    /// The priority of the named class, or the cluster's default for an empty name. `None` if there is no such class.
    pub fn find(snapshot: &Snapshot, name: &str) -> Result<Option<Self>, Incomplete> {
        if let Some((_, value)) = BUILT_IN.iter().find(|(own, _)| *own == name) {
            return Ok(Some(Self { class: name.to_owned(), value: *value, never_preempts: false }));
        }
        let classes = snapshot.summaries::<PriorityClass>()?;
        let fitting =
            classes.filter(|(entry, it)| name.stated().map_or(it.global_default, |name| *entry.meta.name == *name));
        let found = fitting.min_by_key(|(_, class)| class.value).map(|(entry, class)| Self {
            class: entry.meta.name.to_string(),
            value: class.value.unwrap_or(0),
            never_preempts: class.preemption_policy == "Never",
        });
        Ok(found.or_else(|| name.is_empty().then(Self::default)))
    }

    /// Writes it into a pod, which may not state anything else.
    pub fn apply(self, spec: &mut PodSpec) -> Result<(), Refusal> {
        let policy = if self.never_preempts { "Never" } else { "PreemptLowerPriority" };
        let mismatch = match (spec.priority, spec.preemption_policy.stated()) {
            (Some(own), _) if own != self.value => {
                format!("the pod states priority {own}, where it gets {}", self.value)
            }
            (_, Some(own)) if own != policy => format!("the pod states preemptionPolicy {own}, where it gets {policy}"),
            _ => {
                (spec.priority_class_name, spec.priority) = (self.class, Some(self.value));
                policy.clone_into(&mut spec.preemption_policy);
                return Ok(());
            }
        };
        Err(match self.class.stated() {
            Some(class) => refusal(AdmissionPlugin::Priority, "priority class", class, mismatch),
            None => {
                Refusal { plugin: AdmissionPlugin::Priority, rule: "the default priority".to_owned(), detail: mismatch }
            }
        })
    }
}
