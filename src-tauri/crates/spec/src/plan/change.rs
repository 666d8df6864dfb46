//! A planned change: its steps, and the objects that it leaves as they are.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use qd_model::step::{Operation, Step};
use qd_model::{KindId, Note, Reference, catalog};
use serde_json::Value;

use crate::plan::question::RECREATE;
use crate::plan::{FieldClash, Offer};

/// A step with what Review has to say about it.
#[derive(Clone, Debug)]
pub struct Planned {
    pub step: Step,
    /// The object that an action is aimed at.
    pub target: Option<Value>,
    /// Which of the change's documents it comes from.
    pub document: Option<u32>,
    pub clashes: Vec<FieldClash>,
    pub notes: Vec<Note>,
    /// The name that the user must type.
    pub confirmation: Option<String>,
    pub offers: Vec<Offer>,
    /// Whether it creates an object whose name is taken.
    pub name_taken: bool,
    /// Whether it is an undo or a prune, which are meant to delete only what we made.
    pub only_ours: bool,
    /// Whether such a step would delete others' objects too.
    pub takes_others: bool,
    /// The uids of what a deleted namespace or definition held at the review.
    pub contents: HashSet<Box<str>>,
    /// The kinds that could not be listed then, as the review said.
    pub unlisted: Vec<KindId>,
    pub(super) subject: String,
    /// The objects whose deletion it depends on. It is not sent while any of them is being deleted.
    pub awaits: Vec<Reference>,
    /// Whether the action before it makes this write, as Helm does. It is checked and shown, but never sent.
    pub is_effect: bool,
}

impl Planned {
    /// See [`Self::is_effect`]. Effects come after every step that is sent.
    pub fn effect(step: Step, notes: Vec<Note>, confirmation: Option<String>) -> Self {
        Self {
            step,
            target: None,
            document: None,
            clashes: Vec::new(),
            notes,
            confirmation,
            offers: Vec::new(),
            name_taken: false,
            only_ours: false,
            takes_others: false,
            contents: HashSet::new(),
            unlisted: Vec::new(),
            subject: String::new(),
            awaits: Vec::new(),
            is_effect: true,
        }
    }

    /// Whether it creates an object in the place of one that is being deleted.
    pub fn awaits_namesake(&self) -> bool {
        let Step { connection, kind, operation, .. } = &self.step;
        matches!(operation, Operation::Create { .. })
            && self.awaits.iter().any(|object| (&object.connection, &object.kind) == (connection, kind))
    }
    /// The id of a question about this step.
    pub fn question(&self, topic: &str) -> String {
        format!("{topic}:{}", self.subject)
    }

    /// For an update that the server refuses because a field cannot change.
    pub fn offer_to_recreate(&self) -> Offer {
        let text = "This field cannot change once it is set. The object can be deleted and created again with your \
                    changes; it is gone in between, and comes back as a new one.";
        Offer::new(self.question(RECREATE), "Delete and recreate", text)
    }
}

/// An object that was asked about, and that no step writes.
#[derive(Clone, Debug, PartialEq)]
pub struct Untouched {
    /// How many steps come before it.
    pub position: usize,
    pub kind: KindId,
    pub namespace: String,
    pub name: String,
    pub document: Option<u32>,
    pub notes: Vec<Note>,
}

/// The steps of a change in order, and all that Review says about them.
#[derive(Debug, Default)]
pub struct Change {
    pub steps: Vec<Planned>,
    pub untouched: Vec<Untouched>,
    /// Notes on the change as a whole.
    pub notes: Vec<Note>,
    pub offers: Vec<Offer>,
}

impl Change {
    /// Moves a step behind a later one. No other step may take a field from it.
    pub fn postpone(&mut self, position: usize, behind: usize) {
        self.steps[position..=behind].rotate_left(1);
        self.move_up(position + 1..=behind);
    }

    /// Moves these steps to the front, in this order. They may take no field from the others.
    pub(super) fn bring_forward(&mut self, first: &[usize]) {
        if first.is_empty() {
            return;
        }
        let rank = |old: usize| first.iter().position(|own| *own == old).unwrap_or(first.len() + old);
        let mut steps: Vec<_> = self.steps.drain(..).enumerate().collect();
        steps.sort_by_key(|(old, _)| rank(*old));
        let order: Vec<usize>;
        (order, self.steps) = steps.into_iter().unzip();
        for assignment in self.steps.iter_mut().flat_map(|planned| &mut planned.step.assigned) {
            assignment.from_step = order.iter().take_while(|old| **old != assignment.from_step).count();
        }
        for object in &mut self.untouched {
            object.position = order.iter().filter(|old| **old < object.position || first.contains(old)).count();
        }
    }

    /// Keeps what refers to these positions in step, once a step before them has left.
    fn move_up(&mut self, moved: RangeInclusive<usize>) {
        let sources = self.steps.iter_mut().flat_map(|planned| &mut planned.step.assigned);
        sources
            .map(|assignment| &mut assignment.from_step)
            .chain(self.untouched.iter_mut().map(|object| &mut object.position))
            .filter(|own| moved.contains(&**own))
            .for_each(|own| *own -= 1);
    }

    /// Takes a step out, and lists its object as untouched. No other step may take a field from it.
    pub fn skip(&mut self, position: usize, note: Note) {
        let Planned { step, document, .. } = self.steps.remove(position);
        self.move_up(position + 1..=usize::MAX);
        let object = step.operation.before().or(step.operation.body());
        let meta = object.map(|body| catalog::meta(&step.kind, &body.value)).unwrap_or_default();
        let (namespace, name) = (meta.namespace.to_string(), meta.name.into());
        self.untouched.push(Untouched { position, kind: step.kind, namespace, name, document, notes: vec![note] });
    }
}
