//! What the user does to a draft, in the form or in the YAML.

use qd_kinds::kubernetes::new_service;
use qd_kinds::registry;
use qd_manifest::Edit;
use qd_model::Finding;
use qd_spec::form::{Effect, FormAction};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::retype;
use super::state::{Draft, Refusal, check_size, refused_value};
use crate::{Error, ErrorCode, Result};

/// One thing that the user does in the editor.
#[derive(Clone, Debug, Deserialize, Type)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum DraftChange {
    Field {
        document: u32,
        field: String,
        action: FormAction,
    },
    /// As `Field`, in the form over all documents.
    BundleField {
        field: String,
        action: FormAction,
    },
    /// A fix, or the edits of a custom widget or a side panel.
    Edits {
        document: u32,
        edits: Vec<Edit>,
    },
    /// The whole text as the YAML view has it.
    Text {
        text: String,
    },
    Undo,
    Redo,
    /// Shows another document in the form.
    Show {
        document: u32,
    },
    /// Shows the form over all documents.
    ShowBundle,
    /// What a review or the server refused, to be shown on the fields.
    Refused {
        findings: Vec<Finding>,
    },
}

/// A draft's revision after a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Type)]
pub struct DraftReply {
    pub revision: u32,
}

impl Draft {
    /// Makes one change. `seen` is the revision that the user was looking at.
    pub(super) fn change(&mut self, seen: u32, change: DraftChange) -> Result<()> {
        let (before, stale) = (self.revision, seen < self.last_reshape);
        let conflict = || Error::new(ErrorCode::Conflict, "The draft changed meanwhile. Try that again.");
        let action = match &change {
            DraftChange::Field { action, .. } | DraftChange::BundleField { action, .. } => Some(action),
            _ => None,
        };
        let moves_items = matches!(action, Some(FormAction::Remove | FormAction::Raise));
        let (keeps_places, documents) = (action.is_some() && !moves_items, self.objects.len());
        if stale && (moves_items || matches!(change, DraftChange::Edits { .. })) {
            return Err(conflict());
        }
        match change {
            DraftChange::Text { .. } if seen != self.revision => return Err(conflict()),
            DraftChange::Field { document, field, action } => {
                let effect = self.effect_of(document as usize, &field, &action)?;
                self.edit(document, effect, matches!(action, FormAction::Input { .. }).then_some(&field))?;
            }
            DraftChange::BundleField { field, action } => self.edit_bundle(&field, &action)?,
            DraftChange::Edits { document, edits } => self.edit(document, Effect { edits, added: None }, None)?,
            DraftChange::Text { text } => {
                check_size(text.len())?;
                self.write(retype::keeping_line_ends(&self.body.text, &text), Some("the text"));
            }
            DraftChange::Undo => self.undo(),
            DraftChange::Redo => self.redo(),
            DraftChange::Show { document } => {
                self.shown = (document as usize).min(self.objects.len().saturating_sub(1));
                self.shows_bundle = false;
            }
            DraftChange::ShowBundle => (self.shown, self.shows_bundle) = (0, true),
            DraftChange::Refused { findings } => {
                let refusal = |finding| Refusal { refused: refused_value(&self.objects, &finding).cloned(), finding };
                self.refusals = findings.into_iter().map(refusal).collect();
            }
        }
        if self.revision != before && (!keeps_places || self.objects.len() < documents) {
            self.last_reshape = self.revision;
        }
        Ok(())
    }

    fn effect_of(&self, document: usize, field: &str, action: &FormAction) -> Result<Effect> {
        let object = self.objects.get(document).ok_or_else(|| Error::invalid("This document is gone."))?;
        let form = registry::form(object, &self.lookups.schemas);
        form.effect(&self.lookups.context(&self.body, object), field, action)
            .map_err(|cause| Error::invalid(cause.to_string()))
    }

    fn ensure_readable(&self) -> Result<()> {
        self.unreadable.as_ref().map_or(Ok(()), |cause| Err(Error::invalid(format!("Fix the YAML first: {cause}."))))
    }

    fn edit_bundle(&mut self, field: &str, action: &FormAction) -> Result<()> {
        self.ensure_readable()?;
        let bundle = self.bundle().ok_or_else(|| Error::invalid("This form is gone."))?;
        let edits =
            new_service::form(&bundle.document).edits(&self.lookups.new_context(&bundle.document), field, action);
        let edits = edits.map_err(|cause| Error::invalid(cause.to_string()))?;
        let text = bundle.apply(&self.body.text, edits).map_err(unchanged)?;
        check_size(text.len())?;
        self.write(text, matches!(action, FormAction::Input { .. }).then_some(field));
        Ok(())
    }

    fn edit(&mut self, document: u32, Effect { edits, added }: Effect, place: Option<&str>) -> Result<()> {
        self.ensure_readable()?;
        let mut text = qd_manifest::apply(&self.body.text, document as usize, &edits).map_err(unchanged)?;
        if let Some(added) = added {
            text = qd_manifest::append(&text, &qd_manifest::write(&added));
        }
        check_size(text.len())?;
        self.write(text, place);
        Ok(())
    }
}

fn unchanged(cause: qd_manifest::Error) -> Error {
    Error::invalid(format!("Nothing was changed: {cause}."))
}
