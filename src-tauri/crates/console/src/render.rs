//! Rendering a folder's kustomizations and charts. Each rendering is a read-only connection that lasts for this run.

use std::path::{Path, PathBuf};

use qd_connect::Target;
use qd_connect::render::{Recipe, Release, values_files};
use qd_model::checkout::{Package, PackageKind};
use qd_model::{ConnectionId, Reference, catalog, secret_fields};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::connection::{Connections, Profile};
use crate::{Error, Result, blocking};

/// A larger source file is named and not shown.
const MOST_SOURCE_BYTES: u64 = 1 << 20;

/// A kustomization or a chart of a folder.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PackageView {
    pub package: Package,
    pub title: String,
    /// The connections that it has been rendered as.
    pub renderings: Vec<ConnectionId>,
}

/// The release that a chart is rendered as.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ChartOptions {
    pub release: String,
    pub namespace: String,
    /// Relative to the open folder. A later file wins.
    pub values: Vec<String>,
}

/// Where a rendering came from.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct RenderingView {
    pub folder: ConnectionId,
    pub program: String,
    pub time: String,
    pub objects: u32,
}

/// The file that a rendered object came from.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct RenderedSource {
    pub file: String,
    /// The object that the file defines, where the folder lists it.
    pub object: Option<Reference>,
    /// The file's text, unless it may hold a secret or is outside the folder.
    pub text: Option<String>,
}

/// The kustomizations and charts of a folder. This runs nothing.
pub async fn packages(connections: &Connections, folder: &ConnectionId) -> Result<Vec<PackageView>> {
    let (root, profiles) = (root_of(connections, folder)?, connections.profiles());
    let view = |package: &Package| {
        let renders_it = |profile: &&Profile| {
            matches!(&profile.target, Target::Rendered { recipe, .. }
                if recipe.folder == root.join(&package.folder)
                    && recipe.release.is_some() == (package.kind == PackageKind::Chart))
        };
        let renderings = profiles.iter().filter(renders_it).map(|profile| profile.id.clone()).collect();
        PackageView { package: package.clone(), title: title(&root, package), renderings }
    };
    Ok(connections.session(folder).await?.status().packages.iter().map(view).collect())
}

/// The default release of a chart, with every file of the folder that may hold values for it.
pub async fn chart_choices(connections: &Connections, folder: &ConnectionId, chart: &Package) -> Result<ChartOptions> {
    let (root, chart) = (root_of(connections, folder)?, listed(connections, folder, chart).await?);
    let release = Release::default_name(&chart);
    let values = blocking::run(move || values_files(&root, &chart)).await;
    let values = values.iter().map(|file| file.display().to_string()).collect();
    Ok(ChartOptions { release, namespace: "default".to_owned(), values })
}

/// Runs the user's program on a package, and lists the result as a connection. `chart` is ignored for a kustomization.
pub async fn render(
    connections: &Connections,
    folder: &ConnectionId,
    package: &Package,
    chart: Option<ChartOptions>,
) -> Result<ConnectionId> {
    let root = root_of(connections, folder)?;
    let mut name = title(&root, package);
    let mut recipe = Recipe { folder: listed(connections, folder, package).await?, release: None };
    if package.kind == PackageKind::Chart {
        let offered = chart_choices(connections, folder, package).await?;
        let ChartOptions { release, namespace, values } = chart.unwrap_or_default();
        if let Some(other) = values.iter().find(|file| !offered.values.contains(file)) {
            return Err(Error::invalid(format!("{other} is not a values file of this folder.")));
        }
        let or =
            |given: String, default: String| if given.trim().is_empty() { default } else { given.trim().to_owned() };
        let (release, namespace) = (or(release, offered.release), or(namespace, offered.namespace));
        name = values.last().map_or(release.clone(), |file| format!("{release} with {file}"));
        recipe.release =
            Some(Release { name: release, namespace, values: values.iter().map(|file| root.join(file)).collect() });
    }
    let address = format!("Rendered from {}", recipe.folder.display());
    connections
        .add_rendering(Profile::new(name, address, Target::Rendered { source: folder.clone(), root, recipe }))
        .await
}

/// What made a rendering, and when.
pub async fn rendering(connections: &Connections, id: &ConnectionId) -> Result<RenderingView> {
    let ((folder, _), session) = (origin_of(connections, id)?, connections.session(id).await?);
    let rendering = session.connection.rendering().ok_or_else(|| Error::unsupported("renderings"))?;
    let (program, time) = (rendering.program.to_owned(), rendering.time.to_string());
    Ok(RenderingView { folder, program, time, objects: rendering.objects.len() as u32 })
}

/// The file that a rendered object came from, where that can be told.
pub async fn source(connections: &Connections, reference: &Reference) -> Result<Option<RenderedSource>> {
    let Reference { connection, kind, key } = reference;
    let ((folder, root), session) = (origin_of(connections, connection)?, connections.session(connection).await?);
    let value = session.connection.get(kind, key).await?.value;
    let objects = session.connection.rendering().map_or(&[][..], |rendering| &rendering.objects);
    let Some(path) = objects.iter().find(|own| own.body.value == value).and_then(|own| own.source.as_ref()) else {
        return Ok(None);
    };
    let Ok(file) = path.strip_prefix(&root) else {
        return Ok(Some(RenderedSource { file: path.display().to_string(), object: None, text: None }));
    };
    // An overlay may add a prefix and a suffix, so the longest name within the rendered one is the likeliest.
    let name = catalog::meta(kind, &value).name;
    let files = connections.session(&folder).await?;
    let (snapshot, layout) = (files.snapshot(std::slice::from_ref(kind)).await, files.connection.layout());
    let is_in_file =
        |key| layout.as_ref().and_then(|layout| layout.source(kind, key)).is_some_and(|own| own.file == file);
    let candidates = snapshot.list(kind).into_iter().flatten().filter(|own| is_in_file(&own.key));
    let original = candidates.filter(|own| name.contains(&*own.meta.name)).max_by_key(|own| own.meta.name.len());
    let object = original.map(|own| Reference { connection: folder, kind: kind.clone(), key: own.key.clone() });

    let mut siblings = objects.iter().filter(|own| own.source.as_ref() == Some(path));
    let is_shown = object.is_none()
        && siblings.all(|own| secret_fields(&own.kind, &own.body.value).is_empty())
        && path.metadata().is_ok_and(|file| file.len() <= MOST_SOURCE_BYTES);
    let bytes = if is_shown { tokio::fs::read(path).await.ok() } else { None };
    let text = bytes.and_then(|bytes| qd_manifest::decode(&bytes).ok());
    Ok(Some(RenderedSource { file: file.display().to_string(), object, text }))
}

fn title(root: &Path, package: &Package) -> String {
    let own = root.file_name().filter(|_| package.folder.as_os_str().is_empty());
    own.map_or(&*package.folder, Path::new).display().to_string()
}

/// The package's folder, if the connection lists it. A path from the window is never trusted by itself.
pub(crate) async fn listed(connections: &Connections, folder: &ConnectionId, package: &Package) -> Result<PathBuf> {
    if !connections.session(folder).await?.status().packages.contains(package) {
        return Err(Error::not_found(format!("{} is no longer a kustomization or a chart.", package.folder.display())));
    }
    Ok(root_of(connections, folder)?.join(&package.folder))
}

fn root_of(connections: &Connections, folder: &ConnectionId) -> Result<PathBuf> {
    let Target::Folder { path } = connections.profile(folder)?.target else {
        return Err(Error::unsupported("rendering"));
    };
    Ok(if path.is_file() { path.parent().unwrap_or(&path).to_owned() } else { path })
}

/// The connection and the path of the folder that a rendering was made from.
fn origin_of(connections: &Connections, id: &ConnectionId) -> Result<(ConnectionId, PathBuf)> {
    match connections.profile(id)?.target {
        Target::Rendered { source, root, .. } => Ok((source, root)),
        _ => Err(Error::unsupported("renderings")),
    }
}
