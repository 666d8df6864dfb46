//! The review of an action on a Helm release. Each write that Helm would make becomes an effect: a step that is run
//! dry and previewed like any other, and never sent.

use futures::{StreamExt, stream};
use qd_connect::Rehearsal;
use qd_kinds::helm::effects;
use qd_kinds::registry;
use qd_manifest::{FieldPath, Json};
use qd_model::helm::{Mask, RELEASE, ROLL_BACK, Request, UNINSTALL, status};
use qd_model::step::{Body, Operation, Step};
use qd_model::wording::{abridged, counted};
use qd_model::{Cell, Key, Note, NoteLevel, Object, editable, from_value};
use qd_spec::plan::{Change, Choices, Offer, Planned, answer};
use qd_spec::schema::{Schema, is_builtin};

use super::check::DryRun;
use super::schemas::SchemaCache;
use crate::connection::{Connections, Session};
use crate::{Error, ErrorCode, Result};

/// Review's questions.
const KEEP_HISTORY: &str = "keep-history";
const FORCE_CONFLICTS: &str = "force-conflicts";
const DESPITE_REFUSALS: &str = "despite-refusals";

const CONCURRENT_READS: usize = 8;

/// What the rest of a review needs to know of a rehearsal. The default stands for a change without one.
#[derive(Default)]
pub(super) struct Rehearsed {
    /// For the differences of the effects.
    pub mask: Mask,
    /// That of the action among the steps.
    position: usize,
    failure: Option<Error>,
    applies_on_server: bool,
    /// The positions of the effects on objects that are the same in both manifests.
    unedited: Vec<usize>,
}

/// Rehearses the change's action on a release, if it has one, and adds its effects.
pub(super) async fn rehearse(
    connections: &Connections,
    change: &mut Change,
    choices: &Choices,
    schemas: &SchemaCache,
) -> Result<Rehearsed> {
    let Some(position) = change.steps.iter().position(|planned| planned.step.kind == RELEASE) else {
        return Ok(Rehearsed::default());
    };
    let (mut rehearsed, step) = (Rehearsed { position, ..Rehearsed::default() }, change.steps[position].step.clone());
    let session = connections.session(&step.connection).await?;
    let (Operation::Action { name, key: Some(key), arguments }, Some(releases), Ok(())) =
        (&step.operation, session.connection.releases(), connections.ensure_writable(&session.id))
    else {
        return Ok(rehearsed);
    };
    let request = Request { keeps_history: answer(choices, KEEP_HISTORY).is_some(), ..from_value(arguments) };
    let mut rehearsal = match releases.rehearse(key, name, request).await {
        Ok(rehearsal) => rehearsal,
        Err(cause) => return Ok(Rehearsed { failure: Some(cause), ..rehearsed }),
    };
    rehearsal.request.forces_conflicts = rehearsal.applies_on_server && answer(choices, FORCE_CONFLICTS).is_some();
    rehearsed.applies_on_server = rehearsal.applies_on_server;
    rehearsed.mask = Mask::new(Some(&rehearsal.installed.values), rehearsal.wanted.as_ref().map(|it| &it.values));

    let action = &mut change.steps[position];
    explain(name, &rehearsal, action);
    let arguments = rehearsal.request.arguments();
    action.step.operation = Operation::Action { name: name.clone(), key: Some(key.clone()), arguments };
    let effects = effects_of(&session, &rehearsal, schemas, &mut action.notes).await;
    for (effect, is_unedited) in effects {
        rehearsed.unedited.extend(is_unedited.then_some(change.steps.len()));
        change.steps.push(effect);
    }
    Ok(rehearsed)
}

/// What Review says of the action itself.
fn explain(name: &str, Rehearsal { latest, wanted, volatile, request, .. }: &Rehearsal, action: &mut Planned) {
    let mut note = |level, text: String| action.notes.push(Note::new(level, text));
    if let Some(seen) = request.from.filter(|seen| *seen != latest.number) {
        let now = latest.number;
        note(NoteLevel::Warning, format!("The release has gone from revision {seen} to {now}. This overrides that."));
    }
    if let Some(wanted) = wanted {
        let (old, new) = (latest.chart.info(), wanted.chart.info());
        if old.name != new.name {
            note(NoteLevel::Warning, format!("The release has the chart {}, and this is {}.", old.name, new.name));
        }
        if name == ROLL_BACK && ![status::DEPLOYED, status::SUPERSEDED, status::UNINSTALLED].contains(&wanted.status())
        {
            note(NoteLevel::Warning, format!("Revision {} is {}: it never ran whole.", wanted.number, wanted.status()));
        }
        note(NoteLevel::Info, format!("Helm makes revision {} with the chart {}.", latest.number + 1, new.label()));
    }
    if !volatile.is_empty() {
        let names = abridged(volatile, 4);
        let text =
            format!("The chart renders {names} differently each time, so Helm will not apply just what is shown.");
        note(NoteLevel::Warning, text);
    }
    if name == UNINSTALL && request.keeps_history {
        note(NoteLevel::Info, "The revisions stay, so the release can be rolled back. Its name stays taken.".into());
    } else if name == UNINSTALL {
        note(NoteLevel::Danger, "The release's revisions and values are deleted, so this cannot be undone.".into());
        action.confirmation = Some(latest.name.clone());
        if latest.status() != status::UNINSTALLED {
            let text = "Helm can keep the revisions, so that the release can be rolled back.";
            action.offers.push(Offer::new(KEEP_HISTORY, "Keep its history", text));
        }
    }

    let occasion = match name {
        UNINSTALL if latest.status() == status::UNINSTALLED => return,
        UNINSTALL => "-delete",
        ROLL_BACK => "-rollback",
        _ => "-upgrade",
    };
    let hooks = wanted.as_ref().unwrap_or(latest).hooks.iter().filter_map(|hook| {
        let events: Vec<_> = hook.events.iter().filter(|event| event.ends_with(occasion)).collect();
        (!events.is_empty()).then(|| [Cell::text(format!("{} {}", hook.kind, hook.name)), Cell::joined(events)])
    });
    let hooks: Vec<_> = hooks.collect();
    if !hooks.is_empty() {
        let text = format!("Helm also runs {}. What a hook does is not previewed.", counted(hooks.len(), "hook"));
        action.notes.push(Note::new(NoteLevel::Unchecked, text).with_rows(hooks));
    }
}

/// Helm's writes in its own order, each with whether the object is the same in both manifests.
async fn effects_of(
    session: &Session,
    Rehearsal { installed, wanted, applies_on_server, .. }: &Rehearsal,
    schemas: &SchemaCache,
    notes: &mut Vec<Note>,
) -> Vec<(Planned, bool)> {
    if wanted.is_none() && installed.status() == status::UNINSTALLED {
        return Vec::new();
    }
    let kinds = session.status().kinds;
    let (old, new) = (installed.objects(&kinds), wanted.as_ref().map(|it| it.objects(&kinds)).unwrap_or_default());
    let dropped = old.objects.iter().rev().filter(|object| new.counterpart(object).is_none());
    let objects: Vec<&Object> = new.objects.iter().chain(dropped).collect();
    let mut reads = Vec::new();
    for Object { kind, key, value } in &objects {
        reads.push(session.connection.get_in_version(kind, key, value.stated("apiVersion")));
    }
    let live: Vec<_> = stream::iter(reads).buffered(CONCURRENT_READS).collect().await;

    let marked = |object: &Object| effects::marked(&object.value, &installed.name, &installed.namespace);
    let (mut found, mut kept, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for (object, live) in objects.into_iter().zip(live) {
        let (Object { kind, key, .. }, was) = (object, old.counterpart(object));
        let is_wanted = new.counterpart(object).is_some();
        let operation = match live {
            Ok(live) if is_wanted => {
                let schema = schemas.of(session, kind, &live.value).await;
                // Without server-side apply, Helm patches a custom object from the two manifests alone.
                let resets = *applies_on_server || is_builtin(kind);
                let (base, schema) = (was.map_or_else(|| serde_json::json!({}), marked), schema.as_deref());
                let body = effects::updated(&base, &marked(object), &live.value, schema.map(Schema::new), resets);
                if body == live.value {
                    continue;
                }
                Operation::Update { key: key.clone(), before: live, body: body.into() }
            }
            Ok(live) if is_kept(object, &live, wanted.is_some()) => {
                kept.push([object_cell(object)]);
                continue;
            }
            Ok(live) => Operation::delete(key.clone(), live),
            Err(cause) if cause.code != ErrorCode::NotFound => {
                unread.push([object_cell(object), Cell::text(cause.message)]);
                continue;
            }
            Err(_) if is_wanted => Operation::Create { body: marked(object).into() },
            Err(_) => continue,
        };
        let is_unedited = is_wanted && operation.before().is_some() && was == Some(object);
        let (step, definition) = (Step::new(session.id.clone(), kind.clone(), operation), registry::kind(kind));
        let snapshot = session.snapshot(definition.plan_reads()).await;
        found.push((effects::planned(definition, step, &snapshot, &new.objects), is_unedited));
    }

    if !kept.is_empty() {
        let text = format!("Helm leaves {} in place, by `helm.sh/resource-policy`.", counted(kept.len(), "object"));
        notes.push(Note::new(NoteLevel::Info, text).with_rows(kept));
    }
    if !unread.is_empty() {
        let text = format!("What Helm does to {} is not known.", counted(unread.len(), "object"));
        notes.push(Note::new(NoteLevel::Unchecked, text).with_rows(unread));
    }
    if let count @ 1.. = old.unreadable.max(new.unreadable) {
        let text =
            format!("{} of the chart cannot be read here, and so cannot be previewed.", counted(count, "document"));
        notes.push(Note::new(NoteLevel::Unchecked, text));
    }
    found
}

/// An upgrade or a rollback asks the live object. An uninstall asks the manifest, and spares an object with any policy.
fn is_kept(object: &Object, live: &Body, is_upgrade: bool) -> bool {
    match is_upgrade {
        true => effects::resource_policy(&live.value) == Some("keep"),
        false => effects::resource_policy(&object.value).is_some(),
    }
}

fn object_cell(Object { kind, key, value }: &Object) -> Cell {
    Cell::link(format!("{} {}", kind.name(), value.text("metadata.name")), kind.clone(), Key::clone(key))
}

impl Rehearsed {
    /// Takes in the dry runs: drops the effects that change nothing, and says where Helm would overwrite or fail.
    pub fn settle(&mut self, change: &mut Change, checks: &mut Vec<DryRun>, choices: &Choices) {
        if let Some(cause) = self.failure.take() {
            checks[self.position] = DryRun::Refused(cause);
        }
        let (mut has_conflict, mut has_refusal) = (false, false);
        let is_forced = !self.applies_on_server || answer(choices, FORCE_CONFLICTS).is_some();
        for position in (0..change.steps.len()).rev() {
            let planned = &mut change.steps[position];
            if !planned.is_effect {
                continue;
            }
            let sides = planned.step.operation.before().map(|body| &body.value).zip(checks[position].after());
            let is_idle = match &checks[position] {
                // Helm sends nothing, or nothing new, for an object that is as it was.
                DryRun::Refused(_) => self.unedited.contains(&position),
                _ => sides.is_some_and(|(before, after)| editable(before) == editable(after)),
            };
            if is_idle {
                change.steps.remove(position);
                checks.remove(position);
                continue;
            }
            for (manager, paths) in sides.map(|(before, after)| effects::overwritten(before, after)).unwrap_or_default()
            {
                let fields = FieldPath::listed(&paths);
                has_conflict |= !is_forced;
                planned.notes.push(match is_forced {
                    true => Note::new(NoteLevel::Warning, format!("Helm overwrites {fields}, which {manager} set.")),
                    false => Note::new(NoteLevel::Refusal, format!("Helm would fail, since {manager} owns {fields}.")),
                });
            }
            let is_overruled = answer(choices, DESPITE_REFUSALS).is_some();
            if let DryRun::Refused(cause) = &mut checks[position] {
                cause.message = self.mask.apply(&cause.message);
                has_refusal |= !is_overruled;
                if is_overruled {
                    planned.notes.push(Note::new(NoteLevel::Danger, format!("Helm may fail midway. {cause}")));
                    checks[position] = DryRun::Skipped;
                }
            }
        }
        if has_conflict {
            let text = "Helm can take these fields from their managers.";
            change.offers.push(Offer::new(FORCE_CONFLICTS, "Force the conflicts", text));
        }
        if has_refusal {
            let text = "A hook may clear the way first, and Helm lets unknown fields pass.";
            change.offers.push(Offer::new(DESPITE_REFUSALS, "Run Helm anyway", text));
        }
    }
}
