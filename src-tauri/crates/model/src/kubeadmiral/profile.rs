//! SchedulingProfile: which of the scheduler's plugins run.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{API_VERSION, Checked, PROFILE};
use crate::kubernetes::ObjectMeta;
use crate::{Meta, Model, Readable, ResourceType};

/// A SchedulingProfile.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SchedulingProfile {
    pub metadata: ObjectMeta,
    pub spec: Checked<ProfileSpec>,
}

impl Model for SchedulingProfile {
    const TYPE: ResourceType = ResourceType::new(PROFILE, API_VERSION, "schedulingprofiles", "Scheduling profiles")
        .cluster_wide()
        .short_name("sp");
    type Summary = Readable<ProfileSpec>;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Self::Summary {
        self.spec.into_result()
    }
}

/// The plugins to run besides, or in place of, the default ones.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default, rename_all = "camelCase")]
pub struct ProfileSpec {
    pub plugins: Plugins,
    /// Has no effect on the in-tree plugins.
    pub plugin_config: Vec<Value>,
}

/// The changes to each stage of scheduling.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct Plugins {
    pub filter: PluginSet,
    pub score: PluginSet,
    pub select: PluginSet,
}

/// The changes to one stage's plugins.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct PluginSet {
    /// Run after the default plugins.
    pub enabled: Vec<PluginRef>,
    /// Default plugins to drop; `*` drops them all.
    pub disabled: Vec<PluginRef>,
}

/// A plugin, by name.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(serde::Serialize))]
#[serde(default)]
pub struct PluginRef {
    pub name: String,
    #[schemars(extend("enum" = ["Webhook"]))]
    pub r#type: String,
    /// The plugin's weight, which the scheduler ignores.
    #[schemars(range(min = 0))]
    pub wait: i64,
}

impl PluginSet {
    pub(super) fn drops(&self, name: &str) -> bool {
        self.disabled.iter().any(|plugin| plugin.name == "*" || plugin.name == name)
    }
}
