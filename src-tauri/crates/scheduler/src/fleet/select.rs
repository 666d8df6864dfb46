//! The select plugins.

use std::cmp::Reverse;

use qd_model::kubeadmiral::Select;

use super::SchedulingError;
use super::candidate::Candidate;
use super::unit::Unit;
use super::variation::Variation;

/// Reorders or cuts the clusters, each of which comes with its total.
pub(super) fn apply(
    plugin: Select,
    unit: &Unit,
    variation: Variation,
    ranked: &mut Vec<(Candidate, i64)>,
) -> Result<(), SchedulingError> {
    match plugin {
        Select::PrioritySort => {
            if ranks_by_priority(unit) && !variation.ignore_priorities {
                for (candidate, total) in ranked.iter_mut() {
                    *total = unit.preferences_for(&candidate.cluster.name).priority.unwrap_or(0);
                }
            }
            ranked.sort_by_key(|(candidate, total)| (Reverse(*total), candidate.position));
        }
        Select::MaxCluster => {
            let most = unit.max_clusters.map_or(Ok(usize::MAX), usize::try_from);
            let most = most.map_err(|_| SchedulingError::plugin("maxClusters cannot be negative."))?;
            ranked.sort_by_key(|(_, total)| Reverse(*total));
            ranked.truncate(most);
        }
    }
    Ok(())
}

pub(super) fn ranks_by_priority(unit: &Unit) -> bool {
    unit.states(|own| own.priority) || unit.packs()
}
