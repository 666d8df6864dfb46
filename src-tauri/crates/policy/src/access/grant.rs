//! The binding and rule behind an answer.

use qd_model::CellView;
use qd_model::kubernetes::RoleSubject;
use serde::Serialize;
use specta::Type;

use super::aggregation::Rule;
use super::rbac::Binding;
use super::wording;

/// The most grants in one list.
const MOST_GRANTS: usize = 200;

/// One subject's hold on a role, through one binding.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct AccessGrant {
    pub subject: RoleSubject,
    /// The subject in words, as a link where it is an object.
    pub who: CellView,
    /// Empty across the cluster.
    pub namespace: String,
    pub binding: CellView,
    pub role: CellView,
    /// The role in which the rule is written, where `role` has it by aggregation.
    pub source: Option<CellView>,
    /// The rule in words, where the answer rests on one.
    pub rule: Option<String>,
}

impl AccessGrant {
    pub(super) fn new(subject: &RoleSubject, binding: &Binding, rule: Option<&Rule>) -> Self {
        let source = rule.map(|rule| rule.source).filter(|source| !source.is_named(binding.role.0, binding.role.1));
        let role = match rule {
            // In a folder, this leads to the very file.
            Some(rule) if source.is_none() => wording::entry_cell(rule.source),
            _ => wording::role_cell(binding.role),
        };
        Self {
            subject: subject.clone(),
            who: wording::subject_cell(subject).view(),
            namespace: binding.namespace.into(),
            binding: wording::entry_cell(binding.entry).view(),
            role: role.view(),
            source: source.map(|source| wording::entry_cell(source).view()),
            rule: rule.map(|rule| wording::rule(rule.rule)),
        }
    }

    /// The grant as a sentence.
    pub(super) fn describe(&self) -> String {
        let [who, binding, role] = [&self.who, &self.binding, &self.role].map(CellView::text);
        let source = self.source.as_ref().map(|it| format!(", aggregated from {}", it.text())).unwrap_or_default();
        let rule = self.rule.as_ref().map(|rule| format!(", which allows {rule}")).unwrap_or_default();
        format!("{binding} gives {who} the {role}{rule}{source}.")
    }
}

/// A subject, the binding that names it and the rule that matters.
pub(super) type Found<'a> = (&'a RoleSubject, &'a Binding<'a>, Option<&'a Rule<'a>>);

/// The first grants of a list that may be long.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct AccessGrants {
    pub shown: Vec<AccessGrant>,
    /// How many grants are left out.
    pub more: u32,
    /// How many different subjects there are in all.
    pub subjects: u32,
}

impl AccessGrants {
    /// By subject, and for each its cluster-wide grants first.
    pub(super) fn new(mut found: Vec<Found>) -> Self {
        found.sort_by_key(|(subject, binding, _)| (*subject, binding.namespace, &binding.entry.key));
        found.dedup_by_key(|(subject, binding, _)| (*subject, std::ptr::from_ref(binding.entry)));
        let shown =
            found.iter().take(MOST_GRANTS).map(|(subject, binding, rule)| AccessGrant::new(subject, binding, *rule));
        Self {
            shown: shown.collect(),
            more: found.len().saturating_sub(MOST_GRANTS) as u32,
            subjects: found.chunk_by(|a, b| a.0 == b.0).count() as u32,
        }
    }
}
