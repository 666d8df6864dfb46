//! What a write did to its file. History keeps it, so that Undo can restore the file byte for byte.

use std::ffi::OsString;
use std::path::Path;

use qd_manifest::Encoding;
use qd_model::step::Step;
use serde::{Deserialize, Serialize};

use super::file::{File, Place};
use super::part::Stored;
use crate::digest::hex_digest;

/// How many objects on each side of a deleted one are remembered.
const NEIGHBOURS: usize = 16;

#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    path: OsString,
    pub encoding: Encoding,
    /// The file's Unix permissions.
    pub mode: Option<u32>,
    existed: bool,
    /// The digest of the text after the write. `None` if the write removed the file.
    digest: Option<String>,
    /// At the offset `at`, the write put `inserted` bytes in the place of `removed`.
    at: usize,
    inserted: usize,
    removed: String,
    pub gap: Option<Gap>,
}

/// Where a deleted document stood, for putting it back into a file that has changed since.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Gap {
    /// The text that was taken out.
    pub cut: String,
    label: String,
    /// The objects before and after it, the nearest first.
    previous: Vec<String>,
    next: Vec<String>,
}

impl Receipt {
    /// `None` stands for a file that is not there.
    pub fn new(path: &Path, old: Option<&File>, new: Option<&str>, mode: Option<u32>, gap: Option<Gap>) -> Self {
        let (before, after) = (old.map(File::text).unwrap_or_default(), new.unwrap_or_default());
        let same = |(one, other): &(u8, u8)| one == other;
        let at = before.floor_char_boundary(before.bytes().zip(after.bytes()).take_while(same).count());
        let common_end = before[at..].bytes().rev().zip(after[at..].bytes().rev()).take_while(same).count();
        let end = before.ceil_char_boundary(before.len() - common_end);
        Self {
            path: path.into(),
            encoding: old.map(|file| file.encoding).unwrap_or_default(),
            mode,
            existed: old.is_some(),
            digest: new.map(|text| hex_digest(text.as_bytes())),
            at,
            inserted: after.len() - (before.len() - end) - at,
            removed: before[at..end].to_owned(),
            gap,
        }
    }

    /// The receipt of the write that a step reverses.
    pub fn reversed_by(step: &Step) -> Option<Self> {
        Self::deserialize(step.restores.as_ref()?.receipt.as_ref()?).ok()
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    /// The file's text before the write, provided that `now` is just as the write left it.
    /// The inner `None` says that there was no file.
    pub fn text_before(&self, now: Option<&File>) -> Option<Option<String>> {
        let text = now.map(File::text);
        if text.as_ref().map(|text| hex_digest(text.as_bytes())) != self.digest {
            return None;
        }
        let text = text.unwrap_or_default();
        let before = [text.get(..self.at)?, &self.removed, text.get(self.at + self.inserted..)?].concat();
        Some(self.existed.then_some(before))
    }
}

impl Gap {
    pub fn around(place: &Place, cut: String) -> Self {
        let (previous, next) = place.file.objects.split_at(place.position);
        let previous = previous.iter().rev().take(NEIGHBOURS).map(label).collect();
        Self {
            cut,
            label: label(place.stored()),
            previous,
            next: next.iter().skip(1).take(NEIGHBOURS).map(label).collect(),
        }
    }

    /// The position at which to reinsert the document: beside the nearest of its neighbours that remain.
    pub fn position_in(&self, file: &File, step: &Step) -> usize {
        let receipts = step.restores.iter().flat_map(|restored| &restored.other_receipts);
        let earlier: Vec<_> = receipts.filter_map(|receipt| Receipt::deserialize(receipt).ok()?.gap).collect();
        // An object that was deleted earlier and is already restored is not among our neighbours. Its own receipt says
        // on which side of us it stood.
        let gap_of = |document: usize| {
            let object = label(file.objects.iter().find(|own| own.document == document)?);
            earlier.iter().find(|gap| gap.label == object)
        };
        let mut position = self.beside_neighbours(file);
        while gap_of(position).is_some_and(|gap| gap.next.contains(&self.label)) {
            position += 1;
        }
        while position.checked_sub(1).and_then(gap_of).is_some_and(|gap| gap.previous.contains(&self.label)) {
            position -= 1;
        }
        position
    }

    fn beside_neighbours(&self, file: &File) -> usize {
        let find = |wanted: Option<&String>| {
            file.objects.iter().find(|own| Some(&label(own)) == wanted).map(|own| own.document)
        };
        let beside =
            |distance| find(self.previous.get(distance)).map(|it| it + 1).or_else(|| find(self.next.get(distance)));
        let was_first = self.previous.is_empty() && !self.next.is_empty();
        (0..NEIGHBOURS).find_map(beside).unwrap_or(if was_first {
            0
        } else {
            file.objects.last().map_or(0, |last| last.document + 1)
        })
    }
}

/// Identifies an object by a digest, since the word `Secret` in a receipt would make it look sensitive.
fn label(object: &Stored) -> String {
    hex_digest(format!("{} {}/{}", object.kind, object.namespace, object.name).as_bytes())[..16].to_owned()
}
