//! Labels and the selectors that match them.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use crate::Json;

/// Label pairs, sorted by key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(Box<[(Box<str>, Box<str>)]>);

impl Labels {
    pub fn from_json(map: &Value) -> Self {
        map.entries("").map(|(key, value)| (key, value.shown(""))).collect()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<Box<str>>, V: Into<Box<str>>> FromIterator<(K, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut pairs: Box<[_]> = pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        pairs.sort();
        Self(pairs)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
    /// Any other spelling; it matches nothing.
    Unknown,
}

impl Operator {
    pub fn named(name: &str) -> Self {
        match name {
            "In" => Self::In,
            "NotIn" => Self::NotIn,
            "Exists" => Self::Exists,
            "DoesNotExist" => Self::DoesNotExist,
            "Gt" => Self::Gt,
            "Lt" => Self::Lt,
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub key: Box<str>,
    pub operator: Operator,
    pub values: Box<[Box<str>]>,
}

impl Requirement {
    pub fn new<'a>(key: &str, operator: Operator, values: impl IntoIterator<Item = &'a str>) -> Self {
        Self { key: key.into(), operator, values: values.into_iter().map(Into::into).collect() }
    }

    /// One entry of `matchExpressions` or `matchFields`.
    pub fn from_json(expression: &Value) -> Self {
        let operator = Operator::named(expression.text("operator"));
        Self::new(expression.text("key"), operator, expression.texts("values"))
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selector(pub Vec<Requirement>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a label selector. Write it like app=web, tier!=db, env in (dev,test) or !canary")]
pub struct SelectorError(String);

impl Selector {
    /// A plain map, such as a Service's `selector` or a pod's `nodeSelector`.
    pub fn from_map(map: &Value) -> Self {
        Self(map.entries("").map(|(key, value)| Requirement::new(key, Operator::In, [&*value.shown("")])).collect())
    }

    /// A LabelSelector, with `matchLabels` and `matchExpressions`. An absent one is `None` and selects nothing.
    pub fn from_json(selector: &Value) -> Option<Self> {
        selector.is_object().then(|| {
            let mut all = Self::from_map(selector.at("matchLabels"));
            all.0.extend(selector.list("matchExpressions").iter().map(Requirement::from_json));
            all
        })
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|requirement| requirement.holds_for(labels.get(&requirement.key)))
    }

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
