//! Adds documents to the end of a text.

use crate::text_editor::replace_ranges;

/// Returns `text` followed by the documents of `new`, with a `---` between them if one is needed.
pub fn append(text: &str, new: &str) -> String {
    let open_line = if text.is_empty() || text.ends_with(['\n', '\r']) { "" } else { "\n" };
    let last = text.lines().map(str::trim_ascii_end).rfind(|line| !line.is_empty() && !line.starts_with('#'));
    let marker = if last.is_none_or(|line| line == "---") { "" } else { "---\n" };
    let new = new.replace("\r\n", "\n");
    replace_ranges(text, [(text.len()..text.len(), format!("{open_line}{marker}{}", without_marker(&new)))])
}

/// Strips a leading `---` line.
pub(crate) fn without_marker(text: &str) -> &str {
    text.strip_prefix("---\n").unwrap_or(text)
}
