//! CustomResourceDefinitions.

use std::cmp::Reverse;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::kubernetes::{CRD, ObjectMeta};
use crate::scalars::Stated;
use crate::{KindId, KindInfo, Meta, Model, PrinterColumn, ResourceType};

/// The keyword under which a schema names the kinds and versions that it is for.
pub const SCHEMA_VERSIONS: &str = "x-kubernetes-group-version-kind";

/// The keyword under which a definition's schema lists every served version, each with its schema if that is another.
pub const SERVED_VERSIONS: &str = "x-served-versions";
/// The keyword under which a definition's schema has the version's subresources.
pub const SUBRESOURCES: &str = "x-subresources";

/// A CustomResourceDefinition.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Crd {
    pub metadata: ObjectMeta,
    pub spec: CrdSpec,
}

/// The kind that a definition declares.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CrdSpec {
    pub group: String,
    pub names: CrdNames,
    pub scope: String,
    pub versions: Vec<CrdVersion>,
}

/// What a custom kind is called.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CrdNames {
    pub kind: String,
    pub plural: String,
    pub short_names: Vec<String>,
}

/// One version of a custom kind.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CrdVersion {
    pub name: String,
    pub served: Option<bool>,
    pub storage: bool,
    pub additional_printer_columns: Vec<PrinterColumn>,
    pub schema: CrdSchema,
    pub subresources: serde_json::Map<String, Value>,
}

/// The schema of one version.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CrdSchema {
    #[serde(rename = "openAPIV3Schema")]
    pub root: Value,
}

impl Crd {
    /// The kind that it declares, in the served version that clients prefer, or else in its stored one.
    pub fn kind_info(&self) -> Option<KindInfo> {
        let served = self.spec.versions.iter().filter(|version| version.served == Some(true));
        self.kind_in(served.min_by_key(|version| preference(&version.name)).or(self.stored_version())?)
    }

    /// The kind in each of its versions.
    pub fn versions(&self) -> Vec<KindInfo> {
        self.spec.versions.iter().filter_map(|version| self.kind_in(version)).collect()
    }

    fn kind_in(&self, version: &CrdVersion) -> Option<KindInfo> {
        let spec = &self.spec;
        let api_version = format!("{}/{}", spec.group.stated()?, version.name.stated()?);
        let id = KindId::kubernetes(&api_version, spec.names.kind.stated()?);
        Some(KindInfo {
            short_names: spec.names.short_names.clone(),
            scalable: version.subresources.get("scale").is_some_and(Value::is_object),
            printer_columns: version.additional_printer_columns.clone(),
            ..KindInfo::new(id, &api_version, &spec.names.plural, spec.scope != "Cluster")
        })
    }

    /// The schema of a version such as `v1`, by default the stored one with the other served ones inside it. It lacks
    /// the fields that every kind has.
    pub fn schema(&self, version: Option<&str>) -> Option<Value> {
        if let Some(name) = version {
            return self.schema_in(self.spec.versions.iter().find(|own| own.name == name)?);
        }
        let stored = self.stored_version()?;
        let mut schema = self.schema_in(stored)?;
        let served = self.spec.versions.iter().filter(|own| own.served != Some(false));
        let other = |own: &CrdVersion| (own.name != stored.name).then(|| self.schema_in(own)).flatten();
        schema[SERVED_VERSIONS] = served.map(|own| (&own.name, other(own))).collect();
        Some(schema)
    }

    fn schema_in(&self, version: &CrdVersion) -> Option<Value> {
        let mut schema = Some(&version.schema.root).filter(|schema| schema.is_object())?.clone();
        schema[SCHEMA_VERSIONS] =
            json!([{"group": self.spec.group, "version": version.name, "kind": self.spec.names.kind}]);
        schema[SUBRESOURCES] = version.subresources.clone().into();
        Some(schema)
    }

    fn stored_version(&self) -> Option<&CrdVersion> {
        self.spec.versions.iter().find(|version| version.storage).or(self.spec.versions.first())
    }
}

/// Kubernetes' order of versions: stable, beta and alpha ones, each from the highest, and then any other by name.
fn preference(version: &str) -> impl Ord {
    let rank = || {
        let numbers = version.strip_prefix('v')?;
        let stages = [(0, "alpha"), (1, "beta")].into_iter();
        let mut early = stages.filter_map(|(stage, word)| Some((stage, numbers.split_once(word)?)));
        let (stage, (major, minor)) = early.next().unwrap_or((2, (numbers, "0")));
        Some((stage, major.parse::<u32>().ok()?, minor.parse::<u32>().ok()?))
    };
    (Reverse(rank()), version)
}

impl Model for Crd {
    const TYPE: ResourceType =
        ResourceType::new(CRD, "apiextensions.k8s.io/v1", "customresourcedefinitions", "Custom resource definitions")
            .cluster_wide()
            .short_name("crd");
    type Summary = ();

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) {}
}
