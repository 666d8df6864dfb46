//! The limit on the work that an object's rules may take. The interpreter has none, so compiled rules call in here.

use std::cell::Cell;
use std::time::{Duration, Instant};

use kube_cel::cel::objects::OptionalValue;
use kube_cel::cel::{ExecutionError, ResolveResult, Value};

/// One unit is one value or one byte that a rule makes. The server's limit on an object is of the same order.
const UNITS: usize = 10_000_000;
/// What each call and each round of a loop costs besides.
const STEP_UNITS: usize = 20;
/// Comparisons are not counted, so very many of very large values end here.
const TIME: Duration = Duration::from_secs(5);
/// The largest operand of a function whose work or result grows with the product of its operands.
const MAX_FACTOR: usize = 10_000;

thread_local! {
    /// The units left to the rule that this thread is evaluating, and its deadline.
    static LEFT: Cell<Option<(usize, Instant)>> = const { Cell::new(None) };
}

/// What is left for one object. `None` once it has run out.
pub(super) struct Budget(Option<(usize, Duration)>);

impl Default for Budget {
    fn default() -> Self {
        Self(Some((UNITS, TIME)))
    }
}

impl Budget {
    /// `None` if the budget ran out.
    pub fn spend_on<T>(&mut self, evaluate: impl FnOnce() -> T) -> Option<T> {
        let (units, time) = self.0?;
        LEFT.set(Some((units, Instant::now() + time)));
        let result = evaluate();
        self.0 =
            LEFT.take().and_then(|(units, deadline)| Some((units, deadline.checked_duration_since(Instant::now())?)));
        self.0.map(|_| result)
    }
}

/// Passes a value on, and takes its size from the budget.
pub(super) fn charge(value: Value) -> ResolveResult {
    let in_time = LEFT.get().filter(|(_, deadline)| Instant::now() < *deadline);
    let left = in_time.and_then(|(units, deadline)| Some((units.checked_sub(STEP_UNITS + size(&value))?, deadline)));
    LEFT.set(left);
    left.map(|_| value).ok_or(ExecutionError::NoSuchOverload)
}

/// Passes on an operand that is small enough to be multiplied by another. A number counts as a length.
pub(super) fn factor(value: Value) -> ResolveResult {
    let is_large = size(&value) > MAX_FACTOR || matches!(value, Value::Int(length) if length > MAX_FACTOR as i64);
    if is_large { Err(ExecutionError::NoSuchOverload) } else { Ok(value) }
}

fn size(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(items) => items.iter().map(size).sum(),
        Value::Map(fields) => fields.map.values().map(size).sum(),
        other => <&OptionalValue>::try_from(other).ok().and_then(OptionalValue::value).map_or(0, size),
    }
}
