//! What every object has, whatever its system.

use std::sync::{Arc, LazyLock};

use crate::interner::Interner;
use crate::{KindId, Labels};

static OWNERS: LazyLock<Interner<Owner>> = LazyLock::new(Interner::default);

/// The object that controls another, or that an event is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    pub kind: KindId,
    pub name: Box<str>,
    pub uid: Box<str>,
}

impl Owner {
    /// One allocation for all that it owns.
    pub(crate) fn shared(self) -> Arc<Self> {
        OWNERS.share(self)
    }
}

/// An object's name, labels, owner and age.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    pub name: Box<str>,
    /// Empty for a cluster-wide object.
    pub namespace: Arc<str>,
    pub uid: Box<str>,
    pub labels: Labels,
    /// The controller, or else the first owner.
    pub owner: Option<Arc<Owner>>,
    /// Seconds since 1970.
    pub created: Option<i64>,
    pub deleting: bool,
}
