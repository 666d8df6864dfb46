//! Labels and the selectors that match them.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::interner::Interner;
use crate::{Pairs, from_value};

static SETS: LazyLock<Interner<[Label]>> = LazyLock::new(Interner::default);

type Label = (Box<str>, Box<str>);

/// Label pairs, sorted by key. Equal sets share one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(Arc<[Label]>);

impl From<&Pairs> for Labels {
    fn from(pairs: &Pairs) -> Self {
        pairs.iter().map(|(key, value)| (key, &**value)).collect()
    }
}

impl Labels {
    /// A draft's map of labels.
    pub fn from_json(map: &Value) -> Self {
        Self::from(&from_value::<Pairs>(map))
    }

    /// The value of one label.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// Each key and value, by key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    /// Whether there are no labels.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<Box<str>>, V: Into<Box<str>>> FromIterator<(K, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut pairs: Vec<Label> = pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        pairs.sort();
        if pairs.is_empty() { Self::default() } else { Self(SETS.share(pairs)) }
    }
}

/// How a requirement compares a label with its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
    /// Any other spelling; it matches nothing.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Operator {
    /// An operator as a manifest spells it.
    pub fn named(name: &str) -> Self {
        from_value(&name.into())
    }
}

/// One entry of `matchExpressions` or `matchFields`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Requirement {
    pub key: Box<str>,
    pub operator: Operator,
    pub values: Box<[Box<str>]>,
}

impl Requirement {
    /// A requirement on the label `key`.
    pub fn new<'a>(key: &str, operator: Operator, values: impl IntoIterator<Item = &'a str>) -> Self {
        Self { key: key.into(), operator, values: values.into_iter().map(Into::into).collect() }
    }

    /// Whether it holds for a label with this value, or for a missing one.
    pub fn holds_for(&self, label: Option<&str>) -> bool {
        let listed = || label.is_some_and(|label| self.values.iter().any(|value| **value == *label));
        let numbers = || match &*self.values {
            [bound] => Some((label?.parse::<i64>().ok()?, bound.parse::<i64>().ok()?)),
            _ => None,
        };
        match self.operator {
            Operator::In => listed(),
            Operator::NotIn => !listed(),
            Operator::Exists => label.is_some(),
            Operator::DoesNotExist => label.is_none(),
            Operator::Gt => numbers().is_some_and(|(label, bound)| label > bound),
            Operator::Lt => numbers().is_some_and(|(label, bound)| label < bound),
            Operator::Unknown => false,
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, values) = (&self.key, self.values.join(","));
        match (self.operator, self.values.len()) {
            (Operator::In, 1) => write!(out, "{key}={values}"),
            (Operator::NotIn, 1) => write!(out, "{key}!={values}"),
            (Operator::In, _) => write!(out, "{key} in ({values})"),
            (Operator::NotIn, _) => write!(out, "{key} notin ({values})"),
            (Operator::Exists, _) => write!(out, "{key}"),
            (Operator::DoesNotExist, _) => write!(out, "!{key}"),
            (Operator::Gt, _) => write!(out, "{key}>{values}"),
            (Operator::Lt, _) => write!(out, "{key}<{values}"),
            (Operator::Unknown, _) => write!(out, "{key} (unknown operator)"),
        }
    }
}

/// Requirements that must all hold. With none, it matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "LabelSelector")]
pub struct Selector(pub Vec<Requirement>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LabelSelector {
    match_labels: Pairs,
    match_expressions: Vec<Requirement>,
}

impl From<LabelSelector> for Selector {
    fn from(stated: LabelSelector) -> Self {
        Self([Self::from(&stated.match_labels).0, stated.match_expressions].concat())
    }
}

/// A plain map, such as a Service's `selector` or a pod's `nodeSelector`.
impl From<&Pairs> for Selector {
    fn from(labels: &Pairs) -> Self {
        Self(labels.iter().map(|(key, value)| Requirement::new(key, Operator::In, [&**value])).collect())
    }
}

/// A term that is not in kubectl's selector syntax.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a label selector. Write it like app=web, tier!=db, env in (dev,test) or !canary")]
pub struct SelectorError(String);

impl Selector {
    /// A draft's plain map of labels.
    pub fn from_map(map: &Value) -> Self {
        Self::from(&from_value::<Pairs>(map))
    }

    /// A draft's `matchLabels` and `matchExpressions`. An absent selector is `None` and selects nothing.
    pub fn from_json(selector: &Value) -> Option<Self> {
        selector.is_object().then(|| from_value(selector))
    }

    /// For a field that is a bare list of expressions.
    pub(crate) fn deserialize_requirements<'de, D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        Vec::deserialize(list).map(Self)
    }

    /// Whether every requirement holds for these labels.
    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|requirement| requirement.holds_for(labels.get(&requirement.key)))
    }

    /// Whether it has no requirements, and so matches everything.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
    }
}

/// kubectl's `-l` syntax.
impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        let mut in_set = false;
        let terms = text.split(|c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        });
        let terms = terms.map(str::trim).filter(|term| !term.is_empty());
        terms
            .map(|term| requirement(term).ok_or_else(|| SelectorError(term.to_owned())))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

fn requirement(term: &str) -> Option<Requirement> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let (negated, term) = term.strip_prefix('!').map_or((false, term), |rest| (true, rest.trim_start()));
    let (key, rest) = term.split_at(term.find(|c| !in_word(c)).unwrap_or(term.len()));
    let rest = rest.trim();
    let (operator, values) = match (negated, rest) {
        (true, "") => (Operator::DoesNotExist, Vec::new()),
        (false, "") => (Operator::Exists, Vec::new()),
        (true, _) => return None,
        (false, _) => {
            use Operator::{Gt, In, Lt, NotIn};
            let signs = [("==", In), ("=", In), ("!=", NotIn), (">", Gt), ("<", Lt), ("in", In), ("notin", NotIn)];
            let (sign, operator) = signs.into_iter().find(|(sign, _)| rest.starts_with(sign))?;
            let operand = rest[sign.len()..].trim();
            let list = if sign.ends_with("in") { operand.strip_prefix('(')?.strip_suffix(')')? } else { operand };
            (operator, list.split(',').map(str::trim).collect())
        }
    };
    let well_formed = !key.is_empty() && values.iter().all(|value| value.chars().all(in_word));
    well_formed.then(|| Requirement::new(key, operator, values))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_match_as_kubectl_does() {
        let labels: Labels = [("app", "web"), ("tier", "7")].into_iter().collect();
        let matches = |text: &str| text.parse::<Selector>().unwrap().matches(&labels);
        for text in ["", "app=web", "app == web,tier", "app in (db, web), !env", "env!=x", "env notin (a)", "tier>6"] {
            assert!(matches(text), "{text}");
        }
        for text in ["app=db", "!app", "app notin (web,db)", "app=web,env", "tier<7", "app="] {
            assert!(!matches(text), "{text}");
        }
    }

    #[test]
    fn malformed_selectors_are_refused() {
        for text in ["=web", "app in (a", "app web", "!app=web", "app=a b"] {
            assert!(text.parse::<Selector>().is_err(), "{text}");
        }
    }
}
