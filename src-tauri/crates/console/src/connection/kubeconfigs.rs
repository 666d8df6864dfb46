//! Where contexts are looked for: the files that kubectl reads, and the files and folders that the user has added.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use qd_connect::kubernetes::{ContextListing, contexts};
use serde::Serialize;
use specta::Type;

use crate::{Error, Result};

/// A folder with more entries than this is surely not one of kubeconfigs.
const MOST_ENTRIES: usize = 1000;
const LARGEST_FILE: u64 = 16 << 20;

/// A file or a folder in which contexts are looked for.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct KubeconfigSource {
    pub path: String,
    /// Whether the user added it, as opposed to kubectl's reading it.
    pub added: bool,
    /// How many usable contexts it gives.
    pub contexts: u32,
    /// Why it gives none, or not all.
    pub problem: Option<String>,
}

/// The contexts of kubectl's files and of the added paths, and what each place gave.
pub(super) fn read(kubectls: &[PathBuf], added: &[PathBuf]) -> (Vec<ContextListing>, Vec<KubeconfigSource>) {
    let mut all = contexts(kubectls);
    let of_kubectl = |file: &PathBuf| match file.exists() {
        true => source(file, false, &Vec::from_iter(all.iter().filter(|own| own.file == *file).cloned())),
        false => unreadable(file, false, "There is no such file.".to_owned()),
    };
    let mut sources: Vec<_> = kubectls.iter().map(of_kubectl).collect();
    let mut seen: HashSet<_> = kubectls.iter().filter_map(|file| file.canonicalize().ok()).collect();
    for path in added {
        match contexts_in(path) {
            Ok(mut found) => {
                sources.push(source(path, true, &found));
                let real = |context: &ContextListing| context.file.canonicalize().unwrap_or_default();
                found.retain(|context| !seen.contains(&real(context)));
                seen.extend(found.iter().map(real));
                all.append(&mut found);
            }
            Err(cause) => sources.push(unreadable(path, true, cause.message)),
        }
    }
    (all, sources)
}

/// Fails unless the file or folder gives a context that can be used.
pub(super) fn check(path: &Path) -> Result<()> {
    let cause = match source(path, true, &contexts_in(path)?) {
        KubeconfigSource { contexts: 0, problem, .. } => problem.unwrap_or_default(),
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("{} was not added. {cause}", path.display())))
}

/// Each added file stands alone. It may be a stranger's, so it must not borrow the credentials of another.
fn contexts_in(path: &Path) -> Result<Vec<ContextListing>> {
    let own = files_in(path)?.into_iter().flat_map(|file| contexts(&[file]));
    Ok(own.map(|context| ContextListing { current: false, ..context }).collect())
}

fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let failed = |cause| Error::invalid(format!("{} cannot be read: {cause}.", path.display()));
    if !fs::metadata(path).map_err(failed)?.is_dir() {
        let refusal = || Error::invalid(format!("{} is not a file of up to 16 MiB.", path.display()));
        return is_small_file(path).then(|| vec![path.to_owned()]).ok_or_else(refusal);
    }
    let entries = fs::read_dir(path).map_err(failed)?.take(MOST_ENTRIES + 1);
    let mut files: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
    if files.len() > MOST_ENTRIES {
        let path = path.display();
        return Err(Error::invalid(format!("{path} has more than {MOST_ENTRIES} entries. Choose a smaller folder.")));
    }
    files.retain(|file| is_small_file(file) && looks_like_kubeconfig(file));
    files.sort();
    Ok(files)
}

fn is_small_file(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|about| about.is_file() && about.len() <= LARGEST_FILE)
}

/// Such a folder also holds certificates, locks and editors' backups. A file that cannot be read is listed with why.
fn looks_like_kubeconfig(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let has_contexts = |bytes: Vec<u8>| {
        qd_manifest::decode(&bytes).is_ok_and(|text| text.contains("contexts") && text.contains("clusters"))
    };
    !name.starts_with('.') && !name.ends_with('~') && fs::read(file).ok().is_none_or(has_contexts)
}

fn source(path: &Path, added: bool, found: &[ContextListing]) -> KubeconfigSource {
    let contexts = found.iter().filter(|context| context.problem.is_none()).count() as u32;
    let problem = match found {
        [] if path.is_dir() => Some("No file in it is a kubeconfig with a context.".to_owned()),
        [] => Some("It has no context.".to_owned()),
        _ => found.iter().find_map(|context| context.problem.clone()),
    };
    KubeconfigSource { path: path.display().to_string(), added, contexts, problem }
}

fn unreadable(path: &Path, added: bool, problem: String) -> KubeconfigSource {
    KubeconfigSource { path: path.display().to_string(), added, contexts: 0, problem: Some(problem) }
}
