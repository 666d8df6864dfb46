//! The columns of one table made of several, whose servers may print a kind differently.

use qd_model::Column;

use crate::table::make_distinct;

/// Every column of the tables, and one more that says where each row is from.
pub struct MergedColumns {
    pub columns: Vec<Column>,
    /// For each table and each merged column, the position of the table's own.
    pub positions: Vec<Vec<Option<usize>>>,
}

impl MergedColumns {
    /// Columns are matched by id. `origin` is put at the position `at`, and keeps its id even if another has it.
    pub fn new(tables: &[&[Column]], origin: Column, at: usize) -> Self {
        let mut columns: Vec<Column> = Vec::new();
        for own in tables {
            let mut next = 0;
            for column in *own {
                match columns.iter().position(|known| known.id == column.id) {
                    Some(known) => {
                        columns[known].optional &= column.optional;
                        next = known + 1;
                    }
                    None => {
                        columns.insert(next, column.clone());
                        next += 1;
                    }
                }
            }
        }
        let at = at.min(columns.len());
        let positions_in = |own: &&[Column]| {
            let mut all: Vec<_> = columns.iter().map(|column| own.iter().position(|it| it.id == column.id)).collect();
            all.insert(at, None);
            all
        };
        let positions = tables.iter().map(positions_in).collect();
        columns.insert(at, origin);
        let rest = at + 1..columns.len();
        make_distinct(&mut columns, rest);
        Self { columns, positions }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_that_one_server_lacks_keeps_its_place_and_the_origin_keeps_its_id() {
        let (old, new) = (["Name", "Age"].map(Column::text), ["Name", "Cluster", "Age"].map(Column::text));
        let merged = MergedColumns::new(&[&old, &new], Column::text("Cluster"), 1);
        let ids: Vec<_> = merged.columns.iter().map(|column| &*column.id).collect();
        assert_eq!(ids, ["name", "cluster", "cluster 2", "age"]);
        assert_eq!(merged.positions, [[Some(0), None, None, Some(1)], [Some(0), None, Some(1), Some(2)]]);
    }
}
