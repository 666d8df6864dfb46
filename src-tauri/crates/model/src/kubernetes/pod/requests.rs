//! How the requests of a pod's containers add up.

use crate::kubernetes::{Container, PodSpec, PodStatus, Resources};

/// What a pod asks for as a whole. `unstated` stands in where a container names no amount.
pub(super) fn of_pod(spec: &PodSpec, status: &PodStatus, unstated: &Resources) -> Resources {
    let mut total = of_containers(spec, status, unstated);
    if let Some(pod_level) = &spec.resources {
        // The API server defaults a missing pod-level request to the containers' sum, or else to the limit.
        let containers = of_containers(spec, status, &Resources::default());
        for (name, limit) in Resources::from(&pod_level.limits).iter() {
            total.set(name, Some(containers.get(name)).filter(|sum| *sum > 0).unwrap_or(limit));
        }
        total.overlay(&pod_level.requests);
    }
    total.add(&overhead(spec));
    total
}

pub(super) fn overhead(spec: &PodSpec) -> Resources {
    spec.overhead.as_ref().map(Resources::from).unwrap_or_default()
}

/// The larger of all that runs together, and of each init container beside the sidecars started before it.
pub(super) fn of_containers(spec: &PodSpec, status: &PodStatus, unstated: &Resources) -> Resources {
    let (mut running, mut starting) = (Resources::default(), Resources::default());
    for container in &spec.init_containers {
        let mut own = of_container(container, status, unstated);
        if container.is_sidecar() {
            running.add(&own);
        } else {
            own.add(&running);
            starting.combine(&own, i64::max);
        }
    }
    for container in &spec.containers {
        running.add(&of_container(container, status, unstated));
    }
    running.combine(&starting, i64::max);
    running
}

fn of_container(container: &Container, status: &PodStatus, unstated: &Resources) -> Resources {
    let (mut requests, held) = (unstated.clone(), status.held_by(container));
    let stated = [&container.resources.limits, &container.resources.requests];
    let stated = stated.into_iter().filter(|_| !held.as_ref().is_some_and(|held| held.replaces_spec));
    let reported = held.iter().flat_map(|held| [&held.running.requests, held.allocated]);
    // Each list first replaces what stands in for an amount, and only then do the largest amounts win.
    reported.clone().chain(stated).for_each(|list| requests.overlay(list));
    reported.for_each(|list| requests.combine(&Resources::from(list), i64::max));
    requests
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::from_value;

    fn cpu(spec: Value) -> i64 {
        of_pod(&from_value(&spec), &PodStatus::default(), &Resources::default()).cpu
    }

    fn asking(cpu: &str) -> Value {
        json!({"resources": {"requests": {"cpu": cpu}}})
    }

    #[test]
    fn an_init_container_counts_beside_the_sidecars_before_it() {
        let sidecar = json!({"restartPolicy": "Always", "resources": {"limits": {"cpu": "1"}}});
        assert_eq!(cpu(json!({"initContainers": [sidecar, asking("3")], "containers": [asking("1")]})), 4000);
        assert_eq!(cpu(json!({"initContainers": [asking("3"), sidecar], "containers": [asking("1")]})), 3000);
    }

    #[test]
    fn a_resize_counts_as_the_largest_amount_unless_it_is_infeasible() {
        let counted = |reason: &str, [stated, allocated, running]: [&str; 3]| {
            let mut container = asking(running);
            container["allocatedResources"] = json!({"cpu": allocated});
            let conditions = [json!({"type": "PodResizePending", "status": "True", "reason": reason})];
            let status = from_value(&json!({"conditions": conditions, "containerStatuses": [container]}));
            let spec = from_value(&json!({"containers": [asking(stated)]}));
            let quota = super::super::quota_share::of(&Default::default(), &spec, &status).requests.get("cpu");
            let cpu = of_pod(&spec, &status, &Resources::default()).cpu;
            assert_eq!(quota.map(crate::Quantity::millis), Some(cpu));
            cpu
        };
        assert_eq!(counted("Infeasible", ["16", "1", "1"]), 1000);
        assert_eq!(counted("Infeasible", ["16", "2", "1"]), 2000);
        assert_eq!(counted("Deferred", ["3", "1", "1"]), 3000);
        assert_eq!(counted("", ["1", "1", "2"]), 2000);
        assert_eq!(counted("", ["1", "3", "2"]), 3000);
    }

    #[test]
    fn pod_level_amounts_replace_the_containers_and_overhead_is_added() {
        let (requests, limits) = (json!({"requests": {"cpu": 2}}), json!({"limits": {"cpu": 5}}));
        assert_eq!(cpu(json!({"resources": requests, "overhead": {"cpu": "250m"}, "containers": [asking("1")]})), 2250);
        assert_eq!(cpu(json!({"resources": limits, "containers": [asking("1")]})), 1000);
        assert_eq!(cpu(json!({"resources": limits, "containers": [{}]})), 5000);
    }
}
