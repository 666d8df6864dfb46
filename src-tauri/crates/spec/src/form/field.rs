//! One field of a form, and the settings that any field takes.

use std::sync::Arc;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::KindId;
use serde_json::Value;

use super::codec::Codec;
use super::{Choice, FieldWidth, Scope, Widget};

pub(super) type Read<T> = Arc<dyn Fn(&Scope) -> T + Send + Sync>;
pub(super) type React<T> = Arc<dyn Fn(&str, &Scope) -> T + Send + Sync>;

/// The description of one input, group, list or map. Start from a function such as `text` or `list`.
#[derive(Clone, Default)]
#[must_use]
pub struct Field {
    pub(super) path: FieldPath,
    pub(super) label: String,
    pub(super) widget: Widget,
    pub(super) help: String,
    pub(super) placeholder: String,
    pub(super) width: FieldWidth,
    pub(super) required: bool,
    pub(super) keeps_empty: bool,
    pub(super) rare: bool,
    pub(super) masked: bool,
    pub(super) read_only: Option<Read<bool>>,
    pub(super) visible: Option<Read<bool>>,
    pub(super) options: Option<Read<Vec<Choice>>>,
    pub(super) note: Option<Read<Option<String>>>,
    pub(super) reads: Vec<KindId>,
    pub(super) codec: Codec,
    pub(super) shown: Option<Read<String>>,
    pub(super) writes: Option<React<Result<Vec<Edit>, String>>>,
    pub(super) then: Option<React<Vec<Edit>>>,
    pub(super) adds: Option<React<Option<Value>>>,
    /// Of a group; of each item of a list or map; or the variants of a one-of.
    pub(super) children: Arc<[Field]>,
    /// Fields that stand in this one's place.
    pub(super) computed: Option<Read<Vec<Field>>>,
    /// What a new item, entry, variant or optional group starts as.
    pub(super) initial: Option<Read<Value>>,
    /// What one item of a list or map is called.
    pub(super) noun: String,
    /// The field of an item that is its heading.
    pub(super) title_key: String,
    /// The keys of a map that have fields of their own.
    pub(super) except: &'static [&'static str],
    /// The name and data of a widget that a feature of the window draws.
    pub(super) custom: Option<(&'static str, Read<Value>)>,
}

impl Field {
    pub(super) fn new(path: &str, label: &str, widget: Widget) -> Self {
        let path = path.parse().unwrap_or_else(|_| FieldPath::root().key(path));
        let width = if widget.is_one_line() { FieldWidth::Half } else { FieldWidth::Full };
        Self { path, label: label.to_owned(), widget, width, ..Self::default() }
    }

    /// Moves the field below a path: `section(..).under("spec.template")`.
    pub fn under(self, keys: &str) -> Self {
        Self { path: FieldPath::of(keys).join(&self.path), ..self }
    }

    /// Puts the field at one key, whatever characters that holds.
    pub fn at_key(self, key: &str) -> Self {
        Self { path: FieldPath::root().key(key), ..self }
    }

    /// A sentence that explains the field.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// An example, or what applies while the field is empty. A toggle with `"true"` is on while it is absent.
    pub fn placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: placeholder.into(), ..self }
    }

    /// Marks the field, and keeps it in the document when it is emptied.
    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Emptied, the field stays in the document as `""`, `[]` or `{}`.
    pub fn keep_empty(self) -> Self {
        Self { keeps_empty: true, ..self }
    }

    /// Folded away while it has neither a value nor a finding.
    pub fn rare(self) -> Self {
        Self { rare: true, ..self }
    }

    /// Hidden on screen until the user asks.
    pub fn masked(self) -> Self {
        Self { masked: true, ..self }
    }

    /// Takes a quarter of the form's width.
    pub fn narrow(self) -> Self {
        Self { width: FieldWidth::Quarter, ..self }
    }

    /// Takes half of the form's width.
    pub fn half(self) -> Self {
        Self { width: FieldWidth::Half, ..self }
    }

    /// Takes the whole of the form's width.
    pub fn wide(self) -> Self {
        Self { width: FieldWidth::Full, ..self }
    }

    /// Draws the field with another widget.
    pub fn widget(self, widget: Widget) -> Self {
        Self { widget, ..self }
    }

    /// Shown, and never edited.
    pub fn read_only(self) -> Self {
        self.read_only_when(|_| true)
    }

    /// Read-only once the object is stored, as a name is.
    pub fn fixed(self) -> Self {
        self.read_only_when(|scope| scope.existing)
    }

    pub(crate) fn read_only_when(self, test: impl Fn(&Scope) -> bool + Send + Sync + 'static) -> Self {
        Self { read_only: Some(Arc::new(test)), ..self }
    }

    /// Shown only while the test holds. Hiding a field leaves its value alone.
    pub fn when(self, test: impl Fn(&Scope) -> bool + Send + Sync + 'static) -> Self {
        Self { visible: Some(Arc::new(test)), ..self }
    }

    /// Shown while a sibling has one of these values (`""` for absent), or while the field has a value itself.
    pub fn when_is(self, sibling: &'static str, values: &'static [&'static str]) -> Self {
        self.when(move |scope| {
            values.contains(&&*scope.here.shown(sibling)) || (scope.path != scope.here_path && !scope.value.is_null())
        })
    }

    /// What a choice offers, a text field suggests, or a map suggests as keys.
    pub fn options<C: Into<Choice>>(self, options: impl IntoIterator<Item = C>) -> Self {
        let options: Vec<Choice> = options.into_iter().map(Into::into).collect();
        self.options_from(move |_| options.clone())
    }

    /// As [`Self::options`], worked out from the document and the snapshot.
    pub fn options_from(self, options: impl Fn(&Scope) -> Vec<Choice> + Send + Sync + 'static) -> Self {
        Self { options: Some(Arc::new(options)), ..self }
    }

    /// A line under the field that follows its value: `Matches 3 pods`.
    pub fn note(self, note: impl Fn(&Scope) -> Option<String> + Send + Sync + 'static) -> Self {
        Self { note: Some(Arc::new(note)), ..self }
    }

    /// A kind that this field's closures look up in the snapshot.
    pub fn reads(mut self, kind: &str) -> Self {
        self.reads.push(kind.into());
        self
    }

    /// For a value that is typed one way and stored another: `500m` as `500`. Neither closure sees an empty field.
    pub fn stored(self, show: fn(&Value) -> Option<String>, parse: fn(&str) -> Result<Value, String>) -> Self {
        Self { codec: Codec { show, parse }, ..self }
    }

    /// For a field whose text is worked out from the document. It goes with [`Self::writes`].
    pub fn shown(self, show: impl Fn(&Scope) -> String + Send + Sync + 'static) -> Self {
        Self { shown: Some(Arc::new(show)), ..self }
    }

    /// Replaces the field's own edit. An error is shown on the field, and nothing changes.
    pub fn writes(self, write: impl Fn(&str, &Scope) -> Result<Vec<Edit>, String> + Send + Sync + 'static) -> Self {
        Self { writes: Some(Arc::new(write)), ..self }
    }

    /// Further edits after the field's own, given the new text and the document as it was before.
    pub fn then(self, edits: impl Fn(&str, &Scope) -> Vec<Edit> + Send + Sync + 'static) -> Self {
        Self { then: Some(Arc::new(edits)), ..self }
    }

    /// A document that joins the draft with the field's edit, given the new text and the document as it was before.
    pub fn adds(self, document: impl Fn(&str, &Scope) -> Option<Value> + Send + Sync + 'static) -> Self {
        Self { adds: Some(Arc::new(document)), ..self }
    }

    /// What a new item, entry, variant or optional group starts as.
    pub fn initial(self, value: impl Into<Value>) -> Self {
        let value = value.into();
        self.initial_from(move |_| value.clone())
    }

    /// As [`Self::initial`], worked out from the document and the snapshot.
    pub fn initial_from(self, value: impl Fn(&Scope) -> Value + Send + Sync + 'static) -> Self {
        Self { initial: Some(Arc::new(value)), ..self }
    }

    /// What one item of a list or map is called, in lower case: `Add container`.
    pub fn noun(self, noun: impl Into<String>) -> Self {
        Self { noun: noun.into(), ..self }
    }

    /// The field that heads each item of a list, where that is not `name`.
    pub fn titled_by(self, keys: &str) -> Self {
        Self { title_key: keys.to_owned(), ..self }
    }

    /// Leaves out the keys of a map that have fields of their own.
    pub fn except(self, keys: &'static [&'static str]) -> Self {
        Self { except: keys, ..self }
    }

    /// Whether each item is one input rather than a group of fields.
    pub(super) fn has_plain_items(&self) -> bool {
        matches!(&self.children[..], [only] if only.path.segments().is_empty() && only.widget.is_input())
    }
}
