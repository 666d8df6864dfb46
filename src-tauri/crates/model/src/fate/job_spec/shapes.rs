//! Shapes that both formats use, and reading a part of a job.

use std::fmt;
use std::marker::PhantomData;

use qd_manifest::FieldPath;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::job::Misshapen;
use crate::decode::{first_misfit, without_nulls};
use crate::from_value;

/// The part of a document at `path`, and the first of its fields that does not fit.
pub(super) fn read_part<T: DeserializeOwned + Default>(document: &Value, path: &FieldPath) -> (T, Option<Misshapen>) {
    let Some(part) = path.get(document).filter(|part| !part.is_null()).map(without_nulls) else {
        return (T::default(), None);
    };
    let misshapen = first_misfit::<T>(&part).map(|(inside, cause)| Misshapen::new(path.join(&inside), &cause));
    (from_value(&part), misshapen)
}

/// A struct, or a list of them. An untagged enum would not say which field inside it is misshapen.
pub(super) enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl<T> OneOrMany<T> {
    /// Each item with its place, given that of the whole.
    pub fn placed(&self, path: FieldPath) -> Vec<(FieldPath, &T)> {
        match self {
            Self::One(item) => vec![(path, item)],
            Self::Many(items) => items.iter().enumerate().map(|(index, item)| (path.index(index), item)).collect(),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrManyVisitor(PhantomData))
    }
}

struct OneOrManyVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrManyVisitor<T> {
    type Value = OneOrMany<T>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(OneOrMany::One)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(OneOrMany::Many(items))
    }
}
