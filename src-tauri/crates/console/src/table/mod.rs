//! Tables: the rows of one kind, filtered, sorted, selected and exported.

mod added;
mod export;
mod files;
mod ids;
mod query;
mod rows;
mod search;
mod source;

pub use added::{AddedColumn, ColumnSource, FieldValues};
pub use export::csv;
pub use ids::make_distinct;
pub use query::{HealthCount, TableQuery, TableRow, TableSort, TableView};
pub use rows::Table;
pub(crate) use rows::{count_health, sorted_range};
pub use search::Search;
pub use source::{Exported, export, label_keys, matching_keys, ticked_rows, watch};
