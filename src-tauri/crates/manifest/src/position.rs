//! From a field path to its line and column.

use std::collections::HashMap;

use super::node::{Node, Style};
use super::{Result, reader};
use crate::{FieldPath, Finding};

/// Both count from 1; a column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    const START: Self = Self { line: 1, column: 1 };

    pub fn of(text: &str, offset: usize) -> Self {
        Self::START.after(&text[..text.floor_char_boundary(offset)])
    }

    fn after(self, passed: &str) -> Self {
        let breaks = passed.matches('\n').count() + passed.matches('\r').count() - passed.matches("\r\n").count();
        match passed.rfind(['\n', '\r']) {
            Some(last) => Self { line: self.line + breaks as u32, column: passed[last..].chars().count() as u32 },
            None => Self { column: self.column + passed.chars().count() as u32, ..self },
        }
    }
}

/// Where the field's key or list item starts. For a field that is not written, where its nearest parent does.
pub fn locate(text: &str, document: usize, path: &FieldPath) -> Result<Option<Position>> {
    let tree = reader::find(text, document)?.0;
    Ok(tree.map(|tree| Position::of(text, offset(&tree.root, &tree.prefix().join(path)))))
}

/// Gives each finding the line and column of its document and path, in one pass over the text.
pub fn place(text: &str, findings: &mut [Finding]) -> Result<()> {
    place_with(text, findings, &mut |_, _| {})
}

/// Also shows `visit` each finding with the spelling of its value, if that is an unquoted word.
pub(crate) fn place_with(
    text: &str,
    findings: &mut [Finding],
    visit: &mut dyn FnMut(&mut Finding, Option<&str>),
) -> Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    let mut by_document: HashMap<u32, Vec<usize>> = HashMap::new();
    for (index, finding) in findings.iter().enumerate() {
        by_document.entry(finding.document).or_default().push(index);
    }
    let (mut offsets, mut document) = (Vec::new(), 0);
    reader::scan(text, &mut |_, node| {
        for index in by_document.remove(&document).unwrap_or_default() {
            let path = &findings[index].path;
            offsets.push((offset(node, path), index));
            let field = path.segments().iter().try_fold(node, |node, segment| Some(&node.entry(segment)?.node));
            let word = field.filter(|field| field.style() == Some(Style::Plain));
            visit(&mut findings[index], word.map(|word| &text[word.range.clone()]));
        }
        document += 1;
    })?;
    offsets.sort_unstable();
    let (mut position, mut passed) = (Position::START, 0);
    for (offset, index) in offsets {
        (position, passed) = (position.after(&text[passed..offset]), offset);
        (findings[index].line, findings[index].column) = (position.line, position.column);
    }
    Ok(())
}

fn offset(document: &Node, path: &FieldPath) -> usize {
    document.walk(path.segments()).last().map_or(document.range.start, |entry| entry.head.start)
}
