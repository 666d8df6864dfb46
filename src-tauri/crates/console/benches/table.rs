//! Sorting and filtering a table of 50,000 pods.

use criterion::{Criterion, criterion_group, criterion_main};
use qd_console::store::Freshness;
use qd_console::table::{Table, TableQuery, TableSort};
use qd_kinds::registry;
use qd_model::Object;
use qd_model::kubernetes::POD;
use serde_json::json;

/// The app's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn pod(index: u32) -> Object {
    let app = format!("service-{}", index.wrapping_mul(2_654_435_761) % 2000);
    let metadata = json!({"name": format!("{app}-7d9f6c5b8d-{index:05x}"), "namespace": format!("team-{}", index % 20), "labels": {"app": app, "tier": "backend"}});
    let spec = json!({"nodeName": format!("node-{}", index % 500), "containers": [{"name": "app"}]});
    let status = json!({"phase": "Running", "containerStatuses": [{"restartCount": index % 13}]});
    Object::named(POD.into(), json!({"metadata": metadata, "spec": spec, "status": status}))
}

fn queries(criterion: &mut Criterion) {
    let snapshot = registry::snapshot(&(0..50_000).map(pod).collect::<Vec<_>>());
    let all = TableQuery { first: 20_000, count: 120, ..TableQuery::default() };
    let sorted =
        |column: &str| TableQuery { sort: Some(TableSort { column: column.into(), descending: true }), ..all.clone() };
    let searched = |search: &str| TableQuery { search: search.into(), ..all.clone() };
    let cases = [
        ("sort by name", sorted("name")),
        ("sort by node", sorted("node")),
        ("sort by restarts", sorted("restarts")),
        ("filter by text", searched("node-17")),
        ("filter by label", searched("app=service-7")),
    ];
    for (name, query) in cases {
        criterion.bench_function(name, |bench| {
            bench.iter(|| Table::new(&snapshot, POD, None).view(&query, Freshness::default()))
        });
    }
}

criterion_group!(benches, queries);
criterion_main!(benches);
