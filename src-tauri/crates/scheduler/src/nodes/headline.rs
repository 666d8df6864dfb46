//! A preview's one sentence, and its colour.

use qd_model::kubernetes::{AdmissionPlugin, POD, Refusal};
use qd_model::wording::counted;
use qd_model::{Health, Note, NoteLevel, Stated};

use super::cluster::Cluster;
use super::outcome::Outcome;
use super::ranking::NodeFit;
use super::snapshot::missing_nodes;
use super::victims::VictimFate;
use super::workload::Workload;

pub(super) const NO_PREVIEW: &str = "Placement cannot be previewed";

/// `health`, unless it is green and a note warns or says that something went unchecked.
pub(crate) fn earned(health: Health, notes: &[Note]) -> Health {
    match notes.iter().map(|note| note.level).min() {
        Some(level) if level <= NoteLevel::Warning => health.min(Health::Warning),
        Some(NoteLevel::Unchecked) if health == Health::Healthy => Health::Neutral,
        _ => health,
    }
}

/// The worst of what happens to the workload's pods, and how many others they evict.
pub(super) fn of(cluster: &Cluster, workload: &Workload, outcome: &Outcome) -> (Health, String) {
    let (health, headline) = for_own_pods(cluster, workload, outcome);
    let victims = &outcome.preemption.victims;
    let (waits_only, evicted) = (victims.iter().all(|it| it.fate == VictimFate::Stops), counted(victims.len(), "pod"));
    let ending = match health {
        _ if victims.is_empty() => return (health, headline),
        Health::Healthy if waits_only && workload.is_admitted => {
            return (Health::Working, format!("{headline}, and waits for {evicted} there to stop"));
        }
        Health::Healthy => format!(" by evicting {evicted}"),
        _ => format!("; {evicted} would be evicted"),
    };
    (health.min(Health::Warning), headline + &ending)
}

fn for_own_pods(cluster: &Cluster, workload: &Workload, outcome: &Outcome) -> (Health, String) {
    let Outcome { wanted, pending, started, stopped, first, .. } = outcome;
    if let Some(refusal) = &outcome.refusal {
        return refused(workload, outcome, refusal);
    }
    if missing_nodes(cluster.snapshot).is_some() {
        return (Health::Neutral, NO_PREVIEW.to_owned());
    }
    if cluster.nodes.is_empty() {
        return (Health::Neutral, "There are no nodes to place pods on".to_owned());
    }
    if *wanted > 0 && *pending == 0 && cluster.snapshot.list(POD).is_err() {
        return (Health::Neutral, "Whether the nodes have room is not known".to_owned());
    }
    if workload.object.kind == POD {
        let is_nominated = !workload.manifest.pod.status.nominated_node_name.is_empty();
        if let Some((_, node)) = started.first().filter(|_| is_nominated || outcome.first_victims > 0) {
            return (Health::Healthy, format!("Would run on {}", cluster.nodes[*node].name));
        }
        return match (&*first.names(NodeFit::Best), workload.pod_spec().node_name.stated()) {
            ([], Some(node)) => (Health::Failing, format!("Would not start on {node}")),
            ([], None) => (Health::Failing, "Would stay pending".to_owned()),
            ([node], _) => (Health::Healthy, format!("Would run on {node}")),
            (nodes, _) => (Health::Healthy, format!("Would run on one of {} equally good nodes", nodes.len())),
        };
    }
    let running = (workload.running.len() - stopped.len() + started.len()) as i64;
    let pods = counted(*wanted, "pod");
    match pending {
        1.. if outcome.not_replaced > 0 => {
            (Health::Failing, format!("{}: {} would stay pending", stall(outcome), counted(*pending, "new pod")))
        }
        1.. if running == 0 => (Health::Failing, format!("{pods} would stay pending")),
        1.. => (Health::Warning, format!("{pending} of {pods} would stay pending")),
        _ if *wanted == 0 => (Health::Neutral, "No pod would run".to_owned()),
        _ if running < *wanted => (Health::Warning, format!("At least {running} of {pods} would run")),
        _ if started.is_empty() && stopped.is_empty() => (Health::Healthy, format!("{pods} would stay in place")),
        _ => (Health::Healthy, format!("{pods} would run")),
    }
}

fn refused(workload: &Workload, outcome: &Outcome, Refusal { plugin, rule, detail }: &Refusal) -> (Health, String) {
    let admitted = outcome.wanted - outcome.refused;
    let health = if admitted > 0 && outcome.not_replaced == 0 { Health::Warning } else { Health::Failing };
    let what = if workload.object.kind == POD {
        "Would be refused by".to_owned()
    } else if outcome.not_replaced > 0 {
        format!("{}, held by", stall(outcome))
    } else if *plugin == AdmissionPlugin::ResourceQuota {
        format!("{admitted} of {} {}", counted(outcome.wanted, "replica"), if admitted == 1 { "fits" } else { "fit" })
    } else {
        format!("{} would be refused by", counted(outcome.refused, if admitted > 0 { "new pod" } else { "pod" }))
    };
    (health, format!("{what} {rule}: {detail}"))
}

fn stall(outcome: &Outcome) -> String {
    format!("The rollout would stall with {} left", counted(outcome.not_replaced, "old pod"))
}
