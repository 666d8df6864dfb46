//! The search box: words to find in a row, and label selectors.

use qd_model::{Cell, Entry, Row, Selector, SelectorError, TERMINATING};

/// A parsed search.
#[derive(Debug, Default)]
pub struct Search {
    words: Vec<String>,
    selector: Selector,
}

impl Search {
    /// `web crash` finds rows that hold both words. A term with `=`, a leading `!` or a `(set)` selects by label.
    pub fn parse(text: &str) -> Result<Self, SelectorError> {
        let selects = |term: &&str| term.contains(['=', '(']) || term.starts_with('!');
        if text.contains('(') || (selects(&text) && text.parse::<Selector>().is_ok()) {
            return Ok(Self { words: Vec::new(), selector: text.parse()? });
        }
        let (terms, words): (Vec<_>, Vec<_>) = text.split_whitespace().partition(selects);
        Ok(Self { words: words.into_iter().map(str::to_owned).collect(), selector: terms.join(",").parse()? })
    }

    /// Whether the object has the selected labels, and its name, namespace or cells hold every word.
    pub fn matches(&self, entry: &Entry, row: &Row) -> bool {
        self.matches_with(entry, row, std::iter::empty())
    }

    /// As [`Self::matches`], looking through the texts of added columns too.
    pub(super) fn matches_with<'a>(
        &self,
        entry: &'a Entry,
        row: &'a Row,
        added: impl Iterator<Item = &'a str> + Clone,
    ) -> bool {
        let texts = || {
            let common = [&*entry.meta.name, &entry.meta.namespace, if entry.meta.deleting { TERMINATING } else { "" }];
            common.into_iter().chain(row.cells.iter().map(Cell::words)).chain(added.clone())
        };
        self.matches_in(entry, texts)
    }

    /// Whether the object has the selected labels, and these texts hold every word.
    pub(crate) fn matches_in<'a, T: Iterator<Item = &'a str>>(&self, entry: &Entry, texts: impl Fn() -> T) -> bool {
        self.selector.matches(&entry.meta.labels) && self.words.iter().all(|word| texts().any(|text| holds(text, word)))
    }

    /// Whether it looks through texts, and not only labels.
    pub(super) fn has_words(&self) -> bool {
        !self.words.is_empty()
    }

    /// Whether the text holds any of the words.
    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.words.iter().any(|word| holds(text, word))
    }
}

fn holds(text: &str, word: &str) -> bool {
    // Setting this bit makes a letter lower case. The two ends rule out nearly every place without a branch.
    const LOWER: u8 = 0x20;
    let (word, last) = (word.as_bytes(), word.len() - 1);
    let ends = [word[0] | LOWER, word[last] | LOWER];
    let mut parts = text.as_bytes().windows(word.len());
    parts.any(|part| [part[0] | LOWER, part[last] | LOWER] == ends && part.eq_ignore_ascii_case(word))
}
