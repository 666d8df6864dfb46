//! Rows and details. Upstream's statuses mislead, so each stands beside what the workloads say.

mod modules;
mod operator;
mod party;
mod service;

pub use modules::{InstalledParty, WORKLOADS, installed, module_health};
pub use party::Party;
pub use service::{StoredChart, is_stoppable};

use qd_model::fate::{CHART, CLUSTER, FATE_CLUSTER, FATE_JOB, JOB, KUBEFATE};
use qd_model::{Cell, Health};

use crate::legacy::KindDef;

pub(super) fn attach(kind: &mut KindDef) {
    match &*kind.info.id {
        CLUSTER | FATE_CLUSTER => party::attach(kind),
        JOB => service::attach_job(kind),
        CHART => service::attach_chart(kind),
        KUBEFATE => operator::attach_kubefate(kind),
        FATE_JOB => operator::attach_job(kind),
        _ => {}
    }
}

/// A status of KubeFATE or of the operator. One that we do not know is shown as it is.
fn status(word: &str) -> Cell {
    match word {
        "" => Cell::Empty,
        "Failed" | "Faild" => Cell::status(Health::Failing, "Failed"),
        "Rollback" => Cell::status(Health::Failing, "Rolled back"),
        "Unavailable" | "Timeout" => Cell::status(Health::Failing, word),
        "Unknown" => Cell::status(Health::Warning, word),
        "Pending" | "Creating" | "Updating" | "Deleting" | "Stopping" => Cell::status(Health::Working, word),
        "Running" | "Success" | "Succeeded" => Cell::status(Health::Healthy, word),
        _ => Cell::status(Health::Neutral, word),
    }
}
