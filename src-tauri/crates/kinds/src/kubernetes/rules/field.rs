//! A value that knows its place in the document, so that a check is one line.

use std::cell::{RefCell, RefMut};
use std::collections::HashSet;
use std::hash::Hash;
use std::ops::{Deref, RangeInclusive};
use std::rc::Rc;

use qd_manifest::{Edit, FieldPath, Json, Segment};
use qd_model::{Finding, Report, Rule};
use qd_spec::validate::fixes::{closest, either, quoted, suggest};
use serde_json::Value;

use super::syntax::Syntax;
use super::{CONFLICT, DUPLICATE, FORMAT, GATED, RANGE, REQUIRED, UNSUPPORTED};

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

struct Trail<'a>(Option<Rc<Trail<'a>>>, Step<'a>);

#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub value: &'a Value,
    trail: Option<Rc<Trail<'a>>>,
    report: &'a RefCell<Report>,
}

/// Lets a rule read the field's value with the methods of [`Json`].
impl Deref for Field<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.value
    }
}

impl<'a> Field<'a> {
    pub fn check(document: &Value, report: &mut Report, check: impl FnOnce(&Field)) {
        let shared = RefCell::new(std::mem::take(report));
        check(&Field { value: document, trail: None, report: &shared });
        *report = shared.into_inner();
    }

    fn step(&self, step: Step<'a>, value: &'a Value) -> Self {
        Self { value, trail: Some(Rc::new(Trail(self.trail.clone(), step))), report: self.report }
    }

    /// The field under one key, whether or not it is there.
    pub fn key(&self, key: &'a str) -> Self {
        self.step(Step::Key(key), &self.value[key])
    }

    /// The field under dotted keys, whether or not it is there.
    pub fn get(&self, keys: &'a str) -> Self {
        keys.split('.').fold(self.clone(), |field, key| field.key(key))
    }

    /// The field, unless it is missing or null.
    pub fn given(&self, keys: &'a str) -> Option<Self> {
        self.has(keys).then(|| self.get(keys))
    }

    /// The field, unless it is missing, an empty text or an empty list, which the server takes for the same.
    pub fn filled(&self, keys: &'a str) -> Option<Self> {
        self.given(keys).filter(|field| !field.is_blank())
    }

    pub fn items(&self, keys: &'a str) -> Vec<Self> {
        self.given(keys).map_or_else(Vec::new, |list| list.elements())
    }

    /// The items of this field, if it is a list.
    pub fn elements(&self) -> Vec<Self> {
        self.value.list("").iter().enumerate().map(|(index, item)| self.step(Step::Index(index), item)).collect()
    }

    pub fn pairs(&self, keys: &'a str) -> Vec<(&'a str, Self)> {
        let Some(map) = self.given(keys) else { return Vec::new() };
        map.value.entries("").map(|(key, value)| (key, map.step(Step::Key(key), value))).collect()
    }

    pub fn str(&self) -> &'a str {
        self.value.text("")
    }

    /// The text under `keys`, or the server's default for it.
    pub fn text_or(&self, keys: &str, default: &'a str) -> &'a str {
        self.value.stated(keys).unwrap_or(default)
    }

    fn is_blank(&self) -> bool {
        self.is_null() || self.as_str() == Some("") || self.as_array().is_some_and(Vec::is_empty)
    }

    fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        std::iter::successors(self.trail.as_deref(), |trail| trail.0.as_deref()).map(|trail| trail.1)
    }

    pub fn path(&self) -> FieldPath {
        let segment = |step| match step {
            Step::Key(key) => Segment::Key(key.to_owned()),
            Step::Index(index) => Segment::Index(index),
        };
        self.steps().map(segment).collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// Its last key, as a message names it.
    pub fn name(&self) -> String {
        quoted(self.steps().find_map(|step| if let Step::Key(key) = step { Some(key) } else { None }).unwrap_or(""))
    }

    pub fn report(&self, rule: &Rule, message: impl Into<String>) -> RefMut<'a, Finding> {
        RefMut::map(self.report.borrow_mut(), |report| report.add(rule, self.path(), message))
    }

    /// Reports, and offers to set the field to `meant` if that is known.
    pub fn correct(&self, rule: &Rule, message: impl Into<String>, meant: Option<impl Into<Value>>) {
        let mut finding = self.report(rule, message);
        meant.into_iter().for_each(|meant| suggest(&mut finding, meant));
    }

    /// The field if it is filled in. Otherwise reports that it is required.
    pub fn required(&self, keys: &'a str) -> Option<Self> {
        self.filled(keys).or_else(|| {
            let field = self.get(keys);
            field.report(REQUIRED, format!("{} is required.", field.name()));
            None
        })
    }

    pub fn require(&self, keys: &[&'a str]) {
        keys.iter().for_each(|keys| drop(self.required(keys)));
    }

    /// Reports the field if it is there. `when` completes "cannot be set".
    pub fn forbid(&self, keys: &'a str, when: &str) {
        if let Some(field) = self.given(keys) {
            field.refuse(when);
        }
    }

    pub fn refuse(&self, when: &str) {
        let mut finding = self.report(CONFLICT, format!("{} cannot be set {when}.", self.name()));
        finding.with_fix("Remove it", [Edit::Remove { path: self.path() }]);
    }

    /// Takes back what was reported on a field that the server ignores in this place.
    pub fn excuse(&self, keys: &'a str) {
        let (path, report) = (self.get(keys).path(), &mut *self.report.borrow_mut());
        report.findings.retain(|finding| finding.document != report.document || !finding.path.starts_with(&path));
    }

    pub fn gated(&self, keys: &'a str, gate: &str) {
        if let Some(field) = self.given(keys) {
            field.report(
                GATED,
                format!("{} is dropped here unless the cluster has turned on the feature gate {gate}.", field.name()),
            );
        }
    }

    /// The alternatives that are set. Reports unless there is exactly one.
    pub fn one_of(&self, alternatives: &[&'a str]) -> Vec<(&'a str, Self)> {
        let chosen = self.at_most_one_of(alternatives);
        if chosen.is_empty() {
            self.report(REQUIRED, format!("{} needs one of {}.", self.name(), either(alternatives)));
        }
        chosen
    }

    pub fn at_most_one_of(&self, alternatives: &[&'a str]) -> Vec<(&'a str, Self)> {
        let chosen: Vec<_> = alternatives.iter().filter_map(|key| Some((*key, self.given(key)?))).collect();
        for (_, extra) in chosen.iter().skip(1) {
            extra.refuse(&format!("together with `{}`", chosen[0].0));
        }
        chosen
    }

    pub fn among(&self, allowed: &[&str]) {
        if !allowed.contains(&self.str()) {
            let message = format!("{} is not allowed here. Use {}.", quoted(self.str()), either(allowed));
            self.correct(UNSUPPORTED, message, closest(self.str(), allowed.iter().copied()));
        }
    }

    /// For a field in which an empty text stands for the default.
    pub fn optional_choice(&self, keys: &'a str, allowed: &[&str]) {
        self.filled(keys).inspect(|field| field.among(allowed));
    }

    /// For a field that may be left out, but not left empty.
    pub fn given_choice(&self, keys: &'a str, allowed: &[&str]) {
        self.given(keys).inspect(|field| field.among(allowed));
    }

    pub fn required_choice(&self, keys: &'a str, allowed: &[&str]) {
        self.required(keys).inspect(|field| field.among(allowed));
    }

    pub fn is(&self, syntax: Syntax) {
        if let Some(message) = syntax.error(self.str()) {
            self.correct(FORMAT, message, syntax.mended(self.str()));
        }
    }

    /// Checks the syntax of a map entry's key.
    pub fn has_key_that_is(&self, key: &str, syntax: Syntax) {
        if let Some(message) = syntax.error(key) {
            let mut finding = self.report(FORMAT, message);
            if let Some(key) = syntax.mended(key) {
                finding.with_fix(format!("Rename to {key}"), [Edit::Rename { path: self.path(), key }]);
            }
        }
    }

    pub fn optional_text(&self, keys: &'a str, syntax: Syntax) {
        self.filled(keys).inspect(|field| field.is(syntax));
    }

    /// For a field that may be left out, but not left empty.
    pub fn given_text(&self, keys: &'a str, syntax: Syntax) {
        self.given(keys).inspect(|field| field.is(syntax));
    }

    pub fn required_text(&self, keys: &'a str, syntax: Syntax) {
        self.required(keys).inspect(|field| field.is(syntax));
    }

    pub fn each(&self, keys: &'a str, syntax: Syntax) {
        self.items(keys).iter().for_each(|item| item.is(syntax));
    }

    /// A missing number counts as 0, as it does for the server.
    pub fn within(&self, range: RangeInclusive<i64>) {
        let (name, (least, most)) = (|| self.name(), (*range.start(), *range.end()));
        match self.as_i64() {
            number if range.contains(&number.unwrap_or(0)) => {}
            None => drop(self.report(REQUIRED, format!("{} is required.", name()))),
            Some(_) if most == i64::MAX => drop(self.report(RANGE, format!("{} must be {least} or more.", name()))),
            Some(_) => drop(self.report(RANGE, format!("{} must be from {least} to {most}.", name()))),
        }
    }

    pub fn optional_number(&self, keys: &'a str, range: RangeInclusive<i64>) {
        self.given(keys).inspect(|field| field.within(range));
    }

    pub fn not_negative(&self, keys: &[&'a str]) {
        keys.iter().for_each(|keys| self.optional_number(keys, 0..=i64::MAX));
    }

    pub fn positive(&self, keys: &[&'a str]) {
        keys.iter().for_each(|keys| self.optional_number(keys, 1..=i64::MAX));
    }

    pub fn at_most_items(&self, keys: &'a str, most: usize) {
        if self.list(keys).len() > most {
            let list = self.get(keys);
            list.report(RANGE, format!("{} can have at most {most} item(s).", list.name()));
        }
    }

    /// Reports the field if `identity` was seen before. `what` names it.
    pub fn unique<T: Eq + Hash>(&self, seen: &mut HashSet<T>, identity: T, what: impl FnOnce() -> String) {
        if !seen.insert(identity) {
            self.report(DUPLICATE, format!("{} is used twice.", what()));
        }
    }

    /// Reports the field if its text was seen before.
    pub fn unique_text(&self, seen: &mut HashSet<&'a str>) {
        self.unique(seen, self.str(), || quoted(self.str()));
    }

    /// Checks that every item has a name, and that no two have the same.
    pub fn distinct_names(items: &[Self], syntax: Syntax) {
        let mut seen = HashSet::new();
        for name in items.iter().filter_map(|item| item.required("name")) {
            name.is(syntax);
            name.unique_text(&mut seen);
        }
    }
}
