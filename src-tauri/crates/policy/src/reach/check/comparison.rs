//! The ends of all connections before and after a change, and which of them it touches.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use qd_model::kubernetes::{Direction, NETWORK_POLICY, POD};
use qd_model::{Entry, Key};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Edit;
use crate::Transition;
use crate::reach::endpoint::Endpoint;
use crate::reach::network::{Network, Policy};
use crate::reach::other_ends;
use crate::reach::workloads::{self, LabelKeys};

/// The work grows with the workloads that a change touches times all the others.
pub(super) const MOST_SUBJECTS: usize = 1000;

pub(super) struct Comparison<'a> {
    /// Before and after.
    pub networks: [&'a Network<'a>; 2],
    /// What exists both before and after, at the same positions in each list.
    pub before: Vec<Endpoint<'a>>,
    pub after: Vec<Endpoint<'a>>,
    /// The pods and workloads that the change creates.
    pub arrivals: Vec<Endpoint<'a>>,
    /// The positions of the DNS servers.
    pub dns: Vec<usize>,
    /// For ingress and for egress: the endpoints that the change touches, each with the first change that does.
    pub subjects: [BTreeMap<usize, usize>; 2],
    /// Those of the namespaces that the change touches, before and after.
    pub policies: Vec<Policy<'a>>,
    /// The policies that the change writes or deletes.
    pub written: FxHashSet<Key>,
    pub live: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(
        transition: &'a Transition,
        networks: [&'a Network<'a>; 2],
        edits: &[&'a (usize, Edit)],
        keys: &LabelKeys,
    ) -> Self {
        let changes = || transition.changes.iter().map(|it| ((&*it.namespace, &*it.kind, &*it.name), it));
        let pods = changes().map(|(name, _)| name).filter(|name| name.1 == POD).collect();
        let last: FxHashMap<_, _> = changes().collect();
        let mut before = workloads::endpoints(&transition.before, keys, &pods);
        before.retain(|it| it.object().and_then(|name| last.get(&name)).is_none_or(|change| change.after.is_some()));

        let homes: BTreeSet<&str> = (edits.iter().map(|(position, _)| &transition.changes[*position]))
            .map(|change| if change.namespace.is_empty() { &*change.name } else { &*change.namespace })
            .collect();
        let policies: Vec<_> = networks
            .iter()
            .flat_map(|network| homes.iter().flat_map(|home| network.policies_in(home)))
            .copied()
            .collect();

        let (known, other_dns) = (before.len(), other_ends::other_dns(&before));
        before.extend(other_dns);
        let dns = (0..before.len()).filter(|it| *it >= known || other_ends::is_dns(&before[*it])).collect();
        let may_have_subjects = before.len();
        if !transition.live || workloads::gap(&transition.before, "").is_some() {
            let stand_ins = other_ends::stand_ins(networks[1], &policies, &Vec::from_iter(&before));
            before.extend(stand_ins.into_iter().chain([other_ends::stranger()]));
        }
        before.extend(other_ends::outside(&policies));

        let (mut after, mut subjects) = (before.clone(), [BTreeMap::new(), BTreeMap::new()]);
        let mut by_namespace: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        (0..may_have_subjects).for_each(|it| by_namespace.entry(before[it].namespace).or_default().push(it));
        for (change, edit) in edits {
            let object = &transition.changes[*change];
            let home = if let Edit::Namespace(name) = edit { name } else { &object.namespace };
            for &position in by_namespace.get(&**home).into_iter().flatten() {
                let endpoint = &before[position];
                let is_touched = match edit {
                    Edit::Policy { before, after } => Direction::BOTH.map(|direction| {
                        let mut versions = before.iter().chain(after).filter_map(|entry| Policy::of(entry));
                        versions.any(|it| it.selects(endpoint) && it.spec.rules(direction).is_some())
                    }),
                    Edit::Pods { before, after: edited }
                        if endpoint.object() == Some((home, &object.kind, &object.name)) =>
                    {
                        relabel(&mut after[position], before, edited);
                        [true; 2]
                    }
                    Edit::Namespace(_) => [true; 2],
                    _ => [false; 2],
                };
                for (own, _) in subjects.iter_mut().zip(is_touched).filter(|(_, is_touched)| *is_touched) {
                    own.entry(position).or_insert(*change);
                }
            }
        }

        let created = transition.changes.iter().filter(|change| change.before.is_none());
        let created = created.filter_map(|it| transition.after.look_up(&it.kind, &it.namespace, &it.name).ok()?);
        let written = transition.changes.iter().filter(|change| change.kind == NETWORK_POLICY);
        Self {
            arrivals: created.flat_map(|entry| workloads::templates(entry, keys)).collect(),
            written: written.map(|change| Key::named(&change.namespace, &change.name)).collect(),
            live: transition.live,
            networks,
            before,
            after,
            dns,
            subjects,
            policies,
        }
    }

    pub fn subjects(&self, direction: Direction) -> &BTreeMap<usize, usize> {
        &self.subjects[usize::from(direction == Direction::Egress)]
    }

    /// The endpoints at these positions, before and after.
    pub fn pick(&self, positions: &[usize]) -> [Vec<&Endpoint<'a>>; 2] {
        [&self.before, &self.after].map(|all| positions.iter().map(|position| &all[*position]).collect())
    }
}

/// Applies the difference between two templates to pods, which keep the labels that others gave them.
fn relabel<'a>(pods: &mut Endpoint<'a>, before: &'a Entry, after: &'a Entry) {
    let (Some(old), Some(new)) = (Endpoint::of(before), Endpoint::of(after)) else { return };
    let is_edited = |key: &str| old.labels.get(key) != new.labels.get(key);
    let kept = pods.labels.iter().filter(|(key, _)| !is_edited(key));
    pods.labels = Cow::Owned(kept.chain(new.labels.iter().filter(|(key, _)| is_edited(key))).collect());
    if old.network != new.network {
        pods.network = new.network;
    }
}
