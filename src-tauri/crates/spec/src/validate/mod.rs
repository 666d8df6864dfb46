//! Validation: a document's structure against its schema, then its kind's rules.

mod constraints;
pub mod fixes;
mod ids;
mod placing;
mod structure;

pub use ids::ALL as RULES;
pub use placing::{place, unreadable};

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::kubernetes::CRD;
use qd_model::{Finding, Key, KindId, Object, Report, from_value};
use serde_json::Value;

use crate::schema::{self, Schema, Schemas};
use crate::validate::ids::{KIND, REPEATED, SKIPPED, UNCHECKED};
use crate::{AnyKind, CheckedBy, RuleContext};

/// Checks the documents of one input, each against the kind that it is handed.
pub struct Validator<'a> {
    context: &'a RuleContext<'a>,
    served: &'a Schemas,
    /// By kind and `apiVersion`.
    schemas: HashMap<(&'a KindId, &'a str), Option<Arc<Value>>>,
    seen: HashSet<(&'a KindId, &'a Key)>,
    report: Report,
}

impl<'a> Validator<'a> {
    /// `served` are the schemas that the connection gave.
    pub fn new(context: &'a RuleContext<'a>, served: &'a Schemas) -> Self {
        Self { context, served, schemas: HashMap::new(), seen: HashSet::new(), report: Report::default() }
    }

    /// Checks the document at this position of the input, which replaces `previous` if there is one.
    pub fn check(&mut self, position: usize, kind: &dyn AnyKind, previous: Option<&Value>) {
        let Self { context, served, schemas, seen, report } = self;
        let object = &context.documents[position];
        report.document = position as u32;
        let schema = schemas.entry((&object.kind, object.value.text("apiVersion")));
        let schema = schema.or_insert_with(|| schema_of(object, kind, context.documents, served));
        check(object, kind, schema.as_deref(), &RuleContext { previous, ..**context }, report);
        if object.value.stated("metadata.name").is_some() && !seen.insert((&object.kind, &object.key)) {
            let message =
                format!("{} {} is defined twice. This one replaces the other.", object.kind.name(), object.key);
            report.add(REPEATED, FieldPath::of("metadata.name"), message);
        }
    }

    /// What was found, not yet placed on lines.
    pub fn findings(self) -> Vec<Finding> {
        self.report.findings
    }
}

/// A CustomResourceDefinition among the input is newer than any that is served.
fn schema_of(object: &Object, kind: &dyn AnyKind, input: &[Object], served: &Schemas) -> Option<Arc<Value>> {
    let defines = |crd: &&Object| {
        crd.kind == CRD
            && crd.value.text("spec.group") == object.kind.group()
            && crd.value.text("spec.names.kind") == object.kind.name()
    };
    match input.iter().rfind(defines) {
        Some(crd) => schema::from_crd(&from_value(&crd.value), Some(object.value.text("apiVersion"))).map(Arc::new),
        None => schema::find(object, kind, served),
    }
}

fn check(object: &Object, kind: &dyn AnyKind, schema: Option<&Value>, context: &RuleContext, report: &mut Report) {
    let mut explained = Vec::new();
    let checked_by = kind.checked_by();
    match schema {
        _ if checked_by == CheckedBy::Rules => {}
        Some(schema) => {
            let strictness = structure::Strictness {
                builtin: schema::is_builtin(&object.kind),
                has_rules: checked_by == CheckedBy::SchemaThenRules,
            };
            explained = structure::check(&object.value, Schema::new(schema), strictness, report);
        }
        None if is_unusable(object, report) => return,
        None => {
            let (kind, version) = (object.kind.name(), object.value.text("apiVersion"));
            let message =
                format!("Unchecked: no schema is known for {kind} {version}. Its definition (CRD) would give one.");
            report.add(UNCHECKED, FieldPath::of("kind"), message);
        }
    }
    let mut own = Report { document: report.document, findings: Vec::new() };
    kind.rules(object, schema.is_some() && checked_by != CheckedBy::Rules, context, &mut own);
    // A misshapen or misspelt field reads as missing, and must not be reported a second time for that.
    own.findings.retain(|finding| !explained.iter().any(|path| finding.path.starts_with(path)));
    report.findings.append(&mut own.findings);
}

/// For a kind that is checked by rules only: checks the fields that they found no error in against our own definition.
pub fn remaining_structure(document: &Value, crd: &Value, report: &mut Report) {
    let Some(schema) = schema::from_crd(&from_value(crd), Some(document.text("apiVersion"))) else { return };
    let mut own = Report { document: report.document, findings: Vec::new() };
    structure::check(
        document,
        Schema::new(&schema),
        structure::Strictness { builtin: false, has_rules: true },
        &mut own,
    );
    let errors = || report.findings.iter().filter(|finding| finding.severity == qd_model::Severity::Error);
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
            let error = match api_version {
                "" => "`apiVersion` is required".to_owned(),
                stated => format!("Kubernetes does not serve {kind} as `{stated}`"),
            };
            let finding = report.add(KIND, version_path.clone(), format!("{error}. Use `{served}`."));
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
