//! Puts the steps of a change in order. It does no I/O: it names the object that it needs next, and is given it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use qd_manifest::{Edit, FieldPath, Json};
use qd_model::step::{Assignment, Body, Operation, Restoration, Step};
use qd_model::{ConnectionId, Key, KindId, Note, NoteLevel, Object, Reference, Snapshot, catalog, restorable};
use serde_json::Value;

use super::question::{RECREATE, answer};
use super::request::{Goal, Origin, PlanError, Request, Site};
use super::resolve::{Context, Resolved, rewritten};
use super::{Choices, Handle, Intent, Lineage, Offer, Owners, Plan, Write};
use crate::AnyKind;
use crate::plan::owners::settle_owners;
use crate::plan::{Change, Planned, Untouched};
use crate::schema::Schema;

/// Far above any real change. It stops kinds whose hooks add writes to each other for ever.
pub const MOST_REQUESTS: usize = 20_000;

/// What is true of the object that the planner asked for.
#[derive(Default)]
pub struct Facts {
    pub site: Site,
    pub live: Option<(Key, Body)>,
    /// The kinds that the request's kind names in `Kind::PLAN_READS`.
    pub snapshot: Snapshot,
    /// The schema of the live object, where [`Request::merges`].
    pub schema: Option<Arc<Value>>,
    /// The state of each of [`Request::owners`].
    pub owners: Owners,
    /// The server's dry run of [`Request::manifest`] over the live object.
    pub applied: Option<Value>,
}

#[expect(clippy::large_enum_variant, reason = "both variants are large, and a task is taken as soon as it is made")]
enum Task {
    Resolve(Request),
    /// A planned step that is queued behind the writes that must go before it.
    Add(usize, Planned),
}

/// The result of a request, from which later requests take their assigned fields.
#[derive(Clone, Default)]
pub(super) struct Source {
    pub step: Option<usize>,
    pub value: Value,
}

/// Plans one change: take [`Self::next_request`], gather its facts, [`Self::answer`] it, and repeat.
#[derive(Default)]
pub struct Planner {
    tasks: VecDeque<Task>,
    choices: Choices,
    change: Change,
    lineage: Lineage,
    next_id: usize,
    pub(super) sources: HashMap<usize, Source>,
    /// Each object written so far: by which request, and whether that deleted it.
    written: HashMap<(ConnectionId, KindId, Key), (usize, bool)>,
    objects: HashMap<ConnectionId, Vec<Object>>,
    /// The ids of the requests that [`Self::add_first`] made.
    first: Vec<usize>,
}

impl Planner {
    /// Fails for a draft that cannot be read. `choices` are the user's answers in Review so far.
    pub fn new(intents: Vec<Intent>, choices: Choices) -> Result<Self, PlanError> {
        let mut requests = Vec::new();
        for intent in intents {
            requests.extend(Request::all_of(intent)?);
        }
        for (id, request) in requests.iter_mut().enumerate() {
            request.id = id;
        }
        for (number, document) in (0..).zip(requests.iter_mut().filter_map(|request| request.document.as_mut())) {
            *document = number;
        }
        Ok(Self::of(requests, Change::default(), choices))
    }

    pub(super) fn of(requests: Vec<Request>, change: Change, choices: Choices) -> Self {
        let mut planner = Self { choices, change, ..Self::default() };
        for request in requests {
            planner.next_id = planner.next_id.max(request.id + 1);
            planner.objects.entry(request.connection.clone()).or_default().extend(request.object());
            planner.tasks.push_back(Task::Resolve(request));
        }
        planner
    }

    /// Says which objects were deleted and created again by earlier changes.
    pub fn knowing(self, lineage: Lineage) -> Self {
        Self { lineage, ..self }
    }

    pub(super) fn reserve_ids(&mut self, count: usize) {
        self.next_id = self.next_id.max(count);
    }

    /// The request to [`answer`](Self::answer) next; `None` once the change is complete.
    pub fn next_request(&mut self) -> Option<Request> {
        loop {
            match self.tasks.pop_front()? {
                Task::Resolve(request) => return Some(request),
                Task::Add(id, planned) => {
                    self.sources.entry(id).or_default().step = Some(self.change.steps.len());
                    self.change.steps.push(planned);
                }
            }
        }
    }

    /// The requests that are queued, for gathering their facts ahead. An answer may add others, or alter one.
    pub fn upcoming(&self) -> impl Iterator<Item = &Request> {
        self.tasks.iter().filter_map(|task| if let Task::Resolve(request) = task { Some(request) } else { None })
    }

    /// The change as far as it is planned.
    pub fn so_far(&self) -> &Change {
        &self.change
    }

    /// Adds writes that the planned steps turn out to need. In the finished change they go before all others.
    pub fn add_first(&mut self, intents: Vec<Intent>) -> Result<(), PlanError> {
        for intent in intents {
            for request in Request::all_of(intent)? {
                let request = Request { id: self.next_id, origin: Origin::Hook, document: None, ..request };
                self.next_id += 1;
                self.first.push(request.id);
                self.tasks.push_back(Task::Resolve(request));
            }
        }
        Ok(())
    }

    /// The change, once no request is left.
    pub fn finish(mut self) -> Change {
        let first: Vec<_> = self.first.iter().filter_map(|id| self.sources.get(id)?.step).collect();
        self.change.bring_forward(&first);
        self.change
    }

    /// For a request whose object cannot be read or told from its namesakes.
    pub fn refuse(&mut self, request: &Request, cause: &str) {
        self.leave(request, None, vec![Note::new(NoteLevel::Refusal, cause)]);
    }

    /// Lists the object of a request that needs no step as untouched.
    fn leave(&mut self, request: &Request, live: Option<&Body>, notes: Vec<Note>) {
        if request.origin != Origin::Hook || !notes.is_empty() {
            self.change.untouched.push(request.untouched(self.change.steps.len(), live, notes));
        }
    }

    /// Plans a request, given its kind and what is true of its object.
    pub fn answer(&mut self, mut request: Request, kind: &dyn AnyKind, facts: Facts) -> Result<(), PlanError> {
        let Facts { site, live, snapshot, schema, owners, applied } = facts;
        let (found, mut live) = live.unzip();
        request.key = found.or(request.key);
        let Some(request) = self.prefer_users_version(request, &site) else { return Ok(()) };

        let is_delete = matches!(request.goal, Goal::Delete(_));
        let mut follows_delete = false;
        if let Some(key) = request.key.clone().filter(|_| !matches!(request.goal, Goal::Action { .. })) {
            let object = (request.connection.clone(), request.kind.clone(), key);
            match self.written.get(&object).copied() {
                Some((_, true)) if matches!(request.goal, Goal::Ensure(_) | Goal::Put(_)) => {
                    (live, follows_delete) = (None, true)
                }
                Some((first, _)) => {
                    self.drop_repeat(&request, first);
                    return Ok(());
                }
                None => {}
            }
            self.written.insert(object, (request.id, is_delete));
        }

        let resolved = request.resolve(Context {
            site: &site,
            live: live.as_ref(),
            schema: schema.as_deref().map(Schema::new),
            applied: applied.as_ref(),
            choices: &self.choices,
            lineage: &self.lineage,
        })?;
        if let Some(Operation::Update { before, body, .. }) = &resolved.operation
            && answer(&self.choices, &request.question(RECREATE)).is_some()
            && resolved.clashes.iter().all(|clash| clash.choice.is_some())
            && resolved.notes.iter().all(|note| note.level != NoteLevel::Refusal)
        {
            self.recreate(request, kind, &before.value, &body.value);
            return Ok(());
        }
        let Resolved { operation, mut manifest, restores, clashes, mut notes, mut offers, name_taken, dropped } =
            resolved;
        let Some(mut operation) = operation else {
            self.leave(&request, live.as_ref(), notes);
            self.sources
                .insert(request.id, Source { step: None, value: live.map(|body| body.value).unwrap_or_default() });
            return Ok(());
        };
        let mut assigned = self.fill(&request, &site, &mut operation)?;
        if let (Operation::Create { body }, true) = (&mut operation, site.is_cluster()) {
            let restored_by =
                |uid: &str| self.change.steps.iter().position(|planned| restores_deleted(&planned.step, uid));
            assigned.extend(settle_owners(restored_by, &self.lineage, &request, &owners, body, &mut notes));
            manifest.iter_mut().for_each(|manifest| manifest.value = body.value.clone());
        }
        let step = Step {
            connection: request.connection.clone(),
            kind: request.kind.clone(),
            scales: request.scales.clone().filter(|path| site.is_cluster() && only_sets(&operation, path)),
            operation,
            assigned,
            manifest,
            restores,
        };

        let plan = self.ask_kind(kind, &request, &step, live.as_ref(), &site, &snapshot);
        notes.extend(plan.notes.iter().cloned());
        offers.extend(plan.offers.iter().map(|own| Offer { question: request.question(&own.question), ..own.clone() }));
        let is_create = matches!(step.operation, Operation::Create { .. });
        let namesake = request.key.clone().filter(|_| is_create && !name_taken && (follows_delete || live.is_some()));
        let namesake =
            namesake.map(|key| Reference { connection: step.connection.clone(), kind: step.kind.clone(), key });
        let planned = Planned {
            target: live
                .as_ref()
                .filter(|_| matches!(request.goal, Goal::Action { .. }))
                .map(|body| body.value.clone()),
            document: request.document,
            confirmation: plan.confirmation.clone(),
            subject: request.subject(),
            only_ours: request.is_prune || request.origin == Origin::Undo,
            takes_others: false,
            is_effect: false,
            contents: HashSet::new(),
            unlisted: Vec::new(),
            awaits: namesake.into_iter().collect(),
            step,
            clashes,
            notes,
            offers,
            name_taken,
        };
        if changes_something(&planned.step, &site) || !planned.clashes.is_empty() {
            return self.expand(request.id, Some(planned), plan);
        }
        let refusals = plan.notes.iter().filter(|note| note.level == NoteLevel::Refusal);
        self.leave(&request, live.as_ref(), refusals.cloned().chain(dropped).collect());
        self.expand(request.id, None, plan)
    }

    /// If a hook adds an object that the user also saves later in the change, plans the user's version in its place.
    fn prefer_users_version(&mut self, added: Request, site: &Site) -> Option<Request> {
        let is_same = |task: &Task| {
            matches!(task, Task::Resolve(own) if own.origin == Origin::User && own.wanted_value().is_some()
                && (&own.connection, &own.kind, own.named_key(site)) == (&added.connection, &added.kind, added.named_key(site)))
        };
        let yields = added.origin == Origin::Hook && added.key.is_some() && matches!(added.goal, Goal::Put(_));
        match yields.then(|| self.tasks.iter().position(is_same)).flatten().and_then(|at| self.tasks.remove(at)) {
            Some(Task::Resolve(own)) => {
                let repeat = Request { id: own.id, ..added.clone() };
                self.tasks.push_front(Task::Resolve(repeat));
                // It is planned afresh, since the facts at hand were gathered for the kind's version.
                self.tasks.push_front(Task::Resolve(Request { id: added.id, ..own }));
                None
            }
            _ => Some(added),
        }
    }

    fn drop_repeat(&mut self, request: &Request, first: usize) {
        if request.origin == Origin::User && !matches!(request.goal, Goal::Delete(_) | Goal::Ensure(_)) {
            let (kind, key) = (request.kind.name(), request.key.as_deref().unwrap_or_default());
            let text = format!("{kind} {key} appears twice in this change. Remove or rename one of the two.");
            self.refuse(request, &text);
        }
        let source = self.sources.get(&first).cloned().unwrap_or_default();
        self.sources.insert(request.id, source);
    }

    fn recreate(&mut self, request: Request, kind: &dyn AnyKind, before: &Value, after: &Value) {
        if let Some(key) = request.key.clone() {
            self.written.remove(&(request.connection.clone(), request.kind.clone(), key));
        }
        let uid = before.shown("metadata.uid");
        let delete = Request {
            goal: Goal::Delete(None),
            uid: uid.clone(),
            id: self.next_id,
            assigned: Vec::new(),
            restores: None,
            orphan: kind.deletion().successor_adopts,
            ..request.clone()
        };
        self.next_id += 1;
        let goal = Goal::Ensure(restorable(&request.kind, after, before).into());
        let restores = Some(Restoration { uid, ..Restoration::default() });
        self.tasks.push_front(Task::Resolve(Request { goal, restores, uid: String::new(), ..request }));
        self.tasks.push_front(Task::Resolve(delete));
    }

    /// Fills the fields whose source is known already, and returns those that have to wait for an earlier step.
    fn fill(&self, request: &Request, site: &Site, operation: &mut Operation) -> Result<Vec<Assignment>, PlanError> {
        let mut waiting = Vec::new();
        let Some(body) = operation.body_mut() else { return Ok(waiting) };
        for (id, from, to) in &request.assigned {
            let Some(source) = self.sources.get(id) else { continue };
            if let Some(known) = from.get(&source.value).filter(|value| !value.is_null() && *value != "") {
                let mut value = body.value.clone();
                Edit::set(to.clone(), known.clone()).apply_to(&mut value).map_err(PlanError::from)?;
                *body = rewritten(body, value);
            } else if let Some(from_step) = source.step.filter(|_| site.live) {
                waiting.push(Assignment { from_step, from: from.clone(), to: to.clone() });
            }
        }
        Ok(waiting)
    }

    fn ask_kind(
        &mut self,
        kind: &dyn AnyKind,
        request: &Request,
        step: &Step,
        live: Option<&Body>,
        site: &Site,
        snapshot: &Snapshot,
    ) -> Plan {
        let after = step.operation.body().map(|body| &body.value);
        self.sources.insert(request.id, Source { step: None, value: after.cloned().unwrap_or_default() });
        let objects = self.objects.entry(step.connection.clone()).or_default();
        if request.origin == Origin::Hook {
            objects.extend(request.object());
        }
        let write = Write {
            step,
            connection: &step.connection,
            kind: &step.kind,
            key: request.key.as_ref(),
            before: live.filter(|_| !matches!(step.operation, Operation::Create { .. })).map(|body| &body.value),
            after,
            action: if let Operation::Action { name, arguments, .. } = &step.operation {
                Some((name, arguments))
            } else {
                None
            },
            snapshot,
            alongside: objects,
            live: site.live,
        };
        let mut plan = Plan::new(&step.connection);
        kind.plan(&write, &mut plan);
        plan
    }

    fn expand(&mut self, id: usize, planned: Option<Planned>, plan: Plan) -> Result<(), PlanError> {
        let first_id = self.next_id;
        self.next_id += plan.additions.len();
        if self.next_id > MOST_REQUESTS {
            return Err(PlanError(format!("This change comes to more than {MOST_REQUESTS} writes. Split it up.")));
        }
        let id_of = |handle| if let Handle::Added(position) = handle { first_id + position } else { id };
        let (mut earlier, mut later) = (Vec::new(), Vec::new());
        for (id, addition) in (first_id..).zip(plan.additions) {
            let assigned: Vec<_> =
                addition.assigned.into_iter().map(|(source, from, to)| (id_of(source), from, to)).collect();
            for request in Request::all_of(addition.intent)? {
                let request =
                    Request { id, origin: Origin::Hook, document: None, assigned: assigned.clone(), ..request };
                if addition.first { &mut earlier } else { &mut later }.push(Task::Resolve(request));
            }
        }
        earlier.extend(planned.map(|planned| Task::Add(id, planned)));
        for task in earlier.into_iter().chain(later).rev() {
            self.tasks.push_front(task);
        }
        Ok(())
    }
}

impl Request {
    pub(super) fn untouched(&self, position: usize, live: Option<&Body>, notes: Vec<Note>) -> Untouched {
        let object = live.map(|body| &body.value).or(self.wanted_value()).or(self.base());
        let (namespace, name) = match object.map(|value| catalog::meta(&self.kind, value)) {
            Some(meta) => (meta.namespace.to_string(), meta.name.into()),
            None => {
                let key = self.key.as_deref().unwrap_or_default();
                let (namespace, name) = key.split_once('/').unwrap_or(("", key));
                (namespace.to_owned(), name.to_owned())
            }
        };
        Untouched { position, kind: self.kind.clone(), namespace, name, document: self.document, notes }
    }
}

fn restores_deleted(step: &Step, uid: &str) -> bool {
    step.operation.before().is_none() && !uid.is_empty() && step.restores.as_ref().is_some_and(|it| it.uid == uid)
}

/// Whether it sets this one number. The `scale` subresource can do no more, and cannot even remove it.
fn only_sets(operation: &Operation, path: &FieldPath) -> bool {
    let Operation::Update { before, body, .. } = operation else { return false };
    let Some(number) = path.get(&body.value).filter(|value| value.is_u64()) else { return false };
    let mut scaled = before.value.clone();
    Edit::set(path.clone(), number.clone()).apply_to(&mut scaled).is_ok() && scaled == body.value
}

fn changes_something(step: &Step, site: &Site) -> bool {
    let Operation::Update { before, body, .. } = &step.operation else { return true };
    let text_differs = match (&before.text, &body.text) {
        (Some(old), Some(new)) => !site.live && old.trim() != new.trim(),
        _ => false,
    };
    before.value != body.value || text_differs || !step.assigned.is_empty()
}
