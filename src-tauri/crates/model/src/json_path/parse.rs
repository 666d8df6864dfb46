//! From the text of a path to its steps, by the grammar of client-go's `jsonpath` package.

use serde_json::Value;

use super::step::Step;

const OPERATOR: [char; 4] = ['!', '<', '>', '='];

/// `None` for a path that the API server cannot read. Brackets end at their first closer, so nesting is shallow.
pub(super) fn path(mut text: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    // The server wraps the path in braces, and shows only what the first pair selects.
    while let Some(first) = text.chars().next().filter(|first| *first != '}') {
        let after = &text[first.len_utf8()..];
        text = match first {
            ' ' | '@' | '$' => after,
            '[' if after.starts_with("?(") => filter(&after[2..], &mut steps)?,
            '[' => {
                let (inside, rest) = after.split_once(']')?;
                steps.extend(subscript(inside)?);
                rest
            }
            '.' => match after.strip_prefix('.') {
                Some(_) if steps.last() == Some(&Step::Descend) => return None,
                Some(rest) => {
                    steps.push(Step::Descend);
                    if rest.starts_with(|c: char| c == '_' || c.is_alphanumeric()) {
                        field(rest, &mut steps)
                    } else {
                        rest
                    }
                }
                None => field(after, &mut steps),
            },
            _ => {
                let (value, rest) = literal(text, first)?;
                steps.push(Step::Literal(value));
                rest
            }
        };
    }
    Some(steps)
}

/// Reads a field's name, and returns what follows it.
fn field<'a>(text: &'a str, steps: &mut Vec<Step>) -> &'a str {
    let (name, rest) = text.split_at(unescaped(text, |c| " \t\r\n.,[]$@{}".contains(c)).unwrap_or(text.len()));
    steps.push(if name == "*" { Step::Wildcard } else { Step::Field(name.replace('\\', "")) });
    rest
}

/// The position of the first wanted character that no backslash escapes.
fn unescaped(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let mut characters = text.char_indices();
    loop {
        match characters.next()? {
            (_, '\\') => drop(characters.next()),
            (at, character) if is_wanted(character) => return Some(at),
            _ => {}
        }
    }
}

/// A quoted text, a number or a boolean, and what follows it.
fn literal(text: &str, first: char) -> Option<(Value, &str)> {
    if let '"' | '\'' = first {
        let (inside, rest) = text[1..].split_at(unescaped(&text[1..], |c| c == first)?);
        let as_json = inside.replace("\\'", "'").replace("\\\"", "\"").replace('"', "\\\"");
        return Some((serde_json::from_str(&format!("\"{as_json}\"")).ok()?, &rest[1..]));
    }
    let (word, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"+-.".contains(c)).unwrap_or(text.len()));
    let value = match word {
        "true" | "false" => Value::Bool(word == "true"),
        _ if word.contains(char::is_alphabetic) => return None,
        _ => word.parse::<i64>().map(Value::from).or_else(|_| word.parse::<f64>().map(Value::from)).ok()?,
    };
    Some((value, rest))
}

/// What stands between square brackets, unless it is a filter.
fn subscript(inside: &str) -> Option<Vec<Step>> {
    if inside.contains(',') {
        let members = inside.split(',').map(|member| subscript(member.trim_matches(' ')));
        return Some(vec![Step::Union(members.collect::<Option<_>>()?)]);
    }
    // A quoted key is read as a path, so a dot in it still needs its backslash.
    if let Some(key) = inside.strip_prefix('\'').and_then(|key| key.strip_suffix('\'')) {
        return path(&format!(".{key}"));
    }
    let bound = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
    let bounds: Vec<Option<i64>> =
        if inside == "*" { ":" } else { inside }.split(':').map(bound).collect::<Option<_>>()?;
    Some(vec![match bounds[..] {
        [index] => Step::Index(index.unwrap_or(0)),
        [start, end] => Step::Slice { start: start.unwrap_or(0), end, stride: 1 },
        [start, end, stride] => Step::Slice { start: start.unwrap_or(0), end, stride: stride.unwrap_or(1) },
        _ => return None,
    }])
}

/// Reads a filter from after its `[?(`, and returns what follows its `)]`.
fn filter<'a>(text: &'a str, steps: &mut Vec<Step>) -> Option<&'a str> {
    let mut end = text.find([')', '"', '\''])?;
    if let Some(quote) = text[end..].chars().next().filter(|found| *found != ')') {
        end += 1 + unescaped(&text[end + 1..], |c| c == quote)?;
        end += text[end..].find(')')?;
    }
    let test = &text[..end];
    steps.push(match test.find(OPERATOR) {
        None => Step::Having(path(test)?),
        Some(at) => {
            let right = test[at..].trim_start_matches(OPERATOR);
            Step::Comparing(path(&test[..at])?, test[at..test.len() - right.len()].to_owned(), path(right)?)
        }
    });
    text[end..].strip_prefix(")]")
}
