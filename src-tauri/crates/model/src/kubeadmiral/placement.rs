//! Where a workload runs.

use std::collections::BTreeMap;

/// Cluster to replica count. `None` sends the object with its own count.
pub type Placement = BTreeMap<String, Option<i64>>;

/// `east 3, west 2`, or just the names where replicas are not divided.
pub fn show_placement(placement: &Placement) -> String {
    let part = |(name, count): (&String, &Option<i64>)| count.map_or(name.clone(), |count| format!("{name} {count}"));
    placement.iter().map(part).collect::<Vec<_>>().join(", ")
}
