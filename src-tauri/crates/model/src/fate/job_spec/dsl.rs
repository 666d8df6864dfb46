//! The DSL and the runtime conf of FATE 1.x.

use qd_manifest::{FieldPath, Json};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::builtin::{Builtin, is_other_provider};
use super::job::*;
use super::shapes::read_part;
use crate::{Named, Scalar, Stated};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Dsl {
    components: Named<DslComponent>,
    provider: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DslComponent {
    module: String,
    provider: String,
    input: Inputs,
    output: Outputs,
}

/// Each is written `component.output`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Inputs {
    data: Named<Vec<String>>,
    model: Vec<String>,
    isometric_model: Vec<String>,
    cache: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outputs {
    data: Vec<String>,
    model: Vec<String>,
    cache: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RuntimeConf {
    dsl_version: Scalar,
    initiator: Option<Initiator>,
    role: Named<Vec<Scalar>>,
    job_parameters: JobParameters,
    component_parameters: ComponentParameters,
    /// By role. Version 1 names its tables here.
    role_parameters: Named<RoleParameters>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Initiator {
    role: String,
    party_id: Scalar,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct JobParameters {
    job_type: String,
    common: CommonJobParameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CommonJobParameters {
    job_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ComponentParameters {
    common: Named<Map<String, Value>>,
    /// By role, then by positions among that role's parties (`0`, `0|1` or `all`), then by component.
    role: Named<Named<Map<String, Value>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RoleParameters {
    args: Arguments,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    /// One table for each party of the role.
    data: Named<Vec<TableName>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TableName {
    namespace: Scalar,
    name: Scalar,
}

/// In version 1, the producer that stands for the tables of the runtime conf.
const ARGUMENTS: &str = "args";

pub(super) fn read(document: &Value, dsl_path: FieldPath, conf_path: FieldPath) -> JobSpec {
    let (dsl, misshapen_dsl) = read_part::<Dsl>(document, &dsl_path);
    let (conf, misshapen_conf) = read_part::<RuntimeConf>(document, &conf_path);
    let parties = conf.role.iter().flat_map(|(role, ids)| {
        let role_path = conf_path.key("role").key(role);
        ids.iter().enumerate().map(move |(index, id)| Participant {
            role: role.to_owned(),
            id: id.to_string(),
            path: role_path.index(index),
            role_path: role_path.clone(),
        })
    });
    let mut job = JobSpec {
        format: JobFormat::Dsl,
        parties: parties.collect(),
        initiator: conf.initiator.as_ref().map(|initiator| Participant {
            role: initiator.role.clone(),
            id: initiator.party_id.to_string(),
            path: conf_path.field("initiator.party_id"),
            role_path: conf_path.field("initiator.role"),
        }),
        dsl_version: conf.dsl_version.stated().unwrap_or("1").parse().ok().filter(|version| (1..=2).contains(version)),
        uses_deployed_model: conf.job_parameters.job_type == "predict"
            || conf.job_parameters.common.job_type == "predict",
        places: Places { parties: conf_path.key("role"), components: dsl_path.key("components"), conf: conf_path },
        misshapen: misshapen_dsl.into_iter().chain(misshapen_conf).collect(),
        ..JobSpec::default()
    };
    let by_role = conf.component_parameters.role.iter().flat_map(|(_, groups)| groups.iter());
    if dsl.components.iter().count() > MOST_COMPONENTS
        || job.parties.len() > MOST_PARTIES
        || by_role.map(|(_, own)| own.len()).sum::<usize>() + conf.component_parameters.common.iter().count()
            > MOST_SETTINGS
    {
        return JobSpec { is_too_large: true, parties: Vec::new(), ..job };
    }
    job.settings = settings(&job, &conf.component_parameters);
    job.components = dsl.components.iter().map(|(name, written)| component(&job, &dsl, name, written)).collect();
    job.tables = if job.dsl_version == Some(1) { argument_tables(&job, &conf) } else { reader_tables(&job) };
    job
}

fn settings(job: &JobSpec, parameters: &ComponentParameters) -> Vec<Settings> {
    let root = job.places.conf.key("component_parameters");
    let of = |holder: &FieldPath, name: &str, parties, values: &Map<String, Value>| Settings {
        component: name.to_owned(),
        parties,
        values: values.clone(),
        path: holder.key(name),
        component_path: holder.key(name),
    };
    let mut all: Vec<_> = parameters.common.iter().map(|(name, it)| of(&root.key("common"), name, None, it)).collect();
    for (role, groups) in parameters.role.iter() {
        for (positions, components) in groups.iter() {
            let is_meant = |index: usize| positions == "all" || positions.split('|').any(|it| it == index.to_string());
            let meant = job.in_role(role).enumerate().filter(|(index, _)| is_meant(*index));
            let parties: Vec<_> = meant.map(|(_, party)| party.clone()).collect();
            let holder = root.key("role").key(role).key(positions);
            all.extend(components.iter().map(|(name, values)| {
                of(&holder, name, Some(parties.clone()), values.as_object().unwrap_or(&Map::new()))
            }));
        }
    }
    all
}

fn component(job: &JobSpec, dsl: &Dsl, name: &str, written: &DslComponent) -> Component {
    let path = job.places.components.key(name);
    let (held, input) = (path.key("input"), &written.input);
    let data = input.data.iter().map(|(port, all)| (Carries::Data, port, held.key("data").key(port), all));
    let rest = [
        (Carries::Model, "model", &input.model),
        (Carries::Model, "isometric_model", &input.isometric_model),
        (Carries::Cache, "cache", &input.cache),
    ];
    let ports = data.chain(rest.map(|(carries, port, all)| (carries, port, held.key(port), all)));
    let inputs = ports.flat_map(|(carries, port, port_path, all)| {
        all.iter().enumerate().map(move |(index, text)| Input {
            producer: text.split('.').next().unwrap_or_default().to_owned(),
            output: text.rsplit('.').next().unwrap_or_default().to_owned(),
            port: port.to_owned(),
            carries,
            parties: Vec::new(),
            path: port_path.index(index),
            port_path: port_path.clone(),
        })
    });
    let output = &written.output;
    let outputs = [(Carries::Data, &output.data), (Carries::Model, &output.model), (Carries::Cache, &output.cache)];
    let builtin = Builtin::find(JobFormat::Dsl, &written.module);
    let runs = |party: &&Participant| {
        builtin.is_none_or(|builtin| builtin.roles.contains(&&*party.role))
            && job.parameter(name, party, "need_run") != Some(&Value::Bool(false))
    };
    Component {
        name: name.to_owned(),
        module: written.module.clone(),
        has_other_provider: is_other_provider(written.provider.stated().unwrap_or(&dsl.provider)),
        parties: job.parties.iter().filter(runs).cloned().collect(),
        inputs: inputs.filter(|input| input.producer != ARGUMENTS || job.dsl_version == Some(2)).collect(),
        outputs: outputs.iter().flat_map(|(carries, all)| all.iter().map(|name| (*carries, name.clone()))).collect(),
        module_path: path.key("module"),
        path,
        ..Component::default()
    }
}

fn reader_tables(job: &JobSpec) -> Vec<TableUse> {
    let table = |reader: &Component, party: &Participant| {
        let naming = job.settings_of(&reader.name, party).find(|settings| settings.values.contains_key("table"));
        let table = naming.map_or(&Value::Null, |settings| &settings.values["table"]);
        // A reader may instead name the output of an earlier job.
        (!table.has("job_id")).then(|| TableUse {
            party: party.clone(),
            component: reader.name.clone(),
            namespace: table.shown("namespace"),
            name: table.shown("name"),
            path: naming.map_or_else(|| own_settings(job, &reader.name, party), |it| it.path.clone()).key("table"),
        })
    };
    let readers = job.components.iter().filter(|component| component.module == "Reader");
    readers.flat_map(|reader| reader.parties.iter().filter_map(move |party| table(reader, party))).collect()
}

/// Where one party's parameters of a component would go.
fn own_settings(job: &JobSpec, component: &str, party: &Participant) -> FieldPath {
    let position = job.in_role(&party.role).position(|other| other == party).unwrap_or_default();
    job.places.conf.field("component_parameters.role").key(&party.role).key(position.to_string()).key(component)
}

fn argument_tables(job: &JobSpec, conf: &RuntimeConf) -> Vec<TableUse> {
    let mut all = Vec::new();
    for (role, parameters) in conf.role_parameters.iter() {
        for (key, tables) in parameters.args.data.iter() {
            let path = job.places.conf.key("role_parameters").key(role).field("args.data").key(key);
            all.extend(job.in_role(role).zip(tables).enumerate().map(|(index, (party, table))| TableUse {
                party: party.clone(),
                component: ARGUMENTS.to_owned(),
                namespace: table.namespace.to_string(),
                name: table.name.to_string(),
                path: path.index(index),
            }));
        }
    }
    all
}
