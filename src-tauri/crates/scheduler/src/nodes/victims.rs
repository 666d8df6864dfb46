//! What becomes of the pods that preemption evicts: their controllers replace them, and the replacements are admitted
//! and scheduled like any other pod.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use qd_model::kubernetes::{Admission, DAEMON_SET, DISRUPTION_BUDGET, NODE, POD, PodSummary, Refusal};
use qd_model::{Entry, Link};
use serde::Serialize;
use specta::Type;

use super::cluster::Cluster;
use super::decision::Decision;
use super::incoming_pod::IncomingPod;
use super::placer::{Eviction, Placer};
use super::resident::{Identity, NewPod, Resident};
use super::workload::{controller_selector_of, template_names_node, template_of};
use super::{ranking, to_u32};

/// What becomes of an evicted pod, from most to least serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum VictimFate {
    /// No controller replaces it.
    Lost,
    /// The API server would not create its replacement.
    Refused,
    /// Its replacement finds no node.
    Pending,
    /// The preview stopped before it came to this pod.
    Unknown,
    /// Its replacement runs.
    Moves,
    /// It was going anyway: it is terminating, or the rollout replaces it.
    Stops,
}

/// A pod that would be evicted to make room.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub struct Victim {
    pub namespace: String,
    pub name: String,
    /// `None` for a pod that does not exist yet.
    pub link: Option<Link>,
    pub priority: i32,
    pub node: String,
    /// The victim whose replacement evicts this pod in turn. `None` where the previewed pod does.
    pub evicted_by: Option<String>,
    /// The names of the budgets that its eviction violates.
    pub violates: Vec<String>,
    pub fate: VictimFate,
    /// Where its replacement runs.
    pub to: Option<String>,
    /// Why it has this fate, unless it moves.
    pub reason: String,
}

/// A PodDisruptionBudget that would lose more pods than it allows. The scheduler avoids that only where it can.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct ViolatedBudget {
    pub name: String,
    pub link: Link,
    pub allowed: u32,
    pub evicted: u32,
}

/// All that a preview evicts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Type)]
pub struct Preemption {
    /// In the order of their eviction.
    pub victims: Vec<Victim>,
    /// How many more victims there are than are listed.
    pub unlisted: u32,
    pub budgets: Vec<ViolatedBudget>,
}

/// Replaces the evicted pods, the most important first, and those that their replacements evict in turn. `is_replaced`
/// is false for a pod that its controller was about to stop anyway, and whose quota has been given back.
pub(super) fn follow<'s>(
    cluster: &mut Cluster<'s>,
    admission: &mut dyn Admission,
    evicted: Vec<Eviction<'s>>,
    is_replaced: impl Fn(&Entry) -> bool,
) -> Preemption {
    let mut aftermath = Aftermath {
        cluster,
        admission,
        placer: Placer::default(),
        victims: Vec::new(),
        violated: BTreeSet::new(),
        queue: BTreeMap::new(),
        last: None,
    };
    for eviction in evicted {
        let is_replaced = eviction.resident.entry().is_none_or(&is_replaced);
        aftermath.record(eviction, None, is_replaced);
    }
    while let Some(((.., position), (resident, node))) = aftermath.queue.pop_first() {
        aftermath.replace(position, &resident, node);
    }
    let disruptions = &aftermath.cluster.disruptions;
    let budgets = aftermath.violated.iter().map(|&budget| ViolatedBudget {
        name: disruptions.entry(budget).named_key().to_string(),
        link: Link { kind: DISRUPTION_BUDGET.into(), key: disruptions.entry(budget).key.clone() },
        allowed: to_u32(disruptions.allowed(budget)),
        evicted: to_u32(disruptions.used(budget)),
    });
    Preemption { budgets: budgets.collect(), victims: aftermath.victims, unlisted: 0 }
}

struct Aftermath<'a, 's> {
    cluster: &'a mut Cluster<'s>,
    admission: &'a mut dyn Admission,
    placer: Placer,
    victims: Vec<Victim>,
    violated: BTreeSet<usize>,
    /// The pods to replace and their nodes, by priority, then group, then position in `victims`.
    queue: BTreeMap<(Reverse<i64>, usize, usize), (Resident<'s>, usize)>,
    /// The replacement made last, which serves for the other victims of its group.
    last: Option<Replacement>,
}

struct Replacement {
    group: usize,
    incoming: Result<IncomingPod, Refusal>,
    /// The scheduler's message, once one has stayed pending.
    message: Option<String>,
}

impl<'s> Aftermath<'_, 's> {
    fn record(&mut self, Eviction { resident, node, violated }: Eviction<'s>, by: Option<String>, is_replaced: bool) {
        let (cluster, group) = (&*self.cluster, &self.cluster.groups[resident.group]);
        let (fate, reason) = match resident.owner() {
            _ if group.pod.shape.terminating => (VictimFate::Stops, "It is already terminating."),
            _ if !is_replaced => (VictimFate::Stops, "The rollout replaces it."),
            None if matches!(resident.identity, Identity::Unnamed) => (VictimFate::Unknown, ""),
            None => (VictimFate::Lost, "No controller would replace it."),
            Some(_) => (VictimFate::Unknown, "The preview stopped before it came to this pod."),
        };
        self.victims.push(Victim {
            namespace: group.pod.shape.namespace.to_string(),
            name: resident.name().to_owned(),
            link: resident.entry().map(|entry| Link { kind: POD.into(), key: entry.key.clone() }),
            priority: group.priority.clamp(i32::MIN.into(), i32::MAX.into()) as i32,
            node: cluster.nodes[node].name.to_owned(),
            evicted_by: by,
            violates: violated.iter().map(|it| cluster.disruptions.entry(*it).meta.name.to_string()).collect(),
            fate,
            to: None,
            reason: reason.to_owned(),
        });
        self.violated.extend(violated);
        if is_replaced {
            self.admission.release(&group.pod);
        }
        if fate == VictimFate::Unknown && resident.owner().is_some() {
            self.queue.insert((Reverse(group.priority), resident.group, self.victims.len() - 1), (resident, node));
        }
    }

    fn replace(&mut self, position: usize, resident: &Resident, node: usize) {
        if self.placer.is_exhausted() {
            return;
        }
        let kept = self.last.take().filter(|last| last.group == resident.group);
        let mut replacement = kept.unwrap_or_else(|| Replacement {
            group: resident.group,
            incoming: self.replacement_of(resident),
            message: None,
        });
        let (fate, to, reason) = self.schedule(&mut replacement, resident, node);
        let victim = &mut self.victims[position];
        (victim.fate, victim.to, victim.reason) = (fate, to.map(|to| self.cluster.nodes[to].name.to_owned()), reason);
        // A pod that names its node is not like its replicas on other nodes.
        self.last = Some(replacement).filter(|it| !it.incoming.as_ref().is_ok_and(|it| it.pod.node.is_some()));
    }

    /// The pod that the victim's controller would create. It is a copy of the victim, which has all that webhooks add,
    /// but the template must pass admission as the namespace is today.
    fn replacement_of(&mut self, resident: &Resident) -> Result<IncomingPod, Refusal> {
        let (snapshot, pod) = (self.cluster.snapshot, &self.cluster.groups[resident.group].pod);
        if let Identity::New(pod) = &resident.identity {
            return Ok(pod.incoming.clone());
        }
        let meta = resident.entry().map(|entry| &entry.meta);
        if let Some(template) = meta.and_then(|meta| template_of(snapshot, meta)) {
            self.admission.prepare(&template)?;
        }
        let node = pod.node.clone().filter(|_| meta.is_some_and(|meta| template_names_node(snapshot, meta)));
        Ok(IncomingPod {
            pod: PodSummary { node, ..pod.clone() },
            controller_selector: meta.and_then(|meta| controller_selector_of(snapshot, meta)),
            new_claims: HashMap::new(),
        })
    }

    fn schedule(
        &mut self,
        replacement: &mut Replacement,
        resident: &Resident,
        node: usize,
    ) -> (VictimFate, Option<usize>, String) {
        let admitted = replacement.incoming.clone().and_then(|it| self.admission.charge(&it.pod).map(|()| it));
        let incoming = match admitted {
            Ok(incoming) => incoming,
            Err(Refusal { rule, detail, .. }) => {
                return (VictimFate::Refused, None, format!("Its replacement would be refused by {rule}: {detail}."));
            }
        };
        let owner = resident.owner().cloned().map(Arc::new);
        let belongs_to_node = owner.as_ref().is_some_and(|owner| owner.kind == DAEMON_SET || owner.kind == NODE);
        let pod = Arc::new(NewPod { incoming, name: format!("the replacement of {}", resident.name()), owner });
        let placed = match belongs_to_node {
            true => self.placer.place_on(self.cluster, &pod, node),
            false => self.placer.place(self.cluster, &pod),
        };
        match placed {
            Some(placed) => {
                placed.evicted.into_iter().for_each(|it| self.record(it, Some(resident.name().to_owned()), true));
                (VictimFate::Moves, Some(placed.node), String::new())
            }
            None if belongs_to_node => (VictimFate::Pending, None, "It can run only on its own node.".to_owned()),
            None => {
                let message = || ranking::summary(&Decision::new(self.cluster, &pod.incoming));
                (VictimFate::Pending, None, replacement.message.get_or_insert_with(message).clone())
            }
        }
    }
}
