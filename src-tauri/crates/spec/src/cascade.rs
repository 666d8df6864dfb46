//! What a cluster deletes along with an object, besides the objects that name it as their owner.

use qd_model::KindId;

/// Whether the claim with this namespace and name is meant.
type ClaimFilter = Box<dyn Fn(&str, &str) -> bool>;

/// A kind's answer to [`Kind::cascade`](crate::Kind::cascade).
pub enum Cascade {
    Nothing,
    /// Everything in the namespace that the object is.
    NamespaceContents,
    /// Every object of the kind that the object defines. `None` if the definition names no kind.
    DefinedObjects(Option<KindId>),
    /// The pods on the node that the object is.
    PodsOnNode,
    /// Volume claims that count as its own, whether or not they name it yet. Orphaning keeps them.
    Claims {
        includes: ClaimFilter,
        /// A sentence for Review on why they are deleted.
        reason: &'static str,
    },
    /// The volume of the claim that the object is, if that volume's reclaim policy is `Delete`.
    BoundVolume,
}
