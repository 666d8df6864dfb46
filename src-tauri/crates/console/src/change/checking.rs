//! What the stages of one review share, so that a distant server is asked nothing twice.

use std::collections::HashMap;

use futures::stream::{self, Stream, StreamExt};
use parking_lot::Mutex;
use qd_connect::Outcome;
use qd_model::step::{Operation, Step};
use qd_model::{ConnectionId, Key, KindId};

use super::progress::Progress;
use super::schemas::SchemaCache;

/// How many requests a stage has under way at a time.
const AT_ONCE: usize = 32;

type Target = (ConnectionId, KindId, Key);

pub(super) struct Checking {
    pub schemas: SchemaCache,
    pub progress: Progress,
    /// The server-side applies that passed a dry run, unforced, while the change was planned.
    passed: Mutex<HashMap<Target, (Step, Outcome)>>,
}

impl Checking {
    pub fn new(progress: Progress) -> Self {
        Self { schemas: SchemaCache::default(), progress, passed: Mutex::default() }
    }

    pub fn note_passed(&self, step: Step, outcome: Outcome) {
        // A warning may quote a secret, which only the step's own dry run knows to hide.
        if let Some(target) = target(&step).filter(|_| outcome.warnings.is_empty()) {
            self.passed.lock().insert(target, (step, outcome));
        }
    }

    /// The dry run of this very manifest over this very object, if there has been one.
    pub fn take_passed(&self, step: &Step) -> Option<Outcome> {
        let (tried, outcome) = self.passed.lock().remove(&target(step)?)?;
        let is_same = tried.manifest?.value == step.manifest.as_ref()?.value
            && tried.operation.before()?.value == step.operation.before()?.value;
        is_same.then_some(outcome)
    }
}

fn target(step: &Step) -> Option<Target> {
    let Operation::Update { key, .. } = &step.operation else { return None };
    Some((step.connection.clone(), step.kind.clone(), key.clone()))
}

/// Runs several at a time, and gives the results in order.
pub(super) fn overlapped<F: Future>(work: Vec<F>) -> impl Stream<Item = F::Output> + Unpin {
    stream::iter(work).buffered(AT_ONCE)
}
