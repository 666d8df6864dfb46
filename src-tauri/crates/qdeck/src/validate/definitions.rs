//! Definitions of custom kinds from outside the files that are checked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use qd_connect::{Options, Result, kubernetes};
use qd_console::connection::Profile;
use qd_model::checkout::SETTINGS_FILE;
use qd_model::kubernetes::CRD;
use qd_model::{KindId, Object};
use qd_spec::schema::{self, Schemas};
use rayon::prelude::*;

use crate::input::{self, Root};

/// The definitions in the named folders or files, and in the folders that the checkouts' settings name.
pub fn in_folders(named: &[PathBuf], roots: &[Root]) -> Result<Vec<Object>> {
    let mut definitions = Vec::new();
    for root in roots {
        for folder in root.settings.crd_folders() {
            let refuse = |cause: &str| {
                input::unusable(
                    &root.folder.join(SETTINGS_FILE),
                    format!("`{}`, under `crds`, {cause}", folder.display()),
                )
            };
            let real =
                root.folder.join(folder).canonicalize().map_err(|cause| refuse(&format!("cannot be read: {cause}")))?;
            // A link in a stranger's checkout must not lead us out of it.
            if !real.starts_with(&root.folder) {
                return Err(refuse("leads out of the checkout. Give such a folder with --crds"));
            }
            definitions.extend(read(&real, |file| !file.is_symlink())?);
        }
    }
    for path in named {
        definitions.extend(read(path, |_| true)?);
    }
    Ok(definitions)
}

fn read(path: &Path, is_allowed: impl Fn(&Path) -> bool + Sync) -> Result<Vec<Object>> {
    let files = if path.is_dir() { input::manifests_in(path, false)? } else { vec![path.to_owned()] };
    let definitions_in = |file: &PathBuf| -> Result<Vec<Object>> {
        let text = qd_manifest::decode(&input::bytes(file)?).map_err(|cause| input::unusable(file, cause))?;
        let documents = if text.contains(CRD_NAME) { qd_manifest::read(&text) } else { Ok(Vec::new()) };
        let documents = documents.map_err(|cause| input::unusable(file, cause))?.into_iter();
        Ok(documents
            .filter_map(|document| Object::from_document(document.value))
            .filter(|object| object.kind == CRD)
            .collect())
    };
    let found = files.par_iter().filter(|file| is_allowed(file)).map(definitions_in).collect::<Result<Vec<_>>>()?;
    let definitions: Vec<_> = found.into_iter().flatten().collect();
    if definitions.is_empty() {
        Err(input::unusable(path, format!("there is no {CRD_NAME} here")))
    } else {
        Ok(definitions)
    }
}

const CRD_NAME: &str = "CustomResourceDefinition";

/// The schemas that these contexts serve for the custom kinds among `kinds`. The first context that has one gives it.
#[tokio::main]
pub async fn in_contexts(contexts: &[&str], kinds: &BTreeSet<KindId>) -> Result<Schemas> {
    let options = Options { kubeconfigs: kubernetes::kubeconfig_files(), ..Options::default() };
    let mut schemas = Schemas::new();
    for context in contexts {
        let connection =
            qd_connect::open(&Profile::context(&options.kubeconfigs, Some(context))?.target, &options).await?;
        let served = connection.status().borrow().kinds.clone();
        for kind in served.iter().map(|info| &info.id).filter(|kind| kinds.contains(*kind) && !schema::is_builtin(kind))
        {
            if let Some(schema) = connection.schema(kind).await? {
                schemas.entry(kind.clone()).or_insert_with(|| Arc::new(schema::with_common_fields(schema)));
            }
        }
    }
    Ok(schemas)
}
