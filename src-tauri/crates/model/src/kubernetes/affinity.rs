//! The terms by which a pod picks nodes, seeks or avoids other pods, and spreads out.

use serde_json::Value;

use crate::labels::{Operator, Requirement};
use crate::{Json, Labels, Selector};

/// One entry of `nodeSelectorTerms`. An empty one matches no node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeTerm {
    pub labels: Selector,
    /// On `metadata.name`, the only field that Kubernetes allows.
    pub names: Vec<Requirement>,
}

impl NodeTerm {
    pub fn from_json(term: &Value) -> Self {
        let requirements = |key| term.list(key).iter().map(Requirement::from_json).collect();
        Self { labels: Selector(requirements("matchExpressions")), names: requirements("matchFields") }
    }

    /// The terms of a NodeSelector; `None` where there is no selector, which allows every node.
    pub fn alternatives(selector: &Value) -> Option<Vec<Self>> {
        selector.is_object().then(|| selector.list("nodeSelectorTerms").iter().map(Self::from_json).collect())
    }

    pub fn matches(&self, name: &str, labels: &Labels) -> bool {
        !(self.labels.is_empty() && self.names.is_empty())
            && self.labels.matches(labels)
            && self.names.iter().all(|requirement| requirement.holds_for(Some(name)))
    }
}

pub fn any_term_matches(terms: Option<&[NodeTerm]>, name: &str, labels: &Labels) -> bool {
    terms.is_none_or(|terms| terms.iter().any(|term| term.matches(name, labels)))
}

/// A pod affinity or anti-affinity term.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PodTerm {
    pub repels: bool,
    /// `None` for a required term.
    pub weight: Option<i64>,
    /// `None` selects no pod.
    pub selector: Option<Selector>,
    /// With no namespaces and no namespace selector, the term means the pod's own namespace.
    pub namespaces: Vec<Box<str>>,
    pub namespace_selector: Option<Selector>,
    pub topology_key: Box<str>,
}

impl PodTerm {
    pub(super) fn all_of(affinity: &Value, own: &Labels) -> Vec<Self> {
        let mut terms = Vec::new();
        for (key, repels) in [("podAffinity", false), ("podAntiAffinity", true)] {
            let required = affinity[key].list("requiredDuringSchedulingIgnoredDuringExecution").iter();
            terms.extend(required.map(|term| Self::new(term, repels, None, own)));
            let preferred = affinity[key].list("preferredDuringSchedulingIgnoredDuringExecution").iter();
            terms.extend(preferred.map(|term| Self::new(term.at("podAffinityTerm"), repels, Some(weight(term)), own)));
        }
        terms
    }

    fn new(term: &Value, repels: bool, weight: Option<i64>, own: &Labels) -> Self {
        Self {
            repels,
            weight,
            selector: pod_selector(term, own),
            namespaces: term.texts("namespaces").map(Into::into).collect(),
            namespace_selector: Selector::from_json(term.at("namespaceSelector")),
            topology_key: term.text("topologyKey").into(),
        }
    }
}

/// A topology spread constraint.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spread {
    pub topology_key: Box<str>,
    pub max_skew: i64,
    /// `DoNotSchedule`, as against `ScheduleAnyway`.
    pub required: bool,
    /// `None` selects no pod.
    pub selector: Option<Selector>,
    pub min_domains: i64,
    pub honours_affinity: bool,
    pub honours_taints: bool,
}

impl Spread {
    pub(super) fn new(constraint: &Value, own: &Labels) -> Self {
        Self {
            topology_key: constraint.text("topologyKey").into(),
            max_skew: constraint.int("maxSkew").unwrap_or(1).clamp(1, i32::MAX.into()),
            required: constraint.text("whenUnsatisfiable") != "ScheduleAnyway",
            selector: pod_selector(constraint, own),
            min_domains: constraint.int("minDomains").unwrap_or(1),
            honours_affinity: constraint.text("nodeAffinityPolicy") != "Ignore",
            honours_taints: constraint.text("nodeTaintsPolicy") == "Honor",
        }
    }
}

pub(super) fn weight(preference: &Value) -> i64 {
    preference.int("weight").unwrap_or(0).clamp(0, 100)
}

/// `labelSelector`, narrowed by the pod's own values for `matchLabelKeys` and `mismatchLabelKeys`.
fn pod_selector(term: &Value, own: &Labels) -> Option<Selector> {
    let mut selector = Selector::from_json(term.at("labelSelector"))?;
    for (list, operator) in [("matchLabelKeys", Operator::In), ("mismatchLabelKeys", Operator::NotIn)] {
        for requirement in term.texts(list).filter_map(|key| Some(Requirement::new(key, operator, [own.get(key)?]))) {
            // The API server has already done this to a stored pod.
            if !selector.0.contains(&requirement) {
                selector.0.push(requirement);
            }
        }
    }
    Some(selector)
}
