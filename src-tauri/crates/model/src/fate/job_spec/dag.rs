//! The DAG of FATE 2.x.

use qd_manifest::{FieldPath, Json};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::builtin::is_other_provider;
use super::job::*;
use super::shapes::{OneOrMany, read_part};
use crate::{Named, Scalar, Stated};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dag {
    parties: Vec<PartyGroup>,
    stage: String,
    conf: JobConf,
    tasks: Named<Task>,
    party_tasks: Named<PartyTasks>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PartyGroup {
    role: String,
    party_id: Vec<Scalar>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JobConf {
    task: TaskConf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskConf {
    provider: String,
}

/// FATE-Flow orders tasks by their inputs alone, so `dependent_tasks` is not read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    component_ref: String,
    stage: String,
    parties: Vec<PartyGroup>,
    parameters: Map<String, Value>,
    inputs: Inputs,
    conf: TaskConf,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Inputs {
    data: Named<Sources>,
    model: Named<Sources>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sources {
    task_output_artifact: OneOrMany<Channel>,
    data_warehouse: OneOrMany<Channel>,
    model_warehouse: OneOrMany<Channel>,
}

/// The one part of a DAG in which FATE-Flow refuses a key that it does not know.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Channel {
    producer_task: Scalar,
    output_artifact_key: Scalar,
    parties: Vec<PartyGroup>,
    namespace: Scalar,
    name: Scalar,
    #[serde(rename = "output_artifact_type_alias")]
    _alias: IgnoredAny,
    #[serde(rename = "job_id")]
    _job: IgnoredAny,
    #[serde(rename = "dataset_id")]
    _dataset: IgnoredAny,
    #[serde(rename = "model_id")]
    _model: IgnoredAny,
    #[serde(rename = "model_version")]
    _model_version: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PartyTasks {
    parties: Vec<PartyGroup>,
    tasks: Named<PartyTask>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PartyTask {
    parameters: Map<String, Value>,
}

impl Dag {
    fn is_too_large(&self) -> bool {
        let of_tasks = self.tasks.iter().map(|(_, task)| &task.parties);
        let mut lists = of_tasks.chain(self.party_tasks.iter().map(|(_, own)| &own.parties)).chain([&self.parties]);
        self.tasks.iter().count() > MOST_COMPONENTS
            || lists.any(|groups| groups.iter().map(|group| group.party_id.len()).sum::<usize>() > MOST_PARTIES)
            || self.party_tasks.iter().flat_map(|(_, own)| own.tasks.iter()).count() > MOST_SETTINGS
    }
}

pub(super) fn read(document: &Value) -> JobSpec {
    let root = FieldPath::of("dag");
    let (dag, misshapen) = read_part::<Dag>(document, &root);
    let mut job = JobSpec {
        format: JobFormat::Dag,
        parties: participants(&dag.parties, &root),
        places: Places { parties: root.key("parties"), components: root.key("tasks"), conf: root.clone() },
        misshapen: misshapen.into_iter().collect(),
        ..JobSpec::default()
    };
    if dag.is_too_large() {
        return JobSpec { is_too_large: true, parties: Vec::new(), ..job };
    }
    for (name, task) in dag.tasks.iter() {
        add_task(&mut job, &dag, name, task);
    }
    for (site, own) in dag.party_tasks.iter() {
        let path = root.key("party_tasks").key(site);
        job.settings.extend(own.tasks.iter().map(|(name, task)| Settings {
            component: name.to_owned(),
            parties: Some(participants(&own.parties, &path)),
            values: task.parameters.clone(),
            path: path.key("tasks").key(name).key("parameters"),
            component_path: path.key("tasks").key(name),
        }));
    }
    let readers = job.components.iter().filter(|component| component.module == "reader");
    let read = readers.flat_map(|reader| reader.parties.iter().map(|party| table_of(&job, reader, party)));
    let read: Vec<_> = read.collect();
    job.tables.extend(read);
    job
}

fn participants(groups: &[PartyGroup], holder: &FieldPath) -> Vec<Participant> {
    let groups = groups.iter().enumerate().flat_map(|(position, group)| {
        let path = holder.key("parties").index(position);
        group.party_id.iter().enumerate().map(move |(index, id)| Participant {
            role: group.role.clone(),
            id: id.to_string(),
            path: path.key("party_id").index(index),
            role_path: path.key("role"),
        })
    });
    groups.collect()
}

fn add_task(job: &mut JobSpec, dag: &Dag, name: &str, task: &Task) {
    let path = job.places.components.key(name);
    let mut component = Component {
        name: name.to_owned(),
        module: task.component_ref.clone(),
        stage: task.stage.stated().unwrap_or(&dag.stage).to_owned(),
        has_other_provider: is_other_provider(task.conf.provider.stated().unwrap_or(&dag.conf.task.provider)),
        parties: if task.parties.is_empty() { job.parties.clone() } else { participants(&task.parties, &path) },
        module_path: path.key("component_ref"),
        path: path.clone(),
        ..Component::default()
    };
    for (carries, ports) in [(Carries::Data, &task.inputs.data), (Carries::Model, &task.inputs.model)] {
        for (port, sources) in ports.iter() {
            let port_path = path.key("inputs").key(carries.key()).key(port);
            let input = |(path, channel): &(FieldPath, &Channel)| Input {
                producer: channel.producer_task.to_string(),
                output: channel.output_artifact_key.to_string(),
                port: port.to_owned(),
                carries,
                parties: participants(&channel.parties, path),
                path: path.clone(),
                port_path: port_path.clone(),
            };
            let produced = sources.task_output_artifact.placed(port_path.key("task_output_artifact"));
            let tables = sources.data_warehouse.placed(port_path.key("data_warehouse"));
            let models = sources.model_warehouse.placed(port_path.key("model_warehouse"));
            component.inputs.extend(produced.iter().map(input));
            component.stored_inputs.extend(tables.iter().chain(&models).map(input));
            for (path, channel) in tables.iter().filter(|(_, channel)| !channel.name.is_empty()) {
                let only = participants(&channel.parties, path);
                let readers = component.parties.iter().filter(|party| only.is_empty() || only.contains(party));
                job.tables.extend(readers.filter(|party| party.role != "arbiter").map(|party| TableUse {
                    party: party.clone(),
                    component: name.to_owned(),
                    namespace: channel.namespace.to_string(),
                    name: channel.name.to_string(),
                    path: path.clone(),
                }));
            }
        }
    }
    job.components.push(component);
    job.settings.push(Settings {
        component: name.to_owned(),
        parties: None,
        values: task.parameters.clone(),
        path: path.key("parameters"),
        component_path: path,
    });
}

fn table_of(job: &JobSpec, reader: &Component, party: &Participant) -> TableUse {
    let text = |key| job.parameter(&reader.name, party, key).map(|value| value.shown("")).unwrap_or_default();
    let naming = job.settings_of(&reader.name, party).find(|settings| settings.values.contains_key("name"));
    let settings = naming.or_else(|| job.settings_of(&reader.name, party).next());
    TableUse {
        party: party.clone(),
        component: reader.name.clone(),
        namespace: text("namespace"),
        name: text("name"),
        path: settings.map_or_else(|| reader.path.clone(), |settings| settings.path.clone()),
    }
}
