//! From the server's dry run of a document to whether it differs, and how.

use qd_manifest::FieldPath;
use qd_model::kubernetes::managers::{MANAGER, ManagedFields};
use qd_model::{Note, NoteLevel, catalog, changed_fields};
use qd_spec::plan::overlay;
use qd_spec::schema::Schema;
use serde_json::Value;

use super::item::{Item, Versions};
use super::source::substitution;
use super::view::Drift;
use crate::change::Trial;
use crate::{Error, ErrorCode};

const ESTIMATE: &str = "The difference is of the stated fields alone. It may show values that are only spelt \
    differently, and does not show fields that were taken out of the file.";

/// `trial` is `None` where the cluster has no such object. `schema` is needed only if the dry run gave no answer.
pub(super) fn judge(mut item: Item, trial: Option<Trial>, schema: Option<Schema>) -> Item {
    let Some(Trial { live, manifest, applied }) = trial else { return missing(item) };
    let meta = catalog::meta(&item.kind, &live);
    item.uid = Some(meta.uid.into());
    let (applied, refusal) = match applied {
        Ok(applied) => (applied, None),
        Err(cause) => (overlay(&live, &manifest, schema), Some(cause)),
    };
    let changed = changed_fields(&live, &applied);
    if meta.deleting {
        return item.unknown("It is being deleted from the cluster.");
    }
    if changed.is_empty() {
        let Some(cause) = refusal else { return Item { drift: Drift::Same, ..item } };
        item.notes.push(Note::new(NoteLevel::Info, "The fields that the file states have the same values there."));
        return item.unknown(no_answer(&cause));
    }
    if let Some(variable) = substitution(&manifest, &live) {
        return item.unknown(format!("The value of `{variable}` is not known."));
    }
    (item.drift, item.summary) = (Drift::Differs, FieldPath::listed(&changed));
    item.notes.extend(managers(&live, &applied));
    item.versions = Some(Versions { live, applied });
    let Some(cause) = refusal else { return item };
    item.notes.push(Note::new(NoteLevel::Info, ESTIMATE));
    // The live object is valid, so a document that would make it invalid differs from it.
    if cause.code == ErrorCode::Invalid {
        item.notes.insert(0, Note::new(NoteLevel::Warning, format!("The server would refuse to apply it. {cause}")));
        return item;
    }
    item.unknown(no_answer(&cause))
}

fn missing(mut item: Item) -> Item {
    let variable = item.document.as_ref().and_then(|document| substitution(&document.body.value, &Value::Null));
    item.notes.extend(variable.map(|variable| {
        Note::new(NoteLevel::Warning, format!("It holds `{variable}`, which applying from here does not replace."))
    }));
    Item { drift: Drift::Missing, ..item }
}

fn no_answer(cause: &Error) -> String {
    match cause.code {
        ErrorCode::ReadOnly => "The cluster is locked read-only, so it is not asked for a dry run.".to_owned(),
        ErrorCode::Forbidden => format!("A dry run takes the permission to patch. {cause}"),
        _ => cause.message.clone(),
    }
}

/// Who set the live values that differ.
fn managers(live: &Value, applied: &Value) -> impl Iterator<Item = Note> {
    ManagedFields::of(live).into_iter().filter_map(|entry| {
        let fields: Vec<_> = entry.fields().changes(live, applied).into_iter().map(|(path, _)| path).collect();
        let is_own = entry.manager == MANAGER && entry.is_apply();
        (!fields.is_empty() && !is_own && entry.subresource != "status").then(|| {
            Note::new(
                NoteLevel::Info,
                format!("`{}` last set {} in the cluster.", entry.manager, FieldPath::listed(&fields)),
            )
        })
    })
}
