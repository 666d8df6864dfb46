use serde_json::{Value, json};

use super::*;

fn read(document: &Value) -> JobSpec {
    JobSpec::read(document).unwrap()
}

fn names(components: Vec<&Component>) -> Vec<&str> {
    components.into_iter().map(|component| &*component.name).collect()
}

fn tables(job: &JobSpec) -> Vec<String> {
    job.tables.iter().map(|it| format!("{} {}/{} at {}", it.party, it.namespace, it.name, it.path)).collect()
}

fn taking(producer: &str) -> Value {
    let channel = json!({"producer_task": producer, "output_artifact_key": "output_data", "parties": null});
    json!({"component_ref": "psi", "inputs": {"data": {"input_data": {"task_output_artifact": channel}}, "model": null}})
}

#[test]
fn a_dag_gives_each_party_its_own_table() {
    let job = read(&json!({"dag": {
        "parties": [{"role": "guest", "party_id": ["1"]}, {"role": "host", "party_id": [2]}],
        "tasks": {"psi": taking("read"), "read": {"component_ref": "reader", "parameters": {"namespace": "n", "name": "a"}}},
        "party_tasks": {"theirs": {
            "parties": [{"role": "host", "party_id": ["2"]}],
            "tasks": {"read": {"parameters": {"name": "b"}}},
        }},
    }}));
    assert_eq!(job.misshapen, []);
    assert_eq!(job.links(), [("read", "psi", Carries::Data)]);
    assert_eq!(names(job.in_order()), ["read", "psi"]);
    assert_eq!(
        tables(&job),
        ["guest 1 n/a at dag.tasks.read.parameters", "host 2 n/b at dag.party_tasks.theirs.tasks.read.parameters"]
    );
}

#[test]
fn a_dsl_runs_each_component_in_the_roles_that_it_has() {
    let table = |name: &str| json!({"read": {"table": {"namespace": "n", "name": name}}});
    let job = read(&json!({
        "job_dsl": {"components": {
            "read": {"module": "Reader", "output": {"data": ["rows"]}},
            "fit": {"module": "HeteroLR", "input": {"data": {"train_data": ["read.rows"]}}},
        }},
        "job_runtime_conf": {
            "dsl_version": "2",
            "role": {"guest": [1], "host": [2, 3], "arbiter": [2]},
            "component_parameters": {"role": {"host": {"0|1": table("h"), "1": {"fit": {"need_run": false}}}}},
        },
    }));
    let runners = |name| job.component(name).unwrap().parties.iter().map(|it| it.to_string()).collect::<Vec<_>>();
    assert_eq!(runners("read"), ["guest 1", "host 2", "host 3"]);
    assert_eq!(runners("fit"), ["guest 1", "host 2", "arbiter 2"]);
    assert_eq!(job.links(), [("read", "fit", Carries::Data)]);
    assert_eq!(
        tables(&job)[..2],
        [
            "guest 1 / at job_runtime_conf.component_parameters.role.guest.0.read.table",
            "host 2 n/h at job_runtime_conf.component_parameters.role.host.0|1.read.table"
        ]
    );
}

#[test]
fn version_1_takes_its_tables_from_the_arguments() {
    let job = read(&json!({
        "dsl": {"components": {"io": {"module": "DataIO", "input": {"data": {"data": ["args.train"]}}}}},
        "runtime_conf": {
            "role": {"guest": [1]},
            "role_parameters": {"guest": {"args": {"data": {"train": [{"namespace": "n", "name": "g"}]}}}},
        },
    }));
    assert!(job.components[0].inputs.is_empty());
    assert_eq!(tables(&job), ["guest 1 n/g at runtime_conf.role_parameters.guest.args.data.train[0]"]);
}

#[test]
fn a_circle_loses_no_component_and_leaves_out_those_behind_it() {
    let job =
        read(&json!({"dag": {"tasks": {"behind": taking("a"), "a": taking("b"), "b": taking("a"), "c": taking("x")}}}));
    assert_eq!(names(job.in_order()), ["c", "behind", "a", "b"]);
    assert_eq!(names(job.circle()), ["a", "b"]);
}

#[test]
fn a_misshapen_field_is_named_and_costs_only_itself() {
    let channel = |channel: Value| json!({"inputs": {"data": {"in": {"task_output_artifact": [channel]}}}});
    let cases = [
        (json!({"parties": [{"party_id": "1"}]}), "parties[0].party_id", Shape::List),
        (json!({"component_ref": 7}), "component_ref", Shape::Text),
        (json!({"parameters": []}), "parameters", Shape::Map),
        (channel(json!({"roles": []})), "inputs.data.in.task_output_artifact[0].roles", Shape::Nothing),
    ];
    for (task, path, expected) in cases {
        let job = read(&json!({"dag": {"tasks": {"a.b": task, "sound": taking("a.b")}}}));
        let path = format!("dag.tasks[\"a.b\"].{path}").parse().unwrap();
        assert_eq!(job.misshapen, [Misshapen { path, expected }]);
        assert_eq!(job.links(), [("a.b", "sound", Carries::Data)]);
    }
}
