//! The smallest changes to a text that replace, add, remove, move or rename one entry of a collection.

use std::ops::Range;

use serde_json::Value;

use crate::block_scalar;
use crate::lines::{
    indentation, line_after, line_before, line_break, line_end, line_start, next_line, skip_blanks, skip_properties,
    starts_line,
};
use crate::node::{Entry, Node, Style};
use crate::writer::{self, Writer, has_entries, new_line, quote_like_old};

/// A byte range and the text that replaces it. Line breaks in the new text are `\n`.
pub(crate) type Replacement = (Range<usize>, String);

/// Applies replacements, which must be sorted by offset. New line breaks are converted to the text's line ending.
pub(crate) fn replace_ranges(text: &str, replacements: impl IntoIterator<Item = Replacement>) -> String {
    let (mut changed, mut kept_from) = (String::with_capacity(text.len()), 0);
    let line_break = line_break(text);
    for (range, new) in replacements {
        changed.push_str(&text[kept_from..range.start.max(kept_from)]);
        changed.push_str(&new.replace('\n', line_break));
        kept_from = range.end.max(kept_from);
    }
    changed + &text[kept_from..]
}

/// Computes replacements that follow the style of the surrounding text.
pub(crate) struct TextEditor<'a> {
    pub text: &'a str,
    pub root: &'a Node<'a>,
    pub writer: Writer,
}

impl TextEditor<'_> {
    pub fn replace_root(&self, value: &Value) -> Vec<Replacement> {
        let range = self.root.range.clone();
        let new = if self.writer.json {
            self.writer.pretty(value, "", self.indent_unit())
        } else {
            self.writer.document(value)
        };
        vec![(range, new)]
    }

    /// Replaces an entry's value, keeping its comment and, where possible, its quoting.
    pub fn replace(&self, parent: &Node, entry: &Entry, value: &Value) -> Vec<Replacement> {
        let (text, old) = (self.text, &entry.node);
        if self.writer.block_scalars
            && old.style() == Some(Style::Block)
            && let Some(replacement) = value.as_str().and_then(|new| block_scalar::rewrite(text, entry, new))
        {
            return vec![replacement];
        }
        let start = skip_blanks(text, entry.value_start).min(old.range.start);
        let in_place = |new: String| {
            let gap = match () {
                _ if !old.range.is_empty() || start > entry.value_start => "",
                _ if entry.value_start == entry.head.end && parent.is_map() => ": ",
                _ => " ",
            };
            vec![(start..old.range.end, format!("{gap}{new}"))]
        };
        // Keep the old quotes only if the author chose them, not if the old value needed them, as `""` or a half-typed
        // `"512"` does.
        let quotes_were_needed = old.style() == Some(Style::DoubleQuoted)
            && !parent.is_flow()
            && old.value().as_str().is_some_and(|word| writer::string_scalar(word, false) != word);
        if let Some(quoted) =
            value.as_str().filter(|_| !quotes_were_needed).and_then(|word| quote_like_old(word, old.style()))
        {
            return in_place(quoted);
        }
        if parent.is_flow() || old.is_flow() && !old.entries().is_empty() && has_entries(value) {
            return in_place(self.flow_value(entry, value));
        }
        let tail = self.writer.entry_value(value, self.column(entry), !parent.is_map());
        let on_own_lines = old.is_block() || old.style() == Some(Style::Block);
        if !on_own_lines && !tail.contains('\n') {
            return in_place(tail.trim_ascii_start().to_owned());
        }
        let comment = self.comment(entry);
        let (first, rest) = tail.split_at(tail.find('\n').unwrap_or(tail.len()));
        vec![(entry.value_start..line_end(text, old.range.end), format!("{first}{comment}{rest}"))]
    }

    /// The comment beside an entry's key or its one-line value, with the space before it.
    fn comment(&self, entry: &Entry) -> &str {
        let (text, node) = (self.text, &entry.node);
        let rest = match node.style() {
            Some(Style::Block) => line_after(text, node.range.start),
            _ if node.is_block() => &text[entry.value_start..line_end(text, entry.value_start).min(node.range.start)],
            _ => line_after(text, node.range.end),
        };
        rest.find('#').map_or("", |at| &rest[rest[..at].trim_ascii_end().len()..])
    }

    /// Inserts an entry at `position` of a collection that is not empty.
    pub fn insert(&self, parent: &Node, position: usize, key: Option<&str>, value: &Value) -> Vec<Replacement> {
        let entries = parent.entries();
        let neighbour = &entries[position.saturating_sub(1)];
        if parent.is_flow() {
            return self.insert_in_brackets(neighbour, position == 0, key, value);
        }
        let column = self.column(neighbour);
        let new = self.writer.entry(key, value, column);
        if position == 0 {
            return vec![(neighbour.head.start..neighbour.head.start, new + &new_line(column))];
        }
        let end = self.end_with_comments(neighbour);
        vec![(end..end, new_line(column) + &new)]
    }

    /// The end of an entry, including comments beside it or indented under it.
    fn end_with_comments(&self, entry: &Entry) -> usize {
        let (text, column) = (self.text, self.column(entry));
        let mut end = line_end(text, entry.node.range.end);
        while let next = next_line(text, end)
            && line_after(text, next).trim_ascii_start().starts_with('#')
            && indentation(text, next).len() > column
        {
            end = line_end(text, next);
        }
        end
    }

    /// Swaps a list item with the previous one. Each item's comments move with it, including those directly above it.
    pub fn raise(&self, list: &Node, position: usize) -> Vec<Replacement> {
        let (text, pair) = (self.text, [&list.entries()[position - 1], &list.entries()[position]]);
        let on_own_lines = pair.iter().all(|item| starts_line(text, item.head.start));
        let [first, second] = pair.map(|item| match () {
            _ if list.is_flow() => item.head.start..item.node.range.end,
            _ if on_own_lines => self.start_with_comments(item)..self.end_with_comments(item),
            _ => item.head.start..self.end_with_comments(item),
        });
        let moved = |range: &Range<usize>| text[range.clone()].replace(line_break(text), "\n");
        vec![(first.clone(), moved(&second)), (second, moved(&first))]
    }

    /// The start of a list item, including the comment lines directly above it.
    fn start_with_comments(&self, item: &Entry) -> usize {
        let (text, mut start) = (self.text, line_start(self.text, item.head.start));
        while let Some(above) = text[..start].strip_suffix(line_break(text)).map(|rest| line_start(text, rest.len()))
            && line_after(text, above).trim_ascii_start().starts_with('#')
            && indentation(text, above).len() == self.column(item)
        {
            start = above;
        }
        start
    }

    fn insert_in_brackets(&self, neighbour: &Entry, first: bool, key: Option<&str>, value: &Value) -> Vec<Replacement> {
        let (text, start, end) = (self.text, neighbour.head.start, neighbour.node.range.end);
        let new = self.writer.flow_head(key) + &self.flow_value(neighbour, value);
        let own_line = starts_line(text, start);
        let gap = if own_line { format!("\n{}", indentation(text, start)) } else { " ".to_owned() };
        let rest = line_after(text, end).trim_ascii_start();
        let past_comma = rest.strip_prefix(',').map(str::trim_ascii_start);
        let line_end = line_end(text, end);
        match past_comma {
            _ if first => vec![(start..start, format!("{new},{gap}"))],
            Some(rest) if own_line && rest.starts_with('#') => vec![(line_end..line_end, format!("{gap}{new},"))],
            None if own_line && rest.starts_with('#') => vec![(end..end, ",".into()), (line_end..line_end, gap + &new)],
            _ => vec![(end..end, format!(",{gap}{new}"))],
        }
    }

    /// Removes an entry from a collection that has at least two.
    pub fn remove(&self, parent: &Node, position: usize) -> Vec<Replacement> {
        let (text, entries) = (self.text, parent.entries());
        let (start, end) = (entries[position].head.start, entries[position].node.range.end);
        let next = entries.get(position + 1).map(|next| next.head.start);
        let whole_lines = || match next_line(text, end) {
            // The text ends without a line break, so remove the one before this line instead.
            next if next == line_end(text, end) => line_start(text, start).saturating_sub(line_break(text).len())..next,
            next => line_start(text, start)..next,
        };
        let delete = |range| (range, String::new());
        if parent.is_flow() {
            let rest = line_after(text, end).trim_ascii_start();
            let has_comma = rest.starts_with(',');
            let rest = rest.trim_start_matches([',', ' ', '\t']);
            let alone = starts_line(text, start) && (rest.is_empty() || rest.starts_with('#'));
            return match next {
                _ if alone && has_comma => vec![delete(whole_lines())],
                Some(next) => vec![delete(start..next)],
                None => {
                    let previous_end = entries[position - 1].node.range.end;
                    let comma = skip_blanks(text, previous_end);
                    if alone {
                        vec![delete(comma..comma + 1), delete(whole_lines())]
                    } else {
                        vec![delete(previous_end..end)]
                    }
                }
            };
        }
        match next {
            _ if starts_line(text, start) => vec![delete(whole_lines())],
            // The entry follows a list item's dash. The next entry moves up to the dash, unless a comment is between
            // them.
            Some(next) if line_start(text, next) == next_line(text, end) => vec![delete(start..next)],
            _ => vec![delete(text[..start].trim_ascii_end().len()..line_end(text, end))],
        }
    }

    pub fn rename(&self, parent: &Node, entry: &Entry, key: &str) -> Vec<Replacement> {
        let new = if parent.is_flow() { self.writer.flow_string(key) } else { writer::string_scalar(key, false) };
        vec![(entry.head.clone(), new)]
    }

    /// Replaces a `<<` entry with `fields`, which must not be empty.
    pub fn expand_merge(
        &self,
        parent: &Node,
        entry: &Entry,
        fields: &serde_json::Map<String, Value>,
    ) -> Vec<Replacement> {
        let column = self.column(entry);
        let writer = Writer { block_scalars: false, ..self.writer };
        let write = |(key, value): (&String, &Value)| match parent.is_flow() {
            true => writer.flow_head(Some(key)) + &writer.inline(value),
            false => writer.entry(Some(key), value, column),
        };
        let separator = if parent.is_flow() { ", ".to_owned() } else { new_line(column) };
        vec![(entry.head.start..entry.node.range.end, fields.iter().map(write).collect::<Vec<_>>().join(&separator))]
    }

    /// Writes a value inside brackets: over several lines in indented JSON, and on one line otherwise.
    fn flow_value(&self, entry: &Entry, value: &Value) -> String {
        if self.writer.json && starts_line(self.text, entry.head.start) {
            self.writer.pretty(value, indentation(self.text, entry.head.start), self.indent_unit())
        } else {
            self.writer.inline(value)
        }
    }

    /// One level of indentation in a JSON text.
    fn indent_unit(&self) -> &str {
        let first = skip_properties(self.text, self.root.range.start + 1);
        Some(indentation(self.text, first)).filter(|unit| !unit.is_empty()).unwrap_or("  ")
    }

    fn column(&self, entry: &Entry) -> usize {
        line_before(self.text, entry.head.start).len()
    }
}
