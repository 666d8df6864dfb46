//! The terms by which a pod picks nodes, seeks or avoids other pods, and spreads out.

use serde::Deserialize;

use crate::{Labels, Operator, Requirement, Selector};

/// A pod's `affinity`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    pub node_affinity: NodeAffinity,
    pub pod_affinity: PodAffinity,
    pub pod_anti_affinity: PodAffinity,
}

/// The nodes that a pod needs, and those that it prefers.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeAffinity {
    /// `None` allows every node.
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Option<NodeSelector>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
    pub preferred: Vec<Preference>,
}

/// Alternatives, of which a node must match one.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelector {
    pub node_selector_terms: Vec<NodeTerm>,
}

/// The pods that a pod needs or prefers to be near, or to be away from.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Vec<PodAffinityTerm>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
    pub preferred: Vec<Preference>,
}

/// A weighted term, over nodes or over pods.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Preference {
    pub weight: i64,
    pub preference: NodeTerm,
    pub pod_affinity_term: PodAffinityTerm,
}

impl Preference {
    pub(super) fn weight(&self) -> i64 {
        self.weight.clamp(0, 100)
    }
}

/// A term over other pods, as it is written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodAffinityTerm {
    pub label_selector: Option<Selector>,
    pub match_label_keys: Vec<String>,
    pub mismatch_label_keys: Vec<String>,
    pub namespaces: Vec<Box<str>>,
    pub namespace_selector: Option<Selector>,
    pub topology_key: Box<str>,
}

/// A topology spread constraint, as it is written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SpreadConstraint {
    pub label_selector: Option<Selector>,
    pub match_label_keys: Vec<String>,
    pub topology_key: Box<str>,
    pub max_skew: Option<i64>,
    pub min_domains: Option<i64>,
    pub when_unsatisfiable: String,
    pub node_affinity_policy: String,
    pub node_taints_policy: String,
}

/// One entry of `nodeSelectorTerms`. An empty one matches no node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct NodeTerm {
    #[serde(rename = "matchExpressions", deserialize_with = "Selector::deserialize_requirements")]
    pub labels: Selector,
    /// On `metadata.name`, the only field that Kubernetes allows.
    #[serde(rename = "matchFields")]
    pub names: Vec<Requirement>,
}

impl NodeTerm {
    /// Whether a node of this name and these labels meets the term.
    pub fn matches(&self, name: &str, labels: &Labels) -> bool {
        !(self.labels.is_empty() && self.names.is_empty())
            && self.labels.matches(labels)
            && self.names.iter().all(|requirement| requirement.holds_for(Some(name)))
    }
}

/// With no terms at all, every node matches.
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
    pub(super) fn all_of(affinity: &Affinity, own: &Labels) -> Vec<Self> {
        let mut terms = Vec::new();
        for (stated, repels) in [(&affinity.pod_affinity, false), (&affinity.pod_anti_affinity, true)] {
            terms.extend(stated.required.iter().map(|term| Self::new(term, repels, None, own)));
            terms.extend(
                stated.preferred.iter().map(|it| Self::new(&it.pod_affinity_term, repels, Some(it.weight()), own)),
            );
        }
        terms
    }

    fn new(term: &PodAffinityTerm, repels: bool, weight: Option<i64>, own: &Labels) -> Self {
        let selector = narrowed(term.label_selector.clone(), &term.match_label_keys, Operator::In, own);
        Self {
            repels,
            weight,
            selector: narrowed(selector, &term.mismatch_label_keys, Operator::NotIn, own),
            namespaces: term.namespaces.clone(),
            namespace_selector: term.namespace_selector.clone(),
            topology_key: term.topology_key.clone(),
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
    pub(super) fn new(constraint: &SpreadConstraint, own: &Labels) -> Self {
        Self {
            topology_key: constraint.topology_key.clone(),
            max_skew: constraint.max_skew.unwrap_or(1).clamp(1, i32::MAX.into()),
            required: constraint.when_unsatisfiable != "ScheduleAnyway",
            selector: narrowed(constraint.label_selector.clone(), &constraint.match_label_keys, Operator::In, own),
            min_domains: constraint.min_domains.unwrap_or(1),
            honours_affinity: constraint.node_affinity_policy != "Ignore",
            honours_taints: constraint.node_taints_policy == "Honor",
        }
    }
}

/// Adds a requirement on the pod's own value of each key, as `matchLabelKeys` and `mismatchLabelKeys` ask.
fn narrowed(selector: Option<Selector>, keys: &[String], operator: Operator, own: &Labels) -> Option<Selector> {
    let mut selector = selector?;
    for requirement in keys.iter().filter_map(|key| Some(Requirement::new(key, operator, [own.get(key)?]))) {
        // The API server has already done this to a stored pod.
        if !selector.0.contains(&requirement) {
            selector.0.push(requirement);
        }
    }
    Some(selector)
}
