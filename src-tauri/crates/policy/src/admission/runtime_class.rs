//! The RuntimeClass plugin: a pod gets its runtime's overhead, node selector and tolerations.

use qd_model::kubernetes::{AdmissionPlugin, PodSpec, Refusal, ResourceList, RuntimeClass};
use qd_model::wording::listed;

use super::wording::refusal;

/// Merges the class into a pod, which may not contradict it. Gives a sentence about the overhead, if there is any.
pub(super) fn apply(class: &RuntimeClass, spec: &mut PodSpec) -> Result<Option<String>, Refusal> {
    let name = &spec.runtime_class_name;
    let refuse = |detail| Err(refusal(AdmissionPlugin::RuntimeClass, "runtime class", name, detail));
    let mut sentence = None;
    if let Some(overhead) = &class.overhead {
        let stated = spec.overhead.as_ref().map(ResourceList::from).unwrap_or_default();
        if !stated.is_empty() && stated != ResourceList::from(&overhead.pod_fixed) {
            return refuse("the pod states another overhead than the class".to_owned());
        }
        spec.overhead = Some(overhead.pod_fixed.clone());
        let amounts = listed(overhead.pod_fixed.iter().map(|(resource, amount)| format!("{resource} {amount}")));
        sentence = (!amounts.is_empty()).then(|| format!("The runtime class `{name}` adds {amounts} to each pod."));
    }
    for (key, needed) in class.scheduling.node_selector.iter() {
        if let Some(own) = spec.node_selector.get(key).filter(|own| *own != &**needed) {
            return refuse(format!("it needs nodes with {key}={needed}, and the pod selects {key}={own}"));
        }
    }
    spec.node_selector.fill_from(&class.scheduling.node_selector);
    let missing: Vec<_> = class.scheduling.tolerations.iter().filter(|it| !spec.tolerations.contains(it)).collect();
    spec.tolerations.extend(missing.into_iter().cloned());
    Ok(sentence)
}

/// Refuses a pod that states an overhead which no class gives it.
pub(super) fn check_overhead(class: Option<&RuntimeClass>, spec: &PodSpec) -> Result<(), Refusal> {
    let is_stated = spec.overhead.as_ref().is_some_and(|overhead| overhead.iter().next().is_some());
    if is_stated && class.is_none_or(|class| class.overhead.is_none()) {
        return Err(Refusal {
            plugin: AdmissionPlugin::RuntimeClass,
            rule: "the rule for overhead".to_owned(),
            detail: "only a runtime class may give a pod an overhead".to_owned(),
        });
    }
    Ok(())
}
