//! Sending one step, for a dry run or for real.

use qd_connect::{Capability, Mode, Outcome};
use qd_kinds::registry;
use qd_manifest::{Edit, FieldPath, Json};
use qd_model::step::{Operation, Step};
use qd_model::{editable, edited_fields, redacted};
use qd_spec::plan::{merge, rewritten};
use qd_spec::schema::Schema;
use serde_json::Value;

use super::schemas::SchemaCache;
use crate::connection::Session;
use crate::{Error, ErrorCode, Result};

/// A busy controller can write an object's status several times in a row.
const ATTEMPTS: usize = 8;

/// Sends a step. If the object has changed, an update or a delete is rebased onto it, provided that it then does no
/// more than was reviewed, and `step` is left as it was sent. A file that changed on disk must be reviewed again.
pub(super) async fn send(session: &Session, step: &mut Step, mode: Mode) -> Result<Outcome> {
    let can_rebase = step.operation.before().is_some() && session.can(Capability::Live);
    let sent = async {
        if can_rebase && !session.can(Capability::Versions) {
            rebase(session, step).await?;
        }
        for _ in 1..ATTEMPTS {
            match session.connection.execute(step, mode).await {
                Err(cause) if cause.code == ErrorCode::Conflict && can_rebase && session.can(Capability::Versions) => {
                    rebase(session, step).await?;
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

pub(super) fn changed_since_review(what: &str) -> Error {
    Error::new(ErrorCode::Conflict, format!("{what} since the review. Review it again."))
}

async fn rebase(session: &Session, step: &mut Step) -> Result<()> {
    let Some((key, reviewed)) = step.operation.key().zip(step.operation.before()) else { return Ok(()) };
    let current = session.connection.get_in_version(&step.kind, key, reviewed.value.stated("apiVersion")).await?;
    if current.value.at("metadata.uid") != reviewed.value.at("metadata.uid") {
        return Err(changed_since_review("Another object has taken this one's name"));
    }
    // Most often only the status has changed.
    let is_edited = editable(&current.value) != editable(&reviewed.value);
    let mut rebased = step.clone();
    match &mut rebased.operation {
        Operation::Update { before, body, .. } => {
            let schema =
                if is_edited { SchemaCache::default().of(session, &step.kind, &current.value).await } else { None };
            // A server-side apply's body comes from a dry run, so strip the fields that the server set.
            let [base, mine] = [&before.value, &body.value]
                .map(|side| if step.manifest.is_some() { editable(side) } else { side.clone() });
            let mut clashes = Vec::new();
            let merged = merge(&base, &mine, &current.value, schema.as_deref().map(Schema::new), &mut |clash| {
                clashes.push(clash.path.to_string());
                true
            });
            if !clashes.is_empty() {
                return Err(changed_since_review(&format!("Someone else has changed {}", clashes.join(", "))));
            }
            (*body, *before) = (rewritten(body, merged), current);
        }
        Operation::Delete { before, .. } => {
            // An undo takes back only our own work, and Review asks before it takes anyone else's.
            let edited = edited_fields(&step.kind, &before.value, &current.value);
            if step.restores.is_some() && session.can(Capability::Versions) && !edited.is_empty() {
                return Err(changed_since_review(&format!("Someone else has changed {}", FieldPath::listed(&edited))));
            }
            *before = current;
        }
        Operation::Create { .. } | Operation::Action { .. } => {}
    }
    let kind = registry::kind(&step.kind);
    if kind.erases_data(&rebased.operation) && (!kind.erases_data(&step.operation) || is_edited) {
        return Err(changed_since_review("This would erase stored data, and someone else has changed the object"));
    }
    if rebased.manifest.is_some() && is_edited && !applies_as_expected(session, &rebased).await? {
        return Err(changed_since_review("The file would now overwrite what someone else has changed"));
    }
    *step = rebased;
    Ok(())
}

/// Whether a dry run of the manifest gives exactly the step's body.
async fn applies_as_expected(session: &Session, step: &Step) -> Result<bool> {
    let answer = session.connection.execute(step, Mode::DryRun).await?.after;
    Ok(answer.map(|body| editable(&body.value)) == step.operation.body().map(|body| editable(&body.value)))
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
        step.manifest.iter_mut().for_each(|manifest| manifest.value = body.value.clone());
    }
    Ok(())
}
