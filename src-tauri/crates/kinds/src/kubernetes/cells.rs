//! Lists in cells, written as kubectl writes them.

use qd_model::kubernetes::Pod;
use qd_model::{Cell, Pairs};

/// With commas and no spaces.
pub(super) fn list<'a>(items: impl Iterator<Item = &'a str>) -> Cell {
    Cell::text(items.collect::<Vec<_>>().join(","))
}

/// `app=web,tier=front`, in the order of the keys.
pub(super) fn labels(labels: &Pairs) -> Cell {
    let mut pairs: Vec<_> = labels.iter().collect();
    pairs.sort_by_key(|(key, _)| *key);
    Cell::text(pairs.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(","))
}

/// The names of a pod's containers, and their images.
pub(super) fn containers(pod: &Pod) -> [Cell; 2] {
    let containers = || pod.spec.containers.iter();
    [list(containers().map(|it| &*it.name)), list(containers().map(|it| &*it.image))]
}
