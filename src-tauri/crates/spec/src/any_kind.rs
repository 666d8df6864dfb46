//! A [`Kind`] with its type erased, so that kinds can be listed together and handed to the engines.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use qd_model::kubernetes::protobuf;
use qd_model::step::Operation;
use qd_model::{
    Action, AmountColumn, Column, Entry, Health, Key, KindInfo, Model, Note, Object, PrinterColumn, RawObject, Report,
    ResourceType, Row, Snapshot, from_json, from_value,
};
use serde_json::Value;

use crate::cascade::Cascade;
use crate::detail::Detail;
use crate::form::Form;
use crate::kind::{Api, Area, CheckedBy, Deletion, Kind, RuleContext};
use crate::plan::{Plan, Write};

/// Implemented for every [`Kind`]. It reads the model from a document or from JSON text, then calls the kind's hook
/// of the same name.
pub trait AnyKind: Sync {
    fn resource(&self) -> ResourceType;
    fn area(&self) -> Area;
    fn on_overview(&self) -> bool;
    fn sorted_by(&self) -> Option<&'static str>;
    fn checked_by(&self) -> CheckedBy;
    fn reads(&self) -> &'static [&'static str];
    fn detail_reads(&self) -> &'static [&'static str];
    fn row_reads(&self) -> &'static [&'static str];
    fn amount_reads(&self) -> &'static [&'static str];
    fn plan_reads(&self) -> &'static [&'static str];
    fn loss_reads(&self) -> &'static [&'static str];
    fn in_every_namespace(&self) -> Option<&'static str>;
    fn deletion(&self) -> Deletion;
    /// The kind's own columns, or else the printer columns of `served`.
    fn table_columns(&self, served: Option<&KindInfo>) -> Vec<Column>;
    /// What the store keeps of an object. `served` brings a custom kind's scope and printer columns.
    fn entry(&self, object: &RawObject, served: Option<&KindInfo>) -> Entry;
    /// As [`Self::entry`], for one of [`protobuf::KINDS`].
    fn entry_from_protobuf(&self, key: &Key, message: &[u8], served: &KindInfo) -> Entry;
    fn joined_rows(&self, entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>>;
    /// Each entry with the row that tables show of it.
    fn rows<'a>(&self, entries: &'a [Arc<Entry>], snapshot: &Snapshot) -> Vec<(&'a Entry, Cow<'a, Row>)>;
    fn amount_columns(&self, snapshot: &Snapshot) -> Vec<AmountColumn>;
    fn detail(&self, document: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail);
    /// The rules of the kind's API, then its own.
    fn rules(&self, object: &Object, schema_checked: bool, context: &RuleContext, report: &mut Report);
    fn form(&self, document: &Value) -> Option<Form>;
    fn blank(&self, namespace: &str) -> Option<String>;
    fn crd(&self) -> Option<Value>;
    fn schema(&self) -> Option<Value>;
    /// The hook of the kind's API, then its own.
    fn plan(&self, write: &Write, plan: &mut Plan);
    fn cascade(&self, document: &Value) -> Cascade;
    fn losses(&self, before: &Value, after: &Value, snapshot: &Snapshot) -> Vec<Note>;
    /// Whether the object's own policy makes this delete or update erase stored data.
    fn erases_data(&self, operation: &Operation) -> bool;
}

fn at_best_working_if_deleted(mut entry: Entry) -> Entry {
    if entry.meta.deleting {
        entry.row.health = entry.row.health.min(Health::Working);
    }
    entry
}

impl<K: Kind> AnyKind for K {
    fn resource(&self) -> ResourceType {
        K::Model::TYPE
    }

    fn area(&self) -> Area {
        K::AREA
    }

    fn on_overview(&self) -> bool {
        K::ON_OVERVIEW
    }

    fn sorted_by(&self) -> Option<&'static str> {
        K::SORTED_BY
    }

    fn checked_by(&self) -> CheckedBy {
        K::CHECKED_BY
    }

    fn reads(&self) -> &'static [&'static str] {
        K::READS
    }

    fn detail_reads(&self) -> &'static [&'static str] {
        K::DETAIL_READS
    }

    fn row_reads(&self) -> &'static [&'static str] {
        K::ROW_READS
    }

    fn amount_reads(&self) -> &'static [&'static str] {
        K::AMOUNT_READS
    }

    fn plan_reads(&self) -> &'static [&'static str] {
        K::PLAN_READS
    }

    fn loss_reads(&self) -> &'static [&'static str] {
        K::LOSS_READS
    }

    fn in_every_namespace(&self) -> Option<&'static str> {
        K::IN_EVERY_NAMESPACE
    }

    fn deletion(&self) -> Deletion {
        K::DELETION
    }

    fn table_columns(&self, served: Option<&KindInfo>) -> Vec<Column> {
        let own = K::columns();
        if own.is_empty() { printer_columns(served).map(PrinterColumn::column).collect() } else { own }
    }

    fn entry(&self, object: &RawObject, served: Option<&KindInfo>) -> Entry {
        let model: K::Model = from_json(&object.json);
        let row = match &object.printed {
            Some(printed) => Row::new(printed.cells.clone()),
            None if printer_columns(served).next().is_some() && K::columns().is_empty() => {
                let document = object.value();
                Row::new(printer_columns(served).map(|column| column.cell(&document)).collect::<Box<_>>())
            }
            None => K::row(&model),
        };
        let actions: &[Action] = match K::actions(&model) {
            [] if served.is_some_and(|info| info.scalable) => &[Action::Scale],
            own => own,
        };
        let namespaced = served.map_or(K::Model::TYPE.namespaced, |info| info.namespaced);
        at_best_working_if_deleted(Entry::new(object, model, namespaced, row, actions))
    }

    fn entry_from_protobuf(&self, key: &Key, message: &[u8], served: &KindInfo) -> Entry {
        let model: K::Model = protobuf::read(message);
        let (row, actions) = (K::row(&model), K::actions(&model));
        at_best_working_if_deleted(Entry::without_document(&served.id, key, model, served.namespaced, row, actions))
    }

    fn rows<'a>(&self, entries: &'a [Arc<Entry>], snapshot: &Snapshot) -> Vec<(&'a Entry, Cow<'a, Row>)> {
        match K::joined_rows(entries, snapshot) {
            Some(rows) => entries.iter().map(Arc::as_ref).zip(rows.into_iter().map(Cow::Owned)).collect(),
            None => entries.iter().map(|entry| (&**entry, Cow::Borrowed(&entry.row))).collect(),
        }
    }

    fn joined_rows(&self, entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        K::joined_rows(entries, snapshot)
    }

    fn amount_columns(&self, snapshot: &Snapshot) -> Vec<AmountColumn> {
        K::amount_columns(snapshot)
    }

    fn detail(&self, document: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        K::detail(&from_value(document), entry, snapshot, detail);
    }

    fn rules(&self, object: &Object, schema_checked: bool, context: &RuleContext, report: &mut Report) {
        K::Api::rules(object, K::NAME_SYNTAX, schema_checked, report);
        if context.previous.is_some() {
            K::Api::update_rules(object, context, report);
        }
        K::rules(&object.value, context, report);
    }

    fn form(&self, document: &Value) -> Option<Form> {
        K::form(document)
    }

    fn blank(&self, namespace: &str) -> Option<String> {
        K::blank(namespace)
    }

    fn crd(&self) -> Option<Value> {
        K::crd()
    }

    fn schema(&self) -> Option<Value> {
        K::schema()
    }

    fn plan(&self, write: &Write, plan: &mut Plan) {
        K::Api::plan(write, &K::DELETION, plan);
        K::DELETION.explain(write, plan);
        let (before, after) = (write.before.map(from_value), write.after.map(from_value));
        K::plan(&write.with_models(before.as_ref(), after.as_ref()), plan);
    }

    fn cascade(&self, document: &Value) -> Cascade {
        K::cascade(from_value(document))
    }

    fn losses(&self, before: &Value, after: &Value, snapshot: &Snapshot) -> Vec<Note> {
        K::losses(&from_value(before), &from_value(after), snapshot)
    }

    fn erases_data(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Delete { before, orphan, .. } => K::delete_erases_data(&from_value(&before.value), *orphan),
            Operation::Update { before, body, .. } => {
                K::update_erases_data(&from_value(&before.value), &from_value(&body.value))
            }
            Operation::Create { .. } | Operation::Action { .. } => false,
        }
    }
}

impl fmt::Debug for dyn AnyKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.resource().id)
    }
}

fn printer_columns(served: Option<&KindInfo>) -> impl Iterator<Item = &PrinterColumn> {
    served.into_iter().flat_map(|info| &info.printer_columns).filter(|column| !column.is_age())
}
