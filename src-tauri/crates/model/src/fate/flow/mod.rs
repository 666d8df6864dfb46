//! FATE-Flow, a party's job service. These models are the same for its 1.x and 2.x APIs.

mod job;
mod output;
mod site;
mod table;

pub use job::*;
pub use output::*;
pub use site::*;
pub use table::*;

use crate::KnownType;

/// A job that FATE-Flow runs, keyed by its job id.
pub const FLOW_JOB: &str = "fateflow/Job";
/// A table in a party's storage.
pub const FLOW_TABLE: &str = "fateflow/Table";
/// The service itself. A connection has one.
pub const FLOW_SITE: &str = "fateflow/Site";
/// The action on a [`FLOW_JOB`] that runs its unfinished components again.
pub const RERUN: &str = "rerun";

pub(crate) const TYPES: &[KnownType] =
    &[KnownType::of::<FlowJob>(), KnownType::of::<FlowTable>(), KnownType::of::<FlowSite>()];
