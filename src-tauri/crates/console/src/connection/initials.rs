//! The two or three characters that stand for each connection in the rail.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

/// Initials for each name, all different. Where two would be alike, they show what tells the names apart.
pub(super) fn distinct_initials(names: &[&str]) -> Vec<String> {
    let words: Vec<_> = names.iter().map(|name| words(name)).collect();
    let usual: Vec<_> = words.iter().map(|words| usual(words)).collect();
    let is_alone = |initials: &&String| usual.iter().filter(|other| other == initials).count() == 1;
    let mut taken: HashSet<_> = usual.iter().filter(is_alone).cloned().collect();
    let mut all = Vec::new();
    for (own, initials) in words.iter().zip(&usual) {
        let alike: Vec<_> = words.iter().zip(&usual).filter(|(_, other)| *other == initials).collect();
        if alike.len() == 1 {
            all.push(initials.clone());
            continue;
        }
        let is_telling = |word: &String| alike.iter().any(|(other, _)| !other.contains(word));
        let numbered = (1..).map(|number| format!("{}{number}", start(initials, 1)));
        let mut choices = alternatives(own, initials, is_telling).into_iter().chain(numbered);
        all.extend(choices.find(|choice| taken.insert(choice.clone())));
    }
    all
}

/// Runs of letters and runs of digits, in capitals.
fn words(name: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{L}+|[0-9]+").expect("the pattern is valid"));
    WORD.find_iter(name).map(|word| word.as_str().to_uppercase()).collect()
}

fn start(word: &str, length: usize) -> String {
    word.chars().take(length).collect()
}

/// The start of a word, or the end of a number, since that is where numbers differ.
fn mark(word: &str, length: usize) -> String {
    let is_number = word.starts_with(|first: char| first.is_ascii_digit());
    if is_number { word[word.len().saturating_sub(length)..].to_owned() } else { start(word, length) }
}

fn usual(words: &[String]) -> String {
    match words {
        [] => "?".to_owned(),
        [only] => start(only, 2),
        [first, second, ..] => start(first, 1) + &start(second, 1),
    }
}

/// The best first.
fn alternatives(words: &[String], usual: &str, is_telling: impl Fn(&String) -> bool) -> Vec<String> {
    let Some((first, rest)) = words.split_first() else { return Vec::new() };
    let (letter, telling) = (start(first, 1), Vec::from_iter(rest.iter().filter(|word| is_telling(word))));
    let mut all = Vec::new();
    // A second word that the alike names share still tells them from the rest, as `prod` does from `staging`.
    if rest.first().is_some_and(|second| !is_telling(second)) {
        all.extend(telling.iter().map(|word| format!("{usual}{}", mark(word, 1))));
    }
    if let [one, .., other] = telling[..] {
        all.push(format!("{letter}{}{}", mark(one, 1), mark(other, 1)));
    }
    all.extend(telling.iter().map(|word| format!("{letter}{}", mark(word, 2))));
    all.push(match rest.first() {
        Some(second) if is_telling(first) => start(first, 2) + &start(second, 1),
        None if is_telling(first) => start(first, 3),
        _ => usual.to_owned(),
    });
    all.extend(words.concat().chars().rev().map(|last| format!("{usual}{last}")));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alike_initials_show_what_differs() {
        let cases: [(&[&str], &[&str]); 7] = [
            (&["pay-prod (eu-west-1)", "pay-prod (us-east-1)", "pay-test (eu-west-1)"], &["PPE", "PPU", "PT"]),
            (&["Sample", "prod-eu", "staging"], &["SA", "PE", "ST"]),
            (&["prod-eu-1", "prod-eu-2"], &["PE1", "PE2"]),
            (&["prod-eu", "prod-east"], &["PEU", "PEA"]),
            (&["payments-eu", "prod-eu"], &["PAE", "PRE"]),
            (&["edge-01", "edge-02", "edge-11"], &["E01", "E02", "E1"]),
            (&["生产", "", "…"], &["生产", "?1", "?2"]),
        ];
        for (names, expected) in cases {
            assert_eq!(distinct_initials(names), expected);
        }
    }

    #[test]
    fn a_hundred_similar_names_get_different_short_initials() {
        let regions = ["eu-west-1", "eu-west-2", "eu-central-1", "us-east-1", "us-east-2"];
        let names: Vec<_> = (0..100).map(|number| format!("shop-{} ({})", number / 10, regions[number % 5])).collect();
        let all = distinct_initials(&names.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(all.iter().collect::<HashSet<_>>().len(), 100);
        assert!(all.iter().all(|initials| initials.len() <= 3), "{all:?}");
    }
}
