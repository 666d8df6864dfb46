//! Serves the kinds that are still tables of functions through [`AnyKind`].

use std::borrow::Cow;
use std::sync::Arc;

use qd_model::{
    Action, AmountColumn, Column, Entry, KindInfo, Object, RawObject, Report, ResourceType, Row, Snapshot, catalog,
};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{AnyKind, Api, Area, CheckedBy, Deletion, RuleContext};
use serde_json::Value;

pub type Summary = Box<dyn std::any::Any + Send + Sync>;
pub type JoinedRows = fn(&[Arc<Entry>], &Snapshot) -> Vec<Row>;

pub struct KindDef {
    pub info: KindInfo,
    pub area: Area,
    pub on_overview: bool,
    pub columns: Vec<Column>,
    pub row: fn(&Value) -> Row,
    pub actions: fn(&Value) -> &'static [Action],
    pub summary: Option<fn(&Value) -> Summary>,
    pub joined_rows: Option<(&'static [&'static str], JoinedRows)>,
    pub reads: &'static [&'static str],
    pub detail: fn(&Value, &Entry, &Snapshot, &mut Detail),
    pub rules: Option<fn(&Value, &RuleContext, &mut Report)>,
    pub rules_only: bool,
    pub crd: Option<fn(&KindInfo) -> Value>,
    pub schema: Option<fn() -> Value>,
    pub form: Option<fn(&Value) -> Form>,
    pub blank: Option<fn(&str) -> String>,
    pub plan: Option<fn(&Write, &mut Plan)>,
}

pub fn erased(kinds: Vec<KindDef>) -> &'static [&'static dyn AnyKind] {
    kinds.leak().iter().map(|kind| kind as &dyn AnyKind).collect::<Vec<_>>().leak()
}

impl KindDef {
    pub fn new(id: &str, _: &str, _: &str, _: &str, area: Area) -> Self {
        Self {
            info: catalog::find(id).unwrap().info(),
            area,
            on_overview: false,
            columns: Vec::new(),
            row: |_| Row::default(),
            actions: |_| &[],
            summary: None,
            joined_rows: None,
            reads: &[],
            detail: |_, _, _, _| {},
            rules: None,
            rules_only: false,
            crd: None,
            schema: None,
            form: None,
            blank: None,
            plan: None,
        }
    }
    pub fn cluster_wide(self) -> Self {
        self
    }
    pub fn short_name(self, _: &str) -> Self {
        self
    }
    pub fn also_reads(&mut self, kinds: &[&'static str]) {
        self.reads = self
            .reads
            .iter()
            .chain(kinds.iter().filter(|kind| !self.reads.contains(kind)))
            .copied()
            .collect::<Vec<_>>()
            .leak();
    }
}

impl AnyKind for KindDef {
    fn resource(&self) -> ResourceType {
        *catalog::find(&self.info.id).unwrap()
    }
    fn area(&self) -> Area {
        self.area
    }
    fn on_overview(&self) -> bool {
        self.on_overview
    }
    fn checked_by(&self) -> CheckedBy {
        match self.rules {
            None => CheckedBy::Schema,
            Some(_) if self.rules_only || self.schema.is_none() && self.info.id.contains('/') => CheckedBy::Rules,
            Some(_) => CheckedBy::SchemaThenRules,
        }
    }
    fn reads(&self) -> &'static [&'static str] {
        self.reads
    }
    fn row_reads(&self) -> &'static [&'static str] {
        self.joined_rows.map_or(&[], |(kinds, _)| kinds)
    }
    fn amount_reads(&self) -> &'static [&'static str] {
        &[]
    }
    fn plan_reads(&self) -> &'static [&'static str] {
        if self.plan.is_some() { self.reads } else { &[] }
    }
    fn deletion(&self) -> Deletion {
        Deletion::PLAIN
    }
    fn table_columns(&self, _: Option<&KindInfo>) -> Vec<Column> {
        self.columns.clone()
    }
    fn entry(&self, object: &RawObject, served: Option<&KindInfo>) -> Entry {
        let value = object.value();
        let summary = self.summary.map_or(Box::new(()) as Summary, |summary| summary(&value));
        Entry::legacy(
            object,
            catalog::meta(&object.kind, &value),
            summary,
            served.unwrap_or(&self.info).namespaced,
            (self.row)(&value),
            (self.actions)(&value),
        )
    }
    fn rows<'a>(&self, entries: &'a [Arc<Entry>], snapshot: &Snapshot) -> Vec<(&'a Entry, Cow<'a, Row>)> {
        match self.joined_rows {
            Some((_, join)) => {
                entries.iter().map(Arc::as_ref).zip(join(entries, snapshot).into_iter().map(Cow::Owned)).collect()
            }
            None => entries.iter().map(|entry| (&**entry, Cow::Borrowed(&entry.row))).collect(),
        }
    }
    fn amount_columns(&self, _: &Snapshot) -> Vec<AmountColumn> {
        Vec::new()
    }
    fn detail(&self, document: &Value, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        (self.detail)(document, entry, snapshot, detail);
    }
    fn rules(&self, object: &Object, schema_checked: bool, context: &RuleContext, report: &mut Report) {
        if !self.info.api_version.is_empty() {
            crate::kubernetes::KubernetesApi::rules(object, schema_checked, report);
        }
        self.rules.inspect(|rules| rules(&object.value, context, report));
    }
    fn form(&self, document: &Value) -> Option<Form> {
        self.form.map(|form| form(document))
    }
    fn blank(&self, namespace: &str) -> Option<String> {
        self.blank.map(|blank| blank(namespace))
    }
    fn crd(&self) -> Option<Value> {
        self.crd.map(|crd| crd(&self.info))
    }
    fn schema(&self) -> Option<Value> {
        self.schema.map(|schema| schema())
    }
    fn plan(&self, write: &Write, plan: &mut Plan) {
        if !self.info.api_version.is_empty() {
            crate::kubernetes::KubernetesApi::plan(write, &Deletion::PLAIN, plan);
        }
        self.plan.inspect(|hook| hook(write, plan));
    }
}
