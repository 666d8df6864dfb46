//! Input that the scheduler ignores, and input that the preview cannot take into account.

use qd_model::Health;
use qd_model::kubeadmiral::{FederatedCluster, Preferences, Workload, annotations};

use super::list::Warnings;
use crate::fleet::text::some_of;
use crate::fleet::{Decision, ErrorCode, Fleet, KINDS};

pub(super) fn check(fleet: &Fleet, workload: &Workload, decision: &Decision, found: &mut Warnings) {
    unreadable(fleet, KINDS, found);
    ignored(workload, decision, found);
    left_out(decision, found);
    let own = &workload.overrides;
    let disabled = decision.outcome.as_ref().is_err_and(|error| error.code == ErrorCode::SchedulingDisabled);
    if let Some(value) = own.no_scheduling.as_ref().filter(|value| disabled && *value != "true") {
        let message =
            format!("no-scheduling is \"{value}\", but any value turns scheduling off. Remove the annotation.");
        found.warn("no-scheduling-false", message);
    }
    let placed = decision.subject.as_ref().is_some_and(|subject| !subject.current.is_empty());
    if placed && decision.outcome.is_ok() && decision.run.is_none() {
        found.add(Health::Failing, "no-policy", "With no policy, this removes the workload from every cluster.");
    }
    if own.dry_run && !placed {
        found.add(Health::Neutral, "dry-run", "With dry-run on, the workload is scheduled but sent to no cluster.");
    }
}

pub(super) fn unreadable(fleet: &Fleet, kinds: &[&str], found: &mut Warnings) {
    for gap in fleet.gaps(kinds, "") {
        found.warn("not-readable", format!("The preview may be wrong: {gap}."));
    }
    for (_, cluster) in crate::fleet::inventory::arrived(fleet.snapshot.seen_summaries::<FederatedCluster>()) {
        if let Some(why) = &cluster.unreadable {
            found.warn(
                "not-readable",
                format!("Part of cluster {} cannot be read and is left out: {why}.", cluster.name),
            );
        }
    }
}

fn ignored(workload: &Workload, decision: &Decision, found: &mut Warnings) {
    let own = &workload.overrides;
    for (key, expected) in &own.ignored {
        let instead = match *key {
            annotations::MIGRATION => "The last accepted migration stays in force",
            annotations::PLACEMENTS if own.names.is_some() => "Only its cluster names count",
            _ => "The policy's value applies",
        };
        found.warn("annotation-ignored", format!("{key} is not {expected}. {instead}."));
    }
    let is_negative = |own: Preferences| {
        [own.weight, own.min_replicas, own.max_replicas, own.priority].iter().flatten().any(|value| *value < 0)
    };
    let negative = own.placements.iter().flatten().filter(|placement| is_negative(placement.preferences));
    found.warn_of("annotation-ignored", negative.map(|placement| &placement.cluster), |names| {
        format!("A preference for {names} is negative, so that preference comes from the policy for every cluster.")
    });
    if let (Some(asked), Some((unit, _))) = (&own.migration, &decision.run)
        && asked != unit.migration
    {
        found.warn(
            "annotation-ignored",
            "The migration is ignored: it limits replicas, and this kind has none to divide.",
        );
    }
}

fn left_out(decision: &Decision, found: &mut Warnings) {
    if let Some(names) = decision.run.as_ref().and_then(|(unit, _)| some_of(unit.pipeline.webhooks.iter())) {
        let message = format!(
            "The preview cannot ask webhook plugin {names}, so it is not exact: a webhook may reject, score or reorder clusters."
        );
        found.warn("webhook-plugin", message);
    }
}
