//! PersistentVolumeClaims.

mod form;

use qd_manifest::{Edit, FieldPath};
use qd_model::kubernetes::{Claim, VOLUME, Volume};
use qd_model::{Cell, Column, NoteLevel, Report, Row};
use qd_spec::form::Form;
use qd_spec::plan::{Plan, Write};
use qd_spec::{Area, Cascade, CheckedBy, Deletion, Kind, RuleContext};
use serde_json::Value;

use super::rules::{self, Field};
use super::volume;
use crate::kubernetes::KubernetesApi;

pub(super) struct ClaimKind;

impl Kind for ClaimKind {
    type Model = Claim;
    type Api = KubernetesApi;

    const AREA: Area = Area::Storage;
    const ON_OVERVIEW: bool = true;
    const CHECKED_BY: CheckedBy = CheckedBy::SchemaThenRules;
    const PLAN_READS: &[&str] = &[VOLUME];
    const DELETION: Deletion = volume::DELETION;

    fn columns() -> Vec<Column> {
        volume::columns("Volume")
    }

    fn row(Claim { metadata, spec, status }: &Claim) -> Row {
        let size = if status.capacity.get("storage").is_some() { &status.capacity } else { &spec.resources.requests };
        let bound = Cell::named(VOLUME, "", &spec.volume_name);
        volume::row(metadata, status, size, &spec.access_modes, spec.storage_class_name.as_deref(), bound)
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

    /// A retained volume stays reserved for the uid of its deleted claim, so a restored claim has to release it first.
    fn plan(write: &Write<Claim>, plan: &mut Plan) {
        let (None, Some(claim), Some(_), true) = (write.before, write.after, &write.step.restores, write.live) else {
            return;
        };
        let own = Some((claim.metadata.namespace.as_str().into(), claim.metadata.name.as_str().into()));
        let volumes = write.snapshot.seen_summaries::<Volume>();
        let retained = volumes.find(|(_, volume)| !volume.deleted_on_release && volume.claim == own);
        if let Err(gap) = &retained {
            plan.unchecked("Whether a retained volume waits for it", gap);
        }
        if let Ok(Some((entry, _))) = retained {
            let edits = ["uid", "resourceVersion"]
                .map(|field| Edit::Remove { path: FieldPath::of("spec.claimRef").key(field) });
            let release = plan.edit(VOLUME, entry.key.clone(), edits.into());
            plan.first(release);
            plan.note(
                NoteLevel::Info,
                format!("Its volume, {}, was retained, and is bound to it again.", entry.meta.name),
            );
        }
    }

    fn cascade(_: Claim) -> Cascade {
        Cascade::BoundVolume
    }
}
