//! A checkout's settings file. It may come from a stranger, so nothing in it can name a path outside the checkout.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use qd_manifest::{FieldPath, Json};
use serde_json::Value;

use super::survey::resolve;

/// The name of the settings file, at the checkout's root.
pub const SETTINGS_FILE: &str = ".quarterdeck.yaml";

const MAX_BYTES: usize = 64 << 10;

/// What a checkout asks to be left out, kept quiet and checked against.
#[derive(Debug, Default)]
pub struct Settings {
    pub exclude: Patterns,
    pub silence: Vec<Silence>,
    pub crds: Vec<CrdSource>,
}

/// Path patterns, written as in `.gitignore`.
#[derive(Debug, Default)]
pub struct Patterns(GlobSet);

/// A rule whose findings are not reported.
#[derive(Debug)]
pub struct Silence {
    pub rule: String,
    /// `None` for every file.
    pub paths: Option<Patterns>,
}

/// Where to find the definitions of custom kinds that the checkout uses and does not define.
#[derive(Debug, PartialEq, Eq)]
pub enum CrdSource {
    /// Relative to the checkout's root, and inside it.
    Folder(PathBuf),
    /// A kubeconfig context. Reading it may run a program, so it needs the user's consent.
    Context(String),
}

/// A mistake in the settings, with its line where it has one.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

type Mistake = (FieldPath, String);

impl Settings {
    /// Reads the bytes of a settings file.
    pub fn parse(bytes: &[u8]) -> Result<Self, SettingsError> {
        if bytes.len() > MAX_BYTES {
            return Err(SettingsError(format!("the file is larger than the limit of {} KiB", MAX_BYTES >> 10)));
        }
        let unreadable = |error: qd_manifest::Error| SettingsError(error.to_string());
        let text = qd_manifest::decode(bytes).map_err(unreadable)?;
        if qd_manifest::read(&text).map_err(unreadable)?.is_empty() {
            return Ok(Self::default());
        }
        Self::of(&qd_manifest::read_one(&text).map_err(unreadable)?).map_err(|(path, message)| {
            let line = qd_manifest::locate(&text, 0, &path).ok().flatten().map_or(1, |at| at.line);
            SettingsError(format!("line {line}: {message}"))
        })
    }

    fn of(document: &Value) -> Result<Self, Mistake> {
        let root = FieldPath::root();
        only_keys(document, &root, &["exclude", "silence", "crds"])?;
        let silence = |(path, entry): (FieldPath, &Value)| {
            if let Some(rule) = entry.stated("") {
                return Ok(Silence { rule: rule.to_owned(), paths: None });
            }
            only_keys(entry, &path, &["rule", "paths"])?;
            let paths = entry.has("paths").then(|| patterns(entry, &path, "paths")).transpose()?;
            Ok(Silence { rule: text(&entry["rule"], &path.key("rule"), "a rule's id")?.to_owned(), paths })
        };
        let source = |(path, entry): (FieldPath, &Value)| {
            only_keys(entry, &path, &["folder", "context"])?;
            match (entry.stated("folder"), entry.stated("context")) {
                (None, Some(context)) => Ok(CrdSource::Context(context.to_owned())),
                (Some(folder), None) => resolve(Path::new(""), folder).map(CrdSource::Folder).ok_or_else(|| {
                    (path, format!("`{folder}` is outside the checkout. Give such a folder with --crds"))
                }),
                _ => Err((path, "each entry of `crds` needs either a `folder` or a `context`".to_owned())),
            }
        };
        Ok(Self {
            exclude: patterns(document, &root, "exclude")?,
            silence: items(document, &root, "silence")?.map(silence).collect::<Result<_, Mistake>>()?,
            crds: items(document, &root, "crds")?.map(source).collect::<Result<_, _>>()?,
        })
    }

    /// Whether the rule's findings are left out for a file, given from the checkout's root.
    pub fn silences(&self, rule: &str, path: &Path) -> bool {
        self.silence.iter().any(|own| own.rule == rule && own.paths.as_ref().is_none_or(|paths| paths.matches(path)))
    }

    /// The folders that hold more definitions.
    pub fn crd_folders(&self) -> impl Iterator<Item = &Path> {
        self.crds
            .iter()
            .filter_map(|source| if let CrdSource::Folder(folder) = source { Some(&**folder) } else { None })
    }

    /// The contexts that hold more definitions.
    pub fn crd_contexts(&self) -> impl Iterator<Item = &str> {
        self.crds.iter().filter_map(|source| if let CrdSource::Context(name) = source { Some(&**name) } else { None })
    }
}

impl Patterns {
    /// A pattern with no `/` before its end matches at any depth; any other starts at the root.
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, SettingsError> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let refuse =
                |cause: &dyn std::fmt::Display| SettingsError(format!("`{pattern}` is not a path pattern: {cause}"));
            if pattern.starts_with('!') || pattern.split('/').any(|part| part == "..") {
                return Err(refuse(&"`!` and `..` are not supported"));
            }
            let trimmed = pattern.trim_end_matches('/');
            let glob = match trimmed.contains('/') {
                true => trimmed.trim_start_matches("./").trim_start_matches('/').to_owned(),
                false => format!("**/{trimmed}"),
            };
            if trimmed.is_empty() {
                return Err(refuse(&"it names nothing"));
            }
            set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(|error| refuse(error.kind()))?);
        }
        set.build().map(Self).map_err(|error| SettingsError(error.to_string()))
    }

    /// Whether a pattern matches the path, or a folder above it.
    pub fn matches(&self, path: &Path) -> bool {
        !self.0.is_empty() && path.ancestors().any(|own| !own.as_os_str().is_empty() && self.0.is_match(own))
    }
}

fn only_keys(value: &Value, path: &FieldPath, known: &[&str]) -> Result<(), Mistake> {
    let listed = known.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
    match value.entries("").find(|(key, _)| !known.contains(key)) {
        _ if !value.is_object() => Err((path.clone(), format!("a map is expected here, with keys from {listed}"))),
        Some((key, _)) => Err((path.key(key), format!("there is no setting `{key}`. Those here are {listed}"))),
        None => Ok(()),
    }
}

fn items<'a>(
    owner: &'a Value,
    path: &FieldPath,
    key: &'static str,
) -> Result<impl Iterator<Item = (FieldPath, &'a Value)> + use<'a>, Mistake> {
    let path = path.key(key);
    if owner.has(key) && !owner.at(key).is_array() {
        return Err((path, format!("`{key}` must be a list")));
    }
    Ok(owner.list(key).iter().enumerate().map(move |(index, item)| (path.index(index), item)))
}

fn text<'a>(value: &'a Value, path: &FieldPath, wanted: &str) -> Result<&'a str, Mistake> {
    value.stated("").ok_or_else(|| (path.clone(), format!("`{path}` must be {wanted}")))
}

fn patterns(owner: &Value, path: &FieldPath, key: &'static str) -> Result<Patterns, Mistake> {
    let mut all = Vec::new();
    for (path, item) in items(owner, path, key)? {
        let pattern = text(item, &path, "a path pattern, as text")?;
        Patterns::new([pattern]).map_err(|error| (path, error.0))?;
        all.push(pattern);
    }
    Patterns::new(all).map_err(|error| (path.key(key), error.0))
}
