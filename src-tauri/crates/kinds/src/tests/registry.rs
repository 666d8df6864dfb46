//! What holds for every kind.

use std::collections::BTreeSet;

use qd_model::{Object, catalog};
use serde_json::json;

use crate::registry;

#[test]
fn every_model_has_one_kind() {
    let kinds: Vec<_> = registry::all().map(|kind| kind.resource().id).collect();
    let models: BTreeSet<_> = catalog::all().map(|resource| resource.id).collect();
    assert_eq!(kinds.len(), models.len());
    assert_eq!(BTreeSet::from_iter(kinds), models);
}

#[test]
fn a_row_has_a_cell_for_each_column_even_if_the_object_is_empty() {
    for kind in registry::all() {
        let id = kind.resource().id;
        let snapshot = registry::snapshot(&[Object::named(id.into(), json!({}))]);
        let (_, row) = &kind.rows(snapshot.list(id).unwrap(), &snapshot)[0];
        let columns = kind.table_columns(None);
        let left_out = columns.get(row.cells.len()..).unwrap_or_else(|| panic!("{id} has too many cells"));
        assert!(left_out.iter().all(|column| column.is_rare), "{id}");
    }
}
