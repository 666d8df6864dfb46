//! ConfigMaps.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::kubernetes::{CONFIG_MAP, ObjectMeta};
use crate::{Meta, Model, Pairs, ResourceType};

/// The name of the ConfigMap that the cluster puts in every namespace.
pub const ROOT_CERTIFICATE: &str = "kube-root-ca.crt";

/// A ConfigMap.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigMap {
    pub metadata: ObjectMeta,
    pub data: Pairs,
    pub binary_data: Pairs,
}

/// The keys of a ConfigMap or a Secret. Their values are never kept.
#[derive(Debug)]
pub struct DataKeys(pub Vec<Box<str>>);

impl DataKeys {
    pub(super) fn of(maps: [&Pairs; 2]) -> Self {
        Self(maps.iter().flat_map(|map| map.iter()).map(|(key, _)| key.into()).collect())
    }
}

/// The keys that only one side has, or that have another value on each.
pub(super) fn changed_keys<V: PartialEq>(old: &BTreeMap<&str, V>, new: &BTreeMap<&str, V>) -> Vec<String> {
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    keys.into_iter().filter(|key| old.get(*key) != new.get(*key)).map(ToString::to_string).collect()
}

impl ConfigMap {
    /// The keys that `new` adds, removes or gives another value.
    pub fn changed_keys(&self, new: &Self) -> Vec<String> {
        let [old, new] = [self, new].map(|map| map.data.iter().chain(map.binary_data.iter()).collect());
        changed_keys(&old, &new)
    }

    /// Those of `data`, then those of `binaryData`.
    pub fn keys(&self) -> DataKeys {
        DataKeys::of([&self.data, &self.binary_data])
    }
}

impl Model for ConfigMap {
    const TYPE: ResourceType = ResourceType::new(CONFIG_MAP, "v1", "configmaps", "Config maps").short_name("cm");
    type Summary = Option<DataKeys>;

    fn meta(&self) -> Meta {
        Meta::from(&self.metadata)
    }

    fn summary(self) -> Option<DataKeys> {
        Some(self.keys())
    }
}
