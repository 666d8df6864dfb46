//! Cuts a large file into pieces that can be read apart, so that a dump is read on all cores and never held whole.
//!
//! A cut is only a guess from the look of the text. A piece that does not read on its own says so, and the caller then
//! reads the file whole, which also puts a mistake on its right line.

use std::io::{self, BufRead};
use std::sync::Arc;

use crate::events::is_json;
use crate::{Document, Json, decode, parser};

/// The start of a `List`, up to its first item.
type Opening = Arc<[u8]>;

/// A run of whole documents, or of whole items of a `List`.
pub struct Piece {
    bytes: Vec<u8>,
    is_json: bool,
    /// Of the `List` within which it starts.
    opening: Option<Opening>,
    ends_in_list: bool,
}

impl Piece {
    /// In bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }
    /// Calls `visit` with each document, and returns the piece's text. Ranges and the numbers of items count from the
    /// piece's start. `None` if the piece may mean something else as a part of the whole.
    pub fn read(&self, mut visit: impl FnMut(Document)) -> Option<String> {
        let (opening, own) = (decode(self.opening.as_deref().unwrap_or_default()).ok()?, decode(&self.bytes).ok()?);
        let whole = match self.is_json && self.ends_in_list {
            true => [&opening, own.strip_suffix(',')?, "]}"].concat(),
            false => [&*opening, &own].concat(),
        };
        if self.is_json != is_json(&whole) {
            return None;
        }
        let (mut starts_with_item, mut ends_with_item, mut has_kinds) = (None, false, true);
        let read = parser::scan_without_aliases(&whole, &mut |document, _| {
            ends_with_item = document.item.is_some();
            starts_with_item.get_or_insert(ends_with_item);
            // A `List` may name its items' kind after them, in another piece.
            has_kinds &= !ends_with_item || document.value.has("kind");
            let [start, end] = [document.range.start, document.range.end].map(|at| at.saturating_sub(opening.len()));
            visit(Document { range: start..end, ..document });
        });
        let is_cut_between_items =
            (self.opening.is_none() || starts_with_item == Some(true)) && (!self.ends_in_list || ends_with_item);
        (read.is_ok() && has_kinds && is_cut_between_items).then_some(own)
    }
}

/// The pieces of a file, each of `size` bytes and as many more as reach to the next place to cut.
pub struct Pieces<R> {
    source: R,
    size: usize,
    /// Read, and not yet given out.
    pending: Vec<u8>,
    /// Known once the first line has been read.
    cutter: Option<Cutter>,
    /// Of the `List` within which `pending` starts.
    opening: Option<Opening>,
}

enum Cutter {
    Yaml(Yaml),
    Json(Brackets),
}

/// A place at which a piece may end.
struct Cut {
    at: usize,
    /// Of the `List` that it lies within.
    opening: Option<Opening>,
}

impl<R: BufRead> Pieces<R> {
    pub fn new(source: R, size: usize) -> Self {
        Self { source, size, pending: Vec::new(), cutter: None, opening: None }
    }

    fn next_cut(&mut self) -> io::Result<Cut> {
        if self.cutter.is_none() {
            let start = self.source.fill_buf()?;
            let is_json = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii().starts_with(b"{");
            self.cutter = Some(if is_json { Cutter::Json(Brackets::default()) } else { Cutter::Yaml(Yaml::default()) });
        }
        loop {
            let from = self.pending.len();
            let cut = match &mut self.cutter {
                Some(Cutter::Json(json)) if self.source.read_until(b',', &mut self.pending)? > 0 => {
                    json.cut_after(&self.pending, from)
                }
                Some(Cutter::Yaml(yaml)) if self.source.read_until(b'\n', &mut self.pending)? > 0 => {
                    yaml.cut_before(&self.pending, from)
                }
                _ => return Ok(Cut { at: from, opening: None }),
            };
            if let Some(cut) = cut.filter(|cut| cut.at >= self.size) {
                return Ok(cut);
            }
        }
    }
}

impl<R: BufRead> Iterator for Pieces<R> {
    type Item = io::Result<Piece>;

    fn next(&mut self) -> Option<Self::Item> {
        let Cut { at, opening } = match self.next_cut() {
            Ok(Cut { at: 0, .. }) => return None,
            Ok(cut) => cut,
            Err(error) => return Some(Err(error)),
        };
        if let Some(Cutter::Yaml(Yaml::BeforeList { document })) = &mut self.cutter {
            *document = 0;
        }
        let rest = self.pending.split_off(at);
        Some(Ok(Piece {
            bytes: std::mem::replace(&mut self.pending, rest),
            is_json: matches!(self.cutter, Some(Cutter::Json(_))),
            ends_in_list: opening.is_some(),
            opening: std::mem::replace(&mut self.opening, opening),
        }))
    }
}

/// Where in its document the last line of YAML was.
enum Yaml {
    /// `document` is the offset of the document's start.
    BeforeList {
        document: usize,
    },
    BeforeFirstItem(Opening),
    /// The items' dashes are indented by so many spaces.
    InList(Opening, usize),
    AfterList,
}

impl Default for Yaml {
    fn default() -> Self {
        Self::BeforeList { document: 0 }
    }
}

impl Yaml {
    /// Follows the line that starts at `at`.
    fn cut_before(&mut self, text: &[u8], at: usize) -> Option<Cut> {
        let indent = text[at..].iter().take_while(|byte| **byte == b' ').count();
        let line = text[at + indent..].trim_ascii_end();
        let starts_with = |word: &[u8]| line.strip_prefix(word).is_some_and(|rest| matches!(rest, [] | [b' ', ..]));
        *self = match &*self {
            _ if line.is_empty() || line.starts_with(b"#") => return None,
            _ if indent == 0 && starts_with(b"---") => {
                *self = Self::BeforeList { document: at };
                return Some(Cut { at, opening: None });
            }
            Self::BeforeList { document } if indent == 0 && line == b"items:" => {
                Self::BeforeFirstItem(text[*document..].into())
            }
            Self::BeforeList { .. } => return None,
            Self::BeforeFirstItem(opening) if starts_with(b"-") => Self::InList(opening.clone(), indent),
            Self::InList(_, dashes) if indent > *dashes => return None,
            Self::InList(opening, dashes) if indent == *dashes && starts_with(b"-") => {
                return Some(Cut { at, opening: Some(opening.clone()) });
            }
            _ => Self::AfterList,
        };
        None
    }
}

/// How deep in JSON's brackets the last byte was. Only a `List` that opens the file is cut.
#[derive(Default)]
struct Brackets {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    opening: Option<Opening>,
    is_past_list: bool,
}

impl Brackets {
    /// Follows the bytes from `from` on, which end with a comma or with the file.
    fn cut_after(&mut self, text: &[u8], from: usize) -> Option<Cut> {
        for (at, byte) in (from..).zip(&text[from..]) {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => {
                    let key = text[..at].trim_ascii_end().strip_suffix(b":").unwrap_or_default().trim_ascii_end();
                    if self.depth == 1 && *byte == b'[' && !self.is_past_list && key.ends_with(b"\"items\"") {
                        self.opening = Some(text[..=at].into());
                    }
                    self.depth += 1;
                }
                b'}' | b']' => {
                    self.depth = self.depth.saturating_sub(1);
                    self.is_past_list |= self.depth == 0 || self.depth == 1 && self.opening.is_some();
                }
                _ => {}
            }
        }
        let is_between_items = self.depth == 2 && !self.in_string && !self.is_past_list && text.ends_with(b",");
        let opening = self.opening.as_ref().filter(|_| is_between_items)?;
        Some(Cut { at: text.len(), opening: Some(opening.clone()) })
    }
}
