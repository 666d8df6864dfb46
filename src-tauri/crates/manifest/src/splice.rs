//! Extracts, replaces, removes and reinserts whole documents of a text.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::Value;

use crate::append::{append, without_marker};
use crate::block_scalar::end_last_line;
use crate::events::is_json;
use crate::lines::{line_before, line_break, line_end, line_start, next_line};
use crate::parser::{self, Tree};
use crate::patch::Patch;
use crate::text_editor::replace_ranges;
use crate::{Document, ErrorKind, FieldPath, Result, read_one, update, write};

/// Returns one document as a standalone text, with its comments.
pub fn extract(text: &str, document: usize) -> Result<String> {
    Ok(find(text, document)?.0.document.text(text))
}

impl Document {
    /// As [`extract`], for a document that was read from `source`.
    pub fn text(&self, source: &str) -> String {
        let own = &source[self.range.clone()];
        if self.item.is_none() {
            return own.to_owned();
        }
        let flow = own.starts_with('{');
        let own = if flow { own } else { &source[self.range.start..line_end(source, self.range.end)] };
        let column = if own.contains('\n') { line_before(source, self.range.start).len() } else { 0 };
        let outdent = |line: &'_ str| {
            let spaces = line.len() - line.trim_start_matches([' ', '\t']).len();
            line[spaces.min(column)..].to_owned()
        };
        let alone = own.split_inclusive('\n').map(outdent).collect::<String>() + line_break(own);
        // An item may depend on its `List` for an anchor or for its kind. Then it has to be written from its value.
        if reads_as(&alone, &self.value) { alone } else { write(&self.value) }
    }
}

/// The text with one document replaced by `new`, which holds one document. JSON stays JSON.
pub fn replace(text: &str, document: usize, new: &str) -> Result<String> {
    let value = read_one(new)?;
    let (tree, count) = find(text, document)?;
    if tree.document.text(text) == new {
        return Ok(text.to_owned());
    }
    if let Some(replacements) =
        Patch::new(text, &tree, &FieldPath::root()).expand_aliases(true).filter(|_| is_item(&tree))
    {
        return replace(&replace_ranges(text, replacements), document, new);
    }
    let new = new.replace("\r\n", "\n");
    let mut range = tree.document.range.clone();
    let body = if is_item(&tree) {
        if !text[range.clone()].starts_with('{') {
            range.end = line_end(text, range.end);
        }
        let indent = line_before(text, range.start).replace(|c| c != '\t', " ");
        let line = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("\n{indent}{line}") };
        without_marker(&new).lines().map(line).collect::<String>().trim_ascii_start().to_owned()
    } else {
        let body = if range.start == 0 { &new } else { without_marker(&new) };
        if range.end < text.len() && !body.ends_with('\n') { format!("{body}\n") } else { body.to_owned() }
    };
    let changed = replace_ranges(text, [(range, body)]);
    // A whole document ends as its author ended it, but an item was stripped of its last line break above.
    let changed = if is_item(&tree) { end_last_line(text, changed) } else { changed };
    let reads_back =
        matches!(parser::find(&changed, document), Ok((Some(tree), n)) if n == count && tree.document.value == value);
    if reads_back && (!is_json(text) || is_json(&changed)) { Ok(changed) } else { update(text, document, &value) }
}

/// The result of [`remove`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Removal {
    /// The text without the document. It holds no document if the only one was removed.
    pub rest: String,
    /// The removed text: the document with its `---`, dash or comma. [`reinsert`] takes it.
    pub cut: String,
}

/// Removes one document from a text. Fails if that would change any other document.
pub fn remove(text: &str, document: usize) -> Result<Removal> {
    let (tree, _) = find(text, document)?;
    let not_editable = || ErrorKind::NotEditableInPlace(tree.prefix());
    let replacements = if let Some(item) = tree.document.item {
        let patch = Patch::new(text, &tree, &FieldPath::root());
        if let Some(replacements) = patch.expand_aliases(true) {
            return remove(&replace_ranges(text, replacements), document);
        }
        patch.remove_item(item).ok_or_else(not_editable)?
    } else {
        let mut range = tree.document.range.clone();
        let marker = line_start(text, text[..range.start].trim_ascii_end().len());
        if range.start > 0 && text[marker..].starts_with("---") {
            range.start = marker;
        } else if text[range.end..].starts_with("---") && text[range.end + 3..line_end(text, range.end)].is_empty() {
            range.end = next_line(text, range.end);
        }
        vec![(range, String::new())]
    };
    let start = replacements.first().map_or(0, |(range, _)| range.start);
    let rest = replace_ranges(text, replacements);
    let own = &tree.document.range;
    let removed = match line_before(text, own.start).trim() {
        "-" if is_item(&tree) => format!("{}\n", &text[line_start(text, own.start)..line_end(text, own.end)]),
        _ => text.get(start..start + text.len().saturating_sub(rest.len())).unwrap_or_default().to_owned(),
    };
    let rest = end_last_line(text, rest);
    let mut others = document_hashes(text)?;
    others.remove(document);
    if document_hashes(&rest).is_ok_and(|left| left == others) {
        Ok(Removal { rest, cut: removed })
    } else {
        Err(not_editable().into())
    }
}

/// Undoes [`remove`]: puts a document back as number `position` or, if that is not possible, at the end.
///
/// `removed` is its [`Removal::cut`], which is restored verbatim if it still fits. `own` is its standalone text, as
/// [`extract`] gives it.
pub fn reinsert(text: &str, position: usize, removed: &str, own: &str) -> Result<String> {
    let (mut ranges, mut expected) = (Vec::new(), document_hashes(text)?);
    parser::scan(text, &mut |document, _| ranges.push(document.range))?;
    let position = position.min(ranges.len());
    let added = document_hashes(own)?;
    expected.splice(position..position, added.iter().copied());

    let (previous, next) = (position.checked_sub(1).map(|it| ranges[it].end), ranges.get(position).map(|it| it.start));
    let marker_above = |start: usize| line_start(text, text[..start].trim_ascii_end().len());
    let after_previous = previous.into_iter().flat_map(|end| [end, next_line(text, end)]);
    let before_next = next.into_iter().flat_map(|start| [line_start(text, start), start, marker_above(start)]);
    let offsets: Vec<_> = after_previous.chain(before_next).chain([text.len()]).collect();

    let (removed, own) = (removed.replace("\r\n", "\n"), own.replace("\r\n", "\n"));
    let alone = format!("{}\n", without_marker(&own).trim_end_matches('\n'));
    let at_offsets = |insertion: String| offsets.iter().map(move |&offset| (offset..offset, insertion.clone()));
    // The last line of a text may have had no line break.
    let at_the_end = (text.len()..text.len(), format!("\n{}", removed.trim_end_matches('\n')));
    let is_block_item = removed.trim_start().starts_with("- ");
    let value = read_one(&own)?;
    // A List that lost its last item reads `items: []`.
    let in_emptied_list = text.match_indices(" []").map(|(at, found)| {
        let items = if is_block_item { format!("\n{}", removed.trim_end()) } else { format!(" [{value}]") };
        (at..at + found.len(), items)
    });
    let beside_items = [format!("{value},"), format!(",{value}")].into_iter().flat_map(at_offsets);
    let as_document = [format!("---\n{alone}"), format!("{alone}---\n")].into_iter().flat_map(at_offsets);
    let in_emptied_list =
        in_emptied_list.filter(|(range, _)| text[..range.start].trim_end_matches([':', '"']).ends_with("items"));
    let mut attempts =
        at_offsets(removed.clone()).chain([at_the_end]).chain(in_emptied_list).chain(beside_items).chain(as_document);
    let fitting = attempts.find_map(|attempt| {
        let changed = replace_ranges(text, [attempt]);
        (is_json(&changed) == is_json(text) && document_hashes(&changed).is_ok_and(|all| all == expected))
            .then_some(changed)
    });
    if let Some(changed) = fitting {
        return Ok(changed);
    }
    let appended = if is_json(text) { format!("{}\n{:#}\n", text.trim_end(), value) } else { append(text, &own) };
    match document_hashes(&appended)? == [document_hashes(text)?, added].concat() {
        true => Ok(appended),
        false => Err(ErrorKind::NotEditableInPlace(FieldPath::root()).into()),
    }
}

/// A hash of each document's value. Texts are compared by these, as a large dump's values would not fit in memory.
fn document_hashes(text: &str) -> Result<Vec<u64>> {
    let (hasher, mut all) = (BuildHasherDefault::<DefaultHasher>::new(), Vec::new());
    parser::scan(text, &mut |document, _| all.push(hasher.hash_one(&document.value)))?;
    Ok(all)
}

fn find(text: &str, document: usize) -> Result<(Tree<'_>, usize)> {
    let (tree, count) = parser::find(text, document)?;
    Ok((tree.ok_or(ErrorKind::NoSuchDocument(document))?, count))
}

fn is_item(tree: &Tree) -> bool {
    tree.document.item.is_some()
}

fn reads_as(text: &str, value: &Value) -> bool {
    read_one(text).is_ok_and(|read| read == *value)
}
