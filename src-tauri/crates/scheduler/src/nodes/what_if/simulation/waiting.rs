//! A pod in the scheduling queue of a simulation.

use std::rc::Rc;
use std::sync::Arc;

use qd_model::kubernetes::Resources;

use crate::nodes::incoming_pod::IncomingPod;
use crate::nodes::resident::NewPod;
use crate::nodes::snapshot::StoredPod;
use crate::nodes::what_if::record::Cause;

/// A pending pod, or the replacement of a displaced one.
pub(super) struct Waiting<'s> {
    pub stored: StoredPod<'s>,
    pub cause: Cause,
    /// Why the old pod went, where its cause does not say it all.
    pub reason: Rc<str>,
    pub pod: Arc<NewPod>,
}

impl<'s> Waiting<'s> {
    pub fn new(stored: StoredPod<'s>, cause: Cause, reason: Rc<str>, incoming: IncomingPod) -> Self {
        let meta = &stored.0.meta;
        let pod = Arc::new(NewPod { incoming, name: meta.name.to_string(), owner: meta.owner.clone() });
        Self { stored, cause, reason, pod }
    }

    /// Whether placing other pods can make a node fit this one.
    pub fn depends_on_others(&self) -> bool {
        let shape = &self.pod.incoming.pod.shape;
        shape.spreads.iter().any(|spread| spread.required)
            || shape.pod_terms.iter().any(|term| term.weight.is_none() && !term.repels)
    }

    /// Equal for pods that the scheduler cannot tell apart.
    pub fn likeness(&self) -> (usize, Resources, Option<Arc<str>>) {
        let pod = &self.pod.incoming.pod;
        (Arc::as_ptr(&pod.shape).addr(), pod.requests.clone(), pod.node.clone())
    }
}
