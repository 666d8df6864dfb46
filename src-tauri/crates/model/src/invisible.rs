//! Text from a cluster or a file, made safe to read: nothing in it hides, reorders its neighbours or drives a terminal.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// One character that draws nothing or changes the direction of text. The window reads these patterns too, so they keep
/// to the syntax that JavaScript shares.
pub const INVISIBLE: &str = r"[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u{FFF9}-\u{FFFB}]";

/// Where such characters hide nothing: line breaks, tabs, and the joiners and selectors that make up one emoji.
pub const HARMLESS: &str = concat!(
    r"\r?\n|\t|\p{Extended_Pictographic}[\u{FE0E}\u{FE0F}\p{Emoji_Modifier}]?",
    r"(?:\u{200D}\p{Extended_Pictographic}[\u{FE0E}\u{FE0F}\p{Emoji_Modifier}]?)*",
);

/// The text with a mark such as `‹U+202E›` in place of each invisible character.
pub fn marked(text: &str) -> Cow<'_, str> {
    replaced(text, |character| format!("‹U+{:04X}›", u32::from(character)))
}

/// JSON text with each invisible character written as an escape, which leaves its values as they were.
pub fn escaped_in_json(json: &str) -> Cow<'_, str> {
    replaced(json, |character| {
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

fn replaced(text: &str, stand_in: impl Fn(char) -> String) -> Cow<'_, str> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("({HARMLESS})|{INVISIBLE}")).expect("the pattern is valid"));
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.into();
    }
    PATTERN.replace_all(text, |found: &Captures| match found.get(1) {
        Some(harmless) => harmless.as_str().to_owned(),
        None => found[0].chars().map(&stand_in).collect(),
    })
}

/// A log without its colour codes and other escape sequences (ECMA-48), which mean something only to a terminal.
pub fn without_escapes(log: &str) -> Cow<'_, str> {
    static SEQUENCE: LazyLock<Regex> = LazyLock::new(|| {
        let (control, string) =
            (r"(?:\x1b\[|\x9b)[0-?]*[ -/]*(?:[@-~]|$)", r"\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)");
        Regex::new(&format!(r"{control}|{string}|\x1b[ -/]*[0-~]")).expect("the pattern is valid")
    });
    if log.contains(['\x1b', '\u{9b}']) { SEQUENCE.replace_all(log, "") } else { log.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_hides_or_reorders_gets_a_mark() {
        let cases = [
            ("gpj.\u{202e}exe", "gpj.‹U+202E›exe"),
            ("ad\u{200b}min\u{200d}", "ad‹U+200B›min‹U+200D›"),
            ("\u{2066}a\u{2069}\u{61c}\u{feff}\u{ad}", "‹U+2066›a‹U+2069›‹U+061C›‹U+FEFF›‹U+00AD›"),
            ("\u{3164}\u{e0041}\u{2028}", "‹U+3164›‹U+E0041›‹U+2028›"),
            ("done\rfailed\0\x1b\u{85}", "done‹U+000D›failed‹U+0000›‹U+001B›‹U+0085›"),
            ("⚠\u{fe0f}\u{fe0f}", "⚠\u{fe0f}‹U+FE0F›"),
        ];
        for (text, expected) in cases {
            assert_eq!(marked(text), expected);
        }
    }

    #[test]
    fn scripts_emoji_and_line_breaks_stay() {
        for text in ["a\tb\r\nc\n", "שלום مرحبا 港 e\u{301}", "⚠\u{fe0f} 👩🏽\u{200d}🚀"] {
            assert_eq!(marked(text), text);
        }
    }

    #[test]
    fn escaped_json_has_the_same_value() {
        let value = serde_json::json!(["a\u{202e}\u{e0041}\u{9b}\\\u{200b}"]);
        let text = escaped_in_json(&format!("{value:#}")).into_owned();
        assert!(text.is_ascii());
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }

    #[test]
    fn escape_sequences_are_dropped_and_markup_is_kept() {
        let log = "\x1b[1;38;5;9mred\x1b(B\x1b[m\t<b>\x1b]0;title\x07\x1b]8;;x\x1b\\link\x1b7\u{9b}2K!\x1b[3";
        assert_eq!(without_escapes(log), "red\t<b>link!");
    }
}
