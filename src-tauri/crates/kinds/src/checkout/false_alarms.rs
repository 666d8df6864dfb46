//! Which findings still stand once it is known where each document lives.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use qd_manifest::{FieldPath, Json, Segment};
use qd_model::checkout::{Checkout, Role, is_encrypted};
use qd_model::kubernetes::{CRD, SERVICE};
use qd_model::{Finding, KindId, Object, Severity, catalog};
use qd_spec::schema;
use qd_spec::validate::is_off_by_default;
use serde_json::Value;

use super::fragment::holds_for_patch;
use crate::validate::{self, Context};

/// Where a document lives, and what it is there.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub file: &'a Path,
    pub role: Role,
    /// Whether all the objects that it will meet in a cluster can be taken to be in sight.
    pub is_whole: bool,
}

/// Drops the findings that a patch's base, an overlay, a decryption or a substitution may put right. There is one
/// origin for each object.
pub fn without_false_alarms(
    mut findings: Vec<Finding>,
    objects: &[Object],
    origins: &[Origin],
    checkout: &Checkout,
    context: Context,
) -> Vec<Finding> {
    let operated = operated_namespaces(objects);
    let repeats = repeats_in_one_build(objects, origins, checkout);
    findings.retain(|finding| {
        let position = finding.document as usize;
        let (object, origin) = (&objects[position], origins[position]);
        let is_operated = || {
            operated.contains("") || operated.contains(object.value.stated("metadata.namespace").unwrap_or("default"))
        };
        match &*finding.rule {
            _ if is_unknowable(finding, &object.value, checkout) => false,
            _ if origin.role == Role::Patch => holds_for_patch(finding, &object.value),
            "manifest.repeated" => origin.is_whole || repeats.contains(&position),
            "kubernetes.missing-object" | "kubernetes.selects-nothing" => origin.is_whole && !is_operated(),
            "kubernetes.missing-key" => origin.is_whole,
            "kubernetes.unknown-port" => origin.is_whole || object.kind != SERVICE,
            _ => true,
        }
    });
    // A checkout is written for one cluster, whose owners know what it serves.
    for finding in findings.iter_mut().filter(|finding| finding.rule == "manifest.kind" && checkout.has_packages()) {
        if is_off_by_default(&objects[finding.document as usize].kind) {
            finding.severity = Severity::Warning;
        }
    }
    left_by_overlays(findings, objects, origins, checkout, context)
}

/// Keeps a finding about a resource only if some outermost kustomization that includes it would still have it.
fn left_by_overlays(
    mut findings: Vec<Finding>,
    objects: &[Object],
    origins: &[Origin],
    checkout: &Checkout,
    context: Context,
) -> Vec<Finding> {
    let is_own = |finding: &Finding| {
        // What an override does depends on other documents, which a single object's build leaves out.
        finding.severity == Severity::Error && !finding.rule.starts_with("fleet.override-")
            || ["schema.expected", "kubernetes.unknown-port"].contains(&&*finding.rule)
    };
    let (mut built, mut ranges) = (Vec::new(), HashMap::new());
    for position in findings.iter().filter(|finding| is_own(finding)).map(|finding| finding.document as usize) {
        ranges.entry(position).or_insert_with(|| {
            let (object, origin) = (&objects[position], origins[position]);
            let builds = checkout.builds(origin.file, &object.value).filter(|_| origin.role == Role::Manifest)?;
            let start = built.len();
            built.extend(builds.into_iter().map(|value| Object::read(value, Some(&object.kind))));
            Some(start..built.len())
        });
    }
    let (built, again) = with_definitions(built, objects, context);
    let mut by_build: HashMap<usize, Vec<Finding>> = HashMap::new();
    for finding in again.into_iter().filter(|own| !is_unknowable(own, &built[own.document as usize].value, checkout)) {
        by_build.entry(finding.document as usize).or_default().push(finding);
    }
    findings.retain(|finding| {
        let position = finding.document as usize;
        let Some(Some(builds)) = ranges.get(&position).filter(|_| is_own(finding)) else { return true };
        // A patch may have moved the list item that the field is in.
        let parent = |own: &Finding, value| own.path.parent().and_then(|path| path.get(value));
        let is_same = |build: usize, own: &Finding| {
            let has_moved = own.path.segments().last() == finding.path.segments().last()
                && parent(own, &built[build].value)
                    .is_some_and(|now| Some(now) == parent(finding, &objects[position].value));
            own.rule == finding.rule && (own.path == finding.path || has_moved)
        };
        // Kustomize does not rename a field, so a misspelt one is a mistake even in an object that it then deletes.
        builds.is_empty() && finding.rule == "schema.unknown-field"
            || builds
                .clone()
                .any(|build| by_build.get(&build).is_some_and(|all| all.iter().any(|own| is_same(build, own))))
    });
    findings
}

/// Validates objects that are no part of the input, with those of the input's definitions that they need.
pub(super) fn with_definitions(
    mut own: Vec<Object>,
    input: &[Object],
    context: Context,
) -> (Vec<Object>, Vec<Finding>) {
    let count = own.len();
    let definitions = definitions_for(&own, input);
    own.extend(definitions);
    let mut findings = if count == 0 { Vec::new() } else { validate::objects(&own, context) };
    findings.retain(|finding| (finding.document as usize) < count);
    own.truncate(count);
    (own, findings)
}

/// Copies of the definitions among `candidates` that define the kinds of `objects`.
fn definitions_for(objects: &[Object], candidates: &[Object]) -> Vec<Object> {
    let kinds: HashSet<_> = objects.iter().map(|object| &object.kind).collect();
    candidates.iter().filter(|own| defined_by(own).is_some_and(|kind| kinds.contains(&kind))).cloned().collect()
}

/// The kind that an object defines, if it is a CustomResourceDefinition.
pub(super) fn defined_by(object: &Object) -> Option<KindId> {
    (object.kind == CRD)
        .then(|| format!("{}.{}", object.value.text("spec.names.kind"), object.value.text("spec.group")).into())
}

/// Whether the finding depends on a value that is encrypted, or that is filled in later.
pub(super) fn is_unknowable(finding: &Finding, document: &Value, checkout: &Checkout) -> bool {
    let segments = finding.path.segments();
    if is_encrypted(document) && finding.path.starts_with(&FieldPath::of("sops")) {
        return true;
    }
    if document.at("metadata.annotations")["kustomize.toolkit.fluxcd.io/substitute"] == "disabled"
        && !is_encrypted(document)
    {
        return false;
    }
    let is_open = |value: &Value| value.as_str().is_some_and(|text| checkout.is_placeholder(text));
    let mut enclosing =
        std::iter::successors(finding.path.parent(), FieldPath::parent).filter_map(|path| path.get(document));
    if enclosing.any(is_open)
        || segments.iter().any(|own| matches!(own, Segment::Key(key) if checkout.is_placeholder(key)))
    {
        return true;
    }
    let spec = || KindId::stated_by(document).and_then(|kind| catalog::pod_spec_path(&kind)).unwrap_or_default();
    let holds_open = |path: &str| any_text(document.at(path), &is_open);
    match (&*finding.rule, finding.path.get(document)) {
        ("schema.unknown-field", _) | (_, None) => false,
        ("schema.type", Some(value)) => is_open(value),
        ("manifest.kind" | "manifest.unchecked", _) => holds_open("apiVersion") || holds_open("kind"),
        (_, Some(value)) if any_text(value, &is_open) => true,
        ("kubernetes.undeclared", _) => {
            let declared =
                document.at(&spec()).list("volumes").iter().chain(document.list("spec.volumeClaimTemplates"));
            declared.flat_map(|own| [own.at("name"), own.at("metadata.name")]).any(is_open)
        }
        ("kubernetes.selector-mismatch", _) => {
            holds_open("spec.selector") || holds_open("spec.template.metadata.labels")
        }
        // The field may be ruled out by one beside it, as a node port is by a Service's type.
        ("kubernetes.conflict", _) => holds_open("spec.type") || holds_open("type"),
        _ => false,
    }
}

fn any_text(value: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|field| any_text(field, test)),
        Value::Array(items) => items.iter().any(|item| any_text(item, test)),
        other => test(other),
    }
}

/// The namespaces with an object whose operator may create Secrets, Services or pods. Empty stands for any namespace.
fn operated_namespaces(objects: &[Object]) -> HashSet<&str> {
    let is_custom = |kind: &KindId| {
        kind.group().contains('.')
            && !kind.group().ends_with(".k8s.io")
            && catalog::find(kind).is_none()
            && !schema::is_builtin(kind)
    };
    objects
        .iter()
        .filter(|object| is_custom(&object.kind))
        .map(|object| object.value.text("metadata.namespace"))
        .collect()
}

/// The positions of objects whose last namesake is in the same file, or in one that the same kustomization lists.
fn repeats_in_one_build(objects: &[Object], origins: &[Origin], checkout: &Checkout) -> HashSet<usize> {
    let mut last = HashMap::new();
    let is_repeat = |position: &usize| {
        let (object, file) = (&objects[*position], origins[*position].file);
        last.insert((&object.kind, &object.key), file)
            .is_some_and(|other| other == file || checkout.lists_together(other, file))
    };
    (0..origins.len()).filter(is_repeat).collect()
}
