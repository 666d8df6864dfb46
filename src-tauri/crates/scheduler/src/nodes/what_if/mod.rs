//! What would move, and what would no longer fit, if nodes or workloads changed.
//!
//! A `Scenario` holds the changed nodes and workloads. A `Simulation` takes the pods that must go off their nodes and
//! lets admission and the scheduler deal with their replacements. [`what_if()`] reports that to the What-if page and
//! answers its questions; [`consequences()`] words it for Review.

mod availability;
mod budgets;
mod caveats;
mod changes;
mod consequences;
mod controllers;
mod daemons;
mod dealer;
mod displacement;
mod enough_nodes;
mod explanation;
mod headroom;
mod loads;

mod record;
mod report;
mod requests;
mod run;
mod scenario;
mod simulation;

pub use changes::{ChangeError, NodeChange};
pub use consequences::{consequences, disturbs_pods};
pub use record::PodFate;
pub use report::{NodeWhatIf, PodMove, WhatIfAnswer};
pub use requests::ContainerRequests;
pub use run::{WhatIfError, what_if};
