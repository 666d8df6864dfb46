//! The ids of a table's columns, which are also the keys of `qdeck get --json`.

use std::collections::HashSet;
use std::ops::Range;

use qd_model::Column;

/// Numbers the ids that clash among the kind's `own` columns, as in `available 2`. The columns that every table has
/// keep theirs, and so does the last of several with one title, whose value that key has always had.
pub fn make_distinct(columns: &mut [Column], own: Range<usize>) {
    let common = columns[..own.start].iter().chain(&columns[own.end..]);
    let mut taken: HashSet<_> = common.map(|column| column.id.clone()).collect();
    let clashing: Vec<_> = columns[own].iter_mut().rev().filter(|column| !taken.insert(column.id.clone())).collect();
    for column in clashing.into_iter().rev() {
        let free = (2..=usize::MAX).map(|number| format!("{} {number}", column.id)).find(|id| taken.insert(id.clone()));
        column.id = free.unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_column_gets_an_id_of_its_own() {
        let mut columns = ["Name", "NAME", "Up", "Up 2", "Up", "Age", "Age"].map(Column::text);
        make_distinct(&mut columns, 1..6);
        assert_eq!(columns.map(|column| column.id), ["name", "name 2", "up 3", "up 2", "up", "age 2", "age"]);
    }
}
