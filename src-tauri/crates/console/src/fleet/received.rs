//! What each cluster receives of one workload, as a difference from its template, and what follows it there.

use qd_model::kubeadmiral::{OverrideFault, OverrideStep, Received, Workload};
use qd_model::wording::{abridged, counted};
use qd_model::{Cell, CellView, Health, Note, NoteLevel};
use qd_scheduler::fleet::{Fleet, FleetNote, FleetSubject, Follower, followers};
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use super::blame::{BlamedLine, blame};
use super::validity::{Baseline, Defect};

/// Past this many different copies, those that no rule changes are left out first.
const MOST_COPIES: usize = 24;

/// One object, and the clusters that receive it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ReceivedCopy {
    pub clusters: String,
    /// `4 replicas`, after overrides.
    pub replicas: Option<String>,
    /// What validation makes of it.
    pub status: CellView,
    pub lines: Vec<BlamedLine>,
    /// What is wrong with it, and the entries that found nothing to change.
    pub notes: Vec<FleetNote>,
}

/// What a workload's clusters are sent.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FleetReceived {
    pub subject: FleetSubject,
    pub copies: Vec<ReceivedCopy>,
    /// How many clusters receive a copy that is not among `copies`.
    pub hidden: u32,
    /// Says which clusters are sent nothing. The placement's warnings have the cause.
    pub withheld: Option<String>,
    pub followers: Vec<Follower>,
    /// What Review's verdict takes from it.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

impl FleetReceived {
    /// Schedules the workload, and runs its override policies for each of its clusters.
    pub fn new(fleet: &Fleet, workload: &Workload) -> Self {
        let decision = fleet.preview(workload);
        let delivery = fleet.delivery(&decision);
        let baseline = Baseline::new(&workload.kind, &delivery.template);
        let mut groups = delivery.groups();
        if groups.len() > MOST_COPIES {
            groups.sort_by_key(|(_, copy)| copy.steps.iter().all(|step| step.origin.is_none()));
        }
        let hidden: usize = groups.iter().skip(MOST_COPIES).map(|(clusters, _)| clusters.len()).sum();
        let (mut copies, mut notes) = (Vec::new(), Vec::new());
        for (clusters, copy) in groups.iter().take(MOST_COPIES) {
            let (clusters, defects) = (abridged(clusters, 6), baseline.defects(copy));
            notes.extend(defects.iter().filter_map(|defect| defect_note(defect, &clusters)));
            let status = match defects.iter().any(Defect::is_error) {
                true => Cell::status(Health::Failing, "Invalid"),
                false if !baseline.has_schema() => Cell::status(Health::Neutral, "Not validated"),
                false => Cell::status(Health::Healthy, "Valid"),
            };
            let stages = copy.stages(&workload.kind, &delivery.template).into_iter().map(with_author);
            copies.push(ReceivedCopy {
                clusters,
                replicas: copy.replicas.map(|count| counted(count, "replica")),
                status: status.view(),
                lines: blame(&workload.kind, &delivery.template, stages),
                notes: remarks(copy, &defects),
            });
        }
        let followers = followers(fleet, &decision, &delivery);
        let left_behind = followers.iter().filter_map(|follower| follower.problem.as_deref());
        notes.extend(left_behind.map(|problem| Note::new(NoteLevel::Warning, problem)));
        let failed: Vec<_> = delivery.failures.iter().flat_map(|failure| &failure.clusters).collect();
        let withheld = delivery.failures.first().map(|failure| match failure.fault {
            OverrideFault::Unknown => failure.to_string(),
            _ if delivery.held_up().is_some() => "Nothing, while it is held up. Each cluster keeps what it has.".into(),
            _ => format!("Nothing is sent to {}, since an override fails.", abridged(&failed, 6)),
        });
        Self { subject: fleet.named(workload), copies, hidden: hidden as u32, withheld, followers, notes }
    }
}

fn with_author((step, object): (&OverrideStep, Value)) -> (Option<CellView>, Value) {
    let author = step.origin.as_ref().map_or_else(|| Cell::text("The scheduler"), |origin| origin.link());
    (Some(author.view()), object)
}

/// Review's note on an error that an override brings about.
pub(super) fn defect_note(defect: &Defect, clusters: &str) -> Option<Note> {
    let origin = defect.origin.as_ref().filter(|_| defect.is_error())?;
    Some(Note::new(NoteLevel::Danger, format!("{origin} makes it invalid for {clusters}. {}", defect.describe())))
}

fn remarks(copy: &Received, defects: &[Defect]) -> Vec<FleetNote> {
    let wrong = defects.iter().map(|defect| FleetNote {
        id: defect.finding.rule.clone(),
        health: if defect.is_error() { Health::Failing } else { Health::Warning },
        message: defect.describe() + &defect.origin.as_ref().map(|origin| format!(" ({origin})")).unwrap_or_default(),
    });
    let skipped = copy.skipped.iter().map(|(origin, why)| FleetNote {
        id: "override-skipped".to_owned(),
        health: Health::Neutral,
        message: format!("Part of {origin} is skipped: {why}."),
    });
    let mut all: Vec<_> = wrong.chain(skipped).collect();
    all.dedup();
    all
}
