//! Namespaces.

mod form;
mod rules;

use qd_model::kubernetes::Namespace;
use qd_model::{Action, Cell, Column, Health, Report, Row, Stated, TERMINATING};
use qd_spec::form::Form;
use qd_spec::{Area, Cascade, CheckedBy, Deletion, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use super::rules::Field;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::saved_or;

pub(super) struct NamespaceKind;

impl Kind for NamespaceKind {
    type Model = Namespace;
    type Api = KubernetesApi;

    const AREA: Area = Area::Cluster;
    const NAME_SYNTAX: NameSyntax = NameSyntax::Label;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const DELETION: Deletion =
        Deletion::erasing("Everything in the namespace goes with it, and Undo brings back only the empty namespace.");

    fn columns() -> Vec<Column> {
        vec![Column::text("Status"), Column::text("Pod security"), Column::wide("Held by").rare()]
    }

    fn row(Namespace { metadata, status, .. }: &Namespace) -> Row {
        let phase = if metadata.is_deleting() { TERMINATING } else { status.phase.stated().unwrap_or("Active") };
        let holding = || status.conditions.0.iter().filter(|it| phase == TERMINATING && it.is_true());
        let health = match phase {
            "Active" => Health::Healthy,
            _ if holding().any(|condition| condition.name.ends_with("Failure")) => Health::Warning,
            _ => Health::Working,
        };
        let mut causes: Vec<_> = holding().map(|it| it.message.stated().unwrap_or(&it.name).to_owned()).collect();
        if metadata.is_deleting() && !metadata.finalizers.is_empty() {
            causes.push(format!("Its own finalizers: {}", metadata.finalizers.join(", ")));
        }
        let causes = causes.join("; ");
        let security = metadata.labels.get("pod-security.kubernetes.io/enforce").unwrap_or_default();
        Row::new([saved_or(metadata.is_saved_only(status), health, phase), Cell::text(security), Cell::text(&*causes)])
            .with_problem(causes.stated().filter(|_| health == Health::Warning))
    }

    fn actions(namespace: &Namespace) -> &'static [Action] {
        if namespace.metadata.is_deleting() { &[Action::ListRemains] } else { &[] }
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        Field::check(document, report, |root| {
            rules::check(root);
            // An update leaves these as they are.
            if context.previous.is_some() && context.previous_is_live {
                root.excuse("spec.finalizers");
            }
        });
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn cascade(_: Namespace) -> Cascade {
        Cascade::NamespaceContents
    }
}
