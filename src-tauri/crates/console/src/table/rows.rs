//! The rows of a table: filter, sort, and only then the visible ones.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;

use qd_connect::Layout;
use qd_kinds::registry;
use qd_model::{AmountColumn, Cell, Column, Count, Entry, Health, Key, KindInfo, Row, Snapshot, SortKey, TERMINATING};

use super::added::{self, AddedCells, AddedColumn, FieldValues};
use super::files::FileColumns;
use super::ids::make_distinct;
use super::query::{HealthCount, TableQuery, TableRow, TableSort, TableView};
use super::search::Search;
use crate::store::Freshness;

/// A view holds this many ticked rows before it begins to leave some out.
const TICKED_IN_VIEW: usize = 200;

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
    /// These come after Age.
    added: AddedCells<'a>,
    /// The kind's own order, where that is not by name.
    pub(crate) usual_sort: Option<TableSort>,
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
        let usual_sort = definition.sorted_by().map(|column| TableSort { column: column.into(), descending: false });
        Self {
            columns,
            namespaced,
            usual_sort,
            amounts,
            files: FileColumns::default(),
            added: AddedCells::default(),
            total,
            rows,
        }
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

    /// Adds the user's own columns. Without `values`, those of fields are unread.
    pub fn with_added(mut self, columns: &[AddedColumn], values: Option<FieldValues<'a>>) -> Self {
        self.added = AddedCells::new(columns, self.rows.iter().map(|(entry, _)| *entry), values);
        self.columns.extend(columns.iter().map(AddedColumn::column));
        self
    }

    /// Whether some cell has not been read.
    pub(super) fn has_unread(&self) -> bool {
        self.rows.iter().enumerate().any(|(position, (entry, row))| {
            row.cells.contains(&Cell::Unread) || self.added.texts(position, entry).any(|text| text.is_none())
        })
    }

    /// The positions of the rows in these namespaces (in any, if none is named) that the search finds.
    pub fn filter(&self, namespaces: &[String], search: &Search) -> Vec<usize> {
        let in_scope = |entry: &Entry| {
            !self.namespaced || namespaces.is_empty() || namespaces.iter().any(|name| **name == *entry.meta.namespace)
        };
        let found = self.rows.iter().enumerate().filter(|(position, (entry, row))| {
            in_scope(entry) && search.matches_with(entry, row, self.added.texts(*position, entry).flatten())
        });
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
        cells.extend(self.added.texts(position, entry).map(|text| text.map_or(Cell::Unread, Cell::text)));
        cells
    }

    /// The row as the window draws it.
    pub fn row_at(&self, position: usize) -> TableRow {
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
    }

    /// The health of the row at this position.
    pub fn health(&self, position: usize) -> Health {
        self.rows[position].1.health
    }

    fn key(&self, position: usize) -> &Key {
        &self.rows[position].0.key
    }

    fn files_start(&self) -> usize {
        self.amounts_start() - self.files.count
    }

    fn amounts_start(&self) -> usize {
        self.age_column() - self.amounts.len()
    }

    fn age_column(&self) -> usize {
        self.columns.len() - 1 - self.added.count()
    }

    /// Where a row stands in a column.
    pub fn sort_key(&self, position: usize, column: usize) -> SortKey<'_> {
        let (entry, row) = &self.rows[position];
        let own_start = 1 + usize::from(self.namespaced);
        match column {
            0 => SortKey::text(&entry.meta.name),
            _ if column < own_start => SortKey::Text(0, &entry.meta.namespace),
            _ if column > self.age_column() => {
                let text = self.added.texts(position, entry).nth(column - self.age_column() - 1);
                added::sort_key(text.flatten().unwrap_or_default())
            }
            _ if column == self.age_column() => {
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

    /// These rows in the order that the kind's table starts out in.
    pub fn in_usual_order(&self, positions: &[usize]) -> Vec<usize> {
        self.sorted(positions, None, 0..positions.len())
    }

    /// The rows in `range` of the sorted table.
    fn sorted(&self, positions: &[usize], sort: Option<&TableSort>, range: Range<usize>) -> Vec<usize> {
        let by = sort
            .or(self.usual_sort.as_ref())
            .and_then(|sort| Some((self.columns.iter().position(|column| column.id == sort.column)?, sort.descending)));
        let Some((column, descending)) = by.filter(|_| !range.is_empty()) else { return positions[range].to_vec() };
        let mut keyed: Vec<_> = positions.iter().map(|&position| (self.sort_key(position, column), position)).collect();
        sorted_range(&mut keyed, descending, range)
    }

    /// The positions of the rows that pass every filter, and the healths of those that pass all but that one.
    fn matching(&self, query: &TableQuery) -> (Vec<usize>, Vec<HealthCount>) {
        let mut positions = self.filter(&query.namespaces, &Search::parse(&query.search).unwrap_or_default());
        let health = count_health(positions.iter().map(|&position| self.health(position)));
        if let Some(wanted) = query.health {
            positions.retain(|&position| self.health(position) == wanted);
        }
        (positions, health)
    }

    /// The positions of all matching rows, sorted.
    pub(super) fn in_order(&self, query: &TableQuery) -> Vec<usize> {
        let (positions, _) = self.matching(query);
        self.sorted(&positions, query.sort.as_ref(), 0..positions.len())
    }

    /// The keys of all matching rows, or of those from one to another. An end that has gone leaves only the other.
    pub(super) fn keys(&self, query: &TableQuery, between: Option<&(Key, Key)>) -> Vec<Key> {
        let keys: Vec<_> = self.in_order(query).into_iter().map(|position| self.key(position)).collect();
        let is_end = |key: &&Key| between.is_none_or(|(one, other)| *key == one || *key == other);
        let ends = keys.iter().position(is_end).zip(keys.iter().rposition(is_end));
        ends.map(|(first, last)| keys[first..=last].iter().copied().cloned().collect()).unwrap_or_default()
    }

    /// Those of the positions that are ticked, and the ticked keys that are not among them.
    fn ticked(&self, positions: &[usize], ticked: &[Key]) -> (Vec<usize>, Vec<Key>) {
        let mut left: HashSet<_> = ticked.iter().collect();
        let is_ticked = |position: &usize| !left.is_empty() && left.remove(self.key(*position));
        let found = positions.iter().copied().filter(is_ticked).collect();
        (found, ticked.iter().filter(|key| left.contains(key)).cloned().collect())
    }

    pub(super) fn ticked_rows(&self, query: &TableQuery) -> Vec<TableRow> {
        let (ticked, _) = self.ticked(&self.matching(query).0, &query.ticked);
        ticked.into_iter().map(|position| self.row_at(position)).collect()
    }

    /// See [`TableView::ticked`].
    fn representatives(&self, ticked: Vec<usize>) -> Vec<TableRow> {
        let mut sorts = HashSet::new();
        let kept = ticked.into_iter().enumerate().filter(|&(number, position)| {
            let entry = self.rows[position].0;
            // Lists of actions are static, so one address always means the same actions.
            sorts.insert((&*entry.meta.namespace, std::ptr::from_ref(entry.actions))) || number < TICKED_IN_VIEW
        });
        kept.map(|(_, position)| self.row_at(position)).collect()
    }

    /// Filters and sorts the rows, and returns those that the query's range covers.
    pub fn view(&self, query: &TableQuery, freshness: Freshness) -> TableView {
        let (positions, health) = self.matching(query);
        let (ticked, unticked) = self.ticked(&positions, &query.ticked);
        let end = (query.first as usize).saturating_add(query.count as usize).min(positions.len());
        let first = end.saturating_sub(query.count as usize).min(query.first as usize);
        let visible = self.sorted(&positions, query.sort.as_ref(), first..end);
        TableView {
            columns: self.columns.clone(),
            first: first as u32,
            rows: visible.into_iter().map(|position| self.row_at(position)).collect(),
            matching: positions.len() as u32,
            ticked: self.representatives(ticked),
            unticked,
            total: self.total,
            health,
            freshness,
            search_problem: Search::parse(&query.search).err().map(|problem| problem.to_string()),
            needs_secrets: false,
        }
    }
}

/// The rows in `range` once they are sorted by their keys. Only those are put in order, which keeps this linear.
pub(crate) fn sorted_range<R: Copy + Ord>(keyed: &mut [(SortKey, R)], descending: bool, range: Range<usize>) -> Vec<R> {
    if range.is_empty() {
        return Vec::new();
    }
    let order = |a: &(SortKey, R), b: &(SortKey, R)| -> Ordering {
        if descending { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) }.then(a.1.cmp(&b.1))
    };
    keyed.select_nth_unstable_by(range.end - 1, order);
    keyed[..range.end].select_nth_unstable_by(range.start, order);
    keyed[range.clone()].sort_unstable_by(order);
    keyed[range].iter().map(|(_, row)| *row).collect()
}

/// The healths that occur, the most alarming first.
pub(crate) fn count_health(healths: impl Iterator<Item = Health>) -> Vec<HealthCount> {
    use Health::{Failing, Healthy, Neutral, Warning, Working};
    let mut counts = [Failing, Warning, Working, Healthy, Neutral].map(|health| HealthCount { health, count: 0 });
    healths.for_each(|health| counts[health as usize].count += 1);
    counts.into_iter().filter(|counted| counted.count > 0).collect()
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
        let query = TableQuery {
            namespaces: vec!["a".into()],
            count: 1,
            ticked: ticked_keys.to_vec(),
            ..TableQuery::default()
        };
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
