//! Readers for the fields that people write in more than one way.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::{Pairs, Scalar, Stated};

/// An empty text is an absent one.
pub(super) fn stated<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(field)?.filter(|text| !text.is_empty()))
}

/// As [`stated`], for a quantity, which may be written as a number.
pub(super) fn quantity<'de, D: Deserializer<'de>>(field: D) -> Result<Option<String>, D::Error> {
    Ok(Scalar::deserialize(field)?.stated().map(str::to_owned))
}

/// Labels, whose values may be written without quotes.
pub(super) fn labels<'de, D: Deserializer<'de>>(field: D) -> Result<BTreeMap<String, String>, D::Error> {
    Ok(Pairs::deserialize(field)?.iter().map(|(key, value)| (key.to_owned(), value.to_string())).collect())
}
