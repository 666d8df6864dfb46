//! What a custom kind's schema asks of a value besides its type.

use qd_manifest::Json;
use qd_model::Report;
use serde_json::{Number, Value};
use std::collections::HashSet;

use super::fixes::{closest, either, quoted, suggest};
use super::ids::{CHOICE, CONSTRAINT, NOT_EVALUATED, REQUIRED};
use super::walk::{Node, Step, identity, identity_keys, path_of};
use super::{formats, pattern, update};
use crate::schema::Schema;

/// Checks one value, which has its defaults. Those inside it are not visited.
pub(super) fn check(value: &Value, schema: Schema, path: &[Step], report: &mut Report) {
    for name in missing(value, schema) {
        report.add(REQUIRED, path_of(path).key(name), format!("`{name}` is required."));
    }
    if !is_listed(value, schema) {
        let choices: Vec<_> = schema.keyword("enum").list("").iter().map(|choice| choice.shown("")).collect();
        let choices: Vec<_> = choices.iter().map(String::as_str).collect();
        let message = format!("{} is not allowed. Use {}.", quoted(&value.shown("")), either(&choices));
        let finding = report.add(CHOICE, path_of(path), message);
        closest(value.text(""), schema.choices()).into_iter().for_each(|meant| suggest(finding, meant));
    }
    for error in errors(value, schema) {
        report.add(CONSTRAINT, path_of(path), format!("This must {error}."));
    }
    if let Some(source) = schema.keyword("pattern").as_str().filter(|it| pattern::compiled(it).is_none()) {
        report.add(
            NOT_EVALUATED,
            path_of(path),
            format!("Unchecked: the pattern {} cannot be read here.", quoted(source)),
        );
    }
    // Every condition of `allOf` must hold, so each can say what is wrong and where.
    for condition in conditions(schema, "allOf").filter(|_| !value.is_null()) {
        Node::root(value, None, condition)
            .visit(&mut |node, below| check(node.value, node.schema, &[path, below].concat(), report));
    }
}

/// Reports the items of a set or a keyed list that repeat an earlier one.
pub(super) fn repeats(Node { value, schema, .. }: Node, path: &[Step], are_tolerated: bool, report: &mut Report) {
    let Some((items, keys)) = value.as_array().and_then(|items| Some((items, identity_keys(schema)?))) else { return };
    let mut seen = HashSet::new();
    for (index, _) in items.iter().enumerate().filter(|(_, item)| !seen.insert(identity(item, &keys))) {
        let same = if keys.is_empty() { "value".to_owned() } else { format!("`{}`", keys.join("` and `")) };
        let finding =
            report.add(CONSTRAINT, path_of(path).index(index), format!("An earlier item has the same {same}."));
        if are_tolerated {
            update::tolerate(finding);
        }
    }
}

fn missing<'a>(value: &Value, schema: Schema<'a>) -> impl Iterator<Item = &'a str> {
    let required = value.as_object().map(|fields| (fields, schema.keyword("required")));
    required.into_iter().flat_map(|(fields, names)| names.texts("").filter(move |name| !fields.contains_key(*name)))
}

/// The entries of `allOf`, `anyOf` or `oneOf`, but for references: those are to a whole type, which is checked as one.
fn conditions<'a>(schema: Schema<'a>, keyword: &str) -> impl Iterator<Item = Schema<'a>> + use<'a> {
    let stated = schema.keyword(keyword).list("").iter().filter(|condition| !condition.has("$ref"));
    stated.map(move |condition| schema.nested(condition))
}

fn is_listed(value: &Value, schema: Schema) -> bool {
    let choices = schema.keyword("enum").list("");
    // The server finds no null among the choices, even where one is listed.
    choices.is_empty() || !value.is_null() && choices.contains(value)
}

/// The constraints that the value breaks, each worded to follow "This must".
fn errors(value: &Value, schema: Schema) -> Vec<String> {
    let mut errors = match value {
        Value::Number(number) => number_errors(number, schema),
        Value::String(text) => [
            size_errors(text.chars().count(), ["minLength", "maxLength"], "character", schema),
            text_errors(text, schema),
        ]
        .concat(),
        Value::Array(items) => size_errors(items.len(), ["minItems", "maxItems"], "item", schema),
        Value::Object(fields) => size_errors(fields.len(), ["minProperties", "maxProperties"], "field", schema),
        Value::Bool(_) => Vec::new(),
        Value::Null => return Vec::new(),
    };
    let count = |keyword| {
        conditions(schema, keyword).map(|option| usize::from(holds(value, option))).reduce(|sum, held| sum + held)
    };
    let needs = |keyword| {
        let options = || conditions(schema, keyword);
        let names: Vec<_> = options().flat_map(|option| option.keyword("required").texts("")).collect();
        let formats: Vec<_> = options().filter_map(|option| option.keyword("format").as_str()).collect();
        match (&names[..], &formats[..]) {
            ([], []) => "the forms that the schema allows".to_owned(),
            ([], _) => format!("the formats {}", either(&formats)),
            _ => either(&names),
        }
    };
    if count("anyOf") == Some(0) {
        errors.push(format!("have at least one of {}", needs("anyOf")));
    }
    if count("oneOf").is_some_and(|held| held != 1) {
        errors.push(format!("have exactly one of {}", needs("oneOf")));
    }
    if schema.keyword("not").is_object() && holds(value, schema.nested(schema.keyword("not"))) {
        errors.push("not take a form that the schema excludes".to_owned());
    }
    errors
}

/// Whether a value meets a condition such as an entry of `oneOf`, which can only constrain.
fn holds(value: &Value, condition: Schema) -> bool {
    // A reference is to a whole type, which is checked where it is used.
    if !condition.keyword("$ref").is_null() {
        return true;
    }
    let typed = match condition.keyword("type").text("") {
        "integer" => value.is_i64(),
        "string" => value.is_string(),
        _ => true,
    };
    typed
        && is_listed(value, condition)
        && missing(value, condition).next().is_none()
        && errors(value, condition).is_empty()
        && (value.is_null() || conditions(condition, "allOf").all(|each| holds(value, each)))
        && value.entries("").all(|(name, value)| condition.field(name).is_none_or(|field| holds(value, field)))
        && condition.item().is_none_or(|each| value.list("").iter().all(|item| holds(item, each)))
}

fn number_errors(number: &Number, schema: Schema) -> Vec<String> {
    let (whole, number) = (number.as_i64(), number.as_f64().unwrap_or_default());
    // The server drops the fraction of a bound when it compares a whole number with it.
    let bound =
        |keyword| schema.keyword(keyword).as_f64().map(|bound| if whole.is_some() { bound.trunc() } else { bound });
    let (above, below) = (schema.keyword("exclusiveMinimum").flag(""), schema.keyword("exclusiveMaximum").flag(""));
    let low = bound("minimum").filter(|least| number < *least || above && number == *least);
    let high = bound("maximum").filter(|most| number > *most || below && number == *most);
    let uneven = bound("multipleOf").filter(|step| match whole {
        Some(whole) => whole.checked_rem(*step as i64) != Some(0),
        None => (number / step - (number / step).round()).abs() > 1e-9,
    });
    let errors = [
        low.map(|least| format!("be {} {least}", if above { "more than" } else { "at least" })),
        high.map(|most| format!("be {} {most}", if below { "less than" } else { "at most" })),
        uneven.map(|step| match step < 1.0 && whole.is_some() {
            true => "have a fraction: the server takes no whole number where `multipleOf` is below 1".to_owned(),
            false => format!("be a multiple of {step}"),
        }),
    ];
    errors.into_iter().flatten().collect()
}

fn size_errors(size: usize, [min, max]: [&str; 2], unit: &str, schema: Schema) -> Vec<String> {
    let bound = |keyword| schema.keyword(keyword).as_u64();
    let amount = |side, bound| format!("have at {side} {bound} {unit}{}", if bound == 1 { "" } else { "s" });
    let low = bound(min).filter(|least| (size as u64) < *least).map(|least| amount("least", least));
    low.into_iter().chain(bound(max).filter(|most| size as u64 > *most).map(|most| amount("most", most))).collect()
}

fn text_errors(text: &str, schema: Schema) -> Vec<String> {
    let source = schema.keyword("pattern").as_str();
    let unmatched = source.filter(|source| pattern::compiled(source).is_some_and(|pattern| !pattern.is_match(text)));
    let format = schema.keyword("format").as_str().and_then(|format| formats::broken(format, text));
    let errors = [unmatched.map(|source| format!("match the pattern `{source}`")), format.map(|it| format!("be {it}"))];
    errors.into_iter().flatten().collect()
}
