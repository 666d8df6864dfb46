//! Reading a typed model from JSON, where a misshapen field costs only itself.

mod by_name;

use std::collections::BTreeMap;

use qd_manifest::FieldPath;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use serde_path_to_error::Segment;

use self::by_name::ByName;

/// Each misshapen field costs one more pass. Past this many, the list around the next one is dropped whole, and past
/// twice as many, the top-level field.
const MOST_MISSHAPEN: usize = 64;

/// How deep an unreadable field is looked for. Each level reads the text again.
const SALVAGED_LEVELS: usize = 4;

/// A model, or why the object does not fit it.
pub type Readable<T> = Result<T, String>;

/// As [`from_value`], straight from text. Only an object with a null or misshapen field is ever built as a `Value`.
pub fn from_json<T: DeserializeOwned + Default>(json: &str) -> T {
    let mut text = serde_json::Deserializer::from_str(json);
    let whole = T::deserialize(ByName(&mut text)).ok().filter(|_| text.end().is_ok());
    whole.unwrap_or_else(|| without_misshapen(readable_parts(json)))
}

/// JSON as a value, less the fields that no `Value` can hold: a lone surrogate, `1e999`, or too deep a nesting.
pub(crate) fn readable_parts(json: &str) -> Value {
    fn read(json: &str, levels: usize) -> Value {
        serde_json::from_str(json).unwrap_or_else(|_| match serde_json::from_str::<BTreeMap<String, &RawValue>>(json) {
            Ok(fields) if levels > 0 => {
                fields.into_iter().map(|(key, raw)| (key, read(raw.get(), levels - 1))).collect()
            }
            _ => Value::Null,
        })
    }
    read(json, SALVAGED_LEVELS)
}

/// Reads a model. A field or list item that does not fit it counts as absent.
pub fn from_value<T: DeserializeOwned + Default>(value: &Value) -> T {
    T::deserialize(ByName(value)).unwrap_or_else(|_| without_misshapen(value.clone()))
}

/// Reads a model as Go servers do: a null field is an absent one, and a misshapen one fails the whole.
pub fn from_value_strict<T: DeserializeOwned + Default>(value: &Value) -> Readable<T> {
    if value.is_null() {
        return Ok(T::default());
    }
    T::deserialize(ByName(&without_nulls(value))).map_err(|error| error.to_string())
}

/// The path of the first field that does not fit the model, where a null field is an absent one.
pub fn misshapen_field<T: DeserializeOwned>(value: &Value) -> Option<String> {
    serde_path_to_error::deserialize::<_, T>(ByName(&without_nulls(value))).err().map(|error| error.path().to_string())
}

/// The first field that does not fit the model, and why.
pub(crate) fn first_misfit<T: DeserializeOwned>(value: &Value) -> Option<(FieldPath, String)> {
    let error = serde_path_to_error::deserialize::<_, T>(ByName(value)).err()?;
    let path = error.path().iter().fold(FieldPath::root(), |path, segment| match segment {
        Segment::Seq { index } => path.index(*index),
        Segment::Map { key } | Segment::Enum { variant: key } => path.key(key),
        Segment::Unknown => path,
    });
    Some((path, error.inner().to_string()))
}

fn without_misshapen<T: DeserializeOwned + Default>(mut value: Value) -> T {
    for pass in 0.. {
        let error = match serde_path_to_error::deserialize(ByName(&value)) {
            Ok(model) => return model,
            Err(error) => error,
        };
        let path: Vec<_> = error.path().iter().collect();
        let depth = match pass / MOST_MISSHAPEN {
            0 => None,
            1 => path.iter().rposition(|segment| matches!(segment, Segment::Seq { .. })).filter(|list| *list > 0),
            _ => Some(1),
        };
        if remove(&mut value, &path[..depth.unwrap_or(usize::MAX).min(path.len())]).is_none() {
            break;
        }
    }
    T::default()
}

/// Removes the deepest value along the path that exists.
fn remove(holder: &mut Value, path: &[&Segment]) -> Option<Value> {
    let (first, rest) = path.split_first()?;
    match (holder, first) {
        (Value::Object(fields), Segment::Map { key } | Segment::Enum { variant: key }) => {
            remove(fields.get_mut(key)?, rest).or_else(|| fields.shift_remove(key))
        }
        (Value::Array(items), Segment::Seq { index }) => {
            remove(items.get_mut(*index)?, rest).or_else(|| {
                // A list holds one type, so where a number does not fit, none of its numbers do.
                let item = items.remove(*index);
                items.retain(|other| !(item.is_number() && other.is_number()));
                Some(item)
            })
        }
        _ => None,
    }
}

pub(crate) fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Boat {
        name: String,
        masts: Option<i64>,
        crew: Vec<Boat>,
    }

    fn named(name: &str) -> Boat {
        Boat { name: name.to_owned(), ..Boat::default() }
    }

    #[test]
    fn a_misshapen_field_or_item_costs_only_itself() {
        let boat =
            json!({"masts": "two", "crew": [7, {"name": "a", "crew": null}, {"name": {}, "masts": 1}], "name": "b"});
        let expected = Boat { crew: vec![named("a"), Boat { masts: Some(1), ..named("") }], ..named("b") };
        assert_eq!(from_value::<Boat>(&boat), expected);
        assert_eq!(from_json::<Boat>(&boat.to_string()), expected);
        assert!(from_value_strict::<Boat>(&boat).is_err());
    }

    #[test]
    fn a_list_is_never_read_as_a_struct() {
        #[derive(Debug, Default, PartialEq, Deserialize)]
        #[serde(default)]
        struct Harbour {
            pilot: Boat,
            tug: Option<Box<Boat>>,
            berths: BTreeMap<String, Boat>,
            fleet: Fleet,
            name: String,
        }
        #[derive(Debug, Default, PartialEq, Deserialize)]
        struct Fleet(Vec<Boat>);

        for listed in [json!(["a", 2]), json!([])] {
            for (field, misshapen, path) in [
                ("pilot", listed.clone(), "pilot"),
                ("tug", listed.clone(), "tug"),
                ("berths", json!({"north": listed}), "berths.north"),
                ("fleet", json!([listed]), "fleet[0]"),
            ] {
                let harbour = json!({field: misshapen, "name": "b"});
                let expected = Harbour { name: "b".into(), ..Harbour::default() };
                assert_eq!(from_value::<Harbour>(&harbour), expected);
                assert_eq!(from_json::<Harbour>(&harbour.to_string()), expected);
                assert!(from_value_strict::<Harbour>(&harbour).is_err(), "{harbour}");
                assert_eq!(misshapen_field::<Harbour>(&harbour).as_deref(), Some(path));
            }
            assert_eq!(from_json::<Boat>(&listed.to_string()), Boat::default());
        }
    }

    #[test]
    fn a_field_that_no_value_can_hold_costs_only_itself() {
        for field in [r#""\ud800""#, "1e999", &("[".repeat(500) + &"]".repeat(500))] {
            assert_eq!(from_json::<Boat>(&format!(r#"{{"masts": {field}, "name": "b"}}"#)), named("b"));
        }
    }

    #[test]
    fn what_is_no_object_reads_as_an_empty_one() {
        for json in ["7", "null", "{", "\"boat\""] {
            assert_eq!(from_json::<Boat>(json), Boat::default(), "{json}");
        }
    }

    #[test]
    fn a_flood_of_misshapen_items_costs_their_list_and_no_other_field() {
        for item in [json!(7), json!({"name": 7})] {
            let boat = json!({"crew": [{"name": "a", "crew": vec![item; 1000]}], "name": "b"});
            let read = from_value::<Boat>(&boat);
            assert_eq!(read, Boat { crew: vec![named("a")], ..named("b") });
        }
    }
}
