//! `qdeck validate --render`: each package is rendered and checked by itself, since overlays share their names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use qd_connect::render::{Recipe, RenderedObject, Rendering};
use qd_connect::{ErrorCode, Result};
use qd_kinds::checkout::{self, Surroundings};
use qd_kinds::validate::Context;
use qd_manifest::Json;
use qd_model::checkout::{Checkout, Package, PackageKind, Role, local_paths, resolve};
use qd_model::kubernetes::CRD;
use qd_model::wording::counted;
use qd_model::{Finding, KindId, Object};
use qd_spec::validate::place;

use crate::input::{self, File, Input};
use crate::{output, render};

/// What the packages of an input rendered to.
#[derive(Default)]
pub struct Packages<'a> {
    /// Each with its `kustomization.yaml` or `Chart.yaml`.
    rendered: Vec<(&'a File, Recipe, Rendering)>,
    /// How many could not be rendered.
    pub failed: usize,
}

/// A finding about a rendered object, placed in the file that defines the object.
pub struct Placed {
    /// As the user would write it.
    pub shown: PathBuf,
    pub path: PathBuf,
    /// The position of its checkout in [`Input::roots`].
    pub root: usize,
    pub finding: Finding,
}

impl<'a> Packages<'a> {
    /// Renders nothing unless it was asked for. A package that fails is reported, and the others go on.
    #[tokio::main]
    pub async fn render(options: &render::Options, input: &'a Input) -> Result<Packages<'a>> {
        let mut all = Self::default();
        if !options.render {
            return Ok(all);
        }
        let (files, packages): (Vec<_>, Vec<_>) = outermost(input).into_iter().unzip();
        for (file, recipe) in files.into_iter().zip(options.recipes(packages, "default")?) {
            match render::run(&recipe).await {
                Ok(rendering) => all.rendered.push((file, recipe, rendering)),
                Err(missing) if missing.code == ErrorCode::NotFound => return Err(missing),
                Err(cause) => {
                    eprintln!("qdeck: {}", output::sanitize_lines(&cause.message));
                    all.failed += 1;
                }
            }
        }
        Ok(all)
    }

    /// Every rendered object.
    pub fn objects(&self) -> impl Iterator<Item = &RenderedObject> {
        self.rendered.iter().flat_map(|(.., rendering)| &rendering.objects)
    }

    /// What the totals say of them, after the number of documents.
    pub fn total(&self) -> String {
        let rendered = format!(
            ", and {} rendered from {}",
            counted(self.objects().count(), "object"),
            counted(self.rendered.len(), "package")
        );
        match (self.rendered.len(), self.failed) {
            (0, 0) => String::new(),
            (_, 0) => rendered,
            (_, failed) => format!("{rendered} ({failed} more could not be rendered)"),
        }
    }

    /// The definitions that every package is checked against: those that any renders, then the files', then `others`.
    pub fn definitions(&self, files: &[checkout::File], others: &[Object]) -> Vec<Object> {
        if self.rendered.is_empty() {
            return Vec::new();
        }
        let written = files.iter().flat_map(|file| file.documents.iter().flatten());
        let all =
            self.objects().map(|object| &object.body.value).chain(written).chain(others.iter().map(|own| &own.value));
        let mut names = HashSet::new();
        // A patch of a definition has no names for its kind.
        all.filter(|own| KindId::stated_by(own).is_some_and(|kind| kind == CRD) && own.has("spec.names"))
            .filter(|own| names.insert(own.text("metadata.name")))
            .map(|own| Object::named(CRD.into(), own.clone()))
            .collect()
    }

    /// The findings that are not among `known`, each once.
    pub fn check<'f>(
        &self,
        definitions: &[Object],
        context: Context,
        known: impl Iterator<Item = (&'f Path, &'f Finding)>,
    ) -> Vec<Placed> {
        if self.rendered.is_empty() {
            return Vec::new();
        }
        let mut seen: HashSet<_> = known.map(|(file, finding)| identity(file, finding)).collect();
        let mut placed = Vec::new();
        for (own, recipe, Rendering { objects, .. }) in &self.rendered {
            let documents: Vec<_> = objects.iter().map(|object| object.body.value.clone()).collect();
            let text: String = documents.iter().map(|value| format!("---\n{}", qd_manifest::write(value))).collect();
            let groups: HashSet<_> = objects.iter().map(|object| object.kind.group()).collect();
            let is_used = |definition: &&Object| groups.contains(definition.value.text("spec.group"));
            let around = Surroundings {
                checkout: &Checkout::default(),
                // One package may well use what another makes.
                is_partial: self.rendered.len() + self.failed > 1,
                definitions: definitions.iter().filter(is_used).cloned().collect(),
                context,
                exists: &|_| true,
                add_findings: qd_console::fleet::add_offline_findings,
            };
            let file = checkout::File { path: Path::new("-"), text: &text, documents: Ok(documents), is_named: true };
            for finding in checkout::validate(vec![file], around).into_iter().flat_map(|outcome| outcome.findings) {
                let object = &objects[finding.document as usize];
                let path = object.source.clone().unwrap_or_else(|| own.path.clone());
                let mut finding = in_source(finding, object, &path);
                if seen.insert(identity(&path, &finding)) {
                    let title = render::title(&object.kind, &object.body);
                    finding.message += &format!(" This is in {title}, as {} renders it.", recipe.folder.display());
                    placed.push(Placed { shown: shown(&path), path, root: own.root, finding });
                }
            }
        }
        placed
    }
}

/// The packages among the files, less those that another of them includes and the charts that are only libraries.
fn outermost(input: &Input) -> Vec<(&File, Package)> {
    let listed: HashSet<_> = input.checkout.packages().into_iter().map(|own| (own.folder, own.kind as u8)).collect();
    let (mut found, mut included) = (Vec::new(), HashSet::new());
    for file in &input.files {
        let kind = match input.checkout.role_of_file(&file.path) {
            Some(Role::Kustomization) => PackageKind::Kustomization,
            Some(Role::Chart) => PackageKind::Chart,
            _ => continue,
        };
        let (Some(folder), Some(shown)) = (file.path.parent(), file.shown.parent()) else { continue };
        let document = qd_manifest::read_one(file.text.as_deref().unwrap_or_default()).unwrap_or_default();
        included.extend(local_paths(&document).into_iter().filter_map(|(_, entry, _)| resolve(folder, entry)));
        if listed.contains(&(folder.to_owned(), kind as u8)) && document.text("type") != "library" {
            let shown = if shown.as_os_str().is_empty() { Path::new(".") } else { shown };
            found.push((file, Package { folder: shown.to_owned(), kind }));
        }
    }
    found.retain(|(file, _)| file.path.parent().is_none_or(|folder| !included.contains(folder)));
    found
}

/// Puts a finding on its field, if the file plainly has the object's document, and otherwise on the first line.
fn in_source(finding: Finding, object: &RenderedObject, file: &Path) -> Finding {
    let text = input::bytes(file).ok().and_then(|bytes| qd_manifest::decode(&bytes).ok()).unwrap_or_default();
    let (documents, name) = (qd_manifest::read(&text).unwrap_or_default(), object.body.value.text("metadata.name"));
    // An overlay may add a prefix and a suffix, so the longest name within the rendered one is the likeliest.
    let originals =
        (0..).zip(&documents).filter(|(_, own)| KindId::stated_by(&own.value).as_ref() == Some(&object.kind));
    let originals = originals.map(|(document, own)| (document, own.value.text("metadata.name")));
    let original = originals.filter(|(_, own)| name.contains(own)).max_by_key(|(_, own)| own.len());
    // A fix would edit the rendered text, which is in no file.
    let mut finding = Finding { line: 1, column: 1, fix: None, ..finding };
    if let Some((document, _)) = original {
        finding.document = document;
        place(&text, std::slice::from_mut(&mut finding)).ok();
    }
    finding
}

/// What makes two findings the same. One about a kind with no schema also counts the documents of that kind.
fn identity(file: &Path, finding: &Finding) -> (PathBuf, String) {
    let Finding { line, path, rule, message, .. } = finding;
    match rule == "manifest.unchecked" {
        true => (PathBuf::new(), message.split(" This is the first").next().unwrap_or_default().to_owned()),
        false => (file.to_owned(), format!("{line} {path} {message}")),
    }
}

fn shown(path: &Path) -> PathBuf {
    let here = std::env::current_dir().and_then(|own| own.canonicalize()).unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).to_owned()
}
