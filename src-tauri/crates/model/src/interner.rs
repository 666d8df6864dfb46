//! One allocation for equal values, so that a thousand replicas cost little more than one.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) struct Interner<T: ?Sized>(Mutex<HashSet<Arc<T>>>);

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Eq + Hash + ?Sized> Interner<T> {
    pub(crate) fn share(&self, value: Arc<T>) -> Arc<T> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = known.get(&value) {
            return Arc::clone(shared);
        }
        // Sweeping only when the set would grow, and then leaving room, keeps the cost per call constant.
        if known.len() == known.capacity() {
            known.retain(|shared| Arc::strong_count(shared) > 1);
            let in_use = known.len();
            known.reserve(in_use);
        }
        known.insert(Arc::clone(&value));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_are_shared_and_unused_ones_dropped() {
        let interner = Interner::default();
        let kept = interner.share(Arc::new(0));
        (1..10_000).for_each(|number| drop(interner.share(Arc::new(number))));
        assert!(Arc::ptr_eq(&kept, &interner.share(Arc::new(0))));
        assert!(interner.0.lock().unwrap().len() < 10);
    }
}
