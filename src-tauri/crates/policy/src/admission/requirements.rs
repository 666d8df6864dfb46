//! The API's own defaults and rules for a pod's requests and limits, which come before and after a limit range's.

use qd_model::kubernetes::{Container, PodSpec, ResourceList, ResourceRequirements};
use qd_model::{Pairs, Quantity};

/// Fills in what the server does as it decodes a pod: requests from limits, and ports on the host's network.
pub(super) fn apply_api_defaults(spec: &mut PodSpec) {
    for container in spec.init_containers.iter_mut().chain(&mut spec.containers) {
        container.resources.requests.fill_from(&container.resources.limits);
        for port in container.ports.iter_mut().filter(|port| spec.host_network && port.host_port.unwrap_or(0) == 0) {
            port.host_port = port.container_port;
        }
    }
    let (requests, limits) = (spec.container_total(requests_of), spec.container_total(limits_of));
    let Some(own) = spec.resources.as_mut().filter(|own| **own != ResourceRequirements::default()) else { return };
    let unrequested_pages = |name: &str| name.starts_with("hugepages-") && own.requests.get(name).is_none();
    own.limits.fill_from(&written(limits.iter().filter(|(name, _)| unrequested_pages(name))));
    if own.limits.iter().next().is_some() {
        own.requests.fill_from(&written(requests.iter().filter(|(name, _)| matches!(*name, "cpu" | "memory"))));
        own.requests.fill_from(&own.limits);
    }
}

fn written<'a>(amounts: impl Iterator<Item = (&'a str, Quantity)>) -> Pairs {
    let mut list = Pairs::default();
    amounts.for_each(|(name, amount)| list.insert(name, &format!("{}m", amount.millis())));
    list
}

pub(super) fn requests_of(container: &Container) -> ResourceList {
    ResourceList::from(&container.resources.requests)
}

pub(super) fn limits_of(container: &Container) -> ResourceList {
    ResourceList::from(&container.resources.limits)
}

/// The first way in which a pod's requests and limits contradict each other, as a clause.
pub(super) fn contradiction(spec: &PodSpec) -> Option<String> {
    let mut containers = spec.init_containers.iter().chain(&spec.containers);
    containers.find_map(within_container).or_else(|| against_pod_level(spec))
}

fn within_container(container: &Container) -> Option<String> {
    let (name, requests, limits) = (&container.name, requests_of(container), limits_of(container));
    requests.iter().find_map(|(resource, request)| {
        let must_be_equal = resource.starts_with("hugepages-") || is_extended(resource);
        let asks = format!("container `{name}` requests {} of {resource}", ResourceList::show(resource, request));
        match limits.get(resource) {
            Some(limit) if request > limit || (must_be_equal && request != limit) => {
                Some(format!("{asks} with a limit of {}", ResourceList::show(resource, limit)))
            }
            None if must_be_equal => Some(format!("{asks} with no limit")),
            _ => None,
        }
    })
}

/// As [`contradiction`], between a pod's own amounts and its containers' only.
pub(super) fn against_pod_level(spec: &PodSpec) -> Option<String> {
    let own = spec.resources.as_ref()?;
    let above = |amounts: ResourceList, bounds: &Pairs| {
        amounts.iter().find_map(|(name, amount)| {
            let bound = bounds.quantity(name).filter(|bound| amount > *bound)?;
            Some(format!(
                "{} of {name}, above the pod's {}",
                ResourceList::show(name, amount),
                ResourceList::show(name, bound)
            ))
        })
    };
    let total = || spec.container_total(requests_of);
    let requested = above(total(), &own.requests).or_else(|| above(total(), &own.limits));
    requested.map(|excess| format!("the containers request {excess}")).or_else(|| {
        spec.containers.iter().find_map(|container| {
            let excess = above(limits_of(container), &own.limits)?;
            Some(format!("container `{}` is limited to {excess}", container.name))
        })
    })
}

/// Whether a resource is a vendor's, such as `nvidia.com/gpu`.
pub(super) fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}
