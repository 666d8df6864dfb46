//! Amounts of CPU, memory and the other resources.

use crate::{Pairs, Quantity, show_bytes, show_cpu};

/// An amount of each resource. No amount is negative, and sums saturate.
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

/// A resource list, such as `status.allocatable`.
impl From<&Pairs> for Resources {
    fn from(list: &Pairs) -> Self {
        let mut resources = Self::default();
        resources.overlay(list);
        resources
    }
}

impl Resources {
    /// Takes the amounts that `list` states and keeps the rest.
    pub(super) fn overlay(&mut self, list: &Pairs) {
        for (name, amount) in list.iter().filter(|(name, _)| *name != "pods") {
            if let Some(amount) = amount.quantity() {
                self.set(name, Self::amount(name, amount));
            }
        }
    }

    /// A quantity in the unit that the resource is counted in.
    pub fn amount(name: &str, quantity: Quantity) -> i64 {
        if name == "cpu" { quantity.millis() } else { quantity.units() }.max(0)
    }

    /// The amount of a resource by its Kubernetes name; zero if there is none.
    pub fn get(&self, name: &str) -> i64 {
        match name {
            "cpu" => self.cpu,
            "memory" => self.memory,
            "ephemeral-storage" => self.ephemeral_storage,
            _ => self.extended.iter().find(|(own, _)| **own == *name).map_or(0, |(_, amount)| *amount),
        }
    }

    /// Replaces the amount of one resource.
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

    /// Adds each amount of `other`.
    pub fn add(&mut self, other: &Self) {
        self.combine(other, i64::saturating_add);
    }

    /// Takes away each amount of `other`, down to zero.
    pub fn subtract(&mut self, other: &Self) {
        self.combine(other, |own, taken| (own - taken).max(0));
    }

    pub(super) fn combine(&mut self, other: &Self, join: impl Fn(i64, i64) -> i64) {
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
}
