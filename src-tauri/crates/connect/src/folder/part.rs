//! The text and the documents of a whole file, or of one piece of a large one.

use std::ops::Range;

use qd_manifest::{Document, Json, Piece};
use qd_model::checkout::{self, Role};
use qd_model::{KindId, Meta, catalog};
use serde_json::Value;

use super::text::Text;
use crate::{PackedText, Packer};

pub(super) struct Part {
    pub text: Text,
    pub contents: Contents,
}

#[derive(Default)]
pub(super) struct Contents {
    pub objects: Vec<Stored>,
    /// What each document that is not among `objects` is, by its content.
    pub others: Vec<Role>,
    pub is_encrypted: bool,
}

/// An object, kept as compact JSON, which takes a fraction of its size as a value.
#[derive(Clone)]
pub(super) struct Stored {
    pub kind: KindId,
    /// As written in the document, so it may be empty.
    pub namespace: Box<str>,
    /// Or the prefix from which a server would make one.
    pub name: Box<str>,
    pub is_name_generated: bool,
    /// By its content alone.
    pub role: Role,
    /// Its position among the file's documents.
    pub document: usize,
    /// The position of its part among the file's.
    pub part: usize,
    /// Its position in a `List`, and its range, both within its part.
    pub item: Option<usize>,
    pub range: Range<usize>,
    pub json: Text,
}

impl Part {
    pub fn of_piece(piece: &Piece) -> Option<Self> {
        let (mut contents, mut packer) = (Contents::default(), Packer::default());
        let mut pack = |json: String, meta: &Meta| {
            Text::Packed(packer.pack(&json, meta.owner.as_ref().map_or("", |owner| &owner.name)))
        };
        let text = piece.read(|document| contents.add(document, &mut pack))?;
        Some(Self { text: Text::Packed(PackedText::new(&text)), contents })
    }
}

impl Contents {
    pub fn of_text(text: &str) -> qd_manifest::Result<Self> {
        let mut contents = Self::default();
        qd_manifest::read_each(text, |document| contents.add(document, |json, _| Text::Plain(json.into())))?;
        Ok(contents)
    }

    /// Adds those of the file's part number `part`.
    pub fn append(&mut self, part: usize, more: Self) {
        let earlier = self.objects.len() + self.others.len();
        self.objects.extend(more.objects.into_iter().map(|own| Stored {
            document: earlier + own.document,
            part,
            ..own
        }));
        self.others.extend(more.others);
        self.is_encrypted |= more.is_encrypted;
    }

    fn add(&mut self, Document { value, range, item }: Document, keep: impl FnOnce(String, &Meta) -> Text) {
        let (role, document) = (Role::of(&value), self.objects.len() + self.others.len());
        self.is_encrypted |= checkout::is_encrypted(&value);
        let stored =
            catalog::identify(&value).filter(|_| matches!(role, Role::Manifest | Role::Patch)).and_then(|kind| {
                let meta = catalog::meta(&kind, &value);
                let (name, json) =
                    (listed_name(&meta, &value)?.into(), keep(serde_json::to_string(&value).ok()?, &meta));
                let (namespace, is_name_generated) = (Box::from(&*meta.namespace), meta.name.is_empty());
                Some(Stored { kind, namespace, name, is_name_generated, role, document, part: 0, item, range, json })
            });
        match stored {
            Some(stored) => self.objects.push(stored),
            None => self.others.push(role),
        }
    }
}

/// The name under which a document is listed: its own, or else the prefix from which a server would make one.
pub(super) fn listed_name<'a>(meta: &'a Meta, document: &'a Value) -> Option<&'a str> {
    Some(&*meta.name).filter(|name| !name.is_empty()).or(document.stated("metadata.generateName"))
}
