//! A folder's documents as something to compare with a cluster.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use qd_manifest::Json;
use qd_model::checkout::{PackageKind, Role, resolve};
use serde_json::Value;

use super::index::{Index, unreadable_file};
use crate::{Manifest, Manifests};

/// The fields of a kustomization that leave its objects as they are written.
const LISTING_FIELDS: &[&str] = &["apiVersion", "kind", "metadata", "resources", "bases", "sortOptions"];

pub(super) fn of(index: &Index) -> Manifests {
    let unreadable = index.files.iter().filter(|(path, (_, file))| {
        file.error.is_some() && index.checkout.role_of_unreadable(path, &file.text()) != Some(Role::Configuration)
            || file.is_broken(&index.checkout)
    });
    let mut gaps: Vec<_> = unreadable.map(|(path, (_, file))| (path.clone(), unreadable_file(file).message)).collect();
    let hidden = index.files.iter().filter(|(_, (_, file))| file.others.contains(&Role::Encrypted));
    gaps.extend(hidden.map(|(path, _)| (path.clone(), format!("{} is encrypted with SOPS.", path.display()))));
    let mut rendered_by = HashMap::new();
    for package in index.packages.iter() {
        let (noun, inputs) = match package.kind {
            PackageKind::Chart => ("chart", vec![package.folder.clone()]),
            PackageKind::Kustomization if only_lists(index, &package.folder) => continue,
            PackageKind::Kustomization => ("kustomization", inputs(index, &package.folder)),
        };
        let title = match package.folder.as_os_str().is_empty() {
            true => format!("the folder's {noun}"),
            false => format!("the {noun} {}", package.folder.display()),
        };
        gaps.retain(|(path, _)| package.kind != PackageKind::Chart || !path.starts_with(&package.folder));
        gaps.push((package.folder.clone(), format!("To compare {title}, render it.")));
        rendered_by.extend(inputs.into_iter().map(|input| (input, title.clone())));
    }
    let mut documents = Vec::new();
    for kind in index.kinds.iter() {
        documents.extend(index.places(&kind.id).iter().map(|(key, place)| {
            let (file, package) = (&place.file, place.file.path.ancestors().find_map(|path| rendered_by.get(path)));
            let body = place.body();
            let is_changed = |builds: Vec<Value>| builds.iter().any(|built| *built != body.value);
            let obstacle = match package {
                Some(package) => Some(format!("It is an input of {package}, which may change it. Render that.")),

                None if place.role == Role::Patch => {
                    Some("It is a patch, and holds only a part of an object.".to_owned())
                }
                None if index.checkout.builds(&file.path, &body.value).is_some_and(is_changed) => {
                    Some("A Flux Kustomization changes it on its way to the cluster.".to_owned())
                }
                None => file.error.is_some().then(|| unreadable_file(file).message),
            };
            Manifest { kind: kind.id.clone(), key: key.clone(), file: file.path.clone(), body, obstacle }
        }));
    }
    Manifests { documents, gaps, namespace: None }
}

fn kustomization(index: &Index, folder: &Path) -> Option<Value> {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    let (_, file) = names.iter().find_map(|name| index.files.get(&folder.join(name)))?;
    qd_manifest::read_one(&file.text()).ok()
}

/// Whether a kustomization does no more than list files and other kustomizations of this folder.
fn only_lists(index: &Index, folder: &Path) -> bool {
    let is_here = |path: PathBuf| index.files.contains_key(&path) || kustomization(index, &path).is_some();
    kustomization(index, folder).is_some_and(|own| {
        own.entries("").all(|(field, _)| LISTING_FIELDS.contains(&field))
            && own.texts("resources").chain(own.texts("bases")).all(|entry| resolve(folder, entry).is_some_and(is_here))
    })
}

/// The kustomization's own folder, and the files and folders that it takes in at any depth.
fn inputs(index: &Index, folder: &Path) -> Vec<PathBuf> {
    let (mut all, mut next) = (vec![folder.to_owned()], 0);
    while let Some(folder) = all.get(next).cloned() {
        next += 1;
        let Some(own) = kustomization(index, &folder) else { continue };
        for entry in ["resources", "bases", "components"].iter().flat_map(|field| own.texts(field)) {
            let path = resolve(&folder, entry).filter(|path| !all.contains(path));
            all.extend(path);
        }
    }
    all
}
