//! Runs the admission plugins over the pods of one preview.

use std::collections::HashMap;

use qd_model::kubernetes::Priority;
use qd_model::kubernetes::{
    Admission, AdmissionPlugin, DAEMON_SET, DEPLOYMENT, LIMIT_RANGE, NAMESPACE, NODE, POD, PRIORITY_CLASS, Pod,
    PodSpec, PodSummary, REPLICA_SET, REPLICATION_CONTROLLER, RESOURCE_QUOTA, RUNTIME_CLASS, Refusal, ResourceList,
    ResourceQuota, RuntimeClass, SERVICE_ACCOUNT, STATEFUL_SET,
};
use qd_model::{Incomplete, Key, KindId, Model, Note, NoteLevel, Object, Snapshot, Stated, catalog};

use super::limit_range::NamedRange;
use super::pod_security::{Level, Standard};
use super::priority;
use super::quota::PodQuota;

use super::workloads::{STEADY_KINDS, Workload};
use super::{requirements, runtime_class};

/// The kinds that an [`Admitter`] reads.
pub const READS: &[&str] = &[
    NAMESPACE,
    LIMIT_RANGE,
    RESOURCE_QUOTA,
    PRIORITY_CLASS,
    RUNTIME_CLASS,
    SERVICE_ACCOUNT,
    POD,
    DEPLOYMENT,
    STATEFUL_SET,
    DAEMON_SET,
    REPLICA_SET,
    REPLICATION_CONTROLLER,
];

/// A namespace, and a refusal that its server has been seen not to make there.
pub type Waiver = (String, Refusal);

/// The API server's admission, as far as a snapshot shows it. What it cannot see lets a pod pass, with a note.
#[derive(Clone)]
pub struct Admitter<'a> {
    snapshot: &'a Snapshot,
    live: bool,
    /// Whether service accounts and Pod Security are asked too.
    checks_security: bool,
    /// The workloads whose pods the caller charges itself. With `None`, no workload counts by its template.
    previewed: Option<Vec<(KindId, Key)>>,
    /// By namespace, read when first needed.
    quotas: HashMap<Box<str>, Result<Vec<PodQuota<'a>>, Incomplete>>,
    waivers: Vec<Waiver>,
    notes: Vec<Note>,
}

impl<'a> Admitter<'a> {
    /// `live` is false for a folder, which may hold only a part of a cluster.
    pub fn new(snapshot: &'a Snapshot, live: bool) -> Self {
        Self {
            snapshot,
            live,
            checks_security: true,
            previewed: None,
            quotas: HashMap::new(),
            waivers: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Lets pods pass that only these would stop. A server's release and settings may differ from the model's.
    pub fn waiving(self, waivers: &[Waiver]) -> Self {
        Self { waivers: waivers.to_vec(), ..self }
    }

    fn unless_waived(&self, namespace: &str, refusal: Refusal) -> Result<(), Refusal> {
        let is_waived = self.waivers.iter().any(|(own, waived)| own == namespace && *waived == refusal);
        if is_waived { Ok(()) } else { Err(refusal) }
    }

    /// Says which objects are about to be previewed. In a folder, each other workload that has no pods there then
    /// counts against quotas by its template.
    pub fn previewing(self, objects: &[Object]) -> Self {
        let name = |object: &Object| {
            let meta = catalog::meta(&object.kind, &object.value);
            (object.kind.clone(), Key::named(meta.namespace.stated().unwrap_or("default"), &meta.name))
        };
        Self { previewed: (!self.live).then(|| objects.iter().map(name).collect()), ..self }
    }

    /// Leaves out the plugins that have no bearing on a pod's amounts.
    pub(super) fn limits_only(self) -> Self {
        Self { checks_security: false, ..self }
    }

    /// Whether the quotas have room for one more pod, once `leaving` has gone. It charges nothing.
    pub(super) fn check_room(&mut self, pod: &PodSummary, leaving: Option<&PodSummary>) -> Result<(), Refusal> {
        self.quotas_of(&pod.shape.namespace).iter().filter(|quota| quota.covers(pod)).try_for_each(|quota| {
            let mut quota = quota.clone();
            if let Some(leaving) = leaving.filter(|leaving| quota.covers(leaving)) {
                quota.add(leaving, -1);
            }
            quota.check_room(pod)
        })
    }

    /// What pods use of a quota's limits, as far as that is known.
    pub(super) fn used_by_pods(&mut self, namespace: &str, quota: &str) -> ResourceList {
        let quota = self.quotas_of(namespace).iter().find(|own| own.name == quota);
        quota.into_iter().flat_map(PodQuota::used).collect()
    }

    /// The plugins that change a pod. Gives the limit ranges and the runtime class for the checks that follow.
    fn mutate(&mut self, pod: &mut Pod) -> Result<(Vec<NamedRange<'a>>, RuntimeLookup<'a>), Refusal> {
        let (namespace, spec) = (pod.metadata.namespace_or_default(), &mut pod.spec);
        requirements::apply_api_defaults(spec);
        let ranges = self.known("Whether a limit range applies", NamedRange::all(self.snapshot, namespace));
        let ranges = ranges.unwrap_or_default();
        let mut validity = requirements::against_pod_level(spec).map_or(Ok(()), |detail| {
            Err(Refusal { plugin: AdmissionPlugin::Validation, rule: "the server's validation".to_owned(), detail })
        });
        for range in &ranges {
            let written = spec.clone();
            range.apply_defaults(spec).into_iter().for_each(|sentence| self.say(NoteLevel::Info, sentence));
            validity = validity.and(range.check_defaults(&written, spec));
        }
        self.check_account(namespace, &spec.service_account_name).or_else(|it| self.unless_waived(namespace, it))?;
        self.resolve_priority(namespace, spec).or_else(|it| self.unless_waived(namespace, it))?;
        let runtime = self.runtime_class(&spec.runtime_class_name);
        let runtime = runtime.or_else(|it| self.unless_waived(namespace, it).map(|()| RuntimeLookup::Unknown))?;
        if let RuntimeLookup::Known(Some(class)) = runtime {
            runtime_class::apply(class, spec)?.into_iter().for_each(|sentence| self.say(NoteLevel::Info, sentence));
        }
        // The server validates a pod only after every plugin has changed it.
        validity.or_else(|it| self.unless_waived(namespace, it)).map(|()| (ranges, runtime))
    }

    fn check_account(&mut self, namespace: &str, name: &str) -> Result<(), Refusal> {
        // Every namespace gets `default`, and a folder seldom holds all of the others.
        if !self.live || !self.checks_security || matches!(name, "" | "default") {
            return Ok(());
        }
        let account = self.snapshot.look_up(SERVICE_ACCOUNT, namespace, name);
        match self.known(&format!("Whether the service account `{name}` exists"), account) {
            Some(None) => Err(missing(AdmissionPlugin::ServiceAccount, "service account", name)),
            _ => Ok(()),
        }
    }

    fn resolve_priority(&mut self, namespace: &str, spec: &mut PodSpec) -> Result<(), Refusal> {
        let name = spec.priority_class_name.clone();
        match Priority::find(self.snapshot, &name) {
            Ok(Some(priority)) => return priority::apply(priority, spec),
            Ok(None) => match self.priority_among_saved_pods(&name) {
                Some(value) => spec.priority = Some(value),
                None => return self.lack(AdmissionPlugin::Priority, "priority class", &name),
            },
            Err(cause) if !name.is_empty() => self.note(Note::unchecked(&format!("The priority of `{name}`"), &cause)),
            Err(cause) => {
                if self.quotas_of(namespace).iter().any(PodQuota::depends_on_priority) {
                    self.note(Note::unchecked("Which quotas count a pod of the default priority", &cause));
                }
            }
        }
        Ok(())
    }

    /// A dump may leave out the classes, but a pod that a cluster has admitted shows that its class exists.
    fn priority_among_saved_pods(&self, class: &str) -> Option<i64> {
        let mut pods = self.snapshot.summaries::<Pod>().ok().filter(|_| !self.live)?;
        let admitted =
            pods.find(|(entry, pod)| !entry.meta.uid.is_empty() && *pod.shape.quota.priority_class == *class);
        admitted.map(|(_, pod)| pod.shape.priority)
    }

    fn runtime_class(&mut self, name: &str) -> Result<RuntimeLookup<'a>, Refusal> {
        let Some(name) = name.stated() else { return Ok(RuntimeLookup::Known(None)) };
        let class = self.snapshot.look_up(RUNTIME_CLASS, "", name);
        match self.known(&format!("What the runtime class `{name}` adds"), class) {
            Some(Some(entry)) => Ok(RuntimeLookup::Known(entry.summary::<RuntimeClass>())),
            Some(None) => {
                self.lack(AdmissionPlugin::RuntimeClass, "runtime class", name).map(|()| RuntimeLookup::Unknown)
            }
            None => Ok(RuntimeLookup::Unknown),
        }
    }

    /// Refuses a pod whose class is missing, unless this is a folder without nodes, which describes no whole cluster.
    fn lack(&mut self, plugin: AdmissionPlugin, noun: &str, name: &str) -> Result<(), Refusal> {
        if self.live || self.snapshot.list(NODE).is_ok_and(|nodes| nodes.iter().next().is_some()) {
            return Err(missing(plugin, noun, name));
        }
        self.say(NoteLevel::Info, format!("The {noun} `{name}` is not in these files, so the cluster must have it."));
        Ok(())
    }

    fn check_security(&mut self, pod: &Pod) -> Result<(), Refusal> {
        let violated = |standard: Standard| standard.violated_controls(pod);
        let labels = match self.snapshot.look_up(NAMESPACE, "", pod.metadata.namespace_or_default()) {
            Ok(namespace) => namespace.map(|entry| &entry.meta.labels),
            Err(cause) => {
                if violated(Standard::latest(Level::Restricted)).is_some() {
                    self.note(Note::unchecked("Whether the namespace's Pod Security level allows the pod", &cause));
                }
                return Ok(());
            }
        };
        match labels.and_then(Standard::enforced) {
            Some(standard) => standard.check(pod)?,
            None => {
                if let Some(controls) = violated(Standard::latest(Level::Baseline)).filter(|_| self.live) {
                    let risk =
                        format!("A cluster-wide default, which cannot be seen, may refuse the pod for: {controls}.");
                    self.say(NoteLevel::Info, format!("The namespace sets no Pod Security level. {risk}"));
                }
            }
        }
        if let Some((standard, controls)) = labels.and_then(Standard::warned).and_then(|it| Some((it, violated(it)?))) {
            self.say(
                NoteLevel::Info,
                format!("The namespace only warns about {standard}, which the pod violates: {controls}."),
            );
        }
        Ok(())
    }

    /// The namespace's quotas, as far as they are known.
    fn quotas_of(&mut self, namespace: &str) -> &mut [PodQuota<'a>] {
        if !self.quotas.contains_key(namespace) {
            self.quotas.insert(namespace.into(), self.read_quotas(namespace));
        }
        self.quotas.get_mut(namespace).and_then(|quotas| quotas.as_deref_mut().ok()).unwrap_or_default()
    }

    fn read_quotas(&self, namespace: &str) -> Result<Vec<PodQuota<'a>>, Incomplete> {
        let snapshot = self.snapshot;
        let own =
            snapshot.list_covering(RESOURCE_QUOTA, namespace)?.iter().filter(|it| *it.meta.namespace == *namespace);
        let mut quotas: Vec<_> =
            own.filter_map(|entry| Some(PodQuota::new(snapshot, entry, entry.summary::<ResourceQuota>()?))).collect();
        if quotas.iter().any(PodQuota::needs_counting) {
            match self.unstarted_pods(namespace) {
                Ok(pods) => {
                    for (pod, count) in pods {
                        quotas.iter_mut().for_each(|quota| quota.count(&pod, count));
                    }
                }
                Err(cause) => {
                    let uncounted = quotas.iter_mut().filter(|quota| quota.needs_counting());
                    uncounted.for_each(|quota| quota.uncounted = Some(cause.clone()));
                }
            }
        }
        Ok(quotas)
    }

    /// The pod of each workload that a folder holds without its pods, and how many of it the workload runs.
    fn unstarted_pods(&self, namespace: &str) -> Result<Vec<(PodSummary, i64)>, Incomplete> {
        let Some(previewed) = &self.previewed else { return Ok(Vec::new()) };
        let mut workloads = Workload::all(self.snapshot, STEADY_KINDS, namespace)?;
        workloads.retain(|it| {
            it.one_pod(self.snapshot).is_none() && !previewed.contains(&(it.entry.kind.clone(), it.entry.named_key()))
        });
        let mut defaults = Self::new(self.snapshot, self.live);
        let pod = |workload: Workload| {
            let mut pod = workload.pod();
            defaults.mutate(&mut pod).ok().map(|_| (pod.summary(), workload.summary.replicas))
        };
        Ok(workloads.into_iter().filter_map(pod).collect())
    }

    fn check_quota_demands(&mut self, pod: &Pod) -> Result<(), Refusal> {
        let namespace = pod.metadata.namespace_or_default();
        self.known("Whether a quota has room", self.snapshot.list_covering(RESOURCE_QUOTA, namespace));
        let quotas = self.quotas_of(namespace);
        if quotas.is_empty() {
            return Ok(());
        }
        let (summary, mut unknown) = (pod.clone().summary(), Vec::new());
        for quota in quotas.iter().filter(|quota| quota.covers(&summary)) {
            quota.check_stated(&pod.spec)?;
            let question = format!("How much of the quota `{}` is in use", quota.name);
            unknown.extend(quota.uncounted.iter().map(|cause| Note::unchecked(&question, cause)));
        }
        unknown.into_iter().for_each(|note| self.note(note));
        Ok(())
    }

    /// The answer, or else a note that `question` stays open.
    fn known<T>(&mut self, question: &str, answer: Result<T, Incomplete>) -> Option<T> {
        answer.map_err(|cause| self.note(Note::unchecked(question, &cause))).ok()
    }

    fn say(&mut self, level: NoteLevel, text: String) {
        self.note(Note::new(level, text));
    }

    fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// A pod's runtime class.
#[derive(Clone, Copy)]
enum RuntimeLookup<'a> {
    /// `None` where the pod names none.
    Known(Option<&'a RuntimeClass>),
    Unknown,
}

fn missing(plugin: AdmissionPlugin, noun: &str, name: &str) -> Refusal {
    Refusal { plugin, rule: format!("the check of the {noun}"), detail: format!("`{name}` does not exist") }
}

impl Admission for Admitter<'_> {
    fn prepare(&mut self, pod: &Pod) -> Result<Pod, Refusal> {
        let mut pod = pod.clone();
        // A pod is admitted once, so one that a server has stored stays as it is.
        if !pod.metadata.uid.is_empty() {
            return Ok(pod);
        }
        let (ranges, runtime) = self.mutate(&mut pod)?;
        let namespace = pod.metadata.namespace_or_default();
        for range in &ranges {
            range.check_pod(&pod.spec).or_else(|it| self.unless_waived(namespace, it))?;
        }
        if self.checks_security {
            self.check_security(&pod).or_else(|it| self.unless_waived(namespace, it))?;
        }
        if let RuntimeLookup::Known(class) = runtime {
            runtime_class::check_overhead(class, &pod.spec).or_else(|it| self.unless_waived(namespace, it))?;
        }
        self.check_quota_demands(&pod)?;
        "Pending".clone_into(&mut pod.status.phase);
        Ok(pod)
    }

    fn charge(&mut self, pod: &PodSummary) -> Result<(), Refusal> {
        let quotas = self.quotas_of(&pod.shape.namespace);
        quotas.iter().filter(|quota| quota.covers(pod)).try_for_each(|quota| quota.check_room(pod))?;
        quotas.iter_mut().filter(|quota| quota.covers(pod)).for_each(|quota| quota.add(pod, 1));
        Ok(())
    }

    fn charge_many(&mut self, pod: &PodSummary, count: i64) -> (i64, Option<Refusal>) {
        let quotas = self.quotas_of(&pod.shape.namespace);
        let room = |quota: &PodQuota| if quota.covers(pod) { quota.room_for(pod, count) } else { count };
        let admitted = quotas.iter().map(room).min().unwrap_or(count);
        quotas.iter_mut().filter(|quota| quota.covers(pod)).for_each(|quota| quota.add(pod, admitted));
        (admitted, if admitted < count { self.charge(pod).err() } else { None })
    }

    fn release(&mut self, pod: &PodSummary) {
        let quotas = self.quotas_of(&pod.shape.namespace).iter_mut();
        quotas.filter(|quota| pod.shape.quota.exists && quota.covers(pod)).for_each(|quota| quota.add(pod, -1));
    }

    fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }
}
