//! The designed forms of FATE's kinds, and what a new object of each starts as.

mod cluster;
mod modules;
mod operator;
mod routes;
mod sheet;
#[cfg(test)]
mod tests;

use qd_model::fate::{CLUSTER, FATE_CLUSTER, FATE_JOB, KUBEFATE};
use qd_spec::form::Form;
use serde_json::Value;

use crate::legacy::KindDef;

type Design = (fn(&Value) -> Form, fn(&str) -> String);

pub(super) fn attach(kind: &mut KindDef) {
    let (form, blank): Design = match &*kind.info.id {
        CLUSTER => (cluster::form, cluster::blank_file),
        FATE_CLUSTER => (cluster::form, cluster::blank_resource),
        KUBEFATE => (operator::kubefate, operator::blank_kubefate),
        FATE_JOB => (operator::job, operator::blank_job),
        _ => return,
    };
    (kind.form, kind.blank) = (Some(form), Some(blank));
}
