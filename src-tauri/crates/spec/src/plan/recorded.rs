//! Planning from a recorded change: its reverse, or the rest of one that stopped midway.

use qd_manifest::Json;
use qd_model::kubernetes::AnyObject;
use qd_model::step::{Body, Operation, Restoration, ReverseAction, Step};
use qd_model::{Key, Note, NoteLevel, catalog, editable, from_value, restorable};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;

use super::planner::Source;
use super::request::{Goal, Origin, Request};
use super::{Change, Choices, Planner};
use crate::AnyKind;

/// How far a step has come.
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
    /// Whether the connection has taken it.
    pub fn is_done(self) -> bool {
        matches!(self, Self::Applied | Self::Accepted)
    }

    /// Whether Undo has to consider it.
    pub fn may_have_happened(self) -> bool {
        self.is_done() || self == Self::Unknown
    }
}

/// A step as history keeps it.
#[derive(Clone, Debug)]
pub struct Recorded {
    pub step: Step,
    /// The kind that the step names.
    pub kind: &'static dyn AnyKind,
    pub state: StepState,
    /// Whether its connection is a running system.
    pub live: bool,
    pub key: Option<Key>,
    /// The object as the connection held it afterwards.
    pub after: Option<Body>,
    /// What the connection noted in order to reverse the step exactly.
    pub receipt: Option<Value>,
    /// See [`Restoration::other_receipts`].
    pub other_receipts: Vec<Value>,
    /// Whether someone else had removed the object just before this step would have.
    pub was_gone: bool,
}

impl Recorded {
    fn request(&self, id: usize, goal: Goal) -> Request {
        let key = self.key.as_ref().or(self.step.operation.key()).cloned();
        let uid = match goal {
            Goal::Ensure(_) | Goal::Apply(_) => String::new(),
            _ => self.uid(),
        };
        let scales = self.step.scales.clone();
        Request { id, uid, scales, ..Request::new(self.step.connection.clone(), self.step.kind.clone(), key, goal) }
    }

    /// The uid of the object that the step was about.
    fn uid(&self) -> String {
        let object = self.step.operation.before().or(self.after.as_ref());
        object.map(|body| catalog::meta(&self.step.kind, &body.value).uid.into()).unwrap_or_default()
    }

    fn title(&self) -> String {
        let object = self.step.operation.body().or(self.step.operation.before());
        let name = object.map(|body| catalog::meta(&self.step.kind, &body.value).name);
        let name = name.as_deref().or(self.step.operation.key().map(|key| &**key)).unwrap_or_default();
        format!("{} {name}", self.step.kind.name()).trim_end().to_owned()
    }

    fn written(&self, body: &Body) -> Body {
        if self.live { editable(&body.value).into() } else { body.clone() }
    }

    /// The request that takes the step back, or why there is none.
    fn reverse(&self, id: usize, earlier: &[Recorded]) -> Result<Request, String> {
        let (kind, title) = (&self.step.kind, self.title());
        let (mut notes, mut orphan) = (Vec::new(), false);
        let goal = match &self.step.operation {
            Operation::Create { .. } if self.live && !catalog::is_deletable(kind) => {
                return Err(format!("{title} cannot be undone, since it cannot be deleted."));
            }
            Operation::Create { .. } if self.key.is_none() && self.state == StepState::Accepted => {
                return Err(format!("{title} was left to a job. Delete it from its own page once that has finished."));
            }
            Operation::Create { body } => {
                // If it adopted the dependents of an object that it replaced, those predate it and must stay.
                orphan = earlier.iter().any(|own| self.adopted_from(own));
                Goal::Delete(Some(self.after.as_ref().unwrap_or(body).clone()))
            }
            Operation::Update { before, body, .. } => {
                // A job's reply may still show the object as it was.
                let after = self.after.as_ref().filter(|_| self.state == StepState::Applied).unwrap_or(body);
                Goal::Merge { base: self.written(after), draft: self.written(before) }
            }
            Operation::Delete { .. } if self.was_gone => {
                return Err(format!("{title} does not come back: someone else deleted it."));
            }
            Operation::Delete { before, .. } if !self.live => Goal::Ensure(before.clone()),
            Operation::Delete { before, orphan, .. } => {
                let deletion = self.kind.deletion();
                if let Some(owner) = deletion.replacer(&from_value::<AnyObject>(&before.value).metadata) {
                    return Err(format!("{title} does not come back: {owner} has made a new one."));
                }
                let lost = if *orphan { "" } else { deletion.loses };
                let text = format!("{title} comes back as a new object. {lost}");
                notes.push(Note::new(
                    if lost.is_empty() { NoteLevel::Info } else { NoteLevel::Warning },
                    text.trim_end(),
                ));
                Goal::Ensure(restorable(kind, &before.value, &before.value).into())
            }
            Operation::Action { name, .. } => match self.receipt.as_ref().map(ReverseAction::deserialize) {
                Some(Ok(ReverseAction { name, arguments })) => Goal::Action { name, arguments },
                _ => return Err(format!("“{name}” on {title} cannot be undone.")),
            },
        };
        let before = self.step.operation.before().filter(|_| self.live);
        let restores = Restoration {
            key: self.step.operation.key().cloned(),
            uid: self.uid(),
            receipt: self.receipt.clone(),
            other_receipts: self.other_receipts.clone(),
            managed_fields: before.map(|body| body.value.list("metadata.managedFields").to_vec()).unwrap_or_default(),
            was_applied: self.step.manifest.is_some(),
        };
        Ok(Request { origin: Origin::Undo, restores: Some(restores), orphan, notes, ..self.request(id, goal) })
    }

    /// Whether this step created again an object whose dependents were left for it. `other` is an earlier step.
    fn adopted_from(&self, other: &Self) -> bool {
        matches!(other.step.operation, Operation::Delete { orphan: true, .. })
            && (&other.step.kind, other.step.operation.key()) == (&self.step.kind, self.key.as_ref())
    }
}

impl Planner {
    /// Plans the reverse of these steps, last first.
    pub fn undoing(steps: &[Recorded], choices: Choices) -> Self {
        let (mut requests, mut change) = (Vec::new(), Change::default());
        for (id, recorded) in steps.iter().enumerate().rev().filter(|(_, own)| own.state.may_have_happened()) {
            match recorded.reverse(id, &steps[..id]) {
                Ok(request) => requests.push(request),
                Err(cause) => {
                    let object = recorded.step.operation.before().or(recorded.step.operation.body());
                    let notes = vec![Note::new(NoteLevel::Warning, cause)];
                    change.untouched.push(recorded.request(id, Goal::Delete(None)).untouched(0, object, notes));
                }
            }
        }
        owners_first(&mut requests);
        Self::of(requests, change, choices)
    }

    /// Plans the steps that are not done.
    pub fn continuing(steps: &[Recorded], choices: Choices) -> Self {
        let mut notes = Vec::new();
        let mut requests = Vec::new();
        for (id, recorded) in steps.iter().enumerate().filter(|(_, recorded)| !recorded.state.is_done()) {
            if recorded.state == StepState::Unknown {
                let text = format!("The answer for {} was lost. Check that it did not go through.", recorded.title());
                notes.push(Note::new(NoteLevel::Warning, text));
            }
            let Step { operation, assigned, manifest, restores, .. } = recorded.step.clone();
            let orphan = matches!(operation, Operation::Delete { orphan: true, .. });
            let goal = match (manifest, operation) {
                (Some(manifest), _) => Goal::Apply(manifest.value.into()),
                (_, Operation::Create { body }) => Goal::Ensure(body),
                (_, Operation::Update { before, body, .. }) => Goal::Merge { base: before, draft: body },
                (_, Operation::Delete { before, .. }) => Goal::Delete((!recorded.live).then_some(before)),
                (_, Operation::Action { name, arguments, .. }) => Goal::Action { name, arguments },
            };
            let assigned = assigned.into_iter().map(|one| (one.from_step, one.from, one.to)).collect();
            let request = recorded.request(id, goal);
            let key = request.key.clone().or_else(|| restores.as_ref()?.key.clone());
            requests.push(Request { key, assigned, restores, orphan, ..request });
        }
        let mut planner = Self::of(requests, Change { notes, ..Change::default() }, choices);
        planner.reserve_ids(steps.len());
        for (id, recorded) in steps.iter().enumerate().filter(|(_, recorded)| recorded.state.is_done()) {
            let value = recorded.after.as_ref().map(|body| body.value.clone()).unwrap_or_default();
            planner.sources.insert(id, Source { step: None, value });
        }
        planner
    }
}

/// Moves an object that comes back behind its owner, where that comes back too, so that it can refer to it.
fn owners_first(requests: &mut [Request]) {
    for _ in 0..requests.len() {
        let owner_of = |position: usize| {
            let Goal::Ensure(body) = &requests[position].goal else { return None };
            let owners = body.value.list("metadata.ownerReferences");
            let is_owner = |later: &Request| {
                let uid = later.restores.as_ref().filter(|_| matches!(later.goal, Goal::Ensure(_))).map(|it| &*it.uid);
                uid.is_some_and(|uid| owners.iter().any(|owner| owner.stated("uid") == Some(uid)))
            };
            let later = if owners.is_empty() { &[] } else { &requests[position + 1..] };
            Some(position..=position + 1 + later.iter().rposition(is_owner)?)
        };
        let Some(range) = (0..requests.len()).find_map(owner_of) else { return };
        requests[range].rotate_left(1);
    }
}
