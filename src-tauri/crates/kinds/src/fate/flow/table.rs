//! The tables in a party's storage.

use qd_model::fate::UPLOAD;
use qd_model::fate::flow::{FlowTable, TableUpload};
use qd_model::wording::{abridged, counted};
use qd_model::{Cell, Column, Entry, NoteLevel, Row, Snapshot, from_value};
use qd_spec::detail::Detail;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, Kind};

pub(super) struct FlowTableKind;

impl Kind for FlowTableKind {
    type Model = FlowTable;
    type Api = ();

    const AREA: Area = Area::Fate;

    fn columns() -> Vec<Column> {
        vec![
            Column::number("Rows"),
            Column::number("Columns"),
            Column::text("Id"),
            Column::text("Label").rare(),
            Column::text("Type").rare(),
        ]
    }

    fn row(table: &FlowTable) -> Row {
        Row::new([
            Cell::number(table.rows),
            if table.columns.is_empty() { Cell::Empty } else { Cell::count(&table.columns) },
            Cell::text(&*table.id_column),
            Cell::text(&*table.label),
            Cell::text(&*table.data_type),
        ])
    }

    fn detail(table: &FlowTable, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.chips("Columns", table.columns.iter().cloned());
    }

    fn plan(write: &Write<FlowTable>, plan: &mut Plan) {
        let Some((UPLOAD, arguments)) = write.action else { return };
        let upload: TableUpload = from_value(arguments);
        let (rows, features) = (counted(upload.rows, "row"), counted(upload.features, "feature"));
        let table = format!("{}/{}", upload.namespace, upload.name);
        plan.note(NoteLevel::Info, format!("FATE-Flow starts a job that stores {rows} with {features} as `{table}`."));
        if !upload.left_out.is_empty() {
            let columns = abridged(upload.left_out.iter().map(|column| format!("`{column}`")), 10);
            plan.note(
                NoteLevel::Warning,
                format!("FATE trains on numbers, so columns of words are left out: {columns}."),
            );
        }
        if upload.missing_values > 0 {
            let missing = counted(upload.missing_values, "missing value");
            plan.note(NoteLevel::Warning, format!("The file has {missing}, which many components cannot train on."));
        }
        if upload.replaces {
            plan.note(NoteLevel::Danger, format!("The table `{table}` exists. Its rows are replaced for good."));
            plan.confirm_by_typing(&upload.name);
        }
    }
}
