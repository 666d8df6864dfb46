//! Drafts: the text that the user is writing, with the form as a view on it.
//!
//! Only the user changes a draft. What the connection reports changes its findings and pickers, never its text.

mod consequences;
mod editing;
mod open;
mod opening;
mod retype;
mod rows;
mod saving;
mod service;
mod state;
#[cfg(test)]
mod tests;
mod update;
mod view;
mod watching;

pub use editing::{DraftChange, DraftReply};
pub use opening::DraftSource;
pub use saving::DraftSummary;
pub use service::Drafts;
pub use state::DraftId;
pub use update::{DraftUpdate, as_updates};
pub use view::DraftView;
