//! Single fields of a cluster spec, read as ports and party ids.

use std::ops::RangeInclusive;

use qd_manifest::FieldPath;
use qd_model::Scalar;
use serde_json::Value;

/// Kubernetes' default range.
pub(crate) const NODE_PORTS: RangeInclusive<u16> = 30000..=32767;
/// The charts print larger ids as `1e+06`.
pub(crate) const LARGEST_PARTY_ID: u32 = 999_999;

/// A field as it is written, which may be wrong or missing, and its path for findings and fixes.
#[derive(Clone, Debug, PartialEq)]
pub struct SpecField {
    pub path: FieldPath,
    pub value: Scalar,
}

impl SpecField {
    pub fn new(path: FieldPath, value: &Scalar) -> Self {
        Self { path, value: value.clone() }
    }

    /// The field at this path of a document.
    pub fn of(document: &Value, path: FieldPath) -> Self {
        Self { value: path.get(document).cloned().unwrap_or_default().into(), path }
    }

    pub fn is_stated(&self) -> bool {
        !self.value.is_empty()
    }

    pub fn text(&self) -> String {
        self.value.to_string()
    }

    /// The value if it is all digits, quoted or not. One that overflows reads as the largest number.
    pub fn whole_number(&self) -> Option<i64> {
        let is_number = self.is_stated() && self.value.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| self.value.parse().unwrap_or(i64::MAX))
    }

    pub fn port(&self) -> Option<u16> {
        u16::try_from(self.whole_number()?).ok().filter(|port| *port > 0)
    }

    pub fn node_port(&self) -> Option<u16> {
        self.port().filter(|port| NODE_PORTS.contains(port))
    }

    pub fn party_id(&self) -> Option<u32> {
        u32::try_from(self.whole_number()?).ok().filter(|id| *id > 0)
    }
}
