//! JSON that a document holds as a string, such as an annotation's, edited through fields like any other part.

use std::borrow::Cow;

use qd_manifest::{Edit, FieldPath};
use serde_json::Value;

/// The document with each of these strings replaced by the map or list that it spells.
pub fn unpack<'a>(document: &'a Value, places: &[FieldPath]) -> Cow<'a, Value> {
    let mut unpacked = Cow::Borrowed(document);
    for place in places {
        let spelled =
            place.get(document).and_then(Value::as_str).and_then(|text| serde_json::from_str::<Value>(text).ok());
        if let Some(value) = spelled.filter(|value| value.is_object() || value.is_array()) {
            Edit::set(place.clone(), value).apply_to(unpacked.to_mut()).expect("the place holds a string");
        }
    }
    unpacked
}

/// Edits of the unpacked document, as edits of the real one. JSON of several lines keeps its layout.
pub fn pack(edits: Vec<Edit>, document: &Value, places: &[FieldPath]) -> Result<Vec<Edit>, String> {
    let mut edited = unpack(document, places);
    let packed = edits.into_iter().map(|edit| {
        let Some(place) = places.iter().find(|place| edit.path().starts_with(place)) else { return Ok(edit) };
        edit.apply_to(edited.to_mut()).map_err(|error| error.to_string())?;
        Ok(match place.get(&edited) {
            Some(value) if !value.is_string() => {
                let laid_out = place.get(document).and_then(Value::as_str).filter(|text| text.contains('\n'));
                let kept = laid_out.and_then(|text| qd_manifest::update(text, 0, value).ok());
                let is_same = |text: &String| serde_json::from_str::<Value>(text).is_ok_and(|read| read == *value);
                Edit::set(place.clone(), kept.filter(is_same).unwrap_or_else(|| value.to_string()))
            }
            _ => edit,
        })
    });
    packed.collect()
}
