//! Table queries: filter, sort, and only then the visible rows.

mod files;
mod ids;
mod search;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

pub use ids::make_distinct;
use qd_connect::{Capability, Extent, Layout, Query};
use qd_kinds::registry;
use qd_model::{
    Action, AmountColumn, Cell, CellView, Column, ConnectionId, Count, Entry, Health, Key, KindId, KindInfo, Row,
    Snapshot, SortKey, TERMINATING, catalog,
};
pub use search::Search;
use serde::{Deserialize, Serialize};
use specta::Type;

use self::files::FileColumns;
use crate::Result;
use crate::connection::Connections;
use crate::store::Freshness;
use crate::view::ViewId;

/// The column that a table is sorted by.
#[derive(Clone, Debug, PartialEq, Deserialize, Type)]
pub struct TableSort {
    pub column: String,
    pub descending: bool,
}

/// A table's filters, order and visible range.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TableQuery {
    pub kind: KindId,
    /// Empty for all.
    pub namespaces: Vec<String>,
    pub search: String,
    pub health: Option<Health>,
    pub sort: Option<TableSort>,
    pub first: u32,
    pub count: u32,
    /// The rows that the user has ticked.
    pub ticked: Vec<Key>,
    /// Whether the user has asked to fetch secret values, for the cells that follow from them.
    pub with_secrets: bool,
}

/// One object in a table.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct TableRow {
    pub key: Key,
    pub name: String,
    pub namespace: String,
    pub status: Option<String>,
    /// That the object is being deleted, where its status does not say so.
    pub deletion: Option<String>,
    pub actions: Vec<Action>,
    pub cells: Vec<CellView>,
}

/// How many objects have one health.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct HealthCount {
    pub health: Health,
    pub count: u32,
}

/// The visible rows of a table, and counts of the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct TableView {
    pub columns: Vec<Column>,
    /// The position of `rows[0]` among the matching rows.
    pub first: u32,
    pub rows: Vec<TableRow>,
    pub matching: u32,
    /// The ticked rows that still exist and match the filters, as they are now. Actions apply only to these.
    pub ticked: Vec<TableRow>,
    /// Before any filter.
    pub total: Count,
    /// Of the rows that match everything but the health filter.
    pub health: Vec<HealthCount>,
    pub freshness: Freshness,
    pub search_problem: Option<String>,
    /// Whether some cells stay unread until the query asks for secret values.
    pub needs_secrets: bool,
}

/// One kind of a snapshot, with the columns that every table has around the kind's own.
pub struct Table<'a> {
    pub columns: Vec<Column>,
    namespaced: bool,
    total: Count,
    rows: Vec<(&'a Entry, Cow<'a, Row>)>,
    /// The columns of resource amounts, which come just before Age.
    amounts: Vec<AmountColumn>,
    /// These come just before the amounts.
    files: FileColumns<'a>,
}

impl<'a> Table<'a> {
    /// The kinds that a table of `kind` reads.
    pub fn reads(kind: &str) -> Vec<&str> {
        [&[kind], registry::kind(kind).row_reads()].concat()
    }

    /// `served` is the connection's description of the kind, if it has one.
    pub fn new(snapshot: &'a Snapshot, kind: &str, served: Option<&KindInfo>) -> Self {
        let definition = registry::kind(kind);
        let namespaced = served.map_or(definition.resource().namespaced, |info| info.namespaced);
        let mut columns = vec![Column::wide("Name")];
        columns.extend(namespaced.then(|| Column::text("Namespace")));
        let own_start = columns.len();
        columns.extend(definition.table_columns(served));
        let own = own_start..columns.len();
        let amounts = definition.amount_columns(snapshot);
        columns.extend(amounts.iter().map(|amounts| amounts.column.clone()));
        columns.push(Column::number("Age"));
        let mut gap = None;
        let entries = snapshot.seen(kind).reporting(|it| gap = Some(it));
        let total = Count::new(entries.len(), gap.as_ref());
        let rows = definition.rows(entries, snapshot);
        for (position, column) in columns[own.clone()].iter_mut().enumerate().filter(|(_, column)| column.is_rare) {
            column.optional = rows.iter().all(|(_, row)| row.cells.get(position).is_none_or(|it| *it == Cell::Empty));
        }
        make_distinct(&mut columns, own);
        Self { columns, namespaced, amounts, files: FileColumns::default(), total, rows }
    }

    /// The word for an object that is being deleted, unless its status is that word already.
    pub fn deletion(&self, position: usize) -> Option<&'static str> {
        let (entry, row) = &self.rows[position];
        (entry.meta.deleting && row.status() != Some(TERMINATING)).then_some(TERMINATING)
    }

    /// Adds the columns that say which file holds each object, where the connection has files.
    pub fn with_files(mut self, layout: Option<&'a Layout>, kind: &str) -> Self {
        let at = self.amounts_start();
        self.files = FileColumns::new(layout, kind);
        self.columns.splice(at..at, self.files.columns(&self.columns));
        self
    }

    /// The positions of the rows in these namespaces (in any, if none is named) that the search finds.
    pub fn filter(&self, namespaces: &[String], search: &Search) -> Vec<usize> {
        let in_scope = |entry: &Entry| {
            !self.namespaced || namespaces.is_empty() || namespaces.iter().any(|name| **name == *entry.meta.namespace)
        };
        let found =
            self.rows.iter().enumerate().filter(|(_, (entry, row))| in_scope(entry) && search.matches(entry, row));
        found.map(|(position, _)| position).collect()
    }

    /// One cell for each column.
    pub fn cells(&self, position: usize) -> Vec<Cell> {
        let (entry, row) = &self.rows[position];
        let mut cells = vec![Cell::text(&*entry.meta.name)];
        cells.extend(self.namespaced.then(|| Cell::text(&*entry.meta.namespace)));
        cells.extend(row.cells.iter().cloned());
        cells.resize(self.files_start(), Cell::Empty);
        cells.extend(self.files.texts(entry).map(Cell::text));
        cells.extend(self.amounts.iter().map(|amounts| amounts.cell(position)));
        cells.push(Cell::time(entry.meta.created));
        cells
    }

    fn files_start(&self) -> usize {
        self.amounts_start() - self.files.count
    }

    fn amounts_start(&self) -> usize {
        self.columns.len() - 1 - self.amounts.len()
    }

    fn sort_key(&self, position: usize, column: usize) -> SortKey<'_> {
        let (entry, row) = &self.rows[position];
        let own_start = 1 + usize::from(self.namespaced);
        match column {
            0 => SortKey::text(&entry.meta.name),
            _ if column < own_start => SortKey::Text(0, &entry.meta.namespace),
            _ if column == self.columns.len() - 1 => {
                entry.meta.created.map_or(SortKey::Empty, |time| SortKey::number(time.saturating_neg()))
            }
            _ if column >= self.amounts_start() => {
                SortKey::number(self.amounts[column - self.amounts_start()].sort_key(position))
            }
            _ if column >= self.files_start() => {
                SortKey::Text(0, self.files.texts(entry).nth(column - self.files_start()).unwrap_or_default())
            }
            _ => row.cells.get(column - own_start).unwrap_or(&Cell::Empty).sort_key(),
        }
    }

    /// The rows in `range` of the sorted table. Only those are put in order, which keeps this linear.
    fn sorted(&self, positions: &[usize], sort: Option<&TableSort>, range: Range<usize>) -> Vec<usize> {
        let by = sort
            .and_then(|sort| Some((self.columns.iter().position(|column| column.id == sort.column)?, sort.descending)));
        let Some((column, descending)) = by.filter(|_| !range.is_empty()) else { return positions[range].to_vec() };
        let mut keyed: Vec<_> = positions.iter().map(|&position| (self.sort_key(position, column), position)).collect();
        let order = |a: &(SortKey, usize), b: &(SortKey, usize)| -> Ordering {
            if descending { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) }.then(a.1.cmp(&b.1))
        };
        keyed.select_nth_unstable_by(range.end - 1, order);
        keyed[..range.end].select_nth_unstable_by(range.start, order);
        keyed[range.clone()].sort_unstable_by(order);
        keyed[range].iter().map(|(_, position)| *position).collect()
    }

    /// Filters and sorts the rows, and returns those that the query's range covers.
    pub fn view(&self, query: &TableQuery, freshness: Freshness) -> TableView {
        let search = Search::parse(&query.search);
        let mut positions = self.filter(&query.namespaces, search.as_ref().unwrap_or(&Search::default()));
        let health = count_health(positions.iter().map(|&position| self.rows[position].1.health));
        if let Some(wanted) = query.health {
            positions.retain(|&position| self.rows[position].1.health == wanted);
        }
        let ticked: std::collections::BTreeSet<_> = query.ticked.iter().collect();
        let is_ticked = |position: &usize| !ticked.is_empty() && ticked.contains(&self.rows[*position].0.key);
        let end = (query.first as usize).saturating_add(query.count as usize).min(positions.len());
        let first = end.saturating_sub(query.count as usize).min(query.first as usize);
        let row_at = |position: usize| {
            let (entry, row) = &self.rows[position];
            TableRow {
                key: entry.key.clone(),
                name: entry.meta.name.to_string(),
                namespace: entry.meta.namespace.to_string(),
                status: row.status().map(str::to_owned),
                deletion: self.deletion(position).map(str::to_owned),
                actions: entry.actions.to_vec(),
                cells: self.cells(position).iter().map(Cell::view).collect(),
            }
        };
        TableView {
            columns: self.columns.clone(),
            first: first as u32,
            rows: self.sorted(&positions, query.sort.as_ref(), first..end).into_iter().map(row_at).collect(),
            matching: positions.len() as u32,
            ticked: positions.iter().copied().filter(is_ticked).map(row_at).collect(),
            total: self.total,
            health,
            freshness,
            search_problem: search.err().map(|problem| problem.to_string()),
            needs_secrets: false,
        }
    }
}

/// The healths that occur, the most alarming first.
pub(crate) fn count_health(healths: impl Iterator<Item = Health>) -> Vec<HealthCount> {
    use Health::{Failing, Healthy, Neutral, Warning, Working};
    let mut counts = [Failing, Warning, Working, Healthy, Neutral].map(|health| HealthCount { health, count: 0 });
    healths.for_each(|health| counts[health as usize].count += 1);
    counts.into_iter().filter(|counted| counted.count > 0).collect()
}

/// Follows the result of a table query.
pub async fn watch(
    connections: &Connections,
    connection: &ConnectionId,
    mut query: TableQuery,
    sink: impl Fn(TableView) + Send + 'static,
) -> Result<ViewId> {
    if query.sort.is_none() && registry::kind(&query.kind).newest_first() {
        query.sort = Some(TableSort { column: "age".to_owned(), descending: false });
    }
    let (session, kind) = (connections.session(connection).await?, query.kind.clone());
    let extent = if query.with_secrets { Extent::WithSecrets } else { Extent::Usual };
    let withholds = catalog::is_secret(&kind) && session.can(Capability::Live) && !query.with_secrets;
    let compute = move |snapshot: &Snapshot| {
        // Use the snapshot's availability, since the store may have finished loading after it was taken.
        let freshness =
            Freshness { availability: snapshot.availability(&query.kind), ..session.store.freshness(&query.kind) };
        let layout = session.connection.layout();
        let table = Table::new(snapshot, &query.kind, session.tabled(&query.kind).as_ref())
            .with_files(layout.as_ref(), &query.kind);
        let needs_secrets = withholds && table.rows.iter().any(|(_, row)| row.cells.contains(&Cell::Unread));
        TableView { needs_secrets, ..table.view(&query, freshness) }
    };
    let measured = registry::kind(&kind).amount_reads();
    let kinds = [&Table::reads(&kind), measured].concat();
    let queries: Vec<_> = kinds.into_iter().map(|kind| Query::from(kind).with_extent(extent)).collect();
    connections.watch(connection, &queries, compute, sink).await
}

#[cfg(test)]
mod tests {
    use qd_model::Object;
    use serde_json::json;

    use super::*;

    fn view(query: TableQuery) -> TableView {
        let pod = |n: u32| {
            let metadata = json!({"name": format!("Web-{n}"), "namespace": (["a", "b"][n as usize % 2]), "labels": {"n": n.to_string()}});
            let status = json!({"phase": "Running", "containerStatuses": [{"restartCount": n * 7 % 10}]});
            Object::named("Pod".into(), json!({"metadata": metadata, "status": status}))
        };
        let snapshot = registry::snapshot(&(0..10).map(pod).collect::<Vec<_>>());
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
        assert_eq!(
            names(TableQuery { sort, first: 2, count: 3, ..TableQuery::default() }),
            ["Web-1", "Web-8", "Web-5"]
        );
    }

    #[test]
    fn a_range_past_the_end_gives_the_last_rows() {
        let query = TableQuery { namespaces: vec!["b".into()], first: 50, count: 2, ..TableQuery::default() };
        assert_eq!(names(query), ["Web-7", "Web-9"]);
    }

    #[test]
    fn a_ticked_row_is_sent_while_it_matches_even_out_of_sight() {
        let ticked =
            [("a", "Web-8"), ("b", "Web-9"), ("a", "gone")].map(|(namespace, name)| Key::named(namespace, name));
        let query =
            TableQuery { namespaces: vec!["a".into()], count: 1, ticked: ticked.into(), ..TableQuery::default() };
        assert_eq!(view(query).ticked.iter().map(|row| &*row.name).collect::<Vec<_>>(), ["Web-8"]);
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
            Table::new(&snapshot, "Pod", None).columns.iter().any(|column| column.id == "resize" && column.optional)
        };
        assert_eq!(["", "Deferred"].map(is_hidden), [true, false]);
    }

    #[test]
    fn a_search_takes_words_and_selectors() {
        assert_eq!(searched("web-3 running"), ["Web-3"]);
        assert_eq!(searched("n in (1, 4)"), ["Web-1", "Web-4"]);
        assert_eq!(searched("web n=2"), ["Web-2"]);
        assert!(searched("n in (1")[0].contains("not a label selector"));
    }
}
