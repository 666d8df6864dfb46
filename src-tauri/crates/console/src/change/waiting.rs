//! A deleted object stays until its finalizers have run. The steps that depend on its deletion wait for that.

use qd_model::kubernetes::{AnyObject, ObjectMeta};
use qd_model::step::{Operation, Step};
use qd_model::wording::listed;
use qd_model::{KindId, Note, NoteLevel, Reference, from_value};
use qd_spec::plan::{Change, Choices, Offer, Planned, answer};
use serde_json::Value;

use super::proposal::Subject;
use crate::connection::Connections;
use crate::history::Journal;
use crate::{ErrorCode, Result};

/// The topic of the question whether a step goes ahead of a deletion that does not end.
const NO_WAIT: &str = "no-wait";

/// Makes each step await the custom objects whose finalizers may need what it deletes, and says what every step awaits.
pub(super) async fn plan_waits(
    connections: &Connections,
    journal: &Journal,
    subject: &Subject,
    change: &mut Change,
    choices: &Choices,
) -> Result<()> {
    let mut finalizing: Vec<_> = sent_before(journal, subject).await?.iter().filter_map(finalized).collect();
    let mut deleted = Vec::new();
    for planned in &mut change.steps {
        if planned.is_effect || !connections.session(&planned.step.connection).await?.site().is_cluster() {
            continue;
        }
        // Steps go in order, so the first that depends on a deletion holds up the rest.
        for (object, _) in finalizing.extract_if(.., |(object, document)| may_need(object, document, &planned.step)) {
            if !planned.awaits.contains(&object) {
                planned.awaits.push(object);
            }
        }
        explain(connections, planned, &deleted, choices).await;
        finalizing.extend(finalized(&planned.step));
        deleted.extend(deletion(&planned.step));
    }
    Ok(())
}

/// Why a step cannot be sent yet, if it cannot.
pub(super) async fn obstacle(connections: &Connections, planned: &Planned) -> Option<String> {
    for object in &planned.awaits {
        let title = title(connections, object, planned);
        match still_there(connections, object).await {
            Ok(None) => {}
            Ok(Some(finalizers)) if finalizers.is_empty() => return Some(format!("{title} is still being deleted.")),
            Ok(Some(finalizers)) => {
                return Some(format!("{title} is still being deleted, and waits for {}.", listed(finalizers)));
            }
            Err(cause) => return Some(format!("Whether {title} has gone is not known. {}", cause.message)),
        }
    }
    None
}

/// The object that a step deletes.
pub(super) fn deletion(step: &Step) -> Option<Reference> {
    let Operation::Delete { key, .. } = &step.operation else { return None };
    Some(Reference { connection: step.connection.clone(), kind: step.kind.clone(), key: key.clone() })
}

/// The finalizers of an object that is being deleted; `None` if it has gone, or is there to stay.
async fn still_there(connections: &Connections, object: &Reference) -> Result<Option<Vec<String>>> {
    let session = connections.session(&object.connection).await?;
    // Other connections do not say what they are deleting. They refuse a name that is taken, and are asked again.
    if !session.site().is_cluster() {
        return Ok(None);
    }
    match session.connection.get(&object.kind, &object.key).await {
        Ok(body) => Ok(Some(ObjectMeta::of(&body.value)).filter(ObjectMeta::is_deleting).map(|meta| meta.finalizers)),
        Err(cause) if matches!(cause.code, ErrorCode::NotFound | ErrorCode::Unsupported) => Ok(None),
        Err(cause) => Err(cause),
    }
}

/// The steps that went through in the earlier parts of a change that is continued.
async fn sent_before(journal: &Journal, subject: &Subject) -> Result<Vec<Step>> {
    let Subject::Continue(change) = subject else { return Ok(Vec::new()) };
    let mut steps = Vec::new();
    for part in journal.parts_of(change).await? {
        // Without a keychain, an earlier part may not have been kept.
        let recorded = journal.recorded(&part).await.unwrap_or_default();
        steps.extend(recorded.into_iter().filter(|own| own.live && own.state.is_done()).map(|own| own.step));
    }
    Ok(steps)
}

/// The custom object that a step deletes, with its document, if an operator has yet to finalize it. Kubernetes' own
/// finalizers work the other way round: a claim waits for its pods, which a later step may be the one to delete.
fn finalized(step: &Step) -> Option<(Reference, Value)> {
    let (object, document) = (deletion(step)?, &step.operation.before()?.value);
    (!is_built_in(&step.kind) && !ObjectMeta::of(document).finalizers.is_empty()).then(|| (object, document.clone()))
}

/// An operator is made of built-in objects: its workload, roles, namespace and definitions. It may also read any object
/// that the deleted one names.
fn may_need(object: &Reference, document: &Value, step: &Step) -> bool {
    let Operation::Delete { before, .. } = &step.operation else { return false };
    let is_named = || mentions(&document["spec"], &from_value::<AnyObject>(&before.value).metadata.name);
    step.connection == object.connection && step.kind != object.kind && (is_built_in(&step.kind) || is_named())
}

fn is_built_in(kind: &KindId) -> bool {
    !kind.group().contains('.') || kind.group().ends_with(".k8s.io")
}

fn mentions(value: &Value, name: &str) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(|field| mentions(field, name)),
        Value::Array(items) => items.iter().any(|item| mentions(item, name)),
        other => other == name,
    }
}

async fn explain(connections: &Connections, planned: &mut Planned, deleted: &[Reference], choices: &Choices) {
    let (mut awaited, mut has_begun) = (Vec::new(), false);
    // The planner has spoken of a namesake already.
    for object in &planned.awaits[usize::from(planned.awaits_namesake())..] {
        let is_going = matches!(still_there(connections, object).await, Ok(Some(_)));
        has_begun |= is_going;
        if is_going || deleted.contains(object) {
            awaited.push(title(connections, object, planned));
        }
    }
    if awaited.is_empty() {
        return;
    }
    let (awaited, question) = (listed(awaited), planned.question(NO_WAIT));
    let may_go_ahead = has_begun && planned.step.operation.before().is_some();
    if may_go_ahead && answer(choices, &question).is_some() {
        planned.awaits.clear();
        let text = format!("This does not wait for {awaited}, whose deletion may then never end.");
        planned.notes.push(Note::new(NoteLevel::Warning, text));
        return;
    }
    planned
        .notes
        .push(Note::new(NoteLevel::Info, format!("This step waits until the deletion of {awaited} has ended.")));
    if may_go_ahead {
        let text = format!("It waits for the deletion of {awaited}. If that is stuck for good, it can go ahead.");
        planned.offers.push(Offer::new(question, "Do not wait", text));
    }
}

/// `Namespace shop`, and the connection where that is not the step's own.
fn title(connections: &Connections, object: &Reference, planned: &Planned) -> String {
    let elsewhere = connections.profile(&object.connection).ok().filter(|own| own.id != planned.step.connection);
    let place = elsewhere.map(|profile| format!(" on {}", profile.name)).unwrap_or_default();
    format!("{} {}{place}", object.kind.name(), object.key)
}
