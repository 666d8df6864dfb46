//! The form of a Job, and the text that a new one starts as.

use qd_model::kubernetes::Job;
use qd_spec::form::*;

use crate::kubernetes::forms::metadata;
use crate::kubernetes::forms::workloads::{blank_job_spec, runs, workload};

pub(super) fn form() -> Form {
    let suspend = toggle("spec.suspend", "Suspended").help("No pods run until this is off.").rare();
    workload::<Job>([runs("spec"), suspend], [])
}

pub(super) fn blank(namespace: &str) -> String {
    metadata::blank("batch/v1", "Job", namespace, &blank_job_spec(0))
}
