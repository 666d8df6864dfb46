//! Helpers for moving around the lines of a text. All positions are byte offsets.

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |at| at + 1)
}

/// The end of the line at `offset`, before its line break.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |at| offset + at)
}

/// The start of the line after the one at `offset`.
pub(crate) fn next_line(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    if text[end..].starts_with("\r\n") { end + 2 } else { text.len().min(end + 1) }
}

/// The part of the line before `offset`.
pub(crate) fn line_before(text: &str, offset: usize) -> &str {
    text[line_start(text, offset)..offset].trim_start_matches('\u{feff}')
}

/// The part of the line from `offset` on.
pub(crate) fn line_after(text: &str, offset: usize) -> &str {
    &text[offset..line_end(text, offset)]
}

/// True if only white space precedes `offset` on its line.
pub(crate) fn starts_line(text: &str, offset: usize) -> bool {
    text[..offset].chars().rfind(|c| !matches!(c, ' ' | '\t' | '\u{feff}')).is_none_or(|c| matches!(c, '\n' | '\r'))
}

pub(crate) fn indentation(text: &str, offset: usize) -> &str {
    let line = line_after(text, line_start(text, offset));
    &line[..line.len() - line.trim_ascii_start().len()]
}

/// The line ending that the text uses, going by its first line.
pub(crate) fn line_break(text: &str) -> &'static str {
    match text.find(['\n', '\r']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// The next offset that is neither white space nor part of a comment.
pub(crate) fn skip_blanks(text: &str, mut offset: usize) -> usize {
    loop {
        match text.as_bytes().get(offset) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => offset += 1,
            Some(b'#') => offset = line_end(text, offset),
            _ => return offset,
        }
    }
}

/// Like [`skip_blanks`], but also skips YAML node properties: anchors and tags.
pub(crate) fn skip_properties(text: &str, mut offset: usize) -> usize {
    loop {
        offset = skip_blanks(text, offset);
        if !matches!(text.as_bytes().get(offset), Some(b'&' | b'!')) {
            return offset;
        }
        offset = text[offset..].find([' ', '\t', '\r', '\n']).map_or(text.len(), |at| offset + at);
    }
}
