//! How kubectl interprets unquoted scalars: by YAML 1.1, with Go's number syntax.

use serde_json::Value;

/// The null, boolean or number that an unquoted scalar means. `None` if it is a string.
pub(crate) fn resolve(word: &str) -> Option<Value> {
    match word {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Some(false.into()),
        _ if word.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) => number(word),
        _ => None,
    }
}

/// True for YAML's infinity and not-a-number, which JSON cannot represent.
pub(crate) fn is_non_finite(word: &str) -> bool {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(word, ".nan" | ".NaN" | ".NAN")
}

fn number(word: &str) -> Option<Value> {
    // In a number that starts with a dot, underscores must be between digits. In any other, they are ignored.
    let is_digit = |at: usize| word.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    if word.starts_with('.') && word.match_indices('_').any(|(at, _)| !is_digit(at - 1) || !is_digit(at + 1)) {
        return None;
    }
    let word = word.replace('_', "");
    integer(&word).or_else(|| {
        let numeric = word.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        word.parse().ok().filter(|float: &f64| numeric && float.is_finite()).map(from_float)
    })
}

fn integer(word: &str) -> Option<Value> {
    // kubectl accepts a sign after the `0b` prefix, but after no other.
    if let Some(signed) = word.strip_prefix("0b") {
        return i64::from_str_radix(signed, 2).ok().map(Value::from);
    }
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    if word.starts_with('-') { 0_i64.checked_sub_unsigned(magnitude).map(Value::from) } else { Some(magnitude.into()) }
}

/// kubectl sends `1.0` as `1`.
fn from_float(float: f64) -> Value {
    if float.fract() == 0.0 && float.abs() < i64::MAX as f64 { (float as i64).into() } else { float.into() }
}

/// Turns whole floats into integers, as writing the value and reading it back would.
pub(crate) fn normalise(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => *value = number.as_f64().map_or(Value::Null, from_float),
        Value::Array(items) => items.iter_mut().for_each(normalise),
        Value::Object(fields) => fields.values_mut().for_each(normalise),
        _ => {}
    }
}

/// True if a string needs quotes because some YAML 1.1 or 1.2 parser would read it as another type.
pub(crate) fn is_ambiguous(text: &str) -> bool {
    const WORDS: [&str; 11] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null", "=", "<<"];
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let starts_with_digit = unsigned.starts_with(|c: char| c.is_ascii_digit());
    let made_of = |extra: &str| unsigned.chars().all(|c| c.is_ascii_digit() || extra.contains(c));
    let base_60 = unsigned.contains(':') && made_of(":_.") && unsigned.matches('.').count() < 2;
    let date = unsigned.find('-') == Some(4) && made_of("-:.+TtZ ");
    let huge = unsigned.starts_with("0x") || made_of("eE+-_");
    resolve(text).is_some()
        || is_non_finite(text)
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
        || starts_with_digit && (base_60 || date || huge)
}
