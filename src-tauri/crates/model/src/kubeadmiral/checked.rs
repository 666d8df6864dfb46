//! A part of an object that the API server refuses as a whole if one field is misshapen.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Readable, from_value, from_value_strict};

/// The fields that could be read, and why the API server would refuse them. Only files and drafts can have an error.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Value", bound = "T: DeserializeOwned + Default")]
pub struct Checked<T> {
    pub value: T,
    pub error: Option<String>,
}

impl<T: DeserializeOwned + Default> From<Value> for Checked<T> {
    fn from(part: Value) -> Self {
        match from_value_strict(&part) {
            Ok(value) => Self { value, error: None },
            Err(error) => Self { value: from_value(&part), error: Some(error) },
        }
    }
}

#[cfg(test)]
impl<T: serde::Serialize> serde::Serialize for Checked<T> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.valid().expect("every field was read").serialize(out)
    }
}

impl<T> Checked<T> {
    /// The value, if every field could be read.
    pub fn valid(&self) -> Option<&T> {
        self.error.is_none().then_some(&self.value)
    }

    pub(super) fn into_result(self) -> Readable<T> {
        self.error.map_or(Ok(self.value), Err)
    }
}
