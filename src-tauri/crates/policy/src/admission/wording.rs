//! The phrases that admission's refusals and notes share.

use qd_model::kubernetes::{AdmissionPlugin, Refusal};

/// A refusal by the named object: `noun` reads "limit range".
pub(super) fn refusal(plugin: AdmissionPlugin, noun: &str, name: &str, detail: String) -> Refusal {
    Refusal { plugin, rule: format!("the {noun} `{name}`"), detail }
}

/// `a`, `a and b`, `a, b and c`.
pub(super) fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    match &*items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "container `web`", or "containers `web` and `proxy`".
pub(super) fn named<'a>(noun: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    format!("{noun}{} {}", if names.len() == 1 { "" } else { "s" }, listed(names))
}
