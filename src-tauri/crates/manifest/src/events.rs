//! Turns YAML or JSON text into one kind of event stream, with the byte range of each event.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;
use serde_saphyr::granit_parser::{self as yaml, ErrorKind as ParserError, ScalarStyle, StrInput, StructureStyle};

use crate::lines::line_start;
use crate::node::Style;
use crate::{Error, ErrorKind, Result};

pub(crate) enum Event<'a> {
    /// `explicit` is true if the document starts with `---`.
    DocumentStart {
        explicit: bool,
    },
    DocumentEnd,
    /// `tag` is a tag's name without its `!`, such as `str`.
    Scalar {
        text: Cow<'a, str>,
        style: Style,
        tag: Option<String>,
    },
    Alias(usize),
    Open {
        map: bool,
        flow: bool,
    },
    Close,
    End,
}

pub(crate) struct Token<'a> {
    pub event: Event<'a>,
    pub range: Range<usize>,
    pub anchor: Option<usize>,
}

pub(crate) struct Events<'a> {
    text: &'a str,
    source: Source<'a>,
}

enum Source<'a> {
    Yaml(Box<yaml::Parser<'a, StrInput<'a>>>),
    Json(JsonLexer),
}

/// True if the text is one or more JSON objects. Several in a row are not valid YAML, so JSON has its own lexer.
pub(crate) fn is_json(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    text.trim_ascii_start().starts_with('{')
        && serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str) -> Self {
        let source = if is_json(text) {
            Source::Json(JsonLexer::default())
        } else {
            let options = yaml::options! { emit_comments: false };
            Source::Yaml(Box::new(yaml::Parser::new_from_str_with_options(text, options)))
        };
        Self { text, source }
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        match &mut self.source {
            Source::Json(lexer) => lexer.next(self.text),
            Source::Yaml(parser) => loop {
                match parser.next_event() {
                    Some(Ok((event, span))) => {
                        let anchor = event.anchor_id();
                        if let Some(event) = translate(event) {
                            return Ok(Token { event, range: span.byte_range().unwrap_or_default(), anchor });
                        }
                    }
                    Some(Err(error)) => return Err(to_error(&error, self.text)),
                    None => return Ok(end(self.text)),
                }
            },
        }
    }
}

fn end(text: &str) -> Token<'_> {
    Token { event: Event::End, range: text.len()..text.len(), anchor: None }
}

fn translate(event: yaml::Event<'_>) -> Option<Event<'_>> {
    Some(match event {
        yaml::Event::DocumentStart { explicit, .. } => Event::DocumentStart { explicit },
        yaml::Event::DocumentEnd { .. } => Event::DocumentEnd,
        yaml::Event::Alias { anchor_id, .. } => Event::Alias(anchor_id),
        yaml::Event::Scalar { value, style, tag, .. } => {
            let style = match style {
                ScalarStyle::Plain { implicit: true, .. } => Style::Omitted,
                ScalarStyle::Plain { .. } => Style::Plain,
                ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
                ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
                _ => Style::Block,
            };
            let text = if style == Style::Omitted { Cow::Borrowed("") } else { value };
            Event::Scalar { text, style, tag: tag.map(|tag| tag.core_suffix().unwrap_or(tag.suffix()).to_owned()) }
        }
        yaml::Event::SequenceStart { style, .. } => Event::Open { map: false, flow: style == StructureStyle::Flow },
        yaml::Event::MappingStart { style, .. } => Event::Open { map: true, flow: style == StructureStyle::Flow },
        yaml::Event::SequenceEnd { .. } | yaml::Event::MappingEnd { .. } => Event::Close,
        _ => return None,
    })
}

/// Rewords the YAML parser's error for the user.
fn to_error(error: &yaml::ScanError, text: &str) -> Error {
    let offset = error.marker().byte_offset().unwrap_or_default();
    let message = match error.kind() {
        ParserError::RecursionLimitExceeded => return Error::at(ErrorKind::TooDeep, text, offset),
        ParserError::TabNotAllowed
        | ParserError::TabInBlockIndentation
        | ParserError::TabInIndentation
        | ParserError::TabInPlainScalar
        | ParserError::TabAtBlockScalarStart => return tab_error(text, offset),
        ParserError::MappingValueNotAllowed | ParserError::InvalidColonPlacement => {
            "a `:` is out of place. Check this line's indentation, or quote a value that holds `: `"
        }
        ParserError::ExpectedBlockMappingKey | ParserError::ExpectedBlockSequenceEntry => {
            "this line does not line up with the ones above it. Check its indentation"
        }
        ParserError::SimpleKeyExpected => "a key needs a `:` and a space after it",
        ParserError::UnclosedQuotedScalar => "a quote is never closed",
        ParserError::UnknownAnchor => "this alias names no anchor. Quote a value that starts with `*`",
        _ => &format!("this is not valid YAML: {}", error.info()),
    };
    Error::syntax(message, text, offset)
}

/// An error at the offending tab. The parser's own offset may point at the value before it.
fn tab_error(text: &str, offset: usize) -> Error {
    let from = line_start(text, text.floor_char_boundary(offset));
    Error::at(ErrorKind::Tab, text, text[from..].find('\t').map_or(offset, |at| from + at))
}

/// Produces events from text that [`is_json`] has already validated.
#[derive(Default)]
struct JsonLexer {
    offset: usize,
    depth: usize,
    in_document: bool,
    /// True if the previous event closed the document's outermost object.
    closed: bool,
}

impl JsonLexer {
    fn next<'a>(&mut self, text: &'a str) -> Result<Token<'a>> {
        let bytes = text.as_bytes();
        if std::mem::take(&mut self.closed) {
            self.in_document = false;
            return Ok(Token { event: Event::DocumentEnd, range: self.offset..self.offset, anchor: None });
        }
        while matches!(bytes.get(self.offset), Some(b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' | 0x80..)) {
            self.offset += 1;
        }
        let start = self.offset;
        let (event, length) = match bytes.get(start) {
            None => return Ok(end(text)),
            Some(b'{') if !self.in_document => {
                self.in_document = true;
                (Event::DocumentStart { explicit: false }, 0)
            }
            Some(_) if !self.in_document => return Err(Error::syntax("an object is expected here", text, start)),
            Some(opener @ (b'{' | b'[')) => {
                self.depth += 1;
                (Event::Open { map: *opener == b'{', flow: true }, 1)
            }
            Some(b'}' | b']') => {
                self.depth -= 1;
                self.closed = self.depth == 0;
                (Event::Close, 1)
            }
            Some(b'"') => string(text, start)?,
            Some(_) => {
                let length = text[start..].find([',', '}', ']', ' ', '\t', '\r', '\n']).unwrap_or(text.len() - start);
                (Event::Scalar { text: text[start..start + length].into(), style: Style::Plain, tag: None }, length)
            }
        };
        self.offset += length;
        Ok(Token { event, range: start..self.offset, anchor: None })
    }
}

/// Reads the JSON string at `start`. Returns its event and its length in bytes, including the quotes.
fn string(text: &str, start: usize) -> Result<(Event<'_>, usize)> {
    let (mut end, mut escaped) = (start + 1, false);
    while text.as_bytes()[end] != b'"' {
        let escape = text.as_bytes()[end] == b'\\';
        escaped |= escape;
        end += 1 + usize::from(escape);
    }
    let content = if escaped {
        let unescaped = serde_json::from_str(&text[start..=end]);
        Cow::Owned(unescaped.map_err(|_| Error::syntax("a `\\u` escape is not a character", text, start))?)
    } else {
        Cow::Borrowed(&text[start + 1..end])
    };
    Ok((Event::Scalar { text: content, style: Style::DoubleQuoted, tag: None }, end + 1 - start))
}
