//! Rendering a kustomization.

use std::collections::HashMap;
use std::iter;
use std::path::{Component, Path, PathBuf};

use qd_manifest::Json;
use qd_model::{Key, KindId, Object};
use serde_json::json;

use super::rendering::Rendering;
use super::run::{Program, argument};
use crate::Result;

const NOT_INSTALLED: &str = "Rendering a kustomization needs `kustomize` or `kubectl`, and neither was found. \
    Install one from https://kubectl.docs.kubernetes.io/installation/ or with your package manager, as in \
    `brew install kustomize`.";

pub(super) async fn render(folder: &Path) -> Result<Rendering> {
    let folder = argument(folder)?;
    let program = Program::find(&["kustomize build", "kubectl kustomize"], NOT_INSTALLED).await?;
    let arguments = [folder.clone().into_os_string()];
    let built = async { Rendering::read(&program.run(&arguments).await?, |_| None) };
    let (mut rendering, sources) = tokio::try_join!(built, async { Ok(sources(&program, &folder).await) })?;
    let sources = sources.unwrap_or_default();
    for object in &mut rendering.objects {
        let Object { kind, key, .. } = Object::named(object.kind.clone(), object.body.value.clone());
        object.source = sources.get(&(kind, key)).cloned();
    }
    Ok(rendering)
}

/// Builds the folder again, from a temporary kustomization that asks where each object came from. The annotations
/// that say so never reach the objects that are applied.
async fn sources(program: &Program, folder: &Path) -> Option<HashMap<(KindId, Key), PathBuf>> {
    let temporary = tempfile::tempdir().ok()?;
    let outer = argument(temporary.path()).ok()?;
    let kustomization =
        json!({"resources": [relative(&outer, folder)?.to_str()?], "buildMetadata": ["originAnnotations"]});
    tokio::fs::write(outer.join("kustomization.yaml"), kustomization.to_string()).await.ok()?;
    let output = program.run(&[outer.clone().into()]).await.ok()?;
    let source = |document: qd_manifest::Document| {
        let origin = document.value.at("metadata.annotations").get("config.kubernetes.io/origin")?;
        let origin = qd_manifest::read_one(origin.as_str()?).ok().filter(|origin| !origin.has("repo"))?;
        let file = outer.join(origin.stated("path").or(origin.stated("configuredIn"))?).canonicalize().ok()?;
        let Object { kind, key, .. } = Object::from_document(document.value)?;
        Some(((kind, key), file))
    };
    Some(qd_manifest::read(&output.text).ok()?.into_iter().filter_map(source).collect())
}

/// The way from one absolute folder to another, since kustomize takes no absolute base. `None` across drives.
fn relative(from: &Path, to: &Path) -> Option<PathBuf> {
    let shared = from.components().zip(to.components()).take_while(|(own, other)| own == other).count();
    let up = iter::repeat_n(Component::ParentDir, from.components().count() - shared);
    (shared > 0).then(|| up.chain(to.components().skip(shared)).collect())
}
