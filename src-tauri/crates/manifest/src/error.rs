//! Why a text cannot be read or edited.

use std::fmt;

use crate::document::{MAX_ALIASED_VALUES, MAX_BYTES, MAX_DEPTH};
use crate::{EditError, FieldPath, Position};

/// The result of reading or editing a text.
pub type Result<T> = std::result::Result<T, Error>;

/// The cause of an [`Error`]. Each message tells the user what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ErrorKind {
    #[error("the file is larger than the limit of {} GiB. Split it into several files", MAX_BYTES >> 30)]
    TooLarge,
    #[error("the text is not UTF-8 or UTF-16. Save the file as UTF-8")]
    Encoding,
    #[error("the file holds zero bytes: it is binary data, or UTF-16 without a byte order mark. Save it as UTF-8")]
    Binary,
    #[error("a tab is used for indentation, which YAML forbids. Indent with spaces")]
    Tab,
    #[error("`{{{{ }}}}` marks a Helm template, which is not YAML yet. Render it first, with `helm template`")]
    Template,
    #[error("this is a merge conflict marker. Resolve the conflict first")]
    Conflict,
    #[error("this is the fence of a Markdown code block. Remove the lines that start with ```")]
    Fence,
    #[error(
        "a no-break space stands where YAML needs a plain one, as happens in text copied from a web page. Retype it"
    )]
    NoBreakSpace,
    #[error("a comment starts with `#`, not `//`")]
    SlashComment,
    #[error("duplicate key `{key}`, first set on line {first_line}. Remove one of the two")]
    DuplicateKey { key: String, first_line: u32 },
    #[error("maps and lists nest deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("aliases expand to more than the limit of {MAX_ALIASED_VALUES} values")]
    AliasExpansion,
    #[error("{0}")]
    Syntax(String),
    #[error("one document is expected, and the text holds {0}")]
    NotOneDocument(usize),
    #[error("the text has no document number {}", .0 + 1)]
    NoSuchDocument(usize),
    #[error(transparent)]
    Edit(#[from] EditError),
    #[error("`{0}` cannot be changed without disturbing the text around it. Change it in the YAML")]
    NotEditableInPlace(FieldPath),
}

/// A failure to read or edit a text, with its position if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub position: Option<Position>,
}

impl Error {
    pub(crate) fn at(kind: ErrorKind, text: &str, offset: usize) -> Self {
        Self { kind, position: Some(Position::of(text, offset)) }
    }

    /// A syntax error. If the text up to `offset` shows a common mistake, such as an unrendered Helm template, that is
    /// reported in place of the parser's `message`.
    pub(crate) fn syntax(message: impl Into<String>, text: &str, offset: usize) -> Self {
        let offset = text.floor_char_boundary(offset);
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let is_error_line = start + line.len() > offset || start + line.len() == text.len();
            if let Some((kind, column)) = common_cause(line, is_error_line) {
                return Self::at(kind, text, start + column);
            }
            if is_error_line {
                break;
            }
            start += line.len();
        }
        Self::at(ErrorKind::Syntax(message.into()), text, offset)
    }
}

/// Looks for a common mistake in a line, and returns it with its byte offset. Tabs and a `{{` in mid-line can be valid
/// YAML, so they count only on the line where parsing failed.
fn common_cause(line: &str, is_error_line: bool) -> Option<(ErrorKind, usize)> {
    let content = line.trim_start_matches([' ', '\t', '-']);
    let indentation = &line[..line.len() - content.len()];
    let at_start = |prefix| line.starts_with(prefix).then_some(0);
    let opening = |prefix| content.starts_with(prefix).then_some(indentation.len());
    let causes = [
        (ErrorKind::Conflict, at_start("<<<<<<< ")),
        (ErrorKind::Fence, at_start("```")),
        (ErrorKind::SlashComment, at_start("//")),
        (ErrorKind::Template, at_start("{{").or(opening("{{-")).or_else(|| line.find("{{").filter(|_| is_error_line))),
        (ErrorKind::Tab, indentation.find('\t').filter(|_| is_error_line)),
        (ErrorKind::NoBreakSpace, opening("\u{a0}").or_else(|| line.find(":\u{a0}").filter(|_| !line.contains(": ")))),
    ];
    causes.into_iter().find_map(|(kind, column)| Some((kind, column?)))
}

impl<P: Into<ErrorKind>> From<P> for Error {
    fn from(kind: P) -> Self {
        Self { kind: kind.into(), position: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(Position { line, .. }) => write!(out, "line {line}: {}", self.kind),
            None => self.kind.fmt(out),
        }
    }
}

impl std::error::Error for Error {}
