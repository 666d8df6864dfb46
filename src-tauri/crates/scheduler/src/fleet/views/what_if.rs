//! What would move if clusters or replica counts changed. It takes the same changes as the what-if for nodes.

use qd_model::kubeadmiral::{Cluster, Resource, Taint, Workload};
use qd_model::{Quantity, Snapshot};
use serde::Serialize;
use specta::Type;

use super::FleetImpact;
use super::subject::FleetSubject;
use crate::fleet::{Fleet, Settings};
use crate::nodes::NodeChange;

/// A cluster has no cordon of its own, so a taint with this key stands for one.
const CORDON: &str = "cordoned";

/// What would move under supposed changes to clusters and replica counts.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct FleetWhatIf {
    /// What a change can name.
    pub clusters: Vec<String>,
    pub unused_name: String,
    pub resources: Vec<String>,
    pub workloads: Vec<FleetSubject>,
    /// Why the changes cannot be made, in which case `impact` is that of none.
    pub problem: Option<String>,
    pub impact: FleetImpact,
    /// The removed members in which workloads keep running, and which were not drained first.
    pub undrained: Vec<String>,
}

/// Applies the changes to a copy of the fleet, in order, and compares each workload's placement.
pub fn what_if(snapshot: &Snapshot, settings: Settings, changes: &[NodeChange]) -> FleetWhatIf {
    let before = Fleet::new(snapshot, settings);
    let clusters = before.members.iter().copied().cloned().collect();
    let mut scenario = Scenario { fleet: &before, clusters, removed: Vec::new(), scaled: Vec::new() };
    let problem = changes.iter().try_for_each(|change| scenario.apply(change)).err();
    let mut after = before.clone();
    after.set_clusters(scenario.clusters.iter());
    let scalable = before.workloads().into_iter().filter_map(|workload| {
        let subject = before.subject(workload).ok()?;
        subject.whole().map(|_| FleetSubject::new(workload, Some(&subject)))
    });
    let removed: Vec<_> = scenario.removed.iter().collect();
    let impact = match problem {
        Some(_) => FleetImpact::new(&before, &before, &[], &[]),
        None => FleetImpact::new(&before, &after, &scenario.scaled, &removed),
    };
    let is_drained = |member: &Cluster| member.taints.iter().any(|it| it.key == CORDON && it.effect == "NoExecute");
    let undrained = removed.iter().filter(|own| own.ready && impact.abandoned.contains(&own.name) && !is_drained(own));
    FleetWhatIf {
        undrained: undrained.map(|member| member.name.clone()).collect(),
        clusters: after.members.iter().map(|cluster| cluster.name.clone()).collect(),
        unused_name: (1..)
            .map(|number| format!("new-{number}"))
            .find(|name| after.member(name).is_none())
            .unwrap_or_default(),
        resources: Resource::ALL.map(|resource| resource.name().to_owned()).into(),
        workloads: scalable.collect(),
        impact,
        problem,
    }
}

struct Scenario<'a> {
    fleet: &'a Fleet<'a>,
    clusters: Vec<Cluster>,
    removed: Vec<Cluster>,
    scaled: Vec<Workload>,
}

impl Scenario<'_> {
    fn apply(&mut self, change: &NodeChange) -> Result<(), String> {
        match change {
            NodeChange::Cordon { node } => self.taint(node, CORDON, "", "NoSchedule")?,
            NodeChange::Drain { node } => self.taint(node, CORDON, "", "NoExecute")?,
            NodeChange::Taint { node, taint } => {
                self.taint(node, &taint.key, &taint.value, &format!("{:?}", taint.effect))?
            }
            NodeChange::Uncordon { node } => {
                self.cluster(node)?.taints.retain(|taint| taint.effect == "PreferNoSchedule")
            }
            NodeChange::Untaint { node, key } => self.cluster(node)?.taints.retain(|taint| taint.key != *key),
            NodeChange::Remove { node } => {
                self.cluster(node)?;
                self.removed.extend(self.clusters.extract_if(.., |cluster| cluster.name == *node));
            }
            NodeChange::Add { node, like } => self.add(node, like)?,
            NodeChange::Capacity { node, resource, amount } => self.resize(node, resource, amount)?,
            NodeChange::Label { node, key, value } => {
                let labels = &mut self.cluster(node)?.labels;
                let others = labels.iter().filter(|(own, _)| own != key);
                *labels = others.chain(value.as_deref().map(|value| (key.as_str(), value))).collect();
            }
            NodeChange::LoseZone { .. }
            | NodeChange::AddEnough { .. }
            | NodeChange::Fill { .. }
            | NodeChange::Requests { .. } => {
                return Err("That can be supposed of nodes, but not of a fleet's clusters.".to_owned());
            }
            NodeChange::Scale { kind, key, replicas } => {
                let mut subjects =
                    self.fleet.workloads().into_iter().filter_map(|workload| self.fleet.subject(workload).ok());
                let subject = subjects
                    .find(|own| {
                        own.workload.kind == *kind && qd_model::Key::named(own.namespace, &own.workload.name) == *key
                    })
                    .ok_or_else(|| format!("There is no federated workload {key} to scale."))?;
                self.scaled
                    .push_mut(subject.workload.clone())
                    .set_replicas(subject.config.count_path(), (*replicas).into());
            }
        }
        Ok(())
    }

    fn cluster(&mut self, name: &str) -> Result<&mut Cluster, String> {
        self.clusters
            .iter_mut()
            .find(|cluster| cluster.name == name)
            .ok_or_else(|| format!("The fleet has no member named {name}."))
    }

    fn taint(&mut self, name: &str, key: &str, value: &str, effect: &str) -> Result<(), String> {
        let taints = &mut self.cluster(name)?.taints;
        taints.retain(|own| own.key != key || own.effect != effect);
        taints.push(Taint {
            key: key.to_owned(),
            value: value.to_owned(),
            effect: effect.to_owned(),
            ..Taint::default()
        });
        Ok(())
    }

    /// Adds a cluster that is ready and empty, with the size, labels and taints of another.
    fn add(&mut self, name: &str, like: &str) -> Result<(), String> {
        if name.is_empty() || self.cluster(name).is_ok() {
            return Err(format!("A new cluster needs a name that no member has, which `{name}` is not."));
        }
        let original = self.fleet.member(like).cloned().map_or_else(|| self.cluster(like).cloned(), Ok)?;
        let new = Cluster { name: name.to_owned(), ready: true, terminating: false, overstated: None, ..original };
        self.clusters.push_mut(new).supplies.iter_mut().for_each(|supply| supply.available = supply.allocatable);
        Ok(())
    }

    /// Sets a cluster's allocatable amount. The amount in use stays the same.
    fn resize(&mut self, name: &str, resource: &str, amount: &str) -> Result<(), String> {
        let known = Resource::ALL.into_iter().find(|own| own.name() == resource);
        let resource = known.ok_or_else(|| format!("The fleet's scheduler does not look at {resource}."))?;
        let amount = resource.amount(amount.trim().parse::<Quantity>().map_err(|error| format!("{error}."))?);
        let supply = &mut self.cluster(name)?.supplies[resource as usize];
        let used = supply.allocatable.unwrap_or(0).saturating_sub(supply.available.unwrap_or(0));
        (supply.allocatable, supply.available) = (Some(amount), Some(amount.saturating_sub(used)));
        Ok(())
    }
}
