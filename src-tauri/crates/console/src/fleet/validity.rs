//! Validates the objects that clusters receive, and traces what is wrong to the rule that made it so.

use qd_kinds::kubeadmiral::rules::OVERRIDE_INVALID;
use qd_kinds::validate::{self, Context};
use qd_manifest::{FieldPath, Segment};
use qd_model::kubeadmiral::{OverrideOrigin, Received, is_image};
use qd_model::{Finding, KindId, Object, Report, Severity, redacted, secret_fields};
use serde_json::Value;

/// A finding in a received object.
pub(super) struct Defect {
    pub finding: Finding,
    /// The rule behind it. `None` where the template has it too.
    pub origin: Option<OverrideOrigin>,
}

impl Defect {
    pub fn is_error(&self) -> bool {
        self.finding.severity == Severity::Error
    }

    /// The field, and what is wrong with it.
    pub fn describe(&self) -> String {
        format!("{}: {}", self.finding.path, self.finding.message)
    }
}

/// A template with its own findings, against which its copies are judged.
pub(super) struct Baseline<'a> {
    kind: &'a KindId,
    findings: Vec<Finding>,
}

impl<'a> Baseline<'a> {
    pub fn new(kind: &'a KindId, template: &Value) -> Self {
        Self { kind, findings: findings_of(kind, template) }
    }

    /// Whether the kind has a schema that we know offline.
    pub fn has_schema(&self) -> bool {
        self.findings.iter().all(|finding| !finding.rule.ends_with(".unchecked"))
    }

    /// The errors in a copy, and the warnings that its overrides bring about.
    pub fn defects(&self, copy: &Received) -> Vec<Defect> {
        let ruled: Vec<_> =
            copy.steps.iter().filter_map(|step| Some((step.origin.as_ref()?, &step.patch.path))).collect();
        let mut report = Report { document: 0, findings: findings_of(self.kind, &copy.object) };
        // An API server takes any text as an image, and only the pods fail.
        for (_, pointer) in ruled.iter().filter(|(_, pointer)| pointer.ends_with("/image")) {
            if let Some(image) = copy.object.pointer(pointer).and_then(Value::as_str).filter(|image| !is_image(image)) {
                report.add(OVERRIDE_INVALID, path_of(pointer), format!("`{image}` is not an image's name."));
            }
        }
        report.findings.dedup();
        let defect = |finding: Finding| {
            let is_old = self.findings.iter().any(|old| old.rule == finding.rule && old.path == finding.path);
            let shared = |pointer: &str| {
                let path = path_of(pointer);
                path.segments().iter().zip(finding.path.segments()).take_while(|(one, other)| one == other).count()
            };
            let nearest = ruled.iter().max_by_key(|(_, pointer)| shared(pointer)).filter(|_| !is_old);
            Defect { origin: nearest.map(|(origin, _)| (*origin).clone()), finding }
        };
        report.findings.into_iter().map(defect).filter(|own| own.is_error() || own.origin.is_some()).collect()
    }
}

/// Leaves out the secret fields, since they are masked.
fn findings_of(kind: &KindId, object: &Value) -> Vec<Finding> {
    let secrets = secret_fields(kind, object);
    let mut findings = validate::objects(&[Object::named(kind.clone(), object.clone())], Context::default());
    findings.retain(|finding| !secrets.iter().any(|secret| finding.path.starts_with(secret)));
    for finding in &mut findings {
        finding.message = redacted(&finding.message, kind, object);
    }
    findings
}

fn path_of(pointer: &str) -> FieldPath {
    let key = |key: &str| Segment::Key(key.replace("~1", "/").replace("~0", "~"));
    pointer.split('/').skip(1).map(|own| own.parse().map_or_else(|_| key(own), Segment::Index)).collect()
}
