//! The Yandex Deploy pod agent, which tells of the one pod that it runs in.

mod dashboard;
#[cfg(test)]
mod tests;

use qd_model::podagent::POD;
use qd_spec::Area;

use crate::legacy::KindDef;

pub(crate) fn kinds() -> Vec<KindDef> {
    let mut pod = KindDef {
        on_overview: true,
        columns: dashboard::columns(),
        row: dashboard::row,
        detail: dashboard::detail,
        ..KindDef::new(POD, "", "pods", "Pods", Area::Workloads).cluster_wide()
    };
    pod.info.verbs.clear();
    vec![pod]
}
