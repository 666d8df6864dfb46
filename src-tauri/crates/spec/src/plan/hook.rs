//! How a kind takes part in the planning of a write to one of its objects.

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::step::Step;
use qd_model::{ConnectionId, Incomplete, Key, KindId, Note, NoteLevel, Object, Reference, Snapshot};
use serde_json::{Value, json};

use super::{Intent, Offer};

/// The write that is being planned. A create has no `before`, a delete no `after`, and an action has `action`.
/// A kind is given its models, and its API the documents.
pub struct Write<'a, M = Value> {
    /// The step, which has the documents as they are sent.
    pub step: &'a Step,
    pub connection: &'a ConnectionId,
    pub kind: &'a KindId,
    pub key: Option<&'a Key>,
    pub before: Option<&'a M>,
    /// Equal to `before` where an object is saved unchanged, so that a kind can restore what should go with it.
    pub after: Option<&'a M>,
    /// Its name and arguments.
    pub action: Option<(&'a str, &'a Value)>,
    /// The kinds in `Kind::PLAN_READS`, as they are before the change.
    pub snapshot: &'a Snapshot,
    /// The objects that the user saves on this connection in the same change, and those planned so far.
    pub alongside: &'a [Object],
    /// Whether the connection is a running system, as opposed to saved files.
    pub live: bool,
}

impl<'a, M> Write<'a, M> {
    /// The same write, read through other models.
    pub fn with_models<'b, N>(&self, before: Option<&'b N>, after: Option<&'b N>) -> Write<'b, N>
    where
        'a: 'b,
    {
        let Self { step, connection, kind, key, action, snapshot, alongside, live, .. } = *self;
        Write { step, connection, kind, key, before, after, action, snapshot, alongside, live }
    }

    /// The document that is sent, of which `after` is the model.
    pub fn document(&self) -> Option<&'a Value> {
        self.step.operation.body().map(|body| &body.value)
    }
    /// Whether the object is being deleted.
    pub fn is_delete(&self) -> bool {
        self.after.is_none() && self.action.is_none()
    }
}

/// The planned write itself, or one that its kind added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    This,
    Added(usize),
}

/// A write that a kind adds.
#[derive(Clone, Debug, PartialEq)]
pub struct Addition {
    pub intent: Intent,
    /// Whether it goes before the planned write.
    pub first: bool,
    /// Fields to fill: from which write, from which of its fields, and into which of this one's.
    pub assigned: Vec<(Handle, FieldPath, FieldPath)>,
}

/// What a kind adds to a change. Added writes are planned in their turn, through their own kinds' hooks.
/// One that changes nothing is dropped, and so is a second write to the same object.
#[derive(Clone, Debug)]
pub struct Plan {
    connection: ConnectionId,
    pub additions: Vec<Addition>,
    pub notes: Vec<Note>,
    /// Each has a bare topic for its question, which the planner makes the step's own.
    pub offers: Vec<Offer>,
    /// The name that the user must type before applying.
    pub confirmation: Option<String>,
}

impl Plan {
    /// An empty plan for a write to this connection.
    pub fn new(connection: &ConnectionId) -> Self {
        Self {
            connection: connection.clone(),
            additions: Vec::new(),
            notes: Vec::new(),
            offers: Vec::new(),
            confirmation: None,
        }
    }

    /// Adds a write after this one and after those added so far.
    pub fn then(&mut self, intent: Intent) -> Handle {
        self.additions.push(Addition { intent, first: false, assigned: Vec::new() });
        Handle::Added(self.additions.len() - 1)
    }

    /// Creates an object, or lays it over the one of its name.
    pub fn put(&mut self, object: Object) -> Handle {
        self.then(Intent::put(&self.connection, object))
    }

    /// Puts an object that the planned one controls, so that Kubernetes deletes the two together.
    /// Saved files have no uids, so there it is put without an owner.
    pub fn put_owned<M>(&mut self, write: &Write<M>, mut object: Object) -> Handle {
        let (Some(owner), true, Some(metadata)) =
            (write.document(), write.live, object.value.get_mut("metadata").and_then(Value::as_object_mut))
        else {
            return self.put(object);
        };
        let reference = json!({
            "apiVersion": owner.text("apiVersion"),
            "kind": owner.text("kind"),
            "name": owner.text("metadata.name"),
            "controller": true,
        });
        metadata.insert("ownerReferences".to_owned(), json!([reference]));
        let owned = self.put(object);
        let uid = FieldPath::of("metadata.ownerReferences").index(0).key("uid");
        self.assign(Handle::This, FieldPath::of("metadata.uid"), owned, uid);
        owned
    }

    /// Edits another object of the connection.
    pub fn edit(&mut self, kind: impl Into<KindId>, key: Key, edits: Vec<Edit>) -> Handle {
        self.then(Intent::Edit { reference: self.reference(kind.into(), key), edits })
    }

    /// Does nothing where the object is already gone.
    pub fn delete(&mut self, kind: impl Into<KindId>, key: Key) -> Handle {
        self.then(Intent::Delete { reference: self.reference(kind.into(), key) })
    }

    /// Moves an added write before this one, as for a namespace or a Secret that it needs.
    pub fn first(&mut self, added: Handle) {
        if let Some(addition) = self.addition(added) {
            addition.first = true;
        }
    }

    /// Fills the field `to` of an added write from the result of an earlier one: "assigned on apply".
    pub fn assign(&mut self, source: Handle, from: FieldPath, added: Handle, to: FieldPath) {
        if let Some(addition) = self.addition(added) {
            addition.assigned.push((source, from, to));
        }
    }

    /// Adds a line to Review, and returns it so that rows can be attached.
    pub fn note(&mut self, level: NoteLevel, text: impl Into<String>) -> &mut Note {
        self.notes.push_mut(Note::new(level, text))
    }

    /// Says that a question stays open for want of a list, as [`Note::unchecked`] does.
    pub fn unchecked(&mut self, what: &str, cause: &Incomplete) {
        self.notes.push(Note::unchecked(what, cause));
    }

    /// The items that have arrived. If more may be missing, the plan says that `what` is not known.
    pub fn seen<T>(&mut self, what: &str, items: qd_model::Seen<T>) -> T {
        items.reporting(|gap| self.unchecked(what, &gap))
    }

    /// Makes the user type this name before applying.
    pub fn confirm_by_typing(&mut self, name: &str) {
        self.confirmation = Some(name.to_owned());
    }

    fn addition(&mut self, handle: Handle) -> Option<&mut Addition> {
        match handle {
            Handle::This => None,
            Handle::Added(position) => self.additions.get_mut(position),
        }
    }

    fn reference(&self, kind: KindId, key: Key) -> Reference {
        Reference { connection: self.connection.clone(), kind, key }
    }
}
