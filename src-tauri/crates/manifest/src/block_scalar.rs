//! Changes the value of a `|` or `>` block, leaving the lines that stay the same as they were written.

use std::ops::Range;

use crate::lines::{line_after, line_before, line_break, line_end, next_line};
use crate::node::{Entry, Node, Style};
use crate::writer::fits_block_scalar;
use crate::{parser, read_one};

/// The replacement that gives a block scalar the value `new`. `None` if it cannot, or need not, stay a block.
pub(crate) fn rewrite(text: &str, entry: &Entry, new: &str) -> Option<(Range<usize>, String)> {
    let (range, value) = (entry.node.range.clone(), entry.node.value());
    let old = value.as_str().filter(|old| !old.trim_ascii().is_empty())?;
    // kustomize fails on a block that starts with a tab, though not on the same value in quotes.
    let starts_with_tab = |value: &str| value.trim_start_matches('\n').starts_with('\t');
    let gains_tab = starts_with_tab(new) && !starts_with_tab(old);
    if !fits_block_scalar(new) || gains_tab || old.contains('\n') && !new.contains('\n') {
        return None;
    }
    let header = line_after(text, range.start);
    let (indicators, comment) = header.split_at(header.find([' ', '\t']).unwrap_or(header.len()));
    let body = text.get(next_line(text, range.start)..range.end)?.replace(line_break(text), "\n");
    let block = Block { indicators, body: &body, column: line_before(text, entry.head.start).len() };
    let (indicators, body) = block.refolded(old, new).or_else(|| block.literal(old, new))?;
    Some((range, format!("{indicators}{comment}\n{body}")))
}

struct Block<'a> {
    /// The header without its comment, such as `|-`.
    indicators: &'a str,
    body: &'a str,
    /// The column of the block's key or dash.
    column: usize,
}

impl Block<'_> {
    /// The indicators and body of a `|` block that holds `new`, at this block's indentation.
    fn literal(&self, old: &str, new: &str) -> Option<(String, String)> {
        let indent = first_indent(self.body).checked_sub(first_indent(old))?;
        let is_literal = self.indicators.starts_with('|');
        let written: Vec<_> = self.body.split('\n').zip(old.lines()).filter(|_| is_literal).collect();
        let lines: Vec<_> = new.lines().collect();
        let same_start = written.iter().zip(&lines).take_while(|((_, old), new)| old == *new).count();
        let body = lines.iter().enumerate().map(|(index, line)| {
            // An empty line may be written with spaces, up to the block's indentation.
            let twin = if index < same_start { Some(index) } else { (index + written.len()).checked_sub(lines.len()) };
            match twin.and_then(|twin| written.get(twin)) {
                Some((source, old)) if old == line => (*source).to_owned(),
                _ if line.is_empty() => String::new(),
                _ => format!("{}{line}", " ".repeat(indent)),
            }
        });
        let chomping = match () {
            _ if !new.ends_with('\n') => "-",
            _ if new.ends_with("\n\n") || self.indicators.contains('+') => "+",
            _ => "",
        };
        let states_indent =
            new.trim_start_matches('\n').starts_with([' ', '\t']) || self.indicators.contains(char::is_numeric);
        let depth = if states_indent { indent.checked_sub(self.column)?.to_string() } else { String::new() };
        let indicators = format!("|{depth}{chomping}");
        // `|-2` is `|2-`.
        let same = indicators.len() == self.indicators.len() && indicators.chars().all(|c| self.indicators.contains(c));
        Some((if same { self.indicators.to_owned() } else { indicators }, body.collect::<Vec<_>>().join("\n")))
    }

    /// A `>` block with only the changed words replaced, if it then reads as `new`.
    fn refolded(&self, old: &str, new: &str) -> Option<(String, String)> {
        if !self.indicators.starts_with('>') {
            return None;
        }
        // Folding changes only white space, so the value's words are the body's words.
        let (old_words, new_words, written) = (words(old), words(new), words(self.body));
        let same = |(a, b): &(&Range<usize>, &Range<usize>)| old[(*a).clone()] == new[(*b).clone()];
        let spare = old_words.len().min(new_words.len()).checked_sub(1)?;
        let before = old_words.iter().zip(&new_words).take_while(same).count().min(spare);
        let after = old_words.iter().rev().zip(new_words.iter().rev()).take_while(same).count().min(spare - before);
        let changed = |words: &[Range<usize>]| {
            Some(words.get(before)?.start..words.get(words.len().checked_sub(after + 1)?)?.end)
        };
        let mut body = self.body.to_owned();
        body.replace_range(changed(&written)?, &new[changed(&new_words)?]);
        let alone = format!("{}value: {}\n{body}\n", " ".repeat(self.column), self.indicators);
        read_one(&alone).is_ok_and(|read| read["value"] == new).then(|| (self.indicators.to_owned(), body))
    }
}

/// The number of spaces and tabs before the first character that is not white space.
fn first_indent(text: &str) -> usize {
    line_before(text, text.len() - text.trim_ascii_start().len()).len()
}

fn words(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let pieces = text.split([' ', '\t', '\n']).map(|word| {
        let range = start..start + word.len();
        start = range.end + 1;
        range
    });
    pieces.filter(|range| !range.is_empty()).collect()
}

/// Adds a final line break to `changed` if an edit of `text` has left a block on its last line.
///
/// Without one, kubectl reads the value with its last `\n` and kustomize reads it without. A block that the edit did
/// not touch is left as it is, so that each goes on reading what it read before.
pub(crate) fn end_last_line(text: &str, changed: String) -> String {
    let is_new = open_block(&changed).is_some_and(|block| open_block(text) != Some(block));
    if is_new { changed + line_break(text) } else { changed }
}

/// The block scalar that runs to the very end of the text, if its value depends on a line break after it.
fn open_block(text: &str) -> Option<&str> {
    fn last<'n, 'a>(node: &'n Node<'a>) -> &'n Node<'a> {
        node.entries().last().map_or(node, |entry| last(&entry.node))
    }
    if text.ends_with(['\n', '\r']) {
        return None;
    }
    let mut block = None;
    let mut visit = |_, root: &Node| {
        let node = last(root);
        let is_open = node.style() == Some(Style::Block)
            && line_end(text, node.range.end) == text.len()
            && node.value().as_str().is_some_and(|value| value.ends_with('\n'));
        block = is_open.then(|| &text[node.range.start..]);
    };
    parser::scan(text, &mut visit).ok()?;
    block
}
