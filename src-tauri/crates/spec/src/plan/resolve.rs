//! From a request and the live object to the operation that fulfils it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::assigned::without_bookkeeping;
use super::request::{Origin, PlanError, Request, Site, Want};
use super::text_merge::merge_lines;
use super::{Note, NoteLevel, merge, overlay, portable, secret_fields};
use crate::schema::Schema;
use crate::step::{Body, Operation};
use crate::{FieldPath, Json, manifest, registry};

/// The user's answer to a question of Review's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum ReviewChoice {
    Mine,
    Theirs,
    /// Takes up an offer.
    Accept,
}

/// By the id of the question.
pub type Choices = BTreeMap<String, ReviewChoice>;

/// A clash as Review shows it: each side as text, or `None` where the field is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct FieldClash {
    pub question: String,
    pub path: FieldPath,
    pub base: Option<String>,
    pub mine: Option<String>,
    pub theirs: Option<String>,
    pub choice: Option<ReviewChoice>,
}

#[derive(Debug, Default)]
pub(super) struct Resolved {
    /// `None` where there is nothing to do.
    pub operation: Option<Operation>,
    pub clashes: Vec<FieldClash>,
    pub notes: Vec<Note>,
    pub name_taken: bool,
}

impl Request {
    /// Stays the same from one planning to the next, so that an answer outlives a fresh look at the objects.
    pub(super) fn question(&self, topic: &str) -> String {
        format!("{topic}:{}:{}:{}", self.connection, self.kind, self.key.as_deref().unwrap_or_default())
    }

    pub(super) fn resolve(
        &self,
        site: &Site,
        live: Option<&Body>,
        schema: Option<Schema>,
        choices: &Choices,
    ) -> Result<Resolved, PlanError> {
        let mut out = Resolved::default();
        let mut note = |level, text: String| out.notes.push(Note::new(level, text));
        let title = format!("{} {}", self.kind.name(), self.key.as_deref().unwrap_or_default());
        let create = |body: Body| Some(Operation::Create { body: self.for_creation(site, body) });
        if let Some(old) = &self.renamed_from {
            note(NoteLevel::Warning, format!("An object cannot be renamed: this creates a new one, and {old} stays."));
        }
        let Some((key, live)) = self.key.clone().zip(live) else {
            out.operation = match &self.want {
                Want::Create(body) | Want::Ensure(body) => create(body.clone()),
                Want::Put(value) => create(overlay(&Value::Null, value, None).into()),
                Want::Merge { draft, .. } if self.origin != Origin::Undo => {
                    note(NoteLevel::Warning, format!("{title} was deleted meanwhile. This creates it again."));
                    create(if site.live { portable(&self.kind, &draft.value).into() } else { draft.clone() })
                }
                Want::Action { name, arguments } if self.key.is_none() => {
                    Some(Operation::Action { name: name.clone(), key: None, arguments: arguments.clone() })
                }
                _ if self.origin == Origin::Hook => None,
                _ => {
                    note(NoteLevel::Info, format!("{} no longer exists.", title.trim_end()));
                    None
                }
            };
            return Ok(out);
        };

        let update = |body| Some(Operation::Update { key: key.clone(), before: live.clone(), body });
        let uid = |value: &Value| (registry::definition(&self.kind).meta)(value).uid;
        let is_successor = |earlier: &Value| !uid(earlier).is_empty() && uid(earlier) != uid(&live.value);
        out.operation = match &self.want {
            Want::Create(body) if choices.contains_key(&self.question("overwrite")) => {
                note(NoteLevel::Warning, format!("{title} exists already. This lays your fields over it."));
                update(rewritten(live, overlay(&live.value, &without_bookkeeping(&body.value), schema)))
            }
            Want::Create(body) => {
                out.name_taken = true;
                create(body.clone())
            }
            Want::Ensure(body) if site.live && live.value.has("metadata.deletionTimestamp") => {
                note(NoteLevel::Info, format!("{title} is still being deleted. It is created again once it has gone."));
                create(body.clone())
            }
            Want::Ensure(_) => {
                note(NoteLevel::Info, format!("{title} exists, and is left as it is."));
                None
            }
            Want::Put(value) => update(rewritten(live, overlay(&live.value, value, schema))),
            Want::Edit(edits) => {
                let mut value = live.value.clone();
                edits.iter().try_for_each(|edit| edit.apply_to(&mut value)).map_err(PlanError::from)?;
                update(rewritten(live, value))
            }
            Want::Merge { base, draft } => {
                if is_successor(&base.value) {
                    note(NoteLevel::Warning, format!("{title} was replaced meanwhile. This changes the new one."));
                }
                update(self.merged([base, draft, live], schema, choices, &mut out.clashes))
            }
            Want::Delete(Some(expected)) if is_successor(expected) => {
                note(NoteLevel::Info, format!("{title} is now another object of the same name, and is left alone."));
                None
            }
            Want::Delete(_) => Some(Operation::Delete { key: key.clone(), before: live.clone() }),
            Want::Action { name, arguments } => {
                Some(Operation::Action { name: name.clone(), key: Some(key.clone()), arguments: arguments.clone() })
            }
        };
        Ok(out)
    }

    /// A server refuses a new object that carries another's bookkeeping, as a pasted dump does.
    fn for_creation(&self, site: &Site, body: Body) -> Body {
        if !site.live || !site.keyed_by_name {
            return body;
        }
        let mut value = without_bookkeeping(&body.value);
        let namespace = site.namespace_of(&self.kind, &value);
        if let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut)
            && !namespace.is_empty()
        {
            metadata.insert("namespace".to_owned(), namespace.into());
        }
        Body { value, ..body }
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
            // The live value is part of the question: once it changes again, the old answer no longer counts.
            let mut hasher = DefaultHasher::new();
            clash.theirs.map(Value::to_string).hash(&mut hasher);
            let question = self.question(&format!("clash:{}:{:x}", clash.path, hasher.finish()));
            let choice = choices.get(&question).copied();
            let hidden = secrets.iter().any(|secret| secret.starts_with(&clash.path) || clash.path.starts_with(secret));
            let [base, mine, theirs] = [clash.base, clash.mine, clash.theirs].map(|side| {
                side.map(
                    |value| if hidden { "(hidden)".to_owned() } else { manifest::write(value).trim_end().to_owned() },
                )
            });
            clashes.push(FieldClash { question, path: clash.path, base, mine, theirs, choice });
            choice != Some(ReviewChoice::Theirs)
        });
        Body { text: merged_text([base, draft, live], &value), value }
    }
}

/// The text of a merged value, with both sides' comments and layout wherever they changed different lines.
fn merged_text([base, draft, live]: [&Body; 3], value: &Value) -> Option<String> {
    let patched = |text: &String| manifest::update(text, 0, value).ok();
    let (Some(base_text), Some(mine), Some(theirs)) = (&base.text, &draft.text, &live.text) else {
        return patched(draft.text.as_ref().or(live.text.as_ref())?);
    };
    let by_lines = merge_lines(base_text, mine, theirs);
    by_lines.filter(|text| manifest::read_one(text).is_ok_and(|read| read == *value)).or_else(|| {
        // Only one side's comments can be kept: the file's, unless the user changed those too.
        let only_values_edited = rewritten(base, draft.value.clone()).text == draft.text;
        patched(if theirs != base_text && only_values_edited { theirs } else { mine })
    })
}

/// A body with another value, and its text patched to match.
pub fn rewritten(body: &Body, value: Value) -> Body {
    Body { text: body.text.as_ref().and_then(|text| manifest::update(text, 0, &value).ok()), value }
}
