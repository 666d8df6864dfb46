//! Checks that a built-in kind's model loses or changes none of the values that it reads of an object.
//!
//! These models cannot be serialised, so each value that one takes is looked for in its `Debug` text.

use std::cell::RefCell;
use std::fmt::Debug;

use qd_manifest::Json;
use qd_model::kubernetes::{Pod, VolumeSource};
use qd_model::{Model, Object, Time, catalog, from_json, from_value, from_value_strict};
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Error, Value};

/// Hands a document to a model, and notes each text, number and flag that the model takes, with its field's name.
#[derive(Clone, Copy)]
struct Recorder<'a> {
    field: &'a str,
    value: &'a Value,
    taken: &'a RefCell<Vec<(&'a str, &'a Value)>>,
}

impl<'a> Recorder<'a> {
    fn visit_fields<V: Visitor<'a>>(self, is_read: impl Fn(&str) -> bool, visitor: V) -> Result<V::Value, Error> {
        let fields = self.value.entries("").filter(|(field, value)| is_read(field) && !value.is_null());
        visitor.visit_map(MapDeserializer::new(fields.map(|(field, value)| (field, Self { field, value, ..self }))))
    }

    fn take(self) -> &'a Value {
        // A whole map or list is taken by a type that reads it again on its own, such as a pod template.
        if !self.value.is_object() && !self.value.is_array() {
            self.taken.borrow_mut().push((self.field, self.value));
        }
        self.value
    }
}

impl<'a> IntoDeserializer<'a, Error> for Recorder<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Recorder<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.take().deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.visit_fields(|field| fields.contains(&field), visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.visit_fields(|_| true, visitor)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(self.value.list("").iter().map(|value| Self { value, ..self })))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.take().deserialize_enum(name, variants, visitor)
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct tuple tuple_struct identifier
    }
}

/// Asserts that no field is misshapen, that text and value read alike, and that `T` holds each value that it took.
fn assert_kept<T: DeserializeOwned + Default + Debug>(value: &Value) {
    from_value_strict::<T>(value).unwrap_or_else(|why| panic!("{why}: {value}"));
    let model = format!("{:?}", from_json::<T>(&value.to_string()));
    assert_eq!(model, format!("{:?}", from_value::<T>(value)));
    let taken = RefCell::default();
    T::deserialize(Recorder { field: "", value, taken: &taken }).unwrap_or_else(|why| panic!("{why}: {value}"));
    for (field, stated) in taken.take() {
        let written = stated.as_str().map_or_else(|| stated.to_string(), |text| format!("{text:?}"));
        let seconds = from_value::<Time>(stated).0;
        let is_kept =
            model.contains(written.trim_matches('"')) || seconds.is_some_and(|it| model.contains(&it.to_string()));
        assert!(is_kept, "{field}: {stated} is lost in {model}");
    }
}

/// Checks one object, and the parts of it that its model reads leniently on their own.
pub(super) fn round_trip<M: Model + Debug>(object: &Object) {
    assert_kept::<M>(&object.value);
    assert_eq!(catalog::meta(&object.kind, &object.value), from_value::<M>(&object.value).meta());
    let Some(template) = object.pod_template_document() else { return };
    assert_kept::<Pod>(template);
    let sources = template.list("spec.volumes").iter().flat_map(|volume| volume.entries(""));
    sources.filter(|(_, source)| source.is_object()).for_each(|(_, source)| assert_kept::<VolumeSource>(source));
}
