//! From a request and the live object to the operation that fulfils it.

use std::hash::{DefaultHasher, Hash, Hasher};

use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::applying;
use qd_model::step::{Body, Manifest, Operation, Restoration};
use qd_model::{
    Key, Note, NoteLevel, catalog, changed_fields, editable, edited_fields, is_copy, is_dump, portable, secret_fields,
    without_bookkeeping,
};
use serde_json::Value;

use super::dropped::note_on_dropped;
use super::question::{CONFLICT, ORPHAN, answer};
use super::request::{Goal, Origin, PlanError, Request, Site};
use super::text_merge::merge_lines;
use super::{Choices, FieldClash, Lineage, Offer, ReviewChoice, merge, overlay};
use crate::schema::Schema;

/// What a request is resolved against.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub site: &'a Site,
    pub live: Option<&'a Body>,
    pub schema: Option<Schema<'a>>,
    /// What the server would make of the request's manifest.
    pub applied: Option<&'a Value>,
    pub choices: &'a Choices,
    pub lineage: &'a Lineage,
}

#[derive(Debug, Default)]
pub(super) struct Resolved {
    /// `None` where there is nothing to do.
    pub operation: Option<Operation>,
    pub manifest: Option<Manifest>,
    pub restores: Option<Restoration>,
    pub clashes: Vec<FieldClash>,
    pub notes: Vec<Note>,
    pub offers: Vec<Offer>,
    pub name_taken: bool,
    /// What the server would drop of an apply that changes nothing, where no step's dry run follows to tell.
    pub dropped: Option<Note>,
}

impl Resolved {
    fn note(&mut self, level: NoteLevel, text: impl Into<String>) {
        self.notes.push(Note::new(level, text));
    }
}

impl Request {
    /// Stays the same from one planning to the next, so that an answer outlives a fresh look at the objects.
    pub(super) fn subject(&self) -> String {
        format!("{}:{}:{}", self.connection, self.kind, self.key.as_deref().unwrap_or_default())
    }

    pub(super) fn question(&self, topic: &str) -> String {
        format!("{topic}:{}", self.subject())
    }

    /// A question whose answer no longer counts once `theirs` changes again.
    fn conflict_question(&self, path: &FieldPath, theirs: Option<&Value>) -> String {
        let mut hasher = DefaultHasher::new();
        theirs.map(Value::to_string).hash(&mut hasher);
        self.question(&format!("{CONFLICT}:{path}:{:x}", hasher.finish()))
    }

    fn title(&self) -> String {
        format!("{} {}", self.kind.name(), self.key.as_deref().unwrap_or_default()).trim_end().to_owned()
    }

    /// What a server-side apply of this request sends. `None` for any other request, and outside a cluster.
    pub fn manifest(&self, site: &Site, live: Option<&Body>) -> Option<Value> {
        let Goal::Apply(body) = &self.goal else { return None };
        let is_named = body.value.stated("metadata.name").is_some();
        (site.is_cluster() && is_named).then(|| {
            let stated = match is_dump(&body.value) {
                true => applying::without_owners(portable(&self.kind, &body.value)),
                false => without_bookkeeping(&body.value),
            };
            applying::marked(site.placed(&self.kind, stated), live.map(|live| &live.value))
        })
    }

    pub(super) fn resolve(&self, mut context: Context) -> Result<Resolved, PlanError> {
        let mut out = Resolved { restores: self.restores.clone(), ..Resolved::default() };
        // Whatever is laid over an object that is being deleted goes with it.
        if matches!(self.goal, Goal::Create(_) | Goal::Ensure(_) | Goal::Apply(_) | Goal::Put(_))
            && context.site.live
            && context.live.is_some_and(|live| live.value.has("metadata.deletionTimestamp"))
        {
            let text = format!("{} is still being deleted. It is created again once it has gone.", self.title());
            out.note(NoteLevel::Info, text);
            context.live = None;
        }
        if let Some(old) = &self.renamed_from {
            out.note(
                NoteLevel::Warning,
                format!("An object cannot be renamed: this creates a new one, and {old} stays."),
            );
        }
        let force = answer(context.choices, &self.question(CONFLICT)) == Some(ReviewChoice::Mine);
        out.manifest = self.manifest(context.site, context.live).map(|value| Manifest { value, force });
        out.operation = match self.key.as_ref().zip(context.live) {
            None => self.where_absent(context, &mut out),
            Some((_, live)) if !self.goes_on_with(live, context, &mut out) => None,
            Some((key, live)) => self.where_present(key, live, context, &mut out)?,
        };
        if out.operation.is_some() {
            out.notes.extend(self.notes.iter().cloned());
        }
        Ok(out)
    }

    fn where_absent(&self, context: Context, out: &mut Resolved) -> Option<Operation> {
        let (site, title) = (context.site, self.title());
        let body = match &self.goal {
            Goal::Create(body) | Goal::Apply(body) => match &out.manifest {
                Some(manifest) => {
                    out.notes
                        .extend(left_out(&body.value, &manifest.value).map(|text| Note::new(NoteLevel::Info, text)));
                    manifest.value.clone().into()
                }
                None => self.without_assigned(body, context, out),
            },
            Goal::Ensure(body) => body.clone(),
            Goal::Put(value) => overlay(&Value::Null, value, None).into(),
            Goal::Merge { draft, .. } if self.origin != Origin::Undo => {
                out.note(NoteLevel::Warning, format!("{title} was deleted meanwhile. This creates it again."));
                out.restores = Some(Restoration { key: self.key.clone(), ..Restoration::default() });
                if site.live { portable(&self.kind, &draft.value).into() } else { draft.clone() }
            }
            Goal::Action { name, arguments } if self.key.is_none() => {
                return Some(Operation::Action { name: name.clone(), key: None, arguments: arguments.clone() });
            }
            _ if self.origin == Origin::Hook => return None,
            _ => {
                out.note(NoteLevel::Info, format!("{title} no longer exists."));
                return None;
            }
        };
        Some(self.creation(site, body))
    }

    /// Whether to go on with the live object. It may be a new one that has the name of the one that was meant.
    fn goes_on_with(&self, live: &Body, context: Context, out: &mut Resolved) -> bool {
        let (title, uid) = (self.title(), catalog::meta(&self.kind, &live.value).uid);
        if self.uid.is_empty() || !context.site.live || context.lineage.is_same(&self.uid, &uid) {
            return true;
        }
        if self.origin == Origin::Undo || !matches!(self.goal, Goal::Merge { .. }) {
            out.note(NoteLevel::Warning, format!("{title} is now another object of the same name, and is left alone."));
            return false;
        }
        let question = self.question(&format!("replaced:{uid}"));
        if answer(context.choices, &question).is_some() {
            out.note(NoteLevel::Warning, format!("{title} was replaced meanwhile. This changes the new one."));
        } else {
            out.note(
                NoteLevel::Refusal,
                format!("{title} was deleted and created again meanwhile: it is not the object that you edited."),
            );
            out.offers.push(Offer::new(
                question,
                "Change the new one",
                "Your edits can be merged into the new object, as shown.",
            ));
        }
        true
    }

    fn where_present(
        &self,
        key: &Key,
        live: &Body,
        context: Context,
        out: &mut Resolved,
    ) -> Result<Option<Operation>, PlanError> {
        let (Context { site, schema, choices, .. }, title) = (context, self.title());
        let body = match &self.goal {
            Goal::Create(body) => {
                let (body, question) = (self.without_assigned(body, context, out), self.question("overwrite"));
                if answer(choices, &question).is_none() {
                    out.name_taken = true;
                    out.note(NoteLevel::Refusal, format!("A {} of this name exists already.", self.kind.name()));
                    let text = "Choose another name, or merge your fields into the existing object.";
                    out.offers.insert(0, Offer::new(question, "Update it instead", text));
                    return Ok(Some(self.creation(site, body)));
                }
                out.note(NoteLevel::Warning, format!("{title} exists already. Your fields are merged into it."));
                rewritten(live, overlay(&live.value, &without_bookkeeping(&body.value), schema))
            }
            Goal::Ensure(_) => {
                out.note(NoteLevel::Warning, format!("{title} exists, and is left as it is."));
                return Ok(None);
            }
            Goal::Apply(body) => match (&out.manifest, context.applied) {
                (Some(manifest), Some(applied)) if editable(applied) == editable(&live.value) => {
                    out.dropped = note_on_dropped(&manifest.value, &live.value, applied);
                    live.clone()
                }
                (Some(_), Some(applied)) => applied.clone().into(),
                // There was no dry run, or it was refused. Review says which.
                (Some(manifest), None) => overlay(&live.value, &manifest.value, schema).into(),
                // A merge keeps what the draft never showed, such as a saved status.
                (None, _) => {
                    rewritten(live, merge(&editable(&live.value), &body.value, &live.value, None, &mut |_| true))
                }
            },
            Goal::Put(value) => rewritten(live, overlay(&live.value, value, schema)),
            Goal::Edit(edits) => {
                let mut value = live.value.clone();
                edits.iter().try_for_each(|edit| edit.apply_to(&mut value)).map_err(PlanError::from)?;
                rewritten(live, value)
            }
            Goal::Merge { base, draft } => self.merged([base, draft, live], schema, choices, &mut out.clashes),
            Goal::Delete(expected) => {
                let goes = expected.as_ref().is_none_or(|expected| self.may_delete(expected, live, context, out));
                let orphan = self.orphan || (site.is_cluster() && answer(choices, &self.question(ORPHAN)).is_some());
                return Ok(goes.then(|| Operation::Delete { key: key.clone(), before: live.clone(), orphan }));
            }
            Goal::Action { name, arguments } => {
                return Ok(Some(Operation::Action {
                    name: name.clone(),
                    key: Some(key.clone()),
                    arguments: arguments.clone(),
                }));
            }
        };
        Ok(Some(Operation::Update { key: key.clone(), before: live.clone(), body }))
    }

    /// Asks before deleting an object that others have changed since, because their changes would be lost.
    fn may_delete(&self, expected: &Body, live: &Body, context: Context, out: &mut Resolved) -> bool {
        let written =
            |body: &Body| if context.site.live { portable(&self.kind, &body.value) } else { body.value.clone() };
        let changed = changed_fields(&written(expected), &written(live));
        let place = match (&expected.text, &live.text) {
            _ if !changed.is_empty() => FieldPath::listed(&changed),
            (Some(then), Some(now)) if !context.site.live && then.trim() != now.trim() => {
                "its comments or layout".to_owned()
            }
            _ => return true,
        };
        let text = format!("{} has changed since, in {place}.", self.title());
        // A REST service mixes its own state into the object, so a difference does not show that anyone edited it.
        let is_harmless = context.site.live
            && (!context.site.keyed_by_name || edited_fields(&self.kind, &expected.value, &live.value).is_empty());
        let question = self.conflict_question(&FieldPath::root(), Some(&written(live)));
        match answer(context.choices, &question) {
            _ if is_harmless => out.note(NoteLevel::Info, text),
            Some(ReviewChoice::Theirs) => {
                out.note(NoteLevel::Warning, format!("{text} It is left alone."));
                return false;
            }
            Some(_) => out.note(NoteLevel::Warning, format!("{text} Those changes go with it.")),
            None => {
                out.note(NoteLevel::Refusal, format!("{text} Deleting it would lose those changes."));
                let leave = Offer::new(&question, "Leave it", "The object can stay as it is now.");
                let delete = Offer::new(&question, "Delete it anyway", "History keeps what it holds now.");
                out.offers.extend([leave.choosing(ReviewChoice::Theirs), delete.choosing(ReviewChoice::Mine)]);
            }
        }
        true
    }

    /// A copy of a stored object carries that object's address, node and the like, which a new one cannot share.
    fn without_assigned(&self, body: &Body, context: Context, out: &mut Resolved) -> Body {
        let is_copied = self.renamed_from.is_some() || is_copy(&self.kind, &body.value);
        let question = self.question("keep-assigned");
        if !context.site.is_cluster() || !is_copied || answer(context.choices, &question).is_some() {
            return body.clone();
        }
        let value = portable(&self.kind, &body.value);
        out.offers.extend(left_out(&body.value, &value).map(|text| Offer::new(question, "Keep these fields", text)));
        rewritten(body, value)
    }

    /// A create without the uid, version and other server-set metadata of a copy, which the server would refuse.
    fn creation(&self, site: &Site, body: Body) -> Operation {
        let value =
            if site.is_cluster() { site.placed(&self.kind, without_bookkeeping(&body.value)) } else { body.value };
        Operation::Create { body: Body { value, text: body.text } }
    }

    fn merged(
        &self,
        [base, draft, live]: [&Body; 3],
        schema: Option<Schema>,
        choices: &Choices,
        clashes: &mut Vec<FieldClash>,
    ) -> Body {
        let secrets: Vec<_> =
            [base, draft, live].iter().flat_map(|side| secret_fields(&self.kind, &side.value)).collect();
        let value = merge(&base.value, &draft.value, &live.value, schema, &mut |clash| {
            let question = self.conflict_question(&clash.path, clash.theirs);
            let choice = answer(choices, &question);
            let hidden = secrets.iter().any(|secret| secret.starts_with(&clash.path) || clash.path.starts_with(secret));
            let [base, mine, theirs] =
                [clash.base, clash.mine, clash.theirs].map(|side| {
                    side.map(|value| {
                        if hidden { "(hidden)".to_owned() } else { qd_manifest::write(value).trim_end().to_owned() }
                    })
                });
            clashes.push(FieldClash { question, path: clash.path, base, mine, theirs, choice });
            choice != Some(ReviewChoice::Theirs)
        });
        Body { text: merged_text([base, draft, live], &value), value }
    }
}

/// Names the fields of a copy's `spec` that are not sent, if there are any.
fn left_out(copy: &Value, sent: &Value) -> Option<String> {
    let mut dropped = changed_fields(copy, sent);
    dropped.retain(|path| path.starts_with(&FieldPath::of("spec")));
    let fields = (!dropped.is_empty()).then(|| FieldPath::listed(&dropped))?;
    Some(format!("This is a copy of another object. What the server assigned to that one is left out: {fields}."))
}

/// The text of a merged value, with both sides' comments and layout wherever they changed different lines.
fn merged_text([base, draft, live]: [&Body; 3], value: &Value) -> Option<String> {
    let patched = |text: &String| qd_manifest::update(text, 0, value).ok();
    let (Some(base_text), Some(mine), Some(theirs)) = (&base.text, &draft.text, &live.text) else {
        return patched(draft.text.as_ref().or(live.text.as_ref())?);
    };
    patched(&merge_lines(base_text, mine, theirs))
        .filter(|text| qd_manifest::read_one(text).is_ok())
        .or_else(|| patched(theirs))
}

/// A body with another value, and its text patched to match.
pub fn rewritten(body: &Body, value: Value) -> Body {
    Body { text: body.text.as_ref().and_then(|text| qd_manifest::update(text, 0, &value).ok()), value }
}
