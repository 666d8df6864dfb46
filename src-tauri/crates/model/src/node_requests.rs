//! What the pods on each node request in all, as sums that follow the pods' changes.

use rustc_hash::FxHashMap;

use crate::Entry;
use crate::kubernetes::Pod;

/// The pods that take up room, by the name of their node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeRequests(FxHashMap<Box<str>, Sums>);

/// Pods, millicores and bytes. They are too wide to overflow, so a pod can be taken out again exactly.
type Sums = [i128; 3];

impl NodeRequests {
    /// The number of a node's pods, and the millicores and the bytes that they request.
    pub fn on(&self, node: &str) -> [i64; 3] {
        self.0.get(node).copied().unwrap_or_default().map(|sum| sum.try_into().unwrap_or(i64::MAX))
    }

    /// The node on which a pod takes up room, with its millicores and bytes. Finished pods hold nothing.
    pub fn share_of(pod: &Entry) -> Option<(&str, i64, i64)> {
        let pod = pod.summary::<Pod>().filter(|pod| !pod.finished)?;
        Some((pod.node.as_deref()?, pod.requests.cpu, pod.requests.memory))
    }

    /// Counts a pod in, or out where `times` is -1.
    pub(crate) fn count(&mut self, pod: &Entry, times: i128) {
        let Some((node, cpu, memory)) = Self::share_of(pod) else { return };
        let own = [1, cpu, memory].map(|amount| i128::from(amount) * times);
        let Some(sums) = self.0.get_mut(node) else {
            self.0.insert(node.into(), own);
            return;
        };
        sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
        if sums[0] == 0 {
            self.0.remove(node);
        }
    }
}

impl<'a> FromIterator<&'a Entry> for NodeRequests {
    fn from_iter<I: IntoIterator<Item = &'a Entry>>(pods: I) -> Self {
        let mut requests = Self::default();
        pods.into_iter().for_each(|pod| requests.count(pod, 1));
        requests
    }
}
