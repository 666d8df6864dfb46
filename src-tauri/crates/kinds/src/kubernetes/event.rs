//! Events.

use qd_model::kubernetes::{Event, EventSummary, GroupedEvent};
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind, NameSyntax};

use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::{event_level, owner_cell};

pub(super) struct EventKind;

impl Kind for EventKind {
    type Model = Event;
    type Api = KubernetesApi;

    const AREA: Area = Area::Cluster;
    const SORTED_BY: Option<&str> = Some("last seen");
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        vec![
            Column::number("Type"),
            Column::text("Reason"),
            Column::wide("Object"),
            Column::wide("Message"),
            Column::number("Count"),
            Column::number("Last seen"),
        ]
    }

    fn row(event: &Event) -> Row {
        let event = EventSummary::new(event);
        Row::new([
            event_level(&event),
            Cell::text(event.reason),
            owner_cell(&event.subject, &event.namespace),
            Cell::text(event.message),
            Cell::Number(event.count),
            Cell::time(event.last_seen),
        ])
    }
}

pub(super) struct GroupedEventKind;

impl Kind for GroupedEventKind {
    type Model = GroupedEvent;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;
    const SORTED_BY: Option<&str> = EventKind::SORTED_BY;
    const NAME_SYNTAX: NameSyntax = NameSyntax::PathSegment;

    fn columns() -> Vec<Column> {
        EventKind::columns()
    }

    fn row(event: &GroupedEvent) -> Row {
        EventKind::row(&event.clone().into())
    }
}
