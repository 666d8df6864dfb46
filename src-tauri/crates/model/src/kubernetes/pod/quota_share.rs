//! What a pod counts for in its namespace's quotas.

use crate::kubernetes::{
    ObjectMeta, PodAffinityTerm, PodSpec, PodStatus, QuotaShare, ResourceList, ResourceRequirements,
};
use crate::{Pairs, Quantity};

pub(super) fn of(metadata: &ObjectMeta, spec: &PodSpec, status: &PodStatus) -> QuotaShare {
    let mut requests = spec.container_total(|container| {
        let stated = requests_or_limits(&container.resources);
        let Some(held) = status.held_by(container) else { return stated };
        largest([&held.running.requests, held.allocated], (!held.replaces_spec).then_some(stated))
    });
    let mut limits = spec.container_total(|container| {
        let stated = stated_limits(&container.resources);
        let Some(held) = status.held_by(container) else { return stated };
        largest([&held.running.limits], (!held.replaces_spec).then_some(stated))
    });
    let mut best_effort = !has_cpu_or_memory(&requests) && !has_cpu_or_memory(&limits);
    if let Some(pod_level) = &spec.resources {
        let (own_requests, own_limits) = (stated_requests(pod_level), stated_limits(pod_level));
        best_effort = !has_cpu_or_memory(&own_requests) && !has_cpu_or_memory(&own_limits);
        requests.combine(&own_limits, |containers, _| containers);
        requests.combine(&own_requests, |_, own| own);
        limits.combine(&own_limits, |_, own| own);
    }
    for (name, overhead) in spec.overhead.as_ref().map(ResourceList::from).unwrap_or_default().iter() {
        requests.set(name, requests.get(name).unwrap_or_default() + overhead);
        if let Some(limit) = limits.get(name).filter(|limit| *limit != Quantity::ZERO) {
            limits.set(name, limit + overhead);
        }
    }
    QuotaShare {
        requests,
        limits,
        best_effort,
        priority_class: spec.priority_class_name.as_str().into(),
        has_deadline: spec.active_deadline_seconds.is_some_and(|seconds| seconds >= 0),
        looks_across_namespaces: looks_across_namespaces(spec),
        exists: !(metadata.uid.is_empty() && spec.node_name.is_empty() && status.phase.is_empty()),
    }
}

fn largest<const N: usize>(reported: [&Pairs; N], stated: Option<ResourceList>) -> ResourceList {
    let mut largest = stated.unwrap_or_default();
    reported.into_iter().for_each(|list| largest.combine(&list.into(), Quantity::max));
    largest
}

fn stated_requests(resources: &ResourceRequirements) -> ResourceList {
    ResourceList::from(&resources.requests)
}

fn stated_limits(resources: &ResourceRequirements) -> ResourceList {
    ResourceList::from(&resources.limits)
}

fn requests_or_limits(resources: &ResourceRequirements) -> ResourceList {
    let mut requests = stated_requests(resources);
    requests.combine(&stated_limits(resources), |request, _| request);
    requests
}

fn has_cpu_or_memory(amounts: &ResourceList) -> bool {
    ["cpu", "memory"].iter().any(|name| amounts.get(name).is_some_and(|amount| amount > Quantity::ZERO))
}

fn looks_across_namespaces(spec: &PodSpec) -> bool {
    let crosses = |term: &PodAffinityTerm| !term.namespaces.is_empty() || term.namespace_selector.is_some();
    [&spec.affinity.pod_affinity, &spec.affinity.pod_anti_affinity].iter().any(|affinity| {
        affinity.required.iter().chain(affinity.preferred.iter().map(|it| &it.pod_affinity_term)).any(crosses)
    })
}
