//! Oddities of the filter, score and select stages.

use qd_model::kubeadmiral::{Matcher, Mode, Placement, Resource, any_matches};
use qd_model::{Health, timestamp};

use super::list::Warnings;
use super::run::Run;
use crate::fleet::filter::Rejection;
use crate::fleet::text::{in_brief, some_of};
use crate::fleet::variation::Variation;

pub(super) fn check(run: &Run, found: &mut Warnings) {
    let placement = match run.outcome {
        Ok(placement) => placement,
        Err(_) => return katalyst(run, found),
    };
    if run.trace.kept_sticky {
        if let Some(Ok(otherwise)) = run.varied(Variation { ignore_sticky: true, ..Variation::default() }) {
            let message = format!(
                "The workload is sticky, so it ignores scaling, evictions and even a cluster's removal. Otherwise it would go to: {}.",
                in_brief(&otherwise)
            );
            found.warn("sticky-ignores-everything", message);
        }
        return;
    }
    if placement.is_empty() {
        empty_placement(run, found);
    }
    unknown_clusters(run, found);
    undivided(run, placement, found);
    capacity(run, placement, found);
    affinity(run, placement, found);
    ranking(run, found);
    for (name, until) in run.unit.migration.evictions.iter().filter(|(name, _)| placement.contains_key(*name)) {
        if *until <= run.unit.now {
            let message = format!(
                "The eviction from {name} ended at {}, so the workload may run there again.",
                timestamp(*until)
            );
            found.warn("eviction-ends-at-valid-until", message);
        }
    }
}

fn katalyst(run: &Run, found: &mut Warnings) {
    let unit = run.unit;
    let weighs_reclaimed_cpu = unit.request(Resource::ReclaimedCpu).is_some() && unit.request(Resource::Gpu).is_none();
    let lacking = run.trace.selected.iter().map(|candidate| candidate.cluster).filter(|cluster| {
        let supply = cluster.supply(Resource::ReclaimedCpu);
        weighs_reclaimed_cpu && (supply.allocatable.is_none() || supply.available.is_none())
    });
    found.warn_of("katalyst-cpu-missing", lacking.map(|cluster| &cluster.name), |names| {
        format!("Any one Katalyst resource passes the filter, but weighing needs reclaimed CPU, which is missing on {names}.")
    });
}

fn empty_placement(run: &Run, found: &mut Warnings) {
    let (id, cause) = match run.unit.total {
        _ if run.trace.passed.is_empty() => ("no-fit-evicts", "No cluster passes the filters"),
        _ if run.trace.selected.is_empty() => ("no-cluster-selected", "maxClusters is 0"),
        Some(..=0) => ("zero-replicas-unplaced", "There are no replicas to divide"),
        _ => return,
    };
    let effect = if run.unit.current.is_empty() {
        "the workload is created in no cluster"
    } else {
        "this removes the workload from every cluster"
    };
    found.add(Health::Failing, id, format!("{cause}: {effect}."));
}

fn unknown_clusters(run: &Run, found: &mut Warnings) {
    let listed_members = run.fleet.members.iter().filter(|cluster| run.unit.names.contains(&*cluster.name));
    if listed_members.count() < run.unit.names.len() {
        let mut unknown: Vec<_> = run.unit.names.iter().filter(|name| run.fleet.member(name).is_none()).collect();
        unknown.sort_unstable();
        let names = some_of(unknown).unwrap_or_default();
        found
            .warn("unknown-cluster", format!("The placement lists {names}, and no such cluster has joined the fleet."));
    }
}

fn undivided(run: &Run, placement: &Placement, found: &mut Warnings) {
    let workload = run.subject.workload;
    let asks_to_divide = workload.overrides.mode.unwrap_or(run.unit.policy.scheduling_mode) == Mode::Divide;
    if let Some(count) =
        run.subject.whole().filter(|_| asks_to_divide && run.unit.total.is_none() && placement.len() > 1)
    {
        let (kind, clusters) = (workload.kind.name(), placement.len());
        let message = format!(
            "KubeAdmiral is not set up to divide a {kind}, so each of the {clusters} clusters runs all {count} replicas."
        );
        found.warn("statefulset-not-divided", message);
    }
}

fn capacity(run: &Run, placement: &Placement, found: &mut Warnings) {
    let Ok(requests) = &run.subject.workload.requests else { return };
    let whole = run.subject.whole().unwrap_or(1);
    let pods = |count: Option<&Option<i64>>| count.map_or(0, |count| count.unwrap_or(whole));
    let shares = run.trace.shares(run.unit);
    for resource in Resource::ALL {
        let (request, overlooked) = (requests.counted[resource as usize], requests.init_limits[resource as usize]);
        let always_ignored = matches!(resource, Resource::Cpu | Resource::Memory);
        if let Some(limit) = overlooked.filter(|_| !always_ignored && overlooked > request && !placement.is_empty()) {
            let message = format!(
                "An init container is limited to {} and requests none. The scheduler overlooks that.",
                resource.show(limit)
            );
            found.warn("init-limits-ignored", message);
        }
        let Some(request) = request.filter(|request| *request > 0) else { continue };
        let mut short = shares.iter().filter_map(|(candidate, count)| {
            let name = &candidate.cluster.name;
            let added = pods(Some(count)).saturating_sub(pods(run.unit.current.get(name)));
            let need = request.saturating_mul(added);
            let free = candidate.cluster.supply(resource).available.or((!always_ignored).then_some(0))?.max(0);
            (need > free).then_some((name, need, free))
        });
        let Some((name, need, free)) = short.next() else { continue };
        let others = some_of(short.map(|(name, ..)| name)).map(|names| format!(" The same goes for {names}."));
        let (id, cause) = if always_ignored {
            ("cpu-request-ignored", "The scheduler never counts CPU or memory requests")
        } else {
            ("gpu-not-checked", "The scheduler does not check that the pods fit")
        };
        let (need, free, others) = (resource.show(need), resource.show(free), others.unwrap_or_default());
        found.warn(
            id,
            format!(
                "New pods in {name} need {need} and it has {free} free. {cause}, so some would stay pending.{others}"
            ),
        );
    }
}

fn affinity(run: &Run, placement: &Placement, found: &mut Warnings) {
    let invalid = run.trace.rejected.iter().filter(|(.., rejection)| *rejection == Rejection::InvalidTerm);
    found.warn_of("bad-term-hides-later-terms", invalid.map(|(candidate, ..)| &candidate.cluster.name), |names| {
        format!("An invalid affinity term rejects {names} outright, whether or not a later term would match.")
    });
    let (own, terms) = (&run.subject.workload.overrides.affinity, &run.unit.policy.cluster_affinity);
    if own.as_ref().is_some_and(|affinity| affinity.required.is_none()) && !terms.is_empty() {
        let terms = Matcher::all(terms);
        let excluded =
            |name: &&String| run.fleet.member(name).is_some_and(|cluster| any_matches(&terms, cluster) != Ok(true));
        found.warn_of("affinity-annotation-drops-required", placement.keys().filter(excluded), |names| {
            format!("Stating a preference on the workload drops the policy's required affinity, which would keep it out of {names}.")
        });
    }
}

fn ranking(run: &Run, found: &mut Warnings) {
    let (unit, trace) = (run.unit, run.trace);
    if unit.packs() || trace.selected.len() == trace.passed.len() {
        return;
    }
    if unit.states(|own| own.priority) {
        if let Some(Ok(otherwise)) = run.varied(Variation { ignore_priorities: true, ..Variation::default() }) {
            let message = format!(
                "A single priority, even 0, turns scoring off. By score the workload would go to: {}.",
                in_brief(&otherwise)
            );
            found.warn("priority-replaces-score", message);
        }
    } else if let Some(profile) = unit.profile {
        let weighted = profile.plugins.score.enabled.iter().filter(|plugin| plugin.wait > 1);
        found.warn_of("profile-weight-ignored", weighted.map(|plugin| &plugin.name), |names| {
            format!("The profile's weight for {names} is ignored: every plugin counts once.")
        });
    }
}
