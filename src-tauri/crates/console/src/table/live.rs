//! A table's view, kept up to date from the changes: it reads every row once, and then only those that change.

use std::ops::Range;
use std::sync::Arc;

use qd_model::{Column, Entry, EntryChange};

use super::band::Band;
use super::healths::Healths;
use super::parallel::in_parts;
use super::query::{TableQuery, TableView};
use super::rows::{Line, Table};
use super::search::Search;
use crate::store::Freshness;

/// One query's view. It keeps some counts and the rows near the visible ones, and nothing for the others.
pub struct LiveTable {
    query: TableQuery,
    search: Search,
    search_problem: Option<String>,
    /// With the columns that it was made for.
    kept: Option<(Vec<Column>, Counts, Band)>,
    /// How many times it has read every row.
    passes: usize,
}

struct Counts {
    /// Of the rows that match everything but the health filter.
    healths: Healths,
    /// For each of the table's rare columns, the rows that have something in it.
    filled: Vec<i32>,
}

impl LiveTable {
    pub fn new(query: TableQuery) -> Self {
        let search = Search::parse(&query.search);
        let search_problem = search.as_ref().err().map(ToString::to_string);
        Self { query, search: search.unwrap_or_default(), search_problem, kept: None, passes: 0 }
    }

    /// `changes` lead from the entries of the last call's table to those of this one, if they are known.
    /// `others_changed` says whether any other list that the table reads has changed.
    pub fn view(
        &mut self,
        table: &Table,
        changes: Option<&[EntryChange]>,
        others_changed: bool,
        freshness: Freshness,
    ) -> TableView {
        let is_upset = !table.has_own_rows() || (others_changed && table.arranges_by_others(&self.query, &self.search));
        let kept = self.kept.take().filter(|(columns, ..)| !is_upset && *columns == table.columns);
        let followed =
            kept.zip(changes).and_then(|((_, counts, band), changes)| self.follow(table, counts, band, changes));
        self.passes += usize::from(followed.is_none());
        let (counts, band) = followed.unwrap_or_else(|| self.read_all(table));

        let visible = self.visible(band.matching());
        let (ticked, unticked) = table.ticked(&self.query, &self.search);
        let view = TableView {
            columns: table.columns_with(counts.filled.iter().map(|rows| *rows > 0)),
            first: visible.start as u32,
            rows: band.rows(&visible).iter().map(|entry| table.drawn(table.line_of(entry))).collect(),
            matching: band.matching() as u32,
            ticked: table.representatives(ticked),
            unticked,
            total: table.total,
            health: counts.healths.listed(),
            freshness,
            search_problem: self.search_problem.clone(),
            needs_secrets: false,
        };
        self.kept = table.has_own_rows().then(|| (table.columns.clone(), counts, band));
        view
    }

    /// A range past the end gives the last rows.
    fn visible(&self, matching: usize) -> Range<usize> {
        let (first, count) = (self.query.first as usize, self.query.count as usize);
        let end = first.saturating_add(count).min(matching);
        end.saturating_sub(count).min(first)..end
    }

    /// Counts a row in, or out where `times` is -1. Returns whether it passes every filter.
    fn count(&self, table: &Table, counts: &mut Counts, line: Line, times: i32) -> bool {
        for (rows, is_filled) in counts.filled.iter_mut().zip(table.fills_rare(line)) {
            *rows += times * i32::from(is_filled);
        }
        let is_found = table.is_found(line, &self.query.namespaces, &self.search);
        if is_found {
            counts.healths.count(line.row.health, times);
        }
        is_found && self.query.health.is_none_or(|wanted| line.row.health == wanted)
    }

    fn read_all(&self, table: &Table) -> (Counts, Band) {
        let none = || Counts { healths: Healths::default(), filled: vec![0; table.rare.len()] };
        let parts = in_parts(table.entries.len(), |part| {
            let mut counts = none();
            let matching = table.scan(part, &self.search, |line| self.count(table, &mut counts, line, 1));
            (counts, matching)
        });
        let (mut counts, mut matching) = (none(), Vec::with_capacity(table.entries.len()));
        for (own, positions) in parts {
            counts.healths.add(own.healths);
            counts.filled.iter_mut().zip(own.filled).for_each(|(all, own)| *all += own);
            matching.extend(positions);
        }
        let sorted = |range: Range<usize>| -> Vec<Arc<Entry>> {
            let positions = table.sorted(&matching, self.query.sort.as_ref(), range);
            positions.into_iter().map(|position| table.entries[position].clone()).collect()
        };
        (counts, Band::around(&self.visible(matching.len()), matching.len(), sorted))
    }

    fn follow(
        &self,
        table: &Table,
        mut counts: Counts,
        mut band: Band,
        changes: &[EntryChange],
    ) -> Option<(Counts, Band)> {
        let by = table.sorted_by(self.query.sort.as_ref());
        let order = |one: &Entry, other: &Entry| table.compare(by, one, other);
        for EntryChange { old, new } in changes {
            if let Some(old) = old.as_ref().filter(|old| self.count(table, &mut counts, Line::own(old), -1)) {
                band.remove(old, order)?;
            }
            if let Some(new) = new.as_ref().filter(|new| self.count(table, &mut counts, Line::own(new), 1)) {
                band.add(new, order)?;
            }
        }
        band.trim_to(&self.visible(band.matching()))?;
        Some((counts, band))
    }
}

impl Table<'_> {
    /// Filters and sorts the rows, and returns those that the query's range covers.
    pub fn view(&self, query: &TableQuery, freshness: Freshness) -> TableView {
        LiveTable::new(query.clone()).view(self, None, true, freshness)
    }
}

#[cfg(test)]
mod tests {
    use qd_connect::Query;
    use qd_model::kubernetes::{NODE, POD, POD_METRICS};
    use qd_model::{Health, Key};

    use super::*;
    use crate::store::churn::Churn;
    use crate::table::query::TableSort;

    fn queries() -> Vec<TableQuery> {
        let all = TableQuery { kind: POD.into(), first: 6, count: 4, ..TableQuery::default() };
        let sorted = |column: &str, descending| TableQuery {
            sort: Some(TableSort { column: column.into(), descending }),
            ..all.clone()
        };
        vec![
            TableQuery { ticked: ["a/pod-2", "b/pod-1"].map(Key::from).to_vec(), ..all.clone() },
            TableQuery { first: 0, ..sorted("restarts", true) },
            TableQuery { first: 1000, ..sorted("status", false) },
            TableQuery { namespaces: vec!["a".into()], ..sorted("cpu used", true) },
            TableQuery { search: "n1 app!=0".into(), first: 1, ..sorted("cpu requested", false) },
            TableQuery { health: Some(Health::Failing), first: 2, count: 1, ..sorted("node", true) },
            TableQuery { count: 0, ..sorted("name", true) },
            TableQuery { kind: NODE.into(), first: 0, ..sorted("pods", true) },
        ]
    }

    #[tokio::test]
    async fn a_view_that_follows_the_changes_equals_one_that_is_computed_afresh() {
        for seed in 0..4 {
            let mut churn = Churn::new(seed);
            let mut lease = churn.lease([POD, POD_METRICS, NODE].map(Query::from));
            let mut views: Vec<_> = queries().into_iter().map(LiveTable::new).collect();
            const STEPS: usize = 250;
            for step in 0..STEPS {
                churn.step();
                let ((snapshot, changes), fresh) = (lease.take_changes(), churn.snapshot());
                for live in &mut views {
                    let (query, kind) = (live.query.clone(), live.query.kind.clone());
                    let others_changed = changes.iter().any(|(own, _)| *own != kind);
                    let table = Table::new(&snapshot, &kind, None);
                    let view = live.view(&table, changes.of(&kind), others_changed, Freshness::default());
                    let table = Table::new(&fresh, &kind, None);
                    assert_eq!(view, table.view(&query, Freshness::default()), "seed {seed}, step {step}: {query:?}");
                    let sorted = table.in_order(&query);
                    let visible = sorted.iter().skip(view.first as usize).take(query.count as usize);
                    assert_eq!(view.rows, visible.map(|position| table.row_at(*position)).collect::<Vec<_>>());
                    assert_eq!((view.matching as usize, view.columns), (sorted.len(), table.shown_columns()));
                }
            }
            assert!(views[..3].iter().all(|live| live.passes < STEPS / 2), "the changes were not followed");
        }
    }
}
