//! Choosing free node ports.

use std::collections::BTreeSet;

use crate::fate::party::NODE_PORTS;

/// Hands out node ports, each once.
#[derive(Clone, Debug, Default)]
pub struct Ports {
    taken: BTreeSet<u16>,
}

impl Ports {
    /// Every port but these.
    pub(crate) fn besides(taken: impl IntoIterator<Item = u16>) -> Self {
        Self { taken: taken.into_iter().collect() }
    }

    /// Marks ports as in use.
    pub fn reserve(&mut self, ports: impl IntoIterator<Item = u16>) {
        self.taken.extend(ports);
    }

    /// The lowest free port. Kubernetes assigns the first 86 at random only as a last resort, so they stay free longest.
    pub(crate) fn take(&mut self) -> Option<u16> {
        NODE_PORTS.skip(1).find(|port| self.taken.insert(*port))
    }
}
