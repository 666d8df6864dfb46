//! PersistentVolumeClaims.

mod form;

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{Claim, ClaimSummary, VOLUME, Volume, VolumeSummary};
use qd_model::storage::NODE_LABEL;
use qd_model::{Cell, Column, Entry, NoteLevel, Report, Row, Snapshot};
use qd_spec::detail::Detail;
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, Cascade, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::rules::{self, Field};
use super::volume;
use crate::kubernetes::KubernetesApi;
use crate::kubernetes::detail::reference_text;
use crate::storage::{PROVISION_READS, WantedClaim, provision};

pub(super) struct ClaimKind;

impl Kind for ClaimKind {
    type Model = Claim;
    type Api = KubernetesApi;

    const AREA: Area = Area::Storage;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const PLAN_READS: &[&str] = PROVISION_READS;
    const DELETION: Deletion = volume::DELETION;

    fn columns() -> Vec<Column> {
        volume::columns("Volume")
    }

    fn row(Claim { metadata, spec, status }: &Claim) -> Row {
        let size = if status.capacity.get("storage").is_some() { &status.capacity } else { &spec.resources.requests };
        let bound = Cell::named(VOLUME, "", &spec.volume_name);
        volume::row(metadata, status, size, &spec.access_modes, spec.storage_class_name.as_deref(), bound)
    }

    fn detail(Claim { metadata, spec, .. }: &Claim, _: &Entry, _: &Snapshot, detail: &mut Detail) {
        let source = spec.data_source_ref.as_deref().or(spec.data_source.as_deref());
        detail.summary([
            ("Requested", Cell::text(spec.resources.requests.get("storage").unwrap_or_default())),
            ("Data source", source.map(reference_text).unwrap_or_default()),
            ("Selector", Cell::joined(spec.selector.iter().map(ToString::to_string))),
        ]);
        detail.summary(volume::facts(metadata, &spec.volume_mode, &spec.volume_attributes_class_name));
    }

    fn rules(document: &Value, _: &RuleContext, report: &mut Report) {
        Field::check(document, report, |root| rules::claim::spec(&root.get("spec")));
    }

    fn form(_: &Value) -> Option<Form> {
        Some(form::form())
    }

    fn blank(namespace: &str) -> Option<String> {
        Some(form::blank(namespace))
    }

    fn plan(write: &Write<Claim>, plan: &mut Plan) {
        let Some(claim) = write.after else { return };
        if !(write.before.is_none() && write.live && rebind(claim, write, plan)) {
            let (namespace, name) = (claim.metadata.namespace_or_default().to_owned(), claim.metadata.name.clone());
            provision(
                [WantedClaim { namespace, name, spec: ClaimSummary::new(claim) }],
                write.snapshot,
                write.alongside,
                plan,
            );
        }
    }

    fn cascade(_: Claim) -> Cascade {
        Cascade::BoundVolume
    }
}

/// A retained volume stays reserved for the uid of its deleted claim. It is freed for that claim's restored copy, and
/// a storage node's for a new claim that names it. True if there is such a volume.
fn rebind(claim: &Claim, write: &Write<Claim>, plan: &mut Plan) -> bool {
    let is_restored = write.step.restores.is_some();
    let own = Some((claim.metadata.namespace.as_str().into(), claim.metadata.name.as_str().into()));
    let waits = |(entry, volume): &(&Entry, &VolumeSummary)| {
        let is_named = *entry.meta.name == claim.spec.volume_name && entry.meta.labels.get(NODE_LABEL).is_some();
        !volume.deleted_on_release && volume.claim == own && (is_restored || is_named)
    };
    let retained = write.snapshot.seen_summaries::<Volume>().find(waits);
    if let (Err(gap), true) = (&retained, is_restored) {
        plan.unchecked("Whether a retained volume waits for it", gap);
    }
    let Ok(Some((entry, _))) = retained else { return false };
    let edits =
        ["uid", "resourceVersion"].map(|field| Edit::Remove { path: FieldPath::of("spec.claimRef").key(field) });
    let release = plan.edit(VOLUME, entry.key.clone(), edits.into());
    plan.first(release);
    plan.note(NoteLevel::Info, format!("Its volume, {}, was retained, and is bound to it again.", entry.meta.name));
    true
}
