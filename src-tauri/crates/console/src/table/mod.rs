//! Tables: the rows of one kind, filtered, sorted, selected and exported.

mod added;
mod band;
mod export;
mod files;
mod healths;
mod ids;
mod join;
mod live;
mod order;
mod parallel;
mod prefetch;
mod query;
mod rows;
mod search;
mod source;

pub use added::{AddedColumn, ColumnSource, FieldValues};
pub use export::csv;
pub(crate) use healths::{Healths, count_health};
pub use ids::make_distinct;
pub use live::LiveTable;
pub(crate) use order::sorted_range;
pub use query::{HealthCount, TableQuery, TableRow, TableSort, TableView};
pub use rows::Table;
pub use search::Search;
pub use source::{Exported, export, label_keys, matching_keys, ticked_rows, watch};
