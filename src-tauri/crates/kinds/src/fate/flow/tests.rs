use qd_model::fate::flow::FLOW_JOB;
use qd_model::{Action, Entry, Health, Object, portable};
use serde_json::{Value, json};

use super::JobReport;
use crate::registry;

fn task(component: &str, role: &str, state: &str, component_state: &str) -> Value {
    let id = json!({"component": component, "party": {"role": role, "id": "9"}});
    json!({"id": id, "attempt": 1, "state": state, "componentState": component_state})
}

fn job(state: &str, tasks: &[Value]) -> Value {
    let from = |producer: &str| {
        let artifact = json!({"producer_task": producer, "output_artifact_key": "output_data"});
        json!({"data": {"input_data": {"task_output_artifact": artifact}}})
    };
    json!({
        "schema_version": "2.0.0",
        "dag": {
            "parties": [{"role": "guest", "party_id": ["9"]}],
            "conf": {"model_id": "20", "model_version": "0", "cores": 2},
            "tasks": {
                "lr_0": {"component_ref": "sshe_lr", "inputs": from("psi_0")},
                "psi_0": {"component_ref": "psi", "inputs": from("reader_0")},
                "reader_0": {"component_ref": "reader"},
            },
        },
        "status": {"id": "20", "state": state, "progress": 100, "started": 100, "ended": 245, "tasks": tasks},
    })
}

fn entry(document: Value) -> Entry {
    registry::entry(&Object::named(FLOW_JOB.into(), document))
}

fn states(document: &Value) -> Vec<String> {
    JobReport::new(document).components.iter().map(|it| format!("{} {}", it.name, it.status)).collect()
}

#[test]
fn a_job_offers_what_its_state_allows() {
    for (state, health, actions) in [
        ("Waiting", Health::Working, &[Action::StopJob][..]),
        ("Running", Health::Working, &[Action::StopJob]),
        ("Failed", Health::Failing, &[Action::RerunJob]),
        ("Stopped", Health::Neutral, &[Action::RerunJob]),
        ("Succeeded", Health::Healthy, &[]),
        ("Something new", Health::Warning, &[]),
    ] {
        let entry = entry(job(state, &[]));
        assert_eq!((entry.row.health, entry.actions), (health, actions), "{state}");
    }
}

#[test]
fn a_job_that_waits_again_shows_no_duration_from_its_earlier_run() {
    let duration = |state| entry(job(state, &[])).row.cells[2].as_text().into_owned();
    assert_eq!([duration("Failed"), duration("Waiting")], ["2m 25s", ""]);
}

#[test]
fn a_failed_job_is_not_shown_as_complete() {
    let progress = |state| entry(job(state, &[])).row.cells[1].as_text().into_owned();
    assert_eq!([progress("Succeeded"), progress("Failed")], ["100%", ""]);
}

#[test]
fn a_component_is_not_green_while_another_party_has_not_finished_it() {
    let tasks = [task("reader_0", "guest", "Succeeded", "Succeeded"), task("psi_0", "guest", "Succeeded", "Running")];
    assert_eq!(states(&job("Running", &tasks)), ["reader_0 Succeeded", "psi_0 Running", "lr_0 Not at this party"]);
}

#[test]
fn nothing_seems_to_go_on_in_a_job_that_has_ended() {
    let tasks = [
        task("reader_0", "guest", "Running", "Running"),
        task("psi_0", "guest", "Failed", "Running"),
        task("lr_0", "guest", "Waiting", "Waiting"),
    ];
    assert_eq!(states(&job("Failed", &tasks)), ["reader_0 Not finished", "psi_0 Failed", "lr_0 Not run"]);
}

#[test]
fn a_copy_of_a_job_gets_a_model_of_its_own() {
    let copy = portable(FLOW_JOB, &job("Succeeded", &[]));
    assert_eq!((copy.get("status"), &copy["dag"]["conf"]), (None, &json!({"cores": 2})));
}
