//! One allocation for equal values, so that a thousand replicas cost little more than one.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use rustc_hash::FxBuildHasher;

/// The values in use, by their hashes. It does not keep them alive. Of two with one hash, only the later is shared.
pub(crate) struct Interner<T: ?Sized>(Mutex<HashMap<u64, Weak<T>>>);

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Eq + Hash + ?Sized> Interner<T> {
    pub(crate) fn share(&self, value: impl Borrow<T> + Into<Arc<T>>) -> Arc<T> {
        let borrowed: &T = value.borrow();
        let hash = FxBuildHasher.hash_one(borrowed);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = known.get(&hash).and_then(Weak::upgrade).filter(|shared| **shared == *borrowed) {
            return shared;
        }
        // Sweeping only when the map would grow, and then leaving room, keeps the cost per call constant.
        if known.len() == known.capacity() {
            known.retain(|_, shared| shared.strong_count() > 0);
            let in_use = known.len();
            known.shrink_to(2 * in_use);
            known.reserve(in_use);
        }
        let shared = value.into();
        known.insert(hash, Arc::downgrade(&shared));
        shared
    }
}

/// A text that many objects have, such as a namespace, a node's name or a status.
pub(crate) fn shared_text(text: &str) -> Arc<str> {
    static TEXTS: LazyLock<Interner<str>> = LazyLock::new(Interner::default);
    TEXTS.share(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_are_shared_and_unused_ones_dropped() {
        let interner = Interner::<i32>::default();
        let kept = interner.share(0);
        (1..10_000).for_each(|number| drop(interner.share(number)));
        assert!(Arc::ptr_eq(&kept, &interner.share(0)));
        assert!(interner.0.lock().unwrap().len() < 10);
        assert_eq!(Arc::strong_count(&kept), 1);
    }

    #[test]
    fn values_with_one_hash_stay_apart() {
        #[derive(Debug, PartialEq, Eq)]
        struct Colliding(u8);
        impl Hash for Colliding {
            fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
        }
        let interner = Interner::<Colliding>::default();
        assert_eq!([1, 2].map(|number| interner.share(Colliding(number))), [1, 2].map(Colliding).map(Arc::new));
    }
}
