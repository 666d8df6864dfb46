//! The phrases that the notes on impact share.

use indexmap::IndexSet;
use qd_model::wording::abridged;
use qd_model::{Cell, Dependency, Entry, Incomplete, Note, NoteLevel, Part, Purpose};

/// The most rows under one note.
const MOST_ROWS: usize = 20;
/// The most names in one sentence.
const MOST_NAMES: usize = 4;

/// "a, b and c", without repeats. Of many, the first few and how many more.
pub(super) fn distinct(names: impl IntoIterator<Item = String>) -> String {
    abridged(names.into_iter().collect::<IndexSet<_>>(), MOST_NAMES)
}

/// "key `url`" or "port 80".
pub(super) fn part(part: &Part) -> String {
    match part {
        Part::Key(key) => format!("key `{key}`"),
        Part::Port(number) => format!("port {number}"),
        Part::PortName(name) => format!("port `{name}`"),
    }
}

/// How something is used: "environment (url), volume".
pub(super) fn manner(uses: &[&Dependency]) -> String {
    let mut purposes: Vec<_> = uses.iter().map(|it| it.purpose).collect();
    purposes.sort();
    purposes.dedup();
    let described = |purpose: Purpose| {
        let parts = uses.iter().filter(|it| it.purpose == purpose).filter_map(|it| it.part.as_ref());
        let parts = distinct(parts.map(|it| match it {
            Part::Key(name) | Part::PortName(name) => name.to_string(),
            Part::Port(_) => part(it),
        }));
        if parts.is_empty() { word(purpose).to_owned() } else { format!("{} ({parts})", word(purpose)) }
    };
    purposes.into_iter().map(described).collect::<Vec<_>>().join(", ")
}

fn word(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Environment => "environment",
        Purpose::SubPath => "subPath mount",
        Purpose::Volume => "volume",
        Purpose::VolumeCredentials => "volume credentials",
        Purpose::ImagePull => "image pull secret",
        Purpose::Account => "service account",
        Purpose::Class => "class",
        Purpose::Token => "listed secret",
        Purpose::Storage => "bound volume",
        Purpose::PodNames => "pods' DNS names",
        Purpose::Backend => "backend",
        Purpose::Certificate => "TLS certificate",
        Purpose::Parent => "parent",
        Purpose::ScaleTarget => "scale target",
        Purpose::Role => "role",
        Purpose::Subject => "subject",
        Purpose::Endpoints | Purpose::Budget => "label selector",
    }
}

/// An object's kind and a link to it.
pub(super) fn row(entry: &Entry) -> [Cell; 2] {
    [Cell::text(entry.kind.name()), Cell::link(&*entry.meta.name, entry.kind.clone(), entry.key.clone())]
}

/// A note with the first of its rows, which says how many more there are.
pub(super) fn note<const N: usize>(
    level: NoteLevel,
    text: String,
    rows: impl ExactSizeIterator<Item = [Cell; N]>,
) -> Note {
    let more = rows.len().saturating_sub(MOST_ROWS);
    let text = if more == 0 { text } else { format!("{text} {MOST_ROWS} are listed, and there are {more} more.") };
    Note::new(level, text).with_rows(rows.take(MOST_ROWS))
}

/// Says that a question stays open, if any list has a gap. `what` reads "Whether anything else uses it".
pub(super) fn unchecked(what: &str, gaps: &[Incomplete]) -> Option<Note> {
    match gaps {
        [] => None,
        [gap] => Some(Note::unchecked(what, gap)),
        _ => Some(Note::new(NoteLevel::Unchecked, format!("{what} is not known. {}", Incomplete::sentence(gaps)))),
    }
}
