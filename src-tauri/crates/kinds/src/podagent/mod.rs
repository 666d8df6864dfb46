//! The Yandex Deploy pod agent, which tells of the one pod that it runs in.

mod pod;
#[cfg(test)]
mod tests;

use qd_model::podagent::POD;
use qd_spec::Area;

use crate::legacy::KindDef;

pub(crate) fn kinds() -> Vec<KindDef> {
    let mut pod = KindDef {
        on_overview: true,
        columns: pod::columns(),
        row: pod::row,
        detail: pod::detail,
        ..KindDef::new(POD, "", "pods", "Pods", Area::Workloads).cluster_wide()
    };
    pod.info.verbs.clear();
    vec![pod]
}
