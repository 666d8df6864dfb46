//! The kinds of the metrics API.

use qd_model::kubernetes::{NodeMetrics, PodMetrics, Reading};
use qd_model::{Cell, Column, Row, show_bytes, show_cpu};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct PodMetricsKind;

impl Kind for PodMetricsKind {
    type Model = PodMetrics;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![Column::number("CPU"), Column::number("Memory")]
    }

    fn row(metrics: &PodMetrics) -> Row {
        row(metrics.reading())
    }
}

pub(super) struct NodeMetricsKind;

impl Kind for NodeMetricsKind {
    type Model = NodeMetrics;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        PodMetricsKind::columns()
    }

    fn row(metrics: &NodeMetrics) -> Row {
        row(metrics.reading())
    }
}

fn row(Reading { cpu, memory, .. }: Reading) -> Row {
    Row::new([Cell::amount(show_cpu(cpu), cpu), Cell::amount(show_bytes(memory), memory)])
}
