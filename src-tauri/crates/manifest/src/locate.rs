//! Finds the line and column at which a field is written.

use std::collections::HashMap;

use crate::node::{Node, Style};
use crate::{FieldPath, Position, Result, parser};

/// The position of a field's key or list item. For a field that is absent, the position of its nearest ancestor. `None`
/// if the text has no such document.
pub fn locate(text: &str, document: usize, path: &FieldPath) -> Result<Option<Position>> {
    let tree = parser::find(text, document)?.0;
    Ok(tree.map(|tree| Position::of(text, offset(&tree.root, &tree.prefix().join(path)))))
}

fn offset(document: &Node, path: &FieldPath) -> usize {
    document.walk(path.segments()).last().map_or(document.range.start, |entry| entry.head.start)
}

/// Where a field is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub position: Position,
    /// The value exactly as written, if it is an unquoted scalar.
    pub word: Option<&'a str>,
}

/// Like [`locate`] for many fields, in one pass over the text. Each field is a document number and a path.
pub fn locate_all<'a>(text: &'a str, fields: &[(usize, &FieldPath)]) -> Result<Vec<Option<Location<'a>>>> {
    let mut locations = vec![None; fields.len()];
    if fields.is_empty() {
        return Ok(locations);
    }
    let mut by_document: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, (document, _)) in fields.iter().enumerate() {
        by_document.entry(*document).or_default().push(index);
    }
    let (mut found, mut document) = (Vec::new(), 0);
    parser::scan(text, &mut |_, node| {
        for index in by_document.remove(&document).unwrap_or_default() {
            let (_, path) = fields[index];
            let field = path.segments().iter().try_fold(node, |node, segment| Some(&node.entry(segment)?.node));
            let word = field.filter(|field| field.style() == Some(Style::Plain));
            found.push((offset(node, path), index, word.map(|word| &text[word.range.clone()])));
        }
        document += 1;
    })?;
    found.sort_unstable();
    let (mut position, mut passed) = (Position::START, 0);
    for (offset, index, word) in found {
        (position, passed) = (position.after(&text[passed..offset]), offset);
        locations[index] = Some(Location { position, word });
    }
    Ok(locations)
}
