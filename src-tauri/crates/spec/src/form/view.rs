//! A form as the window draws it.

use std::cmp::Reverse;
use std::collections::HashMap;

use qd_manifest::{FieldPath, Json};
use qd_model::Finding;
use serde::Serialize;
use serde_json::Value;
use specta::Type;

use super::resolve::{self, Bound};
use super::{Context, Scope};
use crate::form::{Choice, FieldWidth, Widget};

/// Suggestions beyond this many are narrowed by what is typed.
const MOST_SUGGESTIONS: usize = 200;

/// One field with its value and findings, and the fields inside it.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FieldView {
    /// What an action names the field by.
    pub id: String,
    pub path: FieldPath,
    pub widget: Widget,
    /// For an item, its heading; for a map entry, its key.
    pub label: String,
    pub help: String,
    pub placeholder: String,
    pub note: Option<String>,
    pub width: FieldWidth,
    pub value: String,
    /// Whether the document says anything here.
    pub stated: bool,
    pub required: bool,
    pub read_only: bool,
    pub removable: bool,
    pub masked: bool,
    pub rare: bool,
    pub noun: String,
    pub options: Vec<Choice>,
    /// The name of a custom widget, and its data as JSON.
    pub custom: Option<(String, String)>,
    pub findings: Vec<Finding>,
    pub children: Vec<FieldView>,
}

impl FieldView {
    /// The first input, list or group at a path, among these fields and all below them.
    pub fn find<'a>(fields: &'a [Self], path: &str) -> Option<&'a Self> {
        let here = |field: &'a Self| Some(field).filter(|field| field.path.to_string() == path);
        fields.iter().find_map(|field| Self::find(&field.children, path).or_else(|| here(field)))
    }
}

pub(super) fn draw(sections: &[Bound], context: &Context, findings: &[Finding]) -> Vec<FieldView> {
    let mut placed: HashMap<&str, Vec<Finding>> = HashMap::new();
    for finding in findings {
        if let Some(nearest) = nearest(sections, &finding.path) {
            placed.entry(&nearest.id).or_default().push(finding.clone());
        }
    }
    sections.iter().map(|section| view(section, context, &mut placed)).collect()
}

/// The field at the path; else the deepest that holds it, unless that is a whole section and a field lies below it.
fn nearest<'a>(sections: &'a [Bound], path: &FieldPath) -> Option<&'a Bound> {
    let fields = || {
        let fields = sections.iter().flat_map(|section| resolve::all(&section.children));
        fields.filter(|bound| !matches!(bound.field.widget, Widget::Button | Widget::Notice))
    };
    let holding = fields().filter(|bound| path.starts_with(&bound.path) && !bound.path.segments().is_empty());
    let holder = holding.min_by_key(|bound| Reverse((bound.path.segments().len(), bound.field.widget.is_input())));
    let below = || fields().find(|bound| bound.path.starts_with(path) && !path.segments().is_empty());
    holder.filter(|holder| holder.path == *path).or_else(below).or(holder)
}

fn view(bound: &Bound, context: &Context, placed: &mut HashMap<&str, Vec<Finding>>) -> FieldView {
    let (field, scope) = (&bound.field, bound.scope(context));
    let value = shown(bound, &scope);
    let mut children: Vec<_> = bound.children.iter().map(|child| view(child, context, placed)).collect();
    if matches!(field.widget, Widget::List | Widget::Rows) {
        let title_key = if field.title_key.is_empty() { "name" } else { &field.title_key };
        for (child, item) in children.iter_mut().zip(scope.value.list("")) {
            child.label = item.shown(title_key);
        }
    }
    let stated = match field.widget {
        Widget::Group => bound.misfit || children.iter().any(|child| child.stated),
        Widget::OneOf => !value.is_empty() || children.iter().any(|child| child.stated),
        Widget::Map => bound.misfit || !children.is_empty(),
        Widget::Button | Widget::Notice => false,
        _ => !scope.value.is_null(),
    };
    let misfit = || "The form cannot show this value. Edit it in the YAML.".to_owned();
    FieldView {
        id: bound.id.clone(),
        path: bound.path.clone(),
        widget: field.widget,
        label: bound.key.clone().unwrap_or_else(|| field.label.clone()),
        help: field.help.clone(),
        placeholder: field.placeholder.clone(),
        note: bound.misfit.then(misfit).or_else(|| field.note.as_ref()?(&scope)),
        width: field.width,
        options: options(bound, &scope, &value),
        value,
        stated,
        required: field.required,
        read_only: bound.place.read_only,
        removable: bound.removable.is_some(),
        masked: field.masked,
        rare: field.rare,
        noun: if field.noun.is_empty() { "item".to_owned() } else { field.noun.clone() },
        custom: field.custom.as_ref().map(|(name, data)| ((*name).to_owned(), data(&scope).to_string())),
        findings: placed.remove(&*bound.id).unwrap_or_default(),
        children,
    }
}

fn shown(bound: &Bound, scope: &Scope) -> String {
    let field = &bound.field;
    match (&field.shown, field.widget, scope.value) {
        (Some(show), ..) => show(scope),
        (_, Widget::OneOf, value) => resolve::chosen(field, value).map(|it| it.path.to_string()).unwrap_or_default(),
        (_, _, Value::Null) => String::new(),
        (_, widget, value) if widget.is_input() => (field.codec.show)(value).unwrap_or_default(),
        _ => String::new(),
    }
}

fn options(bound: &Bound, scope: &Scope, value: &str) -> Vec<Choice> {
    let field = &bound.field;
    let mut options = field.options.as_ref().map(|options| options(scope)).unwrap_or_default();
    let mut include = |value: &str| {
        if !value.is_empty() && !options.iter().any(|option| option.value == value) {
            options.push(value.into());
        }
    };
    match field.widget {
        Widget::OneOf => {
            let offer = |variant: &super::Field| (&*variant.path.to_string(), &*variant.label, &*variant.help).into();
            options = field.children.iter().map(offer).collect();
        }
        // A value that is not among the options is added to them, so that it stays visible.
        Widget::Choice => include(value),
        Widget::MultiChoice => {
            let held: Vec<_> = scope.value.list("").iter().map(|item| item.shown("")).collect();
            held.iter().for_each(|value| include(value));
            options.iter_mut().for_each(|option| option.chosen = held.contains(&option.value));
        }
        _ if options.len() > MOST_SUGGESTIONS => {
            options.retain(|option| option.value.contains(value));
            options.truncate(MOST_SUGGESTIONS);
        }
        _ => {}
    }
    options
}
