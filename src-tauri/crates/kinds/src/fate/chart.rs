//! The Helm charts that KubeFATE holds.

use qd_model::fate::StoredChart;
use qd_model::{Cell, Column, Entry, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::{Area, Kind};

pub(super) struct ChartKind;

impl Kind for ChartKind {
    type Model = StoredChart;
    type Api = ();

    const AREA: Area = Area::Fate;

    fn columns() -> Vec<Column> {
        vec![Column::text("Chart"), Column::text("Version"), Column::text("App version")]
    }

    fn row(chart: &StoredChart) -> Row {
        Row::new([&chart.name, &chart.version, &chart.app_version].map(|text| Cell::text(&**text)))
    }

    fn detail(chart: &StoredChart, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.code("Example cluster.yaml", &*chart.values_template_example);
    }
}
