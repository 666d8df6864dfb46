//! Every workload that a change to the fleet would move, and whether KubeAdmiral would act on it now.

use std::collections::BTreeSet;

use qd_model::kubeadmiral::{CLUSTER, Cluster, Workload};
use qd_model::wording::{counted, listed};
use qd_model::{Entry, Health, Object, Snapshot};
use serde::Serialize;
use specta::Type;

use super::bars::ReplicaBars;
use super::followers::newly_left_behind;
use super::leaving::keep_copy;
use super::subject::FleetSubject;
use super::triggers::{self, Trigger};
use crate::fleet::{Fleet, FleetNote, Settings, before_and_after, warnings};

const MOST_CLUSTERS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetMove {
    pub subject: FleetSubject,
    pub replicas: ReplicaBars,
    /// Whether the change itself starts a scheduling run.
    pub acts: bool,
    pub when: String,
    /// Those that the change brings about.
    pub warnings: Vec<FleetNote>,
}

/// The workloads that a change to the fleet would move.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetImpact {
    pub headline: String,
    pub health: Health,
    pub moves: Vec<FleetMove>,
    /// Workloads that stay where they are, though the change was probably meant to move them or stops their scheduling.
    pub held: Vec<FleetMove>,
    /// What could not be read.
    pub notes: Vec<FleetNote>,
    /// The removed members in which workloads keep running.
    #[serde(skip)]
    pub abandoned: BTreeSet<String>,
}

/// What saving and deleting these objects would do. `entry` reads an object as the store would.
pub fn impact_of(
    snapshot: &Snapshot,
    settings: Settings,
    saved: &[Object],
    deleted: &[Object],
    entry: fn(&Object) -> Entry,
) -> FleetImpact {
    before_and_after(snapshot, settings, (saved, deleted), entry, |before, after| {
        let removed: Vec<_> = before.members.iter().copied().filter(|own| after.member(&own.name).is_none()).collect();
        let mut impact = FleetImpact::new(before, after, &[], &removed);
        let joining: Vec<&str> = (saved.iter().filter(|object| object.kind == CLUSTER).map(|object| &*object.key))
            .filter(|name| !name.is_empty() && after.member(name).is_none() && snapshot.lacks(CLUSTER, "", name))
            .collect();
        if !joining.is_empty() && !before.workloads().is_empty() {
            impact.await_joining(&listed(joining));
        }
        impact
    })
}

impl FleetImpact {
    /// The scheduler needs a member's capacity, which a new one has yet to report.
    fn await_joining(&mut self, names: &str) {
        let message = format!(
            "What {names} will receive is not known until it has joined. Workloads move there at once if their policy \
             reschedules on a cluster joining, and otherwise on their next run."
        );
        self.notes.push(FleetNote { id: "not-joined".to_owned(), health: Health::Neutral, message });
        if self.health == Health::Healthy {
            (self.health, self.headline) = (Health::Neutral, format!("Nothing moves until {names} has joined"));
        }
    }
    /// `edited` stand in for the workloads of their names in `after`. `removed` has the members that `after` lacks, each
    /// as it is when it goes.
    pub(super) fn new(before: &Fleet, after: &Fleet, edited: &[Workload], removed: &[&Cluster]) -> Self {
        let changes = Trigger::between(before, after);
        // What happens to a member before it goes, such as a drain, can start a run of its own.
        let mut staged = after.clone();
        staged.set_clusters(removed.iter().copied().chain(after.members.clone()));
        let earlier = if removed.is_empty() { Vec::new() } else { Trigger::between(before, &staged) };
        let (mut moves, mut held, mut abandoned) = (Vec::new(), Vec::new(), BTreeSet::new());
        let all = before.workloads();
        for &old in &all {
            let new = edited.iter().rfind(|own| own.is_same_object(old)).unwrap_or(old);
            let Some(mut own) = FleetMove::of((before, old), (after, new), changes.clone()) else { continue };
            let first = (!earlier.is_empty()).then(|| FleetMove::of((before, old), (&staged, new), earlier.clone()));
            let drained = first.flatten().filter(|first| first.acts).map(|first| first.replicas);
            for member in removed {
                if keep_copy(member, drained.as_ref(), &mut own.replicas, &mut own.warnings) {
                    abandoned.insert(member.name.clone());
                }
            }
            own.replicas = own.replicas.at_most(MOST_CLUSTERS);
            if own.replicas.differ() {
                moves.push(own);
            } else if !own.warnings.is_empty() {
                held.push(own);
            }
        }
        let worst =
            |own: &FleetMove| own.warnings.iter().map(|warning| warning.health).fold(Health::Working, Health::min);
        moves.sort_by_key(|own| (worst(own), !own.acts));
        let waiting = moves.iter().filter(|own| !own.acts).count();
        let gap = after.gap();
        let moving = counted(moves.len() as i64, "workload");
        let headline = match (if gap.is_some() { format!("At least {moving}") } else { moving }, waiting) {
            _ if let Some(gap) = gap.as_ref().filter(|_| moves.is_empty()) => {
                format!("Whether anything moves is not known: {gap}")
            }
            _ if moves.is_empty() => format!("Nothing moves, of {}", counted(all.len() as i64, "federated workload")),
            (moving, 0) => format!("{moving} would move at once"),
            (moving, _) if waiting == moves.len() => format!("{moving} would move, but only on a later run"),
            (moving, _) => format!("{moving} would move, {waiting} of them only on a later run"),
        };
        let headline = match listed(&abandoned) {
            _ if abandoned.is_empty() => headline,
            names => format!("{headline}. What is left in {names} keeps running"),
        };
        let unmoved = if gap.is_some() { Health::Neutral } else { Health::Healthy };
        let health = moves.iter().chain(&held).map(worst).min().unwrap_or(unmoved);
        Self { headline, health, moves, held, notes: warnings::about_reading(after), abandoned }
    }
}

impl FleetMove {
    /// `None` where the change makes no difference to the workload.
    fn of(
        (before, old): (&Fleet, &Workload),
        (after, new): (&Fleet, &Workload),
        mut changes: Vec<Trigger>,
    ) -> Option<Self> {
        let (was, will) = (before.preview(old), after.preview(new));
        let (subject, earlier) = (will.subject.as_ref()?, was.subject.as_ref()?);
        let policies = (before.policy(earlier).ok().flatten(), after.policy(subject).ok().flatten());
        let is_policy_edited = policies.0 != policies.1;
        let leaves_followers = policies.1.is_some_and(|policy| policy.disable_follower_scheduling);
        let (acts, when) = match policies {
            _ if will.outcome.is_err() => (false, "It stays where it is, and is no longer scheduled.".to_owned()),
            _ if triggers::workload_changed(old, new, subject.config) => {
                (true, "At once, as on any change to the workload.".to_owned())
            }
            (Some(old), Some(new)) => {
                changes.extend(triggers::policy_changed(old, new).then_some(Trigger::Policy));
                triggers::verdict(&changes, new)
            }
            _ => (true, "At once, now that its policy exists.".to_owned()),
        };

        let mut warnings = will.warnings.clone();
        // These two are no news, but they explain why the change does less than it seems to.
        let explains = |warning: &FleetNote| match warning.id.as_str() {
            warnings::OVERRIDES_POLICY => is_policy_edited,
            warnings::OVERRIDE_FAILED => was.outcome != will.outcome || old != new,
            _ => false,
        };
        warnings.retain(|it| explains(it) || it.health != Health::Neutral && !was.warnings.contains(it));
        if is_policy_edited && leaves_followers {
            warnings.extend(newly_left_behind((before, old), (after, new)));
        }
        if let (Err(error), true) = (&will.outcome, was.outcome != will.outcome) {
            let id = format!("{:?}", error.code);
            warnings.insert(0, FleetNote { id, health: Health::Failing, message: error.message.clone() });
        }
        // A run that the change starts also makes up for any earlier change that started none.
        let catches_up = acts && subject.record.is_some();
        let (was_sent, sent) = (was.sent(), will.sent());
        let now = match &was.outcome {
            Ok(_) if subject.record.is_none() => (&was_sent, earlier.whole()),
            _ => (&subject.sent, if catches_up { earlier.whole() } else { subject.whole() }),
        };
        let then = match &will.outcome {
            _ if will.held_up().is_some() => now,
            Ok(_) if catches_up || was.outcome != will.outcome || old != new => (&sent, subject.whole()),
            _ => now,
        };
        let replicas = ReplicaBars::new(now, then);
        Some(Self { subject: FleetSubject::new(new, Some(subject)), replicas, acts, when, warnings })
    }
}
