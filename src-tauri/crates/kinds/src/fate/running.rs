//! What a party's objects in its cluster tell: the services that people open, and why modules are not ready.

use qd_model::kubernetes::{DEPLOYMENT, SERVICE, STATEFUL_SET};
use qd_model::{Entry, Incomplete, Seen, Snapshot};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::kubernetes::causes::{self, Cause};

/// A service of a party that people open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum PartyService {
    Flow,
    Board,
    Notebook,
}

impl PartyService {
    /// The name and the port of its Service, which are the same in every chart from 1.5 to 2.0.
    pub fn address(self) -> (&'static str, u16) {
        match self {
            Self::Flow => ("fateflow", 9380),
            Self::Board => ("fateboard", 8080),
            Self::Notebook => ("notebook", 20000),
        }
    }

    /// Those whose Service the party has.
    pub fn of(snapshot: &Snapshot, namespace: &str, party: &str) -> Vec<Self> {
        let exists = |service: &Self| {
            let found = snapshot.look_up(SERVICE, namespace, service.address().0);
            found.is_ok_and(|found| found.is_some_and(|entry| belongs_to(entry, namespace, party)))
        };
        [Self::Flow, Self::Board, Self::Notebook].into_iter().filter(exists).collect()
    }
}

/// Why one of a party's modules is not ready.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ModuleCause {
    pub module: String,
    pub cause: Cause,
}

/// Why a party is not up. It is empty if all of its workloads are ready.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct PartyCauses {
    /// The worst first.
    pub causes: Vec<ModuleCause>,
    /// Why some may be missing.
    pub gap: Option<String>,
}

impl PartyCauses {
    /// The snapshot needs what [`causes`] reads.
    pub fn of(snapshot: &Snapshot, namespace: &str, party: &str) -> Self {
        let workloads = Seen::across([DEPLOYMENT, STATEFUL_SET].map(|kind| snapshot.seen_covering(kind, namespace)));
        let is_unready = |entry: &Entry| entry.workload().is_some_and(|it| it.ready < it.replicas.max(1));
        let unready = workloads.filter(|entry| belongs_to(entry, namespace, party) && is_unready(entry));
        // The party's health says so where its workloads cannot be read.
        let unready = unready.collect::<Vec<_>>().last_whole().unwrap_or_default();
        let mut found = Vec::new();
        for entry in &unready {
            let own = causes::of_workload(snapshot, entry).into_iter();
            found.extend(own.map(|cause| ModuleCause { module: entry.meta.name.to_string(), cause }));
        }
        found.sort_by(|one, other| (one.cause.health, &one.module).cmp(&(other.cause.health, &other.module)));
        let gaps = if unready.is_empty() { Vec::new() } else { causes::gaps(snapshot, namespace) };
        let gap = (!gaps.is_empty()).then(|| format!("Causes may be missing. {}", Incomplete::sentence(&gaps)));
        Self { causes: found, gap }
    }
}

fn belongs_to(entry: &Entry, namespace: &str, party: &str) -> bool {
    let labels = &entry.meta.labels;
    *entry.meta.namespace == *namespace && labels.get("owner") == Some("kubefate") && labels.get("name") == Some(party)
}

#[cfg(test)]
mod tests {
    use qd_model::Availability;
    use qd_model::kubernetes::POD;
    use serde_json::{Value, json};

    use super::*;
    use crate::fate::testing::objects;
    use crate::registry;

    fn metadata(name: &str, party: &str) -> Value {
        json!({"name": name, "namespace": "ns", "labels": {"owner": "kubefate", "name": party}})
    }

    #[test]
    fn only_a_partys_own_services_are_offered() {
        let service = |name, party| json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata(name, party)});
        let snapshot = registry::snapshot(&objects(&[service("fateflow", "p"), service("notebook", "other")]));
        assert_eq!(PartyService::of(&snapshot, "ns", "p"), [PartyService::Flow]);
    }

    #[test]
    fn unread_pods_are_a_gap_only_while_a_module_is_not_ready() {
        let causes = |ready: i64| {
            let (spec, status) = (json!({"selector": {"matchLabels": {"a": "b"}}}), json!({"readyReplicas": ready}));
            let module = json!({
                "apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata("rollsite", "p"),
                "spec": spec, "status": status,
            });
            PartyCauses::of(&registry::snapshot(&objects(&[module])).marked(POD, Availability::Forbidden), "ns", "p")
        };
        assert_eq!(causes(1), PartyCauses::default());
        assert_eq!(causes(0).gap.unwrap(), "Causes may be missing. You may not list pods.");
    }
}
