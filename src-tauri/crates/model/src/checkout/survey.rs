//! What a checkout's kustomizations and charts say about its other files.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use qd_manifest::Json;
use serde_json::Value;

use super::kustomization::{
    FLUX_GROUP, PatchTarget, is_inline, is_kustomization_file, local_paths, patch_entries, patch_file, patch_text,
};
use super::layer::{Build, Layer};
use super::package::{Package, PackageKind};
use super::role::{Role, has_word, is_manifest_name};
use super::unknown::{has_variable, is_ciphertext};
use crate::KindId;

/// How many kustomizations one object is followed through. Overlays can multiply without end.
const MAX_STEPS: usize = 512;
/// A larger file is a dump or a bundle, and is not searched for Flux Kustomizations.
const MAX_SEARCHED_BYTES: usize = 1 << 20;

/// How much a survey needs a file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    AnySize,
    /// It would not look into a file of megabytes.
    IfSmall,
}

/// The files of a checkout in relation to each other. Paths may be absolute, or all relative to one folder.
#[derive(Debug, Default)]
pub struct Checkout {
    /// The roles that kustomizations give to the files that they name.
    roles: HashMap<PathBuf, Role>,
    targets: HashMap<PathBuf, Vec<Option<PatchTarget>>>,
    layers: Vec<Layer>,
    /// The layer of each folder that has a kustomization.
    by_folder: HashMap<PathBuf, usize>,
    /// The layers that include each file or folder.
    includers: HashMap<PathBuf, Vec<usize>>,
    charts: HashSet<PathBuf>,
    /// The names that kustomizations declare under `vars`.
    vars: HashSet<String>,
}

impl Checkout {
    /// Surveys these files. `text_of` is asked only about paths among them.
    pub fn survey<'a>(paths: &[&Path], text_of: impl Fn(&Path, Wanted) -> Option<Cow<'a, str>>) -> Self {
        let known: HashSet<&Path> = paths.iter().copied().collect();
        let folders: HashSet<&Path> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        let read = |path: &Path| {
            known
                .contains(path)
                .then(|| text_of(path, Wanted::AnySize))
                .flatten()
                .map_or_else(Vec::new, |text| values(&text))
        };
        let mut checkout = Self::default();
        for path in paths {
            let wanted = if is_kustomization_file(path) { Wanted::AnySize } else { Wanted::IfSmall };
            let (folder, text) = (path.parent().unwrap_or(path), text_of(path, wanted).unwrap_or_default());
            let is_flux = |document: &Value| KindId::stated_by(document).is_some_and(|kind| kind.group() == FLUX_GROUP);
            if path.ends_with("Chart.yaml") {
                checkout.charts.insert(folder.to_owned());
            } else if is_kustomization_file(path) || text.len() < MAX_SEARCHED_BYTES && text.contains(FLUX_GROUP) {
                let documents = values(&text);
                if is_kustomization_file(path) && !documents.iter().any(is_flux) {
                    checkout.add_kustomization(path, documents.first().unwrap_or_default(), &read);
                }
                for document in documents.iter().filter(|document| is_flux(document)) {
                    checkout.add_flux(folder, document, &folders);
                }
            }
        }
        checkout
    }

    fn add_kustomization(&mut self, path: &Path, document: &Value, read: &dyn Fn(&Path) -> Vec<Value>) {
        let (folder, number) = (path.parent().unwrap_or(path), self.layers.len());
        let mut layer = Layer::default();
        (layer.folder, layer.is_component) = (Some(folder.to_owned()), document.text("kind") == "Component");
        layer.components = document.texts("components").filter_map(|own| resolve(folder, own)).collect();
        self.vars.extend(document.list("vars").iter().map(|var| var.text("name").to_owned()));

        let plugins = ["transformers", "generators"].into_iter().flat_map(|field| document.texts(field));
        let files = plugins.chain(document.list("replacements").iter().filter_map(|entry| entry.stated("path")));
        let load = |entry| {
            if is_inline(entry) {
                values(entry)
            } else {
                resolve(folder, entry).map_or_else(Vec::new, |file| read(&file))
            }
        };
        for settings in [document].into_iter().chain(&files.flat_map(load).collect::<Vec<_>>()) {
            layer.configure(settings);
            for (file, role) in
                local_paths(settings).into_iter().filter_map(|(_, own, role)| Some((resolve(folder, own)?, role)))
            {
                if role == Role::Manifest {
                    self.includers.entry(file.clone()).or_default().push(number);
                }
                self.assign(file, role);
            }
            for (_, entry) in patch_entries(settings) {
                let (target, file) = (PatchTarget::of(entry), patch_file(entry).and_then(|own| resolve(folder, own)));
                let patches = file.as_deref().map_or_else(|| inline_values(entry), read);
                layer.patches.extend(patches.into_iter().map(|patch| (target.clone(), patch)));
                if let Some(targets) =
                    file.map(|file| self.targets.entry(file).or_default()).filter(|all| !all.contains(&target))
                {
                    targets.push(target);
                }
            }
        }
        self.roles.insert(path.to_owned(), Role::Kustomization);
        self.by_folder.insert(folder.to_owned(), number);
        self.layers.push(layer);
    }

    /// A Flux Kustomization's `path` starts at the root of its source, which is taken to be a folder above its file.
    fn add_flux(&mut self, folder: &Path, document: &Value, folders: &HashSet<&Path>) {
        let path = document.text("spec.path").trim_start_matches('/');
        let mut candidates = folder.ancestors().filter_map(|root| resolve(root, path));
        let Some(built) = candidates.find(|own| folders.contains(&**own)) else { return };
        let mut layer = Layer::default();
        layer.configure(document.at("spec"));
        layer.components = document.texts("spec.components").filter_map(|own| resolve(&built, own)).collect();
        for (_, entry) in patch_entries(document) {
            layer.patches.extend(inline_values(entry).into_iter().map(|patch| (PatchTarget::of(entry), patch)));
        }
        for included in layer.components.iter().chain([&built]) {
            self.includers.entry(included.clone()).or_default().push(self.layers.len());
        }
        self.layers.push(layer);
    }

    /// A file that is named in several ways gets the role under which most of it is checked.
    fn assign(&mut self, file: PathBuf, role: Role) {
        let known = self.roles.entry(file).or_insert(role);
        if *known != Role::Kustomization {
            *known = role.min(*known);
        }
    }

    /// What a file is by its place in the checkout, whatever it holds.
    pub fn role_of_file(&self, path: &Path) -> Option<Role> {
        let in_chart = || {
            let mut charts = path.ancestors().skip(1).filter(|folder| self.charts.contains(*folder));
            charts.find_map(|chart| {
                let within = path.strip_prefix(chart).ok()?;
                match within.iter().next()?.to_str()? {
                    "templates" => Some(Role::Template),
                    "Chart.yaml" => Some(Role::Chart),
                    "ci" | "requirements.yaml" => Some(Role::Values),
                    first => has_word(Path::new(first), &["values"]).then_some(Role::Values),
                }
            })
        };
        self.roles.get(path).copied().or_else(in_chart)
    }

    /// What a document of a file is. `own` is [`Role::of`] the document.
    pub fn role(&self, path: &Path, own: Role) -> Role {
        match (self.role_of_file(path), own) {
            (Some(Role::Manifest | Role::Patch), Role::Encrypted) => own,
            // What a kustomization lists as a resource must be an object, or kustomize fails.
            (Some(Role::Manifest), Role::Unknown) => Role::Manifest,
            (Some(Role::Manifest), _) => own,
            (Some(role), _) => role,
            (None, Role::Unknown) => Role::of_name(path).unwrap_or(own),
            (None, Role::Manifest) if self.is_unlisted_patch(path) => Role::Patch,
            (None, _) => own,
        }
    }

    /// A patch that no kustomization uses at present, as scaffolds leave behind, or one for another tool.
    fn is_unlisted_patch(&self, path: &Path) -> bool {
        let folder = path.parent().unwrap_or(path);
        is_manifest_name(path)
            && (folder.ends_with("patches") || has_word(path, &["patch"]) && self.by_folder.contains_key(folder))
    }

    /// Whether the file is a patch among kustomizations, none of which uses it.
    pub fn is_unused_patch(&self, path: &Path) -> bool {
        !self.roles.contains_key(path) && self.is_unlisted_patch(path) && self.is_packaged(path)
    }

    /// What a file that does not parse is. `None` if it should have parsed.
    pub fn role_of_unreadable(&self, path: &Path, text: &str) -> Option<Role> {
        match self.role_of_file(path) {
            Some(role) => matches!(role, Role::Template | Role::Data).then_some(role),
            None => Role::of_unreadable(path, text, self.is_in_chart(path)),
        }
    }

    fn is_in_chart(&self, path: &Path) -> bool {
        path.ancestors().any(|folder| self.charts.contains(folder))
    }

    /// Whether a tool changes the file's objects, or adds others to them, before they reach a cluster.
    pub fn is_packaged(&self, path: &Path) -> bool {
        let is_built = |own: &Path| self.by_folder.contains_key(own) || self.includers.contains_key(own);
        self.roles.contains_key(path) || self.is_in_chart(path) || path.ancestors().any(is_built)
    }

    /// Whether the checkout has any kustomization or chart.
    pub fn has_packages(&self) -> bool {
        !self.layers.is_empty() || !self.charts.is_empty()
    }

    /// Whether one kustomization lists both files, so that it cannot hold the same object in each.
    pub fn lists_together(&self, one: &Path, other: &Path) -> bool {
        let includers = |path| self.includers.get(path).map_or(&[][..], Vec::as_slice);
        includers(one).iter().any(|layer| includers(other).contains(layer))
    }

    /// The targets that kustomizations give to a patch file. `None` stands for the object that the patch itself names.
    pub fn targets_of(&self, path: &Path) -> &[Option<PatchTarget>] {
        self.targets.get(path).map_or(&[None], Vec::as_slice)
    }

    /// The kustomizations and charts, in the order of their folders. Components and subcharts are left out, since they
    /// render only as part of another package.
    pub fn packages(&self) -> Vec<Package> {
        let built = self.layers.iter().filter(|layer| !layer.is_component).filter_map(|layer| layer.folder.clone());
        let is_subchart = |folder: &Path| {
            folder
                .parent()
                .filter(|home| home.ends_with("charts"))
                .and_then(Path::parent)
                .is_some_and(|above| self.charts.contains(above))
        };
        let charts = self.charts.iter().filter(|folder| !is_subchart(folder)).cloned();
        let mut all: Vec<_> = built.map(|folder| Package { folder, kind: PackageKind::Kustomization }).collect();
        all.extend(charts.map(|folder| Package { folder, kind: PackageKind::Chart }));
        all.sort();
        all.dedup();
        all
    }

    /// Whether the text stands for a value that is put in later: ciphertext, or text with a variable.
    pub fn is_placeholder(&self, text: &str) -> bool {
        is_ciphertext(text) || has_variable(text, &self.vars)
    }

    /// What an object of this file becomes in each outermost kustomization that includes it, and does not delete it.
    /// `None` if nothing includes the file.
    pub fn builds(&self, path: &Path, object: &Value) -> Option<Vec<Value>> {
        // Flux takes every file below a folder that has no kustomization.
        let listed = path.ancestors().take_while(|own| !self.by_folder.contains_key(*own));
        let first = listed.filter_map(|own| self.includers.get(own)).next()?;
        let start = Build { object: object.clone(), names: vec![object.text("metadata.name").to_owned()] };
        let mut pending: Vec<_> = first.iter().take(MAX_STEPS).map(|layer| (*layer, start.clone())).collect();
        let (mut builds, mut steps) = (Vec::new(), MAX_STEPS);
        while let Some((number, mut build)) = pending.pop().filter(|_| steps > 0) {
            let layer = &self.layers[number];
            self.apply(layer, &mut build, &mut steps);
            match layer.folder.as_ref().and_then(|folder| self.includers.get(folder)) {
                _ if !build.object.is_object() => {}
                Some(above) => pending.extend(above.iter().take(steps).map(|layer| (*layer, build.clone()))),
                None => {
                    if layer.is_component {
                        // Whoever uses the component chooses its namespace.
                        let mut user = Layer::default();
                        user.configure(&serde_json::json!({"namespace": "default"}));
                        user.apply(&mut build);
                    }
                    builds.push(build.object);
                }
            }
        }
        builds.dedup();
        // With no steps left and nothing built, the kustomizations include each other.
        (steps > 0 || !builds.is_empty()).then_some(builds)
    }

    fn apply(&self, layer: &Layer, build: &mut Build, steps: &mut usize) {
        let Some(left) = steps.checked_sub(1) else { return };
        *steps = left;
        for component in layer.components.iter().filter_map(|folder| self.by_folder.get(folder)) {
            self.apply(&self.layers[*component], build, steps);
        }
        layer.apply(build);
    }
}

/// Whether objects of the kind have a controller deploy other objects, from a folder or a chart.
pub fn deploys_packages(kind: &KindId) -> bool {
    matches!(
        (kind.name(), kind.group()),
        ("Kustomization", FLUX_GROUP)
            | ("HelmRelease", "helm.toolkit.fluxcd.io")
            | ("Application" | "ApplicationSet", "argoproj.io")
    )
}

/// Joins a relative path to a folder without asking the disk. `None` if it is absolute or climbs out of `folder`'s root.
pub fn resolve(folder: &Path, relative: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in Path::new(relative).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}

fn values(text: &str) -> Vec<Value> {
    qd_manifest::read(text).unwrap_or_default().into_iter().map(|document| document.value).collect()
}

fn inline_values(entry: &Value) -> Vec<Value> {
    patch_text(entry).map_or_else(Vec::new, |(_, text)| values(text))
}
