//! Runs a workload's override policies for each of its clusters.
//!
//! KubeAdmiral does this in two passes. The override controller works out patches against the template, and a failure
//! there holds up every cluster. They are then applied after the scheduler's count, as each cluster's copy is sent.

use std::collections::HashMap;
use std::sync::Arc;

use qd_manifest::{FieldPath, Json};
use serde_json::Value;

use super::mistakes::forbidden_path;
use super::outcome::{Delivery, OverrideFailure, OverrideFault, OverrideOrigin, OverrideStep, Received};
use super::{json_patch, overriders};
use crate::Snapshot;
use crate::kubeadmiral::federated_object::pointer;
use crate::kubeadmiral::{
    CLUSTER, CLUSTER_OVERRIDE_POLICY, Cluster, FederatedCluster, FederatedSummary, Matcher, OVERRIDE_POLICY,
    OverridePolicy, OverrideRule, Patch, TargetClusters, Workload, any_matches, names_override_policy, template,
};
use crate::kubernetes::{DEPLOYMENT, STATEFUL_SET};

/// The kinds that [`held_up`] looks up.
pub const OVERRIDE_READS: &[&str] = &[OVERRIDE_POLICY, CLUSTER_OVERRIDE_POLICY, CLUSTER];

/// The status of a workload that a failed override keeps from its clusters.
pub const HELD_UP: &str = "Held up";

/// The rules of the override policies that one workload names, in the order in which they run.
pub struct OverrideRules<'a> {
    workload: &'a Workload,
    template: Value,
    /// Fails where a policy cannot be had.
    rules: Result<Vec<(OverrideOrigin, &'a OverrideRule)>, Box<OverrideFailure>>,
}

type Fallible<T> = Result<T, Box<OverrideFailure>>;

fn failure(fault: OverrideFault, origin: OverrideOrigin, why: impl Into<String>) -> Box<OverrideFailure> {
    Box::new(OverrideFailure { fault, origin, clusters: Vec::new(), why: why.into() })
}

impl<'a> OverrideRules<'a> {
    /// `namespace` is empty for a cluster-wide workload.
    pub fn of(snapshot: &'a Snapshot, workload: &'a Workload, namespace: &str) -> Self {
        let policies = workload
            .override_policies(!namespace.is_empty())
            .map(|(kind, name)| rules_of(snapshot, kind, if kind == OVERRIDE_POLICY { namespace } else { "" }, name));
        let rules = policies.collect::<Fallible<Vec<_>>>().map(|all| all.into_iter().flatten().collect());
        Self { workload, template: workload.template(), rules }
    }

    /// What these clusters receive. Each comes with the scheduler's count for it, which goes to the dotted `count_path`.
    pub fn deliver<'c>(
        self,
        count_path: &str,
        targets: impl IntoIterator<Item = (&'c Cluster, Option<i64>)>,
    ) -> Delivery {
        let rules = match &self.rules {
            Ok(rules) => rules,
            Err(failure) => {
                return Delivery {
                    failures: vec![(**failure).clone()],
                    template: self.template,
                    ..Delivery::default()
                };
            }
        };
        let terms: Vec<_> =
            rules.iter().map(|(_, rule)| Matcher::all(&rule.target_clusters.cluster_affinity)).collect();
        let (mut delivery, mut known) = (Delivery::default(), HashMap::new());
        for (cluster, count) in targets {
            let reached = rules.iter().zip(&terms).map(|((origin, rule), terms)| reaches(origin, rule, terms, cluster));
            let outcome = reached.collect::<Fallible<Vec<_>>>().and_then(|reached| {
                let copy = |(reached, count): &(Vec<bool>, Option<i64>)| {
                    let chosen = rules.iter().zip(reached).filter(|(_, reached)| **reached).map(|(rule, _)| rule);
                    self.receive(chosen, count_path, *count).map(Arc::new)
                };
                known.entry((reached, count)).or_insert_with_key(copy).clone()
            });
            match outcome {
                Ok(copy) => drop(delivery.copies.insert(cluster.name.clone(), copy)),
                Err(new) => {
                    let all = &mut delivery.failures;
                    let same = all.iter().position(|own| own.origin == new.origin && own.why == new.why);
                    let position = same.unwrap_or(all.len());
                    all.extend(same.is_none().then_some(*new));
                    all[position].clusters.push(cluster.name.clone());
                }
            }
        }
        if delivery.held_up().is_some() {
            delivery.copies.clear();
        }
        Delivery { template: self.template, ..delivery }
    }

    /// For when no cluster is known: what becomes of the workload in a cluster that meets one rule's targets and no
    /// other's. The flag says that no earlier rule was left out, so that the result holds for any such cluster.
    pub fn in_supposed_clusters(&self) -> Vec<(Result<Received, Box<OverrideFailure>>, bool)> {
        let (rules, everywhere) = (self.rules.as_deref().unwrap_or_default(), TargetClusters::default());
        let mut all = Vec::new();
        for (position, (_, rule)) in rules.iter().enumerate() {
            let targets = &rule.target_clusters;
            if rules[position + 1..].iter().all(|(_, later)| later.target_clusters != *targets) {
                let applies = |own: &OverrideRule| own.target_clusters == *targets || own.target_clusters == everywhere;
                let so_far = &rules[..=position];
                let outcome = self.receive(so_far.iter().filter(|(_, own)| applies(own)), "spec.replicas", None);
                all.push((outcome, so_far.iter().all(|(_, own)| applies(own))));
            }
        }
        all
    }

    /// The object before scheduling and overrides.
    pub fn template(&self) -> &Value {
        &self.template
    }

    fn receive<'r>(
        &self,
        rules: impl Iterator<Item = &'r (OverrideOrigin, &'a OverrideRule)>,
        count_path: &str,
        count: Option<i64>,
    ) -> Fallible<Received>
    where
        'a: 'r,
    {
        let kind = &self.workload.kind;
        // A copy's finalizers are the member's own, so these patches cannot be judged from the host.
        let is_for_member = |patch: &Patch| patch.path.starts_with("/metadata/finalizers");
        let (mut object, mut patches, mut skipped) = (self.template.clone(), Vec::new(), Vec::new());
        for (origin, rule) in rules {
            let rejected = |at: &FieldPath, why: String| failure(OverrideFault::Rejected, origin.at(at), why);
            let own = overriders::patches(kind, &object, &rule.overriders).map_err(|(at, why)| rejected(&at, why))?;
            for (at, patch) in own.patches {
                if !is_for_member(&patch) {
                    json_patch::apply(kind, &mut object, &patch).map_err(|why| rejected(&at, why))?;
                }
                patches.push((origin.at(&at), patch));
            }
            skipped.extend(own.skipped.into_iter().map(|(at, why)| (origin.at(&at), why)));
        }

        let (mut object, mut steps) = (self.template.clone(), Vec::new());
        let share = count.map(|count| Patch { op: String::new(), path: pointer(count_path), value: count.into() });
        if let Some(patch) = share.filter(|patch| json_patch::apply(kind, &mut object, patch).is_ok()) {
            steps.push(OverrideStep { origin: None, patch });
        }
        for (origin, patch) in patches {
            match forbidden_path(&patch.path).map_or_else(|| json_patch::apply(kind, &mut object, &patch), Err) {
                Ok(()) => steps.push(OverrideStep { origin: Some(origin), patch }),
                Err(_) if is_for_member(&patch) => skipped.push((origin, "finalizers depend on the member".to_owned())),
                Err(why) => return Err(failure(OverrideFault::NotApplied, origin, why)),
            }
        }
        let defaulted = [DEPLOYMENT, STATEFUL_SET].contains(&&**kind).then_some(1);
        let replicas = object.int(count_path).or(defaulted);
        Ok(Received { object: template::stored(kind, object), replicas, steps, skipped })
    }
}

fn rules_of<'a>(
    snapshot: &'a Snapshot,
    kind: &'static str,
    namespace: &str,
    name: &str,
) -> Fallible<Vec<(OverrideOrigin, &'a OverrideRule)>> {
    let path = FieldPath::of("spec");
    let origin = OverrideOrigin { kind, namespace: namespace.to_owned(), name: name.to_owned(), rule: None, path };
    if name.is_empty() {
        let origin = OverrideOrigin { name: "\"\"".to_owned(), ..origin };
        return Err(failure(OverrideFault::Rejected, origin, "the label that names it is empty"));
    }
    let found = snapshot.look_up(kind, namespace, name);
    match found.map(|entry| entry.and_then(|entry| entry.summary::<OverridePolicy>())) {
        Err(gap) => Err(failure(OverrideFault::Unknown, origin, gap.to_string())),
        Ok(None) => Err(failure(OverrideFault::Missing, origin, "it does not exist")),
        Ok(Some(Err(why))) => Err(failure(OverrideFault::Rejected, origin, format!("it cannot be read ({why})"))),
        Ok(Some(Ok(policy))) => {
            let placed = |(index, rule): (usize, &'a OverrideRule)| {
                let path = FieldPath::of("spec.overrideRules").index(index);
                (OverrideOrigin { rule: Some(index), path, ..origin.clone() }, rule)
            };
            Ok(policy.override_rules.iter().enumerate().map(placed).collect())
        }
    }
}

/// Names, labels and affinity are tried in turn, so a malformed part fails only for a cluster that gets as far.
fn reaches(origin: &OverrideOrigin, rule: &OverrideRule, terms: &[Matcher], cluster: &Cluster) -> Fallible<bool> {
    let TargetClusters { clusters, cluster_selector, cluster_affinity } = &rule.target_clusters;
    if !clusters.is_empty() && !clusters.contains(&cluster.name) {
        return Ok(false);
    }
    if let Some((at, why)) = rule.bad_selector() {
        return Err(failure(OverrideFault::Rejected, origin.at(&at), why));
    }
    if cluster_selector.iter().any(|(key, value)| cluster.labels.get(key) != Some(value.as_str())) {
        return Ok(false);
    }
    let malformed =
        |why: &str| failure(OverrideFault::Rejected, origin.at(&FieldPath::of("targetClusters.clusterAffinity")), why);
    Ok(cluster_affinity.is_empty() || any_matches(terms, cluster).map_err(malformed)?)
}

/// Why nothing is sent to any cluster of a record's placement, if an override keeps it back. KubeAdmiral itself says so
/// only in an event. `namespace` is the record's.
pub fn held_up(snapshot: &Snapshot, record: &FederatedSummary, namespace: &str) -> Option<String> {
    if !names_override_policy(&record.source.labels) {
        return None;
    }
    let placed = record.current("");
    let names = placed.keys().map(String::as_str).chain(record.placed_by_others());
    let clusters = names.filter_map(|name| snapshot.look_up(CLUSTER, "", name).ok()??.summary::<FederatedCluster>());
    let rules = OverrideRules::of(snapshot, &record.source, namespace);
    rules.deliver("spec.replicas", clusters.map(|cluster| (cluster, None))).held_up().map(ToString::to_string)
}
