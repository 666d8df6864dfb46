//! The one table from a kind to its row, detail, rules and form.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde_json::Value;
use specta::Type;

use crate::detail::Detail;
use crate::form::Form;
use crate::plan::{Plan, Write};
use crate::printer::PrinterColumn;
use crate::row::AmountColumn;
use crate::snapshot::{Meta, Summary};
use crate::{Action, Column, Entry, FieldPath, Key, KindId, KindInfo, Object, Report, Row, Snapshot, kubernetes};

/// Where a kind is listed in the navigation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Area {
    Cluster,
    Workloads,
    Network,
    Config,
    Storage,
    Fleet,
    Fate,
    Access,
    Other,
}

/// What a rule may look at besides its own document.
pub struct RuleContext<'a> {
    /// Every document of the input, in order. `Report::document` is the position of the one being checked.
    pub documents: &'a [Object],
    /// The connection's objects, of the kinds in `KindDef::reads`, with `documents` laid over them.
    pub snapshot: &'a Snapshot,
    /// The same without `documents`, for a system in which a name does not say which object is meant.
    pub stored: &'a Snapshot,
    /// Whether `snapshot` stands for a whole cluster, so that what it lacks can be called missing.
    pub connected: bool,
}

/// Rows that depend on other kinds, as a node's requests do on the pods. One for each entry, in order.
pub type JoinedRows = fn(&[Arc<Entry>], &Snapshot) -> Vec<Row>;

pub type AmountColumns = fn(&Snapshot) -> Vec<AmountColumn>;

pub struct KindDef {
    /// How the kind is served where the connection cannot say, as in a Folder.
    pub info: KindInfo,
    /// Plural, for headings: `Stateful sets`.
    pub title: &'static str,
    pub area: Area,
    /// Whether the overview gives the kind a tile and lists the problems of its rows.
    pub on_overview: bool,
    pub meta: fn(&Value) -> Meta,
    /// With none, the kind's printer columns are shown.
    pub columns: Vec<Column>,
    pub row: fn(&Value) -> Row,
    pub actions: fn(&Value) -> &'static [Action],
    pub summary: Option<fn(&Value) -> Summary>,
    /// Replaces `row` in tables, with the kinds that it reads.
    pub joined_rows: Option<(&'static [&'static str], JoinedRows)>,
    /// Follow `columns` in tables, with the kinds that they read.
    pub amount_columns: Option<(&'static [&'static str], AmountColumns)>,
    /// The kinds that `detail` and `rules` look up in their snapshot.
    pub reads: &'static [&'static str],
    /// The kind's own sections. The pane adds metadata, conditions, events and owned objects itself.
    pub detail: fn(&Value, &Entry, &Snapshot, &mut Detail),
    pub rules: Option<fn(&Value, &RuleContext, &mut Report)>,
    /// `rules` check the whole document, and no schema is applied.
    pub rules_only: bool,
    /// Our own CustomResourceDefinition of the kind, whose schema stands in where no other is known.
    pub crd: Option<fn(&KindInfo) -> Value>,
    /// The schema of a kind outside Kubernetes.
    pub schema: Option<fn() -> Value>,
    /// The designed form for a document. With none, the kind's schema gives one.
    pub form: Option<fn(&Value) -> Form>,
    /// The text that a new object starts as, given the namespace to put it in.
    pub blank: Option<fn(&str) -> String>,
    /// The fields that hold secrets: hidden on screen, left out of snapshots, never stored plain.
    pub secrets: fn(&Value) -> Vec<FieldPath>,
    /// Adds steps, review notes or a typed confirmation to a write. Its snapshot holds the kinds in `reads`.
    pub plan: Option<fn(&Write, &mut Plan)>,
}

impl KindDef {
    /// A namespaced kind with nothing of its own yet: fill the rest in with `KindDef { row, ..KindDef::new(..) }`.
    pub fn new(id: &str, api_version: &str, plural: &str, title: &'static str, area: Area) -> Self {
        Self {
            info: KindInfo::new(id, api_version, plural, true),
            title,
            area,
            on_overview: false,
            meta: Meta::kubernetes,
            columns: Vec::new(),
            row: |_| Row::default(),
            actions: |_| &[],
            summary: None,
            joined_rows: None,
            amount_columns: None,
            reads: &[],
            detail: |_, _, _, _| {},
            rules: None,
            rules_only: false,
            crd: None,
            schema: None,
            form: None,
            blank: None,
            secrets: |_| Vec::new(),
            plan: None,
        }
    }

    pub fn cluster_wide(mut self) -> Self {
        self.info.namespaced = false;
        self
    }

    pub fn short_name(mut self, name: &str) -> Self {
        self.info.short_names.push(name.to_owned());
        self
    }

    /// For kinds whose aspects are attached by several modules.
    pub fn also_reads(&mut self, kinds: &[&'static str]) {
        // Definitions are built once and live as long as the program.
        self.reads = self
            .reads
            .iter()
            .chain(kinds.iter().filter(|kind| !self.reads.contains(kind)))
            .copied()
            .collect::<Vec<_>>()
            .leak();
    }

    pub fn columns_of(&self, served: Option<&KindInfo>) -> Vec<Column> {
        if self.columns.is_empty() {
            printed(served).map(PrinterColumn::column).collect()
        } else {
            self.columns.clone()
        }
    }

    /// The entries of `kind`, each with the row that tables show of it.
    pub fn rows<'a>(&self, snapshot: &'a Snapshot, kind: &str) -> Vec<(&'a Entry, Cow<'a, Row>)> {
        let entries = snapshot.entries(kind);
        match self.joined_rows {
            Some((_, join)) => {
                entries.iter().map(Arc::as_ref).zip(join(entries, snapshot).into_iter().map(Cow::Owned)).collect()
            }
            None => entries.iter().map(|entry| (&**entry, Cow::Borrowed(&entry.row))).collect(),
        }
    }

    pub(crate) fn row_of(&self, object: &Value, served: Option<&KindInfo>) -> Row {
        if self.columns.is_empty() {
            Row::new(printed(served).map(|column| column.cell(object)).collect::<Box<_>>())
        } else {
            (self.row)(object)
        }
    }
}

fn printed(served: Option<&KindInfo>) -> impl Iterator<Item = &PrinterColumn> {
    served.into_iter().flat_map(|info| &info.printer_columns).filter(|column| !column.is_age())
}

static DEFINITIONS: LazyLock<Vec<KindDef>> = LazyLock::new(|| {
    let mut all = Vec::new();
    all.extend(kubernetes::kinds());
    all.extend(crate::kubeadmiral::kinds());
    all.extend(crate::storage::kinds());
    all.extend(crate::fate::kinds());
    all.extend(crate::podling::kinds());
    all.extend(crate::podagent::kinds());
    all
});

/// In the order of the navigation.
pub fn definitions() -> &'static [KindDef] {
    &DEFINITIONS
}

pub fn known(kind: &str) -> Option<&'static KindDef> {
    static BY_ID: LazyLock<HashMap<&str, &KindDef>> =
        LazyLock::new(|| definitions().iter().map(|definition| (&*definition.info.id, definition)).collect());
    BY_ID.get(kind).copied()
}

/// The kind's definition, or the plain one that serves every other Kubernetes kind.
pub fn definition(kind: &str) -> &'static KindDef {
    static PLAIN: LazyLock<KindDef> = LazyLock::new(|| KindDef::new("", "", "", "", Area::Other));
    known(kind).unwrap_or(&PLAIN)
}

/// The kind of a document in a file or a draft.
pub fn identify(document: &Value) -> Option<KindId> {
    KindId::stated_by(document).or_else(|| crate::fate::is_cluster_yaml(document).then(|| crate::fate::CLUSTER.into()))
}

impl Object {
    /// An object keyed by its namespace and name, as Kubernetes and Folder connections key theirs.
    pub fn named(kind: KindId, value: Value) -> Self {
        let definition = definition(&kind);
        let meta = (definition.meta)(&value);
        let namespace = match &*meta.namespace {
            _ if !definition.info.namespaced => "",
            "" if known(&kind).is_some() => "default",
            stated => stated,
        };
        Self { key: Key::named(namespace, &meta.name), kind, value }
    }

    /// `None` for a document of no recognisable kind.
    pub fn from_document(document: Value) -> Option<Self> {
        identify(&document).map(|kind| Self::named(kind, document))
    }
}
