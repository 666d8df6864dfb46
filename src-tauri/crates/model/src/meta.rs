//! What every object has, whatever its system.

use crate::{KindId, Labels};

/// The object that controls another, or that an event is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub kind: KindId,
    pub name: Box<str>,
    pub uid: Box<str>,
}

/// An object's name, labels, owner and age.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    pub name: Box<str>,
    /// Empty for a cluster-wide object.
    pub namespace: Box<str>,
    pub uid: Box<str>,
    pub labels: Labels,
    /// The controller, or else the first owner.
    pub owner: Option<Owner>,
    /// Seconds since 1970.
    pub created: Option<i64>,
    pub deleting: bool,
}
