//! The functions that rules can call: the library's, those that it lacks or has otherwise, and those of rewritten rules.

use std::sync::{Arc, LazyLock};

use kube_cel::KubeCelExt;
use kube_cel::cel::extractors::This;
use kube_cel::cel::objects::OptionalValue;
use kube_cel::cel::{self, Context, ExecutionError, FunctionContext, ResolveResult, Value};

use qd_model::Quantity;

use super::{budget, url, values};
use crate::validate::fixes::quoted;
use crate::validate::{duration, pattern};

// No rule can write a name that starts with `@`.
pub(super) const ABSORB: &str = "@absorb";
pub(super) const CHARGE: &str = "@charge";
pub(super) const EQUAL: &str = "@equal";
pub(super) const FACTOR: &str = "@factor";
pub(super) const IS_INTEGER: &str = "@isInteger";
pub(super) const ITEMS: &str = "@items";
pub(super) const RAISE: &str = "@raise";
/// The variable that lists the fields whose order means nothing.
pub(super) const UNORDERED: &str = "@unordered";

const TYPES: [&str; 9] = ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "uint"];
/// The functions that fail only on a value that the server's fail on too.
const CONVERSIONS: [&str; 12] = [
    "asInteger",
    "charAt",
    "cidr",
    "containsCIDR",
    "containsIP",
    "duration",
    "ip",
    "quantity",
    "semver",
    "substring",
    "timestamp",
    "url",
];

/// The scope around every rule.
pub(super) static LIBRARY: LazyLock<Context<'static>> = LazyLock::new(|| {
    let mut library = Context::default().with_all();
    library.add_function(ABSORB, absorb);
    library.add_function(CHARGE, budget::charge);
    library.add_function(EQUAL, equal);
    library.add_function(FACTOR, budget::factor);
    library.add_function(IS_INTEGER, is_integer);
    library.add_function(ITEMS, items);
    library.add_function(RAISE, raise);
    library.add_function("duration", to_duration);
    library.add_function("dyn", |value: Value| -> ResolveResult { Ok(value) });
    library.add_function("find", find);
    library.add_function("matches", matches);
    library.add_function("size", size);
    library.add_function("type", type_of);
    url::register(&mut library);
    TYPES.into_iter().for_each(|name| library.add_variable_from_value(name, format!("@{name}")));
    library
});

/// Why a rule failed, if the server's evaluation would fail too. Any other error may be a gap in the library.
pub(super) fn refusal(error: &ExecutionError) -> Option<String> {
    Some(match error {
        ExecutionError::NoSuchKey(key) => format!("there is no {}", quoted(key)),
        ExecutionError::IndexOutOfBounds(_) => "a list is too short".to_owned(),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => "it divides by zero".to_owned(),
        ExecutionError::Overflow(..) => "a number overflows".to_owned(),
        ExecutionError::FunctionError { function, message } => match &**function {
            RAISE => message.clone(),
            "max" | "min" if message.contains("empty") => "a list is empty".to_owned(),
            "value" => "an optional value is absent".to_owned(),
            "double" | "int" | "uint" if message.contains("parse") => "a text is not a number".to_owned(),
            name if CONVERSIONS.contains(&name) => format!("`{name}` cannot take the value"),
            _ => return None,
        },
        _ => return None,
    })
}

/// One round of `all` or `exists`, given the result so far and the round. An error is kept as the result: a refusal as
/// its text, and any other as null.
fn absorb(call: &FunctionContext) -> ResolveResult {
    let so_far = call.ptx.resolve(&call.args[0])?;
    Ok(match (call.ptx.resolve(&call.args[1]), so_far) {
        (Ok(decided), _) => decided,
        (Err(error), Value::Bool(_)) => refusal(&error).map_or(Value::Null, Value::from),
        (Err(_), earlier_error) => earlier_error,
    })
}

/// The result of `all` or `exists`, or the error that [`absorb`] kept.
fn raise(result: Value) -> ResolveResult {
    match result {
        Value::Bool(_) => Ok(result),
        Value::String(why) => Err(ExecutionError::function_error(RAISE, why)),
        _ => Err(ExecutionError::NoSuchOverload),
    }
}

fn equal(left: Value, right: Value, is_unordered: bool) -> ResolveResult {
    if left == right || !is_unordered {
        return Ok((left == right).into());
    }
    let (Value::List(left), Value::List(right)) = (budget::factor(left)?, right) else { return Ok(false.into()) };
    Ok((left.len() == right.len() && left.iter().all(|item| right.contains(item))).into())
}

/// An optional value as a list of one item or none.
fn items(optional: Value) -> ResolveResult {
    Ok(Vec::from_iter(<&OptionalValue>::try_from(&optional)?.value().cloned()).into())
}

/// The library's ignores whatever follows the last unit that it knows.
fn to_duration(value: Value) -> ResolveResult {
    match value {
        Value::String(text) => duration::strict(&text)
            .and_then(values::duration)
            .ok_or_else(|| ExecutionError::function_error("duration", "not a duration")),
        Value::Duration(_) => Ok(value),
        _ => Err(ExecutionError::NoSuchOverload),
    }
}

/// The library's compiles the pattern at every call, and not as Go does.
fn matches(This(text): This<Arc<String>>, source: Arc<String>) -> ResolveResult {
    Ok(pattern::compiled(&source).ok_or(ExecutionError::NoSuchOverload)?.is_match(&text).into())
}

fn find(This(text): This<Arc<String>>, source: Arc<String>) -> ResolveResult {
    let pattern = pattern::compiled(&source).ok_or(ExecutionError::NoSuchOverload)?;
    Ok(pattern.find(&text).map_or("", |found| found.as_str()).into())
}

/// `quantity(text).isInteger()`. The server goes by how the amount is written: `1.5Gi` and `1000m` are not integers.
fn is_integer(text: Arc<String>) -> ResolveResult {
    text.parse::<Quantity>().map_err(|cause| ExecutionError::function_error("quantity", cause))?;
    let unsigned = text.trim_start_matches(['+', '-']);
    let (number, unit) = unsigned.split_at(unsigned.find(char::is_alphabetic).unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let (digits, decimals) = (whole.trim_start_matches('0').len().max(1) as i64, fraction.len() as i64);
    let power = |units: &[&str]| units.iter().position(|own| *own == unit).map(|position| position as i64 * 3);
    if let Some(zeros) = power(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        return Ok((decimals == 0 && digits + zeros < 12).into());
    }
    let exponent = power(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|power| power - 9);
    let exponent = exponent.or_else(|| unit.get(1..)?.parse().ok()).ok_or(ExecutionError::NoSuchOverload)?;
    let fits = number.parse::<f64>().is_ok_and(|number| number * 10f64.powf(exponent as f64) < i64::MAX as f64);
    Ok((exponent >= decimals && digits + decimals <= 18 && fits).into())
}

/// The library's counts a text's bytes.
fn size(call: &FunctionContext, This(value): This<Value>) -> Result<i64, ExecutionError> {
    match value {
        Value::String(text) => Ok(text.chars().count() as i64),
        other => cel::functions::size(call, This(other)),
    }
}

/// The library has no values for types, so each is a text that the variable of its name holds too.
fn type_of(value: Value) -> ResolveResult {
    let name = match value {
        Value::Bool(_) => "bool",
        Value::Bytes(_) => "bytes",
        Value::Float(_) => "double",
        Value::Int(_) => "int",
        Value::List(_) => "list",
        Value::Null => "null_type",
        Value::String(_) => "string",
        Value::UInt(_) => "uint",
        // An object and a map are the same here, and differ on the server.
        _ => return Err(ExecutionError::NoSuchOverload),
    };
    Ok(format!("@{name}").into())
}
