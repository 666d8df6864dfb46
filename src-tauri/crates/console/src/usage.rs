//! Charts of what a cluster, a node or a pod uses, beside what it requests.

use qd_connect::Query;
use qd_kinds::kubernetes::usage::is_measured;
use qd_kinds::kubernetes::{NodeLoad, node_loads};
use qd_model::kubernetes::{NODE, NODE_METRICS, POD, POD_METRICS, Pod, Reading};
use qd_model::{Availability, ConnectionId, Entry, Key, Link, Snapshot, show_bytes, show_cpu};
use serde::Serialize;
use specta::Type;

use crate::Result;
use crate::connection::{Connections, Session, usage_history};
use crate::view::ViewId;

/// Readings further apart than this, in seconds, are not joined by a line.
const MAX_GAP: i64 = 150;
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

    /// What is requested and allocatable. A node's requests are left out unless all pods are known.
    fn load(&self, snapshot: &Snapshot) -> NodeLoad {
        let loads = if self.kind == POD {
            let running = snapshot.all::<Pod>().filter(|(entry, pod)| self.covers(entry) && !pod.finished);
            running
                .map(|(_, pod)| NodeLoad { pods: 1, cpu: (pod.requests.cpu, 0), memory: (pod.requests.memory, 0) })
                .collect()
        } else {
            let nodes: Vec<_> = snapshot.entries(NODE).iter().filter(|node| self.covers(node)).cloned().collect();
            let nothing = Snapshot::default();
            node_loads(&nodes, if snapshot.holds_all(POD) { snapshot } else { &nothing })
        };
        loads.into_iter().fold(NodeLoad::default(), NodeLoad::plus)
    }

    fn view(&self, session: &Session, snapshot: &Snapshot) -> UsageView {
        let measured = snapshot.entries(self.metrics).iter().filter(|entry| self.covers(entry));
        let now = Reading::total(measured.filter_map(|entry| usage_history::reading_of(entry)))
            .filter(|_| is_measured(snapshot, self.metrics));
        session.usage.catch_up(&session.store, self.metrics);
        let mut readings = session.usage.of(self.metrics, self.key.as_ref());
        readings.retain(|old| now.is_some_and(|now| (now.time - usage_history::SPAN..now.time).contains(&old.time)));
        readings.extend(now);

        let load = self.load(snapshot);
        let cpu = Resource { title: "CPU", units: &[("cores", 1000)], show: cores, used: |it| it.cpu };
        let units = &[("MiB", 1 << 20), ("GiB", 1 << 30), ("TiB", 1 << 40)];
        let memory = Resource { title: "Memory", units, show: show_bytes, used: |it| it.memory };
        let scope = if self.kind == NODE { "All nodes" } else { "The pods that you may read" };
        UsageView {
            scope: self.key.is_none().then(|| scope.to_owned()),
            absence: now.is_none().then(|| self.absence(session, snapshot)),
            charts: vec![cpu.chart(&readings, load.cpu), memory.chart(&readings, load.memory)],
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
            Availability::Complete | Availability::Partial => "The metrics API has no reading for this yet.".to_owned(),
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
