//! Puts the steps of a change in order. It does no I/O: it names the object that it needs next, and is given it.

use std::collections::{HashMap, VecDeque};

use std::sync::Arc;

use serde_json::Value;

use super::request::{Origin, PlanError, Request, Site, Want};
use super::resolve::{Choices, FieldClash, Resolved, rewritten};
use super::{Handle, Intent, Note, NoteLevel, Plan, Write, portable};
use crate::schema::Schema;
use crate::step::{Assignment, Body, Operation, Step};
use crate::{ConnectionId, Edit, Key, KindId, Object, Snapshot, kubernetes, registry};

/// Far above any real change; it stops kinds that expand into each other without end.
const MOST_REQUESTS: usize = 20_000;

/// A step with what Review has to say about it.
#[derive(Clone, Debug)]
pub struct Planned {
    pub step: Step,
    /// The object that an action is aimed at.
    pub target: Option<Value>,
    /// Which document of the saved text it comes from.
    pub document: Option<u32>,
    pub clashes: Vec<FieldClash>,
    pub notes: Vec<Note>,
    /// The name that the user must type.
    pub confirmation: Option<String>,
    /// For a create whose name is taken: the question whether to update that object instead.
    pub overwrite_question: Option<String>,
    /// For an update: the question whether to delete the object and create it again.
    pub recreate_question: String,
    /// Whether it creates an object whose namesake has to go first.
    pub awaits_removal: bool,
}

#[derive(Debug, Default)]
pub struct Change {
    pub steps: Vec<Planned>,
    /// About requests that came to no step.
    pub notes: Vec<Note>,
}

/// What is true of the object that the planner asked for.
pub struct Facts {
    pub site: Site,
    pub live: Option<(Key, Body)>,
    /// The kinds that [`reads`] names for the request's kind.
    pub snapshot: Snapshot,
    /// The schema of the live object, where [`Request::merges`].
    pub schema: Option<Arc<Value>>,
}

/// The kinds that planning a write to `kind` looks up.
pub fn reads(kind: &KindId) -> Vec<&'static str> {
    let definition = registry::definition(kind);
    let own = if definition.plan.is_some() { definition.reads } else { &[] };
    [own, kubernetes::consequences::reads(kind)].concat()
}

enum Task {
    Resolve(Request),
    /// Waits behind the writes that must go first.
    Add(usize, Planned),
}

/// What a request came to, for those that take fields from it.
#[derive(Clone, Default)]
pub(super) struct Source {
    pub step: Option<usize>,
    pub value: Value,
}

#[derive(Default)]
pub struct Planner {
    tasks: VecDeque<Task>,
    choices: Choices,
    change: Change,
    next_id: usize,
    pub(super) sources: HashMap<usize, Source>,
    /// Each object written so far: by which request, and whether that deleted it.
    written: HashMap<(ConnectionId, KindId, Key), (usize, bool)>,
    objects: HashMap<ConnectionId, Vec<Object>>,
}

impl Planner {
    pub fn new(intents: Vec<Intent>, choices: Choices) -> Result<Self, PlanError> {
        let mut requests = Vec::new();
        for intent in intents {
            requests.extend(Request::all_of(intent)?);
        }
        let numbered = requests.into_iter().enumerate().map(|(id, request)| Request { id, ..request });
        Ok(Self::of(numbered.collect(), Vec::new(), choices))
    }

    pub(super) fn of(requests: Vec<Request>, notes: Vec<Note>, choices: Choices) -> Self {
        let mut planner = Self { choices, change: Change { steps: Vec::new(), notes }, ..Self::default() };
        for request in requests {
            planner.next_id = planner.next_id.max(request.id + 1);
            planner.objects.entry(request.connection.clone()).or_default().extend(request.object());
            planner.tasks.push_back(Task::Resolve(request));
        }
        planner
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

    pub fn finish(self) -> Change {
        self.change
    }

    pub fn answer(&mut self, mut request: Request, facts: Facts) -> Result<(), PlanError> {
        let Facts { site, live, snapshot, schema } = facts;
        let (found, mut live) = live.unzip();
        request.key = found.or(request.key);
        request = self.users_own(request, &site);

        let is_delete = matches!(request.want, Want::Delete(_));
        let mut follows_delete = false;
        if let Some(key) = request.key.clone().filter(|_| !matches!(request.want, Want::Action { .. })) {
            let object = (request.connection.clone(), request.kind.clone(), key);
            match self.written.get(&object).copied() {
                Some((_, true)) if matches!(request.want, Want::Ensure(_) | Want::Put(_)) => {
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

        let mut resolved = request.resolve(&site, live.as_ref(), schema.as_deref().map(Schema::new), &self.choices)?;
        let recreate_question = request.question("recreate");
        if let Some(Operation::Update { body, .. }) = &resolved.operation
            && self.choices.contains_key(&recreate_question)
            && resolved.clashes.iter().all(|clash| clash.choice.is_some())
        {
            self.recreate(request, body);
            return Ok(());
        }
        let Some(mut operation) = resolved.operation.take() else {
            self.sources
                .insert(request.id, Source { step: None, value: live.map(|body| body.value).unwrap_or_default() });
            self.change.notes.append(&mut resolved.notes);
            return Ok(());
        };
        let assigned = self.fill(&request, &site, &mut operation)?;
        let step = Step { assigned, ..Step::new(request.connection.clone(), request.kind.clone(), operation) };

        let plan = self.ask_kind(&request, &step, live.as_ref(), &site, &snapshot);
        let Resolved { clashes, mut notes, name_taken, .. } = resolved;
        notes.extend(plan.notes.iter().cloned());
        let is_create = matches!(step.operation, Operation::Create { .. });
        let planned = Planned {
            target: live
                .as_ref()
                .filter(|_| matches!(request.want, Want::Action { .. }))
                .map(|body| body.value.clone()),
            document: request.document,
            confirmation: plan.confirmation.clone(),
            overwrite_question: name_taken.then(|| request.question("overwrite")),
            awaits_removal: is_create && !name_taken && (follows_delete || live.is_some()),
            step,
            clashes,
            notes,
            recreate_question,
        };
        let needed = changes_something(&planned.step, &site) || !planned.clashes.is_empty();
        self.expand(request.id, needed.then_some(planned), plan)
    }

    /// A kind's own version of an object gives way to the one that the user saves later in the same change.
    fn users_own(&mut self, added: Request, site: &Site) -> Request {
        let is_same = |task: &Task| {
            matches!(task, Task::Resolve(own) if own.origin == Origin::User && own.wanted_value().is_some()
                && (&own.connection, &own.kind, own.key_on(site)) == (&added.connection, &added.kind, added.key.clone()))
        };
        let yields = added.origin == Origin::Hook && added.key.is_some() && matches!(added.want, Want::Put(_));
        match yields.then(|| self.tasks.iter().position(is_same)).flatten().and_then(|at| self.tasks.remove(at)) {
            Some(Task::Resolve(own)) => {
                let repeat = Request { id: own.id, ..added.clone() };
                self.tasks.push_front(Task::Resolve(repeat));
                Request { id: added.id, key: added.key, ..own }
            }
            _ => added,
        }
    }

    fn drop_repeat(&mut self, request: &Request, first: usize) {
        if request.origin == Origin::User && !matches!(request.want, Want::Delete(_) | Want::Ensure(_)) {
            let (kind, key) = (request.kind.name(), request.key.as_deref().unwrap_or_default());
            let text = format!("{kind} {key} appears twice in this change. Remove or rename one of the two.");
            self.change.notes.push(Note::new(NoteLevel::Refusal, text));
        }
        let source = self.sources.get(&first).cloned().unwrap_or_default();
        self.sources.insert(request.id, source);
    }

    fn recreate(&mut self, request: Request, body: &Body) {
        if let Some(key) = request.key.clone() {
            self.written.remove(&(request.connection.clone(), request.kind.clone(), key));
        }
        let delete = Request { want: Want::Delete(None), id: self.next_id, assigned: Vec::new(), ..request.clone() };
        self.next_id += 1;
        let want = Want::Ensure(portable(&request.kind, &body.value).into());
        self.tasks.push_front(Task::Resolve(Request { want, ..request }));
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
        kubernetes::consequences::explain(&write, &mut plan);
        if let Some(hook) = registry::definition(&step.kind).plan {
            hook(&write, &mut plan);
        }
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
        match planned {
            Some(planned) => earlier.push(Task::Add(id, planned)),
            None => self.change.notes.extend(plan.notes.into_iter().filter(|note| note.level == NoteLevel::Refusal)),
        }
        for task in earlier.into_iter().chain(later).rev() {
            self.tasks.push_front(task);
        }
        Ok(())
    }
}

fn changes_something(step: &Step, site: &Site) -> bool {
    let Operation::Update { before, body, .. } = &step.operation else { return true };
    let text_differs = match (&before.text, &body.text) {
        (Some(old), Some(new)) => !site.live && old.trim() != new.trim(),
        _ => false,
    };
    before.value != body.value || text_differs || !step.assigned.is_empty()
}
