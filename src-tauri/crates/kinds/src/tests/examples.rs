//! Checks a model against an example or a recorded reply.

use qd_model::{from_json, from_value_strict};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Asserts that no field of the example is misshapen, and that the model gives back every field that it states.
pub(crate) fn assert_round_trip<M: DeserializeOwned + Serialize + Default>(example: &Value, name: &str) {
    let model = json!(from_value_strict::<M>(example).unwrap_or_else(|why| panic!("{name}: {why}")));
    assert_eq!(json!(from_json::<M>(&example.to_string())), model, "{name}");
    assert_eq!(stated(&model), stated(example), "{name}");
}

/// The value without the fields that are null, zero or empty, which a model does not tell from absent ones.
fn stated(value: &Value) -> Value {
    let is_empty = |value: &Value| [json!(null), json!(""), json!(0), json!([]), json!({})].contains(value);
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (key, stated(value))).filter(|(_, value)| !is_empty(value)).collect()
        }
        Value::Array(items) => items.iter().map(stated).collect(),
        // A model may read a whole number as a float.
        Value::Number(number) if number.is_f64() => number.to_string().trim_end_matches(".0").parse().unwrap(),
        scalar => scalar.clone(),
    }
}
