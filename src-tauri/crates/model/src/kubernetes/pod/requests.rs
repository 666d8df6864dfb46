//! How the requests of a pod's containers add up.

use crate::kubernetes::{Container, ContainerStatus, PodSpec, PodStatus, Resources};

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
        let mut own = of_container(container, &status.init_container_statuses, unstated);
        if container.is_sidecar() {
            running.add(&own);
        } else {
            own.add(&running);
            starting.combine(&own, i64::max);
        }
    }
    for container in &spec.containers {
        running.add(&of_container(container, &status.container_statuses, unstated));
    }
    running.combine(&starting, i64::max);
    running
}

fn of_container(container: &Container, statuses: &[ContainerStatus], unstated: &Resources) -> Resources {
    let mut requests = unstated.clone();
    requests.overlay(&container.resources.limits);
    requests.overlay(&container.resources.requests);
    // A container that is being resized in place holds the larger of its old and new amounts.
    if let Some(status) = statuses.iter().find(|status| status.name == container.name) {
        requests.combine(&Resources::from(&status.resources.requests), i64::max);
    }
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
    fn pod_level_amounts_replace_the_containers_and_overhead_is_added() {
        let (requests, limits) = (json!({"requests": {"cpu": 2}}), json!({"limits": {"cpu": 5}}));
        assert_eq!(cpu(json!({"resources": requests, "overhead": {"cpu": "250m"}, "containers": [asking("1")]})), 2250);
        assert_eq!(cpu(json!({"resources": limits, "containers": [asking("1")]})), 1000);
        assert_eq!(cpu(json!({"resources": limits, "containers": [{}]})), 5000);
    }
}
