//! Sorting, filtering and updating a table of pods on 5,000 nodes.

use std::sync::Arc;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use qd_console::store::Freshness;
use qd_console::table::{LiveTable, Table, TableQuery, TableSort};
use qd_kinds::registry;
use qd_model::kubernetes::{POD, POD_METRICS};
use qd_model::{Availability, Entries, Entry, EntryChange, Object, Snapshot};
use serde_json::{Value, json};

/// The app's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The changes of one redraw, at 500 a second.
const CHANGES: usize = 30;

fn app(index: usize) -> String {
    format!("service-{}", index / 25)
}

fn namespace_and_name(index: usize) -> (String, String) {
    (format!("team-{}", index / 25 % 20), format!("{}-7d9f6c5b8d-{index:05x}", app(index)))
}

fn entry(kind: &str, index: usize, mut fields: Value) -> Arc<Entry> {
    let (namespace, name) = namespace_and_name(index);
    let created = qd_model::timestamp(1_700_000_000 + (index * 7919 % 100_000) as i64);
    let labels = json!({"app": app(index), "tier": "backend", "pod-template-hash": "7d9f6c5b8d"});
    fields["metadata"] = json!({"name": name, "namespace": namespace, "labels": labels, "creationTimestamp": created});
    Arc::new(registry::entry(&Object::named(kind.into(), fields)))
}

fn pod(index: usize, restarts: usize) -> Arc<Entry> {
    let containers = json!([{"name": "app", "resources": {"requests": {"cpu": format!("{}m", index / 25 % 400)}}}]);
    let spec = json!({"nodeName": format!("node-{}", index % 5000), "containers": containers});
    let address = format!("10.{}.{}.{}", 64 + (index >> 16), (index >> 8) & 255, index & 255);
    let status = json!({"phase": "Running", "podIP": address, "containerStatuses": [{"restartCount": restarts}]});
    entry(POD, index, json!({"spec": spec, "status": status}))
}

fn reading(index: usize) -> Arc<Entry> {
    entry(POD_METRICS, index, json!({"containers": [{"usage": {"cpu": format!("{}m", index * 7919 % 900)}}]}))
}

fn snapshot(pods: &Entries, readings: &Entries) -> Snapshot {
    let mut snapshot = Snapshot::default();
    snapshot.insert(POD.into(), Availability::Complete, pods.clone());
    snapshot.insert(POD_METRICS.into(), Availability::Complete, readings.clone());
    snapshot
}

fn queries(criterion: &mut Criterion) {
    for rows in [50_000, 150_000] {
        // A server lists objects in the order of their keys.
        let mut indexes: Vec<usize> = (0..rows).collect();
        indexes.sort_by_cached_key(|index| {
            let (namespace, name) = namespace_and_name(*index);
            format!("{namespace}/{name}")
        });
        let mut pods: Entries = indexes.iter().map(|index| pod(*index, index % 13)).collect();
        let readings: Entries = indexes.iter().map(|index| reading(*index)).collect();

        let all = TableQuery { first: 20_000, count: 120, ..TableQuery::default() };
        let sorted = |column: &str| TableQuery {
            sort: Some(TableSort { column: column.into(), descending: true }),
            ..all.clone()
        };
        let searched = |search: &str| TableQuery { search: search.into(), ..all.clone() };
        let cases = [
            ("sort by name", sorted("name")),
            ("sort by node", sorted("node")),
            ("sort by restarts", sorted("restarts")),
            ("sort by age", sorted("age")),
            ("sort by usage", sorted("cpu used")),
            ("filter by text", searched("node-17")),
            ("filter by status", searched("running")),
            ("filter by label", searched("app=service-7")),
        ];
        let mut group = criterion.benchmark_group(format!("{rows} rows"));
        group.sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
        for (name, query) in cases {
            let snapshot = snapshot(&pods, &readings);
            group.bench_function(name, |bench| {
                bench.iter(|| Table::new(&snapshot, POD, None).view(&query, Freshness::default()))
            });
        }

        let restarted =
            |position: usize| EntryChange { old: Some(pods[position].clone()), new: Some(pod(indexes[position], 20)) };
        let mut changes: Vec<_> = (0..CHANGES).map(|number| restarted(number * rows / CHANGES)).collect();
        let mut live = LiveTable::new(sorted("restarts"));
        group.bench_function("follow 30 changes", |bench| {
            bench.iter(|| {
                pods.apply(&changes);
                let snapshot = snapshot(&pods, &readings);
                let view = live.view(&Table::new(&snapshot, POD, None), Some(&changes), false, Freshness::default());
                changes.iter_mut().for_each(|change| std::mem::swap(&mut change.old, &mut change.new));
                view
            })
        });
    }
}

criterion_group!(benches, queries);
criterion_main!(benches);
