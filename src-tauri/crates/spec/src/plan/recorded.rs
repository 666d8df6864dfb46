//! Planning from a recorded change: its reverse, or the rest of one that stopped midway.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::planner::Source;
use super::request::{Origin, Request, Want};
use super::{Choices, Note, NoteLevel, Planner, editable, portable};
use crate::kubernetes::consequences;
use crate::step::{Body, Operation, Step};
use crate::{Key, registry};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum StepState {
    /// Not sent.
    Pending,
    /// Sent, with no answer yet.
    Sending,
    /// Refused for now, and to be sent again.
    Waiting,
    Applied,
    /// Taken on by a job of the connection's.
    Accepted,
    Failed,
    /// Sent, but the answer was lost.
    Unknown,
}

impl StepState {
    pub fn is_done(self) -> bool {
        matches!(self, Self::Applied | Self::Accepted)
    }

    pub fn may_have_happened(self) -> bool {
        self.is_done() || self == Self::Unknown
    }
}

/// A step as history keeps it.
#[derive(Clone, Debug, PartialEq)]
pub struct Recorded {
    pub step: Step,
    pub state: StepState,
    /// Whether its connection is a running system.
    pub live: bool,
    pub key: Option<Key>,
    /// The object as the connection held it afterwards.
    pub after: Option<Body>,
}

impl Recorded {
    fn request(&self, id: usize, want: Want) -> Request {
        let key = self.key.as_ref().or(self.step.operation.key()).cloned();
        Request { id, ..Request::new(self.step.connection.clone(), self.step.kind.clone(), key, want) }
    }

    fn title(&self) -> String {
        let object = self.step.operation.body().or(self.step.operation.before());
        let name = object.map(|body| (registry::definition(&self.step.kind).meta)(&body.value).name);
        let name = name.as_deref().or(self.step.operation.key().map(|key| &**key)).unwrap_or_default();
        format!("{} {name}", self.step.kind.name()).trim_end().to_owned()
    }

    fn written(&self, body: &Body) -> Body {
        if self.live { editable(&body.value).into() } else { body.clone() }
    }

    fn reverse(&self, notes: &mut Vec<Note>) -> Option<Want> {
        let (kind, title) = (&self.step.kind, self.title());
        let mut warn = |text: String| notes.push(Note::new(NoteLevel::Warning, text));
        match &self.step.operation {
            Operation::Create { .. } if self.key.is_none() && self.state == StepState::Accepted => {
                warn(format!("{title} was left to a job. Delete it from its own page once that has finished."));
                None
            }
            Operation::Create { body } => Some(Want::Delete(Some(self.after.as_ref().unwrap_or(body).value.clone()))),
            Operation::Update { before, body, .. } => {
                // A job's reply may still show the object as it was.
                let after = self.after.as_ref().filter(|_| self.state == StepState::Applied).unwrap_or(body);
                Some(Want::Merge { base: self.written(after), draft: self.written(before) })
            }
            Operation::Delete { before, .. } if !self.live => Some(Want::Ensure(before.clone())),
            Operation::Delete { before, .. } => {
                if let Some(owner) = consequences::replacing_controller(kind, &before.value) {
                    warn(format!(
                        "{title} does not come back: {} {} has made a new one.",
                        owner.kind.name(),
                        owner.name
                    ));
                    return None;
                }
                warn(
                    format!("{title} comes back as a new object. {}", consequences::lost_with(kind))
                        .trim_end()
                        .to_owned(),
                );
                Some(Want::Ensure(portable(kind, &before.value).into()))
            }
            Operation::Action { name, .. } => {
                warn(format!("“{name}” on {title} cannot be taken back."));
                None
            }
        }
    }
}

impl Planner {
    pub fn undoing(steps: &[Recorded], choices: Choices) -> Self {
        let mut notes = Vec::new();
        let happened = steps.iter().enumerate().rev().filter(|(_, recorded)| recorded.state.may_have_happened());
        let requests = happened.filter_map(|(id, recorded)| {
            Some(Request { origin: Origin::Undo, ..recorded.request(id, recorded.reverse(&mut notes)?) })
        });
        Self::of(requests.collect(), notes, choices)
    }

    pub fn continuing(steps: &[Recorded], choices: Choices) -> Self {
        let mut notes = Vec::new();
        let mut requests = Vec::new();
        for (id, recorded) in steps.iter().enumerate().filter(|(_, recorded)| !recorded.state.is_done()) {
            if recorded.state == StepState::Unknown {
                let text = format!("The answer for {} was lost. Check that it did not go through.", recorded.title());
                notes.push(Note::new(NoteLevel::Warning, text));
            }
            let want = match recorded.step.operation.clone() {
                Operation::Create { body } => Want::Ensure(body),
                Operation::Update { before, body, .. } => Want::Merge { base: before, draft: body },
                Operation::Delete { before, .. } => Want::Delete(Some(before.value)),
                Operation::Action { name, arguments, .. } => Want::Action { name, arguments },
            };
            let assigned = recorded.step.assigned.iter().map(|one| (one.from_step, one.from.clone(), one.to.clone()));
            requests.push(Request { assigned: assigned.collect(), ..recorded.request(id, want) });
        }
        let mut planner = Self::of(requests, notes, choices);
        planner.reserve_ids(steps.len());
        for (id, recorded) in steps.iter().enumerate().filter(|(_, recorded)| recorded.state.is_done()) {
            let value = recorded.after.as_ref().map(|body| body.value.clone()).unwrap_or_default();
            planner.sources.insert(id, Source { step: None, value });
        }
        planner
    }
}
