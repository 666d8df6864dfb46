//! The rows of a table: filter, sort, and only then the visible ones.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use qd_connect::Layout;
use qd_kinds::registry;
use qd_model::kubeadmiral::Federation;
use qd_model::{
    Amount, AmountColumn, AmountSource, Cell, Column, Count, Entry, Health, Key, KindInfo, Row, Snapshot, SortKey,
    TERMINATING,
};

use super::added::{self, AddedCells, AddedColumn, FieldValues};
use super::files::FileColumns;
use super::ids::make_distinct;
use super::join::Join;
use super::order;
use super::parallel::in_parts;
use super::prefetch::{batches, prefetch};
use super::query::{TableQuery, TableRow, TableSort};
use super::search::Search;

/// A view holds this many ticked rows before it begins to leave some out.
const TICKED_IN_VIEW: usize = 200;

/// One kind of a snapshot, with the columns that every table has around the kind's own. Making one reads no row, unless
/// the kind's rows depend on other kinds.
pub struct Table<'a> {
    /// The rare ones are hidden here; see [`Self::shown_columns`].
    pub columns: Vec<Column>,
    namespaced: bool,
    pub(super) total: Count,
    federation: Federation<'a>,
    /// In the order of their keys.
    pub(super) entries: &'a [Arc<Entry>],
    /// One for each entry, where their own rows are not the ones shown.
    joined: Option<Vec<Row>>,
    /// The positions of the rare columns among a row's cells.
    pub(super) rare: Vec<usize>,
    /// The columns of resource amounts, which come just before Age.
    amounts: Vec<AmountColumn>,
    readings: Join<'a>,
    /// These come just before the amounts.
    files: FileColumns<'a>,
    /// These come after Age.
    added: AddedCells<'a>,
    /// The kind's own order, where that is not by name.
    pub(crate) usual_sort: Option<TableSort>,
}

/// An entry with the row that is shown of it. It need not be in the table any more.
#[derive(Clone, Copy)]
pub(super) struct Line<'l> {
    entry: &'l Entry,
    pub row: &'l Row,
    /// Given in a pass over all rows; see [`Join::counterpart`].
    position: Option<usize>,
}

impl<'l> Line<'l> {
    /// For a table that [has its own rows](Table::has_own_rows).
    pub fn own(entry: &'l Entry) -> Self {
        Self { entry, row: &entry.row, position: None }
    }

    fn deletion(self) -> Option<&'static str> {
        (self.entry.meta.deleting && self.row.status() != Some(TERMINATING)).then_some(TERMINATING)
    }
}

/// A column's position, and whether it is sorted in descending order.
type SortedBy = (usize, bool);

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
        let rare = own.clone().filter(|column| columns[*column].is_rare).map(|column| column - own_start).collect();
        let amounts = definition.amount_columns(snapshot);
        columns.extend(amounts.iter().map(|amounts| amounts.column.clone()));
        columns.push(Column::number("Age"));
        make_distinct(&mut columns, own);
        let mut gap = None;
        let entries: &[Arc<Entry>] = snapshot.seen(kind).reporting(|it| gap = Some(it));
        #[expect(clippy::disallowed_methods, reason = "each cell is of one row, and stays blank without its reading")]
        let readings = definition.amount_reads().first().map(|metrics| &snapshot.seen(metrics).so_far()[..]);
        let is_reading_of =
            |one: &Entry, other: &Entry| one.key == other.key || one.is_named(&other.meta.namespace, &other.meta.name);
        Self {
            columns,
            namespaced,
            total: Count::new(entries.len(), gap.as_ref()),
            entries,
            federation: Federation::new(snapshot),
            joined: definition.joined_rows(entries, snapshot),
            rare,
            amounts,
            readings: Join::new(entries, readings.unwrap_or_default(), is_reading_of),
            files: FileColumns::default(),
            added: AddedCells::default(),
            usual_sort: definition.sorted_by().map(|column| TableSort { column: column.into(), descending: false }),
        }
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
        self.added = AddedCells::new(columns, self.entries, values);
        self.columns.extend(columns.iter().map(AddedColumn::column));
        self
    }

    /// The columns, with each rare one shown if some row has something in it.
    pub fn shown_columns(&self) -> Vec<Column> {
        self.columns_with(self.rare.iter().map(|cell| self.lines().any(|line| is_filled(line.row, *cell))))
    }

    /// `filled` says for each rare column whether to show it.
    pub(super) fn columns_with(&self, filled: impl Iterator<Item = bool>) -> Vec<Column> {
        let mut columns = self.columns.clone();
        for (cell, is_filled) in self.rare.iter().zip(filled) {
            columns[self.own_start() + cell].optional = !is_filled;
        }
        columns
    }

    /// For each rare column, whether the row has something in it.
    pub(super) fn fills_rare(&self, line: Line) -> impl Iterator<Item = bool> {
        self.rare.iter().map(move |cell| is_filled(line.row, *cell))
    }

    /// Whether a row stays as it is for as long as its entry does, but for amounts and field columns.
    pub(super) fn has_own_rows(&self) -> bool {
        self.joined.is_none() && self.files.count == 0
    }

    /// Whether readings or field values decide which rows the query matches, or their order.
    pub(super) fn arranges_by_others(&self, query: &TableQuery, search: &Search) -> bool {
        let column = self.sorted_by(query.sort.as_ref()).map_or(0, |(column, _)| column);
        let amounts = column.checked_sub(self.amounts_start()).and_then(|position| self.amounts.get(position));
        amounts.is_some_and(|amounts| matches!(amounts.source, AmountSource::Measured(_)))
            || (self.added.has_fields() && (search.has_words() || column > self.age_column()))
    }

    fn line(&self, position: usize) -> Line<'_> {
        let entry = &*self.entries[position];
        let row = self.joined.as_ref().map_or(&entry.row, |rows| &rows[position]);
        Line { entry, row, position: Some(position) }
    }

    /// The positions among `rows` whose lines `keeps`, which applies this search among other things.
    pub(super) fn scan(&self, rows: Range<usize>, search: &Search, mut keeps: impl FnMut(Line) -> bool) -> Vec<usize> {
        let mut kept = Vec::with_capacity(rows.len());
        for batch in batches(rows) {
            if search.has_words() {
                self.prefetch_texts(batch.clone());
            }
            kept.extend(batch.filter(|position| keeps(self.line(*position))));
        }
        kept
    }

    fn prefetch_texts(&self, rows: Range<usize>) {
        let lines = rows.map(|position| self.line(position));
        prefetch(lines.clone().map(|line| &*line.entry.meta.name));
        prefetch(lines.flat_map(|line| &line.row.cells).map(Cell::words));
    }

    fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        (0..self.entries.len()).map(|position| self.line(position))
    }

    /// The line of one of its entries.
    pub(super) fn line_of<'l>(&'l self, entry: &'l Arc<Entry>) -> Line<'l> {
        let position = || self.entries.iter().position(|own| Arc::ptr_eq(own, entry));
        let joined = self.joined.as_ref().and_then(|rows| rows.get(position()?));
        Line { row: joined.unwrap_or(&entry.row), ..Line::own(entry) }
    }

    /// The word for an object that is being deleted, unless its status is that word already.
    pub fn deletion(&self, position: usize) -> Option<&'static str> {
        self.line(position).deletion()
    }

    /// Whether some cell has not been read.
    pub(super) fn has_unread(&self) -> bool {
        self.lines().any(|Line { entry, row, position }| {
            row.cells.contains(&Cell::Unread) || self.added.texts(position, entry).any(|text| text.is_none())
        })
    }

    /// Whether the row is in these namespaces (in any, if none is named), and the search finds it.
    pub(super) fn is_found(&self, Line { entry, row, position }: Line, namespaces: &[String], search: &Search) -> bool {
        (!self.namespaced || namespaces.is_empty() || namespaces.iter().any(|name| **name == *entry.meta.namespace))
            && search.matches_with(entry, row, self.added.texts(position, entry).flatten())
    }

    /// The positions of the rows in these namespaces (in any, if none is named) that the search finds.
    pub fn filter(&self, namespaces: &[String], search: &Search) -> Vec<usize> {
        in_parts(self.entries.len(), |part| self.scan(part, search, |line| self.is_found(line, namespaces, search)))
            .concat()
    }

    fn amount(&self, amounts: &AmountColumn, Line { entry, position, .. }: Line) -> Option<Amount> {
        match amounts.source {
            AmountSource::Own(amount) => amount(entry),
            AmountSource::Measured(amount) => amount(entry, self.readings.counterpart(entry, position)?),
        }
    }

    /// One cell for each column.
    pub fn cells(&self, position: usize) -> Vec<Cell> {
        self.cells_of(self.line(position))
    }

    fn cells_of(&self, line @ Line { entry, row, position }: Line) -> Vec<Cell> {
        let mut cells = vec![Cell::text(&*entry.meta.name)];
        cells.extend(self.namespaced.then(|| Cell::text(&*entry.meta.namespace)));
        cells.extend(row.cells.iter().cloned());
        cells.resize(self.files_start(), Cell::Empty);
        cells.extend(self.files.texts(entry).map(Cell::text));
        cells.extend(self.amounts.iter().map(|amounts| amounts.cell(self.amount(amounts, line))));
        cells.push(Cell::time(entry.meta.created));
        cells.extend(self.added.texts(position, entry).map(|text| text.map_or(Cell::Unread, Cell::text)));
        cells
    }

    /// The row as the window draws it.
    pub fn row_at(&self, position: usize) -> TableRow {
        self.drawn(Line { position: None, ..self.line(position) })
    }

    pub(super) fn drawn(&self, line @ Line { entry, row, .. }: Line) -> TableRow {
        TableRow {
            key: entry.key.clone(),
            name: entry.meta.name.to_string(),
            namespace: entry.meta.namespace.to_string(),
            status: row.status().map(str::to_owned),
            deletion: line.deletion().map(str::to_owned),
            actions: self.federation.actions_of(entry),
            cells: self.cells_of(line).iter().map(Cell::view).collect(),
        }
    }

    /// The health of the row at this position.
    pub fn health(&self, position: usize) -> Health {
        self.line(position).row.health
    }

    fn own_start(&self) -> usize {
        1 + usize::from(self.namespaced)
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
        self.sort_key_of(self.line(position), column)
    }

    fn sort_key_of<'l>(&'l self, line @ Line { entry, row, position }: Line<'l>, column: usize) -> SortKey<'l> {
        match column {
            0 => SortKey::text(&entry.meta.name),
            _ if column < self.own_start() => SortKey::Text(0, &entry.meta.namespace),
            _ if column < self.files_start() => {
                row.cells.get(column - self.own_start()).map_or(SortKey::Empty, Cell::sort_key)
            }
            _ if column < self.amounts_start() => {
                SortKey::Text(0, self.files.texts(entry).nth(column - self.files_start()).unwrap_or_default())
            }
            _ if column < self.age_column() => {
                SortKey::number(Amount::sort_key(self.amount(&self.amounts[column - self.amounts_start()], line)))
            }
            _ if column == self.age_column() => {
                entry.meta.created.map_or(SortKey::Empty, |time| SortKey::number(time.saturating_neg()))
            }
            _ => {
                let text = self.added.texts(position, entry).nth(column - self.age_column() - 1);
                added::sort_key(text.flatten().unwrap_or_default())
            }
        }
    }

    /// `None` for the order of the keys.
    pub(super) fn sorted_by(&self, sort: Option<&TableSort>) -> Option<SortedBy> {
        let sort = sort.or(self.usual_sort.as_ref())?;
        Some((self.columns.iter().position(|column| column.id == sort.column)?, sort.descending))
    }

    /// The order that [`Self::sorted`] gives, for a table that [has its own rows](Self::has_own_rows).
    pub(super) fn compare(&self, by: Option<SortedBy>, one: &Entry, other: &Entry) -> Ordering {
        let Some((column, descending)) = by else { return one.key.cmp(&other.key) };
        let [one, other] = [one, other].map(|entry| (self.sort_key_of(Line::own(entry), column), &entry.key));
        order::compare(descending, &one, &other)
    }

    /// These rows in the order that the kind's table starts out in.
    pub fn in_usual_order(&self, positions: &[usize]) -> Vec<usize> {
        self.sorted(positions, None, 0..positions.len())
    }

    /// The rows in `range` of the sorted table.
    pub(super) fn sorted(&self, positions: &[usize], sort: Option<&TableSort>, range: Range<usize>) -> Vec<usize> {
        match self.sorted_by(sort).filter(|_| !range.is_empty()) {
            Some((column, descending)) => order::select(positions, |row| self.sort_key(row, column), descending, range),
            None => positions[range].to_vec(),
        }
    }

    /// The positions of all matching rows, sorted.
    pub(super) fn in_order(&self, query: &TableQuery) -> Vec<usize> {
        let mut positions = self.filter(&query.namespaces, &Search::parse(&query.search).unwrap_or_default());
        positions.retain(|&position| query.health.is_none_or(|wanted| self.health(position) == wanted));
        self.sorted(&positions, query.sort.as_ref(), 0..positions.len())
    }

    /// The keys of all matching rows, or of those from one to another. An end that has gone leaves only the other.
    pub(super) fn keys(&self, query: &TableQuery, between: Option<&(Key, Key)>) -> Vec<Key> {
        let keys: Vec<_> = self.in_order(query).into_iter().map(|position| &self.entries[position].key).collect();
        let is_end = |key: &&Key| between.is_none_or(|(one, other)| *key == one || *key == other);
        let ends = keys.iter().position(is_end).zip(keys.iter().rposition(is_end));
        ends.map(|(first, last)| keys[first..=last].iter().copied().cloned().collect()).unwrap_or_default()
    }

    /// The positions of the ticked rows that match, and the ticked keys that are not among them.
    pub(super) fn ticked(&self, query: &TableQuery, search: &Search) -> (Vec<usize>, Vec<Key>) {
        let matches = |position: &usize| {
            let line = Line { position: None, ..self.line(*position) };
            query.health.is_none_or(|wanted| line.row.health == wanted)
                && self.is_found(line, &query.namespaces, search)
        };
        let (mut found, mut gone) = (Vec::<usize>::new(), Vec::new());
        for key in &query.ticked {
            // Many rows are ticked as a range, so each is likely to follow the last.
            let next = found.last().map(|last| last + 1);
            let next = next.filter(|next| self.entries.get(*next).is_some_and(|entry| entry.key == *key));
            match next.or_else(|| self.entries.binary_search_by(|entry| entry.key.cmp(key)).ok()).filter(matches) {
                Some(position) => found.push(position),
                None => gone.push(key.clone()),
            }
        }
        found.sort_unstable();
        found.dedup();
        (found, gone)
    }

    pub(super) fn ticked_rows(&self, query: &TableQuery) -> Vec<TableRow> {
        let (ticked, _) = self.ticked(query, &Search::parse(&query.search).unwrap_or_default());
        ticked.into_iter().map(|position| self.row_at(position)).collect()
    }

    /// What a view holds of these ticked rows.
    pub(super) fn representatives(&self, ticked: Vec<usize>) -> Vec<TableRow> {
        let mut sorts = HashSet::new();
        let kept = ticked.into_iter().enumerate().filter(|&(number, position)| {
            let entry = &self.entries[position];
            // Lists of actions are static, so one address always means the same actions.
            sorts.insert((&*entry.meta.namespace, std::ptr::from_ref(entry.actions))) || number < TICKED_IN_VIEW
        });
        kept.map(|(_, position)| self.row_at(position)).collect()
    }
}

fn is_filled(row: &Row, cell: usize) -> bool {
    row.cells.get(cell).is_some_and(|cell| !matches!(cell, Cell::Empty))
}

#[cfg(test)]
mod tests;
