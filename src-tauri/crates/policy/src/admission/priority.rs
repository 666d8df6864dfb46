//! The Priority plugin: a pod's priority and preemption policy come from its class.

use qd_model::Stated;
use qd_model::kubernetes::{AdmissionPlugin, PodSpec, Priority, Refusal};

use super::wording::refusal;

/// Writes a priority into a pod, which may not state anything else.
pub(super) fn apply(priority: Priority, spec: &mut PodSpec) -> Result<(), Refusal> {
    let policy = if priority.never_preempts { "Never" } else { "PreemptLowerPriority" };
    let mismatch = match (spec.priority, spec.preemption_policy.stated()) {
        (Some(own), _) if own != priority.value => {
            format!("the pod states priority {own}, where it gets {}", priority.value)
        }
        (_, Some(own)) if own != policy => format!("the pod states preemptionPolicy {own}, where it gets {policy}"),
        _ => {
            (spec.priority_class_name, spec.priority) = (priority.class, Some(priority.value));
            policy.clone_into(&mut spec.preemption_policy);
            return Ok(());
        }
    };
    Err(match priority.class.stated() {
        Some(class) => refusal(AdmissionPlugin::Priority, "priority class", class, mismatch),
        None => {
            Refusal { plugin: AdmissionPlugin::Priority, rule: "the default priority".to_owned(), detail: mismatch }
        }
    })
}
