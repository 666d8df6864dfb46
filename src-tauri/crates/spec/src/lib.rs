//! The [`Kind`] trait, and the engines that know no kind: schemas, validation, forms and planning. No I/O.

mod any_kind;
mod cache;
mod cascade;
pub mod detail;
pub mod form;
mod kind;
pub mod plan;
pub mod schema;
pub mod validate;

pub use any_kind::AnyKind;
pub use cache::Memo;
pub use cascade::Cascade;
pub use kind::{Api, Area, CheckedBy, Deletion, Kind, NameSyntax, RuleContext};
