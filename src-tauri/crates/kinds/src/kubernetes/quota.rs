//! ResourceQuotas and LimitRanges.

use qd_model::kubernetes::{LimitRange, ResourceQuota};
use qd_model::{Cell, Entry, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct ResourceQuotaKind;

impl Kind for ResourceQuotaKind {
    type Model = ResourceQuota;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;

    fn detail(quota: &ResourceQuota, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        let (hard, used) = (&quota.spec.hard, &quota.status.used);
        let bars = hard.iter().map(|(name, limit)| {
            let [part, whole] = [used, hard].map(|amounts| amounts.quantity(name).unwrap_or_default().millis());
            (name, Cell::bar(part, whole, format!("{} / {limit}", used.get(name).unwrap_or("0"))))
        });
        detail.facts("Used", bars);
    }
}

pub(super) struct LimitRangeKind;

impl Kind for LimitRangeKind {
    type Model = LimitRange;
    type Api = KubernetesApi;

    const AREA: Area = Area::Config;
}
