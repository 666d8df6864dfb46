//! Reading kubeconfig files as tolerantly as client-go, each file and each context on its own.

use std::path::{Path, PathBuf};
use std::{env, fs};

use qd_model::{ClusterIdentity, Scalar, Stated, from_value};
use serde::Deserialize;
use serde_json::Value;
use serde_saphyr::options::DuplicateKeyPolicy;

use super::entries::{ClusterEntry, UserEntry};
use crate::digest::hex_digest;
use crate::{ConnectionNote, Error, Result};

/// One context of a kubeconfig, or one file that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContextListing {
    pub file: PathBuf,
    /// For a file that cannot be read, the file's name.
    pub name: String,
    /// `None` for a context that cannot be used.
    pub cluster: Option<ClusterIdentity>,
    /// The name of its user entry.
    pub user: Option<String>,
    /// True for the context that kubectl would use.
    pub current: bool,
    /// Why the context cannot be used.
    pub problem: Option<String>,
}

/// A context with its references resolved and its paths made absolute. It holds secrets, so it has no `Debug`.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub cluster: ClusterEntry,
    pub user: UserEntry,
    /// The file that defines the user, and its name there.
    pub user_origin: (PathBuf, String),
    pub namespace: Option<String>,
    pub notes: Vec<ConnectionNote>,
}

struct Kubeconfig {
    path: PathBuf,
    content: Content,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Content {
    current_context: Scalar,
    contexts: Vec<Named>,
    clusters: Vec<Named>,
    users: Vec<Named>,
}

/// An item of any of the three lists. Its entry is read only if a context uses it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: Scalar,
    #[serde(alias = "context", alias = "cluster", alias = "user")]
    entry: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContextEntry {
    cluster: Scalar,
    user: Scalar,
    namespace: Scalar,
}

fn entry<'a>(list: &'a [Named], name: &str) -> Option<&'a Value> {
    list.iter().find(|named| *named.name == *name).map(|named| &named.entry)
}

/// The files that kubectl would read, in its order.
pub fn kubeconfig_files() -> Vec<PathBuf> {
    let named = match env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list).collect(),
        None => Vec::from_iter(dirs::home_dir().map(|home| home.join(".kube").join("config"))),
    };
    let mut files = Vec::new();
    for file in named.iter().filter_map(|file| std::path::absolute(file).ok()) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    files
}

/// Every context of every file. As in kubectl, a file that does not exist is passed over.
pub fn contexts(files: &[PathBuf]) -> Vec<ContextListing> {
    let loaded: Vec<_> = files.iter().filter(|file| file.exists()).map(|file| (file, Kubeconfig::read(file))).collect();
    let readable: Vec<_> = loaded.iter().filter_map(|(_, config)| config.as_ref().ok()).collect();
    let mut current = readable.iter().find_map(|config| config.content.current_context.stated());
    let mut listings = Vec::new();
    for (file, config) in &loaded {
        let listing = |name, cluster, current, problem| ContextListing {
            file: file.to_path_buf(),
            name,
            cluster,
            user: None,
            current,
            problem,
        };
        match config {
            Ok(config) => listings.extend(config.context_names().into_iter().map(|name| {
                let context = config.resolve(&name, &readable);
                let cluster = context.as_ref().ok().map(Context::identity);
                let is_current = current.take_if(|current| *current == name).is_some();
                let user = context.as_ref().ok().map(|context| context.user_origin.1.clone());
                ContextListing { user, ..listing(name, cluster, is_current, context.err().map(|error| error.message)) }
            })),
            Err(error) => {
                let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
                listings.push(listing(name, None, false, Some(error.message.clone())));
            }
        }
    }
    listings
}

pub(super) fn resolve(file: &Path, name: &str, others: &[PathBuf]) -> Result<Context> {
    let own = Kubeconfig::read(file)?;
    let all: Vec<_> = others.iter().map(|other| (other != file).then(|| Kubeconfig::read(other))).collect();
    let readable = all.iter().filter_map(|config| config.as_ref().map_or(Some(&own), |other| other.as_ref().ok()));
    own.resolve(name, &readable.collect::<Vec<_>>())
}

impl Context {
    /// The part of the cluster's identity that is known without connecting: its address and its authority.
    pub fn identity(&self) -> ClusterIdentity {
        let mut authority = self.cluster.authority().ok().flatten().unwrap_or_default();
        authority.retain(|byte| !byte.is_ascii_whitespace());
        ClusterIdentity { uid: None, server: self.server(), authority: Some(hex_digest(&authority)) }
    }

    /// The server's address without any user name and password. It is stored as part of the cluster's identity, so it
    /// is not normalised as a URL parser would do.
    pub fn server(&self) -> String {
        let server = self.cluster.server.trim();
        let (scheme, rest) = server.split_once("://").unwrap_or(("https", server));
        let host_end = rest.find('/').unwrap_or(rest.len());
        let host_start = rest[..host_end].rfind('@').map_or(0, |at| at + 1);
        format!("{scheme}://{}", rest[host_start..].trim_end_matches('/'))
    }
}

impl Kubeconfig {
    fn read(path: &Path) -> Result<Self> {
        let failed = |cause: String| Error::failed(format!("The kubeconfig {} {cause}.", path.display()));
        let bytes = fs::read(path).map_err(|error| failed(format!("cannot be read: {error}")).with_source(error))?;
        let text = qd_manifest::decode(&bytes)
            .map_err(|error| failed(format!("cannot be read: {error}")).with_source(error))?;
        let options = serde_saphyr::options! { duplicate_keys: DuplicateKeyPolicy::LastWins };
        // The parser's error is dropped, since it quotes the nearby lines and those may hold a token.
        let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(&text, options).map_err(|error| {
            let place = error.location().map(|place| format!(" at line {}", place.line())).unwrap_or_default();
            failed(format!("is not valid YAML{place}"))
        })?;
        let content = documents.into_iter().next().unwrap_or_default();
        let list_or_absent = |section: &&str| content[section].is_array() || content[section].is_null();
        if !(content.is_object() || content.is_null()) || !["clusters", "users", "contexts"].iter().all(list_or_absent)
        {
            return Err(failed("does not hold lists of clusters, users and contexts".to_owned()));
        }
        Ok(Self { path: path.to_owned(), content: from_value(&content) })
    }

    fn context_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.content.contexts.iter().map(|context| context.name.to_string()) {
            if !name.is_empty() && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// A reference is looked up in this file first, and then in `all` as kubectl merges them: the first wins.
    fn resolve(&self, name: &str, all: &[&Self]) -> Result<Context> {
        let file = self.path.display();
        let context = entry(&self.content.contexts, name).map(from_value::<ContextEntry>);
        let context = context.ok_or_else(|| Error::not_found(format!("{file} has no context named {name}.")))?;
        let mut notes = Vec::new();
        let mut follow = |what: &str, name: &str, list: fn(&Content) -> &[Named]| {
            let merged = all.iter().find_map(|config| Some((*config, entry(list(&config.content), name)?)));
            let (source, entry) = entry(list(&self.content), name).map(|entry| (self, entry)).or(merged)?;
            if let Some((first, _)) = merged.filter(|(_, first)| *first != entry) {
                let first = first.path.display();
                notes.push(ConnectionNote {
                    subject: format!("The {what} {name}"),
                    message: format!("Taken from {file}. kubectl would take the different one in {first}."),
                });
            }
            Some((entry, source))
        };
        let (user, user_origin) = follow("user", &context.user, |content| &content.users)
            .map(|(user, source)| {
                (
                    from_value::<UserEntry>(user).in_folder(source.folder()),
                    (source.path.clone(), context.user.to_string()),
                )
            })
            .unwrap_or_default();
        let cluster = follow("cluster", &context.cluster, |content| &content.clusters)
            .map(|(cluster, source)| from_value::<ClusterEntry>(cluster).in_folder(source.folder()))
            .filter(|cluster| !cluster.server.is_empty())
            .ok_or_else(|| {
                let cluster = &context.cluster;
                Error::failed(format!(
                    "No kubeconfig gives a server for the cluster \"{cluster}\" of the context {name}."
                ))
            })?;
        Ok(Context { cluster, user, user_origin, namespace: context.namespace.stated().map(str::to_owned), notes })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}
