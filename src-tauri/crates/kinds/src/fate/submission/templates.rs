//! Jobs to start from, in either format. The user picks their parties and tables.

use std::collections::BTreeSet;

use qd_model::fate::job_spec::{Builtin, JobFormat, JobSpec};
use serde_json::{Map, Value, json};

use super::server::Server;

/// A route test that takes longer than this has failed. FATE's own limit is three days.
const TEST_SECONDS: u32 = 900;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StartingPoint {
    Toy,
    Intersection,
    LogisticRegression,
    BoostedTree,
}

/// A party, and the table that it reads.
#[derive(Clone, Debug, Default)]
pub(super) struct Side {
    pub id: String,
    pub namespace: String,
    pub table: String,
}

impl Side {
    /// The first party in a role of a job.
    pub fn of(job: &JobSpec, role: &str) -> Self {
        let Some(party) = job.in_role(role).next() else { return Self::default() };
        let table = job.tables.iter().find(|table| table.party == *party);
        let (namespace, table) = table.map(|table| (table.namespace.clone(), table.name.clone())).unwrap_or_default();
        Self { id: party.id.clone(), namespace, table }
    }
}

impl StartingPoint {
    pub const ALL: [Self; 4] = [Self::Toy, Self::Intersection, Self::LogisticRegression, Self::BoostedTree];

    pub fn title(self) -> &'static str {
        match self {
            Self::Toy => "Toy job",
            Self::Intersection => "Intersection",
            Self::LogisticRegression => "Logistic regression",
            Self::BoostedTree => "Boosted tree",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Toy => "Tries two parties, and needs no table",
            Self::Intersection => "Finds the ids that two tables share",
            Self::LogisticRegression => "Trains and evaluates a linear classifier",
            Self::BoostedTree => "Trains and evaluates SecureBoost",
        }
    }

    /// The starting point whose components a job has.
    pub fn of(job: &JobSpec) -> Option<Self> {
        let names = |job: &JobSpec| BTreeSet::from_iter(job.components.iter().map(|it| it.name.clone()));
        Self::ALL.into_iter().find(|point| {
            let written = point.write(job.format, &Server::default(), &Side::default(), &Side::default());
            JobSpec::read(&written).is_some_and(|own| names(&own) == names(job))
        })
    }

    /// The job's document. The host is also the arbiter, where one is needed.
    pub fn write(self, format: JobFormat, server: &Server, guest: &Side, host: &Side) -> Value {
        match format {
            JobFormat::Dag => self.dag(server, guest, host),
            JobFormat::Dsl => self.dsl(server, guest, host),
        }
    }

    fn dag(self, server: &Server, guest: &Side, host: &Side) -> Value {
        let group = |role: &str, side: &Side| json!({"role": role, "party_id": [side.id]});
        let pair = [group("guest", guest), group("host", host)];
        let mut dag = Dag { server, tasks: Map::new(), last: None };
        let mut parties = pair.to_vec();
        // Where there is an arbiter, the other tasks must leave it out.
        let without_arbiter = if self == Self::LogisticRegression { &pair[..] } else { &[] };
        if self == Self::Toy {
            dag.add("toy_example_0", "toy_example", &[], json!({"data_num": 100, "partition": 2}));
        } else {
            dag.add("reader_0", "reader", without_arbiter, Value::Null);
            dag.add("psi_0", "psi", without_arbiter, Value::Null);
        }
        if self == Self::LogisticRegression {
            let optimizer = json!({"method": "sgd", "penalty": "l2", "alpha": 0.001, "optimizer_params": {"lr": 0.1}});
            let start = json!({"method": "zeros", "fit_intercept": true});
            parties.push(group("arbiter", host));
            dag.add("scale_0", "feature_scale", &pair, json!({"method": "standard"}));
            dag.add("lr_0", "coordinated_lr", &[], json!({"epochs": 5, "optimizer": optimizer, "init_param": start}));
        } else if self == Self::BoostedTree {
            dag.add("tree_0", "hetero_secureboost", &[], json!({"num_trees": 3, "max_depth": 3, "learning_rate": 0.3}));
        }
        if self.trains() {
            dag.add("evaluation_0", "evaluation", &pair[..1], json!({"default_eval_setting": "binary"}));
        }
        let stage = if self.trains() { "train" } else { "default" };
        let mut job =
            json!({"schema_version": "2.0.0", "dag": {"parties": parties, "stage": stage, "tasks": dag.tasks}});
        if self != Self::Toy {
            let own = |role: &str, side: &Side| {
                let reader = json!({"parameters": {"namespace": side.namespace, "name": side.table}});
                json!({"parties": [group(role, side)], "tasks": {"reader_0": reader}})
            };
            job["dag"]["party_tasks"] = json!({"guest": own("guest", guest), "host": own("host", host)});
        }
        job
    }

    fn dsl(self, server: &Server, guest: &Side, host: &Side) -> Value {
        let is_old = server.is_before_1_7() == Some(true);
        let mut dsl = Dsl::default();
        let mut roles = json!({"guest": [party_number(&guest.id)], "host": [party_number(&host.id)]});
        if self == Self::Toy {
            dsl.add("secure_add_example_0", "SecureAddExample", json!({"data_num": 100, "partition": 2}));
        } else {
            dsl.add("reader_0", "Reader", Value::Null);
            dsl.add("data_transform_0", if is_old { "DataIO" } else { "DataTransform" }, Value::Null);
            dsl.add("intersection_0", "Intersection", json!({"only_output_key": false}));
        }
        if self == Self::LogisticRegression {
            let parameters = json!({"max_iter": 5, "learning_rate": 0.1, "init_param": {"init_method": "zeros"}});
            roles["arbiter"] = roles["host"].clone();
            dsl.add("scale_0", "FeatureScale", json!({"method": "standard_scale"}));
            dsl.add("lr_0", "HeteroLR", parameters);
        } else if self == Self::BoostedTree {
            let parameters = json!({"num_trees": 3, "learning_rate": 0.3, "tree_param": {"max_depth": 3}});
            dsl.add("tree_0", "HeteroSecureBoost", parameters);
        }
        if self.trains() {
            dsl.add("evaluation_0", "Evaluation", json!({"eval_type": "binary"}));
        }
        let mut conf = json!({
            "dsl_version": 2,
            "initiator": {"role": "guest", "party_id": party_number(&guest.id)},
            "role": roles,
            "job_parameters": {"common": if is_old { json!({"work_mode": 1, "backend": 0}) } else { json!({}) }},
            "component_parameters": {"common": dsl.parameters},
        });
        if self != Self::Toy {
            let own = |side: &Side, label: Value| {
                let reader = json!({"table": {"namespace": side.namespace, "name": side.table}});
                json!({"0": {"reader_0": reader, "data_transform_0": label}})
            };
            let unlabelled = json!({"with_label": false});
            let label = if self.trains() { json!({"with_label": true, "label_name": "y"}) } else { unlabelled.clone() };
            conf["component_parameters"]["role"] = json!({"guest": own(guest, label), "host": own(host, unlabelled)});
        }
        json!({"dsl": {"components": dsl.components}, "runtime_conf": conf})
    }

    fn trains(self) -> bool {
        matches!(self, Self::LogisticRegression | Self::BoostedTree)
    }
}

/// FATE's toy job between two parties, with a time limit. `None` while the server's version is not known.
pub fn route_test(server: &Server, guest: u32, host: u32) -> Option<Value> {
    let side = |id: u32| Side { id: id.to_string(), ..Side::default() };
    let format = server.format()?;
    let mut job = StartingPoint::Toy.write(format, server, &side(guest), &side(host));
    match format {
        JobFormat::Dag => job["dag"]["conf"] = json!({"task": {"timeout": TEST_SECONDS}}),
        JobFormat::Dsl => job["runtime_conf"]["job_parameters"]["common"]["timeout"] = TEST_SECONDS.into(),
    }
    Some(job)
}

/// 1.x writes a party's id as a number. Other text is kept, for the rules to speak of.
pub(super) fn party_number(id: &str) -> Value {
    id.parse::<u64>().map_or_else(|_| id.into(), Value::from)
}

/// A chain of 2.x tasks, each of which takes the data of the one before.
struct Dag<'a> {
    server: &'a Server,
    tasks: Map<String, Value>,
    /// The last task, and its output.
    last: Option<(&'static str, &'static str)>,
}

impl Dag<'_> {
    /// With no `parties`, the task runs at all of the job's.
    fn add(&mut self, name: &'static str, module: &str, parties: &[Value], parameters: Value) {
        let builtin = Builtin::find(JobFormat::Dag, module).expect("a starting point uses FATE's own components");
        let (stage, is_2_0) = (&builtin.stages[0], self.server.has_2_0_names() == Some(true));
        let spelled = |name: &&'static str| if is_2_0 { builtin.name_in_2_0(name) } else { *name };
        let mut task = json!({"component_ref": module, "stage": stage.name});
        if !parties.is_empty() {
            task["parties"] = parties.into();
        }
        if let Some(((producer, output), port)) = self.last.zip(stage.required.first().map(spelled)) {
            let channel = json!({"producer_task": producer, "output_artifact_key": output});
            // FATEBoard draws its graph from this.
            task["dependent_tasks"] = json!([producer]);
            task["inputs"] = json!({"data": {port: {"task_output_artifact": channel}}});
        }
        if !parameters.is_null() {
            task["parameters"] = parameters;
        }
        self.tasks.insert(name.to_owned(), task);
        self.last = stage.outputs.first().map(|output| (name, spelled(output)));
    }
}

/// A chain of 1.x components, each of which takes the data of the one before.
#[derive(Default)]
struct Dsl {
    components: Map<String, Value>,
    parameters: Map<String, Value>,
}

impl Dsl {
    fn add(&mut self, name: &str, module: &str, parameters: Value) {
        let learns = matches!(module, "HeteroLR" | "HeteroSecureBoost");
        let mut component = json!({"module": module});
        if let Some(producer) = self.components.keys().next_back() {
            let port = if learns { "train_data" } else { "data" };
            component["input"] = json!({"data": {port: [format!("{producer}.data")]}});
        }
        match module {
            "SecureAddExample" => {}
            "Reader" | "Intersection" | "Evaluation" => component["output"] = json!({"data": ["data"]}),
            _ => component["output"] = json!({"data": ["data"], "model": ["model"]}),
        }
        self.components.insert(name.to_owned(), component);
        if !parameters.is_null() {
            self.parameters.insert(name.to_owned(), parameters);
        }
    }
}
