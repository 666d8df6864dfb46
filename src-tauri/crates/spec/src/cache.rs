//! Values that are costly to make, made once and shared between threads.

use std::any::{Any, type_name};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// A full cache starts again empty, so that a long session cannot grow it without end.
const MAX_ENTRIES: usize = 100_000;

/// Values by the text that they are made from.
pub(crate) struct Cache<V>(RwLock<HashMap<String, Arc<OnceLock<V>>>>);

impl<V> Default for Cache<V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<V: Clone> Cache<V> {
    /// Only those who ask for the same key wait while a value is made.
    pub fn get(&self, key: &str, make: impl FnOnce() -> V) -> V {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key).cloned();
        let slot = known.unwrap_or_else(|| {
            let mut slots = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if slots.len() == MAX_ENTRIES {
                slots.clear();
            }
            slots.entry(key.to_owned()).or_default().clone()
        });
        slot.get_or_init(make).clone()
    }
}

/// What rules work out once for a whole input, such as an index, and not again for each document.
#[derive(Default)]
pub struct Memo(Cache<Arc<Cache<Arc<dyn Any + Send + Sync>>>>);

impl Memo {
    /// The value of this type and key, which `make` gives the first time.
    pub fn get<T: Any + Send + Sync>(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let value = self.0.get(type_name::<T>(), Arc::default).get(key, || Arc::new(make()));
        value.downcast().expect("each type has a cache of its own")
    }
}
