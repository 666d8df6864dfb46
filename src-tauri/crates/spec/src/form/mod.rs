//! Forms as data. A kind describes its fields with the builders here; [`Form::view`] lays that description over a
//! document for the window to draw, and [`Form::edits`] turns what the user did there into edits of the text.
//!
//! A field's path is relative to the group, list item or map entry that holds it; `""` is that value itself.

mod action;
mod bundle;
mod codec;
mod containers;
pub mod embedded;
mod field;
mod inputs;
mod pickers;
mod resolve;
mod scope;

mod view;
mod widget;
mod words;
pub use action::{FormAction, InputError};
pub use bundle::{Bundle, BundlePart};
pub use containers::*;
pub use field::Field;
pub use inputs::*;
pub use pickers::*;
pub use scope::{Context, Scope};
pub use view::FieldView;
pub use widget::{Choice, FieldWidth, Widget};
pub use words::words;

use qd_manifest::{Edit, FieldPath};
use qd_model::{Finding, KindId};
use serde_json::Value;

use resolve::Bound;

/// The description of a kind's form.
pub struct Form {
    sections: Vec<Field>,
    embedded: Vec<FieldPath>,
}

/// What an action on a field does to a draft.
pub struct Effect {
    /// To the field's own document.
    pub edits: Vec<Edit>,
    /// A new document, to which the edits may refer.
    pub added: Option<Value>,
}

impl Form {
    /// Each of `sections` gets an entry in the form's navigation.
    pub fn new(sections: impl IntoIterator<Item = Field>) -> Self {
        Self { sections: sections.into_iter().collect(), embedded: Vec::new() }
    }

    /// The strings at these paths hold JSON, which fields reach into as if it were part of the document.
    pub fn with_embedded_json(self, places: impl IntoIterator<Item = FieldPath>) -> Self {
        Self { embedded: places.into_iter().collect(), ..self }
    }

    /// The kinds that the fields now in sight look up in the snapshot.
    pub fn reads(&self, context: &Context) -> Vec<KindId> {
        let document = embedded::unpack(context.document, &self.embedded);
        let context = &Context { document: &document, ..*context };
        let bound = self.bind(context);
        let mut kinds: Vec<_> = resolve::all(&bound).flat_map(|bound| bound.field.reads.clone()).collect();
        kinds.sort();
        kinds.dedup();
        kinds
    }

    /// The sections as the window draws them, each finding of this document on the field nearest to it.
    pub fn view(&self, context: &Context, findings: &[Finding]) -> Vec<FieldView> {
        let document = embedded::unpack(context.document, &self.embedded);
        let context = &Context { document: &document, ..*context };
        view::draw(&self.bind(context), context, findings)
    }

    /// The edits of [`Self::effect`].
    pub fn edits(&self, context: &Context, field: &str, action: &FormAction) -> Result<Vec<Edit>, InputError> {
        self.effect(context, field, action).map(|effect| effect.edits)
    }

    /// What an action on the field with this id does.
    pub fn effect(&self, context: &Context, field: &str, action: &FormAction) -> Result<Effect, InputError> {
        let (stored, document) = (context.document, embedded::unpack(context.document, &self.embedded));
        let context = &Context { document: &document, ..*context };
        let bound = self.bind(context);
        let target = resolve::all(&bound).find(|bound| bound.id == field).ok_or(InputError::Gone)?;
        let edits = embedded::pack(action::edits(target, context, action)?, stored, &self.embedded);
        let added = match (action, &target.field.adds) {
            (FormAction::Input { text }, Some(adds)) => adds(text, &target.scope(context)),
            _ => None,
        };
        Ok(Effect { edits: edits.map_err(InputError::Refused)?, added })
    }

    fn bind(&self, context: &Context) -> Vec<Bound> {
        resolve::bind(&self.sections, context)
    }
}
