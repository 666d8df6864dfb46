//! One file as it was read. Its objects are kept as compact JSON, which takes a fraction of their size as values.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use qd_manifest::{Document, Encoding, Json};
use qd_model::checkout::{self, Checkout, Role, SETTINGS_FILE, Settings};
use qd_model::fate::UnreadableSpec;
use qd_model::step::Body;
use qd_model::{KindId, Meta, catalog};
use serde_json::Value;

use crate::digest::hex_digest;

#[derive(Default)]
pub(super) struct File {
    /// Relative to the folder.
    pub path: PathBuf,
    pub encoding: Encoding,
    pub text: String,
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
        let words = self.text.split(|letter: char| letter.is_whitespace() || "\"',{}".contains(letter));
        let words: Vec<_> = words.map(|word| word.trim_end_matches(':')).filter(|word| !word.is_empty()).collect();
        [["kind", kind], ["name", name]].iter().all(|pair| words.windows(2).any(|own| own == pair))
    }

    pub fn parse(path: PathBuf, encoding: Encoding, text: String) -> Self {
        if path == Path::new(SETTINGS_FILE) {
            let settings = Settings::parse(text.as_bytes());
            let note = settings.as_ref().err().map(|error| format!("None of its settings are used: {error}."));
            return Self { path, encoding, text, note, settings: settings.ok().map(Arc::new), ..Self::default() };
        }
        let (mut objects, mut others, mut is_encrypted) = (Vec::new(), Vec::new(), false);
        let read = qd_manifest::read_each(&text, |document| {
            let role = Role::of(&document.value);
            is_encrypted |= checkout::is_encrypted(&document.value);
            match Stored::of(document, objects.len() + others.len(), role) {
                Some(stored) => objects.push(stored),
                None => others.push(role),
            }
        });
        match read {
            Ok(()) => Self { path, encoding, text, objects, others, is_encrypted, ..Self::default() },
            Err(error) => Self { encoding, text, ..Self::skipped(path, error) },
        }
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
        };
        let spec = UnreadableSpec::guess(&self.path.display().to_string(), &self.text, cause?)?;
        Some(UnreadableSpec { is_listed: !self.objects.is_empty(), ..spec })
    }

    /// Whether it cannot be read, and may be meant to hold objects.
    pub fn is_broken(&self, checkout: &Checkout) -> bool {
        self.error.is_some()
            && checkout.role_of_unreadable(&self.path, &self.text).is_none_or(|role| {
                // A file that could not be read at all has no text to judge it by.
                self.text.is_empty() && role == Role::Configuration
                    || !self.objects.is_empty() && checkout.role_of_file(&self.path).is_none()
            })
    }
}

impl Stored {
    fn of(Document { value, range, item }: Document, document: usize, role: Role) -> Option<Self> {
        let kind = catalog::identify(&value).filter(|_| matches!(role, Role::Manifest | Role::Patch))?;
        let meta = catalog::meta(&kind, &value);
        let (name, json) = (listed_name(&meta, &value)?.into(), serde_json::to_string(&value).ok()?.into());
        let is_name_generated = meta.name.is_empty();
        Some(Self { kind, namespace: meta.namespace, name, is_name_generated, role, document, item, range, json })
    }
}

/// The name under which a document is listed: its own, or else the prefix from which a server would make one.
pub(super) fn listed_name<'a>(meta: &'a Meta, document: &'a Value) -> Option<&'a str> {
    Some(&*meta.name).filter(|name| !name.is_empty()).or(document.stated("metadata.generateName"))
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
