//! What becomes of a party's data when its spec changes.

use qd_manifest::Json;
use qd_model::{Cell, Health, Quantity};
use serde_json::Value;

use crate::fate::party::{PartyDocument, Storage, V1_7, V1_9};
use crate::fate::release::{Claim, ClaimSource, Release, WorkloadKind};

/// The modules that hold data, and what it is.
const CONTENTS: [(&str, &str); 6] = [
    ("mysql", "Database"),
    ("python", "Models and job logs"),
    ("nodemanager", "Datasets"),
    ("hdfs", "Datasets"),
    ("client", "Notebooks"),
    ("pulsar", "Messages in transit"),
];

/// The top-level keys that every module's pods are made from.
const POD_KEYS: &str = "chartVersion partyId registry imageTag pullPolicy imagePullSecrets persistence algorithm device \
                        backend computing";

pub(super) fn contents(module: &str) -> &'static str {
    CONTENTS.iter().find(|(name, _)| *name == module).map_or("Data", |(_, contents)| contents)
}

/// A spec, and what its chart makes of it.
pub(super) struct Installed<'a> {
    pub party: &'a PartyDocument,
    pub release: Release,
}

impl Installed<'_> {
    pub fn claim(&self, name: &str) -> Option<&Claim> {
        self.release.claims.iter().find(|claim| claim.name == name)
    }

    /// The folder of its volume in which a block keeps its data. The default holds only while the block is absent.
    pub fn sub_path(&self, block: &str) -> String {
        match block {
            "nodemanager" if self.party.version < Some(V1_9) => String::new(),
            "mysql" | "client" | "nodemanager" if !self.party.has_block(block) => block.to_owned(),
            "mysql" | "client" | "nodemanager" => self.party.field(&format!("{block}.subPath")).text(),
            _ => String::new(),
        }
    }

    /// Whether its tables are files in FATE-Flow's pod, where no chart mounts a volume.
    pub fn has_local_tables(&self) -> bool {
        self.party.engine.is_some_and(|engine| engine.storage == Storage::LocalFs)
    }

    fn pods(&self, module: &str) -> u64 {
        self.release.workloads.iter().filter(|it| it.module == module).map(|it| u64::from(it.replicas)).sum()
    }

    /// The keys of a block, without those of its Service, its volume and its number of pods.
    fn pod_settings(&self, module: &str) -> Vec<(&str, &Value)> {
        const OTHERS: &str = "type loadBalancerIP storageClass size accessMode existingClaim replicas count \
                              notebookPassword";
        let is_other = |key: &str| key.ends_with("odePort") || OTHERS.split_whitespace().any(|other| other == key);
        let mut settings: Vec<_> = self.party.spec().entries(module).filter(|(key, _)| !is_other(key)).collect();
        settings.sort_by_key(|(key, _)| *key);
        settings
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Outcome {
    Kept,
    /// The claim leaves the release, so Helm deletes it.
    Deleted,
    /// As `Deleted`, although the new spec names it as an existing claim.
    DeletedInUse,
    /// The claim stays, and nothing mounts it.
    LeftBehind,
    /// The claim is mounted, but another folder of it.
    Moved {
        from: String,
    },
    /// The data is in a pod that is replaced.
    Unstored,
}

/// One place where a party has data now.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Holding {
    pub module: &'static str,
    pub contents: &'static str,
    pub claim: Option<String>,
    pub outcome: Outcome,
}

impl Holding {
    pub fn row(&self) -> [Cell; 3] {
        let outcome = match &self.outcome {
            Outcome::Kept => Cell::status(Health::Healthy, "Kept"),
            Outcome::Deleted => Cell::status(Health::Failing, "Deleted by Helm"),
            Outcome::DeletedInUse => Cell::status(Health::Failing, "Deleted by Helm, unless marked to keep"),
            Outcome::LeftBehind => Cell::status(Health::Warning, "Stays, but is no longer mounted"),
            Outcome::Moved { from } => {
                Cell::status(Health::Warning, format!("Stays in /{from} of the volume, but subPath changes"))
            }
            Outcome::Unstored => Cell::status(Health::Failing, "Lost with its pod"),
        };
        [Cell::text(self.contents), Cell::text(self.claim.as_deref().unwrap_or("On no volume")), outcome]
    }
}

/// The claims that are objects of the old release and not of the new one.
pub(super) fn leaving<'a>(old: &'a Installed, new: &Installed) -> Vec<&'a str> {
    let stays = |claim: &Claim| new.claim(&claim.name).is_some_and(|it| it.source == ClaimSource::Chart);
    let own = old.release.claims.iter().filter(|claim| claim.source == ClaimSource::Chart && !stays(claim));
    own.map(|claim| &*claim.name).collect()
}

/// Each claim of the old spec, and the data on no volume that is lost. Helm deletes the claims in `deleted`.
pub(super) fn holdings(old: &Installed, new: &Installed, deleted: &[&str]) -> Vec<Holding> {
    // Charts 1.7 and 1.8 mount the volume beside the folder in which FATE-Flow keeps its models.
    let misses_models = old.party.version.is_some_and(|version| (V1_7..V1_9).contains(&version));
    let mut holdings: Vec<Holding> = Vec::new();
    for claim in &old.release.claims {
        let is_mounted = new.release.claims.iter().any(|it| it.name == claim.name && it.block == claim.block);
        let from = old.sub_path(claim.block);
        let outcome = match (deleted.contains(&&*claim.name), is_mounted) {
            (true, true) => Outcome::DeletedInUse,
            (true, false) => Outcome::Deleted,
            (false, false) => Outcome::LeftBehind,
            (false, true) if from != new.sub_path(claim.block) => Outcome::Moved { from },
            (false, true) => Outcome::Kept,
        };
        let contents = if claim.module == "python" && misses_models { "Job logs" } else { contents(claim.module) };
        let holding = Holding { module: claim.module, contents, claim: Some(claim.name.clone()), outcome };
        if !holdings.contains(&holding) {
            holdings.push(holding);
        }
    }
    for (module, all) in CONTENTS.into_iter().filter(|(module, _)| *module != "pulsar" && old.pods(module) > 0) {
        let is_stored = old.release.claims.iter().any(|claim| claim.module == module);
        let is_flow = module == "python";
        let unstored = [
            (!is_stored, all),
            (is_stored && is_flow && misses_models, "Models"),
            (is_flow && old.has_local_tables(), "Datasets"),
        ];
        for (_, contents) in unstored.into_iter().filter(|(applies, _)| *applies && replaces_pods(old, new, module)) {
            holdings.push(Holding { module, contents, claim: None, outcome: Outcome::Unstored });
        }
    }
    holdings.sort_by_key(|holding| CONTENTS.iter().position(|(module, _)| *module == holding.module));
    holdings
}

fn replaces_pods(old: &Installed, new: &Installed, module: &str) -> bool {
    // Keys that only this module's pods take from outside its block.
    let borrowed = match module {
        "python" => "mysql.password mysql.user mysql.database externalMysqlIp externalMysqlPassword",
        "client" => "servingIp servingPort",
        _ => "",
    };
    let differs = |key: &str| old.party.spec().at(key) != new.party.spec().at(key);
    POD_KEYS.split_whitespace().chain(borrowed.split_whitespace()).any(differs)
        || new.pods(module) < old.pods(module)
        || old.pod_settings(module) != new.pod_settings(module)
}

/// The objects of which Kubernetes refuses the change, each with the field that is fixed.
pub(super) fn immutable(old: &Installed, new: &Installed) -> Vec<[Cell; 2]> {
    let mut fixed = Vec::new();
    let is_running_set = |installed: &Installed, name: &str| {
        let mut workloads = installed.release.workloads.iter();
        workloads.any(|it| it.name == name && it.kind == WorkloadKind::StatefulSet && it.replicas > 0)
    };
    for name in old.release.workloads.iter().map(|workload| &workload.name) {
        let template = |installed: &Installed| {
            let mut claims = installed.release.claims.iter();
            let claim = claims.find(|claim| claim.workload == *name && claim.source == ClaimSource::Template)?;
            Some((claim.size.clone(), claim.storage_class.clone(), claim.access_mode.clone()))
        };
        if is_running_set(old, name) && is_running_set(new, name) && template(old) != template(new) {
            fixed.push([Cell::text(format!("StatefulSet {name}")), Cell::text("Its claim template is fixed")]);
        }
    }
    for before in old.release.claims.iter().filter(|claim| claim.source == ClaimSource::Chart) {
        let Some(after) = new.claim(&before.name).filter(|it| it.source == ClaimSource::Chart) else { continue };
        let bytes = |claim: &Claim| claim.size.parse::<Quantity>().ok().map(Quantity::units);
        let cause = if (&before.storage_class, &before.access_mode) != (&after.storage_class, &after.access_mode) {
            "Its storage class and access mode are fixed"
        } else if bytes(after) < bytes(before) {
            "It cannot shrink"
        } else {
            continue;
        };
        fixed.push([Cell::text(format!("Claim {}", before.name)), Cell::text(cause)]);
    }
    if old.party.party_id != new.party.party_id {
        fixed.push([Cell::text("Every workload"), Cell::text("The party id is in its selector, which is fixed")]);
    }
    fixed
}
