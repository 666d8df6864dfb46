//! A custom object's checks, in the API server's order: decoding, defaults, the schema's limits, then its rules.

use std::collections::HashSet;

use qd_manifest::{FieldPath, Json};
use qd_model::kubernetes::SUBRESOURCES;
use qd_model::{Object, Report, Severity};
use serde_json::{Value, json};

use super::ids::{CHOICE, CONSTRAINT, NOT_EVALUATED, REQUIRED, TYPE};
use super::structure::{self, Origin};
use super::walk::{Node, Step, path_of};
use super::{cel, constraints, defaults, formats, update};
use crate::schema::{METADATA_LIMITS, Schema};
use crate::{AnyKind, RuleContext};

/// Returns the paths of the misshapen fields, as [`structure::check`] does.
pub(super) fn check(document: &Value, previous: Option<&Value>, schema: Schema, report: &mut Report) -> Vec<FieldPath> {
    let mut old = previous.cloned();
    old.iter_mut().for_each(|old| defaults::fill(old, schema));
    let object = defaults::completed(document, old.as_ref(), schema);
    old.iter_mut().for_each(|old| update::align(old, &object, schema));
    let root = Node::root(&object, old.as_ref(), schema);

    let explained = structure::check(document, schema, Origin::Custom, report);
    tolerate_types(root, report);
    let mut own = Report { document: report.document, findings: Vec::new() };
    // The server no longer checks list keys in an object that was stored with a repeated one.
    let tolerates_repeats = old.as_ref().is_some_and(|old| has_repeats(Node::root(old, None, schema)));
    root.visit(&mut |node, path| {
        if !is_kept_status(path, schema) {
            limits(node, path, &mut own);
            constraints::repeats(node, path, tolerates_repeats, &mut own);
            embedded_type(node, path, &mut own);
        }
    });
    name_limits(root, &mut own);
    scale(&object, schema, &mut own);
    structure::drop_explained(&mut own.findings, &explained);
    report.findings.append(&mut own.findings);

    // Rules count on the fields being there and of their types, so the server does not run them otherwise.
    let is_blocked = report.findings.iter().any(|it| [TYPE.id, REQUIRED.id, CHOICE.id].contains(&&*it.rule));
    if !is_blocked && explained.is_empty() || previous.is_some() && !has_errors(report) {
        let mut rules = cel::Evaluation::new(previous.is_none_or(|previous| previous != document));
        let mut own = Report { document: report.document, findings: Vec::new() };
        root.visit(&mut |node, path| {
            if !is_kept_status(path, schema) {
                rules.check(node, path, &mut own);
            }
        });
        // A value in the wrong format may be why a rule cannot be evaluated, and the object is refused anyway.
        let is_refused = has_errors(report);
        report.findings.extend(own.findings.into_iter().filter(|it| !is_refused || it.rule != NOT_EVALUATED.id));
    }
    explained
}

fn has_errors(report: &Report) -> bool {
    report.findings.iter().any(|finding| finding.severity == Severity::Error)
}

/// Whether the value is in a stored status that the write does not touch.
fn is_kept_status(path: &[Step], root: Schema) -> bool {
    matches!(path.first(), Some(Step::Key("status"))) && defaults::ignores_status(root)
}

fn limits(node: Node, path: &[Step], report: &mut Report) {
    let first = report.findings.len();
    constraints::check(node.value, node.schema, path, report);
    let errors = report.findings[first..].iter_mut().filter(|finding| finding.severity == Severity::Error);
    errors.filter(|_| node.is_unchanged).for_each(update::tolerate);
}

fn tolerate_types(root: Node, report: &mut Report) {
    if root.old.is_none() || report.findings.iter().all(|finding| finding.rule != TYPE.id) {
        return;
    }
    let mut unchanged = HashSet::new();
    root.visit(&mut |node, path| unchanged.extend(node.is_unchanged.then(|| path_of(path))));
    let mistyped = report.findings.iter_mut().filter(|finding| finding.rule == TYPE.id);
    mistyped.filter(|finding| unchanged.contains(&finding.path)).for_each(update::tolerate);
}

fn has_repeats(root: Node) -> bool {
    let mut report = Report::default();
    root.visit(&mut |node, path| constraints::repeats(node, path, false, &mut report));
    !report.findings.is_empty()
}

fn name_limits(root: Node, report: &mut Report) {
    // A cluster's schema has them beside its reference to the common fields.
    let stated = root.schema.keyword(METADATA_LIMITS);
    let stated = if stated.is_null() { &root.schema.keyword("properties")["metadata"] } else { stated };
    for (key, limit) in stated.entries("properties") {
        let Some(value) = root.value["metadata"].get(key) else { continue };
        let node = Node::root(value, root.old.and_then(|old| old["metadata"].get(key)), root.schema.nested(limit));
        let path = [Step::Key("metadata"), Step::Key(key)];
        limits(node, &path, report);
        cel::Evaluation::new(true).check(node, &path, report);
    }
}

fn scale(object: &Value, root: Schema, report: &mut Report) {
    let Some(keys) = root.keyword(SUBRESOURCES).text("scale.specReplicasPath").strip_prefix('.') else { return };
    if object.int(keys).is_some_and(|replicas| !(0..=i64::from(i32::MAX)).contains(&replicas)) {
        let path: Vec<_> = keys.split('.').map(Step::Key).collect();
        report.add(CONSTRAINT, path_of(&path), format!("A number of replicas must be between 0 and {}.", i32::MAX));
    }
}

fn embedded_type(Node { value, schema, .. }: Node, path: &[Step], report: &mut Report) {
    if !value.is_object() || !schema.is_embedded_resource() {
        return;
    }
    let (api_version, kind, name) = (value.text("apiVersion"), value.text("kind"), value.text("metadata.name"));
    let mut refuse = |rule, keys: &str, message: &str| {
        report.add(rule, path_of(path).field(keys), message);
    };
    for key in ["apiVersion", "kind"] {
        // A cluster's schema lists the two as required.
        if value.stated(key).is_none() && (value.has(key) || !schema.requires(key)) {
            refuse(REQUIRED, key, &format!("`{key}` is required."));
        }
    }
    if api_version.matches('/').count() > 1 {
        refuse(CONSTRAINT, "apiVersion", "Write `apiVersion` like v1 or apps/v1.");
    }
    if !formats::matches("([A-Za-z]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?)?", kind) {
        refuse(CONSTRAINT, "kind", "A kind starts with a letter, and holds only letters, digits and `-`.");
    }
    for key in ["metadata.name", "metadata.generateName"] {
        if value.text(key).contains(['/', '%']) || key == "metadata.name" && matches!(name, "." | "..") {
            refuse(CONSTRAINT, key, "A name cannot be `.` or `..`, nor hold `/` or `%`.");
        }
    }
}

/// Checks the labels, annotations and the like of embedded objects, by the rules of `plain`, a kind with none of its own.
pub(super) fn embedded_metadata(
    object: &Object,
    schema: Schema,
    plain: &dyn AnyKind,
    context: &RuleContext,
    report: &mut Report,
) {
    Node::root(&object.value, None, schema).visit(&mut |node, path| {
        if path.is_empty()
            || !node.value["metadata"].is_object()
            || !node.schema.is_embedded_resource()
            || is_kept_status(path, schema)
        {
            return;
        }
        let mut value = json!({"metadata": node.value["metadata"]});
        // An embedded object needs no name, and may have almost any.
        (value["metadata"]["name"], value["metadata"]["generateName"]) = ("any".into(), Value::Null);
        let mut own = Report::default();
        plain.rules(
            &Object { kind: Default::default(), key: Default::default(), value },
            true,
            &RuleContext { previous: None, ..*context },
            &mut own,
        );
        for mut finding in own.findings.into_iter().filter(|finding| finding.severity == Severity::Error) {
            finding.path = path_of(path).join(&finding.path);
            (finding.document, finding.fix) = (report.document, None);
            report.findings.push(finding);
        }
    });
}
