//! The one way in to validation: hands each document and its kind to the validator.

use qd_model::kubernetes::version::Minor;
use qd_model::{Finding, KindId, Object, Snapshot};
use qd_spec::schema::Schemas;
use qd_spec::validate::{check_all, place, unreadable};
use qd_spec::{Memo, RuleContext};
use rayon::prelude::*;

use serde_json::Value;

use crate::registry;

/// What is known besides the input. The default knows nothing, as offline.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// A connection's objects, of the kinds that each document's kind reads.
    pub snapshot: Option<&'a Snapshot>,
    pub schemas: Option<&'a Schemas>,
    /// Whether an error that a newer cluster may not share becomes a warning, since its dry run is still to come.
    pub defers_to_dry_run: bool,
    /// The release of Kubernetes whose removals and deprecations are to be reported.
    pub target: Option<Minor>,
}

/// Everything wrong with a text, in the order of its lines. `fallback` is the kind of documents that state none.
pub fn text(text: &str, fallback: Option<&KindId>, context: Context) -> Vec<Finding> {
    let checked = qd_manifest::read(text).and_then(|documents| {
        let all: Vec<_> = documents.into_iter().map(|document| Object::read(document.value, fallback)).collect();
        let mut findings = objects(&all, context);
        place(text, &mut findings)?;
        Ok(findings)
    });
    checked.unwrap_or_else(|error| vec![unreadable(&error)])
}

/// The findings of objects that are applied together, not yet placed on lines.
pub fn objects(objects: &[Object], context: Context) -> Vec<Finding> {
    updates(objects, &[], false, context)
}

/// As [`objects`], where some replace a stored object: `previous` holds that object at the same position.
/// `previous_is_live` says that a cluster stores them, and not a Folder.
pub fn updates(
    objects: &[Object],
    previous: &[Option<Value>],
    previous_is_live: bool,
    context: Context,
) -> Vec<Finding> {
    let (no_objects, no_schemas) = (Snapshot::closed([]), Schemas::new());
    let stored = context.snapshot.unwrap_or(&no_objects);
    let snapshot = &stored.with(objects.par_iter().map(registry::entry).collect::<Vec<_>>());
    let (connected, memo) = (context.snapshot.is_some(), &Memo::default());
    let rule_context = RuleContext {
        previous: None,
        previous_is_live,
        documents: objects,
        snapshot,
        stored,
        connected,
        defers_to_dry_run: context.defers_to_dry_run,
        target: context.target,
        memo,
    };
    check_all(&rule_context, previous, context.schemas.unwrap_or(&no_schemas), registry::kind)
}
