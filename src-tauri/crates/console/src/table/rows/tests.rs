use qd_model::Object;
use serde_json::json;

use super::*;
use crate::store::Freshness;
use crate::table::query::TableView;

fn view(query: TableQuery) -> TableView {
    let pod = |n: u32| {
        let metadata = json!({"name": format!("Web-{n}"), "namespace": (["a", "b"][n as usize % 2]), "labels": {"n": n.to_string()}});
        let status = json!({"phase": "Running", "containerStatuses": [{"restartCount": n * 7 % 10}]});
        Object::named("Pod".into(), json!({"metadata": metadata, "status": status}))
    };
    let snapshot = registry::snapshot(&[0, 2, 4, 6, 8, 1, 3, 5, 7, 9].map(pod));
    Table::new(&snapshot, "Pod", None).view(&query, Freshness::default())
}

fn names(query: TableQuery) -> Vec<String> {
    let view = view(query);
    view.search_problem.into_iter().chain(view.rows.into_iter().map(|row| row.name)).collect()
}

fn searched(search: &str) -> Vec<String> {
    names(TableQuery { search: search.into(), count: 100, ..TableQuery::default() })
}

#[test]
fn a_range_is_cut_from_the_sorted_rows() {
    let sort = Some(TableSort { column: "restarts".into(), descending: true });
    assert_eq!(names(TableQuery { sort, first: 2, count: 3, ..TableQuery::default() }), ["Web-1", "Web-8", "Web-5"]);
}

#[test]
fn events_start_out_with_the_one_last_seen() {
    let event = |(name, seen): (&str, i64)| {
        let metadata = json!({"name": name, "creationTimestamp": qd_model::timestamp(100 - seen)});
        Object::named("Event".into(), json!({"metadata": metadata, "lastTimestamp": qd_model::timestamp(seen)}))
    };
    let snapshot = registry::snapshot(&[("a", 70), ("b", 90), ("c", 80)].map(event));
    let table = Table::new(&snapshot, "Event", None);
    let rows = table.view(&TableQuery { count: 3, ..TableQuery::default() }, Freshness::default()).rows;
    assert_eq!(rows.iter().map(|row| &*row.name).collect::<String>(), "bca");
    assert_eq!(table.in_usual_order(&[0, 1, 2]), [1, 2, 0]);
}

#[test]
fn a_range_past_the_end_gives_the_last_rows() {
    let query = TableQuery { namespaces: vec!["b".into()], first: 50, count: 2, ..TableQuery::default() };
    assert_eq!(names(query), ["Web-7", "Web-9"]);
}

#[test]
fn a_ticked_row_is_sent_while_it_matches_even_out_of_sight() {
    let ticked_keys =
        [("a", "Web-8"), ("b", "Web-9"), ("a", "gone")].map(|(namespace, name)| Key::named(namespace, name));
    let query =
        TableQuery { namespaces: vec!["a".into()], count: 1, ticked: ticked_keys.to_vec(), ..TableQuery::default() };
    let view = view(query);
    assert_eq!(view.ticked.iter().map(|row| &*row.name).collect::<Vec<_>>(), ["Web-8"]);
    assert_eq!(view.unticked, ticked_keys[1..]);
}

#[test]
fn a_range_of_keys_follows_the_order_in_either_direction() {
    let node = |name| Object::named("Node".into(), json!({"metadata": {"name": name}}));
    let snapshot = registry::snapshot(&["a", "b", "c", "d"].map(node));
    let sort = Some(TableSort { column: "name".into(), descending: true });
    let (table, query) = (Table::new(&snapshot, "Node", None), TableQuery { sort, ..TableQuery::default() });
    let between = |one, other| table.keys(&query, Some(&(Key::named("", one), Key::named("", other))));
    assert_eq!(between("a", "c"), ["c", "b", "a"].map(|name| Key::named("", name)));
    assert_eq!(between("c", "a"), between("a", "c"));
    assert_eq!(between("gone", "b"), [Key::named("", "b")]);
}

#[test]
fn services_sort_by_address_and_one_that_is_being_deleted_says_so() {
    let service = |(name, address): (&str, &str)| {
        let metadata = json!({"name": name, "deletionTimestamp": (name == "c").then_some("2025-01-01T00:00:00Z")});
        Object::named("Service".into(), json!({"metadata": metadata, "spec": {"clusterIP": address}}))
    };
    let snapshot = registry::snapshot(&[("a", "10.0.0.100"), ("b", "10.0.0.20"), ("c", "10.0.0.9")].map(service));
    let sort = Some(TableSort { column: "cluster ip".into(), descending: false });
    let query = TableQuery { sort, count: 3, ..TableQuery::default() };
    let rows = Table::new(&snapshot, "Service", None).view(&query, Freshness::default()).rows;
    let shown: Vec<_> = rows.iter().map(|row| (&*row.name, row.deletion.as_deref())).collect();
    assert_eq!(shown, [("c", Some("Terminating")), ("b", None), ("a", None)]);
}

#[test]
fn a_rare_column_shows_once_a_row_has_something_in_it() {
    let is_hidden = |resize: &str| {
        let snapshot = registry::snapshot(&[Object::named("Pod".into(), json!({"status": {"resize": resize}}))]);
        Table::new(&snapshot, "Pod", None).shown_columns().iter().any(|column| column.id == "resize" && column.optional)
    };
    assert_eq!(["", "Deferred"].map(is_hidden), [true, false]);
}

#[test]
fn pods_show_their_containers_usage_while_it_is_current_and_their_requests_otherwise() {
    use qd_model::kubernetes::{POD, POD_METRICS};
    let pod = |name: &str| {
        let containers = json!([{"resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}]);
        Object::named(POD.into(), json!({"metadata": {"name": name}, "spec": {"containers": containers}}))
    };
    let measured = |name: &str| {
        let container = json!({"usage": {"cpu": "124500000n", "memory": "1024Ki"}});
        Object::named(POD_METRICS.into(), json!({"metadata": {"name": name}, "containers": [container, container]}))
    };
    let shown = |snapshot: &Snapshot| -> Vec<String> {
        let table = Table::new(snapshot, POD, None);
        let columns = (table.amounts_start()..table.age_column()).filter(|at| !table.columns[*at].optional);
        let cells = |at: usize| [0, 1].map(|row| table.cells(row)[at].as_text().into_owned()).join("|");
        columns.map(|at| format!("{}: {}", table.columns[at].title, cells(at))).collect()
    };
    let snapshot = registry::snapshot(&[pod("b"), pod("d"), measured("a"), measured("c"), measured("d")]);
    assert_eq!(shown(&snapshot), ["CPU used: |0.249", "Memory used: |2 MiB"]);
    let stale = snapshot.marked(POD_METRICS, qd_model::Availability::Stale);
    assert_eq!(shown(&stale), ["CPU requested: 0.5|0.5", "Memory requested: 1 GiB|1 GiB"]);
}

#[test]
fn a_search_takes_words_and_selectors() {
    assert_eq!(searched("web-3 running"), ["Web-3"]);
    assert_eq!(searched("n in (1, 4)"), ["Web-4", "Web-1"]);
    assert_eq!(searched("web n=2"), ["Web-2"]);
    assert!(searched("n in (1")[0].contains("not a label selector"));
}
