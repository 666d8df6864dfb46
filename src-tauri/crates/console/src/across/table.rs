//! One kind's table over several connections, with a Cluster column.

use std::sync::Arc;

use qd_kinds::registry;
use qd_model::{Cell, Column, ConnectionId, Count, KindId, KindInfo, Seen, Snapshot, SortKey};
use serde::Serialize;
use specta::Type;

use super::columns::MergedColumns;
use super::follow::{Answers, ConnectionGap, GapCause, Report, watch_all};
use crate::connection::{Connections, Session};
use crate::table::{HealthCount, Search, Table, TableQuery, TableRow, count_health, sorted_range};
use crate::view::{ViewId, compute_on_change};

/// The position of the Cluster column, which follows the name.
const CLUSTER: usize = 1;

/// One object in a table over several connections.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AcrossRow {
    pub connection: ConnectionId,
    pub row: TableRow,
}

/// The visible rows of a table over several connections, and counts of the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct AcrossTable {
    pub kind: KindId,
    pub columns: Vec<Column>,
    /// The position of `rows[0]` among the matching rows.
    pub first: u32,
    pub rows: Vec<AcrossRow>,
    pub matching: Count,
    /// Of the rows that match everything but the health filter.
    pub health: Vec<HealthCount>,
    pub gaps: Vec<ConnectionGap>,
    pub search_problem: Option<String>,
}

/// What one connection has of the kind.
#[derive(Clone)]
struct Listed {
    snapshot: Snapshot,
    served: Option<KindInfo>,
}

/// Comparing two snapshots would cost more than merging again.
impl PartialEq for Listed {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

/// Follows the result of a table query on these connections. Ticked rows and secret values are not read.
pub fn watch(
    connections: &Arc<Connections>,
    ids: Vec<ConnectionId>,
    query: TableQuery,
    sink: impl Fn(AcrossTable) + Send + 'static,
) -> ViewId {
    let kind = query.kind.clone();
    let list = move |session: Arc<Session>, report: Report<Listed>| {
        let kind = kind.clone();
        async move {
            session.read_columns(&kind).await;
            let lease = session.store.lease(&[&Table::reads(&kind)[..], registry::kind(&kind).amount_reads()].concat());
            let listed = move |own: &[Snapshot]| Listed { snapshot: own[0].clone(), served: session.tabled(&kind) };
            compute_on_change(vec![lease], listed, report).await
        }
    };
    watch_all(connections, ids, list, move |answers| merge(answers, &query), sink)
}

fn merge(Answers { mut given, mut gaps }: Answers<Listed>, query: &TableQuery) -> AcrossTable {
    for answer in &given {
        let Listed { snapshot, served } = &*answer.value;
        let gap = match &query.namespaces[..] {
            names if names.is_empty() || served.as_ref().is_some_and(|kind| !kind.namespaced) => {
                snapshot.list(&query.kind).err()
            }
            names => Seen::across(names.iter().map(|name| snapshot.seen_covering(&query.kind, name))).whole().err(),
        };
        match served {
            None => gaps.add(answer, GapCause::NotServed, format!("It does not serve the kind {}.", query.kind.name())),
            Some(_) => gaps.add_lists(answer, gap.as_slice()),
        }
    }
    given.retain(|answer| answer.value.served.is_some());
    let tables: Vec<_> =
        given.iter().map(|it| Table::new(&it.value.snapshot, &query.kind, it.value.served.as_ref())).collect();
    let own_columns: Vec<_> = tables.iter().map(Table::shown_columns).collect();
    let own_columns: Vec<_> = own_columns.iter().map(Vec::as_slice).collect();
    let MergedColumns { columns, positions } = MergedColumns::new(&own_columns, Column::wide("Cluster"), CLUSTER);

    // A row is the position of its table, and its own position there.
    let (search, all) = (Search::parse(&query.search), Search::default());
    let mut rows: Vec<(usize, usize)> = Vec::new();
    for (part, table) in tables.iter().enumerate() {
        let found = table.filter(&query.namespaces, search.as_ref().unwrap_or(&all));
        rows.extend(found.into_iter().map(|position| (part, position)));
    }
    let health_of = |&(part, position): &(usize, usize)| tables[part].health(position);
    let health = count_health(rows.iter().map(health_of));
    rows.retain(|row| query.health.is_none_or(|wanted| health_of(row) == wanted));

    // Unless the user or the kind asks for an order, namesakes stand together, since those are what people compare.
    let asked = query.sort.as_ref().or_else(|| tables.first()?.usual_sort.as_ref());
    let by = asked.and_then(|sort| Some((columns.iter().position(|it| it.id == sort.column)?, sort.descending)));
    let (column, descending) = by.unwrap_or((0, false));
    let key = |&(part, position): &(usize, usize)| match positions[part][column] {
        Some(own) => tables[part].sort_key(position, own),
        None if column == CLUSTER => SortKey::Text(0, &given[part].name),
        None => SortKey::Empty,
    };
    let end = (query.first as usize).saturating_add(query.count as usize).min(rows.len());
    let first = end.saturating_sub(query.count as usize).min(query.first as usize);
    let mut keyed: Vec<_> = rows.iter().map(|row| (key(row), *row)).collect();
    let shown = sorted_range(&mut keyed, descending, first..end).into_iter().map(|(part, position)| {
        let (answer, row) = (&given[part], tables[part].row_at(position));
        let cell = |(column, own): (usize, &Option<usize>)| match own {
            Some(own) => row.cells[*own].clone(),
            None => Cell::text(if column == CLUSTER { answer.name.as_str() } else { "" }).view(),
        };
        let cells = positions[part].iter().enumerate().map(cell).collect();
        AcrossRow { connection: answer.connection.clone(), row: TableRow { cells, ..row } }
    });
    AcrossTable {
        kind: query.kind.clone(),
        rows: shown.collect(),
        columns,
        first: first as u32,
        matching: gaps.count(rows.len()),
        health,
        gaps: gaps.0,
        search_problem: search.err().map(|problem| problem.to_string()),
    }
}
