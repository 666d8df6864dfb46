//! What goes with the objects that a change deletes.

use std::collections::{BTreeMap, HashMap, HashSet};

use qd_manifest::Json;
use qd_model::kubernetes::{
    AnyObject, CLAIM, CONFIG_MAP, CRD, Claim, Crd, NAMESPACE, NODE, Namespace, POD, SERVICE_ACCOUNT, STATEFUL_SET,
    StatefulSet, VOLUME, Volume,
};
use qd_model::step::{Operation, Step};
use qd_model::{
    Cell, ConnectionId, Entry, Key, KindId, Note, NoteLevel, Object, RawObject, Snapshot, from_json, from_value,
};
use qd_spec::plan::{CONFLICT, ORPHAN, Offer, Planned, ReviewChoice};
use serde_json::Value;

use crate::kubernetes::retention::DeletedClaims;
use crate::registry;

/// The most rows under one note. Its text gives the full count.
const MOST_ROWS: usize = 40;

/// An object, with just enough to tell whether it goes with another.
#[derive(Clone, Debug)]
pub struct Item {
    kind: KindId,
    namespace: Box<str>,
    name: Box<str>,
    uid: Box<str>,
    owners: Vec<Box<str>>,
}

impl Item {
    /// From a list of metadata.
    pub fn of(object: &RawObject) -> Self {
        let AnyObject { metadata, .. } = from_json(&object.json);
        let owners = metadata.owner_references.into_iter().map(|owner| owner.uid.into()).collect();
        Self {
            kind: object.kind.clone(),
            namespace: metadata.namespace.into(),
            name: metadata.name.into(),
            uid: metadata.uid.into(),
            owners,
        }
    }

    /// From the store, which keeps only an object's main owner.
    pub fn listed(kind: &str, Entry { meta, .. }: &Entry) -> Self {
        let owners = meta.owner.iter().map(|owner| owner.uid.clone()).collect();
        Self {
            kind: kind.into(),
            namespace: meta.namespace.clone(),
            name: meta.name.clone(),
            uid: meta.uid.clone(),
            owners,
        }
    }

    /// Whether someone put it there, as opposed to a controller that would make it again.
    fn is_standalone(&self) -> bool {
        let comes_with_namespace =
            matches!((&*self.kind, &*self.name), (SERVICE_ACCOUNT, "default") | (CONFIG_MAP, "kube-root-ca.crt"));
        self.owners.is_empty()
            && !comes_with_namespace
            && !matches!(&*self.kind, "Endpoints" | "Lease.coordination.k8s.io")
    }

    fn row(&self) -> [Cell; 2] {
        let key = Key::named(&self.namespace, &self.name);
        [Cell::text(self.kind.name()), Cell::link(&*key, self.kind.clone(), key.clone())]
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
        let Operation::Delete { before, .. } = &step.operation else { return Vec::new() };
        match &*step.kind {
            NAMESPACE => {
                let Namespace { metadata, .. } = from_value(&before.value);
                self.items.iter().filter(|item| *item.namespace == metadata.name).collect()
            }
            CRD => {
                let defined = from_value::<Crd>(&before.value).kind_info().map(|info| info.id);
                self.items.iter().filter(|item| Some(&item.kind) == defined.as_ref()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The first object that a step would take with it, and that was not there at its review.
    pub fn newcomer(&self, planned: &Planned) -> Option<String> {
        let is_new = |item: &&Item| item.is_standalone() && !planned.contents.contains(&item.uid);
        let item = self.contents(&planned.step).into_iter().find(is_new)?;
        Some(format!("{} {}", item.kind.name(), Key::named(&item.namespace, &item.name)))
    }
}

/// Whether the step deletes a namespace or a definition.
pub fn has_contents(step: &Step) -> bool {
    scope(step).is_some() && [NAMESPACE, CRD].contains(&&*step.kind)
}

/// The question whether an undo or a prune may take others' objects with a namespace or a definition.
pub fn contents_question(planned: &Planned) -> String {
    planned.question(&format!("{CONFLICT}:contents"))
}

/// The namespace in which a step can take other objects with it, or an empty one for the whole cluster.
pub fn scope(step: &Step) -> Option<&str> {
    let Operation::Delete { before, .. } = &step.operation else { return None };
    Some(before.value.text(if step.kind == NAMESPACE { "metadata.name" } else { "metadata.namespace" }))
}

/// The kinds that [`explain`] looks up in its snapshot.
pub fn reads(steps: &[&Step], inventory: &Inventory) -> Vec<&'static str> {
    let has_claims =
        inventory.items.iter().any(|item| item.kind == CLAIM) || steps.iter().any(|step| step.kind == STATEFUL_SET);
    let deletes_node = steps.iter().any(|step| step.kind == NODE && scope(step).is_some());
    [(CLAIM, has_claims), (VOLUME, has_claims), (POD, deletes_node)]
        .into_iter()
        .filter(|(_, read)| *read)
        .map(|(kind, _)| kind)
        .collect()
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
            Operation::Create { body } | Operation::Update { body, .. } if planned.step.kind == STATEFUL_SET => {
                let replaced = || deleted.get(&planned.step.restores.as_ref()?.uid);
                let before = planned.step.operation.before().map(|body| &body.value).or_else(replaced);
                (
                    before
                        .map(|before| scaling(&from_value(before), &from_value(&body.value), snapshot))
                        .unwrap_or_default(),
                    None,
                )
            }
            _ => continue,
        };
        planned.notes.extend(notes);
        planned.offers.extend(offer);
        let contents = inventory.contents(&planned.step);
        planned.takes_others =
            planned.only_ours && contents.iter().any(|item| item.is_standalone() && !deleted.contains_key(&*item.uid));
        planned.contents = contents.iter().map(|item| item.uid.clone()).collect();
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
        let (kind, uid) = (&*planned.step.kind, object.text("metadata.uid"));
        let has_no_step = |item: &&Item| !self.deleted.contains_key(&*item.uid);
        let mut owned = self.owned_by([uid]);
        // The controller adds its references to the claims only some time after the policy is set.
        let set = (kind == STATEFUL_SET).then(|| from_value(object));
        let deleted_claims = set.as_ref().and_then(DeletedClaims::by_deleting);
        let is_deleted_claim = |item: &&Item| {
            item.kind == CLAIM && deleted_claims.as_ref().is_some_and(|it| it.includes(&item.namespace, &item.name))
        };
        let AnyObject { metadata, .. } = from_value(object);
        owned.extend(self.inventory.items.iter().take_while(|_| deleted_claims.is_some()).filter(is_deleted_claim));
        owned.retain(has_no_step);

        let contents = self.inventory.contents(&planned.step);
        let on_node = if kind == NODE { snapshot.entries(POD).on_node(&metadata.name) } else { Vec::new() };
        let on_node: Vec<_> = on_node.into_iter().map(|entry| Item::listed(POD, entry)).collect();
        let mut going = self.owned_by(contents.iter().map(|item| &*item.uid));
        going.extend(contents.iter().copied().chain(&on_node).chain(owned.iter().copied().filter(|_| !orphan)));
        going.retain(has_no_step);

        let mut notes = Vec::new();
        let mut claims: Vec<_> =
            going.iter().filter(|item| item.kind == CLAIM).map(|item| (&*item.namespace, &*item.name)).collect();
        let holds_data = !claims.is_empty() || !contents.is_empty() || deleted_claims.is_some() && !orphan;
        let level = if holds_data { NoteLevel::Danger } else { NoteLevel::Warning };
        notes.extend(listing(level, "These go with it, and Undo does not bring them back", going));
        if deleted_claims.is_some() && !orphan {
            notes.push(Note::new(
                NoteLevel::Danger,
                "Its claim retention is Delete, so the volume claims of its pods are deleted too.",
            ));
        }
        if kind == CLAIM {
            claims.push((&metadata.namespace, &metadata.name));
        }
        notes.extend(erased_volumes(&claims, snapshot));
        if !self.inventory.unread.is_empty() {
            let unread = &self.inventory.unread;
            let named = unread.iter().take(5).map(KindId::name).collect::<Vec<_>>().join(", ");
            let more = if unread.len() > 5 { format!(" and {} more", unread.len() - 5) } else { String::new() };
            notes.push(Note::new(
                NoteLevel::Info,
                format!("More may go with it, since these kinds could not be listed: {named}{more}."),
            ));
        }
        let offer = (!orphan && (!owned.is_empty() || deleted_claims.is_some()))
            .then(|| Offer::new(planned.question(ORPHAN), "Orphan them", "What it owns can stay, with no owner."));
        notes.extend(listing(NoteLevel::Info, "These stay, with no owner", if orphan { owned } else { Vec::new() }));
        (notes, offer)
    }
}

/// For a StatefulSet that changes from `before` to `after`, by an update or by being created again.
fn scaling(before: &StatefulSet, after: &StatefulSet, snapshot: &Snapshot) -> Vec<Note> {
    let mut notes = Vec::new();
    let [old, new] = [before, after].map(|set| set.spec.selector.iter().flat_map(|it| &it.0).collect::<HashSet<_>>());
    if old != new {
        let text = "With another selector, a new set may not adopt the old one's pods, and cannot make its own while they hold the names.";
        notes.push(Note::new(NoteLevel::Warning, text));
    }
    for (deletes, deleted, event) in [
        (after.spec.deletes_claims_when_deleted(), before.spec.deletes_claims_when_deleted(), "deleting this set"),
        (after.spec.deletes_claims_when_scaled(), before.spec.deletes_claims_when_scaled(), "scaling this set down"),
    ] {
        if deletes && !deleted {
            notes.push(Note::new(
                NoteLevel::Warning,
                format!("From now on, {event} deletes the volume claims of its pods."),
            ));
        }
    }
    let Some(deleted_claims) = DeletedClaims::by_scaling(before, after) else { return notes };
    let is_deleted_claim = |claim: &&Entry| deleted_claims.includes(&claim.meta.namespace, &claim.meta.name);
    let claims: Vec<_> = snapshot
        .entries(CLAIM)
        .iter()
        .map(|claim| &**claim)
        .filter(is_deleted_claim)
        .map(|claim| Item::listed(CLAIM, claim))
        .collect();
    let text = "Its claim retention is Delete, so the volume claims of the pods that stop are deleted. Undo does not bring their data back.";
    notes.push_mut(Note::new(NoteLevel::Danger, text)).rows(claims.iter().take(MOST_ROWS).map(Item::row));
    notes.extend(erased_volumes(
        &claims.iter().map(|claim| (&*claim.namespace, &*claim.name)).collect::<Vec<_>>(),
        snapshot,
    ));
    notes
}

/// The volumes that are deleted once these claims, each a namespace and a name, release them.
fn erased_volumes(claims: &[(&str, &str)], snapshot: &Snapshot) -> Option<Note> {
    let claims: HashSet<_> = claims.iter().copied().collect();
    let going = snapshot.all::<Claim>().filter(|(it, _)| claims.contains(&(&*it.meta.namespace, &*it.meta.name)));
    let bound: HashSet<_> = going.filter_map(|(_, claim)| claim.volume.as_deref()).collect();
    if !bound.is_empty() && !snapshot.is_complete(VOLUME) {
        let text = "The volumes cannot be read. Any whose reclaim policy is Delete is erased with its claim.";
        return Some(Note::new(NoteLevel::Danger, text));
    }
    let erased =
        snapshot.all::<Volume>().filter(|(it, volume)| volume.deleted_on_release && bound.contains(&*it.meta.name));
    let erased: Vec<_> = erased.map(|(entry, _)| Item::listed(VOLUME, entry)).collect();
    listing(NoteLevel::Danger, "These volumes reclaim by deleting, so their data is erased", erased.iter().collect())
}

/// `opening`, the count of each kind, and a row for each of the first objects. Claims come first.
fn listing(level: NoteLevel, opening: &str, mut items: Vec<&Item>) -> Option<Note> {
    items.sort_by_key(|item| (item.kind != CLAIM, &item.kind, &item.namespace, &item.name));
    items.dedup_by_key(|item| &item.uid);
    let mut counts = BTreeMap::new();
    items.iter().for_each(|item| *counts.entry(item.kind.name()).or_insert(0) += 1);
    let counted: Vec<_> = counts.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
    let shown = if items.len() > MOST_ROWS { format!(" The first {MOST_ROWS} are listed.") } else { String::new() };
    let mut note = Note::new(level, format!("{opening}: {}.{shown}", counted.join(", ")));
    note.rows(items.iter().take(MOST_ROWS).map(|item| item.row()));
    (!items.is_empty()).then_some(note)
}
