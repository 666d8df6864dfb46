//! The FATE-Flow service itself.

use qd_model::fate::flow::FlowSite;
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

pub(super) struct FlowSiteKind;

impl Kind for FlowSiteKind {
    type Model = FlowSite;
    type Api = ();

    const AREA: Area = Area::Fate;

    fn columns() -> Vec<Column> {
        vec![Column::text("Version"), Column::wide("Party")]
    }

    fn row(site: &FlowSite) -> Row {
        let party = if site.standalone { "Standalone: it plays every party" } else { &site.party_id };
        Row::new([Cell::text(&*site.version), Cell::text(party)])
    }
}
