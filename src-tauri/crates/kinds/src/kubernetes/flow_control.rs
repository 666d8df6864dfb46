//! FlowSchemas and PriorityLevelConfigurations.

use qd_model::kubernetes::{FlowSchema, PRIORITY_LEVEL, PriorityLevel};
use qd_model::{Cell, Column, Row};
use qd_spec::{Area, Kind};

use crate::kubernetes::KubernetesApi;

pub(super) struct FlowSchemaKind;

impl Kind for FlowSchemaKind {
    type Model = FlowSchema;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![
            Column::text("Priority level").unspaced(),
            Column::text("Matching precedence").unspaced(),
            Column::text("Distinguisher method").unspaced(),
            Column::text("Missing PL").unspaced(),
        ]
    }

    fn row(FlowSchema { spec, status, .. }: &FlowSchema) -> Row {
        Row::new([
            Cell::named(PRIORITY_LEVEL, "", &spec.priority_level_configuration.name),
            or_default(spec.matching_precedence, 1000),
            Cell::text(&*spec.distinguisher_method.name),
            Cell::text(status.conditions.get("Dangling").map_or("?", |dangling| &dangling.status)),
        ])
    }
}

pub(super) struct PriorityLevelKind;

impl Kind for PriorityLevelKind {
    type Model = PriorityLevel;
    type Api = KubernetesApi;

    const AREA: Area = Area::Other;

    fn columns() -> Vec<Column> {
        vec![
            Column::number("Type"),
            Column::wide("Nominal concurrency shares").unspaced(),
            Column::number("Queues"),
            Column::text("Hand size").unspaced(),
            Column::text("Queue length limit").unspaced(),
        ]
    }

    fn row(PriorityLevel { spec, .. }: &PriorityLevel) -> Row {
        let limits = spec.limited.as_ref();
        let queuing = limits.and_then(|limits| limits.limit_response.queuing.as_ref());
        Row::new([
            Cell::text(&*spec.level_type),
            Cell::number(limits.map(|limits| limits.nominal_concurrency_shares.unwrap_or(30))),
            queuing.map_or(Cell::Empty, |it| or_default(it.queues, 64)),
            queuing.map_or(Cell::Empty, |it| or_default(it.hand_size, 8)),
            queuing.map_or(Cell::Empty, |it| or_default(it.queue_length_limit, 50)),
        ])
    }
}

/// The server puts its default in place of zero.
fn or_default(stated: i64, default: i64) -> Cell {
    Cell::Number(if stated == 0 { default } else { stated })
}
