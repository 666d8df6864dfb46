//! The server's dry run of each step.

use futures::StreamExt;
use qd_connect::{Capability, Missing, Mode, Outcome, Reason};
use qd_manifest::Json;
use qd_model::kubernetes::{AnyObject, CRD, Crd, NAMESPACE, ObjectMeta, SERVICE_ACCOUNT};
use qd_model::step::Step;
use qd_model::{Finding, Key, KindId, from_value};
use qd_spec::plan::Planned;
use qd_spec::schema::{self, Schema};
use serde_json::Value;

use super::checking::{Checking, overlapped};
use super::operation::removes;
use super::progress::Stage;
use super::send::{assign, send};
use crate::connection::Connections;
use crate::{Error, ErrorCode};

#[derive(Clone, Debug)]
pub(super) enum DryRun {
    Passed(Outcome),
    Refused(Error),
    /// Refused for now, as by a disruption budget.
    Held(Error),
    /// It cannot be tried until an earlier step has been applied.
    Deferred,
    /// The object that it removes has gone since it was planned.
    Gone,
    /// The connection has no dry run, or is locked.
    Skipped,
}

impl DryRun {
    pub fn after(&self) -> Option<&Value> {
        if let Self::Passed(Outcome { after: Some(body), .. }) = self { Some(&body.value) } else { None }
    }
}

/// Whether a step was refused for lack of something that an earlier step creates.
pub(super) fn lacks_prerequisite(steps: &[Planned], position: usize, cause: &Error) -> bool {
    let Some(missing) = cause.missing.as_deref() else { return false };
    let provides = |Planned { step, .. }: &Planned| {
        let Some(written) = step.operation.body().map(|body| &body.value) else { return false };
        let meta = || from_value::<AnyObject>(written).metadata;
        let definition_of = |kind: &KindId| {
            let crd = (step.kind == CRD).then(|| from_value::<Crd>(written));
            crd.filter(|crd| crd.kind_info().is_some_and(|info| info.id == *kind))
        };
        match missing {
            Missing::Kind(kind) => definition_of(kind).is_some(),
            Missing::Field(kind, keys) => {
                let api_version =
                    steps[position].step.operation.body().and_then(|body| body.value.stated("apiVersion"));
                let declares = |schema: Value| {
                    keys.iter()
                        .try_fold(Schema::new(&schema), |own, key| own.item().unwrap_or(own).field(key))
                        .is_some()
                };
                definition_of(kind).and_then(|crd| schema::from_crd(&crd, api_version)).is_some_and(declares)
            }
            Missing::Object(..) if step.operation.before().is_some() => false,
            // A controller gives each new namespace this account.
            Missing::Object(kind, key) if step.kind == NAMESPACE && *kind == SERVICE_ACCOUNT => {
                *key == Key::named(&meta().name, "default")
            }
            Missing::Object(kind, key) => {
                let meta = meta();
                step.kind == *kind && *key == Key::named(&meta.namespace, &meta.name)
            }
        }
    };
    steps[..position].iter().filter(|earlier| earlier.step.connection == steps[position].step.connection).any(provides)
}

/// A refusal's findings, assigned to the document that the step comes from.
pub(super) fn refusals<'a>(planned: &Planned, cause: &'a Error) -> impl Iterator<Item = Finding> + use<'a> {
    let document = planned.document;
    cause.findings.iter().filter_map(move |finding| Some(Finding { document: document?, ..finding.clone() }))
}

pub(super) async fn check(connections: &Connections, steps: &[Planned], checking: &Checking) -> Vec<DryRun> {
    let alone = |position: usize| async move {
        let step = &steps[position].step;
        if !step.assigned.is_empty() {
            return DryRun::Deferred;
        }
        match checking.take_passed(step) {
            Some(outcome) => DryRun::Passed(outcome),
            None => dry_run(connections, steps, position, step.clone()).await,
        }
    };
    let (mut checks, mut answers) = (Vec::new(), overlapped((0..steps.len()).map(alone).collect()));
    checking.progress.report(Stage::DryRuns { done: 0, total: steps.len() });
    while let Some(checked) = answers.next().await {
        checks.push(checked);
        checking.progress.report(Stage::DryRuns { done: checks.len(), total: steps.len() });
    }
    for (position, planned) in steps.iter().enumerate() {
        let mut step = planned.step.clone();
        if !step.assigned.is_empty() && assign(&mut step, |source| checks.get(source)?.after()).is_ok() {
            checks[position] = dry_run(connections, steps, position, step).await;
        }
    }
    checks
}

async fn dry_run(connections: &Connections, steps: &[Planned], position: usize, mut step: Step) -> DryRun {
    let session = match connections.session(&step.connection).await {
        Ok(session) if session.can(Capability::DryRun) && connections.ensure_writable(&session.id).is_ok() => session,
        Ok(_) => return DryRun::Skipped,
        Err(cause) => return DryRun::Refused(cause),
    };
    let name_still_taken = |cause: &Error| {
        steps[position].awaits_namesake()
            && (cause.code == ErrorCode::Conflict || cause.reason == Some(Reason::AlreadyAllocated))
    };
    match send(&session, &mut step, Mode::DryRun).await {
        Ok(outcome) => DryRun::Passed(outcome),
        Err(cause) if cause.code == ErrorCode::TryLater => DryRun::Held(cause),
        Err(cause) if cause.code == ErrorCode::NotFound && removes(&step.operation) => DryRun::Gone,
        Err(cause) if name_still_taken(&cause) || lacks_prerequisite(steps, position, &cause) => DryRun::Deferred,
        Err(cause) if cause.code == ErrorCode::Forbidden && awaits_its_home(steps, position) => DryRun::Deferred,
        Err(cause) => DryRun::Refused(cause),
    }
}

/// Whether an earlier step creates this one's namespace or definition again. Until the old one has gone, the server
/// takes nothing new into it.
fn awaits_its_home(steps: &[Planned], position: usize) -> bool {
    let step = &steps[position].step;
    let Some(body) = step.operation.body() else { return false };
    let is_home = |earlier: &Step| match (&*earlier.kind, earlier.operation.body()) {
        (NAMESPACE, Some(home)) => ObjectMeta::of(&home.value).name == ObjectMeta::of(&body.value).namespace,
        (CRD, Some(home)) => from_value::<Crd>(&home.value).kind_info().is_some_and(|info| info.id == step.kind),
        _ => false,
    };
    steps[..position]
        .iter()
        .any(|own| own.awaits_namesake() && own.step.connection == step.connection && is_home(&own.step))
}
