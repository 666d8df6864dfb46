//! Where a Podling master could put a pod or task. It takes the qualifying nodes in no fixed order, so there is no winner.

use qd_model::podling::{Amounts, NODE, Node, POD, Pod, TASK, Task, loads, parse_time};
use qd_model::{Cell, CellView, Health, Object, Snapshot, from_value, from_value_strict, show_bytes, show_cpu};
use serde::Serialize;
use specta::Type;

/// The kinds that [`preview`] looks up.
pub const READS: &[&str] = &[NODE, POD, TASK];

/// A silent node is listed as offline after 90 seconds, and still gets work until a sweep up to 30 seconds later.
const UNSWEPT: std::ops::Range<i64> = 90..120;

/// Whether one node would take the work.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PodlingNode {
    pub node: CellView,
    /// `Failing` where it does not qualify, and `Warning` where it would be overcommitted.
    pub health: Health,
    pub verdict: String,
    pub reason: String,
    /// Its CPU and memory, with the new pod's requests added.
    pub bars: Vec<CellView>,
}

/// The nodes that a new pod or task could go to.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PodlingPreview {
    pub name: String,
    pub headline: String,
    pub health: Health,
    /// The qualifying ones first.
    pub nodes: Vec<PodlingNode>,
    pub notes: Vec<String>,
}

/// `None` for anything but a pod or task that is still to be created.
pub fn preview(snapshot: &Snapshot, object: &Object, now: i64) -> Option<PodlingPreview> {
    let (id, name, requests) = match &*object.kind {
        POD => {
            // The master would refuse a pod with a misshapen field, and so place it nowhere.
            let pod: Pod = from_value_strict(&object.value).ok()?;
            let requests = pod.requests();
            (pod.pod_id, pod.name, Some(requests))
        }
        TASK => {
            let task: Task = from_value(&object.value);
            (task.task_id, task.name, None)
        }
        _ => return None,
    };
    if !id.is_empty() {
        return None;
    }
    let known = snapshot.summaries::<Node>().and_then(|nodes| {
        snapshot.list(POD).and(snapshot.list(TASK))?;
        Ok((nodes, loads(snapshot)?))
    });
    let (nodes, loads) = match known {
        Ok(known) => known,
        Err(gap) => {
            let headline = format!("Where it would go is not known: {gap}");
            return Some(PodlingPreview {
                name,
                headline,
                health: Health::Neutral,
                nodes: Vec::new(),
                notes: Vec::new(),
            });
        }
    };
    let judged = nodes.map(|(_, node)| {
        judge(node, requests, loads.get(&*node.node_id).map(|load| load.requested).unwrap_or_default(), now)
    });
    let mut nodes: Vec<_> = judged.collect();
    nodes.sort_by_key(|node| std::cmp::Reverse(node.health));
    let qualifying = nodes.iter().filter(|node| node.health != Health::Failing).count();
    let crowded = nodes.iter().any(|node| node.health == Health::Warning);
    let notes = [
        (qualifying > 1)
            .then_some("The winner cannot be predicted: Podling takes these in turn, from a list with no fixed order."),
        crowded.then_some("Podling does not count what already runs on a node, and overcommits it without a word."),
    ];
    let (health, headline) = match qualifying {
        0 => (Health::Failing, "No node qualifies, so it would stay pending for good".to_owned()),
        1 => (nodes[0].health, "Goes to the one node that qualifies".to_owned()),
        _ => (nodes[qualifying - 1].health, format!("Goes to any one of {qualifying} nodes")),
    };
    let notes = notes.into_iter().flatten().map(str::to_owned).collect();
    Some(PodlingPreview { name, headline, health, nodes, notes })
}

fn judge(node: &Node, requests: Option<Amounts>, running: Amounts, now: i64) -> PodlingNode {
    let (size, then) = (node.resources.allocatable, running + requests.unwrap_or_default());
    let silent_for = parse_time(&node.last_heartbeat).map(|last| now - last);
    let (health, verdict, reason) = match node.obstacle(requests) {
        Some(why) if node.status == "offline" && silent_for.is_some_and(|seconds| UNSWEPT.contains(&seconds)) => {
            (Health::Failing, "Passed over", format!("{why}, but only just: it may get work for up to 30 seconds more"))
        }
        Some(why) => (Health::Failing, "Passed over", why),
        None if then.cpu > size.cpu || then.memory > size.memory => {
            (Health::Warning, "Overcommitted", "Qualifies, though its pods would request more than it has".to_owned())
        }
        None => (Health::Healthy, "Qualifies", String::new()),
    };
    let bars = [
        Cell::bar(then.cpu, size.cpu, format!("{} of {} CPU", show_cpu(then.cpu), show_cpu(size.cpu))),
        Cell::bar(then.memory, size.memory, format!("{} of {}", show_bytes(then.memory), show_bytes(size.memory))),
    ];
    PodlingNode {
        node: Cell::link(node.address(), NODE, node.node_id.as_str().into()).view(),
        health,
        verdict: verdict.to_owned(),
        reason,
        bars: bars.iter().filter(|_| health != Health::Failing && node.capacity.is_none()).map(Cell::view).collect(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn pod(cpu: i64) -> Value {
        json!({"name": "p", "containers": [{"resources": {"requests": {"cpu": cpu}}}]})
    }

    fn previewed(kind: &str, document: Value) -> PodlingPreview {
        let node = |(id, status, cpu, memory): (&str, &str, i64, i64)| {
            let size = json!({"cpu": cpu, "memory": memory});
            Object::named(
                NODE.into(),
                json!({"nodeId": id, "hostname": id, "status": status, "resources": {"capacity": size, "allocatable": size}}),
            )
        };
        let nodes = [
            ("big", "online", 4000, 1 << 32),
            ("busy", "online", 1000, 1 << 30),
            ("tiny", "online", 8000, 1_000_000_000),
            ("off", "offline", 8000, 1 << 33),
        ];
        let mut running = pod(800);
        running["nodeId"] = "busy".into();
        let snapshot = Snapshot::of(&nodes.map(node))
            .with([Object::named(POD.into(), running)].iter().map(qd_model::Entry::without_row));
        preview(&snapshot, &Object::named(kind.into(), document), 0).unwrap()
    }

    #[test]
    fn nothing_is_foretold_until_the_nodes_and_their_work_are_known() {
        for kind in [NODE, POD, TASK] {
            let snapshot = Snapshot::of(&[]).marked(kind, qd_model::Availability::Loading);
            let preview = preview(&snapshot, &Object::named(POD.into(), pod(1)), 0).unwrap();
            assert!(preview.health == Health::Neutral && preview.headline.ends_with("still loading"), "{preview:?}");
        }
    }

    #[test]
    fn a_full_node_still_qualifies_and_is_marked() {
        let preview = previewed(POD, pod(500));
        let verdicts: Vec<_> = preview.nodes.iter().map(|node| &*node.verdict).collect();
        assert_eq!(verdicts, ["Qualifies", "Overcommitted", "Passed over", "Passed over"]);
        assert!(
            preview.notes[0].contains("cannot be predicted")
                && preview.nodes[2].reason.contains("under 1 core or 1 GiB")
        );
    }

    #[test]
    fn a_pod_needs_one_node_to_hold_it_and_a_task_needs_only_a_slot() {
        let only_big = previewed(POD, pod(4000));
        assert_eq!((&*only_big.nodes[1].reason, only_big.notes.len()), ("Needs 4 CPU, has 1", 0));
        assert_eq!(previewed(POD, pod(4001)).health, Health::Failing);
        assert_eq!(previewed(TASK, json!({})).headline, "Goes to any one of 2 nodes");
    }
}
