//! Every finding of a set of files, each checked as what it is.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use qd_manifest::{FieldPath, Json, Segment};
use qd_model::checkout::{Checkout, PatchTarget, Role, deploys_packages, inline_patches, is_encrypted};
use qd_model::{Finding, Object, Report, Severity};
use qd_spec::validate::{place, unreadable};
use rayon::prelude::*;
use serde_json::Value;

use super::false_alarms::{Origin, defined_by, is_unknowable, with_definitions, without_false_alarms};
use super::fragment::{Fragment, Versions, holds_for_patch};
use super::ids::PATCH;
use super::packaging;
use crate::validate::{self, Context};

/// One file to check.
pub struct File<'a> {
    /// As the checkout knows it.
    pub path: &'a Path,
    pub text: &'a str,
    pub documents: qd_manifest::Result<Vec<Value>>,
    /// Whether the user asked for this very file, and so must be told if it is skipped.
    pub is_named: bool,
}

/// What is known around the files.
pub struct Surroundings<'a> {
    pub checkout: &'a Checkout,
    /// Whether the files are only some of those that are applied together.
    pub is_partial: bool,
    /// Definitions of custom kinds from elsewhere. They are not checked themselves.
    pub definitions: Vec<Object>,
    pub context: Context<'a>,
    pub exists: &'a dyn Fn(&Path) -> bool,
    /// Adds the findings in the manifests that take more than rules, such as a preview.
    pub add_findings: fn(&mut Vec<Finding>, &[Object]),
}

/// What came of one file.
#[derive(Debug, Default)]
pub struct Outcome {
    /// In the order of their lines.
    pub findings: Vec<Finding>,
    /// How many of its documents were checked.
    pub checked: usize,
    /// What it is, if that kept all of it from being checked.
    pub skipped_as: Option<Role>,
    /// Whether some of its values are encrypted, or are filled in later.
    pub has_unknown_values: bool,
    /// Whether it holds a patch for a kind that is not known, or that has no schema.
    pub has_unchecked_patch: bool,
}

/// A file's position among the files, and a document's in that file.
type Place = (usize, u32);

/// Checks the files together. There is one outcome for each.
pub fn validate(files: Vec<File>, around: Surroundings) -> Vec<Outcome> {
    let Surroundings { checkout, is_partial, definitions, context, exists, add_findings } = around;
    let mut outcomes: Vec<_> = files.iter().map(|_| Outcome::default()).collect();
    let sources: Vec<_> = files.iter().map(|file| (file.path, file.text)).collect();
    let (mut objects, mut places, mut others) = (Vec::new(), Vec::<Place>::new(), Vec::new());
    let sorted: Vec<_> =
        files.into_par_iter().zip(&mut outcomes).map(|(file, outcome)| sort(file, checkout, outcome)).collect();
    for (number, documents) in sorted.into_iter().enumerate() {
        for (index, role, object) in documents {
            if role == Role::Manifest {
                objects.push(object);
                places.push((number, index));
            } else {
                others.push(((number, index), role, object.value));
            }
        }
    }

    let hides_objects = |outcome: &Outcome| matches!(outcome.skipped_as, Some(Role::Template | Role::Encrypted));
    let is_whole = !is_partial
        && !sources.iter().any(|(path, _)| checkout.is_packaged(path))
        && !outcomes.iter().any(hides_objects)
        && !objects.iter().any(|object| deploys_packages(&object.kind));
    let origins: Vec<_> =
        places.iter().map(|(file, _)| Origin { file: sources[*file].0, role: Role::Manifest, is_whole }).collect();
    let count = objects.len();
    let defined: HashSet<_> = objects.iter().filter_map(defined_by).collect();
    objects.extend(definitions.into_iter().filter(|own| defined_by(own).is_some_and(|kind| !defined.contains(&kind))));

    let mut found = validate::objects(&objects, context);
    add_findings(&mut found, &objects);
    found.retain(|finding| (finding.document as usize) < count);
    let found = without_false_alarms(found, &objects, &origins, checkout, context);
    let mut add =
        |(file, document): Place, finding: Finding| outcomes[file].findings.push(Finding { document, ..finding });
    for finding in one_for_each_unchecked_kind(found, &objects) {
        add(places[finding.document as usize], finding);
    }

    let mut versions = Versions::new();
    for object in &objects {
        versions.entry(object.kind.name()).or_default().insert(object.value.text("apiVersion"));
    }
    let manifests = places.iter().zip(&objects).map(|(place, object)| (*place, Role::Manifest, &object.value));
    let (mut fragments, mut unchecked) = (Vec::new(), Vec::new());
    for (place, role, value) in manifests.chain(others.iter().map(|(place, role, value)| (*place, *role, value))) {
        let (path, mut report) = (sources[place.0].0, Report::default());
        match role {
            Role::Kustomization => packaging::kustomization(value, path, exists, &mut report),
            Role::Chart => packaging::chart(value, &mut report),
            _ => {}
        }
        let targets = if role == Role::Patch { checkout.targets_of(path) } else { &[] };
        let (own, are_all_known) = fragments_of(value, targets, &versions, &mut report);
        fragments.extend(own.into_iter().map(|own| (place, own)));
        unchecked.extend((!are_all_known).then_some(place.0));
        report.findings.into_iter().for_each(|finding| add(place, finding));
    }
    let (made, found) =
        with_definitions(fragments.iter().map(|(_, own)| own.object.clone()).collect(), &objects, context);
    for mut finding in found {
        let ((place, fragment), value) =
            (&fragments[finding.document as usize], &made[finding.document as usize].value);
        if finding.rule.ends_with(".unchecked") {
            unchecked.push(place.0);
        } else if holds_for_patch(&finding, value) && !is_unknowable(&finding, value, checkout) {
            if checkout.is_unused_patch(sources[place.0].0) {
                finding.severity = Severity::Warning;
                finding.message += " No kustomization uses this patch.";
            }
            fragment.locate(finding).into_iter().for_each(|finding| add(*place, finding));
        }
    }

    unchecked.into_iter().for_each(|file| outcomes[file].has_unchecked_patch = true);
    outcomes.par_iter_mut().zip(sources).for_each(|(outcome, (_, text))| put_on_lines(text, &mut outcome.findings));
    outcomes
}

/// The documents of a file that are checked, each with its number and role.
fn sort(file: File, checkout: &Checkout, outcome: &mut Outcome) -> Vec<(u32, Role, Object)> {
    let File { path, text, documents, is_named } = file;
    let is_template = checkout.role_of_file(path) == Some(Role::Template);
    let documents = match documents {
        Ok(documents) if !is_template || !text.contains("{{") => documents,
        Err(error) if checkout.role_of_unreadable(path, text).is_none() => {
            outcome.findings.push(unreadable(&error));
            return Vec::new();
        }
        _ => {
            outcome.skipped_as = checkout.role_of_unreadable(path, text);
            return Vec::new();
        }
    };
    let (mut checked, mut skipped_as) = (Vec::new(), None);
    for (index, value) in (0..).zip(documents) {
        // A template with nothing to fill in renders as itself.
        let role = match if is_template { Role::of(&value) } else { checkout.role(path, Role::of(&value)) } {
            Role::Unknown if is_named => Role::Manifest,
            Role::Configuration if !inline_patches(&value).is_empty() => Role::Configuration,
            role @ (Role::Manifest | Role::Patch | Role::Kustomization | Role::Chart) => role,
            role => {
                skipped_as = Some(role);
                continue;
            }
        };
        outcome.has_unknown_values |= is_encrypted(&value);
        checked.push((index, role, Object::read(value, None)));
    }
    outcome.has_unknown_values |= !checked.is_empty() && checkout.is_placeholder(text);
    (outcome.checked, outcome.skipped_as) = (checked.len(), skipped_as.filter(|_| checked.is_empty()));
    checked
}

/// The fragments of a document: of itself for each of `targets`, and of the patches that it holds as text.
/// Also whether the kind of each patch is known.
fn fragments_of(
    document: &Value,
    targets: &[Option<PatchTarget>],
    versions: &Versions,
    report: &mut Report,
) -> (Vec<Fragment>, bool) {
    let (mut fragments, mut are_all_known) = (Vec::new(), true);
    let mut add = |patch: &Value, at: &FieldPath, target: &Option<PatchTarget>, report: &mut Report| {
        are_all_known &= Fragment::has_known_kind(patch, target.as_ref(), versions);
        fragments.extend(Fragment::all(patch, at, target.as_ref(), versions, report));
    };
    targets.iter().for_each(|target| add(document, &FieldPath::root(), target, report));
    for inline in inline_patches(document) {
        match qd_manifest::read(inline.text) {
            Ok(patches) => patches.iter().for_each(|own| add(&own.value, &inline.path, &inline.target, report)),
            // Argo CD and Flux fill in such text before kustomize reads it.
            Err(_) if inline.text.contains("{{") || inline.text.contains("${") => {}
            Err(error) => drop(report.add(PATCH, inline.path, format!("This patch cannot be read: {error}."))),
        }
    }
    (fragments, are_all_known)
}

/// A checkout may have hundreds of objects of a kind with no schema, and one warning says as much as they all would.
fn one_for_each_unchecked_kind(findings: Vec<Finding>, objects: &[Object]) -> Vec<Finding> {
    let (mut kept, mut firsts) = (Vec::new(), HashMap::new());
    for finding in findings {
        if finding.rule == "manifest.unchecked" {
            let object = &objects[finding.document as usize];
            let (_, count) = firsts.entry((&object.kind, object.value.text("apiVersion"))).or_insert((kept.len(), 0));
            *count += 1;
            if *count > 1 {
                continue;
            }
        }
        kept.push(finding);
    }
    for (first, count) in firsts.into_values().filter(|(_, count)| *count > 1) {
        kept[first].message += &format!(" This is the first of {count} such documents.");
    }
    kept
}

/// Gives findings their lines, those inside a patch that is written as a block of text included.
fn put_on_lines(text: &str, findings: &mut Vec<Finding>) {
    // Only a text that could not be read fails here, and its one finding has its line.
    if place(text, findings).is_err() {
        return;
    }
    let is_in_patch = |own: &Segment| matches!(own, Segment::Key(key) if key.starts_with("patch") || key == "jsonOp");
    if findings.iter().any(|finding| finding.path.segments().iter().any(is_in_patch)) {
        let (documents, lines) = (qd_manifest::read(text).unwrap_or_default(), text.lines().collect::<Vec<_>>());
        let patches: Vec<_> = documents.iter().map(|document| inline_patches(&document.value)).collect();
        for finding in findings.iter_mut() {
            let within = patches.get(finding.document as usize).into_iter().flatten().find_map(|inline| {
                let rest =
                    finding.path.segments().strip_prefix(inline.path.segments()).filter(|rest| !rest.is_empty())?;
                let at = qd_manifest::locate(inline.text, 0, &rest.iter().cloned().collect()).ok()??;
                let (inner, outer) =
                    (inline.text.lines().nth(at.line as usize - 1)?, lines.get((finding.line + at.line) as usize - 1)?);
                Some((at.line, at.column + outer.strip_suffix(inner)?.len() as u32))
            });
            if let Some((lines_down, column)) = within {
                (finding.line, finding.column) = (finding.line + lines_down, column);
            }
        }
        findings.sort_by_key(|finding| (finding.line, finding.column));
    }
    // A patch with several targets is checked for each.
    let mut seen = HashSet::new();
    findings.retain(|own| seen.insert((own.document, own.path.clone(), own.message.clone())));
}
