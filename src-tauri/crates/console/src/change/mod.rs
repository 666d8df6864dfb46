//! The one pipeline that every write takes: propose, review, apply.

mod actions;
mod apply;
mod certificates;
mod check;
mod consequences;
mod disruption;
mod facts;
mod files;
mod identity;
mod job_tables;
mod losses;
mod member_fits;
mod members;
mod operation;
mod previews;
mod proposal;
mod propose;
mod releases;
mod resize;
mod restart;
mod review;
mod schemas;
mod send;
mod service;
#[cfg(test)]
mod tests;
mod trial;
mod trial_pod;
mod validation;
mod verdict;
mod waiting;

pub(crate) use actions::action_intents;
pub use actions::{debug_choices, finalizers, replicas, revisions};
pub use files::Files;
pub(crate) use files::with_definitions;
pub use identity::route_question;
pub(crate) use losses::is_collected;
pub use losses::namespace_remains;
pub use previews::Previews;
pub use proposal::ReviewId;
pub use review::{CHECKED_ON_APPLY, IGNORE_FINDINGS, Review, ReviewOffer, ReviewStep, ServerCheck};
pub(crate) use schemas::SchemaCache;
pub use service::Changes;
pub(crate) use trial::{Trial, try_apply};
pub use verdict::{Outcome, Verdict, VerdictNote};
