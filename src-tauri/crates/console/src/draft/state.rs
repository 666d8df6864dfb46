//! One draft: its text, the documents read from it, and its undo history.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use qd_kinds::kubernetes::new_service;
use qd_model::{ClusterIdentity, ConnectionId, Finding, KindId, Object, Snapshot};
use qd_spec::form::{Bundle, Context};
use qd_spec::plan::{Base, Site};
use qd_spec::schema::Schemas;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use tokio::sync::watch;

use crate::{Error, Result};

/// More than an API server stores in one object, and small enough to validate on every keystroke.
const MAX_BYTES: usize = 8 << 20;
const UNDO_STEPS: usize = 200;
/// Typing in one place with no longer pause than this is undone as one step.
const UNDO_GROUP_TIMEOUT: Duration = Duration::from_millis(1200);

/// Identifies a draft, across restarts too.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
pub struct DraftId(pub(super) String);

impl DraftId {
    pub(super) fn new() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }
}

/// Whether a draft would survive the app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Keeping {
    /// It holds no work yet.
    Untouched,
    Saving,
    Saved,
    /// It may hold a secret, and there is no keychain to seal it with.
    ThisRunOnly,
    Failed {
        message: String,
    },
}

/// The part of a draft that is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Body {
    pub connection: ConnectionId,
    pub text: String,
    /// The text that it started with. A draft that still has this text is not stored.
    pub untouched: String,
    pub bases: Vec<Base>,
    /// The kind of those documents that state none.
    pub kind: Option<KindId>,
    /// The cluster that the connection led to when the draft was opened. Drafts of format 1 have none.
    #[serde(default)]
    pub cluster: Option<ClusterIdentity>,
    /// Whether it was started as a new service, and so has one form over all its documents.
    #[serde(default)]
    pub is_new_service: bool,
}

/// The objects and schemas loaded from the connection so far.
#[derive(Clone, Default)]
pub(super) struct Lookups {
    pub snapshot: Snapshot,
    pub connected: bool,
    pub schemas: Schemas,
    pub site: Site,
    pub layout: Option<qd_connect::Layout>,
}

/// A server's refusal. It stands until the value that was refused is changed.
#[derive(Clone)]
pub(super) struct Refusal {
    pub finding: Finding,
    pub refused: Option<Value>,
}

pub(super) struct Draft {
    pub body: Body,
    pub revision: u32,
    /// The last revision that may have moved fields or list items.
    pub last_reshape: u32,
    /// The documents of the last text that could be parsed.
    pub objects: Arc<[Object]>,
    pub unreadable: Option<qd_manifest::Error>,
    pub shown: usize,
    /// Whether the form over all documents is shown, where there is one, in place of that of `shown`.
    pub shows_bundle: bool,
    pub refusals: Vec<Refusal>,
    pub lookups: Lookups,
    pub keeping: Keeping,
    /// Seconds since 1970.
    pub updated: i64,
    pub opened: Instant,
    pub viewers: usize,
    pub redo_stack: Vec<String>,
    pub undo_stack: VecDeque<String>,
    /// Ticks whenever the view may have changed.
    pub changed: watch::Sender<()>,
    typing: Option<(String, Instant)>,
}

impl Draft {
    pub fn new(body: Body, updated: i64, keeping: Keeping) -> Self {
        let mut draft = Self {
            body,
            revision: 0,
            last_reshape: 0,
            objects: Arc::default(),
            unreadable: None,
            shown: 0,
            shows_bundle: true,
            refusals: Vec::new(),
            lookups: Lookups::default(),
            keeping,
            updated,
            opened: Instant::now(),
            viewers: 0,
            redo_stack: Vec::new(),
            undo_stack: VecDeque::new(),
            changed: watch::Sender::new(()),
            typing: None,
        };
        draft.read();
        draft
    }

    pub fn holds_work(&self) -> bool {
        self.body.text != self.body.untouched
    }

    /// The documents that one form is laid over, if the draft has such a form.
    pub fn bundle(&self) -> Option<Bundle> {
        self.body.is_new_service.then(|| new_service::bundle(&self.objects))?
    }

    pub fn update_lookups(&mut self, update: impl FnOnce(&mut Lookups)) {
        update(&mut self.lookups);
        self.changed.send_replace(());
    }

    /// `place` names where the user is typing, if that is what changes the text.
    pub fn write(&mut self, text: String, place: Option<&str>) {
        if text == self.body.text {
            return;
        }
        let continues =
            self.typing.as_ref().is_some_and(|(last, at)| Some(&**last) == place && at.elapsed() < UNDO_GROUP_TIMEOUT);
        let before = self.replace(text);
        if !continues {
            self.undo_stack.drain(..self.undo_stack.len().saturating_sub(UNDO_STEPS - 1));
            self.undo_stack.push_back(before);
        }
        self.redo_stack.clear();
        self.typing = place.map(|place| (place.to_owned(), Instant::now()));
    }

    pub fn undo(&mut self) {
        if let Some(text) = self.undo_stack.pop_back() {
            let undone = self.replace(text);
            self.redo_stack.push(undone);
        }
    }

    pub fn redo(&mut self) {
        if let Some(text) = self.redo_stack.pop() {
            let before = self.replace(text);
            self.undo_stack.push_back(before);
        }
    }

    fn replace(&mut self, text: String) -> String {
        let before = std::mem::replace(&mut self.body.text, text);
        (self.revision, self.typing, self.keeping) = (self.revision + 1, None, Keeping::Saving);
        self.updated = jiff::Timestamp::now().as_second();
        self.read();
        before
    }

    fn read(&mut self) {
        let object = |document: qd_manifest::Document| Object::read(document.value, self.body.kind.as_ref());
        match qd_manifest::read(&self.body.text) {
            Ok(documents) => (self.objects, self.unreadable) = (documents.into_iter().map(object).collect(), None),
            Err(cause) => self.unreadable = Some(cause),
        }
        self.shown = self.shown.min(self.objects.len().saturating_sub(1));
        let objects = &self.objects;
        self.refusals.retain(|refusal| refused_value(objects, &refusal.finding) == refusal.refused.as_ref());
    }
}

pub(super) fn refused_value<'a>(objects: &'a [Object], finding: &Finding) -> Option<&'a Value> {
    finding.path.get(&objects.get(finding.document as usize)?.value)
}

/// The objects with the namespaces that they would land in.
pub(super) fn placed(objects: &[Object], site: &Site) -> Vec<Object> {
    objects
        .iter()
        .map(|object| Object::named(object.kind.clone(), site.placed(&object.kind, object.value.clone())))
        .collect()
}

impl Body {
    /// Whether the document is one that was opened from the connection, under the same name still.
    pub fn edits_stored(&self, object: &Object) -> bool {
        self.bases.iter().any(|base| base.kind == object.kind && base.key == object.key)
            || self.opened_objects().any(|opened| opened.kind == object.kind && opened.key == object.key)
    }

    /// The objects that the draft was opened from, as the editor first showed them.
    pub fn opened_objects(&self) -> impl Iterator<Item = Object> {
        self.bases
            .iter()
            .filter_map(|base| Some(Object::named(base.kind.clone(), qd_manifest::read_one(&base.text).ok()?)))
    }
}

impl Lookups {
    pub fn context<'a>(&'a self, body: &Body, object: &'a Object) -> Context<'a> {
        Context { existing: body.edits_stored(object), ..self.new_context(&object.value) }
    }

    /// For a document that no stored object stands behind.
    pub fn new_context<'a>(&'a self, document: &'a Value) -> Context<'a> {
        let default_namespace = self.site.default_namespace.as_deref().unwrap_or("default");
        Context { default_namespace, ..Context::new(document, &self.snapshot) }
    }
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let limit = MAX_BYTES >> 20;
    Err(Error::invalid(format!("A draft holds at most {limit} MiB. To work with a larger file, open its folder.")))
}
