//! Field names as labels.

const ABBREVIATIONS: [&str; 12] = ["API", "CA", "CIDR", "CPU", "DNS", "HTTP", "ID", "IP", "TCP", "TLS", "TTL", "URL"];

/// A camel-case name as a label: `podIPFamily` gives `Pod IP family`.
pub fn words(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let lower = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
    let mut label = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        // The `s` of `externalIPs` belongs to the abbreviation.
        let ends_plural = at > 0 && !lower(at - 1) && letters.get(at + 1) == Some(&'s') && !lower(at + 2);
        let starts_word = lower(at + 1) && !ends_plural;
        if at == 0 {
            label.extend(letter.to_uppercase());
        } else if letter == '_' {
            label.push(' ');
        } else if letter.is_uppercase() && (starts_word || lower(at - 1)) {
            label.push(' ');
            label.push(if starts_word { letter.to_ascii_lowercase() } else { letter });
        } else {
            label.push(letter);
        }
    }
    let spelt = |word| ABBREVIATIONS.into_iter().find(|known| known.eq_ignore_ascii_case(word)).unwrap_or(word);
    label.split(' ').map(spelt).collect::<Vec<_>>().join(" ")
}
