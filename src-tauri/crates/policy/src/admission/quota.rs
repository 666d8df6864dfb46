//! The ResourceQuota plugin, for pods: which count against a quota, for how much, and whether one more fits.

use qd_model::kubernetes::{
    AdmissionPlugin, Container, Pod, PodSpec, PodSummary, QuotaShare, QuotaSummary, Refusal, ResourceList,
    ResourceRequirements,
};
use qd_model::{Entry, Incomplete, Quantity, Requirement, Snapshot, Stated};

use super::requirements::is_extended;
use super::wording::{named, refusal, usage};

/// What a pod takes of one of a quota's limits.
#[derive(Clone, Copy)]
enum Measure<'a> {
    /// One, even when it has finished.
    Stored,
    Running,
    Request(&'a str),
    Limit(&'a str),
}

impl<'a> Measure<'a> {
    /// `None` for a limit that is not about pods.
    fn of(limit: &'a str) -> Option<Self> {
        let is_basic = |name: &str| matches!(name, "cpu" | "memory" | "ephemeral-storage");
        let is_native = |name: &str| is_basic(name) || name.starts_with("hugepages-");
        match limit.split_once('.') {
            _ if limit == "count/pods" => Some(Self::Stored),
            _ if limit == "pods" => Some(Self::Running),
            _ if is_native(limit) => Some(Self::Request(limit)),
            Some(("requests", name)) if is_native(name) || is_extended(name) => Some(Self::Request(name)),
            Some(("limits", name)) if is_basic(name) => Some(Self::Limit(name)),
            _ => None,
        }
    }

    fn taken_by(self, pod: &PodSummary) -> Quantity {
        match self {
            Self::Stored => 1.into(),
            _ if pod.finished => Quantity::ZERO,
            Self::Running => 1.into(),
            Self::Request(name) => pod.shape.quota.requests.get(name).unwrap_or_default(),
            Self::Limit(name) => pod.shape.quota.limits.get(name).unwrap_or_default(),
        }
    }

    /// Whether the container leaves out an amount that every container must state under this limit.
    fn is_missing_from(self, Container { resources, .. }: &Container) -> bool {
        match self {
            Self::Request(name @ ("cpu" | "memory")) => resources.requests.get(name).is_none(),
            Self::Limit(name @ ("cpu" | "memory")) => resources.limits.get(name).is_none(),
            _ => false,
        }
    }
}

/// One of a quota's limits on pods.
#[derive(Clone)]
struct Limit<'a> {
    name: &'a str,
    measure: Measure<'a>,
    hard: Quantity,
    /// What was in use at the start.
    used: Quantity,
    /// Whether the quota's status said so, as opposed to our own count.
    is_reported: bool,
    /// What has been charged since, less what has been given back.
    added: Quantity,
}

/// A quota's limits on pods, as pods come and go.
#[derive(Clone)]
pub(super) struct PodQuota<'a> {
    pub name: &'a str,
    scopes: &'a [Requirement],
    limits: Vec<Limit<'a>>,
    /// Why what is in use may be more than was counted.
    pub uncounted: Option<Incomplete>,
}

impl<'a> PodQuota<'a> {
    /// What is in use comes from the quota's status, and from the namespace's pods where the status does not say.
    pub fn new(snapshot: &Snapshot, entry: &'a Entry, quota: &'a QuotaSummary) -> Self {
        let limit = |(name, hard)| {
            let (measure, used) = (Measure::of(name)?, quota.used.get(name));
            let is_reported = used.is_some();
            Some(Limit { name, measure, hard, used: used.unwrap_or_default(), is_reported, added: Quantity::ZERO })
        };
        let limits = quota.hard.iter().filter_map(limit).collect();
        let mut counted = Self { name: &entry.meta.name, scopes: &quota.scopes, limits, uncounted: None };
        if counted.needs_counting() {
            match snapshot.summaries_in::<Pod>(&entry.meta.namespace) {
                Ok(pods) => pods.filter(|(_, pod)| pod.shape.quota.exists).for_each(|(_, pod)| counted.count(pod, 1)),
                Err(cause) => counted.uncounted = Some(cause),
            }
        }
        counted
    }

    /// Whether its status leaves the use of any limit open.
    pub fn needs_counting(&self) -> bool {
        self.limits.iter().any(|limit| !limit.is_reported)
    }

    /// Takes `count` such pods as there from the start, for the limits that the status leaves open.
    pub fn count(&mut self, pod: &PodSummary, count: i64) {
        if self.covers(pod) {
            for limit in self.limits.iter_mut().filter(|limit| !limit.is_reported) {
                limit.used = limit.used + limit.measure.taken_by(pod).times(count);
            }
        }
    }

    /// What is in use of each limit.
    pub fn used(&self) -> impl Iterator<Item = (&'a str, Quantity)> {
        self.limits.iter().map(|limit| (limit.name, limit.in_use()))
    }

    /// Whether the pod counts against it.
    pub fn covers(&self, pod: &PodSummary) -> bool {
        !self.limits.is_empty() && is_within(self.scopes, pod)
    }

    /// Whether a pod's priority class decides if it counts.
    pub fn depends_on_priority(&self) -> bool {
        self.scopes.iter().any(|scope| &*scope.key == "PriorityClass")
    }

    /// Refuses a pod with a container that does not state the CPU or memory that the quota limits.
    pub fn check_stated(&self, spec: &PodSpec) -> Result<(), Refusal> {
        let mut pod_level = spec.resources.iter().flat_map(|own| own.requests.iter().chain(own.limits.iter()));
        if pod_level.any(|(name, _)| ResourceRequirements::is_pod_level(name)) {
            return Ok(());
        }
        self.refuse(self.limits.iter().filter_map(|limit| {
            let containers = spec.init_containers.iter().chain(&spec.containers);
            let lacking: Vec<_> =
                containers.filter(|it| limit.measure.is_missing_from(it)).map(|it| &*it.name).collect();
            let field = match limit.measure {
                Measure::Request(name) => format!("requests.{name}"),
                _ => limit.name.to_owned(),
            };
            (!lacking.is_empty()).then(|| format!("{} must state {field}", named("container", lacking)))
        }))
    }

    /// Refuses a pod that would take more than is left of any limit.
    pub fn check_room(&self, pod: &PodSummary) -> Result<(), Refusal> {
        self.refuse(self.limits.iter().filter_map(|limit| {
            let (used, taken) = (limit.in_use(), limit.measure.taken_by(pod));
            let exceeds_alone = taken > limit.hard && limit.hard > Quantity::ZERO;
            (taken > Quantity::ZERO && used + taken > limit.hard).then(|| match usage(limit.name, used, limit.hard) {
                usage if exceeds_alone => {
                    format!("{usage}, and one pod needs {}", ResourceList::show(limit.name, taken))
                }
                usage => usage,
            })
        }))
    }

    /// How many such pods fit, up to `most`.
    pub fn room_for(&self, pod: &PodSummary, most: i64) -> i64 {
        let fit = |count: i64| {
            self.limits.iter().all(|limit| {
                let taken = limit.measure.taken_by(pod);
                taken <= Quantity::ZERO || limit.in_use() + taken.times(count) <= limit.hard
            })
        };
        let (mut fitting, mut too_many) = (0, most + 1);
        while too_many - fitting > 1 {
            let middle = fitting.midpoint(too_many);
            *(if fit(middle) { &mut fitting } else { &mut too_many }) = middle;
        }
        fitting
    }

    /// Counts `count` such pods in, or out where it is negative.
    pub fn add(&mut self, pod: &PodSummary, count: i64) {
        self.limits.iter_mut().for_each(|limit| limit.added = limit.added + limit.measure.taken_by(pod).times(count));
    }

    fn refuse(&self, clauses: impl Iterator<Item = String>) -> Result<(), Refusal> {
        match clauses.collect::<Vec<_>>().join("; ") {
            detail if detail.is_empty() => Ok(()),
            detail => Err(refusal(AdmissionPlugin::ResourceQuota, "quota", self.name, detail)),
        }
    }
}

impl Limit<'_> {
    fn in_use(&self) -> Quantity {
        (self.used + self.added).max(Quantity::ZERO)
    }
}

fn is_within(scopes: &[Requirement], pod: &PodSummary) -> bool {
    let QuotaShare { best_effort, priority_class, has_deadline, looks_across_namespaces, .. } = &pod.shape.quota;
    scopes.iter().all(|scope| match &*scope.key {
        "Terminating" => *has_deadline,
        "NotTerminating" => !has_deadline,
        "BestEffort" => *best_effort,
        "NotBestEffort" => !best_effort,
        "PriorityClass" => scope.holds_for(priority_class.stated()),
        "CrossNamespacePodAffinity" => *looks_across_namespaces,
        _ => false,
    })
}
