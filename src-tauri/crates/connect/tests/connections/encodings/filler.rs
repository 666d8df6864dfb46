//! Makes objects from the server's own schema, so that a field which a model gains is already set in them.

use qd_manifest::Json;
use qd_model::timestamp;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Filling {
    /// Every field, each with a value of its own. Flags are true.
    Full,
    /// The same, but each flag is this bit of its position, which tells one flag from another.
    Flags(u32),
    /// Every struct, with only the values that it requires. Protobuf sends the others as zeros, and JSON does not.
    Hollow,
    /// Only what is required.
    Bare,
}

impl Filling {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Full, Self::Hollow, Self::Bare].into_iter().chain((0..6).map(Self::Flags))
    }
}

/// An object of a kind in the core group.
pub fn object(openapi: &Value, kind: &str, filling: Filling) -> Value {
    let schemas = &openapi["components"]["schemas"];
    let mut filler = Filler { schemas, filling, values: 0, flags: 0 };
    let mut object = filler.value("", &schemas[format!("io.k8s.api.core.v1.{kind}")], true).unwrap();
    (object["apiVersion"], object["kind"]) = (json!("v1"), json!(kind));
    object
}

struct Filler<'a> {
    schemas: &'a Value,
    filling: Filling,
    values: i64,
    flags: u32,
}

impl Filler<'_> {
    fn value(&mut self, field: &str, schema: &Value, required: bool) -> Option<Value> {
        let reference = schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str()).unwrap_or_default();
        let (schemas, name) = (self.schemas, reference.rsplit('/').next().unwrap());
        let schema = schemas.get(name).unwrap_or(schema);
        if self.filling == Filling::Bare && !required {
            return None;
        }
        if let Some(properties) = schema["properties"].as_object() {
            let fields = properties.iter().filter_map(|(field, inner)| {
                Some((field.clone(), self.value(field, inner, schema.list("required").contains(&json!(field)))?))
            });
            return Some(fields.collect());
        }
        if let Some(item) = schema.get("items") {
            return (0..2).map(|_| self.value(field, item, required)).collect();
        }
        if self.filling == Filling::Hollow && !required {
            return None;
        }
        self.values += 1;
        let number = self.values;
        Some(match (name.rsplit('.').next().unwrap(), schema.text("type")) {
            ("Quantity", _) => json!(format!("{number}m")),
            ("Time", _) => json!(timestamp(number)),
            ("MicroTime", _) => json!(timestamp(number).replace('Z', ".500000Z")),
            ("FieldsV1", _) => json!({"f:spec": {}}),
            ("IntOrString", _) | (_, "integer") => json!(if number % 2 == 0 { number } else { -number }),
            (_, "boolean") => {
                self.flags += 1;
                json!(if let Filling::Flags(bit) = self.filling { (self.flags >> bit) & 1 == 1 } else { true })
            }
            (_, "object") => {
                let entry = &schema["additionalProperties"];
                json!({"b": self.value("", entry, true), "a": self.value("", entry, true)})
            }
            _ if field == "operator" => json!(["In", "NotIn", "Exists"][number as usize % 3]),
            _ => json!(format!("é{number}")),
        })
    }
}
