//! How built-in kinds appear in tables and in the detail pane.

mod access;
mod common;
mod config;
mod container;
mod event;
mod network;
mod node;
mod pod;
mod pod_status;
mod storage;
mod workload;

pub use common::{COMMON_READS, common_sections, condition, owner_cell, pod_table};
pub use config::{DataKeys, KEY_COUNT};
pub use event::EventSummary;
pub use node::{NodeLoad, node_loads};

use crate::registry::KindDef;

pub(super) fn attach(kind: &mut KindDef) {
    let subjects = [pod::attach, node::attach, workload::attach, network::attach, config::attach, storage::attach];
    subjects.into_iter().chain([event::attach, access::attach]).for_each(|attach| attach(kind));
}
