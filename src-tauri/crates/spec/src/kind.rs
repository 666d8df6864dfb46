//! What a kind is to the app: its table, detail pane, actions, rules, form and part in a change.

use std::sync::Arc;

use qd_model::kubernetes::ObjectMeta;
use qd_model::step::Operation;
use qd_model::{Action, AmountColumn, Column, Entry, Model, Note, NoteLevel, Object, Report, Row, Snapshot, Stated};
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use crate::cache::Memo;
use crate::cascade::Cascade;
use crate::detail::Detail;
use crate::form::Form;
use crate::plan::{Plan, Write};

/// Everything but the model, the API and the area has a default, so a kind states only what it has.
pub trait Kind: Sync + 'static {
    type Model: Model;
    /// The API that serves the kind; `()` if its kinds have no behaviour in common.
    type Api: Api;

    const AREA: Area;
    /// Whether the overview gives the kind a tile and lists the problems of its rows.
    const ON_OVERVIEW: bool = false;
    /// The id of the column that its table starts out sorted by, in place of the name. Times sort newest first.
    const SORTED_BY: Option<&str> = None;
    const CHECKED_BY: CheckedBy = CheckedBy::Schema;
    const NAME_SYNTAX: NameSyntax = NameSyntax::Subdomain;
    /// The name of an object of this kind that the cluster itself puts in every namespace.
    const IN_EVERY_NAMESPACE: Option<&str> = None;
    /// The kinds that [`Self::detail`] and [`Self::rules`] look up in their snapshot.
    const READS: &[&str] = &[];
    /// Those that [`Self::detail`] looks up, where that is fewer.
    const DETAIL_READS: &[&str] = Self::READS;
    /// The kinds that [`Self::joined_rows`] looks up.
    const ROW_READS: &[&str] = &[];
    /// The kind of metrics that [`Self::amount_columns`] are measured by, if there is one.
    const AMOUNT_READS: &[&str] = &[];
    /// The kinds that [`Self::plan`] looks up.
    const PLAN_READS: &[&str] = &[];
    /// The kinds that [`Self::losses`] looks up.
    const LOSS_READS: &[&str] = &[];
    const DELETION: Deletion = Deletion::PLAIN;

    /// Tables add the name, the namespace and the age. With no columns, the kind's printer columns are shown.
    fn columns() -> Vec<Column> {
        Vec::new()
    }

    /// One cell for each of [`Self::columns`].
    fn row(_model: &Self::Model) -> Row {
        Row::default()
    }

    /// Rows that depend on other kinds, as a node's requests do on the pods: one for each entry, in order.
    fn joined_rows(_entries: &[Arc<Entry>], _snapshot: &Snapshot) -> Option<Vec<Row>> {
        None
    }

    /// Columns of numbers that change often, shown after [`Self::columns`].
    fn amount_columns(_snapshot: &Snapshot) -> Vec<AmountColumn> {
        Vec::new()
    }

    fn actions(_model: &Self::Model) -> &'static [Action] {
        &[]
    }

    /// The kind's own sections. The pane adds metadata, conditions, events and owned objects itself.
    fn detail(_model: &Self::Model, _entry: &Entry, _snapshot: &Snapshot, _detail: &mut Detail) {}

    /// Rules take the document and not the model, since they must see each field as it was written.
    fn rules(_document: &Value, _context: &RuleContext, _report: &mut Report) {}

    /// The designed form. With none, the kind's schema gives one.
    fn form(_document: &Value) -> Option<Form> {
        None
    }

    /// The text that a new object starts as.
    fn blank(_namespace: &str) -> Option<String> {
        None
    }

    /// Our own CustomResourceDefinition of the kind, whose schema is used where the connection gives none.
    fn crd() -> Option<Value> {
        None
    }

    /// The schema of a kind outside Kubernetes.
    fn schema() -> Option<Value> {
        None
    }

    /// Adds steps, review notes or a typed confirmation to a write.
    fn plan(_write: &Write<Self::Model>, _plan: &mut Plan) {}

    /// What a cluster deletes along with the object, besides what it owns.
    fn cascade(_model: Self::Model) -> Cascade {
        Cascade::Nothing
    }

    /// Notes on what is lost when the object is updated, or deleted and created again. Unlike [`Self::plan`], it runs
    /// once the whole change is planned.
    fn losses(_before: &Self::Model, _after: &Self::Model, _snapshot: &Snapshot) -> Vec<Note> {
        Vec::new()
    }

    /// Whether the object's own policy makes deleting it erase stored data. With `orphan`, what it owns stays.
    fn delete_erases_data(_model: &Self::Model, _orphan: bool) -> bool {
        false
    }

    /// Whether the object's own policy makes this update erase stored data.
    fn update_erases_data(_before: &Self::Model, _after: &Self::Model) -> bool {
        false
    }
}

/// What holds for every kind of one API. Each hook runs before the kind's own.
pub trait Api {
    /// `schema_checked` says whether the object's fields were checked against a schema.
    fn rules(_object: &Object, _name_syntax: NameSyntax, _schema_checked: bool, _report: &mut Report) {}

    /// Runs only where there is a [`RuleContext::previous`].
    fn update_rules(_object: &Object, _context: &RuleContext, _report: &mut Report) {}

    fn plan(_write: &Write, _deletion: &Deletion, _plan: &mut Plan) {}
}

impl Api for () {}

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

/// How a kind's documents are validated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckedBy {
    Schema,
    /// The rules say which fields are required, which a built-in schema does not tell reliably.
    SchemaThenRules,
    /// The rules check the whole document, and no schema is applied.
    Rules,
}

/// The names that Kubernetes allows a kind's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameSyntax {
    /// `web.example.com`.
    Subdomain,
    /// RFC 1123: `web-1`.
    Label,
    /// RFC 1035: a label that starts with a letter.
    Rfc1035Label,
    /// Anything that can be one segment of a URL's path.
    PathSegment,
}

/// What a rule may look at besides its own document.
#[derive(Clone, Copy)]
pub struct RuleContext<'a> {
    /// The stored object that the document replaces, in the editor and in Review. `None` for a new object, and offline.
    /// A cluster's holds the server's defaults; a Folder's is as it was written.
    pub previous: Option<&'a Value>,
    /// Whether a cluster holds `previous`. A Folder's may never have been applied.
    pub previous_is_live: bool,
    /// Every document of the input, in order. `Report::document` is the position of the one being checked.
    pub documents: &'a [Object],
    /// The connection's objects, of the kinds in [`Kind::READS`], with `documents` laid over them.
    pub snapshot: &'a Snapshot,
    /// The same without `documents`, for a system in which a name does not say which object is meant.
    pub stored: &'a Snapshot,
    /// Whether `snapshot` stands for a whole cluster, so that what it lacks can be called missing.
    pub connected: bool,
    /// Whether an error that a newer cluster may not share becomes a warning, since its dry run is still to come.
    pub defers_to_dry_run: bool,
    /// The release of Kubernetes whose removals and deprecations are to be reported.
    pub target: Option<qd_model::kubernetes::version::Minor>,
    /// Shared by all documents of the input. A rule that would read them all for each one keeps an index here.
    pub memo: &'a Memo,
}

/// What deleting one of a kind's objects means.
#[derive(Clone, Copy, Debug)]
pub struct Deletion {
    /// A sentence on what goes with the object and Undo cannot bring back; empty if nothing does.
    pub loses: &'static str,
    /// Whether that includes stored data.
    pub erases_data: bool,
    /// Whether the object's controller, if it has one, makes a new one from a template.
    pub replaced_by_controller: bool,
    /// Whether an object that is deleted and created again adopts what the old one owned.
    pub successor_adopts: bool,
}

impl Deletion {
    /// Undo brings the object back whole.
    pub const PLAIN: Self = Self::losing("");

    /// Undo brings back the object, but not what this sentence names.
    pub const fn losing(loses: &'static str) -> Self {
        Self { loses, erases_data: false, replaced_by_controller: false, successor_adopts: false }
    }

    /// As [`Self::losing`], where stored data is lost.
    pub const fn erasing(loses: &'static str) -> Self {
        Self { erases_data: true, ..Self::losing(loses) }
    }

    /// Says what the delete of a live object takes with it, or who replaces the object.
    pub(crate) fn explain(&self, write: &Write, plan: &mut Plan) {
        let Some(before) = write.before.filter(|_| write.live) else { return };
        let Operation::Delete { orphan, .. } = write.step.operation else { return };
        if let Some(owner) = self.replacer(&ObjectMeta::of(before)) {
            plan.note(NoteLevel::Info, format!("{owner} makes a new one if it still needs it."));
        } else if self.erases_data {
            plan.note(NoteLevel::Danger, self.loses);
        } else if !orphan && !self.loses.is_empty() {
            plan.note(NoteLevel::Info, self.loses);
        }
    }

    /// The kind and name of the controller that would replace this object.
    pub fn replacer(&self, metadata: &ObjectMeta) -> Option<String> {
        let owner = metadata.controller().filter(|_| self.replaced_by_controller)?;
        Some(format!("{} {}", owner.kind.stated()?, owner.name))
    }
}
