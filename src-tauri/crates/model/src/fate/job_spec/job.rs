//! What the two formats of a job have in common.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use qd_manifest::FieldPath;
use serde::Serialize;
use serde_json::{Map, Value};
use specta::Type;

/// How a job is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JobFormat {
    /// FATE 2.x.
    #[default]
    Dag,
    /// FATE 1.x.
    Dsl,
}

/// A job, in either format.
#[derive(Clone, Debug, Default)]
pub struct JobSpec {
    pub format: JobFormat,
    pub parties: Vec<Participant>,
    /// Only 1.x names it. In 2.x it is the party that the job is sent to.
    pub initiator: Option<Participant>,
    pub components: Vec<Component>,
    /// Later ones override earlier ones.
    pub settings: Vec<Settings>,
    pub tables: Vec<TableUse>,
    /// 1 or 2 in a DSL that states a known one; FATE takes none to mean 1.
    pub dsl_version: Option<u8>,
    /// Whether it is a 1.x prediction, which takes its components from a deployed model.
    pub uses_deployed_model: bool,
    pub places: Places,
    /// While there is any, the places of list items may be off.
    pub misshapen: Vec<Misshapen>,
    /// Whether it is past the limits below, in which case its parts are not read.
    pub is_too_large: bool,
}

// Each component lists its parties, so the work grows with their product.
pub const MOST_COMPONENTS: usize = 250;
pub const MOST_PARTIES: usize = 100;
pub const MOST_SETTINGS: usize = 5000;

/// Where a job's parts are, or would be.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// `dag`, or the runtime conf.
    pub conf: FieldPath,
    pub parties: FieldPath,
    pub components: FieldPath,
}

/// A party in one role. Two are equal wherever they are written.
#[derive(Clone, Debug, Default, Eq)]
pub struct Participant {
    pub role: String,
    pub id: String,
    /// The place of the id.
    pub path: FieldPath,
    pub role_path: FieldPath,
}

impl PartialEq for Participant {
    fn eq(&self, other: &Self) -> bool {
        (&self.role, &self.id) == (&other.role, &other.id)
    }
}

impl fmt::Display for Participant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.role, self.id)
    }
}

/// One step of a job. 2.x calls it a task.
#[derive(Clone, Debug, Default)]
pub struct Component {
    pub name: String,
    /// `psi`, `HeteroLR`.
    pub module: String,
    /// In 2.x: its own, or else the job's. Empty where neither states one.
    pub stage: String,
    /// Whether a provider other than FATE itself is asked for.
    pub has_other_provider: bool,
    /// Who runs it.
    pub parties: Vec<Participant>,
    /// What it takes from other components of the job.
    pub inputs: Vec<Input>,
    /// In 2.x: what it takes from stored tables and models. These have no producer.
    pub stored_inputs: Vec<Input>,
    /// In 1.x: the names that it gives its outputs.
    pub outputs: Vec<(Carries, String)>,
    pub path: FieldPath,
    pub module_path: FieldPath,
}

/// What flows from one component to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Type)]
#[serde(rename_all = "camelCase")]
pub enum Carries {
    Data,
    Model,
    Cache,
}

impl Carries {
    /// Its key among a component's inputs and outputs.
    pub fn key(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Model => "model",
            Self::Cache => "cache",
        }
    }
}

/// One thing that a component takes.
#[derive(Clone, Debug)]
pub struct Input {
    pub producer: String,
    pub output: String,
    /// The consumer's name for it: `train_data`.
    pub port: String,
    pub carries: Carries,
    /// The parties that it is limited to; empty for all.
    pub parties: Vec<Participant>,
    /// In 2.x a map, and in 1.x the text `producer.output`.
    pub path: FieldPath,
    pub port_path: FieldPath,
}

/// Parameters of one component.
#[derive(Clone, Debug)]
pub struct Settings {
    pub component: String,
    /// The parties that they are for; `None` for all.
    pub parties: Option<Vec<Participant>>,
    pub values: Map<String, Value>,
    /// The place of `values`.
    pub path: FieldPath,
    /// The place whose last key is the component's name.
    pub component_path: FieldPath,
}

/// A table that a party reads. The names are empty where the job leaves them out.
#[derive(Clone, Debug)]
pub struct TableUse {
    pub party: Participant,
    pub component: String,
    pub namespace: String,
    pub name: String,
    /// The map that holds, or would hold, `namespace` and `name`.
    pub path: FieldPath,
}

/// A field whose value has the wrong shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misshapen {
    pub path: FieldPath,
    pub expected: Shape,
}

/// What a field should hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    List,
    Map,
    Text,
    /// The field should not be there.
    Nothing,
}

impl Misshapen {
    /// `cause` is serde's sentence, which ends with what was expected.
    pub(super) fn new(path: FieldPath, cause: &str) -> Self {
        let expected = match cause.rsplit("expected ").next().unwrap_or_default() {
            _ if cause.starts_with("unknown field") => Shape::Nothing,
            "a sequence" => Shape::List,
            "a string" => Shape::Text,
            _ => Shape::Map,
        };
        Self { path, expected }
    }
}

impl JobSpec {
    pub fn component(&self, name: &str) -> Option<&Component> {
        self.components.iter().find(|component| component.name == name)
    }

    /// The parties in one role.
    pub fn in_role<'a>(&'a self, role: &'a str) -> impl Iterator<Item = &'a Participant> {
        self.parties.iter().filter(move |party| party.role == role)
    }

    /// Every place at which a party is named, each once.
    pub fn mentions(&self) -> Vec<&Participant> {
        let in_components = self.components.iter().flat_map(|component| {
            let inputs = component.inputs.iter().chain(&component.stored_inputs);
            component.parties.iter().chain(inputs.flat_map(|input| &input.parties))
        });
        let in_settings = self.settings.iter().flat_map(|settings| settings.parties.iter().flatten());
        let mut seen = HashSet::new();
        let all = self.parties.iter().chain(&self.initiator).chain(in_components).chain(in_settings);
        all.filter(|party| seen.insert(&party.path)).collect()
    }

    /// The settings that apply to a component at a party, the overriding ones first.
    pub fn settings_of(&self, component: &str, party: &Participant) -> impl Iterator<Item = &Settings> {
        self.settings.iter().rev().filter(move |settings| {
            settings.component == component && settings.parties.as_ref().is_none_or(|all| all.contains(party))
        })
    }

    /// A parameter's value at a party.
    pub fn parameter(&self, component: &str, party: &Participant, key: &str) -> Option<&Value> {
        self.settings_of(component, party).find_map(|settings| settings.values.get(key))
    }

    /// Each producer and consumer once for each thing that passes between them. Both exist.
    pub fn links(&self) -> Vec<(&str, &str, Carries)> {
        let names: HashSet<&str> = self.components.iter().map(|component| &*component.name).collect();
        let mut seen = HashSet::new();
        let links = self.components.iter().flat_map(|component| {
            component.inputs.iter().map(move |input| (&*input.producer, &*component.name, input.carries))
        });
        links.filter(|link| names.contains(link.0) && seen.insert(*link)).collect()
    }

    /// Every component, producers first. Those in or behind a circle come last.
    pub fn in_order(&self) -> Vec<&Component> {
        let (mut ordered, stuck) = self.sorted();
        ordered.extend(stuck);
        ordered
    }

    /// Components that wait for each other, each taking from the next and the last from the first. Empty if none do.
    pub fn circle(&self) -> Vec<&Component> {
        let stuck = self.sorted().1;
        let by_name: HashMap<_, _> = stuck.iter().map(|component| (&*component.name, *component)).collect();
        let (mut walked, mut positions) = (Vec::new(), HashMap::new());
        let mut next = stuck.first().copied();
        while let Some(component) = next {
            if let Some(start) = positions.insert(&component.name, walked.len()) {
                return walked.split_off(start);
            }
            walked.push(component);
            next = component.inputs.iter().find_map(|input| by_name.get(&*input.producer).copied());
        }
        Vec::new()
    }

    /// The components that can run, in order, and those that never can.
    fn sorted(&self) -> (Vec<&Component>, Vec<&Component>) {
        let by_name: HashMap<_, _> = self.components.iter().map(|component| (&*component.name, component)).collect();
        let (mut waiting, mut consumers) = (HashMap::<&str, usize>::new(), HashMap::<&str, Vec<&str>>::new());
        for (producer, consumer, _) in self.links() {
            *waiting.entry(consumer).or_default() += 1;
            consumers.entry(producer).or_default().push(consumer);
        }
        let mut ready: VecDeque<_> = self.components.iter().filter(|it| !waiting.contains_key(&*it.name)).collect();
        let mut ordered = Vec::new();
        while let Some(component) = ready.pop_front() {
            ordered.push(component);
            for consumer in consumers.remove(&*component.name).unwrap_or_default() {
                let left = waiting.entry(consumer).or_insert(1);
                *left -= 1;
                if *left == 0 {
                    waiting.remove(consumer);
                    ready.push_back(by_name[consumer]);
                }
            }
        }
        (ordered, self.components.iter().filter(|it| waiting.contains_key(&*it.name)).collect())
    }
}
