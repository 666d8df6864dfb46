//! `--render`: kustomizations and charts among `PATH...`, rendered with the user's own programs.

use std::path::{Path, PathBuf};

use qd_connect::render::{self, HOOK, Recipe, Release, Rendering, is_hook};
use qd_connect::{Error, Result};
use qd_model::checkout::{Package, PackageKind, is_encrypted};
use qd_model::step::Body;
use qd_model::{KindId, Object};

use crate::{input, output};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const CHART: &str = "Chart.yaml";

#[derive(clap::Args)]
pub struct Options {
    /// Render kustomizations and charts with your own kustomize, kubectl or helm
    #[arg(long)]
    pub render: bool,
    /// A values file for a chart. A later one wins
    #[arg(long, value_name = "FILE", requires = "render")]
    values: Vec<PathBuf>,
    /// The name of a chart's release [default: the name of its folder]
    #[arg(long, value_name = "NAME", requires = "render")]
    release: Option<String>,
    /// The namespace of a chart's release [default: the target's, or else default]
    #[arg(long, value_name = "NS", requires = "render")]
    pub release_namespace: Option<String>,
}

impl Options {
    /// One for each package. `namespace` is for a release that was given none.
    pub fn recipes(&self, packages: Vec<Package>, namespace: &str) -> Result<Vec<Recipe>> {
        let charts = packages.iter().filter(|package| package.kind == PackageKind::Chart).count();
        if packages.is_empty() {
            return Err(Error::invalid("--render found no kustomization or chart. Name the folder that holds one."));
        }
        if charts != 1 && self.is_for_a_chart() {
            return Err(Error::invalid(format!(
                "--values and --release are for one chart, and the paths have {charts}."
            )));
        }
        let recipe = |Package { folder, kind }| {
            let release = (kind == PackageKind::Chart).then(|| Release {
                name: self.release.clone().unwrap_or_else(|| Release::default_name(&folder)),
                namespace: self.release_namespace.as_deref().unwrap_or(namespace).to_owned(),
                values: self.values.clone(),
            });
            Recipe { folder, release }
        };
        Ok(packages.into_iter().map(recipe).collect())
    }

    fn is_for_a_chart(&self) -> bool {
        !self.values.is_empty() || self.release.is_some()
    }

    /// The package that a path names, by its folder or by its own file.
    fn package_at(&self, path: &Path) -> Option<Package> {
        let (folder, kind) = match path.file_name().and_then(|name| name.to_str()).filter(|_| path.is_file()) {
            Some(CHART) => (path.parent()?, PackageKind::Chart),
            Some(name) => (path.parent()?, KUSTOMIZATIONS.contains(&name).then_some(PackageKind::Kustomization)?),
            None => match (KUSTOMIZATIONS.iter().any(|name| path.join(name).is_file()), path.join(CHART).is_file()) {
                (false, false) => return None,
                (true, is_chart) if !is_chart || !self.is_for_a_chart() => (path, PackageKind::Kustomization),
                _ => (path, PackageKind::Chart),
            },
        };
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        Some(Package { folder: folder.to_owned(), kind })
    }

    /// What the packages among the paths render to, less Helm's hooks, and the other paths.
    async fn split(&self, paths: &[PathBuf], namespace: &str) -> Result<(Vec<(KindId, Body)>, Vec<PathBuf>)> {
        let packages = paths.iter().filter_map(|path| self.package_at(path)).collect();
        let mut documents = Vec::new();
        for recipe in self.recipes(packages, namespace)? {
            let before = documents.len();
            for object in run(&recipe).await?.objects {
                match recipe.release.is_some() && is_hook(&object.body.value) {
                    true => note(&recipe, &format!("skipped {}: it is {HOOK}", title(&object.kind, &object.body))),
                    false => documents.push((object.kind, object.body)),
                }
            }
            // Going on with nothing would have `--prune` delete what it once rendered.
            if documents.len() == before {
                return Err(input::unusable(&recipe.folder, "it renders no object"));
            }
        }
        Ok((documents, paths.iter().filter(|path| self.package_at(path).is_none()).cloned().collect()))
    }

    /// As [`input::documents`], with each package in `paths` rendered if that was asked for.
    pub async fn documents(&self, paths: &[PathBuf], namespace: &str) -> Result<Vec<(KindId, Body)>> {
        if !self.render {
            return input::documents(paths);
        }
        let (mut documents, others) = self.split(paths, namespace).await?;
        // The SOPS operator takes its own kind encrypted.
        let mut encrypted =
            documents.iter().filter(|(kind, body)| is_encrypted(&body.value) && kind.name() != "SopsSecret");
        if let Some((kind, body)) = encrypted.next() {
            return Err(Error::invalid(format!(
                "{} is still encrypted with SOPS once it is rendered.",
                title(kind, body)
            )));
        }
        documents.extend(input::documents(&others)?);
        Ok(documents)
    }

    /// As [`input::objects`], with each package in `paths` rendered if that was asked for.
    #[tokio::main]
    pub async fn objects(&self, paths: &[PathBuf]) -> Result<Vec<Object>> {
        if !self.render {
            return input::objects(paths);
        }
        let (documents, others) = self.split(paths, "default").await?;
        let rendered = documents.into_iter().map(|(kind, body)| Object::named(kind, body.value));
        Ok(input::objects(&others)?.into_iter().chain(rendered).collect())
    }
}

/// Renders one package, and passes on the program's warnings.
pub async fn run(recipe: &Recipe) -> Result<Rendering> {
    let named = |cause: Error| Error::new(cause.code, format!("{}: {cause}", recipe.folder.display()));
    let rendering = render::render(recipe).await.map_err(named)?;
    rendering.warnings.lines().for_each(|line| note(recipe, line));
    Ok(rendering)
}

/// `Deployment shop/web`.
pub fn title(kind: &KindId, body: &Body) -> String {
    format!("{} {}", kind.name(), Object::named(kind.clone(), body.value.clone()).key)
}

fn note(recipe: &Recipe, text: &str) {
    eprintln!("qdeck: {}", output::sanitize(&format!("{}: {text}", recipe.folder.display())));
}
