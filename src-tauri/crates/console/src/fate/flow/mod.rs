//! FATE-Flow in the console: connecting to it, following a job, and uploading a table.

mod job_view;
mod service;
mod upload;

pub use job_view::{FlowJobView, TaskMetrics, job_log, watch_job};
pub use service::{FateFlowLogin, JobAction, add_fate_flow, propose_job_action};
pub use upload::{ChosenTable, TableChoices, TablePreview, choose_table, propose_upload};
