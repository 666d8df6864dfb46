//! The LimitRanger plugin: default requests and limits, and their bounds.

use qd_model::kubernetes::{
    AdmissionPlugin, LIMIT_RANGE, LimitRange, LimitRangeItem, LimitRangeSpec, PodSpec, Refusal, ResourceList,
};
use qd_model::wording::listed;
use qd_model::{Incomplete, Pairs, Quantity, Snapshot};

use super::requirements::{contradiction, limits_of, requests_of};
use super::wording::{named, refusal};

/// A limit range with its name.
#[derive(Clone, Copy)]
pub(super) struct NamedRange<'a> {
    pub name: &'a str,
    pub spec: &'a LimitRangeSpec,
}

impl<'a> NamedRange<'a> {
    /// The limit ranges of a namespace.
    pub fn all(snapshot: &'a Snapshot, namespace: &str) -> Result<Vec<Self>, Incomplete> {
        let own = snapshot.list_covering(LIMIT_RANGE, namespace)?.iter().filter(|it| *it.meta.namespace == *namespace);
        Ok(own
            .filter_map(|entry| Some(Self { name: &entry.meta.name, spec: entry.summary::<LimitRange>()? }))
            .collect())
    }

    /// Refuses a claim of this many bytes if that is outside the bounds.
    pub fn check_claim(&self, size: i64) -> Result<(), Refusal> {
        let breach = |(bound, name): (Option<Quantity>, &str), is_broken: fn(&i64, &i64) -> bool| {
            let bound = bound.filter(|bound| is_broken(&size, &bound.units()))?;
            let [size, bound] = [size.into(), bound].map(|amount| ResourceList::show("storage", amount));
            Some(format!("a claim asks for {size}, and the {name} is {bound}"))
        };
        self.refuse(self.items("PersistentVolumeClaim").find_map(|item| {
            let low = breach((item.min.quantity("storage"), "minimum"), i64::lt);
            low.or_else(|| breach((item.max.quantity("storage"), "maximum"), i64::gt))
        }))
    }
    /// Gives each container the requests and limits that it lacks, and says which in a sentence for each set of them.
    pub fn apply_defaults(&self, spec: &mut PodSpec) -> Vec<String> {
        let mut given: Vec<(String, Vec<&str>)> = Vec::new();
        for container in spec.init_containers.iter_mut().chain(&mut spec.containers) {
            let stated = container.resources.clone();
            // Of two items that give a default for one resource, the later counts.
            for item in self.items("Container").rev() {
                container.resources.requests.fill_from(&item.default_request);
                container.resources.limits.fill_from(&item.default);
            }
            let requests = added("requests", &stated.requests, &container.resources.requests);
            let defaults = listed(requests.chain(added("limits", &stated.limits, &container.resources.limits)));
            match given.iter_mut().find(|(same, _)| *same == defaults) {
                Some((_, containers)) => containers.push(&container.name),
                None if defaults.is_empty() => {}
                None => given.push((defaults, vec![&container.name])),
            }
        }
        let sentence = |(defaults, containers)| {
            format!("The limit range `{}` gives {} {defaults}.", self.name, named("container", containers))
        };
        given.into_iter().map(sentence).collect()
    }

    /// Refuses a pod that was valid as written, and that this range's defaults have made invalid.
    pub fn check_defaults(&self, written: &PodSpec, defaulted: &PodSpec) -> Result<(), Refusal> {
        let invalid = contradiction(defaulted).filter(|_| contradiction(written).is_none());
        self.refuse(invalid.map(|clause| format!("with its defaults, {clause}")))
    }

    /// Refuses a pod that is outside the bounds, or has a container that is.
    pub fn check_pod(&self, spec: &PodSpec) -> Result<(), Refusal> {
        for item in self.items("Container") {
            for container in spec.containers.iter().chain(&spec.init_containers) {
                let breach = breach(item, &requests_of(container), &limits_of(container));
                self.refuse(breach.map(|clause| format!("container `{}` {clause}", container.name)))?;
            }
        }
        for item in self.items("Pod") {
            let (mut requests, mut limits) = (spec.container_total(requests_of), spec.container_total(limits_of));
            for (own, name) in spec.resources.iter().flat_map(|own| [(own, "cpu"), (own, "memory")]) {
                own.requests.quantity(name).into_iter().for_each(|amount| requests.set(name, amount));
                own.limits.quantity(name).into_iter().for_each(|amount| limits.set(name, amount));
            }
            self.refuse(breach(item, &requests, &limits).map(|clause| format!("the pod {clause}")))?;
        }
        Ok(())
    }

    fn items(&self, applies_to: &str) -> impl DoubleEndedIterator<Item = &LimitRangeItem> {
        self.spec.limits.iter().filter(move |item| item.applies_to == applies_to)
    }

    fn refuse(&self, detail: Option<String>) -> Result<(), Refusal> {
        detail.map_or(Ok(()), |detail| Err(refusal(AdmissionPlugin::LimitRanger, "limit range", self.name, detail)))
    }
}

fn added<'a>(side: &'a str, stated: &'a Pairs, now: &'a Pairs) -> impl Iterator<Item = String> {
    now.iter()
        .filter(|(name, _)| stated.get(name).is_none())
        .map(move |(name, amount)| format!("{side}.{name} {amount}"))
}

/// The first bound that these amounts break, as a clause that lacks its subject.
fn breach(item: &LimitRangeItem, requests: &ResourceList, limits: &ResourceList) -> Option<String> {
    let has = |side: &str, name: &str, amount: Option<Quantity>| match amount {
        Some(amount) => format!("has {side}.{name} {}", ResourceList::show(name, amount)),
        None => format!("has no {side}.{name}"),
    };
    for (name, min) in ResourceList::from(&item.min).iter() {
        let (request, limit) = (requests.get(name), limits.get(name));
        let low = match limit {
            _ if request.is_none_or(|request| request < min) => has("requests", name, request),
            Some(amount) if amount < min => has("limits", name, limit),
            _ => continue,
        };
        return Some(format!("{low}, and the minimum is {}", ResourceList::show(name, min)));
    }
    for (name, max) in ResourceList::from(&item.max).iter() {
        let (request, limit) = (requests.get(name), limits.get(name));
        let high = match request {
            _ if limit.is_none_or(|limit| limit > max) => has("limits", name, limit),
            Some(amount) if amount > max => has("requests", name, request),
            _ => continue,
        };
        return Some(format!("{high}, and the maximum is {}", ResourceList::show(name, max)));
    }
    for (name, ratio) in ResourceList::from(&item.max_limit_request_ratio).iter() {
        let [request, limit] = [requests, limits].map(|side| side.get(name).filter(|it| *it != Quantity::ZERO));
        // The server divides in floating point, which decides the cases that are exactly at the bound.
        let is_within = request.zip(limit).is_some_and(|(request, limit)| {
            limit.millis() as f64 / request.millis() as f64 * 1000.0 <= ratio.millis() as f64
        });
        if !is_within {
            let (request, limit) = (has("requests", name, request), has("limits", name, limit));
            let times = ratio.millis() as f64 / 1000.0;
            return Some(format!("{request} and {limit}, and a limit may be at most {times} times its request"));
        }
    }
    None
}
