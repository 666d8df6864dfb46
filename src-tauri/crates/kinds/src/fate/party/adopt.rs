//! Switching a party to other engines or to another chart version.

use qd_manifest::Edit;

use super::engine::engine_key;
use super::{ENGINE_KEYS, Party, Stack, V1_9, V2, Version, engine_values};

impl Stack {
    /// The edits that put a party on this stack in `version`: its engine keys, its modules and its gateway's name.
    pub fn adopt(self, party: &Party, version: Version) -> Vec<Edit> {
        let keys = self.keys(version);
        let mut edits: Vec<_> = keys.iter().map(|(key, value)| Edit::set(party.path(key), *value)).collect();
        for key in ENGINE_KEYS.into_iter().filter(|key| keys.iter().all(|(set, _)| set != key)) {
            match engine_values(key, version) {
                [] if engine_key(&party.cluster, key).is_some() => edits.push(Edit::Remove { path: party.path(key) }),
                values @ [first, ..] if !values.contains(&engine_key(&party.cluster, key).unwrap_or_default()) => {
                    edits.push(Edit::set(party.path(key), *first));
                }
                _ => {}
            }
        }

        let (gateway, other) = if version >= V2 { ("osx", "rollsite") } else { ("rollsite", "osx") };
        if party.settings(other).is_some() && party.cluster.settings.position(gateway).is_none() {
            edits.push(rename(party, other, gateway));
        }

        // 1.9 renamed the number of node managers.
        let managers = party.settings("nodemanager");
        let counts = managers.map(|block| (!block.pods.count.is_empty(), !block.pods.replicas.is_empty()));
        match (counts, version >= V1_9) {
            (Some((true, false)), true) => edits.push(rename(party, "nodemanager.count", "replicas")),
            (Some((false, true)), false) => edits.push(rename(party, "nodemanager.replicas", "count")),
            _ => {}
        }

        let needed = self.engine(version).modules();
        let optional =
            |module: &str| ["fateboard", "client"].contains(&module) || module == "lbrollsite" && self == Self::Eggroll;
        let mut modules: Vec<&str> = party
            .cluster
            .modules
            .iter()
            .map(String::as_str)
            .filter(|name| needed.contains(name) || optional(name))
            .collect();
        let missing: Vec<_> =
            needed.iter().filter(|name| !modules.contains(name) && !party.runs_outside(name)).copied().collect();
        modules.extend(missing);
        if modules != party.cluster.modules {
            edits.push(Edit::set(party.path("modules"), modules));
        }
        edits
    }
}

fn rename(party: &Party, keys: &str, key: &str) -> Edit {
    Edit::Rename { path: party.path(keys), key: key.to_owned() }
}
