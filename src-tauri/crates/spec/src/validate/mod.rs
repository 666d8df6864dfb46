//! The one way in to validation: a document's structure against its schema, then its kind's rules.

mod constraints;
pub(crate) mod fixes;
#[cfg(test)]
mod manual;
mod structure;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use crate::registry::{self, RuleContext};
use crate::schema::{self, Schema, Schemas};
use crate::{Edit, FieldPath, Finding, Json, KindId, Object, Report, Snapshot, kubernetes, manifest};

crate::rules! {
    SYNTAX: Error "manifest.syntax" "The text is not YAML or JSON that kubectl reads, or it is beyond a limit.";
    KIND: Error "manifest.kind" "`apiVersion` or `kind` is missing, or Kubernetes does not serve the pair.";
    SKIPPED: Warning "manifest.skipped" "The document is not an object of any kind, so it is skipped.";
    UNCHECKED: Warning "manifest.unchecked" "No schema is known for the kind, so its fields are not checked.";
    REPEATED: Warning "manifest.repeated" "The same object is defined twice, and the later one replaces the earlier.";
    UNKNOWN_FIELD: Error "schema.unknown-field" "The kind has no such field.";
    TYPE: Error "schema.type" "The value is of the wrong type, such as a number where text belongs.";
    QUANTITY: Error "schema.quantity" "The value is not a quantity, such as `512MB`.";
    CHOICE: Error "schema.choice" "The value is not one of those that the field allows.";
    REQUIRED: Error "schema.required" "A field that the custom kind's schema requires is missing.";
    CONSTRAINT: Error "schema.constraint" "The value breaks a bound, a pattern or a format of the schema.";
    EXPECTED: Warning "schema.expected" "A built-in kind that has no rules of its own lacks a field that its schema requires.";
}

/// What is known besides the input. The default knows nothing, as offline.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// A connection's objects, of the kinds in each document's `KindDef::reads`.
    pub snapshot: Option<&'a Snapshot>,
    pub schemas: Option<&'a Schemas>,
}

/// Everything wrong with a text, in the order of its lines. `fallback` is the kind of documents that state none.
pub fn text(text: &str, fallback: Option<&KindId>, context: Context) -> Vec<Finding> {
    let checked = manifest::read(text).and_then(|documents| {
        let all: Vec<_> = documents.into_iter().map(|document| object(document.value, fallback)).collect();
        let mut findings = objects(&all, context);
        place(text, &mut findings)?;
        Ok(findings)
    });
    checked.unwrap_or_else(|error| vec![unreadable(&error)])
}

/// Gives the findings of [`objects`] their lines in the text that the objects came from, and puts them in that order.
pub fn place(text: &str, findings: &mut [Finding]) -> manifest::Result<()> {
    manifest::place_with(text, findings, &mut |finding, written| {
        // `1.10` and `on` are quoted as they were typed, not as they were read.
        if let (Some(fix), Some(written)) = (finding.fix.as_mut().filter(|fix| fix.label == fixes::QUOTE), written) {
            fix.edits = vec![Edit::set(finding.path.clone(), written)];
        }
    })?;
    findings.sort_by_key(|finding| (finding.line, finding.column));
    Ok(())
}

/// A document as an object. One of no recognisable kind gets `fallback`, or else an empty kind.
pub fn object(document: Value, fallback: Option<&KindId>) -> Object {
    Object::named(registry::identify(&document).or_else(|| fallback.cloned()).unwrap_or_default(), document)
}

pub fn unreadable(error: &manifest::Error) -> Finding {
    let message = error.problem.to_string();
    let mut letters = message.chars();
    let sentence: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let (line, column) = error.position.map_or((1, 1), |at| (at.line, at.column));
    Finding { line, column, ..Report::default().add(SYNTAX, FieldPath::root(), sentence + ".").clone() }
}

/// The findings of objects that are applied together, not yet placed on lines.
pub fn objects(objects: &[Object], context: Context) -> Vec<Finding> {
    let snapshot = context.snapshot.map_or_else(|| Snapshot::of(objects), |snapshot| snapshot.with(objects));
    let none = Snapshot::default();
    let rule_context = RuleContext {
        documents: objects,
        stored: context.snapshot.unwrap_or(&none),
        snapshot: &snapshot,
        connected: context.snapshot.is_some(),
    };
    let mut report = Report::default();
    let (mut schemas, mut seen) = (HashMap::new(), HashSet::new());
    for (index, object) in objects.iter().enumerate() {
        report.document = index as u32;
        let schema = schemas.entry((&object.kind, object.value.text("apiVersion")));
        check(object, schema.or_insert_with(|| schema_of(object, objects, context)), &rule_context, &mut report);
        if object.value.stated("metadata.name").is_some() && !seen.insert((&object.kind, &object.key)) {
            let message =
                format!("{} {} is defined twice. This one replaces the other.", object.kind.name(), object.key);
            report.add(REPEATED, FieldPath::of("metadata.name"), message);
        }
    }
    report.findings
}

/// A CustomResourceDefinition among the input is newer than any that is served.
fn schema_of(object: &Object, input: &[Object], context: Context) -> Option<Arc<Value>> {
    let defines = |crd: &&Object| {
        crd.kind == kubernetes::CRD
            && crd.value.text("spec.group") == object.kind.group()
            && crd.value.text("spec.names.kind") == object.kind.name()
    };
    match input.iter().rfind(defines) {
        Some(crd) => schema::from_crd(&crd.value, Some(object.value.text("apiVersion"))).map(Arc::new),
        None => schema::find(object, context.schemas.unwrap_or(&Schemas::new())),
    }
}

fn check(object: &Object, schema: &Option<Arc<Value>>, rule_context: &RuleContext, report: &mut Report) {
    let definition = registry::definition(&object.kind);
    let mut explained = Vec::new();
    match schema {
        _ if definition.rules_only => {}
        _ if definition.rules.is_some() && definition.schema.is_none() && object.kind.contains('/') => {}
        Some(schema) => {
            let builtin = schema::is_builtin(&object.kind);
            let manner = structure::Manner { builtin, has_rules: definition.rules.is_some() };
            explained = structure::check(&object.value, Schema::new(schema), manner, report);
        }
        None if is_unusable(object, report) => return,
        None => {
            let (kind, version) = (object.kind.name(), object.value.text("apiVersion"));
            let message =
                format!("Unchecked: no schema is known for {kind} {version}. Its definition (CRD) would give one.");
            report.add(UNCHECKED, FieldPath::of("kind"), message);
        }
    }
    crate::kubeadmiral::check_federated(object, report);
    let mut own = Report { document: report.document, findings: Vec::new() };
    if schema.is_some() && !definition.rules_only && definition.schema.is_none() {
        kubernetes::rules::metadata(object, &mut own);
    }
    if let Some(rules) = definition.rules {
        rules(&object.value, rule_context, &mut own);
    }
    // A misshapen or misspelt field reads as missing, which is no second mistake.
    own.findings.retain(|finding| !explained.iter().any(|path| finding.path.starts_with(path)));
    report.findings.append(&mut own.findings);
}

/// For a `rules_only` kind: what our own schema of it has against the fields that its rules have passed.
pub(crate) fn remaining_structure(document: &Value, report: &mut Report) {
    let Some(schema) = schema::find(&object(document.clone(), None), &Schemas::new()) else { return };
    let mut own = Report { document: report.document, findings: Vec::new() };
    structure::check(document, Schema::new(&schema), structure::Manner { builtin: false, has_rules: true }, &mut own);
    let errors = || report.findings.iter().filter(|finding| finding.severity == crate::Severity::Error);
    own.findings.retain(|finding| errors().all(|error| error.path != finding.path));
    report.findings.append(&mut own.findings);
}

/// Reports a document that no cluster would take, whatever is installed in it.
fn is_unusable(object: &Object, report: &mut Report) -> bool {
    let (api_version, kind) = (object.value.text("apiVersion"), object.value.text("kind"));
    let (version_path, kind_path) = (FieldPath::of("apiVersion"), FieldPath::of("kind"));
    if object.kind.is_empty() {
        match object.value.has("apiVersion") && object.value.has("metadata") {
            true => report.add(KIND, kind_path, "`kind` is required."),
            false => report.add(SKIPPED, FieldPath::root(), "Skipped: this document states no `kind`."),
        };
        return true;
    }
    // The group of a custom kind always holds a dot.
    if object.kind.contains('/') || object.kind.group().contains('.') && !schema::is_builtin(&object.kind) {
        return false;
    }
    match schema::builtin_kinds().find(|(_, name)| *name == kind) {
        Some((served, _)) => {
            let fault = match api_version {
                "" => "`apiVersion` is required".to_owned(),
                stated => format!("Kubernetes does not serve {kind} as `{stated}`"),
            };
            let finding = report.add(KIND, version_path.clone(), format!("{fault}. Use `{served}`."));
            finding.with_fix(format!("Use {served}"), [Edit::set(version_path, served)]);
        }
        None if api_version.is_empty() => drop(report.add(KIND, version_path, "`apiVersion` is required.")),
        None => {
            let finding = report.add(KIND, kind_path, format!("Kubernetes has no kind `{kind}` in `{api_version}`."));
            if let Some(meant) = fixes::closest(kind, schema::builtin_kinds().map(|(_, name)| name)) {
                fixes::suggest(finding, meant);
            }
        }
    }
    true
}
