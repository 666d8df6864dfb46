//! What can be typed at the cursor. Text that is being typed seldom parses, so this goes by indentation alone.

use std::sync::Arc;

use qd_manifest::{FieldPath, Json};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Schema, Type, builtin_kinds};

/// What the YAML editor offers at the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, specta::Type)]
pub struct Completions {
    /// The text just before the cursor that a choice replaces.
    pub typed: String,
    pub choices: Vec<Completion>,
}

/// One field or value on offer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, specta::Type)]
pub struct Completion {
    pub label: String,
    pub insert: String,
    /// A field's type, in a word or two.
    pub detail: String,
    pub description: String,
    pub required: bool,
}

/// A map's key or a list's dash, as found on a line.
struct Mark<'a> {
    column: usize,
    key: Option<&'a str>,
    value: &'a str,
    /// Its position among the marks.
    parent: Option<usize>,
}

#[derive(Default)]
struct Outline<'a> {
    marks: Vec<Mark<'a>>,
    /// Lines indented further than this are the text of a `|` or `>` block.
    block: Option<usize>,
}

/// The fields or values that fit at a byte offset. `schema_of` is given the document's `apiVersion` and `kind`.
pub fn complete(text: &str, offset: usize, schema_of: impl Fn(Value) -> Option<Arc<Value>>) -> Completions {
    choose(text, text.floor_char_boundary(offset), schema_of).unwrap_or_default()
}

fn choose(text: &str, offset: usize, schema_of: impl Fn(Value) -> Option<Arc<Value>>) -> Option<Completions> {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let (line, mut below) = (&text[start..offset], text[offset..].lines());
    let rest = below.next().unwrap_or_default();
    let mut outline = Outline::default();
    for above in text[..start].lines() {
        if above.starts_with("---") { outline = Outline::default() } else { outline.read(above) }
    }
    let (column, content) =
        outline.dashes(line).filter(|(_, content)| !content.contains(['#', '{', '[', '"', '\'']))?;
    let (key, typed) = content.split_once(": ").map_or((None, content), |(key, value)| (Some(key), value.trim_start()));
    let cursor = outline.add(column, Some(key.unwrap_or_default()), "");
    below.take_while(|line| !line.starts_with("---")).for_each(|line| outline.read(line));

    let (parent, kind) = (outline.marks[cursor].parent, outline.value(None, "kind").unwrap_or_default());
    let document = json!({"apiVersion": outline.value(None, "apiVersion"), "kind": kind});
    let schema = schema_of(document.clone());
    let holder = schema.as_deref().and_then(|schema| Schema::new(schema).at(&outline.path(parent)));
    let choices = match (key, holder) {
        (Some("kind"), _) if parent.is_none() => kinds(document.text("apiVersion")),
        (Some("apiVersion"), _) if parent.is_none() => versions(kind),
        (Some(key), holder) => values(holder?.field(key)?),
        (None, Some(holder)) if holder.kind() == Type::Object => {
            let unused = holder.fields().filter(|(name, _)| outline.value(parent, name).is_none());
            let written = unused.filter(|(name, _)| parent.is_some() || *name != "status");
            written.map(|(name, own)| field(name, own, holder.requires(name), column, rest)).collect()
        }
        (None, Some(holder)) => values(holder),
        (None, None) if parent.is_none() => {
            let unused = ["apiVersion", "kind"].into_iter().filter(|name| outline.value(None, name).is_none());
            unused.map(|name| Completion { insert: format!("{name}: "), required: true, ..word(name) }).collect()
        }
        (None, None) => return None,
    };
    Some(Completions { typed: typed.to_owned(), choices })
}

impl<'a> Outline<'a> {
    fn read(&mut self, line: &'a str) {
        let Some((column, content)) = self.dashes(line).filter(|(_, content)| !content.starts_with('#')) else {
            return;
        };
        let pair = content.split_once(": ").or_else(|| Some((content.trim_end().strip_suffix(':')?, "")));
        let value = pair.map_or(content, |(_, value)| value).split(" #").next().unwrap_or_default().trim();
        if let Some((key, _)) = pair {
            self.add(column, Some(key.trim_matches(['"', '\''])), value.trim_matches(['"', '\'']));
        }
        if value.starts_with(['|', '>']) {
            self.block = self.marks.last().map(|mark| mark.column);
        }
    }

    /// Takes in a line's dashes, and gives what follows them with its column. `None` inside a block of text.
    fn dashes(&mut self, line: &'a str) -> Option<(usize, &'a str)> {
        let mut content = line.trim_start_matches(' ');
        if self.block.is_some_and(|column| line.len() - content.len() > column) {
            return None;
        }
        if !line.is_empty() {
            self.block = None;
        }
        while content.starts_with("- ") || content == "-" {
            self.add(line.len() - content.len(), None, "");
            content = content[1..].trim_start_matches(' ');
        }
        Some((line.len() - content.len(), content))
    }

    fn add(&mut self, column: usize, key: Option<&'a str>, value: &'a str) -> usize {
        // A list's dashes may stand directly below its key.
        let holds = |mark: &Mark| mark.column < column || mark.column == column && key.is_none() && mark.key.is_some();
        let parent = self.lineage(self.marks.len().checked_sub(1)).find(|mark| holds(&self.marks[*mark]));
        self.marks.push(Mark { column, key, value, parent });
        self.marks.len() - 1
    }

    fn lineage(&self, mark: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(mark, |mark| self.marks[*mark].parent)
    }

    fn path(&self, mark: Option<usize>) -> FieldPath {
        let keys: Vec<_> = self.lineage(mark).map(|mark| self.marks[mark].key).collect();
        keys.iter().rev().fold(FieldPath::root(), |path, key| key.map_or_else(|| path.index(0), |key| path.key(key)))
    }

    fn value(&self, parent: Option<usize>, key: &str) -> Option<&'a str> {
        self.marks.iter().find(|mark| mark.parent == parent && mark.key == Some(key)).map(|mark| mark.value)
    }
}

fn word(text: &str) -> Completion {
    Completion { label: text.to_owned(), insert: text.to_owned(), ..Completion::default() }
}

fn kinds(api_version: &str) -> Vec<Completion> {
    words(builtin_kinds().filter(|(own, _)| api_version.is_empty() || *own == api_version).map(|(_, kind)| kind))
}

fn versions(kind: &str) -> Vec<Completion> {
    words(builtin_kinds().filter(|(_, own)| kind.is_empty() || *own == kind).map(|(version, _)| version))
}

fn words<'a>(all: impl Iterator<Item = &'a str>) -> Vec<Completion> {
    all.collect::<std::collections::BTreeSet<_>>().into_iter().map(word).collect()
}

fn values(field: Schema) -> Vec<Completion> {
    let quoted =
        |choice| Completion { insert: qd_manifest::write(&json!(choice)).trim_end().to_owned(), ..word(choice) };
    match field.kind() {
        Type::Boolean => vec![word("true"), word("false")],
        _ => field.choices().into_iter().map(quoted).collect(),
    }
}

/// `rest` is what follows the cursor on its line.
fn field(name: &str, schema: Schema, required: bool, column: usize, rest: &str) -> Completion {
    let below = format!("\n{}", " ".repeat(column + 2));
    let (detail, opening) = match schema.kind() {
        Type::Object => ("map", below),
        Type::List => ("list", below + "- "),
        Type::Text => ("text", " ".to_owned()),
        Type::Integer | Type::Number => ("number", " ".to_owned()),
        Type::Boolean => ("true or false", " ".to_owned()),
        Type::IntOrString => ("number or text", " ".to_owned()),
        Type::Quantity => ("quantity", " ".to_owned()),
        Type::Any => ("any value", " ".to_owned()),
    };
    Completion {
        label: name.to_owned(),
        insert: if rest.contains(':') { name.to_owned() } else { format!("{name}:{opening}") },
        detail: if required { format!("{detail}, required") } else { detail.to_owned() },
        description: schema.description().split("\n\n").next().unwrap_or_default().to_owned(),
        required,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::builtin;

    fn built_in(document: Value) -> Option<Arc<Value>> {
        builtin(document.text("apiVersion"), document.text("kind"))
    }

    const POD: &str = "kind: Service\n---\napiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: a\n    ports:\n      - name: b\n";

    /// `^` marks the cursor.
    fn at(text: &str) -> Completions {
        complete(&text.replace('^', ""), text.find('^').unwrap(), built_in)
    }

    fn labels(text: &str) -> Vec<String> {
        at(text).choices.into_iter().map(|choice| choice.label).collect()
    }

    #[test]
    fn the_fields_not_yet_written_are_offered_by_indentation() {
        assert_eq!(labels(&format!("{POD}        ^\n        hostIP: a\n")), ["containerPort", "hostPort", "protocol"]);
        assert_eq!(labels(&format!("{POD}      - ^")).len(), 5);
        assert_eq!(labels(&format!("{POD}^")), ["metadata"]);
        let Completions { typed, choices } = at(&format!("{POD}    en^"));
        assert_eq!(typed, "en");
        assert_eq!(choices.iter().find(|choice| choice.label == "env").unwrap().insert, "env:\n      - ");
    }

    #[test]
    fn values_are_offered_where_they_are_few() {
        assert_eq!(labels(&format!("{POD}        protocol: U^")), ["TCP", "UDP", "SCTP"]);
        assert_eq!(labels(&format!("{POD}    tty: ^")), ["true", "false"]);
        assert_eq!(labels("apiVersion: ^\nkind: CronJob\n"), ["batch/v1"]);
        assert_eq!(labels("^"), ["apiVersion", "kind"]);
    }

    #[test]
    fn nothing_is_offered_in_text_or_comments() {
        for tail in ["    image: ^", "    # ^", "    args:\n    - |\n      ^", "    nonsense:\n      ^"] {
            assert_eq!(labels(&format!("{POD}{tail}")), [""; 0], "{tail}");
        }
        (0..POD.len() + 9).for_each(|offset| drop(complete(&POD.replace('a', "é"), offset, built_in)));
    }
}
