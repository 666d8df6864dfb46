//! What a custom kind's schema asks of a value besides its type.

use std::collections::HashSet;
use std::net::{Ipv4Addr, Ipv6Addr};

use qd_manifest::{FieldPath, Json};
use qd_model::Report;
use regex::Regex;
use serde_json::Value;

use super::fixes::{closest, either, quoted, suggest};
use crate::schema::Schema;
use crate::validate::ids::{CHOICE, CONSTRAINT};

pub(super) fn check(value: &Value, schema: Schema, path: &FieldPath, report: &mut Report) {
    if !is_listed(value, schema) {
        let choices: Vec<_> = schema.keyword("enum").list("").iter().map(|choice| choice.shown("")).collect();
        let choices: Vec<_> = choices.iter().map(String::as_str).collect();
        let message = format!("{} is not allowed. Use {}.", quoted(&value.shown("")), either(&choices));
        let finding = report.add(CHOICE, path.clone(), message);
        closest(value.text(""), schema.choices()).into_iter().for_each(|meant| suggest(finding, meant));
    }
    for error in errors(value, schema) {
        report.add(CONSTRAINT, path.clone(), format!("This must {error}."));
    }
    let keys = match schema.keyword("x-kubernetes-list-type").text("") {
        "map" => schema.merge_keys(),
        "set" => vec![""],
        _ => return,
    };
    let mut seen = HashSet::new();
    for (index, item) in value.list("").iter().enumerate() {
        let default = |key: &str| schema.item()?.field(key).map(|field| field.keyword("default"));
        let part = |key: &&str| if key.is_empty() { Some(item) } else { item.get(key).or(default(key)) }.cloned();
        if !seen.insert(keys.iter().map(part).collect::<Vec<_>>()) {
            let same = if keys == [""] { "value".to_owned() } else { format!("`{}`", keys.join("` and `")) };
            report.add(CONSTRAINT, path.index(index), format!("An earlier item has the same {same}."));
        }
    }
}

fn is_listed(value: &Value, schema: Schema) -> bool {
    schema.keyword("enum").as_array().is_none_or(|choices| choices.is_empty() || choices.contains(value))
}

/// The constraints that the value breaks, each worded to follow "This must".
fn errors(value: &Value, schema: Schema) -> Vec<String> {
    let mut errors = match value {
        Value::Number(number) => number_errors(number.as_f64().unwrap_or_default(), schema),
        Value::String(text) => {
            [size_errors(text.chars().count(), "Length", "character", schema), text_errors(text, schema)].concat()
        }
        Value::Array(items) => size_errors(items.len(), "Items", "item", schema),
        Value::Object(fields) => size_errors(fields.len(), "Properties", "field", schema),
        _ => Vec::new(),
    };
    let count = |keyword| {
        let options = schema.keyword(keyword).as_array().filter(|options| !options.is_empty())?;
        Some((options.iter().filter(|option| holds(value, schema.nested(option))).count(), options.len()))
    };
    let needs = |keyword| {
        let names: Vec<_> =
            schema.keyword(keyword).list("").iter().flat_map(|option| option.texts("required")).collect();
        if names.is_empty() { "the schema's alternatives".to_owned() } else { either(&names) }
    };
    if count("allOf").is_some_and(|(held, all)| held < all) {
        errors.push("meet all of the schema's conditions".to_owned());
    }
    if count("anyOf").is_some_and(|(held, _)| held == 0) {
        errors.push(format!("have at least one of {}", needs("anyOf")));
    }
    if count("oneOf").is_some_and(|(held, _)| held != 1) {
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
    let present = |name: &str| !value.is_object() || !value[name].is_null();
    typed
        && is_listed(value, condition)
        && errors(value, condition).is_empty()
        && condition.keyword("required").texts("").all(present)
        && condition.fields().all(|(name, field)| value[name].is_null() || holds(&value[name], field))
        && condition.item().is_none_or(|each| value.list("").iter().all(|item| holds(item, each)))
}

fn number_errors(number: f64, schema: Schema) -> Vec<String> {
    let bound = |keyword| schema.keyword(keyword).as_f64();
    let (above, below) = (schema.keyword("exclusiveMinimum").flag(""), schema.keyword("exclusiveMaximum").flag(""));
    let low = bound("minimum").filter(|least| number < *least || above && number == *least);
    let high = bound("maximum").filter(|most| number > *most || below && number == *most);
    let uneven = bound("multipleOf").filter(|step| (number / step - (number / step).round()).abs() > 1e-9);
    let errors = [
        low.map(|least| format!("be {} {least}", if above { "more than" } else { "at least" })),
        high.map(|most| format!("be {} {most}", if below { "less than" } else { "at most" })),
        uneven.map(|step| format!("be a multiple of {step}")),
    ];
    errors.into_iter().flatten().collect()
}

fn size_errors(size: usize, measure: &str, unit: &str, schema: Schema) -> Vec<String> {
    let bound = |side| schema.keyword(&format!("{side}{measure}")).as_u64();
    let amount = |side, bound| format!("have at {side} {bound} {unit}{}", if bound == 1 { "" } else { "s" });
    let low = bound("min").filter(|least| (size as u64) < *least).map(|least| amount("least", least));
    low.into_iter().chain(bound("max").filter(|most| size as u64 > *most).map(|most| amount("most", most))).collect()
}

fn text_errors(text: &str, schema: Schema) -> Vec<String> {
    let pattern = schema.keyword("pattern").as_str();
    let unmatched = pattern.filter(|pattern| Regex::new(pattern).is_ok_and(|pattern| !pattern.is_match(text)));
    let format = match schema.keyword("format").text("") {
        "ipv4" if text.parse::<Ipv4Addr>().is_err() => Some("be an IPv4 address"),
        "ipv6" if text.parse::<Ipv6Addr>().is_err() => Some("be an IPv6 address"),
        "date" if text.parse::<jiff::civil::Date>().is_err() => Some("be a date such as 2026-01-02"),
        _ => None,
    };
    unmatched
        .map(|pattern| format!("match the pattern `{pattern}`"))
        .into_iter()
        .chain(format.map(Into::into))
        .collect()
}
