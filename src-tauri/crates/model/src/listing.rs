//! One kind's list in a snapshot, with what decides whether it is whole.

use std::sync::Arc;

use crate::{Availability, Entries};

/// Which objects of a kind are meant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Subset {
    #[default]
    All,
    Namespace(Box<str>),
    /// The pods that are bound to this node.
    Node(Box<str>),
    /// Those with certain labels or fields.
    Selection,
    Nothing,
}

/// The answer to one query, as far as it has come.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub entries: Entries,
    pub availability: Availability,
    /// What the query selects.
    pub asked: Subset,
    /// The namespaces that were read, where the user may not read them all.
    pub namespaces: Arc<[String]>,
}

impl Listing {
    /// Why some of the `wanted` objects may be missing.
    pub(crate) fn gap(&self, wanted: &Subset) -> Option<Availability> {
        use Availability::{Absent, Complete, Failed, Forbidden, Loading, Partial, Stale};
        let was_read = matches!(wanted, Subset::Namespace(name) if self.namespaces.iter().any(|own| **own == **name));
        match self.availability {
            Absent if self.asked != Subset::Nothing => None,
            Absent | Loading | Forbidden | Failed => Some(self.availability),
            _ if self.asked != Subset::All && self.asked != *wanted => Some(Absent),
            Partial if !was_read => Some(Partial),
            Stale if !was_read && !self.namespaces.is_empty() => Some(Partial),
            Stale => Some(Stale),
            Complete | Partial => None,
        }
    }
}
