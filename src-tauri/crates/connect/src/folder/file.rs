//! One file as it was read. Its objects are kept as compact JSON, which takes a fraction of their size as values.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use qd_manifest::{Document, Encoding};
use qd_model::step::Body;
use qd_model::{KindId, catalog};
use serde_json::Value;

use crate::digest::hex_digest;

#[derive(Default)]
pub(super) struct File {
    /// Relative to the folder.
    pub path: PathBuf,
    pub encoding: Encoding,
    pub text: String,
    pub objects: Vec<Stored>,
    /// Why it, or a part of it, was skipped.
    pub note: Option<String>,
    /// Why it cannot be read. Its `objects` are then those that it held when it last could.
    pub error: Option<String>,
}

#[derive(Clone)]
pub(super) struct Stored {
    pub kind: KindId,
    /// As written in the document, so it may be empty.
    pub namespace: Box<str>,
    pub name: Box<str>,
    /// Its position among the file's documents.
    pub document: usize,
    /// Its position in a `List`.
    pub item: Option<usize>,
    range: Range<usize>,
    json: Box<str>,
}

/// One object of one file.
#[derive(Clone)]
pub(super) struct Place {
    pub file: Arc<File>,
    pub position: usize,
}

impl File {
    pub fn skipped(path: PathBuf, cause: impl std::fmt::Display) -> Self {
        Self { path, note: Some(format!("Skipped: {cause}.")), error: Some(cause.to_string()), ..Self::default() }
    }

    /// Keeps the earlier objects if the file no longer parses, as in the middle of an edit or a merge.
    pub fn keeping_objects_of(self, earlier: Option<&Self>) -> Self {
        match (&self.error, earlier) {
            (Some(error), Some(earlier)) if !earlier.objects.is_empty() => {
                let note = Some(format!("It can no longer be read: {error}. Its objects are shown as they last were."));
                Self { objects: earlier.objects.clone(), note, ..self }
            }
            _ => self,
        }
    }

    /// Guesses whether a file that does not parse holds this object, by looking for `kind:` and `name:` in its text.
    pub fn mentions(&self, kind: &str, name: &str) -> bool {
        let words = self.text.split(|letter: char| letter.is_whitespace() || "\"',{}".contains(letter));
        let words: Vec<_> = words.map(|word| word.trim_end_matches(':')).filter(|word| !word.is_empty()).collect();
        [["kind", kind], ["name", name]].iter().all(|pair| words.windows(2).any(|own| own == pair))
    }

    pub fn parse(path: PathBuf, encoding: Encoding, text: String) -> Self {
        let (mut objects, mut count) = (Vec::new(), 0);
        let read = qd_manifest::read_each(&text, |document| {
            objects.extend(Stored::of(document, count));
            count += 1;
        });
        let note = match (read, count - objects.len()) {
            (Err(error), _) => return Self { encoding, text, ..Self::skipped(path, error) },
            (Ok(()), 0) => None,
            (Ok(()), _) if objects.is_empty() => Some("Skipped: it holds nothing with a kind and a name.".to_owned()),
            (Ok(()), skipped) => {
                Some(format!("Skipped {skipped} of its {count} documents, for lack of a kind or a name."))
            }
        };
        Self { path, encoding, text, objects, note, error: None }
    }
}

impl Stored {
    fn of(Document { value, range, item }: Document, document: usize) -> Option<Self> {
        let kind = catalog::identify(&value)?;
        let meta = catalog::meta(&kind, &value);
        let (namespace, name) = (meta.namespace, Some(meta.name).filter(|name| !name.is_empty())?);
        Some(Self { kind, namespace, name, document, item, range, json: serde_json::to_string(&value).ok()?.into() })
    }
}

impl Place {
    pub fn stored(&self) -> &Stored {
        &self.file.objects[self.position]
    }

    pub fn json(&self) -> &str {
        &self.stored().json
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(self.json()).unwrap_or_default()
    }

    pub fn body(&self) -> Body {
        let document = Document { value: self.value(), range: self.stored().range.clone(), item: self.stored().item };
        Body { text: Some(document.text(&self.file.text)), value: document.value }
    }

    /// A short digest that tells apart objects of the same name in one file.
    pub fn content_mark(&self) -> String {
        hex_digest(self.stored().json.as_bytes())[..8].to_owned()
    }

    pub fn has_value_of(&self, other: &Self) -> bool {
        std::ptr::eq(self.stored(), other.stored()) || self.stored().json == other.stored().json
    }
}
