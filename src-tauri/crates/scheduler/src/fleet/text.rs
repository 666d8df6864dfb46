//! Counts, names and placements as they read in a sentence.

use qd_model::kubeadmiral::{Placement, show_placement};

/// `1 cluster`, `3 clusters`.
pub(super) fn counted(number: i64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`, or `a, b, c and 7 more`.
pub(super) fn listed<'n, N: AsRef<str> + ?Sized + 'n>(mut names: impl Iterator<Item = &'n N>) -> Option<String> {
    let first: Vec<_> = names.by_ref().take(3).map(N::as_ref).collect();
    match (first.split_last()?, names.count()) {
        ((only, []), _) => Some((*only).to_owned()),
        ((last, rest), 0) => Some(format!("{} and {last}", rest.join(", "))),
        (_, more) => Some(format!("{} and {more} more", first.join(", "))),
    }
}

/// A placement, short enough for a sentence.
pub(super) fn in_brief(placement: &Placement) -> String {
    let first = placement.iter().take(5).map(|(name, count)| (name.clone(), *count)).collect();
    match (show_placement(&first), placement.len()) {
        (_, 0) => "nowhere".to_owned(),
        (shown, ..=5) => shown,
        (shown, all) => format!("{shown} and {} more", all - 5),
    }
}
