//! Sending one step, for a dry run or for real.

use qd_connect::{Capability, Mode, Outcome};
use qd_spec::plan::{editable, merge, redacted, rewritten};
use qd_spec::schema::Schema;
use qd_spec::step::{Operation, Step};
use qd_spec::{Edit, Json};
use serde_json::Value;

use super::schemas::SchemaCache;
use crate::{Error, ErrorCode, Result, Session};

/// A busy controller can write an object's status several times in a row.
const ATTEMPTS: usize = 8;

impl Session {
    pub(crate) fn can(&self, capability: Capability) -> bool {
        self.connection.capabilities().contains(&capability)
    }
}

/// An update is moved onto the current object where that changed only in other fields, so `step` ends as sent.
/// Saved files are the exception: one that changed on disk is reviewed again.
pub(super) async fn send(session: &Session, step: &mut Step, mode: Mode) -> Result<Outcome> {
    let movable = matches!(step.operation, Operation::Update { .. }) && session.can(Capability::Live);
    let sent = async {
        if movable && !session.can(Capability::Versions) {
            move_onto_current(session, step).await?;
        }
        for _ in 1..ATTEMPTS {
            match session.connection.execute(step, mode).await {
                Err(cause) if cause.code == ErrorCode::Conflict && movable && session.can(Capability::Versions) => {
                    move_onto_current(session, step).await?;
                }
                other => return other,
            }
        }
        session.connection.execute(step, mode).await
    };
    let sent = sent.await;
    let clean = |text: &mut String| {
        for body in step.operation.body().into_iter().chain(step.operation.before()) {
            *text = redacted(text, &step.kind, &body.value);
        }
    };
    match sent {
        Ok(mut outcome) => {
            outcome.warnings.iter_mut().for_each(clean);
            Ok(outcome)
        }
        Err(mut cause) => {
            clean(&mut cause.message);
            cause.findings.iter_mut().for_each(|finding| clean(&mut finding.message));
            Err(cause.on(&step.connection))
        }
    }
}

async fn move_onto_current(session: &Session, step: &mut Step) -> Result<()> {
    let Operation::Update { key, before, body } = &mut step.operation else { return Ok(()) };
    let current = session.connection.get(&step.kind, key).await?;
    let conflict = |what: &str| Error::new(ErrorCode::Conflict, format!("{what} since the review. Review it again."));
    if current.value.at("metadata.uid") != before.value.at("metadata.uid") {
        return Err(conflict("Another object has taken this one's name"));
    }
    // Most often only the status has changed, and that merges without a schema.
    let schema = match editable(&current.value) == editable(&before.value) {
        true => None,
        false => SchemaCache::default().of(session, &step.kind, &current.value).await,
    };
    let mut clashes = Vec::new();
    let merged = merge(&before.value, &body.value, &current.value, schema.as_deref().map(Schema::new), &mut |clash| {
        clashes.push(clash.path.to_string());
        true
    });
    if !clashes.is_empty() {
        return Err(conflict(&format!("Someone else has changed {}", clashes.join(", "))));
    }
    (*body, *before) = (rewritten(body, merged), current);
    Ok(())
}

/// Fills in the fields that come from earlier steps; `result` gives the object that a step left behind.
pub(super) fn assign<'a>(step: &mut Step, result: impl Fn(usize) -> Option<&'a Value>) -> Result<()> {
    let Some(body) = step.operation.body_mut() else { return Ok(()) };
    for assignment in &step.assigned {
        let (from, to) = (&assignment.from, &assignment.to);
        let assigned = result(assignment.from_step).and_then(|source| from.get(source)).ok_or_else(|| {
            Error::failed(format!("Step {} gave no {from}, which this one needs for {to}.", assignment.from_step + 1))
        })?;
        let mut value = body.value.clone();
        Edit::set(to.clone(), assigned.clone())
            .apply_to(&mut value)
            .map_err(|cause| Error::failed(cause.to_string()))?;
        *body = rewritten(body, value);
    }
    Ok(())
}
