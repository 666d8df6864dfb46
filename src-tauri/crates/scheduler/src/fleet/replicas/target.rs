//! A selected cluster, with the bounds on its replica count.

use std::num::Wrapping;

use qd_model::kubeadmiral::Cluster;

use crate::fleet::int::{Int, ZERO};
use crate::fleet::unit::Unit;

/// An absent cap.
pub(super) const UNLIMITED: Int = Wrapping(i64::MAX);

/// A selected cluster, with all that bounds its count.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub cluster: &'a Cluster,
    pub weight: Int,
    pub min: Int,
    pub max: Int,
    /// From custom migration.
    pub limit: Int,
    /// From auto migration.
    pub estimate: Int,
    /// Its replicas now.
    pub have: Int,
}

impl<'a> Target<'a> {
    pub(super) fn new(unit: &Unit, cluster: &'a Cluster) -> Self {
        let (own, have) = (unit.preferences_for(&cluster.name), Wrapping(unit.have(&cluster.name)));
        let cap = |cap: Option<&i64>| cap.map_or(UNLIMITED, |cap| Wrapping(*cap));
        let frozen = cluster.taints.iter().any(|taint| taint.effect == "NoSchedule" && !unit.tolerates(taint));
        Self {
            cluster,
            weight: Wrapping(own.weight.unwrap_or(0)),
            min: Wrapping(own.min_replicas.unwrap_or(0)),
            max: cap(own.max_replicas.as_ref()).min(if frozen { have } else { UNLIMITED }),
            limit: cap(unit.migration.limits.get(&cluster.name)),
            estimate: cap(unit.auto_migration.estimated.get(&cluster.name)),
            have,
        }
    }

    /// How many of its current replicas the migration limits let it keep.
    pub fn base(&self) -> Int {
        self.have.min(self.limit).min(self.estimate)
    }

    /// How many more than its base it may have.
    pub(super) fn headroom(&self) -> Int {
        if self.max == UNLIMITED { UNLIMITED } else { self.max - self.base() }
    }

    pub(super) fn bounded_only_by(self, max: Int) -> Self {
        Self { min: ZERO, max, limit: UNLIMITED, estimate: UNLIMITED, ..self }
    }
}

/// The targets that `adapt` picks for a second round, with their new bounds, and their positions among all.
pub(super) fn subset<'a>(
    targets: &[Target<'a>],
    ideal: &[Int],
    adapt: impl Fn(Target<'a>, Int) -> Option<Target<'a>>,
) -> (Vec<usize>, Vec<Target<'a>>) {
    targets
        .iter()
        .zip(ideal)
        .enumerate()
        .filter_map(|(index, (target, ideal))| Some((index, adapt(*target, *ideal)?)))
        .unzip()
}
