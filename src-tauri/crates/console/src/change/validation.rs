//! Our own rules' findings in the documents of a change.

use std::collections::{BTreeSet, HashMap, HashSet};

use qd_kinds::registry;
use qd_kinds::validate::{self, Context};
use qd_model::kubernetes::NAMESPACE;
use qd_model::step::Operation;
use qd_model::{ConnectionId, Finding, Key, Object, Snapshot};
use qd_spec::plan::{Change, Intent};
use qd_spec::schema::Schemas;
use serde_json::Value;

use super::job_tables::look_up_tables;
use super::schemas::SchemaCache;
use crate::Result;
use crate::checkout::findings_in;
use crate::connection::{Connections, Session};
use crate::fleet;

/// Documents that follow one another and go to the same connection.
pub(super) type Batch = (ConnectionId, Vec<Object>);

/// The intents' documents, in the order in which the planner numbers them.
pub(super) fn documents_of(intents: &[Intent]) -> Vec<Batch> {
    let batches = intents.chunk_by(|one, next| one.connection() == next.connection());
    let batches =
        batches.map(|batch| (batch[0].connection().clone(), Vec::from_iter(batch.iter().flat_map(documents))));
    batches.filter(|(_, objects)| !objects.is_empty()).collect()
}

fn documents(intent: &Intent) -> Vec<Object> {
    match intent {
        Intent::Save { text, kind, .. } => {
            let documents = qd_manifest::read(text).unwrap_or_default().into_iter();
            documents.map(|document| Object::read(document.value, kind.as_ref())).collect()
        }
        Intent::Apply { kind, body, .. } => vec![Object::named(kind.clone(), body.value.clone())],
        _ => Vec::new(),
    }
}

/// Checks each document as the create or the update that was planned for it.
pub(super) async fn validate_documents(
    connections: &Connections,
    batches: Vec<Batch>,
    change: &Change,
    schemas: &SchemaCache,
) -> Result<Vec<Finding>> {
    let operations: HashMap<_, _> =
        change.steps.iter().filter_map(|planned| Some((planned.document?, &planned.step.operation))).collect();
    let untouched: HashSet<_> = change.untouched.iter().filter_map(|object| object.document).collect();
    let (mut findings, mut first) = (Vec::new(), 0);
    for (connection, documents) in batches {
        let session = connections.session(&connection).await?;
        let site = session.site();
        let as_planned = |(number, Object { kind, value, .. })| {
            let value = site.placed(&kind, value);
            let (value, previous) = match operations.get(&number) {
                // A document may state only some fields, so it is the merged object that can be compared with the old.
                Some(Operation::Update { before, body, .. }) if site.keyed_by_name => {
                    (body.value.clone(), Some(before.value.clone()))
                }
                Some(Operation::Update { before, .. }) => (value, Some(before.value.clone())),
                // A copy of a stored object is created without what the server gave the original.
                Some(Operation::Create { body, .. }) if site.is_cluster() => (body.value.clone(), None),
                None if untouched.contains(&number) => (value.clone(), Some(value)),
                _ => (value, None),
            };
            (Object::named(kind, value), previous)
        };
        let (objects, previous): (Vec<_>, Vec<_>) = (first..).zip(documents).map(as_planned).unzip();
        let keys: Vec<_> = (first..).take(objects.len()).map(|number| operations.get(&number)?.key()).collect();
        let found = validate_objects(&session, &objects, &previous, &keys, change, schemas).await;
        findings.extend(found.into_iter().map(|own| Finding { document: first + own.document, ..own }));
        first += objects.len() as u32;
    }
    Ok(findings)
}

async fn validate_objects(
    session: &Session,
    objects: &[Object],
    previous: &[Option<Value>],
    keys: &[Option<&Key>],
    change: &Change,
    cache: &SchemaCache,
) -> Vec<Finding> {
    let (mut schemas, mut reads) = (Schemas::new(), fleet::findings::reads(objects));
    for kind in objects.iter().map(|object| &object.kind).collect::<BTreeSet<_>>() {
        reads.extend(registry::kind(kind).reads().iter().copied());
        schemas.extend(cache.served(session, kind).await.map(|schema| (kind.clone(), schema)));
    }
    let mut snapshot = with_new_namespaces(session.snapshot(&reads).await, session, change);
    let missing_tables = look_up_tables(session, objects, &mut snapshot).await;
    let context = Context { snapshot: Some(&snapshot), schemas: Some(&schemas), ..Context::default() };
    let mut findings = validate::updates(objects, previous, session.site().is_cluster(), context);
    fleet::findings::add_findings(&mut findings, objects, context.snapshot, session.site().live);
    let mut findings = findings_in(session.connection.layout().as_ref(), findings, objects, keys, context);
    findings.extend(missing_tables);
    for finding in &mut findings {
        let position = finding.document as usize;
        if let Some(object) = objects.get(position) {
            for value in previous[position].iter().chain([&object.value]) {
                finding.message = qd_model::redacted(&finding.message, &object.kind, value);
            }
        }
        // Fixes are made in the editor, and may quote a secret.
        finding.fix = None;
    }
    findings
}

/// A namespace that a kind adds to the change is not missing.
fn with_new_namespaces(snapshot: Snapshot, session: &Session, change: &Change) -> Snapshot {
    let cluster = session.partner_for(NAMESPACE).map_or(session.id.clone(), |partner| partner.id.clone());
    let added = change.steps.iter().filter(|planned| planned.document.is_none()).map(|planned| &planned.step);
    let bodies = added.filter(|step| step.kind == NAMESPACE && step.connection == cluster);
    let entries = bodies
        .filter_map(|step| step.operation.body())
        .map(|body| registry::entry(&Object::named(NAMESPACE.into(), body.value.clone())));
    if snapshot.has(NAMESPACE) { snapshot.with(entries) } else { snapshot }
}
