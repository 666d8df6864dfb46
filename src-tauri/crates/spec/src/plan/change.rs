//! A planned change: its steps, and the objects that it leaves as they are.

use std::collections::HashSet;

use qd_model::step::Step;
use qd_model::{KindId, Note, catalog};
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
    pub(super) subject: String,
    /// Whether it must wait until an object of the same name has been deleted.
    pub awaits_removal: bool,
}

impl Planned {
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
    /// Takes a step out, and lists its object as untouched. No other step may take a field from it.
    pub fn skip(&mut self, position: usize, note: Note) {
        let Planned { step, document, .. } = self.steps.remove(position);
        let later = self
            .steps
            .iter_mut()
            .flat_map(|planned| &mut planned.step.assigned)
            .map(|assignment| &mut assignment.from_step);
        later
            .chain(self.untouched.iter_mut().map(|object| &mut object.position))
            .filter(|own| **own > position)
            .for_each(|own| *own -= 1);
        let object = step.operation.before().or(step.operation.body());
        let meta = object.map(|body| catalog::meta(&step.kind, &body.value)).unwrap_or_default();
        let (namespace, name) = (meta.namespace.into(), meta.name.into());
        self.untouched.push(Untouched { position, kind: step.kind, namespace, name, document, notes: vec![note] });
    }
}
