//! Charts of what a cluster, a node or a pod uses, beside what it requests.

use std::sync::Arc;

use qd_connect::Query;
use qd_kinds::kubernetes::usage::is_measured;
use qd_kinds::kubernetes::{NodeLoad, node_loads};
use qd_model::kubernetes::{NODE, NODE_METRICS, POD, POD_METRICS, Pod, Reading};
use qd_model::{Availability, ConnectionId, Entries, Entry, Key, Link, Seen, Snapshot, show_bytes, show_cpu};
use serde::Serialize;
use specta::Type;

use crate::Result;
use crate::connection::peaks::MAX_GAP;
use crate::connection::{Connections, Session, usage_history};
use crate::view::ViewId;

/// The least time that a chart spans, in seconds.
const MIN_SPAN: i64 = 5 * 60;

/// The usage charts of a cluster, a node or a pod.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UsageView {
    /// What is added up, where that is more than one object.
    pub scope: Option<String>,
    /// Why there is no usage to show.
    pub absence: Option<String>,
    pub charts: Vec<UsageChart>,
}

/// One resource's usage over time.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UsageChart {
    pub title: String,
    /// The unit of the numbers in `points` and `requested`.
    pub unit: String,
    /// The span of time to draw, in seconds since 1970.
    pub span: (u32, u32),
    pub points: Vec<UsagePoint>,
    pub requested: Option<UsageLevel>,
    pub allocatable: Option<String>,
}

/// One reading in a chart.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UsagePoint {
    pub time: u32,
    /// Absent where nothing was measured for a while.
    pub level: Option<UsageLevel>,
}

/// An amount, as a number to plot and as text.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct UsageLevel {
    pub value: f32,
    pub text: String,
}

/// What is charted: one node or pod, or all of them if there is no key.
struct Subject {
    kind: &'static str,
    metrics: &'static str,
    key: Option<Key>,
}

impl Subject {
    fn covers(&self, entry: &Entry) -> bool {
        self.key.as_ref().is_none_or(|key| *key == entry.key)
    }

    /// Those of these objects that are charted, unless a sum of them would be too low.
    fn charted<'a>(&self, objects: Seen<&'a Entries>) -> Option<Vec<&'a Arc<Entry>>> {
        let (charted, mut is_whole) = (objects.filter(|entry| self.covers(entry)).collect(), true);
        // A chart of all pods says that it is of those that the user may read.
        let charted = charted.reporting(|gap| is_whole = gap.is_stale() || gap.availability == Availability::Partial);
        (is_whole || self.key.is_some()).then_some(charted)
    }

    /// What is requested and allocatable. A node's requests are left out unless all its pods are known.
    fn load(&self, snapshot: &Snapshot) -> NodeLoad {
        let objects = self.charted(snapshot.seen_as_asked(self.kind)).unwrap_or_default();
        let loads = if self.kind == POD {
            let running = objects.iter().filter_map(|pod| pod.summary::<Pod>()).filter(|pod| !pod.finished);
            running
                .map(|pod| NodeLoad { pods: 1, cpu: (pod.requests.cpu, 0), memory: (pod.requests.memory, 0) })
                .collect()
        } else {
            let nodes: Vec<_> = objects.into_iter().cloned().collect();
            node_loads(&nodes, snapshot).unwrap_or_else(|_| nodes.iter().map(|node| NodeLoad::idle(node)).collect())
        };
        loads.into_iter().fold(NodeLoad::default(), NodeLoad::plus)
    }

    fn now(&self, snapshot: &Snapshot) -> Option<Reading> {
        let measured = self.charted(snapshot.seen(self.metrics)).filter(|_| is_measured(snapshot, self.metrics))?;
        Reading::total(measured.into_iter().filter_map(|entry| Reading::of(entry).copied()))
    }

    fn view(&self, session: &Session, snapshot: &Snapshot) -> UsageView {
        let now = self.now(snapshot);
        session.usage.catch_up(&session.store, self.metrics);
        let mut readings = session.usage.of(self.metrics, self.key.as_ref());
        readings.retain(|old| now.is_some_and(|now| (now.time - usage_history::SPAN..now.time).contains(&old.time)));
        readings.extend(now);

        let load = self.load(snapshot);
        let cpu = Resource { title: "CPU", units: &[("cores", 1000)], show: cores, used: |it| it.cpu };
        let units = &[("MiB", 1 << 20), ("GiB", 1 << 30), ("TiB", 1 << 40)];
        let memory = Resource { title: "Memory", units, show: show_bytes, used: |it| it.memory };
        UsageView {
            scope: self.key.is_none().then(|| self.scope(snapshot)),
            absence: now.is_none().then(|| self.absence(session, snapshot)),
            charts: vec![cpu.chart(&readings, load.cpu), memory.chart(&readings, load.memory)],
        }
    }

    /// The metrics server leaves out a node that it cannot reach, so the sum is then too low.
    fn scope(&self, snapshot: &Snapshot) -> String {
        if self.kind == POD {
            return "The pods that you may read".to_owned();
        }
        let count = |kind: &str| self.charted(snapshot.seen(kind)).map(|entries| entries.len());
        match (count(NODE_METRICS), count(NODE)) {
            (Some(measured @ 1..), Some(all)) if measured < all => format!("Only {measured} of {all} nodes measured"),
            _ => "All nodes".to_owned(),
        }
    }

    fn absence(&self, session: &Session, snapshot: &Snapshot) -> String {
        match snapshot.availability(self.metrics) {
            Availability::Absent => "Usage is unknown: this cluster does not serve the metrics API.".to_owned(),
            Availability::Forbidden => "Usage is unknown: you may not read the metrics API.".to_owned(),
            Availability::Failed | Availability::Stale => {
                let cause = session.store.freshness(self.metrics).cause.unwrap_or_default();
                format!("Usage is unknown: the metrics API does not answer. {cause}")
            }
            Availability::Loading => "Reading the metrics API…".to_owned(),
            Availability::Complete | Availability::Partial => {
                "The metrics API has no reading for this just now. The first comes up to two minutes after a start."
                    .to_owned()
            }
        }
    }
}

struct Resource {
    title: &'static str,
    /// Each unit's name and size, smallest first.
    units: &'static [(&'static str, i64)],
    show: fn(i64) -> String,
    used: fn(&Reading) -> i64,
}

impl Resource {
    fn chart(&self, readings: &[Reading], (requested, allocatable): (i64, i64)) -> UsageChart {
        let highest = readings.iter().map(self.used).fold(requested, i64::max);
        let (unit, size) = *self.units.iter().rfind(|(_, size)| *size <= highest).unwrap_or(&self.units[0]);
        let level = |amount: i64| UsageLevel { value: amount as f32 / size as f32, text: (self.show)(amount) };
        let seconds = |time: i64| u32::try_from(time).unwrap_or_default();
        let mut points: Vec<UsagePoint> = Vec::new();
        for reading in readings {
            let last = points.last().map(|last| last.time).filter(|last| reading.time - i64::from(*last) > MAX_GAP);
            points.extend(last.map(|last| UsagePoint { time: last + 1, level: None }));
            points.push(UsagePoint { time: seconds(reading.time), level: Some(level((self.used)(reading))) });
        }
        let (first, last) =
            readings.first().zip(readings.last()).map_or((0, 0), |(first, last)| (first.time, last.time));
        UsageChart {
            title: self.title.to_owned(),
            unit: unit.to_owned(),
            span: (seconds(first.min(last - MIN_SPAN)), seconds(last)),
            points,
            requested: (requested > 0).then(|| level(requested)),
            allocatable: (allocatable > 0).then(|| (self.show)(allocatable)),
        }
    }
}

fn cores(millis: i64) -> String {
    format!("{} {}", show_cpu(millis), if millis == 1000 { "core" } else { "cores" })
}

/// Follows the usage of one node or pod. With no object it is that of all nodes, or of all readable pods if the user
/// may not read nodes.
pub async fn watch(
    connections: &Connections,
    connection: &ConnectionId,
    object: Option<Link>,
    sink: impl Fn(UsageView) + Send + 'static,
) -> Result<ViewId> {
    let session = connections.session(connection).await?;
    session.usage.record(&session.store);
    let of_pods = match &object {
        Some(object) => object.kind == POD,
        None => session.snapshot(&[NODE]).await.availability(NODE) == Availability::Forbidden,
    };
    let (kind, metrics) = if of_pods { (POD, POD_METRICS) } else { (NODE, NODE_METRICS) };
    let subject = Subject { kind, metrics, key: object.map(|object| object.key) };
    let pods = match subject.key.as_ref().and_then(|key| session.connection.name_of(key)) {
        Some((namespace, name)) if of_pods => Query::from(POD).in_namespace(namespace).named(name),
        Some((_, node)) => Query::pods_on(node),
        None => Query::from(POD),
    };
    let queries: Vec<_> = [pods, metrics.into()].into_iter().chain((!of_pods).then(|| NODE.into())).collect();
    connections.watch(connection, &queries, move |snapshot| subject.view(&session, snapshot), sink).await
}

#[cfg(test)]
mod tests {
    use qd_model::Object;
    use serde_json::json;

    use super::*;

    #[test]
    fn nothing_is_added_up_from_a_list_that_is_still_loading() {
        let named = |kind: &str, mut fields: serde_json::Value| {
            fields["metadata"] = json!({"name": "a"});
            Object::named(kind.into(), fields)
        };
        let whole = Snapshot::of(&[
            named(NODE, json!({"status": {"allocatable": {"cpu": "2"}}})),
            named(NODE_METRICS, json!({"timestamp": "2026-01-01T00:00:00Z", "usage": {"cpu": "1"}})),
            named(POD, json!({"spec": {"nodeName": "a", "containers": [{"resources": {"requests": {"cpu": "1"}}}]}})),
        ]);
        let all_nodes = Subject { kind: NODE, metrics: NODE_METRICS, key: None };
        let sums = |snapshot: &Snapshot| (all_nodes.now(snapshot).map(|now| now.cpu), all_nodes.load(snapshot).cpu);
        assert_eq!(sums(&whole), (Some(1000), (1000, 2000)));
        assert_eq!(all_nodes.scope(&whole), "All nodes");
        assert_eq!(sums(&whole.marked(NODE_METRICS, Availability::Loading)), (None, (1000, 2000)));
        assert_eq!(sums(&whole.marked(POD, Availability::Loading)), (Some(1000), (0, 2000)));
        assert_eq!(sums(&whole.marked(NODE, Availability::Loading)), (Some(1000), (0, 0)));
    }
}
