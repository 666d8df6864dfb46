//! Patches, checked as parts of an object: what they state must be right, and they may leave out anything.

use std::collections::{BTreeSet, HashMap};

use qd_manifest::{FieldPath, Json, Segment};
use qd_model::checkout::PatchTarget;
use qd_model::{Finding, Object, Report};
use qd_spec::schema;
use qd_spec::validate::fixes::quoted;
use serde_json::{Map, Value, json};

use super::ids::PATCH;

/// The rules whose findings the rest of the object can put right.
const NEED_THE_REST: &[&str] = &[
    "kubernetes.conflict",
    "kubernetes.missing-key",
    "kubernetes.missing-object",
    "kubernetes.required",
    "kubernetes.selector-mismatch",
    "kubernetes.selects-nothing",
    "kubernetes.undeclared",
    "kubernetes.unknown-port",
    "manifest.repeated",
    "schema.expected",
    "schema.required",
];
const MAX_DEPTH: usize = 100;

/// Whether a finding about a patch is true of any object that the patch is laid over.
pub(super) fn holds_for_patch(finding: &Finding, patch: &Value) -> bool {
    let segments = finding.path.segments();
    let is_directive = |segment: &Segment| matches!(segment, Segment::Key(key) if key.starts_with('$'));
    let mut enclosing = std::iter::successors(Some(finding.path.clone()), FieldPath::parent);
    // A patch's name only chooses its object, and may be a pattern or a dummy.
    if finding.path == FieldPath::of("metadata.name")
        || segments.iter().any(is_directive)
        || enclosing.any(|path| path.get(patch).is_some_and(|own| own.text("$patch") == "delete"))
    {
        return false;
    }
    match (&*finding.rule, finding.path.get(patch)) {
        // Null removes the field, which may be there for just that purpose.
        (_, None | Some(Value::Null)) => false,
        ("schema.unknown-field", _) => true,
        // A patch's version only chooses its object, and is reported there.
        ("manifest.removed" | "manifest.deprecated", _) => finding.path != FieldPath::of("apiVersion"),
        ("schema.type", Some(value)) => !value.has("$patch"),
        (rule, Some(value)) => !value.is_object() && !value.is_array() && !NEED_THE_REST.contains(&rule),
    }
}

/// An object made from a patch, or from one operation of a JSON Patch, to be validated in its place.
pub(super) struct Fragment {
    pub object: Object,
    /// Where the patch or the operation is in its document.
    at: FieldPath,
    /// For an operation, the place of its value in `object`.
    pointer: Option<FieldPath>,
}

/// The `apiVersion`s in which a checkout has objects of each kind, by the kind's bare name.
pub(super) type Versions<'a> = HashMap<&'a str, BTreeSet<&'a str>>;

impl Fragment {
    /// The fragments of the patch at `at`. Mistakes in its own form go to `report`.
    pub fn all(
        patch: &Value,
        at: &FieldPath,
        target: Option<&PatchTarget>,
        versions: &Versions,
        report: &mut Report,
    ) -> Vec<Self> {
        let aimed = target.and_then(|target| Some((api_version(target, versions)?, &*target.kind)));
        let fragment = |mut value: Value, at, pointer| {
            if let (Some((api_version, kind)), Some(fields)) = (&aimed, value.as_object_mut()) {
                fields.extend([("apiVersion".to_owned(), json!(api_version)), ("kind".to_owned(), json!(kind))]);
            }
            Some(Self { object: Object::from_document(value)?, at, pointer })
        };
        let Value::Array(operations) = patch else {
            let is_usable = Self::has_known_kind(patch, target, versions);
            return Vec::from_iter(is_usable.then(|| fragment(patch.clone(), at.clone(), None)).flatten());
        };
        let mut fragments = Vec::new();
        for (index, operation) in operations.iter().enumerate() {
            let (at, verb) = (at.index(index), operation.text("op"));
            if !["add", "remove", "replace", "move", "copy", "test"].contains(&verb) {
                let message =
                    format!("{} is not an operation. Use add, remove, replace, move, copy or test.", quoted(verb));
                report.add(
                    PATCH,
                    at.key("op"),
                    if verb.is_empty() { "An operation needs an `op`.".into() } else { message },
                );
            } else if !operation.has("path") {
                report.add(PATCH, at.key("path"), "An operation needs a `path`.");
            } else if let Some((value, pointer)) = spelt_out(operation).filter(|_| aimed.is_some()) {
                fragments.extend(fragment(value, at, Some(pointer)));
            }
        }
        fragments
    }

    /// Whether it is known what kind of object the patch is for.
    pub fn has_known_kind(patch: &Value, target: Option<&PatchTarget>, versions: &Versions) -> bool {
        match target {
            None => patch.is_object(),
            Some(target) if api_version(target, versions).is_some() => true,
            // With a target, kustomize ignores the kind that the patch states, so that may be a dummy.
            Some(target) if target.kind.is_empty() => {
                schema::builtin(patch.text("apiVersion"), patch.text("kind")).is_some()
            }
            Some(target) => target.kind == patch.text("kind") && patch.has("apiVersion"),
        }
    }

    /// Moves a finding about the object to its place in the patch. `None` if it is only about the object's making.
    pub fn locate(&self, finding: Finding) -> Option<Finding> {
        let Some(pointer) = &self.pointer else {
            let fix = finding.fix.filter(|_| self.at.segments().is_empty());
            return Some(Finding { path: self.at.join(&finding.path), fix, ..finding });
        };
        let is_name = finding.rule == "schema.unknown-field";
        let path = match finding.path.segments().strip_prefix(pointer.segments()) {
            Some(within) if !within.is_empty() || !is_name => {
                self.at.key("value").join(&within.iter().cloned().collect())
            }
            _ if is_name => self.at.key("path"),
            _ => return None,
        };
        Some(Finding { path, fix: None, ..finding })
    }
}

/// The one `apiVersion` that a target can mean, judged by the checkout's own objects and then by Kubernetes' kinds.
fn api_version(target: &PatchTarget, versions: &Versions) -> Option<String> {
    let fits = |api_version: &&str| {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        [(&target.group, group), (&target.version, version)]
            .iter()
            .all(|(stated, own)| stated.is_empty() || stated == own)
    };
    let mut own: Vec<&str> = versions.get(&*target.kind).into_iter().flatten().copied().filter(fits).collect();
    if own.is_empty() {
        own.extend(
            schema::builtin_kinds().filter(|(_, kind)| *kind == target.kind).map(|(version, _)| version).filter(fits),
        );
    }
    match own[..] {
        [only] => Some(only.to_owned()),
        _ => None,
    }
}

/// An object that holds just the value that an operation writes, and the path of that value.
fn spelt_out(operation: &Value) -> Option<(Value, FieldPath)> {
    let steps: Vec<_> = operation.text("path").strip_prefix('/')?.split('/').collect();
    if !["add", "replace"].contains(&operation.text("op")) || steps.len() > MAX_DEPTH {
        return None;
    }
    let segment = |step: &&str| match *step == "-" || step.parse::<u8>().is_ok() {
        true => Segment::Index(0),
        false => Segment::Key(step.replace("~1", "/").replace("~0", "~")),
    };
    let path: FieldPath = steps.iter().map(segment).collect();
    let wrap = |inner, segment: &Segment| match segment {
        Segment::Key(key) => Value::Object(Map::from_iter([(key.clone(), inner)])),
        Segment::Index(_) => Value::Array(vec![inner]),
    };
    Some((path.segments().iter().rev().fold(operation["value"].clone(), wrap), path))
}
