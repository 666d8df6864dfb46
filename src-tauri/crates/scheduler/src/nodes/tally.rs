//! Running counts of the pods that matter to the incoming pod, by topology domain.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use qd_model::kubernetes::PodShape;

use super::cluster::Cluster;
use super::domains::Domains;

/// What a tally is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A filter that reads only the node's own pods.
    Room,
    /// A filter that reads pods on other nodes too.
    Topology,
    Score,
}

/// The weighted number of certain pods in each domain.
pub(super) struct Tally {
    pub purpose: Purpose,
    pub domains: Arc<Domains>,
    /// The nodes whose pods count; `None` for all.
    scope: Option<Vec<bool>>,
    counts: Vec<i64>,
    /// How many domains have a count other than zero.
    occupied: usize,
    /// With a scope: how many of its domains have each count.
    levels: BTreeMap<i64, usize>,
}

impl Tally {
    pub fn new(purpose: Purpose, domains: Arc<Domains>) -> Self {
        Self { purpose, counts: vec![0; domains.count], domains, scope: None, occupied: 0, levels: BTreeMap::new() }
    }

    /// For a filter that reads only the node's own pods.
    pub fn per_node(cluster: &Cluster) -> Self {
        Self::new(Purpose::Room, Arc::new(Domains::each_node(cluster.nodes.len())))
    }

    /// Counts only the pods on these nodes.
    pub fn within(self, scope: Vec<bool>) -> Self {
        let mut reached = vec![false; self.domains.count];
        let domains = self.domains.of_node.iter().zip(&scope).filter_map(|(domain, inside)| domain.filter(|_| *inside));
        domains.for_each(|domain| reached[domain] = true);
        let levels = Some((0, reached.into_iter().filter(|it| *it).count())).filter(|(_, domains)| *domains > 0);
        Self { scope: Some(scope), levels: levels.into_iter().collect(), ..self }
    }

    /// The count of the node's domain. `None` if the node is in none.
    pub fn at(&self, node: usize) -> Option<i64> {
        Some(self.counts[self.domains.of_node[node]?])
    }

    pub fn is_empty(&self) -> bool {
        self.occupied == 0
    }

    /// The lowest count in the scope, or zero if that has fewer than `min_domains` domains.
    pub fn fewest(&self, min_domains: i64) -> i64 {
        let has_enough = min_domains <= 1 || self.levels.values().sum::<usize>() as i64 >= min_domains;
        self.levels.first_key_value().filter(|_| has_enough).map_or(0, |(count, _)| *count)
    }

    fn add(&mut self, node: usize, amount: i64) {
        let is_inside = self.scope.as_ref().is_none_or(|scope| scope[node]);
        let Some(domain) = self.domains.of_node[node].filter(|_| is_inside) else { return };
        let old = self.counts[domain];
        let new = old.saturating_add(amount);
        self.counts[domain] = new;
        self.occupied = self.occupied + usize::from(new != 0) - usize::from(old != 0);
        if let Some(domains) = self.levels.get_mut(&old) {
            *domains -= 1;
            if *domains == 0 {
                self.levels.remove(&old);
            }
            *self.levels.entry(new).or_default() += 1;
        }
    }
}

/// Names a tally within [`Tallies`].
#[derive(Clone, Copy)]
pub(super) struct TallyId(usize);

/// The tallies that one pod adds to, and by how much.
type Effects = Vec<(TallyId, i64)>;

/// All the tallies of one incoming pod.
#[derive(Default)]
pub(super) struct Tallies {
    all: Vec<Tally>,
    /// By group.
    effects: Vec<Effects>,
    /// Those of the incoming pod itself.
    own: Effects,
}

impl Tallies {
    pub fn new(cluster: &Cluster) -> Self {
        Self { effects: vec![Vec::new(); cluster.groups.len()], ..Self::default() }
    }

    /// Adds a tally in which each pod counts for what `weigh` says. It is empty until [`Self::count_all`].
    pub fn add(
        &mut self,
        cluster: &Cluster,
        own: &PodShape,
        tally: Tally,
        weigh: impl Fn(&PodShape) -> i64,
    ) -> TallyId {
        let id = TallyId(self.all.len());
        self.all.push(tally);
        let shapes = cluster.groups.iter().map(|group| &*group.pod.shape);
        for (effects, shape) in self.effects.iter_mut().zip(shapes).chain([(&mut self.own, own)]) {
            effects.extend(Some((id, weigh(shape))).filter(|(_, amount)| *amount != 0));
        }
        id
    }

    /// Counts every pod of the cluster.
    pub fn count_all(&mut self, cluster: &Cluster) {
        let counts: Vec<_> = self.effects.iter().map(|effects| !effects.is_empty()).collect();
        if counts.contains(&true) {
            for node in &cluster.nodes {
                node.residents.iter().filter(|it| counts[it.group]).for_each(|it| self.count(it.group, node.index, 1));
            }
        }
    }

    /// Counts pods of a group in, or out where `pods` is negative.
    pub fn count(&mut self, group: usize, node: usize, pods: i64) {
        for (tally, amount) in &self.effects[group] {
            self.all[tally.0].add(node, amount * pods);
        }
    }

    /// How many groups it can count. Those that the cluster has gained since are unknown to it.
    pub fn groups(&self) -> usize {
        self.effects.len()
    }

    /// Learns that `group` is that of the incoming pod.
    pub fn adopt(&mut self, group: usize) {
        if group == self.effects.len() {
            self.effects.push(self.own.clone());
        }
    }

    /// Whether a group's pods count in a tally with this purpose.
    pub fn affects(&self, group: usize, purpose: Purpose) -> bool {
        self.effects[group].iter().any(|(tally, _)| self[*tally].purpose == purpose)
    }

    /// Whether one copy of the incoming pod can bear on where the next one fits, other than by its requests.
    pub fn filters_its_copies(&self) -> bool {
        self.own.iter().any(|(tally, _)| self[*tally].purpose != Purpose::Score)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tally> {
        self.all.iter()
    }
}

impl Index<TallyId> for Tallies {
    type Output = Tally;

    fn index(&self, id: TallyId) -> &Tally {
        &self.all[id.0]
    }
}
