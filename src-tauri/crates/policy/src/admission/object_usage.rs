//! What objects other than pods take of a quota: their number, their storage, their ports.

use qd_model::kubernetes::{
    CLAIM, CONFIG_MAP, Claim, ClaimSummary, POD, RESOURCE_QUOTA, ResourceList, SECRET, SERVICE, STATEFUL_SET, Service,
    StorageClass,
};
use qd_model::{Entry, Incomplete, KindId, Quantity, Snapshot, catalog};

use super::workloads::Workload;

const BY_CLASS: &str = ".storageclass.storage.k8s.io/";

/// The kind whose objects a limit counts, if it is one of the built-in kinds and not Pod.
pub(super) fn counted_kind(limit: &str) -> Option<&'static str> {
    match limit.split_once(BY_CLASS).map_or(limit, |(_, own)| own) {
        "persistentvolumeclaims" | "requests.storage" => Some(CLAIM),
        "services" | "services.loadbalancers" | "services.nodeports" => Some(SERVICE),
        "configmaps" => Some(CONFIG_MAP),
        "secrets" => Some(SECRET),
        "resourcequotas" => Some(RESOURCE_QUOTA),
        _ => catalog::all().map(|known| known.id).find(|id| *id != POD && is_count_of(limit, &(*id).into())),
    }
}

/// Whether a limit such as `count/jobs.batch` is on the number of this kind's objects.
pub(super) fn is_count_of(limit: &str, kind: &KindId) -> bool {
    let Some(resource) = limit.strip_prefix("count/") else { return false };
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    // Nearly every custom kind forms its plural as English does.
    let is_regular_plural = || {
        let singular = kind.name().to_lowercase();
        matches!(plural.strip_prefix(&singular), Some("" | "s" | "es"))
            || singular.strip_suffix('y').is_some_and(|stem| plural.strip_suffix("ies") == Some(stem))
    };
    group == kind.group() && catalog::find(kind).map_or_else(is_regular_plural, |known| known.plural == plural)
}

/// How much of one limit an object takes, with the claims that it has yet to make if it is a StatefulSet.
pub(super) fn taken(snapshot: &Snapshot, limit: &str, entry: &Entry) -> Result<Quantity, Incomplete> {
    let mut total = taken_itself(snapshot, limit, entry)?;
    if counted_kind(limit) == Some(CLAIM) {
        for (_, claim, count) in missing_claims(snapshot, entry)? {
            total = total + taken_by_claim(snapshot, limit, claim)?.times(count);
        }
    }
    Ok(total)
}

fn taken_itself(snapshot: &Snapshot, limit: &str, entry: &Entry) -> Result<Quantity, Incomplete> {
    let service = entry.summary::<Service>();
    let count = match limit {
        _ if entry.kind == POD => 0,
        _ if is_count_of(limit, &entry.kind) => 1,
        _ if counted_kind(limit) != Some(&entry.kind) => 0,
        "services.loadbalancers" => service.is_some_and(|service| service.is_load_balancer).into(),
        "services.nodeports" => service.map_or(0, |service| service.counted_node_ports as i64),
        _ => return entry.summary::<Claim>().map_or(Ok(1.into()), |claim| taken_by_claim(snapshot, limit, claim)),
    };
    Ok(count.into())
}

fn taken_by_claim(snapshot: &Snapshot, limit: &str, claim: &ClaimSummary) -> Result<Quantity, Incomplete> {
    if let Some((class, _)) = limit.split_once(BY_CLASS) {
        let is_of_class = match &claim.class {
            Some(own) => **own == *class,
            None => {
                snapshot.summaries::<StorageClass>()?.any(|(entry, it)| it.is_default && *entry.meta.name == *class)
            }
        };
        if !is_of_class {
            return Ok(Quantity::ZERO);
        }
    }
    Ok(if limit.ends_with("requests.storage") { claim.size } else { 1 }.into())
}

/// Each claim template of a StatefulSet that still has claims to make, by name, with their number.
pub(super) fn missing_claims<'a>(
    snapshot: &Snapshot,
    entry: &'a Entry,
) -> Result<Vec<(&'a str, &'a ClaimSummary, i64)>, Incomplete> {
    let Some(Workload { summary, template, .. }) = Workload::of(entry) else { return Ok(Vec::new()) };
    let ordinals = template.first_ordinal..template.first_ordinal.saturating_add(summary.replicas);
    let mut missing = Vec::new();
    for (name, claim) in &template.claims {
        let prefix = format!("{name}-{}-", entry.meta.name);
        let existing = snapshot.summaries_in::<Claim>(&entry.meta.namespace)?.filter(|(claim, _)| {
            let ordinal = claim.meta.name.strip_prefix(&prefix).and_then(|number| number.parse().ok());
            ordinal.is_some_and(|ordinal| ordinals.contains(&ordinal))
        });
        missing.push((name.as_str(), claim, summary.replicas - existing.count() as i64));
    }
    missing.retain(|(.., count)| *count > 0);
    Ok(missing)
}

/// How much of a limit is in use: what `reported` says, or else a count of the objects of `kind`. In a folder, the
/// claims that StatefulSets have yet to make count too.
pub(super) fn used(
    snapshot: &Snapshot,
    live: bool,
    namespace: &str,
    (limit, kind): (&str, &str),
    reported: &ResourceList,
) -> Result<Quantity, Incomplete> {
    if let Some(used) = reported.get(limit) {
        return Ok(used);
    }
    let mut total = Quantity::ZERO;
    for kind in [kind].into_iter().chain((kind == CLAIM && !live).then_some(STATEFUL_SET)) {
        for entry in snapshot.list_covering(kind, namespace)?.iter().filter(|it| *it.meta.namespace == *namespace) {
            total = total + taken(snapshot, limit, entry)?;
        }
    }
    Ok(total)
}
