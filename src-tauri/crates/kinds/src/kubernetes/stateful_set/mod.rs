//! StatefulSets.

mod form;
mod retention;
mod rules;

use std::sync::Arc;

use qd_model::kubeadmiral::HEALTH_READS;
use qd_model::kubernetes::{AUTOSCALER, CLAIM, ClaimSummary, NODE, SERVICE, STORAGE_CLASS, StatefulSet, VOLUME};
use qd_model::storage::STORAGE_NODE;
use qd_model::{Action, Cell, Column, Entry, Note, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, Cascade, CheckedBy, Deletion, Kind, NameSyntax, RuleContext};
use serde_json::Value;

use self::retention::DeletedClaims;
use super::autoscaler;
use super::rules::{Field, advice};
use super::workload::{self, Replicas};
use crate::kubernetes::{KubernetesApi, propagation};
use crate::storage::{MOST_VOLUMES, WantedClaim, provision};

pub(super) struct StatefulSetKind;

impl Kind for StatefulSetKind {
    type Model = StatefulSet;
    type Api = KubernetesApi;

    const AREA: Area = Area::Workloads;
    const NAME_SYNTAX: NameSyntax = NameSyntax::Label;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const READS: &[&str] = workload::READS;
    const ROW_READS: &[&str] = HEALTH_READS;
    const PLAN_READS: &[&str] = &[AUTOSCALER, STORAGE_CLASS, STORAGE_NODE, VOLUME, CLAIM, NODE];
    const LOSS_READS: &[&str] = &[CLAIM, VOLUME];
    const DELETION: Deletion = Deletion { successor_adopts: true, ..workload::DELETION };

    fn columns() -> Vec<Column> {
        Replicas::columns()
    }

    fn row(StatefulSet { metadata, spec, status }: &StatefulSet) -> Row {
        Replicas {
            manual: spec.update_strategy.is_manual(),
            ..Replicas::new(metadata, status, &spec.template, spec.replicas)
        }
        .row()
    }

    fn joined_rows(entries: &[Arc<Entry>], snapshot: &Snapshot) -> Option<Vec<Row>> {
        propagation::rows::joined(entries, snapshot)
    }

    fn actions(_: &StatefulSet) -> &'static [Action] {
        use Action::*;
        &[Scale, Restart, RollBack, Logs, Terminal, ForwardPort, PublishWithService, SetResources]
    }

    fn detail(StatefulSet { spec, .. }: &StatefulSet, entry: &Entry, snapshot: &Snapshot, detail: &mut Detail) {
        workload::sections(spec.selector.as_ref(), &spec.template, entry, snapshot, detail);
        detail.summary([
            ("Strategy", Cell::text(&*spec.update_strategy.name)),
            ("Service", Cell::named(SERVICE, &entry.meta.namespace, &spec.service_name)),
        ]);
    }

    fn rules(document: &Value, context: &RuleContext, report: &mut Report) {
        Field::check(document, report, |root| {
            rules::check(root);
            advice::pod_spec::<Self::Model>(root, context);
        });
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn plan(write: &Write<StatefulSet>, plan: &mut Plan) {
        autoscaler::warn_of_scaling(write, |set| set.spec.replicas, plan);
        if let Some(set) = write.after {
            provision(claims(set), write.snapshot, write.alongside, plan);
        }
    }

    /// The controller makes itself the claims' owner only some time after the policy is set, so they go by name.
    fn cascade(set: StatefulSet) -> Cascade {
        if !set.spec.deletes_claims_when_deleted() {
            return Cascade::Nothing;
        }
        Cascade::Claims {
            includes: Box::new(move |namespace, name| DeletedClaims::all(&set).includes(namespace, name)),
            reason: "Its claim retention is Delete, so the volume claims of its pods are deleted too.",
        }
    }

    fn losses(before: &StatefulSet, after: &StatefulSet, snapshot: &Snapshot) -> Vec<Note> {
        retention::losses(before, after, snapshot)
    }

    fn delete_erases_data(set: &StatefulSet, orphan: bool) -> bool {
        !orphan && set.spec.deletes_claims_when_deleted()
    }

    fn update_erases_data(before: &StatefulSet, after: &StatefulSet) -> bool {
        DeletedClaims::by_scaling(before, after).is_some()
    }
}

/// The claims that the controller makes for the set's pods: enough of them to tell that there are too many.
fn claims(StatefulSet { metadata, spec, .. }: &StatefulSet) -> impl Iterator<Item = WantedClaim> {
    spec.pod_ordinals().take(MOST_VOLUMES + 1).flat_map(move |ordinal| {
        spec.volume_claim_templates.iter().map(move |template| WantedClaim {
            namespace: metadata.namespace_or_default().to_owned(),
            name: format!("{}-{}-{ordinal}", template.metadata.name, metadata.name),
            spec: ClaimSummary::new(template),
        })
    })
}
