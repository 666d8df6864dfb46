//! A document's values as rules see them, typed by their schemas.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kube_cel::cel::{self, functions};
use qd_manifest::Json;
use serde_json::Value;

use crate::schema::{Schema, Type};
use crate::validate::duration;

/// The value that `self` or `oldSelf` stands for.
pub(super) fn of(value: &Value, schema: Option<Schema>) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) if schema.is_none_or(|schema| schema.kind() != Type::Number) => whole.into(),
            _ => number.as_f64().unwrap_or_default().into(),
        },
        Value::String(text) => schema
            .and_then(|schema| formatted(text, schema.keyword("format").text("")))
            .unwrap_or_else(|| text.clone().into()),
        Value::Array(items) => {
            let each = schema.and_then(Schema::item);
            items.iter().map(|item| of(item, each)).collect::<Vec<_>>().into()
        }
        Value::Object(fields) => {
            // A named field that is null counts as absent.
            let is_map = schema.and_then(Schema::values).is_some();
            let present = fields.iter().filter(|(_, value)| is_map || !value.is_null());
            let typed =
                present.map(|(key, value)| (key.clone(), of(value, schema.and_then(|schema| schema.field(key)))));
            typed.collect::<HashMap<_, _>>().into()
        }
    }
}

fn formatted(text: &str, format: &str) -> Option<cel::Value> {
    match format {
        "byte" => STANDARD.decode(text).ok().map(|bytes| cel::Value::Bytes(Arc::new(bytes))),
        "date" => functions::timestamp(Arc::new(format!("{text}T00:00:00Z"))).ok(),
        "date-time" => functions::timestamp(Arc::new(text.to_owned())).ok(),
        "duration" => duration(duration::lenient(text)?),
        _ => None,
    }
}

/// A length of time in nanoseconds. The library makes one only from text, which it reads as floating-point numbers.
pub(super) fn duration(nanoseconds: i64) -> Option<cel::Value> {
    let (sign, length) = (if nanoseconds < 0 { "-" } else { "" }, nanoseconds.unsigned_abs());
    functions::duration(Arc::new(format!("{sign}{}s{}ns", length / 1_000_000_000, length % 1_000_000_000))).ok()
}
