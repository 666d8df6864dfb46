//! Plays a scenario out: pods leave their nodes, their controllers replace them, and the scheduler places those.

mod leaving;
mod leftovers;
mod rollouts;
mod scheduling;
mod survey;
mod waiting;

use std::rc::Rc;

use qd_model::kubernetes::{Admission, Resources};
use qd_model::wording::counted;
use qd_model::{Entry, Note, NoteLevel};
use rustc_hash::{FxHashMap, FxHashSet};

use self::waiting::Waiting;
use crate::nodes::cluster::Cluster;
use crate::nodes::decision::Decision;
use crate::nodes::incoming_pod::IncomingPod;
use crate::nodes::notes;
use crate::nodes::placer::Placer;
use crate::nodes::resident::is_up;
use crate::nodes::snapshot::StoredPod;
use crate::nodes::what_if::availability::{Availability, WorkloadEffect};
use crate::nodes::what_if::budgets::Budgets;
use crate::nodes::what_if::caveats;
use crate::nodes::what_if::controllers::{Controllers, WorkloadId};
use crate::nodes::what_if::dealer::Dealer;
use crate::nodes::what_if::explanation::why_pending;
use crate::nodes::what_if::record::{Cause, PodFate, Pods, Record};
use crate::nodes::what_if::scenario::Scenario;
use crate::nodes::workload::Workload;

/// How many nodes and groups of pods may be looked at in all to give pods the node with the best score.
const SCORING_WORK: usize = 400_000;

/// The changed cluster, and what has happened to its pods.
pub(super) struct Simulation<'s> {
    pub cluster: Cluster<'s>,
    pub scenario: Scenario<'s>,
    pub admission: Box<dyn Admission + 's>,
    pub controllers: Controllers<'s>,
    pub records: Vec<Record<'s>>,
    pub notes: Vec<Note>,
    /// For each added node, by index, the number of its daemon pods and what they request.
    pub daemon_loads: FxHashMap<usize, (i64, Resources)>,
    availability: Availability<'s>,
    budgets: Budgets<'s>,
    placer: Placer,
    dealer: Dealer,
    /// How many more sorts of pod may be placed by their scores.
    scored_sorts: usize,
    /// The snapshot's pods that have left their node.
    gone: FxHashSet<*const Entry>,
    /// Pods that the drain has yet to evict.
    evictions: Vec<StoredPod<'s>>,
    queue: Vec<Waiting<'s>>,
    unplaced: Vec<Waiting<'s>>,
    /// Pods that are down on a lost node, and that their StatefulSet waits for.
    awaited: Vec<StoredPod<'s>>,
    /// Pods that stay on a node which would not take them again, each with why unless that is a cordon.
    unwelcome: Vec<(StoredPod<'s>, Option<String>)>,
    /// How many pods there was no time to place.
    untried: usize,
}

impl<'s> Simulation<'s> {
    /// `before` is the cluster that the scenario changes. With `retries_pending`, pods that are pending now are tried
    /// again.
    pub fn run(
        before: &Cluster<'s>,
        mut scenario: Scenario<'s>,
        admission: Box<dyn Admission + 's>,
        retries_pending: bool,
    ) -> Self {
        let snapshot = before.snapshot;
        let cluster = Cluster::with_nodes(snapshot, std::mem::take(&mut scenario.nodes));
        let workloads = std::mem::take(&mut scenario.workloads);
        let mut simulation = Self {
            placer: Placer::default(),
            dealer: Dealer::default(),
            scored_sorts: SCORING_WORK / (cluster.nodes.len() + cluster.groups.len() + 1),
            controllers: Controllers::new(snapshot),
            budgets: Budgets::new(snapshot),
            cluster,
            scenario,
            admission,
            records: Vec::new(),
            notes: Vec::new(),
            daemon_loads: FxHashMap::default(),
            availability: Availability::default(),
            gone: FxHashSet::default(),
            evictions: Vec::new(),
            queue: Vec::new(),
            unplaced: Vec::new(),
            awaited: Vec::new(),
            unwelcome: Vec::new(),
            untried: 0,
        };
        let (touched, pending) = simulation.survey(before, &workloads);
        simulation.start_daemons(before, &touched);
        // A workload that only grows comes last, since its new pods are the youngest in the scheduler's queue.
        let grows =
            |workload: &&Workload| !workload.replaces_pods && workload.replicas >= workload.running.len() as i64;
        workloads.iter().filter(|it| !grows(it)).for_each(|workload| simulation.roll_out(workload));
        // Rolling a workload out creates every replica that it lacks, its pending ones among them.
        let is_retried = |pod: &StoredPod| retries_pending && !workloads.iter().any(|it| it.owns(&pod.0.meta));
        for stored in pending.into_iter().filter(is_retried) {
            let incoming = simulation.controllers.like(stored);
            simulation.queue.push(Waiting::new(stored, Cause::Waiting, "It is pending now.".into(), incoming));
        }
        simulation.apply_node_changes(before, touched);
        simulation.settle();
        for workload in workloads.iter().filter(grows) {
            simulation.roll_out(workload);
            simulation.settle();
        }
        simulation.record_the_rest();
        simulation
    }

    /// The workloads that are harmed, the worst first.
    pub fn workload_effects(&self) -> Vec<WorkloadEffect> {
        self.availability.effects(&self.controllers, &self.budgets)
    }

    /// Whether there were pods that it had no time to place.
    pub fn has_given_up(&self) -> bool {
        self.untried > 0
    }

    /// How many of the workload's pods have a node now.
    pub fn placed_pods_of(&self, workload: &Workload<'s>) -> i64 {
        let unowned = workload.running.iter().filter(|(entry, _)| entry.meta.owner.is_none() && !self.is_gone(entry));
        self.id_of(workload).map_or(0, |id| self.availability.of(id).placed) + unowned.count() as i64
    }

    /// How many of the workload's pods exist and have no node.
    pub fn pending_pods_of(&self, workload: &Workload) -> usize {
        let pending = self.records.iter().filter(|record| record.fate == PodFate::Pending);
        pending.filter_map(Record::entry).filter(|entry| workload.owns(&entry.meta)).count()
    }

    /// Everything that there is to say beside the records, the most serious first.
    pub fn take_notes(&mut self) -> Vec<Note> {
        self.keep_admission_doubts();
        let mut all = std::mem::take(&mut self.notes);
        all.extend(caveats::for_budgets(&self.budgets));
        all.extend(caveats::for_lost_control_plane(&self.cluster, &self.scenario));
        all.extend(caveats::for_missing_data(self.cluster.snapshot, &self.records));
        if self.has_given_up() {
            let rest = counted(self.untried, "more pod");
            all.push(notes::unchecked(format!("There are too many pods to place them all: {rest} may not fit.")));
        }
        if self.dealer.has_dealt {
            all.push(notes::info("With this many pods, each is given a node that fits, and not always the best one."));
        }
        all.sort_by_key(|note| note.level);
        let mut seen = FxHashSet::default();
        all.retain(|note| seen.insert(note.text.clone()));
        all
    }

    /// The defaults that a replacement gets are those that the old pod got, so only admission's doubts are news.
    fn keep_admission_doubts(&mut self) {
        self.notes.extend(self.admission.take_notes().into_iter().filter(|note| note.level < NoteLevel::Info));
    }

    fn is_gone(&self, pod: &Entry) -> bool {
        self.gone.contains(&std::ptr::from_ref(pod))
    }

    fn id_of(&self, workload: &Workload) -> Option<WorkloadId<'s>> {
        self.controllers.id_of((&*workload.object.kind, &*workload.meta.namespace, &*workload.meta.name))
    }

    fn record(&mut self, pod: StoredPod<'s>, fate: PodFate, cause: Cause, reason: impl Into<Rc<str>>) {
        self.records.push(Record { pods: Pods::Stored(pod), fate, cause, to: None, reason: reason.into() });
    }

    fn count_loss(&mut self, stored @ (entry, pod): StoredPod<'s>, is_disruption: bool) {
        let ready = -i64::from(is_up(stored));
        self.gone.insert(entry);
        self.budgets.change(&pod.shape, ready);
        if let Some(workload) = self.controllers.workload_of(&entry.meta) {
            self.availability.change(workload, -1, ready, is_disruption);
        }
    }

    /// A replacement is taken to be as ready as the pod that it replaces.
    fn count_start(&mut self, stored: StoredPod<'s>) {
        self.count_replacement(stored, 1);
    }

    fn count_replacement(&mut self, stored @ (entry, pod): StoredPod<'s>, pods: i64) {
        let ready = pods * i64::from(pod.node.is_none() || is_up(stored));
        self.budgets.change(&pod.shape, ready);
        if let Some(workload) = self.controllers.workload_of(&entry.meta) {
            self.availability.change(workload, pods, ready, false);
        }
    }

    fn why_pending(&self, incoming: &IncomingPod) -> String {
        why_pending(&Decision::new(&self.cluster, incoming), &self.scenario)
    }
}
