//! A job on its way to FATE-Flow: its starting points, form, rules and Review. A FateJob shares them.

mod form;
mod review;
mod rules;
mod server;
mod templates;
#[cfg(test)]
mod tests;

pub(super) use form::{BLANK, Holder, form, sections, starting_point};
pub(super) use review::explain;
pub use rules::NeededTable;
pub use rules::ids::ALL as RULES;
pub(super) use rules::{check, check_job};
pub(super) use server::READS;
pub use server::Server;
pub use templates::route_test;
