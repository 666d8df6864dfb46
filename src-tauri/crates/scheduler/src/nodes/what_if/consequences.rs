//! What a reviewed change to nodes does to the pods on them, as notes for Review.

use qd_model::kubernetes::{Admission, NODE, POD};
use qd_model::wording::counted;
use qd_model::{Cell, Entry, Key, Note, NoteLevel, Object, Snapshot};

use super::availability::{Harm, WorkloadEffect};
use super::dealer::fits_somewhere;
use super::displacement::has_changed;
use super::record::{Cause, PodFate, Pods, Record, total};
use super::scenario::Scenario;
use super::simulation::Simulation;
use crate::nodes::cluster::Cluster;
use crate::nodes::node::Node;

const LISTED_ROWS: usize = 10;

/// Whether an update of a Node changes anything that scheduling or eviction looks at.
pub fn disturbs_pods(before: &Object, after: &Object) -> bool {
    let [before, after] = [before, after].map(|node| Snapshot::closed([Entry::without_row(node)]));
    Node::all_of(&before).iter().zip(&Node::all_of(&after)).any(|(old, new)| has_changed(old, new))
}

/// What follows for pods when the nodes of `before` become those of `after` and the pods `evicted` are evicted.
/// Everything else is read from `after`. An evicted pod without a controller is left out: its own step says that.
pub fn consequences(before: &Snapshot, after: &Snapshot, evicted: &[Key], admission: impl Admission) -> Vec<Note> {
    if let Err(cause) = before.list(NODE).and(after.list(NODE)).and(after.list(POD)) {
        return vec![Note::unchecked("Whether the pods that this affects have somewhere to go", &cause)];
    }
    let old = Cluster::with_nodes(after, Node::all_of(before));
    let scenario = Scenario { nodes: Node::all_of(after), evicted: evicted.iter().collect(), ..Scenario::default() };
    let mut simulation = Simulation::run(&old, scenario, Box::new(admission), true);
    let (workloads, caveats) = (simulation.workload_effects(), simulation.take_notes());
    let mut records = std::mem::take(&mut simulation.records);
    // A pod that is about to be scheduled anyway owes nothing to this change.
    records.retain(|record| match record.pods {
        Pods::Stored(pod) if record.cause == Cause::Waiting => {
            record.is_effect() && !fits_somewhere(&old, &simulation.controllers.like(pod))
        }
        _ => true,
    });
    if records.is_empty() && !simulation.has_given_up() {
        return Vec::new();
    }
    records.sort_by(|a, b| (&a.meta().namespace, &a.meta().name).cmp(&(&b.meta().namespace, &b.meta().name)));

    let mut notes: Vec<_> = [workload_notes(&workloads), pod_notes(&records)].concat();
    // The notes above say which pods a budget holds, and what admission adds to a replacement is no consequence.
    notes.extend(caveats.into_iter().filter(|note| note.level == NoteLevel::Unchecked));
    notes.extend(crate::nodes::notes::for_other_scheduler(after));
    notes.sort_by_key(|note| note.level);
    notes
}

fn workload_notes(workloads: &[WorkloadEffect]) -> Vec<Note> {
    let notes = workloads.chunk_by(|a, b| a.harm == b.harm).filter_map(|same| {
        let (level, what) = match same[0].harm {
            Harm::Down => (NoteLevel::Danger, "would be left with no ready pod"),
            Harm::BelowBudget => (NoteLevel::Warning, "would stay below a disruption budget"),
            Harm::DownForAWhile => (NoteLevel::Warning, "would have no ready pod until a replacement starts"),
            Harm::BelowBudgetForAWhile => (NoteLevel::Warning, "would be below a disruption budget for a while"),
            Harm::Short => return None,
        };
        let row = |workload: &WorkloadEffect| {
            let name = Key::named(&workload.namespace, &workload.name).to_string();
            let link = workload.link.clone().map(|link| Cell::link(name.clone(), link.kind, link.key));
            let pods =
                format!("{} with {} now. {}", workload.kind, counted(workload.now, "ready pod"), workload.reason);
            [link.unwrap_or_else(|| Cell::text(name)), Cell::text(pods.trim_end())]
        };
        Some(listing(level, format!("{} {what}.", counted(same.len(), "workload")), same.iter().map(row)))
    });
    notes.collect()
}

fn pod_notes(records: &[Record]) -> Vec<Note> {
    let mut groups: Vec<(_, Vec<&Record>)> = Vec::new();
    for (record, finding) in records.iter().filter_map(|record| Some((record, finding(record)?))) {
        match groups.iter_mut().find(|(own, _)| *own == finding) {
            Some((_, same)) => same.push(record),
            None => groups.push((finding, vec![record])),
        }
    }
    let notes = groups.into_iter().map(|((level, what), same)| {
        let text = format!("{} {what}.", counted(total(same.iter().copied()), "pod"));
        let row = |record: &&Record| {
            let name = Key::named(&record.meta().namespace, &record.name()).to_string();
            let link = record.entry().map(|entry| Cell::link(name.clone(), POD, entry.key.clone()));
            [link.unwrap_or_else(|| Cell::text(name)), Cell::text(&*record.reason)]
        };
        if same[0].fate == PodFate::Moves && level == NoteLevel::Info {
            Note::new(level, text)
        } else {
            listing(level, text, same.iter().map(row))
        }
    });
    notes.collect()
}

/// How serious a record is, and what is said of its pods. `None` if it goes without saying.
fn finding(record: &Record) -> Option<(NoteLevel, &'static str)> {
    use NoteLevel::{Danger, Info, Warning};
    Some(match (record.fate, record.cause) {
        (PodFate::Lost, Cause::Evicted) | (PodFate::Stops, Cause::NodeRemoved) => return None,
        (PodFate::Lost, _) => (Danger, "would be lost for good"),
        (PodFate::Pending, _) => (Warning, "would have nowhere to go, and stay pending"),
        (PodFate::Refused | PodFate::Stuck, _) => (Warning, "would not be replaced"),
        (PodFate::Held, _) => (Warning, "would never be evicted, so the drain would not finish"),
        (_, Cause::Preempted) => (Warning, "would be preempted to make room, and start again"),
        (PodFate::Stranded, Cause::Cornered) => (Warning, "would keep running, but have nowhere to go if replaced"),
        (PodFate::Stranded, _) => (Info, "would keep running, but not be placed on the same node again"),
        (PodFate::Returns, _) => (Warning, "would be evicted, and start again on the same node"),
        (PodFate::Stops, _) => (Warning, "would stop"),
        (PodFate::Moves, Cause::Evicted) => (Info, "would move to another node"),
        (PodFate::Moves, _) => (Warning, "would be stopped, whatever a disruption budget says, and start elsewhere"),
        (PodFate::Starts, _) => (Info, "would start"),
    })
}

/// A note with the first rows, and the number of the others.
fn listing(level: NoteLevel, text: String, rows: impl ExactSizeIterator<Item = [Cell; 2]>) -> Note {
    let more = rows.len().checked_sub(LISTED_ROWS).filter(|more| *more > 0);
    let rest = more.map(|more| [Cell::text(format!("and {more} more")), Cell::Empty]);
    Note::new(level, text).with_rows(rows.take(LISTED_ROWS).chain(rest))
}
