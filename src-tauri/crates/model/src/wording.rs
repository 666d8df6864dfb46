//! Counts and lists in sentences.

use std::fmt::Display;

/// "1 pod" or "3 pods".
pub fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// "a", "a and b", or "a, b and c".
pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    abridged(names, usize::MAX)
}

/// As [`listed`], in at most `most` parts: with three, "a, b and 4 more".
pub fn abridged(names: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut parts: Vec<_> = names.by_ref().take(most).map(|name| name.to_string()).collect();
    let last = match (parts.pop(), names.count()) {
        (last, 0) => last.unwrap_or_default(),
        (_, more) => format!("{} more", more + 1),
    };
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_is_singular() {
        assert_eq!([0, 1, 11].map(|number| counted(number, "pod")), ["0 pods", "1 pod", "11 pods"]);
    }

    #[test]
    fn a_long_list_never_ends_in_one_more() {
        let lists = [0, 1, 2, 3, 4, 9].map(|length| abridged(1..=length, 3));
        assert_eq!(lists, ["", "1", "1 and 2", "1, 2 and 3", "1, 2 and 2 more", "1, 2 and 7 more"]);
    }
}
