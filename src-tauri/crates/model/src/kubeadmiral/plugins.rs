//! The scheduler's in-tree plugins by name, and how a profile picks among them.

use super::{PluginSet, ProfileSpec};

/// The plugins of one configurable stage.
pub trait Stage: Copy + PartialEq + 'static {
    /// The key under `spec.plugins`.
    const STAGE: &str;
    const ALL: &[Self];

    fn name(self) -> &'static str;
}

macro_rules! stage {
    ($name:ident $key:literal: $($plugin:ident)+) => {
        #[doc = concat!("The in-tree ", $key, " plugins.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($plugin),+
        }

        impl Stage for $name {
            const STAGE: &str = $key;
            const ALL: &[Self] = &[$(Self::$plugin),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$plugin => stringify!($plugin)),+
                }
            }
        }
    };
}

// In each stage the default plugins come first, in the order in which they run.
stage!(Filter "filter": APIResources TaintToleration PlacementFilter ClusterAffinity ClusterReady ClusterTerminating
    ClusterEvicted KatalystResourcesExist ClusterResourcesFit);
stage!(Score "score": TaintToleration ClusterResourcesBalancedAllocation ClusterResourcesLeastAllocated ClusterAffinity
    ClusterResourcesMostAllocated);
stage!(Select "select": PrioritySort MaxCluster);

/// The plugins that run, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pipeline {
    pub filters: Vec<Filter>,
    pub scores: Vec<Score>,
    pub selects: Vec<Select>,
    /// Webhook plugins, whose answers only the real scheduler can get.
    pub webhooks: Vec<String>,
}

/// An entry of `enabled` that makes the scheduler refuse the whole profile.
#[derive(Clone, Debug, PartialEq)]
pub struct PluginError {
    pub stage: &'static str,
    pub index: usize,
    pub message: String,
}

impl Pipeline {
    /// Applies a profile to the default plugins. `is_webhook` says whether a webhook of that name exists.
    pub fn new(profile: &ProfileSpec, katalyst: bool, is_webhook: &dyn Fn(&str) -> bool) -> Result<Self, PluginError> {
        let (sets, mut webhooks) = (&profile.plugins, Vec::new());
        let filters = &Filter::ALL[..if katalyst { 8 } else { 7 }];
        Ok(Self {
            filters: choose(filters, &sets.filter, is_webhook, &mut webhooks)?,
            scores: choose(&Score::ALL[..4], &sets.score, is_webhook, &mut webhooks)?,
            selects: choose(Select::ALL, &sets.select, is_webhook, &mut webhooks)?,
            webhooks,
        })
    }
}

fn choose<P: Stage>(
    defaults: &[P],
    set: &PluginSet,
    is_webhook: &dyn Fn(&str) -> bool,
    webhooks: &mut Vec<String>,
) -> Result<Vec<P>, PluginError> {
    let mut chosen: Vec<P> = defaults.iter().copied().filter(|plugin| !set.drops(plugin.name())).collect();
    for (index, name) in set.enabled.iter().map(|plugin| &plugin.name).enumerate() {
        let refuse = |message| Err(PluginError { stage: P::STAGE, index, message });
        let earlier = set.enabled[..index].iter().map(|plugin| &*plugin.name);
        if earlier.chain(chosen.iter().map(|plugin| plugin.name())).any(|running| running == name) {
            return refuse(format!("{name} would run twice in the {} stage", P::STAGE));
        }
        match P::ALL.iter().find(|plugin| plugin.name() == name) {
            Some(plugin) => chosen.push(*plugin),
            None if webhooks.contains(name) => {}
            None if is_webhook(name) => webhooks.push(name.clone()),
            None => return refuse(format!("`{name}` is neither a {} plugin nor a scheduler webhook", P::STAGE)),
        }
    }
    Ok(chosen)
}
