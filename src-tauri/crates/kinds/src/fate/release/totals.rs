//! What a release asks of its cluster in all.

use std::fmt;

use qd_model::kubernetes::{Container, PodSpec, ResourceList};
use qd_model::wording::{counted, listed};
use qd_model::{Quantity, from_value};
use serde::Serialize;
use specta::Type;

use super::claim::ClaimSource;
use super::contents::Release;

/// The sums of a release's requests and claims, for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub pods: u32,
    pub cpu: String,
    pub memory: String,
    /// Of the claims that the release makes. `None` where it makes none.
    pub disk: Option<String>,
    /// Other requests, such as `2 nvidia.com/gpu`.
    pub others: Vec<String>,
    /// The pods that ask for neither CPU nor memory. They use some all the same.
    pub without_requests: u32,
}

impl Release {
    /// Fails with the block in which an amount is no quantity.
    pub fn totals(&self) -> Result<Totals, &'static str> {
        let (mut requests, mut without_requests) = (ResourceList::default(), 0);
        for workload in &self.workloads {
            let pod: PodSpec = from_value(&workload.pod);
            let mut stated =
                pod.containers.iter().flat_map(|it| it.resources.requests.iter().chain(it.resources.limits.iter()));
            if stated.any(|(_, amount)| !amount.is_null() && amount.quantity().is_none()) {
                return Err(workload.block);
            }
            let own = pod.container_total(requests_of);
            if own.get("cpu").or(own.get("memory")).is_none() {
                without_requests += workload.replicas;
            }
            requests.add(&own.iter().map(|(name, amount)| (name, amount.times(workload.replicas.into()))).collect());
        }
        let made = self.claims.iter().filter(|claim| claim.source != ClaimSource::Existing);
        let sizes: Vec<Quantity> =
            made.map(|claim| claim.size.parse().map_err(|_| claim.block)).collect::<Result<_, _>>()?;
        let shown = |name| ResourceList::show(name, requests.get(name).unwrap_or(Quantity::ZERO));
        let others = requests.iter().filter(|(name, _)| !matches!(*name, "cpu" | "memory"));
        Ok(Totals {
            pods: self.workloads.iter().map(|workload| workload.replicas).sum(),
            cpu: shown("cpu"),
            memory: shown("memory"),
            disk: sizes.into_iter().reduce(|sum, size| sum + size).map(|sum| ResourceList::show("storage", sum)),
            others: others.map(|(name, _)| format!("{} {name}", shown(name))).collect(),
            without_requests,
        })
    }
}

/// A limit stands in for a request that is not stated.
fn requests_of(container: &Container) -> ResourceList {
    let [limits, requests] = [&container.resources.limits, &container.resources.requests].map(ResourceList::from);
    limits.iter().chain(requests.iter()).collect()
}

/// `8 CPU, 8 GiB of memory and 5 GiB of disk for 8 pods, 6 of them with no requests`
impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let computing = [format!("{} CPU", self.cpu), format!("{} of memory", self.memory)];
        let disk = self.disk.as_ref().map_or_else(|| "no disk".to_owned(), |disk| format!("{disk} of disk"));
        let amounts = listed(computing.iter().chain(&self.others).chain([&disk]));
        write!(out, "{amounts} for {}", counted(self.pods, "pod"))?;
        match self.without_requests {
            0 => Ok(()),
            pods => write!(out, ", {pods} of them with no requests"),
        }
    }
}
