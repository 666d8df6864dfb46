//! Lays a form's description over a document: one bound field for each that is in sight.

use qd_manifest::{FieldPath, Json};
use serde_json::Value;

use super::{Context, Field, Scope, Widget, group};

pub(super) struct Bound {
    pub id: String,
    pub field: Field,
    pub path: FieldPath,
    pub place: Place,
    /// The key of a map entry.
    pub key: Option<String>,
    /// Set for an item or entry. Removing it also removes the parents that it empties, up to this path.
    pub removable: Option<FieldPath>,
    /// The document holds something here that the field cannot show.
    pub misfit: bool,
    pub children: Vec<Bound>,
}

/// What a field inherits from the fields that enclose it.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub here: FieldPath,
    /// The nearest enclosing value that is kept when emptied, because its mere presence has a meaning.
    pub anchor: FieldPath,
    pub read_only: bool,
}

impl Bound {
    pub fn scope<'a>(&'a self, context: &Context<'a>) -> Scope<'a> {
        Scope::new(context, &self.place.here, &self.path)
    }
}

pub(super) fn bind(sections: &[Field], context: &Context) -> Vec<Bound> {
    bind_all(sections, &Place::default(), context)
}

/// Parents before their children.
pub(super) fn all(fields: &[Bound]) -> impl Iterator<Item = &Bound> {
    let mut pending: Vec<&Bound> = fields.iter().rev().collect();
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.children.iter().rev());
        Some(next)
    })
}

fn bind_all(fields: &[Field], place: &Place, context: &Context) -> Vec<Bound> {
    let mut bound = Vec::new();
    for field in fields {
        let path = place.here.join(&field.path);
        let scope = Scope::new(context, &place.here, &path);
        if field.visible.as_ref().is_some_and(|visible| !visible(&scope)) {
            continue;
        }
        let mut one = bind_one(field, path, place, context);
        if field.widget == Widget::Group && field.label.is_empty() && field.note.is_none() {
            one.children.iter_mut().for_each(|child| {
                child.field.rare |= field.rare;
                child.field.reads.extend(field.reads.iter().cloned());
            });
            bound.append(&mut one.children);
        } else {
            bound.push(one);
        }
    }
    bound
}

fn bind_one(field: &Field, path: FieldPath, place: &Place, context: &Context) -> Bound {
    let scope = Scope::new(context, &place.here, &path);
    let misfit = !fits(field, scope.value);
    let read_only = place.read_only || misfit || field.read_only.as_ref().is_some_and(|test| test(&scope));
    let stays = field.required || field.keeps_empty || field.widget == Widget::Optional;
    let anchor = if stays { path.clone() } else { place.anchor.clone() };
    let inside = Place { here: path.clone(), anchor, read_only };
    let children = match field.widget {
        _ if misfit => Vec::new(),
        Widget::Optional if scope.value.is_null() => Vec::new(),
        Widget::Group | Widget::Optional => match &field.computed {
            Some(fields) => bind_all(&fields(&scope), &inside, context),
            None => bind_all(&field.children, &inside, context),
        },
        Widget::List | Widget::Rows => {
            (0..scope.value.list("").len()).map(|index| item(field, path.index(index), &inside, context)).collect()
        }
        Widget::Map => {
            let entry = |key: &str| Bound { key: Some(key.to_owned()), ..item(field, path.key(key), &inside, context) };
            scope.value.entries("").map(|(key, _)| key).filter(|key| !field.except.contains(key)).map(entry).collect()
        }
        Widget::OneOf => chosen(field, scope.value).map_or_else(Vec::new, |variant| {
            let here = path.join(&variant.path);
            let anchor = if variant.path.segments().is_empty() { inside.anchor.clone() } else { here.clone() };
            bind_all(&variant.children, &Place { here, anchor, read_only }, context)
        }),
        _ => Vec::new(),
    };
    let (field, place) = (field.clone(), Place { read_only, ..place.clone() });
    Bound { id: format!("{path}#{}", field.label), field, path, place, key: None, removable: None, misfit, children }
}

fn item(holder: &Field, path: FieldPath, inside: &Place, context: &Context) -> Bound {
    let field = if holder.has_plain_items() {
        holder.children[0].clone()
    } else {
        Field { children: holder.children.clone(), ..group("", "", []) }
    };
    let place = Place { here: path.clone(), anchor: path.clone(), read_only: inside.read_only };
    let mut item = bind_one(&field, path, &place, context);
    item.id = format!("{}#item", item.path);
    item.removable = Some(inside.anchor.clone()).filter(|_| !inside.read_only);
    item
}

/// The variant of a one-of that `value` holds.
pub(super) fn chosen<'a>(field: &'a Field, value: &Value) -> Option<&'a Field> {
    let is_none = |variant: &&Field| variant.path.segments().is_empty();
    let present = |variant: &&Field| !is_none(variant) && variant.path.get(value).is_some_and(|held| !held.is_null());
    field.children.iter().find(present).or_else(|| field.children.iter().find(is_none))
}

fn fits(field: &Field, value: &Value) -> bool {
    match field.widget {
        _ if value.is_null() || field.shown.is_some() => true,
        Widget::Button | Widget::Notice => true,
        // A group at its holder's own path may wrap a list or a plain value.
        Widget::Group if field.path.segments().is_empty() => true,
        Widget::Group | Widget::Optional | Widget::Map | Widget::OneOf => value.is_object(),
        Widget::List | Widget::Rows | Widget::MultiChoice => value.is_array(),
        _ => (field.codec.show)(value).is_some(),
    }
}
