//! OverridePolicy and ClusterOverridePolicy: changes to an object on its way to a member cluster.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{API_VERSION, CLUSTER_OVERRIDE_POLICY, Checked, OVERRIDE_POLICY, Term};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, Readable, ResourceType};

/// An OverridePolicy.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OverridePolicy {
    pub metadata: ObjectMeta,
    pub spec: Checked<OverridePolicySpec>,
}

impl Model for OverridePolicy {
    const TYPE: ResourceType =
        ResourceType::new(OVERRIDE_POLICY, API_VERSION, "overridepolicies", "Override policies").short_name("op");
    type Summary = Readable<OverridePolicySpec>;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.spec.into_result()
    }
}

/// An OverridePolicy that belongs to no namespace.
#[derive(Debug, Default, Deserialize)]
pub struct ClusterOverridePolicy(pub OverridePolicy);

impl Model for ClusterOverridePolicy {
    const TYPE: ResourceType =
        ResourceType::new(CLUSTER_OVERRIDE_POLICY, API_VERSION, "clusteroverridepolicies", "Cluster override policies")
            .cluster_wide()
            .short_name("cop");
    type Summary = Readable<OverridePolicySpec>;

    fn meta(&self) -> Meta {
        Meta::from(&self.0.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.0.summary()
    }
}

/// The rules of an override policy.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct OverridePolicySpec {
    /// They run in order, and each sees what the earlier ones did.
    pub override_rules: Vec<OverrideRule>,
}

/// What to change, and for which clusters.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct OverrideRule {
    pub target_clusters: TargetClusters,
    pub overriders: Overriders,
}

/// A cluster must meet every part. An empty part lets every cluster by.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct TargetClusters {
    /// The names of clusters.
    pub clusters: Vec<String>,
    /// Labels that a cluster must have.
    pub cluster_selector: BTreeMap<String, String>,
    /// A cluster must match one of these terms.
    pub cluster_affinity: Vec<Term>,
}

/// The changes of one rule. They run in this order: image, command, args, envs, annotations, labels, jsonpatch.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct Overriders {
    pub image: Vec<ImageOverrider>,
    pub command: Vec<ListOverrider>,
    pub args: Vec<ListOverrider>,
    pub envs: Vec<EnvOverrider>,
    /// Of the object itself, and not of its pods.
    pub annotations: Vec<MapOverrider>,
    /// Of the object itself, and not of its pods.
    pub labels: Vec<MapOverrider>,
    pub jsonpatch: Vec<PatchOverrider>,
}

impl Overriders {
    /// The fields that hold any change.
    pub fn stated(&self) -> impl Iterator<Item = &'static str> {
        let all = [
            ("image", self.image.len()),
            ("command", self.command.len()),
            ("args", self.args.len()),
            ("envs", self.envs.len()),
            ("annotations", self.annotations.len()),
            ("labels", self.labels.len()),
            ("jsonpatch", self.jsonpatch.len()),
        ];
        all.into_iter().filter(|(_, count)| *count > 0).map(|(field, _)| field)
    }
}

/// Changes parts of an image's name.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["operations"]))]
pub struct ImageOverrider {
    /// The containers and init containers to change. Empty means all.
    pub container_names: Vec<String>,
    /// A JSON pointer to the image, in place of containerNames.
    pub image_path: String,
    pub operations: Vec<ImageOperation>,
}

/// Changes one part of an image's name.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["imageComponent"]))]
pub struct ImageOperation {
    pub image_component: ImagePart,
    pub operator: KeyOperator,
    pub value: String,
}

/// A part of `[registry/]repository[:tag][@digest]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
pub enum ImagePart {
    Registry,
    Repository,
    #[default]
    Tag,
    Digest,
}

/// The default is overwrite, which adds no variable, label or annotation. addIfAbsent fails on one that is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(rename_all = "camelCase")]
pub enum KeyOperator {
    AddIfAbsent,
    #[default]
    Overwrite,
    Delete,
}

/// Changes a container's command or arguments.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["containerName", "value"]))]
pub struct ListOverrider {
    pub container_name: String,
    /// It must be stated: the controller has no default for it.
    #[schemars(with = "ListOperator")]
    pub operator: Option<ListOperator>,
    pub value: Vec<String>,
}

/// What to do with a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(rename_all = "camelCase")]
pub enum ListOperator {
    Append,
    Overwrite,
    Delete,
}

/// Changes a container's environment variables, by name.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["containerName", "value"]))]
pub struct EnvOverrider {
    pub container_name: String,
    pub operator: KeyOperator,
    pub value: Vec<OverrideVariable>,
}

/// An environment variable, as in a container.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["name"]))]
pub struct OverrideVariable {
    pub name: String,
    pub value: String,
    pub value_from: Value,
}

/// Changes labels or annotations, by key.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
#[schemars(extend("required" = ["value"]))]
pub struct MapOverrider {
    pub operator: KeyOperator,
    pub value: BTreeMap<String, String>,
}

/// Changes any field.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
#[schemars(extend("required" = ["path"]))]
pub struct PatchOverrider {
    /// replace, which is the default, add, remove or test.
    pub operator: String,
    /// A JSON pointer, such as /spec/replicas.
    pub path: String,
    pub value: Value,
}
