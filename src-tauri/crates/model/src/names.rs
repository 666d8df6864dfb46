//! The shapes that Kubernetes allows a name.

/// At most 63 lower-case letters, digits and inner hyphens, as for a namespace.
pub fn is_dns_label(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=63).contains(&text.len()) && text.bytes().all(allowed) && !text.starts_with('-') && !text.ends_with('-')
}

/// Labels joined by dots, at most 253 characters in all.
pub fn is_dns_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}

/// A label's key: a name, after an optional domain and a slash.
pub fn is_label_key(key: &str) -> bool {
    let in_domain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let is_domain = |text: &str| text.len() <= 253 && text.split('.').all(|part| is_word(part, in_domain));
    key.split_once('/').map_or_else(|| is_label_name(key), |(domain, name)| is_domain(domain) && is_label_name(name))
}

/// The name in a label's key, or a label's value unless that is empty.
pub fn is_label_name(name: &str) -> bool {
    name.len() <= 63 && is_word(name, |c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn is_word(text: &str, allowed: impl Fn(char) -> bool) -> bool {
    let is_end = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_end) && text.ends_with(is_end) && text.chars().all(allowed)
}
