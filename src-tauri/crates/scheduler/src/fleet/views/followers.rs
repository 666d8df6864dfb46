//! The ConfigMaps, Secrets, claims and the like that go wherever a workload goes, and those that stay behind.

use std::collections::BTreeSet;

use qd_manifest::Json;
use qd_model::kubeadmiral::{self as ka, Delivery, Workload, names_policy, pod_spec_path};
use qd_model::kubernetes::{CLAIM, CONFIG_MAP, PodSpec, SECRET, SERVICE_ACCOUNT};
use qd_model::wording::abridged;
use qd_model::{Cell, CellView, Health, KindId, catalog, from_value};
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;

use crate::fleet::{Decision, Fleet, FleetNote};

/// An object that a workload needs in its clusters.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct Follower {
    pub kind: String,
    pub link: CellView,
    pub status: CellView,
    /// Why the workload does not take it along to some cluster.
    pub problem: Option<String>,
}

type Named = (KindId, String);

/// The followers of a workload that goes to some cluster. `delivery` is that of `decision`.
pub fn followers(fleet: &Fleet, decision: &Decision, delivery: &Delivery) -> Vec<Follower> {
    let (Some(subject), Some((unit, _))) = (&decision.subject, &decision.run) else { return Vec::new() };
    let (workload, placed) = (subject.workload, decision.sent());
    if placed.is_empty() || pod_spec_path(&workload.kind).is_none() {
        return Vec::new();
    }
    let mut own = used_by(&workload.kind, &delivery.template);
    own.extend(workload.following.named.iter().flatten().cloned());
    let stays = match &workload.following.named {
        _ if unit.policy.disable_follower_scheduling => Some("the workload's policy leaves followers behind"),
        Err(_) => Some("the workload's followers annotation cannot be read"),
        Ok(_) => None,
    };
    let clusters: Vec<_> = placed.keys().map(String::as_str).collect();
    let mut all: Vec<_> = own.iter().map(|named| follower(fleet, subject.namespace, named, &clusters, stays)).collect();

    // KubeAdmiral looks for followers in the template alone.
    let groups = delivery.groups().into_iter();
    let uses: Vec<_> = groups.map(|(clusters, copy)| (clusters, used_by(&workload.kind, &copy.object))).collect();
    for named in uses.iter().flat_map(|(_, used)| used.difference(&own)).collect::<BTreeSet<_>>() {
        let users = uses.iter().filter(|(_, used)| used.contains(named));
        let clusters: Vec<_> = users.flat_map(|(clusters, _)| clusters).copied().collect();
        all.push(follower(fleet, subject.namespace, named, &clusters, Some("only an override refers to it")));
    }
    all
}

/// What stays behind after a change, and did not before.
pub fn newly_left_behind(before: (&Fleet, &Workload), after: (&Fleet, &Workload)) -> Vec<FleetNote> {
    let problems = |(fleet, workload): (&Fleet, &Workload)| -> Vec<String> {
        let decision = fleet.preview(workload);
        followers(fleet, &decision, &fleet.delivery(&decision)).into_iter().filter_map(|own| own.problem).collect()
    };
    let known = problems(before);
    let note = |message| FleetNote { id: "follower-left-behind".to_owned(), health: Health::Warning, message };
    problems(after).into_iter().filter(|problem| !known.contains(problem)).map(note).collect()
}

fn used_by(kind: &str, object: &Value) -> BTreeSet<Named> {
    let pod: PodSpec = from_value(object.at(&pod_spec_path(kind).unwrap_or_default()));
    let follows = |(kind, name): &Named| match &**kind {
        // Every namespace has its own.
        SERVICE_ACCOUNT => name != "default",
        kind => [CONFIG_MAP, SECRET, CLAIM].contains(&kind),
    };
    pod.dependencies().iter().filter_map(|it| Some((it.kind.clone(), it.name()?.to_owned()))).filter(follows).collect()
}

/// `stays` says why the workload does not take it along, if it does not.
fn follower(fleet: &Fleet, namespace: &str, (kind, name): &Named, clusters: &[&str], stays: Option<&str>) -> Follower {
    let api_version = catalog::find(kind).map_or("", |known| known.api_version);
    let metadata = json!({"namespace": namespace, "name": name});
    let stub = Workload::read(&json!({"apiVersion": api_version, "kind": kind.name(), "metadata": metadata}));
    let subject = fleet.subject(&stub).ok();
    let (record, entry) = (subject.as_ref().and_then(|own| own.record), fleet.snapshot.look_up(kind, namespace, name));
    let is_there = |cluster: &&str| {
        subject.as_ref().is_some_and(|own| own.current.contains_key(*cluster))
            || record.is_some_and(|record| record.placed_by_others().any(|own| own == *cluster))
    };
    let is_unfederated = subject.is_none() && fleet.gaps(&[ka::TYPE_CONFIG], "").is_empty();
    let stays = stays
        .or(is_unfederated.then_some("KubeAdmiral does not federate its kind"))
        .or(record.filter(|own| own.source.following.disabled).map(|_| "its disable-following annotation says so"));
    let has_own_policy = matches!(entry, Ok(Some(entry)) if names_policy(&entry.meta.labels));
    // A follower that has been left behind is withdrawn, so only a placement of its own counts then.
    let is_placed = |cluster: &&str| subject.as_ref().is_some_and(|own| own.current.contains_key(*cluster));
    let mut problem = None;
    let (health, word) = match (record, &entry, stays) {
        (None, Ok(None), None) => (Health::Warning, "Not on the host"),
        (Some(record), _, _) if clusters.iter().all(is_placed) => record.propagation(),
        (None, _, Some(_)) if has_own_policy => (Health::Neutral, "Has its own policy"),
        (_, _, Some(why)) => {
            let lacking = abridged(clusters.iter().filter(|cluster| !is_placed(cluster)), 4);
            problem = Some(format!("{} {name} does not follow the workload to {lacking}: {why}.", kind.name()));
            (Health::Warning, "Stays behind")
        }
        (Some(record), _, None) if clusters.iter().all(is_there) => record.propagation(),
        (None, Err(_), None) => (Health::Neutral, "Follows, if it exists"),
        (_, _, None) => (Health::Neutral, "Follows"),
    };
    let (link, status) = (Cell::named(kind.clone(), namespace, name).view(), Cell::status(health, word).view());
    Follower { kind: kind.name().to_owned(), link, status, problem }
}
