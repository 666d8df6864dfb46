//! The server's dry run of each step.

use futures::{StreamExt, stream};
use qd_connect::{Capability, Mode, Outcome};
use qd_spec::Finding;
use qd_spec::kubernetes::{CLUSTER_ROLE, CRD, NAMESPACE, PRIORITY_CLASS, ROLE, SERVICE_ACCOUNT};
use qd_spec::plan::Planned;
use qd_spec::step::{Operation, Step};
use serde_json::Value;

use super::send::{assign, send};
use crate::{Console, Error, ErrorCode};

const AT_ONCE: usize = 8;

/// Kinds without which the server refuses the objects that name them.
const PREREQUISITES: &[&str] = &[NAMESPACE, CRD, SERVICE_ACCOUNT, PRIORITY_CLASS, ROLE, CLUSTER_ROLE];

#[derive(Clone, Debug)]
pub(super) enum Checked {
    Passed(Outcome),
    Refused(Error),
    /// Refused for now, as by a disruption budget.
    Held(Error),
    /// It cannot be tried until an earlier step has been applied.
    Deferred,
    /// The connection has no dry run, or is locked.
    Skipped,
}

impl Checked {
    pub fn after(&self) -> Option<&Value> {
        if let Self::Passed(Outcome { after: Some(body), .. }) = self { Some(&body.value) } else { None }
    }
}

/// Whether a refusal may only mean that what an earlier step creates is not there yet.
pub(super) fn lacks_prerequisite(steps: &[Planned], position: usize, cause: &Error) -> bool {
    let provides = |earlier: &Planned| {
        matches!(earlier.step.operation, Operation::Create { .. })
            && earlier.step.connection == steps[position].step.connection
            && PREREQUISITES.contains(&&*earlier.step.kind)
    };
    matches!(cause.code, ErrorCode::NotFound | ErrorCode::Unsupported | ErrorCode::Forbidden)
        && steps[..position].iter().any(provides)
}

/// What a refusal holds against the saved document that the step comes from.
pub(super) fn refusals<'a>(planned: &Planned, cause: &'a Error) -> impl Iterator<Item = Finding> + use<'a> {
    let document = planned.document;
    cause.findings.iter().filter_map(move |finding| Some(Finding { document: document?, ..finding.clone() }))
}

impl Console {
    pub(super) async fn check(&self, steps: &[Planned]) -> Vec<Checked> {
        let alone = |position: usize| async move {
            let step = &steps[position].step;
            if step.assigned.is_empty() { self.dry_run(steps, position, step.clone()).await } else { Checked::Deferred }
        };
        let mut checks: Vec<_> = stream::iter(0..steps.len()).map(alone).buffered(AT_ONCE).collect().await;
        for (position, planned) in steps.iter().enumerate() {
            let mut step = planned.step.clone();
            if !step.assigned.is_empty() && assign(&mut step, |source| checks.get(source)?.after()).is_ok() {
                checks[position] = self.dry_run(steps, position, step).await;
            }
        }
        checks
    }

    async fn dry_run(&self, steps: &[Planned], position: usize, mut step: Step) -> Checked {
        let session = match self.session(&step.connection).await {
            Ok(session) if session.can(Capability::DryRun) && self.ensure_writable(&session.id).is_ok() => session,
            Ok(_) => return Checked::Skipped,
            Err(cause) => return Checked::Refused(cause),
        };
        let namesake_in_the_way = |cause: &Error| {
            steps[position].awaits_removal
                && (cause.code == ErrorCode::Conflict || cause.message.contains("already allocated"))
        };
        match send(&session, &mut step, Mode::DryRun).await {
            Ok(outcome) => Checked::Passed(outcome),
            Err(cause) if cause.code == ErrorCode::TryLater => Checked::Held(cause),
            Err(cause) if namesake_in_the_way(&cause) || lacks_prerequisite(steps, position, &cause) => {
                Checked::Deferred
            }
            Err(cause) => Checked::Refused(cause),
        }
    }
}
