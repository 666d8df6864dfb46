//! Notes beside a what-if's pods: what holds a drain, and what could not be checked.

use qd_model::kubernetes::{CSI_NODE, DISRUPTION_BUDGET, NAMESPACE, POD};
use qd_model::wording::counted;
use qd_model::{Note, Snapshot};

use super::budgets::Budgets;
use super::controllers;
use super::record::{Cause, Pods, Record};
use super::scenario::Scenario;
use crate::nodes::cluster::Cluster;
use crate::nodes::notes;
use crate::nodes::snapshot::missing_storage;

const CONTROL_PLANE_LABEL: &str = "node-role.kubernetes.io/control-plane";
const LISTED_BUDGETS: usize = 5;

/// Names the budgets that allow fewer evictions than the drain needs: first those that hold it for good.
pub(super) fn for_budgets(budgets: &Budgets) -> Vec<Note> {
    let mut exceeded: Vec<_> = budgets.all.iter().filter(|it| it.evicted + it.held > it.initial.max(0)).collect();
    exceeded.sort_by_key(|budget| budget.held == 0);
    let named = exceeded.iter().take(LISTED_BUDGETS).map(|budget| {
        let (name, allowed) = (budget.entry.named_key(), counted(budget.initial.max(0), "eviction"));
        let needed = budget.evicted + budget.held;
        let facts = format!("The disruption budget {name} allows {allowed} now and the drain needs {needed}");
        match budget.held {
            0 => notes::info(format!("{facts}, so the drain would wait for new pods to become ready.")),
            _ => notes::warning(format!("{facts}. No new pod makes up for that, so the drain would not finish.")),
        }
    });
    let rest = exceeded.len().checked_sub(LISTED_BUDGETS).filter(|rest| *rest > 0);
    named
        .chain(rest.map(|rest| notes::info(format!("It would wait for {} too.", counted(rest, "more budget")))))
        .collect()
}

/// Warns if the lost nodes take so much of the control plane with them that nothing would be placed anew.
pub(super) fn for_lost_control_plane(cluster: &Cluster, scenario: &Scenario) -> Option<Note> {
    let members: Vec<_> = cluster.nodes.iter().filter(|node| node.labels.get(CONTROL_PLANE_LABEL).is_some()).collect();
    let lost = members.iter().filter(|node| scenario.lost.contains(node.name)).count();
    (lost > 0 && lost * 2 >= members.len()).then(|| {
        let all = counted(members.len(), "control-plane node");
        notes::warning(format!("That takes {lost} of {all}. If etcd runs there, no pod moves until it is back."))
    })
}

/// Notes on the lists that bear on these records and are not whole, and on what is not modelled for their pods.
pub(super) fn for_missing_data(snapshot: &Snapshot, records: &[Record]) -> Vec<Note> {
    let missing = |what, kind| Some(Note::unchecked(what, &snapshot.list(kind).err()?));
    let mut workloads = controllers::KINDS.iter().filter_map(|kind| snapshot.list(kind).ok()).flatten();
    let mut found = Vec::new();
    if snapshot.list(POD).is_ok_and(|pods| pods.is_empty())
        && workloads.any(|entry| entry.workload().is_some_and(|workload| workload.replicas > 0))
    {
        found.push(notes::unchecked("There are workloads here but none of their pods, so the nodes look empty."));
    }
    let touched = || {
        records.iter().filter(|record| record.is_effect()).filter_map(|record| match record.pods {
            Pods::Stored((_, pod)) if record.cause != Cause::Rollout => Some(&*pod.shape),
            _ => None,
        })
    };
    if touched().next().is_some() {
        found.extend(missing("What the disruption budgets allow", DISRUPTION_BUDGET));
        found.extend(controllers::KINDS.iter().find_map(|kind| missing("Whether new pods would be admitted", kind)));
    }
    let mut mounting = touched().filter(|shape| !shape.claims.is_empty()).peekable();
    found.extend(mounting.peek().and_then(|_| missing("How many volumes a node can attach", CSI_NODE)));
    let storage = mounting.find_map(|shape| missing_storage(snapshot, &shape.namespace));
    found.extend(storage.map(|cause| Note::unchecked("Where the pods' volumes can be mounted", &cause)));
    if touched().any(|shape| shape.pod_terms.iter().any(|term| term.namespace_selector.is_some())) {
        found.extend(missing("What the pods' namespace selectors match", NAMESPACE));
    }
    if let Some(name) = touched().find_map(|shape| shape.scheduler.as_ref()) {
        let text = format!("The scheduler {name} places some of these pods. This is what the default one would do.");
        found.push(notes::unchecked(text));
    }
    if touched().any(|shape| shape.claims_devices) {
        let text = "Some of these pods have resource claims (dynamic resource allocation), which are not modelled.";
        found.push(notes::unchecked(text));
    }
    found
}
