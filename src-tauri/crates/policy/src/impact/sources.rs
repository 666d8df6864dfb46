//! The pods behind a selector, by the workloads that make them.

use qd_model::kubernetes::{
    ADDED_LABELS, CRON_JOB, DAEMON_SET, POD, POD_KINDS, Pod, PodNetwork, STATEFUL_SET, WORKLOADS,
};
use qd_model::{Entry, Incomplete, Labels, Operator, Selector};

use super::edits::Edits;
use super::graph::Graph;
use crate::Read;

/// A workload, or a pod without one, and how many of its pods a selector matches.
pub(super) struct Source<'a> {
    pub head: &'a Entry,
    /// Zero for a workload that is scaled to zero, or that runs only at times.
    pub pods: i64,
    pub network: &'a PodNetwork,
}

pub(super) fn reads(namespace: &str) -> impl Iterator<Item = Read> {
    POD_KINDS.into_iter().map(|kind| Read::within(kind, namespace))
}

/// Whether a selector can match some pod that is made from a template with these labels.
pub(super) fn may_match(selector: &Selector, labels: &Labels) -> bool {
    selector.0.iter().all(|term| term.holds_for(labels.get(&term.key)) || ADDED_LABELS.contains(&&*term.key))
}

/// The sources whose templates the selector matches. If those are not `enough`, the pods are searched for others.
/// With `edits`, a workload's pods count as they will be once it has replaced them.
pub(super) fn matching<'a>(
    graph: &Graph<'a>,
    edits: Option<&Edits>,
    (namespace, selector): (&str, &Selector),
    enough: impl Fn(&[Source]) -> bool,
) -> Result<Vec<Source<'a>>, Incomplete> {
    let (mut sources, mut gap) = (Vec::new(), None);
    let labels = || {
        let exact = selector.0.iter().filter(|term| term.operator == Operator::In && term.values.len() == 1);
        exact.map(|term| (&*term.key, &*term.values[0])).filter(|(key, _)| !ADDED_LABELS.contains(key))
    };
    for kind in WORKLOADS {
        let shelf = graph.list(kind, namespace).map_err(|cause| gap = Some(cause)).unwrap_or_default();
        sources.extend(shelf.with_labels(labels()).into_iter().filter_map(|entry| by_template(graph, entry, selector)));
    }
    if enough(&sources) {
        return Ok(sources);
    }
    gap.map_or(Ok(()), Err)?;
    let by_templates = sources.len();
    for entry in graph.list(POD, namespace)?.with_labels(labels()) {
        let pod = entry.summary::<Pod>().filter(|pod| !pod.finished && selector.matches(&entry.meta.labels));
        let Some(pod) = pod.filter(|_| !entry.meta.deleting && !graph.goes(entry)) else { continue };
        let (head, mut network) = (graph.head(entry), &pod.shape.network);
        if let Some([Some(old), Some(new)]) = edits.and_then(|edits| edits.of_entry(head)).map(|edit| edit.workloads())
        {
            let is_relabelled =
                selector.0.iter().any(|term| old.pod_labels.get(&term.key) != new.pod_labels.get(&term.key));
            if is_relabelled || new.replicas == 0 && old.replicas > 0 {
                continue;
            }
            network = head.workload().map_or(network, |workload| &workload.network);
        }
        match sources.iter().rposition(|source| std::ptr::eq(source.head, head)) {
            Some(position) if position < by_templates => {}
            Some(position) => sources[position].pods += 1,
            None => sources.push(Source { head, pods: 1, network }),
        }
    }
    Ok(sources)
}

fn by_template<'a>(graph: &Graph<'a>, entry: &'a Entry, selector: &Selector) -> Option<Source<'a>> {
    let workload = entry.workload().filter(|workload| !workload.has_ended)?;
    let pods = match &*entry.kind {
        _ if !selector.matches(&workload.pod_labels) => {
            // A StatefulSet's pods can be selected one by one.
            let pod = selector.0.iter().find(|term| *term.key == *ADDED_LABELS[0])?.values.first()?;
            let is_own = entry.kind == STATEFUL_SET && pod.rsplit_once('-')?.0 == &*entry.meta.name;
            (is_own && may_match(selector, &workload.pod_labels)).then_some(workload.replicas.min(1))?
        }
        CRON_JOB => 0,
        // One that no cluster has seen has no count yet.
        DAEMON_SET => workload.replicas.max(1),
        _ => workload.replicas,
    };
    let stays = !entry.meta.deleting && std::ptr::eq(graph.head(entry), entry) && !graph.goes(entry);
    stays.then_some(Source { head: entry, pods, network: &workload.network })
}
