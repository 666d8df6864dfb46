//! A member cluster as the filter, score and select plugins see it.

use std::num::Wrapping;

use qd_model::kubeadmiral::{Cluster, Resource};

use super::int::Int;
use super::variation::Excess;

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub cluster: &'a Cluster,
    /// Its place among the members, which orders them by name without reading one.
    pub position: usize,
    /// Whether the workload is there now.
    pub placed: bool,
    pub excess: Option<Excess>,
}

impl Candidate<'_> {
    /// The cluster's capacity, and how much of it would be in use with one more pod.
    pub fn load(&self, resource: Resource, request: i64) -> (Int, Int) {
        let supply = self.cluster.supply(resource);
        let (capacity, available) = (supply.allocatable.unwrap_or(0), supply.available.unwrap_or(0));
        // The scheduler stops subtracting at the first resource whose available exceeds its allocatable.
        let subtracted = match (&self.cluster.overstated, self.excess) {
            (None, _) => true,
            (Some(first), None) => resource.name() < first.as_str(),
            (Some(_), Some(Excess::First)) => false,
            (Some(_), Some(Excess::Last)) => available <= capacity,
        };
        let free = if subtracted { available } else { 0 };
        (Wrapping(capacity), Wrapping(capacity) - Wrapping(free) + Wrapping(request))
    }
}
