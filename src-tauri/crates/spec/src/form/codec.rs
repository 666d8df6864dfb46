//! How typed text becomes a stored value, and back.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use qd_manifest::Json;
use serde_json::{Number, Value};

#[derive(Clone, Copy)]
pub(super) struct Codec {
    /// `None` for a value that the field cannot show, and so must not overwrite.
    pub show: fn(&Value) -> Option<String>,
    pub parse: fn(&str) -> Result<Value, String>,
}

impl Default for Codec {
    fn default() -> Self {
        Self { show: scalar, parse: |text| Ok(text.into()) }
    }
}

pub(super) fn scalar(value: &Value) -> Option<String> {
    (!value.is_array() && !value.is_object()).then(|| value.shown(""))
}

pub(super) fn integer(text: &str) -> Result<Value, String> {
    let text = text.trim();
    let number = text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<u64>().map(Value::from));
    number.map_err(|_| "Enter a whole number.".to_owned())
}

pub(super) fn decimal(text: &str) -> Result<Value, String> {
    let fraction = || text.trim().parse().ok().and_then(Number::from_f64).map(Value::Number);
    integer(text).ok().or_else(fraction).ok_or_else(|| "Enter a number.".to_owned())
}

pub(super) fn boolean(text: &str) -> Result<Value, String> {
    text.parse::<bool>().map(Value::from).map_err(|_| "Choose true or false.".to_owned())
}

pub(super) fn show_octal(value: &Value) -> Option<String> {
    value.as_u64().map(|mode| format!("0{mode:o}")).or_else(|| scalar(value))
}

pub(super) fn octal(text: &str) -> Result<Value, String> {
    u32::from_str_radix(text.trim(), 8).map(Value::from).map_err(|_| "Enter octal digits, such as 0644.".to_owned())
}

pub(super) fn show_base64(value: &Value) -> Option<String> {
    String::from_utf8(STANDARD.decode(value.as_str()?.replace(['\r', '\n'], "")).ok()?).ok()
}

pub(super) fn base64(text: &str) -> Result<Value, String> {
    Ok(STANDARD.encode(text).into())
}

pub(super) fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("This is not JSON: {error}."))
}
