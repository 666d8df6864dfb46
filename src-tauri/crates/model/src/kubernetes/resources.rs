//! Amounts of CPU, memory and the other resources, and how a pod's containers add up.

use serde_json::Value;

use crate::quantity::{show_bytes, show_cpu};
use crate::{Json, Quantity};

/// No amount is negative, and sums saturate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resources {
    /// Millicores.
    pub cpu: i64,
    /// Bytes.
    pub memory: i64,
    pub ephemeral_storage: i64,
    /// GPUs, huge pages and the like.
    extended: Box<[(Box<str>, i64)]>,
}

impl Resources {
    /// A resource list, such as `status.allocatable`.
    pub fn from_json(list: &Value) -> Self {
        let mut resources = Self::default();
        resources.overlay(list);
        resources
    }

    /// Takes the amounts that `list` states and keeps the rest.
    fn overlay(&mut self, list: &Value) {
        for (name, amount) in list.entries("").filter(|(name, _)| *name != "pods") {
            if let Some(amount) = amount.quantity("") {
                self.set(name, Self::amount(name, amount));
            }
        }
    }

    /// A quantity in the unit that the resource is counted in.
    pub fn amount(name: &str, quantity: Quantity) -> i64 {
        if name == "cpu" { quantity.millis() } else { quantity.units() }.max(0)
    }

    pub fn get(&self, name: &str) -> i64 {
        match name {
            "cpu" => self.cpu,
            "memory" => self.memory,
            "ephemeral-storage" => self.ephemeral_storage,
            _ => self.extended.iter().find(|(own, _)| **own == *name).map_or(0, |(_, amount)| *amount),
        }
    }

    pub fn set(&mut self, name: &str, amount: i64) {
        match name {
            "cpu" => self.cpu = amount,
            "memory" => self.memory = amount,
            "ephemeral-storage" => self.ephemeral_storage = amount,
            _ => match self.extended.iter_mut().find(|(own, _)| **own == *name) {
                Some((_, own)) => *own = amount,
                None => self.extended = self.extended.iter().cloned().chain([(name.into(), amount)]).collect(),
            },
        }
    }

    /// The resources of which there is any.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        let basic = [("cpu", self.cpu), ("memory", self.memory), ("ephemeral-storage", self.ephemeral_storage)];
        let extended = self.extended.iter().map(|(name, amount)| (&**name, *amount));
        basic.into_iter().chain(extended).filter(|(_, amount)| *amount > 0)
    }

    pub fn add(&mut self, other: &Self) {
        self.combine(other, i64::saturating_add);
    }

    fn combine(&mut self, other: &Self, join: impl Fn(i64, i64) -> i64) {
        self.cpu = join(self.cpu, other.cpu);
        self.memory = join(self.memory, other.memory);
        self.ephemeral_storage = join(self.ephemeral_storage, other.ephemeral_storage);
        for (name, amount) in &other.extended {
            self.set(name, join(self.get(name), *amount));
        }
    }

    /// An amount of the named resource, for people: `0.4`, `512 MiB`.
    pub fn show(name: &str, amount: i64) -> String {
        match name {
            "cpu" => show_cpu(amount),
            "memory" | "ephemeral-storage" => show_bytes(amount),
            _ if name.starts_with("hugepages-") => show_bytes(amount),
            _ => amount.to_string(),
        }
    }

    /// What a pod asks for as a whole. `unstated` stands in where a container names no amount.
    pub(super) fn of_pod(pod: &Value, unstated: &Self) -> Self {
        let mut total = Self::of_containers(pod, unstated);
        let pod_level = pod.at("spec.resources");
        if pod_level.is_object() {
            // The API server defaults a missing pod-level request to the containers' sum, or else to the limit.
            let containers = Self::of_containers(pod, &Self::default());
            for (name, limit) in Self::from_json(pod_level.at("limits")).iter() {
                total.set(name, Some(containers.get(name)).filter(|sum| *sum > 0).unwrap_or(limit));
            }
            total.overlay(pod_level.at("requests"));
        }
        total.add(&Self::from_json(pod.at("spec.overhead")));
        total
    }

    /// The larger of all that runs together, and of each init container beside the sidecars started before it.
    pub(super) fn of_containers(pod: &Value, unstated: &Self) -> Self {
        let (mut running, mut starting) = (Self::default(), Self::default());
        for container in pod.list("spec.initContainers") {
            let mut own = Self::of_container(container, pod.list("status.initContainerStatuses"), unstated);
            if container.text("restartPolicy") == "Always" {
                running.add(&own);
            } else {
                own.add(&running);
                starting.combine(&own, i64::max);
            }
        }
        for container in pod.list("spec.containers") {
            running.add(&Self::of_container(container, pod.list("status.containerStatuses"), unstated));
        }
        running.combine(&starting, i64::max);
        running
    }

    fn of_container(container: &Value, statuses: &[Value], unstated: &Self) -> Self {
        let mut requests = unstated.clone();
        requests.overlay(container.at("resources.limits"));
        requests.overlay(container.at("resources.requests"));
        // A container that is being resized in place holds the larger of its old and new amounts.
        if let Some(status) = statuses.iter().find(|status| status["name"] == container["name"]) {
            requests.combine(&Self::from_json(status.at("resources.requests")), i64::max);
        }
        requests
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cpu(spec: Value) -> i64 {
        Resources::of_pod(&json!({ "spec": spec }), &Resources::default()).cpu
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
