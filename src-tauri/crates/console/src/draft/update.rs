//! A draft's view as what changed since the last one. The whole of a large form is megabytes, and each key redraws it.

use std::mem::take;

use qd_spec::form::FieldView;
use serde::Serialize;
use specta::Type;

use super::DraftView;

/// What turns the view that was last sent into the next. The first starts from an empty one.
#[derive(Debug, Serialize, Type)]
pub struct DraftUpdate {
    /// With its text and sections left empty.
    pub view: DraftView,
    pub text: TextUpdate,
    pub sections: Vec<Option<FieldUpdate>>,
}

/// What turns the field at the same position into this one. `None` in its place keeps that field.
#[derive(Debug, Serialize, Type)]
pub struct FieldUpdate {
    /// With its value and children left empty.
    pub field: FieldView,
    pub value: TextUpdate,
    pub children: Vec<Option<FieldUpdate>>,
}

/// Keeps the two ends of a text and replaces its middle. They are counted in UTF-16 units, as the window counts.
#[derive(Debug, PartialEq, Eq, Serialize, Type)]
pub struct TextUpdate {
    pub head: u32,
    pub middle: String,
    pub tail: u32,
}

/// Wraps a sink of updates so that it can be given whole views.
pub fn as_updates(sink: impl Fn(DraftUpdate)) -> impl FnMut(DraftView) {
    let (mut sent_text, mut sent_sections) = (String::new(), Vec::new());
    move |mut view| {
        let (text, mut sections) = (take(&mut view.text), take(&mut view.sections));
        sink(DraftUpdate {
            view,
            text: TextUpdate::between(&sent_text, &text),
            sections: field_updates(&sent_sections, &mut sections),
        });
        (sent_text, sent_sections) = (text, sections);
    }
}

/// Leaves `after` as it was. It is mutable so that a field can be copied without all that is inside it.
fn field_updates(before: &[FieldView], after: &mut [FieldView]) -> Vec<Option<FieldUpdate>> {
    let update = |(position, field): (usize, &mut FieldView)| {
        let old = before.get(position);
        if old == Some(field) {
            return None;
        }
        let (value, mut children) = (take(&mut field.value), take(&mut field.children));
        let update = FieldUpdate {
            field: field.clone(),
            value: TextUpdate::between(old.map_or("", |old| &old.value), &value),
            children: field_updates(old.map_or(&[], |old| &old.children), &mut children),
        };
        (field.value, field.children) = (value, children);
        Some(update)
    };
    after.iter_mut().enumerate().map(update).collect()
}

impl TextUpdate {
    fn between(before: &str, after: &str) -> Self {
        let (head_bytes, head) = shared_length(before.chars(), after.chars());
        let (before, after) = (&before[head_bytes..], &after[head_bytes..]);
        let (tail_bytes, tail) = shared_length(before.chars().rev(), after.chars().rev());
        Self { head, middle: after[..after.len() - tail_bytes].to_owned(), tail }
    }
}

/// How far two texts agree, in bytes and in UTF-16 units.
fn shared_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> (usize, u32) {
    let shared = one.zip(other).take_while(|(one, other)| one == other);
    shared.fold((0, 0), |(bytes, units), (own, _)| (bytes + own.len_utf8(), units + own.len_utf16() as u32))
}

#[cfg(test)]
mod tests {
    use qd_model::Snapshot;
    use qd_spec::form::{Context, Form, list, section, text};
    use serde_json::json;

    use super::*;

    #[test]
    fn every_short_text_is_rebuilt_from_every_other() {
        let letters = ["", "a", "é", "😀", "😁"];
        let longer = |texts: Vec<String>| texts.iter().flat_map(|own| letters.map(|it| own.clone() + it)).collect();
        let texts: Vec<String> = longer(longer(longer(vec![String::new()])));
        for (before, after) in texts.iter().flat_map(|before| texts.iter().map(move |after| (before, after))) {
            let TextUpdate { head, middle, tail } = TextUpdate::between(before, after);
            let units: Vec<_> = before.encode_utf16().collect();
            let ends = [&units[..head as usize], &units[units.len() - tail as usize..]];
            assert_eq!(ends.map(|end| String::from_utf16(end).unwrap()).join(&middle), *after);
        }
    }

    #[test]
    fn a_key_sends_only_its_letter_and_the_fields_that_hold_it() {
        let form = Form::new([section("Settings", [list("env", "Variables", [text("value", "Value")])])]);
        let view = |last: &str| {
            let document = json!({"env": [{"value": "first"}, {"value": last}]});
            form.view(&Context::new(&document, &Snapshot::default()), &[])
        };
        let mut after = view("waste");
        let sections = field_updates(&view("wast"), &mut after);
        assert_eq!(after, view("waste"));

        let items = &sections[0].as_ref().unwrap().children[0].as_ref().unwrap().children;
        let [None, Some(last)] = &items[..] else { panic!("{items:?}") };
        assert_eq!(last.children[0].as_ref().unwrap().value, TextUpdate { head: 4, middle: "e".into(), tail: 0 });
    }
}
