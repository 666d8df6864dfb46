//! Counts and lists in sentences.

/// "1 workload", "3 workloads".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "web", "web and db", or with more than three, "web, db and 4 more".
pub(super) fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    let total = names.len();
    let mut shown: Vec<_> = names.take(if total > 3 { 2 } else { 3 }).collect();
    let last = if total > 3 { Some(format!("{} more", total - 2)) } else { shown.pop() }.unwrap_or_default();
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}
