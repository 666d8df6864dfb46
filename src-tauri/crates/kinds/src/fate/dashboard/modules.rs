//! The health of a party's modules, read from the workloads that its chart made.

use std::collections::BTreeSet;

use qd_model::kubernetes::{DEPLOYMENT, INGRESS, Ingress, STATEFUL_SET, WorkloadSummary};
use qd_model::{Cell, CellView, Entry, Health, Seen, Snapshot};
use serde::Serialize;
use specta::Type;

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

/// How many of a party's workloads are ready, as in `5/7 ready`; empty unless they can all be seen.
pub fn module_health(snapshot: &Snapshot, namespace: &str, name: &str) -> Cell {
    let Ok(modules) = of(snapshot, namespace, name).last_whole() else { return Cell::Empty };

    match modules.iter().map(Module::health).min() {
        Some(worst) => {
            let ready = modules.iter().filter(|module| module.is_ready()).count();
            Cell::status(worst, format!("{ready}/{} ready", modules.len()))
        }
        None if WORKLOADS.iter().all(|kind| snapshot.serves(kind)) => Cell::status(Health::Neutral, "No workloads"),
        None => Cell::Empty,
    }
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

/// The parties whose workloads are in the snapshot, which needs Deployments, StatefulSets and Ingresses.
#[expect(clippy::disallowed_methods, reason = "it lists what is here, and a health is blank until the list is whole")]
pub fn installed_parties(snapshot: &Snapshot) -> Vec<InstalledParty> {
    let every = all(snapshot, "").so_far();
    let parties: BTreeSet<_> = every.iter().map(Module::party).collect();
    let describe = |(namespace, name): (&str, &str)| {
        let modules = of(snapshot, namespace, name).so_far();
        let page = |(module, label): (&str, &str)| {
            Some(PartyPage { label: label.to_owned(), address: served_page(snapshot, namespace, module)? })
        };
        InstalledParty {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            party_id: modules.iter().find_map(|it| it.entry.meta.labels.get("partyId")).unwrap_or_default().to_owned(),
            health: module_health(snapshot, namespace, name).view(),
            modules: (modules.iter())
                .map(|module| InstalledModule { name: module.link().view(), readiness: module.readiness().view() })
                .collect(),
            pages: PAGES.into_iter().filter_map(page).collect(),
        }
    };
    parties.into_iter().map(describe).collect()
}
