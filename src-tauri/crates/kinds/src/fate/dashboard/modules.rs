//! The health of a party's modules, read from the workloads that its chart made.

use std::collections::BTreeSet;

use qd_model::fate::FATE_CLUSTER;
use qd_model::kubernetes::{DEPLOYMENT, INGRESS, Ingress, STATEFUL_SET, WorkloadSummary};
use qd_model::{Cell, CellView, Entry, Health, Seen, Snapshot};
use serde::Serialize;
use specta::Type;

use crate::fate::party::{GATEWAYS, Party};
use crate::fate::release::Release;

pub const WORKLOADS: &[&str] = &[DEPLOYMENT, STATEFUL_SET];

/// The modules with a web page, and what people call them.
pub(super) const PAGES: [(&str, &str); 2] = [("fateboard", "FATEBoard"), ("client", "Notebook")];

/// The Deployment or StatefulSet of one module.
pub(super) struct Module<'a> {
    pub entry: &'a Entry,
    workload: &'a WorkloadSummary,
}

impl Module<'_> {
    fn party(&self) -> (&str, &str) {
        (&self.entry.meta.namespace, self.entry.meta.labels.get("name").unwrap_or_default())
    }

    pub fn is_ready(&self) -> bool {
        self.workload.ready >= self.workload.replicas.max(1)
    }

    fn health(&self) -> Health {
        match self.entry.row.health {
            _ if self.is_ready() => Health::Healthy,
            Health::Healthy | Health::Neutral => Health::Warning,
            other => other,
        }
    }

    pub fn readiness(&self) -> Cell {
        Cell::status(self.health(), format!("{}/{} ready", self.workload.ready, self.workload.replicas))
    }

    pub fn link(&self) -> Cell {
        Cell::link(&*self.entry.meta.name, self.entry.kind.clone(), self.entry.key.clone())
    }
}

/// The modules of every party. It is whole if those in `namespace` are; an empty name stands for all.
fn all<'a>(snapshot: &'a Snapshot, namespace: &str) -> Seen<Vec<Module<'a>>> {
    let entries = Seen::across(WORKLOADS.iter().map(|kind| snapshot.seen_covering(kind, namespace)));
    let modules = entries.filter_map(|entry| Some(Module { entry, workload: entry.workload()? }));
    modules.filter(|module| module.entry.meta.labels.get("owner") == Some("kubefate")).collect()
}

pub(super) fn of<'a>(snapshot: &'a Snapshot, namespace: &str, name: &str) -> Seen<Vec<Module<'a>>> {
    let own = all(snapshot, namespace).filter(|module| module.party() == (namespace, name));
    own.sorted_by_key(|module| &module.entry.meta.name)
}

/// A party's workloads, held against those that it should have.
#[derive(Debug, Default)]
pub struct ModuleHealth {
    /// As in `5/7 ready`; empty unless all of its workloads can be seen.
    pub cell: Cell,
    /// Those that it lacks, unless they are still being installed.
    pub missing: Vec<String>,
}

impl ModuleHealth {
    /// `reported` is the health of the status that KubeFATE or the operator gives the party.
    pub fn of(snapshot: &Snapshot, party: &Party, reported: Health) -> Self {
        let Ok(modules) = of(snapshot, &party.namespace, &party.name).last_whole() else { return Self::default() };
        let release = Release::of(party).ok();
        let asked = release.iter().flat_map(|release| &release.workloads).map(|workload| workload.name.as_str());
        let wanted: BTreeSet<&str> = asked.chain(party.unlisted_modules()).collect();
        let health = Self::judged(&modules, wanted, release.is_some(), reported);
        match reported {
            _ if !modules.is_empty() => health,
            _ if !WORKLOADS.iter().all(|kind| snapshot.serves(kind)) => Self::default(),
            Health::Healthy => Self { cell: Cell::status(Health::Failing, "No workloads"), ..health },
            _ => Self { cell: Cell::status(Health::Neutral, "No workloads"), missing: Vec::new() },
        }
    }

    /// Without a spec, all that is known of a party is that it needs FATE-Flow and a gateway.
    fn without_spec(snapshot: &Snapshot, namespace: &str, name: &str) -> Self {
        let Ok(modules) = of(snapshot, namespace, name).last_whole() else { return Self::default() };
        let is_party = modules.iter().any(|module| module.entry.meta.labels.get("cluster") == Some("fate"));
        let has_gateway = modules.iter().any(|module| GATEWAYS.contains(&&*module.entry.meta.name));
        let wanted = ["python"].into_iter().chain((!has_gateway).then_some("a gateway"));
        Self::judged(&modules, wanted.filter(|_| is_party).collect(), false, Health::Neutral)
    }

    /// It is green only if `wanted` is known to be all that the party should have.
    fn judged(modules: &[Module], mut wanted: BTreeSet<&str>, is_all: bool, reported: Health) -> Self {
        wanted.retain(|name| modules.iter().all(|module| *module.entry.meta.name != **name));
        let lack = if reported == Health::Working { Health::Working } else { Health::Failing };
        let worst = modules.iter().map(Module::health).chain(wanted.iter().map(|_| lack)).min().unwrap_or_default();
        let ready = modules.iter().filter(|module| module.is_ready()).count();
        let health = if worst == Health::Healthy && !is_all { Health::Neutral } else { worst };
        Self {
            cell: Cell::status(health, format!("{ready}/{} ready", modules.len() + wanted.len())),
            missing: wanted.into_iter().filter(|_| lack == Health::Failing).map(str::to_owned).collect(),
        }
    }
}

/// What stands in the place of a workload's readiness where there is no such workload.
pub(super) fn missing() -> Cell {
    Cell::status(Health::Failing, "Missing")
}

/// The address that a module's Ingress serves.
pub(super) fn served_page(snapshot: &Snapshot, namespace: &str, module: &str) -> Option<String> {
    let ingress = snapshot.look_up(INGRESS, namespace, module).ok()??;
    ingress.summary::<Ingress>()?.url.clone()
}

/// A party that runs on a Kubernetes cluster, however it was installed.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct InstalledParty {
    pub namespace: String,
    pub name: String,
    pub party_id: String,
    pub health: CellView,
    /// Whether its spec is here. Without it, a missing module may go unnoticed.
    pub has_spec: bool,
    pub modules: Vec<InstalledModule>,
    pub pages: Vec<PartyPage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct PartyPage {
    pub label: String,
    pub address: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct InstalledModule {
    pub name: CellView,
    pub readiness: CellView,
}

/// The parties whose workloads are in the snapshot, which needs Deployments, StatefulSets, Ingresses and FateClusters.
#[expect(clippy::disallowed_methods, reason = "it lists what is here, and a health is blank until the list is whole")]
pub fn installed_parties(snapshot: &Snapshot) -> Vec<InstalledParty> {
    let every = all(snapshot, "").so_far();
    let parties: BTreeSet<_> = every.iter().map(Module::party).collect();
    let describe = |(namespace, name): (&str, &str)| {
        let modules = of(snapshot, namespace, name).so_far();
        let page = |(module, label): (&str, &str)| {
            Some(PartyPage { label: label.to_owned(), address: served_page(snapshot, namespace, module)? })
        };
        let resource = snapshot.look_up(FATE_CLUSTER, namespace, name).ok().flatten();
        let judged = resource.and_then(|entry| Some(ModuleHealth::of(snapshot, &Party::of(entry)?, entry.row.health)));
        let has_spec = judged.is_some();
        let health = judged.unwrap_or_else(|| ModuleHealth::without_spec(snapshot, namespace, name));
        let present = modules.iter().map(|module| (module.link(), module.readiness()));
        let absent = health.missing.iter().map(|name| (Cell::text(&**name), missing()));
        InstalledParty {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            party_id: modules.iter().find_map(|it| it.entry.meta.labels.get("partyId")).unwrap_or_default().to_owned(),
            health: health.cell.view(),
            has_spec,
            modules: (present.chain(absent))
                .map(|(name, readiness)| InstalledModule { name: name.view(), readiness: readiness.view() })
                .collect(),
            pages: PAGES.into_iter().filter_map(page).collect(),
        }
    };
    parties.into_iter().map(describe).collect()
}
