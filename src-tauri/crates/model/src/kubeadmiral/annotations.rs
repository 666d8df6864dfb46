//! The labels and annotations through which a workload talks to the scheduler.
//!
//! Their JSON is read as Go reads it: unknown keys are skipped, null is empty, and a wrong type fails the whole value.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use qd_manifest::Json;
use regex::Regex;
use serde_json::Value;

use super::{Affinity, DesiredPlacement, Expression, Mode, Preferences, Term, Toleration};
use crate::{Time, from_value};

/// Names the workload's PropagationPolicy.
pub const POLICY_LABEL: &str = "kubeadmiral.io/propagation-policy-name";
/// Names the workload's ClusterPropagationPolicy.
pub const CLUSTER_POLICY_LABEL: &str = "kubeadmiral.io/cluster-propagation-policy-name";
/// Names the workload's OverridePolicy.
pub const OVERRIDE_LABEL: &str = "kubeadmiral.io/override-policy-name";
/// Names the workload's ClusterOverridePolicy.
pub const CLUSTER_OVERRIDE_LABEL: &str = "kubeadmiral.io/cluster-override-policy-name";

/// Replaces the policy's `schedulingMode`.
pub const MODE: &str = "kubeadmiral.io/scheduling-mode";
/// Whether the workload stays where it was first placed.
pub const STICKY: &str = "kubeadmiral.io/sticky-cluster";
/// Replaces the policy's `clusterSelector`.
pub const SELECTOR: &str = "kubeadmiral.io/clusterSelector";
/// Replaces the policy's `tolerations`.
pub const TOLERATIONS: &str = "kubeadmiral.io/tolerations";
/// Replaces the policy's `clusterAffinity`.
pub const AFFINITY: &str = "kubeadmiral.io/affinity";
/// Replaces the policy's `maxClusters`.
pub const MAX_CLUSTERS: &str = "kubeadmiral.io/maxClusters";
/// Replaces the policy's `placement`.
pub const PLACEMENTS: &str = "kubeadmiral.io/placements";
/// Asks for replicas to be moved out of some clusters.
pub const MIGRATION: &str = "kubeadmiral.io/migration-configuration";
/// Tells the scheduler to leave the workload alone.
pub const NO_SCHEDULING: &str = "kubeadmiral.io/no-scheduling";
/// Has the workload scheduled but not created in the member clusters.
pub const DRY_RUN: &str = "kubeadmiral.io/dry-run";

/// Names further objects that follow the workload to its clusters.
pub const FOLLOWERS: &str = "kubeadmiral.io/followers";
/// On a ConfigMap or the like: it follows no workload.
pub const DISABLE_FOLLOWING: &str = "kubeadmiral.io/disable-following";

/// On a federated object: the migration that KubeAdmiral last accepted.
pub const APPLIED_MIGRATION: &str = "kubeadmiral.io/applied-migration-configuration";
/// On a federated object: how many replicas each cluster is estimated to have room for.
pub const AUTO_MIGRATION: &str = "kubeadmiral.io/auto-migration-info";
pub(super) const RETAIN_REPLICAS: &str = "kubeadmiral.io/retain-replicas";
pub(super) const PENDING_CONTROLLERS: &str = "kubeadmiral.io/pending-controllers";
pub(super) const DEFERRED_REASONS: &str = "kubeadmiral.io/scheduling-deferred-reasons";
/// On a FederatedCluster: removing it also deletes what was propagated to it.
pub const CASCADING_DELETE: &str = "kubeadmiral.io/cascading-delete";

/// A workload's valid annotations, each of which replaces its policy's value whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub mode: Option<Mode>,
    pub sticky: Option<bool>,
    pub selector: Option<BTreeMap<String, String>>,
    pub tolerations: Option<Vec<Toleration>>,
    pub affinity: Option<Affinity>,
    pub max_clusters: Option<i64>,
    /// The names in the placements annotation, which count even where its preferences do not.
    pub names: Option<Vec<String>>,
    pub placements: Option<Vec<DesiredPlacement>>,
    pub migration: Option<Migration>,
    pub no_scheduling: Option<String>,
    pub dry_run: bool,
    /// The annotations that are present and invalid, each with what it should hold.
    pub ignored: Vec<(&'static str, &'static str)>,
}

impl Overrides {
    /// Parses an object's `metadata.annotations`.
    pub fn read(annotations: &Value) -> Self {
        let mut reader = Reader { annotations, ignored: Vec::new() };
        let name = |entry: &Value| text(field(entry, "cluster")?);
        Self {
            mode: reader.read(MODE, "Duplicate or Divide", |text| serde_json::from_value(text.into()).ok()),
            sticky: reader.read(STICKY, "true or false", |text| text.parse().ok()),
            selector: reader.json(SELECTOR, "a JSON map of strings", |value| map(value, text)),
            tolerations: reader.json(TOLERATIONS, "a JSON list of tolerations", |value| list(value, toleration)),
            affinity: reader.json(AFFINITY, "a JSON object with clusterAffinity", affinity),
            max_clusters: reader
                .read(MAX_CLUSTERS, "a whole number, 0 or more", |text| text.parse().ok().filter(|count| *count >= 0)),
            names: annotations[PLACEMENTS].as_str().and_then(|text| list(&parsed(text)?, name)),
            placements: reader.json(
                PLACEMENTS,
                "a JSON list of clusters, with whole numbers as preferences",
                |value| list(value, placement),
            ),
            migration: reader.json(
                MIGRATION,
                "JSON that names each cluster once, with a limitedCapacity of 0 or more or a validUntil time",
                Migration::requested,
            ),
            no_scheduling: Some(annotations[NO_SCHEDULING].shown("")).filter(|text| !text.is_empty()),
            dry_run: annotations[DRY_RUN] == "true",
            ignored: reader.ignored,
        }
    }

    /// Whether this annotation is present and invalid.
    pub fn ignores(&self, annotation: &str) -> bool {
        self.ignored.iter().any(|(key, _)| *key == annotation)
    }
}

/// Parses annotations, and collects those that are invalid.
struct Reader<'a> {
    annotations: &'a Value,
    ignored: Vec<(&'static str, &'static str)>,
}

impl Reader<'_> {
    fn read<T>(&mut self, key: &'static str, expected: &'static str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let value = parse(&self.annotations.get(key)?.shown(""));
        if value.is_none() {
            self.ignored.push((key, expected));
        }
        value
    }

    fn json<T>(&mut self, key: &'static str, expected: &'static str, read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        self.read(key, expected, |text| read(&parsed(text)?))
    }
}

/// Custom migration: caps on clusters, and evictions from them until a time (seconds since 1970).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Migration {
    pub limits: BTreeMap<String, i64>,
    pub evictions: BTreeMap<String, i64>,
}

impl Migration {
    /// Unlike the other annotations, this one has case-sensitive keys.
    fn requested(value: &Value) -> Option<Self> {
        map(value, |_| Some(()))?;
        let cluster = |entry: &Value| entry.stated("cluster").map(str::to_owned);
        let limits = list(&value["replicasMigrations"], |entry| {
            Some((cluster(entry)?, entry.int("limitedCapacity").filter(|limit| *limit >= 0)?))
        })?;
        let evictions =
            list(&value["workloadMigrations"], |entry| Some((cluster(entry)?, time(&entry["validUntil"])?)))?;
        let mut seen = BTreeSet::new();
        let unique = limits.iter().chain(&evictions).all(|(name, _)| seen.insert(name));
        unique.then(|| Self { limits: limits.into_iter().collect(), evictions: evictions.into_iter().collect() })
    }

    pub(super) fn parse_applied(json: &str) -> Option<Self> {
        let value = parsed(json)?;
        let mut evictions = list(field(&value, "unavailableClusters")?, |entry| {
            let until = field(entry, "validUntil")?;
            Some((text(field(entry, "cluster")?)?, if until.is_null() { i64::MIN } else { time(until)? }))
        })?;
        // Of two evictions from one cluster, the later one counts.
        evictions.sort();
        Some(Self { limits: counts(field(&value, "limitedCapacity")?)?, evictions: evictions.into_iter().collect() })
    }
}

/// Auto migration: how many replicas each cluster is thought to hold, and how many it has scheduled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AutoMigrationInfo {
    pub estimated: BTreeMap<String, i64>,
    pub scheduled: BTreeMap<String, i64>,
}

impl AutoMigrationInfo {
    pub(super) fn parse(json: &str) -> Option<Self> {
        let value = parsed(json)?;
        let mut estimated = counts(field(&value, "estimatedCapacity")?)?;
        estimated.retain(|_, capacity| *capacity >= 0);
        Some(Self { estimated, scheduled: counts(field(&value, "scheduledReplicas")?)? })
    }
}

fn toleration(value: &Value) -> Option<Toleration> {
    Some(Toleration {
        key: text(field(value, "key")?)?,
        operator: text(field(value, "operator")?)?,
        value: text(field(value, "value")?)?,
        effect: text(field(value, "effect")?)?,
        toleration_seconds: integer(field(value, "tolerationSeconds")?)?,
    })
}

fn placement(value: &Value) -> Option<DesiredPlacement> {
    let preferences = field(value, "preferences")?;
    let number = |key| integer(field(preferences, key)?);
    Some(DesiredPlacement {
        cluster: text(field(value, "cluster")?)?,
        preferences: Preferences {
            weight: number("weight")?,
            min_replicas: number("minReplicas")?,
            max_replicas: number("maxReplicas")?,
            priority: number("priority")?,
        },
    })
}

fn affinity(value: &Value) -> Option<Affinity> {
    let cluster = field(value, "clusterAffinity")?;
    let required = field(cluster, "requiredDuringSchedulingIgnoredDuringExecution")?;
    let terms = list(field(required, "clusterSelectorTerms")?, term)?;
    let preferred = list(field(cluster, "preferredDuringSchedulingIgnoredDuringExecution")?, |entry| {
        let weight = i32::try_from(integer(field(entry, "weight")?)?.unwrap_or(0)).ok()?;
        Some((weight.into(), term(field(entry, "preference")?)?))
    })?;
    Some(Affinity { required: required.is_object().then_some(terms), preferred })
}

fn term(value: &Value) -> Option<Term> {
    let expression = |value: &Value| {
        Some(Expression {
            key: text(field(value, "key")?)?,
            operator: text(field(value, "operator")?)?,
            values: list(field(value, "values")?, text)?,
        })
    };
    Some(Term {
        match_expressions: list(field(value, "matchExpressions")?, expression)?,
        match_fields: list(field(value, "matchFields")?, expression)?,
    })
}

fn parsed(json: &str) -> Option<Value> {
    serde_json::from_str(json).ok()
}

/// Matches the key in any case, as Go does. This and the functions below give `None` for a wrong type.
fn field<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value {
        Value::Null => Some(value),
        Value::Object(map) => {
            Some(map.iter().rev().find(|(own, _)| own.eq_ignore_ascii_case(key)).map_or(&Value::Null, |found| found.1))
        }
        _ => None,
    }
}

fn text(value: &Value) -> Option<String> {
    if value.is_null() { Some(String::new()) } else { value.as_str().map(str::to_owned) }
}

fn integer(value: &Value) -> Option<Option<i64>> {
    if value.is_null() { Some(None) } else { value.as_i64().map(Some) }
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    if value.is_null() { Some(Vec::new()) } else { value.as_array()?.iter().map(item).collect() }
}

fn map<T>(value: &Value, item: impl Fn(&Value) -> Option<T>) -> Option<BTreeMap<String, T>> {
    if value.is_null() {
        return Some(BTreeMap::new());
    }
    value.as_object()?.iter().map(|(key, value)| Some((key.clone(), item(value)?))).collect()
}

fn counts(value: &Value) -> Option<BTreeMap<String, i64>> {
    map(value, |count| Some(integer(count)?.unwrap_or(0)))
}

/// Go accepts fewer spellings of a time than our own parser does.
fn time(value: &Value) -> Option<i64> {
    static RFC_3339: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.,][0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2})$")
            .expect("the pattern is valid")
    });
    let text = value.as_str().filter(|text| RFC_3339.is_match(text))?;
    // The last day of the year 9999, a common way to say "for ever", is past what jiff can hold.
    from_value::<Time>(value).0.or_else(|| text.starts_with("9999-12-3").then(|| jiff::Timestamp::MAX.as_second()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_is_read_as_go_reads_it() {
        let read = |key: &str, text: &str| Overrides::read(&json!({ key: text }));
        assert_eq!(read(TOLERATIONS, r#"[{"KEY":"a","other":1}]"#).tolerations.unwrap()[0].key, "a");
        assert_eq!(read(AFFINITY, "null").affinity, Some(Affinity::default()));
        for (key, text) in [(AFFINITY, "[]"), (SELECTOR, r#"{"a":1}"#), (MAX_CLUSTERS, " 2"), (STICKY, "True")] {
            assert!(read(key, text).ignores(key), "{text}");
        }
        let misshapen = read(PLACEMENTS, r#"[{"cluster":"a","preferences":{"weight":"3"}}]"#);
        assert_eq!((misshapen.names, misshapen.placements), (Some(vec!["a".to_owned()]), None));
    }

    #[test]
    fn a_migration_names_each_cluster_once_with_a_strict_time() {
        let evict = |until: &str| json!({"workloadMigrations": [{"cluster": "a", "validUntil": until}]});
        assert_eq!(Migration::requested(&evict("1970-01-01T00:00:09.9Z")).unwrap().evictions["a"], 9);
        assert!(Migration::requested(&evict("9999-12-31T23:59:59Z")).is_some());
        assert_eq!(Migration::requested(&evict("2030-01-01 00:00:00Z")), None);
        let mut twice = evict("2030-01-01T00:00:00Z");
        twice["replicasMigrations"] = json!([{"cluster": "a", "limitedCapacity": 1}]);
        assert_eq!(Migration::requested(&twice), None);
    }
}
