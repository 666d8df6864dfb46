//! What goes with the objects that a change deletes.

use std::collections::{BTreeSet, HashMap, HashSet};

use qd_manifest::Json;
use qd_model::kubernetes::{CLAIM, ObjectMeta, POD, VOLUME};
use qd_model::step::{Operation, Step};
use qd_model::{ConnectionId, Key, KindId, Note, NoteLevel, Object, Snapshot};
use qd_spec::Cascade;
use qd_spec::plan::{CONFLICT, ORPHAN, Offer, Planned, ReviewChoice};
use serde_json::Value;

use super::listing::listing;
pub use super::listing::{Item, remains};
use super::volume::erased_volumes;
use crate::registry;

/// Kinds without a file of their own, whose objects are made by controllers that do not own them.
const MADE_BY_CONTROLLERS: [&str; 2] = ["Endpoints", "Lease.coordination.k8s.io"];

/// Whether someone put the object there, as opposed to a controller that would make it again.
fn is_standalone(item: &Item) -> bool {
    item.owners.is_empty()
        && registry::kind(&item.kind).in_every_namespace() != Some(&item.name)
        && !MADE_BY_CONTROLLERS.contains(&&*item.kind)
}

/// What goes with the object that a step deletes, besides what it owns.
fn cascade(step: &Step) -> Cascade {
    match &step.operation {
        Operation::Delete { before, .. } => registry::kind(&step.kind).cascade(&before.value),
        _ => Cascade::Nothing,
    }
}

/// The objects in the [`scope`] of a change's deletes.
#[derive(Debug, Default)]
pub struct Inventory {
    pub items: Vec<Item>,
    /// The kinds that could not be listed.
    pub unread: Vec<KindId>,
}

impl Inventory {
    /// What a namespace holds, or a definition defines. These cannot be orphaned.
    fn contents(&self, step: &Step) -> Vec<&Item> {
        match cascade(step) {
            Cascade::NamespaceContents => {
                let namespace = scope(step).unwrap_or_default();
                self.items.iter().filter(|item| *item.namespace == *namespace).collect()
            }
            Cascade::DefinedObjects(Some(kind)) => self.items.iter().filter(|item| item.kind == kind).collect(),
            _ => Vec::new(),
        }
    }

    /// The first object that a step would take with it, and that was not there at its review.
    pub fn first_unreviewed(&self, planned: &Planned) -> Option<String> {
        let is_new = |item: &&Item| is_standalone(item) && !planned.contents.contains(&item.uid);
        let item = self.contents(&planned.step).into_iter().find(is_new)?;
        Some(format!("{} {}", item.kind.name(), Key::named(&item.namespace, &item.name)))
    }

    /// The first kind that a step could take with it, and that could be listed at its review but not now.
    pub fn first_unlisted(&self, planned: &Planned) -> Option<&KindId> {
        let may_go = |kind: &KindId| match cascade(&planned.step) {
            Cascade::DefinedObjects(defined) => defined.as_ref() == Some(kind),
            _ => true,
        };
        self.unread.iter().find(|kind| may_go(kind) && !planned.unlisted.contains(kind))
    }
}

/// Whether the step deletes a namespace or a definition.
pub fn has_contents(step: &Step) -> bool {
    matches!(cascade(step), Cascade::NamespaceContents | Cascade::DefinedObjects(_))
}

/// The question whether an undo or a prune may take others' objects with a namespace or a definition.
pub fn contents_question(planned: &Planned) -> String {
    planned.question(&format!("{CONFLICT}:contents"))
}

/// The namespace in which a step can take other objects with it, or an empty one for the whole cluster.
pub fn scope(step: &Step) -> Option<&str> {
    let Operation::Delete { before, .. } = &step.operation else { return None };
    let is_namespace = matches!(cascade(step), Cascade::NamespaceContents);
    Some(before.value.text(if is_namespace { "metadata.name" } else { "metadata.namespace" }))
}

/// The kinds that [`explain`] looks up in its snapshot.
pub fn reads(steps: &[&Step], inventory: &Inventory) -> Vec<&'static str> {
    let mut kinds: BTreeSet<_> =
        steps.iter().flat_map(|step| registry::kind(&step.kind).loss_reads()).copied().collect();
    if inventory.items.iter().any(|item| item.kind == CLAIM) {
        kinds.extend([CLAIM, VOLUME]);
    }
    if steps.iter().any(|step| matches!(cascade(step), Cascade::PodsOnNode)) {
        kinds.insert(POD);
    }
    kinds.into_iter().collect()
}

/// Adds to each step on this connection what it takes with it, and the offer to keep what it owns.
/// A step that may delete only our own work, and would take others' objects too, gets [`Planned::takes_others`].
pub fn explain(steps: &mut [Planned], connection: &ConnectionId, inventory: &Inventory, snapshot: &Snapshot) {
    let mut own: Vec<_> = steps.iter_mut().filter(|planned| planned.step.connection == *connection).collect();
    let deleted = own.iter().filter(|planned| scope(&planned.step).is_some());
    let deleted: HashMap<_, _> = deleted
        .filter_map(|planned| Some(&planned.step.operation.before()?.value))
        .map(|object| (object.shown("metadata.uid"), object.clone()))
        .collect();
    let graph = Graph::new(inventory, &deleted);
    // The change itself may set a volume's reclaim policy.
    let volumes =
        own.iter().filter(|planned| planned.step.kind == VOLUME).filter_map(|planned| planned.step.operation.body());
    let snapshot =
        &snapshot.with(volumes.map(|body| registry::entry(&Object::named(VOLUME.into(), body.value.clone()))));
    for planned in &mut own {
        let (notes, offer) = match &planned.step.operation {
            Operation::Delete { before, orphan, .. } => graph.deletion(planned, &before.value, *orphan, snapshot),
            Operation::Create { body } | Operation::Update { body, .. } => {
                let replaced = || deleted.get(&planned.step.restores.as_ref()?.uid);
                let before = planned.step.operation.before().map(|body| &body.value).or_else(replaced);
                let losses = |before| registry::kind(&planned.step.kind).losses(before, &body.value, snapshot);
                (before.map(losses).unwrap_or_default(), None)
            }
            _ => continue,
        };
        planned.notes.extend(notes);
        planned.offers.extend(offer);
        let contents = inventory.contents(&planned.step);
        planned.takes_others =
            planned.only_ours && contents.iter().any(|item| is_standalone(item) && !deleted.contains_key(&*item.uid));
        planned.contents = contents.iter().map(|item| item.uid.clone()).collect();
        planned.unlisted.clone_from(&inventory.unread);
    }
}

/// Asks about a step that [takes others' objects](Planned::takes_others) with it.
pub fn ask_about_contents(planned: &mut Planned) {
    let question = contents_question(planned);
    planned.notes.push(Note::new(NoteLevel::Refusal, "Objects that this change did not make would go with it."));
    planned.offers.extend([
        Offer::new(&question, "Leave it", "It can stay, with those objects.").choosing(ReviewChoice::Theirs),
        Offer::new(&question, "Delete it anyway", "History does not keep those objects.").choosing(ReviewChoice::Mine),
    ]);
}

struct Graph<'a> {
    inventory: &'a Inventory,
    /// What the change's own steps delete, by uid.
    deleted: &'a HashMap<String, Value>,
    by_owner: HashMap<&'a str, Vec<&'a Item>>,
    listed: HashSet<&'a str>,
}

impl<'a> Graph<'a> {
    fn new(inventory: &'a Inventory, deleted: &'a HashMap<String, Value>) -> Self {
        let mut by_owner: HashMap<&str, Vec<&Item>> = HashMap::new();
        for item in &inventory.items {
            item.owners.iter().for_each(|owner| by_owner.entry(owner).or_default().push(item));
        }
        Self { inventory, deleted, by_owner, listed: inventory.items.iter().map(|item| &*item.uid).collect() }
    }

    /// All that the collector deletes once `roots` are gone: an object goes with the last of its owners.
    fn owned_by(&self, roots: impl IntoIterator<Item = &'a str>) -> Vec<&'a Item> {
        let mut waiting: Vec<&str> = roots.into_iter().collect();
        let (mut gone, mut found): (HashSet<&str>, _) = (waiting.iter().copied().collect(), Vec::new());
        while let Some(uid) = waiting.pop() {
            for item in self.by_owner.get(uid).into_iter().flatten() {
                let stays = |owner: &str| {
                    self.listed.contains(owner) && !gone.contains(owner) && !self.deleted.contains_key(owner)
                };
                if !item.owners.iter().any(|owner| stays(owner)) && gone.insert(&item.uid) {
                    waiting.push(&item.uid);
                    found.push(*item);
                }
            }
        }
        found
    }

    fn deletion(
        &self,
        planned: &Planned,
        object: &'a Value,
        orphan: bool,
        snapshot: &Snapshot,
    ) -> (Vec<Note>, Option<Offer>) {
        let (cascade, metadata) = (cascade(&planned.step), ObjectMeta::of(object));
        let has_no_step = |item: &&Item| !self.deleted.contains_key(&*item.uid);
        let mut owned = self.owned_by([object.text("metadata.uid")]);
        let mut claims_reason = None;
        if let Cascade::Claims { includes, reason } = &cascade {
            let claims = self.inventory.items.iter().filter(|item| item.kind == CLAIM);
            owned.extend(claims.filter(|claim| includes(&claim.namespace, &claim.name)));
            claims_reason = Some(*reason).filter(|_| !orphan);
        }
        owned.retain(has_no_step);

        let contents = self.inventory.contents(&planned.step);
        let mut notes = Vec::new();
        let on_node = if matches!(cascade, Cascade::PodsOnNode) {
            snapshot
                .seen_on_node(&metadata.name)
                .reporting(|gap| notes.push(Note::unchecked("Which pods go with it", &gap)))
        } else {
            Vec::new()
        };
        let on_node: Vec<_> = on_node.into_iter().map(|entry| Item::listed(POD, entry)).collect();
        let mut going = self.owned_by(contents.iter().map(|item| &*item.uid));
        going.extend(contents.iter().copied().chain(&on_node).chain(owned.iter().copied().filter(|_| !orphan)));
        going.retain(has_no_step);

        let mut claims: Vec<_> =
            going.iter().filter(|item| item.kind == CLAIM).map(|item| (&*item.namespace, &*item.name)).collect();
        let holds_data = !claims.is_empty() || !contents.is_empty() || claims_reason.is_some();
        let level = if holds_data { NoteLevel::Danger } else { NoteLevel::Warning };
        notes.extend(listing(level, "These go with it, and Undo does not bring them back", going));
        notes.extend(claims_reason.map(|reason| Note::new(NoteLevel::Danger, reason)));
        if matches!(cascade, Cascade::BoundVolume) {
            claims.push((&metadata.namespace, &metadata.name));
        }
        notes.extend(erased_volumes(&claims, snapshot));
        if !self.inventory.unread.is_empty() {
            let unread = qd_model::wording::abridged(self.inventory.unread.iter().map(KindId::name), 6);
            notes.push(Note::new(
                NoteLevel::Unchecked,
                format!("More may go with it, since these kinds could not be listed: {unread}."),
            ));
        }
        let offer = (!orphan && (!owned.is_empty() || claims_reason.is_some()))
            .then(|| Offer::new(planned.question(ORPHAN), "Orphan them", "What it owns can stay, with no owner."));
        notes.extend(listing(NoteLevel::Info, "These stay, with no owner", if orphan { owned } else { Vec::new() }));
        (notes, offer)
    }
}
