//! StorageClasses.

use qd_model::kubernetes::StorageClass;
use qd_model::{Cell, Column, Entry, Report, Row, Snapshot, Stated};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::{Area, CheckedBy, Kind, RuleContext};
use serde_json::Value;

use crate::kubernetes::detail::{settings, yes_or_no};
use crate::kubernetes::rules::{Field, classes};
use crate::kubernetes::{KubernetesApi, forms};

pub(super) struct StorageClassKind;

impl Kind for StorageClassKind {
    type Model = StorageClass;
    type Api = KubernetesApi;

    const AREA: Area = Area::Storage;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;

    fn columns() -> Vec<Column> {
        vec![
            Column::wide("Provisioner"),
            // Its id stays, since that is a key of `qdeck get --json`.
            Column { id: "when released".into(), ..Column::text("Reclaim policy") },
            Column::text("Binding"),
            Column::number("Default"),
        ]
    }

    fn row(class: &StorageClass) -> Row {
        Row::new([
            Cell::text(&*class.provisioner),
            Cell::text(class.reclaim_policy.stated().unwrap_or("Delete")),
            Cell::text(class.volume_binding_mode.stated().unwrap_or("Immediate")),
            Cell::text(if class.is_default() { "Yes" } else { "" }),
        ])
    }

    fn detail(class: &StorageClass, entry: &Entry, _: &Snapshot, detail: &mut Detail) {
        detail.summary([
            ("Allows expansion", yes_or_no(class.allow_volume_expansion)),
            ("Mount options", Cell::joined(&class.mount_options)),
        ]);
        detail.facts("Parameters", settings(&class.parameters));
        let topologies = entry.summary::<StorageClass>().into_iter().flat_map(|class| &class.topologies);
        detail.table("Allowed topologies", ["Any of"], topologies.map(|labels| [Cell::text(labels.to_string())]));
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, classes::storage);
    }

    fn form(_: &Value) -> Option<Form> {
        Some(forms::storage::storage_class())
    }

    fn blank(_: &str) -> Option<String> {
        Some(forms::storage::blank_storage_class())
    }
}
