//! The scheduling unit: a workload's policy, overrides and current state, merged as the scheduler merges them.

use std::collections::BTreeMap;

use qd_model::kubeadmiral::annotations::{self, AutoMigrationInfo, Migration};
use qd_model::kubeadmiral::{
    self as ka, DesiredPlacement, Matcher, Mode, Pipeline, Placement, PolicySpec, Preferences, ProfileSpec, Replicas,
    Requests, Resource, SchedulingProfile, Strategy, Taint, Toleration,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::inventory::Subject;
use super::{ErrorCode, Fleet, SchedulingError};

static NO_MIGRATION: Migration = Migration { limits: BTreeMap::new(), evictions: BTreeMap::new() };
static NO_AUTO_MIGRATION: AutoMigrationInfo =
    AutoMigrationInfo { estimated: BTreeMap::new(), scheduled: BTreeMap::new() };

pub(super) struct Unit<'a> {
    pub key: String,
    pub type_id: &'a str,
    pub policy: &'a PolicySpec,
    pub profile: Option<&'a ProfileSpec>,
    pub pipeline: Pipeline,
    /// The replicas to divide; `None` to duplicate.
    pub total: Option<i64>,
    pub sticky: bool,
    pub selector: &'a BTreeMap<String, String>,
    pub tolerations: &'a [Toleration],
    pub required: Option<Vec<Matcher>>,
    pub preferred: Vec<(i64, Matcher)>,
    pub max_clusters: Option<i64>,
    pub names: FxHashSet<&'a str>,
    pub preferences: FxHashMap<&'a str, Preferences>,
    pub current: Placement,
    pub auto_migration: &'a AutoMigrationInfo,
    /// Whether replicas that a cluster has no room for stay there, waiting.
    pub keep: bool,
    pub migration: &'a Migration,
    /// What the scheduler keeps of the pod's requests: never CPU or memory.
    pub requested: Vec<(Resource, i64)>,
    pub now: i64,
}

impl<'a> Unit<'a> {
    /// `None` where the workload names no policy, and so goes nowhere.
    pub fn new(fleet: &Fleet<'a>, subject: &Subject<'a>) -> Result<Option<Self>, SchedulingError> {
        let (workload, own) = (subject.workload, &subject.workload.overrides);
        let policy = fleet.policy(subject)?;
        let profile = policy.map_or(Ok(None), |policy| profile(fleet, &policy.scheduling_profile))?;
        let count = replica_count(subject)?;
        let requests = workload.requests.as_ref().map_err(|why| SchedulingError::workload(format!("{why}.")))?;
        if own.no_scheduling.is_some() {
            let message = format!("The annotation {} turns scheduling off.", annotations::NO_SCHEDULING);
            return Err(SchedulingError::new(ErrorCode::SchedulingDisabled, message));
        }
        let Some(policy) = policy else { return Ok(None) };

        let path = &subject.config.replica_path;
        let divides = own.mode.unwrap_or(policy.scheduling_mode) == Mode::Divide && !path.is_empty();
        if divides && count.is_none() {
            return Err(SchedulingError::workload(format!("There is no replica count to divide at {path}.")));
        }
        let (auto_migration, migration) = (auto_migration(subject, policy)?, migration(subject, count.is_some())?);
        let is_webhook = |name: &str| !matches!(fleet.snapshot.look_up(ka::WEBHOOK, "", name), Ok(None));
        let pipeline = Pipeline::new(profile.unwrap_or(&ProfileSpec::default()), fleet.settings.katalyst, &is_webhook)
            .map_err(|error| {
                SchedulingError::new(
                    ErrorCode::InvalidProfile,
                    format!("In profile {}, {}.", policy.scheduling_profile, error.message),
                )
            })?;
        let required = match &own.affinity {
            Some(affinity) => affinity.required.as_deref(),
            None => Some(&*policy.cluster_affinity).filter(|terms| !terms.is_empty()),
        };
        let preferred = own.affinity.iter().flat_map(|affinity| &affinity.preferred);
        let preferred = preferred.filter(|(weight, term)| *weight != 0 && !term.match_expressions.is_empty());
        Ok(Some(Self {
            key: qd_model::Key::named(subject.namespace, &workload.name).to_string(),
            type_id: &workload.type_id,
            policy,
            profile,
            pipeline,
            total: count.filter(|_| divides),
            sticky: own.sticky.unwrap_or(policy.is_sticky()),
            selector: own.selector.as_ref().unwrap_or(&policy.cluster_selector),
            tolerations: own.tolerations.as_ref().unwrap_or(&policy.tolerations),
            required: required.map(Matcher::all),
            preferred: preferred.filter_map(|(weight, term)| Some((*weight, Matcher::new(term)?))).collect(),
            max_clusters: own.max_clusters.or(policy.max_clusters),
            names: match &own.names {
                Some(names) => names.iter().map(String::as_str).collect(),
                None => policy.placement.iter().map(|placement| &*placement.cluster).collect(),
            },
            preferences: preferences(&policy.placement, own.placements.as_deref()),
            current: subject.current.clone(),
            auto_migration,
            keep: !policy.avoids_disruption()
                || policy.auto_migration.as_ref().is_some_and(|auto| auto.keep_unschedulable_replicas),
            migration,
            requested: requested(requests, fleet.settings.katalyst),
            now: fleet.settings.now,
        }))
    }

    pub fn request(&self, resource: Resource) -> Option<i64> {
        self.requested.iter().find(|(own, _)| *own == resource).map(|(_, amount)| *amount)
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| toleration.covers(taint))
    }

    pub fn preferences_for(&self, cluster: &str) -> Preferences {
        self.preferences.get(cluster).copied().unwrap_or_default()
    }

    /// Whether any cluster, selected or not, states this preference.
    pub fn states(&self, preference: impl Fn(&Preferences) -> Option<i64>) -> bool {
        self.preferences.values().any(|own| preference(own).is_some())
    }

    pub fn packs(&self) -> bool {
        self.total.is_some() && self.policy.replicas_strategy == Strategy::Binpack
    }

    /// The replicas that a cluster has now.
    pub fn have(&self, cluster: &str) -> i64 {
        self.current.get(cluster).map_or(0, |count| count.or(self.total).unwrap_or(0))
    }
}

fn profile<'a>(fleet: &Fleet<'a>, name: &str) -> Result<Option<&'a ProfileSpec>, SchedulingError> {
    match fleet
        .snapshot
        .look_up(ka::PROFILE, "", name)
        .unwrap_or_default()
        .and_then(|entry| entry.summary::<SchedulingProfile>())
    {
        _ if name.is_empty() => Ok(None),
        Some(Ok(profile)) => Ok(Some(profile)),
        Some(Err(why)) => {
            Err(SchedulingError::new(ErrorCode::InvalidProfile, format!("Profile {name} cannot be read: {why}.")))
        }
        None => Err(SchedulingError::new(
            ErrorCode::ProfileNotFound,
            format!("There is no scheduling profile named {name}."),
        )),
    }
}

fn replica_count(subject: &Subject) -> Result<Option<i64>, SchedulingError> {
    let path = &subject.config.replica_path;
    match subject.workload.replicas(path) {
        _ if path.is_empty() => Ok(None),
        Replicas::Absent => Ok(None),
        Replicas::Count(count) => Ok(Some(count)),
        Replicas::NotAnInteger => Err(SchedulingError::workload(format!("{path} must be a whole number."))),
    }
}

fn unparsable(annotation: &str) -> SchedulingError {
    SchedulingError::workload(format!("The annotation {annotation} on its FederatedObject cannot be read."))
}

fn auto_migration<'a>(subject: &Subject<'a>, policy: &PolicySpec) -> Result<&'a AutoMigrationInfo, SchedulingError> {
    let Some(record) = subject.record.filter(|_| policy.auto_migration.is_some()) else {
        return Ok(&NO_AUTO_MIGRATION);
    };
    record.auto_migration.as_ref().ok_or_else(|| unparsable(annotations::AUTO_MIGRATION))
}

/// An invalid request leaves the last accepted one in force.
fn migration<'a>(subject: &Subject<'a>, has_replicas: bool) -> Result<&'a Migration, SchedulingError> {
    let own = &subject.workload.overrides;
    match (&own.migration, subject.record) {
        (Some(migration), _) if has_replicas || migration.limits.is_empty() => Ok(migration),
        (None, _) if !own.ignores(annotations::MIGRATION) => Ok(&NO_MIGRATION),
        (_, None) => Ok(&NO_MIGRATION),
        (_, Some(record)) => {
            record.applied_migration.as_ref().ok_or_else(|| unparsable(annotations::APPLIED_MIGRATION))
        }
    }
}

fn requested(requests: &Requests, katalyst: bool) -> Vec<(Resource, i64)> {
    let kept = [Resource::Gpu].into_iter().chain(Resource::KATALYST.into_iter().filter(|_| katalyst));
    kept.filter_map(|resource| Some((resource, requests.counted[resource as usize]?))).collect()
}

/// Each of the four preferences comes from the annotation, unless that has a negative value for it.
fn preferences<'a>(
    policy: &'a [DesiredPlacement],
    own: Option<&'a [DesiredPlacement]>,
) -> FxHashMap<&'a str, Preferences> {
    type Field = fn(&mut Preferences) -> &mut Option<i64>;
    const FIELDS: [Field; 4] =
        [|all| &mut all.weight, |all| &mut all.min_replicas, |all| &mut all.max_replicas, |all| &mut all.priority];
    let mut merged = by_cluster(policy);
    let Some(mut own) = own.map(by_cluster) else { return merged };
    for field in FIELDS {
        if own.values_mut().all(|stated| field(stated).is_none_or(|value| value >= 0)) {
            merged.values_mut().for_each(|stated| *field(stated) = None);
            for (cluster, stated) in &mut own {
                *field(merged.entry(cluster).or_default()) = *field(stated);
            }
        }
    }
    merged
}

fn by_cluster(placements: &[DesiredPlacement]) -> FxHashMap<&str, Preferences> {
    let mut all = FxHashMap::<_, Preferences>::with_capacity_and_hasher(placements.len(), FxBuildHasher);
    for DesiredPlacement { cluster, preferences: later } in placements {
        let known = all.entry(cluster.as_str()).or_default();
        *known = Preferences {
            weight: later.weight.or(known.weight),
            min_replicas: later.min_replicas,
            max_replicas: later.max_replicas.or(known.max_replicas),
            priority: later.priority.or(known.priority),
        };
    }
    all
}
