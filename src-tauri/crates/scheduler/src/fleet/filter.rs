//! The filter plugins.

use qd_model::kubeadmiral::{Filter, Resource, Taint, any_matches};
use qd_model::timestamp;

use super::candidate::Candidate;

use super::unit::Unit;

/// Why a filter rejected a cluster. Its text is made only on demand, since most rejections are never shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rejection<'a> {
    NotServed,
    Tainted(&'a Taint),
    NotListed,
    Selector,
    Affinity,
    InvalidTerm,
    Unready,
    Terminating,
    Evicted { until: i64 },
    NoKatalyst,
    Insufficient,
}

pub(super) fn check<'a>(plugin: Filter, unit: &Unit, candidate: &Candidate<'a>) -> Option<Rejection<'a>> {
    let Candidate { cluster, placed, .. } = *candidate;
    match plugin {
        Filter::APIResources => (!cluster.serves(unit.type_id)).then_some(Rejection::NotServed),
        Filter::TaintToleration => {
            let repels = |taint: &Taint| taint.effect == "NoExecute" || (taint.effect == "NoSchedule" && !placed);
            cluster.taints.iter().find(|taint| repels(taint) && !unit.tolerates(taint)).map(Rejection::Tainted)
        }
        Filter::PlacementFilter => {
            (!unit.names.is_empty() && !unit.names.contains(&*cluster.name)).then_some(Rejection::NotListed)
        }
        Filter::ClusterAffinity if missing_label(unit, candidate).is_some() => Some(Rejection::Selector),
        Filter::ClusterAffinity => match any_matches(unit.required.as_ref()?, cluster) {
            Ok(true) => None,
            Ok(false) => Some(Rejection::Affinity),
            Err(_) => Some(Rejection::InvalidTerm),
        },
        Filter::ClusterReady => (!placed && !cluster.ready).then_some(Rejection::Unready),
        Filter::ClusterTerminating => cluster.terminating.then_some(Rejection::Terminating),
        Filter::ClusterEvicted => {
            let until = *unit.migration.evictions.get(&cluster.name)?;
            (unit.now < until).then_some(Rejection::Evicted { until })
        }
        Filter::KatalystResourcesExist => {
            let wanted = Resource::KATALYST.into_iter().any(|resource| unit.request(resource).is_some());
            let offered = Resource::KATALYST.into_iter().any(|resource| cluster.supply(resource).allocatable.is_some());
            (!placed && wanted && !offered).then_some(Rejection::NoKatalyst)
        }
        Filter::ClusterResourcesFit => {
            let short = !placed && !unit.requested.is_empty() && lacking(unit, candidate).next().is_some();
            short.then_some(Rejection::Insufficient)
        }
    }
}

fn missing_label<'u>(unit: &Unit<'u>, candidate: &Candidate) -> Option<(&'u String, &'u String)> {
    unit.selector.iter().find(|(key, value)| candidate.cluster.labels.get(key) != Some(value))
}

fn lacking(unit: &Unit, candidate: &Candidate) -> impl Iterator<Item = (Resource, i64)> {
    let requested = unit.requested.iter().copied().filter(|(_, request)| *request > 0);
    [(Resource::Cpu, 0), (Resource::Memory, 0)].into_iter().chain(requested).filter(|&(resource, request)| {
        let (capacity, need) = candidate.load(resource, request);
        need > capacity
    })
}

impl Rejection<'_> {
    /// In the scheduler's own words, sorted.
    pub fn reasons(&self, unit: &Unit, candidate: &Candidate) -> Vec<String> {
        let reason = match self {
            Self::NotServed => "cluster(s) didn't support this APIVersion",
            Self::Tainted(Taint { key, value, .. }) => {
                &format!("cluster(s) had taint {{{key}: {value}}}, that the schedulingUnit didn't tolerate")
            }
            Self::NotListed => "cluster(s) were not in placement list",
            Self::Selector | Self::Affinity | Self::InvalidTerm => "cluster(s) didn't match cluster selector",
            Self::Unready => "cluster(s) were unready",
            Self::Terminating => "cluster(s) were terminating",
            Self::Evicted { .. } => "cluster(s) were evicted due to custom migration configuration",
            Self::NoKatalyst => "Katalyst resource does not exist",
            Self::Insufficient => {
                return lacking(unit, candidate)
                    .map(|(resource, _)| format!("Insufficient {}", resource.name()))
                    .collect();
            }
        };
        vec![reason.to_owned()]
    }

    /// In our own words, with the names and amounts involved.
    pub fn explain(&self, unit: &Unit, candidate: &Candidate) -> String {
        match self {
            Self::NotServed => format!("Does not serve {}", unit.type_id),
            Self::Tainted(taint) => format!("Taint {taint} is not tolerated"),
            Self::NotListed => "Not in the placement list".to_owned(),
            Self::Selector => missing_label(unit, candidate)
                .map(|(key, value)| format!("Lacks label {key}={value}"))
                .unwrap_or_default(),
            Self::Affinity => "Matches no required affinity term".to_owned(),
            Self::InvalidTerm => {
                let why = unit.required.as_ref().and_then(|terms| any_matches(terms, candidate.cluster).err());
                format!("Reached an invalid affinity term: {}", why.unwrap_or_default())
            }
            Self::Unready => "Not ready".to_owned(),
            Self::Terminating => "Leaving the fleet".to_owned(),
            Self::Evicted { until } => format!("Evicted until {}", timestamp(*until)),
            Self::NoKatalyst => "Has no Katalyst resources".to_owned(),
            Self::Insufficient => {
                let shortfalls = lacking(unit, candidate).map(|(resource, request)| {
                    let (capacity, used) = candidate.load(resource, 0);
                    format!("Needs {}, {} free", resource.show(request), resource.show((capacity - used).0))
                });
                shortfalls.collect::<Vec<_>>().join("; ")
            }
        }
    }
}
