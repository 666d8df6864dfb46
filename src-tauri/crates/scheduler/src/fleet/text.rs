//! Names and placements as they read in a sentence.

use std::fmt::Display;

use qd_model::kubeadmiral::{Placement, show_placement};
use qd_model::wording::abridged;

/// The first few names. `None` if there are none.
pub(super) fn some_of(names: impl IntoIterator<Item = impl Display>) -> Option<String> {
    Some(abridged(names, 4)).filter(|names| !names.is_empty())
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
