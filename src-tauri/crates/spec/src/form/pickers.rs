//! Fields that are filled from the connection. Each still takes any text, since its target may come later.

use std::collections::{BTreeMap, BTreeSet};

use qd_manifest::{Json, Segment};
use qd_model::{Count, Entry, KindId, Seen, Selector, catalog};

use super::{Choice, Field, Scope, choice, group, list, map, rows, text};

/// The objects of a kind that the document can refer to: those of its namespace, and cluster-wide ones.
pub fn in_reach<'a>(scope: &Scope<'a>, kind: &str) -> Seen<Vec<&'a Entry>> {
    in_reach_of(scope, kind, scope.namespace())
}

fn in_reach_of<'a>(scope: &Scope<'a>, kind: &str, namespace: &str) -> Seen<Vec<&'a Entry>> {
    let entries = scope.snapshot.seen_covering(kind, namespace).map(|entry| &**entry);
    entries.filter(|entry| entry.meta.namespace.is_empty() || *entry.meta.namespace == *namespace).collect()
}

/// Offers what has arrived.
#[expect(clippy::disallowed_methods, reason = "a picker takes any text, so a short list rules nothing out")]
pub fn offered(choices: Seen<impl IntoIterator<Item = Choice>>) -> Vec<Choice> {
    choices.collect().so_far()
}

/// The name of an object of `kind`.
pub fn reference(path: &str, label: &str, kind: &'static str) -> Field {
    text(path, label).reads(kind).options_from(move |scope| names(in_reach(scope, kind)))
}

/// As [`reference()`], for an object that is in another namespace where the sibling field `namespace` names one.
pub fn namespaced_reference(path: &str, label: &str, kind: &'static str) -> Field {
    text(path, label).reads(kind).options_from(move |scope| {
        names(in_reach_of(scope, kind, scope.here.stated("namespace").unwrap_or(scope.namespace())))
    })
}

fn names(entries: Seen<Vec<&Entry>>) -> Vec<Choice> {
    offered(entries.map(|entry| Choice::from(&*entry.meta.name).detail(entry.row.status().unwrap_or_default())))
}

/// A plain map of labels that selects objects of `kind`, with what it matches now.
pub fn selector(path: &str, label: &str, kind: &'static str) -> Field {
    label_pairs(path, label, kind).note(move |scope| {
        let selector = Some(Selector::from_map(scope.value)).filter(|selector| !selector.is_empty())?;
        matches(scope, kind, &selector)
    })
}

/// `matchLabels` and `matchExpressions` over objects of `kind`, with what they match now.
pub fn label_selector(path: &str, label: &str, kind: &'static str) -> Field {
    let fields = [
        label_pairs("matchLabels", "Match labels", kind),
        expressions("matchExpressions", "Match expressions", kind, &["In", "NotIn", "Exists", "DoesNotExist"]).rare(),
    ];
    group(path, label, fields).note(move |scope| matches(scope, kind, &Selector::from_json(scope.value)?))
}

/// A list of `key`, `operator` and `values` over the labels of `kind`.
pub fn expressions(path: &str, label: &str, kind: &'static str, operators: &[&str]) -> Field {
    let value = text("", "").options_from(move |scope| label_values(scope, kind, scope.above(2).text("key")));
    let fields = [
        label_key("key", "Label", kind).required(),
        choice("operator", "Operator", operators.iter().copied()).required().narrow().then(|operator, scope| {
            Vec::from_iter(matches!(operator, "Exists" | "DoesNotExist").then(|| scope.remove("values")))
        }),
        rows("values", "Values", [value]).noun("value").when_is("operator", &["In", "NotIn", "Gt", "Lt"]),
    ];
    list(path, label, fields)
        .noun("expression")
        .titled_by("key")
        .initial(serde_json::json!({"key": "", "operator": "In", "values": [""]}))
}

/// The key of a label that objects of `kind` carry.
pub fn label_key(path: &str, label: &str, kind: &'static str) -> Field {
    text(path, label).reads(kind).options_from(move |scope| label_keys(scope, kind))
}

/// A map of labels that suggests the keys and values which objects of `kind` carry.
pub fn label_pairs(path: &str, label: &str, kind: &'static str) -> Field {
    let value = text("", "").options_from(move |scope| match scope.path.segments().last() {
        Some(Segment::Key(key)) => label_values(scope, kind, key),
        _ => Vec::new(),
    });
    map(path, label, [value]).noun("label").reads(kind).options_from(move |scope| label_keys(scope, kind))
}

fn label_keys(scope: &Scope, kind: &str) -> Vec<Choice> {
    let keys = in_reach(scope, kind).flat_map(|entry| entry.meta.labels.iter().map(|(key, _)| key));
    offered(keys.collect::<BTreeSet<_>>().map(Choice::from))
}

/// The values that objects of `kind` have for one label, each with its count.
pub fn label_values(scope: &Scope, kind: &str, key: &str) -> Vec<Choice> {
    let (mut counts, mut gap) = (BTreeMap::new(), None);
    let values = in_reach(scope, kind).filter_map(|entry| entry.meta.labels.get(key)).reporting(|it| gap = Some(it));
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    let choice = |(value, count)| Choice::from(value).detail(counted(Count::new(count, gap.as_ref()), kind));
    counts.into_iter().map(choice).collect()
}

/// What a selector matches now, in words.
pub fn matches(scope: &Scope, kind: &str, selector: &Selector) -> Option<String> {
    const NAMED: usize = 4;
    if !scope.snapshot.serves(kind) {
        return None;
    }
    let matching = in_reach(scope, kind).filter(|entry| selector.matches(&entry.meta.labels));
    let names: Vec<&str> = match matching.map(|entry| &*entry.meta.name).last_whole() {
        Ok(names) => names.collect(),
        Err(gap) if gap.is_loading() => return None,
        Err(gap) => return Some(format!("What this matches is not known: {gap}.")),
    };
    let count = counted(Count::new(names.len(), None), kind);
    Some(match names.len() {
        0 => format!("Matches no {} now.", plural(kind)),
        1..=NAMED => format!("Matches {count} now: {}.", names.join(", ")),
        all => format!("Matches {count} now: {} and {} more.", names[..NAMED].join(", "), all - NAMED),
    })
}

fn counted(count: Count, kind: &str) -> String {
    let is_one = matches!(count, Count::Exactly(1) | Count::AtLeast(1));
    let noun = if is_one { super::words(KindId::from(kind).name()).to_lowercase() } else { plural(kind) };
    format!("{count} {noun}")
}

fn plural(kind: &str) -> String {
    catalog::find(kind).map_or_else(|| "objects".to_owned(), |definition| definition.title.to_lowercase())
}
