//! What makes a rule fail for any workload that it acts on.

use std::collections::HashSet;

use qd_manifest::FieldPath;

use super::{image, json_patch};
use crate::kubeadmiral::{
    EnvOverrider, Expression, ImageOverrider, KeyOperator, ListOperator, ListOverrider, MapOverrider, OverrideRule,
    PatchOverrider,
};
use crate::{is_label_key, is_label_name};

/// The field at fault, and a clause that says why.
pub type Mistake = (FieldPath, String);

fn mistake(field: &str, why: impl Into<String>) -> Mistake {
    (FieldPath::of(field), why.into())
}

impl ImageOverrider {
    pub(super) fn bad_path(&self) -> Option<Mistake> {
        let is_bad = !self.image_path.is_empty() && !self.image_path.starts_with('/');
        is_bad.then(|| mistake("imagePath", "the path must start with /"))
    }
}

impl ListOverrider {
    pub(super) fn mistake(&self) -> Option<Mistake> {
        match self.operator {
            None => Some(mistake("operator", "it states no operator, and the controller has no default for this one")),
            Some(ListOperator::Append) if self.value.is_empty() => Some(mistake("value", "append needs a value")),
            Some(_) => None,
        }
    }
}

impl EnvOverrider {
    pub(super) fn mistake(&self) -> Option<Mistake> {
        let mut names = HashSet::new();
        match self.value.iter().find(|variable| !names.insert(&variable.name)) {
            _ if self.operator != KeyOperator::AddIfAbsent => None,
            Some(variable) => Some(mistake("value", format!("addIfAbsent names {} twice", variable.name))),
            None => self.value.is_empty().then(|| mistake("value", "addIfAbsent needs a variable")),
        }
    }
}

impl MapOverrider {
    pub(super) fn mistake(&self) -> Option<Mistake> {
        let is_bad = self.operator == KeyOperator::AddIfAbsent && self.value.is_empty();
        is_bad.then(|| mistake("value", "addIfAbsent needs a value"))
    }
}

impl PatchOverrider {
    fn mistake(&self) -> Option<Mistake> {
        let operator = json_patch::bad_operator(&self.operator).map(|why| mistake("operator", why));
        let relative = || (!self.path.starts_with('/')).then(|| "the path must start with /".to_owned());
        operator.or_else(|| forbidden_path(&self.path).or_else(relative).map(|why| mistake("path", why)))
    }
}

/// Why KubeAdmiral sends no object with a patch of this path, if it sends none.
pub(super) fn forbidden_path(path: &str) -> Option<String> {
    let is_forbidden = ["/kind", "/metadata/name", "/metadata/namespace", "/metadata/generateName"].contains(&path);
    is_forbidden.then(|| format!("KubeAdmiral allows no patch of {path}"))
}

impl OverrideRule {
    pub(super) fn bad_selector(&self) -> Option<Mistake> {
        self.target_clusters.cluster_selector.iter().find_map(|(key, value)| {
            let why = match (is_label_key(key), value.is_empty() || is_label_name(value)) {
                (false, _) => format!("`{key}` is not a label key"),
                (_, false) => format!("`{value}` is not a label value"),
                _ => return None,
            };
            Some((FieldPath::of("targetClusters.clusterSelector").key(key), why))
        })
    }

    /// Every mistake, with its path from the rule.
    pub fn mistakes(&self) -> Vec<Mistake> {
        let mut all = Vec::from_iter(self.bad_selector());
        let mut add = |list: FieldPath, found: Vec<Option<Mistake>>| {
            let placed =
                |(index, own): (usize, Option<Mistake>)| own.map(|(at, why)| (list.index(index).join(&at), why));
            all.extend(found.into_iter().enumerate().filter_map(placed));
        };
        for (index, term) in self.target_clusters.cluster_affinity.iter().enumerate() {
            let at = FieldPath::of("targetClusters.clusterAffinity").index(index);
            let whole = |why: String| (FieldPath::root(), why);
            let labels = term.match_expressions.iter().map(Expression::on_labels);
            add(at.field("matchExpressions"), labels.map(|own| own.err().map(whole)).collect());
            let fields = term.match_fields.iter().map(Expression::on_fields);
            add(at.field("matchFields"), fields.map(|own| own.err().map(whole)).collect());
        }
        let (own, at) = (&self.overriders, FieldPath::of("overriders"));
        add(at.field("image"), own.image.iter().map(ImageOverrider::bad_path).collect());
        for (index, entry) in own.image.iter().enumerate() {
            let found = entry.operations.iter().map(|it| image::bad_value(it).map(|why| mistake("value", why)));
            add(at.field("image").index(index).field("operations"), found.collect());
        }
        add(at.field("command"), own.command.iter().map(ListOverrider::mistake).collect());
        add(at.field("args"), own.args.iter().map(ListOverrider::mistake).collect());
        add(at.field("envs"), own.envs.iter().map(EnvOverrider::mistake).collect());
        add(at.field("annotations"), own.annotations.iter().map(MapOverrider::mistake).collect());
        add(at.field("labels"), own.labels.iter().map(MapOverrider::mistake).collect());
        add(at.field("jsonpatch"), own.jsonpatch.iter().map(PatchOverrider::mistake).collect());
        all
    }
}
