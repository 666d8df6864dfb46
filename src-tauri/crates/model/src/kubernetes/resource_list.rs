//! Exact amounts by resource name, as limit ranges and quotas compare them.

use serde::Deserialize;

use crate::kubernetes::{Container, PodSpec, ResourceRequirements};
use crate::{Pairs, Quantity, show_bytes, show_cpu};

/// Amounts in the order of their names. Unlike `Resources`, it rounds nothing and tells zero from not stated.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "Pairs")]
pub struct ResourceList(Vec<(Box<str>, Quantity)>);

/// Entries that are no quantity are left out.
impl From<&Pairs> for ResourceList {
    fn from(list: &Pairs) -> Self {
        list.iter().filter_map(|(name, amount)| Some((name, amount.quantity()?))).collect()
    }
}

impl From<Pairs> for ResourceList {
    fn from(list: Pairs) -> Self {
        Self::from(&list)
    }
}

/// Of two entries with one name, the later counts.
impl<N: AsRef<str>> FromIterator<(N, Quantity)> for ResourceList {
    fn from_iter<I: IntoIterator<Item = (N, Quantity)>>(amounts: I) -> Self {
        let mut list = Self::default();
        amounts.into_iter().for_each(|(name, amount)| list.set(name.as_ref(), amount));
        list
    }
}

impl ResourceList {
    /// The amount of a resource, if one is stated.
    pub fn get(&self, name: &str) -> Option<Quantity> {
        self.iter().find(|(own, _)| *own == name).map(|(_, amount)| amount)
    }

    /// Replaces the amount of one resource.
    pub fn set(&mut self, name: &str, amount: Quantity) {
        match self.0.binary_search_by(|(own, _)| (**own).cmp(name)) {
            Ok(at) => self.0[at].1 = amount,
            Err(at) => self.0.insert(at, (name.into(), amount)),
        }
    }

    /// Each name with its amount.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Quantity)> {
        self.0.iter().map(|(name, amount)| (&**name, *amount))
    }

    /// Whether it states nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds each amount of `other`.
    pub fn add(&mut self, other: &Self) {
        self.combine(other, |own, other| own + other);
    }

    /// Takes in the amounts of `other`, with `join` deciding where both state one.
    pub fn combine(&mut self, other: &Self, join: impl Fn(Quantity, Quantity) -> Quantity) {
        for (name, amount) in other.iter() {
            self.set(name, self.get(name).map_or(amount, |own| join(own, amount)));
        }
    }

    /// An amount for people, by the name of its resource or of a quota's limit: `0.4`, `512 MiB`, `10`.
    pub fn show(name: &str, amount: Quantity) -> String {
        let last = name.rsplit('/').next().unwrap_or(name);
        match last.trim_start_matches("requests.").trim_start_matches("limits.") {
            "memory" | "storage" | "ephemeral-storage" => show_bytes(amount.units()),
            resource if resource.starts_with("hugepages-") => show_bytes(amount.units()),
            "cpu" => show_cpu(amount.millis()),
            _ => amount.units().to_string(),
        }
    }
}

impl ResourceRequirements {
    /// Whether a pod may state this resource for all of its containers together.
    pub fn is_pod_level(name: &str) -> bool {
        matches!(name, "cpu" | "memory") || name.starts_with("hugepages-")
    }
}

impl PodSpec {
    /// The larger of all that runs together, and of each init container beside the sidecars started before it.
    pub fn container_total(&self, amounts: impl Fn(&Container) -> ResourceList) -> ResourceList {
        let (mut running, mut starting) = (ResourceList::default(), ResourceList::default());
        for container in &self.init_containers {
            let mut own = amounts(container);
            if container.is_sidecar() {
                running.add(&own);
            } else {
                own.add(&running);
                starting.combine(&own, Quantity::max);
            }
        }
        self.containers.iter().for_each(|container| running.add(&amounts(container)));
        running.combine(&starting, Quantity::max);
        running
    }
}
