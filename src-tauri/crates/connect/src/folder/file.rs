//! One file as it was read.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use qd_manifest::{Document, Encoding, Pieces};
use qd_model::checkout::{Checkout, Role, SETTINGS_FILE, Settings};
use qd_model::fate::UnreadableSpec;
use qd_model::step::Body;
use rayon::prelude::*;
use serde_json::Value;

use super::part::{Contents, Part, Stored};
use super::text::Text;
use crate::digest::hex_digest;

/// Small enough to unpack whenever one of its objects is opened.
const PIECE_BYTES: usize = 256 << 10;
/// A larger piece is no single object, but a text in which no cut was found.
const MAX_PIECE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct File {
    /// Relative to the folder.
    pub path: PathBuf,
    pub encoding: Encoding,
    /// Its text: in one part, in many if it is large, and in none if it could not be had.
    parts: Vec<Text>,
    pub objects: Vec<Stored>,
    /// What each document that is not among `objects` is, by its content.
    pub others: Vec<Role>,
    pub is_encrypted: bool,
    /// What it says, if it is the folder's settings file.
    pub settings: Option<Arc<Settings>>,
    /// What to tell the user if it cannot be used.
    pub note: Option<String>,
    /// Why it cannot be read. Its `objects` are then those that it held when it last could.
    pub error: Option<String>,
}

/// One object of one file.
#[derive(Clone)]
pub(super) struct Place {
    pub file: Arc<File>,
    pub position: usize,
    /// What the object is in its checkout.
    pub role: Role,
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
        let text = self.text();
        let words = text.split(|letter: char| letter.is_whitespace() || "\"',{}".contains(letter));
        let words: Vec<_> = words.map(|word| word.trim_end_matches(':')).filter(|word| !word.is_empty()).collect();
        [["kind", kind], ["name", name]].iter().all(|pair| words.windows(2).any(|own| own == pair))
    }

    pub fn parse(path: PathBuf, encoding: Encoding, text: String) -> Self {
        let file = if path == Path::new(SETTINGS_FILE) {
            let settings = Settings::parse(text.as_bytes());
            let note = settings.as_ref().err().map(|error| format!("None of its settings are used: {error}."));
            Self { path, note, settings: settings.ok().map(Arc::new), ..Self::default() }
        } else {
            match Contents::of_text(&text) {
                Ok(contents) => Self::holding(path, contents),
                Err(error) => Self::skipped(path, error),
            }
        };
        Self { encoding, parts: vec![Text::Plain(text.into())], ..file }
    }

    /// Reads a large file on all cores, without ever holding it whole. `None` if only [`Self::parse`] can read it.
    pub fn parse_in_pieces(path: PathBuf, mut saved: impl BufRead + Send) -> Option<Self> {
        let encoding = Encoding::of(saved.fill_buf().ok()?);
        let pieces = Pieces::new(saved, PIECE_BYTES).enumerate().par_bridge();
        let read = pieces.map(|(number, piece)| {
            Some((number, Part::of_piece(&piece.ok().filter(|piece| piece.size() <= MAX_PIECE_BYTES)?)?))
        });
        let mut read: Vec<_> = read.collect::<Option<_>>()?;
        read.sort_unstable_by_key(|(number, _)| *number);
        let (mut contents, mut parts) = (Contents::default(), Vec::new());
        for (number, part) in read {
            contents.append(number, part.contents);
            parts.push(part.text);
        }
        Some(Self { encoding, parts, ..Self::holding(path, contents) })
    }

    fn holding(path: PathBuf, Contents { objects, others, is_encrypted }: Contents) -> Self {
        Self { path, objects, others, is_encrypted, ..Self::default() }
    }

    /// This unpacks a large file.
    pub fn text(&self) -> Cow<'_, str> {
        match &*self.parts {
            [only] => only.get(),
            parts => parts.iter().map(Text::get).collect::<String>().into(),
        }
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.parts.first(), Some(Text::Packed(_)))
    }

    /// Whether these are the very bytes that it was read from.
    pub fn is_saved_as(&self, mut saved: impl Read) -> io::Result<bool> {
        // Only UTF-8 is read in pieces, and only the first has a byte order mark.
        let encodings = std::iter::once(self.encoding).chain(std::iter::repeat(Encoding::Utf8));
        for (part, encoding) in self.parts.iter().zip(encodings) {
            let (own, mut found) = (encoding.encode(&part.get()), Vec::new());
            saved.by_ref().take(own.len() as u64).read_to_end(&mut found)?;
            if found != own {
                return Ok(false);
            }
        }
        Ok(!self.parts.is_empty() && saved.read(&mut [0])? == 0)
    }

    /// Why it, or a part of it, is not listed. Files that are plainly something else need no explaining.
    pub fn remark(&self, checkout: &Checkout) -> Option<String> {
        if self.note.is_some() {
            return self.note.clone().filter(|_| self.error.is_none() || self.is_broken(checkout));
        }
        let roles: Vec<_> = self.others.iter().map(|own| checkout.role(&self.path, *own)).collect();
        let count = self.objects.len() + roles.len();
        match roles.iter().filter(|role| matches!(role, Role::Manifest | Role::Unknown)).count() {
            _ if roles.contains(&Role::Encrypted) => {
                Some("Skipped: it is encrypted with SOPS, its kind included.".to_owned())
            }
            0 => None,
            _ if self.objects.is_empty() => Some("Skipped: it holds nothing with a kind and a name.".to_owned()),
            skipped => Some(format!("Skipped {skipped} of its {count} documents, for lack of a kind or a name.")),
        }
    }

    /// What is known of the FATE party that it is meant to hold, if it does not parse or names nothing.
    pub fn unreadable_spec(&self, checkout: &Checkout) -> Option<UnreadableSpec> {
        let is_nameless = || {
            self.objects.is_empty() && self.others.iter().any(|own| checkout.role(&self.path, *own) == Role::Manifest)
        };
        let cause = match &self.error {
            Some(error) => self.is_broken(checkout).then_some(error.as_str()),
            None => is_nameless().then_some("it has no `name`"),
        }?;
        let spec = UnreadableSpec::guess(&self.path.display().to_string(), &self.text(), cause)?;
        Some(UnreadableSpec { is_listed: !self.objects.is_empty(), ..spec })
    }

    /// Whether it cannot be read, and may be meant to hold objects.
    pub fn is_broken(&self, checkout: &Checkout) -> bool {
        self.error.is_some()
            && checkout.role_of_unreadable(&self.path, &self.text()).is_none_or(|role| {
                // A file that could not be read at all has no text to judge it by.
                self.parts.is_empty() && role == Role::Configuration
                    || !self.objects.is_empty() && checkout.role_of_file(&self.path).is_none()
            })
    }
}

impl Place {
    pub fn stored(&self) -> &Stored {
        &self.file.objects[self.position]
    }

    pub fn json(&self) -> Cow<'_, str> {
        self.stored().json.get()
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json()).unwrap_or_default()
    }

    pub fn body(&self) -> Body {
        let document = Document { value: self.value(), range: self.stored().range.clone(), item: self.stored().item };
        // The objects of a file that no longer parses are not those of its text.
        let part = self.file.parts.get(self.stored().part).filter(|_| self.file.error.is_none());
        Body { text: part.map(|part| document.text(&part.get())), value: document.value }
    }

    /// A short digest that tells apart objects of the same name in one file.
    pub fn content_mark(&self) -> String {
        hex_digest(self.json().as_bytes())[..8].to_owned()
    }

    pub fn has_value_of(&self, other: &Self) -> bool {
        std::ptr::eq(self.stored(), other.stored()) || self.json() == other.json()
    }
}
